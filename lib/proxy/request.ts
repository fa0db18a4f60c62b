// Parses a client's request. Anything that is not clearly one HTTP request for one host is rejected here.
import type { IncomingMessage } from "node:http";
import { BotsealError, type ErrorCode } from "../base/errors.ts";
import { canonicalHost, parseHttpUrl } from "../protocol/http/host.ts";

/** Long enough for a restart. */
const RETRY_AFTER_STOP_SECONDS = 10;

/** An error from the proxy itself rather than from the bot's rules, with the HTTP status to respond with. */
export class ProxyError extends BotsealError {
  readonly status: number;
  readonly retryAfterSeconds: number | undefined;

  constructor(status: number, code: ErrorCode, message: string, retryAfterSeconds?: number) {
    super(code, message);
    this.status = status;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

export function stoppingError(): ProxyError {
  return new ProxyError(503, "fetch-failed", "The proxy is stopping.", RETRY_AFTER_STOP_SECONDS);
}

export function badRequestError(message: string, status = 400): ProxyError {
  return new ProxyError(status, "request-unreadable", message);
}

/** Parses `HOST` or `HOST:PORT` into an origin. Returns undefined if the text holds anything else. */
export function parseAuthority(protocol: string, authority: string): URL | undefined {
  const url = /^[^\s/\\?#@]+$/.test(authority) ? parseHttpUrl(`${protocol}//${authority}`) : undefined;
  return url && canonicalHost(url.hostname) ? url : undefined;
}

/**
 * Returns the normalized URL to check, sign and send. `tunnel` is the origin of the client's CONNECT, if it made one.
 * Outside a tunnel the Host header is ignored, as RFC 9112 requires.
 */
export function targetUrlOf({ url: target = "", headers }: IncomingMessage, tunnel: URL | undefined): URL {
  // Concatenate rather than resolve, because "//other.example/" is a path here.
  const url = parseHttpUrl(tunnel && target.startsWith("/") ? tunnel.origin + target : target);
  if (!url || url.username || url.password) {
    throw badRequestError("The target is not an http or https URL, or holds a user name or a password.");
  }
  if (!tunnel) return url;
  const hostHeaderOrigin = parseAuthority(tunnel.protocol, headers.host ?? tunnel.host);
  if (url.origin === tunnel.origin && hostHeaderOrigin?.origin === tunnel.origin) return url;
  throw new ProxyError(403, "address-refused", `This tunnel is for ${tunnel.origin}, and no other site.`);
}

export function refuseOtherProtocols({ headers }: IncomingMessage): void {
  // A client that offers h2c carries on in HTTP/1.1 when the offer is ignored.
  if (headers.upgrade !== undefined && headers.upgrade !== "h2c") {
    throw badRequestError(
      "WebSockets and other upgrades do not pass, since what follows cannot be judged.",
      501,
    );
  }
  if (!/^chunked$/i.test(headers["transfer-encoding"] ?? "chunked")) {
    throw badRequestError("The only transfer coding that passes is chunked.", 501);
  }
}
