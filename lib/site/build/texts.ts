// Divides a language's files into the texts that are translated one by one.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as en from "../../locales/en/index.ts";
import { MESSAGES_FILE, messageName, sectionName } from "../../locales/text-names.ts";
import { messagesByKey } from "../../locales/translate.ts";
import { readText } from "../../adapters/node/files.ts";
import { parseSettings } from "../../adapters/node/settings.ts";
import { findFiles, PACKAGE_FOLDER } from "./own-package.ts";

export const ENGLISH_FOLDER = join(PACKAGE_FOLDER, "content", "en");

// Matches a <Section>, with the <If> around it if it has one.
const SECTION_PATTERN =
  /^<If [^\n]*\n<Section\s[^>]*?\bid=["']([^"']+)[^]*?<\/Section>\s*<\/If>|<Section\s[^>]*?\bid=["']([^"']+)[^]*?<\/Section>/gm;
const OPENING_PATTERN = /^[^]*?(?=<Contents|^<If [^\n]*\n<Section\s|<Section\s|(?![^]))/m;

/** A message, or the source of a part of an MDX file, by its name. */
export type Texts = Map<string, unknown>;

export async function englishTexts(): Promise<Texts> {
  return textsIn(ENGLISH_FOLDER, en);
}

export async function translatedTexts(folder: string): Promise<Texts> {
  return textsIn(folder, await readMessages(folder));
}

async function textsIn(folder: string, messages: unknown): Promise<Texts> {
  const texts: Texts = new Map([...messagesByKey(messages)].map(([key, text]) => [messageName(key), text]));
  for (const file of await findFiles(folder, ["*.mdx"])) {
    for (const [name, text] of partsOf(file, await readText(join(folder, file), "The text")))
      texts.set(name, text);
  }
  return texts;
}

/** The opening, and then each section. */
export function partsOf(file: string, source: string): Map<string, string> {
  const sections = [...source.matchAll(SECTION_PATTERN)].map(
    ([text, conditional, plain]): [string, string] => [sectionName(file, conditional ?? plain), text],
  );
  return new Map([[sectionName(file), OPENING_PATTERN.exec(source)![0]], ...sections]);
}

export async function readMessages(folder: string): Promise<unknown> {
  return readSettingsIfExists(join(folder, MESSAGES_FILE));
}

export async function readSettingsIfExists(path: string): Promise<unknown> {
  return existsSync(path)
    ? parseSettings(await readText(path, "The translation"), `The translation ${path}`)
    : undefined;
}
