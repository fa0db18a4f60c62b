// What the thread of reading-thread.ts runs.
import { parentPort, workerData } from "node:worker_threads";
import { createChunkReader, type LogChunk } from "../../../tools/audit/reading.ts";

const readChunk = createChunkReader(workerData);
parentPort!.on("message", (chunk: LogChunk) => {
  const read = readChunk(chunk);
  parentPort!.postMessage(read, [read.batch.rows.buffer]);
});
