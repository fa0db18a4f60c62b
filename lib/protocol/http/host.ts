import { BotsealError } from "../../base/errors.ts";
import { parsedString } from "../../base/fields.ts";
import { isPublicAddress, parseAddress } from "./address.ts";

export function hostOf(url: URL): string {
  let host = url.hostname;
  while (host.endsWith(".")) host = host.slice(0, -1);
  return host;
}

/** Normalizes a host name from user input to the form that `hostOf` returns: lower case, Punycode, no trailing dot. */
export function canonicalHost(text: string): string | undefined {
  const url = /^(\[[\da-f:.]+\]|[^\s/\\:?#@]+)$/i.test(text) ? URL.parse(`http://${text}`) : null;
  const host = url ? hostOf(url) : "";
  return /^(\[.+\]|[\w-]+(\.[\w-]+)*)$/.test(host) ? host : undefined;
}

/** Whether `host` is `domain` or lies under it, on whole labels. */
export function isWithinDomain(host: string, domain: string): boolean {
  return host === domain || host.endsWith(`.${domain}`);
}

export function isLoopback(url: URL): boolean {
  const host = hostOf(url);
  return isWithinDomain(host, "localhost") || parseAddress(host)?.range() === "loopback";
}

/** True only for a loopback name or a literal non-public address. Any other name might resolve to a public address. */
export function isPrivateWithoutDns(url: URL): boolean {
  const address = parseAddress(hostOf(url));
  return address ? !isPublicAddress(address) : isLoopback(url);
}

export function parseHttpUrl(text: string | URL, base?: URL): URL | undefined {
  const url = URL.parse(text, base);
  return url?.protocol === "https:" || url?.protocol === "http:" ? url : undefined;
}

export function requireHttpUrl(text: string | URL): URL {
  const url = parseHttpUrl(text);
  if (url) return url;
  throw new BotsealError("bad-argument", `${JSON.stringify(String(text))} is not an http or https URL.`, {
    hint: "Write it in full, such as https://shop.example/page.",
  });
}

// As typed, as a word processor curls them, and as JSON and logs escape them.
const QUOTES = /\\x22|\\?["'“”]/g;
const MEMBER_NAME = /^\s*[a-z*][\w.*-]*=/i;

/**
 * Parses an origin from user input, which may be a Signature-Agent header in any of its forms. A bare host name means
 * https, and quotes or a path are dropped. A header that names several origins gives none.
 */
export function parseOriginInput(text: string): string | undefined {
  const value = text.replace(QUOTES, "").replace(/^\s*signature-agent:/i, "");
  const members = MEMBER_NAME.test(value) ? value.split(/,(?=\s*[\w.*-]+=)/) : [value];
  const [origin, ...others] = members.map((member) => {
    const bare = member.replace(MEMBER_NAME, "").split(";")[0]!.trim();
    const url = parseHttpUrl(bare.includes("://") ? bare : `https://${bare}`);
    return url && canonicalHost(url.hostname) ? url.origin : undefined;
  });
  return others.every((other) => other === origin) ? origin : undefined;
}

export const HOST_HINT =
  'Write a host name alone, such as "shop.example": no scheme, port, path or wildcard.';
export const hostName = parsedString(HOST_HINT, canonicalHost);
