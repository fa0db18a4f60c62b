import { setTimeout as sleep } from "node:timers/promises";
import { DAY } from "../base/time.ts";
import type { Database } from "./database.ts";
import { KEYS } from "./pages.ts";
import { repairPeaks } from "./peaks.ts";
import { dayOf } from "./totals.ts";

const ROWS_PER_BATCH = 2000;
const PAUSE_BETWEEN_BATCHES_MS = 20;

/**
 * Deletes expired rows in short transactions, so that crawling is not blocked. It does not keep the process alive: a
 * short-lived one deletes the first batch, and leaves the rest to the next process.
 */
export async function prune(database: Database, recordDays: number): Promise<void> {
  while (await pruneBatch(database, recordDays))
    await sleep(PAUSE_BETWEEN_BATCHES_MS, undefined, { ref: false });
  // Today's peaks are still changing.
  const today = dayOf((await database.metadata()).now);
  await repairPeaks(database, { first: today - recordDays + 1, last: today - 1 });
}

/** Returns true if more expired rows may remain. */
async function pruneBatch(database: Database, recordDays: number): Promise<boolean> {
  const { now } = await database.metadata();
  const cutoff = now - recordDays * DAY * 1000;
  return database.write(async ({ db, sql }) => {
    async function deleteBelow(
      table: keyof typeof KEYS,
      column: "day" | "time",
      limit: number,
    ): Promise<number> {
      const [name, key] = [sql.table(table), sql.join(KEYS[table].map((part) => sql.ref(part)))];
      const { numAffectedRows } = await sql`
        delete from ${name} where (${key}) in
          (select ${key} from ${name} where ${sql.ref(column)} < ${limit} limit ${ROWS_PER_BATCH})`.execute(
        db,
      );
      return Number(numAffectedRows);
    }

    const requests = db
      .selectFrom("botseal_requests")
      .select("id")
      .where("time", "<", cutoff)
      .limit(ROWS_PER_BATCH);
    const copies = db
      .selectFrom("botseal_robots")
      .select("origin")
      .where("time", "<", cutoff)
      .limit(ROWS_PER_BATCH);
    const paces = db
      .selectFrom("botseal_pace")
      .select("key")
      .where("expires", "<", now)
      .limit(ROWS_PER_BATCH);
    const results = [
      await db.deleteFrom("botseal_requests").where("id", "in", requests).execute(),
      // The age is tested again, because a crawler may have updated the row meanwhile.
      await db
        .deleteFrom("botseal_robots")
        .where("origin", "in", copies)
        .where("time", "<", cutoff)
        .execute(),
      await db.deleteFrom("botseal_pace").where("key", "in", paces).where("expires", "<", now).execute(),
    ];
    const counts = [
      ...results.flat().map(({ numDeletedRows }) => Number(numDeletedRows)),
      await deleteBelow("botseal_peaks", "day", dayOf(cutoff)),
      // A day's refusals go as soon as its first could be too old.
      await deleteBelow("botseal_refusals", "day", dayOf(cutoff) + 1),
      await deleteBelow("botseal_refused_urls", "day", dayOf(cutoff) + 1),
      await deleteBelow("botseal_lifts", "time", cutoff),
    ];
    return counts.some((count) => count >= ROWS_PER_BATCH);
  });
}
