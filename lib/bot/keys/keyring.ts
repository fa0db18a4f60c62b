import { calculateJwkThumbprint } from "jose/jwk/thumbprint";
import { BotsealError } from "../../base/errors.ts";
import { isPublishedTestKey } from "../../protocol/keys/test-keys.ts";
import type { Cryptography, Sign } from "../../protocol/signature/cryptography.ts";
import { damagedKeyFileError, parseKeyFile, type StoredKey } from "./format.ts";
import { activeKey } from "./state.ts";

export type Keyring = readonly (StoredKey & { sign?: Sign })[];

/** Returns the current keys. The array is the same object until they change. */
export type KeySource = () => Keyring | Promise<Keyring>;

export function ed25519Jwk(x: string): { kty: "OKP"; crv: "Ed25519"; x: string } {
  return { kty: "OKP", crv: "Ed25519", x };
}

/** Reads a key file's text or JSON, and validates every key in it. */
export async function openKeyring(
  content: unknown,
  source: string,
  cryptography: Cryptography,
): Promise<Keyring> {
  const keys = parseKeyFile(content, source);
  if (new Set(keys.map((key) => key.id)).size < keys.length)
    throw damagedKeyFileError(source, "a key is listed twice");
  if (!activeKey(keys, Number.MAX_SAFE_INTEGER))
    throw damagedKeyFileError(source, "it has no key to sign with");
  return Promise.all(
    keys.map(async (key) => {
      const thumbprint = await calculateJwkThumbprint(ed25519Jwk(key.x));
      if (key.d !== undefined) refuseTestKey(thumbprint);
      if (thumbprint !== key.id)
        throw damagedKeyFileError(source, `${key.id} is not the thumbprint of its key`);
      if (key.d === undefined) return key;
      const sign = await createCheckedSigner(key.x, key.d, cryptography);
      if (!sign) throw damagedKeyFileError(source, `the two halves of key ${key.id} do not belong together`);
      return { ...key, sign };
    }),
  );
}

export function refuseTestKey(thumbprint: string): void {
  if (!isPublishedTestKey(thumbprint)) return;
  throw new BotsealError(
    "key-not-usable",
    `Key ${thumbprint} is a published test key: anybody can sign with it.`,
    {
      hint: "Make a key of your own with: botseal keys create",
    },
  );
}

// Checks that `x` matches `d`. Some platforms sign without looking at `x`, so a wrong public key could be published.
async function createCheckedSigner(
  x: string,
  d: string,
  cryptography: Cryptography,
): Promise<Sign | undefined> {
  const sign = await cryptography.signer({ ...ed25519Jwk(x), d }).catch(() => undefined);
  if (!sign) return undefined;
  const verify = await cryptography.verifier(ed25519Jwk(x));
  const signature = cryptography.decodeBase64(await sign("probe"));
  return (await verify("probe", signature)) ? sign : undefined;
}
