// Adds to the rules that were written before, and takes some back, for `botseal rules --keep`.
import { BotsealError } from "../../base/errors.ts";
import type { Policy, PolicyRule } from "../../verify/gate/policy.ts";
import {
  type BlockingChoice,
  isCoveredBy,
  lower,
  restrictionsOf,
  withChange,
  withMoreBlocked,
} from "./choice.ts";
import { isAddress, isCategory, isName } from "./input.ts";
import { policyOf } from "./policy.ts";
import { addressRules, EXCEPT_COMMENT, type Server } from "./servers.ts";
import { isWithin } from "./taken-back.ts";

const RULES_SECTION = /^[ \t]*# BEGIN botseal rules\s*\n([^]*?)# END botseal rules.*\n?/gim;
const ADDRESS_SECTION = /# BEGIN botseal addresses[^]*?# END botseal addresses.*\r?\n?/g;
/** The comments that name a rule's bots, and then that rule. */
const COMMENTED_RULE = /((?:^[ \t]*#.*\r?\n)+)((?:^(?![ \t]*#).*\r?\n)*)/gm;
/** How nginx, Apache and Caddy test a path. */
const PATH_TEST = /\+path"|THE_REQUEST\} "\^|vars_regexp/;

/** Adds the bots that a server's file refuses the whole site, and its exceptions. What `choice` says of a name stays. */
export function withServerChoice(choice: BlockingChoice, file: string): BlockingChoice {
  const comments = [...file.matchAll(RULES_SECTION)]
    .flatMap(([, section]) => [...section!.matchAll(COMMENTED_RULE)])
    .flatMap(([, lines, rule]) => (PATH_TEST.test(rule!) ? [] : lines!.trim().split(/\s*\n\s*/)));
  return comments.reduce((next, comment) => {
    const isException = comment.startsWith(EXCEPT_COMMENT);
    const names = comment
      .slice(isException ? EXCEPT_COMMENT.length : 1)
      .split(",")
      .map((name) => name.trim())
      .filter((name) => (isCategory(name) || isName(name)) && !choice.get(lower(name))?.access);
    return withChange(next, names, { access: isException ? "except" : "block" });
  }, choice);
}

function networksIn(file: string): string[] {
  const rules = (file.match(ADDRESS_SECTION) ?? []).join("\n").replace(/^[ \t]*#.*/gm, "");
  return rules.split(/[\s']+/).filter(isAddress);
}

/** The networks that a server's file has no rule for yet. */
export function newNetworks(networks: string[], file: string): string[] {
  const present = new Set(networksIn(file));
  return networks.filter((network) => !present.has(network));
}

function remainingNetworks(networks: readonly string[], takenBack: string[]): string[] {
  const remaining = networks.filter((network) => !takenBack.some((each) => isWithin(network, each)));
  for (const network of remaining) {
    const part = takenBack.find((each) => isWithin(each, network));
    if (part)
      throw new BotsealError("bad-argument", `${part} is refused as a part of the network ${network}.`, {
        hint: `Take back all of it, with --except ${network}.`,
      });
  }
  return remaining;
}

/** A server's file without its rules for the addresses in `takenBack`. */
export function withoutNetworks(server: Server, file: string, takenBack: string[]): string {
  return file.replace(ADDRESS_SECTION, (section) => {
    const networks = networksIn(section);
    const remaining = remainingNetworks(networks, takenBack);
    if (remaining.length === networks.length) return section;
    return remaining.length > 0 ? addressRules(server, remaining) : "";
  });
}

/** Changes only the rules that deny by address, name or category alone, as those that Botseal writes do. */
export function withoutDenials({ rules = [] }: Policy, takenBack: string[]): Policy {
  const names = takenBack.filter((each) => !isAddress(each));
  function remainingRules(rule: PolicyRule): readonly PolicyRule[] {
    if (!isPlainDenial(rule)) return [rule];
    if (rule.category) {
      const categories = [rule.category].flat();
      const { rules: left = [] } = policyOf(restrictionsOf(withMoreBlocked(new Map(), categories, names)));
      return left[0]?.category?.length === categories.length ? [rule] : left;
    }
    const field = rule.address ? "address" : "crawler";
    const values = [rule[field] ?? []].flat();
    const left = rule.address
      ? remainingNetworks(values, takenBack)
      : values.filter((name) => !isCoveredBy(name, names));
    if (left.length === values.length) return [rule];
    return left.length > 0 ? [{ ...rule, [field]: left }] : [];
  }
  return { rules: rules.flatMap(remainingRules) };
}

/** The file with its section for bots replaced, if there is a new one, and the other sections added. Its other lines stay. */
export function mergeServerFile(file: string, sections: string[]): string {
  const [rules] = sections.filter((section) => section.startsWith("# BEGIN botseal rules"));
  const rest = rules ? file.replace(RULES_SECTION, "") : file;
  const parts = [rules ?? "", rest, ...sections.filter((section) => section !== rules)];
  return parts.flatMap((part) => (part.trim() === "" ? [] : `${part.trim()}\n`)).join("\n");
}

/** New rules go above the earlier ones, which could hide them, but below any first rules that let the owner's addresses in. */
export function mergePolicy({ rules: earlier = [] }: Policy, { rules = [] }: Policy): Policy {
  const present = new Set(earlier.map((rule) => JSON.stringify(rule)));
  const added = rules.filter((rule) => !present.has(JSON.stringify(rule)));
  const place = earlier.findIndex(({ action, address }) => action !== "allow" || !address);
  const rest = earlier.flatMap((rule) => withoutRepeats(rule, added));
  return { rules: rest.toSpliced(place < 0 ? rest.length : place, 0, ...added) };
}

/** An earlier denial need not list what a new one above it does. */
function withoutRepeats(rule: PolicyRule, added: readonly PolicyRule[]): PolicyRule[] {
  const field = (["crawler", "category", "address"] as const).find((each) => rule[each]);
  if (!field || !isPlainDenial(rule)) return [rule];
  const denied = new Set(added.filter(isPlainDenial).flatMap((each) => each[field] ?? []));
  const values = [rule[field]!].flat();
  const left = values.filter((value) => !denied.has(value));
  if (left.length === values.length) return [rule];
  return left.length > 0 ? [{ ...rule, [field]: left }] : [];
}

function isPlainDenial(rule: PolicyRule): boolean {
  return rule.action === "deny" && Object.keys(rule).length === 2;
}
