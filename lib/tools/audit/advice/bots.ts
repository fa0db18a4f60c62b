// Each bot as the advice sees it: without its impostors, and with how the server treats it now.
import { HOUR } from "../../../base/time.ts";
import { blockList, resolveBotName } from "../../../verify/crawlers/block-list.ts";
import type { Category } from "../../../verify/crawlers/categories.ts";
import { type BlockingChoice, isCoveredBy, isExempt, lower, refusesSite } from "../../blocking/choice.ts";
import { isCategory, isName } from "../../blocking/input.ts";
import { sumTraffic } from "../text.ts";
import type { Audit, CrawlerAnswers, CrawlerTotals, LatestAnswers, Traffic } from "../types.ts";
import { secondsBetween } from "./finding.ts";
import { isMostlyLimited, LONG_RUN } from "./refusals.ts";

/** `leaking` is refused at some times or paths, and still served at others. */
export type Treatment = "served" | "blocked" | "limited" | "leaking";

export interface Bot extends Traffic {
  name: string;
  category: Category;
  refused: number;
  /** The answers to the genuine crawler if it came, and otherwise to those who could not be checked. */
  answers: CrawlerAnswers;
  isGenuine: boolean;
  treatment: Treatment;
  /** The owner's robots.txt remembers a choice that refuses it the whole site. */
  isChosen: boolean;
  /** That choice makes an exception for it, or its block was taken back. */
  isExcepted: boolean;
  /** A rule on its name shuts out nobody that the site needs. */
  isSafeToRefuse: boolean;
  /** All the requests under its name. */
  totals: CrawlerTotals;
}

/** Bots that bring visitors, or that the owner may have asked for. */
const WELCOME: readonly Category[] = ["search", "preview", "feed", "monitoring", "advertising", "archive"];
/** Every name in these is listed by its operator's own description. */
export const KNOWN_COLLECTORS: readonly Category[] = ["ai-training", "seo", "ai-agent"];
/** Only the busiest are judged, which also keeps a choice within what `botseal rules` takes. */
export const MAX_JUDGED_BOTS = 50;
const CRAWLER_WORD = /bot|crawl|spider|scrap/i;
const MIN_CRAWLED_PATHS = 10;
const MIN_RUN = 5;
const MIN_QUIET_SECONDS = 12 * HOUR;

export const isWelcome = ({ category }: { category: Category }): boolean => WELCOME.includes(category);

/** Whether a bot that robots.txt refuses reads that file and nothing else, though it may have crawled earlier in the log. */
export function obeysRobots({ isChosen, requests, answers }: Bot, { period }: Audit): boolean {
  const { robotsRequests, lastCrawled, lastSeen } = answers;
  const hasStopped =
    secondsBetween(lastCrawled, lastSeen) > 0 && secondsBetween(lastCrawled, period?.to) >= MIN_QUIET_SECONDS;
  return isChosen && (requests === robotsRequests || hasStopped);
}

/** The busiest first. */
export function botsOf(audit: Audit, choice: BlockingChoice, takenBack: string[]): Bot[] {
  const bots = audit.crawlers.flatMap((totals): Bot[] => {
    const [genuine, unknown] = [totals.answers.genuine, totals.answers.unknown].map(
      (part) => part && withClosed(part),
    );
    const answers = genuine ?? unknown;
    if (!answers) return [];
    const parts = [genuine, unknown].filter((part) => part !== undefined);
    const { token: name, category } = totals;
    const treatment = treatmentOf(answers);
    let isSafe: boolean | undefined;
    return [
      {
        name,
        category,
        ...sumTraffic(parts),
        refused: parts.reduce((sum, { refused }) => sum + refused, 0),
        answers,
        isGenuine: genuine !== undefined,
        treatment,
        isChosen: choice.size > 0 && !isCategory(name) && refusesSite(choice, name),
        isExcepted:
          isExempt(choice.get(lower(name)) ?? { paths: [] }) ||
          (takenBack.length > 0 && isCoveredBy(name, takenBack)),
        // The test is slow, and is wanted for few of a log's names.
        get isSafeToRefuse() {
          return (isSafe ??= isCollector(totals, treatment) && isSafeName(name, audit));
        },
        totals,
      },
    ];
  });
  return bots.sort((one, other) => other.requests - one.requests);
}

/** nginx logs 444 when a rule has it close the connection, which is how many lists of bad bots refuse them. */
function withClosed(answers: CrawlerAnswers): CrawlerAnswers {
  return answers.served === 0
    ? { ...answers, refused: answers.refused + (answers.statuses[444] ?? 0) }
    : answers;
}

/** A rule that only leaks goes on refusing between the answers that it lets through. */
export function isLifted({ refused, servedInARow, servedAfterRefusal }: LatestAnswers): boolean {
  const hasStopped = refused >= LONG_RUN && servedInARow === servedAfterRefusal;
  return servedInARow >= (hasStopped ? MIN_RUN : LONG_RUN);
}

function treatmentOf({
  requests,
  robotsRequests,
  served,
  refused,
  limited,
  notFound,
  latest,
}: CrawlerAnswers): Treatment {
  if (refused === 0 || isLifted(latest)) return "served";
  if (isMostlyLimited({ refused, limited })) return limited >= MIN_RUN ? "limited" : "served";
  const isRefusedOutright = served === 0 && refused >= (requests - robotsRequests) / 3;
  // A scanner that meets closed folders among its 404s is not blocked.
  const isScanning = notFound > refused && served < refused;
  if (isRefusedOutright || (latest.refusedInARow >= MIN_RUN && !isScanning)) return "blocked";
  const isOften = latest.refused >= Math.max(MIN_RUN, latest.served / 5);
  return isOften && latest.servedAfterRefusal > 0 ? "leaking" : "served";
}

/**
 * The category `other` also has payment webhooks, certificate checks and unlisted monitors. They post, or ask for a
 * few paths, so only a bot that calls itself a crawler and behaves as one is taken for one.
 */
function isCollector(
  { token, category, posts, pathCount, fromOwnAddress }: CrawlerTotals,
  treatment: Treatment,
): boolean {
  if (KNOWN_COLLECTORS.includes(category)) return true;
  if (fromOwnAddress) return false;
  const crawls = pathCount >= MIN_CRAWLED_PATHS || treatment === "blocked";
  return category === "other" && CRAWLER_WORD.test(token) && posts === 0 && crawls;
}

/** The name is untrusted input. It must be safe in a shell, and `botseal rules` must read it as this one bot's name. */
export function isSafeName(name: string, { heavyHitters, unnamed, own }: Audit): boolean {
  if (!/^\w[\w .-]*$/.test(name) || isCategory(lower(name)) || !isName(name)) return false;
  if (isWelcome(resolveBotName(name)!)) return false;
  // A bot may name itself with a word from the User-Agent of real visitors, whom the rule would then block.
  const patterns = blockList([name]).userAgents.map(({ pattern }) => new RegExp(pattern, "i"));
  const spared = [
    ...[...heavyHitters, ...own.sources].map(({ userAgent }) => userAgent),
    ...unnamed.userAgents.map(({ value }) => value),
  ];
  return !spared.some((userAgent) => patterns.some((pattern) => pattern.test(userAgent)));
}
