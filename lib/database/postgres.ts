import type { CompiledQuery, PostgresPool } from "kysely";
import { hasCode } from "../base/errors.ts";
import {
  type Engine,
  type KyselyModule,
  loadPeerDependency,
  type QueryBuilder,
  type RowSets,
} from "./connection.ts";
import { databaseMissing, databaseUnavailable, tableMissing } from "./errors.ts";
import { displayNameOf } from "./location.ts";
import { BEGIN_STATEMENTS, createPool } from "./postgres-pool.ts";
import { tlsErrorHint } from "./postgres-tls.ts";

export const POSTGRES_PACKAGES = "kysely@0.28 pg@8";

const SQLSTATE = { readOnly: "25006", deadlock: "40P01", noDatabase: "3D000", noTable: "42P01" };

export async function postgresEngine(url: string, { sql, PostgresDialect }: KyselyModule): Promise<Engine> {
  const { default: pg } = await loadPeerDependency(
    () => import(/* turbopackOptional: true */ "pg"),
    POSTGRES_PACKAGES,
  );
  const name = displayNameOf(url);
  const pool = createPool(pg, url);

  /** Statements can share a round trip only if they have no parameters, so the values are quoted and inlined. */
  function inlineParameters({ sql: text, parameters }: CompiledQuery): string {
    return text.replace(/\$(\d+)/g, (_, position: string) => {
      const value = parameters[Number(position) - 1] as string | number | null;
      return typeof value === "string" ? pg.escapeLiteral(value) : String(value);
    });
  }

  /** Querying `pg_tables` also finds tables that were created while this transaction waited for its lock. */
  async function findTablesSchema(db: QueryBuilder): Promise<string | undefined> {
    const { rows } = await sql<{ schemaname: string }>`
      select schemaname from pg_tables
      where tablename = 'botseal_facts' and schemaname = any(current_schemas(false)) order by 1`.execute(db);
    const schemas = rows.map(({ schemaname }) => schemaname);
    if (schemas.length < 2) return schemas[0];
    throw databaseUnavailable(
      name,
      new Error(`it has a set of Botseal's tables in each of the schemas ${schemas.join(" and ")}.`),
      "Keep the set that holds this bot's exclusions in the user's search_path, and take the other out of it.",
    );
  }

  function translateError(error: unknown): unknown {
    if (hasCode(error, SQLSTATE.noTable)) return tableMissing(name, error);
    if (hasCode(error, SQLSTATE.noDatabase))
      return databaseMissing(name, [
        "The server has no database of that name, so first make one that this user owns, as with createdb --owner.",
      ]);
    const hint = tlsErrorHint(error);
    return hint ? databaseUnavailable(name, error, hint) : error;
  }

  return {
    name: "postgres",
    dialect: new PostgresDialect({ pool: pool as unknown as PostgresPool }),
    now: sql`cast(extract(epoch from clock_timestamp()) * 1000 as bigint)`,
    types: { id: "bigserial", bytes: "bytea", sortedText: sql`text collate "C"` },
    asJson: (text) => sql`cast(${text} as json)`,
    hasTables: async (db) => (await findTablesSchema(db)) !== undefined,

    async lockSchema(db) {
      await sql`select pg_advisory_xact_lock(hashtext('botseal format'))`.execute(db);
      // Create new tables in the schema of the existing ones, even if another schema is now first in the search path.
      const schema = await findTablesSchema(db);
      if (schema) await sql`set local search_path = ${sql.id(schema)}`.execute(db);
    },

    consumePlaceholder: async () => false,
    async configure() {},

    async runTransaction(_, first, next) {
      const client = await pool.connect();
      async function send(statements: string[]): Promise<RowSets> {
        return [await client.query(statements.join(";\n"))].flat().map(({ rows }) => rows);
      }
      try {
        // Statements that are sent together form one implicit transaction.
        if (!next) return await send(first.map(inlineParameters));
        const rows = (await send([...BEGIN_STATEMENTS, ...first.map(inlineParameters)])).slice(
          BEGIN_STATEMENTS.length,
        );
        return (await send([...next(rows).map(inlineParameters), "commit"])).slice(0, -1);
      } catch (error) {
        if (next) await client.query("rollback");
        throw error;
      } finally {
        client.release();
      }
    },

    async withRetries(work) {
      try {
        return await work().catch((error: unknown) => {
          // After a failover, the open connections lead to a server that is now a standby.
          if (hasCode(error, SQLSTATE.readOnly)) pool.reconnect();
          // Pruning locks rows in no fixed order, so it can deadlock with a crawler that uses them again.
          else if (!hasCode(error, SQLSTATE.deadlock)) throw error;
          return work();
        });
      } catch (error) {
        throw translateError(error);
      }
    },
  };
}
