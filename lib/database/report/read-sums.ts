// Sums the daily totals and the refusals by domain, by caller and by day, in one pass over each table.
import { registeredDomain } from "../../protocol/http/registered-domain.ts";
import { addCount, emptySums, outcomeOf } from "../../tools/crawl-report/outcomes.ts";
import { type DomainDay, findTrouble } from "../../tools/crawl-report/trend.ts";
import { type DaySums, OUTCOMES, type SiteTrouble, type Sums } from "../../tools/crawl-report/types.ts";
import type { Database } from "../database.ts";
import { hostFromKey } from "../schema.ts";
import { dateOf } from "../totals.ts";
import { covers, inScope, type ReportScope } from "./scope.ts";

const STATUSES = 1000;
const NO_OUTCOMES = { answered: 0, blocked: 0, failed: 0, unknown: 0 };

/**
 * All the days of one host, caller and code. The code is a failure in the totals, and that of a refusal otherwise.
 * A broad crawl has a million daily rows, too many to fetch one by one, so each comes as one number in `packed`:
 * `(count * STATUSES + status) * days + day`, with the first day as 0.
 */
interface Series {
  host_key: string;
  caller: string;
  code: string;
  bytes: number;
  packed: string;
}

export interface ReportSums {
  totals: Sums;
  days: DaySums[];
  domains: Map<string, Sums>;
  /** The empty name has the requests that name no caller. */
  callers: Map<string, Sums>;
  /** Only for one domain. */
  hosts: Map<string, { requests: number; bytes: number }>;
  troubles: SiteTrouble[];
  /** The refusals beyond a day's limit, which have no domain or caller. */
  unattributed: number;
}

export async function readSums(database: Database, scope: ReportScope): Promise<ReportSums> {
  const dates = Array.from({ length: scope.last - scope.first + 1 }, (_, index) =>
    dateOf(scope.first + index),
  );
  const result: ReportSums = {
    totals: emptySums(),
    days: dates.map((date) => ({ date, ...NO_OUTCOMES, refusals: 0 })),
    domains: new Map(),
    callers: new Map(),
    hosts: new Map(),
    troubles: [],
    unattributed: 0,
  };
  for (const [domain, series] of await readSeries(database, scope, dates.length)) {
    const sums = emptySums();
    const days = dates.map((date) => ({
      date,
      answered: 0,
      blocked: 0,
      failed: 0,
      unknown: 0,
      disallowed: 0,
      unavailable: 0,
    }));
    for (const each of series.requests) {
      const { requests, statuses } = unpackRequests(each, days);
      for (const target of [sums, callerSums(result, each), result.totals]) {
        target.requests += requests;
        target.bytes += each.bytes;
        for (const [status, count] of statuses) addCount(target.statuses, status, count);
        if (each.code) addCount(target.failures, each.code, requests);
      }
      if (!scope.domain) continue;
      const host = result.hosts.get(each.host_key) ?? { requests: 0, bytes: 0 };
      result.hosts.set(each.host_key, { requests: host.requests + requests, bytes: host.bytes + each.bytes });
    }
    for (const each of series.refusals) {
      const count = unpackRefusals(each, days, result.days);
      for (const target of domain ? [sums, callerSums(result, each), result.totals] : [result.totals])
        addCount(target.refusals, each.code, count);
      if (!domain) result.unattributed += count;
    }
    if (!domain) continue;
    result.domains.set(domain, sums);
    for (const outcome of OUTCOMES)
      days.forEach((day, index) => (result.days[index]![outcome] += day[outcome]));
    const trouble = findTrouble(domain, days);
    if (trouble)
      result.troubles.push({ ...trouble, callerIds: callersOf([...series.requests, ...series.refusals]) });
  }
  return result;
}

function callersOf(series: Series[]): string[] {
  return [...new Set(series.map(({ caller }) => caller))].filter(Boolean).sort();
}

function callerSums({ callers }: ReportSums, { caller }: Series): Sums {
  if (!callers.has(caller)) callers.set(caller, emptySums());
  return callers.get(caller)!;
}

const numbersOf = ({ packed }: Series): number[] => JSON.parse(`[${packed}]`);

function unpackRequests(
  series: Series,
  days: DomainDay[],
): { requests: number; statuses: Map<number, number> } {
  const statuses = new Map<number, number>();
  let requests = 0;
  for (const number of numbersOf(series)) {
    const rest = Math.floor(number / days.length);
    const count = Math.floor(rest / STATUSES);
    const status = rest - count * STATUSES;
    days[number - rest * days.length]![outcomeOf(status, series.code)] += count;
    requests += count;
    if (status > 0) statuses.set(status, (statuses.get(status) ?? 0) + count);
  }
  return { requests, statuses };
}

function unpackRefusals(series: Series, days: DomainDay[], allDays: DaySums[]): number {
  let refusals = 0;
  for (const number of numbersOf(series)) {
    const [count, day] = [Math.floor(number / days.length / STATUSES), number % days.length];
    if (series.code === "robots-disallowed") days[day]!.disallowed += count;
    if (series.code === "robots-unavailable") days[day]!.unavailable += count;
    allDays[day]!.refusals += count;
    refusals += count;
  }
  return refusals;
}

async function readSeries(
  database: Database,
  scope: ReportScope,
  dayCount: number,
): Promise<Map<string, Record<"requests" | "refusals", Series[]>>> {
  const tables = await database.read(async (session) => {
    const { db, sql } = session;
    const read = async (table: string, code: string, count: string, status: string, bytes: string) => {
      const packed = `(${count} * ${STATUSES} + ${status}) * ${dayCount} + day - ${scope.first}`;
      const { rows } = await sql<Series>`
        select host_key, caller, ${sql.ref(code)} as code, cast(${sql.raw(bytes)} as bigint) as bytes,
          string_agg(cast(${sql.raw(packed)} as text), ',') as packed
        from ${sql.table(table)} where ${inScope(session, scope)} group by 1, 2, 3`.execute(db);
      return rows;
    };
    return {
      requests: await read("botseal_totals", "failure", "requests", "status", "sum(bytes)"),
      refusals: await read("botseal_refusals", "code", "refusals", "0", "0"),
    };
  });

  const byDomain = new Map<string, Record<"requests" | "refusals", Series[]>>();
  const domains = new Map<string, string>();
  for (const table of ["requests", "refusals"] as const) {
    for (const series of tables[table].filter(({ host_key: key }) => covers(scope, key))) {
      const key = series.host_key;
      if (!domains.has(key)) domains.set(key, scope.domain ?? registeredDomain(hostFromKey(key)));
      const domain = domains.get(key)!;
      if (!byDomain.has(domain)) byDomain.set(domain, { requests: [], refusals: [] });
      byDomain.get(domain)![table].push(series);
    }
  }
  return byDomain;
}
