// Reads logs on a second thread, while this one counts what has been read.
import { Worker } from "node:worker_threads";
import {
  createChunkReader,
  type LogChunk,
  type ReadChunk,
  type ReadingSettings,
} from "../../../tools/audit/reading.ts";

/** The thread keeps the process alive only while it has work. */
export function startReadingThread(settings: ReadingSettings): (chunk: LogChunk) => Promise<ReadChunk> {
  // An error would lose its code on the way from the thread, so the settings are checked here.
  createChunkReader(settings);
  const worker = new Worker(new URL("./reading-worker.js", import.meta.url), { workerData: settings });
  const waiting: ((read: ReadChunk) => void)[] = [];
  worker.on("message", (read: ReadChunk) => {
    waiting.shift()!(read);
    if (waiting.length === 0) worker.unref();
  });
  worker.unref();

  return (chunk) => {
    worker.ref();
    worker.postMessage(chunk);
    return new Promise((resolve) => waiting.push(resolve));
  };
}
