// A text page depends on little but what the site reads at its start, so it is rendered once.
import type { FunctionComponent } from "react";
import { PAGE_CACHE_CONTROL } from "#lib/site/services/headers";
import { memoizeAsync } from "../_site/memoize-async.ts";
import { contextFor, type PageContext, type PageProps } from "../_site/pages.ts";
import { type RenderedDocument, renderPage } from "../_site/render.tsx";
import { type Page, routeRequest } from "../_site/routing.ts";
import { services } from "../_site/services.ts";
import { waitForTurn } from "../_site/turns.ts";
import { NotFoundMessage } from "./not-found.tsx";

type Handler = (request: Request) => Promise<Response>;
type Render = (context: PageContext) => RenderedDocument | Promise<RenderedDocument>;
type Responder = (context: PageContext) => Promise<Response>;

// A redirect may depend on Accept-Language, and many CDNs ignore Vary.
const REDIRECT_HEADERS = { vary: "Accept-Language", "cache-control": "private, no-cache" };

const notFound = renderOnce((context) => renderPage(context, NotFoundMessage), 404, "private, no-store");

export function serveTextPage(page: Page, Content: FunctionComponent<PageProps>): Handler {
  return serveDocument(page, (context) => renderPage(context, Content, page));
}

/** Makes the route handler for `path` in each language. */
export function serveDocument(path: string, render: Render): Handler {
  const respond = renderOnce(render, 200, PAGE_CACHE_CONTROL);
  return async (request) => {
    const routing = routeRequest(request, (await services()).bot.identity.site);
    if (routing.action !== "serve" || routing.page !== path) return redirectOrNotFound(request);
    await waitForTurn();
    return respond(await contextFor(routing.language));
  };
}

/** Answers any request that no route serves. */
export async function redirectOrNotFound(request: Request): Promise<Response> {
  await waitForTurn();
  const routing = routeRequest(request, (await services()).bot.identity.site);
  if (routing.action !== "redirect") return notFound(await contextFor(routing.language));
  return new Response(null, { status: 307, headers: { ...REDIRECT_HEADERS, location: routing.location } });
}

function renderOnce(render: Render, status: number, cacheControl: string): Responder {
  const versions = new Map<string, () => Promise<{ body: Buffer<ArrayBuffer>; init: ResponseInit }>>();
  return async (context) => {
    const key = `${context.language} ${context.offersMySite}`;
    if (!versions.has(key)) {
      const version = memoizeAsync(async () => {
        const { text, headers } = await render(context);
        return {
          body: Buffer.from(text),
          init: { status, headers: { ...headers, "cache-control": cacheControl } },
        };
      });
      versions.set(key, version);
    }
    const { body, init } = await versions.get(key)!();
    return new Response(body, init);
  };
}
