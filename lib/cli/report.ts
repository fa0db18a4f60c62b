import { type Command, Option } from "commander";
import { withBotDatabase } from "../adapters/node/bot/bot-database.ts";
import { readKeyTasks } from "../adapters/node/bot/read-key-tasks.ts";
import { BotsealError } from "../base/errors.ts";
import type { Database } from "../database/database.ts";
import { readGaps } from "../database/gaps.ts";
import { hasFormat1Requests } from "../database/history.ts";
import { chooseDays } from "../database/report/days.ts";
import { countUnlistedRefusals, readLostPages } from "../database/report/lost-pages.ts";
import { readReport } from "../database/report/read-report.ts";
import { periodOf, type ReportScope } from "../database/report/scope.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { registeredDomain } from "../protocol/http/registered-domain.ts";
import { FORMAT_1_NOTE, gapSentence } from "../tools/crawl-report/text.ts";
import type { CrawlReport, LostPage } from "../tools/crawl-report/types.ts";
import { formatMinute, pluralize } from "../tools/drawing/format.ts";
import { command, type CommonOptions } from "./command.ts";
import { formatTable, print, printMessage } from "./output.ts";
import { type PeriodFlags, withPeriodOptions } from "./period-options.ts";
import { callerOption, findCaller, type ListLayout, printList, requireHost } from "./record-options.ts";

const FORMATS = ["table", "json", "csv", "html"] as const;

interface ReportFlags extends CommonOptions, PeriodFlags {
  caller?: string;
  format: (typeof FORMATS)[number];
  by?: "domain" | "caller";
  lost?: boolean;
}

const LOST_PAGES: ListLayout<LostPage> = {
  name: "lostPages",
  columns: ["url", "callerId", "reason", "count", "time", "fetchedAt"],
  heading: lostLine("Last tried (UTC)", "Reason", "Times", "URL"),
  line({ url, callerId, reason, count, time, fetchedAt }) {
    const notes = [callerId && `for ${callerId}`, fetchedAt && "fetched later"].filter(Boolean);
    return lostLine(
      formatMinute(time),
      reason,
      String(count),
      notes.length > 0 ? `${url}  (${notes.join(", ")})` : url,
    );
  },
};

export function reportCommand(): Command {
  const report = command(
    "report",
    "sum up what the bot did, and say what needs attention",
    "botseal report --format html > report.html",
  ).argument("[domain]", "only this domain and its subdomains, with what the answer to a complaint needs");
  return withPeriodOptions(report)
    .addOption(callerOption())
    .option("--lost", "list the pages that callers asked for and did not get")
    .addOption(new Option("--format <format>", "how to print it").choices(FORMATS).default("table"))
    .addOption(
      new Option("--by <rows>", "what the rows of the CSV are")
        .choices(["domain", "caller"])
        .conflicts("lost"),
    )
    .action(run);
}

async function run(input: string | undefined, flags: ReportFlags): Promise<void> {
  const { from, to, lost, by } = flags;
  const format = flags.json ? "json" : flags.format;
  if (lost && format === "html")
    throw new BotsealError("bad-argument", "--lost prints a table, JSON or CSV.");
  if (by && format !== "csv") throw new BotsealError("bad-argument", "--by needs --format csv.");
  const domain = input === undefined ? undefined : requireHost(input);

  await withBotDatabase({}, async (database, identity) => {
    const { notes, ...days } = await chooseDays(database, identity.recordDays, {
      from: from === undefined ? undefined : from * 1000,
      to: to === undefined ? undefined : to * 1000 + 999,
    });
    const scope = { ...days, domain, caller: await findCaller(database, flags.caller) };
    if (domain && domain !== registeredDomain(domain))
      notes.push(
        `This covers only ${domain} and its subdomains. The whole domain is ${registeredDomain(domain)}.`,
      );

    if (lost && format !== "html") await printLostPages(database, scope, format, notes);
    else {
      // A complaint is not about keys.
      const keys = domain ? [] : await readKeyTasks();
      if (!keys) notes.push("There is no directory.json or key file here, so no key was checked.");
      const report = await readReport(database, scope, { bot: identity.token, notes, keys: keys ?? [] });
      if (report.domains.length === 0) report.notes.push(nothingFound(database, domain));
      await printReport(report, format, by);
      if (report.notes.length > 0) printMessage(...report.notes);
    }
  });
}

function nothingFound({ name }: Database, domain: string | undefined): string {
  const hint =
    domain && parseAddress(domain) ? ` To find the sites at an address, run: botseal history ${domain}` : "";
  return `Nothing of this is on record in the database ${name}.${hint}`;
}

async function printReport(
  report: CrawlReport,
  format: ReportFlags["format"],
  by: ReportFlags["by"],
): Promise<void> {
  if (format === "json") return print({ json: true }, report, "");
  if (format === "table") {
    const { reportSections } = await import("../tools/crawl-report/table.ts");
    const sections = reportSections(report).map(({ rows = [], lines = [] }) => [
      ...formatTable(rows),
      ...lines,
    ]);
    return print({}, report, sections.map((lines) => lines.join("\n")).join("\n\n"));
  }
  process.stdout.write(
    format === "csv"
      ? (await import("../tools/crawl-report/csv.ts")).reportCsv(report, by ?? "domain")
      : (await import("../tools/crawl-report/html.ts")).reportHtml(report),
  );
}

async function printLostPages(
  database: Database,
  scope: ReportScope,
  format: "table" | "json" | "csv",
  notes: string[],
): Promise<void> {
  const unlisted = await countUnlistedRefusals(database, scope);
  const count = await printList(readLostPages(database, scope), format, LOST_PAGES);
  if (unlisted > 0)
    notes.push(`The list lacks ${pluralize(unlisted, "refusal")} beyond the daily limit on URLs.`);
  else if (count === 0) notes.push(`No lost page is on record in the database ${database.name}.`);
  if (await hasFormat1Requests(database, periodOf(scope))) notes.push(FORMAT_1_NOTE);
  notes.push(...(await readGaps(database, periodOf(scope))).map(gapSentence));
  if (notes.length > 0) printMessage(...notes);
}

function lostLine(time: string, reason: string, count: string, url: string): string {
  return `${time.padEnd(16)}  ${reason.padEnd(20)} ${count.padStart(6)}  ${url}`;
}
