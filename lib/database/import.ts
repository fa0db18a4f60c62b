// Adds an export to a database. Nothing is added twice, and only a later entry replaces one that is there.
import type { Insertable, RawBuilder } from "kysely";
import { exclusionKey } from "../exclusions/entries.ts";
import type { PaceState } from "../bot/fleet/store.ts";
import { callerKey } from "./callers.ts";
import type { Session } from "./connection.ts";
import type { ExportLine, ExportLineOf } from "./export-format.ts";
import type { ParsedExport } from "./read-export.ts";
import { bumpRulesRevision } from "../exclusions/storage/database.ts";
import { addGaps, type ImportMode } from "./gaps.ts";
import { importRefusals } from "./import-refusals.ts";
import { inPages } from "./pages.ts";
import { repairPeaks } from "./peaks.ts";
import { domainKeyOf, hostKey, type Tables } from "./schema.ts";
import { serializePace } from "./stored-pace.ts";

const ROWS_PER_INSERT = 1000;

/** How many entries were new, or newer than the database's. */
export type ImportCounts = Record<"exclusions" | "delays" | "proofs" | "callers" | "requests", number>;

type RunInTransaction = <Result>(work: (session: Session) => Promise<Result>) => Promise<Result>;
type RowOf<Line> = Omit<Line, "type" | "time"> & { time: number };
type RequestRow = Insertable<Tables["botseal_requests"]>;

/** The settings are imported in one transaction. The requests take many, so that running crawlers are not blocked. */
export async function applyExport(
  { settings, requests }: ParsedExport,
  write: RunInTransaction,
  mode: ImportMode = "add",
): Promise<ImportCounts> {
  const standing = withoutLiftedRules(settings);
  const linesOfType = <Type extends ExportLine["type"]>(type: Type): ExportLineOf<Type>[] =>
    standing.filter((line): line is ExportLineOf<Type> => line.type === type);
  const imported = await write(async (session) => {
    await bumpRulesRevision(session.db);
    const counts = {
      exclusions: await addExclusions(session, linesOfType("exclusion")),
      delays: await addDelays(session, linesOfType("delay")),
      proofs: await addProofs(session, linesOfType("proof")),
      callers: await addCallers(session, linesOfType("caller")),
      requests: 0,
    };
    await addPaces(session, linesOfType("pace"));
    await addLifts(session, linesOfType("lift"));
    await forgetUnappliedLifts(session);
    return counts;
  });

  async function* requestsAmidRefusals(): AsyncGenerator<ExportLineOf<"request">[]> {
    for await (const lines of requests()) {
      yield lines.filter((line) => line.type === "request");
      const refusals = lines.filter((line) => line.type !== "request");
      if (refusals.length > 0) await write((session) => importRefusals(session, refusals));
    }
  }

  for await (const rows of pageRequestRows(requestsAmidRefusals()))
    imported.requests += await write((session) => addRequests(session, rows));
  await write((session) => addGaps(session, settings, mode));
  await repairPeaks({ read: write, write }, { first: 0, last: 2 ** 31 - 1 });
  return imported;
}

/** A file that has owners' changes added to an export can hold both a rule and its later lifting. */
function withoutLiftedRules(lines: ExportLine[]): ExportLine[] {
  const lifts = lines.filter((line) => line.type === "lift").map(lineToRow);
  const liftedAt = new Map(
    lifts
      .sort((one, other) => one.time - other.time)
      .map(({ rule, scope, host, time }) => [`${rule} ${scope} ${host}`, time]),
  );
  return lines.filter((line) => {
    if (line.type !== "delay" && !(line.type === "exclusion" && line.source === "owner")) return true;
    return Date.parse(line.time) >= (liftedAt.get(`${line.type} ${line.scope} ${line.host}`) ?? -Infinity);
  });
}

function lineToRow<Line extends { type: string; time: string }>(line: Line): RowOf<Line> {
  const fields = Object.entries({ ...line, time: Date.parse(line.time) });
  return Object.fromEntries(fields.filter(([name]) => name !== "type")) as RowOf<Line>;
}

/** Returns the total number of rows that `insert` changed. */
async function insertInPages<Row>(
  rows: Row[],
  insert: (page: Row[]) => Promise<{ numInsertedOrUpdatedRows: bigint | undefined }>,
): Promise<number> {
  let changed = 0;
  for (const page of inPages(rows, ROWS_PER_INSERT))
    changed += Number((await insert(page)).numInsertedOrUpdatedRows);
  return changed;
}

/** PostgreSQL refuses to change a row twice in one statement, which a file with two exports would cause. */
function latestPerKey<Row extends { time: number }>(rows: Row[], keyOf: (row: Row) => string): Row[] {
  const byTime = rows.toSorted((one, other) => one.time - other.time);
  return [...new Map(byTime.map((row) => [keyOf(row), row])).values()];
}

function isNewer({ sql }: Session, table: keyof Tables): RawBuilder<boolean> {
  return sql`excluded.time > ${sql.table(table)}.time`;
}

async function addExclusions({ db }: Session, lines: ExportLineOf<"exclusion">[]): Promise<number> {
  const keyOf = (row: Tables["botseal_exclusions"]): string => `${row.source} ${exclusionKey(row)}`;
  const existingKeys = new Set((await db.selectFrom("botseal_exclusions").selectAll().execute()).map(keyOf));
  const rows = latestPerKey(lines.map(lineToRow), keyOf).filter((row) => !existingKeys.has(keyOf(row)));
  return insertInPages(rows, (page) =>
    db.insertInto("botseal_exclusions").values(page).executeTakeFirstOrThrow(),
  );
}

function addDelays(session: Session, lines: ExportLineOf<"delay">[]): Promise<number> {
  const rows = latestPerKey(lines.map(lineToRow), ({ host, scope }) => `${scope} ${host}`);
  return insertInPages(rows, (page) =>
    session.db
      .insertInto("botseal_delays")
      .values(page)
      .onConflict((conflict) =>
        conflict
          .columns(["host", "scope"])
          .doUpdateSet(({ ref }) => ({ seconds: ref("excluded.seconds"), time: ref("excluded.time") }))
          .where(isNewer(session, "botseal_delays")),
      )
      .executeTakeFirstOrThrow(),
  );
}

function addProofs(session: Session, lines: ExportLineOf<"proof">[]): Promise<number> {
  const rows = latestPerKey(lines.map(lineToRow), ({ proof }) => proof);
  return insertInPages(rows, (page) =>
    session.db
      .insertInto("botseal_proofs")
      .values(page)
      .onConflict((conflict) =>
        conflict
          .column("proof")
          .doUpdateSet(({ ref }) => ({ scope: ref("excluded.scope"), time: ref("excluded.time") }))
          .where(isNewer(session, "botseal_proofs")),
      )
      .executeTakeFirstOrThrow(),
  );
}

/** A removal is an entry too, and it is applied but not counted. */
async function addCallers(session: Session, lines: ExportLineOf<"caller">[]): Promise<number> {
  let added = 0;
  for (const { name, passwordHash, allowOverride, time } of latestPerKey(lines.map(lineToRow), ({ name }) =>
    callerKey(name),
  )) {
    const row = { name, password_hash: passwordHash, may_override: allowOverride ? 1 : 0, time } as const;
    const { numInsertedOrUpdatedRows } = await session.db
      .insertInto("botseal_callers")
      .values({ key: callerKey(name), ...row })
      .onConflict((conflict) =>
        conflict.column("key").doUpdateSet(row).where(isNewer(session, "botseal_callers")),
      )
      .executeTakeFirstOrThrow();
    if (numInsertedOrUpdatedRows && passwordHash !== null) added++;
  }
  return added;
}

function addLifts(session: Session, lines: ExportLineOf<"lift">[]): Promise<number> {
  const rows = latestPerKey(lines.map(lineToRow), ({ host, scope, rule }) => `${rule} ${scope} ${host}`);
  return insertInPages(rows, (page) =>
    session.db
      .insertInto("botseal_lifts")
      .values(page)
      .onConflict((conflict) =>
        conflict
          .columns(["host", "scope", "rule"])
          .doUpdateSet(({ ref }) => ({ time: ref("excluded.time") }))
          .where(isNewer(session, "botseal_lifts")),
      )
      .executeTakeFirstOrThrow(),
  );
}

/** An import removes no rule, so a lift that is later than a standing rule must not be reported as obeyed. */
async function forgetUnappliedLifts({ db, sql }: Session): Promise<void> {
  await sql`
    delete from botseal_lifts where exists (
      select 1 from (
        select host, scope, time, 'exclusion' as rule from botseal_exclusions where source = 'owner'
        union all select host, scope, time, 'delay' from botseal_delays
      ) as standing
      where standing.host = botseal_lifts.host and standing.scope = botseal_lifts.scope
        and standing.rule = botseal_lifts.rule and standing.time < botseal_lifts.time
    )`.execute(db);
}

/** If the database and the export both have a time for a key, the later one is kept. */
async function addPaces({ db, engine }: Session, lines: ExportLineOf<"pace">[]): Promise<void> {
  for (const line of lines.toSorted((one, other) => (one.key < other.key ? -1 : 1))) {
    const { state, now } = await db
      .insertInto("botseal_pace")
      .values({ key: line.key, state: "{}", expires: 0 })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ expires: 0 }))
      .returning(["state", engine.now.as("now")])
      .executeTakeFirstOrThrow();
    const pace: PaceState = JSON.parse(state);
    for (const field of ["last", "pausedUntil", "keepUntil"] as const) {
      if (line[field] !== null) pace[field] = Math.max(pace[field] ?? 0, Date.parse(line[field]));
    }
    const [merged, expires] = serializePace(pace, now);
    await db
      .updateTable("botseal_pace")
      .set({ state: merged, expires })
      .where("key", "=", line.key)
      .execute();
  }
}

/** Keeps requests with the same timestamp on one page, so that `addRequests` can count identical ones. */
async function* pageRequestRows(
  pages: AsyncIterable<ExportLineOf<"request">[]>,
): AsyncGenerator<RequestRow[]> {
  let rows: RequestRow[] = [];
  for await (const page of pages) {
    for (const line of page) {
      const { host, callerId, ended, complete, override, keyId, ...rest } = lineToRow(line);
      if (rows.length >= ROWS_PER_INSERT && rest.time !== rows.at(-1)!.time) {
        yield rows;
        rows = [];
      }
      rows.push({
        ...rest,
        host_key: hostKey(host),
        domain_length: domainKeyOf(hostKey(host)).length,
        key_id: keyId,
        caller: callerId,
        ended: ended === null ? null : Date.parse(ended),
        complete: complete ? 1 : 0,
        override: override ? 1 : 0,
      });
    }
  }
  if (rows.length > 0) yield rows;
}

/** Two requests can be identical, so each recorded request cancels only one of the export's. */
async function addRequests({ db, sql, engine }: Session, rows: RequestRow[]): Promise<number> {
  // Crawlers lock the totals in an order of their own, and would deadlock with this.
  if (engine.name === "postgres") await sql`lock table botseal_totals in exclusive mode`.execute(db);
  const keyOf = (row: Pick<RequestRow, "time" | "kind" | "method" | "url" | "caller">): string =>
    JSON.stringify([row.time, row.kind, row.method, row.url, row.caller]);
  const recorded = await db
    .selectFrom("botseal_requests")
    .select(["time", "kind", "method", "url", "caller"])
    .where("time", "in", [...new Set(rows.map(({ time }) => time))])
    .execute();
  const unmatched = new Map<string, number>();
  for (const key of recorded.map(keyOf)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  const newRows = rows.filter((row) => {
    const key = keyOf(row);
    const remaining = unmatched.get(key) ?? 0;
    unmatched.set(key, remaining - 1);
    return remaining <= 0;
  });
  return insertInPages(newRows, (page) =>
    db.insertInto("botseal_requests").values(page).executeTakeFirstOrThrow(),
  );
}
