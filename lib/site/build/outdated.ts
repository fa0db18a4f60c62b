// Notices when the English of a translated text has changed, so that the site shows no promise that it has withdrawn.
import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import FIRST_ENGLISH from "./english-0.2.0.json" with { type: "json" };
import { findFiles } from "./own-package.ts";
import { englishTexts, readSettingsIfExists, type Texts, translatedTexts } from "./texts.ts";

/** In a translation's folder. For each text, it has the digest of the English from which it was translated. */
const ORIGINALS_FILE = "translated-from.json";

export const translationFolder = (language: string): string => join("content", "translations", language);

/** Ignores how the lines are wrapped and ended. */
export function digestOf(text: unknown): string {
  const words = (typeof text === "string" ? text : JSON.stringify(text)).trim().replace(/\s+/g, " ");
  return createHash("sha256").update(words).digest("base64url").slice(0, 8);
}

/** Release 0.2.0 wrote no such file, so its own English stands in. */
export async function readOriginals(folder: string): Promise<Record<string, unknown>> {
  return { ...FIRST_ENGLISH, ...Object(await readSettingsIfExists(join(folder, ORIGINALS_FILE))) };
}

/** Records that every text is up to date, but for those in `outdated`. */
export async function writeOriginals(folder: string, english: Texts, outdated: string[]): Promise<void> {
  const originals = await readOriginals(folder);
  const entries = [...english].map(([name, text]) => [
    name,
    outdated.includes(name) ? originals[name] : digestOf(text),
  ]);
  await writeFile(join(folder, ORIGINALS_FILE), `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
}

export async function outdatedIn(folder: string, english: Texts): Promise<string[]> {
  const originals = await readOriginals(folder);
  const isOutdated = (name: string): boolean =>
    english.has(name) && name in originals && originals[name] !== digestOf(english.get(name));
  return [...(await translatedTexts(folder)).keys()].filter(isOutdated);
}

/** The names of the outdated texts, for each translation that has any. */
export async function outdatedTexts(project: string): Promise<Record<string, string[]>> {
  const english = await englishTexts();
  const parent = join(project, translationFolder(""));
  const outdated: Record<string, string[]> = {};
  for (const language of new Set((await findFiles(parent, ["*/*"])).map(dirname))) {
    const names = await outdatedIn(join(parent, language), english);
    if (names.length > 0) outdated[language] = names;
  }
  return outdated;
}
