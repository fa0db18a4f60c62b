import { LRUCache } from "lru-cache";
import { type Clock, startStopwatch } from "../../base/time.ts";
import type { FleetStore, PaceState, RecordHandle, RobotsCopy, StoredRules } from "./store.ts";

const MAX_ROBOTS_CACHE_BYTES = 128 * 1024 * 1024;
const BYTES_PER_COPY = 500;
/** The pacer remembers long waits itself, so only the latest states matter here. */
const MAX_PACE_STATES = 20_000;

const NO_RULES = Promise.resolve<StoredRules>({
  revision: 0,
  exclusions: () => undefined,
  delaysFor: () => [],
});
const NO_OP_RECORD = Promise.resolve<RecordHandle>({ setStatus() {}, update() {}, delete() {} });

/** The store of a bot without a database. It records nothing, and shares no pace state with other workers. */
export function createMemoryStore(clock: Clock): FleetStore {
  const copies = new LRUCache<string, RobotsCopy & { sinceSaved: () => number }>({
    maxSize: MAX_ROBOTS_CACHE_BYTES,
    sizeCalculation: ({ body }) => BYTES_PER_COPY + body.length,
  });

  const paces = new LRUCache<string, PaceState>({ maxSize: MAX_PACE_STATES, sizeCalculation: () => 1 });

  function paceOf(key: string): PaceState {
    let pace = paces.get(key);
    if (!pace) paces.set(key, (pace = {}));
    return pace;
  }

  return {
    rules: () => NO_RULES,
    changePace: async (_, change) => change(paceOf, performance.now()),
    changePaceInBackground: (_, change) => change(paceOf, performance.now()),
    async getRobotsCopy(origin) {
      const copy = copies.get(origin);
      return copy && { status: copy.status, body: copy.body, age: copy.age + copy.sinceSaved() };
    },
    async saveRobotsCopy(origin, copy) {
      copies.set(origin, { ...copy, sinceSaved: startStopwatch(clock) });
    },
    record: () => NO_OP_RECORD,
    countRefusal() {},
    async close() {},
  };
}
