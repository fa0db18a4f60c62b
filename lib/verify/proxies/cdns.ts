import {
  type Address,
  type AddressRange,
  inRanges,
  parseRange,
  PRIVATE_RANGES,
} from "../../protocol/http/address.ts";
import shipped from "./cdn-ranges.json" with { type: "json" };

/** No range may include machines that anybody can rent, or an impostor there would be reported as unknown. */
interface Cdn {
  source: string;
  ranges: string;
  /**
   * Ranges that mark an address as a CDN's but are not trusted as proxies: edge networks that the vendor's list omits,
   * the address that Cloudflare reports for every Worker, and the load balancer addresses that Google Cloud appends to
   * X-Forwarded-For (from the scope "global" in https://www.gstatic.com/ipranges/cloud.json).
   */
  alsoAnnounced?: string;
}

const CDNS = new Map<string, Cdn>(Object.entries(shipped));

export const CDN_NAMES: readonly string[] = [...CDNS.keys()];

function parseRanges(text: string | undefined): AddressRange[] {
  return text?.split(" ").map((range) => parseRange(range)!) ?? [];
}

/** The addresses from which this CDN reaches an origin. Undefined for a name that is not in `CDN_NAMES`. */
export function cdnRanges(name: string): AddressRange[] | undefined {
  const cdn = CDNS.get(name.toLowerCase());
  return cdn && parseRanges(cdn.ranges);
}

type NamedRanges = [name: string, ranges: readonly AddressRange[]];

let announced: { all: AddressRange[]; byName: NamedRanges[] } | undefined;

function announcedRanges(): NonNullable<typeof announced> {
  const cdns = [...CDNS].map(([name, cdn]): NamedRanges => [
    name,
    [cdn.ranges, cdn.alsoAnnounced].flatMap(parseRanges),
  ]);
  const byName: NamedRanges[] = [["private", PRIVATE_RANGES], ...cdns];
  return { byName, all: byName.flatMap(([, ranges]) => ranges) };
}

/** Whose the address is, if it is probably a proxy's and not the client's: `private`, or a name in `CDN_NAMES`. */
export function proxyName(address: Address): string | undefined {
  announced ??= announcedRanges();
  if (!inRanges(address, announced.all)) return undefined;
  return announced.byName.find(([, ranges]) => inRanges(address, ranges))?.[0];
}

/** Returns why the address is probably a proxy's and not the client's, or undefined if it is not. */
export function proxyKind(address: Address): "private-address" | "cdn-address" | undefined {
  const name = proxyName(address);
  if (name === undefined) return undefined;
  return name === "private" ? "private-address" : "cdn-address";
}
