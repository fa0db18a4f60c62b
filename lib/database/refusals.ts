// The requests that the bot itself refused. They are counted apart from the record, which owners see, and within
// limits, because a client can have any number refused at no cost.
import type { Connection } from "./connection.ts";
import { inPages } from "./pages.ts";
import type { Tables } from "./schema.ts";
import { dayOf } from "./totals.ts";

/** Beyond this many of a day's counts, a refusal is counted by its code alone. */
export const MAX_COUNTS_PER_DAY = 50_000;
/** The limits on URLs are for each code, so that a flood of one kind cannot crowd out the others. */
export const MAX_URLS_PER_DAY = 10_000;
const MAX_URLS_PER_HOST = 1000;
const ROWS_PER_STATEMENT = 500;

export type RefusalCount = Omit<Tables["botseal_refusals"], "day">;
export type RefusedUrl = RefusalCount & { url: string };

export async function createRefusals({ db, sql, engine }: Connection): Promise<void> {
  const tables = {
    botseal_refusals: ["host_key", "caller", "code", "day"],
    botseal_refused_urls: ["day", "code", "host_key", "caller", "url"],
  };
  for (const [name, key] of Object.entries(tables)) {
    let table = db.schema.createTable(name);
    for (const part of key) {
      const type = part === "day" ? "integer" : engine.types.sortedText;
      table = table.addColumn(part, type, (column) => column.notNull());
    }
    for (const figure of key.includes("url") ? ["refusals", "time"] : ["refusals"])
      table = table.addColumn(figure, "bigint", (column) => column.notNull());
    table = table.addPrimaryKeyConstraint(`${name}_key`, key as never[]);
    await (engine.name === "sqlite" ? table.modifyEnd(sql`without rowid`) : table).execute();
  }
  await db.schema.createIndex("botseal_refusals_by_day").on("botseal_refusals").column("day").execute();
}

/** One transaction at a time may add refusals, or several together would pass the limits. */
export async function lockRefusals({ db, sql, engine }: Connection): Promise<void> {
  if (engine.name === "postgres")
    await sql`select pg_advisory_xact_lock(hashtext('botseal refusals'))`.execute(db);
}

/** Adds to today's refusals. It must run in a transaction. */
export async function addRefusals(
  connection: Connection,
  counts: RefusalCount[],
  urls: RefusedUrl[],
): Promise<void> {
  await lockRefusals(connection);
  const { now } = await connection.db.selectNoFrom(connection.engine.now.as("now")).executeTakeFirstOrThrow();
  await addCounts(connection, dayOf(now), counts);
  await addUrls(connection, now, urls);
}

async function addCounts(connection: Connection, day: number, counts: RefusalCount[]): Promise<void> {
  const { db, sql } = connection;
  const unseen = await addToExisting(connection, "botseal_refusals", day, counts);
  if (unseen.length === 0) return;
  const { stored } = await db
    .selectFrom("botseal_refusals")
    .select(sql<number>`count(*)`.as("stored"))
    .where("day", "=", day)
    .executeTakeFirstOrThrow();
  const room = Math.max(0, MAX_COUNTS_PER_DAY - stored);
  const byCode = new Map<string, number>();
  for (const { code, refusals } of unseen.slice(room)) byCode.set(code, (byCode.get(code) ?? 0) + refusals);
  const rest = [...byCode].map(([code, refusals]) => ({ host_key: "", caller: "", code, refusals }));

  for (const page of [...inPages(unseen.slice(0, room), ROWS_PER_STATEMENT), ...inPages(rest, rest.length)]) {
    await db
      .insertInto("botseal_refusals")
      .values(page.map((count) => ({ ...count, day })))
      .onConflict((conflict) =>
        conflict
          .columns(["host_key", "caller", "code", "day"])
          .doUpdateSet({ refusals: sql`botseal_refusals.refusals + excluded.refusals` }),
      )
      .execute();
  }
}

async function addUrls(connection: Connection, time: number, urls: RefusedUrl[]): Promise<void> {
  const { db, sql } = connection;
  const day = dayOf(time);
  const unseen = await addToExisting(connection, "botseal_refused_urls", day, urls, time);
  const stored = sql<number>`count(*)`.as("stored");
  for (const code of new Set(unseen.map((url) => url.code))) {
    const ofCode = db.selectFrom("botseal_refused_urls").where("day", "=", day).where("code", "=", code);
    let room = MAX_URLS_PER_DAY - (await ofCode.select(stored).executeTakeFirstOrThrow()).stored;
    for (const page of inPages(
      unseen.filter((url) => url.code === code),
      ROWS_PER_STATEMENT,
    )) {
      if (room <= 0) break;
      const hosts = await ofCode
        .select(["host_key", stored])
        .where("host_key", "in", [...new Set(page.map((url) => url.host_key))])
        .groupBy("host_key")
        .execute();
      const byHost = new Map(hosts.map((host) => [host.host_key, host.stored]));
      const rows = page.filter(({ host_key: key }) => {
        byHost.set(key, (byHost.get(key) ?? 0) + 1);
        return byHost.get(key)! <= MAX_URLS_PER_HOST && room-- > 0;
      });
      if (rows.length === 0) continue;
      await db
        .insertInto("botseal_refused_urls")
        .values(rows.map((row) => ({ ...row, day, time })))
        .execute();
    }
  }
}

/** Returns the rows that the table does not have yet. */
async function addToExisting<Row extends RefusalCount>(
  { db, sql }: Connection,
  table: "botseal_refusals" | "botseal_refused_urls",
  day: number,
  rows: Row[],
  time?: number,
): Promise<Row[]> {
  const key = Object.keys(rows[0] ?? {}).filter((column) => column !== "refusals") as (keyof Row & string)[];
  const keyOf = (row: Row): string => key.map((column) => row[column]).join("\n");
  const columnsOf = (name: string) => sql.join(key.map((column) => sql.ref(`${name}.${column}`)));
  const found = new Set<string>();
  for (const page of inPages(rows, ROWS_PER_STATEMENT)) {
    const values = page.map((row) => sql`(${sql.join([...key.map((column) => row[column]), row.refusals])})`);
    const updated = await sql<Row>`
      with added (${sql.join(key.map((column) => sql.ref(column)))}, amount) as (values ${sql.join(values)})
      update ${sql.table(table)}
      set refusals = refusals + cast(amount as bigint) ${time === undefined ? sql`` : sql`, time = ${time}`}
      from added where day = ${day} and (${columnsOf(table)}) = (${columnsOf("added")})
      returning ${columnsOf(table)}`.execute(db);
    for (const row of updated.rows) found.add(keyOf(row));
  }
  return rows.filter((row) => !found.has(keyOf(row)));
}
