// The only place where a browser keeps owners' secrets. Each site has a cookie, so that one tab cannot undo another's.
import { DAY } from "#lib/base/time";
import type { BotIdentity } from "#lib/bot/file/types";
import type { SiteClaim } from "#lib/my-site/claim";
import { services } from "../../_site/services.ts";

/** With the longest host names, this many fit into the 8 KiB that servers allow a header. */
export const MAX_SITES = 10;

/** Botseal 0.2 kept every secret in the cookie of this name. The others' names begin with it. */
const SHARED_NAME = "botseal-owner";
const SHARED_SEPARATOR = "!";
const LIFETIME_SECONDS = 365 * DAY;

function fullName({ origin, site }: BotIdentity, name: string): string {
  if (!origin.startsWith("https:")) return name;
  // A sibling subdomain cannot set a __Host- cookie, but such a cookie must have the path "/".
  return (site.basePath ? "__Secure-" : "__Host-") + name;
}

/** A Set-Cookie value. An empty `value` deletes the cookie. */
export function setCookie(identity: BotIdentity, name: string, value: string, seconds: number): string {
  return [
    `${fullName(identity, name)}=${value}`,
    `Path=${identity.site.basePath || "/"}`,
    `Max-Age=${value ? seconds : 0}`,
    "HttpOnly",
    "SameSite=Lax",
    ...(identity.origin.startsWith("https:") ? ["Secure"] : []),
  ].join("; ");
}

function cookieValues(headers: Headers, start: string): string[] {
  const cookies = (headers.get("cookie") ?? "").split(";").map((cookie) => cookie.trim());
  return cookies
    .filter((cookie) => cookie.startsWith(start))
    .map((cookie) => cookie.slice(cookie.indexOf("=") + 1));
}

export function readCookie(identity: BotIdentity, headers: Headers, name: string): string | undefined {
  return cookieValues(headers, `${fullName(identity, name)}=`)[0];
}

function sharedSecrets(identity: BotIdentity, headers: Headers): string[] {
  return readCookie(identity, headers, SHARED_NAME)?.split(SHARED_SEPARATOR, MAX_SITES + 1) ?? [];
}

/** The claims whose secrets this browser holds, one for each site, in the order of their names. */
export async function readHeldClaims(headers: Headers): Promise<SiteClaim[]> {
  const { bot, mySite } = await services();
  const own = cookieValues(headers, `${fullName(bot.identity, SHARED_NAME)}.`).slice(0, 2 * MAX_SITES);
  const claims = await Promise.all(
    [...sharedSecrets(bot.identity, headers), ...own].map(mySite.claimFromSecret),
  );
  const bySite = new Map(claims.flatMap((claim) => (claim ? [[claim.site, claim] as const] : [])));
  return [...bySite.values()].sort((one, other) => one.site.localeCompare(other.site));
}

export function holdCookie(identity: BotIdentity, { site, secret }: SiteClaim): string {
  return setCookie(identity, `${SHARED_NAME}.${site}`, secret, LIFETIME_SECONDS);
}

export function forgetCookies(identity: BotIdentity, headers: Headers, { site }: SiteClaim): string[] {
  const others = sharedSecrets(identity, headers).filter(
    (secret) => secret.slice(secret.indexOf(".") + 1) !== site,
  );
  return [
    setCookie(identity, `${SHARED_NAME}.${site}`, "", 0),
    setCookie(identity, SHARED_NAME, others.filter(Boolean).join(SHARED_SEPARATOR), LIFETIME_SECONDS),
  ];
}
