import type { Clock } from "../../base/time.ts";
import type { ReceivedRequest } from "../../protocol/http/received.ts";
import type { Cryptography } from "../../protocol/signature/cryptography.ts";
import type { Content } from "../../protocol/signature/digest.ts";
import type { WellFormedSignature } from "../../protocol/signature/parse.ts";
import type { FindKey } from "./discovery.ts";
import type { ReplayStore } from "./replay.ts";
import type { DraftResult, VerifyFailure, StepName } from "./verdict.ts";

/** A verifier's validated settings and its dependencies. */
export interface VerifierConfig {
  /** The accepted hosts as text. Undefined when any host is accepted. */
  hostsForTrace: string | undefined;
  isOwnHost: (authority: string, scheme: string) => boolean;
  /** The accepted agents: ids, or whole URLs if a query selects the key set. Undefined accepts any agent. */
  agents: ReadonlySet<string> | undefined;
  /** The ids of the agents that are exempt from the quota on each domain's nonces. */
  reservedAgents: ReadonlySet<string>;
  /** Makes one more agent a known one, whose nonces and cached keys strangers cannot crowd out. */
  reserveAgent(url: string): void;
  requiredComponents: readonly string[];
  requireNonce: boolean;
  clockSkew: number;
  maxLifetime: number;
  defaultLifetime: number;
  allowTestKeys: boolean;
  findKey: FindKey;
  replay: ReplayStore | false;
  cryptography: Cryptography;
  clock: Clock;
}

/** The state for verifying one signature of one request. The checks fill in `result`. */
export interface VerificationContext {
  config: VerifierConfig;
  request: ReceivedRequest;
  signature: WellFormedSignature;
  result: DraftResult;
  /** The time to verify at, in Unix seconds. */
  at: number;
  /** False for a past request, whose nonce is not recorded. */
  isLive: boolean;
  body: Content | undefined;
}

export function isFailure(value: unknown): value is VerifyFailure {
  return typeof value === "object" && value !== null && "reason" in value;
}

/** Adds a step to the trace, if one was asked for; `compared` is not called otherwise. Returns `outcome`. */
export function traceStep<Result>(
  { trace }: DraftResult,
  step: StepName,
  outcome: Result,
  compared: () => [found: string, wanted?: string],
): Result {
  if (trace) {
    const [found, wanted] = compared();
    trace.steps.push({ step, passed: !isFailure(outcome), found, wanted });
  }
  return outcome;
}
