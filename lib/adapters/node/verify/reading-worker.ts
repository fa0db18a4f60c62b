// What the thread of reading-thread.ts runs.
import { once } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { BotsealError, type ErrorCode } from "../../../base/errors.ts";
import { type ReadChunk, type ReadingSettings, readLogs } from "../../../tools/audit/reading.ts";
import { logText } from "./log-source.ts";

export interface ReaderTask {
  files: string[];
  settings: ReadingSettings;
}
export type ReaderOrder = "more" | "stop";
/** An error would lose its code on the way between threads, so that is sent by itself. */
export type ReaderMessage = ReadChunk | "end" | { code: ErrorCode; message: string };

/** Enough to read on while the other thread loads its code, or pauses to trim its tallies. */
const CHUNKS_AHEAD = 64;

const port = parentPort!;
const { files, settings } = workerData as ReaderTask;
const send = (message: ReaderMessage, transfer?: ArrayBuffer[]): void => port.postMessage(message, transfer);
const stop = new AbortController();
let ahead = 0;
port.on("message", (order: ReaderOrder) => (order === "more" ? ahead-- : stop.abort()));

try {
  const sources = files.map((name) => (name === "-" ? { name, stream: process.stdin } : name));
  const logs = sources.map((source, index) => logText(source, index + 1, stop.signal));
  for await (const chunk of readLogs(logs, settings)) {
    send(chunk, [chunk.batch.rows.buffer]);
    for (ahead++; ahead >= CHUNKS_AHEAD;) await once(port, "message");
  }
  send("end");
} catch (error) {
  if (!(error instanceof BotsealError)) throw error;
  send({ code: error.code, message: error.message });
}
port.unref();
