// Every text that the build found: Botseal's own, and the operator's translations and sections.
import type { MDXContent } from "mdx/types";
import { messageOf } from "#lib/base/errors";
import { canonicalLanguageTag } from "#lib/locales/language";
import { messageName } from "#lib/locales/text-names";
import { wordsFor } from "#lib/locales/translate";
import type { Words } from "#lib/locales/words";

export type TextName = "verify" | "signatures" | "crawlers";

type ByLanguage<Value> = Map<string, Value>;

const TEXTS = byNameAndLanguage<MDXContent>({
  ...import.meta.glob("../../content/translations/*/*.mdx", { eager: true, import: "default" }),
  ...import.meta.glob("../../content/*/*.mdx", { eager: true, import: "default" }),
});

// Imported as text, because the bundler rejects JSON with a byte-order mark.
const TRANSLATED_WORDS = byNameAndLanguage<string>(
  import.meta.glob("../../content/translations/*/messages.json", {
    query: "?raw",
    eager: true,
    import: "default",
  }),
).get("messages");

const OUTDATED_TEXTS = Object.entries<string[]>(JSON.parse(process.env.BUILT_OUTDATED_TEXTS ?? "{}"));

/** Whether the English has changed since the operator translated this text. */
export function isOutdated(language: string, name: string): boolean {
  return OUTDATED_TEXTS.some(
    ([folder, names]) => canonicalLanguageTag(folder) === language && names.includes(name),
  );
}

const OPERATOR_FILES = import.meta.glob("../../content/own/*/*.mdx", { eager: true, import: "default" });
for (const [path, Text] of Object.entries(OPERATOR_FILES)) assertNoUnknownNames(path, Text as MDXContent);

/** The operator's sections, in the order of their files' names. */
export const OPERATOR_SECTIONS = [...byNameAndLanguage<MDXContent>(OPERATOR_FILES)].sort(([one], [other]) =>
  one.localeCompare(other, "en", { numeric: true }),
);

/**
 * MDX compiles an undefined {name} or <Tag> without complaint. The build loads this module, so the check
 * fails the build instead of the page.
 */
function assertNoUnknownNames(path: string, Text: MDXContent): void {
  try {
    Text({ components: { Code: "pre", Diagram: "figure" } });
  } catch (error) {
    // A TypeError is expected, because the text was rendered without the page's props.
    if (error instanceof TypeError) return;
    throw new Error(
      `${path.replace("../../", "")} cannot be shown: ${messageOf(error)}\n` +
        "A value is written like {props.token}. For a plain { or <, write \\{ or \\<.",
      { cause: error },
    );
  }
}

function byNameAndLanguage<Value>(modules: Record<string, unknown>): Map<string, ByLanguage<Value>> {
  const names = new Map<string, ByLanguage<Value>>();
  for (const [path, value] of Object.entries(modules)) {
    const [, folder = "", name = ""] = /([^/]+)\/([^/]+)\.\w+$/.exec(path)!;
    const versions = names.get(name) ?? new Map();
    names.set(name, versions.set(canonicalLanguageTag(folder), value));
  }
  return names;
}

export function getText(language: string, name: TextName): MDXContent | undefined {
  return TEXTS.get(name)!.get(language);
}

const wordsCache = new Map<string, Words>();

export function getWords(language: string): Words {
  if (!wordsCache.has(language)) {
    const json = TRANSLATED_WORDS?.get(language)?.replace(/^\uFEFF/, "") ?? "{}";
    wordsCache.set(
      language,
      wordsFor(language, JSON.parse(json), (key) => isOutdated(language, messageName(key))),
    );
  }
  return wordsCache.get(language)!;
}
