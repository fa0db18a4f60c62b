import { isJsonObject, parseJson } from "../../base/json.ts";

const ISO_TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)`;
const SYSLOG_TIME = String.raw`[A-Z][a-z]{2} [ \d]?\d [\d:.]{8,15}`;

const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?[ ,]`;
// Only the blocks that are in use, because a line number or the end of a file's name can look like any other.
const IPV6 = String.raw`(?:(?:200[1-3]|24[01]\d|26[0-3]\d|280\d|2[a-c]\w\w|f[c-e]\w\w):[\da-f]{0,4}:|::)`;
/** A file's name as grep prints it, and any numbers after it. Only a path may have spaces. */
const FILE_NAME = String.raw`(?:(?:\.{0,2}/|[a-z]:\\)[^:"{[]{1,255}?|\(standard input\)[\d-]{0,30}?|[^\s:"{[|;,]{1,255}?)`;

/** Prefixes that programs add to the log lines that they pass on. The first that matches is removed. */
const PREFIXES = [
  // Kubernetes' files (CRI).
  new RegExp(`^${ISO_TIME} std(?:out|err) [FP] `),
  // syslog's files and journalctl, then RFC 5424.
  new RegExp(
    String.raw`^(?:<\d{1,3}>)?(?:${SYSLOG_TIME}|${ISO_TIME}) [^\s<>*]{1,255} [\w./@-]{1,255}(?:\[\w+\])?: `,
  ),
  /^<\d{1,3}>1 (?:\S{1,255} ){5}(?:-|(?:\[[^\]]{1,500}\]){1,9}) /,
  // docker logs and kubectl logs, with --timestamps. A Classic Load Balancer's own line also begins with a time.
  new RegExp(String.raw`^${ISO_TIME} (?![\w-]+ [\da-f.:]+:\d+ \S+ -?\d)`),
  // docker compose logs and docker service logs.
  /^[\w.@-]{1,255} +\| /,
  // kubectl logs --prefix.
  /^\[pod\/[^\]\s]{1,500}\] /,
  // The lines around a match of grep -C. Names have dashes too, so the prefix ends where a log line can begin.
  new RegExp(String.raw`^${FILE_NAME}-(?=[{[]|${IPV4}|${IPV6}|${ISO_TIME}|${SYSLOG_TIME} )`, "i"),
  // grep -n. An IPv6 address also begins with digits and a colon.
  new RegExp(String.raw`^(?!${IPV6})\d{1,10}:`, "i"),
  // grep over several files. "shop.example:443 " is a virtual host, and "15/Jan/2027:" begins a time.
  /^(?!\d\d\/\w{3}\/\d{4}:)(?:(?=[^\s:]{0,255}(?:[./_]|log))[^\s:"{[|;,]{1,255}|(?:\.{0,2}\/|[a-z]:\\)[^:"{[]{1,255}|\(standard input\)):(?!\d+ |\/\/)(?=\S)/i,
  new RegExp(String.raw`^[\w-]{1,255}:(?=(?:\d+:){0,2}${IPV4})`),
  // Any other line around a match, if the prefix is plainly a file's name, or a number before a header.
  new RegExp(String.raw`^(?!www\.)${FILE_NAME}[._](?:log|txt|csv)(?:[.-]\d{1,10}|\.gz){0,9}-`, "i"),
  /^\d{1,10}-(?=:?[a-z-]+: |[a-z]+ \S+ HTTP\/|[<>*{}] |$)/i,
];

// How most lines begin. Such a line has no prefix, and need not be compared with each.
const PLAIN_START = [
  // An address, a host's name or a long word.
  String.raw`(?:\w+\.[\w.]+(?::\d+)?|${IPV6}[\da-f:]*|\w\w\w\w+) [^ |]`,
  // A row's first cell.
  String.raw`\d\d\d\d-\d\d-\d\d(?:[ \t]\d|T[\d:.Z+-]+[|,;\t])`,
  String.raw`[\w.]+[|,;\t]`,
].join("|");
const ANY_PREFIX = new RegExp(
  `(?!${PLAIN_START})(?:${PREFIXES.map(({ source }) => source).join("|")})`,
  "iy",
);

// LiteSpeed keeps the quotes around its format, and a spreadsheet adds them and doubles those inside.
const QUOTED_LINE = /^["'][^"[]* \[[^"\]]*\] "("(?=[^ ]))?/;

// eslint-disable-next-line no-control-regex
const ANSI_COLOUR = /\x1b\[[\d;]*[mK]/g;

// More than any real log pipeline adds.
const MAX_WRAPPERS = 8;

/** A log line as its server wrote it, without what grep, a container or syslog has put around it. */
export function unwrap(line: string): string {
  return unwrapLayers(line)[0]!;
}

/**
 * Returns the line at each stage of unwrapping, the innermost first. All are kept, because a line's own first
 * field can look like a wrapper.
 */
export function unwrapLayers(line: string): string[] {
  const layers = [(line.includes("\x1b") ? line.replace(ANSI_COLOUR, "") : line).trim()];
  while (layers.length <= MAX_WRAPPERS) {
    const inner = unwrapOnce(layers[0]!);
    if (inner === undefined) break;
    layers.unshift(inner.trim());
  }
  return layers;
}

function unwrapOnce(text: string): string | undefined {
  const first = text[0];
  if (first === "{") return unwrapDockerJson(text);
  if (first === '"' || first === "'") return text.endsWith(first) ? unquote(text) : undefined;
  ANY_PREFIX.lastIndex = 0;
  return ANY_PREFIX.test(text) ? text.slice(ANY_PREFIX.lastIndex) : undefined;
}

function unquote(text: string): string | undefined {
  const match = QUOTED_LINE.exec(text);
  if (!match) return undefined;
  return match[1] ? text.slice(1, -1).replaceAll('""', '"') : text.slice(1, -1);
}

/** Docker's json-file driver, and the log shippers that follow it. */
function unwrapDockerJson(text: string): string | undefined {
  const record = /"log"\s*:/.test(text) ? parseJson(text) : undefined;
  return isJsonObject(record) && typeof record.log === "string" ? record.log : undefined;
}
