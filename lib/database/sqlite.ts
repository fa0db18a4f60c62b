import { statfsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import type { CompiledQuery, SqliteDatabase, SqliteStatement } from "kysely";
import { LRUCache } from "lru-cache";
import { hasCode, messageOf } from "../base/errors.ts";
import { type Engine, type KyselyModule, loadPeerDependency, type RowSets } from "./connection.ts";
import { databaseMissing, databaseReplaced, databaseUnavailable, tableMissing } from "./errors.ts";
import { PLACEHOLDER_ID } from "./sqlite-file.ts";

export const SQLITE_PACKAGES = "kysely@0.28 @photostructure/sqlite@1";

const BUSY_TIMEOUT_MS = 10_000;
const MAX_PREPARED_STATEMENTS = 500;
/** 16 MB of write-ahead log. Each checkpoint blocks the process while the disk is flushed twice. */
const PAGES_PER_CHECKPOINT = 4000;
/** Errors are matched by SQLite's message, because the driver omits the result code from some of them. */
const ERROR_PATTERNS = {
  busy: /^database is locked/,
  noTable: /^no such table/,
  damaged: /^(database disk image is malformed|file is not a database)/,
  full: /^database or disk is full/,
};

export async function sqliteEngine(
  path: string,
  lazySync: boolean,
  { sql, SqliteDialect }: KyselyModule,
): Promise<Engine> {
  const openedInode = inodeOf(path);
  if (openedInode === undefined) throw databaseMissing(path);
  const { DatabaseSync } = await loadPeerDependency(
    () => import(/* turbopackOptional: true */ "@photostructure/sqlite"),
    SQLITE_PACKAGES,
  );
  const file = new DatabaseSync(path);
  const database = adaptForKysely(file);
  const run = (text: string): unknown[] => database.prepare(text).all([]);
  const runAll = (queries: CompiledQuery[]): RowSets =>
    queries.map((query) => database.prepare(query.sql).all(query.parameters));

  return {
    name: "sqlite",
    dialect: new SqliteDialect({ database }),
    now: sql`cast(round(unixepoch('subsec') * 1000) as integer)`,
    types: { id: "integer", bytes: "blob", sortedText: "text" },
    asJson: (text) => text,
    hasTables: async () => run("select 1 from sqlite_master where name = 'botseal_facts'").length > 0,
    // Not needed, because every transaction takes the write lock on the whole file.
    async lockSchema() {},

    async consumePlaceholder() {
      if (run(`select 1 from pragma_application_id where application_id = ${PLACEHOLDER_ID}`).length === 0)
        return false;
      file.exec("pragma application_id = 0");
      return true;
    },

    // WAL mode is enabled only after migrating, so that a copy of the main file alone never looks like a placeholder.
    configure: async () =>
      file.exec(`pragma journal_mode = wal; pragma synchronous = ${lazySync ? "normal" : "full"};
        pragma wal_autocheckpoint = ${PAGES_PER_CHECKPOINT}`),

    // Acquiring the connection waits for any other transaction of this process to end.
    runTransaction: (db, first, next) =>
      db.connection().execute(async () => {
        run("begin");
        try {
          const rows = next ? runAll(next(runAll(first))) : runAll(first);
          run("commit");
          return rows;
        } catch (error) {
          run("rollback");
          throw error;
        }
      }),

    async withRetries(work) {
      // If the file was deleted or replaced, SQLite would keep using the old one and never see the new one's rows.
      const currentInode = inodeOf(path);
      if (currentInode !== openedInode)
        throw currentInode === undefined ? databaseMissing(path) : databaseReplaced(path);
      try {
        return await retryWhileBusy(work);
      } catch (error) {
        throw translateError(error, path);
      }
    },
  };
}

function inodeOf(path: string): number | undefined {
  return statSync(/*turbopackIgnore: true*/ path, { throwIfNoEntry: false })?.ino;
}

function translateError(error: unknown, path: string): unknown {
  if (!hasCode(error, "ERR_SQLITE_ERROR")) return error;
  const message = messageOf(error);
  if (ERROR_PATTERNS.noTable.test(message)) return tableMissing(path, error);
  if (ERROR_PATTERNS.damaged.test(message)) {
    const hint =
      "Move the damaged file away, with any -wal file beside it, and restore an export: botseal database create --from FILE";
    return databaseUnavailable(path, error, hint);
  }
  // A full disk can also appear as a failure to open or grow the WAL index.
  if (ERROR_PATTERNS.full.test(message) || statfsSync(/*turbopackIgnore: true*/ path).bavail === 0) {
    const hint = "Free some space, but do not delete the database. Nothing is fetched or signed until then.";
    return databaseUnavailable(path, new Error("its disk is full.", { cause: error }), hint);
  }
  return error;
}

/** SQLite's own busy timeout would block the whole process, which may include the writer that holds the lock. */
async function retryWhileBusy<Result>(work: () => Promise<Result>): Promise<Result> {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!ERROR_PATTERNS.busy.test(messageOf(error)) || performance.now() > deadline) throw error;
    }
    await sleep(1 + Math.random() * 4);
  }
}

/** Kysely expects the interface of better-sqlite3, and this driver has that of `node:sqlite`. */
function adaptForKysely(file: DatabaseSyncInstance): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({
    max: MAX_PREPARED_STATEMENTS,
    memoMethod(text) {
      const statement = file.prepare(text);
      return {
        reader: statement.columns().length > 0,
        all: (parameters) => statement.all(...parameters),
        run: (parameters) => statement.run(...parameters),
        iterate: (parameters) => statement.iterate(...parameters),
      };
    },
  });

  return {
    prepare(text) {
      // Take the write lock at once. A transaction that took it at its first write could find its reads out of date.
      if (text === "begin") return statements.memo("begin immediate");
      // After some failures SQLite has rolled back already, and a second failure would hide the first.
      return statements.memo(text === "rollback" && !file.isTransaction ? "select 1" : text);
    },
    close: () => file.close(),
  };
}
