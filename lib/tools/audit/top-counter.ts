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
    const kept = new Set(largest([...this.values()], size, rankOf));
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
    const least = nthLargest([...this.values()].map(requestsOf), count);
    return [...this.#entries]
      .filter(([, { requests }]) => requests >= least)
      .sort(
        ([oneKey, one], [otherKey, other]) => other.requests - one.requests || (oneKey < otherKey ? -1 : 1),
      )
      .slice(0, count);
  }
}

/** The largest first. Among equals, the earliest. */
export function largest<Item>(items: readonly Item[], count: number, sizeOf: (item: Item) => number): Item[] {
  const least = nthLargest(items.map(sizeOf), count);
  return items
    .filter((item) => sizeOf(item) >= least)
    .sort((one, other) => sizeOf(other) - sizeOf(one))
    .slice(0, count);
}

/** Zero if there are too few numbers. Numbers sort quickly, so this is a threshold before a slower sort of objects. */
function nthLargest(numbers: number[], position: number): number {
  return new Float64Array(numbers).sort()[numbers.length - position] ?? 0;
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

/** Text in an object of its own, since objects are compared without being read. */
export interface Label {
  readonly text: string;
}

const NO_LABEL: Label = { text: "" };

/** Finds the label that more than half of the votes went to, if one did, without keeping the others (Boyer–Moore). */
export class MajorityVote {
  #label = NO_LABEL;
  #lead = 0;

  get text(): string {
    return this.#label.text;
  }

  add(label: Label, votes = 1): void {
    this.#lead += label === this.#label ? votes : -votes;
    if (this.#lead >= 0) return;
    this.#label = label;
    this.#lead = -this.#lead;
  }

  merge(other: MajorityVote): void {
    this.add(other.#label, other.#lead);
  }
}

const MAX_USER_AGENT_LENGTH = 300;

/** A truncated copy of a User-Agent, for the report. */
export function userAgentSample(userAgent: string): string {
  return copyString(userAgent.slice(0, MAX_USER_AGENT_LENGTH));
}
