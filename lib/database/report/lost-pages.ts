// The pages that callers asked for and did not get: turned away, failed, or refused by the bot itself.
import { getOrCreate } from "../../base/maps.ts";
import { DEFAULT_MAX_REQUEST_SECONDS } from "../../bot/client/limits.ts";
import { ROBOTS_PATH } from "../../protocol/constants.ts";
import { BLOCKING_STATUSES } from "../../tools/crawl-report/outcomes.ts";
import type { LostPage } from "../../tools/crawl-report/types.ts";
import type { Session } from "../connection.ts";
import type { Database } from "../database.ts";
import { inPages } from "../pages.ts";
import { DAY_MS } from "../totals.ts";
import { covers, inScope, type ReportScope } from "./scope.ts";

const URLS_PER_QUERY = 10_000;
const IS_BAD_STATUS = `(status >= 500 or status in (${BLOCKING_STATUSES.join(", ")}))`;

type Loss = Pick<LostPage, "url" | "reason" | "count"> & { caller: string; time: number };

/** Yields one host's lost pages at a time, each host's oldest first. */
export async function* readLostPages(database: Database, scope: ReportScope): AsyncGenerator<LostPage[]> {
  const keys = await database.read(async (session) => {
    const { db, sql } = session;
    const { rows } = await sql<{ host_key: string }>`
      select host_key from botseal_totals
      where ${inScope(session, scope)} and kind = 'sent' and (status = 0 or failure <> '' or ${sql.raw(IS_BAD_STATUS)})
      union select host_key from botseal_refusals where ${inScope(session, scope)} order by 1`.execute(db);
    return rows.map((row) => row.host_key).filter((key) => covers(scope, key));
  });
  const refused = await database.read((session) => readRefused(session, scope));

  for (const key of keys) {
    const pages = await database.read(async (session) => {
      const losses = [...(await readFailed(session, scope, key)), ...(refused.get(key) ?? [])];
      return withLaterFetches(
        session,
        key,
        losses.sort((one, other) => one.time - other.time),
      );
    });
    if (pages.length > 0) yield pages;
  }
}

/** How many refusals were counted after the day's room for their URLs was used up. */
export function countUnlistedRefusals(database: Database, scope: ReportScope): Promise<number> {
  return database.read(async (session) => {
    const { db, sql } = session;
    const { rows } = await sql<{ host_key: string; unlisted: number }>`
      select host_key, cast(sum(refusals) as bigint) as unlisted from (
        select host_key, refusals from botseal_refusals where ${inScope(session, scope)}
        union all select host_key, -refusals from botseal_refused_urls where ${inScope(session, scope)}
      ) as part group by host_key`.execute(db);
    return rows.reduce((sum, row) => sum + (covers(scope, row.host_key) ? row.unlisted : 0), 0);
  });
}

async function readRefused(session: Session, scope: ReportScope): Promise<Map<string, Loss[]>> {
  const { rows } = await session.sql<Loss & { host_key: string }>`
    select host_key, url, caller, code as reason, cast(sum(refusals) as bigint) as count, max(time) as time
    from botseal_refused_urls where ${inScope(session, scope)} group by 1, 2, 3, 4`.execute(session.db);
  const byHost = new Map<string, Loss[]>();
  for (const row of rows) getOrCreate(byHost, row.host_key, () => []).push(row);
  return byHost;
}

async function readFailed({ db, sql, engine }: Session, scope: ReportScope, key: string): Promise<Loss[]> {
  const isBadStatus = sql.raw(IS_BAD_STATUS);
  // A request with no end on record is under way, or its crawler was killed.
  const isAbandoned = sql`status is null and time < ${engine.now} - ${sql.lit(DEFAULT_MAX_REQUEST_SECONDS * 1000)}`;
  const { rows } = await sql<Loss>`
    select url, coalesce(caller, '') as caller,
      case when ${isBadStatus} then cast(status as text) else coalesce(failure, 'no-answer') end as reason,
      count(*) as count, max(time) as time
    from botseal_requests
    where host_key = ${key} and time >= ${scope.first * DAY_MS} and time < ${(scope.last + 1) * DAY_MS}
      ${scope.caller === undefined ? sql`` : sql`and caller = ${scope.caller}`}
      and kind = 'sent' and (${isBadStatus} or failure is not null or ${isAbandoned})
    group by 1, 2, 3`.execute(db);
  // The pages that the bot's own request for robots.txt held up are among the refusals.
  return rows.filter(({ url, caller }) => caller !== "" || URL.parse(url)?.pathname !== ROBOTS_PATH);
}

/** `losses` are oldest first. */
async function withLaterFetches({ db, sql }: Session, key: string, losses: Loss[]): Promise<LostPage[]> {
  const fetched = new Map<string, number>();
  for (const page of inPages(losses, URLS_PER_QUERY)) {
    const { rows } = await sql<Pick<Loss, "url" | "caller" | "time">>`
      select url, coalesce(caller, '') as caller, max(time) as time from botseal_requests
      where host_key = ${key} and time > ${page[0]!.time} and status < 400 and failure is null
        and url in (${sql.join(page.map(({ url }) => url))})
      group by 1, 2`.execute(db);
    for (const { url, caller, time } of rows) fetched.set(`${url} ${caller}`, time);
  }
  return losses.map(({ url, caller, reason, count, time }) => {
    const fetchedAt = fetched.get(`${url} ${caller}`) ?? 0;
    return {
      url,
      callerId: caller || null,
      reason,
      count,
      time: new Date(time).toISOString(),
      fetchedAt: fetchedAt > time ? new Date(fetchedAt).toISOString() : null,
    };
  });
}
