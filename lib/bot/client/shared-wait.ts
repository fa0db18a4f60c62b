// One fetch of robots.txt serves every request to its origin, so its wait for a turn belongs to all of them.
import type { Lease } from "./pacer/lease-manager.ts";
import type { WaitTerms } from "./pacer/wait.ts";

const ABANDONED = new Error("No request waits for this robots.txt any more.");

interface SharedWait {
  /** Those of the first request. */
  terms: WaitTerms;
  requests: number;
  /** Set while the fetch waits for its turn. */
  controller?: AbortController | undefined;
}

export interface SharedWaits {
  /** Waits for `load`, which may start or join this origin's fetch, until the request's own signal aborts. */
  join<Value>(origin: string, terms: WaitTerms, load: () => Promise<Value>): Promise<Value>;
  /** Waits for the fetch's turn on the first request's terms, for as long as any request needs it. */
  waitForTurn(origin: string, wait: (terms: WaitTerms) => Promise<Lease>): Promise<Lease>;
}

export function createSharedWaits(): SharedWaits {
  const waits = new Map<string, SharedWait>();

  async function join<Value>(origin: string, terms: WaitTerms, load: () => Promise<Value>): Promise<Value> {
    const shared = waits.get(origin) ?? { terms, requests: 0 };
    waits.set(origin, shared);
    shared.requests++;
    try {
      return await unlessAborted(load, terms.signal);
    } catch (error) {
      // This request joined a fetch just as the last of the others left it.
      if (error === ABANDONED) return await join(origin, terms, load);
      if (terms.signal?.aborted && shared.controller) terms.onGiveUp?.();
      throw error;
    } finally {
      if (--shared.requests === 0) {
        waits.delete(origin);
        shared.controller?.abort(ABANDONED);
      }
    }
  }

  async function waitForTurn(origin: string, wait: (terms: WaitTerms) => Promise<Lease>): Promise<Lease> {
    const shared = waits.get(origin);
    if (!shared) throw ABANDONED;
    shared.controller = new AbortController();
    try {
      return await wait({ ...shared.terms, signal: shared.controller.signal, onGiveUp: undefined });
    } finally {
      shared.controller = undefined;
    }
  }

  return { join, waitForTurn };
}

function unlessAborted<Value>(start: () => Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  if (!signal) return start();
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    start()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}
