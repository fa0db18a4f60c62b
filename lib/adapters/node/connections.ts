// Pools of connections to sites, direct or through a proxy.
import { isIP, type Socket } from "node:net";
import { createSecureContext } from "node:tls";
import { Agent, buildConnector, type Dispatcher } from "undici";
import { type ChooseProxy, type EgressProxy, portOf } from "./egress.ts";
import { BOTSEAL_PROXY_HEADER, parseRefusalHeaders, PROXY_INSTANCE_ID } from "./proxy-protocol.ts";
import { bareHost, type ResolveHost } from "./resolve.ts";
import { requestTunnel, connectToAny, connectToProxy, proxyStatusError } from "./sockets.ts";

export interface RawRequest {
  method: string;
  /** Alternating names and values, without Host. */
  headers: string[];
  body?: Dispatcher.DispatchOptions["body"];
}

/** The undici callbacks that receive header fields as raw bytes. */
export type RawResponseHandler = Required<
  Pick<Dispatcher.DispatchHandler, "onConnect" | "onHeaders" | "onData" | "onComplete" | "onError">
>;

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
  /** Aborts every connection, including those that are still being opened. */
  closeSignal?: AbortSignal | undefined;
}

const MAX_HEADER_BYTES = 256 * 1024;

export function createConnections({
  resolve,
  chooseProxy,
  proxyResolvesDns,
  closeSignal,
}: ConnectionSettings): Connections {
  // Node would otherwise make a TLS context for every connection.
  const startTls = buildConnector({ secureContext: createSecureContext() });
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
      if (status >= 200 && status < 300 && isBotseal === expectedBotseal) return socket;
      socket.destroy();
      // The proxy has changed type, so the request would be checked twice, or not at all.
      if (isBotseal !== expectedBotseal) throw new Error(`the proxy ${proxy.url.host} is not the one it was`);
      if (status < 500) break;
    }
    throw proxyStatusError(proxy, status);
  }

  async function openSocket(url: URL): Promise<Socket> {
    const proxy = chooseProxy(url);
    return proxy ? openTunnel(proxy, url) : connectToAny(await resolve(url), portOf(url), closeSignal);
  }

  const sitePool = createPool((options, callback) => {
    openSocket(new URL(`${options.protocol}//${options.host}`)).then(
      (socket) => {
        if (options.protocol === "https:") startTls({ ...options, httpSocket: socket }, callback);
        else callback(null, socket);
      },
      (error: Error) => callback(error, null),
    );
  });

  const proxyPools = new Map<EgressProxy, Agent>();

  /** Sends plain http to a proxy as an absolute URL, because many proxies allow tunnels only to port 443. */
  function forward(proxy: EgressProxy, url: URL, request: RawRequest, handler: RawResponseHandler): void {
    const pool =
      proxyPools.get(proxy) ??
      createPool((_, callback) => {
        connectToProxy(proxy, closeSignal).then(
          (socket) => callback(null, socket),
          (error: Error) => callback(error, null),
        );
      });
    proxyPools.set(proxy, pool);
    const headers = ["host", url.host, ...request.headers, ...Object.entries(proxy.headers).flat()];
    // The proxy's 407 must not pass as the site's response, where it would mean that there is no robots.txt.
    const checkedHandler = withResponseCheck(handler, (status) =>
      status === 407 ? proxyStatusError(proxy, status) : undefined,
    );
    pool.dispatch(
      { ...request, origin: proxy.url.origin, path: url.origin + requestTarget(url), headers },
      checkedHandler,
    );
  }

  return {
    dispatch(url, request, handler) {
      const proxy = chooseProxy(url);
      const options = { ...request, origin: url.origin, path: requestTarget(url) };
      if (proxy && isBotsealProxy(proxy)) {
        sitePool.dispatch(
          options,
          withResponseCheck(handler, (_, fields) => parseRefusalHeaders(url, fields)),
        );
      } else if (proxy && proxyResolvesDns && url.protocol === "http:") {
        forward(proxy, url, request, handler);
      } else {
        sitePool.dispatch(options, handler);
      }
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

function createPool(connect: buildConnector.connector): Agent {
  return new Agent({ connect, maxHeaderSize: MAX_HEADER_BYTES });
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
