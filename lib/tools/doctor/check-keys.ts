import { type JsonObject, parseJson } from "../../base/json.ts";
import { DIRECTORY_MAX_KEYS } from "../../protocol/constants.ts";
import { looksLikeHtml } from "../../protocol/http/freshness.ts";
import { type KeySet, readKeySet } from "../../protocol/keys/key-set.ts";
import { findLeakedKeys } from "../../protocol/keys/leaked-keys.ts";
import {
  isDatedInMilliseconds,
  isWithinValidity,
  type PublishedKey,
  readPublishedKey,
} from "../../protocol/keys/public-key.ts";
import { type Finding, finding } from "./findings.ts";

export const MAX_CHECKED_KEYS = 1000;

export function keyName(keys: KeySet, key: PublishedKey): string {
  return key.thumbprint ?? `keys[${keys.indexOf(key)}]`;
}

interface CheckedKeys {
  keys: KeySet;
  findings: Finding[];
}

export async function checkKeys(body: Uint8Array, now: number): Promise<CheckedKeys> {
  const { keys, findings } = await checkKeySet(body, now);
  const leakReported = findings.some(({ code }) => code === "key-private-half");
  if (!leakReported && (await findLeakedKeys(body)).found) findings.unshift(finding("key-private-half"));
  return { keys, findings };
}

async function checkKeySet(body: Uint8Array, now: number): Promise<CheckedKeys> {
  const parsed = await readKeySet(body, MAX_CHECKED_KEYS);
  if (parsed === "too-many-keys") return { keys: [], findings: [finding("keys-unchecked")] };
  if (typeof parsed === "string" && parsed !== "bare-key") {
    return { keys: [], findings: [finding(looksLikeHtml(body) ? "html" : parsed)] };
  }
  const json = parseJson(body) as JsonObject;
  const keys = parsed === "bare-key" ? [await readPublishedKey(json)] : parsed;
  const usable = keys.filter((key) => !key.flaw && isWithinValidity(key, now));
  const findings = keys.flatMap((key) => checkKey(keys, key, now));

  if (parsed === "bare-key") findings.unshift(finding(parsed));
  else if (Object.keys(json).length > 1) findings.push(finding("extra-members"));
  if (keys.length > DIRECTORY_MAX_KEYS) findings.push(finding("too-many-keys", String(keys.length)));
  if (keys.length === 0) findings.push(finding("no-keys"));
  else if (usable.length === 0) findings.push(finding("no-usable-key"));
  else if (!usable.some(({ jwk }) => jwk?.kty === "OKP")) findings.push(finding("no-ed25519-key"));
  return { keys, findings };
}

function* keyProblems(keys: KeySet, key: PublishedKey, now: number): Generator<Finding["code"]> {
  const { entry, jwk, thumbprint, flaw } = key;
  if (flaw) yield `key-${flaw}`;
  if (!jwk) return;
  if (Object.entries(jwk).some(([name, value]) => entry[name] !== value)) yield "key-encoding";
  if (keys.find((other) => other.thumbprint === thumbprint) !== key) yield "key-duplicate";
  if (entry.kid === undefined) yield "kid-missing";
  else if (entry.kid !== thumbprint) yield "kid-not-thumbprint";
  if (entry.use === undefined) yield "use-missing";
  if (jwk.kty === "OKP" && entry.alg !== "EdDSA") yield "alg-not-eddsa";
  if (isDatedInMilliseconds(key)) yield "key-time-milliseconds";
  else if (!isWithinValidity(key, now)) yield "key-out-of-date";
}

function checkKey(keys: KeySet, key: PublishedKey, now: number): Finding[] {
  return [...keyProblems(keys, key, now)].map((code) => finding(code, keyName(keys, key)));
}
