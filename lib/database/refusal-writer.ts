import type { NewRefusal } from "../bot/fleet/store.ts";
import { hostOf } from "../protocol/http/host.ts";
import type { Database } from "./database.ts";
import {
  addRefusals,
  MAX_COUNTS_PER_DAY,
  MAX_URLS_PER_DAY,
  type RefusalCount,
  type RefusedUrl,
} from "./refusals.ts";
import { hostKey, storedCaller } from "./schema.ts";

/** A flood costs five transactions a second. */
const PAUSE_MS = 200;
const RETRY_MS = 1000;
/** A URL is part of its row's key, and PostgreSQL cannot index very long values. */
const MAX_URL_LENGTH = 1000;

export interface RefusalWriter {
  add(refusal: NewRefusal): void;
  /** Resolves when all that was added is committed, or has failed. */
  drain(): Promise<void>;
}

/** Sums refusals in memory and writes them in the background. They keep a process alive, except during an outage. */
export function createRefusalWriter(database: Database): RefusalWriter {
  const counts = new Map<string, RefusalCount>();
  const urls = new Map<string, RefusedUrl>();
  let flushing: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let flushedAt = -Infinity;
  let isOutage = false;

  function addCount(count: RefusalCount): void {
    if (!addTo(counts, count, MAX_COUNTS_PER_DAY)) addTo(counts, { ...count, host_key: "", caller: "" });
  }

  function schedule(): void {
    if (timer || flushing || counts.size === 0) return;
    if (isOutage) timer = setTimeout(startFlush, RETRY_MS).unref();
    else timer = setTimeout(startFlush, Math.max(0, flushedAt + PAUSE_MS - performance.now()));
  }

  function startFlush(): void {
    timer = undefined;
    flushing = flush().then(() => {
      flushing = undefined;
      flushedAt = performance.now();
      schedule();
    });
  }

  async function flush(): Promise<void> {
    const [newCounts, newUrls] = [[...counts.values()], [...urls.values()]];
    counts.clear();
    urls.clear();
    try {
      await database.write((session) => addRefusals(session, newCounts, newUrls));
      isOutage = false;
    } catch {
      // Each request that meets the outage reports it to its caller.
      isOutage = true;
      newCounts.forEach(addCount);
      for (const url of newUrls) addTo(urls, url, MAX_URLS_PER_DAY);
    }
  }

  return {
    add({ url, callerId, code }) {
      const count = {
        host_key: hostKey(hostOf(url)),
        caller: storedCaller(callerId) ?? "",
        code,
        refusals: 1,
      };
      addTo(urls, { ...count, url: (url.origin + url.pathname).slice(0, MAX_URL_LENGTH) }, MAX_URLS_PER_DAY);
      addCount(count);
      if (code.startsWith("database-")) isOutage = true;
      schedule();
    },
    async drain() {
      await flushing;
      clearTimeout(timer);
      if (counts.size > 0) await flush();
    },
  };
}

/** Returns false if the row is new and there is no room for it. */
function addTo<Row extends RefusalCount & { url?: string }>(
  rows: Map<string, Row>,
  row: Row,
  limit = Infinity,
): boolean {
  const key = `${row.code}\n${row.host_key}\n${row.caller}\n${row.url}`;
  const known = rows.get(key);
  if (known) known.refusals += row.refusals;
  else if (rows.size < limit) rows.set(key, row);
  return rows.has(key);
}
