import { appendFile } from "node:fs/promises";
import { BotsealError, messageOf } from "../../../base/errors.ts";
import type { GateRecord } from "../../../verify/gate/decide.ts";
import { MAX_UNWRITTEN_BYTES, warnOfLostRecords } from "./record-output.ts";

export interface RecordFile {
  record(record: GateRecord): void;
  /** Resolves when the records so far have left the process. */
  flush(): Promise<void>;
}

/** Opens the file anew for each batch, so that it can be rotated at any moment, with no signal and no loss. */
export async function openRecordFile(path: string): Promise<RecordFile> {
  // Records hold visitors' addresses.
  const append = (text: string): Promise<void> => appendFile(path, text, { mode: 0o640 });
  await append("").catch((error: unknown) => {
    throw new BotsealError("bad-argument", `The gate cannot write its records: ${messageOf(error)}`);
  });
  let pending = "";
  let writing = Promise.resolve();

  async function writePending(): Promise<void> {
    const batch = pending;
    pending = "";
    await append(batch).catch((error: unknown) => warnOfLostRecords(messageOf(error)));
  }

  return {
    record(record) {
      if (pending.length > MAX_UNWRITTEN_BYTES) return warnOfLostRecords(`writing to ${path} is too slow`);
      if (pending === "") writing = writing.then(writePending);
      pending += `${JSON.stringify(record)}\n`;
    },
    flush: () => writing,
  };
}
