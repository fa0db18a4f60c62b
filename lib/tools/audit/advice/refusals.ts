// What the answers to an address, a path or a fleet show of a rule against it. A log may span the rule's start or its end.
import { HOUR } from "../../../base/time.ts";
import type { Answers, UnnamedGroup } from "../types.ts";
import { secondsBetween } from "./finding.ts";

/** So many answers of one kind in a row are no chance. */
export const LONG_RUN = 20;
const MIN_REFUSALS = 3;
const MIN_RECENT = 50;
const MOSTLY = 0.8;
/** Fewer refusals than this may come from any rule that happens to match some of the requests. */
const GOOD_PART = 0.2;

/** Whether most of the refusals came from a limit, and not from a block. */
export function isMostlyLimited({ refused, limited }: Pick<Answers, "refused" | "limited">): boolean {
  return limited > refused / 2;
}

/** Whether the server has been refusing them: nearly always, or since some time. */
export function isHeld(answers: Answers): boolean {
  const { requests, served, refused, notFound, lastServed, firstRefused, lastRefused } = answers;
  // A limit that no longer refuses may only have less to do, so it is not advised again.
  if (!isMostlyLimited(answers) && hasLapsed(answers)) return false;
  if (refused >= requests * MOSTLY) return true;
  const beganLater = secondsBetween(lastServed, firstRefused) > 0;
  if (beganLater && refused >= Math.max(MIN_REFUSALS, requests * GOOD_PART)) return true;
  // The block may be new in a long log. But a scanner too meets some 403s among its 404s.
  const holdsNow = beganLater || secondsBetween(lastServed, lastRefused) > HOUR;
  return holdsNow && refused >= LONG_RUN && served > notFound;
}

/** Whether a limit has been turning a good part of them away: in the whole log, or at its end. */
export function isLimited({ requests, limited, recent }: UnnamedGroup): boolean {
  if (limited >= requests * GOOD_PART) return true;
  return recent.limited >= Math.max(LONG_RUN, (recent.served + recent.refused) * GOOD_PART);
}

/** Whether it is a limit that refuses them, and some still get through at the end. */
export function isOnlySlowed(answers: Answers): boolean {
  return isMostlyLimited(answers) && secondsBetween(answers.lastServed, answers.lastSeen) <= HOUR;
}

/** Whether the server refused a good part of them, and serves them at the end of the log. */
export function hasLapsed(answers: Answers | UnnamedGroup): boolean {
  const { requests, served, refused, notFound, lastRefused, lastServed } = answers;
  if (refused < Math.max(LONG_RUN, requests * GOOD_PART) || served <= notFound) return false;
  const isServedSince = secondsBetween(lastRefused, lastServed) > HOUR;
  if (!("recent" in answers)) return isServedSince;
  const { recent } = answers;
  const kind = isMostlyLimited(answers) ? "limited" : "refused";
  if (kind === "refused" && refused >= requests * MOSTLY && isServedSince) return true;
  // A group has many addresses, and other rules go on refusing some of them.
  const recentAnswers = recent.served + recent.refused;
  return recentAnswers >= MIN_RECENT && recent[kind] / recentAnswers < answers[kind] / requests / 3;
}
