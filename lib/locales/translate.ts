// An operator's translation is JSON with the same shape as the English texts. After an upgrade it may lack some.
import { isJsonObject } from "../base/json.ts";
import * as en from "./en/index.ts";
import { PLACEHOLDER } from "./format.ts";
import type { Translation } from "./translation.ts";
import { WORDS, type Words, createWords } from "./words.ts";

type KeyTest = (key: string) => boolean;

/** Returns a shipped language's texts, or else the operator's translation with English for each unusable text. */
export function wordsFor(language: string, translation: unknown, isOutdated: KeyTest = () => false): Words {
  if (Object.hasOwn(WORDS, language)) return WORDS[language as keyof typeof WORDS];
  const words = mapMessages(translation, (key, english, translated) =>
    isValidTranslation(english, translated) && !isOutdated(key) ? translated : english,
  );
  return createWords(language, words as Translation<typeof en>);
}

/** The keys of the texts that are missing from a translation, or whose placeholders differ from the English ones. */
export function missingTranslationKeys(translation: unknown): string[] {
  const missing: string[] = [];
  mapMessages(
    translation,
    (key, english, translated) => isValidTranslation(english, translated) || missing.push(key),
  );
  return missing;
}

/** The texts that a translation has, under keys such as "site.menu". */
export function messagesByKey(translation: unknown): Map<string, unknown> {
  const messages = new Map<string, unknown>();
  mapMessages(translation, (key, _, translated) => translated === undefined || messages.set(key, translated));
  return messages;
}

/** Adds the English for each text that the translation lacks or that is to be renewed, and keeps the rest. */
export function withEnglishAdded(translation: unknown, isRenewed: KeyTest): unknown {
  return mapMessages(translation, (key, english, translated) =>
    isRenewed(key) ? english : (translated ?? english),
  );
}

/** Calls `convert` for each English text. Keys that only the translation has are kept. */
function mapMessages(
  translated: unknown,
  convert: (key: string, english: string | { other: string }, translated: unknown) => unknown,
  english: unknown = en,
  name = "",
): unknown {
  if (typeof english === "string" || isPlural(english)) return convert(name, english, translated);
  const parts = (typeof translated === "object" ? Object(translated) : {}) as Record<string, unknown>;
  const entries = Object.entries(english as object).map(([key, each]) => [
    key,
    mapMessages(parts[key], convert, each, name ? `${name}.${key}` : key),
  ]);
  return Array.isArray(english)
    ? entries.map(([, each]) => each)
    : { ...parts, ...Object.fromEntries(entries) };
}

function isPlural(value: unknown): value is { one: string; other: string } {
  return isJsonObject(value) && typeof value.one === "string" && typeof value.other === "string";
}

function isValidTranslation(english: string | { other: string }, translated: unknown): boolean {
  if (typeof english !== "string") {
    const isPluralForms =
      isJsonObject(translated) && Object.values(translated).every((form) => typeof form === "string");
    return isPluralForms && isValidTranslation(english.other, translated.other);
  }
  const placeholders = (text: string): string => [...new Set(text.match(PLACEHOLDER))].sort().join();
  return (
    typeof translated === "string" &&
    translated.trim() !== "" &&
    placeholders(translated) === placeholders(english)
  );
}
