// Bounds the requests that wait for a turn, and sends them away when the proxy stops.
import { setMaxListeners } from "node:events";
import type { CountRefusal } from "../bot/client/count-refusals.ts";
import type { AuthorizeRequest } from "../bot/client/permit.ts";
import { RefusalError } from "../bot/client/refusal.ts";
import { stoppingError } from "./request.ts";

const MAX_WAITING = 10_000;
/** Lower, so that one slow site cannot take every place. */
const MAX_WAITING_PER_ORIGIN = 1000;
const RETRY_WHEN_FULL_MS = 60_000;

export interface WaitingRoom {
  authorizeRequest: AuthorizeRequest;
  /** Rejects every request that waits, and any later one. Those that have their permits go on. */
  close(): void;
}

/** `onGiveUp` is called for each request that leaves while the pace holds it back. */
export function createWaitingRoom(
  authorize: AuthorizeRequest,
  onGiveUp?: (url: URL) => void,
  countRefusal?: CountRefusal,
): WaitingRoom {
  const waiting = new Set<{ controller: AbortController }>();
  const countByOrigin = new Map<string, number>();
  const controllers = new WeakMap<AbortSignal, AbortController>();
  let isClosed = false;

  /** A signal is costly to create, so requests that share their client's signal share this one too. */
  function controllerFollowing(signal: AbortSignal): AbortController {
    const cached = controllers.get(signal);
    if (cached) return cached;
    const controller = new AbortController();
    setMaxListeners(Infinity, controller.signal);
    signal.addEventListener("abort", () => controller.abort(signal.reason));
    controllers.set(signal, controller);
    return controller;
  }

  function refuseIfFull(url: URL, count: number): void {
    if (count < MAX_WAITING_PER_ORIGIN && waiting.size < MAX_WAITING) return;
    const why =
      count < MAX_WAITING_PER_ORIGIN
        ? `${MAX_WAITING} requests wait in the proxy already`
        : `${MAX_WAITING_PER_ORIGIN} requests wait for this site already`;
    throw new RefusalError("come-back-later", url, why, {
      retryAt: new Date(Date.now() + RETRY_WHEN_FULL_MS),
    });
  }

  return {
    async authorizeRequest(outgoing) {
      const { url, signal } = outgoing;
      const count = countByOrigin.get(url.origin) ?? 0;
      try {
        if (isClosed) throw stoppingError();
        refuseIfFull(url, count);
        signal?.throwIfAborted();
      } catch (error) {
        countRefusal?.(outgoing, error);
        throw error;
      }
      const place = { controller: signal ? controllerFollowing(signal) : new AbortController() };
      waiting.add(place);
      countByOrigin.set(url.origin, count + 1);
      try {
        const waitSignal = place.controller.signal;
        return await authorize({ ...outgoing, waitSignal, onGiveUp: () => onGiveUp?.(url) });
      } finally {
        waiting.delete(place);
        const left = countByOrigin.get(url.origin)! - 1;
        if (left > 0) countByOrigin.set(url.origin, left);
        else countByOrigin.delete(url.origin);
      }
    },
    close() {
      isClosed = true;
      for (const { controller } of waiting) controller.abort(stoppingError());
    },
  };
}
