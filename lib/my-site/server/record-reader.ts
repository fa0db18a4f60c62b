// Reads one owner's part of the record in small queries. SQLite blocks its thread for as long as each one runs.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Database } from "../../database/database.ts";
import { hostFromKey, hostKeyRange, type Tables } from "../../database/schema.ts";
import { type HostScope, ownerScopeCovers } from "../../exclusions/scope.ts";
import type { SiteRequest } from "../activity.ts";

const HOSTS_PER_QUERY = 100;

export const REQUEST_COLUMNS = [
  "id",
  "host_key",
  "time",
  "kind",
  "method",
  "url",
  "status",
  "bytes",
] as const;

export interface RecordReader {
  /** When the record begins, in milliseconds. Older rows may still await pruning. */
  since: number;
  /** The owner's host keys lie between these two, inclusive. So may others, under a nested public suffix. */
  keys: { first: string; last: string };
  owns(hostKey: string): boolean;
  /** Runs one query, and rejects instead if nobody waits for the result any more. */
  read: Database["read"];
}

/** All readers share it, so that the thread does other work between any two queries, however many owners are reading. */
let lastTurn: Promise<unknown> = Promise.resolve();

export function createRecordReader(
  database: Database,
  owned: HostScope,
  since: number,
  signal?: AbortSignal,
): RecordReader {
  const { from, to } = hostKeyRange(owned.host);
  return {
    since,
    keys: { first: from, last: owned.scope === "host" ? from : to },
    owns: (key) => ownerScopeCovers(owned, hostFromKey(key)),
    async read(work) {
      await (lastTurn = lastTurn.then(() => yieldToEventLoop()));
      signal?.throwIfAborted();
      return database.read(work);
    },
  };
}

/** Yields the owner's hosts that have any request, each with the time of its latest, a page at a time. */
export async function* readOwnedHosts(
  reader: RecordReader,
): AsyncGenerator<{ key: string; latest: number }[]> {
  for (let after: string | undefined, isLast = false; !isLast;) {
    const hosts = await reader.read(({ db, sql }) =>
      db
        .selectFrom("botseal_totals as total")
        .select([
          "host_key as key",
          sql<number>`(select max(time) from botseal_requests where host_key = total.host_key)`.as("latest"),
        ])
        .where("host_key", after === undefined ? ">=" : ">", after ?? reader.keys.first)
        .where("host_key", "<=", reader.keys.last)
        .groupBy("host_key")
        .orderBy("host_key")
        .limit(HOSTS_PER_QUERY)
        .execute(),
    );
    const owned = hosts.filter(({ key }) => reader.owns(key));
    if (owned.length > 0) yield owned;
    after = hosts.at(-1)?.key;
    isLast = hosts.length < HOSTS_PER_QUERY;
  }
}

export function toSiteRequest({
  time,
  kind,
  method,
  url,
  status,
  bytes,
}: Pick<Tables["botseal_requests"], keyof SiteRequest>): SiteRequest {
  return { time: new Date(time).toISOString(), kind, method, url, status, bytes };
}
