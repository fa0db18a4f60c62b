import type { Metadata, Viewport } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { textDirection } from "#lib/locales/language";
import { PAGE_SCRIPT } from "./_site/page-script.ts";
import { pageContext } from "./_site/pages.ts";
import "./_styles/base.css";
import "./_styles/frame.css";
import "./_styles/article.css";

// A prerendered page would keep the bot file's values from the time of the build.
export const dynamic = "force-dynamic";

export async function generateMetadata(): Promise<Metadata> {
  return { icons: `${(await pageContext()).identity.site.basePath}/icon.svg` };
}

export const viewport: Viewport = { colorScheme: "light dark" };

export default async function Layout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { language, identity } = await pageContext();
  const { basePath, color } = identity.site;
  const [, nonce] = /'nonce-(.+?)'/.exec((await headers()).get("content-security-policy") ?? "") ?? [];
  return (
    <html lang={language} dir={textDirection(language)}>
      <head>
        {color && <link rel="stylesheet" href={`${basePath}/theme.css`} />}
        <script nonce={nonce} dangerouslySetInnerHTML={{ __html: PAGE_SCRIPT }} />
      </head>
      <body>{children}</body>
    </html>
  );
}
