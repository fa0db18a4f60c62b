import type { MetadataRoute } from "next";
import { siteUrl } from "#lib/bot/file/names";
import { services } from "./_site/services.ts";
import { waitForTurn } from "./_site/turns.ts";

export const dynamic = "force-dynamic";

export default async function robots(): Promise<MetadataRoute.Robots> {
  await waitForTurn();
  const site = siteUrl((await services()).bot.identity);
  return { rules: { userAgent: "*", allow: "/", disallow: "/api/" }, sitemap: `${site}/sitemap.xml` };
}
