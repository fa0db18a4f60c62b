import { setImmediate as nextTurn } from "node:timers/promises";
import { beforeAll, expect, it } from "vitest";
import { formatDuration } from "../../lib/locales/format.ts";
import { parseRuleChange } from "../../lib/my-site/effective-rules.ts";
import { fleet } from "../support/fleet.ts";
import { insertRequests, ownedSite } from "../support/my-site.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";

const DAY = 86_400_000;
const SHOP = { host: "shop.test", scope: "domain" };

async function allOf(pages) {
  const items = [];
  for await (const page of pages) items.push(...page);
  return items;
}

describeDatabases("an owner's part of %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  }, 120_000);

  it("has totals that equal its requests, across many hosts and on the day that is expiring", async () => {
    const [operator, now] = [await fleet(postgres), Date.now()];
    const kept = Array.from({ length: 250 }, (_, index) => ({
      url: `https://h${index}.shop.test/`,
      time: now - index * 1000,
    }));
    kept.push({ url: "https://shop.test/", time: now - 30 * DAY + 600_000 });
    const expired = { url: "https://shop.test/", time: now - 30 * DAY - 1000, status: 410 };
    await insertRequests(operator.open(), [...kept, expired, { url: "https://shop.test-other.test/" }]);
    const { record } = await ownedSite(operator, SHOP);
    const { days, statuses, requests } = await record.activity();
    expect(statuses).toEqual([{ kind: "sent", status: 200, requests: 251 }]);
    expect(days.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(251_000);
    expect(requests.map(({ url }) => url)).toEqual(kept.slice(0, 50).map(({ url }) => url));
    expect(await allOf(record.requests())).toHaveLength(251);
  });

  it("is read one query at a time, and no further once the reader has gone", async () => {
    const [operator, gone] = [await fleet(postgres), new AbortController()];
    const database = operator.open();
    await insertRequests(database, [{ url: "https://shop.test/" }]);
    let queries = 0;
    const counting = { ...database, read: (work) => (queries++, database.read(work)) };
    const { record } = await ownedSite(operator, SHOP, { database: counting, signal: gone.signal });
    const readers = Promise.allSettled(Array.from({ length: 110 }, () => record.activity()));
    for (let turn = 0; turn < 5; turn++) await nextTurn();
    gone.abort();
    expect(new Set((await readers).map(({ reason }) => reason))).toEqual(new Set([gone.signal.reason]));
    expect(queries).toBeGreaterThan(0);
    expect(queries).toBeLessThanOrEqual(5);
  });

  it("has only the copies of robots.txt that a crawler would use", async () => {
    const operator = await fleet(postgres);
    const copy = (origin, age, token = "TestBot") => ({
      ...{ origin, token, host_key: "test.shop.", status: 200 },
      ...{ body: Buffer.from(""), time: Date.now() - age },
    });
    const copies = [
      copy("https://shop.test", 1000),
      copy("http://shop.test", 3 * DAY),
      copy("http://shop.test:81", 0, null),
    ];
    await operator.open().write(({ db }) => db.insertInto("botseal_robots").values(copies).execute());
    const { record } = await ownedSite(operator, SHOP);
    expect(await record.robotsCopies()).toMatchObject({
      total: 1,
      copies: [{ origin: "https://shop.test" }],
    });
  });

  it("can only be restricted further while its proof cannot be checked", async () => {
    const operator = await fleet(postgres);
    await (await ownedSite(operator, SHOP)).change({ secondsBetweenRequests: 10 });
    const site = await ownedSite(operator, SHOP, {
      access: { owned: SHOP, unconfirmed: { mayRead: false } },
    });
    for (const change of [
      { excluded: false },
      { secondsBetweenRequests: null },
      { secondsBetweenRequests: 0 },
      { excluded: true, secondsBetweenRequests: 9 },
    ])
      expect(await site.change(change)).toBe(false);
    expect(await site.dropRobotsCopies()).toBe(false);
    expect(await site.effectiveRules()).toMatchObject({ excluded: false, secondsBetweenRequests: 10 });
    expect(await site.change({ excluded: true, secondsBetweenRequests: 20 })).toBe(true);
    expect(await site.effectiveRules()).toMatchObject({ excluded: true, secondsBetweenRequests: 20 });
    expect(site.record).toBeUndefined();
  });
});

it("refuses a delay that is too short to matter, and shows a stored one as it is", () => {
  expect(parseRuleChange({ secondsBetweenRequests: 0.0001 })).toBeUndefined();
  expect(formatDuration(0.0001, "en")).toBe("0.0001 seconds");
  expect([90, 120].map((seconds) => formatDuration(seconds, "zh-Hans"))).toEqual(["90 秒", "2 分钟"]);
});
