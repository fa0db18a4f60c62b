// Findings about fleets: one program that sends a browser's User-Agent from many addresses.
import { MAX_USER_AGENT_LENGTH, namesBrowser } from "../../../verify/crawlers/declared-name.ts";
import { formatCount, joinWithAnd, pluralize } from "../../drawing/format.ts";
import { shorten, sumTraffic } from "../text.ts";
import type { Audit, FleetSign, PathGroup, Traffic, UserAgentGroup } from "../types.ts";
import { type AuditFinding, describeCost, FEW_PEOPLE, isNotable, loadOf, policyStep } from "./finding.ts";
import { isHeld, isLimited } from "./refusals.ts";
import { CHALLENGE, isGuessing } from "./paths.ts";
import { queryAdvice } from "./queries.ts";

const SIGNS: Record<FleetSign, string> = {
  "no-assets": "loads no styles or images from most of its addresses",
  "one-request": "makes a single request from most of its addresses",
  "rare-pages": "asks for unusual pages",
  "no-referrer": "never says which page it came from",
  posts: "sends mostly POSTs",
  dominant: "has most of the addresses in your log",
};

/** With more, the program changes its User-Agent. */
const MAX_FLEETS = 3;
/** Enough for one reader to open a page with its styles and images. */
const MIN_PER_MINUTE = 30;
const SHOWN_LENGTH = 200;

export function isFleetLimited(group: UserAgentGroup): boolean {
  return group.fleet !== null && (isHeld(group) || isLimited(group));
}

export function fleetFindings(audit: Audit): AuditFinding[] {
  const fleets = audit.unnamed.userAgents.filter(
    (group) =>
      group.fleet && !isFleetLimited(group) && !isGuessing(group, audit) && !isOneNetwork(group, audit),
  );
  if (fleets.length > MAX_FLEETS && isNotable(sumTraffic(fleets), audit))
    return [rotatingFinding(fleets, audit)];
  return fleets.filter((group) => isNotable(group, audit)).map((group) => fleetFinding(group, audit));
}

/** The finding on heavy sources covers it, with a rule that slows nobody else. */
function isOneNetwork({ value, requests }: UserAgentGroup, { heavyHitters }: Audit): boolean {
  return heavyHitters.some(
    (hitter) =>
      hitter.kind === "network" &&
      !hitter.proxy &&
      hitter.people === 0 &&
      hitter.userAgent === value &&
      hitter.requests > requests * 0.8,
  );
}

/** Without the real visitors who send the same User-Agent. */
function fleetTraffic({ requests, bytes, people }: UserAgentGroup): Traffic {
  return { requests: requests - people.requests, bytes: bytes - people.bytes };
}

function rotatingFinding(fleets: UserAgentGroup[], audit: Audit): AuditFinding {
  const isSure = fleets.some(({ fleet }) => fleet!.confidence === "high");
  const unshared = fleets
    .filter(
      (group) => audit.unnamed.hasAssets && group.people.addresses === 0 && !limitObstacle(group, audit),
    )
    .map(({ value }) => value);
  const limit = `${isSure ? "" : "First see in your analytics whether these are people. "}This log shows no real visitor with ${unshared.length} of these User-Agents, so give those one limit that all their addresses share. Any real visitor who comes with one will get 429 while the fleet is busy. If it takes new User-Agents, only a challenge will help.`;
  const noRule =
    "Its addresses are too many to refuse, and a limit on its User-Agents could turn real visitors away. Only a challenge will help.";
  return {
    weight: loadOf(fleets, audit),
    headline: `${isSure ? "A fleet" : "What may be a fleet"} under ${fleets.length} browsers' User-Agents made ${describeCost(sumTraffic(fleets.map(fleetTraffic)), audit)}`,
    detail: `Each comes from many addresses. The busiest ${describeSigns(fleets[0]!)}. ${describeConfidence(fleets[0]!, isSure)}`,
    advice: `${unshared.length > 0 ? limit : noRule} ${CHALLENGE}`,
    steps:
      unshared.length > 0
        ? [policyStep({ userAgent: unshared, action: "limit", perMinute: MIN_PER_MINUTE, shared: true })]
        : [],
  };
}

function fleetFinding(group: UserAgentGroup, audit: Audit): AuditFinding {
  const isSure = group.fleet!.confidence === "high";
  const name =
    group.value === "" ? "no User-Agent" : `the User-Agent “${shorten(group.value, SHOWN_LENGTH)}”`;
  const path = mainPath(group, audit);
  const target = path
    ? ` It keeps asking for ${shorten(path.value, SHOWN_LENGTH)}, which got ${pluralize(path.requests, "request")} in all.`
    : "";
  // A CDN's addresses say nothing of how many the fleet has.
  const size =
    group.proxied > group.requests / 2
      ? ""
      : ` on ${group.approximate ? "about " : ""}${pluralize(group.addresses - group.people.addresses, "address")}`;
  return {
    weight: loadOf([group], audit),
    headline: `${isSure ? "A fleet" : "What may be a fleet"}${size} made ${describeCost(fleetTraffic(group), audit)}`,
    detail: `It sends ${name}. It ${describeSigns(group)}. ${describeConfidence(group, isSure)}${target}`,
    ...fleetAdvice(group, isSure, audit),
  };
}

/** The busiest page under its User-Agent, if that page is a load in itself and a good part of the fleet's. */
function mainPath({ value, requests }: UserAgentGroup, audit: Audit): PathGroup | undefined {
  return audit.unnamed.paths.find(
    (path) =>
      path.userAgent === value && !path.asset && path.requests >= requests / 5 && isNotable(path, audit),
  );
}

function fleetAdvice(
  group: UserAgentGroup,
  isSure: boolean,
  audit: Audit,
): Pick<AuditFinding, "advice" | "steps"> {
  const { value, people, peakPerMinute } = group;
  const obstacle = limitObstacle(group, audit);
  const perMinute = Math.max(MIN_PER_MINUTE, 2 * people.peakPerMinute);
  const isBelowLimit = audit.period !== null && peakPerMinute <= perMinute;
  const path = mainPath(group, audit);
  const onQuery = path && namesBrowser(value) && (obstacle || isBelowLimit) && queryAdvice(path, audit);
  if (obstacle && onQuery) {
    const doubt = isSure ? "" : "First see in your analytics whether these are people. ";
    return { ...onQuery, advice: `${doubt}${obstacle} ${onQuery.advice}` };
  }
  if (obstacle) return { advice: `${obstacle} Only a challenge will help. ${CHALLENGE}`, steps: [] };

  let slowed =
    "This log shows no real visitor with it, but any who comes with it will get 429 while the fleet is busy.";
  if (people.addresses > 0)
    slowed = `It would also slow at least ${pluralize(people.addresses, "real visitor")} who sent it in this log, with ${pluralize(people.requests, "request")}: they get 429 while the fleet is busy.`;
  if (!audit.unnamed.hasAssets)
    slowed = "Any real visitor with it gets 429 while the fleet is busy, and this log cannot count them.";
  const advice = [
    isSure
      ? "Refusing its addresses is no use. Give this User-Agent one limit that all its addresses share."
      : "See in your analytics whether people use this exact browser. Only if hardly any do, give it one limit that all its addresses share.",
    slowed,
    isBelowLimit
      ? `Its peak was ${formatCount(peakPerMinute)} a minute, so the limit only keeps it from growing.${onQuery ? "" : " To stop it, only a challenge will help."}`
      : "If it then changes its User-Agent, only a challenge will help.",
    onQuery ? `To cut its load now, act on its query too. ${onQuery.advice}` : CHALLENGE,
  ];
  return {
    advice: advice.join(" "),
    steps: [
      policyStep({ userAgent: value, action: "limit", perMinute, shared: true }),
      ...(onQuery ? onQuery.steps : []),
    ],
  };
}

function limitObstacle({ value, people }: UserAgentGroup, { unnamed }: Audit): string | undefined {
  if (value === "")
    return "Webhooks and monitors may also send no User-Agent, so a limit on it could stop them.";
  if (value.length >= MAX_USER_AGENT_LENGTH) return "Its User-Agent is too long for a rule.";
  const allPeople = unnamed.userAgents.reduce((sum, group) => sum + group.people.addresses, 0);
  return people.addresses > Math.max(FEW_PEOPLE, allPeople / 20)
    ? `At least ${pluralize(people.addresses, "real visitor")} sent the same User-Agent, so a limit on that would turn them away too.`
    : undefined;
}

function describeSigns({ fleet }: UserAgentGroup): string {
  return joinWithAnd(fleet!.signs.map((sign) => SIGNS[sign]));
}

function describeConfidence({ value }: UserAgentGroup, isSure: boolean): string {
  return isSure
    ? "People do not browse like that, so this is very likely one program."
    : `This is not certain: ${namesBrowser(value) ? "a popular browser" : "an app with many users"} could look the same in this log.`;
}
