import type { OwnedSite } from "#lib/my-site/server/owned-site";
import type { MySiteRefusal } from "#lib/my-site/server/service";
import { MINUTE } from "#lib/base/time";
import type { SiteClaim } from "#lib/my-site/claim";
import { WORDS } from "#lib/locales/words";
import { readAtMost } from "#lib/base/streams";
import { findingText } from "#lib/my-site/report";
import { type OwnerProblem, ownerProblemText } from "../../[language]/my-site/problems.ts";
import { services } from "../../_site/services.ts";

const MAX_BODY_BYTES = 8192;

export const PRIVATE_HEADERS = { "cache-control": "private, no-store" };

const HTTP_STATUSES: Partial<Record<OwnerProblem, number>> = {
  "not-proved": 403,
  busy: 429,
  "not-checked": 503,
  "no-database": 503,
  "database-unavailable": 503,
};

export async function bearerClaim(request: Request): Promise<SiteClaim | undefined> {
  const [, secret = ""] = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  return (await services()).mySite.claimFromSecret(secret);
}

/** Undefined for a body that is too long, or not JSON. */
export async function readJsonBody(request: Request): Promise<unknown> {
  const { bytes, truncated } = await readAtMost(request.body, MAX_BODY_BYTES);
  return truncated ? undefined : new Response(bytes).json().catch(() => undefined);
}

export function badRequest(message: string): Response {
  return Response.json(
    { error: { code: "bad-request", message } },
    { status: 400, headers: PRIVATE_HEADERS },
  );
}

export function errorResponse(
  { code, findings }: { code: OwnerProblem; findings?: MySiteRefusal["findings"] },
  claim?: SiteClaim,
): Response {
  const found =
    claim &&
    findings &&
    Object.fromEntries(
      Object.entries(findings).map(([place, finding]) => [
        place,
        { code: finding.code, message: findingText(finding, claim, WORDS.en) },
      ]),
    );
  const message = `${ownerProblemText(code, WORDS.en)} ${WORDS.en.mySite.unchanged}`;
  const headers = { ...PRIVATE_HEADERS, ...(code === "busy" && { "retry-after": String(MINUTE) }) };
  return Response.json({ error: { code, message, found } }, { status: HTTP_STATUSES[code] ?? 400, headers });
}

/** The refusal of something that needs more than a proof which could not be checked. */
export function unconfirmedRefusal({ unconfirmed }: OwnedSite): MySiteRefusal {
  return { code: "not-checked", findings: unconfirmed!.findings };
}

export async function siteResponse(site: OwnedSite): Promise<Response> {
  const { rules, ...effectiveRules } = await site.effectiveRules();
  const { host: domain, scope } = site.owned;
  const shownRules = rules.map(({ host, scope, seconds, time, by, coversAll }) => ({
    // Do not reveal how far the operator's rule extends beyond this owner's site.
    ...(by === "operator" && coversAll ? site.owned : { host, scope }),
    excluded: seconds === null,
    secondsBetweenRequests: seconds,
    by,
    since: time === null ? null : new Date(time).toISOString(),
  }));
  return Response.json(
    { domain, scope, ...effectiveRules, rules: shownRules, ...(await site.record?.activity()) },
    { headers: PRIVATE_HEADERS },
  );
}
