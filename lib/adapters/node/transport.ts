import type { Dispatcher } from "undici";
import { BotsealError } from "../../base/errors.ts";
import {
  type BodyMeter,
  createFetchDocument,
  type FetchDocument,
  type FetchGuard,
  type Transport,
} from "../../protocol/http/document.ts";
import { type Pins, withPins } from "../../protocol/http/pins.ts";
import type { Connections, Parsing } from "./connections.ts";
import { type ChooseProxy, DIRECT } from "./egress.ts";
import type { RawResponseHandler } from "./raw-http.ts";
import { type AddressOptions, createGuardedResolve } from "./resolve.ts";

export interface NetworkOptions extends FetchGuard {
  /** The resolver to ask, as `HOST:PORT`, in place of the system's. */
  dns?: string | undefined;
  /** Content to use instead of fetching, by URL. */
  pins?: Pins | undefined;
}

export interface Network {
  /** For callers who want a `Response`, with its body decoded. */
  transport: Transport;
  /** For callers that need the raw bytes. */
  connections: () => Promise<Connections>;
}

// On a 421, `fetch` resends the request, without pacing and with a used nonce. It turns a 407 into an error.
const STATUSES_HIDDEN_FROM_FETCH = [407, 421];

/**
 * Every untrusted URL is fetched through this. It uses no proxy, whatever the environment says. `closeSignal` aborts
 * every connection, including those that are still being opened.
 */
export function createGuardedFetch(options: NetworkOptions, closeSignal?: AbortSignal): FetchDocument {
  const fetchWith = (parsing: Parsing): FetchDocument =>
    createFetchDocument(createGuardedNetwork(options, DIRECT, parsing, closeSignal).transport, options);
  const [strict, lenient] = [fetchWith("strict"), fetchWith("lenient")];
  return withPins((url, limits) => (limits.lenient ? lenient : strict)(url, limits), options.pins);
}

/** Connects to public addresses only, unless the options allow more. */
export function createGuardedNetwork(
  options: AddressOptions,
  chooseProxy: ChooseProxy,
  parsing: Parsing = "strict",
  closeSignal?: AbortSignal,
): Network {
  const resolve = createGuardedResolve(options);
  const settings = {
    resolve,
    chooseProxy,
    proxyResolvesDns: options.allowPrivate === true,
    parsing,
    closeSignal,
  };
  let loaded: Promise<Connections> | undefined;

  // Loaded on first use: most commands never fetch.
  function connections(): Promise<Connections> {
    loaded ??= import("./connections.ts").then(({ createConnections }) => createConnections(settings));
    return loaded;
  }

  return {
    connections,
    transport: async (url, init, meter) => fetchWithConnections(await connections(), url, init, meter),
  };
}

async function fetchWithConnections(
  connections: Connections,
  url: URL,
  init: RequestInit,
  meter: BodyMeter | undefined,
): Promise<Response> {
  const { fetch } = await import("undici");
  let hiddenStatus: number | undefined;

  function dispatch(
    { method, headers, body }: Dispatcher.DispatchOptions,
    handler: RawResponseHandler,
  ): void {
    const request = { method, headers: Object.entries(headers as Record<string, string>).flat(), body };
    connections.dispatch(url, request, {
      ...handler,
      onHeaders(status, ...rest) {
        if (STATUSES_HIDDEN_FROM_FETCH.includes(status)) hiddenStatus = status;
        return handler.onHeaders.call(this, hiddenStatus ? 400 : status, ...rest);
      },
      onData(chunk) {
        meter?.progress(chunk.length);
        return handler.onData.call(this, chunk);
      },
      onComplete(trailers) {
        meter?.onComplete();
        handler.onComplete.call(this, trailers);
      },
    });
  }

  try {
    const options = { ...init, redirect: "manual", dispatcher: { dispatch } };
    const response = (await fetch(url, options as Parameters<typeof fetch>[1])) as unknown as Response;
    return hiddenStatus ? Object.defineProperty(response, "status", { value: hiddenStatus }) : response;
  } catch (error) {
    throw error instanceof Error && error.cause instanceof BotsealError ? error.cause : error;
  }
}
