import { MEBIBYTE } from "../adapters/node/files.ts";
import { auditChunks } from "../adapters/node/verify/audit-logs.ts";
import type { SiteFacts } from "../tools/audit/advice/advice.ts";
import type { ReadChunk } from "../tools/audit/reading.ts";
import type { Audit } from "../tools/audit/types.ts";
import { auditSections } from "../tools/audit/table.ts";
import { pluralize } from "../tools/drawing/format.ts";
import {
  auditCaveats,
  auditFootnotes,
  formatSkippedLines,
  auditSummary,
  describePeriod,
  identityCaveat,
} from "../tools/audit/text.ts";
import { toCrawlerEntry } from "../verify/crawlers/catalogue.ts";
import { clockOf, readInput } from "./command.ts";
import { loadCrawlerSettings } from "./crawler-settings.ts";
import type { LogsFlags } from "./logs.ts";
import { EXIT, print, formatTable, printMessage } from "./output.ts";

const PROGRESS_INTERVAL_MS = 200;

/** Counts what has been read of the logs, and prints the report. */
export async function runAudit(chunks: AsyncIterable<ReadChunk>, options: LogsFlags): Promise<void> {
  const settings = await loadCrawlerSettings(options);
  const robots = options.robots === undefined ? undefined : await readInput(options.robots, 8 * MEBIBYTE);
  const progress = progressLine();
  const audit = await auditChunks(chunks, {
    ...settings.options,
    crawlers: settings.crawlers.map(toCrawlerEntry),
    hosts: options.host,
    logFormat: options.logFormat,
    robots,
    clock: clockOf(options),
    onProgress: progress.show,
  }).finally(progress.clear);

  await printAudit(audit, options.json ? "json" : options.format, {
    robots,
    trustedProxies: options.trustedProxy,
  });
  if (isInconclusive(audit)) process.exitCode = EXIT.inconclusive;
}

async function printAudit(audit: Audit, format: LogsFlags["format"], site: SiteFacts): Promise<void> {
  if (format === "json") print({ json: true }, audit, []);
  else if (format === "csv") {
    const { auditCsv } = await import("../tools/audit/csv.ts");
    process.stdout.write(auditCsv(audit));
  } else {
    const advice = (await import("../tools/audit/advice/advice.ts")).auditAdvice(audit, site);
    if (format === "html") {
      const { auditHtml } = await import("../tools/audit/html/page.ts");
      process.stdout.write(auditHtml(audit, advice));
    } else {
      const { adviceLines } = await import("../tools/audit/advice/terminal.ts");
      print({}, audit, [...auditTable(audit), ...adviceLines(advice)]);
    }
  }
  for (const line of [...auditCaveats(audit), ...auditFootnotes(audit), ...formatSkippedLines(audit)])
    printMessage(line);
}

/** An inconclusive report, or one on the gate's records, begins with its first caveat. Standard error repeats it, since the table may be long. */
function auditTable(audit: Audit): string[] {
  const needsCaveat = isInconclusive(audit) || audit.notices[0]?.startsWith("gate-");
  const caveats = [...auditCaveats(audit).slice(0, needsCaveat ? 1 : 0), ...identityCaveat(audit)];
  return [
    ...caveats.flatMap((caveat) => [caveat, ""]),
    ...auditSections(audit).flatMap(({ rows, note }) => [...formatTable(rows), ...(note ? [note] : []), ""]),
    `${pluralize(audit.lines, "line")} read. ${auditSummary(audit)}`,
    ...describePeriod(audit),
  ];
}

function isInconclusive({ notices, crawlers }: Audit): boolean {
  if (notices.includes("interrupted") || notices.includes("mostly-unreadable")) return true;
  return notices.includes("no-user-agent") && crawlers.length === 0;
}

function progressLine(): { show(lines: number): void; clear(): void } {
  function write(text: string): void {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
  }
  let shownAt = 0;
  return {
    show(lines) {
      if (performance.now() - shownAt < PROGRESS_INTERVAL_MS) return;
      shownAt = performance.now();
      write(`${pluralize(lines, "line")} read`);
    },
    clear: () => write(""),
  };
}
