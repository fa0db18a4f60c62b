// Findings about the blocks that are already in place: which hold, and who gets round them.
import { formatCount, formatMinute, pluralize } from "../../drawing/format.ts";
import { shorten } from "../text.ts";
import type { Audit } from "../types.ts";
import { type Bot, isWelcome, MAX_JUDGED_BOTS, obeysRobots } from "./bots.ts";
import { type AuditFinding, listSome, loadOf, WEIGHT } from "./finding.ts";
import { holdingFindings } from "./holding.ts";
import { refusedPeopleFinding } from "./people.ts";
import { describeRefusals } from "./refused.ts";

const MAX_ITEMS = 8;
const MIN_DISGUISED_PAGES = 5;

export function blockFindings(audit: Audit, bots: Bot[]): (AuditFinding | undefined)[] {
  const people = refusedPeopleFinding(audit);
  return [
    people,
    ...holdingFindings(audit, bots, people !== undefined),
    leakingFinding(audit, bots),
    disguisedFinding(audit),
    robotsFinding(audit, bots),
  ];
}

function leakingFinding(audit: Audit, bots: Bot[]): AuditFinding | undefined {
  const leaking = bots
    .filter(({ treatment }) => treatment === "leaking")
    .slice(0, MAX_JUDGED_BOTS)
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
    .filter((bot) => !obeysRobots(bot, audit))
    .sort((one, other) => breaches(other) - breaches(one));
  if (violators.length === 0) return undefined;
  const toRefuse = violators
    .slice(0, MAX_JUDGED_BOTS)
    .filter(({ isChosen, isSafeToRefuse }) => isChosen && isSafeToRefuse);
  const names = toRefuse.map(({ name }) => name);
  const unproved = violators.some(({ isGenuine }) => !isGenuine)
    ? " Not all were proved to be who they said."
    : "";
  // Every request of a bot that is refused the whole site is a breach.
  const last = violators.every(({ isChosen }) => isChosen)
    ? violators
        .flatMap(({ answers }) => answers.lastCrawled ?? [])
        .sort()
        .at(-1)
    : undefined;
  const gap = audit.notices.some((notice) => notice.startsWith("gate-"))
    ? `The gate's records cannot show whether your server refuses ${listSome(names)}. Your choice below makes sure of it.`
    : `Your server did not refuse the latest requests of ${listSome(names)}. Your choice below has it do so, and changes nothing if you have added that rule since.`;
  return {
    weight: toRefuse.length > 0 ? Math.max(WEIGHT.gettingRound, loadOf(toRefuse, audit)) : WEIGHT.blocksHold,
    headline: `${pluralize(violators.length, "bot")} asked for pages that your robots.txt disallows`,
    detail: `The requests came from ${listSome(violators.map((bot) => `${bot.name} (${formatCount(breaches(bot))})`))}.${last ? ` The last was at ${formatMinute(last)} UTC.` : ""}${unproved}`,
    advice: `Requests from before you wrote the rules count too, so if the rules are newer than these logs, audit again with --from and their time. Only your server can stop a bot that ignores them.${
      names.length > 0 ? ` ${gap}` : ""
    }${violators.some(isWelcome) ? " Feed readers and link previews fetch for a person, and often do not read robots.txt." : ""}`,
    steps: [],
    toRefuse: names,
  };
}
