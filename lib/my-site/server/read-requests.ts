import type { SiteRequest } from "../activity.ts";
import { readOwnedHosts, type RecordReader, REQUEST_COLUMNS, toSiteRequest } from "./record-reader.ts";

const ROWS_PER_PAGE = 1000;

/** Yields every request on record, by host and then oldest first, a page at a time. */
export async function* readSiteRequests(reader: RecordReader): AsyncGenerator<SiteRequest[]> {
  for await (const hosts of readOwnedHosts(reader)) {
    for (const { key } of hosts) yield* readHostRequests(reader, key);
  }
}

async function* readHostRequests(reader: RecordReader, key: string): AsyncGenerator<SiteRequest[]> {
  let cursor = { time: reader.since, id: 0 };
  for (;;) {
    const rows = await reader.read(({ db, sql }) =>
      db
        .selectFrom("botseal_requests")
        .select(REQUEST_COLUMNS)
        .where("host_key", "=", key)
        .where(sql<boolean>`(time, id) > (${cursor.time}, ${cursor.id})`)
        .orderBy("time")
        .orderBy("id")
        .limit(ROWS_PER_PAGE)
        .execute(),
    );
    yield rows.map(toSiteRequest);
    if (rows.length < ROWS_PER_PAGE) return;
    cursor = rows.at(-1)!;
  }
}
