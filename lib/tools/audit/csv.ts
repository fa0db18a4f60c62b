import { safeCsv } from "../csv.ts";
import type { Audit, CrawlerTotals } from "./types.ts";
import { sortedStatuses } from "./text.ts";

const COLUMNS = [
  ...["token", "requests", "genuine", "impostor", "unknown", "signed", "userAgent"],
  ...[
    "kind",
    "category",
    "bytes",
    "peakPerMinute",
    "disallowed",
    "statuses",
    "topPaths",
    "pathCount",
    "address",
  ],
  ...["served", "refused", "lastSeen", "addresses", "path", "fleet"],
];

/**
 * One row for each crawler, one for the requests that name no bot, and one for each of the site's own programs,
 * each group and each listed address. `kind` tells them apart.
 */
export function auditCsv({
  crawlers,
  others,
  own,
  unnamed,
  heavyHitters,
  impostors,
  notOnList,
  disguised,
}: Audit): string {
  const rows = [
    ...crawlers.map(crawlerRow),
    { kind: "others", token: "(others)", ...others },
    ...own.sources.map((source) => ({ ...source, kind: "own", token: "(own)", addresses: undefined })),
    ...unnamed.userAgents.map(({ value, fleet, ...group }) => ({
      ...group,
      kind: "user-agent",
      token: "(others)",
      userAgent: value,
      fleet: fleet?.confidence,
    })),
    ...unnamed.paths.map(({ value, ...group }) => ({
      ...group,
      kind: "path",
      token: "(others)",
      path: value,
    })),
    ...heavyHitters.map((hitter) => ({ ...hitter, kind: `heavy-${hitter.kind}`, token: "(others)" })),
    ...impostors.map((impostor) => ({ ...impostor, kind: "impostor" })),
    ...notOnList.map((suspect) => ({ ...suspect, kind: "not-on-list" })),
    ...disguised.map((bot) => ({ ...bot, kind: "disguised" })),
  ];
  return safeCsv(rows, { header: true, columns: COLUMNS });
}

function crawlerRow(crawler: CrawlerTotals): object {
  const statuses = sortedStatuses(crawler).map(([status, requests]) => `${status} (${requests})`);
  const topPaths = crawler.topPaths.map(({ path, requests }) => `${path} (${requests})`);
  return { ...crawler, kind: "crawler", statuses: statuses.join(" "), topPaths: topPaths.join(" ") };
}
