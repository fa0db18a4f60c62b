import { formatExclusionEntry } from "../../exclusions/entries.ts";
import type { HostScope } from "../../exclusions/scope.ts";
import type { Access } from "../access.ts";
import {
  type HostRule,
  type RuleChange,
  containsScope,
  onlyRestricts,
  ownScopes,
} from "../effective-rules.ts";
import type { Database } from "../../database/database.ts";
import type { ExportLine } from "../../database/export-format.ts";
import { recordLift } from "../../database/owner-changes.ts";
import { readRelatedRules } from "./queries.ts";
import type { OwnerEvent } from "./webhook.ts";
import {
  addExclusion,
  bumpRulesRevision,
  removeExclusion,
  setDelay,
} from "../../exclusions/storage/database.ts";

/** One thing that an owner changed. `text` continues a sentence that begins with the owner. */
export interface OwnerAction extends OwnerEvent {
  /** Importing it makes the change again, after a restore. */
  exportLine?: ExportLine;
}

/**
 * Applies the change atomically, and returns what it changed. Returns undefined, and
 * changes nothing, if the change needs a proof that has just been confirmed.
 */
export function applyRuleChange(
  database: Database,
  { owned, unconfirmed }: Access,
  change: RuleChange,
): Promise<OwnerAction[] | undefined> {
  return database.write(async (session) => {
    const transaction: Database = {
      ...database,
      read: (work) => work(session),
      write: (work) => work(session),
    };
    // Its lock keeps the rules as they are read here, until the change is made.
    await bumpRulesRevision(session.db);
    const rules = await readRelatedRules(transaction, owned.host);
    if (unconfirmed && !onlyRestricts(owned, change, rules)) return undefined;
    const ownersRules = rules.filter(({ source }) => source === "owner");
    return applyInTransaction(transaction, owned, change, ownersRules);
  });
}

async function applyInTransaction(
  database: Database,
  owned: HostScope,
  change: RuleChange,
  rules: HostRule[],
): Promise<OwnerAction[]> {
  const { excluded, secondsBetweenRequests: seconds, at } = change;
  const liftable = at ? [at].filter((scope) => containsScope(owned, scope)) : ownScopes(owned);
  const actions: OwnerAction[] = [];
  function did(event: OwnerAction["event"], words: string, { host, scope }: HostScope): void {
    const common = { host, scope, time: new Date().toISOString() };
    const exportLine: ExportLine =
      event === "excluded"
        ? { type: "exclusion", ...common, path: "/", source: "owner", note: null }
        : event === "delay-set"
          ? { type: "delay", ...common, seconds: seconds! }
          : { type: "lift", ...common, rule: event === "delay-lifted" ? "delay" : "exclusion" };
    actions.push({
      event,
      exportLine,
      domain: host,
      text: `${words} ${formatExclusionEntry({ host, scope, path: "/" })}`,
    });
  }

  if (excluded && (await addExclusion(database, { ...owned, path: "/" }, "owner")))
    did("excluded", "excluded", owned);
  if (seconds && !rules.some((rule) => isSameScope(rule, owned) && rule.seconds === seconds)) {
    await setDelay(database, owned, seconds);
    did("delay-set", `asked for ${seconds} s between requests to`, owned);
  }
  for (const rule of rules.filter((rule) => liftable.some((scope) => isSameScope(rule, scope)))) {
    if (rule.seconds === null && excluded === false) {
      await removeExclusion(database, { host: rule.host, scope: rule.scope, path: "/" }, "owner");
      await recordLift(database, rule, "exclusion");
      did("exclusion-lifted", "lifted the exclusion of", rule);
    }
    if (rule.seconds !== null && (seconds === null || seconds === 0)) {
      await setDelay(database, rule, null);
      await recordLift(database, rule, "delay");
      did("delay-lifted", "lifted the delay for", rule);
    }
  }
  return actions;
}

function isSameScope(one: HostScope, other: HostScope): boolean {
  return one.host === other.host && one.scope === other.scope;
}
