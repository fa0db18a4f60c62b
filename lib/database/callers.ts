// The customers and programs that have a password of their own for the proxy.
import { hash, randomBytes } from "node:crypto";
import { BotsealError } from "../base/errors.ts";
import { bumpRulesRevision } from "../exclusions/storage/database.ts";
import type { Database } from "./database.ts";

/** The user name that `botseal run` and the browser context give with their own passwords. */
export const RESERVED_NAME = "botseal";
/** It needs no escaping in a proxy's URL, and every client encodes it alike. */
export const CALLER_NAME = new RegExp(`^(?!${RESERVED_NAME}$)[a-z\\d][\\w.-]{0,63}$`, "i");

export interface Caller {
  name: string;
  passwordHash: string;
  mayOverride: boolean;
  /** When it was added, in milliseconds. */
  time: number;
}

/** Names that a reader would take for the same have the same key. */
export function callerKey(name: string): string {
  return name
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .toLowerCase();
}

/** A password is 192 random bits, so a slow hash would add nothing but a cost to each request. */
export function hashPassword(password: string): string {
  return hash("sha256", password);
}

export function newPassword(): string {
  return randomBytes(24).toString("hex");
}

export async function listCallers(database: Database): Promise<Caller[]> {
  const rows = await database.read(({ db }) =>
    db.selectFrom("botseal_callers").selectAll().orderBy("key").execute(),
  );
  return rows.flatMap(({ name, password_hash: passwordHash, may_override: mayOverride, time }) =>
    passwordHash === null ? [] : [{ name, passwordHash, mayOverride: mayOverride === 1, time }],
  );
}

/** Returns the password, or undefined if there is such a caller already. */
export async function addCaller(
  database: Database,
  name: string,
  mayOverride: boolean,
): Promise<string | undefined> {
  if (!CALLER_NAME.test(name)) {
    throw new BotsealError("bad-argument", `${JSON.stringify(name)} cannot be a caller's name.`, {
      hint: `Use up to 64 ASCII letters, digits, dots, hyphens and underscores, and begin with a letter or a digit. "${RESERVED_NAME}" is reserved.`,
    });
  }
  const password = newPassword();
  const row = { name, password_hash: hashPassword(password), may_override: mayOverride ? 1 : 0 } as const;
  const { numInsertedOrUpdatedRows } = await database.write(async ({ db, engine }) => {
    await bumpRulesRevision(db);
    return db
      .insertInto("botseal_callers")
      .values({ key: callerKey(name), ...row, time: engine.now })
      .onConflict((conflict) =>
        conflict
          .column("key")
          .doUpdateSet({ ...row, time: engine.now })
          .where("botseal_callers.password_hash", "is", null),
      )
      .executeTakeFirstOrThrow();
  });
  return numInsertedOrUpdatedRows ? password : undefined;
}

/** Returns the name as it was registered, or undefined if there is no such caller. */
export async function removeCaller(database: Database, name: string): Promise<string | undefined> {
  const removed = await database.write(async ({ db, engine }) => {
    await bumpRulesRevision(db);
    return db
      .updateTable("botseal_callers")
      .set({ password_hash: null, may_override: 0, time: engine.now })
      .where("key", "=", callerKey(name))
      .where("password_hash", "is not", null)
      .returning("name")
      .executeTakeFirst();
  });
  return removed?.name;
}
