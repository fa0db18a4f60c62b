import { services } from "../../../_site/services.ts";
import { waitForTurn } from "../../../_site/turns.ts";
import { badRequest, readJsonBody, PRIVATE_HEADERS, errorResponse } from "../responses.ts";

export async function POST(request: Request): Promise<Response> {
  await waitForTurn();
  const { mySite } = await services();
  const { domain } = ((await readJsonBody(request)) ?? {}) as { domain?: unknown };
  if (typeof domain !== "string") return badRequest('Send JSON such as {"domain": "shop.example"}.');
  const claim = await mySite.newClaim(domain);
  if (typeof claim === "string") return errorResponse({ code: claim });
  const { status: readiness } = await mySite.readiness();
  if (readiness !== "ready") return errorResponse({ code: readiness });
  const { secret, recordName, fileUrl, proof } = claim;
  return Response.json(
    { secret, dns: { name: recordName, value: proof }, file: { url: fileUrl, text: proof } },
    { headers: PRIVATE_HEADERS },
  );
}
