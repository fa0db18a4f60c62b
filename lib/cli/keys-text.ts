import type { KeyChange } from "../adapters/node/bot/key-manager-types.ts";
import { HOUR, isoTime } from "../base/time.ts";
import { readyAt } from "../bot/keys/lifecycle.ts";
import type { KeyStatus } from "../bot/keys/state.ts";
import {
  DIRECTORY_CACHE_SECONDS,
  RETIRING_SECONDS,
  REVOCATION_LAG_SECONDS,
  ROTATION_WAIT_SECONDS,
} from "../protocol/constants.ts";
import { formatTable } from "./output.ts";

const DEPLOY_NOTE =
  'A site or signer that reads this file has the change. Where BOTSEAL_KEYS is used, renew it from "botseal keys export".';
const CRAWLER_NOTE =
  'A crawler that reads the key file has the change. Where BOTSEAL_KEYS is used, renew it from "botseal keys export".';

export function keyToJson({ id, state, x, ...times }: KeyStatus): object {
  const isoTimes = Object.entries(times).map(([name, time]) => [
    name,
    time === undefined ? null : isoTime(time),
  ]);
  return { id, state, x, ...Object.fromEntries(isoTimes) };
}

export function keyTable(keys: readonly KeyStatus[]): string[] {
  return formatTable([
    ["ID", "STATE", "CREATED", ""],
    ...keys.map((key) => [key.id, key.state, isoTime(key.createdAt), scheduleText(key)]),
  ]);
}

function scheduleText(key: KeyStatus): string {
  const { state, activeFrom, activeUntil, revokedAt } = key;
  if (revokedAt !== undefined) return `revoked ${isoTime(revokedAt)}`;
  if (state === "pending") {
    return activeFrom === undefined
      ? `can be activated from ${isoTime(readyAt(key))}`
      : `signs from ${isoTime(activeFrom)}`;
  }
  if (activeUntil === undefined) return "signs now";
  if (state === "retiring") return `published until ${isoTime(activeUntil + RETIRING_SECONDS)}`;
  return `${state === "active" ? "signs" : "signed"} until ${isoTime(activeUntil)}`;
}

/** Where the change must go next. */
function deploymentMessages({ directoryFile }: KeyChange): string[] {
  if (!directoryFile) return [DEPLOY_NOTE];
  const { path, problem } = directoryFile;
  const site = problem
    ? `The key file has changed, but ${path} has NOT, so a site that serves it lacks the change. ${problem}\nOnce that is mended, run "botseal keys publish", and give the site the result.`
    : `${path} is rewritten. Commit it. A site that reads this very file has the change. Deploy any other, and on a static host export it again first.`;
  return [site, CRAWLER_NOTE];
}

export function additionMessages(change: KeyChange): string[] {
  const { key, before, path, directoryFile } = change;
  if (before.length === 0) {
    return [
      `This key is active, and is in ${path}. Back that file up, and keep it secret.`,
      ...(directoryFile?.problem
        ? [`${directoryFile.path} was left as it is. ${directoryFile.problem}`]
        : [
            'Next, start the site with "npm start". To deploy it without this key, first run: botseal keys publish',
          ]),
    ];
  }
  return [
    `This key is pending: it is ${directoryFile ? "in the directory" : "published"}, and does not sign requests yet.`,
    ...deploymentMessages(change),
    ...(key.activeFrom === undefined
      ? manualRotationMessages(change)
      : automaticRotationMessages(change, key.activeFrom)),
  ];
}

function manualRotationMessages({ key, directoryFile }: KeyChange): string[] {
  const wait = directoryFile
    ? ` and once the site has published it for ${ROTATION_WAIT_SECONDS / HOUR} hours`
    : "";
  return [
    "Next, give the new key to each vendor that you registered with.",
    `Then, from ${isoTime(readyAt(key))}${wait}, run: botseal keys activate ${key.id}`,
  ];
}

function automaticRotationMessages({ key, directoryFile }: KeyChange, activeFrom: number): string[] {
  const takeover = `It takes over by itself at ${isoTime(activeFrom)}.`;
  if (!directoryFile) return [`${takeover} There is nothing more to run.`];
  // A verifier may keep the directory that it fetched just before the deployment.
  const deadline = isoTime(activeFrom - DIRECTORY_CACHE_SECONDS);
  return [
    `${takeover} The site needs this directory.json only once, unless it is an export, which says when to repeat it.`,
    `The site must have it by ${deadline}. Purge the directory from any CDN by then too, or some verifiers will refuse the new key.`,
    `If you cannot, cancel the rotation with: botseal keys revoke ${key.id}`,
  ];
}

export function erasureMessages({ erased }: KeyChange): string[] {
  return erased.map((id) => `The private half of the retired key ${id} is erased.`);
}

export function activationMessages(change: KeyChange): string[] {
  return [
    "This key signs from now on.",
    ...deploymentMessages(change),
    `The old key stays published until ${isoTime(change.time + RETIRING_SECONDS)}. After that, remove it at each vendor, and repeat any export for a static host.`,
  ];
}

function replacementMessages({ key, before, after }: KeyChange): string[] {
  const previousState = before.find(({ id }) => id === key.id)?.state;
  const signer = after.find(({ state }) => state === "active")!.id;
  if (signer !== before.find(({ state }) => state === "active")?.id) {
    return [`Key ${signer} signs in its place. Verifiers that have not seen it refuse it until they do.`];
  }
  if (previousState === "pending" && !after.some(({ state }) => state === "pending")) {
    return [`The rotation is cancelled, and key ${signer} goes on signing.`];
  }
  return [];
}

export function revocationMessages(change: KeyChange): string[] {
  return [
    change.directoryFile
      ? "This key is revoked, and the key file no longer holds its private half. It leaves the live directory as soon as the site has the new directory.json."
      : "This key is revoked: it has left the directory, and its private half is erased.",
    ...replacementMessages(change),
    ...change.storedBeside.map((id) => `If the whole key file leaked, so did ${id}: revoke that too.`),
    ...deploymentMessages(change),
    ...(change.directoryFile
      ? ["Never go back to an earlier directory.json or deployment: that would publish this key again."]
      : []),
    "Replace every backup of the key file: restoring an older one would bring this key back.",
    `Cached copies of the directory may honour the revoked key for up to ${REVOCATION_LAG_SECONDS / HOUR} hours.`,
    "Next, purge the directory from your CDN, and tell each vendor that you registered with.",
  ];
}
