// Gets a lease for each waiting request, or rejects the request. See docs/pacer.md for the design.
import { type Clock, type SetBackgroundTimeout, sleep } from "../../../base/time.ts";
import type { HostScope } from "../../../exclusions/scope.ts";
import { hostOf } from "../../../protocol/http/host.ts";
import type { FleetStore, StoredRules } from "../../fleet/store.ts";
import { createLeaseManager, type Lease } from "./lease-manager.ts";
import {
  hasExactWait,
  type LeaseRequest,
  type PaceLimit,
  MAX_POLL_MS,
  type WaitReason,
} from "./pace-rules.ts";
import {
  DEFAULT_MAX_IN_FLIGHT,
  DEFAULT_MAX_WAIT_SECONDS,
  MAX_PAUSE_SECONDS,
  MAX_ROBOTS_GAP_SECONDS,
  PARTS_AT_ONCE,
} from "../limits.ts";
import { createQueueScheduler, type OriginQueue, type RequestPurpose, type Waiter } from "./queues.ts";
import { exclusionRefusal, waitTooLongRefusal } from "../refusal.ts";
import { waitInLanes, type WaitTerms } from "./wait.ts";

export interface PaceSettings {
  requestsPerSecond: number;
  renders?: boolean | undefined;
  maxInFlight?: number | undefined;
  maxWaitSeconds?: number | undefined;
}

/** Waits for this request's lease. */
export type Pacer = (url: URL, purpose: RequestPurpose, terms: WaitTerms) => Promise<Lease>;

const MAX_LEASES_PER_POLL = 32;
/** For a shorter wait, it is not worth scanning the whole queue for requests that will miss their deadline. */
const LONG_WAIT_MS = 50;
/**
 * The lead time is capped, because a lease that is granted early ignores a pause that another worker starts meanwhile.
 */
const MAX_LEAD_TIME_MS = 200;
const RULES_CHECK_MS = 1000;

export function createPacer(
  settings: PaceSettings,
  store: FleetStore,
  clock: Clock,
  setBackgroundTimeout: SetBackgroundTimeout,
): Pacer {
  const {
    requestsPerSecond,
    renders,
    maxInFlight = DEFAULT_MAX_IN_FLIGHT,
    maxWaitSeconds = DEFAULT_MAX_WAIT_SECONDS,
  } = settings;
  const queues = createQueueScheduler(pollQueue);
  const leases = createLeaseManager(store, setBackgroundTimeout);
  const workerId = crypto.randomUUID().slice(0, 8);
  let requestCount = 0;
  let waiterCount = 0;
  let rulesTimer: ReturnType<typeof setInterval> | undefined;
  /** Slightly more than the store's most recent latency. */
  let leadTime = 0;

  function buildLeaseRequest(queue: OriginQueue, { purpose }: Waiter, rules: StoredRules): LeaseRequest {
    const { origin, domain } = queue;
    const limits: PaceLimit[] =
      domain.lane === "pages"
        ? [
            { kind: "origin", key: origin, gap: toGapMs(purpose.robots?.crawlDelay?.seconds), maxInFlight },
            { kind: "rate", key: domain.name, gap: 1000 / requestsPerSecond },
          ]
        : [
            { kind: "pause", key: origin, gap: 0 },
            { kind: "parts", key: `parts ${domain.name}`, gap: 0 },
          ];
    if (renders) limits.push({ kind: "slots", key: `slots ${origin}`, gap: 0, maxInFlight: PARTS_AT_ONCE });
    limits.push(...ownerLimits(queue.host, purpose, rules));
    return { id: `${workerId}.${++requestCount}`, limits };
  }

  /** Gets as many leases for the head of this queue as the local state, and then the fleet's, allows. */
  async function pollQueue(queue: OriginQueue): Promise<void> {
    const rules = await store.rules();
    if (queue.revision !== rules.revision) rejectExcludedWaiters(queue, rules);
    queue.revision = rules.revision;
    const { lane } = queue.domain;
    const atOnce = lane === "pages" ? Math.min(maxInFlight, MAX_LEASES_PER_POLL) : PARTS_AT_ONCE;
    const waiters = takeFirst(queue.waiters, atOnce);
    if (waiters.length === 0) return;
    const requests = waiters.map((waiter) => buildLeaseRequest(queue, waiter, rules));
    const polledAt = performance.now();
    const requester = {
      queue: `${workerId} ${lane} ${queue.origin}`,
      waited: polledAt - queue.lastGrantedAt,
      leadTime,
    };

    // Any wake-up during this poll lowers this value, so it is not lost.
    queue.nextPollAt = Infinity;
    const local = leases.checkLocally(requests, requester);
    if (local.delays.length === 0) return scheduleNextPoll(queue, requests[0]!, local.reason!, "local");
    const { delays, reason } = await leases.acquireFromFleet(
      requests.slice(0, local.delays.length),
      requester,
    );
    leadTime = Math.min(Math.floor((performance.now() - polledAt) * 1.25), MAX_LEAD_TIME_MS);

    const granted = delays.map((delay, index) => holdLease(queue, requests[index]!, delay));
    for (const [index, { lease, startsAt }] of granted.entries()) {
      if (startsAt - performance.now() >= 1) await sleep(startsAt - performance.now());
      if (queue.waiters.delete(waiters[index]!)) waiters[index]!.resolve(lease);
      else lease.release();
      queue.lastGrantedAt = performance.now();
    }
    if (reason && granted.length === 0) scheduleNextPoll(queue, requests[0]!, reason, "fleet");
    else queue.nextPollAt = 0;
  }

  function holdLease(
    { domain, origin }: OriginQueue,
    request: LeaseRequest,
    delay: number,
  ): ReturnType<typeof leases.hold> {
    // An owner's delay can span all of a domain's origins.
    const spansOrigins = request.limits.some(({ kind }) => kind === "owner");
    return leases.hold(request, delay, () => queues.wake(domain.name, spansOrigins ? undefined : origin));
  }

  function scheduleNextPoll(
    queue: OriginQueue,
    request: LeaseRequest,
    reason: WaitReason,
    blockedBy: "local" | "fleet",
  ): void {
    const isRate = reason.limit.kind === "rate";
    const gap = Math.max(...request.limits.map((limit) => limit.gap));
    const isOverflow = reason.limit.kind === "parts" && hasExactWait(reason);
    const blocksDomain = isRate || isOverflow;
    for (const affected of blocksDomain ? queue.domain.queues.values() : [queue]) {
      if (isOverflow) for (const waiter of affected.waiters) waiter.onOverflow();
      rejectLateWaiters(affected, reason, affected === queue ? gap : reason.limit.gap);
    }

    const now = performance.now();
    const readyAt = now + reason.wait - (isRate ? leadTime : 0);
    let pollAt: number;
    // Local leases wake the queue when they end. When the fleet blocks it, it must poll to keep its place in line.
    if (blockedBy === "local")
      pollAt = hasExactWait(reason) ? readyAt : (takeFirst(queue.waiters, 1)[0]?.deadline ?? 0);
    else if (hasExactWait(reason)) pollAt = Math.min(readyAt, nextMultiple(now, MAX_POLL_MS));
    else pollAt = nextMultiple(now, reason.wait);
    if (blocksDomain) queue.domain.nextPollAt = pollAt;
    queue.nextPollAt = blocksDomain ? 0 : Math.min(queue.nextPollAt, pollAt);
  }

  function rejectLateWaiters(queue: OriginQueue, reason: WaitReason, gap: number): void {
    if (maxWaitSeconds === Infinity) return;
    const now = performance.now();
    let wait = hasExactWait(reason) ? reason.wait : 0;
    for (const waiter of queue.waiters) {
      if (now + wait >= waiter.deadline) {
        const retryAt = clock() + (hasExactWait(reason) ? wait : Math.max(maxWaitSeconds, 1) * 1000);
        queue.waiters.delete(waiter);
        waiter.reject(waitTooLongRefusal(waiter, reason, maxWaitSeconds, retryAt));
      } else if (wait < LONG_WAIT_MS) return;
      else wait += gap;
    }
  }

  /** Makes one query for the whole process. If it fails, every queue is woken, and gets the error from its own poll. */
  async function checkRules(): Promise<void> {
    const rules = await store.rules().catch(() => undefined);
    for (const queue of queues.all()) {
      if (rules && rules.revision === queue.revision) continue;
      queue.domain.nextPollAt = 0;
      queues.wake(queue.domain.name, queue.origin);
    }
  }

  return (url, purpose, terms) => {
    if (waiterCount++ === 0) rulesTimer = setInterval(checkRules, RULES_CHECK_MS);
    const deadline = terms.since + maxWaitSeconds * 1000;
    return waitInLanes(queues, { url, purpose, deadline }, terms).finally(() => {
      if (--waiterCount === 0) clearInterval(rulesTimer);
    });
  };
}

const toGapMs = (seconds = 0): number => Math.min(seconds, MAX_PAUSE_SECONDS) * 1000;

/** Every request for one host gets the same keys, since its queue asks for several leases at once. */
function ownerLimits(
  host: string,
  { robots, redirectedFrom = [] }: RequestPurpose,
  rules: StoredRules,
): PaceLimit[] {
  const keyOf = ({ scope, host }: HostScope): string => `owner ${scope} ${host}`;
  // A redirect of robots.txt does not wait again for the same delay, or each retry would be refused at the same hop.
  const keysWaitedFor = redirectedFrom.flatMap((url) => rules.delaysFor(hostOf(url)).map(keyOf));
  return rules.delaysFor(host).flatMap((delay): PaceLimit[] => {
    const key = keyOf(delay);
    const gap = keysWaitedFor.includes(key) ? 0 : toGapMs(delay.seconds);
    if (delay.seconds <= MAX_ROBOTS_GAP_SECONDS) return [{ kind: "owner", key, gap }];
    return [
      { kind: "owner", key, gap: robots ? gap : 0 },
      { kind: "owner", key: `${key} robots`, gap: Math.min(gap, toGapMs(MAX_ROBOTS_GAP_SECONDS)) },
    ];
  });
}

function rejectExcludedWaiters(queue: OriginQueue, { exclusions }: StoredRules): void {
  for (const waiter of queue.waiters) {
    const exclusion = exclusions(waiter.url);
    if (exclusion && queue.waiters.delete(waiter)) waiter.reject(exclusionRefusal(waiter.url, exclusion));
  }
}

/** Queues that poll at the same moment share a transaction. */
function nextMultiple(time: number, step: number): number {
  return (Math.floor(time / step) + 1) * step;
}

function takeFirst<Item>(items: Iterable<Item>, count: number): Item[] {
  const first: Item[] = [];
  for (const item of items) {
    if (first.length === count) break;
    first.push(item);
  }
  return first;
}
