import { LRUCache } from "lru-cache";
import { type Fields, fieldValue } from "../../protocol/http/message.ts";
import type { ReceivedRequest } from "../../protocol/http/received.ts";
import type { VerifierConfig } from "../verifier/context.ts";
import type { GateDecision } from "./decide.ts";

const DECISION_TTL_MS = 5 * 60 * 1000;

/** Decides on the request that a trusted proxy is asking about, which it describes in X-Forwarded headers. */
export function forwardAuth(
  decide: (request: ReceivedRequest) => Promise<GateDecision>,
  { cryptography, clock }: Pick<VerifierConfig, "cryptography" | "clock">,
): (authRequest: ReceivedRequest) => Promise<GateDecision> {
  // nginx asks again after an internal redirect (index, try_files, error_page). That is the same request, not a replay.
  const decisions = new LRUCache<string, Promise<GateDecision>>({
    max: 20_000,
    ttl: DECISION_TTL_MS,
    perf: { now: clock },
    ttlResolution: 0,
  });

  return async (authRequest) => {
    const { fields } = authRequest;
    const method = fieldValue(fields, "x-forwarded-method") ?? authRequest.method;
    const target = fieldValue(fields, "x-forwarded-uri") ?? authRequest.target;
    const request = { ...authRequest, method, target, fields: originalFields(authRequest) };
    const id = fieldValue(fields, "botseal-request-id");
    if (!id) return decide(request);

    const keyParts = [
      id,
      target,
      request.authority,
      request.address,
      fields.get("user-agent"),
      fields.get("signature"),
    ];
    const key = await cryptography.sha256Base64(JSON.stringify(keyParts));
    let decision = decisions.get(key);
    if (!decision) decisions.set(key, (decision = decide(request)));
    return decision;
  };
}

/** Restores the original Host and Content-Length, which a signature may cover and the auth request replaces. */
function originalFields({ fields, authority = "" }: ReceivedRequest): Fields {
  const original = new Map(fields).set("host", [authority]);
  const length = fieldValue(fields, "x-forwarded-content-length");
  return length ? original.set("content-length", [length]) : original;
}
