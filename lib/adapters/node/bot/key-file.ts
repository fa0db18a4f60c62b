import { resolve } from "node:path";
import { BotsealError, hasCode } from "../../../base/errors.ts";
import { type StoredKey, toKeyFile } from "../../../bot/keys/format.ts";
import { type Keyring, type KeySource, openKeyring } from "../../../bot/keys/keyring.ts";
import { eraseOldPrivateKeys } from "../../../bot/keys/lifecycle.ts";
import { nodeCryptography } from "../cryptography.ts";
import { readText, reloadOnChange } from "../files.ts";
import {
  followLinks,
  withFileLock,
  toWriteError,
  makePrivateFolder,
  replacePrivateFile,
} from "../private-files.ts";

export function keyFilePath(path: string = process.env.BOTSEAL_KEYS_FILE || ".botseal/keys.json"): string {
  // Error messages print the path, so reject key material that was passed as a path by mistake.
  if (/["{]|PRIVATE KEY/.test(path)) {
    throw new BotsealError("bad-argument", "The key file's path looks like its content.", {
      hint: "Give the content in BOTSEAL_KEYS, or as a parsed object.",
    });
  }
  return resolve(/*turbopackIgnore: true*/ path);
}

/** Reads keys from a path or from a parsed key file. By default, the environment says where they are. */
export function createKeySource(keys?: string | object): KeySource {
  const text = process.env.BOTSEAL_KEYS;
  if (typeof keys === "object") return fixedKeySource(keys, "The keys object");
  if (keys === undefined && text) return fixedKeySource(text, "BOTSEAL_KEYS");
  const path = keyFilePath(keys);
  return reloadOnChange(path, async () => requireKeys(await readKeyFile(path), path));
}

/** The keys that the environment names, or none if there is no key file. */
export async function readOwnKeys(): Promise<Keyring> {
  return process.env.BOTSEAL_KEYS ? createKeySource()() : readKeyFile(keyFilePath());
}

function fixedKeySource(content: string | object, source: string): KeySource {
  let keyring: Promise<Keyring> | undefined;
  return () => {
    keyring ??= openKeyring(content, source, nodeCryptography);
    return keyring;
  };
}

export function requireKeys<Keys extends readonly StoredKey[]>(keys: Keys, path: string): Keys {
  if (keys.length > 0) return keys;
  throw new BotsealError("key-file-missing", `There is no key file at ${path}.`, {
    hint: 'If the bot has keys, restore that file, or point BOTSEAL_KEYS_FILE or BOTSEAL_KEYS at them. For a new bot, run "botseal keys create".',
  });
}

/** Returns an empty keyring if the file does not exist. */
export async function readKeyFile(path: string): Promise<Keyring> {
  try {
    return await openKeyring(await readText(path, "The key file"), `The key file ${path}`, nodeCryptography);
  } catch (error) {
    if (hasCode(error, "file-missing")) return [];
    throw error;
  }
}

export function serializeKeys(keys: readonly StoredKey[], indent?: number): string {
  const stored = keys.map(({ id, x, d, createdAt, activeFrom, activeUntil, revokedAt }) => {
    return { id, x, d, createdAt, activeFrom, activeUntil, revokedAt };
  });
  return JSON.stringify(toKeyFile(stored), null, indent);
}

export function refuseIfKeysInEnvironment(): void {
  if (!process.env.BOTSEAL_KEYS) return;
  throw new BotsealError(
    "key-change-refused",
    "BOTSEAL_KEYS is set, so a change to the key file would be lost.",
    {
      hint: 'Unset it, change the key file, and store the output of "botseal keys export" as the new value.',
    },
  );
}

/** Reads, changes and writes the key file under a lock. `change` gets no keys when there is no file yet. */
export async function changeKeyFile(
  path: string,
  now: number,
  change: (keys: readonly StoredKey[]) => readonly StoredKey[] | Promise<readonly StoredKey[]>,
): Promise<{ before: readonly StoredKey[]; after: readonly StoredKey[] }> {
  try {
    const target = await followLinks(resolve(/*turbopackIgnore: true*/ path));
    await makePrivateFolder(target);
    return await withFileLock(target, async () => {
      const before = await readKeyFile(target);
      const after = eraseOldPrivateKeys(await change(before), now);
      await replacePrivateFile(target, `${serializeKeys(after, 2)}\n`);
      return { before, after };
    });
  } catch (error) {
    throw toWriteError(error, `The key file ${path}`);
  }
}
