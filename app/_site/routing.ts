import type { SiteSettings } from "#lib/bot/file/types";
import { isKnownLanguage, nearestLanguage } from "#lib/locales/language";
import { preferredLanguage } from "./language.ts";

/** Each page's path after the language, in the order of the menu. */
export const PAGES = [
  "verify",
  "my-site",
  "inspect",
  "robots",
  "doctor",
  "guide/signatures",
  "guide/crawlers",
] as const;
export type Page = (typeof PAGES)[number];

/** The pages that need no server. */
export const TEXT_PAGES: readonly Page[] = ["verify", "guide/signatures", "guide/crawlers"];

/** The query parameter for the language that the reader chose. It overrides the language in the path. */
export const LANGUAGE_FIELD = "language";

/** Everything under app/[language], but for each owner's site. */
const TRANSLATED_PATHS: readonly string[] = [...PAGES, "verify.md"];
const OWNED_SITE_PATH = /^my-site\/\w[\w.-]{0,239}(?:~https?~\d{0,5})?$/;

export type Routing =
  | { action: "redirect"; location: string }
  /** `page` is the path after the language. */
  | { action: "serve"; language: string; page: string }
  | { action: "not-found"; language: string };

/** Says what a request's whole path means. Next.js takes any first segment for a language, so each route asks. */
export function routeRequest({ url, headers }: Request, { languages, basePath }: SiteSettings): Routing {
  const { pathname, search, searchParams } = new URL(url);
  const preferred = (): string => preferredLanguage(headers, languages);
  const redirect = (language: string, page: string): Routing => ({
    action: "redirect",
    location: `${basePath}/${language}/${page}${search}`,
  });
  if (!`${pathname}/`.startsWith(`${basePath}/`)) return { action: "not-found", language: preferred() };

  const path = pathname.slice(basePath.length);
  const pageWithoutLanguage = translatedPath(path.slice(1));
  if (pageWithoutLanguage) return redirect(preferred(), pageWithoutLanguage);

  const [, first = "", ...rest] = path.split("/");
  const language =
    languages.find((each) => each === searchParams.get(LANGUAGE_FIELD)) ?? nearestLanguage(first, languages);
  const page = translatedPath(rest.join("/"));
  if (page && language)
    return path === `/${language}/${page}` ? { action: "serve", language, page } : redirect(language, page);
  if (page && isKnownLanguage(first)) return redirect(preferred(), page);
  return { action: "not-found", language: language ?? preferred() };
}

function translatedPath(text: string): string | undefined {
  const path = text.toLowerCase() || "verify";
  return TRANSLATED_PATHS.includes(path) || OWNED_SITE_PATH.test(path) ? path : undefined;
}
