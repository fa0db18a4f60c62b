// The record's daily totals. Triggers keep them, so they follow every write in its own transaction, whoever makes it.
import { DAY } from "../base/time.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./schema.ts";

const PAGE_SIZE = 5000;
const KEY_COLUMNS = ["host_key", "day", "caller", "kind", "status"] as const;

export const DAY_MS = DAY * 1000;

/** The number of a time's UTC day, as the totals hold it. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

/** A day's number as a date, such as 2027-01-05. */
export function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

/** Yields all totals by host and then by day, a page at a time. */
export async function* readTotals(database: Database): AsyncGenerator<Tables["botseal_totals"][]> {
  let last: Tables["botseal_totals"] | undefined;
  for (;;) {
    const rows = await database.read(({ db, sql }) => {
      const key = sql.join(KEY_COLUMNS.map((column) => sql.ref(column)));
      return db
        .selectFrom("botseal_totals")
        .selectAll()
        .$if(last !== undefined, (query) =>
          query.where(sql<boolean>`(${key}) > (${sql.join(KEY_COLUMNS.map((column) => last![column]))})`),
        )
        .orderBy(key)
        .limit(PAGE_SIZE)
        .execute();
    });
    if (rows.length === 0) return;
    yield rows;
    last = rows.at(-1);
  }
}
