import { formatTime } from "../../base/time.ts";
import { fill, fillPlural, formatList } from "../../locales/format.ts";
import type { Words } from "../../locales/words.ts";
import { fieldValue } from "../../protocol/http/message.ts";
import type { Paste } from "../capture/paste.ts";
import type { Report, ReportFact, Tone } from "../report.ts";
import { explainAddress } from "./explain-address.ts";
import { identificationReport } from "./identification-report.ts";
import type { InspectorAnswer } from "./inspect-signature.ts";
import type { InspectedRequest } from "./inspect-paste.ts";
import type { ReportContext } from "./explanation.ts";
import { explainSignature } from "./explain-signature.ts";
import { type InspectorField, FORM_FIELDS } from "./form-fields.ts";
import { nextStepLink } from "./next-steps.ts";
import { verdictReport } from "./verdict-report.ts";

/** What a report calls a request. A browser's answer is `cannot-tell`, but its reader has nothing left to find out. */
type RequestKind = InspectorAnswer | "browser";

/** Listed in summary order. The first kind that occurs sets the summary's tone. */
const TONES: Record<RequestKind, Tone> = {
  mismatch: "bad",
  "cannot-tell": "unsure",
  ours: "good",
  "another-bot": "plain",
  example: "plain",
  browser: "plain",
};

const MAX_LISTED_NUMBERS = 20;

function kindOf({ answer, isBrowser }: InspectedRequest): RequestKind {
  return isBrowser ? "browser" : answer;
}

/** Builds the report for one request. */
export function requestReport(inspected: InspectedRequest, context: ReportContext): Report {
  const { basedOn, inputs, fieldNames, inspection, identification } = inspected;
  const { words } = context;
  const explain = basedOn === "signature" ? explainSignature : explainAddress;
  const { headline, notes, next, askFor = [] } = explain(inspected, context);

  // A per-request field appears only in this report, so it must stay visible once it is filled in.
  const isFilledPerRequestField = (field: InspectorField): boolean =>
    fieldNames[field] !== field && field in inputs.used;
  const fieldsToShow = FORM_FIELDS.filter(
    (field) => askFor.includes(field) || inputs.unreadable.includes(field) || isFilledPerRequestField(field),
  );
  const signed = inspection.verdict.reason !== "unsigned";
  const mayBeOurs = inspected.namesOwnBot || (identification.claimed === null && !inspected.isBrowser);
  const nextSteps = context.keepsRecord && !signed && mayBeOurs ? (["record", next] as const) : [next];
  const detailParts = [
    ...identificationReport(identification, words).parts,
    ...(signed ? verdictReport(inspection.verdict, words).parts : []),
  ];
  // Hide this warning. Nearly every signer causes it, and a site owner might mistake it for the cause of a failure.
  const warnings = inspection.verdict.warnings.filter((warning) => warning !== "agent-string-form");
  return {
    tone: TONES[kindOf(inspected)],
    headline,
    facts: factsOf(inspected, words),
    notes: [
      ...notes.filter((note) => typeof note === "string"),
      ...notesOnFields(inspected, words),
      ...warnings.map((warning) => words.verdict.warnings[warning]),
    ],
    links: nextSteps.map((step) => nextStepLink(step, inspected, context)),
    ...(fieldsToShow.length > 0 && {
      questions: fieldsToShow.map((field) => ({
        name: fieldNames[field],
        ...words.inspectorForm.fields[field],
      })),
    }),
    parts: detailParts.map((part) => ({ ...part, folded: true })),
  };
}

function factsOf(
  { inspection, inputs }: InspectedRequest,
  { inspector, inspectorForm }: Words,
): NonNullable<Report["facts"]> {
  const { request, arrivedAt } = inspection;
  const fact = (field: InspectorField, value: string | undefined): { label: string; value: string } => {
    const { label } = inspectorForm.fields[field];
    if (!value) return { label, value: inspector.notGiven };
    return { label, value: field in inputs.used ? fill(inspector.asTyped, { value }) : value };
  };
  const userAgent = fieldValue(request.fields, "user-agent");
  return [
    fact("host", request.authority),
    fact("path", request.target),
    ...(request.method && (request.method !== "GET" || inputs.used.method)
      ? [fact("method", request.method)]
      : []),
    fact("ip", inputs.address),
    fact("at", arrivedAt === undefined ? undefined : formatTime(arrivedAt)),
    ...(userAgent ? [{ label: "User-Agent", value: userAgent }] : []),
  ];
}

function notesOnFields(
  { inputs }: InspectedRequest,
  { inspector, inspectorForm, language }: Words,
): string[] {
  const labelOf = (field: InspectorField): string => inspectorForm.fields[field].label;
  const { corrected, unreadable, overruled, used } = inputs;
  const fields = formatList(overruled.map(labelOf), language);
  return [
    ...corrected.map((field) => fill(inspector.corrected, { field: labelOf(field), value: used[field]! })),
    ...unreadable.map((field) => inspectorForm.unreadable[field]),
    ...(overruled.length > 0 ? [fill(inspector.overruled, { fields })] : []),
  ];
}

/** Builds the report for a paste: its only request's report, or else a summary followed by each request's report. */
export function pasteReport(
  { requests, skipped }: Paste,
  results: readonly InspectedRequest[],
  context: ReportContext,
): Report {
  const { inspector } = context.words;
  const reports = results.map((result) => requestReport(result, context));
  const skippedNotes = skipped.length > 0 ? [skippedNote(skipped, context.words)] : [];
  if (reports.length === 1) return { ...reports[0]!, notes: [...reports[0]!.notes, ...skippedNotes] };

  const groups = (Object.keys(TONES) as RequestKind[])
    .map((answer) => ({
      answer,
      numbers: results.flatMap((each, index) => (kindOf(each) === answer ? index + 1 : [])),
    }))
    .filter(({ numbers }) => numbers.length > 0);
  return {
    tone: TONES[groups[0]!.answer],
    headline: summaryHeadline(results, context.words),
    facts: groups.map(({ answer, numbers }) => ({
      label: inspector.answers[answer],
      ...countedItems(numbers, context.words),
    })),
    notes: skippedNotes,
    parts: [],
    items: reports.map((report, index) => ({
      ...report,
      title: fill(inspector.requestTitle, { number: index + 1, line: requests[index]!.line }),
    })),
  };
}

/** Such as "2 (no. 1, 3)", where each number leads to that request's answer. */
function countedItems(numbers: number[], { inspector, language }: Words): Omit<ReportFact, "label"> {
  const value = fill(inspector.counted, { count: numbers.length, numbers: formatList(numbers, language) });
  const [before = "", after = ""] = fill(inspector.counted, { count: numbers.length, numbers: "\0" }).split(
    "\0",
  );
  const listed = formatList(numbers, language).split(/(\d+)/);
  const links = listed.map((text, index) => (index % 2 === 1 ? { text, item: Number(text) } : { text }));
  return { value, runs: [{ text: before }, ...links, { text: after }] };
}

function summaryHeadline(
  results: readonly InspectedRequest[],
  { inspector, verdict, language }: Words,
): string {
  const count = results.length;
  const browsers = results.filter(({ isBrowser }) => isBrowser).length;
  if (browsers === 0) return fillPlural(inspector.summary, count, language, { count });
  if (browsers === count) return fill(inspector.allBrowsers, { count });
  const first = fillPlural(inspector.someBrowsers, browsers, language, { count, browsers });
  // A failure turns the headline red, which must not seem to be about the browsers.
  const failed = results.filter(({ answer }) => answer === "mismatch").length;
  const second = fill(inspector.othersFailed, { failed });
  return failed > 0 ? fill(verdict.twoSentences, { first, second }) : first;
}

export function skippedNote(skipped: readonly number[], { inspector, language }: Words): string {
  const count = skipped.length;
  return fillPlural(inspector.skipped, count, language, { count, lines: listNumbers(skipped, language) });
}

function listNumbers(numbers: readonly number[], language: string): string {
  const listed = numbers.slice(0, MAX_LISTED_NUMBERS);
  return formatList(numbers.length > listed.length ? [...listed, "…"] : listed, language);
}
