import type { RawBuilder, Selectable } from "kysely";
import { parseAddress } from "../protocol/http/address.ts";
import type { Session } from "./connection.ts";
import type { Database } from "./database.ts";
import { hostFromKey, hostKey, hostKeyRange, type Tables } from "./schema.ts";
import { DAY_MS } from "./totals.ts";

const PAGE_SIZE = 5000;
/** With more, it is quicker to read all hosts' requests in the order of their times. */
const MAX_LISTED_HOSTS = 500;

export interface RecordedRequest {
  /** ISO 8601, to the millisecond. */
  time: string;
  method: string;
  /** Without its query. */
  url: string;
  /** Null when no response was recorded. */
  status: number | null;
  /** Of the body as the site sent it, so before it was decompressed. */
  bytes: number | null;
  /** When the last byte arrived or the request failed, if that was recorded. */
  ended: string | null;
  /** Whether the whole body is known to have arrived, so that `bytes` is its exact size. */
  complete: boolean;
  kind: "sent" | "signed";
  failure: string | null;
  callerId: string | null;
  override: boolean;
  /** The site's IP address, if it is known. */
  address: string | null;
  /** Null if the request went unsigned. */
  keyId: string | null;
  /** The machine and the process that sent it. */
  worker: string | null;
}

/** In milliseconds. Both ends are included. */
export interface Period {
  from: number;
  to: number;
}

export interface RequestFilter {
  /** On any port. An IP address also finds the names that led to it. */
  host?: string | undefined;
  subdomains?: boolean | undefined;
  caller?: string | undefined;
  /** Both ends are included. */
  statuses?: { from: number; to: number } | undefined;
}

/** Yields the requests that pass the filter, oldest first, a page at a time. */
export async function* readRequests(
  database: Database,
  { from, to }: Period,
  filter: RequestFilter = {},
): AsyncGenerator<{ host: string; request: RecordedRequest }[]> {
  const { host, subdomains, caller, statuses } = filter;
  const hosts = host && subdomains ? await recordedSubdomains(database, host, MAX_LISTED_HOSTS + 1) : [];
  // One day at a time, since a query that finds little in a large record could outlast PostgreSQL's connection.
  for (
    let start = await nextTime(database, from);
    start <= to;
    start = await nextTime(database, start + DAY_MS)
  ) {
    let cursor = { time: start, id: 0 };
    for (;;) {
      const rows = await database.read((session) =>
        session.db
          .selectFrom("botseal_requests")
          .selectAll()
          .$if(host !== undefined, (query) => query.where(isAtSite(session, host!, hosts)))
          .$if(caller !== undefined, (query) => query.where("caller", "=", caller!))
          .$if(statuses !== undefined, (query) =>
            query.where((eb) => eb.between("status", statuses!.from, statuses!.to)),
          )
          // The time index does not include the id, so it needs a separate bound on the time.
          .where("time", ">=", cursor.time)
          .where(({ eb, refTuple, tuple }) => eb(refTuple("time", "id"), ">", tuple(cursor.time, cursor.id)))
          .where("time", "<=", Math.min(to, start + DAY_MS - 1))
          .orderBy("time")
          .orderBy("id")
          .limit(PAGE_SIZE)
          .execute(),
      );
      if (rows.length > 0)
        yield rows.map((row) => ({ host: hostFromKey(row.host_key), request: toRequest(row) }));
      if (rows.length < PAGE_SIZE) break;
      cursor = rows.at(-1)!;
    }
  }
}

/** The time of the first request to any host from `from` on. */
async function nextTime(database: Database, from: number): Promise<number> {
  const { time } = await database.read(({ db, sql }) =>
    db
      .selectFrom("botseal_requests")
      .select(sql<number | null>`min(time)`.as("time"))
      .where("time", ">=", from)
      .executeTakeFirstOrThrow(),
  );
  return time ?? Infinity;
}

function isAtSite({ sql }: Session, host: string, subdomains: string[]): RawBuilder<boolean> {
  const address = parseAddress(host)?.toString();
  if (address) return sql`(address = ${address} or host_key = ${hostKey(host)})`;
  if (subdomains.length <= MAX_LISTED_HOSTS)
    return sql`host_key in (${sql.join([host, ...subdomains].map(hostKey))})`;
  const { from, to } = hostKeyRange(host);
  // `||` keeps the index of hosts out of use.
  return sql`host_key || '' >= ${from} and host_key || '' < ${to}`;
}

function toRequest(row: Selectable<Tables["botseal_requests"]>): RecordedRequest {
  const { time, method, url, status, bytes, ended, complete, kind, failure, override, address, worker } = row;
  return {
    time: new Date(time).toISOString(),
    method,
    url,
    status,
    bytes,
    ended: ended === null ? null : new Date(ended).toISOString(),
    complete: complete === 1,
    kind,
    failure,
    callerId: row.caller,
    override: override === 1,
    address,
    keyId: row.key_id,
    worker,
  };
}

/** Yields one site's requests, as `botseal history` prints them. */
export async function* readHistory(
  database: Database,
  host: string,
  period: Period,
  filter: Omit<RequestFilter, "host"> = {},
): AsyncGenerator<RecordedRequest[]> {
  for await (const page of readRequests(database, period, { ...filter, host }))
    yield page.map(({ request }) => request);
}

/** Returns up to `limit` subdomains that have recorded requests. Each costs one index lookup. */
export async function recordedSubdomains(
  database: Database,
  domain: string,
  limit: number,
): Promise<string[]> {
  const { from, to } = hostKeyRange(domain);
  const keys: string[] = [];
  while (keys.length < limit) {
    const next = await database.read(({ db }) =>
      db
        .selectFrom("botseal_requests")
        .select("host_key")
        .where("host_key", ">", keys.at(-1) ?? from)
        .where("host_key", "<", to)
        .orderBy("host_key")
        .limit(1)
        .executeTakeFirst(),
    );
    if (!next) break;
    keys.push(next.host_key);
  }
  return keys.map(hostFromKey);
}

/** The ids of the callers that have requests or refusals on record. */
export async function recordedCallers(database: Database): Promise<string[]> {
  const { rows } = await database.read(({ db, sql }) =>
    sql<{
      caller: string;
    }>`select caller from botseal_totals union select caller from botseal_refusals`.execute(db),
  );
  return rows
    .map(({ caller }) => caller)
    .filter(Boolean)
    .sort();
}

/** Whether Botseal 0.2 recorded any request of this period. Those are the oldest, and name no worker. */
export async function hasFormat1Requests(database: Database, { from, to }: Period): Promise<boolean> {
  const oldest = await database.read(({ db }) =>
    db
      .selectFrom("botseal_requests")
      .select("worker")
      .where("time", ">=", from)
      .where("time", "<=", to)
      .orderBy("time")
      .limit(1)
      .executeTakeFirst(),
  );
  return oldest?.worker === null;
}
