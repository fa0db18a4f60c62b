import { lookup, Resolver } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { BotsealError, hasCode } from "../../base/errors.ts";
import { isPublicAddress, parseAddress } from "../../protocol/http/address.ts";
import type { FetchGuard } from "../../protocol/http/document.ts";
import { isLoopback } from "../../protocol/http/host.ts";
import { networkError } from "../../protocol/http/network-failure.ts";
import { watchHostsFile } from "./hosts-file.ts";

/** The second try takes twice as long. */
const FIRST_TRY_MS = 3000;
/** How long one family's addresses wait for the other's, as in RFC 8305. */
const RESOLUTION_DELAY_MS = 50;
/** After these prompt failures the system may still know the name, from a search domain, mDNS or a VPN. */
const CODES_FOR_SYSTEM_LOOKUP = ["ENOTFOUND", "ENODATA", "EBADNAME", "ECONNREFUSED"];

const findInHostsFile = watchHostsFile();

export interface AddressOptions extends Pick<FetchGuard, "allowPrivate" | "allowLoopback"> {
  /** The resolver to ask, as `HOST:PORT`, in place of the system's. */
  dns?: string | undefined;
}

/** The addresses of a URL's host. Rejects with `address-refused` if any of them may not be fetched. */
export type ResolveHost = (url: URL) => Promise<string[]>;

export function createResolver(server: string | undefined, timeoutMs = 1000): Resolver {
  const resolver = new Resolver({ timeout: timeoutMs, tries: 2 });
  try {
    if (server) resolver.setServers([server.replace(/^localhost\b/, "127.0.0.1")]);
  } catch {
    throw new BotsealError("bad-argument", `${server} is not a resolver's address, such as 127.0.0.1:53.`);
  }
  return resolver;
}

/** Connect to the returned addresses, never to the name, so that a second DNS lookup cannot bypass the check. */
export function createGuardedResolve({ allowPrivate, allowLoopback, dns }: AddressOptions): ResolveHost {
  // Throws now if the address is wrong.
  if (dns !== undefined) createResolver(dns);

  function isAllowed(text: string): boolean {
    const address = parseAddress(text);
    if (allowPrivate || (allowLoopback && address?.range() === "loopback")) return true;
    return address !== undefined && isPublicAddress(address);
  }

  return async (url) => {
    const addresses = await lookupAddresses(url, dns);
    if (addresses.every(isAllowed)) return addresses;
    throw new BotsealError("address-refused", `${url.hostname} is at an address that may not be fetched.`);
  };
}

/** The system's lookup comes last, because it runs two at a time: two names whose DNS hangs would hold up all others. */
export async function lookupAddresses(url: URL, server?: string): Promise<string[]> {
  const host = bareHost(url);
  if (parseAddress(host)) return [host];
  // RFC 6761: these names are loopback whatever a resolver says.
  if (isLoopback(url)) return ["127.0.0.1", "::1"];
  if (server !== undefined) return queryAddresses(host, server);
  try {
    return (await findInHostsFile(host)) ?? (await queryAddresses(host));
  } catch (error) {
    if (!CODES_FOR_SYSTEM_LOOKUP.some((code) => hasCode(error, code))) throw error;
    return (await lookup(host, { all: true })).map(({ address }) => address);
  }
}

/** IPv4 addresses come first. Each lookup has its own resolver, which reads the system's settings as they are now. */
async function queryAddresses(host: string, server?: string): Promise<string[]> {
  const resolver = createResolver(server, FIRST_TRY_MS);
  const queries = [resolver.resolve4(host), resolver.resolve6(host)];
  const results = Promise.allSettled(queries);
  // Some servers never answer a query for AAAA records.
  await Promise.race([
    results,
    Promise.any(queries).then(
      () => sleep(RESOLUTION_DELAY_MS),
      () => {},
    ),
  ]);
  resolver.cancel();
  const addresses = (await results).flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  if (addresses.length > 0) return addresses;
  // Both failed. A timeout or a server's failure says more than the other family's lack of records.
  const errors = (await results).flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  throw errors.find((error) => !hasCode(error, "ENODATA")) ?? errors[0] ?? networkError("ENODATA", undefined);
}

/** The host without the brackets of an IPv6 address. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}
