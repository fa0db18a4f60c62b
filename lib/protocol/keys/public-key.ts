import * as base64url from "jose/base64url";
import { calculateJwkThumbprint } from "jose/jwk/thumbprint";
import { isJsonObject, type JsonObject } from "../../base/json.ts";
import { toHex } from "../../base/text.ts";
import { isMilliseconds } from "../../base/time.ts";
import { type Algorithm, algorithmOf, type PublicJwk } from "../signature/cryptography.ts";
import { isPublishedTestKey } from "./test-keys.ts";

export type KeyFlaw = "malformed" | "unsupported" | "private-half" | "weak" | "not-for-signing" | "test-key";

/** One entry of a published key set. */
export interface PublishedKey {
  entry: JsonObject;
  /** The key in canonical form. If the entry is not a usable key, this is undefined and `flaw` is set. */
  jwk?: PublicJwk;
  thumbprint?: string;
  flaw?: KeyFlaw;
}

const JWK_ALGORITHMS: Record<Algorithm, string[]> = {
  ed25519: ["EdDSA", "Ed25519"],
  "rsa-pss-sha512": ["PS512"],
  "ecdsa-p256-sha256": ["ES256"],
  "ecdsa-p384-sha384": ["ES384"],
};

const KEPT_MEMBERS = ["kty", "crv", "x", "y", "n", "e", "kid", "use", "alg", "nbf", "exp"];

export async function readPublishedKey(value: unknown): Promise<PublishedKey> {
  const rawEntry = isJsonObject(value) ? value : {};
  // Other members are untrusted JSON of any size, which would waste space in the cache.
  const entry = Object.fromEntries(
    KEPT_MEMBERS.flatMap((name) => (typeof rawEntry[name] === "object" ? [] : [[name, rawEntry[name]]])),
  );
  const jwk = canonicalKey(entry);
  if (typeof jwk === "string") return { entry, flaw: jwk };
  const thumbprint = await calculateJwkThumbprint(jwk);
  return { entry, jwk, thumbprint, flaw: findFlaw(rawEntry, jwk, thumbprint) };
}

function findFlaw(entry: JsonObject, jwk: PublicJwk, thumbprint: string): KeyFlaw | undefined {
  const { alg, use, key_ops: operations } = entry;
  const algorithm = algorithmOf(jwk);
  if (["d", "p", "q", "dp", "dq"].some((name) => name in entry)) return "private-half";
  if (isWeak(jwk)) return "weak";
  if ([entry.nbf, entry.exp].some((time) => typeof (time ?? 0) !== "number")) return "malformed";
  if (alg !== undefined && ![algorithm, ...JWK_ALGORITHMS[algorithm]].includes(alg as string))
    return "unsupported";
  if ((use ?? "sig") !== "sig" || (Array.isArray(operations) && !operations.includes("verify")))
    return "not-for-signing";
  return isPublishedTestKey(thumbprint) ? "test-key" : undefined;
}

export function isWithinValidity({ entry: { nbf, exp } }: PublishedKey, now: number): boolean {
  // Read as seconds, an `exp` in milliseconds would never come.
  const end = isMilliseconds(exp) ? exp / 1000 : exp;
  return !(typeof nbf === "number" && now < nbf) && !(typeof end === "number" && now > end);
}

export function isDatedInMilliseconds({ entry: { nbf, exp } }: PublishedKey): boolean {
  return isMilliseconds(nbf) || isMilliseconds(exp);
}

// Re-encodes each member, so that padding, unused bits or leading zeros cannot disguise a test key.
function canonicalKey({ kty, crv, ...members }: JsonObject): PublicJwk | "malformed" | "unsupported" {
  const canonicalMember = (name: string, length?: number): string | undefined => {
    const bytes = decodeBase64(members[name]);
    if (length === undefined)
      return bytes && base64url.encode(bytes.subarray(bytes.findIndex((byte) => byte > 0)));
    return bytes?.length === length ? base64url.encode(bytes) : undefined;
  };
  if (kty === "OKP" && crv === "Ed25519") {
    const x = canonicalMember("x", 32);
    return x ? { kty, crv, x } : "malformed";
  }
  if (kty === "EC" && (crv === "P-256" || crv === "P-384")) {
    const [x, y] = ["x", "y"].map((name) => canonicalMember(name, crv === "P-256" ? 32 : 48));
    return x && y ? { kty, crv, x, y } : "malformed";
  }
  if (kty === "RSA") {
    const [n, e] = [canonicalMember("n"), canonicalMember("e")];
    return n && e ? { kty, n, e } : "malformed";
  }
  return typeof kty === "string" ? "unsupported" : "malformed";
}

/** Takes either alphabet, with or without padding. */
export function decodeBase64(text: unknown): Uint8Array | undefined {
  try {
    if (typeof text !== "string") return undefined;
    return base64url.decode(text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""));
  } catch {
    return undefined;
  }
}

const FIELD_PRIME = 2n ** 255n - 19n;
const ORDER_8_Y = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;
/** The y coordinates of the eight Ed25519 points of small order, for which signatures can be made without a key. */
const SMALL_ORDER_Y = [0n, 1n, FIELD_PRIME - 1n, ORDER_8_Y, FIELD_PRIME - ORDER_8_Y];

function isWeak(jwk: PublicJwk): boolean {
  if (jwk.kty === "EC") return false;
  if (jwk.kty === "OKP") {
    return SMALL_ORDER_Y.includes(
      BigInt.asUintN(255, toInteger(base64url.decode(jwk.x).reverse())) % FIELD_PRIME,
    );
  }
  const [modulus, exponent] = [toInteger(base64url.decode(jwk.n)), toInteger(base64url.decode(jwk.e))];
  return modulus < 2n ** 2047n || modulus >= 2n ** 8192n || exponent < 3n || exponent >= 2n ** 32n;
}

function toInteger(bigEndian: Uint8Array): bigint {
  return BigInt(`0x0${toHex(bigEndian)}`);
}
