import { randomUUID } from "node:crypto";
import type { Connection } from "./connection.ts";
import { createPeaks } from "./create-peaks.ts";
import { createTotals } from "./create-totals.ts";
import { fillPeaks } from "./peaks.ts";
import { createRefusals } from "./refusals.ts";

/** `token` is the name of the bot that runs the migration. */
export type Migration = (connection: Connection, token: string) => Promise<void>;

/** The migration at index N upgrades format N to format N + 1. A released migration must never change. */
export const MIGRATIONS: readonly Migration[] = [createTables, toFormat2];
export const CURRENT_FORMAT = MIGRATIONS.length;

async function createTables({ db, engine: { types } }: Connection): Promise<void> {
  await db.schema
    .createTable("botseal_facts")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("value", "bigint", (column) => column.notNull())
    .execute();
  await db
    .insertInto("botseal_facts")
    .values((["format", "revision", "crawled"] as const).map((name) => ({ name, value: 0 })))
    .execute();

  await db.schema
    .createTable("botseal_exclusions")
    .addColumn("host", "text", (column) => column.notNull())
    .addColumn("scope", "text", (column) => column.notNull())
    .addColumn("path", "text", (column) => column.notNull())
    .addColumn("source", "text", (column) => column.notNull())
    .addColumn("note", "text")
    .addColumn("time", "bigint", (column) => column.notNull())
    .addPrimaryKeyConstraint("botseal_exclusions_key", ["host", "scope", "path", "source"])
    .execute();

  await db.schema
    .createTable("botseal_delays")
    .addColumn("host", "text", (column) => column.notNull())
    .addColumn("scope", "text", (column) => column.notNull())
    .addColumn("seconds", "double precision", (column) => column.notNull())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addPrimaryKeyConstraint("botseal_delays_key", ["host", "scope"])
    .execute();

  await db.schema
    .createTable("botseal_proofs")
    .addColumn("proof", "text", (column) => column.primaryKey())
    .addColumn("scope", "text", (column) => column.notNull())
    .addColumn("time", "bigint", (column) => column.notNull())
    .execute();
  await db.schema.createIndex("botseal_proofs_by_time").on("botseal_proofs").column("time").execute();

  await db.schema
    .createTable("botseal_pace")
    .addColumn("key", "text", (column) => column.primaryKey())
    .addColumn("state", "text", (column) => column.notNull())
    .addColumn("expires", "bigint", (column) => column.notNull())
    .execute();

  await db.schema
    .createTable("botseal_robots")
    .addColumn("origin", "text", (column) => column.primaryKey())
    .addColumn("host_key", types.sortedText, (column) => column.notNull())
    .addColumn("status", "integer", (column) => column.notNull())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addColumn("body", types.bytes, (column) => column.notNull())
    .execute();
  await db.schema.createIndex("botseal_robots_by_host").on("botseal_robots").column("host_key").execute();

  await db.schema
    .createTable("botseal_requests")
    .addColumn("id", types.id, (column) => column.primaryKey())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addColumn("host_key", types.sortedText, (column) => column.notNull())
    .addColumn("kind", "text", (column) => column.notNull())
    .addColumn("method", "text", (column) => column.notNull())
    .addColumn("url", "text", (column) => column.notNull())
    .addColumn("status", "integer")
    .addColumn("bytes", "bigint")
    .addColumn("failure", "text")
    .addColumn("caller", "text")
    .addColumn("override", "integer", (column) => column.notNull())
    .execute();
  await db.schema
    .createIndex("botseal_requests_by_host")
    .on("botseal_requests")
    .columns(["host_key", "time", "id"])
    .execute();
  await db.schema.createIndex("botseal_requests_by_time").on("botseal_requests").column("time").execute();
}

async function toFormat2(connection: Connection, token: string): Promise<void> {
  const { db, engine } = connection;
  await db.schema
    .createTable("botseal_identity")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("token", "text", (column) => column.notNull())
    .addColumn("created", "bigint", (column) => column.notNull())
    .execute();
  await db.insertInto("botseal_identity").values({ id: randomUUID(), token, created: engine.now }).execute();
  await db.schema.alterTable("botseal_robots").addColumn("token", "text").execute();
  await db.schema.alterTable("botseal_requests").addColumn("ended", "bigint").execute();
  await db.schema
    .alterTable("botseal_requests")
    .addColumn("complete", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
  await db.schema
    .createTable("botseal_callers")
    .addColumn("key", engine.types.sortedText, (column) => column.primaryKey())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("password_hash", "text")
    .addColumn("may_override", "integer", (column) => column.notNull())
    .addColumn("time", "bigint", (column) => column.notNull())
    .execute();
  await db.schema.alterTable("botseal_requests").addColumn("domain_length", "integer").execute();
  for (const name of ["address", "key_id", "worker"])
    await db.schema.alterTable("botseal_requests").addColumn(name, "text").execute();
  await createPeaks(connection);
  await createTotals(connection);
  await fillPeaks(connection);
  await createRefusals(connection);
  await db.schema
    .createTable("botseal_lifts")
    .addColumn("host", "text", (column) => column.notNull())
    .addColumn("scope", "text", (column) => column.notNull())
    .addColumn("rule", "text", (column) => column.notNull())
    .addColumn("time", "bigint", (column) => column.notNull())
    .addPrimaryKeyConstraint("botseal_lifts_key", ["host", "scope", "rule"])
    .execute();
  await db.schema
    .createTable("botseal_gaps")
    .addColumn("began", "bigint", (column) => column.notNull())
    .addColumn("ended", "bigint", (column) => column.primaryKey())
    .execute();
}
