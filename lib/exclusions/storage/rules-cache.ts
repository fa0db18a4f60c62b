// A crawler's cache of the exclusions and owners' delays. It is reloaded whenever their revision changes.
import { createExclusionMatcher } from "../entries.ts";
import { indexByHost, ownerScopeCovers } from "../scope.ts";
import type { StoredRules } from "../../bot/fleet/store.ts";
import type { Database } from "../../database/database.ts";
import { listDelays, listExclusions } from "./database.ts";

export const REVISION_TTL_MS = 250;

export interface RulesCache {
  get(): Promise<StoredRules>;
  /** Every write returns the revision, which saves a query. `queriedAt` is a `performance.now()` time. */
  updateRevision(revision: number, queriedAt: number): void;
}

export function createRulesCache(database: Database): RulesCache {
  let revision = NaN;
  let rules: Promise<StoredRules> | undefined;
  let freshUntil = -Infinity;
  let revisionCheck: { done: Promise<void>; sharedUntil: number } | undefined;

  function updateRevision(latest: number, queriedAt: number): void {
    if (latest !== revision) rules = undefined;
    revision = latest;
    freshUntil = Math.max(freshUntil, queriedAt + REVISION_TTL_MS);
  }

  /** Concurrent callers share one query. A failure is cached for as long as a result would have been. */
  function checkRevision(now: number): Promise<void> {
    if (revisionCheck && now < revisionCheck.sharedUntil) return revisionCheck.done;
    const done = database
      .metadata()
      .then((metadata) => updateRevision(metadata.revision, now))
      .finally(() => (revisionCheck = { done, sharedUntil: now + REVISION_TTL_MS }));
    revisionCheck = { done, sharedUntil: Infinity };
    return done;
  }

  async function loadRules(atRevision: number): Promise<StoredRules> {
    const exclusions = createExclusionMatcher(await listExclusions(database));
    const delaysForHostAndParents = indexByHost(await listDelays(database));
    return {
      revision: atRevision,
      exclusions,
      delaysFor: (host) => delaysForHostAndParents(host).filter((delay) => ownerScopeCovers(delay, host)),
    };
  }

  return {
    updateRevision,
    async get() {
      const now = performance.now();
      if (now >= freshUntil) await checkRevision(now);
      rules ??= loadRules(revision).catch((error: unknown) => {
        rules = undefined;
        throw error;
      });
      return rules;
    },
  };
}
