import { DAY } from "../../base/time.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { fieldValue } from "../../protocol/http/message.ts";
import { namesBrowser } from "../../verify/crawlers/declared-name.ts";
import type { Identification } from "../../verify/crawlers/identification.ts";
import type { CapturedRequest } from "../capture/captured.ts";
import type { InspectorAnswer, SignatureInspection } from "./inspect-signature.ts";
import type { RequestInputs } from "./form-fields.ts";

/** Why an address was not checked: the site-wide limit or the limit for one paste was reached. */
export type AddressSkipReason = "busy" | "too-many-in-paste";

/** The results of all checks on one request. */
export interface RequestChecks {
  captured: CapturedRequest;
  inputs: RequestInputs;
  inspection: SignatureInspection;
  identification: Identification;
  addressSkipped: AddressSkipReason | undefined;
}

/** The checks on a request, with the final answer. */
export interface RequestConclusion extends RequestChecks {
  answer: InspectorAnswer;
  /** The evidence that decided the answer, or that was inconclusive. */
  basedOn: "signature" | "address";
  /** The User-Agent or the signature names the site's own bot, by its present name or an earlier one. */
  namesOwnBot: boolean;
  /** The request has no signature, and a browser's User-Agent. */
  isBrowser: boolean;
  /** The arrival time has no zone, and misses the signature's validity by no more than a time zone could explain. */
  mayBeTimeZoneError: boolean;
}

/** The signature decides if it can. The address decides only if there is no signature or it could not be checked. */
export function concludeRequest(
  checks: RequestChecks,
  { token, retiredTokens }: BotIdentity,
): RequestConclusion {
  const { inspection, identification, inputs } = checks;
  const { verdict, arrivedAt, keyFault, request } = inspection;
  const { conclusion, claimed } = identification;
  const namesOwnBot = claimed !== null && [token, ...retiredTokens].includes(claimed);
  const isBrowser =
    verdict.reason === "unsigned" &&
    claimed === null &&
    namesBrowser(fieldValue(request.fields, "user-agent") ?? "");
  const mayBeTimeZoneError =
    inputs.timeLacksZone &&
    keyFault !== "revoked" &&
    keyFault !== "never-ours" &&
    (verdict.reason === "expired" || verdict.reason === "not-yet-valid") &&
    Math.abs(arrivedAt! - verdict.created!) <= DAY;
  const common = { ...checks, namesOwnBot, isBrowser, mayBeTimeZoneError };
  const signatureAnswer = mayBeTimeZoneError ? "cannot-tell" : inspection.answer;

  if (verdict.outcome === "verified") return { ...common, answer: signatureAnswer, basedOn: "signature" };
  if (signatureAnswer === "cannot-tell" && conclusion === "genuine")
    return { ...common, answer: namesOwnBot ? "ours" : "another-bot", basedOn: "address" };
  if (verdict.reason === "unsigned")
    return { ...common, answer: conclusion === "impostor" ? "mismatch" : "cannot-tell", basedOn: "address" };

  // Ignore the address if it contradicts a failed signature, or says impostor while the signature may be valid.
  const disagrees = conclusion === (signatureAnswer === "mismatch" ? "genuine" : "impostor");
  if (!disagrees) return { ...common, answer: signatureAnswer, basedOn: "signature" };
  const inconclusive = { conclusion: "unknown", basis: "declared", cause: "signature-not-verified" } as const;
  return {
    ...common,
    identification: { ...identification, ...inconclusive },
    answer: signatureAnswer,
    basedOn: "signature",
  };
}
