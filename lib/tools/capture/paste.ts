import { BotsealError } from "../../base/errors.ts";
import { isJsonObject } from "../../base/json.ts";
import { fieldValue, splitUrl, toFields } from "../../protocol/http/message.ts";
import type { ReceivedRequest } from "../../protocol/http/received.ts";
import { digestMatches } from "../../protocol/signature/digest.ts";
import { headerPairs, parseLoggedJson } from "../logs/layouts/json.ts";
import { readLogLine } from "../logs/reader.ts";
import { unwrap } from "../logs/unwrap.ts";
import type { CapturedRequest } from "./captured.ts";
import { isCurlCommand, readCurlCommand } from "./curl-command.ts";
import { isTracedHeader, readCurlTrace } from "./curl-trace.ts";
import { readHeaderText } from "./header-text.ts";
import { fromLogLine, readJsonRequest } from "./logged.ts";
import { isRequestHeader, type PasteSegment, splitPaste } from "./split.ts";

export const MAX_PASTE_BYTES = 256 * 1024;
export const MAX_PASTE_LINES = 10_000;
export const MAX_PASTE_REQUESTS = 500;
// A Markdown fence, or the line that grep prints between its matches.
const DIVIDER = /^(```\w*|--)$/gm;

/** Values that the user gives separately, which override those in the paste. */
export interface RequestOverrides {
  method?: string | undefined;
  host?: string | undefined;
  /** The raw request target. */
  path?: string | undefined;
  /** The scheme, host and target as one URL. */
  url?: string | undefined;
}

export interface Paste {
  /** In order, each with the number of its first line. Reading stops at one more than `MAX_PASTE_REQUESTS`. */
  requests: { line: number; captured: CapturedRequest }[];
  /** The numbers of the non-blank lines that belong to no request. */
  skipped: number[];
}

/** Reads the requests in pasted text of any supported format. Never throws. */
export function parsePastedRequests(paste: string): Paste {
  const text = withoutPrefixes(paste.replace(/^\uFEFF/, "").replace(DIVIDER, ""));
  const jsonRequests = readJson(text).map((captured) => ({ line: 1, captured }));
  if (jsonRequests.length > 0)
    return { requests: jsonRequests.slice(0, MAX_PASTE_REQUESTS + 1), skipped: [] };

  const requests: Paste["requests"] = [];
  const skippedSegments: PasteSegment[] = [];
  for (const segment of splitPaste(text)) {
    const found = readSegment(segment);
    if (found.length === 0) skippedSegments.push(segment);
    requests.push(...found.slice(0, MAX_PASTE_REQUESTS + 1 - requests.length));
    if (requests.length > MAX_PASTE_REQUESTS) break;
  }
  if (requests.length > 0) return { requests, skipped: skippedSegments.flatMap(nonBlankLineNumbers) };

  // With no request found, treat any header lines as one. Next to a request, they are just mail or terminal text.
  const captured = readHeaderText(text);
  const isHeaders = captured.headers.length > 0 && /^\s*[a-z][\w-]*[ \t]*:/i.test(text);
  return { requests: isHeaders ? [{ line: 1, captured }] : [], skipped: [] };
}

/** The first request of a paste. */
export function readFirstRequest(paste: string): CapturedRequest | undefined {
  return parsePastedRequests(paste).requests[0]?.captured;
}

/** Strips the log prefix from each line, if that reveals request headers. */
function withoutPrefixes(text: string): string {
  const lines = text.split("\n");
  const isHeader = (line: string): boolean => isRequestHeader(line) || isTracedHeader(line.trim());
  if (lines.some(isHeader)) return text;
  const stripped = lines.map(unwrap);
  return stripped.some(isHeader) ? stripped.join("\n") : text;
}

/** Reads one record, a list of records, or a list of headers. */
function readJson(text: string): CapturedRequest[] {
  const json = /^\s*[[{]/.test(text) ? parseLoggedJson(text) : undefined;
  const headers = Array.isArray(json) ? headerPairs(json) : [];
  if (headers.length > 0) return [{ headers }];
  return [json]
    .flat()
    .filter(isJsonObject)
    .map((record) => fromLogLine(readLogLine(JSON.stringify(record))) ?? readJsonRequest(record))
    .filter((captured) => captured.headers.length > 0);
}

function readSegment({ firstLine, lines, logged, isCurl }: PasteSegment): Paste["requests"] {
  const withLine = (captured: CapturedRequest): Paste["requests"][number] => ({ line: firstLine, captured });
  if (logged) return [withLine(logged)];
  const text = lines.join("");
  if (isCurl) return readCurl(lines).map(({ index, captured }) => ({ line: firstLine + index, captured }));
  if (text.trimStart().startsWith("{")) return readJson(text).map(withLine);
  const captured = readHeaderText(text);
  const isRequest = captured.method || lines.some(isRequestHeader);
  return captured.headers.length > 0 && isRequest ? [withLine(captured)] : [];
}

/** A trace shows what was really sent, so the command above it counts only if the trace has no request. */
function readCurl(lines: string[]): ReturnType<typeof readCurlTrace> {
  const traced = readCurlTrace(lines);
  if (traced.length > 0 || !isCurlCommand(lines[0]!.trim())) return traced;
  const captured = readCurlCommand(lines.join("").trimStart());
  return captured.headers.length > 0 ? [{ index: 0, captured }] : [];
}

function nonBlankLineNumbers({ firstLine, lines }: PasteSegment): number[] {
  return lines.flatMap((line, index) => (line.trim() === "" ? [] : firstLine + index));
}

export function hasTooManyLines(text: string): boolean {
  return text.trimEnd().split(/\r\n?|\n/, MAX_PASTE_LINES + 1).length > MAX_PASTE_LINES;
}

export function requirePaste(text: string, name: string): Paste {
  if (hasTooManyLines(text))
    throw new BotsealError("request-unreadable", `${name} has over ${MAX_PASTE_LINES} lines.`);
  const paste = parsePastedRequests(text);
  if (paste.requests.length > MAX_PASTE_REQUESTS) {
    throw new BotsealError("request-unreadable", `${name} holds over ${MAX_PASTE_REQUESTS} requests.`, {
      hint: "For a whole log, use botseal logs.",
    });
  }
  if (paste.requests.length > 0) return paste;
  throw new BotsealError("request-unreadable", `${name} holds no request headers that can be read.`, {
    hint: "Give, in UTF-8, log lines that have the User-Agent, raw requests, header lines, curl -v output, a curl command, or valid JSON.",
  });
}

/** The scheme is https unless something says otherwise. */
export function toRequest(captured: CapturedRequest, overrides: RequestOverrides = {}): ReceivedRequest {
  const fields = toFields(captured.headers);
  const overrideUrl = splitUrl(overrides.url ?? "") ?? splitUrl(overrides.path ?? "");
  const pastedUrl = splitUrl(captured.url ?? "");
  const host = fieldValue(fields, ":authority") ?? fieldValue(fields, "host");
  return {
    method: (overrides.method || captured.method || fieldValue(fields, ":method"))?.toUpperCase(),
    scheme: (
      overrideUrl?.scheme ??
      pastedUrl?.scheme ??
      captured.scheme ??
      fieldValue(fields, ":scheme") ??
      "https"
    ).toLowerCase(),
    authority:
      (overrides.host && (splitUrl(overrides.host)?.authority ?? overrides.host)) ||
      overrideUrl?.authority ||
      host ||
      pastedUrl?.authority,
    target:
      overrideUrl?.target ??
      (overrides.path || pastedUrl?.target || captured.url || fieldValue(fields, ":path")),
    fields,
    address: captured.address,
  };
}

/** Returns the pasted body. If an editor changed its line endings, restores the form that matches Content-Digest. */
export async function recoverBody(
  { body }: CapturedRequest,
  { fields }: ReceivedRequest,
): Promise<string | undefined> {
  const digest = fieldValue(fields, "content-digest");
  if (body === undefined || digest === undefined) return body;
  const withLf = body.replace(/\r\n/g, "\n");
  for (const lines of [body, withLf, withLf.replaceAll("\n", "\r\n")]) {
    for (const candidate of [lines, lines.replace(/\r?\n$/, ""), lines.trim()]) {
      if (await digestMatches(digest, candidate)) return candidate;
    }
  }
  return body;
}
