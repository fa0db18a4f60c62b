// One request's wait, in the lane for pages, the lane for parts, or both.
import type { Lease } from "./lease-manager.ts";
import type { Lane, QueueScheduler, Waiter } from "./queues.ts";

/** How one request waits. Times are by `performance.now()`. */
export interface WaitTerms {
  /** When its wait began, from which `maxWaitSeconds` counts. */
  since: number;
  /** For a part that a page allows, when that allowance ends. It then counts as a page. */
  partUntil?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Called if the signal ends the wait. */
  onGiveUp?: (() => void) | undefined;
}

/** A part beyond its domain's bound waits in both lanes, and takes whichever turn comes first. */
export function waitInLanes(
  queues: QueueScheduler,
  { url, purpose, deadline }: Pick<Waiter, "url" | "purpose" | "deadline">,
  { since, partUntil = 0, signal, onGiveUp }: WaitTerms,
): Promise<Lease> {
  return new Promise((resolve, reject) => {
    const dequeueByLane = new Map<Lane, () => void>();
    let allowanceTimer: ReturnType<typeof setTimeout> | undefined;

    function join(lane: Lane): void {
      if (dequeueByLane.has(lane)) return;
      const dequeue = queues.enqueue({
        url,
        purpose,
        lane,
        since,
        deadline,
        onOverflow: () => join("pages"),
        resolve(lease) {
          end();
          resolve(lease);
        },
        reject(error) {
          leave(lane);
          if (dequeueByLane.size > 0) return;
          end();
          reject(error);
        },
      });
      dequeueByLane.set(lane, dequeue);
    }

    function leave(lane: Lane): void {
      dequeueByLane.get(lane)?.();
      dequeueByLane.delete(lane);
    }

    function end(): void {
      for (const lane of dequeueByLane.keys()) leave(lane);
      clearTimeout(allowanceTimer);
      signal?.removeEventListener("abort", giveUp);
    }

    function giveUp(): void {
      end();
      reject(signal!.reason);
      onGiveUp?.();
    }

    signal?.throwIfAborted();
    signal?.addEventListener("abort", giveUp);
    const allowanceLeft = partUntil - performance.now();
    join(allowanceLeft > 0 ? "parts" : "pages");
    if (allowanceLeft > 0) {
      allowanceTimer = setTimeout(() => {
        leave("parts");
        join("pages");
      }, allowanceLeft);
    }
  });
}
