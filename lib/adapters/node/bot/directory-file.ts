import { resolve } from "node:path";
import { hasCode, messageOf } from "../../../base/errors.ts";
import { unixSeconds } from "../../../base/time.ts";
import { reportTrouble } from "../../../base/trouble.ts";
import {
  type ListedKey,
  openSignedDirectory,
  parseDirectoryFile,
  scanDirectoryFile,
  type SignedDirectory,
} from "../../../bot/directory/file.ts";
import { applyRevocations, refuseRetiredSigner } from "../../../bot/directory/publish.ts";
import type { Keyring, KeySource } from "../../../bot/keys/keyring.ts";
import { systemClock } from "../../web/clock.ts";
import { nodeCryptography } from "../cryptography.ts";
import { MEBIBYTE, openFile, readBytes, readText, reloadOnChange } from "../files.ts";
import { botFolder } from "./bot-file.ts";
import { createKeySource } from "./key-file.ts";

const KIND = "The signed directory";

/** directory.json lies beside the bot file. */
export function directoryFilePath(config?: string | object): string {
  return resolve(/*turbopackIgnore: true*/ botFolder(config), "directory.json");
}

export const directoryFileName = (path: string): string => `${KIND} ${path}`;

/** Reads and checks the whole file, as a site that serves it must. */
export async function readSignedDirectory(path: string, origin: string): Promise<SignedDirectory> {
  const name = directoryFileName(path);
  const file = parseDirectoryFile(await readText(path, KIND), name);
  return openSignedDirectory(file, origin, name, nodeCryptography);
}

/** When the file's signatures end, in Unix seconds. Undefined if there is no file that can be read. */
export function readDirectoryExpiry(path: string): Promise<number | undefined> {
  return readText(path, KIND)
    .then((text) => parseDirectoryFile(text, directoryFileName(path)).expiresAt)
    .catch(() => undefined);
}

/** The file's text, however damaged, or undefined if there is no file. */
export async function readDirectoryText(path: string): Promise<string | undefined> {
  try {
    const bytes = await readBytes(openFile(path), directoryFileName(path), MEBIBYTE);
    // What matters in it is ASCII, so without its zero bytes a copy that was saved as UTF-16 can be read too.
    return new TextDecoder().decode(bytes).replaceAll("\0", "");
  } catch (error) {
    if (hasCode(error, "file-missing")) return undefined;
    throw error;
  }
}

/** The bot's keys, less those that directory.json at `path` has listed as revoked since this program started. */
export function createSigningKeySource(path: string, keys?: string | object): KeySource {
  const stored = createKeySource(keys);
  const revoked = new Map<string, ListedKey>();
  const listing = reloadOnChange(path, async () => {
    const text = await readDirectoryText(path).catch(reportUnreadable);
    const { keys } = scanDirectoryFile(text ?? "");
    for (const key of keys) if (key.revokedAt !== undefined) revoked.set(key.id, key);
    return [...revoked.values(), ...keys.filter(({ id }) => !revoked.has(id))];
  });

  // Both sources return the same promise until their file changes, so a signature waits for nothing more.
  let cached: { keyring: unknown; listed: unknown; result: Promise<Keyring> } | undefined;
  return () => {
    const [keyring, listed] = [stored(), listing()];
    if (cached?.keyring !== keyring || cached.listed !== listed) {
      const result = Promise.all([keyring, listed]).then(([own, others]) => {
        const usable = applyRevocations(own, others);
        refuseRetiredSigner(usable, others, unixSeconds(systemClock));
        return usable;
      });
      cached = { keyring, listed, result };
    }
    return cached.result;
  };
}

function reportUnreadable(cause: unknown): undefined {
  const message = `${messageOf(cause)} If it lists a key as revoked, this program does not know.`;
  reportTrouble({ code: "directory-file-unreadable", message, cause });
  return undefined;
}
