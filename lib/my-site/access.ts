// Decides whether the holder of a secret currently controls a site.
import { LRUCache } from "lru-cache";
import { createMemoryRateLimit, type RateLimit } from "../base/rate-limit.ts";
import { type Clock, DAY, HOUR, MINUTE } from "../base/time.ts";
import type { FetchDocument } from "../protocol/http/document.ts";
import { registeredDomain } from "../protocol/http/registered-domain.ts";
import type { HostScope } from "../exclusions/scope.ts";
import type { SiteClaim } from "./claim.ts";
import { type ProofFinding, checkFileProof, checkDnsProof, type QueryTxt } from "./proof-check.ts";

const RECHECK_SECONDS = 5 * MINUTE;
/** While a proof cannot be checked, how long after it was last found its owner may still read the record. */
export const READ_GRACE_SECONDS = HOUR;
/** The same for excluding the site or lengthening its delay. A site that the bot has overloaded cannot serve its file. */
export const RESTRICT_GRACE_SECONDS = DAY;
const CHECKS_PER_DOMAIN = 30;
const CHECKS_IN_TOTAL = 600;
const CALLS_PER_OWNER = 120;
const MAX_CACHED_PROOFS = 10_000;

/** When a proof was last found, in milliseconds, and the scope that it proved. */
export interface FoundProof {
  scope: HostScope["scope"];
  time: number;
}

/** Stores the proofs that have been found, keyed by their published text. */
export interface ProofStore {
  get(proof: string): Promise<FoundProof | undefined>;
  set(proof: string, found: FoundProof): Promise<void>;
  delete(proof: string): Promise<void>;
}

export interface AccessDenial {
  code: "not-proved" | "not-checked" | "busy";
  findings?: ProofFindings;
}

export interface ProofFindings {
  dns: ProofFinding;
  file: ProofFinding;
}

export interface Access {
  owned: HostScope;
  /** Why the DNS record does not count, if this check has just found the file alone. */
  dnsFinding?: ProofFinding;
  /** Present if the check got no answer. The owner may then restrict the bot further, and lift nothing. */
  unconfirmed?: { findings: ProofFindings; mayRead: boolean };
}

export interface AccessDependencies {
  proofStore: ProofStore;
  queryTxt: QueryTxt;
  fetchDocument: FetchDocument;
  /** Limits the checks of claims whose proof has not been found before. */
  unprovedRateLimit: RateLimit;
  clock: Clock;
}

/** For `read`, a recent check is enough. */
export type CheckAccess = (claim: SiteClaim, purpose: "read" | "change") => Promise<Access | AccessDenial>;

export function createAccessCheck({
  proofStore,
  queryTxt,
  fetchDocument,
  unprovedRateLimit,
  clock,
}: AccessDependencies): CheckAccess {
  // Kept in memory, so that neither a flood of unproved claims nor a Redis outage can lock an owner out.
  const ownerRateLimit = createMemoryRateLimit(clock);
  // Every check caches the proofs that it finds. A new owner can then get in even if someone else has used up the
  // domain's rate limit.
  const publishedProofs = new LRUCache<string, true>({ max: MAX_CACHED_PROOFS, ttl: RECHECK_SECONDS * 1000 });

  async function isWithinRateLimit({ host, proof }: SiteClaim, isKnown: boolean): Promise<boolean> {
    if (isKnown || publishedProofs.has(`${host} ${proof}`)) return ownerRateLimit(proof, CALLS_PER_OWNER);
    return (
      (await unprovedRateLimit(`claims:${registeredDomain(host)}`, CHECKS_PER_DOMAIN)) &&
      unprovedRateLimit("claims", CHECKS_IN_TOTAL)
    );
  }

  function cacheProofs({ host }: SiteClaim, finding: ProofFinding): ProofFinding {
    for (const proof of finding.proofs ?? []) publishedProofs.set(`${host} ${proof}`, true);
    return finding;
  }

  async function checkProof(
    claim: SiteClaim,
    lastFound: FoundProof | undefined,
  ): Promise<Access | AccessDenial> {
    const dns = cacheProofs(claim, await checkDnsProof(claim, queryTxt));
    if (dns.code === "proved") return { owned: provedScope(claim, "domain") };
    const file = cacheProofs(claim, await checkFileProof(claim, fetchDocument));
    const findings = { dns, file };
    // Never fall back silently from DNS to the file: a change would cover fewer hosts than the owner was shown.
    if (lastFound && (lastFound.scope === "domain" ? dns : file).uncertainty)
      return { code: "not-checked", findings };
    if (file.code === "proved") return { owned: provedScope(claim, "host"), dnsFinding: dns };
    const isInconclusive =
      !lastFound && (dns.uncertainty === "transient" || file.uncertainty === "transient");
    return { code: isInconclusive ? "not-checked" : "not-proved", findings };
  }

  return async (claim, purpose) => {
    const lastFound = await proofStore.get(claim.proof);
    if (!(await isWithinRateLimit(claim, lastFound !== undefined))) return { code: "busy" };
    const time = clock();
    const foundWithin = (seconds: number): boolean =>
      lastFound !== undefined && Math.abs(time - lastFound.time) < seconds * 1000;
    if (purpose === "read" && foundWithin(RECHECK_SECONDS))
      return { owned: provedScope(claim, lastFound!.scope) };

    const outcome = await checkProof(claim, lastFound);
    if ("owned" in outcome) {
      await proofStore.set(claim.proof, { scope: outcome.owned.scope, time });
      return outcome;
    }
    if (outcome.code === "not-checked") {
      if (!foundWithin(RESTRICT_GRACE_SECONDS)) return outcome;
      const unconfirmed = { findings: outcome.findings!, mayRead: foundWithin(READ_GRACE_SECONDS) };
      return { owned: provedScope(claim, lastFound!.scope), unconfirmed };
    }
    if (lastFound) await proofStore.delete(claim.proof);
    return outcome;
  };
}

function provedScope({ host, domain }: SiteClaim, scope: HostScope["scope"]): HostScope {
  return { host: scope === "domain" ? domain : host, scope };
}
