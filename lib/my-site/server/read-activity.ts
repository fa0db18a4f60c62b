// Sums an owner's requests from the daily totals, so that the cost does not grow with the number of requests.
import { readGaps } from "../../database/gaps.ts";
import type { Tables } from "../../database/schema.ts";
import { dateOf, DAY_MS, dayOf } from "../../database/totals.ts";
import type { DailyTotals, SiteActivity, SiteRequest } from "../activity.ts";
import { readOwnedHosts, type RecordReader, REQUEST_COLUMNS, toSiteRequest } from "./record-reader.ts";

const MAX_LATEST_REQUESTS = 50;

type Sum = Pick<Tables["botseal_totals"], "day" | "kind" | "status" | "requests" | "bytes">;

export async function readActivity(reader: RecordReader): Promise<SiteActivity> {
  const days = new Map<number, DailyTotals>();
  const statuses = new Map<string, SiteActivity["statuses"][number]>();
  let recentHosts: { key: string; latest: number }[] = [];

  for await (const hosts of readOwnedHosts(reader)) {
    for (const { day, kind, status, requests, bytes } of await readSums(
      reader,
      hosts.map(({ key }) => key),
    )) {
      const sum = days.get(day) ?? { requests: 0, bytes: 0 };
      days.set(day, { date: dateOf(day), requests: sum.requests + requests, bytes: sum.bytes + bytes });
      const outcome = `${kind} ${status}`;
      statuses.set(outcome, {
        kind,
        status: status || null,
        requests: (statuses.get(outcome)?.requests ?? 0) + requests,
      });
    }
    recentHosts = [...recentHosts, ...hosts]
      .sort((one, other) => other.latest - one.latest)
      .slice(0, MAX_LATEST_REQUESTS);
  }
  return {
    days: [...days.values()].sort((one, other) => one.date.localeCompare(other.date)),
    statuses: [...statuses.values()].sort((one, other) => other.requests - one.requests),
    requests: await readLatestRequests(
      reader,
      recentHosts.map(({ key }) => key),
    ),
    gaps: await readGaps(reader, { from: reader.since, to: Number.MAX_SAFE_INTEGER }),
  };
}

/** The first day's totals still hold the requests that have expired since the last pruning, so those are taken off. */
function readSums({ read, since }: RecordReader, keys: string[]): Promise<Sum[]> {
  const firstDay = dayOf(since);
  return read(async ({ db, sql }) => {
    const isOwned = sql`host_key in (${sql.join(keys)})`;
    const { rows } = await sql<Sum>`
      select day, kind, status, cast(sum(requests) as bigint) as requests, cast(sum(bytes) as bigint) as bytes
      from (
        select day, kind, status, requests, bytes from botseal_totals where ${isOwned} and day >= ${firstDay}
        union all
        select ${sql.lit(firstDay)}, kind, coalesce(status, 0), -count(*), -coalesce(sum(bytes), 0)
        from botseal_requests where ${isOwned} and time >= ${firstDay * DAY_MS} and time < ${since}
        group by kind, status
      ) as part
      group by day, kind, status having sum(requests) > 0`.execute(db);
    return rows;
  });
}

async function readLatestRequests({ read, since }: RecordReader, keys: string[]): Promise<SiteRequest[]> {
  const rows = [];
  for (const key of keys) {
    const ofHost = await read(({ db }) =>
      db
        .selectFrom("botseal_requests")
        .select(REQUEST_COLUMNS)
        .where("host_key", "=", key)
        .where("time", ">=", since)
        .orderBy("time", "desc")
        .orderBy("id", "desc")
        .limit(MAX_LATEST_REQUESTS)
        .execute(),
    );
    rows.push(...ofHost);
  }
  rows.sort((one, other) => other.time - one.time || other.id - one.id);
  return rows.slice(0, MAX_LATEST_REQUESTS).map(toSiteRequest);
}
