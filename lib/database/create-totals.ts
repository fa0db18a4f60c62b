// The part of the migration to format 2 that makes the daily totals and their triggers.
import type { Connection } from "./connection.ts";
import { addNewToPeaks, addTableToPeaks, forgetPeaksOfOld, forgetPeaksOfTable } from "./create-peaks.ts";

/** A PostgreSQL connection times out after ten silent seconds, so a large record is summed in parts. */
const IDS_PER_SUM = 250_000;
const KEY = "host_key, caller, failure, day, kind, status";

/** Makes the table, fills it from the record, and keeps it and the peaks equal to the record from then on. */
export async function createTotals({ db, sql, engine }: Connection): Promise<void> {
  const isSqlite = engine.name === "sqlite";
  await db.schema
    .createTable("botseal_totals")
    .addColumn("host_key", engine.types.sortedText, (column) => column.notNull())
    .addColumn("caller", engine.types.sortedText, (column) => column.notNull())
    .addColumn("failure", engine.types.sortedText, (column) => column.notNull())
    .addColumn("day", "integer", (column) => column.notNull())
    .addColumn("kind", "text", (column) => column.notNull())
    .addColumn("status", "integer", (column) => column.notNull())
    .addColumn("requests", "bigint", (column) => column.notNull())
    .addColumn("bytes", "bigint", (column) => column.notNull())
    .addColumn("longest", "bigint", (column) => column.notNull())
    .addPrimaryKeyConstraint("botseal_totals_key", ["host_key", "caller", "failure", "day", "kind", "status"])
    .$call((table) => (isSqlite ? table.modifyEnd(sql`without rowid`) : table))
    .execute();

  const { rows } = await sql<{ first: number | null; last: number | null }>`
    select (select min(id) from botseal_requests) as first, (select max(id) from botseal_requests) as last`.execute(
    db,
  );
  const { first, last } = rows[0]!;
  const statements = [];
  for (let id = first ?? 1; id <= (last ?? 0); id += IDS_PER_SUM) {
    const part = `from botseal_requests as request where id >= ${id} and id < ${id + IDS_PER_SUM}`;
    statements.push(addSums(`select ${changeOf("request", 1)} ${part}`));
  }
  statements.push(...(isSqlite ? sqliteTriggers() : postgresTriggers()));
  for (const statement of statements) await sql.raw(statement).execute(db);
}

function keyOf(row: string): string {
  return `${row}.host_key, substr(coalesce(${row}.caller, ''), 1, 200), substr(coalesce(${row}.failure, ''), 1, 100),
    ${row}.time / 86400000, ${row}.kind, coalesce(${row}.status, 0)`;
}

/** What a request adds to its total, or takes from it, in the order of the table's columns. */
function changeOf(row: string, sign: 1 | -1): string {
  return `${keyOf(row)}, ${sign}, ${sign} * coalesce(${row}.bytes, 0), coalesce(${row}.ended - ${row}.time, 0)`;
}

/** The table has no alias, since SQLite 3.40 could then not open the file. */
function add(rows: string): string {
  return `insert into botseal_totals ${rows}
    on conflict (${KEY}) do update
    set requests = botseal_totals.requests + excluded.requests, bytes = botseal_totals.bytes + excluded.bytes,
      longest = case when excluded.longest > botseal_totals.longest then excluded.longest else botseal_totals.longest end`;
}

/** The rows are sorted, so that two such statements cannot deadlock. */
function addSums(changes: string): string {
  return add(`with change (${KEY}, requests, bytes, longest) as (${changes})
    select ${KEY}, sum(requests), sum(bytes), max(longest) from change group by ${KEY} order by ${KEY}`);
}

function sqliteTriggers(): string[] {
  const addNew = `${add(`values (${changeOf("new", 1)})`)};`;
  const takeOld = `${add(`values (${changeOf("old", -1)})`)};
    delete from botseal_totals where (${KEY}) = (${keyOf("old")}) and requests = 0;`;
  return Object.entries({
    insert: addNew + addNewToPeaks(),
    update: addNew + takeOld,
    delete: takeOld + forgetPeaksOfOld(),
  }).map(
    ([event, body]) =>
      `create trigger botseal_totals_${event} after ${event} on botseal_requests begin ${body} end`,
  );
}

/** These run once for each statement, since a total that changed once for each row would leave a dead row each time. */
function postgresTriggers(): string[] {
  const added = `select ${changeOf("added", 1)} from added`;
  const removed = `select ${changeOf("removed", -1)} from removed`;
  const dropEmpty = `delete from botseal_totals where (${KEY}) in (select ${keyOf("removed")} from removed) and requests = 0;`;
  return [
    ["insert", "new table as added", `${addSums(added)}; ${addTableToPeaks("added")}`],
    [
      "update",
      "new table as added old table as removed",
      `${addSums(`${added} union all ${removed}`)}; ${dropEmpty}`,
    ],
    ["delete", "old table as removed", `${addSums(removed)}; ${dropEmpty} ${forgetPeaksOfTable("removed")}`],
  ].flatMap(([event, tables, body]) => [
    // A function outlasts its tables, so it may be there when they are made again.
    `create or replace function botseal_totals_${event}() returns trigger language plpgsql
      as $$ begin ${body} return null; end $$`,
    `create trigger botseal_totals_${event} after ${event} on botseal_requests referencing ${tables}
      for each statement execute function botseal_totals_${event}()`,
  ]);
}
