// What the owner of a proved site may read and change.
import { DAY } from "../../base/time.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import type { Database } from "../../database/database.ts";
import { readGaps } from "../../database/gaps.ts";
import type { DatabaseMetadata } from "../../database/metadata.ts";
import { deleteRobotsCopies } from "../../exclusions/storage/database.ts";
import type { watchExclusions } from "../../exclusions/storage/files.ts";
import type { Access } from "../access.ts";
import type { SiteActivity, SiteRequest } from "../activity.ts";
import {
  type EffectiveRules,
  effectiveRulesFor,
  type HostRule,
  type RuleChange,
} from "../effective-rules.ts";
import { longestWithoutEnd } from "../log-evidence.ts";
import { matchLog } from "../log-match.ts";
import { applyRuleChange, type OwnerAction } from "./apply-change.ts";
import { findCandidates, readRecordStart } from "./find-candidates.ts";
import { type OwnedRobotsCopies, readRelatedRules, readRobotsCopies } from "./queries.ts";
import { readActivity } from "./read-activity.ts";
import { readSiteRequests } from "./read-requests.ts";
import { createRecordReader } from "./record-reader.ts";
import type { Webhook } from "./webhook.ts";

const MAX_ROBOTS_COPIES_SHOWN = 10;

/** What the bot did on the site. */
export interface SiteRecord {
  activity(): Promise<SiteActivity>;
  requests(): AsyncGenerator<SiteRequest[]>;
  robotsCopies(): Promise<OwnedRobotsCopies>;
  matchLog(text: string): ReturnType<typeof matchLog>;
}

/** A site whose ownership is proved. Every method is limited to `owned`. */
export interface OwnedSite extends Access {
  /** Whether any crawler has used this database. */
  hasCrawlers: boolean;
  effectiveRules(): Promise<EffectiveRules>;
  /** Absent when the proof has been unconfirmed for too long. */
  record: SiteRecord | undefined;
}

/** Each method returns false, and changes nothing, if it needs a proof that could not be checked. */
export interface ChangeableSite extends OwnedSite {
  change(change: RuleChange): Promise<boolean>;
  dropRobotsCopies(): Promise<boolean>;
}

interface OwnedSiteParts {
  identity: BotIdentity;
  database: Database;
  metadata: DatabaseMetadata;
  access: Access;
  loadFileExclusions: ReturnType<typeof watchExclusions>;
  signal: AbortSignal | undefined;
  webhook: Webhook | undefined;
}

export function createOwnedSite(parts: OwnedSiteParts): ChangeableSite {
  const { identity, database, metadata, access, loadFileExclusions, webhook } = parts;
  const { owned, unconfirmed } = access;

  /** A read failure is ignored: the site may have no access to the crawlers' files, and they obey them regardless. */
  async function rulesFromFiles(): Promise<HostRule[]> {
    const found = (await loadFileExclusions().catch(() => undefined))?.(new URL(`https://${owned.host}/`));
    return found
      ? [{ host: found.host, scope: found.scope, source: "operator", seconds: null, time: null }]
      : [];
  }

  async function announce({ exportLine, ...action }: OwnerAction): Promise<void> {
    const proof = owned.scope === "domain" ? "a DNS record" : "a file";
    const text = `The owner of ${owned.host}, proved by ${proof}, ${action.text}`;
    console.log(exportLine ? `${text}. Export line: ${JSON.stringify(exportLine)}` : text);
    await webhook?.({ ...action, text: `${identity.token}: ${text}` });
  }

  return {
    ...access,
    hasCrawlers: metadata.crawled !== 0,
    record: unconfirmed?.mayRead === false ? undefined : createSiteRecord(parts),
    effectiveRules: async () =>
      effectiveRulesFor(owned, [
        ...(await readRelatedRules(database, owned.host)),
        ...(await rulesFromFiles()),
      ]),
    async change(change) {
      const actions = await applyRuleChange(database, access, change);
      await Promise.all((actions ?? []).map(announce));
      return actions !== undefined;
    },
    async dropRobotsCopies() {
      if (unconfirmed) return false;
      await deleteRobotsCopies(database, owned);
      await announce({
        event: "robots-dropped",
        domain: owned.host,
        text: "dropped the copies of its robots.txt",
      });
      return true;
    },
  };
}

function createSiteRecord({
  identity,
  database,
  metadata,
  access: { owned },
  signal,
}: OwnedSiteParts): SiteRecord {
  const since = Math.floor(metadata.now - identity.recordDays * DAY * 1000);
  const reader = createRecordReader(database, owned, since, signal);
  const unknownEndMs = longestWithoutEnd(identity.signature.lifetimeSeconds) * 1000;
  return {
    activity: () => readActivity(reader),
    requests: () => readSiteRequests(reader),
    robotsCopies: () => readRobotsCopies(database, owned, identity.token, MAX_ROBOTS_COPIES_SHOWN),
    matchLog: async (text) =>
      matchLog(text, {
        identity,
        owned,
        since,
        began: Math.min(metadata.created, await readRecordStart(reader)),
        gaps: await readGaps(reader),
        find: (lookups) => findCandidates(reader, lookups, unknownEndMs),
      }),
  };
}
