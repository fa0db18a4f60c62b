// The periods whose requests may have been lost with an earlier database.
import type { RecordGap } from "../tools/crawl-report/types.ts";
import type { Session } from "./connection.ts";
import type { Database } from "./database.ts";
import type { ExportLine } from "./export-format.ts";
import type { Period } from "./history.ts";

/** `restore` and `move` fill a new database. After a `move`, nothing was sent since the export. */
export type ImportMode = "add" | "restore" | "move";

/** Those that touch the period, oldest first. */
export async function readGaps(
  database: Pick<Database, "read">,
  { from, to }: Period = { from: 0, to: Number.MAX_SAFE_INTEGER },
): Promise<RecordGap[]> {
  const rows = await database.read(({ db }) =>
    db
      .selectFrom("botseal_gaps")
      .selectAll()
      .whereRef("began", "<", "ended")
      .where("ended", ">=", from)
      .where("began", "<=", to)
      .orderBy("ended")
      .execute(),
  );
  return rows.map(({ began, ended }) => ({
    from: began === 0 ? null : new Date(began).toISOString(),
    to: new Date(ended).toISOString(),
  }));
}

/**
 * Keeps an export's own gaps, and adds the one between its record and this database's. An export that is older than
 * the database restores it, even if it is imported later. A gap only ever shrinks, as more of the record is found.
 */
export async function addGaps({ db }: Session, lines: ExportLine[], mode: ImportMode): Promise<void> {
  const { created } = await db.selectFrom("botseal_identity").select("created").executeTakeFirstOrThrow();
  const gaps = lines.flatMap((line) => {
    if (line.type === "gap")
      return { began: line.from ? Date.parse(line.from) : 0, ended: Date.parse(line.to) };
    if (line.type !== "start") return [];
    const time = line.time ? Date.parse(line.time) : undefined;
    if (mode === "move" && line.record) return [];
    if (mode === "add" && (time ?? Infinity) >= created) return [];
    return { began: line.record ? (time ?? 0) : 0, ended: created };
  });
  for (const gap of gaps) {
    await db
      .insertInto("botseal_gaps")
      .values(gap)
      .onConflict((conflict) =>
        conflict
          .column("ended")
          .doUpdateSet({ began: gap.began })
          .where("botseal_gaps.began", "<", gap.began),
      )
      .execute();
  }
}
