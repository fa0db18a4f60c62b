import type { MetadataRoute } from "next";
import { offeredPages, pageUrlsByLanguage } from "./_site/pages.ts";
import { services } from "./_site/services.ts";
import { waitForTurn } from "./_site/turns.ts";

export const dynamic = "force-dynamic";

export default async function sitemap(): Promise<MetadataRoute.Sitemap> {
  await waitForTurn();
  const { bot, hasTools } = await services();
  return offeredPages({ hasTools }).flatMap((page) => {
    const languages = pageUrlsByLanguage(bot.identity, page);
    return Object.values(languages).map((url) => ({ url, alternates: { languages } }));
  });
}
