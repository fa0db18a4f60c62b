// The part of the migration to format 2 that makes the daily peaks, and the statements with which triggers keep them.
import type { Connection } from "./connection.ts";

const KEY = "caller, domain_key, day";

export async function createPeaks({ db, sql, engine }: Connection): Promise<void> {
  await db.schema
    .createTable("botseal_peaks")
    .addColumn("caller", engine.types.sortedText, (column) => column.notNull())
    .addColumn("domain_key", engine.types.sortedText, (column) => column.notNull())
    .addColumn("day", "integer", (column) => column.notNull())
    .addColumn("minute", "bigint", (column) => column.notNull())
    .addColumn("requests", "integer", (column) => column.notNull())
    .addColumn("peak", "integer")
    .addPrimaryKeyConstraint("botseal_peaks_key", ["caller", "domain_key", "day"])
    .$call((table) => (engine.name === "sqlite" ? table.modifyEnd(sql`without rowid`) : table))
    .execute();
  await db.schema.createIndex("botseal_peaks_by_day").on("botseal_peaks").column("day").execute();
  await sql`create index botseal_peaks_unknown on botseal_peaks (day) where peak is null`.execute(db);
}

const domainOf = (row: string): string =>
  `substr(${row}.host_key, 1, coalesce(${row}.domain_length, length(${row}.host_key)))`;
const callerOf = (row: string): string => `substr(${row}.caller, 1, 200)`;

/** Requests arrive in the order of the database's clock, so only the latest minute needs a count. */
function add(rows: string): string {
  const count =
    "excluded.requests + case when excluded.minute = botseal_peaks.minute then botseal_peaks.requests else 0 end";
  return `insert into botseal_peaks ${rows}
    on conflict (${KEY}) do update
    set minute = excluded.minute, requests = ${count}, peak = case
      when excluded.minute < botseal_peaks.minute or excluded.peak is null then null
      when ${count} > botseal_peaks.peak then ${count} else botseal_peaks.peak end;`;
}

/** For SQLite, whose triggers run for each row. */
export function addNewToPeaks(): string {
  const rest = `${domainOf("new")}, new.time / 86400000, new.time / 60000, 1, 1`;
  return add(`values ('', ${rest})`) + add(`select ${callerOf("new")}, ${rest} where new.caller <> ''`);
}

export function forgetPeaksOfOld(): string {
  return `update botseal_peaks set peak = null
    where caller in ('', ${callerOf("old")}) and domain_key = ${domainOf("old")} and day = old.time / 86400000
      and peak is not null;`;
}

/** Each of a statement's rows, once for all callers and once for its own. */
function keysOf(table: string): string {
  const rest = `${domainOf(table)} as domain_key, time / 86400000 as day, time / 60000 as minute from ${table}`;
  return `(select '' as caller, ${rest} union all select ${callerOf(table)}, ${rest} where caller <> '') as request`;
}

/** For PostgreSQL, whose triggers run for each statement. */
export function addTableToPeaks(table: string): string {
  return add(`select ${KEY}, max(minute), count(*), case when min(minute) = max(minute) then count(*) end
    from ${keysOf(table)} group by ${KEY} order by ${KEY}`);
}

export function forgetPeaksOfTable(table: string): string {
  return `update botseal_peaks set peak = null
    where (${KEY}) in (select ${KEY} from ${keysOf(table)}) and peak is not null;`;
}
