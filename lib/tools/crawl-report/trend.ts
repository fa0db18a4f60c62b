// Finds, in one domain's days, whether the latest went badly.
import type { DaySums, SiteTrouble } from "./types.ts";

/** A few requests prove nothing either way. A site that blocks the bot often still serves its robots.txt. */
const FEW = 3;
const BAD_SHARE = 0.25;
/** Many sites disallow a good part of what is asked of them, and always did. */
const DISALLOWED_SHARE = 0.9;

/** `disallowed` and `unavailable` are our refusals because of robots.txt. */
export type DomainDay = Omit<DaySums, "refusals"> & { disallowed: number; unavailable: number };

const sent = (day: DomainDay): number => day.answered + day.blocked + day.failed;

const TESTS: {
  kind: SiteTrouble["kind"];
  share: number;
  bad(day: DomainDay): number;
  all(day: DomainDay): number;
}[] = [
  { kind: "blocks", share: BAD_SHARE, bad: (day) => day.blocked, all: sent },
  {
    kind: "fails",
    share: BAD_SHARE,
    bad: (day) => day.failed + day.unavailable,
    all: (day) => sent(day) + day.unavailable,
  },
  {
    kind: "disallows",
    share: DISALLOWED_SHARE,
    bad: (day) => day.disallowed,
    // One of each day's requests is for robots.txt itself.
    all: (day) => Math.max(0, sent(day) - 1) + day.disallowed,
  },
];

/** `days` are oldest first. */
export function findTrouble(
  domain: string,
  days: readonly DomainDay[],
): Omit<SiteTrouble, "callerIds"> | undefined {
  for (const { kind, share, bad, all } of TESTS) {
    const run: DomainDay[] = [];
    let index = days.length - 1;
    for (; index >= 0; index--) {
      const day = days[index]!;
      if (bad(day) > 0 && bad(day) >= share * all(day)) run.push(day);
      else if (day.answered >= FEW) break;
    }
    const count = run.reduce((sum, day) => sum + bad(day), 0);
    if (count < FEW) continue;
    return {
      kind,
      domain,
      since: run.at(-1)!.date,
      until: run[0]!.date,
      lastServed: days[index]?.date ?? null,
      count,
      of: run.reduce((sum, day) => sum + all(day), 0),
    };
  }
  return undefined;
}
