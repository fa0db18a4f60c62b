// Reads the daily totals and the refusals, in one pass over each table.
import { registeredDomain } from "../../protocol/http/registered-domain.ts";
import type { Session } from "../connection.ts";
import type { Database } from "../database.ts";
import { hostFromKey } from "../schema.ts";
import { covers, inScope, type ReportScope } from "./scope.ts";

const STATUSES = 1000;

const COLUMNS = {
  botseal_totals: { code: "failure", count: "requests", status: "status", bytes: "sum(bytes)" },
  botseal_refusals: { code: "code", count: "refusals", status: "0", bytes: "0" },
};

/**
 * All the days of one host, caller and code. The code is a failure in the totals, and that of a refusal otherwise.
 * A broad crawl has a million daily rows, too many to fetch one by one, so each comes as one number in `packed`:
 * `(count * STATUSES + status) * days + day`, with the first day as 0.
 */
export interface Series {
  host_key: string;
  caller: string;
  code: string;
  bytes: number;
  packed: string;
}

export type DomainSeries = Record<"requests" | "refusals", Series[]>;

/** By the domain's name. The empty name has the refusals that were beyond a day's limit. */
export async function readSeries(database: Database, scope: ReportScope): Promise<Map<string, DomainSeries>> {
  const tables = {
    requests: await database.read((session) => readTable(session, "botseal_totals", scope)),
    refusals: await database.read((session) => readTable(session, "botseal_refusals", scope)),
  };
  const byDomain = new Map<string, DomainSeries>();
  const byHost = new Map<string, DomainSeries>();

  function addHost(key: string): DomainSeries {
    const domain = scope.domain ?? registeredDomain(hostFromKey(key));
    const series = byDomain.get(domain) ?? { requests: [], refusals: [] };
    byDomain.set(domain, series);
    byHost.set(key, series);
    return series;
  }

  for (const table of ["requests", "refusals"] as const) {
    for (const series of tables[table]) {
      const key = series.host_key;
      if (covers(scope, key)) (byHost.get(key) ?? addHost(key))[table].push(series);
    }
  }
  return byDomain;
}

async function readTable(
  session: Session,
  table: keyof typeof COLUMNS,
  scope: ReportScope,
): Promise<Series[]> {
  const { db, sql } = session;
  const { code, count, status, bytes } = COLUMNS[table];
  const packed = `(${count} * ${STATUSES} + ${status}) * ${scope.last - scope.first + 1} + day - ${scope.first}`;
  const { rows } = await sql<Series>`
    select host_key, caller, ${sql.ref(code)} as code, cast(${sql.raw(bytes)} as bigint) as bytes,
      string_agg(cast(${sql.raw(packed)} as text), ',') as packed
    from ${sql.table(table)} where ${inScope(session, scope)} group by 1, 2, 3`.execute(db);
  return rows;
}

/** Adds each daily row of a series to the list that `countsFor` gives for its status. Returns the sums by status. */
export function unpack(
  { packed }: Series,
  dayCount: number,
  countsFor: (status: number) => Float64Array,
): Iterable<{ status: number; total: number }> {
  const statuses: { status: number; total: number; counts: Float64Array }[] = [];
  const numbers: number[] = JSON.parse(`[${packed}]`);
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index]!;
    const rest = Math.floor(number / dayCount);
    const count = Math.floor(rest / STATUSES);
    const status = rest - count * STATUSES;
    let place = 0;
    while (place < statuses.length && statuses[place]!.status !== status) place++;
    const sum = (statuses[place] ??= { status, total: 0, counts: countsFor(status) });
    sum.total += count;
    sum.counts[number - rest * dayCount]! += count;
  }
  return statuses;
}
