import { isoTime } from "../../base/time.ts";
import { lineBatches } from "../logs/lines.ts";
import { createLogReader, NOT_A_REQUEST } from "../logs/reader.ts";
import type { LineParser, LoggedRequest, UnreadValue } from "../logs/request.ts";
import { Auditor, type AuditorOptions } from "./auditor.ts";
import { copyString } from "./top-counter.ts";
import type { Audit, Totals } from "./types.ts";

export interface DecodedLog {
  name: string;
  chunks: AsyncIterable<string>;
}

/** Thrown by a log's `chunks` to end that log early. The lines read so far still count. */
export class IncompleteLogError extends Error {
  readonly reason: "damaged" | "stopped";

  constructor(reason: IncompleteLogError["reason"]) {
    super(`The log was cut short: ${reason}.`);
    this.reason = reason;
  }
}

export interface TallyLogsOptions extends AuditorOptions {
  /** Parses the owner's custom log format, in place of the known layouts. */
  customParser: LineParser | undefined;
  /** Only the requests between these Unix times, both included, are counted. */
  from: number | undefined;
  to: number | undefined;
  onProgress: ((lines: number) => void) | undefined;
}

const PROXY_CAUSES = ["private-address", "cdn-address", "forwarded", "no-address"] as const;
const FORWARDED_FOR = /^x-forwarded-for$/i;
const MAX_SAMPLES = 5;
const SAMPLE_LENGTH = 120;

/** Statistics about the log lines themselves, regardless of who sent the requests. */
class LineStats {
  lines = 0;
  skipped = 0;
  counted = 0;
  withUserAgent = 0;
  gateRecords = 0;
  hasBytes = false;
  hasForwardedFor = false;
  first = Infinity;
  last = -Infinity;
  isInterrupted = false;
  readonly leftOut: Audit["leftOut"] = { outside: 0, undated: 0 };
  readonly skippedSamples: Audit["skippedSamples"] = [];
  readonly warnings: Audit["warnings"] = [];

  count({ time, bytes, userAgent, headers, record }: LoggedRequest): void {
    this.lines++;
    this.counted++;
    if (userAgent !== undefined) this.withUserAgent++;
    if (bytes !== undefined) this.hasBytes = true;
    if (record?.event === "gate") this.gateRecords++;
    if (headers.length > 0) this.hasForwardedFor ||= headers.some(([name]) => FORWARDED_FOR.test(name));
    if (time === undefined) return;
    if (time < this.first) this.first = time;
    if (time > this.last) this.last = time;
  }

  leaveOut({ time }: LoggedRequest): void {
    this.lines++;
    this.leftOut[time === undefined ? "undated" : "outside"]++;
  }

  countUnread(file: string, line: number, values: readonly UnreadValue[]): void {
    for (const [part, text] of values) {
      const code = `unread-${part}` as const;
      const earlier = this.warnings.find((warning) => warning.code === code)?.unread;
      if (earlier) earlier.count++;
      else this.warnings.push({ code, subject: file, unread: { count: 1, line, text: sampleOf(text) } });
    }
  }

  skip(file: string, line: number, text: string): void {
    this.lines++;
    this.skipped++;
    if (this.skipped <= MAX_SAMPLES) this.skippedSamples.push({ file, line, text: sampleOf(text) });
  }
}

/** A query may hold a secret, and a report gets passed on. */
function sampleOf(line: string): string {
  return copyString(
    line
      .trim()
      .slice(0, SAMPLE_LENGTH)
      .replace(/\?[^\s"]+/g, "?…"),
  );
}

/** Streams the logs, in bounded memory. */
export async function tallyLogs(logs: Iterable<DecodedLog>, options: TallyLogsOptions): Promise<Audit> {
  const auditor = new Auditor(options, await options.identifier.botIndex());
  const stats = new LineStats();
  for (const log of logs) {
    try {
      await readLog(log, stats, auditor, options);
    } catch (error) {
      if (!(error instanceof IncompleteLogError)) throw error;
      stats.isInterrupted = error.reason === "stopped";
      if (stats.isInterrupted) break;
      stats.warnings.push({ code: "log-damaged", subject: log.name });
    }
  }
  await auditor.finish();

  const totals = auditor.tally.finish(options.isDisallowed !== undefined);
  const { lines, skipped, skippedSamples, first, last, hasBytes, leftOut, warnings } = stats;
  const period = first <= last ? { from: isoTime(first), to: isoTime(last) } : null;
  return {
    lines,
    skipped,
    skippedSamples,
    notices: noticesOf(stats, totals, auditor.tally.anonymised),
    warnings,
    period,
    leftOut,
    hasBytes,
    hasForwardedFor: stats.hasForwardedFor,
    ...totals,
  };
}

async function readLog(
  log: DecodedLog,
  stats: LineStats,
  auditor: Auditor,
  options: TallyLogsOptions,
): Promise<void> {
  const readLine = createLogReader(options.customParser);
  let lineNumber = 0;
  for await (const batch of lineBatches(log.chunks)) {
    for (const line of batch) {
      lineNumber++;
      const logged = readLine(line);
      if (logged === NOT_A_REQUEST) continue;
      if (!logged) {
        stats.skip(log.name, lineNumber, line);
        continue;
      }
      if (logged.unread) stats.countUnread(log.name, lineNumber, logged.unread);
      if (!isInPeriod(logged, options)) {
        stats.leaveOut(logged);
        continue;
      }
      stats.count(logged);
      auditor.add(logged);
      if (auditor.isAtCapacity) await auditor.waitForCapacity();
    }
    options.onProgress?.(stats.lines);
  }
}

function isInPeriod({ time }: LoggedRequest, { from, to }: TallyLogsOptions): boolean {
  if (from === undefined && to === undefined) return true;
  return time !== undefined && time >= (from ?? 0) && Math.floor(time) <= (to ?? Infinity);
}

function noticesOf(
  { lines, skipped, counted, withUserAgent, gateRecords, isInterrupted }: LineStats,
  { bots, others, unknownCauses, proxies }: Totals,
  anonymised: number,
): Audit["notices"] {
  const visits = bots.requests + others.requests;
  const proxied = proxies.reduce((sum, { requests }) => sum + requests, 0);
  const behindProxy = PROXY_CAUSES.reduce((sum, cause) => sum + (unknownCauses[cause] ?? 0), 0);
  const checkable = bots.requests - (unknownCauses["no-proof-offered"] ?? 0);
  const notices: Audit["notices"] = [];
  if (isInterrupted) notices.push("interrupted");
  if (skipped > lines / 2) notices.push("mostly-unreadable");
  if (withUserAgent < counted / 2) notices.push("no-user-agent");
  if (behindProxy > checkable / 2 || proxied > visits / 2) notices.push("proxy-addresses");
  if (anonymised > visits / 2) notices.push("anonymised-addresses");
  if (gateRecords > 0) notices.push(gateRecords < counted ? "gate-and-server" : "gate-records");
  return notices;
}
