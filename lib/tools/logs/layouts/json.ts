import { isJsonObject, type JsonObject, parseJson } from "../../../base/json.ts";
import { fieldRole } from "../field-names.ts";
import { createRequestBuilder } from "../fields.ts";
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

const times = new TimeReader();
/** The fields of the last record, and their builder. A log's records nearly all have the same ones. */
let learned = { names: [] as string[], build: createRequestBuilder([]) };

export function requestFromJson(record: JsonObject): LoggedRequest {
  const fields: JsonFields = { names: [], values: [], headers: [] };
  collectFields(record, "", fields);
  for (const [key, prefix] of NESTED_OBJECTS) {
    const nested = record[key];
    if (isJsonObject(nested)) collectFields(nested, prefix, fields);
  }
  const { names, values, headers } = fields;
  if (names.length !== learned.names.length || names.some((name, index) => name !== learned.names[index]))
    learned = { names, build: createRequestBuilder(names, times) };
  const logged = learned.build(values, headers);
  logged.record = record;
  return logged;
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
    const text = fieldRole(name) ? toText(value) : undefined;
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
