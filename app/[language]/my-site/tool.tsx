import { fill, formatList } from "#lib/locales/format";
import type { SiteClaim } from "#lib/my-site/claim";
import { ForgetForms } from "../../_tools/forms.tsx";
import { toolPage } from "../../_tools/page.tsx";
import { isSent, type Visit } from "../../_tools/visit.ts";
import { addSite, changeSite, resumeSite } from "./actions.ts";
import { holdCookie, readHeldClaims } from "./cookie.ts";
import { clearOutcomeCookie, readOutcome, redirectTo } from "./outcome.ts";
import type { View } from "./parts.tsx";
import { formId, SITE_FORMS } from "./paths.ts";
import { siteView } from "./site-view.tsx";
import { startView } from "./start.tsx";

/** The path says which site is shown and acted on. The cookies only say which secrets this browser holds. */
export async function mySiteTool(visit: Visit): Promise<Response> {
  const { context, headers } = visit;
  const site = visit.rest.slice(1);
  const held = await readHeldClaims(headers);
  const claim = held.find((each) => each.site === site);

  if (isSent(visit)) {
    const { do: action, lines } = visit.posted;
    if (!site) {
      if (action === "resume") return resumeSite(visit, held);
      const added = await addSite(visit, held);
      if (added instanceof Response) return added;
      return respond(visit, held, await startView(visit, { site, held, problem: added }));
    }
    if (action && action !== "check") return changeSite(visit, site, claim);
    // Log lines would not outlast the redirect.
    if (action && !lines?.trim()) return redirectTo(context, site, { code: "check" });
  }

  const outcome = visit.posted ? undefined : readOutcome(context.identity, headers, site);
  const view = claim
    ? await siteView(visit, claim, isSent(visit) && visit.posted.do ? { code: "check" } : outcome)
    : await startView(visit, { site, held, problem: outcome?.code });
  const response = await respond(visit, held, view);
  if (outcome) response.headers.append("set-cookie", clearOutcomeCookie(context.identity));
  // A secret is kept for a year from its last use.
  if (claim) response.headers.append("set-cookie", holdCookie(context.identity, claim));
  return response;
}

async function respond(visit: Visit, held: SiteClaim[], { body, ...options }: View): Promise<Response> {
  const { identity, language, words } = visit.context;
  const selfHosted = identity.surfaces.filter((surface) => surface.selfHosted).map(({ name }) => name);
  const response = await toolPage(
    visit,
    { page: "my-site", ...options },
    <div className="my-site">
      {selfHosted.length > 0 && (
        <p className="small">{fill(words.mySite.selfHosted, { names: formatList(selfHosted, language) })}</p>
      )}
      {body}
      <ForgetForms prefix={SITE_FORMS} except={held.map(({ site }) => formId(site))} />
    </div>,
  );
  // Back must show what holds now. The answer to a POST cannot be fetched again, so it has to stay.
  if (!visit.posted) response.headers.set("cache-control", "private, no-store");
  return response;
}
