import type { IncomingMessage, ServerResponse } from "node:http";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import { type Arrival, toReceivedRequest, type RequestLike } from "../../../protocol/http/received.ts";
import { type Crawler, extendCatalogue } from "../../../verify/crawlers/catalogue.ts";
import { buildIdentifier } from "../../../verify/crawlers/identifier.ts";
import { rejectUnmatchableRules } from "../../../verify/gate/unmatchable-rules.ts";
import {
  createDecider,
  type GateDecision,
  type GateDependencies,
  type GateRecord,
  isResultHeader,
  refusalResponse,
  resultHeaders,
} from "../../../verify/gate/decide.ts";
import { createLimiter } from "../../../verify/gate/limits.ts";
import {
  type CompiledPolicy,
  compilePolicy,
  type Policy,
  rejectIfProxiesNeeded,
} from "../../../verify/gate/policy.ts";
import { parseProxies } from "../../../verify/proxies/trusted.ts";
import { ARRIVAL_CHECKS, createVerifierConfig } from "../../../verify/verifier/verifier.ts";
import type { RedisStore } from "../../redis/store.ts";
import { IDENTIFIER_CHECKS, identifierDependencies, type IdentifierOptions } from "./create-identifier.ts";
import { nodePlatform, VERIFIER_CHECKS, type VerifierOptions, withSharedReplay } from "./create-verifier.ts";
import { createStdoutRecorder } from "./record-output.ts";

/** The options of {@link createGate}: the verifier's, the identifier's, and these. */
export interface GateOptions extends VerifierOptions, IdentifierOptions {
  /** Without one, the gate only observes. */
  policy?: Policy | undefined;
  /** Takes a record of each request. By default they go to standard output, as JSON Lines. */
  record?: ((record: GateRecord) => void | Promise<void>) | undefined;
}

/** A decision, with what a Fetch handler needs to carry it out. */
export interface Screening extends GateDecision {
  /** The response to send, if the policy stops the request. */
  refusal: Response | undefined;
  /** The request's headers, with the gate's results in place of any that the client sent. */
  headers: Headers;
}

/** Verifies, identifies and records each request, and applies a policy. {@link createGate} makes one. */
export interface Gate {
  /** Decides on any kind of request, and records it. The other methods are built on this. */
  decide(request: RequestLike, arrival?: Arrival): Promise<GateDecision>;
  /** Express style. It sets `request.botseal` and the result headers. */
  middleware(request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void): void;
  /** For Fetch handlers. A `Request` does not know its peer, so network proofs need `remoteAddress`. */
  screen(request: Request, arrival?: Arrival): Promise<Screening>;
}

declare module "node:http" {
  interface IncomingMessage {
    /** The gate's decision, once `gate.middleware` has run. */
    botseal?: GateDecision;
  }
}

const checkGateOptions = createOptionsCheck("createGate", {
  ...VERIFIER_CHECKS,
  ...IDENTIFIER_CHECKS,
  policy: option.object,
  record: option.callback,
} satisfies OptionChecks<GateOptions>);

const checkArrival = createOptionsCheck("the gate", ARRIVAL_CHECKS);

export interface GateParts extends GateDependencies {
  /** Replaces the policy, and keeps every count, nonce and cache. It throws, and changes nothing, if a rule can never match. */
  setPolicy(policy: CompiledPolicy): void;
}

/** The policy and extra crawlers come in parsed, so that the command can name their files in its errors. */
export function gateDependencies(
  options: GateOptions,
  firstPolicy: CompiledPolicy,
  crawlers: readonly Crawler[] = [],
): GateParts {
  const settings = withSharedReplay(options);
  const identifierSetup = identifierDependencies(options, crawlers);
  const checked = (policy: CompiledPolicy): CompiledPolicy => {
    rejectUnmatchableRules(
      policy,
      extendCatalogue(identifierSetup.crawlers),
      identifierSetup.registries.length > 0,
    );
    return policy;
  };
  let policy = checked(firstPolicy);
  const configuredAgents = [...identifierSetup.crawlers.flatMap(({ agents }) => agents), ...policy.agents];
  const identifier = buildIdentifier(identifierSetup);
  const verifierConfig = identifier.withKeysFromAgentCards(
    createVerifierConfig(settings, nodePlatform(settings, configuredAgents)),
  );
  const { clock, cryptography } = verifierConfig;
  // Limits are shared through the Redis that holds the nonces, if one does.
  const countShared = (settings.replay as Partial<RedisStore> | undefined)?.countUse;
  return {
    verifierConfig,
    identifier,
    policy: (facts) => policy.evaluate(facts),
    setPolicy(next) {
      policy = checked(next);
      for (const agent of policy.agents) verifierConfig.reserveAgent(agent);
    },
    limiter: createLimiter({ hosts: options.hosts, clock, cryptography, countShared }),
    proxies: parseProxies(options.trustedProxies),
    proxiesConfigured: options.trustedProxies !== undefined,
    record: options.record ?? createStdoutRecorder(),
  };
}

/**
 * Makes a gate for a Node server. Without a policy it only observes. Make one and keep it: it holds the caches.
 *
 * @example
 * ```ts
 * import { createServer } from "node:http";
 * import { createGate } from "botseal";
 *
 * const gate = createGate({
 *   hosts: ["shop.example"],
 *   trustedProxies: [],
 *   policy: { rules: [{ conclusion: "impostor", action: "deny" }] },
 * });
 * createServer((request, response) => {
 *   gate.middleware(request, response, () => response.end(request.botseal?.identification.claimed ?? "Hello"));
 * }).listen(8080);
 * ```
 */
export function createGate(options: GateOptions): Gate {
  checkGateOptions(options);
  const policy = compilePolicy(options?.policy ?? {});
  if (options?.trustedProxies === undefined) {
    rejectIfProxiesNeeded(
      policy,
      'Set trustedProxies to their addresses or a CDN\'s name, such as ["cloudflare"], or to [] if there are none.',
    );
  }
  const parts = gateDependencies({ ...options }, policy);
  const decider = createDecider(parts);
  const decide: Gate["decide"] = async (request, arrival) => {
    checkArrival(arrival);
    return decider(toReceivedRequest(request, arrival ?? {}, parts.proxies));
  };

  return {
    decide,

    middleware(request, response, next) {
      decide(request).then((decision) => {
        request.botseal = decision;
        setResultHeaders(request, resultHeaders(decision));
        const refusal = refusalResponse(decision, parts.verifierConfig);
        if (refusal) response.writeHead(refusal.status, refusal.headers).end(refusal.body);
        else next();
      }, next);
    },

    async screen(request, arrival) {
      const decision = await decide(request, arrival);
      const kept = [...request.headers].filter(([name]) => !isResultHeader(name));
      const refusal = refusalResponse(decision, parts.verifierConfig);
      return {
        ...decision,
        refusal: refusal && new Response(refusal.body, refusal),
        headers: new Headers([...kept, ...Object.entries(resultHeaders(decision))]),
      };
    },
  };
}

/** Also updates `rawHeaders`. Node exposes headers in three forms, and proxies built on it forward the raw one. */
function setResultHeaders(request: IncomingMessage, results: Record<string, string>): void {
  const { headers, rawHeaders } = request;
  if (rawHeaders.some(isResultHeader)) removeResultHeaders(request);
  for (const name in results) {
    headers[name] = results[name];
    rawHeaders.push(name, results[name]!);
  }
}

function removeResultHeaders(request: IncomingMessage): void {
  const { headers, rawHeaders } = request;
  // Read this before changing `rawHeaders`. Node builds it lazily, using the original number of raw headers.
  const distinct = request.headersDistinct ?? {};
  for (let index = rawHeaders.length - 2; index >= 0; index -= 2) {
    const name = rawHeaders[index]!.toLowerCase();
    if (!isResultHeader(name)) continue;
    rawHeaders.splice(index, 2);
    delete headers[name];
    delete distinct[name];
  }
}
