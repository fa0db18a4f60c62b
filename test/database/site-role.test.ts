// @module-tag postgres
// @module-tag build
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { openDatabase } from "../../lib/database/database.ts";
import { createProofStore } from "../../lib/my-site/server/queries.ts";
import { TEST_BOT } from "../support/bots.ts";
import { fleet } from "../support/fleet.ts";
import { insertRequests, logLine, ownedSite } from "../support/my-site.ts";
import { startPostgres } from "../support/postgres.ts";

const ROLE = 'Site "one"';
let postgres;

beforeAll(async () => {
  postgres = await startPostgres();
  await postgres.query('create role "Site ""one""" login; create role crawler login');
}, 120_000);

const as = (role, url) => url.replace("//bot:", `//${encodeURIComponent(role)}:`);

async function grantedFleet() {
  const operator = await fleet(postgres);
  await operator.command(["exclude", "add", "shop.test", "--note", "a lawyer wrote"]);
  await postgres.query(
    'grant all on all tables in schema public to "Site ""one""", crawler',
    operator.location,
  );
  for (let times = 0; times < 2; times++)
    expect(await operator.command(["database", "grant-site", ROLE])).toMatchObject({ status: 0 });
  return operator;
}

it("lets the site do all that an owner can ask for", async () => {
  const operator = await grantedFleet();
  const time = Date.now();
  await insertRequests(operator.open(), [{ url: "https://inn.test/a", time, bytes: 6, caller: "acme" }]);
  const database = openDatabase(as(ROLE, operator.location), TEST_BOT);
  onTestFinished(database.close);

  const proofs = createProofStore(database);
  for (const scope of ["host", "domain"]) await proofs.set("proof", { scope, time });
  expect(await proofs.get("proof")).toEqual({ scope: "domain", time });
  await proofs.delete("proof");

  const site = await ownedSite(operator, { host: "inn.test", scope: "domain" }, { database });
  expect((await site.record.activity()).requests).toHaveLength(1);
  expect((await site.record.requests().next()).value).toHaveLength(1);
  expect(JSON.stringify(await site.record.matchLog(logLine(time, "/a")))).toContain("https://inn.test/a");
  expect(await site.record.robotsCopies()).toEqual({ copies: [], total: 0 });
  expect(await site.dropRobotsCopies()).toBe(true);
  const { revision } = await database.metadata();
  for (const seconds of [5, 9]) await site.change({ excluded: true, secondsBetweenRequests: seconds });
  expect(await site.effectiveRules()).toMatchObject({ excluded: true, secondsBetweenRequests: 9 });
  expect((await database.metadata()).revision).not.toBe(revision);
  await site.change({ excluded: false, secondsBetweenRequests: null });
  expect(await site.effectiveRules()).toMatchObject({ excluded: false, rules: [] });
});

it("takes away all else, and leaves other roles as they were", async () => {
  const operator = await grantedFleet();
  const site = (text) => postgres.query(text, as(ROLE, operator.location));
  const tables = await postgres.query(
    "select tablename from pg_tables where schemaname = 'public'",
    operator.location,
  );
  const readable = ["identity", "facts", "delays", "proofs", "robots", "gaps"].map(
    (name) => `botseal_${name}`,
  );
  for (const text of [
    ...tables.flatMap(({ tablename }) => (readable.includes(tablename) ? [] : `select * from ${tablename}`)),
    ...tables.map(({ tablename }) => `truncate ${tablename}`),
    "select note from botseal_exclusions",
    "select caller from botseal_requests",
    "select caller from botseal_totals",
    "delete from botseal_requests",
    "update botseal_exclusions set source = 'owner'",
    "update botseal_robots set status = 404",
    "update botseal_identity set token = 'Other'",
    "insert into botseal_exclusions values ('a.test', 'host', '/', 'operator', null, 0)",
  ])
    await expect(site(text), text).rejects.toMatchObject({ code: "42501" });
  expect(await site("delete from botseal_exclusions returning host")).toEqual([]);
  expect(await site("update botseal_facts set value = 99 returning name")).toEqual([{ name: "revision" }]);
  expect(
    await postgres.query("delete from botseal_exclusions returning note", as("crawler", operator.location)),
  ).toEqual([{ note: "a lawyer wrote" }]);
});

it("refuses what it cannot do, and says why", async () => {
  const operator = await grantedFleet();
  const asCrawler = { env: { ...operator.env, BOTSEAL_DATABASE_URL: as("crawler", operator.location) } };
  for (const [result, words] of [
    [await operator.command("database grant-site nobody"), "has no role"],
    [await operator.command("database grant-site bot"), "cannot be limited"],
    [await operator.command(["database", "grant-site", ROLE], asCrawler), "Only the tables' owner"],
    [await (await fleet()).command("database grant-site site"), "SQLite"],
  ])
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
