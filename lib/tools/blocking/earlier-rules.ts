// Adds to the rules that were written before, for `botseal rules --keep`.
import type { Policy } from "../../verify/gate/policy.ts";
import { type BlockingChoice, lower, withChange } from "./choice.ts";
import { isCategory, isName } from "./input.ts";
import { EXCEPT_COMMENT } from "./servers.ts";

const RULES_SECTION = /^[ \t]*# BEGIN botseal rules\s*\n([^]*?)# END botseal rules.*\n?/gim;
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

/** The networks that a server's file has no rule for yet. */
export function newNetworks(networks: string[], file: string): string[] {
  const sections = file.match(/# BEGIN botseal addresses[^]*?# END botseal addresses/g) ?? [];
  const rules = sections.join("\n").replace(/^[ \t]*#.*/gm, "");
  const words = new Set(rules.split(/[\s']+/));
  return networks.filter((network) => !words.has(network));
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
  return { rules: earlier.toSpliced(place < 0 ? earlier.length : place, 0, ...added) };
}
