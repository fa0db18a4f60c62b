// The audit's main findings, each with advice for the site's owner.
import { parseAddress } from "../../protocol/http/address.ts";
import { blockList } from "../../verify/crawlers/block-list.ts";
import type { Category } from "../../verify/crawlers/categories.ts";
import { isName } from "../blocking/input.ts";
import type { Audit, CrawlerTotals, Traffic } from "./types.ts";
import { formatBytes, formatCount, formatShare, joinWithAnd, pluralize } from "../drawing/format.ts";
import { formatListSize } from "./text.ts";

export interface AuditFinding {
  headline: string;
  detail: string;
  advice: string;
  /** Commands or configuration lines to copy, each group with a caption. */
  steps: { caption: string; lines: string[] }[];
}

/** The categories that owners often block, with the consequences of blocking each. */
const BLOCKABLE_CATEGORIES: Partial<Record<Category, { name: string; advice: string }>> = {
  "ai-training": {
    name: "AI training bots",
    advice: "They send you no visitors, and refusing them does not change your place in search results.",
  },
  seo: {
    name: "SEO tools",
    advice: "They gather data that they sell to marketers. Refuse them, unless you use one of them yourself.",
  },
  "ai-agent": {
    name: "AI assistants",
    advice:
      "They fetch pages to answer people's questions. If you refuse them, their answers stop citing you.",
  },
};

/** Bots that bring visitors, or that the owner may have asked for. */
const WELCOME_CATEGORIES: readonly Category[] = [
  "search",
  "preview",
  "feed",
  "monitoring",
  "advertising",
  "archive",
];

const NOTABLE_SHARE = 0.02;
const NOTABLE_REQUESTS = 100;
const MIN_CRAWL_REQUESTS = 20;
const MAX_BOTS_NAMED = 3;
const MAX_DENY_LINES = 10;

export function auditFindings(audit: Audit): AuditFinding[] {
  const findings = [
    costliestBotsFinding(audit),
    robotsViolationsFinding(audit),
    ...blockableCategoryFindings(audit),
    impostorsFinding(audit),
    heavyHitterFinding(audit),
    searchEnginesFinding(audit),
  ];
  return findings.filter((finding) => finding !== undefined);
}

function costliestBotsFinding(audit: Audit): AuditFinding | undefined {
  // A few large downloads are not a crawl.
  const minRequests = Math.min(
    MIN_CRAWL_REQUESTS,
    (audit.bots.requests + audit.others.requests) * NOTABLE_SHARE,
  );
  const heavy = audit.crawlers
    .filter(({ category }) => !WELCOME_CATEGORIES.includes(category))
    .map(withoutImpostors)
    .filter((bot) => bot.requests >= minRequests && trafficShare(bot, audit) >= NOTABLE_SHARE / 2)
    .sort((one, other) => trafficShare(other, audit) - trafficShare(one, audit))
    .slice(0, MAX_BOTS_NAMED);
  if (heavy.length === 0) return undefined;
  const names = heavy.map(({ token }) => token);
  const hasLibrary = heavy.some(({ category }) => category === "library");
  return {
    headline: `${joinWithAnd(names)} cost you the most, of the bots that are not known to bring visitors`,
    detail: heavy
      .map((bot) => `${bot.token} made ${describeCost(bot, audit)}${describeMainPath(bot)}.`)
      .join(" "),
    advice: `Block those that you do not know. One that keeps fetching your feed probably serves a subscriber.${hasLibrary ? " A library's name, such as curl, is shared by every script that uses it, so make sure that none is your own." : ""}`,
    steps: serverRuleSteps(names, audit),
  };
}

function describeMainPath({ topPaths: [top], requests }: CrawlerTotals): string {
  return top && top.requests > requests / 2 ? `, mostly for ${top.path}` : "";
}

function robotsViolationsFinding(audit: Audit): AuditFinding | undefined {
  const violators = audit.crawlers
    .map(withoutImpostors)
    .filter(({ disallowed = 0 }) => disallowed > 0)
    .sort((one, other) => other.disallowed! - one.disallowed!);
  if (violators.length === 0) return undefined;
  const worst = violators.slice(0, MAX_BOTS_NAMED);
  const unwelcome = violators
    .filter(({ category }) => !WELCOME_CATEGORIES.includes(category))
    .slice(0, MAX_BOTS_NAMED);
  const descriptions = worst.map(
    ({ token, disallowed }) => `${token} (${pluralize(disallowed!, "request")})`,
  );
  return {
    headline: `${pluralize(violators.length, "bot")} asked for pages that your robots.txt disallows`,
    detail: `${violators.length > MAX_BOTS_NAMED ? "The most came from" : "They came from"} ${joinWithAnd(descriptions)}.`,
    advice:
      "Check that the rules are older than these logs. Only your server can stop a bot that ignores them. Feed readers and link previews fetch for a person, and often do not read robots.txt.",
    steps: serverRuleSteps(
      unwelcome.map(({ token }) => token),
      audit,
    ),
  };
}

function blockableCategoryFindings(audit: Audit): AuditFinding[] {
  return Object.entries(BLOCKABLE_CATEGORIES).flatMap(([category, { name, advice }]) => {
    const bots = botsInCategory(category, audit);
    if (bots.length === 0) return [];
    // Owners may object to AI training at any volume. Other categories are reported only if their traffic is notable.
    if (category !== "ai-training" && trafficShare(sumTraffic(bots), audit) < NOTABLE_SHARE / 2) return [];
    const steps = [
      {
        caption: "Ask them to stay away. This prints your robots.txt with the rules added:",
        lines: [`npx botseal rules --block ${category} --for robots --robots robots.txt`],
      },
      { caption: SERVER_RULES_CAPTION, lines: [`npx botseal rules --block ${category} --for nginx`] },
    ];
    return [
      {
        headline: `${name} made ${describeCost(sumTraffic(bots), audit)}`,
        detail: describeBusiest(bots),
        advice,
        steps,
      },
    ];
  });
}

function impostorsFinding(audit: Audit): AuditFinding | undefined {
  const impersonated = audit.crawlers
    .filter(({ impostor }) => impostor > 0)
    .sort((one, other) => other.impostor - one.impostor);
  if (impersonated.length === 0) return undefined;
  const traffic = sumTraffic(
    impersonated.map((bot) => ({ requests: bot.impostor, bytes: bot.impostorBytes })),
  );
  const names = impersonated.slice(0, MAX_BOTS_NAMED).map(({ token }) => token);
  const addresses = [...new Set(audit.impostors.map(({ address }) => address))].filter(parseAddress);
  const which = addresses.length > MAX_DENY_LINES ? `the ${MAX_DENY_LINES} busiest` : "them";
  return {
    headline: `Impostors made ${describeCost(traffic, audit)}`,
    detail: `They posed as ${joinWithAnd(impersonated.length > MAX_BOTS_NAMED ? [...names, "others"] : names)}. Addresses: ${formatListSize(audit, "impostors", addresses.length)}.`,
    advice:
      "Block their addresses, and not the name, which would shut out the real crawler too. To refuse every impostor as it arrives, run botseal gate.",
    steps: [
      {
        caption: `In nginx, this refuses ${which}:`,
        lines: addresses.slice(0, MAX_DENY_LINES).map(denyLine),
      },
    ],
  };
}

function heavyHitterFinding(audit: Audit): AuditFinding | undefined {
  const notable = audit.heavyHitters.filter(
    (hitter) =>
      !hitter.proxy && hitter.requests >= NOTABLE_REQUESTS && trafficShare(hitter, audit) >= NOTABLE_SHARE,
  );
  const address = notable.find(({ kind }) => kind === "address");
  const network = notable.find(({ kind }) => kind === "network");
  // Report a network only if its traffic is not mostly from one address.
  const hitter = network && network.requests > 2 * (address?.requests ?? 0) ? network : address;
  if (!hitter) return undefined;
  const source = hitter === network ? `The network ${hitter.address}` : hitter.address;
  return {
    headline: `${source} names no bot, yet made ${describeCost(hitter, audit)}`,
    detail: "It may be a scraper that poses as a browser. It may also be an office, a keen reader, or you.",
    advice: "Find out whose it is, and block it only if it is a stranger's.",
    steps: [
      { caption: "See who holds it:", lines: [`whois ${hitter.address.split("/")[0]}`] },
      { caption: "In nginx, this refuses it:", lines: [denyLine(hitter.address)] },
    ].filter(() => /^[\da-f.:/]+$/i.test(hitter.address)),
  };
}

function searchEnginesFinding(audit: Audit): AuditFinding | undefined {
  const bots = botsInCategory("search", audit);
  if (bots.length === 0) return undefined;
  return {
    headline: `Search engines made ${describeCost(sumTraffic(bots), audit)}`,
    detail: describeBusiest(bots),
    advice: "Leave them be. A search engine that you block drops your pages from its results.",
    steps: [],
  };
}

const SERVER_RULES_CAPTION =
  "Print rules for your server. In place of nginx, you can write apache, caddy or cloudflare:";

/** The name is untrusted input. It must be safe in a shell, and `botseal rules` must read it as one bot's name. */
function isSafeToSuggest(name: string, { heavyHitters }: Audit): boolean {
  if (!/^\w[\w .-]*$/.test(name)) return false;
  if (!isName(name)) return false;
  // A bot may name itself with a word from the User-Agent of real visitors, whom the rule would then block.
  const patterns = blockList([name]).userAgents.map(({ pattern }) => new RegExp(pattern, "i"));
  return !heavyHitters.some(({ userAgent }) => patterns.some((pattern) => pattern.test(userAgent)));
}

function serverRuleSteps(names: readonly string[], audit: Audit): AuditFinding["steps"] {
  const list = names.filter((name) => isSafeToSuggest(name, audit)).join(",");
  if (list === "") return [];
  const argument = list.includes(" ") ? `"${list}"` : list;
  return [{ caption: SERVER_RULES_CAPTION, lines: [`npx botseal rules --block ${argument} --for nginx`] }];
}

function denyLine(address: string): string {
  return `deny ${address.replace(/%.*|[[\]]/g, "")};`;
}

/** Subtracts the requests of impostors, which the real crawler did not send. */
function withoutImpostors(bot: CrawlerTotals): CrawlerTotals {
  return {
    ...bot,
    requests: bot.requests - bot.impostor,
    bytes: bot.bytes - bot.impostorBytes,
    disallowed: (bot.disallowed ?? 0) - (bot.impostorDisallowed ?? 0),
  };
}

function botsInCategory(category: string, { crawlers }: Audit): CrawlerTotals[] {
  return crawlers
    .filter((bot) => bot.category === category)
    .map(withoutImpostors)
    .filter(({ requests }) => requests > 0)
    .sort((one, other) => other.requests - one.requests);
}

function describeBusiest(bots: readonly CrawlerTotals[]): string {
  const named = bots
    .slice(0, MAX_BOTS_NAMED)
    .map(({ token, requests }) => `${token} (${formatCount(requests)})`);
  const rest = bots.length > MAX_BOTS_NAMED ? [`${bots.length - MAX_BOTS_NAMED} more`] : [];
  return `The requests came from ${joinWithAnd([...named, ...rest])}.`;
}

export function sumTraffic(parts: readonly Traffic[]): Traffic {
  return {
    requests: parts.reduce((sum, { requests }) => sum + requests, 0),
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

/** The larger of its shares of the site's requests and of its bytes. */
function trafficShare({ requests, bytes }: Traffic, { bots, others }: Audit): number {
  const all = sumTraffic([bots, others]);
  return Math.max(requests / all.requests, bytes / Math.max(1, all.bytes));
}

function describeCost({ requests, bytes }: Traffic, { bots, others, hasBytes }: Audit): string {
  const all = sumTraffic([bots, others]);
  const ofRequests = `${pluralize(requests, "request")} (${formatShare(requests, all.requests)})`;
  return hasBytes
    ? `${ofRequests} and took ${formatBytes(bytes)} (${formatShare(bytes, all.bytes)})`
    : ofRequests;
}
