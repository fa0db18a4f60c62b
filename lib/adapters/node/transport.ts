import {
  createFetchDocument,
  type FetchDocument,
  type FetchGuard,
  type Transport,
} from "../../protocol/http/document.ts";
import { type Pins, withPins } from "../../protocol/http/pins.ts";
import type { Connections, Parsing } from "./connections.ts";
import { type ChooseProxy, DIRECT } from "./egress.ts";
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

let fetchModule: Promise<typeof import("./fetch-with-connections.ts")> | undefined;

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
    async transport(url, init, meter) {
      // An import resolves its path again on every call.
      const { fetchWithConnections } = await (fetchModule ??= import("./fetch-with-connections.ts"));
      return fetchWithConnections(await connections(), url, init, meter);
    },
  };
}
