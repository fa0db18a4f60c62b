import { existsSync } from "node:fs";
import { join } from "node:path";
import { BotsealError } from "../../base/errors.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { canonicalLanguageTag, nearestLanguage, SHIPPED_LANGUAGES } from "../../locales/language.ts";
import { readText } from "../../adapters/node/files.ts";
import { findFiles } from "./own-package.ts";
import { translationFolder } from "./outdated.ts";
import { ENGLISH_FOLDER } from "./texts.ts";
import { missingTexts } from "./translations.ts";

/**
 * Rejects if one of the operator's files would silently not be shown. Returns the texts that each added language lacks.
 */
export async function checkContent({ site }: BotIdentity): Promise<Record<string, string[]>> {
  if (site.logo && !existsSync(join("public", site.logo))) {
    throw new BotsealError("file-missing", `The logo ${join("public", site.logo)} does not exist.`, {
      hint: 'Put the picture there, or correct "logo" in the bot file.',
    });
  }
  for (const file of await findFiles(".", ["content/own/**/*.{md,mdx,markdown,txt,MD,MDX}", "!**/.*"]))
    await checkCustomSection(file);

  const missing: Record<string, string[]> = {};
  for (const language of site.languages.filter((tag) => !SHIPPED_LANGUAGES.some((each) => each === tag))) {
    requireTranslation(language);
    const texts = await missingTexts(language);
    if (texts.length > 0) missing[language] = texts;
  }
  return missing;
}

async function checkCustomSection(file: string): Promise<void> {
  const [, folder = ""] = /^content\/own\/([^/]+)\/[^/]+\.mdx$/.exec(file) ?? [];
  if (!canonicalLanguageTag(folder)) {
    throw new BotsealError("file-unreadable", `${file} would not be shown.`, {
      hint: "A section is an .mdx file in its language's folder, such as content/own/en/privacy.mdx.",
    });
  }
  const text = await readText(file, "The section");
  if (/^\s*(---|\+\+\+)\s/.test(text)) {
    throw new BotsealError(
      "file-unreadable",
      `${file} begins with front matter, which Botseal does not read.`,
      {
        hint: "Put the title in its place, as a heading. A number before the file's name sets the order: 1-selling.mdx.",
      },
    );
  }
  if (!/^\s*#{1,2}[ \t]+\S/.test(text)) {
    throw new BotsealError("file-unreadable", `${file} does not begin with its title.`, {
      hint: "Make the first line a heading, with an ordinary space after the ##, such as: ## Do you sell the data?",
    });
  }
  const known = valueNames(await readText(join(ENGLISH_FOLDER, "verify.mdx"), "The text"));
  const unknown = valueNames(text).find((name) => !known.includes(name));
  if (unknown) {
    throw new BotsealError("file-unreadable", `${file} has props.${unknown}, and there is no such value.`, {
      hint: "Those most used are token, operator, contact, contactUrl and directoryUrl. Letter case counts.",
    });
  }
}

/** MDX would print nothing for a name that is mistyped. Code is left out, because braces are plain text there. */
function valueNames(mdx: string): string[] {
  const prose = mdx.replace(/(`+|~~~)[^]*?\1/g, (code) => (code.includes("${") ? code : ""));
  return [...prose.matchAll(/(?<!\\)\{[^{}]*/g)].flatMap(([code]) => code.match(/(?<=\bprops\.)\w+/g) ?? []);
}

function requireTranslation(language: string): void {
  if (existsSync(translationFolder(language))) return;
  const shipped = nearestLanguage(language, SHIPPED_LANGUAGES);
  const alternative = shipped ? `Write "${shipped}" in the bot file for Botseal's own texts. ` : "";
  throw new BotsealError("file-missing", `The site has no texts for the language "${language}".`, {
    hint: `${alternative}To translate them, run: npx botseal site translate ${language}`,
  });
}
