// Paths, names and addresses as people type them.
import ipaddr from "ipaddr.js";
import { parse } from "tldts";
import { parseRange } from "../../protocol/http/address.ts";
import { percentDecode, splitUrl } from "../../protocol/http/message.ts";
import { resolveBotName } from "../../verify/crawlers/block-list.ts";
import { CATEGORIES, type Category } from "../../verify/crawlers/categories.ts";
import { BlockingError } from "./error.ts";

const MAX_PATHS = 20;
const MAX_PATH_LENGTH = 2048;
const MAX_NAMES = 200;
const MAX_NETWORKS = 1000;
/** A wider network, such as 0.0.0.0/0, is a large part of the Internet. */
const SHORTEST_PREFIX = { ipv4: 8, ipv6: 16 };
const IP_ADDRESS = /^(\d+\.[\d.*-]*|\[?[\da-f]*:[\da-f:.]*\]?)(\/\d*)?$/i;
const HOST_FIRST = /^(?<host>([\p{L}\d_-]+\.)+[\p{L}\d-]+)(?<port>:\d+)?(?<rest>\/.*)$/su;
/** Endings of hosts that no file has. Many others, such as .pl, .md and .zip, are both. */
const HOST_ENDING = /\.(com|net|org|edu|gov|test|example)$/i;

/** One to a line, or in a row. A path to block becomes the value of one rule, which nothing in it can end. */
export function parsePaths(text: string, ownHost?: string, field: "paths" | "blocked" = "paths"): string[] {
  const lines = text
    .toWellFormed()
    .split(/[\r\n]+|(?:[,;，、；] ?| )(?<!disallow: )(?=\/)|[,;，、；] ?(?=\*|https?:\/\/)/i)
    .map((line) => line.trim().replace(/^disallow:\s*/i, ""))
    .filter((line) => line !== "");
  if (lines.length === 0 || lines.length > MAX_PATHS || lines.some((line) => line.length > MAX_PATH_LENGTH))
    throw new BlockingError(field, { most: MAX_PATHS, length: MAX_PATH_LENGTH });
  return lines.map((typed) => {
    const path = parsePath(typed, ownHost);
    if (path === undefined) throw new BlockingError("hostOrPath", { typed });
    const value = field === "paths" ? path : path.replace(/[\s\p{C}#]/gu, encodeURIComponent);
    return /^[/*]/.test(value) ? value : `/${value}`;
  });
}

/** Takes off the scheme and the host, where either is there. Undefined if the first part could be a host or a folder. */
function parsePath(typed: string, ownHost?: string): string | undefined {
  const url = splitUrl(typed);
  if (url) return url.target;
  const { host, port, rest } = HOST_FIRST.exec(typed)?.groups ?? {};
  if (host === undefined) return typed;
  const { isIcann, isIp, publicSuffix } = parse(host);
  if (port || /^www\./i.test(host) || host.toLowerCase() === ownHost) return rest;
  const isHostName = HOST_ENDING.test(host) || publicSuffix?.includes(".");
  // A wrong guess at "config.test/" would block the whole site.
  if (isHostName && rest !== "/") return rest;
  return isHostName || isIcann || isIp ? undefined : typed;
}

/** A whole URL, or a path with or without its first slash. */
export function parseTestUrl(typed: string, ownHost?: string): URL | undefined {
  const path = parsePath(typed.trim(), ownHost);
  return path === undefined ? undefined : new URL(`https://site.invalid/${path.replace(/^\//, "")}`);
}

/** With the letters of other scripts in place of their percent escapes. */
export function readablePath(path: string): string {
  return path.replace(/(%[89a-f][\da-f])+/gi, (escapes) => {
    const text = percentDecode(escapes);
    return /[\p{C}\p{Z}\uFFFD]/u.test(text) ? escapes : text;
  });
}

export const isAddress = (text: string): boolean => IP_ADDRESS.test(text);
export const isCategory = (name: string): name is Category => CATEGORIES.includes(name as Category);

/** Taken for a bot's name, "ai-train" or "scanners" would block nobody. */
export function isName(name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]|s$/g, "");
  const bot = resolveBotName(name);
  if (!bot?.unlisted) return bot !== undefined;
  return !/^(ai([-_]|$)|all$|none$)/i.test(name) && !CATEGORIES.map(letters).includes(letters(name));
}

/** Takes commas, in Chinese too, semicolons and line ends between the entries. The categories come back first. */
export function parseBlockList(list: string): { bots: string[]; networks: string[] } {
  const texts = list.normalize("NFKC").match(/[^,;、\s]([^,;、\r\n]*[^,;、\s])?/g) ?? [];
  const typed = new Map(texts.map((text) => [text.toLowerCase(), text]));
  const addresses = [...typed.keys()].filter((text) => IP_ADDRESS.test(text));
  const names = [...typed].flatMap(([key, text]) => (IP_ADDRESS.test(key) || isCategory(key) ? [] : text));
  if (addresses.length > MAX_NETWORKS) throw new BlockingError("too-many", { most: MAX_NETWORKS });
  if (names.length > MAX_NAMES) throw new BlockingError("too-many", { most: MAX_NAMES });
  const name = names.find((each) => !isName(each))?.slice(0, 100);
  if (name) throw new BlockingError("not-a-name", { name, categories: CATEGORIES.join(", ") });
  const networks = [...new Set(addresses.map(parseNetwork))];
  return { bots: [...CATEGORIES.filter((category) => typed.has(category)), ...names], networks };
}

export function parseExceptions(list: string): string[] {
  const { bots, networks } = parseBlockList(list);
  const name = networks[0] ?? bots.find(isCategory);
  if (name) throw new BlockingError("not-an-exception", { name });
  return bots;
}

/** In the one spelling that every server takes: with no bits set after the prefix. */
function parseNetwork(text: string): string {
  const [address, bits = 0] = parseRange(text) ?? [];
  if (!address || bits < SHORTEST_PREFIX[address.kind()])
    throw new BlockingError("not-a-network", { name: text.slice(0, 100) });
  const family = address.kind() === "ipv4" ? ipaddr.IPv4 : ipaddr.IPv6;
  const first = family.networkAddressFromCIDR(`${address}/${bits}`);
  return bits === 8 * address.toByteArray().length ? `${first}` : `${first}/${bits}`;
}
