import { explainAsSentence } from "../../locales/explain.ts";
import { fill } from "../../locales/format.ts";
import { fieldValue } from "../../protocol/http/message.ts";
import type { Cause } from "../../verify/crawlers/identification.ts";
import type { RequestConclusion } from "./conclude.ts";
import { identificationHeadline } from "./identification-report.ts";
import { nextStepForOwnBot, type AnswerExplanation, type ReportContext } from "./explanation.ts";
import { explainUnchecked } from "./explain-signature.ts";

const NEEDS_CLIENT_ADDRESS: (Cause | null)[] = ["no-address", "private-address", "cdn-address", "forwarded"];

/** Explains an answer that is not based on a signature, as for every ordinary log line. */
export function explainAddress(result: RequestConclusion, context: ReportContext): AnswerExplanation {
  const { identification, namesOwnBot } = result;
  const { identity, words } = context;
  const { token } = identity;
  const name = identification.claimed;
  if (name === null) return explainUnnamed(result, context);
  const explanation = explainNamed(result, name, context);
  const formerNameNote = namesOwnBot && name !== token && fill(words.inspector.earlierName, { name, token });
  return { ...explanation, notes: [formerNameNote, ...explanation.notes] };
}

function explainUnnamed(
  { captured, inspection, isBrowser }: RequestConclusion,
  { identity, words: { inspector } }: ReportContext,
): AnswerExplanation {
  if (isBrowser)
    return {
      headline: fill(inspector.browser, { token: identity.token }),
      notes: [inspector.mayPoseAsBrowser],
      next: "crawlers",
    };
  const hasUserAgent = fieldValue(inspection.request.fields, "user-agent") !== undefined;
  const why = hasUserAgent
    ? fill(inspector.namesNobody, { token: identity.token })
    : inspector.nothingToCheck;
  return {
    headline: fill(inspector.cannotTell, { why }),
    notes: [captured.omitsSignature ? inspector.logOmitsSignature : inspector.unsigned],
    next: captured.omitsSignature ? "log" : "crawlers",
  };
}

function explainNamed(
  result: RequestConclusion,
  name: string,
  { identity, words }: ReportContext,
): AnswerExplanation {
  const { answer, captured, inspection, identification, namesOwnBot, addressSkipped } = result;
  const { inspector } = words;
  const headline = identificationHeadline(identification, words);
  const crawlerSigns = identification.evidence.some(
    ({ method, result }) => method === "signature" && result !== "not-offered",
  );
  const signatureNote =
    crawlerSigns && (captured.omitsSignature ? inspector.logOmitsSignature : inspector.unsigned);

  if (answer === "mismatch") {
    const notes = [fill(inspector.impostorAdvice, { name }), signatureNote];
    return { headline, notes, next: namesOwnBot ? "addresses" : "crawlers" };
  }
  if (answer !== "cannot-tell") {
    const next = namesOwnBot ? nextStepForOwnBot(captured.status) : "robots";
    if (inspection.verdict.reason === "unsigned")
      return { headline, notes: [inspector.addressOnly, signatureNote], next };
    const { headline: why, askFor = [] } = explainUnchecked(result, words);
    return {
      headline,
      notes: [inspector.addressOnly, fill(inspector.signatureUnchecked, { why })],
      next,
      askFor,
    };
  }

  const next = crawlerSigns && captured.omitsSignature ? "log" : "crawlers";
  const cannotTell = (why: string): string => fill(inspector.cannotTellWhether, { name, why });
  if (addressSkipped)
    return { headline: cannotTell(explainAsSentence(addressSkipped, words)), notes: [signatureNote], next };

  const { cause } = identification;
  const selfHosted = namesOwnBot ? identity.surfaces.find((surface) => surface.selfHosted) : undefined;
  const selfHostedNote = selfHosted && fill(inspector.selfHosted, { surface: selfHosted.name, name });
  if (selfHosted && cause === "check-incomplete")
    return {
      headline: cannotTell(inspector.notOurAddress),
      notes: [selfHostedNote, signatureNote],
      next: "block",
    };
  if (cause === "unsigned") {
    const notes = [
      captured.omitsSignature ? inspector.logOmitsSignature : inspector.unsigned,
      selfHostedNote,
    ];
    return { headline: cannotTell(inspector.onlySignatureTells), notes, next };
  }
  if (!NEEDS_CLIENT_ADDRESS.includes(cause)) {
    const askFor = cause === "no-time" ? ["at" as const] : [];
    return { headline, notes: [inspector.anybodyCanClaim, signatureNote], next, askFor };
  }
  const why = cause === "no-address" ? inspector.giveAddress : inspector.giveClientAddress;
  return {
    headline: cannotTell(why),
    notes: [inspector.anybodyCanClaim, signatureNote],
    next,
    askFor: ["ip"],
  };
}
