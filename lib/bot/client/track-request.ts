import { hasCode } from "../../base/errors.ts";
import type { Clock } from "../../base/time.ts";
import { networkCause } from "../../protocol/http/network-failure.ts";
import { retryAfter } from "../../protocol/http/freshness.ts";
import type { RecordHandle } from "../fleet/store.ts";
import type { ResponseHeaders, RequestPermit } from "./permit.ts";
import type { Lease } from "./pacer/lease-manager.ts";
import type { TimeLimits } from "./time-limits.ts";

/** Tracks a permitted request, and updates its lease, its record and its time limits as it progresses. */
export function trackRequest(
  lease: Lease,
  record: RecordHandle,
  limits: TimeLimits,
  clock: Clock,
): Omit<RequestPermit, "headers" | "contentSignal"> {
  const startedAt = performance.now();
  const elapsed = (): number => Math.ceil(performance.now() - startedAt);
  let status: number | null = null;
  let address: string | null = null;
  let bytes = 0;
  let duration: number | null = null;
  let complete = false;
  let slotReleased = false;
  let finished = false;

  function save(failure: string | null): void {
    record.update({ status, bytes, duration, complete, failure, address });
  }

  function finish(failure?: unknown): void {
    if (finished) return;
    finished = true;
    limits.stop();
    lease.release();
    duration ??= elapsed();
    if (hasCode(failure, "address-refused")) record.delete();
    else save(failure === undefined ? null : failureCode(failure));
  }

  limits.signal.addEventListener("abort", () => finish(limits.signal.reason));
  if (limits.signal.aborted) finish(limits.signal.reason);

  return {
    signal: limits.signal,
    onAddress(siteAddress) {
      address = siteAddress;
    },
    onResponse(responseStatus, headers) {
      if (finished) return;
      status = responseStatus;
      limits.progress();
      record.setStatus(responseStatus, address);
      lease.onResponse(responseStatus, () => longestRetryAfter(headers, clock));
    },
    progress(bytesRead = 0) {
      bytes += bytesRead;
      limits.progress();
    },
    onComplete() {
      complete = true;
      duration = elapsed();
    },
    releaseSlot() {
      if (finished || slotReleased) return;
      slotReleased = true;
      lease.release();
      // Update the record now, since the program may exit without reading the rest of the body.
      save(null);
    },
    finish,
  };
}

/** In seconds. A response may have several Retry-After fields. */
function longestRetryAfter(headers: ResponseHeaders, clock: Clock): number {
  const date = [headers.date ?? []].flat();
  const values = [headers["retry-after"] ?? []]
    .flat()
    .flatMap((value) => (/^[\d.,\s]+$/.test(value) ? value.split(",") : value));
  const parseSeconds = (value: string): number =>
    retryAfter(
      new Map([
        ["retry-after", [value.trim()]],
        ["date", date],
      ]),
      clock() / 1000,
    );
  // Date.parse would take "-45" for the year 2045.
  const valid = values.filter((value) => /^[\d.\s]+$|\d:\d\d/.test(value));
  return Math.max(0, ...valid.map(parseSeconds));
}

/** Never returns an error's message, which could quote a URL with its query. */
function failureCode(failure: unknown): string {
  if (failure instanceof DOMException) return failure.name === "TimeoutError" ? "timeout" : "aborted";
  const cause = networkCause(failure);
  return /^[A-Z][A-Z\d_]+$/.test(cause) ? cause : "failed";
}
