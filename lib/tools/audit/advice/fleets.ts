// Findings about fleets: one program that sends a browser's User-Agent from many addresses.
import { MAX_USER_AGENT_LENGTH } from "../../../verify/crawlers/declared-name.ts";
import { formatCount, joinWithAnd, pluralize } from "../../drawing/format.ts";
import { shorten, sumTraffic } from "../text.ts";
import type { Audit, FleetSign, UserAgentGroup } from "../types.ts";
import { type AuditFinding, describeCost, isHeld, isNotable, loadOf, policyStep } from "./finding.ts";
import { CHALLENGE, isGuessing } from "./paths.ts";

const SIGNS: Record<FleetSign, string> = {
  "no-assets": "loads no styles or images from most of its addresses",
  "one-request": "makes a single request from most of its addresses",
  "rare-pages": "asks for pages that others hardly ask for",
  "no-referrer": "never says which page it came from",
  posts: "sends mostly POSTs",
  dominant: "outnumbers all other browsers together",
};

/** With more, the program changes its User-Agent. */
const MAX_FLEETS = 3;
const FEW_PEOPLE = 5;
/** Enough for one reader to open a page with its styles and images. */
const MIN_PER_MINUTE = 30;
const SHOWN_LENGTH = 200;

export function isFleetLimited(group: UserAgentGroup): boolean {
  return group.fleet !== null && (isHeld(group) || group.limited >= group.requests / 5);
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

function rotatingFinding(fleets: UserAgentGroup[], audit: Audit): AuditFinding {
  const isSure = fleets.some(({ fleet }) => fleet!.confidence === "high");
  return {
    weight: loadOf(fleets, audit),
    headline: `${isSure ? "A fleet" : "What may be a fleet"} under ${fleets.length} browsers' User-Agents made ${describeCost(sumTraffic(fleets), audit)}`,
    detail: `Each comes from many addresses. The busiest ${describeSigns(fleets[0]!)}. ${describeConfidence(isSure)}`,
    advice: `A rule on an address or a User-Agent cannot keep up with it. Only a challenge will help. ${CHALLENGE}`,
    steps: [],
  };
}

function fleetFinding(group: UserAgentGroup, audit: Audit): AuditFinding {
  const isSure = group.fleet!.confidence === "high";
  const name =
    group.value === "" ? "no User-Agent" : `the User-Agent “${shorten(group.value, SHOWN_LENGTH)}”`;
  return {
    weight: loadOf([group], audit),
    headline: `${isSure ? "A fleet" : "What may be a fleet"} on ${group.approximate ? "about " : ""}${pluralize(group.addresses, "address")} made ${describeCost(group, audit)}`,
    detail: `It sends ${name}, and ${describeSigns(group)}. ${describeConfidence(isSure)}`,
    ...fleetAdvice(group, isSure, audit),
  };
}

function fleetAdvice(
  group: UserAgentGroup,
  isSure: boolean,
  audit: Audit,
): Pick<AuditFinding, "advice" | "steps"> {
  const { value, people, peakPerMinute } = group;
  const obstacle = limitObstacle(group, audit);
  if (obstacle) return { advice: `${obstacle} Only a challenge will help. ${CHALLENGE}`, steps: [] };

  const perMinute = Math.max(MIN_PER_MINUTE, 2 * people.peakPerMinute);
  let slowed =
    "No real visitor in this log has it, but any who comes with it will get 429 while the fleet is busy.";
  if (people.addresses > 0)
    slowed = `It would also slow the ${pluralize(people.addresses, "real visitor")} who sent it in this log, with ${pluralize(people.requests, "request")}: they get 429 while the fleet is busy.`;
  if (!audit.unnamed.hasAssets)
    slowed = "Any real visitor with it gets 429 while the fleet is busy, and this log cannot count them.";
  const advice = [
    isSure
      ? "Refusing its addresses is no use. Give this User-Agent one limit that all its addresses share."
      : "See in your analytics whether people use this exact browser. Only if hardly any do, give it one limit that all its addresses share.",
    slowed,
    audit.period && peakPerMinute <= perMinute
      ? `Its peak was ${formatCount(peakPerMinute)} a minute, so the limit only keeps it from growing. To stop it, only a challenge will help.`
      : "If it then changes its User-Agent, only a challenge will help.",
    CHALLENGE,
  ];
  return {
    advice: advice.join(" "),
    steps: [policyStep({ userAgent: value, action: "limit", perMinute, shared: true })],
  };
}

function limitObstacle({ value, people }: UserAgentGroup, { unnamed }: Audit): string | undefined {
  if (value === "")
    return "Webhooks and monitors may also send no User-Agent, so a limit on it could stop them.";
  if (value.length >= MAX_USER_AGENT_LENGTH) return "Its User-Agent is too long for a rule.";
  const allPeople = unnamed.userAgents.reduce((sum, group) => sum + group.people.addresses, 0);
  return people.addresses > Math.max(FEW_PEOPLE, allPeople / 20)
    ? `${pluralize(people.addresses, "real visitor")} sent the same User-Agent, so a limit on it would turn them away too.`
    : undefined;
}

function describeSigns({ fleet }: UserAgentGroup): string {
  return joinWithAnd(fleet!.signs.map((sign) => SIGNS[sign]));
}

function describeConfidence(isSure: boolean): string {
  return isSure
    ? "People do not browse like that, so this is very likely one program."
    : "This is not certain: a popular browser could look the same in this log.";
}
