import type { ReactNode } from "react";
import { contactUrl } from "#lib/bot/file/names";
import type { FooterLink, SiteSettings } from "#lib/bot/file/types";
import { bestAvailableLanguage, SHIPPED_LANGUAGES } from "#lib/locales/language";
import { CARD_PATH, DIRECTORY_PATH } from "#lib/protocol/constants";
import { resolveLink } from "../_site/links.tsx";
import { markdownPath, offeredPages, type PageContext, pagePath } from "../_site/pages.ts";
import type { Page } from "../_site/routing.ts";
import { LanguageSwitch } from "./language-switch.tsx";

export interface FrameProps {
  context: PageContext;
  page?: Page | undefined;
  /** The id of the page's form. A language switch keeps its input. */
  form?: string | undefined;
  /** What follows the page's name in its URL, and so in its URL in another language. */
  rest?: string | undefined;
  children?: ReactNode;
}

export function Frame({ context, page, form, rest, children }: FrameProps): ReactNode {
  const { language, identity, words } = context;
  return (
    <>
      <a className="skip" href="#main">
        {words.site.skip}
      </a>
      <header>
        <a className="brand" href={pagePath(identity, language, "verify")}>
          <Logo site={identity.site} />
          <span>{identity.token}</span>
        </a>
        {identity.site.languages.length > 1 && (
          <LanguageSwitch context={context} page={page ?? "verify"} form={form} rest={rest} />
        )}
      </header>
      <nav className="menu" aria-label={words.site.menu}>
        {offeredPages(context).map((each) => (
          <a
            key={each}
            href={pagePath(identity, language, each)}
            aria-current={each === page ? "page" : undefined}
          >
            {words.site.pages[each].label}
          </a>
        ))}
      </nav>
      <main id="main">{children}</main>
      <Footer context={context} page={page} />
    </>
  );
}

function Logo({ site: { basePath, logo } }: { site: SiteSettings }): ReactNode {
  if (!logo) return <img src={`${basePath}/icon.svg`} alt="" width={26} height={26} />;
  return (
    <img className="logo" src={`${basePath}/${logo.split("/").map(encodeURIComponent).join("/")}`} alt="" />
  );
}

function Footer({ context, page }: FrameProps): ReactNode {
  const { language, identity } = context;
  const { footer } = context.words.site;
  const isModelTranslated = language !== "en" && SHIPPED_LANGUAGES.some((shipped) => shipped === language);
  return (
    <footer>
      <a href={contactUrl(identity)}>{identity.contact}</a>
      {identity.site.links.map((link, index) => (
        <OperatorLink key={index} link={link} context={context} />
      ))}
      <a href={DIRECTORY_PATH}>{footer.directory}</a>
      <a href={identity.site.basePath + CARD_PATH}>{footer.card}</a>
      {page === "verify" && <a href={markdownPath(context)}>{footer.markdown}</a>}
      {isModelTranslated && <span>{footer.translation}</span>}
    </footer>
  );
}

function OperatorLink({
  link: { text, url },
  context,
}: {
  link: FooterLink;
  context: PageContext;
}): ReactNode {
  const href = resolveLink(url, context, "verify");
  if (href === undefined) return null;
  if (typeof text === "string") return <a href={href}>{text}</a>;
  const textLanguage = bestAvailableLanguage(
    context.language,
    Object.keys(text),
    context.identity.site.languages,
  )!;
  return (
    <a href={href} lang={textLanguage}>
      {text[textLanguage]}
    </a>
  );
}
