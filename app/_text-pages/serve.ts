// A text page depends on little but what the site reads at its start, so it is rendered once.
import type { FunctionComponent } from "react";
import { PAGE_CACHE_CONTROL } from "#lib/site/services/headers";
import { NotFoundMessage } from "../_components/not-found.tsx";
import { memoizeAsync } from "../_site/memoize-async.ts";
import { contextFor, type PageProps } from "../_site/pages.ts";
import { type Page, REDIRECT_HEADERS, routeRequest } from "../_site/routing.ts";
import { services } from "../_site/services.ts";
import { waitForTurn } from "../_site/turns.ts";
import { type RenderedPage, renderTextPage } from "./render.tsx";

type Responder = () => Response;

/** Makes a text page's route handler. proxy.ts skips these paths, so the handler does its own routing. */
export function serveTextPage(
  page: Page | undefined,
  Content: FunctionComponent<PageProps>,
): (request: Request) => Promise<Response> {
  const responders = new Map<string, () => Promise<Responder>>();
  return async (request) => {
    await waitForTurn();
    const routing = routeRequest(request, (await services()).bot.identity.site);
    if (routing.action === "redirect")
      return new Response(null, {
        status: 307,
        headers: { ...REDIRECT_HEADERS, location: routing.location },
      });

    const context = await contextFor(routing.language);
    const exists = page !== undefined && routing.path === `/${context.language}/${page}`;
    const key = `${context.language} ${exists} ${context.offersMySite}`;
    if (!responders.has(key)) {
      const create = async (): Promise<Responder> =>
        exists
          ? createResponder(await renderTextPage(context, Content, page), 200, PAGE_CACHE_CONTROL)
          : createResponder(await renderTextPage(context, NotFoundMessage), 404, "private, no-store");
      responders.set(key, memoizeAsync(create));
    }
    return (await responders.get(key)!())();
  };
}

/** For another route that proxy.ts skips, when the path turns out not to be its own. */
export const redirectOrNotFound = serveTextPage(undefined, NotFoundMessage);

function createResponder({ html, policy }: RenderedPage, status: number, cacheControl: string): Responder {
  const body = Buffer.from(html);
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": policy,
    "cache-control": cacheControl,
  };
  return () => new Response(body, { status, headers });
}
