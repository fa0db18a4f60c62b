// Exclusions and owners' delays in the database. Crawlers notice each change within a second.
import { type ExclusionEntry, exclusionKey, type Exclusion, formatExclusionEntry } from "../entries.ts";
import { ownerScopeCovers, type HostScope } from "../scope.ts";
import type { OwnerDelay } from "../../bot/fleet/store.ts";
import type { QueryBuilder, Session } from "../../database/connection.ts";
import type { Database } from "../../database/database.ts";
import { hostFromKey, hostKeyRange, newRevision, type Tables } from "../../database/schema.ts";

type ExclusionSource = Tables["botseal_exclusions"]["source"];

export interface StoredExclusion extends Exclusion {
  note: string | null;
  /** When it was made, in milliseconds. */
  time: number;
}

/** Oldest first. */
export async function listExclusions(database: Database): Promise<StoredExclusion[]> {
  const rows = await database.read(({ db }) =>
    db.selectFrom("botseal_exclusions").selectAll().orderBy("time").execute(),
  );
  return rows.map((row) => ({ ...row, rule: formatExclusionEntry(row), line: null }));
}

/**
 * Returns false if this source already had the entry. It then keeps its time, and its note unless a new one is given.
 */
export function addExclusion(
  database: Database,
  entry: ExclusionEntry,
  source: ExclusionSource,
  note?: string,
): Promise<boolean> {
  return changeRules(database, async ({ db, engine }) => {
    const [existing] = await findEquivalentKeys(db, entry, source);
    if (!existing) {
      const { host, scope, path } = entry;
      const row = { host, scope, path, source, note: note ?? null, time: engine.now };
      await db.insertInto("botseal_exclusions").values(row).execute();
    } else if (note !== undefined) {
      await db
        .updateTable("botseal_exclusions")
        .set({ note })
        .where((where) => where.and(existing))
        .execute();
    }
    return !existing;
  });
}

/** Returns false if this source had no such entry. The same entry from another source is kept. */
export function removeExclusion(
  database: Database,
  entry: ExclusionEntry,
  source: ExclusionSource,
): Promise<boolean> {
  return changeRules(database, async ({ db }) => {
    const keys = await findEquivalentKeys(db, entry, source);
    for (const key of keys) {
      await db
        .deleteFrom("botseal_exclusions")
        .where((where) => where.and(key))
        .execute();
    }
    return keys.length > 0;
  });
}

/** It reads no notes, which the site's role may not see. */
async function findEquivalentKeys(
  db: QueryBuilder,
  entry: ExclusionEntry,
  source: ExclusionSource,
): Promise<Omit<Tables["botseal_exclusions"], "note" | "time">[]> {
  const rows = await db
    .selectFrom("botseal_exclusions")
    .select(["host", "scope", "path", "source"])
    .where((where) => where.and({ host: entry.host, source }))
    .execute();
  return rows.filter((row) => exclusionKey(row) === exclusionKey(entry));
}

export function listDelays(database: Database): Promise<(OwnerDelay & { time: number })[]> {
  return database.read(({ db }) => db.selectFrom("botseal_delays").selectAll().orderBy("time").execute());
}

/** Sets an owner's delay between requests. Null removes it. */
export function setDelay(
  database: Database,
  { host, scope }: HostScope,
  seconds: number | null,
): Promise<void> {
  return changeRules(database, async ({ db, engine }) => {
    await db
      .deleteFrom("botseal_delays")
      .where((where) => where.and({ host, scope }))
      .execute();
    if (seconds !== null)
      await db.insertInto("botseal_delays").values({ host, scope, seconds, time: engine.now }).execute();
  });
}

/** Makes every worker fetch robots.txt again, for all the origins in this owner's scope. */
export function deleteRobotsCopies(database: Database, owned: HostScope): Promise<void> {
  const { from, to } = hostKeyRange(owned.host);
  return changeRules(database, async ({ db }) => {
    const hosts = await db
      .selectFrom("botseal_robots")
      .select("host_key")
      .distinct()
      .where("host_key", ">=", from)
      .where("host_key", "<", to)
      .execute();
    for (const { host_key: key } of hosts) {
      if (ownerScopeCovers(owned, hostFromKey(key)))
        await db.deleteFrom("botseal_robots").where("host_key", "=", key).execute();
    }
  });
}

function changeRules<Result>(
  database: Database,
  change: (session: Session) => Promise<Result>,
): Promise<Result> {
  return database.write(async (session) => {
    await bumpRulesRevision(session.db);
    return change(session);
  });
}

/** Tells the crawlers of a change. Call it first in the transaction, since its row lock also serializes changes. */
export async function bumpRulesRevision(db: QueryBuilder): Promise<void> {
  await db
    .updateTable("botseal_facts")
    .set({ value: newRevision() })
    .where("name", "=", "revision")
    .execute();
}
