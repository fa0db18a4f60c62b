import type { Selectable } from "kysely";
import type { Database } from "./database.ts";
import type { Tables } from "./schema.ts";

const PAGE_SIZE = 5000;

/** The primary keys of the tables that hold the record's sums. */
export const KEYS = {
  botseal_totals: ["host_key", "caller", "failure", "day", "kind", "status"],
  botseal_peaks: ["caller", "domain_key", "day"],
  botseal_refusals: ["host_key", "caller", "code", "day"],
  botseal_refused_urls: ["day", "code", "host_key", "caller", "url"],
  botseal_lifts: ["host", "scope", "rule"],
} as const;

/** Splits a list, since a statement can have only so many parameters. */
export function* inPages<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Yields a whole table in the order of its key, a page at a time. */
export async function* readTable<Table extends keyof typeof KEYS>(
  database: Database,
  table: Table,
): AsyncGenerator<Selectable<Tables[Table]>[]> {
  let last: Record<string, unknown> | undefined;
  for (;;) {
    const { rows } = await database.read(({ db, sql }) => {
      const key = sql.join(KEYS[table].map((column) => sql.ref(column)));
      const isNext = last
        ? sql`(${key}) > (${sql.join(KEYS[table].map((column) => last![column]))})`
        : sql`true`;
      return sql<Selectable<Tables[Table]>>`
        select * from ${sql.table(table)} where ${isNext} order by ${key} limit ${PAGE_SIZE}`.execute(db);
    });
    if (rows.length === 0) return;
    yield rows;
    last = rows.at(-1);
  }
}
