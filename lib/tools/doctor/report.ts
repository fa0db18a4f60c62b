import { detailOf } from "../../base/detail.ts";
import { explainAsSentence } from "../../locales/explain.ts";
import { fill, formatList } from "../../locales/format.ts";
import type { Words } from "../../locales/words.ts";
import { isLoopback } from "../../protocol/http/host.ts";
import type { ReportPart, Report, ReportRow, Tone } from "../report.ts";
import type { Diagnosis } from "./doctor.ts";
import { type Finding, type Level, type Profile, PROFILES } from "./findings.ts";
import type { RegistrationField } from "./own-bot.ts";

const TONES: Record<Level, Tone> = { error: "bad", warning: "unsure", note: "plain" };
const FAILED_FETCHES: Finding["code"][] = ["unreachable", "not-fetched", "status"];

/** Why we declined to fetch a directory that a verifier may well fetch. */
const OWN_LIMITS: Finding["detail"][] = ["offline", "port-not-allowed", "busy"];

const RESULT_TONES = { pass: "good", fail: "bad", notChecked: "unsure" } as const;

interface ProfileResult {
  profile: Profile;
  result: keyof typeof RESULT_TONES;
  /** The findings that fail it. */
  causes: Finding[];
}

export function doctorReport({ url, findings, registration }: Diagnosis, words: Words): Report {
  const { doctor } = words;
  const isTrial = isLoopback(new URL(url));
  const results = resultsByProfile(findings, isTrial);
  const parts: ReportPart[] = [];
  if (findings.length > 0) parts.push({ title: doctor.findingsTitle, rows: findingRows(findings, words) });
  if (registration) {
    const fields = Object.keys(registration) as RegistrationField[];
    parts.push({
      title: doctor.registrationTitle,
      rows: fields.map((field) => ({ label: doctor.registration[field], values: [registration[field]] })),
    });
  }
  parts.push({ title: doctor.profilesTitle, rows: results.map((each) => resultRow(each, isTrial, words)) });
  const summary = summaryOf(results, isTrial, words);
  const ownError = findings.find(({ level, fails }) => level === "error" && fails.length === 0);
  if (ownError && summary.tone === "good")
    Object.assign(summary, { tone: "bad", headline: findingRows([ownError], words)[0]!.label });
  return { ...summary, notes: [url, doctor.caveat], parts };
}

function resultsByProfile(findings: readonly Finding[], isTrial: boolean): ProfileResult[] {
  const declined = findings.find(
    ({ code, detail }) =>
      code === "not-fetched" && (OWN_LIMITS.includes(detail) || (isTrial && detail !== "too-large")),
  );
  return PROFILES.map((profile) => {
    const causes = findings.filter((each) => each !== declined && each.fails.includes(profile));
    const otherwise = declined ? "notChecked" : "pass";
    return { profile, result: causes.length > 0 ? "fail" : otherwise, causes };
  });
}

function summaryOf(
  results: readonly ProfileResult[],
  isTrial: boolean,
  { doctor, verdict, language }: Words,
): Pick<Report, "tone" | "headline"> {
  const namesWith = (wanted: ProfileResult["result"]): string =>
    formatList(
      results.flatMap(({ profile, result }) => (result === wanted ? doctor.profiles[profile] : [])),
      language,
    );
  const [failing, passing] = [namesWith("fail"), namesWith("pass")];
  if (failing) {
    const first = fill(doctor.failsFor, { profiles: failing });
    const second = fill(isTrial ? doctor.wouldPassFor : doctor.passesFor, { profiles: passing });
    return { tone: "bad", headline: passing ? fill(verdict.twoSentences, { first, second }) : first };
  }
  if (!passing) return { tone: "unsure", headline: doctor.nothingChecked };
  return { tone: "good", headline: isTrial ? doctor.soundTrial : doctor.passes };
}

function resultRow({ profile, result, causes }: ProfileResult, isTrial: boolean, words: Words): ReportRow {
  const { doctor, verdict } = words;
  const sentences = [...new Set(causes.map(({ code }) => code))].map((code) =>
    fill(verdict.sentence, { text: doctor.findings[code][0] }),
  );
  if (isTrial && result === "pass") sentences.push(doctor.onceDeployed);
  return {
    status: { tone: RESULT_TONES[result], word: doctor[result] },
    label: doctor.profiles[profile],
    text: sentences.reduce((first, second) => fill(verdict.twoSentences, { first, second }), "").trim(),
  };
}

/** Lists the most severe findings first, with one row for a problem that several keys share. */
function findingRows(findings: readonly Finding[], words: Words): ReportRow[] {
  const worstFirst = Object.keys(TONES).flatMap((level) => findings.filter((each) => each.level === level));
  const rows = new Map<string, ReportRow>();
  for (const finding of worstFirst) {
    const { code, level, detail } = finding;
    const [label, text] = words.doctor.findings[code];
    if (!rows.has(code))
      rows.set(code, {
        status: { tone: TONES[level], word: words.doctor.levels[level] },
        label,
        text,
        values: [],
      });
    if (!detail) continue;
    const row = rows.get(code)!;
    if (FAILED_FETCHES.includes(code))
      row.text = fill(words.verdict.twoSentences, {
        first: explainAsSentence({ failure: detailOf(finding)! }, words),
        second: text ?? "",
      });
    else row.values!.push(detail);
  }
  return [...rows.values()];
}
