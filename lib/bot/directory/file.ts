// The format of directory.json, from which a site that has no private key serves its key directory.
import { calculateJwkThumbprint } from "jose/jwk/thumbprint";
import * as z from "zod";
import { BotsealError } from "../../base/errors.ts";
import { isJsonObject, parseJson } from "../../base/json.ts";
import { DAY } from "../../base/time.ts";
import { signatureBase } from "../../protocol/signature/base.ts";
import type { Cryptography } from "../../protocol/signature/cryptography.ts";
import { contentDigest } from "../../protocol/signature/digest.ts";
import { parseSignaturesGeneral } from "../../protocol/signature/parse.ts";
import { storedKeySchema, timeSchema } from "../keys/format.ts";
import { ed25519Jwk } from "../keys/keyring.ts";
import { activeKey, publishedKeys, retirementTimes } from "../keys/state.ts";
import { type DirectoryDocument, directoryDocument, signedResponse } from "./document.ts";

const FORMAT_VERSION = 1;

const listedKeySchema = storedKeySchema.omit({ d: true }).extend({ erased: z.boolean().default(false) });

const scannedKeySchema = listedKeySchema.strip();

const DAYS_HINT = "Give a whole number of days, from 1 to 3650.";
/** How long the signatures last. */
export const daysSchema = z.int(DAYS_HINT).min(1, DAYS_HINT).max(3650, DAYS_HINT);

const responseSchema = z.strictObject({
  until: timeSchema.optional(),
  body: z.string(),
  signatureInput: z.string(),
  signature: z.string(),
});

const directoryFileSchema = z.strictObject({
  version: z.literal(FORMAT_VERSION),
  origin: z.string(),
  signedAt: timeSchema,
  expiresAt: timeSchema,
  keys: z.array(listedKeySchema).min(1),
  responses: z.array(responseSchema).min(1),
});

/** A key as directory.json lists it. */
export type ListedKey = z.output<typeof listedKeySchema>;
type StoredResponse = z.output<typeof responseSchema>;
/** The content of directory.json, with times in Unix seconds. */
export type DirectoryFile = Omit<z.output<typeof directoryFileSchema>, "version">;

/** A directory that was signed in advance, for the present set of published keys and for each future one. */
export interface SignedDirectory {
  file: DirectoryFile;
  /** The response for a time, and when the next one takes its place. */
  at(now: number): { document: DirectoryDocument; changesAt: number | undefined };
}

export function serializeDirectoryFile(file: DirectoryFile): string {
  return `${JSON.stringify(directoryFileSchema.encode({ version: FORMAT_VERSION, ...file }), null, 2)}\n`;
}

/** Checks the file's shape. `name` begins each error, and errors never quote the content. */
export function parseDirectoryFile(text: string, name: string): DirectoryFile {
  refuseNewerFormat(text, name);
  const json = parseJson(text);
  if (!isJsonObject(json)) throw damagedError(name, "it is not a JSON object");
  const result = directoryFileSchema.safeParse(json);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".") || "a field";
  throw damagedError(name, `${field} is wrong, missing or unknown`);
}

export function refuseNewerFormat(text: string, name: string): void {
  const json = parseJson(text);
  if (!isJsonObject(json) || typeof json.version !== "number" || json.version <= FORMAT_VERSION) return;
  throw new BotsealError("directory-file-invalid", `${name} has format version ${json.version}.`, {
    hint: `This Botseal reads version ${FORMAT_VERSION}. Upgrade Botseal.`,
  });
}

/**
 * Reads the origin, the keys and the signatures' lifetime. The text need not be valid JSON, so that a file which was
 * cut short or has a merge conflict loses no revocation that can still be read.
 */
export function scanDirectoryFile(text: string): {
  origin: string | undefined;
  keys: ListedKey[];
  days: number | undefined;
} {
  const keys = text.split(/[{}]/).flatMap((object) => {
    if (!object.includes('"id"')) return [];
    const erased = /"erased"\s*:\s*true/.test(object);
    return scannedKeySchema.safeParse({ ...stringFields(object), erased }).data ?? [];
  });
  const { origin, signedAt = "", expiresAt = "" } = stringFields(text);
  const days = (Date.parse(expiresAt) - Date.parse(signedAt)) / 1000 / DAY;
  return { origin, keys, days: daysSchema.safeParse(days).data };
}

function stringFields(text: string): Record<string, string | undefined> {
  const pairs = [...text.matchAll(/"(\w+)"\s*:\s*"([^"\s]{1,300})"/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, value]));
}

export async function hasOwnThumbprint({ id, x }: ListedKey): Promise<boolean> {
  return id === (await calculateJwkThumbprint(ed25519Jwk(x)));
}

/** Checks that each response lists the keys of its time, and that each of them signed it for this origin. */
export async function openSignedDirectory(
  file: DirectoryFile,
  origin: string,
  name: string,
  cryptography: Cryptography,
): Promise<SignedDirectory> {
  if (file.origin !== origin) {
    throw new BotsealError(
      "directory-file-invalid",
      `${name} is for ${file.origin}, and the bot file's origin is ${origin}.`,
      {
        hint: 'If the origin has changed, run "botseal keys publish" where the key file is, and deploy the result. Several bots need a folder each.',
      },
    );
  }
  const { keys, responses } = file;
  if (!activeKey(keys, Number.MAX_SAFE_INTEGER)) throw damagedError(name, "it has no active key");
  for (const key of keys) {
    if (!(await hasOwnThumbprint(key)))
      throw damagedError(name, `${key.id} is not the thumbprint of its key`);
  }
  const ends = [...retirementTimes(keys), undefined].slice(-responses.length);
  const documents = await Promise.all(
    responses.map(async (response, index) => {
      const document = response.until === ends[index] && (await checkResponse(file, response, cryptography));
      if (document) return document;
      throw damagedError(name, `responses.${index} does not match the keys and their signatures`);
    }),
  );
  return {
    file,
    at(now) {
      const index = responses.findIndex(({ until = Infinity }) => now < until);
      return { document: documents[index]!, changesAt: responses[index]!.until };
    },
  };
}

async function checkResponse(
  file: DirectoryFile,
  { until = Number.MAX_SAFE_INTEGER, body, signatureInput, signature }: StoredResponse,
  cryptography: Cryptography,
): Promise<DirectoryDocument | undefined> {
  const keys = publishedKeys(file.keys, until - 1);
  const signatures = parseSignaturesGeneral(signatureInput, signature, keys.length);
  if (!Array.isArray(signatures) || signatures.length !== keys.length) return undefined;
  const digest = await contentDigest(body);
  const response = signedResponse(file.origin, digest);
  for (const [index, key] of keys.entries()) {
    const each = signatures[index]!;
    if ("problem" in each || each.parameters.get("expires") !== file.expiresAt) return undefined;
    try {
      const base = signatureBase(response, each.coverage, each.parametersText);
      const verify = await cryptography.verifier(ed25519Jwk(key.x));
      if (!(await verify(base, cryptography.decodeBase64(each.base64)))) return undefined;
    } catch {
      return undefined; // The signature covers something that the response lacks.
    }
  }
  return directoryDocument(body, digest, signatureInput, signature);
}

function damagedError(name: string, problem: string): BotsealError {
  return new BotsealError("directory-file-invalid", `${name} is damaged: ${problem}.`, {
    hint: 'Run "botseal keys publish" where the key file is, and deploy the result.',
  });
}
