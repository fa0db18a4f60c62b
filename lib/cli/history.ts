import { type Command, InvalidArgumentError, Option } from "commander";
import {
  hasFormat1Requests,
  readHistory,
  type RecordedRequest,
  recordedSubdomains,
  type RequestFilter,
} from "../database/history.ts";
import { withBotDatabase } from "../adapters/node/bot/bot-database.ts";
import { DAY } from "../base/time.ts";
import { readGaps } from "../database/gaps.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { gapSentence, NO_CALLER } from "../tools/crawl-report/text.ts";
import { formatMinute, pluralize } from "../tools/drawing/format.ts";
import { command, type CommonOptions } from "./command.ts";
import { formatTable, print, printMessage } from "./output.ts";
import { type PeriodFlags, withPeriodOptions } from "./period-options.ts";
import { callerOption, findCaller, type ListLayout, printList, requireHost } from "./record-options.ts";

const MAX_SUBDOMAINS_SHOWN = 10;
const FORMATS = ["table", "json", "csv"] as const;

const REQUESTS: ListLayout<RecordedRequest> = {
  name: "requests",
  columns: "time method url status bytes kind failure callerId override address keyId worker".split(" "),
  heading: tableLine("Time (UTC)", "Method", "Status", "Bytes", "URL"),
  line: tableRow,
};

interface HistoryFlags extends CommonOptions, PeriodFlags {
  subdomains?: boolean;
  caller?: string;
  status?: RequestFilter["statuses"];
  format: (typeof FORMATS)[number];
}

export function historyCommand(): Command {
  const history = command(
    "history",
    "list what the bot sent to a host",
    "botseal history shop.example --from 2027-01-05 --to 2027-01-05",
  ).argument("<host>", "one host, on any port, or the IP address of a site");
  return withPeriodOptions(history)
    .option("--subdomains", "add the host's subdomains")
    .addOption(callerOption())
    .option("--status <code>", "only answers with this status, such as 403 or 5xx", parseStatus)
    .addOption(new Option("--format <format>", "how to print it").choices(FORMATS).default("table"))
    .action(run);
}

function parseStatus(text: string): RequestFilter["statuses"] {
  const code = text.trim().toLowerCase();
  if (!/^[1-9](\d\d|xx)$/.test(code))
    throw new InvalidArgumentError("Give a status such as 403, or a class such as 5xx.");
  return { from: Number(code.replace("xx", "00")), to: Number(code.replace("xx", "99")) };
}

async function run(input: string, flags: HistoryFlags): Promise<void> {
  const { from, to, subdomains, status, json, format } = flags;
  const host = requireHost(input);
  await withBotDatabase({}, async (database, { recordDays }) => {
    // Query before printing anything, so that an unavailable database produces only an error.
    const oldest = (await database.metadata()).now - recordDays * DAY * 1000;
    const period = {
      from: Math.max((from ?? 0) * 1000, oldest),
      to: to === undefined ? Number.MAX_SAFE_INTEGER : to * 1000 + 999,
    };
    const others = subdomains ? [] : await recordedSubdomains(database, host, MAX_SUBDOMAINS_SHOWN);
    const caller = await findCaller(database, flags.caller);
    const gaps = await readGaps(database, period);
    const pages = readHistory(database, host, period, { subdomains, caller, statuses: status });
    const isAddress = parseAddress(host) !== undefined;
    const count = await (isAddress && !json && format === "table"
      ? printWithSummary(pages)
      : printList(pages, json ? "json" : format, REQUESTS));
    for (const gap of gaps) printMessage(gapSentence(gap));
    if (isAddress && (await hasFormat1Requests(database, period)))
      printMessage(
        "Botseal 0.2 recorded part of this period, with no addresses. Look for those requests by the site's name.",
      );
    const kept = `The record is kept for ${pluralize(recordDays, "day")}`;
    if (count === 0)
      printMessage(`No such request to ${host} is on record in the database ${database.name}. ${kept}.`);
    else if (from !== undefined && from * 1000 < oldest) printMessage(`${kept}, so nothing older is listed.`);
    if (others.length > 0)
      printMessage(`Add --subdomains for its subdomains that have records, such as: ${others.join(", ")}`);
  });
}

/** An abuse report names an address, which many sites may share. The summary comes last, where a terminal shows it. */
async function printWithSummary(pages: AsyncIterable<RecordedRequest[]>): Promise<number> {
  const sums = new Map<
    string,
    { site: string; caller: string; count: number; first: string; last: string }
  >();
  function countAndFormat(request: RecordedRequest): string {
    const { url, callerId, time } = request;
    const [site, caller] = [URL.parse(url)?.host ?? url, callerId ?? NO_CALLER];
    const key = `${site} ${caller}`;
    const sum = sums.get(key) ?? { site, caller, count: 0, first: time };
    sums.set(key, { ...sum, count: sum.count + 1, last: time });
    return tableRow(request);
  }
  const total = await printList(pages, "table", { ...REQUESTS, line: countAndFormat });
  const rows = [...sums.values()]
    .sort((one, other) => other.count - one.count)
    .map(({ site, caller, count, first, last }) => [
      site,
      caller,
      count,
      formatMinute(first),
      formatMinute(last),
    ]);
  if (total > 0)
    print({}, rows, [
      "",
      ...formatTable([["Site", "Caller", "Requests", "First (UTC)", "Last (UTC)"], ...rows]),
    ]);
  return total;
}

function tableRow({
  time,
  method,
  url,
  status,
  bytes,
  kind,
  failure,
  callerId,
  override,
}: RecordedRequest): string {
  const notes = [
    kind === "signed" && "signed only",
    failure,
    override && "robots.txt overridden",
    callerId && `for ${callerId}`,
  ].filter(Boolean);
  const remark = notes.length > 0 ? `  (${notes.join(", ")})` : "";
  return tableLine(time, method, String(status ?? "-"), String(bytes ?? "-"), url + remark);
}

function tableLine(time: string, method: string, status: string, bytes: string, url: string): string {
  return `${time.padEnd(24)}  ${method.padEnd(7)} ${status.padStart(6)} ${bytes.padStart(10)}  ${url}`;
}
