// Finds, in one domain's days, whether the latest went badly.
import type { Outcome, SiteTrouble } from "./types.ts";

/** A few requests prove nothing either way. A site that blocks the bot often still serves its robots.txt. */
const FEW = 3;
/** So many like answers in a row outweigh the rest of their day. */
const RUN = 5;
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

/** What the daily counts suggest. Days are counted from the report's first. */
export interface Suspicion {
  kind: SiteTrouble["kind"];
  /** Newest first. */
  badDays: number[];
  /** It is -1 if there is none. */
  lastServedDay: number;
  count: number;
  of: number;
  /** The share is too small, so it is a trouble only if the day ended with those requests. */
  needsRun: boolean;
}

export function findSuspicion(counts: DailyCounts): Suspicion | undefined {
  for (const { kind, share, bad, all } of TESTS) {
    const badDays: number[] = [];
    let day = counts.answered.length - 1;
    for (; day >= 0; day--) {
      if (bad(counts, day) > 0 && bad(counts, day) >= share * all(counts, day)) badDays.push(day);
      else if (counts.answered[day]! >= FEW) break;
    }
    const count = badDays.reduce((sum, each) => sum + bad(counts, each), 0);
    if (count < FEW) continue;
    const of = badDays.reduce((sum, each) => sum + all(counts, each), 0);
    return { kind, badDays, lastServedDay: day, count, of, needsRun: false };
  }
  const day = counts.answered.findLastIndex((answered) => answered >= FEW);
  const count = counts.blocked[day] ?? 0;
  if (count < RUN) return undefined;
  return { kind: "blocks", badDays: [day], lastServedDay: day, count, of: sent(counts, day), needsRun: true };
}

/** `latest` has the site's last outcomes, newest first. */
export function isConfirmed({ needsRun }: Suspicion, latest: Outcome[]): boolean {
  const endsWithRunOf = (outcome: Outcome): boolean =>
    latest.length >= RUN && latest.slice(0, RUN).every((each) => each === outcome);
  return needsRun ? endsWithRunOf("blocked") : !endsWithRunOf("answered");
}

/** Whether any of the suspicion's requests are among these counts. */
export function hasPartIn({ kind, badDays }: Suspicion, counts: DailyCounts): boolean {
  const { bad } = TESTS.find((test) => test.kind === kind)!;
  return badDays.some((day) => bad(counts, day) > 0);
}
