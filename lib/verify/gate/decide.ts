import { messageOf } from "../../base/errors.ts";
import { isoTime, unixSeconds } from "../../base/time.ts";
import { reportTrouble } from "../../base/trouble.ts";
import type { AddressRange } from "../../protocol/http/address.ts";
import { fieldValue, splitUrl } from "../../protocol/http/message.ts";
import { hasEarlierHop, type ReceivedRequest } from "../../protocol/http/received.ts";
import type { Identification } from "../crawlers/identification.ts";
import type { Identifier } from "../crawlers/identifier.ts";
import { declaredNameOf } from "../crawlers/declared-name.ts";
import type { VerifierConfig } from "../verifier/context.ts";
import { verifyRequest } from "../verifier/verify-request.ts";
import { type Verdict, type VerdictRecord, verdictRecord } from "../verifier/verdict.ts";
import { acceptSignature } from "./accept-signature.ts";
import type { Limiter } from "./limits.ts";
import type { Action, PolicyInput, PolicyResult } from "./policy.ts";

/** What the gate found out about a request, and what it does with it. */
export interface GateDecision {
  /** What the policy says. A request that is within its limit has `allow`. */
  action: Action;
  /** With `limit`: the seconds until the visitor may come back. */
  retryAfter?: number | undefined;
  /** Who the visitor claims to be, and whether that is true. */
  identification: Identification;
  /** The verdict on its signatures. */
  verdict: Verdict;
}

/** What the gate logs of a request. It holds no query, signature or body. */
export interface GateRecord extends Pick<
  Identification,
  "claimed" | "category" | "conclusion" | "basis" | "cause"
> {
  /** Distinguishes these records from other lines in a log. */
  event: "gate";
  /** When it was decided, in ISO 8601. */
  time: string;
  /** The client's address. */
  address: string | null;
  /** The request's method. */
  method: string | null;
  /** The host that was asked for. */
  host: string | null;
  /** The path that was asked for, without its query. */
  path: string;
  /** The User-Agent header. */
  userAgent: string | null;
  /** What the policy said. */
  action: Action;
  /** The verdict on its signatures. */
  verdict: VerdictRecord;
}

export interface GateDependencies {
  verifierConfig: VerifierConfig;
  identifier: Identifier;
  policy: (facts: PolicyInput) => PolicyResult;
  limiter: Limiter;
  proxies: readonly AddressRange[];
  /** Whether `trustedProxies` was given, even as an empty list. */
  proxiesConfigured: boolean;
  record: (record: GateRecord) => void | Promise<void>;
}

/** Also matches `_`, because CGI and similar interfaces treat `_` and `-` in a header name as the same. */
export function isResultHeader(name: string): boolean {
  return /^botseal[-_]/i.test(name);
}

/** Every header is always set, so that a proxy that copies them overwrites whatever the client sent. */
export function resultHeaders({ identification, verdict }: GateDecision): Record<string, string> {
  return {
    "botseal-crawler": identification.claimed?.replace(/[^ -~]/g, "?") ?? "none",
    "botseal-conclusion": identification.conclusion,
    "botseal-basis": identification.basis,
    "botseal-agent": identification.agent ?? "none",
    "botseal-outcome": verdict.outcome,
    "botseal-reason": verdict.reason ?? "none",
  };
}

/** Undefined when the request may pass. */
export function refusalResponse(
  { action, retryAfter }: GateDecision,
  verifierConfig: VerifierConfig,
): { status: number; headers: Record<string, string>; body: string } | undefined {
  if (action === "allow") return undefined;
  const headers = { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" };
  if (action === "deny") return { status: 403, headers, body: "Forbidden.\n" };
  if (action === "limit")
    return {
      status: 429,
      headers: { ...headers, "retry-after": String(retryAfter) },
      body: "Too many requests.\n",
    };
  return {
    status: 403,
    headers: { ...headers, "accept-signature": acceptSignature(verifierConfig) },
    body: "Sign this request with Web Bot Auth.\n",
  };
}

function reportLostRecord(cause: unknown): void {
  reportTrouble({ code: "gate-record-lost", message: `A gate record was lost: ${messageOf(cause)}`, cause });
}

export function createDecider({
  verifierConfig,
  identifier,
  policy,
  limiter,
  proxiesConfigured,
  record,
}: GateDependencies): (request: ReceivedRequest) => Promise<GateDecision> {
  let cachedTime = { second: 0, text: "" };

  return async (request) => {
    const userAgent = fieldValue(request.fields, "user-agent");
    const verdict = await verifyRequest(verifierConfig, request, {});
    const forwarded = !proxiesConfigured && (request.forwardedUntrusted || hasEarlierHop(request));
    const identification = await identifier.identify({ ip: request.address, userAgent, verdict, forwarded });
    const rawTarget = request.target ?? "/";
    const target = rawTarget.startsWith("/") ? rawTarget : (splitUrl(rawTarget)?.target ?? rawTarget);
    const isUnknownSigner = identification.agent !== null && identification.category === null;
    const declared = isUnknownSigner ? declaredNameOf(userAgent ?? "") : undefined;
    const facts = { identification, declared, verdict, target, address: request.address, userAgent };
    const policyResult = policy(facts);
    const retryAfter = policyResult.limit && (await limiter(policyResult.limit, facts));
    const action = retryAfter ? "limit" : policyResult.action;

    const second = unixSeconds(verifierConfig.clock);
    if (cachedTime.second !== second) cachedTime = { second, text: isoTime(second) };
    const { claimed, category, conclusion, basis, cause } = identification;
    try {
      record({
        event: "gate",
        time: cachedTime.text,
        address: request.address ?? null,
        method: request.method ?? null,
        host: verdict.authority,
        path: target.split("?", 1)[0]!,
        userAgent: userAgent ?? null,
        claimed,
        category,
        conclusion,
        basis,
        cause,
        action,
        verdict: verdictRecord(verdict),
      })?.catch?.(reportLostRecord);
    } catch (error) {
      reportLostRecord(error);
    }
    return { action, retryAfter, identification, verdict };
  };
}
