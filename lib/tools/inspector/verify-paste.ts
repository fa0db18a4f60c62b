import { fieldValue } from "../../protocol/http/message.ts";
import { isForwarded, type ReceivedRequest } from "../../protocol/http/received.ts";
import type { Visit } from "../../verify/crawlers/identifier.ts";
import type { VerifierConfig } from "../../verify/verifier/context.ts";
import { verifyRequest, type VerifyRequestOptions } from "../../verify/verifier/verify-request.ts";
import type { Verdict } from "../../verify/verifier/verdict.ts";
import type { CapturedRequest } from "../capture/captured.ts";
import { recoverBody, type RequestOverrides, toRequest } from "../capture/paste.ts";

export type MissingPart = "host" | "method" | "path";

export interface PasteVerification {
  request: ReceivedRequest;
  verdict: Verdict;
  /** Parts that the signature covers and the paste lacks. The verdict is inconclusive until the user supplies them. */
  missing: MissingPart[];
  /** It is a log's line, so without a time it may be of any age. A request that was just copied is taken as new. */
  isLogged: boolean;
}

export async function verifyPaste(
  verifierConfig: VerifierConfig,
  captured: CapturedRequest,
  overrides: RequestOverrides,
  options: VerifyRequestOptions,
): Promise<PasteVerification> {
  const request = toRequest(captured, overrides);
  const verdict = await verifyRequest(verifierConfig, request, {
    ...options,
    body: options.body ?? (await recoverBody(captured, request)),
  });
  const isMissing = (value: string | undefined, components: RegExp): boolean =>
    verdict.reason === "component-absent" && !value && verdict.covered.some((name) => components.test(name));
  const missing: MissingPart[] = [];
  if (isMissing(request.authority, /^@(authority|target-uri)/)) missing.push("host");
  if (isMissing(request.method, /^@method/)) missing.push("method");
  if (isMissing(request.target, /^@(path|query|target-uri|request-target)/)) missing.push("path");
  return { request, verdict, missing, isLogged: captured.isLogged ?? false };
}

/** Builds the identifier's input from a checked paste. An `ip` that the user gives overrides the paste's. */
export function toVisit(
  { request, verdict, arrivedAt, isLogged }: PasteVerification & { arrivedAt: number | undefined },
  ip: string | undefined = request.address,
): Visit {
  const { fields } = request;
  return {
    ip,
    userAgent: fieldValue(fields, "user-agent"),
    verdict,
    time: arrivedAt ?? (isLogged ? null : undefined),
    logged: true,
    forwarded: isForwarded(fields, ip),
  };
}
