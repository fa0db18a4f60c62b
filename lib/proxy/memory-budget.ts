import { ProxyError } from "./request.ts";

export interface MemoryBudget {
  /** Waits, in order of arrival, until these bytes are free. Returns the function that frees them again. */
  reserve(bytes: number, signal?: AbortSignal): Promise<() => void>;
}

const RETRY_AFTER_SECONDS = 10;

/**
 * The wait is limited because a waiter holds a turn. An upload that has memory and needs a second turn could otherwise
 * wait for it for ever.
 */
export function createMemoryBudget(totalBytes: number, maxWaitMs: number): MemoryBudget {
  const waiters = new Set<{ bytes: number; admit(): void }>();
  let freeBytes = totalBytes;

  function admitWaiters(): void {
    for (const waiter of waiters) {
      if (waiter.bytes > freeBytes) return;
      freeBytes -= waiter.bytes;
      waiter.admit();
    }
  }

  return {
    reserve: (bytes, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const waiter = { bytes, admit };
        const onAbort = (): void => giveUp(signal?.reason);
        const timer = setTimeout(() => giveUp(busyError()), maxWaitMs);

        function leave(): void {
          waiters.delete(waiter);
          clearTimeout(timer);
          signal?.removeEventListener("abort", onAbort);
        }

        function admit(): void {
          leave();
          resolve(() => {
            freeBytes += bytes;
            admitWaiters();
          });
        }

        function giveUp(reason: unknown): void {
          leave();
          reject(reason);
          admitWaiters();
        }

        signal?.addEventListener("abort", onAbort);
        waiters.add(waiter);
        admitWaiters();
      }),
  };
}

function busyError(): ProxyError {
  return new ProxyError(
    503,
    "fetch-failed",
    "Other large uploads fill the proxy's memory.",
    RETRY_AFTER_SECONDS,
  );
}
