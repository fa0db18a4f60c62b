import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { BotsealError, hasCode, messageOf } from "../base/errors.ts";
import type { Outbound } from "../adapters/node/outbound.ts";
import {
  type Client,
  createAccess,
  type Credentials,
  parseCredentials,
  wrongPasswordError,
} from "./access.ts";
import type { CallerCache } from "./caller-cache.ts";
import type { CertificateIssuer } from "./certificates.ts";
import { answerDirectRequest, type Endpoints } from "./endpoints.ts";
import { cutOff, sendErrorAndClose, sendError, toBotsealError, withoutDetails } from "./error-responses.ts";
import { forward } from "./forward.ts";
import { BUFFER_BYTES } from "./relay.ts";
import { type RecordOverride, type RequestTerms, termsOf } from "./request-terms.ts";
import { badRequestError, targetUrlOf } from "./request.ts";
import { type Traffic, watchTraffic } from "./traffic.ts";
import { acceptTunnel } from "./tunnel.ts";

/** The outcome of one proxied request. It has neither a status nor a failure if the client disconnected first. */
export interface ProxyOutcome {
  /** Absent if the target could not be parsed. */
  url?: URL;
  /** The site's status, if it responded. */
  status?: number;
  /** The error that stopped the request or truncated its response. */
  failure?: unknown;
  callerId?: string | undefined;
  /** The address that the request came from. */
  client?: string | undefined;
}

export interface ProxySettings extends Endpoints {
  outbound: Outbound;
  issueCertificate: CertificateIssuer;
  port: number;
  address: string;
  /** The password that clients must give, unless they are registered callers. */
  token: string | undefined;
  callers?: CallerCache | undefined;
  /** Set only if the bot file allows overrides. */
  recordOverride?: RecordOverride | undefined;
  onEnd?: (outcome: ProxyOutcome) => void;
  /** Called in place of `onEnd` for a client that was turned away before it could ask for a site. */
  onTurnedAway?: ((outcome: ProxyOutcome) => void) | undefined;
  /** Responds to a request that was refused or failed. The default sends a status and `Botseal-Refused`. */
  sendRefusal?: typeof sendError;
}

export interface ProxyServer {
  port: number;
  close: Traffic["drain"];
}

interface OpenTunnel {
  origin: URL;
  /** Those of its CONNECT. They are checked again for each request. */
  credentials: Credentials | undefined;
}

const MAX_HEADER_BYTES = 256 * 1024;
const HEADERS_TIMEOUT_MS = 60_000;
// Longer than clients keep an idle connection, so that they do not send on one that is being closed.
const KEEP_ALIVE_MS = 120_000;

export async function serveProxy(settings: ProxySettings): Promise<ProxyServer> {
  const {
    outbound,
    issueCertificate,
    recordOverride,
    onEnd,
    onTurnedAway,
    sendRefusal = sendError,
  } = settings;
  const access = createAccess(settings.token, settings.callers);
  const tunnels = new WeakMap<Socket, OpenTunnel>();

  async function proxyRequest(
    request: IncomingMessage,
    response: ServerResponse,
    client: Client,
    tunnel: URL | undefined,
  ): Promise<void> {
    const { caller, outage } = client;
    const outcome: ProxyOutcome = { client: request.socket.remoteAddress };
    const unwatch = caller && access.watch(caller, () => cutOff(response, wrongPasswordError()));
    let terms: RequestTerms = {};
    try {
      outcome.url = targetUrlOf(request, tunnel);
      terms = termsOf(request, outcome.url, client, recordOverride);
      if (outage) {
        outbound.countRefusal({ url: outcome.url, callerId: terms.callerId }, outage);
        throw outage;
      }
      await forward(outbound, outcome.url, terms, request, response);
    } catch (error) {
      if (!request.socket.destroyed) outcome.failure = error;
    }
    unwatch?.();
    outcome.callerId = caller?.name ?? terms.callerId;
    if (response.headersSent) outcome.status = response.statusCode;
    onEnd?.(outcome);
    if (response.writableEnded) return;
    // Breaking the connection is the only way to tell a client that its response is incomplete.
    if (response.headersSent || !outcome.failure) response.destroy();
    else sendRefusal(response, (caller ? withoutDetails : toBotsealError)(outcome.failure), terms.warning);
  }

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { socket, url, headers } = request;
    const tunnel = tunnels.get(socket);
    try {
      if (!tunnel && url?.startsWith("/"))
        return await answerDirectRequest(settings, access, request, response);
      const credentials = tunnel ? tunnel.credentials : parseCredentials(headers["proxy-authorization"]);
      await proxyRequest(request, response, await access.admit(credentials), tunnel?.origin);
    } catch (failure) {
      onTurnedAway?.({ failure, client: socket.remoteAddress });
      // Only a new tunnel can bring other credentials.
      if (tunnel) response.shouldKeepAlive = false;
      sendError(response, toBotsealError(failure));
    }
  }

  async function handleConnect(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    socket.on("error", () => socket.destroy());
    try {
      if (tunnels.has(socket)) throw badRequestError("A tunnel inside a tunnel does not pass.");
      const credentials = parseCredentials(request.headers["proxy-authorization"]);
      const { caller } = await access.admit(credentials);
      if (socket.destroyed) return;
      if (caller)
        socket.once(
          "close",
          access.watch(caller, () => socket.destroy()),
        );
      const tunnel = await acceptTunnel(request.url!, socket, head, issueCertificate);
      if (!tunnel) {
        socket.destroy();
        return;
      }
      tunnels.set(tunnel.socket, { origin: tunnel.origin, credentials });
      server.emit("connection", tunnel.socket);
    } catch (failure) {
      onTurnedAway?.({ failure, client: socket.remoteAddress });
      sendErrorAndClose(socket, toBotsealError(failure));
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
  const server = createServer(options, (request, response) =>
    traffic.track(response, () => handleRequest(request, response)),
  );
  const traffic = watchTraffic(server);
  server.on("connect", handleConnect);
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
    close: (graceMs, options) => traffic.drain(graceMs, options).finally(access.close),
  };
}
