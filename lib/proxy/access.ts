// Decides whom the proxy serves: the holders of its own password, and registered callers.
import { timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Caller, hashPassword } from "../database/callers.ts";
import { REVISION_TTL_MS } from "../exclusions/storage/rules-cache.ts";
import type { CallerCache, FindCaller } from "./caller-cache.ts";
import { withoutDetails } from "./error-responses.ts";
import { ProxyError } from "./request.ts";

const REMOVAL_CHECK_MS = 500;

export interface Credentials {
  /** Empty for a Bearer token. */
  user: string;
  passwordHash: string;
}

/** A client whose credentials were accepted. */
export interface Client {
  /** Undefined unless it is a registered caller. */
  caller: Caller | undefined;
  findCaller: FindCaller;
  /** Set if the callers could not be read. The client was then judged by the last copy, and may send nothing. */
  outage?: unknown;
}

export interface Access {
  /** Whether this is the proxy's own password, with any user name. Always true if the proxy has none. */
  hasToken(credentials: Credentials | undefined): boolean;
  /** Rejects with a 407 for wrong credentials, or with a 503 if it cannot tell. */
  admit(credentials: Credentials | undefined): Promise<Client>;
  /** Calls `onRemoved` if the caller's password ends. Returns the function that stops watching. */
  watch(caller: Caller, onRemoved: () => void): () => void;
  close(): void;
}

/** Reads the value of an Authorization or Proxy-Authorization header. */
export function parseCredentials(header: string | undefined): Credentials | undefined {
  const [, scheme, value = ""] = /^(basic|bearer) +(.*)$/i.exec(header ?? "") ?? [];
  if (!scheme) return undefined;
  const pair = scheme.toLowerCase() === "basic" ? Buffer.from(value, "base64").toString() : `:${value}`;
  const colon = pair.indexOf(":");
  return { user: pair.slice(0, Math.max(colon, 0)), passwordHash: hashPassword(pair.slice(colon + 1)) };
}

export function wrongPasswordError(): ProxyError {
  const message = "Give the proxy's password in its URL, or a caller's name and that caller's own password.";
  return new ProxyError(407, "bad-argument", message);
}

const findNobody: FindCaller = () => undefined;

/** Without a `token`, anybody is served. Without `callers`, the bot has no database. */
export function createAccess(token: string | undefined, callers: CallerCache | undefined): Access {
  const tokenHash = token === undefined ? undefined : hashPassword(token);
  const watchers = new Set<{ caller: Caller; onRemoved: () => void }>();
  const timer = callers && setInterval(tellOfRemovals, REMOVAL_CHECK_MS, callers).unref();

  function hasToken(credentials: Credentials | undefined): boolean {
    return tokenHash === undefined || (credentials !== undefined && matches(credentials, tokenHash));
  }

  async function identify(credentials: Credentials | undefined): Promise<Client | undefined> {
    let outage: unknown;
    let findCaller = findNobody;
    try {
      if (callers) findCaller = await callers.current();
    } catch (error) {
      [outage, findCaller] = [error, callers!.lastKnown()];
    }
    // A registered name works only with its own password, so that no client believes it is that caller when it is not.
    const caller = credentials && findCaller(credentials.user);
    if (caller ? matches(credentials, caller.passwordHash) : hasToken(credentials))
      return { caller, findCaller, outage };
    if (outage) throw withoutDetails(outage);
    return undefined;
  }

  async function tellOfRemovals(cache: CallerCache): Promise<void> {
    if (watchers.size === 0) return;
    // One that is added meanwhile may be newer than the copy.
    const watched = [...watchers];
    const findCaller = await cache.current().catch(cache.lastKnown);
    for (const watcher of watched) {
      const { caller, onRemoved } = watcher;
      if (findCaller(caller.name)?.passwordHash !== caller.passwordHash && watchers.delete(watcher))
        onRemoved();
    }
  }

  return {
    hasToken,
    async admit(credentials) {
      if (!credentials && !hasToken(undefined)) throw wrongPasswordError();
      let client = await identify(credentials);
      if (!client && callers) {
        // The caller may have been added since the copy was last checked.
        await sleep(REVISION_TTL_MS + 10);
        client = await identify(credentials);
      }
      if (!client) throw wrongPasswordError();
      return client;
    },
    watch(caller, onRemoved) {
      const watcher = { caller, onRemoved };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    close: () => clearInterval(timer),
  };
}

/** Hashes all have the same length, so the comparison's timing reveals nothing of the password. */
function matches({ passwordHash }: Credentials, expected: string): boolean {
  return timingSafeEqual(Buffer.from(passwordHash), Buffer.from(expected));
}
