import { isJsonObject, type JsonObject } from "../../base/json.ts";

const MAX_SEEN_IDS = 10_000;
const MAX_ID_LENGTH = 100;

/** Detects JSON records that describe a request which another record already counts. */
export function createDuplicateDetector(): (record: JsonObject) => boolean {
  const seen = new Set<string>();
  return ({ logger, fastly_is_edge: isEdge, category, properties, proxy, requestId }) => {
    // Caddy logs a failed request again as an error, and Fastly logs one again at its shield.
    if (isEdge === false || (typeof logger === "string" && logger.startsWith("http.log.error"))) return true;
    // So does Azure, at its shield and in its firewall's log.
    if (isJsonObject(properties) && (properties.isReceivedFromClient === false || isFirewallLog(category)))
      return true;
    // Vercel repeats the request with each message that its function prints.
    if (proxy === undefined || typeof requestId !== "string" || requestId.length > MAX_ID_LENGTH)
      return false;
    if (seen.has(requestId)) return true;
    if (seen.size >= MAX_SEEN_IDS) seen.clear();
    seen.add(requestId);
    return false;
  };
}

function isFirewallLog(category: unknown): boolean {
  return typeof category === "string" && category.endsWith("FirewallLog");
}
