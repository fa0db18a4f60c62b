// Manages one process's leases. Every change to the fleet's state is also made to a local state, on the monotonic
// clock. So the process can wait for its own requests without a query, and no jump of the database's clock can shorten
// that wait.
import { LRUCache } from "lru-cache";
import type { SetBackgroundTimeout } from "../../../base/time.ts";
import type { FleetStore, PaceState, PaceChange } from "../../fleet/store.ts";
import {
  backOff,
  limitsWithDelays,
  recordLease,
  LEASE_MS,
  type LeaseResult,
  limitsWithLeases,
  type LeaseRequest,
  type PaceLimit,
  recordResponse,
  resetBackOff,
  releaseLease,
  renewLease,
  type LeaseRequester,
  grantLeases,
} from "./pace-rules.ts";
import { BACK_OFF_STATUSES } from "../limits.ts";

const MAX_PACE_STATES = 200_000;
const RENEW_EVERY_MS = LEASE_MS / 3;

/** Permission for one request to be in flight. */
export interface Lease {
  /** Pauses the origin, for the whole fleet, if the response asks for that. */
  onResponse(status: number, retryAfterSeconds: () => number): void;
  /** Whether the origin has told this process to pause since the lease was granted. */
  isPaused(): boolean;
  /** Calls after the first do nothing. */
  release(): void;
}

export interface LeaseManager {
  /** Checks which leases the local state would allow, without changing it. */
  checkLocally(requests: LeaseRequest[], requester: LeaseRequester): LeaseResult;
  acquireFromFleet(requests: LeaseRequest[], requester: LeaseRequester): Promise<LeaseResult>;
  /**
   * Tracks a lease that the fleet granted, and renews it until it is released. `startsAt` is when the request may be
   * sent, by `performance.now()`. `onChange` is called when other requests may be able to get a lease.
   */
  hold(request: LeaseRequest, delay: number, onChange: () => void): { lease: Lease; startsAt: number };
}

export function createLeaseManager(
  store: FleetStore,
  setBackgroundTimeout: SetBackgroundTimeout,
): LeaseManager {
  const localPaces = new LRUCache<string, PaceState>({ maxSize: MAX_PACE_STATES, sizeCalculation: () => 1 });
  /** Maps each lease to the time at which it was granted. */
  const activeLeases = new Map<LeaseRequest, number>();
  let renewTimer: ReturnType<typeof setTimeout> | undefined;
  const keysOf = (limits: PaceLimit[]): string[] => limits.map(({ key }) => key);

  function localPace(key: string): PaceState {
    let pace = localPaces.get(key);
    if (!pace) localPaces.set(key, (pace = {}));
    return pace;
  }

  /** Local leases never expire, even if this process was too busy to renew them, since it is still alive. */
  function copyLocalPace(key: string): PaceState {
    const pace = localPaces.get(key);
    return { ...pace, leases: pace?.leases?.map((lease) => ({ ...lease, until: Infinity })) };
  }

  function applyLocallyAndToFleet(limits: PaceLimit[], change: PaceChange<void>): void {
    change(localPace, performance.now());
    store.changePaceInBackground(keysOf(limits), change);
  }

  /** Renews all leases together, so that they share a few transactions. */
  function renewAll(): void {
    renewTimer = activeLeases.size > 0 ? setBackgroundTimeout(renewAll, RENEW_EVERY_MS) : undefined;
    for (const [{ id, limits }, grantedAt] of activeLeases) {
      if (performance.now() - grantedAt < RENEW_EVERY_MS / 2) continue;
      const keys = keysOf(limitsWithLeases(limits));
      const renew: PaceChange<void> = (paceOf, now) =>
        keys.forEach((key) => renewLease(paceOf(key), id, now));
      // A failed renewal is not retried, since the next renewal replaces it.
      store.changePace(keys, renew).catch(() => {});
    }
  }

  function createLease(request: LeaseRequest, onChange: () => void): Lease {
    const origin = request.limits.find(({ kind }) => kind === "origin" || kind === "pause")!;
    let respondedWithoutBackOff = false;
    return {
      onResponse(status, retryAfterSeconds) {
        respondedWithoutBackOff = !BACK_OFF_STATUSES.includes(status);
        if (!respondedWithoutBackOff) {
          const seconds = retryAfterSeconds();
          applyLocallyAndToFleet([origin], (paceOf, now) => backOff(paceOf(origin.key), seconds, now));
        }
        const delays = limitsWithDelays(request.limits);
        if (delays.length > 0)
          applyLocallyAndToFleet(delays, (paceOf, now) => recordResponse(request, paceOf, now));
        if (delays.length > 0 || !respondedWithoutBackOff) onChange();
      },
      isPaused: () => performance.now() < (localPaces.get(origin.key)?.pausedUntil ?? 0),
      release() {
        if (!activeLeases.delete(request)) return;
        const changed = request.limits.filter(({ kind }) => kind !== "rate");
        applyLocallyAndToFleet(changed, (paceOf, now) => {
          releaseLease(request, paceOf, now);
          if (respondedWithoutBackOff) resetBackOff(paceOf(origin.key), now);
        });
        onChange();
      },
    };
  }

  return {
    checkLocally(requests, requester) {
      const copies = new Map(keysOf(requests[0]!.limits).map((key) => [key, copyLocalPace(key)]));
      return grantLeases(requests, requester, (key) => copies.get(key)!, performance.now());
    },
    acquireFromFleet: (requests, requester) =>
      store.changePace(keysOf(requests[0]!.limits), (paceOf, now) =>
        grantLeases(requests, requester, paceOf, now),
      ),
    hold(request, delay, onChange) {
      const allowedAt = performance.now() + delay;
      const startsAt = allowedAt + recordLease(request, localPace, allowedAt);
      activeLeases.set(request, allowedAt);
      renewTimer ??= setBackgroundTimeout(renewAll, RENEW_EVERY_MS);
      return { lease: createLease(request, onChange), startsAt };
    },
  };
}
