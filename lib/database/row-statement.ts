import type { CompiledQuery, RawBuilder } from "kysely";
import type { Engine, Session } from "./connection.ts";

type SqlValue = string | number | Buffer | null;

/**
 * A statement over a list of rows, compiled once for each number of rows. Building it for every request would cost more
 * than running it. `build` must add no parameters besides `values`.
 */
export function rowStatement(
  build: (session: Session, values: RawBuilder<unknown>) => RawBuilder<unknown>,
): (session: Session, rows: SqlValue[][]) => CompiledQuery {
  const compiled = new WeakMap<Engine, CompiledQuery[]>();

  function compile(session: Session, rows: SqlValue[][]): CompiledQuery {
    const { db, sql } = session;
    return build(session, sql.join(rows.map((row) => sql`(${sql.join(row)})`))).compile(db);
  }

  return (session, rows) => {
    const byRowCount = compiled.get(session.engine) ?? [];
    compiled.set(session.engine, byRowCount);
    byRowCount[rows.length] ??= compile(session, rows);
    return { ...byRowCount[rows.length]!, parameters: ([] as SqlValue[]).concat(...rows) };
  };
}
