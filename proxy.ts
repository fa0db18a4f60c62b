import { type NextRequest, NextResponse } from "next/server";
import { LANGUAGE_HEADER } from "./app/_site/language.ts";
import { contentSecurityPolicy } from "./app/_site/policy.ts";
import { REDIRECT_HEADERS, routeRequest } from "./app/_site/routing.ts";
import { services } from "./app/_site/services.ts";
import { waitForTurn } from "./app/_site/turns.ts";

// On the key directory and the pages, a proxy would cost a third of the throughput. It would also buffer the tools'
// request bodies. The matcher must be one literal.
export const config = {
  matcher:
    "/((?!\\.well-known/http-message-signatures-directory$|_next/static/|[^%]+/(?:verify|guide/signatures|guide/crawlers|inspect|robots|doctor)$|(?!(?:.+/)?api/my-site)[^%]+/my-site(?:/[^/%]+)?$).*)",
};

/** Sends each request to its page, with its language, and a Content-Security-Policy with a fresh nonce. */
export async function proxy(request: NextRequest): Promise<NextResponse> {
  // Next.js makes a destination relative only if it has this URL's origin. nextUrl would change 127.0.0.1 to localhost.
  const url = new URL(request.url);
  const { site } = (await services()).bot.identity;
  const routing = routeRequest(request, site);
  if (routing.action === "redirect")
    return NextResponse.redirect(new URL(routing.location, url), { headers: REDIRECT_HEADERS });

  await waitForTurn();
  const policy = noncePolicy(crypto.randomUUID());
  const headers = new Headers(request.headers);
  headers.set(LANGUAGE_HEADER, routing.language);
  headers.set("content-security-policy", policy);
  const init = { request: { headers }, headers: { "content-security-policy": policy } };
  if (routing.path === url.pathname) return NextResponse.next(init);
  return NextResponse.rewrite(new URL(routing.path + url.search, url), init);
}

function noncePolicy(nonce: string): string {
  const development = process.env.NODE_ENV === "development";
  return contentSecurityPolicy(
    `'nonce-${nonce}' 'strict-dynamic'${development ? " 'unsafe-eval'" : ""}`,
    `'self'${development ? " 'unsafe-inline'" : ""}`,
  );
}
