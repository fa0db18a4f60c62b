import { Command } from "commander";
import { readBotFile } from "../adapters/node/bot/bot-file.ts";
import { buildSite, buildStandalone, serveSite } from "../site/build/build.ts";
import { checkContent } from "../site/build/check-content.ts";
import { checkDependencies } from "../site/build/dependencies.ts";
import { checkDirectoryForBuild, prepareSite } from "../site/services/prepare.ts";
import { addEnglishTexts, translationFolder } from "../site/build/translations.ts";
import { BotsealError } from "../base/errors.ts";
import { siteUrl } from "../bot/file/names.ts";
import type { BotIdentity } from "../bot/file/types.ts";
import { canonicalLanguageTag, SHIPPED_LANGUAGES } from "../locales/language.ts";
import { command, type CommonOptions } from "./command.ts";
import { print, printMessage } from "./output.ts";

export function siteCommand(): Command {
  return new Command("site")
    .description("run, build and translate the site in this folder")
    .addHelpText("after", "\nExample:\n  botseal site start")
    .enablePositionalOptions()
    .exitOverride()
    .addCommand(
      command(
        "start",
        "serve the site, building it first if it has changed",
        "botseal site start --port 3001",
      )
        .argument("[options...]", "passed on to next start, such as --port and --hostname")
        .allowUnknownOption()
        .action(start),
    )
    .addCommand(
      command("build", "build the site, if it has changed", "botseal site build --standalone")
        .option("--standalone", "make .next/standalone, which runs by itself")
        .action(build),
    )
    .addCommand(
      command(
        "translate",
        "write out the English texts that a language lacks, to translate",
        "botseal site translate fr",
      )
        .argument("<language>", "a language tag, such as fr or pt-BR")
        .action(translate),
    );
}

async function start(nextArguments: string[], options: CommonOptions): Promise<void> {
  // The server checks the bot file and the keys too, but only after the build.
  const identity = await prepareSite();
  const missing = await checkSources(identity);
  const built = await buildSite(identity);
  if (options.json) {
    print(options, { url: siteUrl(identity), built, missing }, []);
    // Standard output must hold only the JSON value, so the server logs to standard error.
    console.log = console.error;
  }
  await serveSite(nextArguments);
}

async function build(options: CommonOptions & { standalone?: boolean }): Promise<void> {
  const identity = await readBotFile();
  for (const warning of await checkDirectoryForBuild()) printMessage(warning);
  const missing = await checkSources(identity);
  if (options.standalone) {
    const folder = await buildStandalone();
    print(
      options,
      { built: true, folder, missing },
      `The site is in ${folder}. Run it there with: node server.js`,
    );
  } else {
    const built = await buildSite(identity);
    print(options, { built, missing }, built ? "The site is built." : "The site's build is up to date.");
  }
}

async function checkSources(identity: BotIdentity): Promise<Record<string, string[]>> {
  await checkDependencies();
  const missing = await checkContent(identity);
  for (const [language, texts] of Object.entries(missing)) {
    printMessage(
      `These texts show in English, because ${translationFolder(language)} lacks them, or has other {placeholders} in them:`,
      ...texts.map((text) => `  ${text}`),
      `To add the English of those that it lacks, run: npx botseal site translate ${language}`,
    );
  }
  return missing;
}

async function translate(input: string, options: CommonOptions): Promise<void> {
  const language = canonicalLanguageTag(input);
  if (!language)
    throw new BotsealError(
      "bad-argument",
      `${JSON.stringify(input)} is not a language tag, such as fr or pt-BR.`,
    );
  if (SHIPPED_LANGUAGES.some((shipped) => shipped === language))
    throw new BotsealError("bad-argument", `Botseal has its own texts in ${language}.`);
  const { site } = await readBotFile();
  await addEnglishTexts(language);
  const folder = translationFolder(language);
  print(options, { language, folder }, folder);
  printMessage(
    "Translate the English in that folder. Leave the names in {braces} and the <Tags> as they are, but for their titles.",
  );
  if (!site.languages.includes(language)) {
    printMessage(
      `Then add to the bot file: "site": ${JSON.stringify({ languages: [...site.languages, language] })}`,
    );
  }
}
