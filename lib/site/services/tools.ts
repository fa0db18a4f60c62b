import { createMemoryRateLimit, type RateLimit } from "../../base/rate-limit.ts";
import { unixSeconds } from "../../base/time.ts";
import { addressList, addressListUrl } from "../../bot/file/card.ts";
import { directoryUrl } from "../../bot/file/names.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import type { KeyStatus } from "../../bot/keys/state.ts";
import type { SiteBot } from "../../adapters/node/bot/site-bot.ts";
import { createFetchDocument } from "../../protocol/http/document.ts";
import { isLoopback } from "../../protocol/http/host.ts";
import { rateLimitKeyOf } from "../../protocol/http/registered-domain.ts";
import { fetchRobots } from "../../protocol/robots/fetch.ts";
import type { CapturedRequest } from "../../tools/capture/captured.ts";
import type { RequestOverrides } from "../../tools/capture/paste.ts";
import { diagnose, type Diagnosis, fetchForDoctor } from "../../tools/doctor/doctor.ts";
import { ownBot } from "../../tools/doctor/own-bot.ts";
import { exampleRequest } from "../../tools/inspector/example.ts";
import { inspectSignature, type SignatureInspection } from "../../tools/inspector/inspect-signature.ts";
import {
  type InspectedRequest,
  type InspectorDependencies,
  inspectPaste,
} from "../../tools/inspector/inspect-paste.ts";
import type { RobotsAnswer } from "../../tools/robots/tester.ts";
import { buildIdentifier } from "../../verify/crawlers/identifier.ts";
import type { FindKey } from "../../verify/verifier/discovery.ts";
import { createVerifierConfig } from "../../verify/verifier/verifier.ts";
import { generateKeyPair } from "../../adapters/node/bot/key-pairs.ts";
import {
  identifierDependencies,
  type IdentifierOptions,
} from "../../adapters/node/verify/create-identifier.ts";
import { nodePlatform } from "../../adapters/node/verify/create-verifier.ts";
import { redisFromEnvironment } from "../../adapters/redis/store.ts";
import { systemClock } from "../../adapters/web/clock.ts";
import { siteNetworkOptions } from "./network.ts";

const FETCHES_PER_MINUTE = 120;
const FETCHES_PER_SITE_PER_MINUTE = 10;
const ADDRESS_CHECKS_PER_MINUTE = 300;

/** The operations behind the site's tool pages. */
export interface SiteTools {
  inspectSignature(
    captured: CapturedRequest,
    overrides: RequestOverrides & { at?: number | undefined },
  ): Promise<SignatureInspection>;
  inspectPaste(
    requests: readonly CapturedRequest[],
    formValue: (name: string) => string | undefined,
  ): Promise<InspectedRequest[]>;
  example(): Promise<string>;
  doctor(origin: string): Promise<Diagnosis>;
  robotsOf(origin: string): Promise<RobotsAnswer>;
}

/** Stops the site from being used as a proxy. Fetches over one site's limit do not count towards the total. */
export function createVisitorFetchLimit(withinRate: RateLimit): (url: URL) => Promise<boolean> {
  return async (url) =>
    (await withinRate(`site:${rateLimitKeyOf(url)}`, FETCHES_PER_SITE_PER_MINUTE)) &&
    withinRate("all", FETCHES_PER_MINUTE);
}

/** Catalogue entries for each name of the site's own bot. Its address list is pinned, so it is not fetched. */
function ownCatalogueEntries(identity: BotIdentity): Pick<IdentifierOptions, "crawlers" | "pins"> {
  const { token, retiredTokens, origin, operator = origin, network, surfaces } = identity;
  const list = addressListUrl(identity);
  return {
    crawlers: [token, ...retiredTokens].map((name) => ({
      token: name,
      operator,
      agents: [origin],
      reverseDns: network.reverseDns,
      addressLists: list ? [list] : [],
      // Self-hosted copies of the bot use addresses that are not on its list.
      incomplete: surfaces.some(({ selfHosted }) => selfHosted),
    })),
    pins: list ? { [list]: addressList(identity, 0) } : {},
  };
}

export function createSiteTools(bot: SiteBot): SiteTools {
  const withinRate = redisFromEnvironment()?.rateLimit ?? createMemoryRateLimit(systemClock);
  const network = {
    ...siteNetworkOptions(bot.identity.origin),
    allowRequest: createVisitorFetchLimit(withinRate),
  };
  const platform = nodePlatform(network);
  const identifier = buildIdentifier({
    ...identifierDependencies({ ...network, ...ownCatalogueEntries(bot.identity) }),
    // On a site with a loopback origin, a pasted loopback address is the client's own, not a proxy's.
    allowPrivate: network.allowLoopback === true,
  });
  const { cryptography, fetchDocument } = platform;
  const verifierConfig = createVerifierConfig({ hosts: "any", replay: false }, platform);
  // The fetch guard refuses loopback, so a trial site reads its own directory in-process.
  const fetchOwnDirectory = createFetchDocument((url, init) => bot.directoryHandler(new Request(url, init)), {
    allowPrivate: true,
  });

  const ownAgent = directoryUrl(bot.identity);
  // While the key file is damaged, the tools still work for other bots. /api/health reports the damage.
  const ownKeys = (): Promise<KeyStatus[] | undefined> => bot.keys().catch(() => undefined);

  async function signatureDependencies(): Promise<Pick<InspectorDependencies, "verifierConfig" | "own">> {
    const keys = await ownKeys();
    if (keys) return { verifierConfig, own: { agent: ownAgent, keys } };
    // Treat the directory as unreachable, since an empty key list would report the bot's real requests as not its own.
    const findKey: FindKey = (agent, keyId, at) =>
      agent.id === ownAgent ? { reason: "directory-unreachable" } : verifierConfig.findKey(agent, keyId, at);
    return { verifierConfig: { ...verifierConfig, findKey }, own: { agent: "", keys: [] } };
  }

  return {
    async inspectSignature(captured, overrides) {
      const { verifierConfig, own } = await signatureDependencies();
      return inspectSignature(verifierConfig, own, captured, overrides);
    },
    async inspectPaste(requests, formValue) {
      const allowAddressCheck = (): ReturnType<RateLimit> =>
        withinRate("identify", ADDRESS_CHECKS_PER_MINUTE);
      const dependencies = {
        ...(await signatureDependencies()),
        identity: bot.identity,
        identifier,
        allowAddressCheck,
      };
      return inspectPaste(dependencies, requests, formValue);
    },
    example: async () => exampleRequest(await generateKeyPair(), cryptography, systemClock),
    robotsOf: (origin) => fetchRobots(origin, fetchDocument, { allowHttp: false }),
    async doctor(origin) {
      const isOwn = origin === bot.identity.origin;
      const response = await fetchForDoctor(
        origin,
        isOwn && isLoopback(new URL(origin)) ? fetchOwnDirectory : fetchDocument,
      );
      const keys = isOwn ? await ownKeys() : undefined;
      const own = keys && ownBot(bot.identity, keys);
      return diagnose(origin, response, { now: unixSeconds(systemClock), cryptography, own });
    },
  };
}
