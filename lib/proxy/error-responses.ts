// The error responses that the proxy generates itself.
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { BotsealError } from "../base/errors.ts";
import { RefusalError, UnreachableRefusal } from "../bot/client/refusal.ts";
import { explainCause, networkCause } from "../protocol/http/network-failure.ts";
import {
  BOTSEAL_PROXY_HEADER,
  type OverrideWarning,
  refusalHeaders,
  PROXY_INSTANCE_ID,
  WARNING_HEADER,
} from "../adapters/node/proxy-protocol.ts";
import { ProxyError } from "./request.ts";

interface ErrorResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

const WHY_IGNORED = {
  "override-not-allowed":
    "Botseal-Override-Robots did not count. It needs a caller who may override, and robots.allowOverride in the bot file.",
  "override-other-url": "Botseal-Override-Robots did not count, because it does not name this very URL.",
};

/** Wraps any other error as `fetch-failed`, so that every failure has a code. */
export function toBotsealError(error: unknown): BotsealError {
  if (error instanceof BotsealError) return error;
  const timedOut = error instanceof Error && error.name === "TimeoutError";
  const cause = timedOut ? error.message : `${explainCause(networkCause(error))}.`;
  return new ProxyError(timedOut ? 504 : 502, "fetch-failed", `The request failed: ${cause}`);
}

/** For a client that may be a customer or a stranger. The operator's own errors name files and the database. */
export function withoutDetails(failure: unknown): BotsealError {
  const error = toBotsealError(failure);
  if (error instanceof ProxyError || error instanceof RefusalError) return error;
  return new BotsealError(error.code, "The proxy cannot crawl now. Its log says why.");
}

export function sendError(response: ServerResponse, error: BotsealError, warning?: OverrideWarning): void {
  const { status, headers, body } = errorResponseFor(error, warning);
  response.writeHead(status, STATUS_CODES[status], headers).end(body);
}

/** Like `sendError`, for a raw socket that Node's HTTP server no longer manages. It then closes the socket. */
export function sendErrorAndClose(socket: Duplex, error: BotsealError): void {
  const { status, headers, body } = errorResponseFor(error);
  const fields = Object.entries({
    ...headers,
    [BOTSEAL_PROXY_HEADER]: PROXY_INSTANCE_ID,
    Connection: "close",
  });
  const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...fields.map((field) => field.join(": "))];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}

/** Ends a request that is still being handled, with its connection. It says why, unless the answer has begun. */
export function cutOff({ headersSent, socket, req }: ServerResponse, error: BotsealError): void {
  if (socket?.writable && !headersSent) sendErrorAndClose(socket, error);
  else req.socket.destroy();
}

function errorResponseFor(error: BotsealError, warning?: OverrideWarning): ErrorResponse {
  const status = statusFor(error);
  const ignored = warning === "robots-overridden" ? undefined : warning;
  const body = `${error.message}\n${ignored ? `${WHY_IGNORED[ignored]}\n` : ""}`;
  const headers: ErrorResponse["headers"] = {
    ...refusalHeaders(error),
    "Content-Type": "text/plain; charset=utf-8",
    "Content-Length": String(Buffer.byteLength(body)),
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
  };
  if (ignored) headers[WARNING_HEADER] = ignored;
  if (status === 407) headers["Proxy-Authenticate"] = 'Basic realm="botseal"';
  if (status === 401) headers["WWW-Authenticate"] = 'Basic realm="botseal"';
  if (error instanceof RefusalError && error.retryAt) {
    headers["Retry-After"] = String(Math.max(1, Math.ceil((error.retryAt.getTime() - Date.now()) / 1000)));
  }
  if (error instanceof ProxyError && error.retryAfterSeconds)
    headers["Retry-After"] = String(error.retryAfterSeconds);
  return { status, headers, body };
}

export function statusFor(error: BotsealError): number {
  if (error instanceof ProxyError) return error.status;
  if (error instanceof UnreachableRefusal) return 502;
  if (error instanceof RefusalError) {
    if (error.code === "come-back-later") return 429;
    // Clients take a 403 for the site's last word, so it is only for what a retry would not change.
    return error.retryAt ? 503 : 403;
  }
  // The database, the exclusions or the keys cannot be read.
  return 503;
}
