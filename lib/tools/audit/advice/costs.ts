// Findings about what the bots that give their names, and are served, cost.
import type { Category } from "../../../verify/crawlers/categories.ts";
import { formatCount, joinWithAnd } from "../../drawing/format.ts";
import { shorten, sumTraffic, totalTraffic } from "../text.ts";
import type { Audit } from "../types.ts";
import { type Bot, isWelcome } from "./bots.ts";
import {
  type AuditFinding,
  describeCost,
  listSome,
  loadOf,
  NOTABLE_SHARE,
  trafficShare,
  WEIGHT,
} from "./finding.ts";

/** The categories that owners often refuse. Those that are `chosen` go into the choice unasked. */
const CATEGORY_ADVICE = {
  "ai-training": {
    name: "AI training bots",
    chosen: true,
    advice:
      "They send you no visitors, and refusing them does not change your place in Google or Bing. Your choice below refuses them, as ai-training.",
  },
  seo: {
    name: "SEO tools",
    chosen: true,
    advice:
      "They gather data that they sell to marketers. Your choice below refuses them, as seo. If you use one yourself, add --except and its name to the commands.",
  },
  "ai-agent": {
    name: "AI assistants",
    chosen: false,
    advice:
      "They fetch pages to answer people's questions. If you refuse them, their answers stop citing you. If you want that, add ai-agent to your choice below.",
  },
} satisfies Partial<Record<Category, object>>;

const MIN_CRAWL_REQUESTS = 20;
const MAX_BOTS = 5;
const WEBHOOK_SENDER = /^(?:stripe|paypal|mollie|trustly|snipcart|sendgrid)\b|hooks?\b/i;
/** Anybody can take a webhook's name, so this much under one is still reported. */
const WEBHOOK_FLOOD_SHARE = 0.2;

const isWebhook = ({ name, totals }: Bot): boolean =>
  WEBHOOK_SENDER.test(name) && totals.posts > totals.requests / 2;

export function costFindings(audit: Audit, allBots: Bot[]): (AuditFinding | undefined)[] {
  const bots = allBots.filter(
    ({ treatment, isChosen, isExcepted }) =>
      treatment !== "blocked" && treatment !== "limited" && !isChosen && !isExcepted,
  );
  const inCategory = (name: string): Bot[] => bots.filter(({ category }) => category === name);
  return [
    ...Object.entries(CATEGORY_ADVICE).map(([category, advice]) =>
      categoryFinding(audit, category, advice, inCategory(category)),
    ),
    costliestFinding(
      audit,
      bots.filter((bot) => !isWelcome(bot) && !(bot.category in CATEGORY_ADVICE)),
    ),
    searchEnginesFinding(
      audit,
      inCategory("search").filter(({ treatment }) => treatment === "served"),
    ),
  ];
}

function categoryFinding(
  audit: Audit,
  category: string,
  { name, chosen, advice }: (typeof CATEGORY_ADVICE)["seo"],
  members: Bot[],
): AuditFinding | undefined {
  // One that asked only for robots.txt is already keeping away.
  const bots = members.filter(({ requests, answers }) => requests > answers.robotsRequests);
  if (bots.length === 0) return undefined;
  // Owners may object to AI training at any volume. Other categories are reported only if their traffic is notable.
  if (category !== "ai-training" && trafficShare(sumTraffic(bots), audit) < NOTABLE_SHARE / 2)
    return undefined;
  return {
    weight: loadOf(bots, audit),
    headline: `${name} made ${describeCost(sumTraffic(bots), audit)}`,
    detail: describeBusiest(bots),
    advice,
    steps: [],
    ...(chosen ? { toRefuse: [category] } : { leavesChoice: "name" }),
  };
}

function costliestFinding(audit: Audit, bots: Bot[]): AuditFinding | undefined {
  // A few large downloads are not a crawl.
  const minRequests = Math.min(MIN_CRAWL_REQUESTS, totalTraffic(audit).requests * NOTABLE_SHARE);
  const heavy = bots
    .filter((bot) => !isWebhook(bot) || trafficShare(bot, audit) >= WEBHOOK_FLOOD_SHARE)
    .filter(
      (bot) => bot.requests - bot.refused >= minRequests && trafficShare(bot, audit) >= NOTABLE_SHARE / 2,
    )
    .sort((one, other) => loadOf([other], audit) - loadOf([one], audit))
    .slice(0, MAX_BOTS);
  if (heavy.length === 0) return undefined;
  const toRefuse = heavy.filter(({ isSafeToRefuse }) => isSafeToRefuse).map(({ name }) => name);
  const advice = [
    toRefuse.length > 0 &&
      `Your choice below refuses ${joinWithAnd(toRefuse)}. Look each name up first, and take out any that you want, such as a price comparison that lists you.`,
    toRefuse.length < heavy.length &&
      `Refuse ${toRefuse.length > 0 ? "another" : "one"} only if you are sure that nothing of yours, and no service that you use, sends that name.`,
  ];
  return {
    // Their load is not one problem, so the heaviest stands for all.
    weight: loadOf(heavy.slice(0, 1), audit),
    headline: `${heavy.length === 1 ? heavy[0]!.name : `${heavy.length} other bots and scripts`} made ${describeCost(sumTraffic(heavy), audit)}`,
    ...(heavy.length === 1
      ? {
          detail: `It is not known to bring visitors${describeMainPath(heavy[0]!, ", and asks")}. ${describeKind(heavy[0]!)}`,
        }
      : {
          detail: "They are not known to bring visitors.",
          items: heavy.map(
            (bot) =>
              `${bot.name} made ${describeCost(bot, audit)}${describeMainPath(bot, ",")}. ${describeKind(bot)}`,
          ),
        }),
    advice: advice.filter(Boolean).join(" "),
    steps: [],
    toRefuse,
  };
}

function describeKind(bot: Bot): string {
  const { category, isSafeToRefuse, totals, answers } = bot;
  if (isWebhook(bot))
    return "It has a webhook's name. If you use that service, refusing it would lose its notices, such as those of payments.";
  if (totals.fromOwnAddress) return "It comes from your own server, so it is probably a job of yours.";
  if (isSafeToRefuse) return "It crawls your pages.";
  if (answers.notFound > answers.requests / 2)
    return "Most of what it asks for does not exist, as with a scanner.";
  if (totals.posts > 0 && answers.topPaths[0]?.path.endsWith("/wp-login.php"))
    return "It tries to sign in, as a password guesser does.";
  if (category === "library") return "Any script can send this library's name, even your own.";
  if (category === "scanner") return "It is a scanner, which you or your host may have ordered.";
  return totals.posts > 0
    ? "It posts data, as both webhooks and password guessers do."
    : "It may be a service that you use.";
}

function describeMainPath({ answers: { topPaths, requests } }: Bot, start: string): string {
  const [top] = topPaths;
  return top && top.requests > requests / 2 ? `${start} mostly for ${shorten(top.path)}` : "";
}

function searchEnginesFinding(audit: Audit, bots: Bot[]): AuditFinding | undefined {
  if (bots.length === 0) return undefined;
  const proved = bots.filter(({ isGenuine }) => isGenuine).map((bot) => ({ ...bot.answers, name: bot.name }));
  const all = sumTraffic(bots);
  if (sumTraffic(proved).requests > all.requests / 2)
    return {
      weight: WEIGHT.nothingToDo,
      headline: `Real search engines made ${describeCost(sumTraffic(proved), audit)}`,
      detail: describeBusiest(proved),
      advice: "Leave them be. A search engine that you block drops your pages from its results.",
      steps: [],
    };
  return {
    weight: trafficShare(all, audit) > 0.5 ? loadOf(bots, audit) : WEIGHT.nothingToDo,
    headline: `Visitors that call themselves search engines made ${describeCost(all, audit)}`,
    detail: `Most could not be checked, and anybody can take such a name. ${describeBusiest(bots)}`,
    advice:
      "Do not refuse these names, which would shut out the real search engines too. Only a check of their addresses can tell which are false.",
    steps: [],
  };
}

function describeBusiest(bots: readonly { name: string; requests: number }[]): string {
  return `The requests came from ${listSome(bots.map(({ name, requests }) => `${name} (${formatCount(requests)})`))}.`;
}
