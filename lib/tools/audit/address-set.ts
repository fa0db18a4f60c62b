import { type AddressKey, hashAddress } from "./address-key.ts";

const MIN_SAMPLE = 8;

/**
 * Counts different addresses. It is exact until it is thinned. It then keeps only the addresses whose hash is small
 * enough, and estimates the whole from that sample.
 */
export class AddressSet {
  /** It may hold repeats. Removing them in bulk is several times faster than keeping thousands of Sets up to date. */
  #keys: AddressKey[] = [];
  #sampledShare = 1;
  /** Its size when it last had no repeats. */
  #distinct = 0;

  /** How many entries are in memory. */
  get size(): number {
    return this.#keys.length;
  }

  get isExact(): boolean {
    return this.#sampledShare === 1;
  }

  add(key: AddressKey): void {
    if (this.isExact || this.#isSampled(key)) this.#keys.push(key);
  }

  count(): number {
    this.removeRepeats();
    return Math.round(this.size / this.#sampledShare);
  }

  countAmong(others: ReadonlySet<AddressKey>): number {
    this.removeRepeats();
    return Math.round(this.#keys.filter((key) => others.has(key)).length / this.#sampledShare);
  }

  removeRepeats(): void {
    if (this.size !== this.#distinct) this.#keys = [...new Set(this.#keys)];
    this.#distinct = this.size;
  }

  thin(): void {
    if (this.size <= MIN_SAMPLE) return;
    this.#sampledShare /= 4;
    this.#keys = this.#keys.filter((key) => this.#isSampled(key));
    this.#distinct = 0;
  }

  #isSampled(key: AddressKey): boolean {
    return hashAddress(key) < this.#sampledShare * 2 ** 32;
  }
}

/**
 * Keeps the sets within about twice `limit` entries. They stay exact if they have at most `limit` different ones.
 * The least busy groups are thinned first, since the busiest are the ones that are reported.
 */
export function limitAddresses(
  groups: Iterable<{ requests: number; addresses: AddressSet }>,
  limit: number,
): void {
  const large = [...groups].filter(({ addresses }) => addresses.size > MIN_SAMPLE);
  const totalSize = (): number => large.reduce((sum, { addresses }) => sum + addresses.size, 0);
  if (totalSize() <= 2 * limit) return;
  for (const { addresses } of large) addresses.removeRepeats();
  let excess = totalSize() - limit;
  for (const { addresses } of large.sort((one, other) => one.requests - other.requests)) {
    if (excess <= 0) return;
    excess -= addresses.size;
    addresses.thin();
    excess += addresses.size;
  }
}
