// Findings about those who are refused and should probably not be: search engines, services and the site itself.
import { formatMinute, formatCount, joinWithAnd, pluralize } from "../../drawing/format.ts";
import { shorten } from "../text.ts";
import type { Audit } from "../types.ts";
import { type Bot, isWelcome } from "./bots.ts";
import { type AuditFinding, isOrAre, listSome, WEIGHT } from "./finding.ts";

const MAX_ITEMS = 5;
const MIN_REFUSALS = 3;
/** Fewer may be the owner trying a rule with curl. */
const MIN_LOCAL_REFUSALS = 20;
const WHERE_TO_LOOK =
  "Look for a password, a security plugin, a rule on addresses or countries, or a rule on words such as “bot” in the User-Agent.";

export function refusedFindings(audit: Audit, bots: Bot[]): (AuditFinding | undefined)[] {
  const refused = bots.filter(({ treatment, isChosen }) => treatment !== "served" && !isChosen);
  const engines = refused.filter(({ category }) => category === "search");
  return [
    genuineEnginesFinding(engines.filter(({ isGenuine }) => isGenuine)),
    // With mixed answers, the refused ones may well be impostors.
    uncheckedEnginesFinding(
      engines.filter(({ isGenuine, treatment }) => !isGenuine && treatment === "blocked"),
    ),
    failingEnginesFinding(bots),
    servicesFinding(refused.filter(isService)),
    ownJobsFinding(audit),
  ];
}

/** Such as "all 300 of its requests were refused". */
export function describeRefusals({ answers, treatment }: Bot): string {
  const { requests, refused, limited, served, lastServed, firstRefused, latest } = answers;
  if (treatment === "limited")
    return `${formatCount(limited)} of its ${pluralize(requests, "request")} got 429, which asks it to slow down`;
  if (treatment === "leaking")
    return `${formatCount(latest.refused)} of its last ${formatCount(latest.refused + latest.served)} answers were refusals`;
  if (served === 0) return `${pluralize(refused, "request")} refused, and no page served`;
  if (!lastServed) return "refused ever since it was last served";
  return firstRefused && firstRefused >= lastServed
    ? `refused ever since ${formatMinute(firstRefused)} UTC`
    : `last served at ${formatMinute(lastServed)} UTC, and refused after that`;
}

function refusalItems(bots: Bot[]): string[] {
  return bots.slice(0, MAX_ITEMS).map((bot) => {
    const paths = bot.answers.latest.refusedPaths.slice(0, 3).map(({ path }) => shorten(path));
    return `${bot.name}: ${describeRefusals(bot)}.${paths.length > 0 ? ` It was refused ${joinWithAnd(paths)}.` : ""}`;
  });
}

function genuineEnginesFinding(engines: Bot[]): AuditFinding | undefined {
  if (engines.length === 0) return undefined;
  const isBlocked = engines.some(({ treatment }) => treatment === "blocked");
  const names = listSome(engines.map(({ name }) => name));
  return {
    weight: WEIGHT.searchRefused,
    headline: `The real ${names} ${isOrAre(engines)} ${isBlocked ? "being" : "often"} refused`,
    detail:
      "A search engine drops the pages that it cannot fetch from its results. These requests were proved to be its own.",
    items: refusalItems(engines),
    advice: `Unless you mean it, find what refuses it before you do anything else. ${
      engines.every(({ treatment }) => treatment === "limited")
        ? "Raise your rate limit, or leave search engines out of it."
        : WHERE_TO_LOOK
    }`,
    steps: [],
  };
}

function uncheckedEnginesFinding(engines: Bot[]): AuditFinding | undefined {
  const often = engines.filter(({ refused }) => refused >= MIN_REFUSALS);
  if (often.length === 0) return undefined;
  return {
    weight: WEIGHT.searchPerhapsRefused,
    headline: `Requests in the name of ${listSome(often.map(({ name }) => name))} are being refused`,
    detail:
      "They could not be checked, so they may be impostors'. If they are the search engine's, it will drop your pages from its results.",
    items: refusalItems(often),
    advice: `Unless you mean it, see in that search engine's console for site owners whether it can fetch your pages. If it cannot, find what refuses it. ${WHERE_TO_LOOK}`,
    steps: [],
  };
}

function failingEnginesFinding(bots: Bot[]): AuditFinding | undefined {
  const errorsOf = ({ answers }: Bot): number =>
    Object.entries(answers.statuses).reduce(
      (sum, [status, count]) => sum + (Number(status) >= 500 ? count : 0),
      0,
    );
  const engines = bots.filter(
    (bot) =>
      bot.category === "search" &&
      bot.isGenuine &&
      errorsOf(bot) >= Math.max(MIN_REFUSALS, bot.answers.requests / 5),
  );
  if (engines.length === 0) return undefined;
  return {
    weight: WEIGHT.searchPerhapsRefused,
    headline: `The real ${listSome(engines.map(({ name }) => name))} often ${engines.length === 1 ? "gets" : "get"} an error`,
    detail:
      "A search engine that keeps getting a status of 500 or more crawls less, and in time drops those pages.",
    items: engines
      .slice(0, MAX_ITEMS)
      .map(
        (bot) =>
          `${bot.name}: ${formatCount(errorsOf(bot))} of ${pluralize(bot.answers.requests, "request")}.`,
      ),
    advice:
      "See the cause in your server's error log. It may be a rate limit, since nginx's answers 503 unless it is told otherwise.",
    steps: [],
  };
}

/** A listed bot of the category `other` that posts is a webhook. */
function isService(bot: Bot): boolean {
  const isWebhook = bot.category === "other" && bot.totals.posts > 0 && !bot.isSafeToRefuse;
  const isWanted = (isWelcome(bot) && bot.category !== "search") || isWebhook;
  return isWanted && bot.treatment === "blocked" && bot.refused >= MIN_REFUSALS;
}

function servicesFinding(services: Bot[]): AuditFinding | undefined {
  if (services.length === 0) return undefined;
  return {
    weight: WEIGHT.needsRepair,
    headline: `${listSome(services.map(({ name }) => name))} ${isOrAre(services)} refused, and you may want ${services.length === 1 ? "it" : "them"}`,
    detail: "Such bots bring payment notices, check that your site is up, or show your pages to others.",
    items: refusalItems(services),
    advice: `If you use one of them, find what refuses it. ${WHERE_TO_LOOK}`,
    steps: [],
  };
}

function ownJobsFinding({ own }: Audit): AuditFinding | undefined {
  const sources = own.sources.filter(
    ({ kind, refused, requests }) =>
      refused >= Math.max(kind === "wordpress" ? MIN_REFUSALS : MIN_LOCAL_REFUSALS, requests / 10),
  );
  if (sources.length === 0) return undefined;
  const refused = sources.reduce((sum, source) => sum + source.refused, 0);
  const names = [...new Set(sources.flatMap(({ token }) => token ?? []))];
  const paths = sources.flatMap(({ refusedPath }) => (refusedPath ? shorten(refusedPath) : []));
  const last = sources
    .flatMap(({ lastRefused }) => lastRefused ?? [])
    .sort()
    .at(-1);
  return {
    weight: WEIGHT.needsRepair,
    headline: `Your site refused ${formatCount(refused)} of its own ${pluralize(own.requests, "request")}`,
    detail: `A site calls itself to run its background jobs, such as sending mail and publishing posts on time. The jobs behind these requests probably did not run.${last ? ` The last refusal was at ${formatMinute(last)} UTC.` : ""}`,
    advice: `Let the site reach itself${paths.length > 0 ? `, as at ${listSome(paths)}` : ""}. The cause may be a plugin, a rule on addresses, or a password on /wp-admin/ that does not leave admin-ajax.php open.${names.length > 0 ? ` If a rule refuses the name ${joinWithAnd(names)}, remove it.` : ""}`,
    steps: [],
  };
}
