// Headers that the running site and an export both send.

export function commonHeaders(basePath: string): Record<string, string> {
  return {
    // It binds the whole domain. Under a base path, that is the main site's decision.
    ...(!basePath && { "Strict-Transport-Security": "max-age=31536000" }),
    "X-Content-Type-Options": "nosniff",
  };
}

/** The key directory omits these, because verifiers do not use them and it is the busiest route. */
export const DOCUMENT_HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
  "Referrer-Policy": "same-origin",
  "X-Frame-Options": "DENY",
};

/** Brief, so that a change to the bot file soon reaches every reader. */
export const PAGE_CACHE_CONTROL = "public, max-age=300";
