// The one renderer of the verify page, the guides and the tools. Its HTML needs no other file but pictures, and no React.
import { createHash } from "node:crypto";
import type { FunctionComponent, ReactNode } from "react";
import type { SiteSettings } from "#lib/bot/file/types";
import { textDirection } from "#lib/locales/language";
import { accentShades } from "#lib/site/services/colour";
import { Frame, type FrameProps } from "../_components/frame.tsx";
import { PAGE_SCRIPT } from "./page-script.ts";
import { type PageContext, type PageProps, pageUrlsByLanguage } from "./pages.ts";
import type { Page } from "./routing.ts";

const STYLE_FILES = import.meta.glob("../_styles/*.css", { eager: true, query: "?raw", import: "default" });
const TEXT_STYLES = ["base", "frame", "article", "code", "diagram", "catalogue"];

/** What a tool's page has besides. */
interface ToolParts extends Pick<FrameProps, "form" | "rest"> {
  /** Names of files in _styles. */
  styles?: string[];
  /** Runs at the end of the page. */
  script?: string;
}

export interface RenderedDocument {
  text: string;
  headers: Record<string, string>;
}

/** Without `page`, it is the page for a path that does not exist. */
export async function renderPage(
  context: PageContext,
  Content: FunctionComponent<PageProps>,
  page?: Page,
  { styles = [], script, ...frame }: ToolParts = {},
): Promise<RenderedDocument> {
  const { language, identity, words } = context;
  const files = [...TEXT_STYLES, ...styles].map((name) => STYLE_FILES[`../_styles/${name}.css`]);
  const style = files.join("").replace(/\/\*[^]*?\*\/|^\s+/gm, "") + themeStyle(identity.site);
  const scripts = script ? [PAGE_SCRIPT, script] : [PAGE_SCRIPT];
  // Next.js refuses a static import of this module in the app folder.
  const { prerender } = await import("react-dom/static");
  const { prelude } = await prerender(
    <html lang={language} dir={textDirection(language)}>
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        {page ? <Metadata context={context} page={page} /> : <title>{words.site.notFound.title}</title>}
        <link rel="icon" href={`${identity.site.basePath}/icon.svg`} />
        <style dangerouslySetInnerHTML={{ __html: style }} />
        <script dangerouslySetInnerHTML={{ __html: PAGE_SCRIPT }} />
      </head>
      <body>
        <Frame context={context} page={page} {...frame}>
          <Content context={context} />
        </Frame>
        {script && <script dangerouslySetInnerHTML={{ __html: script }} />}
      </body>
    </html>,
  );
  return {
    // React's marks between adjacent texts serve only for hydration.
    text: (await new Response(prelude).text()).replaceAll("<!-- -->", ""),
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": contentSecurityPolicy(scripts, style),
    },
  };
}

function Metadata({ context, page }: PageProps & { page: Page }): ReactNode {
  const { title, description } = context.words.site.pages[page];
  const urls = pageUrlsByLanguage(context.identity, page);
  return (
    <>
      <title>{`${context.identity.token}: ${title}`}</title>
      <meta name="description" content={description} />
      <link rel="canonical" href={urls[context.language]} />
      {Object.entries(urls).map(([language, url]) => (
        <link key={language} rel="alternate" hrefLang={language} href={url} />
      ))}
    </>
  );
}

function themeStyle({ color }: SiteSettings): string {
  if (!color) return "";
  const { light, dark } = accentShades(color);
  return `:root { --accent: ${light}; }\n@media (prefers-color-scheme: dark) { :root { --accent: ${dark}; } }\n`;
}

/** Allows these scripts and this style, and no other. So it is the same for all of a site's text pages. */
function contentSecurityPolicy(scripts: string[], style: string): string {
  return [
    "default-src 'self'",
    `script-src ${scripts.map(hashSource).join(" ")}`,
    `style-src ${hashSource(style)}`,
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
