export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since the epoch, like `Date.now`. */
export type Clock = () => number;

/** Like `setTimeout`, for a timer that must not keep the program running. */
export type SetBackgroundTimeout = (
  callback: () => void,
  milliseconds: number,
) => ReturnType<typeof setTimeout>;

/**
 * Returns a function that gives the milliseconds since this call. It takes the larger of the wall-clock and monotonic
 * times, because the wall clock can be set back and the monotonic clock stops while the machine sleeps.
 */
export function startStopwatch(clock: Clock): () => number {
  const [wall, monotonic] = [clock(), performance.now()];
  return () => Math.max(clock() - wall, performance.now() - monotonic);
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function unixSeconds(clock: Clock): number {
  return Math.floor(clock() / 1000);
}

/** Whether a value that should be Unix seconds is in milliseconds. As seconds, it would be past the year 33,000. */
export function isMilliseconds(time: unknown): time is number {
  return typeof time === "number" && time >= 1e12;
}

export function isoTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace(".000", "");
}

/** Like `isoTime`, for an untrusted number that may be outside the range of dates. */
export function formatTime(seconds: number): string {
  return Math.abs(seconds) < 1e11 ? isoTime(seconds) : String(seconds);
}

const ISO_8601 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;

/** Parses Unix seconds or ISO 8601 into Unix seconds. A time without a zone is UTC, on every machine. */
export function parseTime(text: string): number | undefined {
  const trimmed = text.trim();
  if (/^\d{1,11}(\.\d+)?$/.test(trimmed)) return Math.floor(Number(trimmed));
  const [, date, time = "00:00", zone = "Z"] = ISO_8601.exec(trimmed) ?? [];
  const milliseconds = Date.parse(`${date}T${time}${zone.toUpperCase().replace("UTC", "Z")}`);
  if (date === undefined || Number.isNaN(milliseconds)) return undefined;
  // Date.parse rolls 30 February over into March.
  return new Date(date).toISOString().startsWith(date) ? Math.floor(milliseconds / 1000) : undefined;
}
