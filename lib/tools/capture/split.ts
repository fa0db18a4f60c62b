import { createLogReader, NOT_A_REQUEST } from "../logs/reader.ts";
import type { CapturedRequest } from "./captured.ts";
import { isCurlCommand } from "./curl-command.ts";
import { isTraceLine, opensTracedRequest, opensTracedResponse } from "./curl-trace.ts";
import { fromLogLine } from "./logged.ts";

/** A run of lines in a paste that contains at most one request, or one run of curl. */
export interface PasteSegment {
  /** The number of its first line. */
  firstLine: number;
  lines: string[];
  /** Set for a log line, which is parsed during splitting. */
  logged?: CapturedRequest;
  /** It is a curl command, what curl printed, or both. */
  isCurl?: boolean;
}

const REQUEST_LINE = /^[a-z]+ +\S+ +HTTP\/[\d.]+$/i;
const HEADER = /^:?[a-z][a-z\d-]*:/i;
// Signs that a body may follow.
const BODY_HEADER = /^content-(length|type|digest)\b/i;
// A request has each of these once, and a signature's headers once for each label.
const SINGLE_HEADER =
  /^(?:(host|user-agent|:authority|:method|:path|:scheme)(?::|$)|(signature(?:-input|-agent)?)(?::\s*([\w*.-]+=)?|$))/i;

interface OpenSegment extends PasteSegment {
  kind: "headers" | "request" | "curl" | "json";
  /** The index in `lines` of each header that may appear only once. */
  headerLines: Map<string, number>;
  /** The index in `lines` that follows the last blank line. */
  paragraphStart: number;
  hasBody: boolean;
}

/** Whether a line of text is a header that only a request would have. */
export function isRequestHeader(line: string): boolean {
  return SINGLE_HEADER.test(line.trim());
}

/** Splits a paste wherever another request begins. */
export function* splitPaste(text: string): Generator<PasteSegment> {
  const baseIndent = /^[ \t]*(?=\S)/m.exec(text)?.[0].length ?? 0;
  const readLine = createLogReader();
  let current: OpenSegment | undefined;

  for (const [index, rawLine] of text.split(/(?<=\n|\r(?!\n))/).entries()) {
    const line = rawLine.trim();
    const number = index + 1;
    if (line === "") {
      if (current) current.paragraphStart = current.lines.push(rawLine);
      continue;
    }

    if (current?.isCurl && isTraceLine(line)) {
      addLine(current, rawLine);
      continue;
    }

    const isUnindented = rawLine.search(/\S/) <= baseIndent;
    const parsed = current && belongsTo(current, line, isUnindented) ? undefined : readLine(line);
    // Root's prompt looks like a log's comment.
    if (parsed === NOT_A_REQUEST && !current && !isCurlCommand(line)) continue;
    const logged = parsed === NOT_A_REQUEST ? undefined : fromLogLine(parsed);
    if (logged) {
      if (current) yield current;
      current = undefined;
      yield { firstLine: number, lines: [rawLine], logged };
      continue;
    }

    const kind = kindStartedBy(line, isUnindented, current);
    if (kind || !current) {
      if (current) yield current;
      current = startSegment(kind ?? "headers", number, []);
    }
    const splitIndex = findSplitIndex(current, line);
    if (splitIndex !== undefined) {
      yield { firstLine: current.firstLine, lines: current.lines.slice(0, splitIndex) };
      current = startSegment("headers", current.firstLine + splitIndex, current.lines.slice(splitIndex));
    }
    addLine(current, rawLine);
  }
  if (current) yield current;
}

function startSegment(kind: OpenSegment["kind"], firstLine: number, lines: string[]): OpenSegment {
  const isCurl = kind === "curl";
  const segment = {
    kind,
    isCurl,
    firstLine,
    lines: [],
    headerLines: new Map(),
    paragraphStart: 0,
    hasBody: false,
  };
  for (const line of lines) addLine(segment, line);
  return segment;
}

function addLine(segment: OpenSegment, rawLine: string): void {
  const line = rawLine.trim();
  const key = singleHeaderKey(line);
  if (key) segment.headerLines.set(key, segment.lines.length);
  segment.hasBody ||= segment.isCurl ? opensTracedResponse(line) : BODY_HEADER.test(line);
  segment.lines.push(rawLine);
}

function singleHeaderKey(line: string): string | undefined {
  return SINGLE_HEADER.exec(line)?.slice(1).join("").toLowerCase();
}

function kindStartedBy(
  line: string,
  isUnindented: boolean,
  current: OpenSegment | undefined,
): OpenSegment["kind"] | undefined {
  if (REQUEST_LINE.test(line)) return "request";
  if (isCurlCommand(line) || opensTracedRequest(line)) return "curl";
  // Within a request, a line such as "* item" is its body, or the mail around it.
  if (isTraceLine(line) && !(current && isInRequest(current))) return "curl";
  if (current?.hasBody) return undefined;
  if (current?.isCurl && isRequestHeader(line)) return "headers";
  return isUnindented && line.startsWith("{") ? "json" : undefined;
}

function isInRequest({ kind, headerLines }: OpenSegment): boolean {
  return kind !== "headers" || headerLines.size > 0;
}

/** The client controls its headers and body, so nothing in them may be mistaken for a line of the server's log. */
function belongsTo(segment: OpenSegment, line: string, isUnindented: boolean): boolean {
  if (segment.kind === "json") return !isUnindented;
  if (/^[<>*] /.test(line) || isRequestHeader(line)) return true;
  if (segment.hasBody && line.startsWith("{")) return true;
  return isInRequest(segment) && (!isUnindented || HEADER.test(line));
}

/** If `line` repeats a header, returns the index in the segment's lines at which the next request begins. */
function findSplitIndex(
  { kind, headerLines, paragraphStart, lines, hasBody }: OpenSegment,
  line: string,
): number | undefined {
  const earlier = headerLines.get(singleHeaderKey(line) ?? "");
  if (earlier === undefined || kind === "curl" || kind === "json") return undefined;
  if (kind === "request" && hasBody) return undefined;
  if (paragraphStart > earlier) return paragraphStart;
  return kind === "headers" ? lines.length : undefined;
}
