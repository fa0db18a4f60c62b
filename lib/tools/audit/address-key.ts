import ipaddr from "ipaddr.js";
import { type Address, parseAddress } from "../../protocol/http/address.ts";

/**
 * An IPv4 address as a 32-bit number, which a Map finds several times faster than a string. Any other address
 * stays a string.
 */
export type AddressKey = number | string;

const [ZERO, DOT] = ["0".charCodeAt(0), ".".charCodeAt(0)];

export function addressKey(text: string): AddressKey {
  let key = 0;
  let octet = -1;
  let dots = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === DOT && octet >= 0) {
      key = (key << 8) | octet;
      octet = -1;
      dots++;
      continue;
    }
    const digit = code - ZERO;
    // An octet with a leading zero is not valid.
    if (digit < 0 || digit > 9 || octet === 0) return text;
    octet = octet < 0 ? digit : 10 * octet + digit;
    if (octet > 255) return text;
  }
  return dots === 3 && octet >= 0 ? (key << 8) | octet : text;
}

export function addressText(key: AddressKey): string {
  if (typeof key === "string") return key;
  return `${key >>> 24}.${(key >> 16) & 255}.${(key >> 8) & 255}.${key & 255}`;
}

export function addressOf(key: AddressKey): Address | undefined {
  if (typeof key === "string") return parseAddress(key);
  return new ipaddr.IPv4([key >>> 24, (key >> 16) & 255, (key >> 8) & 255, key & 255]);
}

/** The first address of its /24 or /48. */
export function networkOf(key: AddressKey): AddressKey | undefined {
  if (typeof key === "number") return key & ~255;
  const address = parseAddress(key);
  if (!address) return undefined;
  if ("octets" in address) return networkOf(addressKey(address.toString()));
  const prefix = address.parts.slice(0, 3).map((part) => part.toString(16));
  return `${prefix.join(":")}::`;
}

/** Spreads addresses evenly over the numbers below 2³². */
export function hashAddress(key: AddressKey): number {
  if (typeof key === "number") return mix(key);
  let state = 0;
  for (let index = 0; index < key.length; index++) state = (Math.imul(state, 31) + key.charCodeAt(index)) | 0;
  return mix(state);
}

/** MurmurHash3's last step. */
function mix(number: number): number {
  const once = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
