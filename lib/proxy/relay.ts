import type { ServerResponse } from "node:http";
import type { RequestPermit } from "../bot/client/permit.ts";
import { formatContentSignal } from "../protocol/robots/content-signal.ts";
import type { Connections } from "../adapters/node/connections.ts";
import type { RawRequest } from "../adapters/node/raw-http.ts";
import {
  CONTENT_SIGNAL_HEADER,
  type OverrideWarning,
  WARNING_HEADER,
} from "../adapters/node/proxy-protocol.ts";
import { groupHeadersByName, headersForClient } from "./headers.ts";

/** How much of a response is buffered for a client before reading from the site is paused. */
export const BUFFER_BYTES = 128 * 1024;
// A client that reads nothing for this long, as a browser does with a video, must not block the origin's queue.
const STALLED_CLIENT_MS = 2000;

/**
 * Sends an authorized request, and streams the site's response to the client. It applies backpressure: while the client
 * is behind, nothing is read from the site.
 */
export function relay(
  connections: Connections,
  url: URL,
  request: RawRequest,
  permit: RequestPermit,
  response: ServerResponse,
  warning: OverrideWarning | undefined,
): Promise<void> {
  const { signal } = permit;
  return new Promise((resolve, reject) => {
    let stallTimer: NodeJS.Timeout | undefined;
    response.on("drain", () => clearTimeout(stallTimer)).on("close", () => clearTimeout(stallTimer));
    let abortRequest: ((reason: Error) => void) | undefined;
    const stop = (): void => {
      abortRequest?.(signal.reason);
      reject(signal.reason);
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", stop);

    connections.dispatch(url, request, {
      onAddress: permit.onAddress,
      onConnect(abort) {
        abortRequest = abort;
        if (signal.aborted) stop();
      },
      onHeaders(status, rawFields, resume, statusText) {
        if (status < 200) return true;
        const fields = rawFields.map((bytes) => bytes.toString("latin1"));
        const headers = groupHeadersByName(fields);
        permit.onResponse(status, headers);
        // An event stream may never end, and a few of them would occupy all of the origin's slots.
        if (String(headers["content-type"]).startsWith("text/event-stream")) permit.releaseSlot();
        const clientFields = headersForClient(status, fields);
        const contentSignal = formatContentSignal(permit.contentSignal);
        if (contentSignal) clientFields.push(CONTENT_SIGNAL_HEADER, contentSignal);
        if (warning) clientFields.push(WARNING_HEADER, warning);
        response.sendDate = false;
        response.writeHead(status, sanitizeReasonPhrase(statusText), clientFields);
        response.on("drain", resume);
        coalesceFirstWrites(response);
        return true;
      },
      onData(chunk) {
        permit.progress(chunk.length);
        if (response.write(chunk)) return true;
        clearTimeout(stallTimer);
        stallTimer = setTimeout(() => permit.releaseSlot(), STALLED_CLIENT_MS);
        return false;
      },
      onComplete() {
        permit.onComplete();
        response.end();
        resolve();
      },
      onError: reject,
    });
  });
}

/** Most pages arrive within one tick of the event loop, and can then be sent in one write. */
function coalesceFirstWrites(response: ServerResponse): void {
  response.cork();
  setImmediate(() => {
    if (response.writableEnded) return;
    // Node delays the headers until the first chunk of the body, which an event stream may not send for a long time.
    response.write("", "latin1");
    response.uncork();
  });
}

/** undici has decoded it as UTF-8, and Node sends only Latin-1. */
function sanitizeReasonPhrase(text: string): string {
  return text.replace(/[^\t\x20-\x7E]/g, "?");
}
