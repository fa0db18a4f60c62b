import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { startReadingThread } from "../adapters/node/verify/reading-thread.ts";
import { atOption, collect, command, type CommonOptions } from "./command.ts";
import { type CrawlerFlags, withCrawlerOptions } from "./crawler-options.ts";
import { type PeriodFlags, withPeriodOptions } from "./period-options.ts";
import { trustedProxyOption } from "./trusted-proxy-option.ts";

export interface LogsFlags extends CommonOptions, CrawlerFlags, PeriodFlags {
  format: "table" | "json" | "csv" | "html";
  logFormat?: string;
  robots?: string;
  host?: string[];
  trustedProxy?: string[];
}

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
  const { logFormat, trustedProxy: trustedProxies, from, to } = options;
  const keepsValues = options.robots !== undefined;
  // As in `access.log access.log*`.
  const distinct = [...new Map(files.map((name) => [resolve(name), name])).values()];
  const thread = startReadingThread(distinct, { logFormat, trustedProxies, from, to, keepsValues });
  // Only the first interrupt is caught, so a second ends the process.
  process.once("SIGINT", thread.stop);
  try {
    // The thread already reads while this code loads.
    const { runAudit } = await import("./logs-audit.ts");
    await runAudit(thread.chunks, options);
  } finally {
    thread.close();
  }
}
