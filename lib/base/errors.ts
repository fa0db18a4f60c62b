/**
 * Why a call failed. The codes are stable, and a later release may add some.
 *
 * | Code | Meaning |
 * | --- | --- |
 * | `bad-argument` | An option or argument is unknown, or of the wrong type or form |
 * | `file-missing`, `file-unreadable`, `file-unwritable` | The file that the message names cannot be used |
 * | `bot-file-invalid` | The bot file has wrong or unknown fields |
 * | `key-file-missing`, `key-file-invalid` | There are no keys, or they are damaged |
 * | `key-file-outdated` | The keys are older than directory.json, which lists a key that they lack, or has revoked theirs |
 * | `directory-file-invalid` | directory.json is damaged, or is for another origin |
 * | `key-not-usable` | A key is not a private Ed25519 key, or is a published test key |
 * | `key-change-refused` | The keys' present state does not allow this change |
 * | `key-not-ready` | Verifiers may not have seen the key that was to be activated |
 * | `directory-unreachable` | A key directory cannot be read |
 * | `component-absent`, `component-malformed` | A part that a signature covers is missing, or cannot be read |
 * | `request-unreadable` | The input is not a request in any known form |
 * | `fetch-failed` | A request failed on the network |
 * | `exclusions-unreadable` | The exclusions cannot be read, so nothing is fetched |
 * | `database-missing`, `database-unavailable`, `database-too-new` | The database cannot be used, so nothing is fetched or signed |
 * | `database-replaced`, `database-other-bot` | Likewise, because it is not the one that this program started with, or is another bot's |
 * | `database-exists` | The database that was to be created already exists |
 * | `caller-exists` | The caller that was to be added is registered already |
 * | `override-not-allowed`, `override-not-recorded` | An override of robots.txt is forbidden, or its record failed |
 */
export type ErrorCode =
  | "bad-argument"
  | "file-missing"
  | "file-unreadable"
  | "file-unwritable"
  | "bot-file-invalid"
  | "key-file-missing"
  | "key-file-invalid"
  | "key-file-outdated"
  | "directory-file-invalid"
  | "key-not-usable"
  | "key-change-refused"
  | "key-not-ready"
  | "directory-unreachable"
  | "component-absent"
  | "component-malformed"
  | "request-unreadable"
  | "fetch-failed"
  | "exclusions-unreadable"
  | "database-missing"
  | "database-unavailable"
  | "database-too-new"
  | "database-replaced"
  | "database-other-bot"
  | "database-exists"
  | "caller-exists"
  | "override-not-allowed"
  | "override-not-recorded"
  | RefusalCode;

/**
 * Why the crawler did not send a request.
 *
 * - `excluded`: the URL is on the bot's list of exclusions.
 * - `robots-disallowed`: a rule in robots.txt forbids it, or the site's signals refuse all the bot's uses.
 * - `robots-unavailable`: robots.txt could not be fetched or understood, so the bot does not crawl the site.
 * - `address-refused`: the address is private, or the bot is on trial and the site is not on loopback.
 * - `come-back-later`: the wait for the rate limits would be too long. `retryAt` says when to try again.
 */
export type RefusalCode =
  "excluded" | "robots-disallowed" | "robots-unavailable" | "address-refused" | "come-back-later";

/** The caller's mistake, or a refusal. `code` is stable; `hint` says what to do about it. */
export class BotsealError extends Error {
  /** The class's name. */
  override readonly name: string = "BotsealError";
  /** What went wrong, for programs. The message's wording may change. */
  readonly code: ErrorCode;
  /** What to do about it. The message ends with it too. */
  readonly hint: string | undefined;

  /** The hint is added to the message, on a line of its own. */
  constructor(code: ErrorCode, message: string, options: { hint?: string; cause?: unknown } = {}) {
    super(options.hint ? `${message}\n${options.hint}` : message, options);
    this.code = code;
    this.hint = options.hint;
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
