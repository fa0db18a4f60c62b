// What the page's buttons do. Each acts on the site in the URL, and ends in a redirect to a page that says what holds.
import { formToken, type SiteClaim } from "#lib/my-site/claim";
import { containsScope, parseRuleChange, type RuleChange } from "#lib/my-site/effective-rules";
import type { ChangeableSite } from "#lib/my-site/server/owned-site";
import { isRefusal } from "#lib/my-site/server/service";
import { services } from "../../_site/services.ts";
import type { FormValues, Visit } from "../../_tools/visit.ts";
import { forgetCookies, holdCookie, MAX_SITES } from "./cookie.ts";
import { type Outcome, redirectTo } from "./outcome.ts";
import type { OwnerProblem } from "./problems.ts";

type Post = Visit & { posted: FormValues };

/** Returns a problem if the domain cannot be taken. */
export async function addSite(
  { context, posted }: Post,
  held: SiteClaim[],
): Promise<Response | OwnerProblem> {
  const made = await (await services()).mySite.newClaim(posted.domain ?? "");
  if (typeof made === "string") return made;
  // A new secret would invalidate a proof that the owner may have published.
  const claim = held.find(({ site }) => site === made.site) ?? made;
  if (claim === made && held.length >= MAX_SITES) return "too-many-sites";
  const { headers } = redirectTo(context, claim.site, undefined, [holdCookie(context.identity, claim)]);
  // A 307 posts the log lines again, to the site's page.
  return new Response(null, { status: posted.lines?.trim() ? 307 : 303, headers });
}

export async function resumeSite({ context, posted }: Post, held: SiteClaim[]): Promise<Response> {
  const { mySite } = await services();
  const claim = await mySite.claimFromSecret(posted.secret?.trim() ?? "");
  if (!claim) return redirectTo(context, "", { code: "bad-secret" });
  const old = held.find(({ site }) => site === claim.site);
  if (!old && held.length >= MAX_SITES) return redirectTo(context, "", { code: "too-many-sites" });
  if (old && old.secret !== claim.secret && !posted.replace) {
    // A secret with a typo looks as good as any, so only one that is known to work replaces one that is not.
    const isBetter = (await mySite.wasProved(claim)) === true && (await mySite.wasProved(old)) === false;
    if (!isBetter) return redirectTo(context, "", { code: "other-secret" });
  }
  return redirectTo(context, claim.site, { code: "check" }, [holdCookie(context.identity, claim)]);
}

export async function changeSite(post: Post, site: string, claim: SiteClaim | undefined): Promise<Response> {
  const { context, headers, posted } = post;
  if (!claim || posted.token !== (await formToken(claim)))
    return redirectTo(context, site, { code: "stale-form" });
  if (posted.do === "check-dns") return redirectTo(context, site, { code: "check-dns" });
  if (posted.do === "forget") {
    const response = redirectTo(context, "", undefined, forgetCookies(context.identity, headers, claim));
    // Back would otherwise show the site's answered pages, with their log lines.
    response.headers.set("clear-site-data", '"cache"');
    return response;
  }
  const code = await applyForm(claim, posted);
  return redirectTo(context, site, { code, typed: code === "saved" ? undefined : posted.seconds });
}

async function applyForm(claim: SiteClaim, posted: FormValues): Promise<Outcome["code"]> {
  const change = parseChange(posted);
  if (!change && posted.do !== "drop-robots") return posted.do === "delay" ? "bad-seconds" : "stale-form";

  async function apply(site: ChangeableSite): Promise<Outcome["code"]> {
    if (!change) return (await site.dropRobotsCopies()) ? "dropped" : "unconfirmed";
    // The proof may cover less than it did when the page was shown.
    if (change.at && !containsScope(site.owned, change.at)) return "not-lifted";
    return (await site.change(change)) ? "saved" : "unconfirmed";
  }
  const result = await (await services()).mySite.change(claim, apply);
  return isRefusal(result) ? result.code : result;
}

function parseChange({ do: action, host, scope, seconds = "" }: FormValues): RuleChange | undefined {
  const at = host ? ({ host, scope: scope === "domain" ? "domain" : "host" } as const) : undefined;
  switch (action) {
    case "exclude":
      return { excluded: true };
    case "lift-exclusion":
      return { excluded: false, at };
    case "lift-delay":
      return { secondsBetweenRequests: null, at };
    case "delay":
      return parseRuleChange({ secondsBetweenRequests: parseSeconds(seconds) });
    default:
      return undefined;
  }
}

/** Takes full-width digits and a decimal comma. "1,000" could mean two things, so it is not a number here. */
function parseSeconds(typed: string): number {
  const text = typed
    .normalize("NFKC")
    .trim()
    .replace(/,(?=\d\d?$)/, ".");
  return /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
}
