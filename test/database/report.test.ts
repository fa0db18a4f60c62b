import { beforeAll, expect, it } from "vitest";
import { parseBotFile } from "../../lib/bot/file/parse.ts";
import { prune } from "../../lib/database/prune.ts";
import { addRefusals, MAX_COUNTS_PER_DAY, MAX_URLS_PER_DAY } from "../../lib/database/refusals.ts";
import { countUnlistedRefusals } from "../../lib/database/report/lost-pages.ts";
import { createDatabaseStore } from "../../lib/database/store.ts";
import { addExclusion } from "../../lib/exclusions/storage/database.ts";
import { newBotContext } from "../../lib/playwright.ts";
import { attentionCards } from "../../lib/tools/crawl-report/attention.ts";
import { botFile } from "../support/bots.ts";
import {
  dateAgo,
  DAY_MS,
  daysAgo,
  exportLines,
  importLines,
  lostPagesOf,
  reportOf,
  requestLine,
} from "../support/crawl-report.ts";
import { website } from "../support/crawl.ts";
import { fleet, historyOf } from "../support/fleet.ts";
import { ownedSite } from "../support/my-site.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { eventually } from "../support/processes.ts";
import { serveEgress } from "../support/proxies.ts";
import { seededRandom } from "../support/random.ts";
import { openBrowser } from "../support/site.ts";

const DOMAINS = {
  "shop.test": "shop.test",
  "www.shop.test": "shop.test",
  "a.b.shop.test": "shop.test",
  "shop.test-two.test": "test-two.test",
  "github.io": "github.io",
  "ann.github.io": "ann.github.io",
  "192.0.2.1": "192.0.2.1",
};
const CALLERS = [null, "acme", "__proto__"];

const openStore = (bot) => createDatabaseStore(bot.open(), parseBotFile(botFile(), "bot.json"));
const countRows = async (database, table) =>
  (await database.read(({ db, sql }) => sql`select count(*) as size from ${sql.table(table)}`.execute(db)))
    .rows[0].size;

function countBy(items, keyOf) {
  const counts = new Map();
  for (const item of items) if (keyOf(item)) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return Object.fromEntries(counts);
}

function figuresOf(requests) {
  const minutes = countBy(requests, ({ host, time }) => `${DOMAINS[host]} ${time.slice(0, 16)}`);
  return {
    requests: requests.length,
    bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0),
    statuses: countBy(requests, ({ status }) => status),
    failures: countBy(requests, ({ failure }) => failure),
    refusals: {},
    peakPerMinute: Math.max(...Object.values(minutes)),
  };
}

/** Compares every kind of report with what is counted here, request by request. */
async function expectReportsToEqualRecord(database) {
  const record = (await exportLines(database)).filter(({ type }) => type === "request");
  for (const filter of [
    {},
    { caller: "acme" },
    { from: daysAgo(2), to: daysAgo(1) - 1 },
    { domain: "shop.test" },
    { domain: "github.io", caller: "acme" },
  ]) {
    const { caller, domain, from = daysAgo(29), to = Infinity } = filter;
    const requests = record.filter(
      ({ callerId, host, time }) =>
        (!caller || callerId === caller) &&
        (!domain || DOMAINS[host] === domain) &&
        Date.parse(time) >= from &&
        Date.parse(time) <= to,
    );
    const report = await reportOf(database, filter);
    expect(report.domains.map((row) => row.domain).sort()).toEqual(
      [...new Set(requests.map(({ host }) => DOMAINS[host]))].sort(),
    );
    for (const { domain: name, ...figures } of report.domains)
      expect(figures).toEqual(figuresOf(requests.filter(({ host }) => DOMAINS[host] === name)));
    for (const { callerId, ...figures } of report.callers) {
      const expected = figuresOf(requests.filter((request) => request.callerId === callerId));
      expect(figures).toEqual(callerId ? expected : { ...expected, peakPerMinute: null });
    }
    const sizes = report.domains.map((row) => row.requests);
    expect(sizes).toEqual(sizes.toSorted((one, other) => other - one));
    const byDay = report.days.map((day) => [day.date, day.answered + day.blocked + day.failed + day.unknown]);
    expect(Object.fromEntries(byDay.filter(([, count]) => count))).toEqual(
      countBy(requests, ({ time }) => time.slice(0, 10)),
    );
  }
}

describeDatabases("the report on %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  }, 120_000);

  it("equals the record after imports out of order, several workers, deletions and pruning", async () => {
    const [bot, random] = [await fleet(postgres), seededRandom(24)];
    const database = bot.open();
    const randomLines = (count, days) =>
      Array.from({ length: count }, (_, index) =>
        requestLine(
          `https://${random.pick(Object.keys(DOMAINS))}/${index}`,
          daysAgo(random.pick(days)) + random.pick([0, DAY_MS - 240_000]) + random.below(240_000),
          {
            callerId: random.pick(CALLERS),
            ...random.pick([
              {},
              { status: 403 },
              { status: null, failure: "timeout" },
              { failure: "aborted" },
            ]),
          },
        ),
      );
    await importLines(database, randomLines(1200, [1, 2, 29, 30, 31]));
    await importLines(database, randomLines(300, [1, 2]));
    await expectReportsToEqualRecord(database);

    const stores = [1, 2, 3].map(() => openStore(bot));
    async function crawl(store, deletes) {
      for (let step = 0; step < 30; step++) {
        const url = new URL(`https://${random.pick(Object.keys(DOMAINS))}/`);
        const callerId = random.pick(CALLERS) ?? undefined;
        const record = await store.record({ kind: "sent", method: "GET", url, callerId, override: false });
        if (deletes && random.chance(0.2)) record.delete();
        else
          record.update({ status: 200, bytes: 3, duration: 1, complete: true, failure: null, address: null });
      }
      await store.changePace(["flush"], () => {});
    }
    for (const deletes of [false, true]) {
      await Promise.all(stores.flatMap((store) => [crawl(store, deletes), crawl(store, deletes)]));
      await expectReportsToEqualRecord(database);
    }
    await Promise.all(stores.map((store) => store.close()));

    await database.write(({ db }) => db.deleteFrom("botseal_requests").where("url", "like", "%7").execute());
    await expectReportsToEqualRecord(database);
    await prune(database, 30);
    await expectReportsToEqualRecord(database);
    const peaks = await database.read(({ db }) => db.selectFrom("botseal_peaks").selectAll().execute());
    const ages = (rows) =>
      [...new Set(rows.map(({ day }) => daysAgo(0) / DAY_MS - day))].sort((one, other) => one - other);
    expect(ages(peaks)).toEqual([0, 1, 2, 29, 30]);
    expect(ages(peaks.filter(({ peak }) => peak === null))).toEqual([0, 30]);
  }, 60_000);

  it("sums several workers' refusals, and keeps them through two imports until they expire", async () => {
    const [bot, copy] = [await fleet(postgres), (await fleet(postgres)).open()];
    const [database, stores] = [bot.open(), [openStore(bot), openStore(bot)]];
    for (const round of [1, 2]) {
      for (const store of stores) {
        store.countRefusal({
          url: new URL("https://www.shop.test/a?secret"),
          callerId: "acme",
          code: "excluded",
        });
        store.countRefusal({ url: new URL(`https://shop.test/${round}`), callerId: "\0", code: "gave-up" });
      }
      await eventually(async () =>
        expect((await reportOf(database)).totals.refusals.excluded).toBe(2 * round),
      );
    }
    await Promise.all(stores.map((store) => store.close()));

    const report = await reportOf(database);
    expect(report.domains).toMatchObject([
      { domain: "shop.test", requests: 0, refusals: { excluded: 4, "gave-up": 4 } },
    ]);
    expect((await reportOf(database, { caller: "acme" })).totals.refusals).toEqual({ excluded: 4 });
    expect(await lostPagesOf(database, { caller: "acme" })).toMatchObject([
      { url: "https://www.shop.test/a", reason: "excluded", count: 4, fetchedAt: null },
    ]);
    const site = await ownedSite(bot, { host: "shop.test", scope: "domain" });
    expect(await site.record.activity()).toMatchObject({ days: [], statuses: [], requests: [] });

    const lines = await exportLines(database);
    const earlier = lines.map((line) => ({ ...line, count: 1 }));
    for (const file of [earlier, [...lines, ...lines], lines, earlier]) await importLines(copy, file);
    expect(await exportLines(copy)).toEqual(lines);
    await importLines(copy, [
      { type: "refusals", host: "old.test", callerId: null, code: "excluded", count: 1, date: dateAgo(30) },
      { ...lines.at(-1), time: `${dateAgo(30)}T00:00:00Z` },
      { type: "lift", host: "old.test", scope: "host", rule: "delay", time: `${dateAgo(31)}T00:00:00Z` },
    ]);
    await prune(copy, 30);
    expect(await exportLines(copy)).toEqual(lines);
  });

  it("stores only so much of a flood of refusals, and still counts them all", async () => {
    const database = (await fleet(postgres)).open();
    const add = (counts, urls) => database.write((session) => addRefusals(session, counts, urls));
    const refusal = (host, code = "excluded") => ({
      host_key: `test.${host}.`,
      caller: "",
      code,
      refusals: 1,
    });
    const times = (length, make) => Array.from({ length }, (_, index) => make(index));
    const onOneHost = times(1200, (index) => ({ ...refusal("one"), url: `https://one.test/${index}` }));
    await add([{ ...refusal("one"), refusals: 1200 }], onOneHost);
    expect(await countRows(database, "botseal_refused_urls")).toBe(1000);
    const today = daysAgo(0) / DAY_MS;
    expect(await countUnlistedRefusals(database, { first: today, last: today })).toBe(200);

    const flood = times(MAX_COUNTS_PER_DAY + 99, (index) => refusal(`flood.h${index}`));
    await add(
      flood,
      flood.slice(0, MAX_URLS_PER_DAY).map((count) => ({ ...count, url: "https://flood.test/" })),
    );
    await add(
      [refusal("one"), refusal("late")],
      [{ ...refusal("late", "gave-up"), url: "https://late.test/" }],
    );
    expect(await countRows(database, "botseal_refusals")).toBe(MAX_COUNTS_PER_DAY + 1);
    expect(await countRows(database, "botseal_refused_urls")).toBe(MAX_URLS_PER_DAY + 1);
    const { totals, domains, notes } = await reportOf(database);
    expect(totals.refusals).toEqual({ excluded: 1202 + flood.length });
    expect(domains.map(({ refusals }) => refusals.excluded)).toEqual([MAX_COUNTS_PER_DAY - 1, 1201]);
    expect(notes).toEqual([expect.stringContaining("101 refusals")]);
  }, 60_000);

  it("lists the lost pages, and tells which were fetched later for the same caller", async () => {
    const database = (await fleet(postgres)).open();
    const at = (second, path, fields) =>
      requestLine(`https://shop.test/${path}`, daysAgo(2) + second * 1000, { callerId: "acme", ...fields });
    await importLines(database, [
      at(0, "robots.txt", { status: 503, callerId: null }),
      at(1, "missing", { status: 404 }),
      at(2, "blocked"),
      at(3, "blocked", { status: 403 }),
      at(4, "blocked", { status: 403 }),
      at(5, "blocked", { callerId: "other" }),
      at(6, "retried", { status: null, failure: "ECONNRESET" }),
      at(7, "retried"),
      at(8, "cut", { failure: "aborted" }),
      at(9, "killed", { status: null }),
      at(10, "signed", { status: null, kind: "signed" }),
      requestLine("https://shop.test/under-way", Date.now(), { status: null }),
    ]);
    const pages = await lostPagesOf(database);
    expect(
      pages.map(({ url, reason, count, fetchedAt }) => [url.slice(18), reason, count, fetchedAt]),
    ).toEqual([
      ["blocked", "403", 2, null],
      ["retried", "ECONNRESET", 1, `${dateAgo(2)}T00:00:07.000Z`],
      ["cut", "aborted", 1, null],
      ["killed", "no-answer", 1, null],
    ]);
    expect((await reportOf(database, { domain: "shop.test" })).detail.lostPageCount).toBe(3);
  });

  it("goes by a site's latest answers, and names only the callers that were turned away", async () => {
    const database = (await fleet(postgres)).open();
    let tick = 0;
    const run = (host, age, length, status, callerId) =>
      Array.from({ length }, () =>
        requestLine(`https://${host}/${++tick}`, daysAgo(age) + tick, { status, callerId }),
      );
    await importLines(database, [
      ...run("fresh.test", 2, 1, 403, "globex"),
      ...run("fresh.test", 2, 9, 200, "globex"),
      {
        type: "refusals",
        host: "fresh.test",
        callerId: "initech",
        code: "robots-disallowed",
        count: 1,
        date: dateAgo(1),
      },
      ...run("fresh.test", 1, 60, 200, "globex"),
      ...run("www.fresh.test", 1, 10, 403, "acme"),
      requestLine("https://fresh.test/robots.txt", daysAgo(1) + 9000),
      ...run("recovered.test", 1, 20, 403, "acme"),
      ...run("recovered.test", 1, 13, 200, "acme"),
      ...run("blip.test", 1, 6, 403, "acme"),
      ...run("blip.test", 1, 60, 200, "acme"),
      ...run("mending.test", 1, 8, 403, "acme"),
      ...run("mending.test", 1, 2, 200, "globex"),
    ]);
    expect((await reportOf(database)).attention.sites).toMatchObject([
      { domain: "fresh.test", count: 10, callerIds: ["acme"], servedLast: false },
      { domain: "mending.test", count: 8, callerIds: ["acme"], servedLast: true },
    ]);
    const advice = async (domain) => JSON.stringify(attentionCards(await reportOf(database, { domain })));
    expect(await advice("fresh.test")).toMatch(/stop crawling/i);
    expect(await advice("mending.test")).not.toMatch(/stop crawling/i);
  });

  it("names the sites that need attention until they recover or are excluded, and owners' changes", async () => {
    const bot = await fleet(postgres);
    const database = bot.open();
    const day = (host, age, ...statuses) =>
      statuses.map((status, index) =>
        requestLine(`https://${host}/${index}`, daysAgo(age) + index, { status }),
      );
    const GOOD = [200, 200, 200, 404];
    const refused = (host, code) => ({
      type: "refusals",
      host,
      callerId: null,
      code,
      count: 9,
      date: dateAgo(1),
    });
    await importLines(database, [
      ...["began", "recovered", "fails", "robots", "handled"].flatMap((name) =>
        day(`${name}.test`, 5, ...GOOD),
      ),
      ...["began", "recovered", "always", "handled"].flatMap((name) =>
        day(`${name}.test`, 3, 200, 403, 403, 429),
      ),
      ...day("www.began.test", 2, 200, 403),
      ...day("began.test", 1, 200),
      ...day("recovered.test", 1, ...GOOD),
      ...day("fails.test", 1, 503),
      ...day("robots.test", 1, 200),
      ...day("noisy.test", 1, ...GOOD, ...GOOD, ...GOOD, 403, 403, 403, 500),
      refused("fails.test", "robots-unavailable"),
      refused("robots.test", "robots-disallowed"),
      refused("noisy.test", "robots-disallowed"),
    ]);
    await addExclusion(database, { host: "handled.test", scope: "domain", path: "/" }, "operator");
    const owner = await ownedSite(bot, { host: "inn.test", scope: "domain" });
    for (const excluded of [true, false, true, false]) await owner.change({ excluded });
    await owner.change({ secondsBetweenRequests: 5 });

    const { sites, ownerChanges } = (await reportOf(database)).attention;
    const [served, yesterday] = [dateAgo(5), dateAgo(1)];
    expect(sites).toMatchObject([
      { kind: "fails", domain: "fails.test", since: yesterday, lastServed: served, count: 10, of: 10 },
      { kind: "disallows", domain: "robots.test", since: yesterday, lastServed: served, count: 9 },
      {
        kind: "blocks",
        domain: "began.test",
        since: dateAgo(3),
        until: dateAgo(2),
        lastServed: served,
        count: 4,
        of: 6,
      },
      { kind: "blocks", domain: "always.test", lastServed: null },
    ]);
    expect(ownerChanges.map(({ event, host }) => `${event} ${host}`).sort()).toEqual([
      "delay-set inn.test",
      "exclusion-lifted inn.test",
    ]);
    for (const filter of [{ to: daysAgo(0) - 1 }, { domain: "began.test" }])
      expect((await reportOf(database, filter)).attention.ownerChanges).toEqual([]);
  });
});

it("writes the refusals of an outage once the database is back", async () => {
  const bot = await fleet();
  const database = bot.open();
  let failures = 0;
  const flaky = {
    ...database,
    write: (work) => (failures++ === 0 ? Promise.reject(new Error("down")) : database.write(work)),
  };
  const store = createDatabaseStore(flaky, parseBotFile(botFile(), "bot.json"));

  store.countRefusal({ url: new URL("https://shop.test/a"), callerId: "acme", code: "database-unavailable" });
  await eventually(async () =>
    expect(await lostPagesOf(database)).toMatchObject([{ reason: "database-unavailable", count: 1 }]),
  );
  expect(failures).toBe(2);
});

it("records the site's address over TLS and for a POST, and never an outbound proxy's", async () => {
  const [operator, site, egress] = [await fleet(), await website({}, { tls: true }), await serveEgress()];
  const [direct, tunnelled] = [await operator.crawler(), await operator.crawler({ proxy: egress.url })];
  await (await direct.bot.fetch(site.origin, { method: "POST", body: "a" })).text();
  await (await tunnelled.bot.fetch(`https://localhost:${site.port}/`)).text();
  await Promise.all([direct.close(), tunnelled.close()]);
  const addresses = async (host) => (await historyOf(operator.open(), host)).map(({ address }) => address);
  expect(await addresses("127.0.0.1")).toEqual(["127.0.0.1", "127.0.0.1"]);
  expect(await addresses("localhost")).toEqual([null, null]);
});

it("counts what a browser context refuses", { tags: ["chromium"], timeout: 90_000 }, async () => {
  const operator = await fleet();
  const site = await website({ "/robots.txt": "User-agent: *\nDisallow: /private" });
  const context = await newBotContext(await openBrowser(), (await operator.crawler()).bot);
  await expect((await context.newPage()).goto(`${site.origin}/private`)).rejects.toThrow();
  await context.close();
  const database = operator.open();
  await eventually(async () =>
    expect(await lostPagesOf(database)).toMatchObject([
      { url: `${site.origin}/private`, reason: "robots-disallowed" },
    ]),
  );
});
