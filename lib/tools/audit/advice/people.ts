// The finding about real visitors whom a limit or a block turns away.
import { formatCount, formatMinute, pluralize } from "../../drawing/format.ts";
import { shorten } from "../text.ts";
import type { Audit, PathGroup } from "../types.ts";
import { type AuditFinding, FEW_PEOPLE, isNotable, WEIGHT } from "./finding.ts";
import { isHeld } from "./refusals.ts";
import { isFleetLimited } from "./fleets.ts";
import { CHALLENGE, isPathHeld } from "./paths.ts";

const MAX_OF_A_KIND = 3;
const STYLE = /\.css(\?|$)/i;

/** A stray 403 at a closed folder is no sign of a harmful rule. */
export function refusesPeople(path: PathGroup, audit: Audit): boolean {
  if (path.refusedPeople === 0) return false;
  return (
    path.limited > 0 ||
    (isPathHeld(path, audit) && (isNotable(path, audit) || path.refusedPeople > FEW_PEOPLE))
  );
}

export function refusedPeopleFinding(audit: Audit): AuditFinding | undefined {
  const paths = audit.unnamed.paths
    .filter((path) => refusesPeople(path, audit))
    .sort((one, other) => other.refusedPeople - one.refusedPeople);
  const fleets = audit.unnamed.userAgents.filter(
    (group) => isFleetLimited(group) && group.people.refused > 0,
  );
  const sources = audit.heavyHitters.filter(
    (each) => each.kind === "address" && !each.proxy && each.people > 0 && isHeld(each),
  );
  // A reader whose address is blocked is never served an asset, and so is not counted among the people.
  const styles = audit.unnamed.paths.filter(({ value, served }) => STYLE.test(value) && served > 0);
  const refusedStyles = styles.filter((style) => !paths.includes(style) && style.recent.refused > FEW_PEOPLE);
  const items = [
    refusedStyles.map(
      ({ value, refused, lastRefused }) =>
        `${shorten(value)}, which only a browser needs, was refused ${pluralize(refused, "time")}${lastRefused ? `, last at ${formatMinute(lastRefused)} UTC` : ""}.`,
    ),
    paths.map(
      ({ value, refused, requests, refusedPeople }) =>
        `${shorten(value)}: ${formatCount(refused)} of ${pluralize(requests, "request")} refused. ${pluralize(refusedPeople, "real visitor")} asked for it, and had this or another request refused.`,
    ),
    fleets.map(
      ({ value, people }) =>
        `Real visitors who send a fleet's User-Agent, “${shorten(value)}”: ${formatCount(people.refused)} of ${pluralize(people.requests, "request")} refused.`,
    ),
    sources.map(
      ({ address, refused, requests }) =>
        `${address}: ${formatCount(refused)} of ${pluralize(requests, "request")} refused.`,
    ),
  ].flatMap((kind) => kind.slice(0, MAX_OF_A_KIND));
  if (items.length === 0) return undefined;
  const isMany = paths.some(({ refusedPeople }) => refusedPeople > FEW_PEOPLE);
  return {
    weight: isMany ? WEIGHT.peopleRefused : WEIGHT.gettingRound,
    headline: "Real visitors are being refused",
    detail: "They ask for styles and images, as people's browsers do, yet they got 401, 403 or 429.",
    items,
    advice: `Unless you mean it, remove the limit or the block that matches them, from the gate's policy or your server's rules.${refusedStyles.length > 0 ? " A file that the server may not read is refused too." : ""} Raising a shared limit does not help, since a fleet uses it up first. If the load comes back, put a challenge in the rule's place. ${CHALLENGE}`,
    steps: [],
  };
}
