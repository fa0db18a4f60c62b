import type { Category } from "../../../verify/crawlers/categories.ts";
import { stackedBar } from "../../drawing/charts.ts";
import { type Markup, markup } from "../../drawing/markup.ts";
import { collapsibleTable, type Column, countColumn, table } from "../../drawing/table.ts";
import type { Answers, Audit, CrawlerTotals, HeavyHitter, Impostor, Traffic } from "../types.ts";
import { formatMinute, formatBytes, formatCount, formatShare, pluralize } from "../../drawing/format.ts";
import { describeCode, formatListSize, sortedStatuses, sumTraffic, totalTraffic } from "../text.ts";
import { CONCLUSIONS } from "./charts.ts";

const VISIBLE_BOTS = 20;
const MAX_BOTS = 500;
const VISIBLE_ADDRESSES = 10;
const MAX_ADDRESSES = 200;

function trafficColumns({ hasBytes }: Audit): (Column<Traffic> | false)[] {
  return [
    countColumn("Requests", ({ requests }) => requests),
    hasBytes && { heading: "Data", kind: "count", cell: ({ bytes }) => formatBytes(bytes) },
  ];
}

export function answerColumns(audit: Audit): (Column<Answers> | false)[] {
  const [requests, bytes] = trafficColumns(audit);
  return [requests!, countColumn("Refused", ({ refused }) => refused), bytes!];
}

export const USER_AGENT_COLUMN: Column<{ userAgent: string }> = {
  heading: "User-Agent",
  cell: ({ userAgent }) => (userAgent === "" ? "None" : markup`<code>${userAgent}</code>`),
};

export function categoryTable(audit: Audit): Markup {
  const { crawlers, others, own, bots, hasBytes } = audit;
  const all = totalTraffic(audit);
  const rowOf = (name: Category): Traffic & { name: string } => ({
    name,
    ...sumTraffic(crawlers.filter(({ category }) => category === name)),
  });
  const rows = [...new Set(crawlers.map(({ category }) => category))]
    .map(rowOf)
    .sort((one, other) => other.requests - one.requests);
  const listed = sumTraffic(rows);
  const dropped = {
    name: "Bots not listed",
    requests: bots.requests - listed.requests,
    bytes: bots.bytes - listed.bytes,
  };
  const shareColumn = (heading: string, figure: keyof Traffic): Column<Traffic> => ({
    heading,
    kind: "word",
    cell: (row) =>
      markup`${formatShare(row[figure], all[figure])}${stackedBar([["share", row[figure]]], all[figure])}`,
  });
  return table<Traffic & { name: string }>(
    [
      { heading: "Category", cell: ({ name }) => name },
      ...trafficColumns(audit),
      shareColumn("Share of requests", "requests"),
      hasBytes && shareColumn("Share of data", "bytes"),
    ],
    [
      ...rows,
      ...(dropped.requests > 0 ? [dropped] : []),
      { name: "No bot named", ...others },
      ...(own.requests > 0 ? [{ name: "Your site itself", ...own }] : []),
    ],
  );
}

export function botTable(audit: Audit): Markup {
  const { crawlers, period, listSizes } = audit;
  const columns: (Column<CrawlerTotals> | false)[] = [
    { heading: "Bot", cell: (bot) => botDetails(bot, audit) },
    { heading: "Category", kind: "word", cell: ({ category }) => category },
    ...answerColumns(audit),
    period !== null && countColumn("Peak a minute", ({ peakPerMinute }) => peakPerMinute),
    crawlers[0]?.disallowed !== undefined && countColumn("Disallowed", ({ disallowed = 0 }) => disallowed),
    { heading: "Identity", cell: identityCell },
  ];
  const shown = costliestFirst(audit).slice(0, MAX_BOTS);
  return markup`<p class="quiet">The costliest come first, by their share of requests or of data. Open a name for its paths and statuses.</p>
${collapsibleTable(columns, shown, VISIBLE_BOTS)}${truncationNote(shown.length, "costliest", listSizes.crawlers, formatListSize(audit, "crawlers", listSizes.crawlers))}`;
}

function costliestFirst({ crawlers, bots }: Audit): CrawlerTotals[] {
  const weight = ({ requests, bytes }: Traffic): number =>
    Math.max(requests / bots.requests, bytes / Math.max(1, bots.bytes));
  return crawlers.toSorted((one, other) => weight(other) - weight(one));
}

function identityCell(bot: CrawlerTotals): Markup {
  const parts = CONCLUSIONS.filter((name) => bot[name] > 0).map((name) => [name, bot[name]] as const);
  const labels = parts.map(([name, count]) => (parts.length > 1 ? `${formatCount(count)} ${name}` : name));
  return markup`${labels.join(", ")}${bot.unknown < bot.requests && stackedBar(parts, bot.requests)}`;
}

function botDetails(bot: CrawlerTotals, audit: Audit): Markup {
  const statuses = sortedStatuses(bot).map(([status, requests]) => `${status} (${formatCount(requests)})`);
  const paths = bot.topPaths.map(
    ({ path, requests }) => markup`<li><code>${path}</code> (${formatCount(requests)})</li>`,
  );
  return markup`<details><summary>${bot.token}</summary>
${statuses.length > 0 && markup`<p>Statuses: ${statuses.join(", ")}</p>`}
${bot.lastSeen !== null && markup`<p>Last seen: ${formatMinute(bot.lastSeen)} UTC</p>`}
${bot.signed > 0 && markup`<p>Signed: ${pluralize(bot.signed, "request")}</p>`}
${paths.length > 0 && markup`<p>Top paths${bot.impostor > 0 && ", with impostors'"}, of ${formatListSize(audit, "topPaths", bot.pathCount)}:</p><ul>${paths}</ul>`}
<p>User-Agent: ${USER_AGENT_COLUMN.cell(bot)}</p></details>`;
}

function truncationNote(shown: number, order: string, size: number, sizeText: string): Markup | false {
  return (
    shown < size &&
    markup`<p class="quiet">These are the ${formatCount(shown)} ${order} of ${sizeText}. For the full list, use --format json or --format csv.</p>`
  );
}

export function impostorTable(audit: Audit, list: "impostors" | "notOnList"): Markup {
  const shown: Impostor[] = audit[list].slice(0, MAX_ADDRESSES);
  const size = audit.listSizes[list];
  const columns: (Column<Impostor> | false)[] = [
    { heading: "Address", cell: ({ address }) => address },
    { heading: "Claimed", kind: "word", cell: ({ token }) => token },
    ...answerColumns(audit),
    USER_AGENT_COLUMN,
  ];
  return markup`${collapsibleTable(columns, shown, VISIBLE_ADDRESSES)}${truncationNote(shown.length, "busiest", size, formatListSize(audit, list, size))}`;
}

export function heavyHitterTable(audit: Audit, kind: HeavyHitter["kind"]): Markup | false {
  const rows = audit.heavyHitters.filter((hitter) => hitter.kind === kind);
  const isNetwork = kind === "network";
  const size = formatListSize(audit, "heavyHitters", audit.listSizes[isNetwork ? "networks" : "addresses"]);
  const columns: (Column<HeavyHitter> | false)[] = [
    {
      heading: isNetwork ? "Network" : "Address",
      cell: ({ address, proxy }) => (proxy ? `${address} (a proxy)` : address),
    },
    isNetwork && countColumn("Addresses", ({ addresses }) => addresses),
    ...answerColumns(audit),
    USER_AGENT_COLUMN,
  ];
  return (
    rows.length > 0 &&
    markup`<p class="quiet">The heaviest ${isNetwork ? "networks" : "addresses"}, of ${size}:</p>${collapsibleTable(columns, rows, VISIBLE_ADDRESSES / 2)}`
  );
}

export function reasonTable(counts: Record<string, number>): Markup {
  return table<[string, number]>(
    [
      { heading: "Reason", cell: ([code]) => describeCode(code) },
      countColumn("Requests", ([, count]) => count),
    ],
    Object.entries(counts),
  );
}

export function skippedTable({ skippedSamples }: Audit): Markup {
  return table(
    [
      { heading: "Place", cell: ({ file, line }) => `${file}:${line}` },
      { heading: "Text", cell: ({ text }) => markup`<code>${text}</code>` },
    ],
    skippedSamples,
  );
}
