import { formatTime } from "../../base/time.ts";
import { fill, formatList } from "../../locales/format.ts";
import type { Words } from "../../locales/words.ts";
import { CLOCK_SKEW_SECONDS } from "../../protocol/constants.ts";
import { isPass } from "../../verify/crawlers/proofs.ts";
import type { RequestConclusion } from "./conclude.ts";
import type { SignatureInspection } from "./inspect-signature.ts";
import { nextStepForOwnBot, type AnswerExplanation, type ReportContext } from "./explanation.ts";
import { describeReason, signedHostAndTime } from "./verdict-report.ts";

type CoveredPart = keyof Words["inspector"]["parts"];

/** The components that cover each part of a request. */
const COVERED_BY: Record<CoveredPart, string[]> = {
  host: ["@authority", "@target-uri"],
  method: ["@method"],
  path: ["@path", "@target-uri", "@request-target"],
  query: ["@query", "@target-uri", "@request-target"],
  body: ["content-digest"],
  userAgent: ["user-agent"],
};

/** Explains an answer that is based on the signature. */
export function explainSignature(result: RequestConclusion, context: ReportContext): AnswerExplanation {
  const { words } = context;
  if (result.inspection.verdict.outcome === "verified") return explainVerified(result, context);
  if (result.answer === "mismatch") return explainMismatch(result, words);
  const { headline: why, ...rest } = explainUnchecked(result, words);
  return { ...rest, headline: fill(words.inspector.cannotTell, { why }) };
}

function explainVerified(
  { answer, inspection, identification, captured }: RequestConclusion,
  { identity, words }: ReportContext,
): AnswerExplanation {
  const { verdict, arrivedAt } = inspection;
  const { inspector } = words;
  const { token } = identity;
  if (answer === "example")
    return { headline: fill(inspector.example, { token }), notes: [], next: "signatures" };

  const uncovered = uncoveredParts(inspection);
  const { claimed, basis, conclusion } = identification;
  const nameNote = conclusion === "genuine" ? inspector.nameByAddress : inspector.nameUnproved;
  const notes = [
    fill(
      arrivedAt === undefined ? inspector.compareWithLog : inspector.arrivedInTime,
      validityPeriod(inspection),
    ),
    uncovered.length > 0 && fill(inspector.uncovered, { parts: formatParts(uncovered, words) }),
    claimed !== null && basis !== "signature" && fill(nameNote, { name: claimed }),
    retirementNote(inspection, words),
  ];
  if (answer === "ours")
    return {
      headline: fill(inspector.ours, { token, ...signedHostAndTime(verdict) }),
      notes,
      next: nextStepForOwnBot(captured.status),
    };
  return {
    headline: fill(inspector.anotherBot, { agent: verdict.agent!, ...signedHostAndTime(verdict) }),
    notes,
    next: "robots",
  };
}

function retirementNote({ ownKey }: SignatureInspection, { inspector }: Words): string | undefined {
  const { activeFrom, activeUntil } = ownKey?.state === "retired" ? ownKey : {};
  if (activeFrom === undefined || activeUntil === undefined) return undefined;
  return fill(inspector.retiredKey, { from: formatTime(activeFrom), until: formatTime(activeUntil) });
}

function explainMismatch(
  { inspection, identification, inputs }: RequestConclusion,
  words: Words,
): AnswerExplanation {
  const { verdict, ownKey, keyFault } = inspection;
  const { inspector } = words;
  const name = identification.claimed ?? "";
  const addressPassed = identification.evidence.some(isPass);
  const addressNote = addressPassed && fill(inspector.addressFits, { name });
  const explanation = (
    why: string,
    note: string | undefined,
    askFor: AnswerExplanation["askFor"] = [],
  ): AnswerExplanation => ({
    headline: fill(inspector.mismatch, { why }),
    notes: [note, addressNote],
    next: ownKey === undefined ? "signatures" : "signature",
    askFor,
  });

  if (keyFault === "never-ours") return explanation(inspector.neverOurKey, undefined);
  if (keyFault === "out-of-use") return explanation(inspector.keyOutOfUse, retirementNote(inspection, words));
  if (keyFault === "revoked") {
    return explanation(
      inspector.revokedKey,
      fill(inspector.revokedSince, { time: formatTime(ownKey!.revokedAt!) }),
    );
  }
  const why = describeReason(verdict, words);
  if (verdict.detail === "time-milliseconds") return explanation(why, inspector.provesNothing);
  if (verdict.reason === "expired" || verdict.reason === "not-yet-valid")
    return explanation(
      why,
      fill(inspector.arrivedOutOfTime, validityPeriod(inspection)),
      inputs.used.at ? ["at"] : [],
    );
  if (verdict.reason === "digest-mismatch" || verdict.reason === "malformed")
    return explanation(why, inspector.copyExactly);
  if (verdict.reason !== "signature-mismatch") return explanation(why, inspector.provesNothing);

  const enteredParts = (["host", "method", "path"] as const).filter(
    (part) => inputs.used[part] && covers(inspection, part),
  );
  if (enteredParts.length > 0)
    return explanation(
      why,
      fill(inspector.checkTyped, { parts: formatParts(enteredParts, words) }),
      enteredParts,
    );
  return explanation(why, addressPassed ? inspector.copyExactly : inspector.mismatchCauses);
}

/** Why a signature was neither proved nor disproved. */
export function explainUnchecked(
  { inspection, mayBeTimeZoneError }: RequestConclusion,
  words: Words,
): AnswerExplanation {
  const { verdict, missing } = inspection;
  const { inspector } = words;
  if (mayBeTimeZoneError)
    return {
      headline: inspector.noZone,
      notes: [fill(inspector.addZone, validityPeriod(inspection))],
      next: "log",
      askFor: ["at"],
    };
  if (missing.length > 0)
    return {
      headline: fill(inspector.missing, { parts: formatParts(missing, words) }),
      notes: [],
      next: "log",
      askFor: missing,
    };
  const isDirectoryProblem = verdict.reason!.startsWith("directory-") || verdict.reason === "key-not-found";
  return {
    headline: describeReason(verdict, words),
    notes: [
      isDirectoryProblem
        ? fill(inspector.onlyClaimed, { agent: verdict.claimedAgent! })
        : inspector.needsWholeRequest,
    ],
    next: isDirectoryProblem ? "doctor" : "log",
  };
}

/** When the signature could be used, with the leeway that a verifier allows for clocks. */
function validityPeriod({ verdict, validUntil }: SignatureInspection): {
  from: string;
  until: string;
  leeway: number;
} {
  return { from: formatTime(verdict.created!), until: formatTime(validUntil!), leeway: CLOCK_SKEW_SECONDS };
}

function covers({ verdict }: SignatureInspection, part: CoveredPart): boolean {
  return verdict.covered.some((name) => COVERED_BY[part].includes(name.split(";")[0]!));
}

function uncoveredParts(inspection: SignatureInspection): CoveredPart[] {
  const { method = "GET", target = "" } = inspection.request;
  const present: CoveredPart[] = ["method", "path"];
  if (target.includes("?")) present.push("query");
  if (method !== "GET" && method !== "HEAD") present.push("body");
  present.push("userAgent");
  return present.filter((part) => !covers(inspection, part));
}

function formatParts(parts: readonly CoveredPart[], { inspector, language }: Words): string {
  return formatList(
    parts.map((part) => inspector.parts[part]),
    language,
    "long",
  );
}
