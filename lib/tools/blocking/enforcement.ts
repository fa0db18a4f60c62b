// The rules for one server or the gate, with the sentences that say where they go and what they leave out.
import { fill } from "../../locales/format.ts";
import type { Words } from "../../locales/words.ts";
import { resolveBotName } from "../../verify/crawlers/block-list.ts";
import type { Policy } from "../../verify/gate/policy.ts";
import type { Restriction } from "./choice.ts";
import { cloudflareAddressRules, cloudflareRules, FREE_RULES } from "./cloudflare.ts";
import {
  mergePolicy,
  mergeServerFile,
  newNetworks,
  withoutDenials,
  withoutNetworks,
} from "./earlier-rules.ts";
import { isName } from "./input.ts";
import { noteAbout } from "./notes.ts";
import { isIdentified, policyOf, prefixOf } from "./policy.ts";
import { addressRules, isEnforceable, serverRules } from "./servers.ts";
import { withTakenBack } from "./taken-back.ts";

export const ENFORCERS = ["nginx", "apache", "caddy", "cloudflare", "policy"] as const;
export type Enforcer = (typeof ENFORCERS)[number];
/** One text for each section, policy or custom rule. */
export type EnforcementOutput = { texts: string[]; notes: string[] };

/**
 * Rules for bots replace the earlier ones, since robots.txt remembers that whole choice. Rules for addresses are kept
 * apart and replace none, since nothing remembers those. With `earlier`, a server's file or a valid policy, the text
 * is that whole file with the rules added, and those for `takenBack` removed.
 */
export function outputFor(
  target: Enforcer,
  {
    bots,
    networks = [],
    earlier,
    takenBack = [],
  }: { bots?: Restriction[]; networks?: string[]; earlier?: string | undefined; takenBack?: string[] },
  words: Words,
): EnforcementOutput {
  const { kinds, builder } = words;
  if (target === "policy") {
    const kept = withoutDenials(JSON.parse(earlier || "{}") as Policy, takenBack);
    const policy = {
      ...mergePolicy(kept, policyOf(bots ?? [], networks)),
      ...(takenBack.length > 0 && { takenBack }),
    };
    const place = bots ? kinds.policyPlace : kinds.addresses.policyPlace;
    const notes = [...(earlier === undefined ? [place] : []), ...policyNotes(bots ?? [], words)];
    return { texts: [`${JSON.stringify(policy, null, 2)}\n`], notes };
  }
  const tooLong = pathsIn(bots ?? []).filter((path) => !isEnforceable(path));
  const notes = tooLong.map((path) => fill(builder.tooLongForServers, { path }));
  if (target === "cloudflare") {
    const rules = cloudflareRules(bots ?? [])?.concat(cloudflareAddressRules(networks));
    if (!rules) return { texts: [], notes: [builder.tooLongForCloudflare] };
    if (rules.length === 1) notes.push(kinds.oneRule);
    if (rules.length > 1) notes.push(fill(kinds.severalRules, { count: rules.length }));
    if (rules.length > FREE_RULES) notes.push(fill(kinds.overFreePlan, { most: FREE_RULES }));
    if (bots) notes.push(kinds.replaceRules);
    return { texts: rules.map((rule) => `${rule}\n`), notes };
  }
  const texts = bots ? [serverRules(target, bots, earlier !== undefined)] : [];
  if (earlier !== undefined) {
    const added = newNetworks(networks, earlier);
    if (added.length > 0) texts.push(addressRules(target, added));
    if (networks.length > 0) notes.push(kinds.behindProxy);
    const file = mergeServerFile(withoutNetworks(target, withTakenBack(earlier, []), takenBack), texts);
    return { texts: [withTakenBack(file, takenBack)], notes };
  }
  notes.push(builder.places[target]);
  if (bots) notes.push(kinds.replaceBlock);
  if (networks.length > 0) {
    texts.push(addressRules(target, networks));
    notes.push(kinds.addresses.ownFile, kinds.behindProxy);
  }
  return { texts, notes };
}

function policyNotes(restrictions: Restriction[], words: Words): string[] {
  const names = new Set(restrictions.flatMap(({ chosen, except }) => [...chosen, ...except]).filter(isName));
  const unidentified = [...names].filter(
    (name) => resolveBotName(name)!.token && !isIdentified(resolveBotName(name)!),
  );
  const wildcardPaths = pathsIn(restrictions).filter((path) => !prefixOf(path));
  return [
    ...noteAbout(unidentified, words.kinds.notInPolicy, words),
    ...noteAbout(wildcardPaths, words.kinds.pathsNotInPolicy, words),
  ];
}

const pathsIn = (restrictions: Restriction[]): string[] => [
  ...new Set(restrictions.flatMap(({ paths }) => paths)),
];
