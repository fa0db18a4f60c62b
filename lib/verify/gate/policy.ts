import * as z from "zod";
import { BotsealError } from "../../base/errors.ts";
import {
  flag,
  listOf,
  oneOf,
  parseFields,
  strictObject,
  parsedString,
  nonEmptyText,
} from "../../base/fields.ts";
import type { OptionChecks } from "../../base/options.ts";
import { ROBOTS_PATH } from "../../protocol/constants.ts";
import { inRanges, parseAddress, parseRange } from "../../protocol/http/address.ts";
import { normalizeTarget, isAmbiguousTarget } from "../../protocol/http/target.ts";
import { CATEGORIES, type Category } from "../crawlers/categories.ts";
import type { Conclusion, Identification } from "../crawlers/identification.ts";
import type { DeclaredName } from "../crawlers/declared-name.ts";
import { parseAgent } from "../verifier/agent.ts";
import { type Outcome, type Reason, REASONS, type Verdict } from "../verifier/verdict.ts";

/** What the gate does with a request. `deny` answers 403, `ask-signature` adds Accept-Signature to that answer, and `limit` answers 429. */
export type Action = "allow" | "deny" | "ask-signature" | "limit";

/** An action, and the conditions that must all hold for it. A condition with several values holds if any matches. */
export interface PolicyRule {
  /** What to do with a request that matches. */
  action: Action;
  /** For `limit`: how many requests each visitor may make in a minute. */
  perMinute?: number | undefined;
  /** For `limit`: keep one count for all the visitors that the rule matches. */
  shared?: boolean | undefined;
  /** The whole User-Agent, in its own letter case, or `""` for none. An `allow` rule also needs `address` or `agent`. */
  userAgent?: string | readonly string[] | undefined;
  /** The claimed bot's name, in any letter case. An `allow` rule with no `conclusion` or `address` matches only a genuine one. */
  crawler?: string | readonly string[] | undefined;
  /** The claimed bot's category. An `allow` rule with no `conclusion` or `address` matches only a genuine one. */
  category?: Category | readonly Category[] | undefined;
  /** The client's address, or a CIDR range that holds it. */
  address?: string | readonly string[] | undefined;
  /** The URL of an agent whose signature verified. */
  agent?: string | readonly string[] | undefined;
  /** The identification's conclusion. */
  conclusion?: Conclusion | readonly Conclusion[] | undefined;
  /** The verdict's outcome. */
  outcome?: Outcome | readonly Outcome[] | undefined;
  /** The verdict's reason. */
  reason?: Reason | readonly Reason[] | undefined;
  /** The start of the path, such as `/api/`. */
  path?: string | readonly string[] | undefined;
  /** The names of parameters that must all have a value in the query, in any order, such as `colour&size`. Not for `allow`. */
  query?: string | readonly string[] | undefined;
}

/** Which requests the gate lets in. /robots.txt is always allowed. */
export interface Policy {
  /**
   * The first rule that matches decides, except that later rules can still refuse after a `limit`. A request that
   * matches none is allowed.
   */
  rules?: readonly PolicyRule[] | undefined;
  /** The bots and addresses that `botseal rules --keep` must not refuse again. The gate does not act on this list. */
  takenBack?: readonly string[] | undefined;
}

/** One value or several, of which any may match. */
function anyOf<Value extends z.ZodType>(value: Value) {
  const wrap = (input: z.input<Value> | z.input<Value>[]): unknown[] =>
    Array.isArray(input) ? input : [input];
  return z
    .preprocess(wrap, z.array(value).min(1, "Give at least one value, or leave the field out."))
    .optional();
}

const PER_MINUTE_MESSAGE = "Give a whole number of requests, from 1.";

const ruleSchema = strictObject({
  action: oneOf(["allow", "deny", "ask-signature", "limit"]),
  perMinute: z.int(PER_MINUTE_MESSAGE).min(1, PER_MINUTE_MESSAGE).optional(),
  shared: flag,
  userAgent: anyOf(z.string("Write the whole User-Agent, in quotes.").trim()),
  crawler: anyOf(nonEmptyText.transform((name) => name.toLowerCase())),
  category: anyOf(oneOf(CATEGORIES)),
  address: anyOf(parsedString('Write an address or a CIDR range, such as "203.0.113.0/24".', parseRange)),
  agent: anyOf(
    parsedString(
      'Write the agent\'s URL, such as "https://bot.example". A query is no part of its name.',
      (text) => !text.includes("?") && parseAgent(text)?.id,
    ),
  ),
  conclusion: anyOf(oneOf(["genuine", "impostor", "unknown"])),
  outcome: anyOf(oneOf(["verified", "invalid", "unverified"])),
  reason: anyOf(oneOf(REASONS)),
  path: anyOf(
    parsedString('Write the start of a path, such as "/api/".', (text) => text.startsWith("/") && text),
  ),
  query: anyOf(
    parsedString(
      'Write only the names of parameters, such as "colour&size".',
      (text) => /^[^\s?=&]+(&[^\s?=&]+)*$/.test(text) && [...new URLSearchParams(text).keys()],
    ),
  ),
} satisfies OptionChecks<PolicyRule>)
  .refine(
    ({ action, query }) => action !== "allow" || !query,
    'Anybody can add a parameter, so an "allow" rule takes no "query".',
  )
  .refine(
    ({ action, perMinute }) => action !== "limit" || perMinute !== undefined,
    'A "limit" rule needs "perMinute".',
  )
  .refine(
    ({ action, perMinute }) => action === "limit" || perMinute === undefined,
    'Only a "limit" rule takes "perMinute".',
  )
  .refine(({ action, shared }) => action === "limit" || !shared, 'Only a "limit" rule takes "shared".')
  .refine(
    ({ action, userAgent, address, agent }) => action !== "allow" || !userAgent || address || agent,
    'Anybody can send any User-Agent, so "userAgent" lets nobody in. Add "address" or "agent" to this rule.',
  );

const policySchema = strictObject({ rules: listOf(ruleSchema), takenBack: listOf(nonEmptyText) });

export type ParsedPolicyRule = z.output<typeof ruleSchema>;

export interface PolicyInput {
  identification: Identification;
  /** The name in the User-Agent of a signer that is in no catalogue. It never matches an `allow` rule. */
  declared: DeclaredName | undefined;
  verdict: Verdict;
  target: string;
  address: string | undefined;
  userAgent: string | undefined;
}

export interface PolicyLimit {
  /** Identifies the rule across instances and reloads, whatever its position in the policy and its `perMinute`. */
  id: string;
  perMinute: number;
  shared: boolean;
  /** Whether the rule matches bots by their claimed name or category. */
  byName: boolean;
}

export interface PolicyResult {
  action: Exclude<Action, "limit">;
  /** The limit that an allowed request counts against. */
  limit?: PolicyLimit | undefined;
}

export interface CompiledPolicy {
  evaluate(input: PolicyInput): PolicyResult;
  rules: readonly ParsedPolicyRule[];
  /** The policy's name in messages. */
  source: string;
  /** The agents that its rules name. */
  agents: string[];
  /** Whether any rule depends on the client's address, which a proxy hides and a client can fake with headers. */
  needsAddress: boolean;
}

export function compilePolicy(policy: unknown, source = "The policy"): CompiledPolicy {
  const { rules } = parseFields(policySchema, policy, source);
  const limits = new Map(rules.map((each) => [each, limitOf(each)]));
  return {
    evaluate(input) {
      // Always allow robots.txt, so that a blocked crawler can learn that it is disallowed.
      if (input.target === ROBOTS_PATH) return { action: "allow" };
      let limit: PolicyLimit | undefined;
      for (const each of rules) {
        if (!matchesRule(each, input)) continue;
        if (each.action === "allow") break;
        if (each.action !== "limit") return { action: each.action };
        // A limit also matches unproved names, so it must not exempt a visitor from the later rules.
        limit ??= limits.get(each);
      }
      return { action: "allow", limit };
    },
    rules,
    source,
    agents: rules.flatMap(({ agent }) => agent ?? []),
    needsAddress: rules.some(
      (each) =>
        each.address || conclusionsFor(each) || (each.action === "limit" && !each.agent && !each.shared),
    ),
  };
}

function limitOf(rule: ParsedPolicyRule): PolicyLimit | undefined {
  const { perMinute, ...rest } = rule;
  if (perMinute === undefined) return undefined;
  return {
    id: JSON.stringify(rest),
    perMinute,
    shared: rule.shared,
    byName: matchesByName(rule) && !rule.agent,
  };
}

function matchesByName({ crawler, category }: ParsedPolicyRule): boolean {
  return crawler !== undefined || category !== undefined;
}

/** The conclusions that a rule matches, or undefined for any. A name or a category alone never lets a request in. */
export function conclusionsFor(rule: ParsedPolicyRule): readonly Conclusion[] | undefined {
  if (rule.conclusion) return rule.conclusion;
  return rule.action === "allow" && matchesByName(rule) && !rule.address ? ["genuine"] : undefined;
}

/** Called when no trusted proxies are configured. Guessing them would allow or deny the wrong clients. */
export function rejectIfProxiesNeeded({ needsAddress }: CompiledPolicy, hint: string): void {
  if (!needsAddress) return;
  throw new BotsealError(
    "bad-argument",
    "The policy depends on each client's address, so the gate must know which proxies are in front of the site.",
    { hint },
  );
}

function matchesAny(wanted: readonly (string | null)[] | undefined, value: string | null): boolean {
  return wanted?.includes(value) ?? true;
}

function matchesRule(rule: ParsedPolicyRule, input: PolicyInput): boolean {
  const { identification, verdict, target } = input;
  if (rule.action === "ask-signature" && verdict.outcome === "verified") return false;
  return (
    matchesBot(rule, input) &&
    matchesUserAgent(rule, input) &&
    matchesAny(conclusionsFor(rule), identification.conclusion) &&
    matchesAny(rule.outcome, verdict.outcome) &&
    matchesAny(rule.reason, verdict.reason) &&
    (!rule.agent || verdict.signatures.some(({ agent }) => matchesAny(rule.agent, agent))) &&
    matchesAddress(rule, input) &&
    (!rule.path || rule.path.some((prefix) => matchesPath(target, prefix, rule.action))) &&
    (!rule.query || rule.query.some((names) => hasParameters(target, names)))
  );
}

function hasParameters(target: string, names: readonly string[]): boolean {
  const parameters = new URLSearchParams(target.replace(/^[^?]*/, ""));
  return names.every((name) => parameters.getAll(name).some((value) => value !== ""));
}

function matchesBot(rule: ParsedPolicyRule, { identification, declared }: PolicyInput): boolean {
  const matchesName = (name: string | null, category: Category | null): boolean =>
    matchesAny(rule.crawler, name?.toLowerCase() ?? null) && matchesAny(rule.category, category);
  if (matchesName(identification.claimed, identification.category)) return true;
  // Anybody can make a key, so a bot must not escape a rule on its name by signing.
  return rule.action !== "allow" && declared !== undefined && matchesName(declared.name, declared.category);
}

function matchesUserAgent(rule: ParsedPolicyRule, { userAgent = "" }: PolicyInput): boolean {
  if (!rule.userAgent || rule.userAgent.includes(userAgent)) return true;
  if (!/[\x80-\xff]/.test(userAgent)) return false;
  // A header arrives as one character for each byte, while a policy is text.
  const bytes = Uint8Array.from(userAgent, (character) => character.charCodeAt(0));
  return rule.userAgent.includes(new TextDecoder().decode(bytes));
}

function matchesAddress(rule: ParsedPolicyRule, input: PolicyInput): boolean {
  if (!rule.address) return true;
  const address = parseAddress(input.address ?? "");
  return address !== undefined && inRanges(address, rule.address);
}

/**
 * An `allow` rule matches only if the target is under the prefix however a server normalises it. Other rules match if
 * it is under the prefix in any interpretation.
 */
function matchesPath(target: string, prefix: string, action: Action): boolean {
  if (action === "allow") return target.startsWith(prefix) && !isAmbiguousTarget(target);
  return isAmbiguousTarget(target) || normalizeTarget(target).startsWith(normalizeTarget(prefix));
}
