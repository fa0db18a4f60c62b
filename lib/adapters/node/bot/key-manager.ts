import * as z from "zod";
import { BotsealError } from "../../../base/errors.ts";
import { isJsonObject } from "../../../base/json.ts";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import { unixSeconds } from "../../../base/time.ts";
import { daysSchema, type ListedKey } from "../../../bot/directory/file.ts";
import { keysToPublish } from "../../../bot/directory/publish.ts";
import { directoryUrl } from "../../../bot/file/names.ts";
import type { StoredKey } from "../../../bot/keys/format.ts";
import {
  activate,
  addKey,
  findKey,
  keyToActivate,
  revoke,
  revokeLost,
  rotate,
} from "../../../bot/keys/lifecycle.ts";
import { requireKeyInLiveDirectory } from "../../../bot/keys/live-check.ts";
import { activeKey, keyStatuses } from "../../../bot/keys/state.ts";
import { PUBLISHED_SIGNATURE_DAYS } from "../../../protocol/constants.ts";
import { PINS_CHECK } from "../../../protocol/http/pins.ts";
import { systemClock } from "../../web/clock.ts";
import { decodeText } from "../files.ts";
import { createGuardedFetch } from "../transport.ts";
import { CONFIG_CHECK, loadIdentity } from "./bot-file.ts";
import { createSigningKeySource, directoryFilePath } from "./directory-file.ts";
import {
  changeKeyFile,
  keyFilePath,
  createKeySource,
  readKeyFile,
  refuseIfKeysInEnvironment,
  requireKeys,
  serializeKeys,
} from "./key-file.ts";
import type {
  ActivateKeyOptions,
  ImportKeyOptions,
  KeyChange,
  KeyManager,
  KeyManagerOptions,
  ListKeysOptions,
  PublishOptions,
  RotateKeyOptions,
} from "./key-manager-types.ts";
import { generateKeyPair, readKeyPair } from "./key-pairs.ts";
import { findOwnDirectory, publishDirectory, republishDirectory, sharesKey } from "./publish-directory.ts";

type Keys = readonly StoredKey[];

const PATH_HINT = "Give the key file's path.";
const TIME_HINT = "Give a time in Unix seconds, not milliseconds.";

const checkManagerOptions = createOptionsCheck("createKeyManager", {
  keys: z.string(PATH_HINT).min(1, PATH_HINT),
  config: CONFIG_CHECK,
} satisfies OptionChecks<KeyManagerOptions>);
const checkListOptions = createOptionsCheck("list", {
  at: z.number(TIME_HINT).lt(1e11, TIME_HINT),
} satisfies OptionChecks<ListKeysOptions>);
const checkImportOptions = createOptionsCheck("import", {
  name: option.text,
} satisfies OptionChecks<ImportKeyOptions>);
const checkRotateOptions = createOptionsCheck("rotate", {
  auto: option.flag,
} satisfies OptionChecks<RotateKeyOptions>);
const checkActivateOptions = createOptionsCheck("activate", {
  force: option.flag,
  dns: option.text,
  pins: PINS_CHECK,
  offline: option.flag,
} satisfies OptionChecks<ActivateKeyOptions>);
const checkPublishOptions = createOptionsCheck("publish", {
  days: daysSchema,
} satisfies OptionChecks<PublishOptions>);

/**
 * Manages a bot's signing keys, as `botseal keys` does. Nothing is read or written until a method is called.
 * It takes no clock: a change made with a false time could erase the active key.
 *
 * @example
 * ```ts
 * import { createKeyManager } from "botseal";
 *
 * const keys = createKeyManager({ keys: ".botseal/keys.json" });
 * await keys.create();
 * const { key } = await keys.rotate();
 * console.log(`Give key ${key.id} to each vendor, and activate it in 48 hours.`);
 * ```
 */
export function createKeyManager(managerOptions: KeyManagerOptions = {}): KeyManager {
  checkManagerOptions(managerOptions);
  const { keys: givenPath, config } = managerOptions;
  const currentKeys = async (): Promise<Keys> => createKeySource(givenPath)();

  function writableKeyPath(): string {
    if (givenPath === undefined) refuseIfKeysInEnvironment();
    return keyFilePath(givenPath);
  }

  return {
    async list(options = {}) {
      checkListOptions(options);
      // As a crawler sees them, unless they are too old for it to use.
      const signingKeys = createSigningKeySource(directoryFilePath(config), givenPath);
      const keys = await Promise.resolve(signingKeys()).catch(currentKeys);
      return keyStatuses(keys, options.at ?? unixSeconds(systemClock));
    },

    async create() {
      const path = writableKeyPath();
      const pair = await generateKeyPair();
      const isDefaultPath = givenPath === undefined && !process.env.BOTSEAL_KEYS_FILE;
      return applyKeyChange(path, config, pair.id, (keys, now, listed) => {
        if (keys.length === 0 && isDefaultPath) refuseSecondFirstKey(listed, now);
        if (keys.length === 0) return addKey(keys, pair, now);
        throw new BotsealError("key-change-refused", `${path} already exists, and was left as it is.`, {
          hint: "To replace its key, run: botseal keys rotate",
        });
      });
    },

    async import(key, options = {}) {
      checkImportOptions(options);
      const { name = "The imported key" } = options;
      const pair = await readKeyPair(keyToText(key, name), name);
      return applyKeyChange(writableKeyPath(), config, pair.id, (keys, now) => addKey(keys, pair, now));
    },

    async rotate(options = {}) {
      checkRotateOptions(options);
      const { auto = false } = options;
      const path = writableKeyPath();
      const pair = await generateKeyPair();
      return applyKeyChange(path, config, pair.id, (keys, now) =>
        rotate(requireKeys(keys, path), pair, now, { auto }),
      );
    },

    async activate(id, options = {}) {
      checkId(id, "activate");
      checkActivateOptions(options);
      const { force = false, ...network } = options;
      const path = writableKeyPath();
      const key = keyToActivate(await currentKeys(), id, unixSeconds(systemClock), { force });
      if (!force) {
        // The URL is the operator's own origin, so a private address is allowed.
        const fetchDocument = createGuardedFetch({ ...network, allowPrivate: true });
        await requireKeyInLiveDirectory(key, directoryUrl(await loadIdentity(config)), fetchDocument);
      }
      return applyKeyChange(path, config, id, (keys, now) => activate(keys, id, now, { force }));
    },

    async revoke(id) {
      checkId(id, "revoke");
      const path = writableKeyPath();
      const fallbackPair = await generateKeyPair();
      return applyKeyChange(path, config, id, (keys, now, listed) => {
        const lost = keys.some((key) => key.id === id) ? undefined : listed.find((key) => key.id === id);
        const signer = activeKey(keys, now);
        // An active key that directory.json has never listed is newer than the lost one.
        const hasSuccessor = signer !== undefined && !sharesKey(listed, [signer]);
        if (lost && lost === activeKey(listed, now) && !hasSuccessor)
          return revokeLost(keys, lost, now, { listed, replacement: fallbackPair });
        // Where there is no key file, only the loss of the active key is a reason to make one.
        if (lost && keys.length > 0) return revokeLost(keys, lost, now);
        return revoke(requireKeys(keys, path), id, now, fallbackPair, listed);
      });
    },

    async publish(options = {}) {
      checkPublishOptions(options);
      const { days = PUBLISHED_SIGNATURE_DAYS } = options;
      const { origin, expiresAt, keys } = await publishDirectory(config, createKeySource(givenPath), days);
      const statuses = keyStatuses(keys, unixSeconds(systemClock));
      return { path: directoryFilePath(config), origin, expiresAt, keys: statuses };
    },

    export: async () => serializeKeys(await currentKeys()),
  };
}

async function applyKeyChange(
  path: string,
  config: KeyManagerOptions["config"],
  id: string,
  transform: (keys: Keys, now: number, listed: readonly ListedKey[]) => Keys,
): Promise<KeyChange> {
  const time = unixSeconds(systemClock);
  const { before, after } = await changeKeyFile(path, time, async (keys) => {
    // If directory.json cannot be read, the attempt to rewrite it says so.
    const listed = (await findOwnDirectory(config, keys).catch(() => undefined))?.keys ?? [];
    const changed = transform(keys, time, listed);
    const isRevocation = findKey(changed, id).revokedAt !== undefined;
    if (!isRevocation && sharesKey(listed, changed)) await refuseUnpublishable(changed, listed, id, time);
    return changed;
  });
  const directoryFile = await republishDirectory(config, () => readKeyFile(path));
  const statuses = keyStatuses(after, time);
  const storedBeside = before.filter((key) => key.id !== id && key.d !== undefined).map((key) => key.id);
  return {
    key: findKey(statuses, id),
    before: keyStatuses(before, time),
    after: statuses,
    erased: storedBeside.filter((other) => findKey(after, other).d === undefined),
    storedBeside,
    path,
    directoryFile,
    time,
  };
}

/** A change that was built on an old backup would have the bot sign with a key that its site does not publish. */
async function refuseUnpublishable(
  keys: Keys,
  listed: readonly ListedKey[],
  id: string,
  now: number,
): Promise<void> {
  if (listed.some((key) => key.id === id && key.revokedAt !== undefined)) {
    throw new BotsealError("key-change-refused", `directory.json lists key ${id} as revoked.`, {
      hint: "For a new key, run: botseal keys rotate",
    });
  }
  await keysToPublish(keys, listed, now);
}

/** In a checkout of a bot that has keys elsewhere, the site would prefer a new key to directory.json. */
function refuseSecondFirstKey(listed: readonly ListedKey[], now: number): void {
  const active = activeKey(listed, now);
  if (!active) return;
  throw new BotsealError(
    "key-change-refused",
    `This bot has a key already: directory.json lists ${active.id}.`,
    {
      hint: `Its site needs no key file. To crawl or change keys here, restore the key file. If that is lost, run: botseal keys revoke ${active.id}`,
    },
  );
}

function checkId(id: unknown, caller: string): void {
  if (typeof id === "string") return;
  throw new BotsealError("bad-argument", `The first argument of ${caller} is not a key's id, as a string.`);
}

function keyToText(key: unknown, name: string): string {
  if (typeof key === "string") return key;
  if (key instanceof Uint8Array) return decodeText(key, name);
  if (isJsonObject(key) && ("kty" in key || "keys" in key)) return JSON.stringify(key);
  throw new BotsealError("bad-argument", `${name} is neither text, bytes nor a JWK.`, {
    hint: "Export a KeyObject or a CryptoKey as a JWK first.",
  });
}
