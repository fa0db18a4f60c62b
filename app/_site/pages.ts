import type { Metadata } from "next";
import { headers } from "next/headers";
import type { BotIdentity } from "#lib/bot/file/types";
import type { Words } from "#lib/locales/words";
import { getWords } from "./content.ts";
import { LANGUAGE_HEADER } from "./language.ts";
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

export async function pageContext(): Promise<PageContext> {
  const { languages } = (await services()).bot.identity.site;
  // On a path that the proxy skips, the client can set this header itself.
  const requested = (await headers()).get(LANGUAGE_HEADER);
  return contextFor(languages.find((language) => language === requested) ?? languages[0]!);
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

export function pageTitle({ identity, words }: PageContext, page: Page): string {
  return `${identity.token}: ${words.site.pages[page].title}`;
}

export function pageUrl(identity: BotIdentity, language: string, page: Page): string {
  return identity.origin + pagePath(identity, language, page);
}

export function pageUrlsByLanguage(identity: BotIdentity, page: Page): Record<string, string> {
  return Object.fromEntries(
    identity.site.languages.map((language) => [language, pageUrl(identity, language, page)]),
  );
}

export function metadataGenerator(page: Page): () => Promise<Metadata> {
  return async () => {
    const context = await pageContext();
    const { language, identity, words } = context;
    const languages = pageUrlsByLanguage(identity, page);
    return {
      title: pageTitle(context, page),
      description: words.site.pages[page].description,
      alternates: { canonical: languages[language], languages },
    };
  };
}
