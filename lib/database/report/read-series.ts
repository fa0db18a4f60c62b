// Reads the daily totals and the refusals, in one pass over each table.
import type { RawBuilder } from "kysely";
import { registeredDomain } from "../../protocol/http/registered-domain.ts";
import type { Session } from "../connection.ts";
import type { Database } from "../database.ts";
import { hostFromKey, hostKey } from "../schema.ts";
import { queryOnThread } from "../sqlite-thread.ts";
import { covers, inScope, type ReportScope } from "./scope.ts";

const STATUSES = 1000;
/** With fewer days of domains, starting a thread takes longer than it saves. */
const MIN_DAYS_FOR_THREAD = 20_000;
/** The thread gets most of the totals, since this one also reads the refusals and the peaks. */
const THREAD_SHARE = 0.75;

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

/**
 * Yields the series by the domain's name, in parts that share no domain. The empty name has the refusals that were
 * beyond a day's limit. Of a large SQLite file, a second thread reads the hosts before a pivot meanwhile.
 */
export async function* readSeries(
  database: Database,
  scope: ReportScope,
): AsyncGenerator<[string, DomainSeries][]> {
  const byDomain = new Map<string, DomainSeries>();
  const byHost = new Map<string, DomainSeries>();

  function addHost(key: string): DomainSeries {
    const domain = scope.domain ?? registeredDomain(hostFromKey(key));
    const series = byDomain.get(domain) ?? { requests: [], refusals: [] };
    byDomain.set(domain, series);
    byHost.set(key, series);
    return series;
  }

  function add(table: keyof DomainSeries, rows: Series[]): void {
    for (const series of rows) {
      const key = series.host_key;
      if (covers(scope, key)) (byHost.get(key) ?? addHost(key))[table].push(series);
    }
  }

  const { pivot, earlier, later, refusals } = await database.read(async (session) => {
    const { db, sql, engine } = session;
    const totals = (hosts?: RawBuilder<unknown>): RawBuilder<Series> =>
      seriesQuery(session, "botseal_totals", scope, hosts);
    const pivot = engine.name === "sqlite" && !scope.domain ? await findPivot(session) : undefined;
    const earlier = pivot && queryOnThread(database.name, totals(sql`and host_key < ${pivot}`).compile(db));
    // Its failure is met below, unless another comes first.
    if (earlier) earlier.catch(() => {});
    const later = await totals(pivot ? sql`and host_key >= ${pivot}` : undefined).execute(db);
    return {
      pivot,
      earlier,
      later,
      refusals: await seriesQuery(session, "botseal_refusals", scope).execute(db),
    };
  });
  add("requests", later.rows);
  add("refusals", refusals.rows);
  if (earlier) {
    // A host's key begins with its domain's, so these domains are whole.
    const whole = [...byDomain].filter(([domain]) => hostKey(domain) >= pivot!);
    for (const [domain] of whole) byDomain.delete(domain);
    yield whole;
    add("requests", await database.read(() => earlier));
  }
  yield [...byDomain];
}

async function findPivot({ db, sql }: Session): Promise<string | undefined> {
  const days = db.selectFrom("botseal_peaks").where("caller", "=", "");
  const { count } = await days.select(sql<number>`count(*)`.as("count")).executeTakeFirstOrThrow();
  if (count < MIN_DAYS_FOR_THREAD) return undefined;
  const row = await days
    .select("domain_key")
    .orderBy("domain_key")
    .limit(1)
    .offset(Math.floor(count * THREAD_SHARE))
    .executeTakeFirst();
  return row?.domain_key;
}

function seriesQuery(
  session: Session,
  table: keyof typeof COLUMNS,
  scope: ReportScope,
  hosts: RawBuilder<unknown> = session.sql``,
): RawBuilder<Series> {
  const { sql } = session;
  const { code, count, status, bytes } = COLUMNS[table];
  const packed = `(${count} * ${STATUSES} + ${status}) * ${scope.last - scope.first + 1} + day - ${scope.first}`;
  return sql<Series>`
    select host_key, caller, ${sql.ref(code)} as code, cast(${sql.raw(bytes)} as bigint) as bytes,
      string_agg(cast(${sql.raw(packed)} as text), ',') as packed
    from ${sql.table(table)} where ${inScope(session, scope)} ${hosts} group by 1, 2, 3`;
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
