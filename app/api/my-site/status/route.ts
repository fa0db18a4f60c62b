import { DATABASE_ID_HEADER, DATABASE_UNUSED_HEADER } from "#lib/my-site/status";
import { services } from "../../../_site/services.ts";
import { waitForTurn } from "../../../_site/turns.ts";
import { PRIVATE_HEADERS } from "../responses.ts";

/** Separate from /api/health, which must not wait for a database that is down. */
export async function GET(): Promise<Response> {
  await waitForTurn();
  const { status, databaseId, isUnused } = await (await services()).mySite.readiness();
  const headers = {
    ...PRIVATE_HEADERS,
    ...(databaseId && { [DATABASE_ID_HEADER]: databaseId }),
    ...(isUnused && { [DATABASE_UNUSED_HEADER]: "true" }),
  };
  return Response.json({ status }, { headers });
}
