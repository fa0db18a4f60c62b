// What a finding is, and the measures and phrases that all findings share.
import { formatBytes, formatShare, joinWithAnd, pluralize } from "../../drawing/format.ts";
import type { Card } from "../../drawing/page.ts";
import { sumTraffic, totalTraffic } from "../text.ts";
import type { Audit, Traffic } from "../types.ts";

export interface AuditFinding extends Card {
  /** How much it matters: the share of the site's load that it concerns, or one of `WEIGHT`. */
  weight: number;
  /** Categories, names and addresses that are safe to refuse, and that the server does not refuse yet. */
  toRefuse?: string[];
  /** Those that it refuses already, and that a new choice must not let in again. */
  toKeep?: string[];
  /** What it names that only the owner can decide to refuse. */
  leavesChoice?: "name" | "address" | false;
}

/** The weights of findings that are not about load. */
export const WEIGHT = {
  searchRefused: 3,
  searchPerhapsRefused: 2,
  peopleRefused: 1.5,
  blockLapsed: 1,
  /** Below a load of a tenth of the log, and above any lesser one. */
  needsRepair: 0.1,
  gettingRound: 0.05,
  blocksHold: 0.005,
  nothingToDo: 0,
};

export const NOTABLE_SHARE = 0.02;
export const NOTABLE_REQUESTS = 100;
export const FEW_PEOPLE = 5;
const MAX_NAMED = 3;

/** The larger of its shares of the site's requests and of its bytes. */
export function trafficShare({ requests, bytes }: Traffic, audit: Audit): number {
  const all = totalTraffic(audit);
  return Math.max(requests / all.requests, bytes / Math.max(1, all.bytes));
}

/** A refusal costs next to nothing, and bytes cost less than requests, since large answers are mostly plain files. */
export function loadOf(parts: readonly (Traffic & { refused: number })[], audit: Audit): number {
  const answered = parts.map(({ requests, refused, bytes }) => ({
    requests: requests - refused,
    bytes: bytes / 4,
  }));
  return trafficShare(sumTraffic(answered), audit);
}

export function isNotable(traffic: Traffic, audit: Audit): boolean {
  return traffic.requests >= NOTABLE_REQUESTS && trafficShare(traffic, audit) >= NOTABLE_SHARE;
}

/** How long after one of an audit's times the other came. It is NaN if either is unknown. */
export function secondsBetween(earlier: string | null | undefined, later: string | null | undefined): number {
  return (Date.parse(later ?? "") - Date.parse(earlier ?? "")) / 1000;
}

export function describeCost({ requests, bytes }: Traffic, audit: Audit): string {
  const all = totalTraffic(audit);
  const ofRequests = `${pluralize(requests, "request")} (${formatShare(requests, all.requests)})`;
  return audit.hasBytes
    ? `${ofRequests} and took ${formatBytes(bytes)} (${formatShare(bytes, all.bytes)})`
    : ofRequests;
}

/** Such as "A, B, C and 2 more". */
export function listSome(items: readonly string[], most = MAX_NAMED): string {
  const rest = items.length > most ? [`${items.length - most} more`] : [];
  return joinWithAnd([...items.slice(0, most), ...rest]);
}

export function isOrAre(items: readonly unknown[]): string {
  return items.length === 1 ? "is" : "are";
}

/** A step that adds one rule to the gate's policy. It is ASCII, so a log's text in it is shown and copied unchanged. */
export function policyStep(rule: object): Card["steps"][number] {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const fields = Object.entries(rule).map(([name, value]) => `  "${name}": ${JSON.stringify(value)}`);
  return {
    caption:
      'For the gate (docs/gate.md, or docs/gate-on-a-php-site.md), put this first in the "rules" of policy.json, but below any that lets your own server in. Lower down, another rule could hide it. A new policy is {"rules": []}.',
    lines: `{\n${fields.join(",\n")}\n}`.replace(/[^\n -~]/g, escape).split("\n"),
  };
}
