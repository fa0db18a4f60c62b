// Finds the recorded requests that pasted log lines could be for.
import { DAY_MS } from "../../database/totals.ts";
import type { Candidate, RequestLookup } from "../activity.ts";
import { readOwnedHosts, type RecordReader, REQUEST_COLUMNS } from "./record-reader.ts";

const MAX_LISTED_HOSTS = 500;
const MAX_ROWS_PER_LOOKUP = 10_000;
const MAX_ROWS_PER_PASTE = 100_000;

/**
 * For each lookup, returns the requests whose URL ends with its path, or undefined if there are too many.
 * `unknownEndMs` is how long a request may have lasted if its end is not on record.
 */
export async function findCandidates(
  reader: RecordReader,
  lookups: readonly RequestLookup[],
  unknownEndMs: number,
): Promise<(Candidate[] | undefined)[]> {
  const keys = await listHosts(reader);
  if (keys?.length === 0) return lookups.map(() => []);
  const longestByDay = await readLongestByDay(reader);
  const found = [];
  let rowsLeft = MAX_ROWS_PER_PASTE;
  for (const { path, from, to } of lookups) {
    const reaching = longestByDay.filter(
      ({ day, longest }) => day * DAY_MS <= to && (day + 1) * DAY_MS + longest >= from,
    );
    const earliest = Math.max(
      reader.since,
      from - Math.max(unknownEndMs, ...reaching.map(({ longest }) => longest)),
    );
    const limit = Math.min(MAX_ROWS_PER_LOOKUP, rowsLeft);
    const rows = await reader.read(({ db, sql }) =>
      db
        .selectFrom("botseal_requests")
        .select([...REQUEST_COLUMNS, "ended", "complete"])
        // A list of hosts uses the host index. With very many hosts the time index is faster, and `||` chooses it.
        .where(
          keys
            ? sql<boolean>`host_key in (${sql.join(keys)})`
            : sql<boolean>`host_key || '' between ${reader.keys.first} and ${reader.keys.last}`,
        )
        .where("time", ">=", earliest)
        .where("time", "<=", to)
        .where(sql<boolean>`coalesce(ended, time + ${sql.lit(unknownEndMs)}) >= ${from}`)
        .where(sql<boolean>`substr(url, length(url) - ${path.length - 1}) = ${path}`)
        .limit(limit + 1)
        .execute(),
    );
    rowsLeft = Math.max(0, rowsLeft - rows.length);
    const owned = rows.filter((row) => reader.owns(row.host_key));
    found.push(
      rows.length > limit ? undefined : owned.map((row) => ({ ...row, complete: row.complete === 1 })),
    );
  }
  return found;
}

/** Undefined if there are too many to list. */
async function listHosts(reader: RecordReader): Promise<string[] | undefined> {
  const keys = [];
  for await (const hosts of readOwnedHosts(reader)) {
    keys.push(...hosts.map(({ key }) => key));
    if (keys.length > MAX_LISTED_HOSTS) return undefined;
  }
  return keys;
}

function readLongestByDay({ read, keys }: RecordReader): Promise<{ day: number; longest: number }[]> {
  return read(({ db }) =>
    db
      .selectFrom("botseal_totals")
      .select(({ fn }) => ["day", fn.max("longest").as("longest")])
      .where("host_key", ">=", keys.first)
      .where("host_key", "<=", keys.last)
      .groupBy("day")
      .execute(),
  );
}

/** The time of the oldest request to any site. */
export async function readRecordStart({ read }: RecordReader): Promise<number> {
  const { time } = await read(({ db, sql }) =>
    db
      .selectFrom("botseal_requests")
      .select(sql<number | null>`min(time)`.as("time"))
      .executeTakeFirstOrThrow(),
  );
  return time ?? Infinity;
}
