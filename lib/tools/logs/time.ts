import { escapeRegExp } from "../../base/text.ts";
import { HOUR, MINUTE } from "../../base/time.ts";

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const MAX_TIME = Date.UTC(9999, 11) / 1000;
const MAX_TIME_LENGTH = 64;

const UNIX_TIME = /^\d{9,19}(?:\.\d+)?$/;
// A date alone, or a small number such as a duration, is not a request's time.
const DATE_AND_CLOCK =
  /^\[?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\w+)([-/. 年])(\w+)(?:\2|, |月)(\d{1,4})日?(?:[T:]|,? +(?:@ )?)(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?\s?([AP]M)?(?: ?(?:Z|UTC|GMT))?(?: ?([+-])([01]\d)(?::?([0-5]\d))?)?(?: UTC)?\]?$/i;
const ZONE = /(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)\]?$/i;

type DateOrder = "day-first" | "month-first";

/** Parses a date and time as servers and spreadsheets write them, or a Unix time in any unit down to nanoseconds. */
export function parseLoggedTime(text: string): number | undefined {
  return new TimeReader().read(text);
}

/** Whether a time that `parseLoggedTime` reads may be a local one. */
export function lacksZone(text: string): boolean {
  return text.includes(":") && !ZONE.test(text);
}

/** `orders` has the orders of day and month that the log's dates have shown so far. It is added to. */
function parseDateAndClock(text: string, orders: Set<DateOrder>): number | undefined {
  const match = text.length <= MAX_TIME_LENGTH && DATE_AND_CLOCK.exec(text);
  if (!match) return undefined;
  const [, first, separator, second, third, hour, minutes, seconds = 0, half, sign, zoneHours, zoneMinutes] =
    match;
  const date = orderDate(first!, second!, third!, separator!, orders);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  if (!date || hours > 23) return undefined;
  const [year, month, day] = date;
  const midnight = new Date(Date.UTC(year, month - 1, day));
  // Date rolls 30 February over into March.
  if (midnight.getUTCMonth() !== month - 1 || midnight.getUTCDate() !== day) return undefined;
  const offset = sign
    ? Number(`${sign}1`) * (HOUR * Number(zoneHours) + MINUTE * Number(zoneMinutes ?? 0))
    : 0;
  const time = midnight.getTime() / 1000 + HOUR * hours + MINUTE * Number(minutes) + Number(seconds) - offset;
  return time < MAX_TIME ? time : undefined;
}

function orderDate(
  first: string,
  second: string,
  third: string,
  separator: string,
  orders: Set<DateOrder>,
): [year: number, month: number, day: number] | undefined {
  if (/^\d{4}$/.test(first)) return [Number(first), monthNumber(second), Number(third)];
  if (third.length !== 2 && third.length !== 4) return undefined;
  const year = Number(third) + (third.length === 2 ? 2000 : 0);
  const [one, other] = [Number(first), Number(second)];
  if (Number.isNaN(one)) return [year, monthNumber(first), other];
  // Wherever dates are written with dots, the day comes first.
  if (Number.isNaN(other) || separator === ".") return [year, monthNumber(second), one];
  // 25/12/24 may begin with the year.
  if (one > 12 && third.length === 2) return undefined;
  if (one > 12 !== other > 12) {
    orders.add(one > 12 ? "day-first" : "month-first");
    return [year, Math.min(one, other), Math.max(one, other)];
  }
  if (one !== other && orders.size !== 1) return undefined;
  return orders.has("day-first") ? [year, other, one] : [year, one, other];
}

function monthNumber(text: string): number {
  if (text.length < 3) return Number(text);
  return MONTHS.findIndex((month) => month.startsWith(text.toLowerCase())) + 1;
}

const CLOCK = /(?<!\d)\d\d:\d\d:\d\d(?:[.,]\d+)?(?![\d:.,]|\s?[AP]M)/i;
const ANY_CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d{1,9})?`;
const ZERO = "0".charCodeAt(0);

/** Reads the times in one field of a log. Lines are nearly in time order, so it parses each day's date once. */
export class TimeReader {
  /** Whether the time that was last read may be a local one. */
  lacksZone = false;
  readonly #orders: Set<DateOrder> | undefined;
  /** What times look like on the day that was last read, where their clock stands, and when that day starts. */
  #day: { pattern: RegExp; clockAt: number; start: number } | undefined;

  /** A reader that serves a single file may take the order of day and month in 01/02/2027 from its earlier dates. */
  constructor({ learnsDateOrder = false } = {}) {
    this.#orders = learnsDateOrder ? new Set() : undefined;
  }

  read(text: string): number | undefined {
    const day = this.#day;
    return day?.pattern.test(text) ? day.start + secondsIntoDay(text, day.clockAt) : this.#parse(text);
  }

  #parse(text: string): number | undefined {
    this.#day = undefined;
    this.lacksZone = false;
    if (UNIX_TIME.test(text)) return Math.floor(Number(text.slice(0, 10)));
    const time = parseDateAndClock(text, this.#orders ?? new Set());
    if (time === undefined) return undefined;
    this.lacksZone = lacksZone(text);
    const clock = CLOCK.exec(text);
    if (clock) {
      const around = [text.slice(0, clock.index), text.slice(clock.index + clock[0].length)];
      const pattern = new RegExp(`^${around.map(escapeRegExp).join(ANY_CLOCK)}$`);
      this.#day = { pattern, clockAt: clock.index, start: time - secondsIntoDay(text, clock.index) };
    }
    return time;
  }
}

function secondsIntoDay(text: string, clock: number): number {
  return (
    HOUR * twoDigitsAt(text, clock) + MINUTE * twoDigitsAt(text, clock + 3) + twoDigitsAt(text, clock + 6)
  );
}

function twoDigitsAt(text: string, start: number): number {
  return 10 * (text.charCodeAt(start) - ZERO) + text.charCodeAt(start + 1) - ZERO;
}
