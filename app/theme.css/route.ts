import { services } from "../_site/services.ts";
import { themeStyle } from "../_site/theme.ts";

/** For the tools' pages, whose Content-Security-Policy allows no inline style. */
export async function GET(): Promise<Response> {
  return new Response(themeStyle((await services()).bot.identity.site), {
    headers: { "content-type": "text/css; charset=utf-8", "cache-control": "no-cache" },
  });
}
