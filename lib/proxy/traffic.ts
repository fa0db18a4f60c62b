// Tracks a server's connections and requests, so that it can stop without losing any that could be saved.
import type { Server, ServerResponse } from "node:http";
import { Server as TcpServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { cutOff } from "./error-responses.ts";
import { stoppingError } from "./request.ts";

/** A client that has just connected, or has just had an answer, may have a request on its way. */
const QUIET_MS = 1000;
const POLL_MS = 20;

export interface DrainOptions {
  /** How much of the grace new connections are still accepted for. */
  listenMs?: number;
  /** Ends the grace early. */
  hurry?: AbortSignal | undefined;
}

export interface Traffic {
  /** Runs `handle`, and counts the request as in flight until that has ended and the response has closed. */
  track(response: ServerResponse, handle: () => Promise<void>): void;
  /**
   * Serves on for up to `graceMs`, and then closes every connection. Meanwhile each response tells its client to close
   * the connection, which unlike a close from this side cannot cross a request.
   */
  drain(graceMs: number, options?: DrainOptions): Promise<void>;
}

export function watchTraffic(server: Server): Traffic {
  const sockets = new Set<Socket>();
  const inFlight = new Map<ServerResponse, Promise<unknown>>();
  let lastActivity = -Infinity;
  let isDraining = false;

  server.on("connection", (socket) => {
    lastActivity = performance.now();
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });

  function isQuiet(): boolean {
    return inFlight.size === 0 && (sockets.size === 0 || performance.now() - lastActivity > QUIET_MS);
  }

  return {
    track(response, handle) {
      if (isDraining) response.shouldKeepAlive = false;
      const work = Promise.all([handle(), waitForClose(response)]).finally(() => {
        lastActivity = performance.now();
        inFlight.delete(response);
      });
      inFlight.set(response, work);
    },

    async drain(graceMs, { listenMs = 0, hurry } = {}) {
      const began = performance.now();
      const isWithin = (limitMs: number): boolean => performance.now() - began < limitMs && !hurry?.aborted;
      isDraining = true;
      for (const response of inFlight.keys()) if (!response.headersSent) response.shouldKeepAlive = false;
      while (isWithin(listenMs)) await sleep(POLL_MS);
      // The HTTP server's own method would also close the connections that are between two requests.
      TcpServer.prototype.close.call(server);
      while (isWithin(graceMs) && !isQuiet()) await sleep(POLL_MS);

      for (const response of inFlight.keys()) cutOff(response, stoppingError());
      if (inFlight.size > 0) await sleep(POLL_MS);
      server.close();
      for (const socket of sockets) socket.destroy();
      await Promise.all(inFlight.values());
    },
  };
}

function waitForClose(response: ServerResponse): Promise<unknown> {
  // When a pipelined connection closes, Node does not emit "close" on the responses that are still queued.
  if (!response.socket) {
    const { socket } = response.req;
    const close = (): boolean => response.emit("close");
    socket.setMaxListeners(Infinity).once("close", close);
    response.once("socket", () => socket.off("close", close));
  }
  return new Promise((resolve) => response.once("close", resolve));
}
