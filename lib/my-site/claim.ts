// A claim is derived from its secret, which includes the site's host, so nothing is stored until it is proved.
import { toHex } from "../base/text.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { canonicalHost, isLoopback, parseHttpUrl } from "../protocol/http/host.ts";
import { isPublicSuffix } from "../protocol/http/registered-domain.ts";

const RECORD_LABEL = "_botseal";
const FILE_PATH = "/.well-known/botseal.txt";
const SECRET_BYTES = 24;
const DIGEST_BYTES = 20;
// The record's name must fit into DNS's 253 characters too.
const MAX_HOST_LENGTH = 240;
const MAX_INPUT_LENGTH = 4096;

const SECRET_PATTERN = /^secret-[\da-f]{48}\.([\w.-]+)(?:~(https?)~(\d{0,5}))?$/;
export const PROOF_PATTERN = /^botseal-owner=([\w.:[\]-]+)\/[\da-f]{40}$/;

/** The origin of the bot whose site accepts the claims. */
export interface BotOrigin {
  origin: string;
  /** In a trial, the claimed site may be on loopback, on any port, and without TLS. */
  isTrial: boolean;
}

export interface SiteClaim {
  secret: string;
  /** Names the site in URLs. It is the host, and in a trial it may go on with a scheme and a port. */
  site: string;
  /** The host that the file proves. */
  host: string;
  /** The domain that the DNS record proves, with its subdomains. It is the host without any "www.". */
  domain: string;
  /** The text to publish, in either the DNS record or the file. */
  proof: string;
  recordName: string;
  fileUrl: string;
}

export type DomainProblem = "bad-domain" | "public-suffix";

/** Creates a claim from user input, which may be a domain, a URL or an email address. */
export async function newClaim(input: string, botOrigin: BotOrigin): Promise<SiteClaim | DomainProblem> {
  const text = input
    .slice(0, MAX_INPUT_LENGTH)
    .normalize("NFKC")
    .replace(/^[\s"'<“‘]+/, "")
    .replace(/^(mailto:|\*?\.|\/\/)/i, "")
    .replace(/[\s"'>”’,;]{1,20}$/, "");
  const hasScheme = /^[a-z]+:\/\//i.test(text);
  const url = /^[^/]*\s/.test(text) ? undefined : parseHttpUrl(hasScheme ? text : `https://${text}`);
  const host = url && canonicalHost(url.hostname);
  if (!url || !host) return "bad-domain";
  const problem = checkHost(host, botOrigin);
  if (problem) return problem;

  const scheme = url.protocol === "http:" || (url.port && !hasScheme) ? "http" : "https";
  const trialSuffix = botOrigin.isTrial && (url.port || scheme === "http") ? `~${scheme}~${url.port}` : "";
  const random = toHex(crypto.getRandomValues(new Uint8Array(SECRET_BYTES)));
  return (await claimFromSecret(`secret-${random}.${host}${trialSuffix}`, botOrigin)) ?? "bad-domain";
}

/**
 * Returns undefined for a secret that `newClaim` could not have created here. Anybody can make up a valid secret, so a
 * claim alone proves nothing.
 */
export async function claimFromSecret(secret: string, botOrigin: BotOrigin): Promise<SiteClaim | undefined> {
  const [, host, scheme, port] = SECRET_PATTERN.exec(secret) ?? [];
  if (!host || canonicalHost(host) !== host || checkHost(host, botOrigin)) return undefined;
  const file = URL.parse(`${scheme ?? "https"}://${host}:${port ?? ""}${FILE_PATH}`);
  if (!file || (scheme && !botOrigin.isTrial)) return undefined;

  const withoutWww = host.replace(/^www\./, "");
  const domain = isPublicSuffix(withoutWww) ? host : withoutWww;
  const proof = `botseal-owner=${new URL(botOrigin.origin).host}/${await digest("proof", botOrigin.origin, host, secret)}`;
  const site = secret.slice(secret.indexOf(".") + 1);
  return { secret, site, host, domain, proof, recordName: `${RECORD_LABEL}.${domain}`, fileUrl: file.href };
}

/** What an owner would type to claim this site. */
export function siteAsTyped(site: string): string {
  const [host, scheme, port] = site.split("~");
  return scheme ? `${scheme}://${host}${port ? `:${port}` : ""}` : host!;
}

/** The claim's name with "www." added or removed, if that could be claimed too. */
export function otherNameOf({ site, host, domain }: SiteClaim): Pick<SiteClaim, "site" | "host"> | undefined {
  if (parseAddress(host) || (host === domain && host.startsWith("www."))) return undefined;
  const other = host === domain ? `www.${host}` : domain;
  return { host: other, site: other + site.slice(host.length) };
}

/** A CSRF token that ties a form to its claim. Only the secret's holder can compute it. */
export function formToken({ secret }: SiteClaim): Promise<string> {
  return digest("form", secret);
}

function checkHost(host: string, { isTrial }: BotOrigin): DomainProblem | undefined {
  if (host.length > MAX_HOST_LENGTH || /[^.]{64}/.test(host)) return "bad-domain";
  if (isLoopback(new URL(`https://${host}`))) return isTrial ? undefined : "bad-domain";
  if (host.startsWith("[") || parseAddress(host)) return "bad-domain";
  return isPublicSuffix(host) ? "public-suffix" : undefined;
}

async function digest(...parts: string[]): Promise<string> {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(parts)));
  return toHex(new Uint8Array(bytes, 0, DIGEST_BYTES));
}
