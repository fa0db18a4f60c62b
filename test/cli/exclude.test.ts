// @module-tag build
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { addExclusion } from "../../lib/exclusions/storage/database.ts";
import { parseExclusionEntry } from "../../lib/exclusions/entries.ts";
import { botFolder } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { website } from "../support/crawl.ts";
import { fleet } from "../support/fleet.ts";
import { botseal } from "../support/processes.ts";

const SLOW = { timeout: 120_000 };

it("keeps exclusions in the database, lists every source, and lifts only the operator's", SLOW, async () => {
  const { command, folder, open } = await fleet(undefined, { exclusionsFile: "excluded.txt" });
  writeFileSync(join(folder, "excluded.txt"), "old.test # by mail\n");
  await command(["exclude", "add", " *.Bücher.TEST. ", "--note", "asked\ntwice"]);
  await addExclusion(open(), parseExclusionEntry("mine.test"), "owner");
  expect((await command("exclude list --json")).json()).toMatchObject([
    { entry: "old.test", source: "file", note: "by mail", line: 1 },
    { entry: "xn--bcher-kva.test", source: "operator", note: "asked twice" },
    { entry: "mine.test", source: "owner" },
  ]);
  const check = await command("exclude check www.bücher.test/a --json");
  expect([check.status, check.json()]).toMatchObject([1, { excluded: true, entry: "xn--bcher-kva.test" }]);
  expect(await command("exclude remove mine.test")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("only they can"),
  });
  expect((await command("exclude remove bücher.test")).status).toBe(0);
  expect((await command("exclude check https://bücher.test/")).status).toBe(0);
});

it("without a database edits the file, which sign, robots and doctor all read", SLOW, async () => {
  const site = await website();
  const { command, folder } = await fleet(undefined, { database: undefined });
  const file = join(folder, ".botseal/exclusions.txt");
  expect((await command("exclude add a.test,b.test")).status).toBe(2);
  await command("exclude add 127.0.0.1 --note why");
  expect(readFileSync(file, "utf8")).toBe("127.0.0.1  # why\n");
  for (const words of [
    `sign ${site.origin}`,
    `robots ${site.origin} --url /a --allow-private`,
    `robots - --url ${site.origin}/a`,
  ]) {
    const result = await command(`${words} --json`);
    expect([result.status, result.json()]).toMatchObject([1, { refused: "excluded", line: 1 }]);
  }
  expect(site.connections).toBe(0);

  writeFileSync(file, "# Complaints\r\nAngry.test # May\r\nnot a host");
  await command("exclude remove angry.test");
  expect(readFileSync(file, "utf8")).toBe("# Complaints\r\nnot a host");
  expect((await command("doctor https://bot.test --offline")).stdout).toContain("exclusions.txt, line 2,");
  expect(await command("history shop.test")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("records nothing"),
  });
});

it("prints a host's history for a whole day, as a table or as CSV that holds no formula", SLOW, async () => {
  const { command, crawler, open } = await fleet();
  const day = new Date(Date.now() - 3 * 86_400_000).toISOString().slice(0, 10);
  const [{ bot }, database] = [await crawler(), open()];
  const [start, length] = [Date.parse(day), 86_400_000];
  for (const [time, path] of [
    [-1, "before"],
    [0, "first"],
    [length - 1, "last;=1+1"],
    [length, "after"],
  ]) {
    const url = `https://shop.test/${path}`;
    await bot.sign({ url });
    await database.write(({ db }) =>
      db
        .updateTable("botseal_requests")
        .set({ time: start + time })
        .where("url", "=", url)
        .execute(),
    );
  }
  await bot.sign({ url: "https://www.shop.test/" });
  await bot.sign({ url: "https://shop.test-lookalike.test/" });

  const table = await command(`history https://SHOP.test/x --from ${day} --to ${day}`);
  expect(table.stdout.match(/https:\S+/g)).toEqual([
    "https://shop.test/first",
    "https://shop.test/last;=1+1",
  ]);
  expect(table.stderr).toMatch(/such as: www.shop.test\n$/);
  const csv = await command("history shop.test --format csv");
  const [{ id }] = await bot.keys();
  expect(csv.stdout.split("\n")[3].replace("'-", "-")).toBe(
    `"${day}T23:59:59.999Z","GET","https://shop.test/last; =1+1",,,"signed",,,false,,"${id}","${hostname()}:${process.pid}"`,
  );
});

it.each(["content/bot.json", "bot.json"])(
  "without a database, an entry added from another folder goes where %s is read",
  async (path) => {
    const [{ folder, env }, elsewhere] = [await botFolder(), scratchFolder()];
    mkdirSync(join(folder, "content"));
    renameSync(env.BOTSEAL_CONFIG, join(folder, path));
    env.BOTSEAL_CONFIG = join(folder, path);
    mkdirSync(join(elsewhere, ".botseal"));
    writeFileSync(join(elsewhere, ".botseal/exclusions.txt"), "another-bots.test\n");

    await botseal("exclude add angry.test", { env, cwd: elsewhere });
    expect(readFileSync(join(folder, ".botseal/exclusions.txt"), "utf8")).toBe("angry.test\n");
    for (const cwd of [folder, scratchFolder()])
      expect((await botseal("exclude check angry.test", { env, cwd })).status).toBe(1);
  },
);
