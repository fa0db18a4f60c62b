import { isoTime } from "../../base/time.ts";
import { Auditor, type AuditorOptions } from "./auditor.ts";
import { LineStats } from "./line-stats.ts";
import type { LogChunk, ReadChunk } from "./reading.ts";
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
  /** A `ChunkReader`, which may be on another thread. */
  readChunk(chunk: LogChunk): ReadChunk | Promise<ReadChunk>;
  onProgress: ((lines: number) => void) | undefined;
}

const PROXY_CAUSES = ["private-address", "cdn-address", "forwarded", "no-address"] as const;
/** Enough that a reader on another thread never waits for the next. */
const CHUNKS_AHEAD = 32;

/** Streams the logs, in bounded memory. */
export async function tallyLogs(logs: Iterable<DecodedLog>, options: TallyLogsOptions): Promise<Audit> {
  const auditor = new Auditor(options, await options.identifier.botIndex());
  const ahead: (ReadChunk | Promise<ReadChunk>)[] = [];
  const damaged: Audit["warnings"] = [];
  let stats: ReadChunk["stats"] = new LineStats();
  let isInterrupted = false;

  async function countAllBut(chunks: number): Promise<void> {
    while (ahead.length > chunks) {
      const read = await ahead.shift()!;
      await auditor.add(read.batch);
      stats = read.stats;
      options.onProgress?.(stats.lines);
    }
  }

  for (const { name, chunks } of logs) {
    let logName: string | undefined = name;
    try {
      for await (const text of chunks) {
        const read = options.readChunk({ logName, text });
        logName = undefined;
        ahead.push(read);
        await countAllBut(read instanceof Promise ? CHUNKS_AHEAD : 0);
      }
      ahead.push(options.readChunk({ logName, text: null }));
    } catch (error) {
      if (!(error instanceof IncompleteLogError)) throw error;
      isInterrupted = error.reason === "stopped";
      if (isInterrupted) break;
      damaged.push({ code: "log-damaged", subject: name });
    }
  }
  await countAllBut(0);
  await auditor.finish();

  const totals = auditor.tally.finish(options.isDisallowed !== undefined);
  const { lines, skipped, skippedSamples, first, last, hasBytes, leftOut, warnings } = stats;
  const notices = noticesOf(stats, totals, auditor.tally.anonymised);
  return {
    lines,
    skipped,
    skippedSamples,
    notices: isInterrupted ? ["interrupted", ...notices] : notices,
    warnings: [...warnings, ...damaged],
    period: first <= last ? { from: isoTime(first), to: isoTime(last) } : null,
    leftOut,
    hasBytes,
    hasForwardedFor: stats.hasForwardedFor,
    ...totals,
  };
}

function noticesOf(
  { lines, skipped, counted, withUserAgent, gateRecords }: ReadChunk["stats"],
  { bots, others, unknownCauses, proxies }: Totals,
  anonymised: number,
): Audit["notices"] {
  const visits = bots.requests + others.requests;
  const proxied = proxies.reduce((sum, { requests }) => sum + requests, 0);
  const behindProxy = PROXY_CAUSES.reduce((sum, cause) => sum + (unknownCauses[cause] ?? 0), 0);
  const checkable = bots.requests - (unknownCauses["no-proof-offered"] ?? 0);
  const notices: Audit["notices"] = [];
  if (skipped > lines / 2) notices.push("mostly-unreadable");
  if (withUserAgent < counted / 2) notices.push("no-user-agent");
  if (behindProxy > checkable / 2 || proxied > visits / 2) notices.push("proxy-addresses");
  if (anonymised > visits / 2) notices.push("anonymised-addresses");
  if (gateRecords > 0) notices.push(gateRecords < counted ? "gate-and-server" : "gate-records");
  return notices;
}
