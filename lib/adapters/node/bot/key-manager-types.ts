import type { KeyStatus } from "../../../bot/keys/state.ts";
import type { Pins } from "../../../protocol/http/pins.ts";

/** Options of `createKeyManager`. */
export interface KeyManagerOptions {
  /** The key file's path. By default the keys are those of `BOTSEAL_KEYS`, `BOTSEAL_KEYS_FILE` or .botseal/keys.json. */
  keys?: string | undefined;
  /** The bot file's path or parsed content. directory.json lies beside it. By default `BOTSEAL_CONFIG`, else content/bot.json. */
  config?: string | object | undefined;
}

/** Options of {@link KeyManager.list}. */
export interface ListKeysOptions {
  /** Report the keys' states at this time, in Unix seconds. By default, now. */
  at?: number | undefined;
}

/** Options of {@link KeyManager.import}. */
export interface ImportKeyOptions {
  /** The key's name in error messages, such as "The file old.pem". By default "The imported key". */
  name?: string | undefined;
}

/** Options of {@link KeyManager.rotate}. */
export interface RotateKeyOptions {
  /** Activate the new key automatically after 48 hours. Use it only if the bot is not registered with a vendor. */
  auto?: boolean | undefined;
}

/** Options of {@link KeyManager.activate}. */
export interface ActivateKeyOptions {
  /** Skip the 48 hours' wait and the check of the live directory. Verifiers may then refuse some requests. */
  force?: boolean | undefined;
  /** The resolver to ask for the directory's host, as `HOST:PORT`. */
  dns?: string | undefined;
  /** Content to use instead of fetching, by URL, such as a copy of the live directory. */
  pins?: Pins | undefined;
  /** Fetch nothing. The check then passes only with a pin. */
  offline?: boolean | undefined;
}

/** Options of {@link KeyManager.publish}. */
export interface PublishOptions {
  /** How many days the signatures last, from 1 to 3650. 365 by default. */
  days?: number | undefined;
}

/** What {@link KeyManager.publish} wrote. */
export interface Publication {
  /** The absolute path of directory.json. */
  path: string;
  /** The origin that it is signed for. */
  origin: string;
  /** When its signatures end, in Unix seconds. */
  expiresAt: number;
  /** Every key that it lists. */
  keys: KeyStatus[];
}

/** What a change to the keys did to directory.json. */
export interface DirectoryFileUpdate {
  /** Its absolute path. */
  path: string;
  /** Why it was not rewritten, if it was not. The change to the keys stands all the same. */
  problem?: string;
}

/** A change that has been written to the key file. It holds nothing secret. */
export interface KeyChange {
  /** The key that was added, activated or revoked, as it is after the change. */
  key: KeyStatus;
  /** Every key, just before the change. */
  before: KeyStatus[];
  /** Every key, just after it. */
  after: KeyStatus[];
  /** The ids of long-retired keys whose private halves this change also erased. */
  erased: string[];
  /** The ids of the other keys whose private halves were in the file. If the whole file leaked, so did they. */
  storedBeside: string[];
  /** The key file's absolute path. */
  path: string;
  /** The bot's directory.json, if it has one. Deploy it. */
  directoryFile?: DirectoryFileUpdate | undefined;
  /** When the change was made, in Unix seconds. */
  time: number;
}

/**
 * Creates, rotates and revokes signing keys. Each change locks the key file and replaces it atomically, or rejects with
 * a `BotsealError` and leaves it unchanged. Running sites and crawlers that read the file pick the change up.
 * A change also rewrites directory.json, if the bot has one.
 */
export interface KeyManager {
  /** Every key that the bot has had, oldest first. Rejects with `key-file-missing` if there is none. */
  list(options?: ListKeysOptions): Promise<KeyStatus[]>;
  /** Makes the key file, with a first key that is active at once. Rejects with `key-change-refused` if there is one. */
  create(): Promise<KeyChange>;
  /**
   * Adds a private Ed25519 key: PKCS #8 PEM, or a JWK as text or parsed. A first key is active at once, and a later
   * one is pending. Rejects with `key-not-usable` for any other kind of key.
   */
  import(key: string | Uint8Array | object, options?: ImportKeyOptions): Promise<KeyChange>;
  /** Publishes a new key as pending. Rejects with `key-change-refused` while another is pending. */
  rotate(options?: RotateKeyOptions): Promise<KeyChange>;
  /**
   * Makes a pending key the active one. Rejects with `key-not-ready` until the key is 48 hours old and the live
   * directory lists it, and with `directory-unreachable` if that cannot be read.
   */
  activate(id: string, options?: ActivateKeyOptions): Promise<KeyChange>;
  /**
   * Withdraws a key and erases its private half. If it was active, a pending or a new key replaces it. It also takes
   * a lost key that only directory.json lists.
   */
  revoke(id: string): Promise<KeyChange>;
  /**
   * Writes directory.json, from which a site serves the key directory with no private key. It keeps the revocations
   * that the file lists. Rejects with `key-file-outdated` if the keys are older than the file.
   */
  publish(options?: PublishOptions): Promise<Publication>;
  /** The key file as one line of JSON, **private keys included**: the value for `BOTSEAL_KEYS`. */
  export(): Promise<string>;
}
