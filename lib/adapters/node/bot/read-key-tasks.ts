import { BotsealError } from "../../../base/errors.ts";
import { unixSeconds } from "../../../base/time.ts";
import { parseDirectoryFile } from "../../../bot/directory/file.ts";
import { keyTasks } from "../../../tools/crawl-report/key-tasks.ts";
import type { KeyTask } from "../../../tools/crawl-report/types.ts";
import { systemClock } from "../../web/clock.ts";
import { directoryFileName, directoryFilePath, readDirectoryText } from "./directory-file.ts";
import { readOwnKeys } from "./key-file.ts";

/** Reads directory.json, and the private keys only if that is missing. Undefined if there is neither. */
export async function readKeyTasks(): Promise<KeyTask[] | undefined> {
  const [path, now] = [directoryFilePath(), unixSeconds(systemClock)];
  try {
    const text = await readDirectoryText(path);
    const file = text === undefined ? undefined : parseDirectoryFile(text, directoryFileName(path));
    const keys = file?.keys ?? (await readOwnKeys());
    return keys.length > 0 ? keyTasks(keys, file?.expiresAt, now) : undefined;
  } catch (error) {
    if (!(error instanceof BotsealError)) throw error;
    return [{ kind: "keys-unreadable", message: error.message }];
  }
}
