// Rules that enforce a choice in nginx, Apache and Caddy, and leave robots.txt readable. Each goes first in the site's
// own block. They read the request as it was sent, as robots.txt does: a server's own path has no query, and may
// already have been rewritten to /index.php. So each path is matched in every spelling that a server takes for the same.
import { percentEscape } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";
import { ROBOTS_PATH } from "../../protocol/constants.ts";
import { parseRange } from "../../protocol/http/address.ts";
import { resolveBotName, type UserAgentToken } from "../../verify/crawlers/block-list.ts";
import type { Restriction } from "./choice.ts";
import { patternOf } from "./lines.ts";
import { checksum } from "./marks.ts";
import { globOf } from "./patterns.ts";
import { isCategory } from "./input.ts";

/** A request is refused if it matches one entry of each list that has any, and none of `exempt`. */
type RefusalConditions = Record<"agents" | "exempt" | "paths" | "networks", readonly string[]>;
export type Server = keyof typeof WRITERS;

const WRITERS = { nginx: nginxRule, apache: apacheRule, caddy: caddyRule };
/** nginx refuses a parameter of 4,096 bytes. */
const MAX_REGEX_LENGTH = 3900;
/** The group that opens a token's pattern, and says what may stand before the name. */
const START = /^\(\?:[^)]*\)/;
/** A request line may hold a whole URL, which Apache and Caddy leave there. */
const ORIGIN = "(\\w+://[^/ ]*)?";
const SLASH = "(/|%2[Ff])";
const DOT = "(\\.|%2[Ee])";

/** The comments let `--keep` read a choice back from a server's rules. */
export const EXCEPT_COMMENT = "# except: ";

export const isEnforceable = (path: string): boolean => targetRegex(path).length <= MAX_REGEX_LENGTH;

/** The restrictions that a server can enforce, less any path that is too long. Empty `paths` mean the whole site. */
export function refusable(restrictions: readonly Restriction[]): Restriction[] {
  return restrictions
    .map((restriction) => ({ ...restriction, paths: restriction.paths.filter(isEnforceable) }))
    .filter(
      ({ access, paths, userAgents }) => userAgents.length > 0 && (access === "block" || paths.length > 0),
    );
}

export function serverRules(server: Server, restrictions: Restriction[], notesExceptions = false): string {
  const rules = refusable(restrictions).flatMap(({ chosen, except, userAgents, exempt, paths }, index) => {
    const conditions = { agents: regexesOf(userAgents), exempt: regexesOf(exempt), paths, networks: [] };
    const names = chosen.filter((name) => isCategory(name) || resolveBotName(name)!.token);
    // nginx refuses a long comment as it does a long parameter.
    const comments = [
      ...joinWithinLength(names, ", ", 100).map((some) => `# ${some}`),
      ...joinWithinLength(notesExceptions ? except : [], ", ", 100).map((some) => EXCEPT_COMMENT + some),
    ];
    return [...comments, ...WRITERS[server](conditions, `botseal_${index + 1}`)];
  });
  return section("rules", rules);
}

/** An owner adds each such section to the earlier ones, and Caddy wants another name for each. */
export function addressRules(server: Server, networks: string[]): string {
  const conditions = { agents: [], exempt: [], paths: [], networks };
  return section("addresses", WRITERS[server](conditions, `botseal_addresses_${checksum(networks)}`));
}

function section(name: string, lines: string[]): string {
  return [`# BEGIN botseal ${name}`, ...lines, `# END botseal ${name}`, ""].join("\n");
}

/** Joins the items, in order, into as few texts of at most `maxLength` characters as that allows. */
export function joinWithinLength(items: readonly string[], separator: string, maxLength: number): string[] {
  const texts: string[] = [];
  for (const item of items) {
    const last = texts.at(-1);
    if (last !== undefined && last.length + separator.length + item.length <= maxLength)
      texts[texts.length - 1] = last + separator + item;
    else texts.push(item);
  }
  return texts;
}

/** Names share their start, so that a server tries them only where a word begins. */
function regexesOf(tokens: readonly UserAgentToken[]): string[] {
  const byStart = new Map<string, string[]>();
  for (const { pattern } of tokens) {
    const start = START.exec(pattern)![0];
    byStart.set(start, [...(byStart.get(start) ?? []), pattern.slice(start.length)]);
  }
  return [...byStart].flatMap(([start, names]) =>
    joinWithinLength(names, "|", MAX_REGEX_LENGTH - start.length).map((some) => `${start}(?:${some})`),
  );
}

/** It has no `deny`, which a location's own access rules replace, and which would replace those of the http block. */
function nginxRule({ agents, exempt, paths, networks }: RefusalConditions): string[] {
  const set = (value: string, test: string): string => `if (${test}) { set $botseal "${value}"; }`;
  return [
    'set $botseal "";',
    ...networks.map((each) => `${set("bot", `$binary_remote_addr ~ "${networkRegex(each)}"`)} # ${each}`),
    ...agents.map((regex) => set("bot", `$http_user_agent ~* "${regex}"`)),
    ...exempt.map((regex) => set("", `$http_user_agent ~* "${regex}"`)),
    ...targetRegexes(paths).map((regex) => set("${botseal}+path", `$request_uri ~ "^${regex}"`)),
    set("", `$request_uri = ${ROBOTS_PATH}`),
    `if ($botseal ${paths.length > 0 ? '~ "^bot.path"' : "= bot"}) { return 403; }`,
  ];
}

function apacheRule({ agents, exempt, paths, networks }: RefusalConditions): string[] {
  const anyOf = (tests: string[]): string[] =>
    tests.map((test, index) => (index < tests.length - 1 ? `${test} [OR]` : test));
  const conditions = [
    ...anyOf(networks.map((network) => `expr "-R '${network}'"`)),
    ...anyOf(agents.map((regex) => `%{HTTP_USER_AGENT} "(?i)${regex}"`)),
    ...exempt.map((regex) => `%{HTTP_USER_AGENT} "!(?i)${regex}"`),
    ...anyOf(targetRegexes(paths, " ").map((regex) => `%{THE_REQUEST} "^\\S+ ${ORIGIN}${regex}"`)),
    `%{THE_REQUEST} "!^\\S+ ${regexLiteral(ROBOTS_PATH)} "`,
  ];
  return ["RewriteEngine On", ...conditions.map((each) => `RewriteCond ${each}`), "RewriteRule ^ - [F]"];
}

/** A matcher takes one pattern for a header field, and Caddy sets no limit to its length. */
function caddyRule({ agents, exempt, paths, networks }: RefusalConditions, name: string): string[] {
  const matchers: string[] = [];
  if (networks.length > 0) matchers.push(`\tremote_ip ${networks.join(" ")}`);
  if (agents.length > 0) matchers.push(`\theader_regexp User-Agent "(?i)${agents.join("|")}"`);
  if (exempt.length > 0) matchers.push(`\tnot header_regexp User-Agent "(?i)${exempt.join("|")}"`);
  if (paths.length > 0)
    matchers.push(`\tvars_regexp {http.request.orig_uri} "^${ORIGIN}(${targetRegexes(paths).join("|")})"`);
  matchers.push(`\tnot vars {http.request.orig_uri} ${ROBOTS_PATH}`);
  return [`@${name} {`, ...matchers, "}", `handle @${name} {`, "\trespond 403", "}"];
}

/**
 * Gives each name an allowance of its own. `http` goes at the end of the http block, and `repeated` in each block with
 * a `limit_req` of its own, which inherits none. It sets no `limit_req_status`: a second one stops nginx, and a first
 * would change the owner's other limits.
 */
export function nginxLimits(restrictions: readonly Restriction[]): [http?: string, repeated?: string] {
  const slowed = restrictions.filter(
    ({ seconds, userAgents }) => seconds && seconds <= MINUTE && userAgents.length > 0,
  );
  if (slowed.length === 0) return [];
  const zones = slowed.flatMap(({ seconds, userAgents, exempt }) => [
    `map $http_user_agent $botseal_${seconds}s_name {`,
    ...exempt.map(({ pattern }) => `  "~*${pattern}" "";`),
    ...userAgents.map(
      ({ token, pattern }) => `  "~*${pattern}" "${token.replace(/\W/g, "_")} $server_name";`,
    ),
    "}",
    `map $request_uri $botseal_${seconds}s { ${ROBOTS_PATH} ""; default $botseal_${seconds}s_name; }`,
    `limit_req_zone $botseal_${seconds}s zone=botseal_${seconds}s:1m rate=${Math.floor(MINUTE / seconds!)}r/m;`,
  ]);
  const limits = slowed.map(({ seconds }) => `limit_req zone=botseal_${seconds}s;`);
  return [section("delays", [...zones, ...limits]), section("delays", limits)];
}

/** Matches an address's bytes. A socket for both families gives IPv4 addresses in their IPv6 form. */
export function networkRegex(network: string): string {
  const [address, bits] = parseRange(network)!;
  const bytes = address.toByteArray();
  const hex = (byte: number): string => `\\x${byte.toString(16).padStart(2, "0")}`;
  const wholeBytes = Math.floor(bits / 8);
  const fixed = bytes.slice(0, wholeBytes).map(hex);
  if (bits % 8 !== 0) {
    const lowest = bytes[wholeBytes]!;
    fixed.push(`[${hex(lowest)}-${hex(lowest | (0xff >> (bits % 8)))}]`);
  }
  const mapped = bytes.length === 4 ? "(\\x00{10}\\xff\\xff)?" : "";
  return `(?s)^${mapped}${fixed.join("")}.{${bytes.length - fixed.length}}\\z`;
}

/** A path with a segment of dots could lead into any blocked one, so it is refused with them. */
function targetRegexes(paths: readonly string[], end = "$"): string[] {
  if (paths.length === 0) return [];
  const dotSegment = `[^? ]*${SLASH}${DOT}${DOT}?(${SLASH}|\\?|${end})`;
  return [...paths.map((path) => targetRegex(path, end)), dotSegment];
}

function targetRegex(path: string, end = "$"): string {
  const glob = globOf(patternOf(path));
  const regex = glob.replace(/\*$/, "").replace(/%[\dA-F]{2}|./g, (found) => {
    if (found === "*") return "\\S*";
    if (found === "/") return `${SLASH}+`;
    if (found === "?") return "\\?";
    const character = found.length === 1 ? found : String.fromCharCode(parseInt(found.slice(1), 16));
    const escape = percentEscape(character).replace(/[A-F]/g, (digit) => `[${digit}${digit.toLowerCase()}]`);
    const canBeSentBare = /[!-~]/.test(character) && !"%/?#".includes(character);
    return canBeSentBare ? `(${regexLiteral(character)}|${escape})` : escape;
  });
  return glob.endsWith("*") ? regex : regex + end;
}

/** ASCII text in a regular expression. Special characters are written as \xNN, so that no configuration's parser acts on them. */
function regexLiteral(text: string): string {
  return text.replace(/[^\w/ -]/g, (found) =>
    found === "." ? "\\." : `\\x${percentEscape(found).slice(1)}`,
  );
}
