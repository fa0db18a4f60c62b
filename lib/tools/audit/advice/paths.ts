// Findings about one path that takes much of the load.
import type { Card } from "../../drawing/page.ts";
import { formatCount, formatShare, pluralize } from "../../drawing/format.ts";
import { shorten, totalTraffic } from "../text.ts";
import type { Answers, Audit, HeavyHitter, PathGroup, UserAgentGroup } from "../types.ts";
import { type AuditFinding, isNotable, listSome, loadOf, NOTABLE_REQUESTS, policyStep } from "./finding.ts";
import { hasLapsed, isHeld, isLimited, isOnlySlowed } from "./refusals.ts";
import { queryAdvice } from "./queries.ts";
import { isRecent, isStrangers, UNLESS_TAKEN_BACK } from "./strangers.ts";
import { CLOSE_BY_QUERY, closeByAddress } from "./xmlrpc.ts";

export const CHALLENGE =
  "A challenge, such as Anubis or your CDN's, has each browser pass a short test before it gets a page. Leave search engines, feeds and webhooks out of it.";

const XMLRPC = /\/xmlrpc\.php(\?|$)/i;
const JETPACK = /[?&]for(&|$)/;
const LOGIN = /\/wp-login\.php(\?|$)/i;
/** Any site has a busiest page, so another path must take this share of all requests. */
const FLOOD_SHARE = 0.2;
const LOGINS_PER_MINUTE = 10;
const MANY_ADDRESSES = 50;
/** More than a person who has forgotten a password makes. */
const MIN_GUESSES = 50;

/** In a server block, its `limit_req` would hide those that the site inherits from the http block. */
const LOGIN_LIMIT: Card["steps"][number] = {
  caption:
    "For nginx, put this in the http block, as in /etc/nginx/conf.d/botseal-login.conf. If the http block already sets limit_req_status, leave out the last line. If a server or location block has a limit_req line of its own, copy the third line into that block too, or the limit will not apply there:",
  lines: [
    'map "$request_method $uri" $botseal_login { "~*^POST .*/wp-login\\.php" $binary_remote_addr; }',
    `limit_req_zone $botseal_login zone=botseal_login:1m rate=${LOGINS_PER_MINUTE}r/m;`,
    `limit_req zone=botseal_login burst=${LOGINS_PER_MINUTE} nodelay;`,
    "limit_req_status 429;",
  ],
};

const isMostlyPosts = (path: Answers): boolean => path.posts > path.requests / 2;

/** The real Jetpack gives its name, so it is among these paths only if the log has no User-Agents. */
function isXmlrpc({ value }: PathGroup, { notices }: Audit): boolean {
  return XMLRPC.test(value) && !(JETPACK.test(value) && notices.includes("no-user-agent"));
}

/** A limit on the sign-in page only slows an address that guesses all day. */
export function isPathHeld(path: PathGroup, audit: Audit): boolean {
  if (isHeld(path)) return true;
  return isLimited(path) && !(LOGIN.test(path.value) && guessersAt(path, audit).length > 0);
}

/** The WordPress paths at which passwords are guessed, if they take a notable load. */
function attackedPaths(audit: Audit): PathGroup[] {
  return audit.unnamed.paths.filter(
    (path) =>
      (isXmlrpc(path, audit) || LOGIN.test(path.value)) &&
      path.posts >= NOTABLE_REQUESTS &&
      isNotable(path, audit),
  );
}

/** Whether this source posts mostly to an attacked path, whose own finding then covers it. */
export function isGuessing(
  { samplePath, posts, requests }: HeavyHitter | UserAgentGroup,
  audit: Audit,
): boolean {
  return posts > requests / 2 && attackedPaths(audit).some(({ value }) => isSamePage(value, samplePath));
}

const isSamePage = (one: string, other: string): boolean => one.split("?")[0] === other.split("?")[0];

/** A site that answers 404 there runs no WordPress. */
function openPaths(audit: Audit): PathGroup[] {
  return attackedPaths(audit).filter((path) => !isPathHeld(path, audit) && !getsNoPage(path, audit));
}

/** Whether a flood still reaches this page, with another query. */
export function isBypassed(path: PathGroup, audit: Audit): boolean {
  return openPaths(audit).some(({ value }) => isSamePage(value, path.value));
}

/** `hasAddresses` says whether the server itself sees each visitor's address. */
export function pathFindings(audit: Audit, hasAddresses: boolean): (AuditFinding | undefined)[] {
  const open = openPaths(audit);
  const floods = open.filter((path) => isXmlrpc(path, audit));
  // The rule against one that poses as Jetpack stops the others too.
  const xmlrpc = floods.find(({ value }) => JETPACK.test(value)) ?? floods[0];
  const login = open.find(({ value }) => LOGIN.test(value));
  const flooded = audit.unnamed.paths.filter((path) => !open.includes(path) && isFlooded(path, audit));
  return [
    xmlrpc && { ...describePath(xmlrpc, audit), ...xmlrpcAdvice(xmlrpc, audit, hasAddresses) },
    login && { ...describePath(login, audit), ...loginAdvice(login, audit, hasAddresses) },
    !xmlrpc ? namedXmlrpcFinding(audit, hasAddresses) : undefined,
    missingPagesFinding(audit),
    ...flooded.map((path) => ({ ...describePath(path, audit), ...floodAdvice(path, audit) })),
  ];
}

/** A script may flood it under its library's name, or a crawler's. Bots' paths have no query, so Jetpack is known by name, and the rule must hold whatever the query. */
function namedXmlrpcFinding(audit: Audit, hasAddresses: boolean): AuditFinding | undefined {
  const [flood] = audit.crawlers.flatMap(({ token, answers }) =>
    Object.values(answers).flatMap((part) => {
      const [top] = part.topPaths;
      const isFlood = top && XMLRPC.test(top.path) && top.requests > part.requests / 2 && isMostlyPosts(part);
      const isOpen = !getsNoPage(part, audit) && !isHeld(part) && !/jetpack|wordpress/i.test(token);
      return isFlood && isOpen && isNotable(part, audit)
        ? { ...part, requests: top.requests, value: top.path, token }
        : [];
    }),
  );
  if (!flood) return undefined;
  const senders = `It got ${pluralize(flood.requests, "request")} under the name ${flood.token}.`;
  return {
    ...describePath(flood, audit),
    detail: `${senders} ${XMLRPC_DETAIL}`,
    ...closeByAddress(hasAddresses),
  };
}

function missingPagesFinding(audit: Audit): AuditFinding | undefined {
  const missing = audit.unnamed.userAgents.reduce((sum, { notFound }) => sum + notFound, 0);
  const { requests } = totalTraffic(audit);
  const paths = audit.unnamed.paths.toSorted((one, other) => other.notFound - one.notFound).slice(0, 3);
  if (
    missing < Math.max(NOTABLE_REQUESTS, requests * FLOOD_SHARE) ||
    paths.some(({ notFound }) => notFound > missing / 2)
  )
    return undefined;
  return {
    weight: missing / requests,
    headline: `${formatShare(missing, requests)} of all requests name no bot, and ask for files that do not exist`,
    detail:
      "They got 404. Scanners make such requests as they look for old software and forgotten files, and so do browsers when your pages have broken links.",
    items: paths
      .filter(({ notFound, served }) => notFound > served)
      .map(({ value, notFound }) => `${shorten(value)} (${formatCount(notFound)})`),
    advice:
      "Mend the links to any file of yours in the table of paths, and keep your software up to date. Scanners change their addresses too often to refuse, and cost little unless your application starts up to make each 404 page.",
    steps: [],
  };
}

/** A log may have no statuses at all. */
function getsNoPage({ served }: Answers, { unnamed, crawlers }: Audit): boolean {
  return served === 0 && [...unnamed.paths, ...crawlers].some((each) => each.served + each.notFound > 0);
}

/** A page that people read, and one that a fleet's finding covers, are not floods. */
function isFlooded(path: PathGroup, audit: Audit): boolean {
  if (path.asset || isPathHeld(path, audit) || path.requests < NOTABLE_REQUESTS) return false;
  if (path.requests < totalTraffic(audit).requests * FLOOD_SHARE) return false;
  if (isMostlyPosts(path)) return true;
  if (
    audit.unnamed.userAgents.some(
      ({ value, fleet, requests }) => fleet && value === path.userAgent && requests > path.requests / 2,
    )
  )
    return false;
  if (audit.unnamed.hasAssets) return path.people < path.addresses / 2;
  return path.value.includes("?") || path.requests > totalTraffic(audit).requests / 2;
}

/** Without the mark, a path that ends in Jetpack's parameter looks cut off. */
export function pathText({ value }: { value: string }): string {
  return shorten(value).replace(/\?for$/, "?for=…");
}

function describePath(
  path: Answers & { value: string },
  audit: Audit,
): Pick<AuditFinding, "weight" | "headline"> {
  const share = formatShare(path.requests, totalTraffic(audit).requests);
  return {
    weight: loadOf([path], audit),
    headline: `${pathText(path)} took ${share} of all requests${isMostlyPosts(path) ? ", mostly POSTs" : ""}`,
  };
}

function describeSenders(
  { requests, addresses, refused, approximate }: PathGroup,
  { notices }: Audit,
): string {
  const from = notices.includes("proxy-addresses")
    ? ""
    : `, from ${approximate ? "about " : ""}${pluralize(addresses, "address")}`;
  return `It got ${pluralize(requests, "request")} that name no bot${from}.${refused > 0 ? ` Your server refused ${formatCount(refused)}.` : ""}`;
}

type PathAdvice = Pick<AuditFinding, "detail" | "advice" | "steps" | "otherSteps" | "toRefuse">;

const XMLRPC_DETAIL =
  "This is WordPress's old interface for apps. Such a flood is nearly always a guessing of passwords, and each guess starts WordPress.";

function xmlrpcAdvice(path: PathGroup, audit: Audit, hasAddresses: boolean): PathAdvice {
  const detail = `${describeSenders(path, audit)} ${XMLRPC_DETAIL}`;
  if (!JETPACK.test(path.value)) return { detail, ...CLOSE_BY_QUERY };
  return {
    detail: `${detail} These requests add the parameter “for”, as Jetpack does, and so get round a rule that spares ?for=jetpack. The real Jetpack gives its name, and these do not.`,
    ...closeByAddress(hasAddresses),
  };
}

function loginAdvice(path: PathGroup, audit: Audit, hasAddresses: boolean): PathAdvice {
  const detail = `${describeSenders(path, audit)} This is WordPress's sign-in page, so somebody is probably guessing passwords.`;
  const first =
    "Do not close it, or you and your users cannot sign in. Require a second factor for every account.";
  const guessers = guessersAt(path, audit);
  const peak = `All addresses together made at most ${formatCount(path.peakPerMinute)} a minute`;
  const isSlow =
    audit.period !== null && path.peakPerMinute <= LOGINS_PER_MINUTE * Math.max(1, guessers.length);
  const tooSlow = `${peak}, so a limit of ${LOGINS_PER_MINUTE} for each would have refused ${path.peakPerMinute <= LOGINS_PER_MINUTE ? "nothing" : "little"}.`;
  const tooLoose = `Your limit refused ${formatCount(path.limited)}, but it only slows the guessing.`;
  const hasLimit = path.limited > 0 && !hasLapsed(path);
  if ((isSlow || hasLimit) && guessers.length > 0) {
    const toRefuse = guessers.map(({ address }) => address);
    const posts = guessers.reduce((sum, each) => sum + each.posts, 0);
    return {
      detail,
      advice: `${first} ${hasLimit ? tooLoose : tooSlow} ${listSome(toRefuse)} sent ${pluralize(posts, "POST")} and loaded no styles or images. Your choice below refuses ${toRefuse.length === 1 ? "it" : "them"}, ${UNLESS_TAKEN_BACK}. Remove any address of your own from the commands. If new addresses take over, put a challenge on this path.`,
      steps: [],
      toRefuse,
    };
  }
  if (hasLimit)
    return {
      detail,
      advice: `${first} ${tooLoose} Only a challenge on this path will stop it. ${CHALLENGE}`,
      steps: [],
    };
  if (!hasAddresses)
    return {
      detail,
      advice: `${first} A limit for each address would lock you out too, until your server sees its visitors' own addresses. Until then, put your CDN's challenge on this path.`,
      steps: [],
    };
  if (isSlow || path.posts < path.addresses * LOGINS_PER_MINUTE)
    return {
      detail,
      advice: `${first} ${isSlow ? tooSlow : "Most addresses try too seldom for a limit to catch them."} Only a challenge on this path will cut the load. ${CHALLENGE}`,
      steps: [],
    };
  return {
    detail,
    advice: `${first} Then allow each address ${LOGINS_PER_MINUTE} tries a minute. People who share an address, as in an office, share that limit, and wait up to a minute when they reach it. It does not stop an address that tries more slowly.${audit.period ? ` ${peak}.` : ""}`,
    steps: [LOGIN_LIMIT],
    otherSteps: [policyStep({ path: loginPrefix(path), action: "limit", perMinute: LOGINS_PER_MINUTE })],
  };
}

function guessersAt({ value }: PathGroup, audit: Audit): HeavyHitter[] {
  return audit.heavyHitters
    .filter((each) => each.kind === "address" && each.samplePath === value)
    .filter((each) => !isHeld(each) || isOnlySlowed(each))
    .filter((each) => each.posts >= MIN_GUESSES && isMostlyPosts(each))
    .filter(({ people, proxy, own, searchEngine }) => people === 0 && !proxy && !own && !searchEngine)
    .filter((each) => isRecent(each, audit) && isStrangers(each.address, audit));
}

/** WordPress may be in a folder. */
function loginPrefix({ value }: PathGroup): string {
  return /^(\/[\w-]+)*\/wp-login\.php/i.exec(value)?.[0] ?? "/wp-login.php";
}

function floodAdvice(path: PathGroup, audit: Audit): PathAdvice {
  const detail = `${describeSenders(path, audit)}${path.people > 0 ? ` ${formatCount(path.people)} of those addresses also loaded styles or images, as people do.` : ""}`;
  let advice =
    "See in the tables below who asks for it. If it is a monitor or an app of yours, have it ask less often. Otherwise cache its answer.";
  if (getsNoPage(path, audit))
    advice =
      "None of them got a page, so it costs little unless your application makes the error or the redirect. If it does, have your server answer this path itself.";
  else if (isMostlyPosts(path))
    advice =
      "Do not close it before you know what it is for: your own pages, an app or a webhook may post to it. If it is a form that strangers abuse, put a challenge on that form.";
  else if (path.addresses >= MANY_ADDRESSES) {
    const onQuery = queryAdvice(path, audit);
    if (onQuery) return { detail, ...onQuery };
    advice = `Cache its answer if you can. Closing or limiting it would hit your readers too, and the requests come from too many addresses to refuse, so otherwise only a challenge on this path will help. ${CHALLENGE}`;
  }
  return { detail, advice, steps: [] };
}
