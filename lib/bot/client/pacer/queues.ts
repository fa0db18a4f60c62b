// The queues in which one process's requests wait. Times are in milliseconds, by performance.now().
import { HOUR } from "../../../base/time.ts";
import { hostOf } from "../../../protocol/http/host.ts";
import { registeredDomain } from "../../../protocol/http/registered-domain.ts";
import type { Robots } from "../../../protocol/robots/decide.ts";
import type { Lease } from "./lease-manager.ts";
import { MAX_POLL_MS } from "./pace-rules.ts";

/** Whether a request is for a page, or is part of a fetch of robots.txt. */
export interface RequestPurpose {
  /** For a page, its site's rules. */
  robots?: Robots;
  /** For a redirect's target, the URLs that this fetch of robots.txt has already requested. */
  redirectedFrom?: readonly URL[];
}

/** Pages and parts wait apart, since different limits hold them back. */
export type Lane = "pages" | "parts";
const LANES: Lane[] = ["pages", "parts"];

export interface Waiter {
  url: URL;
  purpose: RequestPurpose;
  lane: Lane;
  /** When the request began to wait, which may have been for its robots.txt. */
  since: number;
  deadline: number;
  /** Called while a part's domain has had all the parts that it may get for now. */
  onOverflow: () => void;
  resolve: (lease: Lease) => void;
  reject: (error: unknown) => void;
}

/** The requests in one lane for one origin, in order. */
export interface OriginQueue {
  origin: string;
  host: string;
  domain: DomainQueues;
  waiters: Set<Waiter>;
  lastGrantedAt: number;
  nextPollAt: number;
  /** The revision of the rules at its last poll. */
  revision?: number;
}

/**
 * The queues in one lane for one registered domain. They poll one at a time, so a thousand subdomains load the store no
 * more than one.
 */
export interface DomainQueues {
  name: string;
  lane: Lane;
  queues: Map<string, OriginQueue>;
  nextPollAt: number;
  /** Call it when a request is added or removed, or when a queue's `nextPollAt` changes. */
  wake: () => void;
}

export interface QueueScheduler {
  /** Returns a function that removes the waiter. */
  enqueue(waiter: Waiter): () => void;
  /** Makes a domain's queues for this origin, or all of its queues, poll now. */
  wake(domain: string, origin?: string): void;
  all(): OriginQueue[];
}

/** `poll` is called for a queue whenever it is due. It must set `nextPollAt` on the queue or on its domain. */
export function createQueueScheduler(poll: (queue: OriginQueue) => Promise<void>): QueueScheduler {
  const lanes = { pages: new Map<string, DomainQueues>(), parts: new Map<string, DomainQueues>() };

  async function runDomain(domain: DomainQueues): Promise<void> {
    for (let queues = nonEmptyQueues(domain); queues.length > 0; queues = nonEmptyQueues(domain)) {
      const soonest = queues.reduce((time, { nextPollAt }) => Math.min(time, nextPollAt), Infinity);
      const now = performance.now();
      const sleepMs = Math.max(domain.nextPollAt, soonest) - now;
      if (sleepMs > 0) {
        await sleepUnlessWoken(domain, sleepMs);
        continue;
      }
      const due = queues.filter(({ nextPollAt }) => nextPollAt <= now);
      for (const queue of due.sort((one, other) => one.lastGrantedAt - other.lastGrantedAt)) {
        if (domain.nextPollAt > now) break;
        await poll(queue).catch((error: unknown) => {
          for (const waiter of queue.waiters) waiter.reject(error);
          queue.waiters.clear();
          queue.nextPollAt = 0;
        });
      }
    }
    lanes[domain.lane].delete(domain.name);
  }

  function enqueue(waiter: Waiter): () => void {
    const { protocol, port } = waiter.url;
    const host = hostOf(waiter.url);
    // A trailing dot in the host does not make it a different server.
    const origin = `${protocol}//${host}${port && `:${port}`}`;
    const name = registeredDomain(host);
    const domains = lanes[waiter.lane];
    const isRunning = domains.has(name);
    const now = performance.now();
    const domain = domains.get(name) ?? {
      name,
      lane: waiter.lane,
      queues: new Map<string, OriginQueue>(),
      nextPollAt: 0,
      wake() {},
    };
    const queue = domain.queues.get(origin) ?? {
      origin,
      host,
      domain,
      waiters: new Set<Waiter>(),
      // A page keeps the place of its robots.txt. Otherwise every subdomain's robots.txt would go before any page.
      lastGrantedAt: waiter.since,
      nextPollAt: 0,
    };
    domains.set(name, domain);
    domain.queues.set(origin, queue);
    queue.waiters.add(waiter);

    // Poll soon, so that a new request that would miss its deadline is rejected promptly.
    const soon = now + MAX_POLL_MS;
    const sleepsTooLong = Math.max(queue.nextPollAt, domain.nextPollAt) > soon;
    queue.nextPollAt = Math.min(queue.nextPollAt, soon);
    domain.nextPollAt = Math.min(domain.nextPollAt, soon);
    if (!isRunning) void runDomain(domain);
    else if (queue.waiters.size === 1 || sleepsTooLong) domain.wake();
    return () => {
      queue.waiters.delete(waiter);
      if (queue.waiters.size === 0) domain.wake();
    };
  }

  return {
    enqueue,
    wake(name, origin) {
      // Pages come first, so that a stream of parts cannot keep every slot.
      for (const lane of LANES) {
        const domain = lanes[lane].get(name);
        if (!domain) continue;
        const queues = origin === undefined ? domain.queues.values() : [domain.queues.get(origin)];
        for (const queue of queues) if (queue) queue.nextPollAt = 0;
        domain.wake();
      }
    },
    all: () =>
      LANES.flatMap((lane) => [...lanes[lane].values()]).flatMap(({ queues }) => [...queues.values()]),
  };
}

/** Also deletes the empty queues. */
function nonEmptyQueues({ queues }: DomainQueues): OriginQueue[] {
  for (const { origin, waiters } of queues.values()) if (waiters.size === 0) queues.delete(origin);
  return [...queues.values()];
}

function sleepUnlessWoken(domain: DomainQueues, milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    // A timer of over 24 days would fire at once.
    const timer = setTimeout(resolve, Math.min(Math.ceil(milliseconds), HOUR * 1000));
    domain.wake = () => {
      clearTimeout(timer);
      resolve();
    };
  });
}
