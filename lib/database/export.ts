import type { PaceState } from "../bot/fleet/store.ts";
import type { Session } from "./connection.ts";
import type { Database } from "./database.ts";
import { EXPORT_FORMAT, type ExportLine } from "./export-format.ts";
import { readRequests } from "./history.ts";
import { hostFromKey, type Tables } from "./schema.ts";
import { dateOf, readTotals } from "./totals.ts";

const toIsoTime = (time: number): string => new Date(time).toISOString();

/** Yields the lines of an export, a page at a time. Nothing is yielded until all the settings have been read. */
export async function* exportDatabase(
  database: Database,
  includeRequests: boolean,
): AsyncGenerator<ExportLine[]> {
  yield [{ type: "start", format: EXPORT_FORMAT }, ...(await database.read(readSettings))];
  if (includeRequests) {
    for await (const page of readRequests(database, { from: 0, to: Number.MAX_SAFE_INTEGER }))
      yield page.map(({ host, request }) => ({ type: "request", ...request, host }));
    for await (const page of readTotals(database)) yield page.map(totalLine);
  }
  // Rejects if the database was replaced meanwhile, so that an incomplete export gets no end marker.
  await database.metadata();
  yield [{ type: "end" }];
}

/** The order is fixed, so that two exports can be compared. */
async function readSettings({ db, sql, engine }: Session): Promise<ExportLine[]> {
  const exclusions = await db
    .selectFrom("botseal_exclusions")
    .selectAll()
    .orderBy(sql`time, host, scope, path, source`)
    .execute();
  const delays = await db
    .selectFrom("botseal_delays")
    .selectAll()
    .orderBy(sql`time, host, scope`)
    .execute();
  const proofs = await db
    .selectFrom("botseal_proofs")
    .selectAll()
    .orderBy(sql`time, proof`)
    .execute();
  const callers = await db.selectFrom("botseal_callers").selectAll().orderBy("key").execute();
  const paces = await db
    .selectFrom("botseal_pace")
    .select(["key", "state"])
    .where(
      sql<number>`cast(${engine.asJson(sql`state`)} ->> 'keepUntil' as double precision)`,
      ">",
      engine.now,
    )
    .orderBy("key")
    .execute();
  return [
    ...exclusions.map((row): ExportLine => ({ type: "exclusion", ...row, time: toIsoTime(row.time) })),
    ...delays.map((row): ExportLine => ({ type: "delay", ...row, time: toIsoTime(row.time) })),
    ...proofs.map((row): ExportLine => ({ type: "proof", ...row, time: toIsoTime(row.time) })),
    ...callers.map(callerLine),
    ...paces.map(({ key, state }) => paceLine(key, JSON.parse(state))),
  ];
}

function totalLine({
  host_key: key,
  day,
  caller,
  kind,
  status,
  requests,
  bytes,
}: Tables["botseal_totals"]): ExportLine {
  const [host, date] = [hostFromKey(key), dateOf(day)];
  return {
    type: "total",
    host,
    date,
    callerId: caller || null,
    kind,
    status: status || null,
    requests,
    bytes,
  };
}

function callerLine({ name, password_hash, may_override, time }: Tables["botseal_callers"]): ExportLine {
  const allowOverride = may_override === 1;
  return { type: "caller", name, passwordHash: password_hash, allowOverride, time: toIsoTime(time) };
}

function paceLine(key: string, { last, pausedUntil, keepUntil }: PaceState): ExportLine {
  return {
    type: "pace",
    key,
    last: last === undefined ? null : toIsoTime(last),
    pausedUntil: pausedUntil === undefined ? null : toIsoTime(pausedUntil),
    keepUntil: toIsoTime(keepUntil!),
  };
}
