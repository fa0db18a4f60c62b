import { fieldRole, REQUEST_PARTS, type RequestPart } from "./field-names.ts";
import type { LoggedHeader, LineParser, LoggedRequest } from "./request.ts";
import {
  addFigures,
  addHeader,
  addLoggedHeaders,
  addRequestLine,
  emptyRequest,
  splitHops,
} from "./request-parts.ts";
import { unescapeField } from "./text.ts";
import { TimeReader } from "./time.ts";
import { cleanValue, decodeUserAgent } from "./values.ts";

/** A line's values, in the order of the fields' names. One is undefined if this line has no such field. */
type FieldValues = readonly (string | undefined)[];

/** `loggedHeaders` is for logs that list the headers separately. */
export type RequestBuilder = (values: FieldValues, loggedHeaders?: readonly LoggedHeader[]) => LoggedRequest;

const HEADER_PARTS = [
  "x-forwarded-for",
  "signature-agent",
  "signature-input",
  "signature",
  "content-digest",
] as const;
// Each is compared with those before it, so a made-up record must not have thousands.
const MAX_HEADER_FIELDS = 200;

/** Works out once which of these fields holds each part of a request, so that a line costs only its values. */
export function createRequestBuilder(names: readonly string[], times = new TimeReader()): RequestBuilder {
  const at = locateParts(names);
  const headerFields = locateHeaders(names, at);
  const { isCloudFront, encodesUserAgent } = detectEncoding(names);

  return (values, loggedHeaders) => {
    const logged = emptyRequest();
    logged.address = pick(values, at.address);
    logged.method = pick(values, at.method);
    logged.scheme = pick(values, at.scheme) || undefined;
    logged.host = pick(values, at.host) || undefined;
    logged.target = withQuery(pick(values, at.target), pick(values, at.query));
    logged.userAgent = pick(values, at.userAgent);
    logged.referrer = pick(values, at.referrer);
    logged.logsSignature = Boolean(loggedHeaders?.length) || pick(values, at.signature) !== undefined;
    logged.isSubrequest = isSubrequest(pick(values, at.source));
    if (encodesUserAgent) logged.userAgent &&= decodeUserAgent(logged.userAgent);
    // CloudFront encodes the percent signs that the client sent.
    if (isCloudFront && logged.target?.includes("%25")) logged.target = logged.target.replaceAll("%25", "%");
    if (loggedHeaders?.length) addLoggedHeaders(logged, loggedHeaders);
    for (const { name, indexes } of headerFields) addHeader(logged, name, pick(values, indexes));
    addRequestLine(logged, pick(values, at.requestLine));

    const time = joinTime(pick(values, at.date), pick(values, at.time), pick(values, at.zone));
    const status = pick(values, at.status);
    addFigures(logged, times, time, status, pick(values, at.bytes));
    splitHops(logged, time !== undefined || status !== undefined);
    return logged;
  };
}

/** The indexes of the fields that may hold each part, the preferred one first. */
type PartIndexes = Record<RequestPart, number[] | undefined>;

const NO_PARTS = Object.fromEntries(REQUEST_PARTS.map((part) => [part, undefined])) as PartIndexes;

function locateParts(names: readonly string[]): PartIndexes {
  // Every layout's object gets the same shape, which keeps the reading of a mixed log fast.
  const at = { ...NO_PARTS };
  const fields = names.flatMap((name, index) => {
    const role = fieldRole(name);
    return role && role.part !== "header" ? { part: role.part, rank: role.rank, index } : [];
  });
  for (const { part, index } of fields.sort((one, other) => one.rank - other.rank || other.index - one.index))
    (at[part] ??= []).push(index);
  return at;
}

function locateHeaders(names: readonly string[], at: PartIndexes): { name: string; indexes: number[] }[] {
  const known = HEADER_PARTS.flatMap((name) => (at[name] ? { name, indexes: at[name] } : []));
  const others = names.flatMap((field, index) => {
    const role = fieldRole(field);
    return role?.part === "header" ? { name: role.name, indexes: [index] } : [];
  });
  return [...known, ...others.slice(0, MAX_HEADER_FIELDS)];
}

/** `request_ip` is from the table in which Athena keeps CloudFront's logs. */
function detectEncoding(names: readonly string[]): { isCloudFront: boolean; encodesUserAgent: boolean } {
  const isCloudFront = names.some((name) => /^(x.edge.location$|x.host.header$|request_ip$)/i.test(name));
  return {
    isCloudFront,
    encodesUserAgent: isCloudFront || names.some((name) => /^cs.?user.?agent/i.test(name)),
  };
}

/** The first value that is not blank. Empty if the line has the field but left it blank. */
function pick(values: FieldValues, indexes: number[] | undefined): string | undefined {
  if (indexes === undefined) return undefined;
  let picked: string | undefined;
  for (let index = 0; index < indexes.length && !picked; index++) {
    const value = values[indexes[index]!];
    if (value !== undefined) picked = cleanValue(value);
  }
  return picked;
}

/** Cloudflare's ClientRequestSource is `eyeball` for a visitor's request, and its WorkerSubrequest is false. */
function isSubrequest(source: string | undefined): boolean {
  return source ? !/^(eyeball|false)$/i.test(source) : false;
}

function withQuery(target: string | undefined, query: string | undefined): string | undefined {
  if (!target) return undefined;
  return query && !target.includes("?") ? target + (query.startsWith("?") ? query : `?${query}`) : target;
}

function joinTime(
  date: string | undefined,
  time: string | undefined,
  zone: string | undefined,
): string | undefined {
  const joined = date && time && /^\d\d?:/.test(time) ? `${date} ${time}` : time || (date ?? time);
  return joined && zone && /^[+-]\d{4}$/.test(zone) ? `${joined} ${zone}` : joined;
}

const NAMED_GROUP = /\(\?<(\w+)>/g;

/** Builds a parser from a pattern whose groups are all named after fields. A name may be repeated. */
export function parserFromPattern(source: string): LineParser {
  // Numbered groups are much quicker than named ones. The first value is the whole match.
  const build = createRequestBuilder(["", ...Array.from(source.matchAll(NAMED_GROUP), ([, name]) => name!)]);
  const pattern = new RegExp(source.replace(NAMED_GROUP, "("));
  return (line) => {
    const values = pattern.exec(line);
    if (!values) return undefined;
    if (line.includes("\\"))
      for (let index = 1; index < values.length; index++) values[index] &&= unescapeField(values[index]!);
    return build(values);
  };
}
