import { DAY, unixSeconds } from "../../base/time.ts";
import { DIRECTORY_PATH } from "../../protocol/constants.ts";
import { isAnonymised, parseAddress } from "../../protocol/http/address.ts";
import { findKeyInDirectory } from "../verifier/discovery.ts";
import type { VerifierConfig } from "../verifier/context.ts";
import type { Verdict } from "../verifier/verdict.ts";
import type { ClaimedBot, Crawler } from "./catalogue.ts";
import {
  concludeFromProofs,
  unlistedBotResult,
  signatureProof,
  unknownSignerResult,
  unnamedResult,
} from "./conclude.ts";
import type { Identification } from "./identification.ts";
import { createNetworkChecker, type NetworkDependencies } from "./network-proofs.ts";
import { isPass } from "./proofs.ts";
import { type BotIndex, type VerifiedSigner, signersOf } from "./bot-index.ts";
import { createBotIndexLoader, type BotIndexDependencies } from "./bot-index-loader.ts";

/** Addresses get reassigned, so a failed network proof does not show that an older visit was an impostor. */
export const MAX_IMPOSTOR_AGE_SECONDS = 30 * DAY;

/** What is known of one request. */
export interface Visit {
  /** The client's IPv4 or IPv6 address. */
  ip?: string | undefined;
  /** Its User-Agent header. */
  userAgent?: string | undefined;
  /** The verifier's verdict on the request, if there is one. */
  verdict?: Verdict | undefined;
  /** When it happened, in Unix seconds, if not now. Null says that the time is not known, and the visitor is then never an impostor. */
  time?: number | null | undefined;
  /** `ip` comes from a log, and not from the connection. One that ends in zeros may then have been anonymised, and is never an impostor's. */
  logged?: boolean | undefined;
  /** It came with forwarding headers, and no trusted proxy is named, so `ip` may be a proxy's. */
  forwarded?: boolean | undefined;
}

/** Tells real crawlers from impostors that use their names. `createIdentifier` makes one. */
export interface Identifier {
  /**
   * Runs the proofs that the claimed crawler offers. It does not reject when a lookup fails, and makes no lookup for a
   * visit that names no crawler.
   */
  identify(visit: Visit): Promise<Identification>;
}

/** Adds the methods that only the gate and the commands use. */
export interface InternalIdentifier extends Identifier {
  /** Resolves to the index of known bots, once the registries have been read. */
  botIndex(): Promise<BotIndex>;
  /** Extends a verifier's config so that an agent whose URL is a registered card's uses that card's inline keys. */
  withKeysFromAgentCards(config: VerifierConfig): VerifierConfig;
  /** Aborts pending fetches after a short delay, so that the process can exit. */
  close(): void;
}

export interface IdentifierDependencies extends BotIndexDependencies, NetworkDependencies {
  close(): void;
}

const PLAIN_BROWSER = /^Mozilla\/(?!.*(?:compatible|bot|http))/i;

function asKnownCrawler(claim: ClaimedBot | undefined): Crawler | undefined {
  return claim?.operator === null ? undefined : claim;
}

export function buildIdentifier(parts: IdentifierDependencies): InternalIdentifier {
  const checkNetwork = createNetworkChecker(parts);
  const indexLoader = createBotIndexLoader(parts);

  async function runProofs(
    botIndex: BotIndex,
    crawler: Crawler,
    visit: Visit,
    signers: VerifiedSigner[],
  ): Promise<Identification> {
    const signature = signatureProof(botIndex, crawler, visit.verdict, signers);
    const { ipRange, reverseDns, addressProblem } = await checkNetwork(
      crawler,
      visit.ip ?? "",
      isPass(signature),
    );
    const agent = isPass(signature) ? signature.detail : signers[0]?.agent;
    const address = parseAddress(visit.ip?.trim() ?? "");
    return concludeFromProofs(crawler, {
      ipRange,
      reverseDns,
      addressProblem,
      signature,
      agent: agent ?? null,
      forwarded: visit.forwarded ?? false,
      isAnonymised: visit.logged === true && address !== undefined && isAnonymised(address),
      timeProblem: timeProblemOf(visit),
    });
  }

  function timeProblemOf({ time }: Visit): "too-old" | "no-time" | undefined {
    if (time === null) return "no-time";
    return time !== undefined && unixSeconds(parts.clock) - time > MAX_IMPOSTOR_AGE_SECONDS
      ? "too-old"
      : undefined;
  }

  return {
    botIndex: indexLoader.whenLoaded,
    close: parts.close,

    async identify(visit) {
      const { userAgent = "" } = visit;
      const signers = signersOf(visit.verdict);
      // Cards cannot override the catalogue, so a catalogued crawler need not wait for the registries.
      const mayNeedRegistries =
        !indexLoader.isLoaded() && !asKnownCrawler(indexLoader.current().findByUserAgent(userAgent));
      const mayNameCard = mayNeedRegistries && userAgent !== "" && !PLAIN_BROWSER.test(userAgent);
      if (mayNameCard || (mayNeedRegistries && signers.length > 0)) await indexLoader.loadedOrTimedOut;
      const botIndex = indexLoader.current();
      const claim = botIndex.findByUserAgent(userAgent);
      const crawler = asKnownCrawler(claim) ?? signers.map(botIndex.findBySigner).find(Boolean);
      if (crawler) return runProofs(botIndex, crawler, visit, signers);
      const agent = signers[0]?.agent;
      // Cards are ignored until all are loaded, because a later one may claim the same token.
      const isPending = mayNameCard && !indexLoader.isLoaded();
      if (agent) return isPending ? unnamedResult("registry-pending", agent) : unknownSignerResult(agent);
      if (claim?.operator === null)
        return unlistedBotResult(claim, isPending ? "registry-pending" : "no-proof-offered");
      return unnamedResult(isPending ? "registry-pending" : "no-claim");
    },

    withKeysFromAgentCards(config) {
      if (parts.registries.length === 0) return config;
      return {
        ...config,
        async findKey(agent, keyId, at, options) {
          if (!indexLoader.isLoaded() && !agent.id.endsWith(DIRECTORY_PATH))
            await indexLoader.loadedOrTimedOut;
          const keys = indexLoader.current().inlineKeysAt(agent.url);
          return keys
            ? findKeyInDirectory({ keys, warnings: [] }, keyId, at)
            : config.findKey(agent, keyId, at, options);
        },
      };
    },
  };
}
