import * as z from "zod";
import { BotsealError } from "../../base/errors.ts";
import { isJsonObject, parseJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";

const FORMAT_VERSION = 1;

// 32 bytes in base64url, with the unused bits zero, so that each key has only one encoding and one thumbprint.
export const KEY_BYTES_PATTERN = /^[\w-]{42}[AEIMQUYcgkosw048]$/;

export const timeSchema = z.codec(z.iso.datetime(), z.number(), {
  decode: (text) => Math.floor(Date.parse(text) / 1000),
  encode: isoTime,
});

export const storedKeySchema = z.strictObject({
  id: z.string().regex(KEY_BYTES_PATTERN),
  x: z.string().regex(KEY_BYTES_PATTERN),
  d: z.string().regex(KEY_BYTES_PATTERN).optional(),
  createdAt: timeSchema,
  activeFrom: timeSchema.optional(),
  activeUntil: timeSchema.optional(),
  revokedAt: timeSchema.optional(),
});

const keyFileSchema = z.strictObject({
  version: z.literal(FORMAT_VERSION),
  keys: z.array(storedKeySchema).min(1),
});

/** An Ed25519 key with its timestamps, in Unix seconds. Its state is derived from them and the current time. */
export type StoredKey = z.output<typeof storedKeySchema>;
export type KeyFile = z.input<typeof keyFileSchema>;

/** Takes the file's text or its parsed JSON. Errors never quote the content. */
export function parseKeyFile(content: unknown, source: string): StoredKey[] {
  const json = typeof content === "string" ? parseJson(content) : content;
  if (!isJsonObject(json)) throw damagedKeyFileError(source, "it is not a JSON object");
  if (typeof json.version === "number" && json.version > FORMAT_VERSION) {
    throw new BotsealError("key-file-invalid", `${source} has format version ${json.version}.`, {
      hint: `This Botseal reads version ${FORMAT_VERSION}. Upgrade Botseal.`,
    });
  }
  if ("kty" in json || (json.version === undefined && "keys" in json)) {
    throw new BotsealError(
      "key-file-invalid",
      `${source} holds a JWK or a key set, not a Botseal key file.`,
      {
        hint: "Keep it under another name, and bring it in with: botseal keys import FILE",
      },
    );
  }
  const result = keyFileSchema.safeParse(json);
  if (result.success) return result.data.keys;
  throw damagedKeyFileError(
    source,
    `${result.error.issues[0]?.path.join(".") || "a field"} is wrong, missing or unknown`,
  );
}

export function toKeyFile(keys: readonly StoredKey[]): KeyFile {
  return keyFileSchema.encode({ version: FORMAT_VERSION, keys: [...keys] });
}

export function damagedKeyFileError(source: string, problem: string): BotsealError {
  return new BotsealError("key-file-invalid", `${source} is damaged: ${problem}.`, {
    hint:
      "Restore it from a backup. A backup from before a revocation brings the revoked key back, so revoke that key again before you deploy. " +
      "Without a backup, move the file aside and run: botseal keys create",
  });
}
