import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type AddressRange = [Address, number];

const DOTTED_QUAD = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$/;
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");

/** Dotted-quad IPv4, or IPv6 with or without brackets. IPv4-mapped addresses come back as IPv4. */
export function parseAddress(text: string): Address | undefined {
  const bare = text.startsWith("[") && text.endsWith("]") ? text.slice(1, -1) : text;
  if (bare.includes(":")) return parseIpv6(bare);
  // ipaddr.js also reads octal and shorter forms, and is several times slower for it.
  const octets = DOTTED_QUAD.exec(bare)?.slice(1).map(Number);
  return octets?.every((octet) => octet <= 255) ? new ipaddr.IPv4(octets) : undefined;
}

function parseIpv6(text: string): Address | undefined {
  try {
    const address = ipaddr.IPv6.parse(text);
    return address.isIPv4MappedAddress() ? address.toIPv4Address() : address;
  } catch {
    return undefined;
  }
}

/** CIDR notation, or a bare address as a range of one. */
export function parseRange(text: string): AddressRange | undefined {
  const [, base = "", length] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text.trim()) ?? [];
  const address = parseAddress(base);
  if (!address) return undefined;
  const width = bitLength(address);
  const bits = length === undefined ? width : Number(length);
  return bits <= width ? [address, bits] : undefined;
}

type Span = { first: bigint; last: bigint };

const spanCache = new WeakMap<readonly AddressRange[], Span[]>();

/** The ranges are indexed on first use, so keep the array and do not change it. */
export function inRanges(address: Address, ranges: readonly AddressRange[]): boolean {
  let spans = spanCache.get(ranges);
  if (!spans) {
    spans = mergeRanges(ranges);
    spanCache.set(ranges, spans);
  }
  const position = addressToInteger(address);
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const { first, last } = spans[middle]!;
    if (position < first) high = middle;
    else if (position > last) low = middle + 1;
    else return true;
  }
  return false;
}

/** Maps both families into one integer range, with IPv4 addresses below zero. */
function addressToInteger(address: Address): bigint {
  if ("octets" in address) return BigInt(address.octets.reduce((sum, octet) => sum * 256 + octet) - 2 ** 32);
  return address.parts.reduce((sum, part) => (sum << 16n) + BigInt(part), 0n);
}

function rangeToSpan([base, bits]: AddressRange): Span {
  const hostMask = (1n << BigInt(bitLength(base) - bits)) - 1n;
  const first = addressToInteger(base) & ~hostMask;
  return { first, last: first + hostMask };
}

function mergeRanges(ranges: readonly AddressRange[]): Span[] {
  const spans: Span[] = [];
  for (const span of ranges.map(rangeToSpan).sort((one, other) => Number(one.first - other.first))) {
    const previous = spans.at(-1);
    if (!previous || span.first > previous.last) spans.push(span);
    else if (span.last > previous.last) previous.last = span.last;
  }
  return spans;
}

function bitLength(address: Address): number {
  return address.kind() === "ipv4" ? 32 : 128;
}

export function isPublicAddress(address: Address): boolean {
  // ipaddr.js calls unallocated IPv6 space, such as ::7f00:1, unicast.
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_UNICAST));
}

/**
 * Whether it ends in zeros, as an anonymiser leaves it: the last byte of IPv4, or the last half of IPv6. A few real
 * addresses do too.
 */
export function isAnonymised(address: Address): boolean {
  return "octets" in address ? address.octets[3] === 0 : address.parts.slice(4).every((part) => part === 0);
}

/** Local networks. This is narrower than "not public", which includes reserved and documentation ranges. */
export const PRIVATE_RANGES: readonly AddressRange[] = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"],
  ...["192.168.0.0/16", "::/127", "fc00::/7", "fe80::/10"],
].map((range) => parseRange(range)!);

export function isPrivateAddress(address: Address): boolean {
  return inRanges(address, PRIVATE_RANGES);
}
