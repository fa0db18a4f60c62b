// Converts a `Pace` to and from a row, and corrects its times if the database's clock has been set back.
import { DAY } from "../base/time.ts";
import type { PaceState } from "../bot/fleet/store.ts";

const PROCESS_ID = crypto.randomUUID().slice(0, 8);
/** The two clocks are rounded, and drift a little. */
const TOLERANCE_MS = 5;

interface StoredPace extends PaceState {
  /** When it was last saved, by the database's clock and by the monotonic clock of the process that saved it. */
  saved?: { time: number; process: string; monotonic: number };
}

/** `queriedAt` is the monotonic time at which the query was sent. `now` is the database's time in its result. */
export function parsePace(state: string, now: number, queriedAt: number): PaceState {
  const { saved, ...pace } = JSON.parse(state) as StoredPace;
  if (!saved) return pace;
  const minElapsed = saved.process === PROCESS_ID ? Math.max(0, queriedAt - saved.monotonic) : 0;
  const clockSetBackMs = saved.time + minElapsed - now;
  if (clockSetBackMs > TOLERANCE_MS) shiftTimesBack(pace, Math.floor(clockSetBackMs));
  return pace;
}

function shiftTimesBack(pace: PaceState, milliseconds: number): void {
  for (const field of ["last", "pausedUntil", "keepUntil"] as const) {
    if (pace[field] !== undefined) pace[field] -= milliseconds;
  }
  for (const field of ["leases", "recentParts", "allowances"] as const) {
    for (const entry of pace[field] ?? []) entry.until -= milliseconds;
  }
  pace.firstInLine = undefined;
}

/** Returns the row's `state` and `expires` columns. */
export function serializePace(pace: PaceState, now: number): [state: string, expires: number] {
  const saved = { time: now, process: PROCESS_ID, monotonic: Math.ceil(performance.now()) };
  const expires = Math.ceil(Math.max(pace.keepUntil ?? 0, now + DAY * 1000));
  return [JSON.stringify({ ...pace, saved } satisfies StoredPace), expires];
}
