import { RETIRING_SECONDS } from "../../protocol/constants.ts";
import type { StoredKey } from "./format.ts";

/**
 * The stage of a key's lifecycle.
 *
 * - `pending`: published, and not signing yet.
 * - `active`: the one key that signs requests.
 * - `retiring`: replaced, and published for a day more.
 * - `retired`: replaced, and out of the directory.
 * - `revoked`: withdrawn, with its private half erased.
 */
export type KeyState = "pending" | "active" | "retiring" | "retired" | "revoked";

/** A key's public information. Times are in Unix seconds. */
export interface KeyStatus {
  /** Its JWK thumbprint, which signatures carry as `keyid`. */
  id: string;
  /** The stage of its lifecycle. */
  state: KeyState;
  /** The Ed25519 public key, in base64url, as in a JWK. */
  x: string;
  /** When it was made or imported. */
  createdAt: number;
  /** When it began to sign, or is scheduled to. */
  activeFrom?: number | undefined;
  /** When it stopped signing, or will. */
  activeUntil?: number | undefined;
  /** When it was revoked. */
  revokedAt?: number | undefined;
}

/** A key of the key file, or of directory.json. The latter has no private halves, and so says which were erased. */
export type KeyRecord = StoredKey & { erased?: boolean };

export function isErased(key: KeyRecord): boolean {
  return key.erased ?? key.d === undefined;
}

/**
 * The signing key whose active period ends next. Only `activeUntil` is compared with the clock, so a machine whose
 * clock is behind that of the machine that made the key can still sign.
 */
export function activeKey<Key extends KeyRecord>(keys: readonly Key[], now: number): Key | undefined {
  let active: Key | undefined;
  for (const key of keys) {
    if (isErased(key) || key.revokedAt !== undefined || key.activeFrom === undefined) continue;
    const end = key.activeUntil ?? Infinity;
    if (now < end && (!active || end < (active.activeUntil ?? Infinity))) active = key;
  }
  return active;
}

export function stateOf(key: KeyRecord, keys: readonly KeyRecord[], now: number): KeyState {
  const end = key.activeUntil ?? Infinity;
  if (key.revokedAt !== undefined) return "revoked";
  if (isErased(key) || now >= end + RETIRING_SECONDS) return "retired";
  if (now >= end) return "retiring";
  return key === activeKey(keys, now) ? "active" : "pending";
}

export function isPublished(state: KeyState): boolean {
  return state !== "retired" && state !== "revoked";
}

export function publishedKeys<Key extends KeyRecord>(keys: readonly Key[], now: number): Key[] {
  return keys.filter((key) => isPublished(stateOf(key, keys, now)));
}

/** The times, past and future, at which a key leaves the directory by the clock alone. Earliest first. */
export function retirementTimes(keys: readonly KeyRecord[]): number[] {
  const ends = publishedKeys(keys, 0).flatMap(({ activeUntil }) => activeUntil ?? []);
  return [...new Set(ends)].map((end) => end + RETIRING_SECONDS).sort((a, b) => a - b);
}

export function keyStatuses(keys: readonly KeyRecord[], now: number): KeyStatus[] {
  return keys.map((key) => {
    const { id, x, createdAt, activeFrom, activeUntil, revokedAt } = key;
    return { id, state: stateOf(key, keys, now), x, createdAt, activeFrom, activeUntil, revokedAt };
  });
}
