import type { CountsByCode, Outcome } from "./types.ts";

/** The statuses with which a site turns a bot away. */
export const BLOCKING_STATUSES = [401, 403, 429];

/** `status` is 0 and `failure` is empty where there is none. */
export function outcomeOf(status: number, failure: string): Outcome {
  if (BLOCKING_STATUSES.includes(status)) return "blocked";
  // A client that stops reading an answer is no fault of the site's.
  if (status >= 500 || (failure !== "" && !(failure === "aborted" && status > 0))) return "failed";
  return status > 0 ? "answered" : "unknown";
}

export function totalOf(counts: CountsByCode, isCounted: (code: string) => boolean = () => true): number {
  let total = 0;
  for (const code in counts) if (isCounted(code)) total += counts[code]!;
  return total;
}

export const isBlocking = (status: string): boolean => BLOCKING_STATUSES.includes(Number(status));
export const isServerError = (status: string): boolean => Number(status) >= 500;
