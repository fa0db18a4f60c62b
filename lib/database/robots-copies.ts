// The fleet's copies of robots.txt. A broad crawl runs these statements every few requests, so they are compiled once.
import type { RobotsCopy } from "../bot/fleet/store.ts";
import { hostOf } from "../protocol/http/host.ts";
import type { Session } from "./connection.ts";
import { rowStatement } from "./row-statement.ts";
import { hostKey } from "./schema.ts";

const selectCopy = rowStatement(
  ({ sql, engine }, values) => sql`
    select status, body, ${engine.now} - time as age from botseal_robots where (origin, token) = ${values}`,
);

const upsertCopy = rowStatement(
  ({ sql, engine }, values) => sql`
    insert into botseal_robots (origin, host_key, token, status, body, time)
    select column1, column2, column3, cast(column4 as integer), cast(column5 as ${sql.raw(engine.types.bytes)}),
      ${engine.now} - cast(column6 as bigint)
    from (values ${values}) as robots where true
    on conflict (origin) do update
    set token = excluded.token, status = excluded.status, body = excluded.body, time = excluded.time`,
);

export async function readRobotsCopy(
  session: Session,
  origin: string,
  token: string,
): Promise<RobotsCopy | undefined> {
  const { rows } = await session.db.executeQuery<RobotsCopy>(selectCopy(session, [[origin, token]]));
  return rows[0];
}

export async function writeRobotsCopy(
  session: Session,
  origin: string,
  token: string,
  { status, body, age }: RobotsCopy,
): Promise<void> {
  const row = [origin, hostKey(hostOf(new URL(origin))), token, status, Buffer.from(body), Math.ceil(age)];
  await session.db.executeQuery(upsertCopy(session, [row]));
}
