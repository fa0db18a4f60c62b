import { hasCode } from "../../base/errors.ts";
import { readAtMost } from "../../base/streams.ts";
import { isLoopback } from "./host.ts";
import { type Fields, toFields } from "./message.ts";
import { networkCause } from "./network-failure.ts";
import { followRedirects, createGetHop, type Hop, type HopResult, redirectOf } from "./redirects.ts";

/** Follows a response's body as the server sent it, before any content coding is decoded. */
export interface BodyMeter {
  progress(bytesRead: number): void;
  /** The last byte has arrived. */
  onComplete(): void;
  /** The request is leaving for this IP address. */
  onAddress?: (address: string) => void;
}

/** Sends one request and follows no redirect. Rejects with `address-refused` rather than connect somewhere forbidden. */
export type Transport = (url: URL, init: RequestInit, meter?: BodyMeter) => Promise<Response>;

export interface FetchedDocument {
  ok: true;
  url: string;
  status: number;
  fields: Fields;
  /** Decoded from any content coding. */
  body: Uint8Array<ArrayBuffer>;
  truncated: boolean;
}

const LOCAL_REFUSALS = [
  "offline",
  "insecure-scheme",
  "private-address",
  "port-not-allowed",
  "too-large",
  "busy",
] as const;

export type FetchFailureCode = (typeof LOCAL_REFUSALS)[number] | "timeout" | "network" | "bad-redirect";

/** Whether this side refused the fetch, as opposed to the server or the network failing. */
export function isLocalRefusal(failure: FetchFailureCode): boolean {
  return (LOCAL_REFUSALS as readonly string[]).includes(failure);
}

export interface FetchFailure {
  ok: false;
  failure: FetchFailureCode;
  detail?: string;
}

export interface FetchLimits {
  maxBytes: number;
  /** Covers the DNS lookup, all redirects and the whole body. */
  timeoutMs: number;
  /** The most redirects to follow. With none, a redirect is returned like any other response. */
  redirects?: number;
  /** Keep the first `maxBytes` of a longer body, instead of failing. */
  truncate?: boolean;
  allowHttp?: boolean;
  /** Read a response that is not quite HTTP, as a crawler does. */
  lenient?: boolean;
  headers?: Record<string, string>;
}

/** Fetches an untrusted URL. Never rejects. */
export type FetchDocument = (url: URL, limits: FetchLimits) => Promise<FetchedDocument | FetchFailure>;

export interface FetchGuard {
  /** Allow private and loopback addresses, and `http:` on loopback. */
  allowPrivate?: boolean;
  /** The same for loopback alone. */
  allowLoopback?: boolean;
  /** Fetch nothing. */
  offline?: boolean | undefined;
  defaultPortOnly?: boolean;
  /** Called before each request, including redirects. False fails the fetch with `busy`. */
  allowRequest?: (url: URL) => boolean | Promise<boolean>;
}

export function createFetchDocument(transport: Transport, guard: FetchGuard): FetchDocument {
  return async (initialUrl, limits) => {
    const signal = AbortSignal.timeout(limits.timeoutMs);

    async function sendHop({ url, headers }: Hop): Promise<HopResult<FetchedDocument | FetchFailure>> {
      const failure = findRefusal(url, guard, limits);
      if (failure) return { result: { ok: false, failure } };
      if (guard.allowRequest && !(await guard.allowRequest(url)))
        return { result: { ok: false, failure: "busy" } };
      const response = await transport(url, { headers: Object.fromEntries(headers), signal });
      const redirect = redirectOf(response.status, response.headers.get("location"));
      if (!redirect || !limits.redirects) return { result: await readDocument(url, response, limits) };
      await response.body?.cancel();
      return { redirect, result: { ok: false, failure: "bad-redirect" } };
    }

    try {
      // Never send the bot's own token, or anybody could make the bot appear to visit a site.
      const first = createGetHop(initialUrl, { "user-agent": "botseal-verifier", ...limits.headers });
      return await followRedirects(first, limits.redirects ?? 0, sendHop);
    } catch (error) {
      return toFetchFailure(error, signal);
    }
  };
}

/** Classifies an error from a request or from reading its body. `timeoutSignal` is the request's signal. */
export function toFetchFailure(error: unknown, timeoutSignal: AbortSignal): FetchFailure {
  if (hasCode(error, "address-refused")) return { ok: false, failure: "private-address" };
  if (timeoutSignal.aborted) return { ok: false, failure: "timeout" };
  return { ok: false, failure: "network", detail: networkCause(error) };
}

function findRefusal(url: URL, guard: FetchGuard, limits: FetchLimits): FetchFailureCode | undefined {
  if (guard.offline) return "offline";
  const httpAllowed = limits.allowHttp || ((guard.allowPrivate || guard.allowLoopback) && isLoopback(url));
  if (url.protocol !== "https:" && !(url.protocol === "http:" && httpAllowed)) {
    return isLoopback(url) ? "private-address" : "insecure-scheme";
  }
  return guard.defaultPortOnly && url.port !== "" ? "port-not-allowed" : undefined;
}

export async function readDocument(
  url: URL,
  response: Response,
  limits: FetchLimits,
): Promise<FetchedDocument | FetchFailure> {
  const { bytes, truncated } = await readAtMost(response.body, limits.maxBytes);
  const { status } = response;
  // Only a 200 can be too large. For any other response, the status is what matters.
  if (truncated && !limits.truncate && status === 200) return { ok: false, failure: "too-large" };
  return { ok: true, url: url.href, status, fields: toFields(response.headers), body: bytes, truncated };
}
