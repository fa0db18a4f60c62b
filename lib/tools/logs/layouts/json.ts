import { isJsonObject, type JsonObject, parseJson } from "../../../base/json.ts";
import { fieldRole } from "../field-names.ts";
import { createRequestBuilder, type RequestBuilder } from "../fields.ts";
import type { LoggedHeader, LineParser, LoggedRequest } from "../request.ts";
import { TimeReader } from "../time.ts";

/**
 * The keys under which Caddy, Google Cloud, Vercel, Azure and R2 nest fields, and the prefix that their names get.
 * Nested fields override top-level ones.
 */
const NESTED_OBJECTS = Object.entries({
  request: "",
  httpRequest: "",
  proxy: "",
  properties: "",
  requestMetadata: "",
  response: "response.",
  $metadata: "metadata.",
});
const HEADERS_KEY = /^(request_?)?headers$/i;

/** Reads one JSON object, which may follow a prefix, as in Caddy's console format. */
export const readJson: LineParser = (line) => {
  const start = line.indexOf("{");
  const json = line.slice(start).replace(/,$/, "");
  // An object that follows a quote may be client-supplied text in a line of another layout.
  if (start < 0 || !json.endsWith("}") || line.lastIndexOf('"', start) >= 0) return undefined;
  const record = parseLoggedJson(json);
  if (!isJsonObject(record)) return undefined;
  const logged = requestFromJson(record);
  const isRequest =
    logged.userAgent !== undefined || logged.logsSignature || (logged.address && logged.target);
  return isRequest ? logged : undefined;
};

/** Parses JSON as servers log it: Apache, and nginx without `escape=json`, write bytes as `\xNN`. */
export function parseLoggedJson(text: string): unknown {
  return parseJson(
    text.includes("\\x")
      ? text.replace(/\\(?:x([\da-f]{2})|.)/gi, (all, byte?: string) => (byte ? `\\u00${byte}` : all))
      : text,
  );
}

export function requestFromJson(record: JsonObject): LoggedRequest {
  const fields: JsonFields = { names: [], values: [], headers: [] };
  collectFields(record, "", fields);
  for (const [key, prefix] of NESTED_OBJECTS) {
    const nested = record[key];
    if (isJsonObject(nested)) collectFields(nested, prefix, fields);
  }
  const logged = builderFor(fields.names)(fields.values, fields.headers);
  logged.record = record;
  return logged;
}

const MAX_BUILDERS = 500;
const MAX_KEY_LENGTH = 2000;
const times = new TimeReader();
const builders = new Map<string, RequestBuilder>();
let last = { names: [] as string[], build: createRequestBuilder([]) };

/** A log's records have few different sets of fields, and usually the same as the last. */
function builderFor(names: string[]): RequestBuilder {
  if (names.length === last.names.length && names.every((name, index) => name === last.names[index]))
    return last.build;
  const key = JSON.stringify(names);
  const build = builders.get(key) ?? createRequestBuilder(names, times);
  if (builders.size >= MAX_BUILDERS) builders.clear();
  if (key.length <= MAX_KEY_LENGTH) builders.set(key, build);
  last = { names, build };
  return build;
}

interface JsonFields {
  names: string[];
  values: string[];
  headers: LoggedHeader[];
}

function collectFields(source: JsonObject, prefix: string, fields: JsonFields): void {
  for (const key in source) {
    const value = source[key];
    if (typeof value === "object" && value !== null && HEADERS_KEY.test(key)) {
      if (prefix === "") fields.headers = headerPairs(value);
      continue;
    }
    const name = prefix + key;
    const role = fieldRole(name);
    const text = role && (typeof value !== "boolean" || role.part === "source") ? toText(value) : undefined;
    if (text === undefined) continue;
    fields.names.push(name);
    fields.values.push(text);
  }
}

function toText(value: unknown): string | undefined {
  if (value === null) return "";
  if (typeof value !== "object") return String(value);
  return Array.isArray(value) && typeof value[0] === "string" ? value.join(", ") : undefined;
}

/** Accepts an object, a list of pairs, or a list of `{ name, value }`. */
export function headerPairs(headers: unknown): LoggedHeader[] {
  const pairs: LoggedHeader[] = [];
  function add(name: unknown, values: unknown): void {
    for (const value of Array.isArray(values) ? values : [values]) {
      if (typeof name === "string" && (typeof value === "string" || typeof value === "number"))
        pairs.push([name, String(value)]);
    }
  }
  if (isJsonObject(headers)) for (const name in headers) add(name, headers[name]);
  for (const entry of Array.isArray(headers) ? headers : []) {
    if (isJsonObject(entry)) add(entry.name, entry.value);
    else if (Array.isArray(entry)) add(entry[0], entry[1]);
  }
  return pairs;
}
