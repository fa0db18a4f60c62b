// Where the links and pictures in an MDX text lead. The text's author need not think of the base path.
import type { MDXComponents } from "mdx/types";
import type { ComponentProps, ReactNode } from "react";
import { ADDRESS_LIST_PATH, CARD_PATH } from "#lib/protocol/constants";
import { offeredPages, type PageContext, pagePath } from "./pages.ts";
import { type Page, PAGES } from "./routing.ts";

const OWN_FILES = new Set([
  CARD_PATH,
  ADDRESS_LIST_PATH,
  ...(JSON.parse(process.env.BUILT_PUBLIC_FILES ?? "[]") as string[]).map((file) => encodeURI(`/${file}`)),
]);

/** A path of the site's own gets the base path. Any other belongs to the main site, and stays as it is. */
export function resolveLink(href: string, context: PageContext, page: Page): string | undefined {
  if (/^([a-z][a-z\d+.-]*:|\/\/|#)/i.test(href)) return href;
  const { identity, language } = context;
  const { basePath, languages } = identity.site;
  const fromRoot = new URL(href, identity.origin);
  const suffix = fromRoot.search + fromRoot.hash;
  if (OWN_FILES.has(fromRoot.pathname)) return basePath + fromRoot.pathname + suffix;

  const { pathname } = new URL(href, identity.origin + pagePath(identity, language, page));
  const inSite = pathname.startsWith(`${basePath}/`) ? pathname.slice(basePath.length) : pathname;
  const named = languages.find((each) => inSite.startsWith(`/${each}/`));
  const target = PAGES.find((each) => inSite === (named ? `/${named}/${each}` : `/${each}`));
  // Under a base path, /robots or /verify may well be a page of the main site.
  if (!target || (!named && inSite === pathname && basePath)) return pathname + suffix;
  return offeredPages(context).includes(target)
    ? pagePath(identity, named ?? language, target) + suffix
    : undefined;
}

export function linkComponents(
  context: PageContext,
  page: Page,
  facts: Record<string, unknown>,
): MDXComponents {
  // Markdown takes the target of [text]({props.contactUrl}) literally, and escapes its braces.
  const withFacts = (url: string): string =>
    url.replace(/%7Bprops\.(\w+)%7D/g, (_, name: string) => String(facts[name] ?? ""));
  return {
    a: ({ href = "", ...rest }: ComponentProps<"a">): ReactNode => {
      const resolved = resolveLink(withFacts(href), context, page);
      return resolved === undefined ? rest.children : <a {...rest} href={resolved} />;
    },
    img: ({ src, ...rest }: ComponentProps<"img">): ReactNode => (
      <img {...rest} src={resolveLink(String(src), context, page)} />
    ),
  };
}
