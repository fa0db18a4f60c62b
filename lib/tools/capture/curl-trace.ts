// What curl prints with -v, -vvv, --trace-ascii or --trace.
import type { CapturedRequest } from "./captured.ts";
import { readHeaderText } from "./header-text.ts";

/** What --trace-time, --trace-ids and -vv put before a line. */
const STAMP = String.raw`^(?:\d\d:\d\d:\d\d\.\d{6} )?(?:\[[\dx]+-[\dx]+\] )?`;
// The progress meter and a response's body end with no newline, so the next line may follow on from them.
const REQUEST_LINE = /> ([A-Z]+ \S+ HTTP\/[\d.]+)$/i;
const DUMP_HEADING = /(=> Send|<= Recv) (header|data|SSL data), \d+ bytes \(0x[\da-f]+\)$/;
const DUMP_ROW = /^([\da-f]{4,8}):(?: (.*))?$/s;
const DUMP_WIDTH = 64;
const SENT = new RegExp(`${STAMP}>(?: |$)(.*)`, "s");
const SENT_HEADER = new RegExp(`${STAMP}> (?:host|user-agent|signature[a-z-]*):`, "i");
const MARKED = new RegExp(String.raw`${STAMP}(?:[<>*](?: |$)|== Info:|[{}] \[\d+ bytes data\])`);
const METER = /^% Total +% Received|^Dload +Upload|^(?:[\d.:-]+[kMGT]? +){8}|^[#=O -]{0,300}#[#=O -]{2}/;
const STATUS = new RegExp(String.raw`${STAMP}(?:<|0000:) HTTP/[\d.]+ (\d{3})`);

/** Whether curl could have printed this trimmed line. */
export function isTraceLine(line: string): boolean {
  return MARKED.test(line) || METER.test(line) || DUMP_ROW.test(line) || opensTracedRequest(line);
}

/** Whether this trimmed line is surely the top of a request in a trace, or one of its headers. */
export function opensTracedRequest(line: string): boolean {
  return isTracedHeader(line) || (REQUEST_LINE.test(line) && !/^[a-z][\w-]*: /i.test(line));
}

export function isTracedHeader(line: string): boolean {
  return SENT_HEADER.test(line) || DUMP_HEADING.test(line);
}

/** Whether a response begins here, in a trace or as -i prints it. Its body, which could be any text, may follow. */
export function opensTracedResponse(line: string): boolean {
  return STATUS.test(line) || /^HTTP\/[\d.]+ \d{3}|<= Recv header/.test(line);
}

interface TracedRequest {
  /** The index of its first line. */
  index: number;
  /** The request line and the headers. */
  head: string[];
  scheme: string | undefined;
  status?: number;
}

/** Reads the requests in a trace, each with the index of its first line. There are several after a redirect. */
export function readCurlTrace(rawLines: readonly string[]): { index: number; captured: CapturedRequest }[] {
  const lines = rawLines.map((line) => line.trim());
  const requests: TracedRequest[] = [];
  let scheme: string | undefined;
  let open: TracedRequest | undefined;
  const begin = (index: number, head: string[]): TracedRequest => {
    requests.push({ index, head, scheme });
    return requests.at(-1)!;
  };

  for (const [index, line] of lines.entries()) {
    const sent = SENT.exec(line)?.[1];
    const requestLine = open && sent?.includes(": ") ? undefined : REQUEST_LINE.exec(line)?.[1];
    const status = STATUS.exec(line)?.[1];
    if (requestLine) open = begin(index, [requestLine]);
    else if (DUMP_HEADING.exec(line)?.[0].startsWith("=> Send header"))
      begin(index, readDump(lines, index + 1));
    else if (sent === "" || status) open = undefined;
    else if (sent === undefined) scheme = schemeShownBy(line) ?? scheme;
    else if (open) open.head.push(sent);
    // The paste begins below the request line.
    else if (requests.length === 0 && SENT_HEADER.test(line)) open = begin(index, [sent]);
    if (status && requests.length > 0) requests.at(-1)!.status = Number(status);
  }
  return (
    requests
      // CONNECT is for the proxy, and never reaches the site.
      .filter(({ head }) => !head[0]?.startsWith("CONNECT "))
      .map(({ index, head, ...rest }) => ({
        index,
        captured: { ...readHeaderText(head.join("\n")), ...rest },
      }))
      .filter(({ captured }) => captured.headers.length > 0)
  );
}

/** A new connection is plain until a handshake shows otherwise. Port 443 counts as one, since pastes get shortened. */
function schemeShownBy(line: string): string | undefined {
  const note = /(?:\*|== Info:) +(\S.*)/.exec(line)?.[1] ?? "";
  if (/^(?:ALPN|SSL connection|(?:TLS|SSL)v?[ \d.]+|schannel)/.test(note)) return "https";
  const port = /^(?:Trying \S+:|Connected to .{1,300} port )(\d+)/.exec(note)?.[1];
  // Some versions say that they have connected only after the handshake.
  if (port === "80" || (port && note.startsWith("Trying"))) return port === "443" ? "https" : "http";
  return /^(?:Issue another request to this URL: '|Re-?using existing )(https?):/.exec(note)?.[1];
}

/** Rebuilds the lines that were sent from the rows of a dump, each of which begins with its offset. */
function readDump(lines: readonly string[], start: number): string[] {
  const rows: { offset: number; text: string }[] = [];
  for (let index = start; index < lines.length; index++) {
    const [, offset, text = ""] = DUMP_ROW.exec(lines[index]!) ?? [];
    if (offset) rows.push({ offset: parseInt(offset, 16), text });
    else if (lines[index] !== "") break;
  }
  const isHex = /^(?:[\da-f]{2} ){16}/.test(rows[0]?.text ?? "");
  const pieces = rows.map(({ offset, text }, index) => {
    if (isHex) return decodeHexRow(text);
    // A row ends at CRLF, which it leaves out, or else at the full width.
    const isFull = rows[index + 1]?.offset === offset + DUMP_WIDTH && text.length !== DUMP_WIDTH - 2;
    return isFull ? text.padEnd(DUMP_WIDTH) : `${text}\r\n`;
  });
  return pieces.join("").trimEnd().split("\r\n");
}

function decodeHexRow(row: string): string {
  const bytes = /^(?:[\da-f]{2} ){0,16}/.exec(row)![0];
  return bytes.replace(/(..) /g, (_, byte: string) => String.fromCharCode(parseInt(byte, 16)));
}
