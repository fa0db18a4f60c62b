import { HOUR, MINUTE } from "../base/time.ts";
import type { Plural } from "./translation.ts";

type Placeholders<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? Name | Placeholders<Rest>
  : never;
type PlaceholderValues<Text> = Record<Placeholders<Text>, string | number>;

export const PLACEHOLDER = /\{(\w+)\}/g;

const PLACEHOLDER_AND_STOP = /\{(\w+)\}(\.(?=\s|$)|。)?/g;

/** The stop that ends a sentence after `text`, or nothing if it has its own, as "Acme Inc." does. */
export function stopAfter(text: string, stop = "."): string {
  return /[.!?。！？]$/.test(text) ? "" : stop;
}

/** Replaces each `{name}` with its value. */
export function fill<Text extends string>(text: Text, values: PlaceholderValues<Text>): string {
  const valuesByName: Record<string, unknown> = values;
  return text.replace(PLACEHOLDER_AND_STOP, (_, name: string, stop = "") => {
    const value = String(valuesByName[name] ?? `{${name}}`);
    return value + stopAfter(value, stop);
  });
}

/** Like `fill`, using the plural form for `count`. */
export function fillPlural<Forms extends Plural>(
  forms: Forms,
  count: number,
  language: string,
  values: PlaceholderValues<Forms["other"]>,
): string {
  const form = forms[new Intl.PluralRules(language).select(count)] ?? forms.other;
  return fill<string>(form, values);
}

/** `long` joins the last item with the language's "and". `narrow` only separates them. */
export function formatList(
  items: readonly (string | number)[],
  language: string,
  style: "long" | "narrow" = "narrow",
): string {
  // Traditional Chinese would get an "and" in either style, where its readers expect none in a plain list.
  const locale = style === "narrow" && language.startsWith("zh") ? "zh" : language;
  return new Intl.ListFormat(locale, { style }).format(items.map(String));
}

/** Chinese and Japanese put no space after a full stop. */
export function joinSentences(sentences: readonly string[]): string {
  return sentences.join(" ").replace(/(?<=[。！？]) /g, "");
}

/** Uses the largest of hours, minutes and seconds that gives a whole number. */
export function formatDuration(seconds: number, language: string): string {
  const units = [
    ["hour", HOUR],
    ["minute", MINUTE],
  ] as const;
  const [unit, size] = units.find(([, each]) => seconds % each === 0) ?? ["second", 1];
  const format = new Intl.NumberFormat(language, {
    style: "unit",
    unit,
    // The long form of Chinese has the spoken word for a second.
    unitDisplay: language.startsWith("zh") ? "short" : "long",
    // A tiny duration must not be rounded to none.
    ...(seconds < 0.01 && { maximumSignificantDigits: 3 }),
  });
  return format.format(seconds / size).replace(/(\d)(?=\p{Script=Han})/u, "$1 ");
}
