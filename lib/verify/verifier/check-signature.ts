// The checks that need the key. The nonce is recorded last, so that a forged request cannot use it up.
import { unixSeconds } from "../../base/time.ts";
import { DIRECTORY_PATH } from "../../protocol/constants.ts";
import { fieldValue, type RequestMessage } from "../../protocol/http/message.ts";
import {
  isDatedInMilliseconds,
  isWithinValidity,
  type PublishedKey,
} from "../../protocol/keys/public-key.ts";
import { signatureBase } from "../../protocol/signature/base.ts";
import { algorithmOf, type Verify } from "../../protocol/signature/cryptography.ts";
import { type Content, digestMatches, isKnownDigest } from "../../protocol/signature/digest.ts";
import { tryParseDictionary, type WellFormedSignature } from "../../protocol/signature/parse.ts";
import { verifierFor } from "../../protocol/signature/verify.ts";
import type { SignatureClaim } from "./check-claim.ts";
import type { FoundKey, KeyLookup } from "./discovery.ts";
import { type VerificationContext, isFailure, traceStep } from "./context.ts";
import { requestVariants } from "./request-variants.ts";
import type { NonceState, ReplayStore } from "./replay.ts";
import type { VerifyFailure, Warning } from "./verdict.ts";

const QUERY_COMPONENTS = ["@query", "@target-uri", "@request-target"];

export async function checkSignature(
  context: VerificationContext,
  claim: SignatureClaim,
): Promise<VerifyFailure | undefined> {
  const { config, signature, result, body, at } = context;

  let found = await config.findKey(claim.agent, claim.keyId, at);
  let attempt = await tryKey(context, claim, found);
  if (!attempt.isValid && !isFailure(found) && !found.justFetched && mayHaveChanged(found.key, claim, at)) {
    found = await config.findKey(claim.agent, claim.keyId, at, { refetch: true });
    attempt = await tryKey(context, claim, found);
  }
  if (!isFailure(found)) result.warnings.push(...found.warnings, ...keyIdWarnings(found.key, claim));

  const { verify, isValid } = attempt;
  traceStep(result, "key", verify, () => [claim.keyId, claim.agent.id]);
  if (isFailure(verify)) return verify;
  const { key } = found as FoundKey;

  const signatureFailure = isValid ? undefined : await classifyMismatch(context, claim, verify);
  traceStep(result, "signature", signatureFailure, () => [algorithmOf(key.jwk!)]);
  if (signatureFailure) return signatureFailure;

  if (signature.coverage.components.some(({ name }) => name === "content-digest")) {
    if (body === undefined) result.warnings.push("digest-unchecked");
    else {
      const digestFailure = await checkDigest(context, body);
      if (digestFailure) return digestFailure;
    }
  }

  const nonce = signature.parameters.get("nonce") as string | undefined;
  if (!nonce || !config.replay || !context.isLive) return undefined;
  const id = await config.cryptography.sha256Base64(`${claim.agent.id} ${key.thumbprint} ${nonce}`);
  return traceStep(result, "replay", await recordNonce(context, claim, config.replay, id), () => [nonce]);
}

async function tryKey(
  context: VerificationContext,
  claim: SignatureClaim,
  found: KeyLookup,
): Promise<{ verify: Verify | VerifyFailure; isValid: boolean }> {
  if (isFailure(found)) return { verify: found, isValid: false };
  const { cryptography } = context.config;
  const verify =
    checkKey(context, found.key) ??
    (await verifierFor(found.key.jwk!, cryptography)) ??
    unusableKey("malformed");
  if (isFailure(verify)) return { verify, isValid: false };
  return { verify, isValid: await verify(claim.base, cryptography.decodeBase64(context.signature.base64)) };
}

/** Since the directory was cached, a key's dates may have been extended, or its label given to a new key. */
function mayHaveChanged(key: PublishedKey, { keyId }: SignatureClaim, at: number): boolean {
  return key.thumbprint !== keyId || !isWithinValidity(key, at);
}

function keyIdWarnings({ thumbprint, entry }: PublishedKey, { keyId, agent }: SignatureClaim): Warning[] {
  if (!thumbprint) return [];
  if (thumbprint !== keyId) return ["keyid-not-thumbprint"];
  const mislabelled = (entry.kid ?? thumbprint) !== thumbprint && agent.id.endsWith(DIRECTORY_PATH);
  return mislabelled ? ["kid-not-thumbprint"] : [];
}

function unusableKey(detail: string): VerifyFailure {
  return { reason: "key-not-usable", detail };
}

function checkKey(
  { config, signature, at }: VerificationContext,
  key: PublishedKey,
): VerifyFailure | undefined {
  if (key.flaw === "unsupported") return { reason: "algorithm-not-allowed", detail: key.flaw };
  if (key.flaw && !(key.flaw === "test-key" && config.allowTestKeys)) return unusableKey(key.flaw);
  // Some directories make a key valid from the moment of the fetch, by their own clock, so allow for skew.
  if (!isWithinValidity(key, at) && !isWithinValidity(key, at + config.clockSkew)) {
    return isDatedInMilliseconds(key)
      ? { reason: "directory-malformed", detail: "key-time-milliseconds" }
      : unusableKey("out-of-date");
  }
  const algorithm = algorithmOf(key.jwk!);
  const alg = signature.parameters.get("alg") ?? algorithm;
  return alg === algorithm
    ? undefined
    : { reason: "algorithm-not-allowed", detail: `${String(alg)} ≠ ${algorithm}` };
}

async function classifyMismatch(
  context: VerificationContext,
  claim: SignatureClaim,
  verify: Verify,
): Promise<VerifyFailure> {
  const { config, request, signature, result } = context;
  if (request.queryRewritten && result.covered.some((name) => QUERY_COMPONENTS.includes(name)))
    return { reason: "target-unavailable" };
  const bases = new Set(requestVariants(request, config).map((variant) => tryBuildBase(variant, signature)));
  for (const base of bases) {
    if (base === undefined || base === claim.base) continue;
    if (await verify(base, config.cryptography.decodeBase64(signature.base64)))
      return { reason: "target-unavailable" };
  }
  return { reason: "signature-mismatch" };
}

function tryBuildBase(
  variant: RequestMessage,
  { coverage, parametersText }: WellFormedSignature,
): string | undefined {
  try {
    return signatureBase(variant, coverage, parametersText);
  } catch {
    return undefined;
  }
}

async function checkDigest(
  { request, signature, result }: VerificationContext,
  body: Content,
): Promise<VerifyFailure | undefined> {
  // A member that the signature leaves out could have been added by anybody.
  const keys = signature.coverage.components
    .filter(({ name }) => name === "content-digest")
    .map(({ parameters }) => parameters.get("key"));
  const field = fieldValue(request.fields, "content-digest") ?? "";
  const covered = keys.includes(undefined)
    ? [...(tryParseDictionary(field)?.keys() ?? [])]
    : (keys as string[]);
  let failure: VerifyFailure | undefined;
  if (covered.length > 0 && !covered.some(isKnownDigest))
    failure = { reason: "digest-unsupported", detail: covered.join(", ") };
  else if (!(await digestMatches(field, body, covered))) failure = { reason: "digest-mismatch" };
  return traceStep(result, "digest", failure, () => [field]);
}

async function recordNonce(
  { config, result }: VerificationContext,
  claim: SignatureClaim,
  store: ReplayStore,
  id: string,
): Promise<VerifyFailure | undefined> {
  const { agent, until } = claim;
  // Finding the key took time, in which the store may have dropped this nonce as expired.
  const now = unixSeconds(config.clock);
  if (now > until) return { reason: "replay-store-unavailable" };
  let state: NonceState;
  try {
    state = await store.record({
      id,
      until,
      now,
      site: config.reservedAgents.has(agent.id) ? null : agent.site,
    });
  } catch {
    state = "unavailable";
  }
  result.replayChecked = state === "new" || state === "seen";
  if (state === "new") return undefined;
  return { reason: state === "seen" ? "replayed" : "replay-store-unavailable" };
}
