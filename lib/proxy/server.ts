import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { BotsealError, hasCode, messageOf } from "../base/errors.ts";
import { isLoopback } from "../protocol/http/host.ts";
import type { Outbound } from "../adapters/node/outbound.ts";
import { sendErrorAndClose, sendError, toBotsealError } from "./error-responses.ts";
import type { CertificateIssuer } from "./certificates.ts";
import { forward } from "./forward.ts";
import { BUFFER_BYTES } from "./relay.ts";
import { parseAuthority, ProxyError, badRequestError, stoppingError, targetUrlOf } from "./request.ts";
import { createTokenCheck } from "./token.ts";
import { acceptTunnel } from "./tunnel.ts";

/** The outcome of one proxied request. It has neither a status nor a failure if the client disconnected first. */
export interface ProxyOutcome {
  /** Absent if the target could not be parsed. */
  url?: URL;
  /** The site's status, if it responded. */
  status?: number;
  /** The error that stopped the request or truncated its response. */
  failure?: unknown;
}

export interface ProxySettings {
  outbound: Outbound;
  issueCertificate: CertificateIssuer;
  port: number;
  address: string;
  /** The password that clients must give. */
  token: string | undefined;
  /** Returns the body of `/metrics`. */
  metrics?: () => Promise<string>;
  onEnd?: (outcome: ProxyOutcome) => void;
  /** Responds to a request that was refused or failed. The default sends a status and `Botseal-Refused`. */
  sendRefusal?: (response: ServerResponse, error: BotsealError) => void;
}

export interface ProxyServer {
  port: number;
  /** Stops accepting requests, gives those in flight `graceMs` to finish, and then closes every connection. */
  close(graceMs: number): Promise<void>;
}

const MAX_HEADER_BYTES = 256 * 1024;
const HEADERS_TIMEOUT_MS = 60_000;
// Longer than clients keep an idle connection, so that they do not send on one that is being closed.
const KEEP_ALIVE_MS = 120_000;

export async function serveProxy(settings: ProxySettings): Promise<ProxyServer> {
  const { outbound, issueCertificate, token, metrics, onEnd, sendRefusal = sendError } = settings;
  const hasValidToken = createTokenCheck(token);
  const tunnels = new WeakMap<Socket, URL>();
  const sockets = new Set<Socket>();
  const inFlight = new Set<Promise<unknown>>();

  function requireToken({ headers }: IncomingMessage): void {
    if (hasValidToken(headers["proxy-authorization"])) return;
    throw new ProxyError(407, "bad-argument", "Give the proxy's token as the password in its URL.");
  }

  /** Handles a request whose target is a path. A web page can send these to any port, so they are never forwarded. */
  async function handleDirectRequest({ url = "", headers }: IncomingMessage, response: ServerResponse) {
    // With DNS rebinding, a page can also point its own host name at this port, and then read the response.
    const hostHeaderOrigin = parseAuthority("http:", headers.host ?? "");
    const isDnsRebinding = token === undefined && !(hostHeaderOrigin && isLoopback(hostHeaderOrigin));
    if (!metrics || url.split("?", 1)[0] !== "/metrics" || isDnsRebinding) {
      throw badRequestError("This is a proxy. Set it as your client's proxy, and ask for a site's URL.");
    }
    if (!hasValidToken(headers.authorization ?? headers["proxy-authorization"])) {
      throw new ProxyError(401, "bad-argument", "Give the proxy's token, as a Bearer token or a password.");
    }
    const text = await metrics();
    response.writeHead(200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }).end(text);
  }

  async function proxyRequest(
    request: IncomingMessage,
    response: ServerResponse,
    tunnel?: URL,
  ): Promise<void> {
    const outcome: ProxyOutcome = {};
    try {
      outcome.url = targetUrlOf(request, tunnel);
      await forward(outbound, outcome.url, request, response);
    } catch (error) {
      if (!request.socket.destroyed) outcome.failure = error;
    }
    if (response.headersSent) outcome.status = response.statusCode;
    onEnd?.(outcome);
    if (response.writableEnded) return;
    // Breaking the connection is the only way to tell a client that its response is incomplete.
    if (response.headersSent || !outcome.failure) response.destroy();
    else sendRefusal(response, toBotsealError(outcome.failure));
  }

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const tunnel = tunnels.get(request.socket);
    try {
      if (!server.listening) {
        response.shouldKeepAlive = false;
        throw stoppingError();
      }
      if (!tunnel && request.url?.startsWith("/")) return await handleDirectRequest(request, response);
      if (!tunnel) requireToken(request);
      await proxyRequest(request, response, tunnel);
    } catch (error) {
      sendError(response, toBotsealError(error));
    }
  }

  async function handleConnect(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    socket.on("error", () => socket.destroy());
    try {
      if (tunnels.has(socket)) throw badRequestError("A tunnel inside a tunnel does not pass.");
      requireToken(request);
      const tunnel = await acceptTunnel(request.url!, socket, head, issueCertificate);
      if (!tunnel) {
        socket.destroy();
        return;
      }
      tunnels.set(tunnel.socket, tunnel.origin);
      server.emit("connection", tunnel.socket);
    } catch (error) {
      sendErrorAndClose(socket, toBotsealError(error));
    }
  }

  const options = {
    maxHeaderSize: MAX_HEADER_BYTES,
    keepAliveTimeout: KEEP_ALIVE_MS,
    highWaterMark: BUFFER_BYTES,
    // A body is not read until its request has a turn. The upload has time limits from then on.
    requestTimeout: 0,
    headersTimeout: HEADERS_TIMEOUT_MS,
  };
  const server = createServer(options, (request, response) => {
    const work = Promise.all([handleRequest(request, response), waitForClose(response)]).finally(() =>
      inFlight.delete(work),
    );
    inFlight.add(work);
  });
  server.on("connect", handleConnect);
  server.on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  server.on("clientError", (error, socket) => {
    const isParseError = "bytesParsed" in error;
    if (!isParseError || !socket.writable) socket.destroy();
    else if (hasCode(error, "HPE_HEADER_OVERFLOW"))
      sendErrorAndClose(socket, badRequestError(error.message, 431));
    else sendErrorAndClose(socket, badRequestError("Only HTTP/1.1 and HTTP/1.0 pass through this proxy."));
  });

  try {
    await once(server.listen(settings.port, settings.address), "listening");
  } catch (error) {
    throw new BotsealError("bad-argument", `The proxy cannot listen: ${messageOf(error)}`, {
      hint: "Choose another --port or --listen.",
    });
  }

  return {
    port: (server.address() as AddressInfo).port,
    async close(graceMs) {
      server.close();
      await Promise.race([Promise.all(inFlight), sleep(graceMs, undefined, { ref: false })]);
      for (const socket of sockets) socket.destroy();
      await Promise.all(inFlight);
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
