// What sites' owners have changed lately, for the operator's report.
import type { HostScope } from "../exclusions/scope.ts";
import type { OwnerChange } from "../tools/crawl-report/types.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./schema.ts";

export function recordLift(
  database: Database,
  { host, scope }: HostScope,
  rule: Tables["botseal_lifts"]["rule"],
): Promise<void> {
  return database.write(async ({ db, engine }) => {
    await db
      .deleteFrom("botseal_lifts")
      .where((where) => where.and({ host, scope, rule }))
      .execute();
    await db.insertInto("botseal_lifts").values({ host, scope, rule, time: engine.now }).execute();
  });
}

/** The rules that stand and the latest lifts, newest first. */
export function readOwnerChanges(database: Database): Promise<OwnerChange[]> {
  return database.read(async ({ db }) => {
    const exclusions = await db
      .selectFrom("botseal_exclusions")
      .select(["host", "scope", "time"])
      .where("source", "=", "owner")
      .execute();
    const delays = await db.selectFrom("botseal_delays").selectAll().execute();
    const lifts = await db.selectFrom("botseal_lifts").selectAll().execute();
    return [
      ...exclusions.map((row) => ({ ...row, event: "excluded" as const })),
      ...delays.map((row) => ({ ...row, event: "delay-set" as const })),
      ...lifts.map(({ rule, ...row }) => ({ ...row, event: `${rule}-lifted` as const })),
    ]
      .sort((one, other) => other.time - one.time)
      .map((change) => ({ ...change, time: new Date(change.time).toISOString() }));
  });
}
