import { BotsealError } from "../../../base/errors.ts";
import { escapeRegExp } from "../../../base/text.ts";
import { parserFromPattern } from "../fields.ts";
import { fieldRole } from "../field-names.ts";
import type { LineParser } from "../request.ts";
import { QUOTED } from "../text.ts";

/** A variable in a log format, under nginx's name for it. */
interface FormatVariable {
  name: string;
  pattern?: string | undefined;
}

const NGINX_VARIABLE = /\$(?:\{(\w+)\}|(\w+))/g;
const APACHE_DIRECTIVE = /%[!\d,<>]*(?:\{([^}]*)\})?[<>]?(\^t[io]|[a-z%])/gi;
const MAX_FORMAT_LENGTH = 8192;

const APACHE_NAMES: Record<string, string> = {
  a: "remote_addr",
  h: "remote_host",
  u: "remote_user",
  r: "request",
  m: "request_method",
  U: "uri",
  q: "args",
  s: "status",
  b: "body_bytes_sent",
  B: "body_bytes_sent",
  O: "bytes_sent",
  v: "server_name",
  V: "host",
};

const LIST_PATTERN = String.raw`[^\s,]*(?:(?:, ?| : )[^\s,]+){0,50}`;

/** Patterns for unquoted variables whose values may contain the delimiter that follows them. */
const UNQUOTED_PATTERNS: [name: RegExp, pattern: string][] = [
  [/^time_local$/, String.raw`\S{20} [+-]\d{4}`],
  [/^time_iso8601$/, String.raw`\S{19}(?:Z|[+-]\d\d:\d\d)`],
  [/^remote_(addr|host)$/, String.raw`[\w.:-]{1,255}`],
  [/^remote_user$/, `(?:""|[^"]{0,255}?)`],
  [/^request$/, String.raw`\S+ \S+ HTTP/[\d.]+|-?`],
  [/^http_user_agent$/, ".{0,2000}?"],
  [/forwarded_for$|^upstream_/, LIST_PATTERN],
];

/**
 * Builds a parser from an nginx `log_format` or an Apache `LogFormat`. It accepts the format string or the
 * whole directive.
 */
export function customFormatParser(text: string): LineParser {
  if (text.length > MAX_FORMAT_LENGTH) throw badFormat(`has over ${MAX_FORMAT_LENGTH} characters`);
  const format = withoutDirective(text.trim());
  const pieces = /\$\{?[a-z]/i.test(format)
    ? splitFormat(format, NGINX_VARIABLE, ([, braced, bare]) => ({ name: (braced ?? bare)!.toLowerCase() }))
    : splitFormat(format, APACHE_DIRECTIVE, ([, argument, letter]) => apacheVariable(letter!, argument));
  const names = pieces.flatMap((piece) => (typeof piece === "string" ? [] : piece.name));
  if (
    !names.some((name) => ["address", "x-forwarded-for", "userAgent"].includes(fieldRole(name)?.part ?? ""))
  )
    throw badFormat("has neither the client's address nor the User-Agent");

  const source = pieces.map((piece, index) => {
    if (typeof piece === "string") return escapeRegExp(piece);
    const pattern = patternForVariable(piece, pieces[index - 1], pieces[index + 1]);
    return fieldRole(piece.name) ? `(?<${piece.name}>${pattern})` : `(?:${pattern})`;
  });
  return parserFromPattern(`^${source.join("")}$`);
}

function badFormat(problem: string): BotsealError {
  return new BotsealError("bad-argument", `The log format ${problem}.`, {
    hint: "Give the text of nginx's log_format or Apache's LogFormat. In a shell, put it in single quotes, so that its $ signs stay.",
  });
}

function withoutDirective(text: string): string {
  const joined = text.replace(/\\\r?\n/g, "");
  const quoted = joined.replace(/^(log_format\s+\S+(\s+escape=\w+)?|LogFormat)\s+/i, "");
  const isWrapped = quoted !== joined || quoted.startsWith("'") || /^"[^"]*\\"/.test(quoted);
  const strings = isWrapped ? quoted.match(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g) : null;
  const format = strings?.map((string) => string.slice(1, -1)).join("") ?? quoted;
  return format
    .replace(/\\(["'\\t])/g, (_, character: string) => (character === "t" ? "\t" : character))
    .trim();
}

function splitFormat(
  format: string,
  variablePattern: RegExp,
  toVariable: (match: RegExpExecArray) => FormatVariable,
): (string | FormatVariable)[] {
  const pieces: (string | FormatVariable)[] = [];
  let end = 0;
  for (const match of format.matchAll(variablePattern)) {
    pieces.push(format.slice(end, match.index), toVariable(match));
    end = match.index + match[0].length;
  }
  return [...pieces, format.slice(end)].filter((piece) => piece !== "");
}

function apacheVariable(letter: string, argument: string | undefined): FormatVariable {
  if (letter === "%") return { name: "", pattern: "%" };
  if (letter === "i") return { name: `http_${argument?.toLowerCase().replace(/\W/g, "_")}` };
  // With mod_remoteip, %{c}a is the proxy and %a the client.
  if (letter === "a" && argument === "c") return { name: "client" };
  if (letter !== "t") return { name: APACHE_NAMES[letter] ?? "" };
  if (argument === undefined) return { name: "time", pattern: String.raw`\[[^\]]{26}\]` };
  if (argument.endsWith("_frac")) return { name: "", pattern: String.raw`\d+` };
  if (/^(\w+:)?%z$/.test(argument)) return { name: "zone", pattern: String.raw`[+-]\d{4}` };
  const isDate = /%[dF]/.test(argument) && !/%[HT]/.test(argument);
  const spaces = argument.split(" ").length - 1;
  return { name: isDate ? "date" : "time", pattern: String.raw`\S{1,40}?(?: \S{1,40}?){${spaces}}` };
}

function patternForVariable(
  { name, pattern }: FormatVariable,
  before?: string | FormatVariable,
  after?: string | FormatVariable,
): string {
  if (pattern) return pattern;
  const next = typeof after === "string" ? after[0]! : undefined;
  if (next === '"' && typeof before === "string" && before.endsWith('"')) return QUOTED;
  const unquotedPattern = UNQUOTED_PATTERNS.find(([names]) => names.test(name))?.[1];
  if (unquotedPattern) return unquotedPattern;
  if (after === undefined) return ".*";
  if (next !== undefined) return `[^\\u${next.charCodeAt(0).toString(16).padStart(4, "0")}]*`;
  // Another variable follows with no delimiter, as in $host$uri$is_args$args.
  if (name === "is_args") return String.raw`\??`;
  return name === "uri" ? String.raw`[^\s?"]*(?![^\s?"])` : String.raw`[^\s/?"]{0,255}`;
}
