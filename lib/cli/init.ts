import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { requireEmptyFolder, writeSite } from "../site/build/new-site.ts";
import { BotsealError } from "../base/errors.ts";
import { parseBotFile } from "../bot/file/parse.ts";
import { botFileSchema } from "../bot/file/schema.ts";
import { command, type CommonOptions } from "./command.ts";
import { print, printMessage } from "./output.ts";

const QUESTIONS = {
  token: "The bot's name, such as ExampleBot: ",
  origin: "Where the site will be, such as https://bot.example (http://localhost:3000 to try it out): ",
  contact: "An email address or a URL for site owners: ",
  operator: "Who runs the bot, such as Example Ltd (Enter to skip): ",
  about: "Why it visits and what happens to the data, in a sentence or two of English (Enter to skip): ",
};

type InitField = keyof typeof QUESTIONS;
type InitAnswers = Partial<Record<InitField, string>>;

const REQUIRED_FIELDS = ["token", "origin", "contact"] as const;
const OPTIONAL_FIELDS = ["operator", "about"] as const;

export function initCommand(): Command {
  return command(
    "init",
    "make a site of your own, with its bot file and key",
    "botseal init my-bot --token MyBot --origin https://bot.example --contact crawler@example.com",
  )
    .argument("<dir>", "a new or empty folder")
    .option("--token <token>", "the bot's name")
    .option("--origin <origin>", "where the site will be served")
    .option("--contact <contact>", "an email address or a URL for site owners")
    .option("--operator <name>", "who runs the bot")
    .option("--about <text>", "why it visits and what happens to the data, in English")
    .action(run);
}

async function run(dir: string, options: CommonOptions & InitAnswers): Promise<void> {
  const folder = resolve(dir);
  await requireEmptyFolder(folder);
  const answers = await promptForMissing(options);
  const { token, version, origin, contact, operator, about } = parseBotFile(
    {
      version: "1.0.0",
      token: answers.token,
      origin: answers.origin,
      contact: answers.contact,
      operator: answers.operator?.trim() || undefined,
      about: answers.about?.trim() ? { en: answers.about } : {},
    },
    "What you gave",
  );
  const keyId = await writeSite(folder, {
    token,
    version,
    origin,
    contact,
    operator,
    about,
  });
  print(options, { folder, keyId }, folder);
  printMessage(
    `${token} has its site, and its key in .botseal/keys.json. Back that file up: git ignores it.`,
    "Only the crawler needs the key. The site is deployed with content/directory.json, which holds no secret.",
  );
  if (!operator || !about.en)
    printMessage(
      'The page opens with who runs the bot and why: set "operator" and "about" in content/bot.json.',
    );
  printMessage("Next, in that folder, run: npm install && npm start");
}

async function promptForMissing(given: InitAnswers): Promise<InitAnswers> {
  const answers = { ...given };
  const isMissing = (field: InitField): boolean => given[field] === undefined;
  // Do not prompt a script that has given all the required options.
  if (!process.stdin.isTTY && !REQUIRED_FIELDS.some(isMissing)) return answers;

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // One iterator for all questions, so that answers which are piped in at once are not lost.
  const lines = terminal[Symbol.asyncIterator]();
  async function ask(field: InitField): Promise<string | undefined> {
    terminal.setPrompt(QUESTIONS[field]);
    if (process.stdin.isTTY) terminal.prompt();
    const { done, value } = await lines.next();
    // A pipe may end before the optional questions. In a terminal, only Ctrl+C or Ctrl+D ends the input.
    if (done && process.stdin.isTTY) throw new BotsealError("bad-argument", "Stopped. Nothing was written.");
    return value;
  }

  try {
    for (const field of REQUIRED_FIELDS.filter(isMissing)) answers[field] = await askUntilValid(field, ask);
    for (const field of OPTIONAL_FIELDS.filter(isMissing)) answers[field] = await ask(field);
    return answers;
  } finally {
    terminal.close();
  }
}

async function askUntilValid(
  field: (typeof REQUIRED_FIELDS)[number],
  ask: (field: InitField) => Promise<string | undefined>,
): Promise<string> {
  for (;;) {
    const answer = await ask(field);
    if (answer === undefined)
      throw new BotsealError("bad-argument", `The ${field} is missing.`, {
        hint: `Give it with --${field}.`,
      });
    const { error } = botFileSchema.shape[field].safeParse(answer);
    if (!error || !process.stdin.isTTY) return answer;
    printMessage(error.issues[0]!.message);
  }
}
