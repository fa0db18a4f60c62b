// Reads logs on a second thread, while this one counts what has been read.
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { BotsealError } from "../../../base/errors.ts";
import type { ReadChunk, ReadingSettings } from "../../../tools/audit/reading.ts";
import { fileError } from "../files.ts";
import type { ReaderMessage, ReaderOrder, ReaderTask } from "./reading-worker.ts";

export interface ReadingThread {
  chunks: AsyncIterable<ReadChunk>;
  /** Ends `chunks` after what has been read. */
  stop(): void;
  close(): void;
}

/** `-` among the files stands for standard input. */
export function startReadingThread(files: string[], settings: ReadingSettings): ReadingThread {
  const worker = new Worker(new URL("./reading-worker.js", import.meta.url), {
    workerData: { files, settings } satisfies ReaderTask,
    stdin: files.includes("-"),
  });
  if (worker.stdin) {
    process.stdin.on("error", (error) => worker.emit("error", fileError(error, "Standard input")));
    process.stdin.pipe(worker.stdin);
  }
  const messages = on(worker, "message") as AsyncIterable<[ReaderMessage]>;
  let isStopped = false;
  const order = (what: ReaderOrder): void => worker.postMessage(what);

  async function* chunks(): AsyncGenerator<ReadChunk> {
    for await (const [message] of messages) {
      if (message === "end") return;
      if ("code" in message) throw new BotsealError(message.code, message.message);
      order("more");
      // Ctrl+C ends a whole pipeline, so the thread may meet the end of its input before the order to stop.
      message.stats.isInterrupted ||= isStopped;
      yield message;
    }
  }

  function stop(): void {
    isStopped = true;
    order("stop");
  }

  function close(): void {
    if (worker.stdin) process.stdin.destroy();
    void worker.terminate();
  }
  return { chunks: chunks(), stop, close };
}
