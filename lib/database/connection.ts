import type { ColumnDataType, CompiledQuery, Dialect, Kysely, RawBuilder, Sql } from "kysely";
import { BotsealError, hasCode } from "../base/errors.ts";
import type { Tables } from "./schema.ts";

export type KyselyModule = typeof import("kysely");
export type QueryBuilder = Kysely<Tables>;

/** The rows returned by each of several statements. */
export type RowSets = unknown[][];

/** Everything that differs between SQLite and PostgreSQL. */
export interface Engine {
  name: "sqlite" | "postgres";
  dialect: Dialect;
  /** The database's time in milliseconds. All shared state uses it, because workers' clocks differ. */
  now: RawBuilder<number>;
  types: { id: ColumnDataType; bytes: ColumnDataType; sortedText: ColumnDataType | RawBuilder<unknown> };
  /** Casts a text that holds JSON, so that the `->>` operator accepts it. */
  asJson(text: RawBuilder<unknown>): RawBuilder<unknown>;
  hasTables(db: QueryBuilder): Promise<boolean>;
  /** Stops other processes from migrating the database until this transaction ends. */
  lockSchema(db: QueryBuilder): Promise<void>;
  /** Clears the marker on an empty database from `botseal init`. Returns true if the marker was set. */
  consumePlaceholder(db: QueryBuilder): Promise<boolean>;
  /** Called once the tables have the current format. */
  configure(): Promise<void>;
  /**
   * Runs statements as one transaction, in one round trip. With `next`, it makes a second round trip for the statements
   * that `next` builds from the first results. Returns the rows of the last round trip.
   */
  runTransaction(
    db: QueryBuilder,
    first: CompiledQuery[],
    next?: (rows: RowSets) => CompiledQuery[],
  ): Promise<RowSets>;
  /**
   * Runs `work`, which must be safe to repeat, and retries transient failures. Known failures become `BotsealError`s.
   */
  withRetries<Result>(work: () => Promise<Result>): Promise<Result>;
}

/** An open connection. The database may have no tables yet. */
export interface Connection {
  db: QueryBuilder;
  sql: Sql;
  engine: Engine;
}

/** The connection that `Database.read` and `Database.write` pass to their callbacks. */
export interface Session extends Connection {
  /** The id that the database had when this process first opened it. */
  id: string;
}

/** Loads an optional peer dependency. `load` must contain the import itself, so that bundlers can see it. */
export async function loadPeerDependency<Module>(
  load: () => Promise<Module>,
  packages: string,
): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    const isMissing = hasCode(cause, "ERR_MODULE_NOT_FOUND") || hasCode(cause, "MODULE_NOT_FOUND");
    if (!isMissing) throw cause;
    throw new BotsealError(
      "database-unavailable",
      "This bot has a database, and a package for it is not installed.",
      {
        hint: `Run: npm install ${packages}`,
        cause,
      },
    );
  }
}
