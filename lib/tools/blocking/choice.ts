// What an owner has chosen: which bots, which paths, what delay, with what exceptions. Every output is written from this.
import { DAY } from "../../base/time.ts";
import { blockList, type BlockList, resolveBotName, selectorsOf } from "../../verify/crawlers/block-list.ts";
import { isCategory } from "./input.ts";

export interface BotSetting {
  /** `block` is for the whole site. `except` leaves a name out of its category, and `allow` also lifts the owner's blocks. */
  access?: "block" | "allow" | "except" | undefined;
  /** The paths to block, as the values of Disallow rules. */
  paths: readonly string[];
  /** The delay between requests. */
  seconds?: number | undefined;
}

/** `name` is a category's or a bot's. */
export type ChoiceEntry = BotSetting & { name: string };
/** The keys are the entries' names in lower case. */
export type BlockingChoice = ReadonlyMap<string, ChoiceEntry>;
/** One block, set of paths or delay, and the bots that it applies to. `chosen` and `except` are names of entries. */
export type Restriction = BotSetting & BlockList & { chosen: string[]; except: string[] };

export const lower = (text: string): string => text.toLowerCase();
export const isDelay = (seconds: number): boolean =>
  Number.isInteger(seconds) && seconds >= 1 && seconds <= DAY;
export const isExempt = ({ access }: BotSetting): boolean => access === "allow" || access === "except";
export const isRestricted = ({ access, paths, seconds }: BotSetting): boolean =>
  access === "block" || paths.length > 0 || seconds !== undefined;

/** The keys of the entries that can apply to a name, from the narrowest. */
function keysFor(name: string): string[] {
  if (isCategory(name)) return [name];
  const bot = resolveBotName(name);
  return bot ? selectorsOf(bot) : [];
}

export const isCoveredBy = (name: string, names: string[]): boolean =>
  names.some((each) => keysFor(name).includes(lower(each)));

/** Adds to what was chosen before. Letting a category in also lifts the earlier blocks of its members. */
export function withChange(
  choice: BlockingChoice,
  names: string[],
  change: Partial<BotSetting>,
): BlockingChoice {
  const next = new Map(choice);
  for (const [key, entry] of choice)
    if (change.access === "allow" && isCoveredBy(entry.name, names))
      next.set(key, { ...entry, access: undefined, paths: [] });
  for (const name of names) {
    const old = next.get(lower(name));
    next.set(lower(name), {
      name,
      access: change.access ?? old?.access,
      paths: [...new Set([...(old?.paths ?? []), ...(change.paths ?? [])])],
      seconds: change.seconds ?? old?.seconds,
    });
  }
  return next;
}

/** Replaces the list of bots that are refused the whole site, and the exceptions among them. All else stays. */
export function withBlockList(
  choice: BlockingChoice,
  block: string[],
  except: string[] = [],
): BlockingChoice {
  const next = new Map(choice);
  for (const [key, entry] of choice)
    if (entry.access === "block" || isCoveredBy(entry.name, block))
      next.set(key, { ...entry, access: undefined });
  return withExceptions(withChange(next, block, { access: "block" }), except, choice);
}

/** Adds to the bots that are refused the whole site. The names and categories in `takenBack` are let in, whenever they were chosen. */
export function withMoreBlocked(
  choice: BlockingChoice,
  block: string[],
  takenBack: string[],
): BlockingChoice {
  const next = new Map(withChange(choice, block, { access: "block" }));
  for (const [key, entry] of next)
    if (entry.access === "block" && isCoveredBy(entry.name, takenBack))
      next.set(key, { ...entry, access: undefined });
  const names = takenBack.filter((name) => !isCategory(name));
  return withExceptions(next, names, choice);
}

/** Leaves names out of one change. They keep the other paths and any other delay that the `earlier` choice gave them. */
export function withExceptions(
  choice: BlockingChoice,
  names: string[],
  earlier: BlockingChoice,
  change: BotSetting = { paths: [] },
): BlockingChoice {
  return names.reduce((next, name) => {
    const { paths, seconds } = mergeEntries(earlier, keysFor(name));
    return withChange(next, [name], {
      access: earlier.get(lower(name))?.access === "allow" ? "allow" : "except",
      paths: paths.filter((path) => !change.paths.includes(path)),
      seconds: seconds === change.seconds ? undefined : seconds,
    });
  }, choice);
}

/** Drops what has no effect, so that a choice which was undone leaves no trace. The categories come first. */
export function normalized(choice: BlockingChoice, liftsBlock: (key: string) => boolean): BlockingChoice {
  const restricts = (name = ""): boolean => isRestricted(choice.get(lower(name)) ?? { paths: [] });
  const keys = [...choice.keys()].sort();
  const result = new Map<string, ChoiceEntry>();
  for (const key of [...keys.filter(isCategory), ...keys.filter((each) => !isCategory(each))]) {
    const entry = { ...choice.get(key)! };
    const bot = isCategory(key) ? undefined : resolveBotName(entry.name);
    if (entry.access === "allow" && !liftsBlock(key)) entry.access = "except";
    if (entry.access === "except" && !restricts(bot?.parent) && !restricts(bot?.category))
      entry.access = undefined;
    if (entry.access || isRestricted(entry)) result.set(key, entry);
  }
  return result;
}

/** What the entries for a bot, its family and its category add up to. An exception hides the wider entries. */
function mergeEntries(choice: BlockingChoice, selectors: string[]): BotSetting {
  const entries = selectors.flatMap((key) => choice.get(key) ?? []);
  const exception = entries.findIndex(isExempt);
  const applying = exception < 0 ? entries : entries.slice(0, exception + 1);
  const access = applying.find((entry) => entry.access)?.access;
  const seconds = applying.find((entry) => entry.seconds)?.seconds;
  return { access, paths: [...new Set(applying.flatMap(({ paths }) => paths))], seconds };
}

export function settingFor(choice: BlockingChoice, selectors: string[]): BotSetting {
  const setting = mergeEntries(choice, selectors);
  return setting.access === "block" ? { access: "block", paths: [] } : setting;
}

export function refusesSite(choice: BlockingChoice, name: string): boolean {
  return settingFor(choice, keysFor(name)).access === "block";
}

/** The choice as a server needs it: who is refused the whole site, who each set of paths, and who gets each delay. */
export function restrictionsOf(choice: BlockingChoice): Restriction[] {
  const bySetting = new Map<string, { setting: BotSetting; chosen: string[] }>();
  function add(name: string, setting: BotSetting): void {
    const key = JSON.stringify(setting);
    if (!bySetting.has(key)) bySetting.set(key, { setting, chosen: [] });
    bySetting.get(key)!.chosen.push(name);
  }
  for (const { name, access, paths, seconds } of choice.values()) {
    if (access === "block") add(name, { access, paths: [] });
    else {
      if (paths.length > 0) add(name, { paths });
      if (seconds) add(name, { paths: [], seconds });
    }
  }
  return [...bySetting.values()].map(({ setting, chosen }) => {
    const except = [...choice.values()]
      // A name's own delay replaces its category's.
      .filter((entry) => isExempt(entry) || (setting.seconds && entry.seconds))
      .map(({ name }) => name)
      .filter((name) => !chosen.includes(name));
    return { ...setting, chosen, except, ...blockList(chosen, except) };
  });
}
