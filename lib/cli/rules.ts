import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { MEBIBYTE } from "../adapters/node/files.ts";
import { parseSettings } from "../adapters/node/settings.ts";
import { BotsealError } from "../base/errors.ts";
import { WORDS } from "../locales/words.ts";
import { toByteString } from "../protocol/robots/path.ts";
import {
  isCoveredBy,
  lower,
  restrictionsOf,
  withBlockList,
  withMoreBlocked,
} from "../tools/blocking/choice.ts";
import { withServerChoice } from "../tools/blocking/earlier-rules.ts";
import { editRobots } from "../tools/blocking/editor.ts";
import {
  type EnforcementOutput,
  type Enforcer,
  ENFORCERS,
  outputFor,
} from "../tools/blocking/enforcement.ts";
import { BlockingError } from "../tools/blocking/error.ts";
import { givenFile, shownText } from "../tools/blocking/existing-file.ts";
import { isAddress, isCategory, parseExceptions, parseBlockList } from "../tools/blocking/input.ts";
import { botsIn, choiceNotes, fileNotes, robotsOnlyNotes, sideEffectNotes } from "../tools/blocking/notes.ts";
import {
  isWithin,
  TAKEN_BACK_COMMENT,
  takenBackIn,
  takenBackList,
  withTakenBack,
} from "../tools/blocking/taken-back.ts";
import { resolveBotName } from "../verify/crawlers/block-list.ts";
import { CATEGORIES } from "../verify/crawlers/categories.ts";
import { compilePolicy, type Policy } from "../verify/gate/policy.ts";
import { collect, command, type CommonOptions, inputName, readInput, readTextInput } from "./command.ts";
import { print, printMessage } from "./output.ts";

interface RulesOptions extends CommonOptions {
  block?: string[];
  except?: string[];
  for: "robots" | Enforcer;
  robots?: string;
  keep?: string | true;
}

type ListArguments = { bots: string[]; networks: string[]; except: string[] };

const words = WORDS.en;
/** Rules that are added to a whole configuration, a policy or a robots.txt would land outside the site's block. */
const BLOCK_START =
  /^\s*(server\s*\{|<VirtualHost|user-agent:|\{)|^(?![@#\s]|handle\b|route\b|if\b|location\b).*\{\s*$/im;

export function rulesCommand(): Command {
  return command(
    "rules",
    "print the rules that refuse some kinds of bot, some names or some addresses",
    "botseal rules --block ai-training,AhrefsBot --except CCBot --for robots --robots robots.txt > robots.new.txt",
  )
    .option(
      "--block <list>",
      `categories, names, addresses and networks, with commas, or none (default: the choice that --robots remembers). The categories: ${CATEGORIES.join(", ")}`,
      collect,
    )
    .option(
      "--except <list>",
      "names to leave out of --block, with commas. With --keep: names, categories and addresses to take back",
      collect,
    )
    .addOption(
      new Option("--for <target>", "where the rules go")
        .choices(["robots", ...ENFORCERS])
        .makeOptionMandatory(),
    )
    .option(
      "--robots <file>",
      "your robots.txt (- is standard input), to merge the rules into, or for a server's rules to keep the choice made in it",
    )
    .option(
      "--keep [file]",
      "add to the choice that --robots remembers, and take back only what --except names. With your earlier server rules or policy as the file, print that whole file with the change",
    )
    .action(run);
}

async function run(options: RulesOptions): Promise<void> {
  const { for: target, robots, keep } = options;
  const list = withErrorCode("bad-argument", () => listArguments(options));
  const earlier = await readEarlierRules(options);
  const body = robots === undefined ? new Uint8Array() : await readInput(robots, MEBIBYTE);
  if (robots !== undefined && body.length === 0) printMessage(emptyFileNote(robots));

  const inRobots = takenBackIn(toByteString(body));
  const inRules =
    target === "policy"
      ? ((JSON.parse(earlier || "{}") as Policy).takenBack ?? [])
      : takenBackIn(earlier ?? "");
  const takenBack = keep ? takenBackList([...inRobots, ...inRules, ...list.except]) : [];
  const namesTakenBack = takenBack.filter((each) => !isAddress(each));
  const networks = list.networks.filter(
    (network) => !takenBack.some((each) => isWithin(network, each) || isWithin(each, network)),
  );
  const skipped = [
    ...list.bots.filter((name) => isCoveredBy(name, namesTakenBack)),
    ...list.networks.filter((network) => !networks.includes(network)),
  ];
  const keepNotes = keepingNotes(options, list.except, skipped, `${earlier ?? ""}\n${toByteString(body)}`);

  const hasOnlyAddresses =
    list.bots.length === 0 && list.except.every(isAddress) && list.networks.length + list.except.length > 0;
  if (target !== "robots" && hasOnlyAddresses && !(keep && robots)) {
    const { texts, notes } = outputFor(target, { networks, earlier, takenBack }, words);
    if (earlier === undefined)
      notes.push(
        `These rules hold only addresses, so keep your rules for bots too. To print those: botseal rules --for ${target} --robots FILE`,
      );
    return printRules(options, list, { texts, notes: [...notes, ...keepNotes] }, []);
  }

  const edit = withErrorCode("file-unreadable", () =>
    editRobots(givenFile(body), (choice) => {
      if (keep) return withMoreBlocked(withServerChoice(choice, earlier ?? ""), list.bots, namesTakenBack);
      return options.block ? withBlockList(choice, list.bots, list.except) : choice;
    }),
  );
  // robots.txt is public, so it lists no address.
  const file = withTakenBack(toByteString(edit.bytes), keep || options.block ? namesTakenBack : inRobots);
  const bytes = Buffer.from(file, "latin1");
  if (!options.block && takenBack.length === 0 && edit.earlierChoice.size === 0 && edit.choice.size === 0)
    throw new BotsealError("bad-argument", "There is no choice to write rules for.", {
      hint: "Give --block, or --robots with a file that Botseal has written into.",
    });
  const restrictions = restrictionsOf(edit.choice);

  const output =
    target === "robots"
      ? { texts: [shownText(bytes)], notes: [] as string[] }
      : outputFor(target, { bots: restrictions, networks, earlier, takenBack }, words);
  const { notes } = output;
  if (target === "robots") {
    notes.push(
      robots === undefined
        ? "Save this as /robots.txt. If your site has one already, give it with --robots to have the two merged."
        : words.builder.whereToSave,
    );
    notes.push(...sideEffectNotes(edit, words), ...fileNotes(edit, words));
    if (networks.length > 0) notes.push(words.kinds.notInFile);
  } else {
    if (robots === undefined)
      notes.push(
        "If you blocked paths in the robots.txt tool, add --robots FILE, so that these rules keep them.",
      );
    if (target !== "policy" && restrictions.some(({ seconds }) => seconds))
      notes.push("These rules leave out your delays. The robots.txt tool gives nginx a rule for them.");
    notes.push(...robotsOnlyNotes(restrictions, words));
  }
  const except = keep ? list.except.filter((name) => edit.choice.has(lower(name))) : list.except;
  notes.push(...choiceNotes(edit, restrictions, { except }, words), ...keepNotes);
  if (!keep && options.block && list.bots.length === 0 && edit.choice.size > 0) {
    const kept = [...edit.choice.values()].map(({ name }) => name).join(", ");
    notes.push(`What you chose in the robots.txt tool for ${kept} stays. Take it back in that tool.`);
  }
  if (edit.droppedNames.length > 0)
    notes.push(`The names no longer refused: ${edit.droppedNames.join(", ")}.`);
  const names = botsIn(restrictions).map(({ name }) => name);
  printRules(options, list, output, names, target === "robots" ? bytes : undefined);
}

/** `skipped` are in --block but have been taken back. `files` is the text of the earlier rules and robots.txt. */
function keepingNotes(
  { keep, for: target }: RulesOptions,
  except: string[],
  skipped: string[],
  files: string,
): string[] {
  if (target !== "robots" && target !== "cloudflare" && typeof keep !== "string")
    return [
      "If you keep other rules in the same file, do not save this over it. Give that file with --keep FILE, and they stay.",
    ];
  if (!keep) return [];
  const takenBack = takenBackList([...except, ...skipped]).filter(
    (each) => target !== "robots" || !isAddress(each),
  );
  if (takenBack.length === 0) return [];
  const unknown = takenBack.filter(
    (each) =>
      except.includes(each) &&
      (isAddress(each) || (!isCategory(each) && resolveBotName(each)?.unlisted)) &&
      !lower(files).includes(lower(each)),
  );
  const place = target === "policy" ? "“takenBack” in the policy" : `the line “${TAKEN_BACK_COMMENT}”`;
  return [
    ...(unknown.length > 0 ? [`No earlier rule names ${unknown.join(", ")}. Check the spelling.`] : []),
    `Not refused, because you have taken it back: ${takenBack.join(", ")}. No later --keep refuses it again, unless you delete it from ${place} and from any other of your files that lists it.`,
  ];
}

function emptyFileNote(file: string): string {
  return `${inputName(file)} is empty. If you sent the output to it with ">", your shell emptied it first.`;
}

/** The file that --keep names. It need not exist, so that the same command serves the first time and every later one. */
async function readEarlierRules({ keep: file, for: target }: RulesOptions): Promise<string | undefined> {
  if (typeof file !== "string") return undefined;
  const place =
    target === "policy"
      ? "give it to “botseal gate --policy”"
      : "include it first in your site's configuration";
  if (!existsSync(file)) {
    printMessage(`There is no ${file} yet. Save these rules under that name, and ${place}.`);
    return "";
  }
  const text = (await readTextInput(file, MEBIBYTE)).trim();
  if (text === "") printMessage(emptyFileNote(file));
  else if (target === "policy") compilePolicy(parseSettings(text, inputName(file)), inputName(file));
  else if (BLOCK_START.test(text))
    throw new BotsealError("file-unreadable", `${inputName(file)} holds more than rules for one site.`, {
      hint: "Give --keep the file that your configuration includes for Botseal's rules.",
    });
  printMessage(`This is ${file} with your change. Save it in that file's place, and reload.`);
  return text;
}

function printRules(
  options: RulesOptions,
  { bots, networks, except }: ListArguments,
  { texts, notes }: EnforcementOutput,
  names: string[],
  exactBytes?: Uint8Array,
): void {
  const text = texts.join("\n");
  if (options.json && options.for !== "policy") {
    const expressions = options.for === "cloudflare" ? texts.map((each) => each.trim()) : undefined;
    print(
      options,
      { for: options.for, block: [...bots, ...networks], except, names, text, expressions, notes },
      [],
    );
  } else {
    // `print` would replace a file's carriage returns.
    process.stdout.write(exactBytes ?? text);
  }
  if (names.length > 0) printMessage(`The names in this choice: ${names.join(", ")}.`);
  printMessage(...notes);
}

function withErrorCode<Value>(code: "bad-argument" | "file-unreadable", attempt: () => Value): Value {
  try {
    return attempt();
  } catch (error) {
    throw error instanceof BlockingError ? new BotsealError(code, error.inWords(words)) : error;
  }
}

function listArguments(options: RulesOptions): ListArguments {
  const badArgument = (message: string, hint: string): BotsealError =>
    new BotsealError("bad-argument", message, { hint });
  const text = options.block?.join(",");
  const exceptText = options.except?.join(",") ?? "";
  const except = options.keep
    ? Object.values(parseBlockList(exceptText)).flat()
    : parseExceptions(exceptText);
  if (text === undefined && except.length > 0 && !options.keep)
    throw badArgument(
      "--except leaves names out of --block.",
      "Give --block too. To take back an earlier block, give --keep.",
    );
  const takesFile = options.for !== "robots" && options.for !== "cloudflare";
  if (typeof options.keep === "string" && !takesFile)
    throw badArgument(`--keep takes no file with --for ${options.for}.`, "Write --keep --robots FILE.");
  if (options.keep === true && options.robots === undefined)
    throw badArgument(
      "--keep has no earlier choice to keep.",
      "Give your robots.txt with --robots, or your earlier rules with --keep FILE.",
    );
  if (options.keep && text?.trim().toLowerCase() === "none")
    throw badArgument(
      "--block none takes back the whole choice, so it cannot go with --keep.",
      "To take back a part of it, write --keep with --except NAME.",
    );
  if (text === undefined || text.trim().toLowerCase() === "none") return { bots: [], networks: [], except };
  const { bots, networks } = parseBlockList(text);
  if (bots.length === 0 && networks.length === 0)
    throw badArgument("--block names nobody.", "To take earlier rules back, write --block none.");
  if (bots.length === 0 && except.length > 0 && !options.keep)
    throw badArgument(
      "--except leaves names out of --block, which has only addresses.",
      "Add a category or a name.",
    );
  if (options.for === "robots" && bots.length === 0)
    throw badArgument(
      "robots.txt cannot refuse an address.",
      "Write the rules for your server, as with --for nginx.",
    );
  return { bots, networks, except };
}
