import { ed25519Jwk } from "../../bot/keys/keyring.ts";
import type { KeyStatus } from "../../bot/keys/state.ts";
import { CLOCK_SKEW_SECONDS, RETIRING_SECONDS } from "../../protocol/constants.ts";
import { readPublishedKey } from "../../protocol/keys/public-key.ts";
import { type FindKey, findKeyInDirectory } from "../../verify/verifier/discovery.ts";
import type { VerifierConfig } from "../../verify/verifier/context.ts";
import type { Verdict } from "../../verify/verifier/verdict.ts";
import type { CapturedRequest } from "../capture/captured.ts";
import type { RequestOverrides } from "../capture/paste.ts";
import { exampleKey } from "./example.ts";
import { type PasteVerification, verifyPaste } from "./verify-paste.ts";

export type InspectorAnswer = "ours" | "another-bot" | "example" | "mismatch" | "cannot-tell";

type KeyFault = "never-ours" | "revoked" | "out-of-use";

export interface SignatureInspection extends PasteVerification {
  /** What the signature alone shows. */
  answer: InspectorAnswer;
  /** When the signature expires, from its `expires` or the default lifetime. */
  validUntil: number | undefined;
  /** When the request arrived. If undefined, the request was verified as at its own `created`. */
  arrivedAt: number | undefined;
  /** Set when the request names our bot as its agent: our key with that key id, or null if we never had one. */
  ownKey?: KeyStatus | null;
  /** Why that key cannot vouch for the request, whatever else the paste has or lacks. */
  keyFault: KeyFault | undefined;
}

export interface OwnKeys {
  agent: string;
  keys: readonly KeyStatus[];
}

/** Verifies a pasted request on the bot's own site, using its full key history in place of its directory. */
export async function inspectSignature(
  verifierConfig: VerifierConfig,
  ownKeys: OwnKeys,
  captured: CapturedRequest,
  { at, ...overrides }: RequestOverrides & { at?: number | undefined },
): Promise<SignatureInspection> {
  const findKey: FindKey = async (agent, keyId, time) => {
    const example = exampleKey(agent);
    const entries = agent.id === ownKeys.agent ? historicalJwks(ownKeys.keys) : example && [example];
    if (!entries) return verifierConfig.findKey(agent, keyId, time);
    return findKeyInDirectory(
      { keys: await Promise.all(entries.map(readPublishedKey)), warnings: [] },
      keyId,
      time,
    );
  };
  const arrivedAt = at ?? captured.time;
  const checked = await verifyPaste({ ...verifierConfig, findKey }, captured, overrides, {
    at: arrivedAt ?? "created",
    trace: true,
  });

  // If a proxy has signed too, report our own signature, since that is what the user is asking about.
  const { signatures, outcome } = checked.verdict;
  const ownSignature =
    signatures.find(({ agent }) => agent === ownKeys.agent) ??
    signatures.find(({ claimedAgent }) => outcome !== "verified" && claimedAgent === ownKeys.agent);
  const verdict = { ...checked.verdict, ...ownSignature };
  const ownKey = ownKeyOf(verdict, ownKeys);
  const keyFault = faultOf(ownKey, arrivedAt ?? verdict.created);
  const answer = keyFault ? "mismatch" : answerFromVerdict(verdict, ownKeys.agent);
  const { created, expires } = verdict;
  const validUntil = created === null ? undefined : (expires ?? created + verifierConfig.defaultLifetime);
  return { ...checked, verdict, answer, validUntil, arrivedAt, ownKey, keyFault };
}

function ownKeyOf({ claimedAgent, keyId }: Verdict, { agent, keys }: OwnKeys): SignatureInspection["ownKey"] {
  const key = keys.find(({ id }) => id === keyId);
  // A key id is a thumbprint, so it names our key even in a paste that lacks Signature-Agent.
  if (claimedAgent === null) return key;
  return claimedAgent === agent ? (key ?? null) : undefined;
}

function faultOf(key: SignatureInspection["ownKey"], at: number | null): KeyFault | undefined {
  // We know all of our own keys, so an unknown key id means that the request is not ours.
  if (key === null) return "never-ours";
  if (key?.state === "revoked") return "revoked";
  if (key?.state !== "retired" || at === null) return undefined;
  const { nbf = at, exp = at } = periodOf(key);
  return at + CLOCK_SKEW_SECONDS < nbf || at > exp ? "out-of-use" : undefined;
}

function answerFromVerdict({ outcome, reason, agent }: Verdict, ownAgent: string): InspectorAnswer {
  if (agent === ownAgent) return "ours";
  if (agent !== null) return exampleKey({ id: agent }) ? "example" : "another-bot";
  // A paste or a log line seldom has every header.
  return outcome === "invalid" && reason !== "component-absent" ? "mismatch" : "cannot-tell";
}

/** A revoked key is never valid. */
function historicalJwks(keys: readonly KeyStatus[]): object[] {
  return keys
    .filter(({ state }) => state !== "revoked")
    .map((key) => ({ ...ed25519Jwk(key.x), ...periodOf(key) }));
}

/** A retired key is valid for the period in which it was in use and published. */
function periodOf({ state, createdAt, activeFrom = createdAt, activeUntil }: KeyStatus): {
  nbf: number | undefined;
  exp: number | undefined;
} {
  return {
    nbf: state === "retired" ? activeFrom - CLOCK_SKEW_SECONDS : undefined,
    exp: activeUntil === undefined ? undefined : activeUntil + RETIRING_SECONDS,
  };
}
