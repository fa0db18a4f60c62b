// The terminal report, as paragraphs and as rows that the command aligns in columns.
import { formatBytes, formatCount } from "../drawing/format.ts";
import type { Card } from "../drawing/page.ts";
import { attentionCards } from "./attention.ts";
import { FIGURES } from "./columns.ts";
import { complaintCards } from "./complaint.ts";
import { formatCodes, NO_CALLER, reportSummary, reportTitle } from "./text.ts";
import type { CallerSums, CrawlReport, DomainSums } from "./types.ts";

const MAX_ROWS = 30;

type Row = (string | number)[];

export interface TerminalSection {
  /** The first row has the headings. */
  rows?: Row[];
  lines?: string[];
}

export function reportSections(report: CrawlReport): TerminalSection[] {
  const { totals, domains, callers, detail } = report;
  const codeLines = Object.entries({
    Statuses: totals.statuses,
    Unfinished: totals.failures,
    "We refused": totals.refusals,
  }).flatMap(([label, counts]) => (formatCodes(counts) ? `${label}: ${formatCodes(counts)}` : []));
  const hosts = detail?.hosts.map(({ host, requests, bytes }) => [host, requests, bytesCell(bytes)]) ?? [];
  return [
    { lines: [reportTitle(report), reportSummary(report), ...codeLines] },
    ...[...complaintCards(report), ...attentionCards(report)].map(cardSection),
    ...sumsSection("DOMAIN", domains, ({ domain }) => domain),
    ...sumsSection("CALLER", callers, ({ callerId }) => callerId ?? NO_CALLER),
    ...listSection(["HOST", "REQUESTS", "BYTES"], hosts),
  ];
}

function cardSection({ headline, detail, items = [], advice, steps }: Card): TerminalSection {
  const body = [
    detail,
    ...items.map((item) => `- ${item}`),
    `What to do: ${advice}`,
    ...steps.map(({ caption, lines }) => `${caption} ${lines.join(" ")}`),
  ];
  return { lines: [headline, ...body.map((line) => `  ${line}`)] };
}

function sumsSection<Entry extends DomainSums | CallerSums>(
  heading: string,
  entries: Entry[],
  nameOf: (entry: Entry) => string,
): TerminalSection[] {
  const rows = entries
    .slice(0, MAX_ROWS)
    .map((entry) => [
      nameOf(entry),
      entry.requests,
      bytesCell(entry.bytes),
      entry.peakPerMinute ?? "-",
      ...FIGURES.map(({ of }) => of(entry)),
    ]);
  const headings = [
    heading,
    "REQUESTS",
    "BYTES",
    "PEAK/MIN",
    ...FIGURES.map((each) => each.heading.toUpperCase()),
  ];
  return listSection(headings, rows, entries.length);
}

function listSection(headings: Row, rows: Row[], size = rows.length): TerminalSection[] {
  const note = `These are the ${MAX_ROWS} busiest of ${formatCount(size)}. For all of them, use --format json.`;
  return size === 0
    ? []
    : [{ rows: [headings, ...rows.slice(0, MAX_ROWS)], lines: size > MAX_ROWS ? [note] : [] }];
}

const bytesCell = (bytes: number): string => formatBytes(bytes).padStart("999 kB".length);
