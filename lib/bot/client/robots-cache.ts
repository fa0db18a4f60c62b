import { createCache } from "../../base/cache.ts";
import { BotsealError } from "../../base/errors.ts";
import { type Clock, MINUTE, sleep, startStopwatch } from "../../base/time.ts";
import { ROBOTS_CACHE_SECONDS } from "../../protocol/constants.ts";
import type { FetchDocument } from "../../protocol/http/document.ts";
import { explainCause, MALFORMED_RESPONSE } from "../../protocol/http/network-failure.ts";
import {
  type RobotsIdentity,
  type Robots,
  robotsFromResponse,
  UNAVAILABLE_ROBOTS,
} from "../../protocol/robots/decide.ts";
import { fetchRobots } from "../../protocol/robots/fetch.ts";
import type { FleetStore, PaceChange, RobotsCopy } from "../fleet/store.ts";
import { pollInterval } from "./pacer/pace-rules.ts";
import type { RobotsFailure } from "./refusal.ts";

const RETRY_SECONDS = MINUTE;
const CACHE_BYTES = 256 * 1024 * 1024;
const BYTES_PER_SITE = 1000;
const BYTES_PER_RULE = 100;
/** How long other workers wait for the worker that began a fetch. */
const FETCH_LOCK_MS = 5000;

export interface RobotsResult {
  robots: Robots;
  /** Why robots.txt is unavailable, if it is. */
  cause?: RobotsFailure;
}

export type FetchRobotsDocument = (
  url: URL,
  limits: Parameters<FetchDocument>[1],
  redirectedFrom: readonly URL[],
) => ReturnType<FetchDocument>;

interface CachedRobots extends RobotsResult {
  /** The length of the file. */
  bytes: number;
  /** The store's revision before the copy was read. At a later revision, the copy may have been deleted. */
  revision: number;
  isFresh(): boolean;
}

/**
 * Returns an origin's rules, with one fetch however many requests and workers wait for it. The store caches the file,
 * and this process caches the parsed rules. `fetchAsBot` rejects if it refuses a request.
 */
export function createRobotsCache(
  names: RobotsIdentity,
  fetchAsBot: FetchRobotsDocument,
  store: FleetStore,
  clock: Clock,
): (origin: string) => Promise<RobotsResult> {
  const cache = createCache({ clock, capacity: CACHE_BYTES, sizeOf });

  function parse({ status, body, age }: RobotsCopy, revision: number): CachedRobots {
    const robots = robotsFromResponse(status, body, names);
    if (robots.doubt === "unavailable") {
      const isTemporary = status === 429 || status >= 500;
      const retryAt = isTemporary ? new Date(clock() + RETRY_SECONDS * 1000 - age) : undefined;
      return unavailableEntry({ why: `HTTP ${status}`, retryAt }, age, revision);
    }
    return { robots, bytes: body.length, revision, isFresh: freshnessCheck(ROBOTS_CACHE_SECONDS, age) };
  }

  function unavailableEntry(cause: RobotsFailure, age: number, revision: number): CachedRobots {
    return {
      robots: UNAVAILABLE_ROBOTS,
      cause,
      bytes: 0,
      revision,
      isFresh: freshnessCheck(RETRY_SECONDS, age),
    };
  }

  function freshnessCheck(seconds: number, age: number): () => boolean {
    const elapsed = startStopwatch(clock);
    // A negative age means that the clock was set back, so the copy's real age is unknown.
    return () => age >= 0 && age + elapsed() < seconds * 1000;
  }

  async function download(origin: string, revision: number): Promise<CachedRobots> {
    const age = startStopwatch(clock);
    const requested: URL[] = [];
    const fetched = await fetchRobots(origin, async (url, limits) => {
      const redirectedFrom = [...requested];
      requested.push(url);
      try {
        const result = await fetchAsBot(url, limits, redirectedFrom);
        const isMalformed = !result.ok && result.detail === MALFORMED_RESPONSE;
        return isMalformed ? await fetchAsBot(url, limits, redirectedFrom) : result;
      } catch (error) {
        const isRefusal =
          error instanceof BotsealError && ["excluded", "address-refused"].includes(error.code);
        if (!isRefusal || redirectedFrom.length === 0) throw error;
        // If a redirect's target is refused, this origin's robots.txt counts as unavailable.
        return { ok: false, failure: "bad-redirect", detail: error.code };
      }
    });
    if (!fetched.ok) {
      const { failure, detail = failure } = fetched;
      const isUnreachable = failure === "network" || failure === "timeout";
      // The fault may be in this worker's network, so the failure is not stored for other workers.
      return unavailableEntry({ why: explainCause(detail), isUnreachable }, age(), revision);
    }
    const { status } = fetched;
    const copy = { status, body: status < 300 ? fetched.body : new Uint8Array(), age: age() };
    // Do not store the copy if an owner cleared the cache during the fetch, since the file has probably changed.
    if ((await store.rules()).revision === revision) await store.saveRobotsCopy(origin, copy);
    return parse(copy, revision);
  }

  async function readFromStore(origin: string, revision: number): Promise<CachedRobots | undefined> {
    const copy = await store.getRobotsCopy(origin);
    const parsed = copy && parse(copy, revision);
    return parsed?.isFresh() ? parsed : undefined;
  }

  async function load(origin: string, revision: number): Promise<CachedRobots> {
    const fromStore = await readFromStore(origin, revision);
    if (fromStore) return fromStore;
    const unlock = await lockFetch(store, origin);
    try {
      return (await readFromStore(origin, revision)) ?? (await download(origin, revision));
    } finally {
      unlock();
    }
  }

  return async (origin) => {
    const { revision } = await store.rules();
    const cached = cache.peek(origin)?.value;
    if (cached?.revision === revision && cached.isFresh()) return cached;
    return cache.refresh(origin, async () => ({ value: await load(origin, revision), freshUntil: Infinity }));
  };
}

/** Takes the fleet's lock on fetching this origin's robots.txt. Returns the function that releases it. */
async function lockFetch(store: FleetStore, origin: string): Promise<() => void> {
  const [key, id, startedAt] = [`robots ${origin}`, crypto.randomUUID(), performance.now()];
  const tryLock: PaceChange<boolean> = (paceOf, now) => {
    if (paceOf(key).leases?.some(({ until }) => until > now)) return false;
    paceOf(key).leases = [{ id, until: now + FETCH_LOCK_MS }];
    return true;
  };
  while (!(await store.changePace([key], tryLock))) await sleep(pollInterval(performance.now() - startedAt));
  return () =>
    store.changePaceInBackground([key], (paceOf) => {
      paceOf(key).leases &&= paceOf(key).leases!.filter((lease) => lease.id !== id);
    });
}

function sizeOf({ robots, bytes }: CachedRobots): number {
  const rules = [robots.own, ...robots.retired, robots.signals ?? []];
  return BYTES_PER_SITE + bytes + BYTES_PER_RULE * rules.flat().length;
}
