import type { Session } from "./connection.ts";
import type { ExportLineOf } from "./export-format.ts";
import { inPages, KEYS } from "./pages.ts";
import { lockRefusals } from "./refusals.ts";
import { hostKey, type Tables } from "./schema.ts";
import { dayOf } from "./totals.ts";

const ROWS_PER_INSERT = 1000;

type Row = Tables["botseal_refusals"] & Partial<Tables["botseal_refused_urls"]>;

/** A count only grows during its day, so of the database's and the export's the larger is kept. */
export async function importRefusals(
  session: Session,
  lines: ExportLineOf<"refusals" | "refused-url">[],
): Promise<void> {
  const { db, sql } = session;
  await lockRefusals(session);
  const rows = lines.map(toRow).sort((one, other) => one.refusals - other.refusals);
  for (const table of ["botseal_refusals", "botseal_refused_urls"] as const) {
    const hasUrls = table === "botseal_refused_urls";
    const ofTable = rows.filter((row) => "url" in row === hasUrls);
    // PostgreSQL refuses to change a row twice in one statement, which a file with two exports would cause.
    const largest = new Map(
      ofTable.map((row) => [JSON.stringify(KEYS[table].map((part) => row[part])), row]),
    );
    for (const page of inPages([...largest.values()], ROWS_PER_INSERT)) {
      await db
        .insertInto(table)
        .values(page)
        .onConflict((conflict) =>
          conflict
            .columns(KEYS[table])
            .doUpdateSet({ refusals: sql`excluded.refusals`, ...(hasUrls && { time: sql`excluded.time` }) })
            .where(sql<boolean>`excluded.refusals > ${sql.table(table)}.refusals`),
        )
        .execute();
    }
  }
}

function toRow(line: ExportLineOf<"refusals" | "refused-url">): Row {
  const { host, callerId, code, count } = line;
  const time = Date.parse(line.type === "refusals" ? line.date : line.time);
  const row = {
    host_key: host ? hostKey(host) : "",
    caller: callerId ?? "",
    code,
    day: dayOf(time),
    refusals: count,
  };
  return line.type === "refusals" ? row : { ...row, url: line.url, time };
}
