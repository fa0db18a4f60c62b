/** Copies a substring, so that it does not keep the whole log chunk that it was sliced from in memory. */
export function copyString(text: string): string {
  // Joining allocates a new flat string, at a fraction of structuredClone's cost.
  return [text.slice(0, 1), text.slice(1)].join("");
}

export interface CounterEntry {
  readonly requests: number;
  /** An upper bound on the requests that this key had before it was last dropped. */
  maxUncounted: number;
}

/**
 * A Map with a limit on its size. It is exact until it fills up, and then keeps only the busiest keys. As in the
 * Space-Saving algorithm, a new key starts with the rank of the busiest dropped key, so a busy key that
 * appears late is not lost.
 */
export class TopCounter<Entry extends CounterEntry, Key extends string | number = string> {
  #entries = new Map<Key, Entry>();
  #maxDroppedRank = 0;
  #peakKeyCount = 0;
  readonly #capacity: number;
  readonly #onDrop: ((key: Key, entry: Entry) => void) | undefined;

  /** Without a capacity, it is its owner who calls `trimTo`. */
  constructor(capacity = Infinity, onDrop?: (key: Key, entry: Entry) => void) {
    this.#capacity = capacity;
    this.#onDrop = onDrop;
  }

  get size(): number {
    return this.#entries.size;
  }

  get isExact(): boolean {
    return this.#peakKeyCount === 0;
  }

  /** The number of distinct keys seen. It is a lower bound unless `isExact`. */
  get keyCount(): number {
    return Math.max(this.#peakKeyCount, this.size);
  }

  get(key: Key): Entry | undefined {
    return this.#entries.get(key);
  }

  /** A key that was sliced from a log must be copied with `copyString` first. */
  add(key: Key, entry: Entry): Entry {
    if (this.size >= this.#capacity) this.trimTo(this.#capacity / 4);
    entry.maxUncounted = this.#maxDroppedRank;
    this.#entries.set(key, entry);
    return entry;
  }

  trimTo(size: number): void {
    if (this.size <= size) return;
    this.#peakKeyCount = this.keyCount;
    const kept = new Set(largest(this.values(), size, rankOf));
    const entries = this.#entries;
    this.#entries = new Map();
    for (const [key, entry] of entries) {
      if (kept.has(entry)) this.#entries.set(key, entry);
      else {
        this.#maxDroppedRank = Math.max(this.#maxDroppedRank, rankOf(entry));
        this.#onDrop?.(key, entry);
      }
    }
  }

  values(): Iterable<Entry> {
    return this.#entries.values();
  }

  /** The busiest first, and then in the order of their keys. */
  ranked(count = Infinity): [Key, Entry][] {
    return first(
      this.#entries,
      count,
      (one, other) => other[1].requests - one[1].requests || (one[0] < other[0] ? -1 : 1),
    );
  }
}

/** The largest first. Among equals, the earliest. */
export function largest<Item>(items: Iterable<Item>, count: number, sizeOf: (item: Item) => number): Item[] {
  return first(items, count, (one, other) => sizeOf(other) - sizeOf(one));
}

/** The start of what a stable sort would give, without sorting the rest. */
export function first<Item>(
  items: Iterable<Item>,
  count: number,
  compare: (one: Item, other: Item) => number,
): Item[] {
  let kept: Item[] = [];
  let last: Item | undefined;
  for (const item of items) {
    if (last !== undefined && compare(item, last) >= 0) continue;
    if (kept.push(item) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

export function requestsOf({ requests }: { requests: number }): number {
  return requests;
}

function rankOf({ requests, maxUncounted }: CounterEntry): number {
  return requests + maxUncounted;
}

export function largestFirst<Key extends string>(counts: Map<Key, number>): Record<Key, number> {
  return Object.fromEntries([...counts].sort((one, other) => other[1] - one[1])) as Record<Key, number>;
}

const MAX_USER_AGENT_LENGTH = 300;

/** A truncated copy of a User-Agent, for the report. */
export function userAgentSample(userAgent: string): string {
  return copyString(userAgent.slice(0, MAX_USER_AGENT_LENGTH));
}
