// The sentences that all formats of the report share.
import { crawlers } from "../../locales/en/crawlers.ts";
import { verdict } from "../../locales/en/verdict.ts";
import {
  formatBytes,
  formatCount,
  formatMinute,
  formatShare,
  joinWithAnd,
  pluralize,
} from "../drawing/format.ts";
import type { Audit, AuditWarning, BoundedFigure, CrawlerTotals, Traffic } from "./types.ts";

const CODE_DESCRIPTIONS = new Map<string, string>([
  ...Object.entries(verdict.reasons),
  ...Object.entries(crawlers.causes),
]);

const WARNINGS: Record<AuditWarning["code"], (subject: string, warning: AuditWarning) => string> = {
  "log-damaged": (name) =>
    `${name} is damaged or truncated: its compressed data breaks off. What came before the break is counted.`,
  "unread-time": (_, warning) =>
    `${unreadValues("time", warning)} Those requests have no time, and none is called an impostor. A date such as 01/02/2027 is ambiguous: export dates as 2027-02-01.`,
  "unread-status": (_, warning) =>
    `${unreadValues("status", warning)} Those requests count as neither served nor refused.`,
  "unread-size": (_, warning) => `${unreadValues("size", warning)} The totals of bytes leave them out.`,
  "pin-unused": (url) => `Nothing used the pin for ${url}. No known crawler has an address list at that URL.`,
  "pin-not-a-list": (url) => `The pin for ${url} is not an address list, so it proves nothing.`,
};

function unreadValues(part: string, { subject, unread }: AuditWarning): string {
  const { count, line, text } = unread!;
  return `The ${part} on ${pluralize(count, "line")} could not be read, such as ${JSON.stringify(text)} at ${subject}:${line}.`;
}

const BOUNDED_FIGURE_NAMES: Record<BoundedFigure, string> = {
  crawlers: "names of bots",
  topPaths: "paths",
  peakPerMinute: "hours out of order",
  impostors: "impostors",
  notOnList: "addresses that are not on a list",
  heavyHitters: "addresses that name no bot",
  userAgents: "visitors that name no bot",
  paths: "paths and addresses of such visitors",
  disguised: "addresses that were refused",
};

const MAX_TEXT_LENGTH = 60;

export function sumTraffic(parts: readonly Traffic[]): Traffic {
  return {
    requests: parts.reduce((sum, { requests }) => sum + requests, 0),
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

export function totalTraffic({ bots, others, own }: Audit): Traffic {
  return sumTraffic([bots, others, own]);
}

/** Text from a log, as a part of one line. It can neither fake another line nor reverse the words after it. */
export function shorten(text: string, maxLength = MAX_TEXT_LENGTH): string {
  const line = text.replace(/\s/g, " ").replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

/** Describes a verdict's reason, or the cause of an `unknown`. */
export function describeCode(code: string): string {
  return CODE_DESCRIPTIONS.get(code) ?? code;
}

/** The commonest first. */
export function sortedStatuses({ statuses }: CrawlerTotals): [status: string, requests: number][] {
  return Object.entries(statuses).sort((one, other) => other[1] - one[1]);
}

/** Formats a list's full size, with "at least" if it is approximate. */
export function formatListSize(audit: Audit, figure: BoundedFigure, size: number): string {
  return `${audit.approximate.includes(figure) ? "at least " : ""}${formatCount(size)}`;
}

export function auditSummary(audit: Audit): string {
  const { bots, own, hasBytes, listSizes } = audit;
  const { requests, bytes } = totalTraffic(audit);
  const ofOwn =
    own.requests > 0
      ? ` Your site itself made ${formatCount(own.requests)} (${formatShare(own.requests, requests)}), which are set apart.`
      : "";
  if (requests === 0 && audit.leftOut.outside + audit.leftOut.undated > 0)
    return "No request lies in the period that you gave.";
  if (bots.requests === 0)
    return `No bot names itself in the ${pluralize(requests, "request")} that could be read.${ofOwn}`;
  const ofBytes = hasBytes
    ? `, and took ${formatBytes(bots.bytes)} of ${formatBytes(bytes)} (${formatShare(bots.bytes, bytes)})`
    : "";
  return `${pluralize(listSizes.crawlers, "bot")} made ${formatCount(bots.requests)} of ${pluralize(requests, "request")} (${formatShare(bots.requests, requests)})${ofBytes}.${ofOwn}`;
}

/** The report says this first, because every name in it may then be false. */
export function identityCaveat({ identities: { checkable, checked }, unknownCauses }: Audit): string[] {
  if (checked >= checkable / 2) return [];
  const [cause] = Object.keys(unknownCauses).filter(
    (code) => code !== "no-proof-offered" && code !== "unsigned",
  );
  const extent =
    checked === 0
      ? "Nobody's identity was checked"
      : `Identity was checked for only ${formatCount(checked)} of the ${pluralize(checkable, "request")} that could have been`;
  const needsNetwork = cause === "offline" || cause === "list-unavailable";
  const why = needsNetwork
    ? "The checks need the network, and do not run with --offline"
    : describeCode(cause!);
  return [`${extent}, so any name in this report may be an impostor's. ${why}.`];
}

/** Warnings that the reader needs before trusting the figures. */
export function auditCaveats({ notices, warnings, skipped, lines }: Audit): string[] {
  if (notices.length + warnings.length === 0) return [];
  const sentences: Record<Audit["notices"][number], string> = {
    interrupted: `The audit was interrupted, so this report covers only the first ${pluralize(lines, "line")}.`,
    "mostly-unreadable": `${formatCount(skipped)} of ${formatCount(lines)} lines could not be read, so this report leaves out most of the log. Give your server's log_format or LogFormat with --log-format.`,
    "no-user-agent":
      'Most lines have no User-Agent, so they name no crawler. Log in the "combined" format, not "common".',
    "gate-records":
      "These are the gate's records. They show what the gate refused, and count all else as served. They cannot show what your server itself refused, or any size or query. For those, audit the server's access log instead.",
    "gate-and-server":
      "You gave the gate's records together with a server's log, so a request that is in both is counted twice. Audit the server's log alone: it has the gate's refusals too.",
    "anonymised-addresses":
      "Most addresses end in zeros, so the log has been anonymised. No impostor can be found in it, and no single address can be blocked.",
    "proxy-addresses":
      "The addresses are mostly a proxy's or a CDN's, not the clients'. If X-Forwarded-For is logged, name the proxy with --trusted-proxy. Otherwise have the server log the real address (nginx: real_ip; Apache: mod_remoteip).",
  };
  return [
    ...notices.map((notice) => sentences[notice]),
    ...warnings.map((warning) => WARNINGS[warning.code](warning.subject, warning)),
  ];
}

export function describePeriod({ period, leftOut }: Audit): string[] {
  if (!period) return [];
  const rest =
    leftOut.outside > 0 ? `, and leaves out ${pluralize(leftOut.outside, "request")} at other times` : "";
  return [`The report covers ${formatMinute(period.from)} to ${formatMinute(period.to)} UTC${rest}.`];
}

/** Notes about minor gaps in the figures. */
export function auditFootnotes({ leftOut, skipped, lines, notices, approximate }: Audit): string[] {
  const notes: string[] = [];
  if (skipped > 0 && !notices.includes("mostly-unreadable"))
    notes.push(`${formatCount(skipped)} of ${formatCount(lines)} lines could not be read.`);
  if (leftOut.undated > 0)
    notes.push(
      `The period leaves out ${pluralize(leftOut.undated, "request")} with no time that could be read.`,
    );
  if (approximate.length > 0) {
    notes.push(
      `Some figures are approximate: the logs have too many ${joinWithAnd(approximate.map((figure) => BOUNDED_FIGURE_NAMES[figure]))} to keep them all. The busiest are listed, and their counts may be too low. The totals are exact.`,
    );
  }
  return notes;
}

export function formatSkippedLines({ skippedSamples }: Audit): string[] {
  return skippedSamples.map(({ file, line, text }) => `  ${file}:${line}: ${text}`);
}
