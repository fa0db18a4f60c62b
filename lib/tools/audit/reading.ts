// The first half of an audit: from a log's text to batches of requests. Its output can cross threads.
import { BotsealError } from "../../base/errors.ts";
import { parseProxies } from "../../verify/proxies/trusted.ts";
import { customFormatParser } from "../logs/layouts/custom-format.ts";
import { createLineSplitter } from "../logs/lines.ts";
import { createLogReader, NOT_A_REQUEST } from "../logs/reader.ts";
import type { LoggedHeader, LoggedRequest } from "../logs/request.ts";
import { type Batch, BatchWriter } from "./batch.ts";
import { createClientResolver } from "./client.ts";
import { gateResultOf, gateStatusOf } from "./gate-result.ts";
import { LineStats } from "./line-stats.ts";

export interface ReadingSettings {
  /** The owner's own format, in place of the known layouts. */
  logFormat: string | undefined;
  /** Undefined when the owner has not said whether there are any. */
  trustedProxies: readonly string[] | undefined;
  /** Only the requests between these Unix times, both included, are counted. */
  from: number | undefined;
  to: number | undefined;
  /** robots.txt can match the values in a query. */
  keepsValues: boolean;
}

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

export interface ReadChunk {
  batch: Batch;
  /** Of all the lines so far. */
  stats: Omit<LineStats, "count" | "leaveOut" | "countUnread" | "skip">;
}

/** The first bytes of gzip, Zstandard and xz, when they are read as UTF-8. */
// eslint-disable-next-line no-control-regex
const COMPRESSED = /^(?:\x1f\ufffd\x08|\(\ufffd\/\ufffd|\ufffd7zXZ\0)/;
const CHARACTERS_IN_BATCH = 1_000_000;
/** After so short a chunk, the next may be long in coming, so the batch is not held for it. */
const SHORT_CHUNK = 10_000;

/** Throws at once if a setting is wrong. */
export function readLogs(logs: Iterable<DecodedLog>, settings: ReadingSettings): AsyncGenerator<ReadChunk> {
  const { logFormat, trustedProxies } = settings;
  const customParser = logFormat === undefined ? undefined : customFormatParser(logFormat);
  const resolveClient = createClientResolver(trustedProxies && parseProxies(trustedProxies));
  const resolveDirectClient = createClientResolver([]);
  const [writer, stats] = [new BatchWriter(settings.keepsValues), new LineStats()];
  const openLog = (name: string) => ({ name, readLine: createLogReader(customParser), lineNumber: 0 });
  let log = openLog("");

  function skip(line: string): void {
    if (COMPRESSED.test(line)) {
      throw new BotsealError(
        "file-unreadable",
        `A compressed file begins at ${log.name}:${log.lineNumber}.`,
        {
          hint: "Do not join logs with cat. Give the files by name, or join them with zcat -f.",
        },
      );
    }
    stats.skip(log.name, log.lineNumber, line);
  }

  function addLine(line: string): void {
    log.lineNumber++;
    const logged = log.readLine(line);
    if (logged === NOT_A_REQUEST) return;
    if (!logged) return skip(line);
    if (logged.unread) stats.countUnread(log.name, log.lineNumber, logged.unread);
    if (!isInPeriod(logged, settings)) return stats.leaveOut(logged);
    stats.count(logged);

    const gateResult = logged.record && gateResultOf(logged.record);
    if (gateResult) logged.status ??= gateStatusOf(logged.record!);
    // The address in a gate's record is already the client's, not a proxy's.
    writer.add(logged, gateResult ? resolveDirectClient(logged) : resolveClient(logged), gateResult);
    if (!gateResult && logged.headers.some(isSignatureInput)) writer.markSigned(logged);
  }

  async function* readAll(): AsyncGenerator<ReadChunk> {
    let characters = 0;
    for (const { name, chunks } of logs) {
      const split = createLineSplitter();
      log = openLog(name);
      try {
        for await (const text of chunks) {
          split(text).forEach(addLine);
          characters += text.length;
          if (characters < CHARACTERS_IN_BATCH && text.length > SHORT_CHUNK) continue;
          characters = 0;
          yield { batch: writer.take(), stats };
        }
        split(null).forEach(addLine);
      } catch (error) {
        if (!(error instanceof IncompleteLogError)) throw error;
        stats.isInterrupted = error.reason === "stopped";
        if (stats.isInterrupted) break;
        stats.warnings.push({ code: "log-damaged", subject: name });
      }
    }
    yield { batch: writer.take(), stats };
  }
  return readAll();
}

function isInPeriod({ time }: LoggedRequest, { from, to }: ReadingSettings): boolean {
  if (from === undefined && to === undefined) return true;
  return time !== undefined && time >= (from ?? 0) && Math.floor(time) <= (to ?? Infinity);
}

function isSignatureInput([name]: LoggedHeader): boolean {
  return name.length === "signature-input".length && name.toLowerCase() === "signature-input";
}
