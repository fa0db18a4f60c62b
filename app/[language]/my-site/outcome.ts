// Carries what came of a form to the page that follows. That page deletes the cookie, so a notice shows once.
import { MINUTE } from "#lib/base/time";
import type { BotIdentity } from "#lib/bot/file/types";
import type { PageContext } from "../../_site/pages.ts";
import { readCookie, setCookie } from "./cookie.ts";
import { sitePath } from "./paths.ts";

const COOKIE = "botseal-notice";
const MAX_TYPED_LENGTH = 100;

const CODES = [
  "check",
  "check-dns",
  "saved",
  "dropped",
  "not-lifted",
  "unconfirmed",
  "bad-seconds",
  "bad-secret",
  "other-secret",
  "too-many-sites",
  "stale-form",
  "not-proved",
  "not-checked",
  "busy",
  "no-database",
  "database-unavailable",
] as const;

export interface Outcome {
  /** `check` asks the page to look for the proof, and `check-dns` for a DNS record beside a file that was found. */
  code: (typeof CODES)[number];
  /** A delay that was refused, as it was typed. */
  typed?: string | undefined;
}

/** `site` is empty for the start page. */
export function outcomeCookie(identity: BotIdentity, site: string, { code, typed }: Outcome): string {
  const fields = new URLSearchParams({
    site,
    code,
    ...(typed && { typed: typed.slice(0, MAX_TYPED_LENGTH) }),
  });
  return setCookie(identity, COOKIE, fields.toString(), MINUTE);
}

export function clearOutcomeCookie(identity: BotIdentity): string {
  return setCookie(identity, COOKIE, "", 0);
}

/** Gives nothing for another site's page, which may be loading in another tab. */
export function readOutcome(identity: BotIdentity, headers: Headers, site: string): Outcome | undefined {
  const fields = new URLSearchParams(readCookie(identity, headers, COOKIE));
  const code = CODES.find((each) => each === fields.get("code"));
  return code && fields.get("site") === site ? { code, typed: fields.get("typed") ?? undefined } : undefined;
}

/** Sends the browser to a site's page, which it can then reload and come back to without posting again. */
export function redirectTo(
  context: PageContext,
  site: string,
  outcome?: Outcome,
  cookies: string[] = [],
): Response {
  const all = [...cookies, ...(outcome ? [outcomeCookie(context.identity, site, outcome)] : [])];
  const headers = new Headers({ location: sitePath(context, site), "cache-control": "no-store" });
  for (const cookie of all) headers.append("set-cookie", cookie);
  return new Response(null, { status: 303, headers });
}
