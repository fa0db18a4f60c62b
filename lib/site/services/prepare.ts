import { existsSync } from "node:fs";
import { resolve, sep } from "node:path";
import { BotsealError, hasCode, messageOf } from "../../base/errors.ts";
import { DAY, unixSeconds } from "../../base/time.ts";
import { reportTrouble } from "../../base/trouble.ts";
import { expiryWarning } from "../../bot/directory/publish.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { addKey } from "../../bot/keys/lifecycle.ts";
import { isLoopback } from "../../protocol/http/host.ts";
import { createDatabase } from "../../database/database.ts";
import { databaseLocation, isPostgres } from "../../database/location.ts";
import { botFilePath, botFolder, readBotFile } from "../../adapters/node/bot/bot-file.ts";
import { directoryFilePath } from "../../adapters/node/bot/directory-file.ts";
import { changeKeyFile, keyFilePath, readOwnKeys } from "../../adapters/node/bot/key-file.ts";
import { generateKeyPair } from "../../adapters/node/bot/key-pairs.ts";
import { directoryFileWarnings } from "../../adapters/node/bot/publish-directory.ts";
import { loadSiteBot, type SiteBot } from "../../adapters/node/bot/site-bot.ts";
import { followLinks } from "../../adapters/node/private-files.ts";
import { systemClock } from "../../adapters/web/clock.ts";

/**
 * Checks what a site needs before it listens. A loopback bot with neither a key nor directory.json is new, so its key
 * and database are created.
 */
export async function prepareSite(): Promise<BotIdentity> {
  const identity = await readBotFile();
  const keyPath = keyFilePath();
  const { exclusionsFile, robots } = identity;
  const configuredFiles = [exclusionsFile, robots.overrideLog].filter((file) => file !== undefined);
  const location = databaseLocation(identity, botFolder());
  const databaseFiles = location && !isPostgres(location) ? [location] : [];
  await refuseIfPublic([
    keyPath,
    ...databaseFiles,
    ...configuredFiles.map((file) => resolve(/*turbopackIgnore: true*/ botFilePath(), "..", file)),
  ]);
  try {
    await loadSiteBot();
  } catch (error) {
    // On a public origin, a new key would silently replace the one that verifiers know.
    if (!hasCode(error, "key-file-missing") || !isLoopback(new URL(identity.origin))) throw error;
    const pair = await generateKeyPair();
    const now = unixSeconds(systemClock);
    await changeKeyFile(keyPath, now, (keys) => (keys.length > 0 ? keys : addKey(keys, pair, now)));
    reportTrouble({
      code: "key-created",
      message: `Made a signing key for ${identity.token} in ${keyPath}. Keep that file secret.`,
    });
    if (location) await createFirstDatabase(location, identity);
  }
  return identity;
}

/**
 * Returns the warnings about directory.json for a build. Without keys, a bad file fails the build, because a host that
 * has no start to stop would replace a working site with a broken one.
 */
export async function checkDirectoryForBuild(): Promise<string[]> {
  // A build needs no keys, so unreadable ones are left for the start to report.
  const keys = await readOwnKeys().catch(() => undefined);
  if (keys?.length === 0 && existsSync(/*turbopackIgnore: true*/ directoryFilePath())) await loadSiteBot();
  return directoryFileWarnings(undefined, keys ?? [], unixSeconds(systemClock));
}

/** Warns now and every day, from 30 days before the signatures in directory.json end. */
export async function watchSignatures({ expiresAt }: SiteBot): Promise<void> {
  if (!expiresAt) return;
  const check = async (): Promise<void> => {
    // A file that cannot be read is reported when the directory is asked for.
    const message = expiryWarning(await expiresAt().catch(() => Infinity), unixSeconds(systemClock));
    if (message) reportTrouble({ code: "directory-signatures-ending", message });
  };
  setInterval(check, DAY * 1000).unref();
  await check();
}

/** A failure is only reported, because the site can run without a database. */
async function createFirstDatabase(location: string, identity: BotIdentity): Promise<void> {
  try {
    await createDatabase(location, identity);
  } catch (cause) {
    if (!hasCode(cause, "database-exists"))
      reportTrouble({ code: "database-not-created", message: messageOf(cause), cause });
  }
}

async function refuseIfPublic(paths: string[]): Promise<void> {
  const folder = resolve(/*turbopackIgnore: true*/ "public") + sep;
  const targets = await Promise.all(paths.map((path) => followLinks(path)));
  const served = [...paths, ...targets].find((path) => path.startsWith(folder));
  if (!served) return;
  throw new BotsealError(
    "bad-argument",
    `${served} is in the public folder, where anybody could download it.`,
    {
      hint: "Move it to the .botseal folder.",
    },
  );
}
