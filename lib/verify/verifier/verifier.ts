import * as z from "zod";
import { createOptionsCheck, option, type OptionChecks } from "../../base/options.ts";
import type { Clock } from "../../base/time.ts";
import {
  CLOCK_SKEW_SECONDS,
  DEFAULT_LIFETIME_SECONDS,
  MAX_LIFETIME_SECONDS,
} from "../../protocol/constants.ts";
import type { FetchDocument } from "../../protocol/http/document.ts";
import { type Pins, PINS_CHECK } from "../../protocol/http/pins.ts";
import { type Arrival, toReceivedRequest, type RequestLike } from "../../protocol/http/received.ts";
import type { Cryptography } from "../../protocol/signature/cryptography.ts";
import { parseProxies } from "../proxies/trusted.ts";
import { agentListKey, requireAgent } from "./agent.ts";
import { createKeyFinder } from "./discovery.ts";
import type { VerifierConfig } from "./context.ts";
import { hostMatcher, type Hosts } from "./hosts.ts";
import { verifyRequest, type VerifyOptions } from "./verify-request.ts";
import { memoryReplayStore, type ReplayStore } from "./replay.ts";
import type { Verdict } from "./verdict.ts";

/** What a verifier accepts, on any platform. */
export interface VerifierSettings {
  /** Your site's names. Without this check, a signature captured at another site would pass at yours. */
  hosts: Hosts;
  /** Verify these agents only (origins or key set URLs), and fetch from no other. */
  agents?: readonly string[] | undefined;
  /** Key sets by URL, used in place of fetching. */
  pins?: Pins | undefined;
  /** Addresses, CIDR ranges or names of CDNs, whose X-Forwarded-Host, -Proto and -For are trusted. */
  trustedProxies?: readonly string[] | undefined;
  /** Where nonces are recorded, or false to check none. */
  replay?: ReplayStore | false | undefined;
  /** Components that a signature must also cover, such as `@method` and `@path`. */
  requireComponents?: readonly string[] | undefined;
  /** Refuse a signature that has no nonce, and so could be replayed until it expires. */
  requireNonce?: boolean | undefined;
  /** How far the signer's clock may be from yours. */
  clockSkewSeconds?: number | undefined;
  /** The longest time from `created` to `expires` that is accepted. By default it is a day. */
  maxLifetimeSeconds?: number | undefined;
  /** The lifetime of a signature that has no `expires`. */
  defaultLifetimeSeconds?: number | undefined;
  /** Accept the keys printed in RFCs, with which anybody can sign. */
  allowTestKeys?: boolean | undefined;
  /** The source of the time. By default it is `Date.now`. */
  clock?: Clock | undefined;
}

export interface VerifierPlatform {
  systemClock: Clock;
  cryptography: Cryptography;
  fetchDocument: FetchDocument;
  /** Well-known agents, whose cache entries and nonces cannot be crowded out by unknown agents. */
  knownAgents: readonly string[];
}

/** Checks the Web Bot Auth signatures of requests. `createVerifier` makes one. */
export interface Verifier {
  /** Verifies one request. Whatever the peer sent, this resolves to a verdict. */
  verify(request: RequestLike, options?: VerifyOptions): Promise<Verdict>;
}

export const VERIFIER_SETTING_CHECKS = {
  hosts: z.union(
    [z.literal("any"), option.texts],
    'Give an array of your site\'s names, such as ["shop.example"].',
  ),
  agents: option.texts,
  pins: PINS_CHECK,
  trustedProxies: option.texts,
  replay: z.custom(
    (store) => store === false || typeof (store as ReplayStore | null)?.record === "function",
    "Give a nonce store, or false.",
  ),
  requireComponents: z.array(
    option.text.regex(/^@?[\w.-]+(;[ -~]+)?$/, 'Give a component\'s name, such as "@path".'),
    "Give an array of strings.",
  ),
  requireNonce: option.flag,
  clockSkewSeconds: option.seconds,
  maxLifetimeSeconds: option.seconds,
  defaultLifetimeSeconds: option.seconds,
  allowTestKeys: option.flag,
  clock: option.callback,
} satisfies OptionChecks<VerifierSettings>;

// Null is allowed because Headers.get returns it for a missing header.
export const ARRIVAL_CHECKS = {
  remoteAddress: option.text.nullable(),
  target: option.text,
} satisfies OptionChecks<Arrival>;

const checkVerifyOptions = createOptionsCheck("verify", {
  ...ARRIVAL_CHECKS,
  body: option.bytes,
  at: z.union([z.number(), z.literal("created")], 'Give Unix seconds, or "created".'),
  trace: option.flag,
} satisfies OptionChecks<VerifyOptions>);

export function createVerifierConfig(
  settings: VerifierSettings,
  { cryptography, fetchDocument, knownAgents, systemClock }: VerifierPlatform,
): VerifierConfig {
  const isOwnHost = hostMatcher(settings.hosts);
  const { hosts, pins, clock = systemClock } = settings;
  const listed = settings.agents?.map(requireAgent);
  const reserved = [...(listed ?? []), ...[...knownAgents, ...Object.keys(pins ?? {})].map(requireAgent)];
  const reservedIds = new Set(reserved.map(({ id }) => id));
  const reservedUrls = new Set(reserved.map(({ url }) => url));
  return {
    hostsForTrace: hosts === "any" ? undefined : hosts.join(", "),
    isOwnHost,
    agents: listed && new Set(listed.map(agentListKey)),
    reservedAgents: reservedIds,
    reserveAgent(text) {
      const { id, url } = requireAgent(text);
      reservedIds.add(id);
      reservedUrls.add(url);
    },
    requiredComponents: settings.requireComponents?.map((name) => name.toLowerCase()) ?? [],
    requireNonce: settings.requireNonce ?? false,
    clockSkew: settings.clockSkewSeconds ?? CLOCK_SKEW_SECONDS,
    maxLifetime: settings.maxLifetimeSeconds ?? MAX_LIFETIME_SECONDS,
    defaultLifetime: settings.defaultLifetimeSeconds ?? DEFAULT_LIFETIME_SECONDS,
    allowTestKeys: settings.allowTestKeys ?? false,
    findKey: createKeyFinder({ fetchDocument, clock, pins, reserved: reservedUrls }),
    replay: settings.replay ?? memoryReplayStore(),
    cryptography,
    clock,
  };
}

export function buildVerifier(platform: VerifierPlatform, settings: VerifierSettings): Verifier {
  const proxies = parseProxies(settings.trustedProxies);
  const config = createVerifierConfig(settings, platform);
  return {
    async verify(request, options) {
      checkVerifyOptions(options);
      return verifyRequest(config, toReceivedRequest(request, options ?? {}, proxies), options ?? {});
    },
  };
}
