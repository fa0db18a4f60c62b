import type { Database } from "../database.ts";
import { dateOf, DAY_MS, dayOf, type Days } from "../totals.ts";

/** Turns the times that were asked for, in milliseconds, into whole days on record, and says what it changed. */
export async function chooseDays(
  database: Database,
  recordDays: number,
  { from, to }: { from?: number | undefined; to?: number | undefined },
): Promise<Days & { notes: string[] }> {
  const today = dayOf((await database.metadata()).now);
  const firstKept = today - recordDays + 1;
  const notes: string[] = [];
  if (from !== undefined && from % DAY_MS !== 0)
    notes.push(`The report counts whole UTC days, so it begins at the start of ${dateOf(dayOf(from))}.`);
  if (to !== undefined && (to + 1) % DAY_MS !== 0)
    notes.push(`The report counts whole UTC days, so it runs to the end of ${dateOf(dayOf(to))}.`);
  if (dayOf(from ?? to ?? Infinity) < firstKept) {
    notes.push(
      `The record is kept for ${recordDays} ${recordDays === 1 ? "day" : "days"} (recordDays), and its first whole day is ${dateOf(firstKept)}. Nothing earlier is counted.`,
    );
  }
  const last = Math.min(today, dayOf(to ?? Infinity));
  const first = from === undefined ? Math.min(last, await firstDayOnRecord(database)) : dayOf(from);
  return { first: Math.max(first, firstKept), last, notes };
}

async function firstDayOnRecord(database: Database): Promise<number> {
  const { time, day } = await database.read(({ db, sql }) =>
    db
      .selectNoFrom([
        sql<number | null>`(select min(time) from botseal_requests)`.as("time"),
        sql<number | null>`(select min(day) from botseal_refusals)`.as("day"),
      ])
      .executeTakeFirstOrThrow(),
  );
  return Math.min(dayOf(time ?? Infinity), day ?? Infinity);
}
