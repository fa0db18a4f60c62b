// Database queries for a site's proofs, rules and copies of robots.txt.
import { DAY } from "../../base/time.ts";
import { ownerScopeCovers, type HostScope } from "../../exclusions/scope.ts";
import { ROBOTS_CACHE_SECONDS } from "../../protocol/constants.ts";
import type { ProofStore } from "../access.ts";
import type { HostRule } from "../effective-rules.ts";
import type { Database } from "../../database/database.ts";
import { hostFromKey, hostKeyRange, type Tables } from "../../database/schema.ts";

const PROOF_RETENTION_MS = 365 * DAY * 1000;

export function createProofStore(database: Database): ProofStore {
  return {
    get: (proof) =>
      database.read(({ db }) =>
        db
          .selectFrom("botseal_proofs")
          .select(["scope", "time"])
          .where("proof", "=", proof)
          .executeTakeFirst(),
      ),
    set: (proof, found) =>
      database.write(async ({ db, sql, engine }) => {
        await db
          .insertInto("botseal_proofs")
          .values({ proof, ...found })
          .onConflict((conflict) => conflict.column("proof").doUpdateSet(found))
          .execute();
        await db
          .deleteFrom("botseal_proofs")
          .where("time", "<", sql<number>`${engine.now} - ${sql.lit(PROOF_RETENTION_MS)}`)
          .execute();
      }),
    async delete(proof) {
      await database.write(({ db }) => db.deleteFrom("botseal_proofs").where("proof", "=", proof).execute());
    },
  };
}

/** Returns at least the rules for this host, its parent domains and its subdomains. Notes are not read. */
export function readRelatedRules(database: Database, host: string): Promise<HostRule[]> {
  const hostAndParents = host.split(".").map((_, start, labels) => labels.slice(start).join("."));
  return database.read(async ({ db, sql }) => {
    const isRelated = sql<boolean>`(host in (${sql.join(hostAndParents)}) or host like ${`%.${host}`})`;
    const exclusions = await db
      .selectFrom("botseal_exclusions")
      .select(["host", "scope", "source", "time"])
      .where("path", "=", "/")
      .where(isRelated)
      .orderBy("time")
      .execute();
    const delays = await db
      .selectFrom("botseal_delays")
      .selectAll()
      .where(isRelated)
      .orderBy("time")
      .execute();
    return [
      ...exclusions.map((row) => ({ ...row, seconds: null })),
      ...delays.map((row) => ({ ...row, source: "owner" as const })),
    ];
  });
}

export interface OwnedRobotsCopies {
  /** The most recent copies. */
  copies: Pick<Tables["botseal_robots"], "origin" | "status" | "body" | "time">[];
  total: number;
}

/** Only the copies that a crawler would still use. */
export function readRobotsCopies(
  database: Database,
  owned: HostScope,
  token: string,
  limit: number,
): Promise<OwnedRobotsCopies> {
  const { from, to } = hostKeyRange(owned.host);
  return database.read(async ({ db, sql, engine }) => {
    const rows = await db
      .selectFrom("botseal_robots")
      .select(["origin", "host_key"])
      .where("host_key", ">=", from)
      .where("host_key", "<", to)
      .where("token", "=", token)
      .where("time", ">", sql<number>`${engine.now} - ${sql.lit(ROBOTS_CACHE_SECONDS * 1000)}`)
      .orderBy("time", "desc")
      .execute();
    const origins = rows
      .filter((row) => ownerScopeCovers(owned, hostFromKey(row.host_key)))
      .map((row) => row.origin);
    if (origins.length === 0) return { copies: [], total: 0 };
    const copies = await db
      .selectFrom("botseal_robots")
      .select(["origin", "status", "body", "time"])
      .where("origin", "in", origins.slice(0, limit))
      .orderBy("host_key")
      .execute();
    return { copies, total: origins.length };
  });
}
