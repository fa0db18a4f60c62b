// Findings about the blocks that the log shows in force: which still hold, and which seem to have lapsed.
import { HOUR } from "../../../base/time.ts";
import { isWithin } from "../../blocking/taken-back.ts";
import { formatCount, formatMinute, pluralize } from "../../drawing/format.ts";
import { shorten } from "../text.ts";
import type { Answers, Audit, UnnamedGroup } from "../types.ts";
import { type Bot, isWelcome, MAX_JUDGED_BOTS, obeysRobots } from "./bots.ts";
import {
  type AuditFinding,
  isHeld,
  isNotable,
  listSome,
  NOTABLE_REQUESTS,
  secondsBetween,
  WEIGHT,
} from "./finding.ts";
import { isFleetLimited } from "./fleets.ts";
import { isBypassed, isGuessing, isPathHeld, pathText } from "./paths.ts";
import { refusesPeople } from "./people.ts";
import { describeRefusals } from "./refused.ts";

/** A path, a fleet, an address or a bot's impostors, which the server has been refusing. */
interface Block {
  name: string;
  answers: Answers | UnnamedGroup;
  /** Ends the sentence about it. */
  note?: string;
}

export function holdingFindings(
  audit: Audit,
  bots: Bot[],
  arePeopleRefused: boolean,
): (AuditFinding | undefined)[] {
  const blocks = blocksOf(audit);
  const holding = blocks.filter((block) => !hasLapsed(block));
  return [holdingFinding(audit, bots, holding, arePeopleRefused), lapsedFinding(blocks.filter(hasLapsed))];
}

/** One flood shows under its path, its User-Agent, its addresses and their network, and is listed once. */
function blocksOf(audit: Audit): Block[] {
  const fleets = audit.unnamed.userAgents.filter(
    (group) => isFleetLimited(group) && !isGuessing(group, audit),
  );
  const paths = audit.unnamed.paths
    .filter((path) => isNotable(path, audit) && isPathHeld(path, audit))
    .filter(({ value }) => !fleets.some(({ samplePath }) => samplePath === value));
  const sources = audit.heavyHitters
    .filter((hitter) => !hitter.proxy && hitter.assets === 0 && isNotable(hitter, audit) && isHeld(hitter))
    .filter(({ samplePath }) => !paths.some(({ value }) => value === samplePath));
  // A rule that refuses people has a finding of its own, and is not called working.
  const unlessHarmful = (block: Block, isHarmful: boolean): Block[] =>
    isHarmful && !hasLapsed(block) ? [] : [block];
  return [
    ...paths
      .filter((path) => !isBypassed(path, audit))
      .flatMap((path) => unlessHarmful({ name: pathText(path), answers: path }, refusesPeople(path, audit))),
    ...fleets.flatMap((group) => {
      const note = `, under “${shorten(group.value)}”`;
      return unlessHarmful({ name: "a fleet", answers: group, note }, group.people.refused > 0);
    }),
    ...sources
      .filter(
        (source) => !sources.some((other) => other !== source && isWithin(other.address, source.address)),
      )
      .map((source) => ({ name: source.address, answers: source })),
    ...audit.crawlers.flatMap(({ token, answers: { impostor } }) =>
      impostor && isHeld(impostor) ? { name: `false ${token}s`, answers: impostor } : [],
    ),
  ];
}

/** A few of a group's requests are others' than those for whom its rule was made. */
function hasLapsed({ answers }: Block): boolean {
  return "servedSinceRefusal" in answers
    ? answers.servedSinceRefusal >= NOTABLE_REQUESTS
    : secondsBetween(answers.lastRefused, answers.lastServed) > HOUR;
}

function lapsedFinding(blocks: Block[]): AuditFinding | undefined {
  if (blocks.length === 0) return undefined;
  const describe = ({ name, answers, note = "" }: Block): string => {
    const since =
      "servedSinceRefusal" in answers
        ? `at least ${pluralize(answers.servedSinceRefusal, "time")} since`
        : `as late as ${formatMinute(answers.lastServed!)} UTC`;
    return `${name}: last refused at ${formatMinute(answers.lastRefused!)} UTC, and served ${since}${note}.`;
  };
  return {
    weight: WEIGHT.blockLapsed,
    headline: `${blocks.length === 1 ? "The block" : "The blocks"} may have stopped working for ${listSome(blocks.map(({ name }) => name))}`,
    detail: "Your server refused these requests earlier in the log, and now serves them.",
    items: blocks.map(describe),
    advice:
      "If you removed the rule, all is well. Otherwise check that your server still has it, and that the gate is running if you use one: while the gate is down, everybody passes. A limit also stops refusing when the load falls below it. To see what the load is now, audit again with --from and the time of the last refusal.",
    steps: [],
  };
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
  const how = limited > refused / 2 ? " by a limit, which lets the rest through" : "";
  return `${formatCount(refused)} of ${pluralize(requests, "request")} refused${how}`;
}
