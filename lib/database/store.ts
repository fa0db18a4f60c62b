import { messageOf } from "../base/errors.ts";
import { HOUR } from "../base/time.ts";
import { reportTrouble } from "../base/trouble.ts";
import type { BotIdentity } from "../bot/file/types.ts";
import type { FleetStore, PaceChange } from "../bot/fleet/store.ts";
import { type RecordKey, writeBatch } from "./batch.ts";
import type { Database } from "./database.ts";
import { isSameDatabase } from "./metadata.ts";
import { prune } from "./prune.ts";
import { createRulesCache } from "../exclusions/storage/rules-cache.ts";
import { createRefusalWriter } from "./refusal-writer.ts";
import { readRobotsCopy, writeRobotsCopy } from "./robots-copies.ts";
import { MAX_KEY_LENGTH } from "./schema.ts";
import { createBatchWriter } from "./writer.ts";

/** Notes that a crawler uses this database now. It is one statement, so it holds no lock across a round trip. */
export async function checkIn(database: Database): Promise<void> {
  await database.read((session) =>
    session.db
      .updateTable("botseal_facts")
      .set({ value: session.engine.now })
      .where("name", "=", "crawled")
      .where(isSameDatabase(session))
      .execute(),
  );
}

/** The `FleetStore` that is backed by a database. It does not connect until it is first used. */
export function createDatabaseStore(database: Database, { token, recordDays }: BotIdentity): FleetStore {
  const rulesCache = createRulesCache(database);
  const writer = createBatchWriter(async (writes) => {
    const queriedAt = performance.now();
    const { results, metadata } = await database.read((session) =>
      writeBatch(database.name, session, writes),
    );
    rulesCache.updateRevision(metadata.revision, queriedAt);
    return results;
  });
  const refusals = createRefusalWriter(database);
  let maintenanceTimer: NodeJS.Timeout | undefined;
  let isClosed = false;

  async function runMaintenance(): Promise<void> {
    try {
      await checkIn(database);
      await prune(database, recordDays);
    } catch (cause) {
      if (isClosed) return;
      reportTrouble({
        code: "record-not-pruned",
        message: `Old records were not deleted. ${messageOf(cause)}`,
        cause,
      });
    }
  }

  return {
    async rules() {
      const rules = await rulesCache.get();
      if (!maintenanceTimer) {
        maintenanceTimer = setInterval(runMaintenance, HOUR * 1000).unref();
        void runMaintenance();
      }
      return rules;
    },

    changePace: <Result>(keys: string[], change: PaceChange<Result>) =>
      writer.commit({ kind: "pace", keys, change }) as Promise<Result>,
    changePaceInBackground: (keys, change) => writer.enqueue({ kind: "pace", keys, change }),

    getRobotsCopy: (origin) => database.read((session) => readRobotsCopy(session, origin, token)),

    async saveRobotsCopy(origin, copy) {
      if (origin.length > MAX_KEY_LENGTH) return;
      await database.read((session) => writeRobotsCopy(session, origin, token, copy));
    },

    async record(request) {
      const key = (await writer.commit({ kind: "record", request })) as RecordKey;
      return {
        setStatus(status, address) {
          const outcome = { status, bytes: 0, duration: null, complete: false, failure: null, address };
          writer.enqueueDeferred({ kind: "outcome", key, outcome });
        },
        update: (outcome) => writer.enqueue({ kind: "outcome", key, outcome }),
        delete: () => writer.enqueue({ kind: "delete", key }),
      };
    },

    countRefusal: refusals.add,

    async close() {
      isClosed = true;
      clearInterval(maintenanceTimer);
      await Promise.all([writer.drain(), refusals.drain()]);
      await database.close();
    },
  };
}
