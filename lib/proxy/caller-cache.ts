// A proxy's copy of the registered callers. Like the exclusions, it is read again when the revision changes.
import type { FleetStore } from "../bot/fleet/store.ts";
import { type Caller, callerKey, listCallers } from "../database/callers.ts";
import type { Database } from "../database/database.ts";

export type FindCaller = (name: string) => Caller | undefined;

export interface CallerCache {
  /** Rejects while the database cannot be used. */
  current(): Promise<FindCaller>;
  lastKnown(): FindCaller;
}

export function createCallerCache(database: Database, store: FleetStore): CallerCache {
  let lastKnown: FindCaller = () => undefined;
  let cached: { revision: number; loading: Promise<FindCaller> } | undefined;

  async function load(revision: number): Promise<FindCaller> {
    try {
      const byKey = new Map((await listCallers(database)).map((caller) => [callerKey(caller.name), caller]));
      const find: FindCaller = (name) => byKey.get(name) ?? byKey.get(callerKey(name));
      if (cached?.revision === revision) lastKnown = find;
      return find;
    } catch (error) {
      cached = undefined;
      throw error;
    }
  }

  return {
    async current() {
      const { revision } = await store.rules();
      if (cached?.revision !== revision) cached = { revision, loading: load(revision) };
      return cached.loading;
    },
    lastKnown: () => lastKnown,
  };
}
