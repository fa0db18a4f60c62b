import type { Database } from "./database.ts";
import { hostFromKey, hostKey, hostKeyRange } from "./schema.ts";

const PAGE_SIZE = 5000;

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
}

/** In milliseconds. Both ends are included. */
export interface Period {
  from: number;
  to: number;
}

/** Yields the requests to `host` on any port, or to all hosts if it is omitted. Oldest first, a page at a time. */
export async function* readRequests(
  database: Database,
  { from, to }: Period,
  host?: string,
): AsyncGenerator<{ host: string; request: RecordedRequest }[]> {
  let cursor = { time: from, id: 0 };
  for (;;) {
    const rows = await database.read(({ db }) =>
      db
        .selectFrom("botseal_requests")
        .selectAll()
        .$if(host !== undefined, (query) => query.where("host_key", "=", hostKey(host!)))
        // The time index does not include the id, so it needs a separate bound on the time.
        .where("time", ">=", cursor.time)
        .where(({ eb, refTuple, tuple }) => eb(refTuple("time", "id"), ">", tuple(cursor.time, cursor.id)))
        .where("time", "<=", to)
        .orderBy("time")
        .orderBy("id")
        .limit(PAGE_SIZE)
        .execute(),
    );
    if (rows.length === 0) return;
    yield rows.map(
      ({
        host_key: key,
        time,
        method,
        url,
        status,
        bytes,
        ended,
        complete,
        kind,
        failure,
        caller,
        override,
      }) => ({
        host: host ?? hostFromKey(key),
        request: {
          time: new Date(time).toISOString(),
          method,
          url,
          status,
          bytes,
          ended: ended === null ? null : new Date(ended).toISOString(),
          complete: complete === 1,
          kind,
          failure,
          callerId: caller,
          override: override === 1,
        },
      }),
    );
    cursor = rows.at(-1)!;
  }
}

/** Yields one host's requests, as `botseal history` prints them. */
export async function* readHistory(
  database: Database,
  host: string,
  period: Period,
): AsyncGenerator<RecordedRequest[]> {
  for await (const page of readRequests(database, period, host)) yield page.map(({ request }) => request);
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
