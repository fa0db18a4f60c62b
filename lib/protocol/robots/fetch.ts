import { ROBOTS_MAX_BYTES, ROBOTS_MAX_REDIRECTS, ROBOTS_PATH, ROBOTS_TIMEOUT_MS } from "../constants.ts";
import type { FetchDocument, FetchedDocument, FetchFailure } from "../http/document.ts";
import { fieldValue } from "../http/message.ts";
import { followRedirects, createGetHop, redirectOf } from "../http/redirects.ts";

/**
 * Fetches an origin's robots.txt with the crawler's limits, so that the robots.txt tool gets the same result. Redirects
 * may lead to any host and path, and the result's `url` is the final one. A redirect that cannot be followed is
 * returned as the result. The timeout applies to each hop, since a crawler waits for a lease between them.
 */
export function fetchRobots(
  origin: string,
  fetchDocument: FetchDocument,
  { allowHttp = true } = {},
): Promise<FetchedDocument | FetchFailure> {
  // One byte more than is read, so that the parser can tell that the last line was cut.
  const limits = {
    maxBytes: ROBOTS_MAX_BYTES + 1,
    truncate: true,
    timeoutMs: ROBOTS_TIMEOUT_MS,
    allowHttp,
    lenient: true,
  };
  return followRedirects(
    createGetHop(new URL(ROBOTS_PATH, origin)),
    ROBOTS_MAX_REDIRECTS,
    async ({ url }) => {
      const result = await fetchDocument(url, limits);
      const redirect = result.ok
        ? redirectOf(result.status, fieldValue(result.fields, "location"))
        : undefined;
      return { result, redirect };
    },
  );
}
