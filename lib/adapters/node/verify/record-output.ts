import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { reportTrouble } from "../../../base/trouble.ts";
import type { GateRecord } from "../../../verify/gate/decide.ts";

export const MAX_UNWRITTEN_BYTES = 16 * 1024 * 1024;
const WARN_EVERY_MS = 60_000;

let pending = "";
let warnedAt = -Infinity;

export function warnOfLostRecords(reason: string): void {
  if (performance.now() - warnedAt < WARN_EVERY_MS) return;
  warnedAt = performance.now();
  reportTrouble({
    code: "gate-record-lost",
    message: `Gate records are being lost: ${reason}.`,
  });
}

const warnOfStdout = (): void => warnOfLostRecords("standard output is closed, full or not being read");

function flush(): void {
  if (process.stdout.writableLength > MAX_UNWRITTEN_BYTES) warnOfStdout();
  else process.stdout.write(pending);
  pending = "";
}

/** Prints records as JSON Lines, with one write for each turn of the event loop. A failed write only warns. */
export function createStdoutRecorder(): (record: GateRecord) => void {
  // An unhandled error from a closed pipe would end the process, and the web server would then allow every request.
  process.stdout.off("error", warnOfStdout).on("error", warnOfStdout);
  return (record) => {
    if (pending === "") setImmediate(flush);
    pending += `${JSON.stringify(record)}\n`;
  };
}

/** Resolves when the records so far have left the process. */
export async function flushRecords(): Promise<void> {
  await yieldToEventLoop();
  await new Promise((resolve) => process.stdout.write("", resolve));
}
