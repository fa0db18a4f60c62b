import { splitUrl } from "../../protocol/http/message.ts";
import { withoutPort } from "../../protocol/http/received.ts";
import { fieldRole, type RequestPart } from "./field-names.ts";
import type { LoggedHeader, LineParser, LoggedRequest } from "./request.ts";
import { unescapeField } from "./text.ts";
import { lacksZone, parseLoggedTime } from "./time.ts";

export type LogField = readonly [name: string, value: string];

const HEADER_PARTS = [
  "x-forwarded-for",
  "signature-agent",
  "signature-input",
  "signature",
  "content-digest",
] as const;
const REQUEST_LINE = /^([a-z-]+) +((?:\/|\*|https?:\/\/)\S*)/i;

/** Builds a request from named fields. `loggedHeaders` is for logs that list the headers separately. */
export function requestFromFields(
  fields: Iterable<LogField>,
  loggedHeaders: readonly LoggedHeader[] = [],
): LoggedRequest {
  const { parts, otherHeaders } = classifyFields(fields);
  const value = (part: RequestPart): string | undefined => parts.get(part)?.value || undefined;

  const headers = new Map<string, LoggedHeader[]>();
  for (const header of loggedHeaders) {
    const name = header[0].toLowerCase();
    if (!headers.has(name)) headers.set(name, []);
    headers.get(name)!.push(header);
  }
  for (const [name, text] of [...HEADER_PARTS.map((part) => [part, value(part)] as const), ...otherHeaders]) {
    if (text && !headers.has(name)) headers.set(name, [[name, text]]);
  }
  const takeHeader = (name: string): string | undefined => {
    const lines = headers.get(name);
    headers.delete(name);
    return lines?.map(([, text]) => text).join(", ");
  };

  const [, method = value("method"), url = withQuery(value("target"), value("query"))] =
    REQUEST_LINE.exec(value("requestLine") ?? "") ?? [];
  const absoluteUrl = url === undefined ? undefined : splitUrl(url);
  const time = joinDateAndTime(value("date"), value("time")) + zoneSuffix(value("zone"));
  const userAgent = takeHeader("user-agent") ?? parts.get("userAgent")?.value;
  const referrer = takeHeader("referer") ?? parts.get("referrer")?.value;
  const host = takeHeader("host") ?? value("host") ?? absoluteUrl?.authority;

  // Some logs have X-Forwarded-For in place of the client's address.
  const listsHopsOnly = !parts.has("address") && (parts.has("time") || parts.has("status"));
  const hops = (listsHopsOnly ? takeHeader("x-forwarded-for") : value("address"))?.split(",") ?? [];
  const address = withoutPort(hops.pop()?.trim() ?? "") || undefined;
  if (hops.length > 0) headers.set("x-forwarded-for", [["x-forwarded-for", hops.join(",")]]);

  return {
    address,
    time: parseLoggedTime(time),
    timeLacksZone: lacksZone(time),
    method: method?.toUpperCase(),
    scheme: absoluteUrl?.scheme ?? value("scheme"),
    host,
    target: absoluteUrl?.target ?? url,
    status: parseStatus(value("status")),
    bytes: parts.has("bytes") ? parseBytes(value("bytes") ?? "0") : undefined,
    userAgent: userAgent ?? (loggedHeaders.length > 0 ? "" : undefined),
    referrer: referrer ?? (loggedHeaders.length > 0 ? "" : undefined),
    headers: [...headers.values()].flat(),
    logsSignature: loggedHeaders.length > 0 || parts.has("signature"),
  };
}

/**
 * Picks the best value for each part of the request, and collects the other headers. A value is empty if the
 * log has the field but left it blank.
 */
function classifyFields(fields: Iterable<LogField>): {
  parts: Map<RequestPart, { value: string; rank: number }>;
  otherHeaders: LoggedHeader[];
} {
  const parts = new Map<RequestPart, { value: string; rank: number }>();
  const otherHeaders: LoggedHeader[] = [];
  for (const [name, text] of fields) {
    const role = fieldRole(name);
    if (!role) continue;
    const value = text === "-" ? "" : text.trim();
    if (role.part === "header") {
      otherHeaders.push([role.name, value]);
      continue;
    }
    const rank = value === "" ? Infinity : role.rank;
    if (rank > (parts.get(role.part)?.rank ?? Infinity)) continue;
    parts.set(role.part, { value: name === "cs(User-Agent)" ? decodeW3cUserAgent(value) : value, rank });
  }
  return { parts, otherHeaders };
}

/** CloudFront percent-encodes a space, twice in older logs. IIS writes a plus sign. */
function decodeW3cUserAgent(userAgent: string): string {
  if (!/%(25)?20/.test(userAgent)) return userAgent.replace(/(?<![( ])\+(\+?)/g, " $1");
  return userAgent.replace(/%(?:25)?([2-7][\da-f])/gi, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
}

function withQuery(target: string | undefined, query: string | undefined): string | undefined {
  return target && query && !target.includes("?") ? `${target}?${query.replace(/^\?/, "")}` : target;
}

function joinDateAndTime(date: string | undefined, time: string | undefined): string {
  if (date && time && /^\d\d:/.test(time)) return `${date} ${time}`;
  return time ?? date ?? "";
}

function zoneSuffix(text = ""): string {
  return /^[+-]\d{4}$/.test(text) ? ` ${text}` : "";
}

function parseStatus(text = ""): number | undefined {
  return /^[1-9]\d\d\b/.test(text) ? parseInt(text) : undefined;
}

/** A spreadsheet may have grouped the digits, or written a large number with an exponent. */
function parseBytes(text: string): number | undefined {
  if (/^\d{1,3}([,.'\s]\d{3}){1,4}$/.test(text)) return Number(text.replace(/\D/g, ""));
  if (/^\d\.\d+e\+?\d\d?$/i.test(text)) return Math.round(Number(text));
  return /^\d{1,15}([.,]0+)?$/.test(text) ? parseInt(text) : undefined;
}

/** Builds a parser from a pattern whose named groups are field names. */
export function parserFromPattern(pattern: RegExp): LineParser {
  return (line) => {
    const groups = pattern.exec(line)?.groups;
    if (!groups) return undefined;
    const found = Object.entries(groups).filter(([, text]) => text !== undefined);
    return requestFromFields(found.map(([name, text]) => [name, unescapeField(text)]));
  };
}
