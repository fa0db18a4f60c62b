// Findings about the blocks that are already in place: which hold, and who gets round them.
import { isWithin } from "../../blocking/taken-back.ts";
import { formatCount, pluralize } from "../../drawing/format.ts";
import { shorten } from "../text.ts";
import type { Audit } from "../types.ts";
import { type Bot, isWelcome } from "./bots.ts";
import { type AuditFinding, isHeld, isNotable, isOrAre, listSome, loadOf, WEIGHT } from "./finding.ts";
import { isFleetLimited } from "./fleets.ts";
import { isGuessing, isPathHeld } from "./paths.ts";
import { refusedPeopleFinding, refusesPeople } from "./people.ts";
import { describeRefusals } from "./refused.ts";

const MAX_ITEMS = 8;
/** Only the busiest are judged, which also keeps a choice within what `botseal rules` takes. */
const MAX_BOTS = 50;
const MIN_DISGUISED_PAGES = 5;

export function blockFindings(audit: Audit, bots: Bot[]): (AuditFinding | undefined)[] {
  const people = refusedPeopleFinding(audit);
  return [
    people,
    holdingFinding(audit, bots, people !== undefined),
    leakingFinding(audit, bots),
    disguisedFinding(audit),
    robotsFinding(audit, bots),
  ];
}

function holdingFinding(audit: Audit, bots: Bot[], arePeopleRefused: boolean): AuditFinding | undefined {
  const meant = bots.filter((bot) => bot.isChosen || !isWelcome(bot));
  // Scripts and scanners are mostly refused for the paths that they try, which is no block on their names.
  const held = meant
    .filter(({ treatment }) => treatment === "blocked" || treatment === "limited")
    .slice(0, MAX_BOTS)
    .filter((bot) => bot.isChosen || bot.isSafeToRefuse || (isNotable(bot, audit) && bot.totals.posts === 0));
  const obeying = meant.filter(
    ({ isChosen, requests, answers }) => isChosen && requests === answers.robotsRequests,
  );
  const refusedOf = ({ refused, requests }: { refused: number; requests: number }): string =>
    `${formatCount(refused)} of ${pluralize(requests, "request")} refused`;
  const impostors = audit.crawlers.flatMap(({ token, answers: { impostor } }) =>
    impostor && isHeld(impostor) ? [[`false ${token}s`, refusedOf(impostor)]] : [],
  );
  // One flood shows under its path, its User-Agent, its addresses and their network, and is listed once.
  const fleets = audit.unnamed.userAgents.filter(
    (group) => isFleetLimited(group) && !isGuessing(group, audit),
  );
  const paths = audit.unnamed.paths
    .filter((path) => isNotable(path, audit) && isPathHeld(path, audit))
    .filter(({ value }) => !fleets.some(({ samplePath }) => samplePath === value));
  const sources = audit.heavyHitters
    .filter((hitter) => !hitter.proxy && hitter.assets === 0 && isNotable(hitter, audit) && isHeld(hitter))
    .filter(({ samplePath }) => !paths.some(({ value }) => value === samplePath));
  const entries = [
    ...held.map((bot) => [bot.name, describeRefusals(bot)]),
    ...paths
      .filter((path) => !refusesPeople(path, audit))
      .map((path) => [shorten(path.value), refusedOf(path)]),
    ...fleets
      .filter(({ people }) => people.refused === 0)
      .map((group) => ["a fleet", `${refusedOf(group)}, under “${shorten(group.value)}”`]),
    ...sources
      .filter(
        (source) => !sources.some((other) => other !== source && isWithin(other.address, source.address)),
      )
      .map((source) => [source.address, refusedOf(source)]),
    ...impostors,
    ...obeying.map(({ name }) => [name, "it read robots.txt, and asked for no page"]),
  ];
  if (entries.length === 0) return undefined;
  return {
    weight: WEIGHT.blocksHold,
    headline: `${entries.length === 1 ? "The block is" : "The blocks are"} working for ${listSome(entries.map(([name]) => name!))}`,
    detail: "They still ask, so they are in the log, but a refusal costs you next to nothing.",
    items: entries.map(([name, how]) => `${name}: ${how}.`),
    advice: arePeopleRefused
      ? "Keep only the rules that spare real visitors. A finding above says where they are being refused."
      : "Nothing. Keep the rules that you have.",
    steps: [],
    toKeep: held
      .filter(
        ({ treatment, isSafeToRefuse, isExcepted }) =>
          treatment === "blocked" && isSafeToRefuse && !isExcepted,
      )
      .map(({ name }) => name),
  };
}

function leakingFinding(audit: Audit, bots: Bot[]): AuditFinding | undefined {
  const leaking = bots
    .filter(({ treatment }) => treatment === "leaking")
    .slice(0, MAX_BOTS)
    .filter((bot) => bot.isChosen || bot.isSafeToRefuse);
  if (leaking.length === 0) return undefined;
  const describe = (bot: Bot): string => {
    const paths = bot.answers.latest.openPaths.slice(0, 3).map(({ path }) => shorten(path));
    return `${bot.name}: ${describeRefusals(bot)}, yet it was served${paths.length > 0 ? ` ${listSome(paths)}` : ""}.`;
  };
  return {
    weight: Math.max(WEIGHT.gettingRound, loadOf(leaking, audit)),
    headline: `${listSome(leaking.map(({ name }) => name))} ${leaking.length === 1 ? "gets" : "get"} round your block`,
    detail: "Your server refuses only some of these requests.",
    items: leaking.slice(0, MAX_ITEMS).map(describe),
    advice:
      "If you closed only some paths, all is well. Otherwise the rule covers only part of your site. Put it at the top of every server block, outside any location, and not in a plugin, which plain files and cached pages pass by.",
    steps: [],
  };
}

function disguisedFinding(audit: Audit): AuditFinding | undefined {
  // One that loads assets may be a person behind the same address.
  const sources = audit.disguised.filter(
    ({ served, assets }) => served >= MIN_DISGUISED_PAGES && assets === 0,
  );
  if (sources.length === 0) return undefined;
  const names = [...new Set(sources.map(({ token }) => token))];
  return {
    weight: Math.max(WEIGHT.gettingRound, loadOf(sources, audit)),
    headline: `${pluralize(sources.length, "address")} got round a block on ${listSome(names)} by dropping the name`,
    detail:
      "Each was refused under a bot's name, and was then served under one that names no bot. One address can also hold several programs.",
    items: sources
      .slice(0, MAX_ITEMS)
      .map(
        ({ address, token, served }) =>
          `${address}, refused as ${token}, was served ${pluralize(served, "time")}.`,
      ),
    advice:
      "No rule on a name can stop that. See with whois who holds each address, and if it is a stranger's, add it to your choice below.",
    steps: [],
    leavesChoice: "address",
  };
}

/** A welcome bot answers only for the requests that were proved to be its own. */
function robotsFinding(audit: Audit, bots: Bot[]): AuditFinding | undefined {
  // Some chosen names cannot be written as a group, and so are disallowed nothing.
  const breaches = ({ answers, isChosen }: Bot): number =>
    isChosen ? answers.requests - answers.robotsRequests : (answers.disallowed ?? 0);
  const violators = bots
    .filter((bot) => breaches(bot) > 0 && bot.treatment !== "blocked" && (bot.isGenuine || !isWelcome(bot)))
    .sort((one, other) => breaches(other) - breaches(one));
  if (violators.length === 0) return undefined;
  const toRefuse = violators
    .slice(0, MAX_BOTS)
    .filter(({ isChosen, isSafeToRefuse }) => isChosen && isSafeToRefuse);
  const names = toRefuse.map(({ name }) => name);
  const unproved = violators.some(({ isGenuine }) => !isGenuine)
    ? " Not all were proved to be who they said."
    : "";
  const gap = audit.notices.some((notice) => notice.startsWith("gate-"))
    ? `The gate's records cannot show whether your server refuses ${listSome(names)}. Your choice below makes sure of it.`
    : `${listSome(names)} ${isOrAre(names)} refused only in robots.txt, so your choice below has the server do it too.`;
  return {
    weight: toRefuse.length > 0 ? Math.max(WEIGHT.gettingRound, loadOf(toRefuse, audit)) : WEIGHT.blocksHold,
    headline: `${pluralize(violators.length, "bot")} asked for pages that your robots.txt disallows`,
    detail: `The requests came from ${listSome(violators.map((bot) => `${bot.name} (${formatCount(breaches(bot))})`))}.${unproved}`,
    advice: `Check that the rules are older than these logs. Only your server can stop a bot that ignores them.${
      names.length > 0 ? ` ${gap}` : ""
    }${violators.some(isWelcome) ? " Feed readers and link previews fetch for a person, and often do not read robots.txt." : ""}`,
    steps: [],
    toRefuse: names,
  };
}
