import { type NextRequest, NextResponse } from "next/server";
import { LANGUAGE_HEADER } from "./app/_site/language.ts";
import { contentSecurityPolicy } from "./app/_site/policy.ts";
import { REDIRECT_HEADERS, routeRequest } from "./app/_site/routing.ts";
import { services } from "./app/_site/services.ts";
import { waitForRenderSlot } from "./app/_site/render-queue.ts";

// On the key directory and the text pages, a proxy would cost a third of the throughput. It would also buffer the
// API's request bodies.
export const config = {
  matcher:
    "/((?!\\.well-known/http-message-signatures-directory$|_next/static/|(?:[^%]+/)?api/inspect$|[^%]+/(?:verify|guide/signatures|guide/crawlers)$).*)",
};

/** A tool's page is rendered on another thread, and brings its own policy. */
const TOOL_PATH = /^\/(?!api\/)[^/]+\/(?:inspect|robots|doctor|my-site(?:\/[^/]+)?)$/;

/** Sends each request to its page, with its language, and a Content-Security-Policy with a fresh nonce. */
export async function proxy(request: NextRequest): Promise<NextResponse> {
  // Next.js makes a destination relative only if it has this URL's origin. nextUrl would change 127.0.0.1 to localhost.
  const url = new URL(request.url);
  const { site } = (await services()).bot.identity;
  const routing = routeRequest(request, site);
  if (routing.action === "redirect")
    return NextResponse.redirect(new URL(routing.location, url), { headers: REDIRECT_HEADERS });

  const target = new URL(routing.path + url.search, url);
  const pass = (init = {}): NextResponse =>
    routing.path === url.pathname ? NextResponse.next(init) : NextResponse.rewrite(target, init);
  if (TOOL_PATH.test(routing.path)) return pass();

  await waitForRenderSlot();
  const policy = noncePolicy(crypto.randomUUID());
  const headers = new Headers(request.headers);
  headers.set(LANGUAGE_HEADER, routing.language);
  headers.set("content-security-policy", policy);
  restoreFormHost(headers);
  return pass({ request: { headers }, headers: { "content-security-policy": policy } });
}

/**
 * Next.js refuses a form whose Origin is not the host that it sees, and a reverse proxy such as nginx replaces Host by default.
 * Sec-Fetch-Site, which no page can set, shows that the form was our own.
 */
function restoreFormHost(headers: Headers): void {
  const origin = URL.parse(headers.get("origin") ?? "");
  if (origin && headers.get("sec-fetch-site") === "same-origin") headers.set("x-forwarded-host", origin.host);
}

function noncePolicy(nonce: string): string {
  const development = process.env.NODE_ENV === "development";
  return contentSecurityPolicy(
    `'nonce-${nonce}' 'strict-dynamic'${development ? " 'unsafe-eval'" : ""}`,
    `'self'${development ? " 'unsafe-inline'" : ""}`,
  );
}
