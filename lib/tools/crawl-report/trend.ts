// Finds, in one domain's days, whether the latest went badly.
import type { Outcome, SiteTrouble } from "./types.ts";

/** A few requests prove nothing either way. A site that blocks the bot often still serves its robots.txt. */
const FEW = 3;
const BAD_SHARE = 0.25;
/** Many sites disallow a good part of what is asked of them, and always did. */
const DISALLOWED_SHARE = 0.9;

/** Counts for each day, oldest first. `disallowed` and `unavailable` are our refusals because of robots.txt. */
export type DailyCounts = Record<Outcome | "disallowed" | "unavailable", Float64Array>;

interface Test {
  kind: SiteTrouble["kind"];
  share: number;
  bad(counts: DailyCounts, day: number): number;
  all(counts: DailyCounts, day: number): number;
}

const sent: Test["all"] = ({ answered, blocked, failed }, day) =>
  answered[day]! + blocked[day]! + failed[day]!;

const TESTS: Test[] = [
  { kind: "blocks", share: BAD_SHARE, bad: ({ blocked }, day) => blocked[day]!, all: sent },
  {
    kind: "fails",
    share: BAD_SHARE,
    bad: ({ failed, unavailable }, day) => failed[day]! + unavailable[day]!,
    all: (counts, day) => sent(counts, day) + counts.unavailable[day]!,
  },
  {
    kind: "disallows",
    share: DISALLOWED_SHARE,
    bad: ({ disallowed }, day) => disallowed[day]!,
    // One of each day's requests is for robots.txt itself.
    all: (counts, day) => Math.max(0, sent(counts, day) - 1) + counts.disallowed[day]!,
  },
];

export function findTrouble(
  counts: DailyCounts,
  dates: readonly string[],
): Omit<SiteTrouble, "domain" | "callerIds"> | undefined {
  for (const { kind, share, bad, all } of TESTS) {
    const badDays: number[] = [];
    let day = dates.length - 1;
    for (; day >= 0; day--) {
      if (bad(counts, day) > 0 && bad(counts, day) >= share * all(counts, day)) badDays.push(day);
      else if (counts.answered[day]! >= FEW) break;
    }
    const count = badDays.reduce((sum, each) => sum + bad(counts, each), 0);
    if (count < FEW) continue;
    return {
      kind,
      since: dates[badDays.at(-1)!]!,
      until: dates[badDays[0]!]!,
      lastServed: dates[day] ?? null,
      count,
      of: badDays.reduce((sum, each) => sum + all(counts, each), 0),
    };
  }
  return undefined;
}
