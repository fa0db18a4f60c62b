import { BotsealError, messageOf } from "./errors.ts";

/**
 * What went wrong. The codes are stable, and a later release may add some.
 *
 * | Code | Meaning |
 * | --- | --- |
 * | `directory-not-served` | The bot's key directory answered with an error, as when its key file cannot be read |
 * | `directory-signatures-ending` | The site serves directory.json, whose signatures end within 30 days or have ended. Reported daily |
 * | `directory-file-unreadable` | directory.json exists and cannot be read, so its revocations are not known |
 * | `key-created` | A site on loopback had no signing key, and made one |
 * | `database-not-created` | That site could not make its database too |
 * | `record-delayed` | The results of some requests cannot be written to the database. Reported once for each outage |
 * | `record-not-pruned` | Records older than `recordDays` could not be deleted |
 * | `renders-not-set` | A browser crawls as a bot whose file lacks `renders`, so each part of a page waits as a page does. Reported once |
 * | `gate-failed` | The gate could not evaluate a request, and answered 500 |
 * | `gate-record-lost` | A record of the gate's decision could not be written |
 * | `policy-name-unused` | One of the names in a rule of the gate's policy can never match |
 * | `redis-unavailable` | Redis cannot be used. Reported once for each outage |
 * | `redis-policy-unknown` | Redis does not tell whether it evicts keys, which would allow replays |
 * | `registry-unavailable` | A registry of crawlers could not be read |
 * | `card-unusable` | A card that a registry lists could not be read |
 * | `token-in-catalogue` | A card claims a name that the catalogue has already |
 * | `token-claimed-twice` | Two cards claim the same name |
 */
export type TroubleCode =
  | "directory-not-served"
  | "directory-signatures-ending"
  | "directory-file-unreadable"
  | "key-created"
  | "database-not-created"
  | "record-delayed"
  | "record-not-pruned"
  | "renders-not-set"
  | "gate-failed"
  | "gate-record-lost"
  | "policy-name-unused"
  | "redis-unavailable"
  | "redis-policy-unknown"
  | "registry-unavailable"
  | "card-unusable"
  | "token-in-catalogue"
  | "token-claimed-twice";

/** A background problem that an operator should know about, and that no result or error could report to a caller. */
export interface Trouble {
  /** What happened, for programs. */
  code: TroubleCode;
  /** The same in English, for a log. Its wording may change. */
  message: string;
  /** The error behind it, if there was one. */
  cause?: unknown;
}

/** Called for each {@link Trouble}. Its result is ignored, and is not awaited. */
export type TroubleHandler = (trouble: Trouble) => unknown;

function logToStandardError({ message }: Trouble): void {
  console.error(message);
}

let currentHandler: TroubleHandler = logToStandardError;

/**
 * Sends the library's reports of trouble to `handler`, in place of standard error. A process has one handler.
 * If the handler throws or rejects, the report goes to standard error, and the library carries on.
 *
 * @returns A function that puts the previous handler back.
 *
 * @example
 * ```ts
 * import { onTrouble } from "botseal";
 *
 * const restore = onTrouble(({ code, message }) => console.warn(JSON.stringify({ code, message })));
 * restore();
 * ```
 */
export function onTrouble(handler: TroubleHandler): () => void {
  if (typeof handler !== "function") {
    throw new BotsealError("bad-argument", "The argument of onTrouble is not a function.");
  }
  const previous = currentHandler;
  currentHandler = handler;
  return () => {
    currentHandler = previous;
  };
}

/** Calls the handler at once, and never throws. */
export function reportTrouble(trouble: Trouble): void {
  void callHandler(currentHandler, trouble);
}

async function callHandler(handler: TroubleHandler, trouble: Trouble): Promise<void> {
  try {
    await handler(trouble);
  } catch (error) {
    console.error(`${trouble.message}\nThe handler given to onTrouble failed too: ${messageOf(error)}`);
  }
}
