import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, it } from "vitest";
import { createDatabase, openDatabase } from "../../lib/database/database.ts";
import { addExclusion, listExclusions } from "../../lib/exclusions/storage/database.ts";
import { createSqliteFile, placeholderDatabase } from "../../lib/database/sqlite-file.ts";
import { parseExclusionEntry } from "../../lib/exclusions/entries.ts";
import { readPeaks } from "../../lib/database/peaks.ts";
import { botFile, TEST_BOT } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { website } from "../support/crawl.ts";
import { fleet, historyOf, doneOrErrorCode } from "../support/fleet.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";

const released = (name) => readFileSync(new URL(`../released/0.2.0/${name}`, import.meta.url));
const NO_DATABASE = { withDatabase: false };

describeDatabases("on %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  });

  const rename = (bot, fields) =>
    writeFileSync(bot.env.BOTSEAL_CONFIG, JSON.stringify(botFile({ database: "bot.db", ...fields })));

  async function formatOne() {
    const bot = await fleet(postgres, { recordDays: 3650 }, NO_DATABASE);
    if (postgres) await postgres.query(String(released("postgres-database.sql")), bot.location);
    else writeFileSync(bot.location, released("sqlite-database"));
    return bot;
  }

  it("the report and history say what a record from 0.2.0 lacks", { tags: ["build"] }, async () => {
    const bot = await formatOne();
    const { stdout, stderr } = await bot.command("report shop.localhost");
    expect(stderr).toContain("Botseal 0.2 recorded part of this period");
    expect(stdout.replaceAll("\n", " ")).toContain("to shop.localhost and its subdomains. ");
    expect((await bot.command("history 127.0.0.1")).stderr).toContain("with no addresses");

    const later = await fleet(postgres);
    await later.command("sign https://shop.test/");
    const signed = await later.command("report shop.test");
    expect(signed.stdout.replaceAll("\n", " ")).toContain("That includes 1 that it only signed");
    expect(signed.stderr + (await later.command("history 127.0.0.1")).stderr).not.toContain("0.2");
  });

  it("an upgrade counts the peaks of the record that it finds", async () => {
    const peaks = await readPeaks((await formatOne()).open(), { first: 0, last: 99_999 });
    expect(Object.fromEntries(peaks.domains)).toEqual({ "localhost.shop.": 3, "test.news.": 1 });
    expect(Object.fromEntries(peaks.callers)).toEqual({ "team-7": 1 });
  });

  it("only create makes a database, and only once, however many try", { tags: ["build"] }, async () => {
    const [bot, site] = [await fleet(postgres, {}, NO_DATABASE), await website()];
    for (const words of [
      "history shop.test",
      "exclude add angry.test",
      "database status",
      "database export",
      `fetch ${site.origin} --allow-private`,
      `sign ${site.origin}`,
      "proxy --port 0",
    ]) {
      const { status, stdout, stderr } = await bot.command(words);
      expect([words, status, stdout]).toEqual([words, 2, ""]);
      expect(stderr).toContain("botseal database create --from FILE");
    }
    expect([site.connections, existsSync(join(bot.folder, "bot.db"))]).toEqual([0, false]);

    const results = await Promise.all([1, 2, 3].map(() => bot.command("database create --json")));
    expect(results.map(({ status }) => status).sort()).toEqual([0, 1, 1]);
    const { id } = results.find(({ status }) => status === 0).json();
    expect((await bot.command("database status --json")).json()).toMatchObject({
      ...{ id, token: "TestBot", format: 2, lastUsed: null },
      ...{ exclusions: 0, requests: 0 },
    });
  });

  it(
    "a lost database stops every crawler until it is restored, and an old crawler until it is restarted",
    { tags: ["build"] },
    async () => {
      const [bot, site] = [await fleet(postgres), await website()];
      const [angry, shop] = ["angry", "shop"].map((name) => `http://${name}.localhost:${site.port}/`);
      await bot.command("exclude add angry.localhost");
      const backup = (await bot.command("database export")).stdout;
      const old = await bot.worker();
      expect(await old.fetch(shop)).toEqual(["200"]);
      const seen = site.requests.length;

      await bot.lose();
      expect((await bot.command("history shop.localhost")).status).toBe(2);
      const restarted = await bot.worker();
      for (const worker of [old, restarted])
        expect(await worker.fetch(angry, shop)).toEqual(Array(2).fill("database-missing"));

      const cutShort = backup.split("\n").slice(0, 1).join("\n");
      expect((await bot.command("database create --from -", { input: cutShort })).status).toBe(2);
      expect(await restarted.fetch(angry)).toEqual(["database-missing"]);
      expect((await bot.command("database create --from -", { input: backup })).status).toBe(0);
      await sleep(300);
      expect(await old.fetch(angry, shop)).toEqual(Array(2).fill("database-replaced"));
      expect(await restarted.fetch(angry)).toEqual(["excluded"]);
      expect(site.requests).toHaveLength(seen);

      // The old crawler must leave the new database alone as it ends.
      old.child.stdin.end();
      await old.closed;
      expect(await restarted.fetch(shop)).toEqual(["200"]);
      expect(await bot.history("shop.localhost")).toHaveLength(2);
    },
  );

  it("a crawler signs nothing once another database is in place, however lately it read the rules", async () => {
    const bot = await fleet(postgres);
    const { sign } = (await bot.crawler()).bot;
    const database = bot.open();
    await database.write(({ db }) => db.updateTable("botseal_identity").set({ id: "another" }).execute());
    expect(await doneOrErrorCode(sign({ url: "https://shop.test/" }))).toBe("database-replaced");
    expect(await historyOf(database, "shop.test")).toEqual([]);
  });

  it(
    "a database serves one bot, and another is given the commands that copy it",
    { tags: ["build"] },
    async () => {
      const [bot, site] = [await fleet(postgres), await website()];
      await bot.command("exclude add angry.test");
      rename(bot, { token: "testbot" });
      expect((await bot.command("exclude check angry.test")).status).toBe(1);
      rename(bot, { token: "NewBot", retiredTokens: ["TestBot"] });
      expect((await bot.command("exclude check angry.test")).status).toBe(1);

      rename(bot, { token: "OtherBot" });
      const refused = await bot.command(`fetch ${site.origin} --allow-private --json`);
      expect([refused.status, refused.json().error.code, site.connections]).toEqual([
        2,
        "database-other-bot",
        0,
      ]);
      expect(await bot.command("database status")).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/Bot +TestBot/),
      });
      const [exporting, creating] = refused.stderr.match(/(?<=^ {2}botseal ).*/gm);
      const [words, file] = exporting.split(" > ");
      writeFileSync(join(bot.folder, file), (await bot.command(words)).stdout);
      expect((await bot.command(`database import ${file}`)).status).toBe(2);
      const env = { ...bot.env, BOTSEAL_DATABASE_URL: postgres ? await postgres.newDatabase() : "other.db" };
      expect((await bot.command(creating, { env })).status).toBe(0);
      expect((await bot.command("exclude check angry.test", { env })).status).toBe(1);
    },
  );

  it(
    "a database of format 1 opens whole, when several processes upgrade it at once",
    { tags: ["build"] },
    async () => {
      const bot = await formatOne();
      const statuses = await Promise.all([1, 2, 3].map(() => bot.command("database status --json")));
      expect(statuses.map(({ stderr }) => stderr)).toEqual(["", "", ""]);
      expect(new Set(statuses.map((result) => result.json().id)).size).toBe(1);
      expect(statuses[0].json()).toMatchObject({ token: "TestBot", format: 2, robotsCopies: 1 });

      const time = expect.stringMatching(/^2026-12-31T/);
      const lines = (await bot.command("database export --record --json")).json();
      expect(lines.filter(({ type }) => type !== "pace")).toMatchObject([
        { type: "start" },
        {
          type: "exclusion",
          host: "angry.test",
          scope: "domain",
          source: "operator",
          note: "asked by mail",
          time,
        },
        { type: "exclusion", host: "shop.test", scope: "host", path: "/private/", note: null },
        { type: "exclusion", host: "mine.test", source: "owner" },
        { type: "delay", host: "slow.test", scope: "domain", seconds: 2.5, time },
        { type: "proof", proof: "botseal-proof=published-text", scope: "domain", time },
        { type: "request", url: "http://shop.localhost:48080/robots.txt", status: 200, bytes: 33, time },
        { type: "request", url: "http://shop.localhost:48080/page", callerId: "team-7" },
        { type: "request", url: "http://shop.localhost:48080/busy", status: 429 },
        { type: "request", url: "https://news.test/story", kind: "signed" },
        { type: "total", host: "shop.localhost", callerId: null, status: 200, requests: 1, bytes: 33 },
        { type: "total", host: "shop.localhost", callerId: null, status: 429, requests: 1 },
        { type: "total", host: "shop.localhost", callerId: "team-7", status: 200, requests: 1 },
        { type: "total", host: "news.test", kind: "signed", status: null, requests: 1, bytes: 0 },
        { type: "end" },
      ]);
      const pace = await bot.open().read(({ db }) => db.selectFrom("botseal_pace").select("state").execute());
      expect(pace.map(({ state }) => JSON.parse(state).pauses)).toContain(1);
      expect(await doneOrErrorCode((await bot.crawler()).bot.sign({ url: "https://www.mine.test/" }))).toBe(
        "excluded",
      );
    },
  );

  it(
    "of two bots that shared format 1, the first claims it, and does not trust the other's robots.txt",
    { tags: ["build"] },
    async () => {
      const [bot, site] = [await formatOne(), await website({ "/robots.txt": "User-agent: *\nDisallow: /" })];
      await bot
        .open()
        .write(({ db }) =>
          db
            .updateTable("botseal_robots")
            .set({ origin: site.origin, status: 403, time: Date.now() })
            .execute(),
        );
      expect(await doneOrErrorCode((await bot.crawler()).bot.fetch(site.origin))).toBe("robots-disallowed");
      rename(bot, { token: "OtherBot" });
      expect((await bot.command("exclude list --json")).json().error.code).toBe("database-other-bot");
    },
  );

  it.runIf(engine === "PostgreSQL")(
    "an idle crawler notices a restored dump, however many changes it has had",
    async () => {
      const bot = await fleet(postgres);
      const dump = execFileSync(postgres.program("pg_dump"), [bot.location]);
      await addExclusion(bot.open(), parseExclusionEntry("first.test"), "operator");
      const { sign } = (await bot.crawler()).bot;
      await bot.lose();
      execFileSync(postgres.program("psql"), ["-q", bot.location], { input: dump });
      await addExclusion(bot.open(), parseExclusionEntry("second.test"), "operator");
      expect(await doneOrErrorCode(sign({ url: "https://second.test/" }))).toBe("excluded");
    },
  );

  it.runIf(engine === "PostgreSQL")(
    "a schema that is named after the user hides no tables",
    { tags: ["build"] },
    async () => {
      const bot = await formatOne();
      await postgres.query("create schema bot", bot.location);
      expect(await listExclusions(bot.open())).toHaveLength(3);
      expect((await bot.command("database create")).status).toBe(1);
      expect(await postgres.query("select 1 from pg_tables where schemaname = 'bot'", bot.location)).toEqual(
        [],
      );

      await postgres.query("create table bot.botseal_facts (name text, value bigint)", bot.location);
      expect(await bot.command("exclude list")).toMatchObject({
        status: 3,
        stderr: expect.stringContaining("schemas bot and public"),
      });
    },
  );
});

it('with "database": true, a shell that lacks the variable stops', { tags: ["build"] }, async () => {
  const bot = await fleet(undefined, { database: true });
  for (const words of [
    "exclude add angry.test",
    "history shop.test",
    "sign https://shop.test/",
    "database create",
  ]) {
    const { status, stderr } = await bot.command(words);
    expect([status, stderr]).toEqual([2, expect.stringContaining("BOTSEAL_DATABASE_URL is not set")]);
  }
});

it(
  "a program that has not loaded the .env which names the database uses no other",
  { tags: ["build"] },
  async () => {
    const bot = await fleet();
    writeFileSync(join(bot.folder, ".env"), "BOTSEAL_DATABASE_URL=fleet.db\n");
    expect((await bot.command("database create")).stderr).toContain('"database": true');
    await bot.command("exclude add angry.localhost");
    expect(await (await bot.worker()).fetch("http://angry.localhost/")).toEqual(["database-missing"]);
    expect((await bot.command("exclude add b.test", { cwd: scratchFolder() })).stderr).toContain(
      "--env-file",
    );
    const told = await bot.worker({ BOTSEAL_DATABASE_URL: join(bot.folder, "fleet.db") });
    expect(await told.fetch("http://angry.localhost/")).toEqual(["excluded"]);

    writeFileSync(join(bot.folder, ".env"), `BOTSEAL_DATABASE_URL=${bot.location}\n`);
    writeFileSync(join(bot.folder, ".env.local"), "BOTSEAL_DATABASE_URL=fleet.db\n");
    const withOverriddenFile = await bot.worker({ BOTSEAL_DATABASE_URL: bot.location });
    expect(await withOverriddenFile.fetch("http://angry.localhost/")).toEqual(["database-missing"]);
    expect((await bot.command("exclude check angry.localhost")).stdout).toContain("Excluded, by");
  },
);

describe("a SQLite file", () => {
  const pragma = (database, text) =>
    database.read(async ({ db, sql }) => (await sql.raw(text).execute(db)).rows[0]);

  it("is private, and run by a SQLite whose checkpoints are sound", async () => {
    const bot = await fleet();
    expect(statSync(bot.location).mode & 0o777).toBe(0o600);
    const { version } = await pragma(bot.open(), "select sqlite_version() as version");
    expect(version.localeCompare("3.51.3", "en", { numeric: true })).toBeGreaterThanOrEqual(0);
  });

  it("that has been emptied is a lost database", async () => {
    const bot = await fleet();
    writeFileSync(bot.location, "");
    expect(await doneOrErrorCode(bot.open().metadata())).toBe("database-missing");
    await createDatabase(bot.location, TEST_BOT);
    expect(await doneOrErrorCode(bot.open().metadata())).toBe("done");
  });

  it("that was moved aside without its log can still be read whole after a new one is made", async () => {
    const bot = await fleet();
    await addExclusion(bot.open(), parseExclusionEntry("late.test"), "operator");
    const aside = join(bot.folder, "aside.db");
    copyFileSync(bot.location, aside);
    rmSync(bot.location);
    await createDatabase(bot.location, TEST_BOT);
    expect(await listExclusions(bot.open())).toEqual([]);

    const log = readdirSync(bot.folder).find((name) => /^bot\.db-wal\.\d+$/.test(name));
    copyFileSync(join(bot.folder, log), `${aside}-wal`);
    const old = openDatabase(aside, TEST_BOT);
    expect(await listExclusions(old).finally(old.close)).toMatchObject([{ rule: "late.test" }]);
  });

  it("that is damaged is named, and not overwritten", { tags: ["build"] }, async () => {
    const bot = await fleet();
    writeFileSync(bot.location, "x".repeat(5000));
    for (const words of ["exclude list", "database create"])
      expect((await bot.command(words)).stderr).toContain("Move the damaged file away");
    expect(statSync(bot.location).size).toBe(5000);
  });

  it(
    "that init left as a placeholder becomes a database once, even in a copy without its log",
    { tags: ["build"] },
    async () => {
      const bot = await fleet(undefined, {}, NO_DATABASE);
      await createSqliteFile(bot.location, placeholderDatabase());
      expect((await bot.command("database create")).status).toBe(1);
      const database = bot.open();
      const { id } = await database.metadata();
      expect(await pragma(database, "pragma integrity_check")).toEqual({ integrity_check: "ok" });

      const copy = await fleet(undefined, {}, NO_DATABASE);
      execFileSync("cp", [bot.location, copy.location]);
      expect((await copy.open().metadata()).id).toBe(id);
      await pragma(database, "drop table botseal_facts");
      expect(await doneOrErrorCode(bot.open().metadata())).toBe("database-missing");
    },
  );

  it("names a full disk, and works again when there is room", async () => {
    const database = (await fleet()).open();
    const add = () =>
      addExclusion(database, parseExclusionEntry("angry.test"), "operator", "x".repeat(100_000));
    await pragma(database, "pragma max_page_count = 1");
    await expect(add()).rejects.toThrow("its disk is full");
    await pragma(database, "pragma max_page_count = 100000");
    expect(await add()).toBe(true);
  });
});
