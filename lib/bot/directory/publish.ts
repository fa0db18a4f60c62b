// Signing the directory in advance, and the rules that stop old keys from undoing what directory.json says.
import { BotsealError } from "../../base/errors.ts";
import { DAY, isoTime } from "../../base/time.ts";
import { SIGNATURE_WARNING_SECONDS } from "../../protocol/constants.ts";
import type { Keyring } from "../keys/keyring.ts";
import { hasNoSuccessor, withdraw } from "../keys/lifecycle.ts";
import {
  activeKey,
  isErased,
  type KeyRecord,
  publishedKeys,
  retirementTimes,
  stateOf,
} from "../keys/state.ts";
import { signDirectory, signingTime } from "./document.ts";
import { type DirectoryFile, hasOwnThumbprint, type ListedKey } from "./file.ts";

/** Signs the present set of published keys, and each future one. `listed` is what the file held until now. */
export async function signInAdvance(
  origin: string,
  keyring: Keyring,
  listed: readonly ListedKey[],
  { now, days }: { now: number; days: number },
): Promise<DirectoryFile> {
  const keys = await keysToPublish(keyring, listed, now);
  const signedAt = signingTime(now);
  const expiresAt = signedAt + days * DAY;
  const changes = retirementTimes(keys).filter((time) => time > now);
  const responses = await Promise.all(
    [now, ...changes].map(async (from, index) => {
      const { body, headers } = await signDirectory(origin, publishedKeys(keys, from), signedAt, expiresAt);
      const [signatureInput, signature] = [headers["signature-input"]!, headers.signature!];
      return { until: changes[index], body, signatureInput, signature };
    }),
  );
  return { origin, signedAt, expiresAt, keys: keys.map(toListedKey), responses };
}

/** The keys, with every revocation and every former key that is listed. Throws if they are older than the list. */
export async function keysToPublish(
  keyring: Keyring,
  listed: readonly ListedKey[],
  now: number,
): Promise<Keyring> {
  const keys: KeyRecord[] = [...applyRevocations(keyring, listed)];
  const revoked = new Set(listed.filter(({ revokedAt }) => revokedAt !== undefined).map(({ id }) => id));
  const live = publishedKeys(listed, now).filter(({ id }) => !revoked.has(id));
  // A merge conflict can list a key twice, so the entries with a revocation go first.
  for (const key of listed.toSorted((a, b) => (b.revokedAt ?? 0) - (a.revokedAt ?? 0))) {
    if (keys.some(({ id }) => id === key.id) || !(await hasOwnThumbprint(key))) continue;
    if (live.includes(key)) {
      throw outdatedError(
        `The key file lacks key ${key.id}, which directory.json publishes.`,
        `If that key is lost, run: botseal keys revoke ${key.id}\nIf directory.json is another bot's, give each bot a folder of its own.`,
      );
    }
    keys.push({ ...key, erased: true });
  }
  const signer = keys.find(({ id }) => id === activeKey(live, now)?.id);
  if (signer && stateOf(signer, keys, now) === "pending") {
    throw outdatedError(
      `Key ${signer.id} is pending in the key file, and directory.json says that it is active.`,
      `Or run: botseal keys activate --force ${signer.id}`,
    );
  }
  return keys.sort((a, b) => a.createdAt - b.createdAt);
}

/** The revocations in `others` of keys that `keys` holds unrevoked, earliest first. */
export function unappliedRevocations(keys: readonly KeyRecord[], others: readonly KeyRecord[]): KeyRecord[] {
  const unrevoked = new Set(keys.filter(({ revokedAt }) => revokedAt === undefined).map(({ id }) => id));
  return others
    .filter(({ id, revokedAt }) => revokedAt !== undefined && unrevoked.has(id))
    .sort((a, b) => a.revokedAt! - b.revokedAt!);
}

/** Repeats the listed revocations that the keys have missed, each at its own time. Throws if no key is left to sign. */
export function applyRevocations(keyring: Keyring, listed: readonly ListedKey[]): Keyring {
  return unappliedRevocations(keyring, listed).reduce<Keyring>((keys, { id, revokedAt }) => {
    if (!hasNoSuccessor(keys, id, revokedAt!)) return withdraw(keys, id, revokedAt!);
    throw outdatedError(
      `directory.json lists key ${id} as revoked, and these keys have none to take its place.`,
      `If they are lost, run: botseal keys revoke ${activeKey(listed, Number.MAX_SAFE_INTEGER)?.id ?? id}`,
    );
  }, keyring);
}

/** Throws if these keys would sign with one that has been replaced, and that the directory no longer publishes. */
export function refuseRetiredSigner(keyring: Keyring, listed: readonly ListedKey[], now: number): void {
  const signer = listed.find(({ id }) => id === activeKey(keyring, now)?.id);
  const successor = activeKey(listed, now);
  if (!signer || !successor || stateOf(signer, listed, now) !== "retired") return;
  // Then the rotation was cancelled, and directory.json is the older of the two.
  if (keyring.some(({ id, revokedAt }) => id === successor.id && revokedAt !== undefined)) return;
  throw outdatedError(
    `These keys sign with ${signer.id}, which directory.json lists as retired.`,
    keyring.some(({ id }) => id === successor.id)
      ? `Or run: botseal keys activate --force ${successor.id}`
      : `If they are lost, run: botseal keys revoke ${successor.id}`,
  );
}

export function toListedKey(key: KeyRecord): ListedKey {
  const { id, x, createdAt, activeFrom, activeUntil, revokedAt } = key;
  return { id, x, createdAt, activeFrom, activeUntil, revokedAt, erased: isErased(key) };
}

function outdatedError(message: string, otherFix: string): BotsealError {
  return new BotsealError("key-file-outdated", message, {
    hint: `These keys may be an old backup. Put the newest ones in the key file, or in BOTSEAL_KEYS.\n${otherFix}`,
  });
}

/** What to tell the operator, from 30 days before the signatures end. */
export function expiryWarning(expiresAt: number, now: number): string | undefined {
  if (expiresAt - now > SIGNATURE_WARNING_SECONDS) return undefined;
  const when =
    now > expiresAt
      ? `ended at ${isoTime(expiresAt)}. Its keys are still served, but some verifiers refuse them`
      : `end at ${isoTime(expiresAt)}`;
  return `The signatures in directory.json ${when}. Run "botseal keys publish" where the key file is, and deploy the result.`;
}
