import { siteUrl } from "../bot/file/names.ts";
import type { BotIdentity } from "../bot/file/types.ts";
import type { FetchDocument } from "../protocol/http/document.ts";

/** A header of the status response. The id is random, and is not a secret. */
export const DATABASE_ID_HEADER = "botseal-database-id";
/** A header of the status response, for as long as no crawler has used the database. */
export const DATABASE_UNUSED_HEADER = "botseal-database-unused";

/** Whether the My site page can accept owners' requests, and if not, why. */
export type MySiteReadiness = "ready" | "no-database" | "database-unavailable";

// Longer than the site waits for its database.
const TIMEOUT_MS = 15_000;

const NOT_READY_REASONS: Record<Exclude<MySiteReadiness, "ready">, string> = {
  "no-database":
    'The site has no database. Set "database" in the bot file, or give the site the crawlers\' BOTSEAL_DATABASE_URL.',
  "database-unavailable": "The site cannot use its database. The site's log says why.",
};

const UNUSED_DATABASE =
  "No crawler has used the site's database yet. If one has run, it has another database, such as a SQLite file of its own, and does not obey what site owners set: give both the same BOTSEAL_DATABASE_URL.";

export interface MySiteStatus {
  status: MySiteReadiness;
  databaseId?: string;
  problem?: string;
}

/** Asks the running site whether it accepts owners' requests. Returns undefined if there is no valid response. */
export async function fetchMySiteStatus(
  identity: BotIdentity,
  fetchDocument: FetchDocument,
): Promise<MySiteStatus | undefined> {
  const url = new URL(`${siteUrl(identity)}/api/my-site/status`);
  const response = await fetchDocument(url, { maxBytes: 1024, timeoutMs: TIMEOUT_MS });
  const text = response.ok ? new TextDecoder().decode(response.body) : "";
  const known = ["ready", ...Object.keys(NOT_READY_REASONS)] as MySiteReadiness[];
  const status = known.find((each) => text === JSON.stringify({ status: each }));
  if (!status) return undefined;
  const databaseId = response.ok ? response.fields.get(DATABASE_ID_HEADER)?.[0] : undefined;
  const isUnused = response.ok && response.fields.has(DATABASE_UNUSED_HEADER);
  if (status === "ready") return { status, databaseId, ...(isUnused && { problem: UNUSED_DATABASE }) };
  const problem = `${siteUrl(identity)}/my-site offers site owners only the contact address. ${NOT_READY_REASONS[status]}`;
  return { status, databaseId, problem };
}
