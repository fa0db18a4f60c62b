import { formatTime } from "../base/time.ts";
import { fill, formatList, joinSentences } from "../locales/format.ts";
import type { ReportContext } from "../tools/inspector/explanation.ts";
import { skippedNote } from "../tools/inspector/paste-report.ts";
import type { Report, ReportRow } from "../tools/report.ts";
import { AGREEING_SECONDS, CLOCK_ERROR_SECONDS, type Comparison, SIZE_ALLOWANCE } from "./log-evidence.ts";
import type { LogMatch, MatchedLine } from "./log-match.ts";
import { formatUtcTime, outcomeText } from "./report.ts";

const TONES = { agrees: "good", absent: "bad", unsure: "unsure" } as const;
const LABELS = { agrees: "present", absent: "missing", unsure: "unsure" } as const;

export function matchReport({ lines, skipped }: LogMatch, context: ReportContext): Report {
  const { identity, words } = context;
  const { logs } = words.mySite;
  const count = (answer: MatchedLine["answer"]): number =>
    lines.filter((line) => line.answer === answer).length;
  const answers = (["agrees", "absent", "unsure"] as const).filter((answer) => count(answer) > 0);
  const selfHosted = identity.surfaces.filter((surface) => surface.selfHosted).map(({ name }) => name);
  const reasons = [
    fill(logs.reasons.borrowed, { token: identity.token }),
    fill(logs.reasons.changed, { seconds: CLOCK_ERROR_SECONDS }),
    ...(lines.some(({ logged }) => !logged.host) ? [logs.reasons.otherHost] : []),
    ...(selfHosted.length > 0
      ? [fill(logs.reasons.selfHosted, { names: formatList(selfHosted, words.language) })]
      : []),
  ];
  const isUnexplained = lines.some((line) =>
    line.answer === "absent"
      ? line.reason !== "other-name"
      : line.answer === "unsure" && line.reason === "doubts",
  );
  const method = [
    fill(logs.method.time, { seconds: AGREEING_SECONDS }),
    fill(logs.method.size, { bytes: SIZE_ALLOWANCE.bytes, percent: SIZE_ALLOWANCE.share * 100 }),
    identity.network.ipRanges.length > 0 ? logs.method.address : logs.method.noAddress,
  ];
  return {
    tone: answers.length === 1 ? TONES[answers[0]!] : "unsure",
    headline: fill(logs.summary, { found: count("agrees"), count: lines.length }),
    notes: [logs.method.queries, ...(skipped.length > 0 ? [skippedNote(skipped, words)] : [])],
    ...((answers.length > 1 || count("unsure") > 0) && {
      facts: answers.map((answer) => ({ label: logs[LABELS[answer]], value: String(count(answer)) })),
    }),
    parts: [
      { title: logs.linesTitle, rows: lines.map((line) => matchRow(line, context)) },
      ...(isUnexplained ? [{ title: logs.reasonsTitle, notes: reasons }] : []),
      { title: logs.method.title, notes: method, folded: true },
    ],
  };
}

function matchRow(matched: MatchedLine, context: ReportContext): ReportRow {
  const { words } = context;
  const { logs } = words.mySite;
  const { line, logged, answer } = matched;
  const time = logged.time === undefined ? undefined : formatTime(logged.time);
  return {
    status: { tone: TONES[answer], word: fill(logs.line, { line }) },
    label: logs[LABELS[answer]],
    values: [[time, logged.method, logged.host, logged.target?.split("?")[0]].filter(Boolean).join(" ")],
    text: joinSentences(explanation(matched, context)),
  };
}

function explanation(matched: MatchedLine, context: ReportContext): string[] {
  const { identity, words } = context;
  const { logs } = words.mySite;
  const { status = "", bytes = "", address = "" } = matched.logged;
  const values = { token: identity.token, days: identity.recordDays, status, bytes, address };
  if (!("comparison" in matched)) return [fill<string>(logs.misses[matched.reason], values)];

  const { comparison } = matched;
  const recorded = recordedSentences(comparison, context);
  if (matched.answer === "agrees")
    return [...recorded, ...(comparison.extraBytes === undefined ? [logs.sizeUnknown] : [])];
  if (matched.reason !== "doubts") return [...recorded, fill<string>(logs.misses[matched.reason], values)];
  const seconds = Math.round(comparison.secondsOff);
  return [
    ...recorded,
    ...comparison.doubts.map((doubt) => fill<string>(logs.doubts[doubt], { ...values, seconds })),
    logs.mayBeAnother,
  ];
}

function recordedSentences({ request }: Comparison, { words }: ReportContext): string[] {
  const { logs } = words.mySite;
  const values = { url: request.url, time: formatUtcTime(request.time), status: outcomeText(request, words) };
  return [
    fill<string>(logs.matches[request.kind], values),
    ...(request.complete ? [fill(logs.size, { bytes: request.bytes! })] : []),
  ];
}
