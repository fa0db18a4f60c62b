import { DAY, HOUR, parseTime } from "../../base/time.ts";
import { stackedBar, timeChart } from "../drawing/charts.ts";
import { formatMinute, formatBytes, formatCount, formatShare, pluralize } from "../drawing/format.ts";
import { type Markup, markup } from "../drawing/markup.ts";
import { cards, definitions, htmlPage, step, unbroken } from "../drawing/page.ts";
import { collapsibleTable, type Column, countColumn } from "../drawing/table.ts";
import { attentionCards, lostStep } from "./attention.ts";
import { FIGURES } from "./columns.ts";
import { complaintCards } from "./complaint.ts";
import { formatCodes, NO_CALLER, reportSummary, reportTitle } from "./text.ts";
import {
  type CallerSums,
  type CrawlReport,
  type DomainDetail,
  type DomainSums,
  type LostPage,
  OUTCOMES,
  type Sums,
} from "./types.ts";

const VISIBLE_ROWS = 10;
const VISIBLE_URLS = 4;
const MAX_ROWS = 300;
/** A longer report is drawn by the day. */
const MAX_HOURLY_DAYS = 4;

const COLOURS = {
  answered: "#1b8a7d",
  blocked: "#d9480f",
  failed: "#8a4fbf",
  unknown: "#9aa3a0",
  share: "#3b74c9",
};

const TERMS = {
  Caller:
    "The customer or program that a request was for. Requests for robots.txt serve all callers, and name none.",
  Data: "The size of the answers' bodies, as the sites sent them.",
  "Peak a minute":
    "The most requests in one minute of the clock, from all workers to all of a domain's hosts. A caller's is its highest to any one domain.",
  Answered: "The site gave a page, a redirect or an answer such as 404.",
  Blocked: "The site answered 401, 403 or 429.",
  Failed: "The site answered with a server error (5xx), or its answer did not come or broke off.",
  Unfinished: "The request ended in a network error or a timeout, or its client left (aborted).",
  Unknown: "No answer is on record: the request was only signed, is under way, or its crawler was killed.",
  "We refused": "The bot's own rules stopped the request, or its client left before its turn (gave-up).",
};

export function reportHtml(report: CrawlReport): string {
  const { notes, totals, domains, callers, detail } = report;
  const [complaint, attention] = [complaintCards(report), attentionCards(report)];
  const body = markup`<p class="lead">${unbroken(reportSummary(report))}</p>
${notes.map((note) => markup`<p class="quiet">${note}</p>`)}
${complaint.length > 0 && markup`<h2>To answer a complaint</h2>${cards(complaint)}`}
<h2>What needs attention</h2>
${attention.length > 0 ? cards(attention) : markup`<p>Nothing does.</p>`}
${totals.requests > 0 && markup`<h2>Requests</h2>${outcomeChart(report)}${codeLines({ ...totals, refusals: {} })}`}
${detail && speedSection(report, detail)}
${refusalSection(report)}
${callers.length > 0 && markup`<h2>By caller</h2>${sumsTable(report, "Caller", callers, ({ callerId }) => callerId ?? NO_CALLER)}`}
${!detail && domains.length > 0 && markup`<h2>By domain</h2>${sumsTable(report, "Domain", domains, ({ domain }) => domain)}`}
${detail && hostSection(detail)}${detail && lostSection(report, detail)}
<h2>What the words mean</h2>${definitions(Object.entries(TERMS))}`;
  return htmlPage(reportTitle(report), COLOURS, body);
}

function outcomeChart({ days }: CrawlReport): Markup {
  const shown = OUTCOMES.filter((outcome) => days.some((day) => day[outcome] > 0));
  return timeChart({
    subject: "Requests",
    series: shown.map((outcome) => ({ kind: outcome, label: outcome })),
    points: days.map((day) => ({ time: parseTime(day.date)!, counts: shown.map((outcome) => day[outcome]) })),
    resolution: DAY,
  });
}

function singleChart(subject: string, points: [time: string, count: number][], resolution: number): Markup {
  return timeChart({
    subject,
    series: [{ kind: "share", label: "requests" }],
    points: points.map(([time, count]) => ({ time: parseTime(time)!, counts: [count] })),
    resolution,
  });
}

function refusalSection({ days, totals }: CrawlReport): Markup | false {
  const points = days.map(({ date, refusals }): [string, number] => [date, refusals]);
  return (
    Object.keys(totals.refusals).length > 0 &&
    markup`<h2>What we refused</h2>${singleChart("Our own refusals", points, DAY)}<p>${formatCodes(totals.refusals)}</p>`
  );
}

function codeLines({ statuses, failures, refusals }: Sums): Markup[] {
  return Object.entries({ Statuses: statuses, Unfinished: failures, "We refused": refusals })
    .filter(([, counts]) => Object.keys(counts).length > 0)
    .map(([label, counts]) => markup`<p><strong>${label}:</strong> ${formatCodes(counts)}</p>`);
}

function limitedTable<Row>(columns: (Column<NoInfer<Row>> | false)[], rows: Row[]): Markup {
  return markup`${collapsibleTable(columns, rows.slice(0, MAX_ROWS), VISIBLE_ROWS)}${
    rows.length > MAX_ROWS &&
    markup`<p class="quiet">These are the ${MAX_ROWS} busiest of ${formatCount(rows.length)}. For all of them, use --format json.</p>`
  }`;
}

const TRAFFIC_COLUMNS: Column<Pick<Sums, "requests" | "bytes">>[] = [
  countColumn("Requests", ({ requests }) => requests),
  { heading: "Data", kind: "count", cell: ({ bytes }) => formatBytes(bytes) },
];

function sumsTable<Entry extends DomainSums | CallerSums>(
  { totals }: CrawlReport,
  heading: string,
  entries: Entry[],
  nameOf: (entry: Entry) => string,
): Markup {
  return limitedTable<Entry>(
    [
      {
        heading,
        cell: (entry) => markup`<details><summary>${nameOf(entry)}</summary>${codeLines(entry)}</details>`,
      },
      {
        heading: "Share",
        kind: "word",
        cell: ({ requests }) =>
          markup`${formatShare(requests, totals.requests)}${stackedBar([["share", requests]], totals.requests)}`,
      },
      ...TRAFFIC_COLUMNS,
      {
        heading: "Peak a minute",
        kind: "count",
        cell: ({ peakPerMinute }) => (peakPerMinute === null ? "-" : formatCount(peakPerMinute)),
      },
      ...FIGURES.map(({ heading, of }) => of(totals) > 0 && countColumn<Entry>(heading, of)),
    ],
    entries,
  );
}

const CALLER_COLUMN: Column<{ callerId: string | null }> = {
  heading: "Caller",
  cell: ({ callerId }) => callerId ?? NO_CALLER,
};

function speedSection(report: CrawlReport, detail: DomainDetail): Markup | false {
  if (!detail.busiestMinute) return false;
  const { time, requests } = detail.busiestMinute;
  const columns: Column<(typeof requests)[number]>[] = [
    { heading: "Request", cell: ({ method, url }) => markup`<code>${method} ${url}</code>` },
    { heading: "Time", kind: "word", cell: (request) => request.time.slice(11, 23) },
    { heading: "Status", kind: "word", cell: ({ status }) => String(status ?? "-") },
    CALLER_COLUMN,
  ];
  return markup`<h2>How fast</h2>${peakChart(report, detail)}
<p>The busiest minute, ${unbroken(formatMinute(time))} UTC, began with these requests:</p>
${collapsibleTable(columns, requests, VISIBLE_URLS)}`;
}

function hostSection({ hosts }: DomainDetail): Markup | false {
  const table = limitedTable([{ heading: "Host", cell: ({ host }) => host }, ...TRAFFIC_COLUMNS], hosts);
  return hosts.length > 0 && markup`<h2>By host</h2>${table}`;
}

function lostSection(report: CrawlReport, { lostPages, lostPageCount }: DomainDetail): Markup | false {
  if (lostPageCount === 0) return false;
  const columns: Column<LostPage>[] = [
    { heading: "Page", cell: ({ url }) => markup`<code>${url}</code>` },
    { heading: "Reason", kind: "word", cell: ({ reason }) => reason },
    { heading: "Last tried", kind: "word", cell: ({ time }) => formatMinute(time) },
    CALLER_COLUMN,
  ];
  return markup`<h2>Pages that were lost</h2>
<p>The callers asked for ${pluralize(lostPageCount, "page")} that they did not get, then or later. These are the latest.</p>
${collapsibleTable(columns, lostPages, VISIBLE_URLS)}${step(lostStep(report))}`;
}

function peakChart({ days }: CrawlReport, { hours }: DomainDetail): Markup {
  const isHourly = days.length <= MAX_HOURLY_DAYS;
  const peaks = new Map(isHourly ? [] : days.map(({ date }) => [date, 0]));
  for (const { hour, peakPerMinute } of hours) {
    const time = isHourly ? hour : hour.slice(0, 10);
    peaks.set(time, Math.max(peaks.get(time) ?? 0, peakPerMinute));
  }
  return singleChart("The busiest minute", [...peaks], isHourly ? HOUR : DAY);
}
