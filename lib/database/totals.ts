// The record's daily totals. Triggers keep them, so they follow every write in its own transaction, whoever makes it.
import { DAY } from "../base/time.ts";

export const DAY_MS = DAY * 1000;

/** The number of a time's UTC day, as the totals hold it. */
export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

/** A day's number as a date, such as 2027-01-05. */
export function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

/** Whole UTC days, by their numbers. Both ends are included. */
export interface Days {
  first: number;
  last: number;
}
