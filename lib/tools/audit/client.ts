import type { AddressRange } from "../../protocol/http/address.ts";
import { fieldValue, toFields } from "../../protocol/http/message.ts";
import {
  FORWARDING_FIELDS,
  resolveClientAddress,
  isForwarded,
  isTrustedProxy,
  listsAddress,
} from "../../protocol/http/received.ts";
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, addressKey } from "./address-key.ts";
import { copyString } from "./top-counter.ts";

export interface LoggedClient {
  key: AddressKey;
  /**
   * The line shows a proxy that the owner has not listed as trusted. `key` is empty if it is unclear which
   * address is the proxy's.
   */
  forwarded: boolean;
}

const FORWARDING_FIELD = new RegExp(`^(?:${FORWARDING_FIELDS.join("|")})$`, "i");
const MAX_KNOWN_ADDRESSES = 100_000;
const MAX_ADDRESS_LENGTH = 47;

/** `proxies` is undefined when the owner has not specified any, and empty when the owner says that there are none. */
export function createClientResolver(
  proxies: readonly AddressRange[] | undefined,
): (logged: LoggedRequest) => LoggedClient {
  if (proxies?.length === 0) return ({ address }) => createClient(address, false);
  const isTrusted = proxies ? createTrustCheck(proxies) : () => false;
  return ({ address, headers, isAddressAmbiguous }) => {
    if (headers.length === 0 && !proxies) return createClient(address, false);
    // This is the usual list of headers, and needs no Map.
    const isOnlyHops = headers.length === 1 && headers[0]![0] === "x-forwarded-for";
    const fields = isOnlyHops ? undefined : toFields(headers.filter(([name]) => FORWARDING_FIELD.test(name)));
    const hops = fields ? fieldValue(fields, "x-forwarded-for") : headers[0]![1];
    if (isAddressAmbiguous && ![hops?.split(",")[0], address].some(isTrusted))
      return createClient(undefined, true);
    if (proxies) return createClient(resolveClientAddress(address, hops, isTrusted), false);
    return createClient(address, fields ? isForwarded(fields, address) : !listsAddress(hops, address));
  };
}

/** Parsing an address costs as much as reading its line, so IPv4 is compared as a number, and the rest is cached. */
function createTrustCheck(proxies: readonly AddressRange[]): (address: string | undefined) => boolean {
  const ipv4 = proxies.flatMap(([base, bits]) =>
    "octets" in base ? { base: addressKey(base.toString()) as number, mask: bits && -1 << (32 - bits) } : [],
  );
  const byFirstOctet = Array.from({ length: 256 }, (_, octet) =>
    ipv4.filter(({ base, mask }) => (((octet << 24) ^ base) & mask) >>> 24 === 0),
  );
  const known = new Map<string, boolean>();
  return (address = "") => {
    const key = addressKey(address);
    if (typeof key === "number")
      return byFirstOctet[key >>> 24]!.some(({ base, mask }) => ((key ^ base) & mask) === 0);
    let isTrusted = known.get(key);
    if (isTrusted === undefined) {
      isTrusted = isTrustedProxy(address, proxies);
      if (known.size >= MAX_KNOWN_ADDRESSES) known.clear();
      if (key.length <= MAX_ADDRESS_LENGTH) known.set(copyString(key), isTrusted);
    }
    return isTrusted;
  };
}

function createClient(ip: string | undefined, forwarded: boolean): LoggedClient {
  return { key: ip === undefined || ip.length > MAX_ADDRESS_LENGTH ? "" : addressKey(ip), forwarded };
}
