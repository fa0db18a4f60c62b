// Sets apart the requests that a site makes to itself. Anybody can send WordPress's User-Agent, and a local proxy makes
// every address a loopback one, so a request is held until the rest of the log has shown who sent it.
import { getOrCreate } from "../../base/maps.ts";
import { MINUTE } from "../../base/time.ts";
import { namesBrowser } from "../../verify/crawlers/declared-name.ts";
import { type AddressKey, addressText } from "./address-key.ts";
import { AnswerCount } from "./answers.ts";
import type { Hit } from "./hit.ts";
import { largest, requestsOf, userAgentSample } from "./top-counter.ts";
import type { OwnSource, OwnTraffic } from "./types.ts";
import type { Visitor } from "./visitors.ts";

type Kind = OwnSource["kind"];

/** An address that calls wp-cron.php in the name of one site. All proxies count as one address. */
interface CronCaller {
  site: string;
  place: AddressKey;
  /** In how many minutes it called. */
  minutes: number;
  lastMinute: number;
  /** Its requests for WordPress's own services, less those for anything else. */
  serviceLead: number;
}

interface OwnEntry {
  kind: Kind;
  visitor: Visitor;
  answers: AnswerCount;
  addresses: Set<AddressKey>;
  refusedPath: string | null;
}

const WORDPRESS_SERVICE = /\/(?:wp-cron\.php|wp-admin\/|wp-json\/)|[?&](?:rest_route|wp_scrape_key)\b/;
const DUMMY_CONNECTION = "(internal dummy connection)";
const ANY_PROXY = "proxy";

const MAX_HELD = 10_000;
const MAX_CALLERS = 1000;
/** More addresses than this that call wp-cron.php are a flood, and not a site's servers. */
const MAX_SERVERS = 8;
const MAX_SOURCES = 20;
const MAX_ADDRESSES = 20;

export class OwnTrafficFilter {
  readonly #held: Hit[] = [];
  readonly #callers = new Map<string, CronCaller>();
  readonly #sources = new Map<string, OwnEntry>();
  readonly #total = new AnswerCount();
  /** Requests from loopback addresses, less those from all others. */
  #loopbackLead = 0;
  #isLoopbackProxy = false;

  get isFull(): boolean {
    return this.#held.length >= MAX_HELD;
  }

  get addresses(): AddressKey[] {
    return [...this.#sources.values()].flatMap(({ addresses }) => [...addresses]);
  }

  /** To be asked of every request, since each tells whether a proxy is on the loopback address. */
  mayBeOwn(hit: Hit): boolean {
    const { wordPressSite, isLoopback } = hit.visitor;
    if (wordPressSite !== undefined || isDummyConnection(hit)) return true;
    this.#loopbackLead += isLoopback ? 1 : -1;
    if (!isLoopback || this.#isLoopbackProxy) return false;
    this.#isLoopbackProxy = isFromOutside(hit.visitor);
    return !this.#isLoopbackProxy;
  }

  hold(hit: Hit): void {
    this.#held.push(hit);
    const site = hit.visitor.wordPressSite;
    const place = placeOf(hit.visitor);
    if (site === undefined || place === undefined || !isCronCall(hit)) return;
    const key = `${site} ${place}`;
    if (this.#callers.size >= MAX_CALLERS && !this.#callers.has(key)) return;
    const caller = getOrCreate(this.#callers, key, () => ({
      site,
      place,
      minutes: 0,
      lastMinute: NaN,
      serviceLead: 0,
    }));
    const minute = Math.floor((hit.time ?? 0) / MINUTE);
    if (minute !== caller.lastMinute) caller.minutes++;
    caller.lastMinute = minute;
  }

  /** Decides on the requests that are held, by all that the log has shown so far. Returns those of strangers. */
  release(): Hit[] {
    const servers = findServers([...this.#callers.values()]);
    const held = this.#held.splice(0).map((hit) => {
      const [site, place] = [hit.visitor.wordPressSite, placeOf(hit.visitor)];
      const server = servers.find((each) => each.site === site && each.place === place);
      if (server) server.serviceLead += isServiceCall(hit) ? 1 : -1;
      return { hit, server };
    });
    const strangers: Hit[] = [];
    for (const { hit, server } of held) {
      const kind = this.#kindOf(hit, server);
      if (kind) this.#add(kind, hit);
      else strangers.push(hit);
    }
    return strangers;
  }

  #kindOf(hit: Hit, server: CronCaller | undefined): Kind | undefined {
    const { visitor } = hit;
    if (isDummyConnection(hit)) return "apache";
    // WordPress fetches its own pages too, but so could a stranger through the same proxy, or after one call to wp-cron.php.
    if (server && (isServiceCall(hit) || (server.place !== ANY_PROXY && server.serviceLead >= 0)))
      return "wordpress";
    if (!visitor.isLoopback || this.#isLoopbackProxy || this.#loopbackLead >= 0) return undefined;
    return visitor.wordPressSite === undefined ? "local" : "wordpress";
  }

  #add(kind: Kind, hit: Hit): void {
    const { visitor } = hit;
    const name = `${kind} ${visitor.claim?.name ?? ""}`;
    const key = this.#sources.has(name) || this.#sources.size < MAX_SOURCES ? name : kind;
    const source = getOrCreate(this.#sources, key, () => ({
      kind,
      visitor,
      answers: new AnswerCount(),
      addresses: new Set<AddressKey>(),
      refusedPath: null,
    }));
    source.answers.add(hit);
    if (hit.isRefused && hit.target) source.refusedPath = hit.target.withNames;
    this.#total.add(hit);
    const isServers = visitor.proxy === undefined || visitor.proxy === "private";
    if (visitor.key !== undefined && isServers && source.addresses.size < MAX_ADDRESSES)
      source.addresses.add(visitor.key);
  }

  totals(): OwnTraffic {
    const sources = [...this.#sources.values()].map(({ kind, visitor, answers, addresses, refusedPath }) => ({
      kind,
      token: visitor.claim?.name ?? null,
      userAgent: userAgentSample(visitor.userAgent),
      addresses: [...addresses].map(addressText),
      refusedPath,
      ...answers.totals(),
    }));
    const { requests, bytes } = this.#total;
    return { requests, bytes, sources: largest(sources, sources.length, requestsOf) };
  }
}

/**
 * A site's server calls wp-cron.php all day, so it is the caller in the most minutes. It may hold other sites, and the
 * same site may have other servers.
 */
function findServers(callers: CronCaller[]): CronCaller[] {
  const [main] = largest(callers, 1, ({ minutes }) => minutes);
  if (!main) return [];
  const servers = callers.filter(
    ({ site, place, minutes }) =>
      (place === main.place && (site === main.site || place !== ANY_PROXY)) ||
      (site === main.site && place === ANY_PROXY) ||
      minutes >= main.minutes / 4,
  );
  const isFlood = new Set(servers.map(({ place }) => place)).size > MAX_SERVERS;
  return isFlood ? servers.filter(({ place }) => place === ANY_PROXY) : servers;
}

function placeOf({ key, proxy }: Visitor): AddressKey | undefined {
  return proxy === undefined ? key : ANY_PROXY;
}

/** It counts even if it was refused, which the site's owner needs to know. */
function isCronCall({ target, status }: Hit): boolean {
  return target !== undefined && target.path.endsWith("/wp-cron.php") && status !== 404;
}

function isServiceCall({ target }: Hit): boolean {
  return WORDPRESS_SERVICE.test(target?.withNames ?? "");
}

/** Apache wakes its own processes with these. A log in the common format has no User-Agent. */
function isDummyConnection({ visitor: { proxy, isLoopback, userAgent }, method, target }: Hit): boolean {
  if (proxy !== "private") return false;
  if (method === "OPTIONS" && target?.path === "*")
    return userAgent.endsWith(DUMMY_CONNECTION) || (isLoopback && userAgent === "");
  return isLoopback && target?.path === "/" && userAgent.endsWith(DUMMY_CONNECTION);
}

/** Browsers and crawlers do not run on a web server, so if one has a loopback address, a proxy there passed it on. */
function isFromOutside({ claim, userAgent }: Visitor): boolean {
  if (!claim) return namesBrowser(userAgent);
  return claim.operator !== null || !["library", "monitoring", "other"].includes(claim.category);
}
