// Expands categories and names into bots, and builds the patterns that match those bots in a User-Agent.
import { escapeRegExp } from "../../base/text.ts";
import { AI_TRAINING_TOKEN } from "../../protocol/robots/content-signal.ts";
import { CATALOGUE } from "./catalogue.ts";
import { CATEGORIES, type Category } from "./categories.ts";
import {
  type ListedName,
  OWN_NAMES,
  packagedNames,
  ROBOTS_ONLY_NAMES,
  BOT_NAME_WORD,
} from "./listed-names.ts";
import { BROWSER_USER_AGENTS, isGenericWord, isOrdinaryWord } from "./ordinary-words.ts";
import { identifyName, createBotIndex } from "./bot-index.ts";

export interface NamedBot {
  name: string;
  category: Category;
  /** The text to look for in a User-Agent. It is undefined for a name that exists only in robots.txt. */
  token?: string | undefined;
  /** The token counts only at the start of a User-Agent, or after "compatible;". */
  onlyAtStart?: boolean | undefined;
  /** The name that its requests are identified as, if different. For Googlebot-Image it is Googlebot. */
  parent?: string | undefined;
  /** The name is in no list, so it may be misspelt. */
  unlisted?: boolean;
}

export interface UserAgentToken {
  token: string;
  /** Matches the token as a whole name, when letter case is ignored. PCRE, RE2 and JavaScript read it alike. */
  pattern: string;
}

export interface BlockList {
  bots: NamedBot[];
  /** A server refuses a User-Agent that matches one of these and none of `exempt`. */
  userAgents: UserAgentToken[];
  /** Bots that are not blocked but whose User-Agents contain a blocked name, as SentiBot's contains Googlebot. */
  exempt: UserAgentToken[];
}

const botIndex = createBotIndex(CATALOGUE, []);
const lower = (text: string): string => text.toLowerCase();
const wordsOf = (text: string): string[] => lower(text).match(/\w+/g) ?? [];

/** A User-Agent, and the bot that sends it. */
type UserAgentSample = [userAgent: string, sender: NamedBot | undefined];

let cachedLists: { bots: Map<string, NamedBot>; samplesByWord: Map<string, UserAgentSample[]> } | undefined;

/** Every listed bot, by its name in lower case. */
export function knownBots(): ReadonlyMap<string, NamedBot> {
  return (cachedLists ??= buildLists()).bots;
}

function buildLists(): NonNullable<typeof cachedLists> {
  const { names, examples } = packagedNames();
  const bots = new Map<string, NamedBot>();
  const robotsOnly = ROBOTS_ONLY_NAMES.map(({ name, category }) => ({ name, category }));
  const catalogued = CATALOGUE.map(({ token, name, category }) => ({ token, name, category }));
  for (const bot of [...robotsOnly, ...catalogued]) bots.set(lower(bot.name), bot);
  for (const listed of [...OWN_NAMES, ...names, ...examples.flatMap(namesInExample)]) {
    if (bots.has(lower(listed.name)) || isGenericWord(listed.name)) continue;
    const parent = bots.get(lower(identifyName(botIndex, listed.name)?.name ?? ""));
    if (!parent) bots.set(lower(listed.name), listed);
    else if (lower(listed.name).startsWith(lower(parent.name)))
      bots.set(lower(listed.name), { ...listed, category: parent.category, parent: parent.name });
  }
  const samples = examples.map((example): UserAgentSample => [example, botIndex.findByUserAgent(example)]);
  for (const bot of bots.values()) if (bot.token) samples.push([`${bot.name}/1.0`, bot]);
  const samplesByWord = new Map<string, UserAgentSample[]>();
  for (const sample of samples) {
    for (const word of new Set(wordsOf(sample[0]))) {
      if (!samplesByWord.has(word)) samplesByWord.set(word, []);
      samplesByWord.get(word)!.push(sample);
    }
  }
  return { bots, samplesByWord };
}

/**
 * Extracts names from a sample User-Agent, because crawler-user-agents lists some bots only by URL (such as Yandex's)
 * and others only as part of a family.
 */
function namesInExample(example: string): ListedName[] {
  const claim = botIndex.findByUserAgent(example);
  if (!claim) return [];
  const { name, category } = claim;
  const token = BOT_NAME_WORD.test(name) ? name : `${name}/`;
  const found = example.includes(token)
    ? [{ token, name, category, onlyAtStart: token !== name && example.startsWith(token) }]
    : [];
  const suffix = /^(-[a-z]+)+(?=[/;)]|$)/i.exec(example.split(name)[1] ?? "")?.[0];
  return suffix && identifyName(botIndex, name + suffix)?.name === name
    ? [...found, { token: name + suffix, name: name + suffix, category }]
    : found;
}

/** Looks up a name that a user entered. Returns undefined if it is not a bot's name, or would also block browsers. */
export function resolveBotName(name: string): NamedBot | undefined {
  const known = knownBots().get(lower(name));
  if (known) return known;
  const isName = /^\w[\w .-]{2,63}$/.test(name) && !isGenericWord(name) && lower(name) !== AI_TRAINING_TOKEN;
  const claim = isName ? identifyName(botIndex, name) : undefined;
  if (!claim) return undefined;
  // "Chef Client" is one name, but "GPTBot CCBot" and "seo scanner" are two entries with the comma missing.
  const hasSpace = name.includes(" ");
  if (hasSpace && (claim.name !== name || CATEGORIES.some((each) => lower(name).startsWith(`${each} `))))
    return undefined;
  const parent = knownBots().get(lower(claim.name))?.name;
  const onlyAtStart = hasSpace && !BOT_NAME_WORD.test(name);
  const bot = { name, token: name, category: claim.category, parent, onlyAtStart, unlisted: true };
  const pattern = new RegExp(userAgentToken(bot).pattern, "i");
  return BROWSER_USER_AGENTS.some((browser) => pattern.test(browser)) ? undefined : bot;
}

/** The lower-case entries that select this bot, most specific first: its name, its parent's name, its category. */
export function selectorsOf({ name, parent, category, unlisted }: NamedBot): string[] {
  return [name, ...(parent ? [parent] : []), ...(unlisted && !parent ? [] : [category])].map(lower);
}

/** Each entry is a category or a name that `resolveBotName` accepts. For each bot, the most specific entry wins. */
export function blockList(block: readonly string[], except: readonly string[] = []): BlockList {
  const blockedBySelector = new Map([
    ...except.map((each) => [lower(each), false] as const),
    ...block.map((each) => [lower(each), true] as const),
  ]);
  const shouldBlock = (bot: NamedBot): boolean =>
    blockedBySelector.get(selectorsOf(bot).find((key) => blockedBySelector.has(key)) ?? "") ?? false;
  const resolveNames = (entries: readonly string[]): NamedBot[] =>
    entries.flatMap((entry) =>
      CATEGORIES.some((each) => each === lower(entry)) ? [] : (resolveBotName(entry) ?? []),
    );

  const bots = [...knownBots().values(), ...resolveNames(block).filter(({ unlisted }) => unlisted)].filter(
    shouldBlock,
  );
  // A blocked parent's pattern already matches the longer forms of its name.
  const userAgents = bots
    .filter(({ token, parent }) => token && !(parent && shouldBlock(resolveBotName(parent)!)))
    .map(userAgentToken);

  const matchedBots = userAgents.flatMap(({ token, pattern }) => {
    const regex = new RegExp(pattern, "i");
    const samples = cachedLists!.samplesByWord.get(wordsOf(token)[0]!) ?? [];
    return samples.flatMap(([userAgent, sender]) => (sender && regex.test(userAgent) ? sender : []));
  });
  const wronglyMatched = [...matchedBots, ...resolveNames(except).filter(({ parent }) => parent)]
    .filter((bot) => !shouldBlock(bot))
    .map(({ name }) => name);
  // Googlebot-Image is identified as Googlebot, so exempting Googlebot would unblock it.
  const parents = resolveNames(block).map(({ parent }) => parent);
  const exempt = [...new Set(wronglyMatched)].filter((name) => !parents.includes(name));
  return { bots, userAgents, exempt: exempt.map((token) => ({ token, pattern: patternOf(token) })) };
}

function userAgentToken({ name, token = name, onlyAtStart, unlisted }: NamedBot): UserAgentToken {
  // A dictionary word counts as a name only when a version follows it.
  const text = isOrdinaryWord(name) ? `${name}/` : token;
  return { token: text, pattern: patternOf(text, onlyAtStart, unlisted) };
}

/**
 * A listed name also matches its longer forms, such as SemrushBot-SA, since they are identified as that name. An
 * unlisted name does not.
 */
function patternOf(token: string, onlyAtStart = false, unlisted = false): string {
  const start = onlyAtStart ? "(?:^|compatible; )" : "(?:^|[^\\w./@-])";
  const end = unlisted ? "(?:[^\\w.@-]|-v?\\d|$)" : "\\b";
  return start + escapeRegExp(token) + (/\w$/.test(token) ? end : "");
}
