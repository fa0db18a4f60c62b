// The exclusions and delays that apply to one owner's hosts, and which of them that owner may lift.
import * as z from "zod";
import { DAY } from "../base/time.ts";
import { isWithinDomain } from "../protocol/http/host.ts";
import { ownerScopeCovers, type HostScope } from "../exclusions/scope.ts";

export const MIN_DELAY_SECONDS = 0.01;
export const MAX_DELAY_SECONDS = DAY;

/** An exclusion of whole hosts, or a delay. */
export interface HostRule extends HostScope {
  source: "operator" | "owner";
  /** Null for an exclusion. */
  seconds: number | null;
  /** When it was set, in milliseconds. Null for an entry in an exclusions file. */
  time: number | null;
}

export interface EffectiveRule extends HostRule {
  /** `own` is any rule that an owner set for this same host name. Only `own` and `narrower` rules can be lifted. */
  by: "own" | "narrower" | "wider" | "operator";
  /** Whether the rule applies to all of the owner's hosts. */
  coversAll: boolean;
}

export interface EffectiveRules {
  excluded: boolean;
  secondsBetweenRequests: number | null;
  rules: EffectiveRule[];
}

/** A change that an owner requests. `at` selects the one rule to lift, which may belong to a narrower claim. */
export interface RuleChange {
  excluded?: boolean | undefined;
  /** Null or 0 lifts the delay. */
  secondsBetweenRequests?: number | null | undefined;
  at?: HostScope | undefined;
}

const ruleChangeSchema = z
  .strictObject({
    excluded: z.boolean().optional(),
    secondsBetweenRequests: z
      .number()
      .min(MIN_DELAY_SECONDS)
      .max(MAX_DELAY_SECONDS)
      .or(z.literal(0))
      .nullable()
      .optional(),
  })
  .refine((change) => Object.keys(change).length > 0);

/** Returns undefined if the value is not a valid change. */
export function parseRuleChange(value: unknown): RuleChange | undefined {
  return ruleChangeSchema.safeParse(value).data;
}

/** Whether every host in `inner` is also in `owned`. */
export function containsScope(owned: HostScope, inner: HostScope): boolean {
  return ownerScopeCovers(owned, inner.host) && (owned.scope === "domain" || inner.scope === "host");
}

/** A domain's owner also controls the rules that were set for that exact host with a file proof. */
export function ownScopes(owned: HostScope): HostScope[] {
  return owned.scope === "domain" ? [owned, { host: owned.host, scope: "host" }] : [owned];
}

/** Whether the change takes nothing away from the rules that hold, so that it can only keep the bot further off. */
export function onlyRestricts(
  owned: HostScope,
  { excluded, secondsBetweenRequests: seconds }: RuleChange,
  rules: readonly HostRule[],
): boolean {
  if (excluded === false) return false;
  if (seconds === undefined) return true;
  const replaced = rules.find(
    (rule) => rule.seconds && rule.host === owned.host && rule.scope === owned.scope,
  );
  return Boolean(seconds) && seconds! >= (replaced?.seconds ?? 0);
}

export function effectiveRulesFor(owned: HostScope, candidates: readonly HostRule[]): EffectiveRules {
  const rules = candidates.flatMap((rule): EffectiveRule[] => {
    const isOperatorRule = rule.source === "operator";
    const coversAll =
      isOperatorRule && rule.scope === "domain"
        ? isWithinDomain(owned.host, rule.host)
        : containsScope(rule, owned);
    const isInside = containsScope(owned, rule);
    if (!coversAll && !isInside) return [];
    if (isOperatorRule) return [{ ...rule, coversAll, by: "operator" }];
    if (!isInside) return [{ ...rule, coversAll, by: "wider" }];
    return [{ ...rule, coversAll, by: rule.host === owned.host ? "own" : "narrower" }];
  });
  const coveringRules = rules.filter(({ coversAll }) => coversAll);
  const delays = coveringRules.flatMap(({ seconds }) => seconds ?? []);
  return {
    excluded: coveringRules.some(({ seconds }) => seconds === null),
    secondsBetweenRequests: delays.length > 0 ? Math.max(...delays) : null,
    rules,
  };
}
