import { Command } from "commander";
import { readBotFile } from "../adapters/node/bot/bot-file.ts";
import { buildSite, buildStandalone, serveSite } from "../site/build/build.ts";
import { checkDirectoryForBuild, prepareSite } from "../site/services/prepare.ts";
import { translationFolder } from "../site/build/outdated.ts";
import { updateTranslation } from "../site/build/translations.ts";
import { BotsealError } from "../base/errors.ts";
import { siteUrl } from "../bot/file/names.ts";
import { canonicalLanguageTag, SHIPPED_LANGUAGES } from "../locales/language.ts";
import { command, type CommonOptions } from "./command.ts";
import { print, printMessage } from "./output.ts";
import { siteExportCommand } from "./site-export.ts";
import { checkSources } from "./site-sources.ts";

export function siteCommand(): Command {
  return new Command("site")
    .description("run, build, export and translate the site in this folder")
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
    .addCommand(siteExportCommand())
    .addCommand(
      command(
        "translate",
        "write out the English texts that a language lacks, and show those that have changed",
        "botseal site translate fr",
      )
        .argument("<language>", "a language tag, such as fr or pt-BR")
        .option(
          "--revised [texts...]",
          "record that these outdated texts, or all of them, now match the English",
        )
        .action(translate),
    );
}

async function start(nextArguments: string[], options: CommonOptions): Promise<void> {
  // The server checks the bot file and the keys too, but only after the build.
  const identity = await prepareSite();
  const untranslated = await checkSources(identity);
  const built = await buildSite(identity);
  if (options.json) {
    print(options, { url: siteUrl(identity), built, ...untranslated }, []);
    // Standard output must hold only the JSON value, so the server logs to standard error.
    console.log = console.error;
  }
  await serveSite(nextArguments);
}

async function build(options: CommonOptions & { standalone?: boolean }): Promise<void> {
  const identity = await readBotFile();
  for (const warning of await checkDirectoryForBuild()) printMessage(warning);
  const untranslated = await checkSources(identity);
  if (options.standalone) {
    const folder = await buildStandalone();
    print(
      options,
      { built: true, folder, ...untranslated },
      `The site is in ${folder}. Run it there with: node server.js`,
    );
  } else {
    const built = await buildSite(identity);
    print(
      options,
      { built, ...untranslated },
      built ? "The site is built." : "The site's build is up to date.",
    );
  }
}

async function translate(
  input: string,
  options: CommonOptions & { revised?: true | string[] },
): Promise<void> {
  const language = canonicalLanguageTag(input);
  if (!language)
    throw new BotsealError(
      "bad-argument",
      `${JSON.stringify(input)} is not a language tag, such as fr or pt-BR.`,
    );
  if (SHIPPED_LANGUAGES.some((shipped) => shipped === language))
    throw new BotsealError("bad-argument", `Botseal has its own texts in ${language}.`);
  const { site } = await readBotFile();
  const outdated = await updateTranslation(language, options.revised);
  const folder = translationFolder(language);
  print(options, { language, folder, outdated: Object.fromEntries(outdated) }, folder);
  for (const [name, text] of outdated)
    printMessage("", `=== ${name} ===`, typeof text === "string" ? text.trim() : JSON.stringify(text), "");
  if (options.revised) printMessage("Recorded that your revised translations match today's English.");
  else
    printMessage(
      "Translate the English in that folder. Leave the names in {braces} and the <Tags> as they are, but for their titles.",
    );
  if (outdated.size > 0) {
    printMessage(
      "The English of the texts above has changed since you translated them, so the site shows the English.",
      `Revise your translations, and then run: npx botseal site translate ${language} --revised`,
    );
  }
  if (!site.languages.includes(language)) {
    printMessage(
      `Then add to the bot file: "site": ${JSON.stringify({ languages: [...site.languages, language] })}`,
    );
  }
}
