import type { BotIdentity } from "#lib/bot/file/types";
import type { Words } from "#lib/locales/words";
import { getWords } from "./content.ts";
import { type Page, PAGES, TEXT_PAGES } from "./routing.ts";
import { services } from "./services.ts";

export interface PageContext {
  language: string;
  words: Words;
  identity: BotIdentity;
  /** False in an export, which lacks the pages that need a server. */
  hasTools: boolean;
  /** Whether this site has the database that My site needs. */
  offersMySite: boolean;
}

export interface PageProps {
  context: PageContext;
}

export async function contextFor(language: string): Promise<PageContext> {
  const { bot, hasTools, hasDatabase } = await services();
  return {
    language,
    words: getWords(language),
    identity: bot.identity,
    hasTools,
    offersMySite: hasTools && hasDatabase(),
  };
}

export function pagePath({ site }: BotIdentity, language: string, page: Page): string {
  return `${site.basePath}/${language}/${page}`;
}

export function markdownPath({ identity, language }: PageContext): string {
  return `${pagePath(identity, language, "verify")}.md`;
}

export function offeredPages({ hasTools }: Pick<PageContext, "hasTools">): readonly Page[] {
  return hasTools ? PAGES : TEXT_PAGES;
}

export function pageUrl(identity: BotIdentity, language: string, page: Page): string {
  return identity.origin + pagePath(identity, language, page);
}

export function pageUrlsByLanguage(identity: BotIdentity, page: Page): Record<string, string> {
  return Object.fromEntries(
    identity.site.languages.map((language) => [language, pageUrl(identity, language, page)]),
  );
}
