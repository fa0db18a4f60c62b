import { beforeAll, expect, it } from "vitest";
import { parseBotFile } from "../../lib/bot/file/parse.ts";
import { writeBatch } from "../../lib/database/batch.ts";
import { exportDatabase } from "../../lib/database/export.ts";
import { applyExport } from "../../lib/database/import.ts";
import { prune } from "../../lib/database/prune.ts";
import { countRows } from "../../lib/database/row-counts.ts";
import { createDatabaseStore } from "../../lib/database/store.ts";
import { botFile } from "../support/bots.ts";
import { fleet, sumsOfRecord, totalsOf } from "../support/fleet.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { seededRandom } from "../support/random.ts";

const DAY = 86_400_000;
const outcome = (status, bytes) => ({
  status,
  bytes,
  duration: 5,
  complete: true,
  failure: null,
  address: null,
});
const request = (host, callerId) => ({
  ...{ kind: "sent", method: "GET", override: false, callerId },
  url: new URL(`https://${host}/`),
});

async function linesOf(database) {
  const lines = [];
  for await (const page of exportDatabase(database, true)) lines.push(...page);
  return lines;
}

function importLines(database, lines) {
  async function* requests() {
    yield lines.filter(({ type }) => type === "request");
  }
  return applyExport({ settings: [], requests }, database.write);
}

describeDatabases("the daily totals on %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  }, 120_000);

  it("equal the record while several workers write, change and delete, and an import runs", async () => {
    const [bot, random] = [await fleet(postgres), seededRandom(22)];
    const hosts = Array.from({ length: 12 }, (_, index) => `site${index}.test`);
    const stores = [1, 2, 3, 4].map(() =>
      createDatabaseStore(bot.open(), parseBotFile(botFile(), "bot.json")),
    );
    let kept = 0;

    async function crawl(store) {
      for (let step = 0; step < 40; step++) {
        const record = await store.record(request(random.pick(hosts), random.pick([undefined, "a", "b"])));
        if (random.chance(0.5)) record.setStatus(200, null);
        if (random.chance(0.1)) {
          record.delete();
          continue;
        }
        kept++;
        while (random.chance(0.6)) record.update(outcome(random.pick([200, 404, null]), random.below(1000)));
      }
    }
    async function importAlong() {
      const database = bot.open();
      for (let round = 0; round < 20; round++) {
        const common = {
          type: "request",
          time: new Date().toISOString(),
          kind: "sent",
          method: "GET",
          status: 200,
        };
        const rest = {
          bytes: 1,
          ended: null,
          complete: false,
          failure: null,
          callerId: null,
          override: false,
        };
        await importLines(
          database,
          hosts.map((host) => ({ ...common, ...rest, host, url: `${host}/${round}` })),
        );
        kept += hosts.length;
      }
    }
    await Promise.all([
      importAlong(),
      ...stores.flatMap((store) => [crawl(store), crawl(store), crawl(store)]),
    ]);
    await Promise.all(stores.map((store) => store.close()));

    const totals = await totalsOf(bot.open());
    expect(totals).toEqual(await sumsOfRecord(bot.open()));
    expect(totals.reduce((sum, { requests }) => sum + requests, 0)).toBe(kept);
    // A deadlock is retried, so only the server's own count shows one.
    if (postgres)
      expect(await postgres.query("select sum(deadlocks) from pg_stat_database")).toEqual([{ sum: "0" }]);
  });

  it("count a batch once when it is written again", async () => {
    const database = (await fleet(postgres)).open();
    const write = (...writes) => database.read((session) => writeBatch("test", session, writes));
    const { results } = await write(
      ...["a", "b"].map((caller) => ({ kind: "record", request: request("shop.test", caller) })),
    );
    const [first, second] = results.values();
    for (let attempt = 0; attempt < 2; attempt++)
      await write({ kind: "outcome", key: first, outcome: outcome(200, 7) }, { kind: "delete", key: second });
    expect(await totalsOf(database)).toMatchObject([{ caller: "a", status: 200, requests: 1, bytes: 7 }]);
  });

  it("are exported, made again by an import, and pruned with the record", async () => {
    const [database, other] = [(await fleet(postgres)).open(), (await fleet(postgres)).open()];
    const now = Date.now();
    const row = {
      host_key: "test.shop.",
      kind: "sent",
      method: "GET",
      url: "u",
      status: 200,
      bytes: 10,
      override: 0,
    };
    // More totals than one page of an export holds.
    for (const age of [40 * DAY, 30 * DAY + 60_000, 30 * DAY - 600_000, 10 * DAY, 5 * DAY, DAY, 0]) {
      const rows = Array.from({ length: 1000 }, (_, index) => ({
        ...row,
        time: now - age,
        caller: `c${index}`,
      }));
      await database.write(({ db }) => db.insertInto("botseal_requests").values(rows).execute());
    }
    const lines = await linesOf(database);
    const totals = lines.filter(({ type }) => type === "total");
    expect(totals).toHaveLength((await countRows(database)).dailyTotals);
    expect(totals.at(-1)).toEqual({
      ...{ type: "total", host: "shop.test", date: new Date(now).toISOString().slice(0, 10) },
      ...{ callerId: "c999", kind: "sent", status: 200, failure: null, requests: 1, bytes: 10 },
    });
    for (let time = 0; time < 2; time++) await importLines(other, lines);
    expect(await totalsOf(other)).toEqual(await totalsOf(database));

    await prune(database, 30);
    expect(await totalsOf(database)).toHaveLength(5000);
    expect(await totalsOf(database)).toEqual(await sumsOfRecord(database));
  });
});
