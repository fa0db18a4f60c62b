import { type Command, Option } from "commander";
import { MEBIBYTE } from "../adapters/node/files.ts";
import { auditLogsWith } from "../adapters/node/verify/audit-logs.ts";
import { startReadingThread } from "../adapters/node/verify/reading-thread.ts";
import type { SiteFacts } from "../tools/audit/advice/advice.ts";
import type { Audit } from "../tools/audit/types.ts";
import { auditSections } from "../tools/audit/table.ts";
import { pluralize } from "../tools/drawing/format.ts";
import {
  auditCaveats,
  auditFootnotes,
  formatSkippedLines,
  auditSummary,
  identityCaveat,
} from "../tools/audit/text.ts";
import { toCrawlerEntry } from "../verify/crawlers/catalogue.ts";
import { atOption, clockOf, collect, command, type CommonOptions, readInput } from "./command.ts";
import { type CrawlerFlags, loadCrawlerSettings, withCrawlerOptions } from "./crawler-options.ts";
import { EXIT, print, formatTable, printMessage } from "./output.ts";
import { type PeriodFlags, withPeriodOptions } from "./period-options.ts";
import { trustedProxyOption } from "./trusted-proxy-option.ts";

interface LogsFlags extends CommonOptions, CrawlerFlags, PeriodFlags {
  format: "table" | "json" | "csv" | "html";
  logFormat?: string;
  robots?: string;
  host?: string[];
  trustedProxy?: string[];
}

const PROGRESS_INTERVAL_MS = 200;

export function logsCommand(): Command {
  const logs = command(
    "logs",
    "find out from access logs which bots crawled a site, and what each cost",
    "botseal logs /var/log/nginx/access.log* --robots robots.txt --format html > report.html",
  )
    .argument("[files...]", "access logs of a web server, a proxy or a CDN, plain or compressed", ["-"])
    .addOption(
      new Option("--format <format>", "the form of the report")
        .choices(["table", "json", "csv", "html"])
        .default("table")
        .conflicts("json"),
    )
    .option("--log-format <text>", "the nginx log_format or Apache LogFormat that wrote the logs")
    .option("--robots <file>", "count the requests that this robots.txt disallows")
    .option("--host <name>", "accept logged signatures for this host only (repeatable)", collect)
    .addOption(trustedProxyOption("behind this, take the client from a logged X-Forwarded-For"))
    .addOption(atOption());
  return withCrawlerOptions(withPeriodOptions(logs)).action(run);
}

async function run(files: string[], options: LogsFlags): Promise<void> {
  const settings = await loadCrawlerSettings(options);
  const robots = options.robots === undefined ? undefined : await readInput(options.robots, 8 * MEBIBYTE);
  const progress = progressLine();
  const sources = files.map((name) => (name === "-" ? { name, stream: process.stdin } : name));
  const interrupt = new AbortController();
  // Only the first interrupt is caught, so a second ends the process.
  process.once("SIGINT", () => interrupt.abort());

  const audit = await auditLogsWith(startReadingThread, sources, {
    ...settings.options,
    crawlers: settings.crawlers.map(toCrawlerEntry),
    hosts: options.host,
    trustedProxies: options.trustedProxy,
    logFormat: options.logFormat,
    robots,
    from: options.from,
    to: options.to,
    clock: clockOf(options),
    onProgress: progress.show,
    stop: interrupt.signal,
  }).finally(progress.clear);
  if (files.includes("-")) process.stdin.destroy();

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
