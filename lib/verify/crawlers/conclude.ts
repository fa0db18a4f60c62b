// Turns proof results into a conclusion. This file does no I/O.
import type { Verdict } from "../verifier/verdict.ts";
import type { Crawler, UnlistedBot } from "./catalogue.ts";
import type { Cause, Evidence, Identification, Proof } from "./identification.ts";
import type { NetworkProofs } from "./network-proofs.ts";
import { NOT_OFFERED, isPass } from "./proofs.ts";
import type { BotIndex, VerifiedSigner } from "./bot-index.ts";

/** The results of all checks on a visitor that claims to be a known crawler. */
interface ProofResults extends NetworkProofs {
  signature: Proof;
  agent: string | null;
  forwarded: boolean;
  isAnonymised: boolean;
  /** Why the address may have changed hands since the visit. */
  timeProblem: "too-old" | "no-time" | undefined;
}

export function concludeFromProofs(crawler: Crawler, results: ProofResults): Identification {
  const { name: claimed, operator, category, source } = crawler;
  const { signature, ipRange, reverseDns, agent } = results;
  const evidence: Evidence[] = [
    { method: "signature", ...signature, source },
    { method: "ip-range", ...ipRange, source },
    { method: "reverse-dns", ...reverseDns, source },
  ];
  if (evidence.some(isPass)) {
    const basis = isPass(signature) ? "signature" : "network";
    return { claimed, operator, category, conclusion: "genuine", basis, cause: null, agent, evidence };
  }
  const cause = inconclusiveCause(crawler, results);
  if (cause)
    return { claimed, operator, category, conclusion: "unknown", basis: "declared", cause, agent, evidence };
  return {
    claimed,
    operator,
    category,
    conclusion: "impostor",
    basis: "network",
    cause: null,
    agent,
    evidence,
  };
}

/** Why a visitor that passed no proof may still be genuine. Returns undefined for an impostor. */
function inconclusiveCause(crawler: Crawler, results: ProofResults): Cause | undefined {
  const proofs = [results.ipRange, results.reverseDns];
  if (proofs.every(({ result }) => result === "not-offered"))
    return results.signature.cause ?? "no-proof-offered";
  if (results.addressProblem) return results.addressProblem;
  if (results.forwarded) return "forwarded";
  if (results.isAnonymised) return "anonymised-address";
  const unavailable = proofs.find(({ result }) => result === "unavailable");
  if (unavailable?.cause) return unavailable.cause;
  if (crawler.incomplete) return "check-incomplete";
  return results.timeProblem;
}

/** Passes only if the signer belongs to the claimed crawler, since anybody can sign a request that says Googlebot. */
export function signatureProof(
  botIndex: BotIndex,
  crawler: Crawler,
  verdict: Verdict | undefined,
  signers: VerifiedSigner[],
): Proof {
  const matchingSigner = signers.find((signer) => botIndex.acceptsSigner(crawler, signer));
  if (matchingSigner) return { result: "pass", detail: matchingSigner.agent };
  if (crawler.agents.length === 0 && !crawler.keys) return NOT_OFFERED;
  if (signers.length > 0) return { result: "fail", cause: "signed-by-another", detail: signers[0]!.agent };
  if (!verdict || verdict.reason === "unsigned") return { result: "unavailable", cause: "unsigned" };
  return {
    result: verdict.outcome === "invalid" ? "fail" : "unavailable",
    cause: "signature-not-verified",
    detail: verdict.reason ?? undefined,
  };
}

/** The result for a signer that is in no catalogue or registry. Its agent URL serves as its name. */
export function unknownSignerResult(agent: string): Identification {
  const evidence = signatureEvidence(agent);
  return {
    claimed: agent,
    operator: null,
    category: null,
    conclusion: "genuine",
    basis: "signature",
    cause: null,
    agent,
    evidence,
  };
}

/** The result for a bot that is known only from its own User-Agent. */
export function unlistedBotResult({ name, category }: UnlistedBot, cause: Cause): Identification {
  return {
    claimed: name,
    operator: null,
    category,
    conclusion: "unknown",
    basis: "declared",
    cause,
    agent: null,
    evidence: [],
  };
}

/** The result for a visitor that names no bot. */
export function unnamedResult(cause: Cause, agent: string | null = null): Identification {
  const evidence = agent ? signatureEvidence(agent) : [];
  return {
    claimed: null,
    operator: null,
    category: null,
    conclusion: "unknown",
    basis: "none",
    cause,
    agent,
    evidence,
  };
}

function signatureEvidence(agent: string): Evidence[] {
  return [{ method: "signature", result: "pass", detail: agent }];
}
