// A fast path for the most common lines: the unmodified combined format, with nothing escaped. It runs
// millions of times, so it finds long fields with indexOf and parses numbers in place.
import type { LoggedHeader, LineParser } from "../request.ts";
import { parseLoggedTime } from "../time.ts";

// Matches IPv6 only in blocks whose first group cannot be mistaken for a line number from grep -n.
const UP_TO_REFERRER =
  /(?:\d+\.\d+\.\d+\.\d+|(?:2001|2[46]0\d|2[a-c]\w\w):[\da-f:]+) - - \[.{11}:[0-2]\d:[0-5]\d:[0-5]\d [+-]\d{4}\] "[A-Z]+ \/[^ "]* HTTP\/\d\.\d" [1-9]\d\d (?:\d{1,15}|-) "(?=-"|http)/y;

// Offsets within ` - - [15/Jan/2027:08:30:05 +0100] "GET /a HTTP/1.1" 200 512 "-" "curl/8"`.
const ADDRESS_TO_TIME = " - - [".length;
const TIME_TO_SECONDS = "15/Jan/2027:08:30:".length;
const TIME_TO_ZONE = "15/Jan/2027:08:30:05 ".length;
const TIME_TO_METHOD = '15/Jan/2027:08:30:05 +0100] "'.length;
const TARGET_TO_STATUS = ' HTTP/1.1" '.length;

const NO_HEADERS: readonly LoggedHeader[] = [];
const ZERO = "0".charCodeAt(0);

export const readStockCombined: LineParser = (line) => {
  UP_TO_REFERRER.lastIndex = 0;
  if (!UP_TO_REFERRER.test(line) || line.includes("\\")) return undefined;
  const referrer = UP_TO_REFERRER.lastIndex;
  const agent = line.indexOf('"', referrer) + '" "'.length;
  const agentEnd = line.indexOf('"', agent);
  if (agent < referrer || agentEnd < 0 || line[agent - 1] !== '"') return undefined;
  const headers = agentEnd === line.length - 1 ? NO_HEADERS : parseTrailingHeaders(line.slice(agentEnd + 1));
  if (!headers) return undefined;

  const addressEnd = line.indexOf(" ");
  const time = addressEnd + ADDRESS_TO_TIME;
  const method = time + TIME_TO_METHOD;
  const target = line.indexOf(" ", method) + 1;
  const targetEnd = line.indexOf(" ", target);
  const status = targetEnd + TARGET_TO_STATUS;
  const userAgent = line.slice(agent, agentEnd);
  return {
    address: line.slice(0, addressEnd),
    time: timeAt(line, time),
    method: line.slice(method, target - 1),
    target: line.slice(target, targetEnd),
    status: 10 * twoDigitsAt(line, status) + line.charCodeAt(status + 2) - ZERO,
    bytes: numberAt(line, status + "200 ".length),
    userAgent: userAgent.length === 1 && userAgent === "-" ? "" : userAgent,
    referrer: line[referrer] === "-" ? "" : line.slice(referrer, agent - 3),
    headers,
  };
};

/** nginx's own stock format, `main`, ends with X-Forwarded-For. Undefined for any other ending. */
function parseTrailingHeaders(ending: string): readonly LoggedHeader[] | undefined {
  if (ending === ' "-"') return NO_HEADERS;
  return /^ "\d+\.\d+\.\d+\.\d+"$/.test(ending) ? [["x-forwarded-for", ending.slice(2, -1)]] : undefined;
}

function twoDigitsAt(line: string, start: number): number {
  return 10 * (line.charCodeAt(start) - ZERO) + line.charCodeAt(start + 1) - ZERO;
}

/** Zero where there is no digit, as for a dash. */
function numberAt(line: string, start: number): number {
  let number = 0;
  for (let index = start; ; index++) {
    const digit = line.charCodeAt(index) - ZERO;
    if (!(digit >= 0 && digit <= 9)) return number;
    number = 10 * number + digit;
  }
}

// Lines are nearly in time order, so each day's date is parsed only once.
let cachedDay = { day: "", zone: "", start: parseLoggedTime("") };

function timeAt(line: string, start: number): number | undefined {
  const day = line.slice(start, start + "15/Jan/2027:".length);
  const zone = line.slice(start + TIME_TO_ZONE, start + TIME_TO_ZONE + "+0100".length);
  if (day !== cachedDay.day || zone !== cachedDay.zone)
    cachedDay = { day, zone, start: parseLoggedTime(`${day}00:00:00 ${zone}`) };
  if (cachedDay.start === undefined) return undefined;
  const seconds = start + TIME_TO_SECONDS;
  return (
    cachedDay.start +
    3600 * twoDigitsAt(line, seconds - 6) +
    60 * twoDigitsAt(line, seconds - 3) +
    twoDigitsAt(line, seconds)
  );
}
