// The error responses that the proxy generates itself.
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { BotsealError } from "../base/errors.ts";
import { RefusalError, UnreachableRefusal } from "../bot/client/refusal.ts";
import { explainCause, networkCause } from "../protocol/http/network-failure.ts";
import { BOTSEAL_PROXY_HEADER, refusalHeaders, PROXY_INSTANCE_ID } from "../adapters/node/proxy-protocol.ts";
import { ProxyError } from "./request.ts";

interface ErrorResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Wraps any other error as `fetch-failed`, so that every failure has a code. */
export function toBotsealError(error: unknown): BotsealError {
  if (error instanceof BotsealError) return error;
  const timedOut = error instanceof Error && error.name === "TimeoutError";
  const cause = timedOut ? error.message : `${explainCause(networkCause(error))}.`;
  return new ProxyError(timedOut ? 504 : 502, "fetch-failed", `The request failed: ${cause}`);
}

export function sendError(response: ServerResponse, error: BotsealError): void {
  const { status, headers, body } = errorResponseFor(error);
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

function errorResponseFor(error: BotsealError): ErrorResponse {
  const status = statusFor(error);
  const body = `${error.message}\n`;
  const headers: ErrorResponse["headers"] = {
    ...refusalHeaders(error),
    "Content-Type": "text/plain; charset=utf-8",
    "Content-Length": String(Buffer.byteLength(body)),
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
  };
  if (status === 407) headers["Proxy-Authenticate"] = 'Basic realm="botseal"';
  if (status === 401) headers["WWW-Authenticate"] = 'Basic realm="botseal"';
  if (error instanceof RefusalError && error.retryAt) {
    headers["Retry-After"] = String(Math.max(1, Math.ceil((error.retryAt.getTime() - Date.now()) / 1000)));
  }
  if (error instanceof ProxyError && error.retryAfterSeconds)
    headers["Retry-After"] = String(error.retryAfterSeconds);
  return { status, headers, body };
}

function statusFor(error: BotsealError): number {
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
