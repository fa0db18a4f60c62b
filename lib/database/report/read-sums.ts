// Sums the daily totals and the refusals by domain, by caller and by day.
import { getOrCreate } from "../../base/maps.ts";
import { outcomeOf } from "../../tools/crawl-report/outcomes.ts";
import {
  type DailyCounts,
  findSuspicion,
  hasPartIn,
  isConfirmed,
  type Suspicion,
} from "../../tools/crawl-report/trend.ts";
import type { CountsByCode, DaySums, SiteTrouble, Sums } from "../../tools/crawl-report/types.ts";
import type { Database } from "../database.ts";
import { dateOf } from "../totals.ts";
import { readLatestOutcomes } from "./latest-answers.ts";
import { type DomainSeries, readSeries, type Series, unpack } from "./read-series.ts";
import type { ReportScope } from "./scope.ts";

const KINDS = [
  "answered",
  "blocked",
  "failed",
  "unknown",
  "disallowed",
  "unavailable",
  "otherRefusals",
] as const;
const KIND_BY_REFUSAL = new Map<string, (typeof KINDS)[number]>([
  ["robots-disallowed", "disallowed"],
  ["robots-unavailable", "unavailable"],
]);

type Calendar = DailyCounts & { otherRefusals: Float64Array };
/** What one series adds up to, for one status. That is 0 for none. */
type Part = { series: Series; status: number; total: number; isRefusal: boolean };

export interface ReportSums {
  totals: Sums;
  days: DaySums[];
  domains: Map<string, Sums>;
  /** The empty name has the requests that name no caller. */
  callers: Map<string, Sums>;
  /** By key, and only for one domain. */
  hosts: Map<string, Sums>;
  troubles: SiteTrouble[];
  /** The refusals beyond a day's limit, which have no domain or caller. */
  unattributed: number;
}

export async function readSums(database: Database, scope: ReportScope): Promise<ReportSums> {
  const dates = Array.from({ length: scope.last - scope.first + 1 }, (_, index) =>
    dateOf(scope.first + index),
  );
  const [ofDomain, ofAll] = [createCalendar(dates.length), createCalendar(dates.length)];
  const domains = new Map<string, Sums>();
  const troubles: SiteTrouble[] = [];
  const [callers, hosts] = [new Map<string, RunningSums>(), new Map<string, RunningSums>()];
  const totals = new RunningSums();
  let unattributed = 0;

  for await (const group of readSeries(database, scope)) {
    for (const [domain, series] of group) {
      ofDomain.cells.fill(0);
      const own = new RunningSums();
      for (const part of unpackDomain(series, ofDomain.counts, dates.length)) {
        const { host_key: host, caller } = part.series;
        totals.add(part);
        own.add(part);
        if (host === "") unattributed += part.total;
        else sumsIn(callers, caller).add(part);
        if (scope.domain && !part.isRefusal) sumsIn(hosts, host).add(part);
      }
      addCells(ofAll.cells, ofDomain.cells);
      if (domain === "") continue;
      domains.set(domain, own.finish());
      const suspicion = findSuspicion(ofDomain.counts);
      const trouble = suspicion && (await confirmTrouble(database, scope, series, suspicion));
      if (trouble) troubles.push({ domain, ...trouble });
    }
  }

  const finishAll = (sums: Map<string, RunningSums>): Map<string, Sums> =>
    new Map([...sums].map(([name, each]) => [name, each.finish()]));
  return {
    totals: totals.finish(),
    days: dates.map((date, day) => daySums(date, ofAll.counts, day)),
    domains,
    callers: finishAll(callers),
    hosts: finishAll(hosts),
    troubles,
    unattributed,
  };
}

function addCells(sums: Float64Array, cells: Float64Array): void {
  for (let cell = 0; cell < sums.length; cell++) sums[cell]! += cells[cell]!;
}

async function confirmTrouble(
  database: Database,
  scope: ReportScope,
  series: DomainSeries,
  suspicion: Suspicion,
): Promise<Omit<SiteTrouble, "domain"> | undefined> {
  const { kind, badDays, lastServedDay, count, of } = suspicion;
  const lastBadDay = scope.first + badDays[0]!;
  const hosts = [...new Set(series.requests.map(({ host_key: key }) => key))];
  // A robots.txt that disallows leaves no answers to look at.
  const latest =
    kind === "disallows" ? [] : await readLatestOutcomes(database, { ...scope, first: lastBadDay }, hosts);
  if (!isConfirmed(suspicion, latest)) return undefined;
  return {
    kind,
    since: dateOf(scope.first + badDays.at(-1)!),
    until: dateOf(lastBadDay),
    lastServed: lastServedDay < 0 ? null : dateOf(scope.first + lastServedDay),
    count,
    of,
    callerIds: callersOf(suspicion, series, scope.last - scope.first + 1),
    servedLast: latest[0] === "answered",
  };
}

function callersOf(suspicion: Suspicion, series: DomainSeries, days: number): string[] {
  const { cells, counts } = createCalendar(days);
  const callers = new Set<string>();
  for (const table of ["requests", "refusals"] as const) {
    for (const one of series[table]) {
      cells.fill(0);
      unpackDomain({ requests: [], refusals: [], [table]: [one] }, counts, days);
      if (one.caller && hasPartIn(suspicion, counts)) callers.add(one.caller);
    }
  }
  return [...callers].sort();
}

/** `counts` are views of `cells`. */
function createCalendar(days: number): { cells: Float64Array; counts: Calendar } {
  const cells = new Float64Array(KINDS.length * days);
  const rows = KINDS.map((kind, index) => [kind, cells.subarray(index * days, (index + 1) * days)]);
  return { cells, counts: Object.fromEntries(rows) };
}

function daySums(date: string, counts: Calendar, day: number): DaySums {
  const [answered, blocked, failed, unknown, ...refusals] = KINDS.map((kind) => counts[kind][day]!);
  return {
    date,
    ...{ answered: answered!, blocked: blocked!, failed: failed!, unknown: unknown! },
    refusals: refusals.reduce((sum, count) => sum + count),
  };
}

function unpackDomain({ requests, refusals }: DomainSeries, counts: Calendar, days: number): Part[] {
  const parts: Part[] = [];
  for (const series of requests) {
    for (const { status, total } of unpack(series, days, (status) => counts[outcomeOf(status, series.code)]))
      parts.push({ series, status, total, isRefusal: false });
  }
  for (const series of refusals) {
    for (const { total } of unpack(
      series,
      days,
      () => counts[KIND_BY_REFUSAL.get(series.code) ?? "otherRefusals"],
    ))
      parts.push({ series, status: 0, total, isRefusal: true });
  }
  return parts;
}

function sumsIn(sums: Map<string, RunningSums>, name: string): RunningSums {
  return getOrCreate(sums, name, () => new RunningSums());
}

class RunningSums {
  readonly #statuses = new Map<number, number>();
  readonly #failures: CountsByCode = {};
  readonly #refusals: CountsByCode = {};
  #requests = 0;
  #bytes = 0;
  #lastSeries: Series | undefined;

  /** The parts of one series must come in a row. */
  add({ series, status, total, isRefusal }: Part): void {
    const byCode = isRefusal ? this.#refusals : this.#failures;
    if (series.code) byCode[series.code] = (byCode[series.code] ?? 0) + total;
    if (status > 0) this.#statuses.set(status, (this.#statuses.get(status) ?? 0) + total);
    if (!isRefusal) this.#requests += total;
    if (series !== this.#lastSeries) this.#bytes += series.bytes;
    this.#lastSeries = series;
  }

  finish(): Sums {
    // If 503 were assigned as a key, V8 would make room for every smaller number, which for all domains is 60 MB.
    const members: string[] = [];
    this.#statuses.forEach((total, status) => members.push(`"${status}":${total}`));
    const statuses = JSON.parse(`{${members.join()}}`);
    return {
      requests: this.#requests,
      bytes: this.#bytes,
      statuses,
      failures: this.#failures,
      refusals: this.#refusals,
    };
  }
}
