// The steps that fill in a request from a line's values, whatever the layout.
import { splitUrl } from "../../protocol/http/message.ts";
import { withoutPort } from "../../protocol/http/received.ts";
import type { LoggedHeader, LoggedRequest, UnreadValue } from "./request.ts";
import type { TimeReader } from "./time.ts";
import { parseSize, parseStatus } from "./values.ts";

const REQUEST_LINE = /[a-z-]+ +(?:[/*]|https?:\/\/)[^ ]*/iy;
const NO_HEADERS: readonly LoggedHeader[] = [];

/** It has every property, because code that meets objects of only one shape runs much faster. */
export function emptyRequest(): LoggedRequest {
  return {
    address: undefined,
    isAddressAmbiguous: false,
    time: undefined,
    timeLacksZone: false,
    method: undefined,
    scheme: undefined,
    host: undefined,
    target: undefined,
    status: undefined,
    bytes: undefined,
    userAgent: undefined,
    referrer: undefined,
    headers: NO_HEADERS,
    logsSignature: false,
    isSubrequest: false,
    unread: undefined,
    record: undefined,
  };
}

/** The list is complete, so a header that it lacks was not sent. */
export function addLoggedHeaders(logged: LoggedRequest, loggedHeaders: readonly LoggedHeader[]): void {
  const others: LoggedHeader[] = [];
  let userAgent, referrer, host;
  for (const header of loggedHeaders) {
    if (!/^(?:user-agent|referer|host)$/i.test(header[0])) others.push(header);
    else if (header[0].length === "host".length) host = joinLines(host, header[1]);
    else if (header[0].length === "referer".length) referrer = joinLines(referrer, header[1]);
    else userAgent = joinLines(userAgent, header[1]);
  }
  logged.headers = others;
  logged.userAgent = userAgent ?? logged.userAgent ?? "";
  logged.referrer = referrer ?? logged.referrer ?? "";
  logged.host = host ?? logged.host;
}

function joinLines(earlier: string | undefined, line: string): string {
  return earlier === undefined ? line : `${earlier}, ${line}`;
}

export function addHeader(logged: LoggedRequest, name: string, value: string | undefined): void {
  if (!value) return;
  if (logged.headers.length === 0) logged.headers = [[name, value]];
  else if (!logged.headers.some((header) => isNamed(header, name)))
    logged.headers = [...logged.headers, [name, value]];
}

function isNamed(header: LoggedHeader, name: string): boolean {
  return header[0].length === name.length && header[0].toLowerCase() === name;
}

/** Takes the method and target from the request line, if there is one, and splits a target that is a whole URL. */
export function addRequestLine(logged: LoggedRequest, line: string | undefined): void {
  REQUEST_LINE.lastIndex = 0;
  if (line && REQUEST_LINE.test(line)) {
    const space = line.indexOf(" ");
    logged.method = line.slice(0, space);
    logged.target = line.slice(space + 1, REQUEST_LINE.lastIndex).trimStart();
  }
  const { method, target } = logged;
  // Changing case is slow, and nearly every request has this method.
  if (method !== "GET") logged.method = method?.toUpperCase() || undefined;
  const url = target === undefined || target[0] === "/" ? undefined : splitUrl(target);
  if (!url) return;
  logged.scheme = url.scheme;
  logged.host ??= url.authority;
  logged.target = url.target;
}

export function addFigures(
  logged: LoggedRequest,
  times: TimeReader,
  time: string | undefined,
  status: string | undefined,
  size: string | undefined,
): void {
  if (time) {
    logged.time = times.read(time);
    logged.timeLacksZone = times.lacksZone;
    if (logged.time === undefined) addUnread(logged, ["time", time]);
  }
  if (status) {
    const code = parseStatus(status);
    logged.status = code || undefined;
    if (code === undefined) addUnread(logged, ["status", status]);
  }
  if (size !== undefined) {
    logged.bytes = parseSize(size);
    if (logged.bytes === undefined) addUnread(logged, ["size", size]);
  }
}

function addUnread(logged: LoggedRequest, value: UnreadValue): void {
  logged.unread = [...(logged.unread ?? []), value];
}

/** Leaves the last hop as the address, and puts any earlier ones in X-Forwarded-For. */
export function splitHops(logged: LoggedRequest, isLogLine: boolean): void {
  let hops = logged.address;
  // Some logs have X-Forwarded-For in place of the client's address.
  if (hops === undefined && isLogLine) {
    const lines = logged.headers.filter((header) => isNamed(header, "x-forwarded-for"));
    hops = lines.length === 1 ? lines[0]![1] : lines.map((header) => header[1]).join(", ");
    logged.headers = logged.headers.filter((header) => !lines.includes(header));
  }
  if (hops?.includes(",")) {
    const comma = hops.lastIndexOf(",");
    const others = logged.headers.filter((header) => !isNamed(header, "x-forwarded-for"));
    others.push(["x-forwarded-for", hops.slice(0, comma)]);
    logged.headers = others;
    hops = hops.slice(comma + 1).trim();
  }
  logged.address = hops ? withoutPort(hops) : undefined;
}
