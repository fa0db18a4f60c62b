// The files of a language that the operator adds, in content/translations/LANG.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BotsealError } from "../../base/errors.ts";
import { MESSAGES_FILE, messageName } from "../../locales/text-names.ts";
import { missingTranslationKeys, withEnglishAdded } from "../../locales/translate.ts";
import { readText } from "../../adapters/node/files.ts";
import { digestOf, outdatedIn, readOriginals, translationFolder, writeOriginals } from "./outdated.ts";
import { findFiles } from "./own-package.ts";
import { ENGLISH_FOLDER, englishTexts, partsOf, readMessages, type Texts, translatedTexts } from "./texts.ts";

/** Lists the texts that a translation lacks, each as its file and its name in that file. */
export async function missingTexts(language: string): Promise<string[]> {
  const folder = translationFolder(language);
  const messages = await readMessages(folder);
  const missing =
    messages === undefined ? [MESSAGES_FILE] : missingTranslationKeys(messages).map(messageName);
  const translated = await translatedTexts(folder);
  for (const file of await findFiles(ENGLISH_FOLDER, ["*.mdx"])) {
    const names = [...partsOf(file, await readEnglish(file)).keys()];
    missing.push(
      ...(existsSync(join(folder, file)) ? names.filter((name) => !translated.has(name)) : [file]),
    );
  }
  return missing;
}

/**
 * Adds the English of every text that the translation lacks, and renews the English that was never translated. It
 * changes nothing that the operator wrote. Returns the new English of the texts that are outdated and not `revised`.
 */
export async function updateTranslation(language: string, revised: true | string[] = []): Promise<Texts> {
  const folder = translationFolder(language);
  const [english, translated, originals] = await Promise.all([
    englishTexts(),
    translatedTexts(folder),
    readOriginals(folder),
  ]);
  const changed = await outdatedIn(folder, english);
  const untranslated = new Set(changed.filter((name) => digestOf(translated.get(name)) === originals[name]));
  const outdated = withoutRevised(
    changed.filter((name) => !untranslated.has(name)),
    revised,
  );

  const messages = withEnglishAdded(await readMessages(folder), (key) => untranslated.has(messageName(key)));
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, MESSAGES_FILE), `${JSON.stringify(messages, null, 2)}\n`);
  for (const file of await findFiles(ENGLISH_FOLDER, ["*.mdx"])) {
    const [path, original] = [join(folder, file), await readEnglish(file)];
    let source = existsSync(path) ? await readText(path, "The translation") : original;
    const present = partsOf(file, source);
    for (const [name, text] of partsOf(file, original)) {
      if (!present.has(name)) source = `${source.trimEnd()}\n\n${text}\n`;
      else if (untranslated.has(name)) source = source.replace(present.get(name)!, () => text);
    }
    await writeFile(path, source);
  }
  await writeOriginals(folder, english, outdated);
  return new Map(outdated.map((name) => [name, english.get(name)]));
}

/** A text is revised by its section's id, its message's key, or its file's name. */
function withoutRevised(outdated: string[], revised: true | string[]): string[] {
  if (revised === true) return [];
  const matches = (name: string, word: string): boolean => name.split(/[:" ]+/).includes(word);
  const unknown = revised.find((word) => !outdated.some((name) => matches(name, word)));
  if (unknown)
    throw new BotsealError("bad-argument", `No outdated text is called ${JSON.stringify(unknown)}.`);
  return outdated.filter((name) => !revised.some((word) => matches(name, word)));
}

const readEnglish = (file: string): Promise<string> => readText(join(ENGLISH_FOLDER, file), "The text");
