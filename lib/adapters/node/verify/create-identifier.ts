import { setMaxListeners } from "node:events";
import * as z from "zod";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import type { Clock } from "../../../base/time.ts";
import { requireHttpUrl } from "../../../protocol/http/host.ts";
import { readPins } from "../../../protocol/http/pins.ts";
import { type Crawler, type CrawlerEntry, parseCatalogue } from "../../../verify/crawlers/catalogue.ts";
import type { Identification } from "../../../verify/crawlers/identification.ts";
import {
  type Identifier,
  buildIdentifier,
  type IdentifierDependencies,
  type Visit,
} from "../../../verify/crawlers/identifier.ts";
import type { Registry } from "../../../verify/crawlers/registry.ts";
import { systemClock } from "../../web/clock.ts";
import { createGuardedFetch, type NetworkOptions } from "../transport.ts";
import { fileDocumentStore, defaultCacheFolder } from "./document-store.ts";
import { createDnsClient } from "./dns-client.ts";
import { NETWORK_CHECKS, type NetworkSettings } from "./network-settings.ts";

/** The options of {@link createIdentifier}. */
export interface IdentifierOptions extends NetworkSettings {
  /** Added to the catalogue. An entry replaces the shipped one of the same name. */
  crawlers?: readonly CrawlerEntry[] | undefined;
  /** Lists of Signature Agent Cards that you trust. */
  registries?: readonly Registry[] | undefined;
  /** Where fetched lists are kept. By default `BOTSEAL_CACHE_DIR`, else ~/.cache/botseal. */
  cacheFolder?: string | undefined;
  /** The source of the time. By default it is `Date.now`. */
  clock?: Clock | undefined;
}

export const IDENTIFIER_CHECKS = {
  crawlers: option.unchecked,
  registries: z.array(
    z.union(
      [option.text, z.strictObject({ name: option.text, text: option.text })],
      "Give a URL, or { name, text }.",
    ),
    "Give an array.",
  ),
  cacheFolder: option.text,
  clock: option.callback,
  ...NETWORK_CHECKS,
} satisfies OptionChecks<IdentifierOptions>;

const checkIdentifierOptions = createOptionsCheck("createIdentifier", IDENTIFIER_CHECKS);

// Null is allowed because Headers.get returns it for a missing header.
const checkVisit = createOptionsCheck("identify", {
  ip: option.text.nullable(),
  userAgent: option.text.nullable(),
  verdict: z.looseObject({ signatures: z.array(z.unknown()) }, "Give what verify resolved to."),
  time: option.seconds.nullable(),
  logged: option.flag,
  forwarded: option.flag,
} satisfies OptionChecks<Visit>);

// Long enough for a normal background refresh to finish and be cached.
const CLOSE_DELAY_MS = 500;

function closableFetch(options: NetworkOptions): Pick<IdentifierDependencies, "fetchDocument" | "close"> {
  const controller = new AbortController();
  // Every socket adds a listener to this signal.
  setMaxListeners(0, controller.signal);
  return {
    fetchDocument: createGuardedFetch(options, controller.signal),
    close() {
      setTimeout(() => controller.abort(), CLOSE_DELAY_MS).unref();
    },
  };
}

export function identifierDependencies(
  options: IdentifierOptions & NetworkOptions,
  extraCrawlers: readonly Crawler[] = [],
): IdentifierDependencies {
  const { registries = [], pins, clock = systemClock } = options;
  for (const registry of registries) if (typeof registry === "string") requireHttpUrl(registry);
  return {
    crawlers: [...parseCatalogue({ crawlers: options.crawlers }, "options.crawlers"), ...extraCrawlers],
    registries,
    ...closableFetch(options),
    store: fileDocumentStore(options.cacheFolder ?? defaultCacheFolder()),
    dns: createDnsClient(options),
    allowPrivate: options.allowPrivate ?? false,
    pinned: readPins(pins),
    clock,
  };
}

/**
 * Makes an identifier with settings of your own. Make one and keep it: it holds the lists and the DNS answers.
 *
 * @example
 * ```ts
 * import { createIdentifier } from "botseal";
 *
 * const identifier = createIdentifier({
 *   crawlers: [{ token: "PartnerBot", operator: "Partner", reverseDns: ["crawl.partner.example"] }],
 * });
 * const { conclusion } = await identifier.identify({ ip: "203.0.113.9", userAgent: "PartnerBot/1.0" });
 * ```
 */
export function createIdentifier(options: IdentifierOptions = {}): Identifier {
  checkIdentifierOptions(options);
  const identifier = buildIdentifier(identifierDependencies(options));
  return {
    async identify(visit) {
      checkVisit(visit);
      return identifier.identify({
        ...visit,
        ip: visit.ip ?? undefined,
        userAgent: visit.userAgent ?? undefined,
      });
    },
  };
}

let defaultIdentifier: Identifier | undefined;

/**
 * Says whether a visitor is the crawler that it claims to be, with the shipped catalogue and default settings.
 *
 * @example
 * ```ts
 * import { identify } from "botseal";
 *
 * const visitor = await identify({ ip: "66.249.68.32", userAgent: "Googlebot/2.1" });
 * if (visitor.conclusion === "impostor") console.log(`This is not ${visitor.operator}'s crawler.`);
 * if (visitor.conclusion === "unknown") console.log(visitor.cause);
 * ```
 */
export function identify(visit: Visit): Promise<Identification> {
  defaultIdentifier ??= createIdentifier();
  return defaultIdentifier.identify(visit);
}
