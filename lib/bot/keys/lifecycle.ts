import { BotsealError } from "../../base/errors.ts";
import { isoTime } from "../../base/time.ts";
import { ROTATION_WAIT_SECONDS } from "../../protocol/constants.ts";
import type { StoredKey } from "./format.ts";
import { activeKey, stateOf } from "./state.ts";

export type KeyPair = Required<Pick<StoredKey, "id" | "x" | "d">>;
type Keys = readonly StoredKey[];

function keyChangeError(message: string, hint: string): BotsealError {
  return new BotsealError("key-change-refused", message, { hint });
}

export function findKey<Key extends StoredKey>(keys: readonly Key[], id: string): Key {
  const key = keys.find((candidate) => candidate.id === id);
  if (key) return key;
  throw keyChangeError("No key has that id.", "The ids are shown by: botseal keys list");
}

function pendingKeys(keys: Keys, now: number): StoredKey[] {
  return keys.filter((key) => stateOf(key, keys, now) === "pending");
}

export function readyAt(key: StoredKey): number {
  return key.createdAt + ROTATION_WAIT_SECONDS;
}

/** The first key is active at once; a later one is pending. */
export function addKey(keys: Keys, pair: KeyPair, now: number): StoredKey[] {
  const known = keys.find((key) => key.id === pair.id);
  if (known) {
    throw keyChangeError(
      `Key ${pair.id} is already in the key file, as ${stateOf(known, keys, now)}.`,
      "For a new key, run: botseal keys rotate",
    );
  }
  return [...keys, { ...pair, createdAt: now, activeFrom: keys.length === 0 ? now : undefined }];
}

export function rotate(keys: Keys, pair: KeyPair, now: number, { auto }: { auto: boolean }): StoredKey[] {
  const [pending] = pendingKeys(keys, now);
  if (pending) {
    throw keyChangeError(
      `A rotation is already under way, to key ${pending.id}.`,
      `Finish it with "botseal keys activate ${pending.id}", or cancel it with "botseal keys revoke ${pending.id}".`,
    );
  }
  const added = addKey(keys, pair, now);
  return auto ? switchActiveKey(added, pair.id, now, now + ROTATION_WAIT_SECONDS) : added;
}

/** The pending key with this id, if it has been published for long enough. */
export function keyToActivate(keys: Keys, id: string, now: number, { force }: { force: boolean }): StoredKey {
  const key = findKey(keys, id);
  const state = stateOf(key, keys, now);
  if (state !== "pending") {
    throw keyChangeError(
      `Key ${id} is ${state}.`,
      "Only a pending key can be activated. See: botseal keys list",
    );
  }
  if (force || now >= readyAt(key)) return key;
  throw new BotsealError("key-not-ready", `Verifiers may not have seen key ${id} yet.`, {
    hint: `Run this again from ${isoTime(readyAt(key))}, or add --force and accept that some requests will fail.`,
  });
}

export function activate(keys: Keys, id: string, now: number, options: { force: boolean }): StoredKey[] {
  return switchActiveKey(keys, keyToActivate(keys, id, now, options).id, now, now);
}

/**
 * `fallbackPair` is used only when the active key is revoked and no key is pending. `listed` is what directory.json
 * holds. If `keys` are an old backup, it knows of changes that must not be undone.
 */
export function revoke(
  keys: Keys,
  id: string,
  now: number,
  fallbackPair: KeyPair,
  listed: Keys = [],
): StoredKey[] {
  const known = listed.find((key) => key.id === id);
  const hasTakenOver =
    known && known === activeKey(listed, now) && findKey(keys, id).activeFrom === undefined;
  const current = hasTakenOver ? switchActiveKey(keys, id, now, known.activeFrom!) : keys;
  const at = known?.revokedAt ?? now;
  return hasNoSuccessor(current, id, at)
    ? withdraw(addKey(current, fallbackPair, now), id, now)
    : withdraw(current, id, at);
}

/**
 * Records the revocation of a key that only directory.json lists. If that key was the active one, then `keys` are
 * older than `listed`: each of them ends when that says, and `replacement` takes over.
 */
export function revokeLost(
  keys: Keys,
  lost: StoredKey,
  now: number,
  takeover?: { listed: Keys; replacement: KeyPair },
): StoredKey[] {
  const { id, x, createdAt, activeFrom, revokedAt = now } = lost;
  const record = { id, x, createdAt, activeFrom, revokedAt };
  if (!takeover) return [record, ...keys];
  const ended = keys.map((key) => {
    const known = takeover.listed.find((each) => each.id === key.id);
    if (!known) return key;
    const times = { activeFrom: known.activeFrom, activeUntil: known.activeUntil };
    const revokedAt = key.revokedAt ?? known.revokedAt;
    return { ...key, ...times, revokedAt, d: revokedAt === undefined ? key.d : undefined };
  });
  return [
    record,
    ...cancelSchedule(ended, now),
    { ...takeover.replacement, createdAt: now, activeFrom: now },
  ];
}

export function hasNoSuccessor(keys: Keys, id: string, now: number): boolean {
  return activeKey(keys, now)?.id === id && pendingKeys(keys, now).length === 0;
}

/** Revokes a key that is not the last one that can sign. */
export function withdraw(keys: Keys, id: string, now: number): StoredKey[] {
  const key = findKey(keys, id);
  const state = stateOf(key, keys, now);
  let next = keys;
  if (state === "active") {
    const pending = pendingKeys(keys, now);
    const successor = pending.find((candidate) => candidate.activeFrom !== undefined) ?? pending[0]!;
    next = switchActiveKey(keys, successor.id, now, now);
  } else if (state === "pending" && key.activeFrom !== undefined) {
    next = cancelSchedule(keys, now);
  }
  return next.map((each) =>
    each.id === id ? { ...each, d: undefined, revokedAt: each.revokedAt ?? now } : each,
  );
}

/**
 * Erases a key's private half once a later key has also stopped being active, and the rotation wait has passed since
 * then. Being retired is not enough, because the active key looks retired to a clock that runs fast.
 */
export function eraseOldPrivateKeys(keys: Keys, now: number): StoredKey[] {
  // A revoked key may have an `activeUntil` although it was never active.
  const ends = keys.filter((key) => key.revokedAt === undefined).map((key) => key.activeUntil ?? Infinity);
  const latestSafeEnd = Math.max(...ends.filter((end) => now >= end + ROTATION_WAIT_SECONDS));
  return keys.map((key) => ((key.activeUntil ?? Infinity) < latestSafeEnd ? { ...key, d: undefined } : key));
}

function cancelSchedule(keys: Keys, now: number): StoredKey[] {
  return keys.map((key) => {
    const state = stateOf(key, keys, now);
    if (state === "active") return { ...key, activeUntil: undefined };
    return state === "pending" ? { ...key, activeFrom: undefined, activeUntil: undefined } : key;
  });
}

function switchActiveKey(keys: Keys, successorId: string, now: number, at: number): StoredKey[] {
  const currentId = activeKey(keys, now)?.id;
  return cancelSchedule(keys, now).map((key) => {
    if (key.id === successorId) return { ...key, activeFrom: at };
    return key.id === currentId ? { ...key, activeUntil: at } : key;
  });
}
