import { type CapturedRequest, splitHeaderLine } from "./captured.ts";
import { LOST_CHARACTER, shellWords } from "./shell-words.ts";

// Before the name may come a prompt, a path, or a program such as sudo. After it comes an option or an address.
const CURL =
  /^(?![a-z][\w-]*: |[<*] )([^"]{0,200}?[\s>$#%/\\])??curl(?:\.exe)?\s+(?=[-'"^$\\`]|[^\s.:]+[.:]\S|localhost)/i;

/** The long names of the short options that matter here. */
const LONG_NAMES: Record<string, string> = {
  A: "user-agent",
  b: "cookie",
  d: "data",
  e: "referer",
  F: "form",
  G: "get",
  H: "header",
  I: "head",
  T: "upload-file",
  X: "request",
};
// Short options come bundled, as in -sXPOST. The first that takes a value ends the bundle.
const SHORT_OPTIONS = /^-([^-AbcCdDeEFHKmoPQrtTuUwxXyYz]*)(?:([a-z])(.+)?)?$/is;
/** The long options that take a value, as far as it matters here or could be mistaken for the URL. */
const TAKES_VALUE = new RegExp(
  `^(?:${`url url-query header request request-target user-agent referer cookie cookie-jar json data data-.+ form
  form-string upload-file output output-dir dump-header write-out stderr config trace trace-ascii libcurl etag-.+ hsts
  alt-svc netrc-file user oauth2-bearer aws-sigv4 resolve connect-to interface dns-.+ doh-url .*unix-socket noproxy
  (?:pre)?proxy proxy-(?:user|header) socks(?:4a?|5|5-hostname) (?:proxy-)?(?:ca(?:cert|path)|cert|key|crlfile|pinnedpubkey)
  tls-max max-time .+-timeout limit-rate variable`.replace(/\s+/g, "|")})$`,
);
const HOST_AND_PATH =
  /^(?:localhost|\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[a-z][\w-]*(?=[:/]))(?::\d+)?(?:[/?]|$)/i;

const DATA_OPTION = /^(?:json|data(?:-.+)?)$/;

/** An option's long name, and its value, which is empty if it takes none. */
type Option = [name: string, value: string];

export function isCurlCommand(line: string): boolean {
  return CURL.test(line);
}

/** Reads a curl command, as it is typed in a terminal or as a browser copies it. */
export function readCurlCommand(text: string): CapturedRequest {
  const { options, operands } = parseArguments(shellWords(text.replace(CURL, "")));
  const valuesOf = (wanted: string): string[] =>
    options.flatMap(([name, value]) => (name === wanted ? value : []));

  const headers = valuesOf("header")
    .map(splitHeaderLine)
    .filter((header) => header !== undefined);
  for (const name of ["user-agent", "referer", "cookie"]) {
    const value = valuesOf(name).at(-1);
    if (value && !headers.some(([given]) => given.toLowerCase() === name)) headers.push([name, value]);
  }

  const url = findUrl([...valuesOf("url"), ...operands]);
  const [method, data] = [methodOf(options), dataOf(options)];
  if (valuesOf("get").length === 0) return { method, url, headers, body: data };
  return { method, url: url && data ? url + (url.includes("?") ? "&" : "?") + data : url, headers };
}

function methodOf(options: readonly Option[]): string {
  const has = (wanted: RegExp): boolean => options.some(([name]) => wanted.test(name));
  const given = options.findLast(([name]) => name === "request")?.[1];
  if (given) return given.toUpperCase();
  if (has(/^head$/)) return "HEAD";
  if (has(/^upload-file$/)) return "PUT";
  return (has(DATA_OPTION) || has(/^form(-string)?$/)) && !has(/^get$/) ? "POST" : "GET";
}

/** Undefined unless all of the data is in the command, as it was sent. */
function dataOf(options: readonly Option[]): string | undefined {
  const pieces = options.filter(([name]) => DATA_OPTION.test(name));
  const isLiteral = ([name, value]: Option): boolean =>
    !value.includes(LOST_CHARACTER) &&
    (name === "data-raw" || (name !== "data-urlencode" && !value.startsWith("@")));
  return pieces.length > 0 && pieces.every(isLiteral)
    ? pieces.map(([, value]) => value).join("&")
    : undefined;
}

function parseArguments(words: readonly string[]): { options: Option[]; operands: string[] } {
  const options: Option[] = [];
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    const [, name, joined] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const [, flags, letter, attached] = SHORT_OPTIONS.exec(word) ?? [];
    if (name) options.push([name, joined ?? (TAKES_VALUE.test(name) ? (words[++index] ?? "") : "")]);
    else if (flags !== undefined) {
      for (const flag of flags) options.push([LONG_NAMES[flag] ?? flag, ""]);
      if (letter) options.push([LONG_NAMES[letter] ?? letter, attached ?? words[++index] ?? ""]);
    }
    // The next word is the file of a redirection.
    else if (/^\d?[<>]+$/.test(word)) index++;
    else operands.push(word);
  }
  return { options, operands };
}

/** With no scheme, curl uses http. */
function findUrl(words: readonly string[]): string | undefined {
  const bare = words.find((word) => HOST_AND_PATH.test(word));
  const url = words.find((word) => /^https?:\/\//i.test(word)) ?? (bare && `http://${bare}`);
  // Browsers escape brackets, which curl would take for a range.
  return url?.replace(/\\([[\]{}])/g, "$1").replace(/#.*/s, "");
}
