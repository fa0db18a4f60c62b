// The rights of the site's own PostgreSQL role, so that whoever breaks into the site can do no more than owners can.
import { BotsealError } from "../base/errors.ts";
import type { Session } from "./connection.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./schema.ts";

interface Rights {
  grant: string;
  /** The rows that the role may change, if not all. It may read every row. */
  rows?: string;
}

const SITE_RIGHTS: Partial<Record<keyof Tables, Rights>> = {
  botseal_identity: { grant: "select" },
  botseal_facts: { grant: "select, update (value)", rows: "name = 'revision'" },
  botseal_exclusions: {
    grant: "select (host, scope, path, source, time), insert, delete",
    rows: "source = 'owner'",
  },
  botseal_delays: { grant: "select, insert, delete" },
  botseal_lifts: { grant: "select (host, scope, rule), insert, delete" },
  botseal_proofs: { grant: "select, insert, update, delete" },
  botseal_robots: { grant: "select, delete" },
  botseal_requests: {
    grant: "select (id, host_key, time, kind, method, url, status, bytes, ended, complete)",
  },
  botseal_gaps: { grant: "select" },
  botseal_totals: { grant: "select (host_key, day, kind, status, requests, bytes, longest)" },
};

const MAKE_ROLE = "Make a role for the site alone, as with: createuser --pwprompt botseal_site";

/** Replaces the role's rights on Botseal's tables with those that this release's site needs. */
export function grantSiteRole(database: Database, role: string): Promise<void> {
  return database.write(async (session) => {
    const { db, sql } = session;
    const site = sql.id(role);
    for (const name of await tablesToGrant(session, role)) {
      const [table, rights] = [sql.id(name), SITE_RIGHTS[name]];
      await sql`revoke all on ${table} from ${site}`.execute(db);
      if (rights) await sql`grant ${sql.raw(rights.grant)} on ${table} to ${site}`.execute(db);
      if (!rights?.rows) continue;

      const rows = sql.raw(rights.rows);
      const policies = {
        // Other roles keep the rights that they had without row security.
        everybody: sql`using (true)`,
        [`insert by ${role}`]: sql`as restrictive for insert to ${site} with check (${rows})`,
        [`update by ${role}`]: sql`as restrictive for update to ${site} using (${rows})`,
        [`delete by ${role}`]: sql`as restrictive for delete to ${site} using (${rows})`,
      };
      await sql`alter table ${table} enable row level security`.execute(db);
      for (const [policy, rule] of Object.entries(policies)) {
        await sql`drop policy if exists ${sql.id(policy)} on ${table}`.execute(db);
        await sql`create policy ${sql.id(policy)} on ${table} ${rule}`.execute(db);
      }
    }
  });
}

async function tablesToGrant({ db, sql, engine }: Session, role: string): Promise<(keyof Tables)[]> {
  if (engine.name !== "postgres")
    throw refusal(
      "This bot's database is a SQLite file, which has no roles.",
      "Move it to PostgreSQL first.",
    );
  const { rows } = await sql<{ name: keyof Tables; unlimited: boolean; owned: boolean }>`
    select relname as name, pg_has_role(relowner, 'usage') as owned,
      rolbypassrls or pg_has_role(pg_roles.oid, relowner, 'member') as unlimited
    from pg_class, pg_roles
    where cast(rolname as text) = ${role} and relkind = 'r' and starts_with(relname, 'botseal_')
      and pg_table_is_visible(pg_class.oid)`.execute(db);
  if (rows.length === 0) throw refusal(`PostgreSQL has no role named ${JSON.stringify(role)}.`, MAKE_ROLE);
  if (rows.some(({ unlimited }) => unlimited))
    throw refusal(
      `${role} owns the tables or is an administrator, so its rights cannot be limited.`,
      MAKE_ROLE,
    );
  // PostgreSQL only warns of a grant that the user may not make.
  if (!rows.every(({ owned }) => owned))
    throw refusal(
      "Only the tables' owner can grant rights on them.",
      "Put that role in BOTSEAL_DATABASE_URL.",
    );
  return rows.map(({ name }) => name);
}

function refusal(message: string, hint: string): BotsealError {
  return new BotsealError("bad-argument", message, { hint });
}
