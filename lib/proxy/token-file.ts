import { resolve } from "node:path";
import { BotsealError, hasCode, messageOf } from "../base/errors.ts";
import { readText } from "../adapters/node/files.ts";
import { makePrivateFolder, replacePrivateFile, withFileLock } from "../adapters/node/private-files.ts";
import { newPassword } from "../database/callers.ts";

const TOKEN_FILE = ".botseal/proxy-token";

/** The proxy's own password: from the environment, or else from a file that the first start makes. */
export async function loadOrCreateToken(): Promise<{ token: string; tokenFile: string | null }> {
  const fromEnvironment = process.env.BOTSEAL_PROXY_TOKEN?.trim();
  if (fromEnvironment) return { token: fromEnvironment, tokenFile: null };
  const tokenFile = resolve(TOKEN_FILE);
  return { token: (await readToken(tokenFile)) ?? (await createToken(tokenFile)), tokenFile };
}

async function createToken(path: string): Promise<string> {
  try {
    await makePrivateFolder(path);
    return await withFileLock(path, async () => {
      // Another proxy may have created it while this one waited for the lock.
      const existing = await readToken(path);
      if (existing) return existing;
      const token = newPassword();
      await replacePrivateFile(path, token);
      return token;
    });
  } catch (error) {
    if (error instanceof BotsealError) throw error;
    throw new BotsealError("file-unwritable", `The proxy's password cannot be saved: ${messageOf(error)}`, {
      hint: "On a read-only disk, set BOTSEAL_PROXY_TOKEN to a long random password.",
    });
  }
}

async function readToken(path: string): Promise<string | undefined> {
  let token: string;
  try {
    token = (await readText(path, "The proxy's password file")).trim();
  } catch (error) {
    if (hasCode(error, "file-missing")) return undefined;
    throw new BotsealError("file-unreadable", messageOf(error), {
      hint: "To use no such file, set BOTSEAL_PROXY_TOKEN to a long random password.",
    });
  }
  if (/^.+$/.test(token)) return token;
  throw new BotsealError("file-unreadable", `${path} must hold the proxy's password, on one line.`, {
    hint: "Delete that file to get a new password.",
  });
}
