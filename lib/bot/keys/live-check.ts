import { BotsealError } from "../../base/errors.ts";
import { isJsonObject, parseJson } from "../../base/json.ts";
import { DIRECTORY_MAX_BYTES } from "../../protocol/constants.ts";
import type { FetchDocument } from "../../protocol/http/document.ts";
import type { StoredKey } from "./format.ts";

const TIMEOUT_MS = 10_000;

/** Rejects unless the directory at `url` lists the key. */
export async function requireKeyInLiveDirectory(
  key: StoredKey,
  url: string,
  fetchDocument: FetchDocument,
): Promise<void> {
  const response = await fetchDocument(new URL(url), {
    maxBytes: DIRECTORY_MAX_BYTES,
    timeoutMs: TIMEOUT_MS,
  });
  if (!response.ok) throw unreachableError(url, response.detail ?? response.failure);
  if (response.status !== 200) throw unreachableError(url, `status ${response.status}`);
  const keySet = parseJson(response.body);
  if (isJsonObject(keySet) && Array.isArray(keySet.keys) && keySet.keys.some((jwk) => jwk?.x === key.x))
    return;
  throw new BotsealError("key-not-ready", `The live directory, ${url}, does not list key ${key.id}.`, {
    hint: "Deploy the newest directory.json or export, or renew the keys of a site that has them. Then purge any CDN, and give verifiers' caches time to expire.",
  });
}

function unreachableError(url: string, cause: string): BotsealError {
  return new BotsealError("directory-unreachable", `The live directory, ${url}, cannot be read (${cause}).`, {
    hint: "Check that the site is up, or add --force to go on without this check.",
  });
}
