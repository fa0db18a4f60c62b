// The terminal report, as rows that the command aligns in columns.
import type { Audit, CrawlerTotals, Impostor, Traffic, UnnamedGroup } from "./types.ts";
import { formatBytes, pluralize } from "../drawing/format.ts";
import { describeCode, formatListSize, shorten, sortedStatuses } from "./text.ts";

type TerminalRow = (string | number)[];

export interface TerminalSection {
  /** The first row has the headings. */
  rows: TerminalRow[];
  /** A note that the list is truncated. */
  note?: string | undefined;
}

const MAX_BOTS = 30;
const MAX_IMPOSTORS = 20;
const MAX_HITTERS = 5;
const TOP_STATUSES = 3;
const TOP_PATHS = 2;
/** Browsers differ only near the end of their User-Agents. */
const MAX_GROUP_LENGTH = 120;
/** Among fewer requests, groups say nothing. */
const MIN_UNNAMED_REQUESTS = 100;

export function auditSections(audit: Audit): TerminalSection[] {
  const sections = [
    costSection(audit),
    statusAndPathSection(audit),
    addressSection(audit, "impostors", "IMPOSTOR ADDRESS"),
    addressSection(audit, "notOnList", "NOT ON THE OPERATOR'S LIST"),
    heavyHitterSection(audit),
    groupSection(audit, "USER-AGENTS OF THE OTHERS", audit.unnamed.userAgents),
    groupSection(audit, "PATHS OF THE OTHERS", audit.unnamed.paths),
    reasonSection("WHY SIGNATURES FAILED", audit.signatures.failures),
    reasonSection("WHY UNKNOWN", audit.unknownCauses),
  ];
  return sections.filter(({ rows }) => rows.length > 1);
}

function costSection(audit: Audit): TerminalSection {
  const { crawlers, others, own, period, listSizes } = audit;
  const withRobots = crawlers[0]?.disallowed !== undefined;
  const headings = [
    "CRAWLER",
    "REQUESTS",
    "GENUINE",
    "IMPOSTOR",
    "UNKNOWN",
    "SIGNED",
    "CATEGORY",
    "BYTES",
    "PEAK/MIN",
  ];
  const rowOf = (bot: CrawlerTotals): TerminalRow => [
    shorten(bot.token),
    bot.requests,
    bot.genuine,
    bot.impostor,
    bot.unknown,
    bot.signed,
    bot.category,
    bytesCell(audit, bot.bytes),
    period ? bot.peakPerMinute : "-",
    ...(withRobots ? [bot.disallowed!] : []),
  ];
  const restRow = (name: string, { requests, bytes }: Traffic): TerminalRow => [
    name,
    requests,
    "",
    "",
    "",
    "",
    "",
    bytesCell(audit, bytes),
  ];
  return {
    rows: [
      withRobots ? [...headings, "DISALLOWED"] : headings,
      ...crawlers.slice(0, MAX_BOTS).map(rowOf),
      restRow("(others)", others),
      ...(own.requests > 0 ? [restRow("(your site)", own)] : []),
    ],
    note: truncationNote(MAX_BOTS, listSizes.crawlers, formatListSize(audit, "crawlers", listSizes.crawlers)),
  };
}

function statusAndPathSection({ crawlers }: Audit): TerminalSection {
  const rowOf = (bot: CrawlerTotals): TerminalRow => [
    shorten(bot.token),
    formatTopCounts(sortedStatuses(bot), TOP_STATUSES, Object.keys(bot.statuses).length),
    formatTopCounts(
      bot.topPaths.map(({ path, requests }) => [shorten(path), requests]),
      TOP_PATHS,
      bot.pathCount,
    ),
  ];
  return { rows: [["CRAWLER", "STATUSES", "TOP PATHS"], ...crawlers.slice(0, MAX_BOTS).map(rowOf)] };
}

function formatTopCounts(counts: [string, number][], shown: number, size: number): string {
  const first = counts.slice(0, shown).map(([name, count]) => `${name} (${count})`);
  return [...first, ...(size > shown ? [`+${size - shown} more`] : [])].join(" ");
}

function addressSection(audit: Audit, list: "impostors" | "notOnList", heading: string): TerminalSection {
  const rowOf = (each: Impostor): TerminalRow => [
    each.address,
    each.token,
    each.requests,
    bytesCell(audit, each.bytes),
  ];
  const size = audit.listSizes[list];
  return {
    rows: [[heading, "CLAIMED", "REQUESTS", "BYTES"], ...audit[list].slice(0, MAX_IMPOSTORS).map(rowOf)],
    note: truncationNote(MAX_IMPOSTORS, size, formatListSize(audit, list, size)),
  };
}

function heavyHitterSection(audit: Audit): TerminalSection {
  const rows = ["address", "network"]
    .flatMap((kind) => audit.heavyHitters.filter((hitter) => hitter.kind === kind).slice(0, MAX_HITTERS))
    .map(({ address, proxy, requests, bytes, userAgent }) => [
      proxy ? `${address} (a proxy)` : address,
      requests,
      bytesCell(audit, bytes),
      shorten(userAgent),
    ]);
  const { addresses, networks } = audit.listSizes;
  const atLeast = audit.approximate.includes("heavyHitters") ? "at least " : "";
  const note = `These are the heaviest of ${atLeast}${pluralize(addresses, "address")} in ${pluralize(networks, "network")}.`;
  return {
    rows: [["HEAVIEST OF THE OTHERS", "REQUESTS", "BYTES", "USER-AGENT"], ...rows],
    note: addresses > MAX_HITTERS ? note : undefined,
  };
}

function groupSection(audit: Audit, heading: string, groups: UnnamedGroup[]): TerminalSection {
  const rows = groups
    .slice(0, audit.others.requests < MIN_UNNAMED_REQUESTS ? 0 : MAX_HITTERS)
    .map(({ value, requests, refused, addresses }) => [
      requests,
      refused,
      addresses,
      shorten(value, MAX_GROUP_LENGTH) || "(none)",
    ]);
  return { rows: [["REQUESTS", "REFUSED", "ADDRESSES", heading], ...rows] };
}

function reasonSection(heading: string, counts: Record<string, number>): TerminalSection {
  return {
    rows: [
      [heading, "REQUESTS"],
      ...Object.entries(counts).map(([code, count]) => [describeCode(code), count]),
    ],
  };
}

function truncationNote(shown: number, size: number, sizeText: string): string | undefined {
  return size > shown
    ? `These are the ${shown} busiest of ${sizeText}. For the full list, use --format json or --format csv.`
    : undefined;
}

function bytesCell({ hasBytes }: Audit, bytes: number): string {
  return hasBytes ? formatBytes(bytes).padStart("999 kB".length) : "-";
}
