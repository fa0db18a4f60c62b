import { isRefusal } from "#lib/my-site/server/service";
import { MAX_DELAY_SECONDS, MIN_DELAY_SECONDS, parseRuleChange } from "#lib/my-site/effective-rules";
import { services } from "../../_site/services.ts";
import { waitForTurn } from "../../_site/turns.ts";
import {
  badRequest,
  bearerClaim,
  siteResponse,
  readJsonBody,
  errorResponse,
  unconfirmedRefusal,
} from "./responses.ts";

export async function GET(request: Request): Promise<Response> {
  await waitForTurn();
  const claim = await bearerClaim(request);
  if (!claim) return errorResponse({ code: "not-proved" });
  const { mySite } = await services();
  const result = await mySite.read(
    claim,
    async (site) => (site.record ? siteResponse(site) : unconfirmedRefusal(site)),
    request.signal,
  );
  return isRefusal(result) ? errorResponse(result, claim) : result;
}

export async function PUT(request: Request): Promise<Response> {
  await waitForTurn();
  const claim = await bearerClaim(request);
  if (!claim) return errorResponse({ code: "not-proved" });
  const change = parseRuleChange(await readJsonBody(request));
  if (!change) {
    return badRequest(
      `Send JSON with "excluded" (true or false), "secondsBetweenRequests" (from ${MIN_DELAY_SECONDS} to ${MAX_DELAY_SECONDS}, or 0 or null for none), or both.`,
    );
  }
  const { mySite } = await services();
  const result = await mySite.change(
    claim,
    async (site) => {
      if (!(await site.change(change))) return unconfirmedRefusal(site);
      // The change is saved, so a later failure must not be reported as an error.
      return siteResponse(site).catch(() => new Response(null, { status: 204 }));
    },
    request.signal,
  );
  return isRefusal(result) ? errorResponse(result, claim) : result;
}
