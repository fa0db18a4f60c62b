import { safeCsv } from "../csv.ts";
import { FIGURES } from "./columns.ts";
import type { CountsByCode, CrawlReport } from "./types.ts";

const codes = (counts: CountsByCode): string =>
  Object.entries(counts)
    .map(([code, count]) => `${code}=${count}`)
    .join(" ");

export function reportCsv(report: CrawlReport, by: "domain" | "caller"): string {
  const rows = (by === "domain" ? report.domains : report.callers).map((sums) => ({
    ...sums,
    ...Object.fromEntries(FIGURES.map(({ name, of }) => [name, of(sums)])),
    statuses: codes(sums.statuses),
    failures: codes(sums.failures),
    refusals: codes(sums.refusals),
  }));
  const columns = [
    ...[by === "domain" ? "domain" : "callerId", "requests", "bytes", "peakPerMinute"],
    ...FIGURES.map(({ name }) => name),
    ...["statuses", "failures", "refusals"],
  ];
  return `${columns.join(",")}\n${safeCsv(rows, { columns, header: false })}`;
}
