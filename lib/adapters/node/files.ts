import { createReadStream, statSync } from "node:fs";
import { BotsealError, hasCode, messageOf } from "../../base/errors.ts";
import { readAtMost } from "../../base/streams.ts";

export const MEBIBYTE = 1024 * 1024;

/** Reads a stream that a user supplied, refusing more than `maxBytes`. Error messages start with `name`. */
export async function readBytes(
  stream: AsyncIterable<Uint8Array>,
  name: string,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  const { bytes, truncated } = await readAtMost(stream, maxBytes).catch((error: unknown) => {
    throw fileError(error, name);
  });
  if (truncated) throw new BotsealError("file-unreadable", `${name} is over the limit of ${maxBytes} bytes.`);
  return bytes;
}

export function fileError(error: unknown, name: string): BotsealError {
  if (hasCode(error, "ENOENT")) return new BotsealError("file-missing", `${name} does not exist.`);
  if (hasCode(error, "EISDIR")) return new BotsealError("file-unreadable", `${name} is a folder.`);
  return new BotsealError("file-unreadable", `${name} cannot be read: ${messageOf(error)}`);
}

export function openFile(path: string): AsyncIterable<Uint8Array> {
  // Without the comment, a bundler copies every file that the path might name into its output, keys included.
  return createReadStream(/*turbopackIgnore: true*/ path);
}

export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new BotsealError("file-unreadable", `${name} is not UTF-8 text.`, { hint: "Save it as UTF-8." });
  }
}

export async function readText(path: string, kind: string, maxBytes: number = MEBIBYTE): Promise<string> {
  const name = `${kind} ${path}`;
  return decodeText(await readBytes(openFile(path), name, maxBytes), name);
}

/**
 * Caches the result of `load`, and calls it again after the file has changed or `load` has failed. It checks the file
 * at most once a millisecond, which keeps the check cheap without a noticeable delay.
 */
export function reloadOnChange<Value>(path: string, load: () => Promise<Value>): () => Promise<Value> {
  let current: { fingerprint: string; value: Promise<Value> } | undefined;
  let checkedAt = -Infinity;
  return () => {
    const now = performance.now();
    if (current && now - checkedAt < 1) return current.value;
    checkedAt = now;
    const fingerprint = fileFingerprint(path);
    if (current?.fingerprint !== fingerprint) {
      // Wait for the previous load, so that a slow one cannot overwrite the result of a later one.
      const attempt = { fingerprint, value: current ? current.value.then(load, load) : load() };
      current = attempt;
      attempt.value.catch(() => {
        if (current === attempt) current = undefined;
      });
    }
    return current.value;
  };
}

function fileFingerprint(path: string): string {
  try {
    // Some watched files are optional, and an exception costs far more than the call.
    const stats = statSync(/*turbopackIgnore: true*/ path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "missing";
  } catch {
    return "unreadable";
  }
}
