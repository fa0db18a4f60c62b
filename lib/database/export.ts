import type { PaceState } from "../bot/fleet/store.ts";
import type { Session } from "./connection.ts";
import type { Database } from "./database.ts";
import { EXPORT_FORMAT, type ExportLine, type ExportLineOf } from "./export-format.ts";
import { readGaps } from "./gaps.ts";
import { readRequests } from "./history.ts";
import { readTable } from "./pages.ts";
import { hostFromKey, type Tables } from "./schema.ts";
import { dateOf } from "./totals.ts";

const toIsoTime = (time: number): string => new Date(time).toISOString();

/** Yields the lines of an export, a page at a time. Nothing is yielded until all the settings have been read. */
export async function* exportDatabase(
  database: Database,
  includeRequests: boolean,
): AsyncGenerator<ExportLine[]> {
  const time = toIsoTime((await database.metadata()).now);
  yield [
    { type: "start", format: EXPORT_FORMAT, time, record: includeRequests },
    ...(await database.read(readSettings)),
  ];
  if (includeRequests) {
    for (const gap of await readGaps(database)) yield [{ type: "gap", ...gap }];
    for await (const page of readRequests(database, { from: 0, to: Number.MAX_SAFE_INTEGER }))
      yield page.map(({ host, request }) => ({ type: "request", ...request, host }));
    for await (const page of readTable(database, "botseal_totals")) yield page.map(totalLine);
    for await (const page of readTable(database, "botseal_refusals"))
      yield page.map((row) => ({ type: "refusals", date: dateOf(row.day), ...refusalFields(row) }));
    for await (const page of readTable(database, "botseal_refused_urls"))
      yield page.map((row) => ({
        type: "refused-url",
        time: toIsoTime(row.time),
        url: row.url,
        ...refusalFields(row),
      }));
    for await (const page of readTable(database, "botseal_lifts"))
      yield page.map((row) => ({ type: "lift", ...row, time: toIsoTime(row.time) }));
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
  failure,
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
    failure: failure || null,
    requests,
    bytes,
  };
}

function callerLine({ name, password_hash, may_override, time }: Tables["botseal_callers"]): ExportLine {
  const allowOverride = may_override === 1;
  return { type: "caller", name, passwordHash: password_hash, allowOverride, time: toIsoTime(time) };
}

function refusalFields(row: Tables["botseal_refusals"]): Omit<ExportLineOf<"refusals">, "type" | "date"> {
  return {
    host: hostFromKey(row.host_key) || null,
    callerId: row.caller || null,
    code: row.code,
    count: row.refusals,
  };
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
