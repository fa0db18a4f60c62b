// Commits a batch of a crawler's writes as one transaction, in one or two round trips.
import { hostname } from "node:os";
import type { CompiledQuery } from "kysely";
import type { NewRecord, RecordedResult, PaceChange } from "../bot/fleet/store.ts";
import { hostOf } from "../protocol/http/host.ts";
import { registeredDomain } from "../protocol/http/registered-domain.ts";
import type { RowSets, Session } from "./connection.ts";
import { checkMetadata, type DatabaseMetadata, metadataQuery, isSameDatabase } from "./metadata.ts";
import { rowStatement } from "./row-statement.ts";
import { hostKey, MAX_KEY_LENGTH, storedCaller } from "./schema.ts";
import { serializePace, parsePace } from "./stored-pace.ts";

const MAX_URL_LENGTH = 8192;
const WORKER = `${hostname()}:${process.pid}`;

/** A database that is restored from a dump reuses ids, so the key includes the time. */
export interface RecordKey {
  id: number;
  time: number;
  domain_key: string;
}

export type Write =
  | { kind: "pace"; keys: string[]; change: PaceChange<unknown> }
  | { kind: "record"; request: NewRecord }
  | { kind: "outcome"; key: RecordKey; outcome: RecordedResult }
  | { kind: "delete"; key: RecordKey };

export interface WrittenBatch {
  /** The result of each pace change, and the key of each new record. */
  results: Map<Write, unknown>;
  metadata: DatabaseMetadata;
}

type WriteOfKind<Kind extends Write["kind"]> = Extract<Write, { kind: Kind }>;
type PaceRow = { key: string; state: string; now: number };

const selectMetadata = rowStatement(metadataQuery);

// This no-op upsert creates, locks and reads each row in one statement that both engines support.
const lockPace = rowStatement(
  ({ sql, engine }, values) => sql`
    insert into botseal_pace (key, state, expires) values ${values}
    on conflict (key) do update set expires = botseal_pace.expires
    returning key, state, ${engine.now} as now`,
);

const savePace = rowStatement(
  ({ sql }, values) => sql`
    insert into botseal_pace (key, state, expires) values ${values}
    on conflict (key) do update set state = excluded.state, expires = excluded.expires`,
);

const insertRecords = rowStatement(
  (session, values) => session.sql`
    insert into botseal_requests (time, host_key, domain_length, kind, method, url, caller, override, key_id, worker)
    select ${session.engine.now}, request.* from (values ${values}) as request where ${isSameDatabase(session)}
    returning id, time, substr(host_key, 1, domain_length) as domain_key`,
);

const saveOutcomes = rowStatement(
  ({ sql }, values) => sql`
    with outcome (id, time, status, bytes, ended, complete, failure, address) as (values ${values})
    update botseal_requests
    set status = cast(outcome.status as integer), bytes = outcome.bytes, ended = cast(outcome.ended as bigint),
      complete = outcome.complete, failure = outcome.failure, address = outcome.address
    from outcome where botseal_requests.id = outcome.id and botseal_requests.time = outcome.time`,
);

const deleteRecords = rowStatement(
  ({ sql }, values) => sql`delete from botseal_requests where (id, time) in (values ${values})`,
);

// The triggers lock a domain's totals, once for each statement. Two batches would deadlock if they did so in opposite
// orders. The lock also puts a domain's requests in the order of their times, as its peak needs.
const lockDomains = rowStatement(
  ({ sql }, values) => sql`
    select pg_advisory_xact_lock(hashtext('botseal totals'), hash)
    from (select distinct hashtext(column1) as hash from (values ${values}) as name order by 1) as sorted`,
);

/** `name` is the database's name in error messages. */
export async function writeBatch(name: string, session: Session, writes: Write[]): Promise<WrittenBatch> {
  const writesOfKind = <Kind extends Write["kind"]>(kind: Kind): WriteOfKind<Kind>[] =>
    writes.filter((write): write is WriteOfKind<Kind> => write.kind === kind);
  const [records, changes] = [writesOfKind("record"), writesOfKind("pace")];
  const locks = domainLocks(session, writes);
  // The last round trip returns the metadata first, and after the locks the keys of any new records.
  const statements = [
    selectMetadata(session, []),
    ...locks,
    ...recordStatements(session, records, writesOfKind("outcome"), writesOfKind("delete")),
  ];
  const metadataFromRows = ([rows]: RowSets): DatabaseMetadata =>
    checkMetadata(name, session, rows![0] as DatabaseMetadata | undefined);
  const results = new Map<Write, unknown>();

  const { db, engine } = session;
  const queriedAt = performance.now();
  const rows = await (changes.length === 0
    ? engine.runTransaction(db, statements)
    : engine.runTransaction(db, [statements[0]!, lockPace(session, rowsToLock(changes))], (first) => {
        metadataFromRows(first);
        return [...statements, applyPaceChanges(session, changes, first[1] as PaceRow[], queriedAt, results)];
      }));

  const metadata = metadataFromRows(rows);
  if (records.length > 0) {
    // Ids are assigned in the order of the values, but the rows may be returned in any order.
    const keys = (rows[1 + locks.length] as RecordKey[]).sort((one, other) => one.id - other.id);
    records.forEach((write, index) => results.set(write, keys[index]));
  }
  return { results, metadata };
}

/** SQLite needs none, since it has one writer at a time. */
function domainLocks(session: Session, writes: Write[]): CompiledQuery[] {
  if (session.engine.name === "sqlite") return [];
  const domains = writes.flatMap((write) => {
    if (write.kind === "pace") return [];
    return [[write.kind === "record" ? domainKey(write.request.url) : write.key.domain_key]];
  });
  return domains.length > 0 ? [lockDomains(session, domains)] : [];
}

const domainKey = (url: URL): string => hostKey(registeredDomain(hostOf(url)));
const truncateKey = (key: string): string => key.slice(0, MAX_KEY_LENGTH);

/** The keys are sorted, so that two workers cannot deadlock. */
function rowsToLock(changes: WriteOfKind<"pace">[]): [string, string, number][] {
  const keys = new Set(changes.flatMap((write) => write.keys.map(truncateKey)));
  return [...keys].sort().map((key) => [key, "{}", 0]);
}

/** Runs the changes, stores their results in `results`, and returns the statement that saves the new states. */
function applyPaceChanges(
  session: Session,
  changes: WriteOfKind<"pace">[],
  rows: PaceRow[],
  queriedAt: number,
  results: Map<Write, unknown>,
): CompiledQuery {
  const now = Math.max(...rows.map((row) => row.now));
  const paces = new Map(rows.map(({ key, state }) => [key, parsePace(state, now, queriedAt)]));
  for (const write of changes)
    results.set(
      write,
      write.change((key) => paces.get(truncateKey(key))!, now),
    );
  return savePace(
    session,
    [...paces].map(([key, pace]) => [key, ...serializePace(pace, now)]),
  );
}

function recordStatements(
  session: Session,
  records: WriteOfKind<"record">[],
  outcomes: WriteOfKind<"outcome">[],
  deletions: WriteOfKind<"delete">[],
): CompiledQuery[] {
  const recordRows = records.map(({ request: { kind, method, url, callerId, override, keyId } }) => [
    hostKey(hostOf(url)),
    domainKey(url).length,
    kind,
    method,
    (url.origin + url.pathname).slice(0, MAX_URL_LENGTH),
    storedCaller(callerId),
    Number(override),
    keyId ?? null,
    WORKER,
  ]);
  const latestOutcomes = [...new Map(outcomes.map(({ key, outcome }) => [key, outcome]))];
  const outcomeRows = latestOutcomes.map(
    ([{ id, time }, { status, bytes, duration, complete, failure, address }]) => [
      id,
      time,
      status,
      bytes,
      duration === null ? null : time + duration,
      Number(complete),
      failure,
      address,
    ],
  );
  const deletedKeys = deletions.map(({ key }) => [key.id, key.time]);
  return [
    ...(recordRows.length > 0 ? [insertRecords(session, recordRows)] : []),
    ...(outcomeRows.length > 0 ? [saveOutcomes(session, outcomeRows)] : []),
    ...(deletedKeys.length > 0 ? [deleteRecords(session, deletedKeys)] : []),
  ];
}
