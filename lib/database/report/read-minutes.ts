// One domain's requests by the minute, from the record itself.
import { getOrCreate, increment } from "../../base/maps.ts";
import { HOUR, isoTime, MINUTE } from "../../base/time.ts";
import type { DomainDetail } from "../../tools/crawl-report/types.ts";
import type { Database } from "../database.ts";
import { inPages } from "../pages.ts";
import { DAY_MS } from "../totals.ts";
import type { ReportScope } from "./scope.ts";

const HOSTS_PER_QUERY = 1000;
const MINUTE_MS = MINUTE * 1000;
const MAX_LISTED_REQUESTS = 60;

export interface Minutes extends Pick<
  DomainDetail,
  "firstRequest" | "lastRequest" | "overrides" | "signedOnly" | "hours" | "busiestMinute"
> {
  peak: number;
  peakByCaller: Map<string, number>;
}

type MinuteRow = Record<"minute" | "requests" | "overrides" | "signed" | "first" | "last", number> & {
  caller: string;
};

export async function readMinutes(
  database: Database,
  scope: ReportScope,
  hostKeys: string[],
): Promise<Minutes> {
  const byCaller = new Map<string, Map<number, number>>();
  const all = new Map<number, number>();
  let [first, last, overrides, signedOnly] = [Infinity, -Infinity, 0, 0];
  for (let day = scope.first; day <= scope.last; day++) {
    for (const keys of inPages(hostKeys, HOSTS_PER_QUERY)) {
      for (const row of await readDay(database, day, keys, scope.caller)) {
        increment(all, row.minute, row.requests);
        increment(
          getOrCreate(byCaller, row.caller, () => new Map()),
          row.minute,
          row.requests,
        );
        [first, last] = [Math.min(first, row.first), Math.max(last, row.last)];
        overrides += row.overrides;
        signedOnly += row.signed;
      }
    }
  }

  const hours = new Map<string, DomainDetail["hours"][number]>();
  let [busiest, peak] = [0, 0];
  for (const [minute, requests] of [...all].sort(([one], [other]) => one - other)) {
    if (requests > peak) [busiest, peak] = [minute, requests];
    const hour = isoTime(Math.floor((minute * MINUTE) / HOUR) * HOUR);
    const sum = hours.get(hour) ?? { requests: 0, peakPerMinute: 0 };
    hours.set(hour, {
      hour,
      requests: sum.requests + requests,
      peakPerMinute: Math.max(sum.peakPerMinute, requests),
    });
  }
  const highest = (counts: Map<number, number>): number =>
    [...counts.values()].reduce((one, other) => Math.max(one, other));
  return {
    firstRequest: peak > 0 ? new Date(first).toISOString() : null,
    lastRequest: peak > 0 ? new Date(last).toISOString() : null,
    overrides,
    signedOnly,
    hours: [...hours.values()],
    busiestMinute: peak > 0 ? await readMinute(database, busiest, hostKeys, scope.caller) : null,
    peak,
    peakByCaller: new Map([...byCaller].map(([caller, counts]) => [caller, highest(counts)])),
  };
}

function readDay(database: Database, day: number, keys: string[], caller?: string): Promise<MinuteRow[]> {
  return database.read(async ({ db, sql }) => {
    const { rows } = await sql<MinuteRow>`
      select coalesce(caller, '') as caller, time / ${sql.lit(MINUTE_MS)} as minute, count(*) as requests,
        sum(override) as overrides, count(*) filter (where kind = 'signed') as signed,
        min(time) as first, max(time) as last
      from botseal_requests
      where host_key in (${sql.join(keys)}) and time >= ${day * DAY_MS} and time < ${(day + 1) * DAY_MS}
        ${caller === undefined ? sql`` : sql`and caller = ${caller}`}
      group by 1, 2`.execute(db);
    return rows;
  });
}

async function readMinute(
  database: Database,
  minute: number,
  hostKeys: string[],
  caller?: string,
): Promise<DomainDetail["busiestMinute"]> {
  const rows = [];
  for (const keys of inPages(hostKeys, HOSTS_PER_QUERY)) {
    const page = await database.read(({ db }) =>
      db
        .selectFrom("botseal_requests")
        .select(["time", "method", "url", "status", "caller as callerId"])
        .where("host_key", "in", keys)
        .where("time", ">=", minute * MINUTE_MS)
        .where("time", "<", (minute + 1) * MINUTE_MS)
        .$if(caller !== undefined, (query) => query.where("caller", "=", caller!))
        .orderBy("time")
        .limit(MAX_LISTED_REQUESTS)
        .execute(),
    );
    rows.push(...page);
  }
  const earliest = rows.sort((one, other) => one.time - other.time).slice(0, MAX_LISTED_REQUESTS);
  return {
    time: isoTime(minute * MINUTE),
    requests: earliest.map((row) => ({ ...row, time: new Date(row.time).toISOString() })),
  };
}
