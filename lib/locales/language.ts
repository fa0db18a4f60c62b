export const SHIPPED_LANGUAGES = ["en", "zh-Hans", "zh-Hant"] as const;

/** Normalises a language tag: zh_hans becomes zh-Hans. Undefined when `text` is not a language tag. */
export function canonicalLanguageTag(text: string): string | undefined {
  const looksLikeTag = /^[a-z]{2,3}([_-][a-z\d]{2,8})*$/i.test(text);
  return looksLikeTag && maximizedLocale(text)
    ? Intl.getCanonicalLocales(text.replaceAll("_", "-"))[0]
    : undefined;
}

/** Whether `text` names a real language. Any word of two or three letters has the form of a tag. */
export function isKnownLanguage(text: string): boolean {
  const [language] = canonicalLanguageTag(text)?.split("-") ?? [];
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  return language !== undefined && names.of(language) !== undefined;
}

/** The served language that best matches `tag`: zh-TW matches zh-Hant. The script matters more than the region. */
export function nearestLanguage(tag: string, served: readonly string[]): string | undefined {
  const exact = served.find((language) => language.toLowerCase() === tag.toLowerCase());
  if (exact) return exact;
  const wanted = maximizedLocale(tag);
  if (!wanted) return undefined;
  const sameLanguage = served.filter((each) => maximizedLocale(each)?.language === wanted.language);
  const sameScript = sameLanguage.filter((each) => maximizedLocale(each)?.script === wanted.script);
  const sameRegion = sameScript.filter((each) => maximizedLocale(each)?.region === wanted.region);
  return sameRegion[0] ?? sameScript[0] ?? sameLanguage[0];
}

/** The locale with its likely script and region filled in. Undefined when `tag` is not a language tag. */
function maximizedLocale(tag: string): Intl.Locale | undefined {
  try {
    return new Intl.Locale(tag.replaceAll("_", "-")).maximize();
  } catch {
    return undefined;
  }
}

/** Chooses which of a text's `available` languages to show to a reader of `language`. `fallbacks` are tried next. */
export function bestAvailableLanguage(
  language: string,
  available: readonly string[],
  fallbacks: readonly string[],
): string | undefined {
  const nearest = [language, ...fallbacks, "en"].map((tag) => nearestLanguage(tag, available));
  return nearest.find((tag) => tag !== undefined) ?? available[0];
}

/** The name of `language`, written in `displayLanguage`. */
export function languageName(language: string, displayLanguage: string = language): string {
  return new Intl.DisplayNames(displayLanguage, { type: "language" }).of(language)!;
}

export function textDirection(language: string): "ltr" | "rtl" {
  const script = maximizedLocale(language)?.script ?? "";
  return ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo"].includes(script) ? "rtl" : "ltr";
}
