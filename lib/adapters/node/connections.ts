// Pools of connections to sites, direct or through a proxy.
import { isIP, type Socket } from "node:net";
import { createSecureContext } from "node:tls";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { Agent, buildConnector } from "undici";
import { DAY } from "../../base/time.ts";
import { isRepeatable } from "../../protocol/http/network-failure.ts";
import { type ChooseProxy, type EgressProxy, portOf } from "./egress.ts";
import { sendLeniently } from "./lenient-request.ts";
import { BOTSEAL_PROXY_HEADER, parseRefusalHeaders, PROXY_INSTANCE_ID } from "./proxy-protocol.ts";
import { MAX_HEADER_BYTES, type RawRequest, type RawResponseHandler } from "./raw-http.ts";
import { bareHost, type ResolveHost } from "./resolve.ts";
import { siteAddressOf, withSiteAddress } from "./site-address.ts";
import { requestTunnel, connectToAny, connectToProxy, proxyStatusError } from "./sockets.ts";
import { strictHandler } from "./strict-response.ts";

/**
 * How responses are read. `adaptive` is strict until an origin has sent a response that the strict parser refuses, and
 * is lenient from the start with a request that could not be repeated.
 */
export type Parsing = "strict" | "lenient" | "adaptive";

/** A way to open connections, with a pool of those that only the strict parser has read. */
interface Route {
  connect(origin: URL): Promise<Socket>;
  pool: Agent;
}

export interface Connections {
  /** Sends one request, without retries, and does not decode the response. */
  dispatch(url: URL, request: RawRequest, handler: RawResponseHandler): void;
  /**
   * Whether the proxy for this URL is a `botseal proxy`. The first call finds out by sending a CONNECT for that host.
   */
  usesBotsealProxy(url: URL): Promise<boolean>;
}

export interface ConnectionSettings {
  resolve: ResolveHost;
  chooseProxy: ChooseProxy;
  /** Whether a proxy may resolve names itself, which lets it reach private addresses. */
  proxyResolvesDns: boolean;
  parsing: Parsing;
  /** Aborts every connection, including those that are still being opened. */
  closeSignal?: AbortSignal | undefined;
}

const MAX_SLOPPY_ORIGINS = 10_000;

export function createConnections({
  resolve,
  chooseProxy,
  proxyResolvesDns,
  parsing,
  closeSignal,
}: ConnectionSettings): Connections {
  // Node would otherwise make a TLS context for every connection.
  const startTls = promisify(buildConnector({ secureContext: createSecureContext() })) as (
    options: buildConnector.Options,
  ) => Promise<Socket>;
  /** Has an entry for each proxy that has answered a CONNECT. */
  const isBotsealByOrigin = new Map<string, boolean>();
  const isBotsealProxy = (proxy: EgressProxy): boolean =>
    proxy.startedByRun || isBotsealByOrigin.get(proxy.url.origin) === true;

  async function openTunnel(proxy: EgressProxy, url: URL): Promise<Socket> {
    const expectedBotseal = isBotsealProxy(proxy);
    const hosts = proxyResolvesDns || expectedBotseal ? [bareHost(url)] : await resolve(url);
    let status: number | undefined;
    // Try IPv4 first, because the proxy's network may lack IPv6 even if this machine prefers it.
    for (const host of hosts.toSorted((one, other) => isIP(one) - isIP(other))) {
      const { response, socket } = await requestTunnel(proxy, host, portOf(url), closeSignal);
      if (response.headers[BOTSEAL_PROXY_HEADER] === PROXY_INSTANCE_ID) {
        socket.destroy();
        throw new Error(`the proxy ${proxy.url.host} is this proxy itself`);
      }
      const isBotseal = BOTSEAL_PROXY_HEADER in response.headers;
      isBotsealByOrigin.set(proxy.url.origin, isBotseal);
      status = response.statusCode!;
      if (status >= 200 && status < 300 && isBotseal === expectedBotseal)
        return withSiteAddress(socket, host);
      socket.destroy();
      // The proxy has changed type, so the request would be checked twice, or not at all.
      if (isBotseal !== expectedBotseal) throw new Error(`the proxy ${proxy.url.host} is not the one it was`);
      if (status < 500) break;
    }
    throw proxyStatusError(proxy, status);
  }

  async function connectToSite(url: URL): Promise<Socket> {
    const proxy = chooseProxy(url);
    const socket = await (proxy
      ? openTunnel(proxy, url)
      : connectToAny(await resolve(url), portOf(url), closeSignal));
    if (!proxy) withSiteAddress(socket, socket.remoteAddress);
    if (url.protocol === "http:") return socket;
    const { protocol, host, port } = url;
    const secure = await startTls({ protocol, host, port, hostname: bareHost(url), httpSocket: socket });
    return withSiteAddress(secure, siteAddressOf(socket));
  }

  const siteRoute = createRoute(connectToSite);
  const proxyRoutes = new Map<EgressProxy, Route>();
  const sloppyOrigins = new LRUCache<string, true>({ max: MAX_SLOPPY_ORIGINS, ttl: DAY * 1000 });

  function needsLeniency({ origin }: URL, method: string): boolean {
    if (parsing !== "adaptive") return parsing === "lenient";
    return !isRepeatable(method) || sloppyOrigins.has(origin);
  }

  return {
    dispatch(url, { method, headers, body }, handler) {
      const proxy = chooseProxy(url);
      const request = {
        method,
        headers: ["host", url.host, ...headers],
        body,
        origin: url.origin,
        path: requestTarget(url),
      };
      let route = siteRoute;
      let isLenient = needsLeniency(url, method);
      if (proxy && isBotsealProxy(proxy)) {
        // It passes on only well-formed HTTP.
        isLenient = false;
        handler = withResponseCheck(handler, (_, fields) => parseRefusalHeaders(url, fields));
      } else if (proxy && proxyResolvesDns && url.protocol === "http:") {
        // Plain http goes to a proxy as an absolute URL, because many proxies allow tunnels only to port 443.
        route = proxyRoutes.get(proxy) ?? createRoute(() => connectToProxy(proxy, closeSignal));
        proxyRoutes.set(proxy, route);
        request.origin = proxy.url.origin;
        request.path = url.origin + request.path;
        request.headers.push(...Object.entries(proxy.headers).flat());
        // The proxy's 407 must not pass as the site's response, where it would mean that there is no robots.txt.
        handler = withResponseCheck(handler, (status) =>
          status === 407 ? proxyStatusError(proxy, status) : undefined,
        );
      }
      if (isLenient) sendLeniently(() => route.connect(url), request, handler);
      else
        route.pool.dispatch(
          request,
          strictHandler(handler, () => sloppyOrigins.set(url.origin, true)),
        );
    },

    async usesBotsealProxy(url) {
      const proxy = chooseProxy(url);
      if (!proxy) return false;
      if (!proxy.startedByRun && !isBotsealByOrigin.has(proxy.url.origin)) {
        // Ignore errors here: the request itself will fail in the same way, and report it.
        const socket = await openTunnel(proxy, url).catch(() => undefined);
        socket?.destroy();
      }
      return isBotsealProxy(proxy);
    },
  };
}

function createRoute(connect: Route["connect"]): Route {
  const pool = new Agent({
    connect({ protocol, host }, callback) {
      connect(new URL(`${protocol}//${host}`)).then(
        (socket) => callback(null, socket),
        (error: Error) => callback(error, null),
      );
    },
    maxHeaderSize: MAX_HEADER_BYTES,
    // Every caller has time limits of its own, which may be longer than undici's.
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  return { connect, pool };
}

function requestTarget(url: URL): string {
  const [withoutFragment = ""] = url.href.split("#", 1);
  return url.pathname + (url.search || (withoutFragment.endsWith("?") ? "?" : ""));
}

/** Fails the request if `findError` returns an error for the response's status and headers. */
function withResponseCheck(
  handler: RawResponseHandler,
  findError: (status: number, fields: Buffer[]) => Error | undefined,
): RawResponseHandler {
  return {
    ...handler,
    onHeaders(status, fields, resume, statusText) {
      const failure = findError(status, fields);
      if (failure) throw failure;
      return handler.onHeaders.call(this, status, fields, resume, statusText);
    },
  };
}
