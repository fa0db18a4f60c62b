// Findings about the blocks that the log shows in force: which still hold, and which seem to have lapsed.
import { isWithin } from "../../blocking/taken-back.ts";
import { formatCount, formatMinute, pluralize } from "../../drawing/format.ts";
import { shorten } from "../text.ts";
import type { Answers, Audit, UnnamedGroup } from "../types.ts";
import { type Bot, isLifted, isWelcome, MAX_JUDGED_BOTS, obeysRobots } from "./bots.ts";
import { type AuditFinding, isNotable, listSome, secondsBetween, WEIGHT } from "./finding.ts";
import { hasLapsed, isHeld, isMostlyLimited, isOnlySlowed, LONG_RUN } from "./refusals.ts";
import { isFleetLimited } from "./fleets.ts";
import { isBypassed, isGuessing, isPathHeld, pathText } from "./paths.ts";
import { refusesPeople } from "./people.ts";
import { describeRefusals } from "./refused.ts";

/** A path, a fleet, an address or a bot's name, of whose requests the server has refused many. */
interface Block {
  name: string;
  answers: Answers | UnnamedGroup;
  /** Ends the sentence about it. */
  note?: string;
  /** It refuses people too, or a flood gets round it or through it. Other findings say so. */
  isFaulty?: boolean;
}

export function holdingFindings(
  audit: Audit,
  bots: Bot[],
  arePeopleRefused: boolean,
): (AuditFinding | undefined)[] {
  const blocks = blocksOf(audit);
  const holding = blocks.filter(({ answers, isFaulty }) => !isFaulty && !hasLapsed(answers));
  const lapsed = [...lapsedBots(bots), ...blocks.filter(({ answers }) => hasLapsed(answers))];
  return [holdingFinding(audit, bots, holding, arePeopleRefused), lapsedFinding(lapsed)];
}

/** One flood shows under its path, its User-Agent, its addresses and their network, and is listed once. */
function blocksOf(audit: Audit): Block[] {
  const fleets = audit.unnamed.userAgents.filter(
    (group) => (isFleetLimited(group) || (group.fleet && hasLapsed(group))) && !isGuessing(group, audit),
  );
  const paths = audit.unnamed.paths
    .filter((path) => isNotable(path, audit) && (isPathHeld(path, audit) || hasLapsed(path)))
    .filter(({ value }) => !fleets.some(({ samplePath }) => samplePath === value));
  const wasHeld = (answers: Answers): boolean => isHeld(answers) || hasLapsed(answers);
  const sources = audit.heavyHitters
    .filter((hitter) => !hitter.proxy && hitter.assets === 0 && isNotable(hitter, audit) && wasHeld(hitter))
    .filter(({ samplePath }) => !paths.some(({ value }) => value === samplePath));
  return [
    ...paths.map((path) => ({
      name: pathText(path),
      answers: path,
      isFaulty: isBypassed(path, audit) || refusesPeople(path, audit),
    })),
    ...fleets.map((group) => ({
      name: "a fleet",
      answers: group,
      note: `. It sends “${shorten(group.value)}”`,
      isFaulty: group.people.refused > 0,
    })),
    ...sources
      .filter(
        (source) => !sources.some((other) => other !== source && isWithin(other.address, source.address)),
      )
      .map((source) => ({
        name: source.address,
        answers: source,
        isFaulty: isGuessing(source, audit) && isOnlySlowed(source),
      })),
    ...audit.crawlers.flatMap(({ token, answers: { impostor } }) =>
      impostor && wasHeld(impostor) ? { name: `false ${token}s`, answers: impostor } : [],
    ),
  ];
}

function lapsedBots(bots: Bot[]): Block[] {
  return bots
    .filter(({ answers, isExcepted }) => !isExcepted && isLifted(answers.latest))
    .filter(({ answers, isChosen }) => (isChosen ? answers.refused >= LONG_RUN : hasLapsed(answers)))
    .slice(0, MAX_JUDGED_BOTS)
    .filter((bot) => bot.isChosen || bot.isSafeToRefuse);
}

function lapsedFinding(blocks: Block[]): AuditFinding | undefined {
  if (blocks.length === 0) return undefined;
  return {
    weight: WEIGHT.blockLapsed,
    headline: `${blocks.length === 1 ? "The block" : "The blocks"} may have stopped working for ${listSome(blocks.map(({ name }) => name))}`,
    detail: "Your server refused these requests earlier in the log, and now serves them.",
    items: blocks.map(({ name, answers, note = "" }) => `${name}: ${describeLapse(answers)}${note}.`),
    advice:
      "If you removed the rule, all is well. Otherwise check that your server still has it, and that the gate is running if you use one: while the gate is down, everybody passes. A limit also stops refusing when the load falls below it. To see what the load is now, audit only the last day, with --from.",
    steps: [],
  };
}

function describeLapse(answers: Block["answers"]): string {
  const { refused, lastRefused, lastServed } = answers;
  const before = `${pluralize(refused, "request")} refused`;
  // Other rules may go on refusing a few of a group's requests.
  if ("recent" in answers && !(secondsBetween(lastRefused, lastServed) > 0 && answers.limited === 0))
    return `${before}, but ${answers.recent.refused === 0 ? "none" : "few"} of the latest`;
  return lastRefused && lastServed
    ? `${before} until ${formatMinute(lastRefused)} UTC, but served as late as ${formatMinute(lastServed)}`
    : `${before}, but served since`;
}

function holdingFinding(
  audit: Audit,
  bots: Bot[],
  blocks: Block[],
  arePeopleRefused: boolean,
): AuditFinding | undefined {
  const meant = bots.filter((bot) => bot.isChosen || !isWelcome(bot));
  // Scripts and scanners are mostly refused for the paths that they try, which is no block on their names.
  const held = meant
    .filter(({ treatment }) => treatment === "blocked" || treatment === "limited")
    .slice(0, MAX_JUDGED_BOTS)
    .filter((bot) => bot.isChosen || bot.isSafeToRefuse || (isNotable(bot, audit) && bot.totals.posts === 0));
  const obeying = meant.filter((bot) => obeysRobots(bot, audit) && !held.includes(bot));
  const entries = [
    ...held.map((bot) => [bot.name, describeRefusals(bot)]),
    ...blocks.map(({ name, answers, note = "" }) => [name, describeBlock(answers) + note]),
    ...obeying.map(({ name, answers: { lastCrawled } }) => [
      name,
      `it read robots.txt, and asked for no page${lastCrawled ? ` after ${formatMinute(lastCrawled)} UTC` : ""}`,
    ]),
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

function describeBlock({ requests, refused, limited, lastServed, firstRefused }: Answers): string {
  if (secondsBetween(lastServed, firstRefused) >= 0)
    return `refused ever since ${formatMinute(firstRefused!)} UTC`;
  return isMostlyLimited({ refused, limited })
    ? `${formatCount(limited)} of ${pluralize(requests, "request")} met a limit, which lets the rest through`
    : `${formatCount(refused)} of ${pluralize(requests, "request")} refused`;
}
