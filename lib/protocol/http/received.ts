import { BotsealError } from "../../base/errors.ts";
import { type AddressRange, inRanges, isPrivateAddress, parseAddress } from "./address.ts";
import {
  type Fields,
  fieldValue,
  type HeadersInput,
  type RequestMessage,
  splitUrl,
  toFields,
} from "./message.ts";

/** A Fetch `Request`, a Node `IncomingMessage`, or a plain object. `url` is absolute, or the raw request target. */
export interface RequestLike {
  /** The method, such as GET. */
  method?: string | undefined;
  /** The whole URL, or the request target as it was on the wire. */
  url?: string | URL | undefined;
  /** The headers as they arrived. */
  headers: HeadersInput;
}

/** Information about a request that the server has and the request object lacks. */
export interface Arrival {
  /** The peer's address, for a request that has no socket. */
  remoteAddress?: string | undefined;
  /** The raw request target, where the framework has rewritten `url`. */
  target?: string | undefined;
}

export interface ReceivedRequest extends RequestMessage {
  /** The client's address: the peer's, or the one that trusted proxies report. */
  address?: string | undefined;
  /** It has forwarding headers, but did not come from a trusted proxy. */
  forwardedUntrusted?: boolean;
  /** The query may have been re-encoded or reordered since it arrived. */
  queryRewritten?: boolean;
}

interface FrameworkFields {
  rawHeaders?: string[];
  /** Express strips a router's mount path from `url`. */
  originalUrl?: string;
  socket?: { remoteAddress?: string; encrypted?: boolean };
  nextUrl?: unknown;
}

export const FORWARDING_FIELDS = [
  "x-forwarded-for",
  "x-forwarded-host",
  "forwarded",
  "x-real-ip",
  "cf-connecting-ip",
];

export function toReceivedRequest(
  request: RequestLike,
  arrival: Arrival,
  proxies: readonly AddressRange[],
): ReceivedRequest {
  if (typeof request?.headers !== "object" || request.headers === null) {
    throw new BotsealError("bad-argument", "The request has no headers.", {
      hint: "Give a Request, an IncomingMessage, or { method, url, headers }.",
    });
  }
  const { rawHeaders, originalUrl, socket, nextUrl } = request as FrameworkFields;
  const fields = toFields(rawHeaders?.length ? toPairs(rawHeaders) : request.headers);
  const url = originalUrl ?? request.url?.toString();
  const absolute = url === undefined ? undefined : splitUrl(url);
  const target = arrival.target ?? absolute?.target ?? url;
  const host = fieldValue(fields, ":authority") ?? fieldValue(fields, "host");
  const isFetchRequest = "bodyUsed" in request;
  // A URL parser only adds escapes to a query. Next.js also reorders it.
  const rewrittenPattern = nextUrl ? /\?/ : /^[^?]*\?.*[%+]/;
  const received: ReceivedRequest = {
    method: request.method,
    scheme: absolute?.scheme ?? (socket && !socket.encrypted ? "http" : "https"),
    // Frameworks build a Request's URL from the address they listen on.
    authority: isFetchRequest ? (host ?? absolute?.authority) : (absolute?.authority ?? host),
    target,
    fields,
    address: arrival.remoteAddress ?? socket?.remoteAddress,
    forwardedUntrusted: false,
    queryRewritten: isFetchRequest && arrival.target === undefined && rewrittenPattern.test(target ?? ""),
  };
  applyForwarding(received, proxies);
  return received;
}

function toPairs(flat: readonly string[]): [string, string][] {
  const list: [string, string][] = [];
  for (let index = 0; index < flat.length; index += 2) list.push([flat[index]!, flat[index + 1]!]);
  return list;
}

export function isTrustedProxy(peer: string | undefined, proxies: readonly AddressRange[]): boolean {
  const address = proxies.length > 0 && parseAddress(peer ?? "");
  return address ? inRanges(address, proxies) : false;
}

/** Whether the headers suggest that `address` is a proxy. False if they name that address as the client. */
export function isForwarded(fields: Fields, address: string | undefined): boolean {
  if (!FORWARDING_FIELDS.some((name) => fields.has(name))) return false;
  return !FORWARDING_FIELDS.some((name) => listsAddress(fieldValue(fields, name), address));
}

/** Whether the value of a header such as X-Forwarded-For has this address. */
export function listsAddress(list: string | undefined, address: string | undefined): boolean {
  return !!address && splitList(list).includes(address);
}

/** Whether X-Forwarded-For lists another address before the client that the trusted proxies report. */
export function hasEarlierHop({ fields, address }: ReceivedRequest): boolean {
  const [first] = splitList(fieldValue(fields, "x-forwarded-for"));
  return first !== undefined && withoutPort(first) !== address;
}

function applyForwarding(request: ReceivedRequest, proxies: readonly AddressRange[]): void {
  const { fields, address } = request;
  if (!isTrustedProxy(address, proxies)) {
    request.forwardedUntrusted = isForwarded(fields, address);
    return;
  }
  const last = (name: string): string | undefined => splitList(fieldValue(fields, name)).at(-1);
  request.authority = last("x-forwarded-host") || request.authority;
  request.scheme = last("x-forwarded-proto")?.toLowerCase() || request.scheme;
  request.address = resolveClientAddress(address, fieldValue(fields, "x-forwarded-for"), (hop) =>
    isTrustedProxy(hop, proxies),
  );
}

/** Each proxy appends to X-Forwarded-For, so only its right-hand end can be trusted. */
export function resolveClientAddress(
  peer: string | undefined,
  forwardedFor: string | undefined,
  isTrusted: (address: string | undefined) => boolean,
): string | undefined {
  if (!isTrusted(peer)) return peer;
  const hops = splitList(forwardedFor).map(withoutPort);
  const client = hops.findLast((hop) => !isTrusted(hop));
  if (client !== undefined) return client;
  // If every hop is a trusted proxy, the client is unknown, unless the first hop is on the site's own network.
  const first = parseAddress(hops[0] ?? peer!);
  return first && isPrivateAddress(first) ? (hops[0] ?? peer) : undefined;
}

function splitList(value: string | undefined): string[] {
  if (value === undefined) return [];
  // Splitting is slow, and most lists have one member.
  return value.includes(",") ? value.split(",").map((member) => member.trim()) : [value.trim()];
}

export function withoutPort(address: string): string {
  if (!address.includes(":")) return address;
  return /^(\[.*\]|[\d.]+):\d+$/.exec(address)?.[1] ?? address;
}
