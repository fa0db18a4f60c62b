import { messageOf } from "../../base/errors.ts";
import { type Clock, unixSeconds } from "../../base/time.ts";
import { reportTrouble } from "../../base/trouble.ts";
import type { Keyring, KeySource } from "../keys/keyring.ts";
import { publishedKeys } from "../keys/state.ts";
import { type DirectoryDocument, signDirectory, signingTime } from "./document.ts";

/** Answers a request, as route handlers do in Next.js, Hono and Cloudflare Workers. */
export type FetchHandler = (request: Request) => Promise<Response>;

const ALLOWED_METHODS = "GET, HEAD, OPTIONS";

/** Returns the current directory, signing again only when the keys or the hour have changed. */
export function createDirectory(
  origin: string,
  keys: KeySource,
  clock: Clock,
): () => Promise<DirectoryDocument> {
  let cached: { keyring: Keyring; cacheKey: string; document: DirectoryDocument } | undefined;
  return async () => {
    const keyring = await keys();
    const now = unixSeconds(clock);
    const published = publishedKeys(keyring, now);
    const created = signingTime(now);
    const cacheKey = `${created} ${published.length}`;
    if (cached?.keyring !== keyring || cached.cacheKey !== cacheKey) {
      cached = { keyring, cacheKey, document: await signDirectory(origin, published, created) };
    }
    return cached.document;
  };
}

export function createDirectoryHandler(directory: () => Promise<DirectoryDocument>): FetchHandler {
  return async (request) => {
    if (request.method === "OPTIONS") return preflight();
    if (request.method !== "GET" && request.method !== "HEAD") {
      return new Response(null, { status: 405, headers: { allow: ALLOWED_METHODS } });
    }
    try {
      return respond(request, await directory());
    } catch (error) {
      const message = `The key directory cannot be served. ${messageOf(error)}`;
      reportTrouble({ code: "directory-not-served", message, cause: error });
      // Never serve an empty key set: verifiers would cache it, and drop the keys that they have.
      return new Response("The key directory is unavailable.\n", {
        status: 503,
        headers: { "cache-control": "no-store", "access-control-allow-origin": "*" },
      });
    }
  };
}

function respond(request: Request, { headers, body }: DirectoryDocument): Response {
  const tags = request.headers.get("if-none-match")?.split(",") ?? [];
  if (tags.some((tag) => ["*", headers.etag, `W/${headers.etag}`].includes(tag.trim()))) {
    return new Response(null, { status: 304, headers });
  }
  return new Response(request.method === "HEAD" ? null : body, { headers });
}

function preflight(): Response {
  return new Response(null, {
    status: 204,
    headers: {
      allow: ALLOWED_METHODS,
      "access-control-allow-origin": "*",
      "access-control-allow-methods": ALLOWED_METHODS,
      "access-control-allow-headers": "*",
    },
  });
}
