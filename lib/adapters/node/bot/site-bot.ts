import { BotsealError } from "../../../base/errors.ts";
import { type Clock, unixSeconds } from "../../../base/time.ts";
import type { DirectoryDocument } from "../../../bot/directory/document.ts";
import { openSignedDirectory, scanDirectoryFile, type SignedDirectory } from "../../../bot/directory/file.ts";
import { createDirectoryHandler } from "../../../bot/directory/handler.ts";
import { signInAdvance } from "../../../bot/directory/publish.ts";
import { userAgent } from "../../../bot/file/names.ts";
import type { BotIdentity } from "../../../bot/file/types.ts";
import { keyStatuses } from "../../../bot/keys/state.ts";
import { createSigningBot, type SigningBot } from "../../../bot/signing-bot.ts";
import { PUBLISHED_SIGNATURE_DAYS } from "../../../protocol/constants.ts";
import { systemClock } from "../../web/clock.ts";
import { nodeCryptography } from "../cryptography.ts";
import { reloadOnChange } from "../files.ts";
import { loadIdentity } from "./bot-file.ts";
import {
  createSigningKeySource,
  directoryFilePath,
  readDirectoryText,
  readSignedDirectory,
} from "./directory-file.ts";
import { keyFilePath, readOwnKeys } from "./key-file.ts";

/** What a site's key directory is made from: the private keys, or directory.json. */
export type DirectorySource = "keys" | "file";

/** A bot as its site knows it. It signs no request, and may have no private key. */
export interface SiteBot extends Omit<SigningBot, "sign"> {
  readonly source: DirectorySource;
  /** When the signatures in directory.json end. A site that has the keys signs as it goes, and has no such time. */
  readonly expiresAt?: () => Promise<number>;
}

export interface SiteBotOptions {
  config?: string | object | undefined;
  /** The path of directory.json. By default it is beside the bot file. */
  directoryFile?: string | undefined;
  clock?: Clock | undefined;
}

/**
 * Loads the bot from its keys if it has any, and otherwise from directory.json. It keeps to that choice. It leaves out
 * the exclusions and the database, so the site can serve its directory and page if those fail.
 */
export async function loadSiteBot(options: SiteBotOptions = {}): Promise<SiteBot> {
  const { config, directoryFile = directoryFilePath(config), clock = systemClock } = options;
  const identity = await loadIdentity(config);
  const source = await chooseSource(directoryFile);
  const bot = (source === "keys" ? botFromKeys : botFromFile)(identity, directoryFile, clock);
  await bot.keys();
  return bot;
}

async function chooseSource(directoryFile: string): Promise<DirectorySource> {
  if ((await readOwnKeys()).length > 0) return "keys";
  if ((await readDirectoryText(directoryFile)) !== undefined) return "file";
  throw new BotsealError(
    "key-file-missing",
    `There is no key file at ${keyFilePath()}, and no signed directory at ${directoryFile}.`,
    {
      hint: 'If the bot has keys, run "botseal keys publish" where they are and deploy directory.json, or point BOTSEAL_KEYS_FILE or BOTSEAL_KEYS at them. For a new bot, run "botseal keys create".',
    },
  );
}

function botFromKeys(identity: BotIdentity, directoryFile: string, clock: Clock): SiteBot {
  const { bot } = createSigningBot(identity, createSigningKeySource(directoryFile), nodeCryptography, {
    clock,
  });
  return { ...bot, source: "keys" };
}

function botFromFile(identity: BotIdentity, directoryFile: string, clock: Clock): SiteBot {
  const signed = reloadOnChange(directoryFile, () => readSignedDirectory(directoryFile, identity.origin));
  const directory = async (): Promise<DirectoryDocument> => (await signed()).at(unixSeconds(clock)).document;
  return {
    source: "file",
    identity,
    userAgent: userAgent(identity),
    directory,
    directoryHandler: createDirectoryHandler(directory),
    keys: async () => keyStatuses((await signed()).file.keys, unixSeconds(clock)),
    expiresAt: async () => (await signed()).file.expiresAt,
  };
}

/** The key directory at one moment, for a host that serves only files. Times are in Unix seconds. */
export interface DirectorySnapshot {
  source: DirectorySource;
  document: DirectoryDocument;
  /** When a key next leaves the directory by the clock, if one is due to. */
  changesAt: number | undefined;
  /** When the signatures end. From directory.json, that may be in the past. */
  expiresAt: number;
}

/** With the keys it signs as `keys publish` does, and refuses what that refuses. It writes nothing. */
export async function directorySnapshot(
  options: Pick<SiteBotOptions, "config" | "clock"> = {},
): Promise<DirectorySnapshot> {
  const { origin } = await loadIdentity(options.config);
  const [path, now] = [directoryFilePath(options.config), unixSeconds(options.clock ?? systemClock)];
  const source = await chooseSource(path);
  const signed = await (source === "keys" ? signNow(path, origin, now) : readSignedDirectory(path, origin));
  return { source, ...signed.at(now), expiresAt: signed.file.expiresAt };
}

async function signNow(path: string, origin: string, now: number): Promise<SignedDirectory> {
  const existing = scanDirectoryFile((await readDirectoryText(path)) ?? "");
  const listed = (existing.origin ?? origin) === origin ? existing.keys : [];
  const keys = await createSigningKeySource(path)();
  const file = await signInAdvance(origin, keys, listed, { now, days: PUBLISHED_SIGNATURE_DAYS });
  return openSignedDirectory(file, origin, "The new directory", nodeCryptography);
}
