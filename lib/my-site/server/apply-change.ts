import { formatExclusionEntry } from "../../exclusions/entries.ts";
import type { HostScope } from "../../exclusions/scope.ts";
import type { Access } from "../access.ts";
import { type RuleChange, containsScope, onlyRestricts, ownScopes } from "../effective-rules.ts";
import type { Database } from "../../database/database.ts";
import { readRelatedRules } from "./queries.ts";
import {
  addExclusion,
  bumpRulesRevision,
  removeExclusion,
  setDelay,
} from "../../exclusions/storage/database.ts";

/**
 * Applies the change atomically, and returns a description of each action for the site's log. Returns undefined, and
 * changes nothing, if the change needs a proof that has just been confirmed.
 */
export function applyRuleChange(
  database: Database,
  { owned, unconfirmed }: Access,
  change: RuleChange,
): Promise<string[] | undefined> {
  return database.write(async (session) => {
    const transaction: Database = {
      ...database,
      read: (work) => work(session),
      write: (work) => work(session),
    };
    if (unconfirmed) {
      // Its lock keeps a longer delay from being set between this check and the change.
      await bumpRulesRevision(session.db);
      if (!onlyRestricts(owned, change, await readRelatedRules(transaction, owned.host))) return undefined;
    }
    return applyInTransaction(transaction, owned, change);
  });
}

async function applyInTransaction(
  database: Database,
  owned: HostScope,
  change: RuleChange,
): Promise<string[]> {
  const { excluded, secondsBetweenRequests: seconds, at } = change;
  const entry = { ...owned, path: "/" };
  const liftable = at ? [at].filter((scope) => containsScope(owned, scope)) : ownScopes(owned);
  const actions = [];
  if (excluded) {
    const isNew = await addExclusion(database, entry, "owner");
    if (isNew) actions.push(`excluded ${formatExclusionEntry(entry)}`);
  }
  if (seconds) {
    await setDelay(database, owned, seconds);
    actions.push(`asked for ${seconds} s between requests to ${formatExclusionEntry(entry)}`);
  }

  for (const rule of await readRelatedRules(database, owned.host)) {
    const isLiftable = liftable.some(({ host, scope }) => host === rule.host && scope === rule.scope);
    if (!isLiftable || rule.source !== "owner") continue;
    const lifted = { host: rule.host, scope: rule.scope, path: "/" };
    if (rule.seconds === null && excluded === false) {
      await removeExclusion(database, lifted, "owner");
      actions.push(`lifted the exclusion of ${formatExclusionEntry(lifted)}`);
    }
    if (rule.seconds !== null && (seconds === null || seconds === 0)) {
      await setDelay(database, lifted, null);
      actions.push(`lifted the delay for ${formatExclusionEntry(lifted)}`);
    }
  }
  return actions;
}
