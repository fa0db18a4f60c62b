// Writing directory.json, and comparing it with the keys.
import { isDeepStrictEqual } from "node:util";
import { BotsealError, hasCode, messageOf } from "../../../base/errors.ts";
import { unixSeconds } from "../../../base/time.ts";
import {
  type DirectoryFile,
  type ListedKey,
  refuseNewerFormat,
  scanDirectoryFile,
  serializeDirectoryFile,
} from "../../../bot/directory/file.ts";
import {
  expiryWarning,
  keysToPublish,
  signInAdvance,
  toListedKey,
  unappliedRevocations,
} from "../../../bot/directory/publish.ts";
import type { StoredKey } from "../../../bot/keys/format.ts";
import type { Keyring, KeySource } from "../../../bot/keys/keyring.ts";
import { PUBLISHED_SIGNATURE_DAYS } from "../../../protocol/constants.ts";
import { systemClock } from "../../web/clock.ts";
import { followLinks, replacePublicFile, toWriteError, withFileLock } from "../private-files.ts";
import { loadIdentity } from "./bot-file.ts";
import {
  directoryFileName,
  directoryFilePath,
  readDirectoryText,
  readSignedDirectory,
} from "./directory-file.ts";
import type { DirectoryFileUpdate } from "./key-manager-types.ts";

type Config = string | object | undefined;

/** Writes the file. It reads the keys under the file's lock, so that the last of several commands has the last keys. */
export async function publishDirectory(
  config: Config,
  keys: KeySource,
  days: number,
): Promise<DirectoryFile> {
  const { origin } = await loadIdentity(config);
  const path = directoryFilePath(config);
  try {
    const target = await followLinks(path);
    return await withFileLock(target, async () => {
      const text = (await readDirectoryText(target)) ?? "";
      refuseNewerFormat(text, directoryFileName(path));
      const [keyring, now] = [await keys(), unixSeconds(systemClock)];
      const file = await signInAdvance(origin, keyring, scanDirectoryFile(text).keys, { now, days });
      await replacePublicFile(target, serializeDirectoryFile(file));
      return file;
    });
  } catch (error) {
    throw toWriteError(error, directoryFileName(path));
  }
}

export function sharesKey(listed: readonly ListedKey[], keys: readonly StoredKey[]): boolean {
  return listed.some(({ id }) => keys.some((key) => key.id === id));
}

/** What can be read of directory.json. Undefined if there is none, or it has another origin and none of these keys. */
export async function findOwnDirectory(
  config: Config,
  keys: readonly StoredKey[],
): Promise<(ReturnType<typeof scanDirectoryFile> & { botOrigin: string }) | undefined> {
  const text = await readDirectoryText(directoryFilePath(config));
  if (text === undefined) return undefined;
  const found = scanDirectoryFile(text);
  const { origin: botOrigin } = await loadIdentity(config);
  const isOwn = (found.origin ?? botOrigin) === botOrigin || sharesKey(found.keys, keys);
  return isOwn ? { ...found, botOrigin } : undefined;
}

/** Rewrites this bot's file, if it has one, after its keys have changed. It never rejects: that change stands. */
export async function republishDirectory(
  config: Config,
  keys: KeySource,
): Promise<DirectoryFileUpdate | undefined> {
  const path = directoryFilePath(config);
  try {
    const keyring = await keys();
    const own = await findOwnDirectory(config, keyring);
    if (!own) return undefined;
    const hint = "If it is this bot's, run: botseal keys publish";
    if (own.origin !== undefined && own.origin !== own.botOrigin)
      throw new BotsealError("directory-file-invalid", `It is for ${own.origin}.`, { hint });
    if (!sharesKey(own.keys, keyring))
      throw new BotsealError("directory-file-invalid", "It lists none of these keys.", { hint });
    await publishDirectory(config, keys, own.days ?? PUBLISHED_SIGNATURE_DAYS);
    return { path };
  } catch (error) {
    return { path, problem: messageOf(error) };
  }
}

/** What is wrong with this bot's file, or soon will be. `keys` is empty where there are no private keys. */
export async function directoryFileWarnings(config: Config, keys: Keyring, now: number): Promise<string[]> {
  try {
    const own = await findOwnDirectory(config, keys);
    if (!own) return [];
    const { file } = await readSignedDirectory(directoryFilePath(config), own.botOrigin);
    const difference = keys.length > 0 ? await findDifference(keys, file.keys, now) : undefined;
    return [difference, expiryWarning(file.expiresAt, now)].filter((warning) => warning !== undefined);
  } catch (error) {
    return hasCode(error, "file-missing") ? [] : [messageOf(error)];
  }
}

async function findDifference(keys: Keyring, listed: ListedKey[], now: number): Promise<string | undefined> {
  const wanted = await keysToPublish(keys, listed, now).catch(messageOf);
  if (typeof wanted === "string") return wanted;
  const [missed] = unappliedRevocations(keys, listed);
  if (missed)
    return `directory.json lists key ${missed.id} as revoked, and the key file still holds it. Run: botseal keys revoke ${missed.id}`;
  if (isDeepStrictEqual(new Set(wanted.map(toListedKey)), new Set(listed.map(toListedKey)))) return undefined;
  return 'directory.json is older than the keys. Run "botseal keys publish", and give the site the result.';
}
