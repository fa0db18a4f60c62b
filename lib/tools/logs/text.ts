// Helpers that the plain-text layouts share.

/** The inside of a quoted field. */
export const QUOTED = String.raw`[^"\\]*(?:\\.[^"\\]*)*`;

/** A name with a dot in it, and perhaps a port. */
export const HOST = String.raw`[\w-]+(?:\.[\w-]+)*\.[a-zA-Z][\w-]*(?::\d+)?`;
export const HOST_NAME = new RegExp(`^${HOST}$`);

export const IPV4 = String.raw`\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}`;
// It has two colons together or at least six, unlike a time of day.
export const IPV6 = String.raw`(?=[\da-fA-F:]{0,35}::|(?:[\da-fA-F]{1,4}:){6})[\da-fA-F]{0,4}:[\da-fA-F:.]{1,44}`;
const ADDRESS = `(?:${IPV4}|${IPV6})`;

// An address with a port is an upstream server's, so it does not match.
const HOP_LIST = new RegExp(
  String.raw`(?:^|[\s"=,[|])(${ADDRESS}(?:, ?${ADDRESS}){0,50})(?=$|[\s"|]|\](?!:))`,
  "g",
);

// Every host's name and every address has one of these, and most added fields have none.
const HINT_OF_HOST = /\.[a-z]/i;
const HINT_OF_ADDRESS = /\.\d+\.\d+\.\d+(?![\d:])|:[\da-f]{0,4}:/i;
const HOST_AMONG_FIELDS = new RegExp(String.raw`(?:^|[\s"])(${HOST})(?![^\s"])`);

const ESCAPE = /\\(?:x[\da-f]{2}|["\\/])/iy;

/** nginx writes a quote as `\x22`, and Apache as `\"`. Bytes that are not printable ASCII come out as `%NN`. */
export function unescapeField(text: string): string {
  let unescaped = "";
  let copied = 0;
  for (let at = text.indexOf("\\"); at >= 0; at = text.indexOf("\\", Math.max(at + 1, copied))) {
    ESCAPE.lastIndex = at;
    if (!ESCAPE.test(text)) continue;
    unescaped += text.slice(copied, at) + unescapeOne(text.slice(at + 1, ESCAPE.lastIndex));
    copied = ESCAPE.lastIndex;
  }
  return copied === 0 ? text : unescaped + text.slice(copied);
}

function unescapeOne(escaped: string): string {
  if (escaped.length === 1) return escaped;
  const byte = parseInt(escaped.slice(1), 16);
  return byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : `%${escaped.slice(1)}`;
}

const USER_AGENT_START = new RegExp(
  String.raw`^(?!${HOST}$|(?:text|image|application)/)[a-zA-Z][\w.!-]*(?:/[^/]| |$)`,
);

/** Distinguishes a User-Agent from a referrer, a host or an address, among unnamed fields. */
export function looksLikeUserAgent(text: string): boolean {
  return USER_AGENT_START.test(text);
}

/** Finds a host's name among unnamed fields. */
export function findHost(fields: string): string | undefined {
  return fields !== "" && HINT_OF_HOST.test(fields) ? HOST_AMONG_FIELDS.exec(fields)?.[1] : undefined;
}

/** Finds X-Forwarded-For among unnamed fields. Returns "unknown" if the candidates disagree on the last hop. */
export function findForwardedFor(fields: string): string | undefined {
  if (fields === "" || !HINT_OF_ADDRESS.test(fields)) return undefined;
  let found: string | undefined;
  HOP_LIST.lastIndex = 0;
  for (let match = HOP_LIST.exec(fields); match; match = HOP_LIST.exec(fields)) {
    if (found !== undefined && lastHop(found) !== lastHop(match[1]!)) return "unknown";
    found ??= match[1];
  }
  return found;
}

function lastHop(list: string): string {
  return list.slice(list.lastIndexOf(",") + 1).trim();
}
