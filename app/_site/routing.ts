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

/** A redirect may depend on Accept-Language, and many CDNs ignore Vary. */
export const REDIRECT_HEADERS = { vary: "Accept-Language", "cache-control": "private, no-cache" };

/** Everything under app/[language], but for each owner's site. */
const TRANSLATED_PATHS: readonly string[] = [...PAGES, "verify.md"];
const OWNED_SITE_PATH = /^my-site\/\w[\w.-]{0,239}(?:~https?~\d{0,5})?$/;

/** These look like a page in a language called "api". */
const API_PATHS = [
  "/api/inspect",
  "/api/my-site",
  "/api/my-site/claim",
  "/api/my-site/status",
  "/api/my-site/requests.csv",
];

// A path that matches no route gets a 404 page rendered on the server; notFound() would need JavaScript.
const NOT_FOUND_PATH = "/not-found";

export type Routing =
  | { action: "redirect"; location: string }
  /** Next.js serves a route, a public file or a 404 at this path, which has no base path. */
  | { action: "serve"; path: string; language: string };

/** Decides whether to serve a request or redirect it. */
export function routeRequest({ url, headers }: Request, { languages, basePath }: SiteSettings): Routing {
  const { pathname: requested, search, searchParams } = new URL(url);
  const preferred = (): string => preferredLanguage(headers, languages);
  const redirect = (language: string, page: string): Routing => ({
    action: "redirect",
    location: `${basePath}/${language}/${page}${search}`,
  });
  if (!`${requested}/`.startsWith(`${basePath}/`))
    return { action: "serve", path: NOT_FOUND_PATH, language: preferred() };

  const path = requested.slice(basePath.length);
  if (API_PATHS.includes(path)) return { action: "serve", path, language: preferred() };
  const pageWithoutLanguage = translatedPath(path.slice(1));
  if (pageWithoutLanguage) return redirect(preferred(), pageWithoutLanguage);

  const [, first = "", ...rest] = path.split("/");
  const requestedLanguage =
    languages.find((language) => language === searchParams.get(LANGUAGE_FIELD)) ??
    nearestLanguage(first, languages);
  const page = translatedPath(rest.join("/"));
  if (requestedLanguage && page && path !== `/${requestedLanguage}/${page}`)
    return redirect(requestedLanguage, page);
  if (!requestedLanguage && page && isKnownLanguage(first)) return redirect(preferred(), page);

  // Next.js would treat any first segment as a language, and it fails on an escape that it cannot decode.
  const isUnknown =
    (!requestedLanguage && page !== undefined && rest.length > 0) ||
    (rest[0] === "my-site" && !page) ||
    hasBadEscape(path);
  // Without its base path, /bot//other.example would be another site's URL.
  const leavesSite = /^.[/\\]/.test(path);
  return {
    action: "serve",
    path: isUnknown || leavesSite ? NOT_FOUND_PATH : path,
    language: requestedLanguage ?? preferred(),
  };
}

function translatedPath(text: string): string | undefined {
  const path = text.toLowerCase() || "verify";
  return TRANSLATED_PATHS.includes(path) || OWNED_SITE_PATH.test(path) ? path : undefined;
}

function hasBadEscape(path: string): boolean {
  try {
    decodeURIComponent(path);
    return false;
  } catch {
    return true;
  }
}
