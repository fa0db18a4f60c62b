// The most requests that a domain got in one minute of a day. Triggers follow the requests that crawlers add. When a
// request is deleted or added out of order, they mark that day's peak as unknown, and it is counted from the record.
import type { RawBuilder } from "kysely";
import type { Connection } from "./connection.ts";
import type { Database } from "./database.ts";
import { inPages } from "./pages.ts";
import { domainKeyOf, type Tables } from "./schema.ts";
import { DAY_MS, type Days } from "./totals.ts";

const DOMAINS_PER_QUERY = 200;

type PeakRow = Tables["botseal_peaks"] & { peak: number };
/** One day's domains, each with the keys of its hosts. */
type DomainsOfDay = { day: number; domains: [domainKey: string, hostKeys: string[]][] };

/** By the key of the domain, and by caller. A caller's peak is its highest to any one domain. */
export interface Peaks {
  domains: Map<string, number>;
  callers: Map<string, number>;
}

/** With `caller`, only that caller's requests count. */
export function readPeaks(database: Database, { first, last }: Days, caller?: string): Promise<Peaks> {
  return database.read(async (session) => {
    const { db, sql } = session;
    const peaks: Peaks = { domains: new Map(), callers: new Map() };
    const raise = (map: Map<string, number>, key: string, peak: number | null): unknown =>
      map.set(key, Math.max(map.get(key) ?? 0, peak ?? 0));
    // With `+ 0` the table is read in the order of its key, which is quicker than by the index of days.
    const inDays = db
      .selectFrom("botseal_peaks")
      .where(sql<boolean>`day + 0 between ${sql.lit(first)} and ${sql.lit(last)}`);
    const highest = sql<number | null>`max(peak)`.as("peak");

    const ofDomains = inDays.where("caller", "=", caller ?? "").groupBy("domain_key");
    for (const row of await ofDomains.select(["domain_key", highest]).execute())
      raise(peaks.domains, row.domain_key, row.peak);
    const ofCallers = inDays.where("caller", caller ? "=" : ">", caller ?? "").groupBy("caller");
    for (const row of await ofCallers.select(["caller", highest]).execute())
      raise(peaks.callers, row.caller, row.peak);

    for (const unknown of await unknownPeaks(session, { first, last })) {
      for (const row of await countPeaks(session, unknown)) {
        if (row.caller === (caller ?? "")) raise(peaks.domains, row.domain_key, row.peak);
        if (row.caller !== "") raise(peaks.callers, row.caller, row.peak);
      }
    }
    return peaks;
  });
}

/** Counts and stores the peaks that are unknown, so that no report has to. */
export async function repairPeaks(
  { read, write }: Pick<Database, "read" | "write">,
  days: Days,
): Promise<void> {
  for (const page of await read((session) => unknownPeaks(session, days))) {
    await write(async (session) => {
      const { db, sql, engine } = session;
      // No request may be added between the count and its storing. Every trigger writes the totals first.
      if (engine.name === "postgres") await sql`lock table botseal_totals in exclusive mode`.execute(db);
      await db
        .deleteFrom("botseal_peaks")
        .where("day", "=", page.day)
        .where(
          "domain_key",
          "in",
          page.domains.map(([key]) => key),
        )
        .execute();
      await storePeaks(session, page);
    });
  }
}

/** Counts every peak of a record that has none yet. */
export async function fillPeaks(connection: Connection): Promise<void> {
  const days = await connection.db.selectFrom("botseal_totals").select("day").distinct().execute();
  for (const { day } of days) {
    for (const domains of inPages([...(await hostsByDomain(connection, day))], DOMAINS_PER_QUERY))
      await storePeaks(connection, { day, domains });
  }
}

async function unknownPeaks(connection: Connection, { first, last }: Days): Promise<DomainsOfDay[]> {
  const { rows } = await connection.sql<{ day: number; domain_key: string }>`
    select distinct day, domain_key from botseal_peaks
    where peak is null and day between ${first} and ${last}`.execute(connection.db);
  const pages: DomainsOfDay[] = [];
  for (const day of new Set(rows.map((row) => row.day))) {
    const keys = rows.filter((row) => row.day === day).map((row) => row.domain_key);
    for (const page of inPages(keys, DOMAINS_PER_QUERY)) {
      const hosts = await hostsByDomain(connection, day, page);
      pages.push({ day, domains: page.map((key) => [key, hosts.get(key) ?? [key]]) });
    }
  }
  return pages;
}

/** The hosts that got requests on that day: all of them, or those under `domainKeys`. */
async function hostsByDomain(
  { db, sql }: Connection,
  day: number,
  domainKeys?: string[],
): Promise<Map<string, string[]>> {
  const ranges = domainKeys?.map((key) => sql`(${key}, ${`${key.slice(0, -1)}/`})`);
  const { rows } = await (
    ranges
      ? sql<{ host_key: string }>`
          with span (low, high) as (values ${sql.join(ranges)})
          select distinct host_key from span cross join botseal_totals
          where host_key >= low and host_key < high and day = ${day}`
      : sql<{ host_key: string }>`select distinct host_key from botseal_totals where day = ${day}`
  ).execute(db);
  const hosts = new Map<string, string[]>();
  for (const { host_key: key } of rows) {
    const domain = domainKeyOf(key);
    if (hosts.has(domain)) hosts.get(domain)!.push(key);
    else hosts.set(domain, [key]);
  }
  return hosts;
}

/** `minute` is the one after the last that was counted, so that a later request in that last one is out of order. */
function peaksQuery({ sql, engine }: Connection, { day, domains }: DomainsOfDay): RawBuilder<PeakRow> {
  const hosts = JSON.stringify(
    Object.fromEntries(domains.flatMap(([domain, keys]) => keys.map((key) => [key, domain]))),
  );
  // One domain can have more hosts than a statement can have parameters.
  const pairs =
    engine.name === "sqlite" ? sql`json_each(${hosts})` : sql`json_each_text(cast(${hosts} as json))`;
  return sql<PeakRow>`
    with counted as (
      select substr(coalesce(caller, ''), 1, 200) as caller, host.value as domain_key, time / 60000 as minute,
        count(*) as requests
      from ${pairs} as host cross join botseal_requests
      where host_key = host.key and time >= ${day * DAY_MS} and time < ${(day + 1) * DAY_MS}
      group by 1, 2, 3
    )
    select caller, domain_key, ${sql.lit(day)} as day, max(minute) + 1 as minute, 0 as requests, max(requests) as peak
    from (
      select * from counted where caller <> ''
      union all
      select '', domain_key, minute, cast(sum(requests) as bigint) from counted group by domain_key, minute
    ) as part
    group by caller, domain_key`;
}

async function countPeaks(connection: Connection, page: DomainsOfDay): Promise<PeakRow[]> {
  return (await peaksQuery(connection, page).execute(connection.db)).rows;
}

async function storePeaks(connection: Connection, page: DomainsOfDay): Promise<void> {
  await connection.sql`insert into botseal_peaks ${peaksQuery(connection, page)}`.execute(connection.db);
}
