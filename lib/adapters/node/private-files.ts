import type { Stats } from "node:fs";
import {
  type FileHandle,
  mkdir,
  open,
  readlink,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import lockfile from "proper-lockfile";
import { BotsealError, hasCode, messageOf } from "../../base/errors.ts";
import { isoTime } from "../../base/time.ts";

const MAX_LINKS = 40;
const LOCK_STALE_MS = 5000;
const OWNER_AND_GROUP_BITS = 0o770;
const GROUP_BITS = 0o070;

/** Creates the folder for a file of secrets. A new folder gets a .gitignore, to keep it out of git and npm packages. */
export async function makePrivateFolder(file: string): Promise<void> {
  const folder = dirname(file);
  const created = await mkdir(folder, { recursive: true, mode: 0o700 }).catch(async (error: unknown) => {
    // With `recursive`, Node reports a read-only disk as ENOENT. Without it, the true cause is given.
    if (!hasCode(error, "ENOENT")) throw error;
    await mkdir(folder, { mode: 0o700 });
    return folder;
  });
  if (created) await writeFile(join(/*turbopackIgnore: true*/ folder, ".gitignore"), "*\n");
}

/** Resolves the symbolic links in an absolute path. Unlike `realpath`, it works if the target does not exist yet. */
export async function followLinks(path: string, linksLeft: number = MAX_LINKS): Promise<string> {
  const real = await realpath(/*turbopackIgnore: true*/ path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = await followLinks(dirname(path), linksLeft);
  const entry = join(/*turbopackIgnore: true*/ folder, basename(path));
  const link = await readlink(/*turbopackIgnore: true*/ entry).catch(() => undefined);
  if (link === undefined) return entry;
  if (linksLeft === 0)
    throw new BotsealError("file-unreadable", `The link ${entry} leads round in a circle.`);
  return followLinks(resolve(/*turbopackIgnore: true*/ folder, link), linksLeft - 1);
}

/** Runs `work` while no other command can change the file. */
export async function withFileLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const unlock = await lockFile(path);
  try {
    return await work();
  } finally {
    await unlock();
  }
}

/** `subject` names the file. An error of Botseal's own already says more, and is returned as it is. */
export function toWriteError(error: unknown, subject: string): BotsealError {
  if (error instanceof BotsealError) return error;
  return new BotsealError("file-unwritable", `${subject} cannot be written: ${messageOf(error)}`);
}

/** Waits for the file's lock, and returns the function that releases it. */
async function lockFile(path: string): Promise<() => Promise<void>> {
  const lock = `${path}.lock`;
  const lockError = (problem: string): BotsealError =>
    new BotsealError("file-unwritable", `The lock ${lock} ${problem}.`, {
      hint: "If no other command is running, check this machine's clock and remove the lock.",
    });

  // A lock is taken over once it is stale, and one that is dated in the future would not go stale for a long time.
  const existingLock = await stat(/*turbopackIgnore: true*/ lock).catch(() => undefined);
  if (existingLock && existingLock.mtimeMs > Date.now() + LOCK_STALE_MS) {
    throw lockError(`is dated ${isoTime(Math.floor(existingLock.mtimeMs / 1000))}, which is in the future`);
  }
  try {
    return await lockfile.lock(path, {
      realpath: false,
      stale: LOCK_STALE_MS,
      retries: { retries: 200, minTimeout: 20, maxTimeout: 100, randomize: true },
    });
  } catch (error) {
    throw hasCode(error, "ELOCKED") ? lockError("is held by another command") : error;
  }
}

/**
 * Replaces a file so that a crash leaves either the old content or the new. The caller holds a lock.
 * The temporary file has a fixed name, so the next write removes one that a crash left behind, with any key in it.
 */
export function replacePrivateFile(path: string, text: string): Promise<void> {
  return replaceFile(path, text, async (file) => {
    const oldStats = await stat(/*turbopackIgnore: true*/ path).catch(() => undefined);
    if (oldStats) await copyOwnerAndMode(file, oldStats);
  });
}

/** The same for a file that holds no secret, and that any user may read. */
export function replacePublicFile(path: string, text: string): Promise<void> {
  return replaceFile(path, text, (file) => file.chmod(0o644));
}

async function replaceFile(
  path: string,
  text: string,
  setPermissions: (file: FileHandle) => Promise<void>,
): Promise<void> {
  const tempPath = `${path}.draft`;
  await rm(tempPath, { force: true });
  const file = await open(/*turbopackIgnore: true*/ tempPath, "wx", 0o600);
  try {
    await setPermissions(file);
    await file.writeFile(text);
    await file.sync();
  } catch (error) {
    await rm(tempPath, { force: true });
    throw error;
  } finally {
    await file.close();
  }
  await rename(tempPath, path);
  if (process.platform === "win32") return;
  const folder = await open(/*turbopackIgnore: true*/ dirname(path), "r");
  await folder.sync().finally(() => folder.close());
}

/** The site may run as another user, who reads the file as its owner or through its group. */
async function copyOwnerAndMode(file: FileHandle, oldStats: Stats): Promise<void> {
  const tempStats = await file.stat();
  if (process.getuid?.() === 0) await file.chown(oldStats.uid, oldStats.gid);
  else if (oldStats.mode & GROUP_BITS && oldStats.gid !== tempStats.gid) {
    await file.chown(tempStats.uid, oldStats.gid).catch((cause: unknown) => {
      throw new Error(`its group, ${oldStats.gid}, cannot be kept. Run this as a member of that group.`, {
        cause,
      });
    });
  }
  await file.chmod(oldStats.mode & OWNER_AND_GROUP_BITS);
}
