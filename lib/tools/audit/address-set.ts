import type { AddressKey } from "./address-key.ts";

const MIN_SAMPLE = 4;

/**
 * Counts different addresses. It is exact until it is shrunk. It then keeps only the addresses whose hash is small
 * enough, and estimates the whole from that sample.
 */
export class AddressSet {
  /** Most paths of a large site have one visitor, for whom a Set would be a waste. */
  #first: AddressKey | undefined;
  #keys: Set<AddressKey> | undefined;
  #sampledShare = 1;

  /** How many addresses are in memory. */
  get size(): number {
    return this.#keys?.size ?? (this.#first === undefined ? 0 : 1);
  }

  get isExact(): boolean {
    return this.#sampledShare === 1;
  }

  add(key: AddressKey): void {
    this.#first ??= key;
    if (key === this.#first || !this.#isSampled(key)) return;
    this.#keys ??= new Set([this.#first]);
    this.#keys.add(key);
  }

  /** How many of the addresses pass the test. */
  count(test: (key: AddressKey) => boolean = () => true): number {
    const keys = this.#keys ?? (this.#first === undefined ? [] : [this.#first]);
    return Math.round([...keys].filter(test).length / this.#sampledShare);
  }

  shrink(): void {
    if (!this.#keys || this.size <= MIN_SAMPLE) return;
    this.#sampledShare /= 4;
    this.#keys = new Set([...this.#keys].filter((key) => this.#isSampled(key)));
  }

  #isSampled(key: AddressKey): boolean {
    return this.isExact || hash(key) < this.#sampledShare * 2 ** 32;
  }
}

/** Shrinks the sets of the least busy groups, since the busiest are the ones that are reported. */
export function limitAddresses(
  groups: Iterable<{ requests: number; addresses: AddressSet }>,
  limit: number,
): void {
  const large = [...groups].filter(({ addresses }) => addresses.size > MIN_SAMPLE);
  let size = large.reduce((sum, { addresses }) => sum + addresses.size, 0);
  if (size <= limit) return;
  for (const { addresses } of large.sort((one, other) => one.requests - other.requests)) {
    size -= addresses.size;
    addresses.shrink();
    size += addresses.size;
    if (size <= 0.75 * limit) return;
  }
}

function hash(key: AddressKey): number {
  if (typeof key === "number") return mix(key);
  let state = 0;
  for (let index = 0; index < key.length; index++) state = mix(state ^ key.charCodeAt(index));
  return state;
}

/** MurmurHash3's last step. */
function mix(number: number): number {
  const once = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
