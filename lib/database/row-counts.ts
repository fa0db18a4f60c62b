import type { Database } from "./database.ts";
import type { Tables } from "./schema.ts";

/**
 * A PostgreSQL connection times out after ten idle seconds, and counting a large table in one query could take longer.
 */
const IDS_PER_COUNT_QUERY = 1_000_000;

export type RowCounts = Record<
  "exclusions" | "delays" | "proofs" | "callers" | "robotsCopies" | "requests" | "dailyTotals",
  number
>;

export function countRows(database: Database): Promise<RowCounts> {
  return database.read(async ({ db, sql }) => {
    async function count(table: keyof Tables, condition = sql<boolean>`true`): Promise<number> {
      const query = sql<{
        total: number;
      }>`select count(*) as total from ${sql.table(table)} where ${condition}`;
      return (await query.execute(db)).rows[0]!.total;
    }

    const { first, last } = await db
      .selectNoFrom([
        sql<number | null>`(select min(id) from botseal_requests)`.as("first"),
        sql<number | null>`(select max(id) from botseal_requests)`.as("last"),
      ])
      .executeTakeFirstOrThrow();
    let requests = 0;
    for (let id = first ?? 1; id <= (last ?? 0); id += IDS_PER_COUNT_QUERY)
      requests += await count("botseal_requests", sql`id >= ${id} and id < ${id + IDS_PER_COUNT_QUERY}`);
    return {
      exclusions: await count("botseal_exclusions"),
      delays: await count("botseal_delays"),
      proofs: await count("botseal_proofs"),
      callers: await count("botseal_callers", sql`password_hash is not null`),
      robotsCopies: await count("botseal_robots"),
      requests,
      dailyTotals: await count("botseal_totals"),
    };
  });
}
