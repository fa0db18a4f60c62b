// lru-cache's `fetch` is not used: it aborts a load when its entry is evicted, and hides how many loads are in flight.
import { LRUCache } from "lru-cache";
import type { Clock } from "./time.ts";

export interface CacheEntry<Value> {
  value: Value;
  /** In milliseconds, by the cache's clock. A stale value stays until it is evicted. */
  freshUntil: number;
}

/** Receives the value that it will replace. If it rejects, so does every waiting caller, and the cache is unchanged. */
export type CacheLoader<Value> = (previous: Value | undefined) => Promise<CacheEntry<Value>>;

export interface CacheSettings<Value> {
  clock: Clock;
  /** The maximum total size of each partition. The least recently used values are evicted first. */
  capacity: number;
  /** A whole number, from 1. By default every value counts as 1. */
  sizeOf?: (value: Value) => number;
  /** A value evicts only values in the same partition. By default there is one partition. */
  partitionOf?: (value: Value) => string;
  /** Keys that are never evicted. */
  reserved?: ReadonlySet<string>;
  /** New callers do not join a load that is older than this. By default there is no limit. */
  abandonAfterMs?: number;
}

export interface Cache<Value> {
  /** The fresh value, or else the result of `refresh`. */
  get(key: string, load: CacheLoader<Value>): Promise<Value>;
  /** Joins the load in flight for this key, or else starts one, however fresh the value is. */
  refresh(key: string, load: CacheLoader<Value>): Promise<Value>;
  /** Returns the entry, fresh or stale, without loading. */
  peek(key: string): CacheEntry<Value> | undefined;
  /** Returns the entry if it is fresh, without loading. */
  peekFresh(key: string): CacheEntry<Value> | undefined;
  /** Whether `refresh` would join a load in flight instead of starting one. */
  isLoading(key: string): boolean;
  loadsInFlight(): number;
  /** Callers that wait for a load in flight still get its result, but the cache does not store it. */
  abandonLoads(): void;
}

/** A bounded cache in which concurrent callers for one key share one load. */
export function createCache<Value>({
  clock,
  capacity,
  sizeOf = () => 1,
  partitionOf = () => "",
  reserved,
  abandonAfterMs = Infinity,
}: CacheSettings<Value>): Cache<Value> {
  const reservedEntries = new Map<string, CacheEntry<Value>>();
  const partitions = new Map<string, LRUCache<string, CacheEntry<Value>>>();
  const loads = new Map<string, { result: Promise<Value>; startedAt: number }>();

  function peek(key: string): CacheEntry<Value> | undefined {
    if (reservedEntries.has(key)) return reservedEntries.get(key);
    for (const partition of partitions.values()) {
      const entry = partition.get(key);
      if (entry) return entry;
    }
    return undefined;
  }

  function peekFresh(key: string): CacheEntry<Value> | undefined {
    const entry = peek(key);
    return entry && clock() < entry.freshUntil ? entry : undefined;
  }

  function store(key: string, entry: CacheEntry<Value>): void {
    if (reserved?.has(key)) {
      reservedEntries.set(key, entry);
      return;
    }
    for (const partition of partitions.values()) partition.delete(key);
    const name = partitionOf(entry.value);
    const partition = partitions.get(name) ?? new LRUCache<string, CacheEntry<Value>>({ maxSize: capacity });
    partitions.set(name, partition);
    partition.set(key, entry, { size: sizeOf(entry.value) });
  }

  function pendingLoad(key: string): Promise<Value> | undefined {
    const load = loads.get(key);
    return load && clock() - load.startedAt <= abandonAfterMs ? load.result : undefined;
  }

  function startLoad(key: string, load: CacheLoader<Value>): Promise<Value> {
    const startedAt = clock();
    const isCurrent = (): boolean => loads.get(key)?.result === result;
    const result: Promise<Value> = load(peek(key)?.value)
      .then((entry) => {
        if (isCurrent()) store(key, entry);
        return entry.value;
      })
      .finally(() => {
        if (isCurrent()) loads.delete(key);
      });
    loads.set(key, { result, startedAt });
    return result;
  }

  function refresh(key: string, load: CacheLoader<Value>): Promise<Value> {
    return pendingLoad(key) ?? startLoad(key, load);
  }

  return {
    async get(key, load) {
      const entry = peekFresh(key);
      return entry ? entry.value : refresh(key, load);
    },
    refresh,
    peek,
    peekFresh,
    isLoading: (key) => pendingLoad(key) !== undefined,
    loadsInFlight: () => loads.size,
    abandonLoads: () => loads.clear(),
  };
}
