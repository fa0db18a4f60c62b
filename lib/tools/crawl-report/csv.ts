import { safeCsv } from "../csv.ts";
import { FIGURES } from "./columns.ts";
import type { CountsByCode, CrawlReport } from "./types.ts";

function codes(counts: CountsByCode): string {
  const pairs = [];
  for (const code in counts) pairs.push(`${code}=${counts[code]}`);
  return pairs.join(" ");
}

export function reportCsv(report: CrawlReport, by: "domain" | "caller"): string {
  const rows = (by === "domain" ? report.domains : report.callers).map((sums) => [
    "domain" in sums ? sums.domain : sums.callerId,
    sums.requests,
    sums.bytes,
    sums.peakPerMinute,
    ...FIGURES.map(({ of }) => of(sums)),
    ...[sums.statuses, sums.failures, sums.refusals].map(codes),
  ]);
  const columns = [
    ...[by === "domain" ? "domain" : "callerId", "requests", "bytes", "peakPerMinute"],
    ...FIGURES.map(({ name }) => name),
    ...["statuses", "failures", "refusals"],
  ];
  return `${columns.join(",")}\n${safeCsv(rows, { columns, header: false })}`;
}
