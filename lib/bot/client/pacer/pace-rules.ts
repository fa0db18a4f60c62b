// The pacing rules, as functions that change a state. Each process applies them to its local state first, and then to
// the fleet's. Times are in milliseconds.
import type { PaceState, PaceLookup } from "../../fleet/store.ts";
import {
  DOMAIN_PARTS_SECONDS,
  INITIAL_BACK_OFF_SECONDS,
  MAX_BACK_OFF_SECONDS,
  MAX_PAUSE_SECONDS,
  PARTS_PER_DOMAIN,
} from "../limits.ts";

/** A lease that is not renewed for this long belongs to a worker that has died. */
export const LEASE_MS = 6000;
/**
 * One worker cannot wake another, so a queue that waits for another worker polls, at an interval within these bounds.
 */
const MIN_POLL_MS = 16;
export const MAX_POLL_MS = 1024;
/**
 * A queue that has waited this long has priority over later ones. Strict ordering would cost a poll for each request.
 */
const PRIORITY_AFTER_MS = 250;
const POLL_GRACE_MS = 500;

/** One limit that can delay a request. */
export interface PaceLimit {
  /**
   * `origin` is an origin's Crawl-delay, pause and pages in flight. Of those, a part obeys only the `pause`. A bot that
   * renders also has `slots`, which pages and parts share, and `parts`, which is a domain's bound on parts.
   */
  kind: "rate" | "origin" | "owner" | "pause" | "slots" | "parts";
  key: string;
  /** The minimum time between requests. */
  gap: number;
  /** Set only for `origin` and `slots`. */
  maxInFlight?: number;
}

export interface WaitReason {
  limit: PaceLimit;
  cause: "gap" | "pause" | "in-flight" | "others-first";
  /** The exact wait for a gap or a pause. Otherwise, the time until the next poll. */
  wait: number;
}

export interface LeaseRequest {
  /** Unique in the fleet. */
  id: string;
  limits: PaceLimit[];
}

/** The queue that asks for leases. */
export interface LeaseRequester {
  /** Unique in the fleet. */
  queue: string;
  /** The time since it last got a lease. */
  waited: number;
  /** How far ahead of the rate limit a lease may be granted, to make up for the store's latency. */
  leadTime: number;
}

export interface LeaseResult {
  /** For each granted lease, how long its request must still wait. */
  delays: number[];
  /** The reason with the longest wait, for the first request that got no lease. */
  reason?: WaitReason;
}

export function hasExactWait({ cause }: WaitReason): boolean {
  return cause === "gap" || cause === "pause";
}

/** Grants leases in order, until a limit blocks one. */
export function grantLeases(
  requests: LeaseRequest[],
  requester: LeaseRequester,
  paceOf: PaceLookup,
  now: number,
): LeaseResult {
  const delays: number[] = [];
  for (const request of requests) {
    const current = delays.length === 0 ? requester : { ...requester, waited: 0 };
    for (const { key } of request.limits) removeExpired(paceOf(key), current.queue, now);
    const [reason] = request.limits
      .flatMap((limit) => reasonToWait(limit, paceOf(limit.key), current, now) ?? [])
      .sort((one, other) => other.wait - one.wait);
    if (reason) {
      claimFirstInLine(paceOf(reason.limit.key), current, reason, now);
      return { delays, reason };
    }
    delays.push(recordLease(request, paceOf, now));
  }
  return { delays };
}

/** Returns how long the request must still wait for the rate limit. */
export function recordLease({ id, limits }: LeaseRequest, paceOf: PaceLookup, now: number): number {
  let delay = 0;
  for (const limit of limits) {
    const { key, kind, gap } = limit;
    const pace = paceOf(key);
    if (hasLeases(limit)) renewLease(pace, id, now);
    if (kind === "parts") countPart(pace, id, now);
    if (gap === 0) continue;
    // Count from the end of the last gap, so that gaps below the clock's 1 ms resolution still add up.
    startGap(pace, gap, Math.max((pace.last ?? -Infinity) + gap, now));
    delay = Math.max(delay, Math.floor(pace.last! - now));
  }
  return delay;
}

function countPart(pace: PaceState, id: string, now: number): void {
  const others = (pace.recentParts ?? []).filter((part) => part.id !== id && part.until > now);
  pace.recentParts = [...others, { id, until: now + DOMAIN_PARTS_SECONDS * 1000 }];
}

function startGap(pace: PaceState, gap: number, time: number): void {
  pace.last = Math.max(pace.last ?? time, time);
  pace.keepUntil = Math.max(pace.keepUntil ?? 0, pace.last + gap);
}

function removeExpired(pace: PaceState, queue: string, now: number): void {
  const first = pace.firstInLine;
  if (first && (first.queue === queue || first.until <= now)) pace.firstInLine = undefined;
  pace.leases &&= pace.leases.filter(({ until }) => until > now);
  pace.recentParts &&= pace.recentParts.filter(({ until }) => until > now);
}

function reasonToWait(
  limit: PaceLimit,
  pace: PaceState,
  { waited, leadTime }: LeaseRequester,
  now: number,
): WaitReason | undefined {
  const { last = -Infinity, pausedUntil = -Infinity, leases = [], recentParts = [], firstInLine } = pace;
  const gapEnds = limit.gap === 0 ? now : last + limit.gap;
  if (pausedUntil > Math.max(now, gapEnds)) return { limit, cause: "pause", wait: pausedUntil - now };
  if (limit.kind === "pause") return undefined;
  if (recentParts.length >= PARTS_PER_DOMAIN)
    return { limit, cause: "gap", wait: recentParts.at(-PARTS_PER_DOMAIN)!.until - now };
  if (Math.floor(gapEnds - now) > (limit.kind === "rate" ? leadTime : 0))
    return { limit, cause: "gap", wait: gapEnds - now };
  // A request with no response may not have been sent yet, so the next one could reach the site too soon after it.
  const awaitsResponse = limit.gap > 0 && leases.some(({ answered }) => !answered);
  if (awaitsResponse || leases.length >= (limit.maxInFlight ?? Infinity))
    return { limit, cause: "in-flight", wait: pollInterval(waited) };
  const otherQueueHasPriority = firstInLine && firstInLine.since < now - Math.max(waited, PRIORITY_AFTER_MS);
  return otherQueueHasPriority ? { limit, cause: "others-first", wait: pollInterval(waited) } : undefined;
}

/** About an eighth of the time waited so far. Powers of two let many queues poll in one transaction. */
export function pollInterval(waited: number): number {
  return Math.min(2 ** Math.floor(Math.log2(Math.max(waited / 8, MIN_POLL_MS))), MAX_POLL_MS);
}

function claimFirstInLine(
  pace: PaceState,
  { queue, waited }: LeaseRequester,
  { wait }: WaitReason,
  now: number,
): void {
  const since = now - waited;
  if (pace.firstInLine && pace.firstInLine.since <= since) return;
  pace.firstInLine = { queue, since, until: now + Math.min(wait, MAX_POLL_MS) + POLL_GRACE_MS };
}

export function renewLease(pace: PaceState, id: string, now: number): void {
  const existing = pace.leases?.find((lease) => lease.id === id);
  if (existing) existing.until = now + LEASE_MS;
  else pace.leases = [...(pace.leases ?? []), { id, until: now + LEASE_MS }];
}

/** A response proves that the site has received the request, so its delays restart from now. */
export function recordResponse({ id, limits }: LeaseRequest, paceOf: PaceLookup, now: number): void {
  for (const { key, gap } of limitsWithDelays(limits)) {
    const existing = paceOf(key).leases?.find((lease) => lease.id === id);
    if (existing) existing.answered = true;
    startGap(paceOf(key), gap, now);
  }
}

export function releaseLease({ id, limits }: LeaseRequest, paceOf: PaceLookup, now: number): void {
  for (const { key } of limitsWithLeases(limits))
    paceOf(key).leases &&= paceOf(key).leases!.filter((lease) => lease.id !== id);
  // Also restart the gap when the request ends, so that the site never sees a shorter gap if it was sent late.
  for (const { key, gap } of limitsWithDelays(limits)) startGap(paceOf(key), gap, now);
  // For the same reason, a part counts from its end.
  for (const { key, kind } of limits) if (kind === "parts") countPart(paceOf(key), id, now);
}

function hasLeases({ kind }: PaceLimit): boolean {
  return kind === "origin" || kind === "slots" || kind === "owner";
}

/** The limits that keep track of a request while it is in flight. */
export function limitsWithLeases(limits: PaceLimit[]): PaceLimit[] {
  return limits.filter(hasLeases);
}

/** The limits that come from a Crawl-delay or an owner's delay. */
export function limitsWithDelays(limits: PaceLimit[]): PaceLimit[] {
  return limitsWithLeases(limits).filter(({ gap }) => gap > 0);
}

/** Pauses the origin. Responses to requests that were already in flight do not double the pause. */
export function backOff(origin: PaceState, retryAfterSeconds: number, now: number): void {
  const { pausedUntil = -Infinity, pauses = 0 } = origin;
  origin.pauses = now >= pausedUntil ? pauses + 1 : pauses;
  const doubled = Math.min(INITIAL_BACK_OFF_SECONDS * 2 ** (origin.pauses - 1), MAX_BACK_OFF_SECONDS);
  const seconds = Math.max(doubled, Math.min(retryAfterSeconds, MAX_PAUSE_SECONDS));
  origin.pausedUntil = Math.max(pausedUntil, now + seconds * 1000);
  origin.keepUntil = Math.max(origin.keepUntil ?? 0, origin.pausedUntil);
}

/** Resets the back-off after a response that did not ask for a pause. */
export function resetBackOff(origin: PaceState, now: number): void {
  if (origin.pauses && now >= origin.pausedUntil!) origin.pauses = 0;
}
