import { createReadStream } from "node:fs";
import { IncompleteLogError, type DecodedLog } from "../../../tools/audit/reading.ts";
import { fileError, MEBIBYTE } from "../files.ts";
import { decodeLog } from "./log-decoding.ts";

/** A log's content, plain or compressed: a Node stream, a web stream, or anything else that yields chunks. */
export type LogStream = AsyncIterable<Uint8Array | string>;

/** A stream with a name, by which the report and errors refer to it. */
export interface NamedLog {
  /** What to call it. `-` stands for standard input. */
  name: string;
  /** Its content. */
  stream: LogStream;
}

/** An access log: the path of a file, or a stream. */
export type LogSource = string | LogStream | NamedLog;

// Reads are large because each goes through the thread pool.
const READ_CHUNK_BYTES = MEBIBYTE;

/** Nothing is opened until the text is first read. An unnamed stream is named by its 1-based `position`. */
export function logText(source: LogSource, position: number, stop: AbortSignal): DecodedLog {
  if (typeof source === "string") return decoded(source, `The file ${source}`, () => openLog(source), stop);
  const { name, stream } = Symbol.asyncIterator in source ? { name: `#${position}`, stream: source } : source;
  return decoded(name, name === "-" ? "Standard input" : `The log ${name}`, () => stream, stop);
}

function decoded(name: string, subject: string, open: () => LogStream, stop: AbortSignal): DecodedLog {
  return { name, chunks: untilStopped(decodeLog(readBytes(open, subject), subject), stop) };
}

function openLog(path: string): LogStream {
  // Without the comment, a bundler copies every file that the path might name into its output.
  return createReadStream(/*turbopackIgnore: true*/ path, { highWaterMark: READ_CHUNK_BYTES });
}

async function* untilStopped(chunks: AsyncGenerator<string>, stop: AbortSignal): AsyncGenerator<string> {
  try {
    while (true) {
      stop.throwIfAborted();
      const chunk = await unlessAborted(chunks.next(), stop);
      if (chunk.done) return;
      yield chunk.value;
    }
  } catch (error) {
    throw stop.aborted ? new IncompleteLogError("stopped") : error;
  } finally {
    // This is not awaited, because a stalled stream closes only when it next yields.
    chunks.return(undefined).catch(() => {});
  }
}

/** Rejects as soon as `signal` aborts, even if `work` is waiting on a stalled stream. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

async function* readBytes(open: () => LogStream, subject: string): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of open())
      yield typeof chunk === "string"
        ? Buffer.from(chunk)
        : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  } catch (error) {
    throw fileError(error, subject);
  }
}
