import type { OwnedSite } from "#lib/my-site/server/owned-site";
import { isRefusal, type MySiteRefusal } from "#lib/my-site/server/service";
import { safeCsv } from "#lib/tools/csv";
import { readHeldClaims } from "../../../[language]/my-site/cookie.ts";
import { outcomeCookie } from "../../../[language]/my-site/outcome.ts";
import { services } from "../../../_site/services.ts";
import { waitForTurn } from "../../../_site/turns.ts";
import { bearerClaim, PRIVATE_HEADERS, errorResponse, unconfirmedRefusal } from "../responses.ts";

const columns = ["time", "kind", "method", "url", "status", "bytes"];

export async function GET(request: Request): Promise<Response> {
  await waitForTurn();
  const site = new URL(request.url).searchParams.get("site");
  if (!request.headers.has("authorization") && (site !== null || request.headers.has("cookie")))
    return downloadInBrowser(request, site);
  const claim = await bearerClaim(request);
  if (!claim) return errorResponse({ code: "not-proved" });
  const result = await (await services()).mySite.read(claim, csvResponse, request.signal);
  return isRefusal(result) ? errorResponse(result, claim) : result;
}

/** If the record cannot be had, the browser goes to the page that says why. */
async function downloadInBrowser({ headers, signal }: Request, site: string | null): Promise<Response> {
  const { bot, mySite } = await services();
  const held = await readHeldClaims(headers);
  const claim = site === null && held.length === 1 ? held[0] : held.find((each) => each.site === site);
  const result = claim && (await mySite.read(claim, csvResponse, signal));
  if (result && !isRefusal(result)) return result;
  const location = `${bot.identity.site.basePath}/my-site${claim ? `/${claim.site}` : ""}`;
  const check = claim && { "set-cookie": outcomeCookie(bot.identity, claim.site, { code: "check" }) };
  return new Response(null, { status: 303, headers: { ...PRIVATE_HEADERS, ...check, location } });
}

async function csvResponse(site: OwnedSite): Promise<Response | MySiteRefusal> {
  if (!site.record) return unconfirmedRefusal(site);
  const pages = site.record.requests();
  // A failure partway breaks the connection, so that a partial file cannot be mistaken for a complete one.
  const text = new ReadableStream<string>({
    start: (controller) => controller.enqueue(safeCsv([], { columns, header: true })),
    async pull(controller) {
      const { done, value } = await pages.next();
      if (done) controller.close();
      else controller.enqueue(safeCsv(value, { columns, header: false }));
    },
  });
  return new Response(text.pipeThrough(new TextEncoderStream()), {
    headers: {
      ...PRIVATE_HEADERS,
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": `attachment; filename="${site.owned.host}-requests.csv"`,
    },
  });
}
