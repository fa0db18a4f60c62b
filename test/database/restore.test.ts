// @module-tag build
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it, onTestFinished, vi } from "vitest";
import { importLines, requestLine } from "../support/crawl-report.ts";
import { fleet } from "../support/fleet.ts";
import { logLine, ownedSite } from "../support/my-site.ts";
import { run } from "../support/processes.ts";
import { readTutorial, shellFor } from "../support/tutorial.ts";

const SLOW = { timeout: 90_000 };
const HOUR_MS = 3_600_000;
const SHOP = { host: "shop.test", scope: "domain" };
const hoursAgo = (hours) => Date.now() - hours * HOUR_MS;
const exported = async (bot, words = "database export --record") => (await bot.command(words)).stdout;
const gapsOf = async (bot) => (await bot.command("report --json")).json().gaps;

async function restore(input) {
  const bot = await fleet(undefined, {}, { withDatabase: false });
  expect((await bot.command("database create --from -", { input })).status).toBe(0);
  return bot;
}

it("remembers the gap in its record through a second restore, and tells every reader", SLOW, async () => {
  const lost = await fleet();
  await importLines(lost.open(), [requestLine("https://shop.test/a", hoursAgo(9))]);
  expect(await gapsOf(lost)).toEqual([]);
  const from = new Date(hoursAgo(5)).toISOString();
  const backup = (await exported(lost)).replace(/"time":"[^"]+"/, `"time":"${from}"`);
  const bot = await restore(await exported(await restore(backup)));
  const gaps = await gapsOf(bot);
  expect(gaps).toMatchObject([{ from }, {}]);

  expect((await bot.command("report shop.test")).stdout).toMatch(
    /sent at least 1 request to .*may be missing/,
  );
  for (const words of ["history shop.test", "report other.test", "report --lost"])
    expect((await bot.command(words)).stderr).toContain("may be missing");
  const earlier = await bot.command(`history shop.test --to ${new Date(hoursAgo(6)).toISOString()}`);
  expect(earlier.stderr).toBe("");
  const { record } = await ownedSite(bot, SHOP);
  expect((await record.activity()).gaps).toEqual(gaps);
  const { lines } = await record.matchLog([7, 3].map((hours) => logLine(hoursAgo(hours), "/b")).join("\n"));
  expect(lines).toMatchObject([{ answer: "absent" }, { answer: "unsure", reason: "in-gap" }]);

  const bare = await restore(await exported(lost, "database export"));
  expect(await gapsOf(bare)).toMatchObject([{ from: null }]);
  await bare.command("database import -", { input: backup });
  expect(await gapsOf(bare)).toMatchObject([{ from }]);
});

it("gets owners' later changes back from the site's log", SLOW, async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const lost = await fleet();
  const [shop, inn] = [
    await ownedSite(lost, SHOP),
    await ownedSite(lost, { host: "inn.test", scope: "host" }),
  ];
  await shop.change({ excluded: true, secondsBetweenRequests: 5 });
  const backup = await exported(lost);
  await shop.change({ excluded: false, secondsBetweenRequests: 9 });
  await inn.change({ excluded: true });

  const changes = log.mock.calls.map(([line]) => line.replace(/^The owner of .* Export line: /, ""));
  const bot = await restore([backup, '{"type":"start","format":1}', ...changes, '{"type":"end"}'].join("\n"));
  expect((await bot.command("database export --json")).json().slice(1, -1)).toMatchObject([
    { type: "exclusion", host: "inn.test", scope: "host", source: "owner" },
    { type: "delay", ...SHOP, seconds: 9 },
  ]);
});

it(
  "reports no lift that an import did not apply, and keeps that rule through the next restore",
  SLOW,
  async () => {
    const rule = { host: "shop.test", scope: "domain", time: new Date(hoursAgo(2)).toISOString() };
    const bot = await fleet();
    await importLines(bot.open(), [{ type: "exclusion", ...rule, path: "/", source: "owner", note: null }]);
    const time = new Date(hoursAgo(1)).toISOString();
    await importLines(bot.open(), [{ type: "lift", ...rule, rule: "exclusion", time }]);
    for (const each of [bot, await restore(await exported(bot))]) {
      const { ownerChanges } = (await each.command("report --from 2020-01-01 --json")).json().attention;
      expect(ownerChanges).toMatchObject([{ event: "excluded" }]);
    }
  },
);

it(
  "is restored by the manual's commands, which write nothing if the export or the log is unreadable",
  SLOW,
  async () => {
    const lost = await fleet();
    await lost.command("exclude add angry.test");
    await importLines(lost.open(), [requestLine("https://shop.test/a", hoursAgo(9))]);
    const bot = await fleet(undefined, {}, { withDatabase: false });
    const change = {
      type: "exclusion",
      host: "inn.test",
      scope: "domain",
      path: "/",
      source: "owner",
      note: null,
      time: new Date().toISOString(),
    };
    const backup = await exported(lost);
    writeFileSync(join(bot.folder, "whole"), gzipSync(backup));
    writeFileSync(join(bot.folder, "cut"), backup.replace(/[^\n]*\n$/, ""));
    writeFileSync(
      join(bot.folder, "log"),
      `Ready\nsite-1  | The owner of inn.test excluded it. Export line: ${JSON.stringify(change)}\n`,
    );

    const { text } = readTutorial("docs/backups.md").find(({ heading }) =>
      heading.startsWith("Owners' changes"),
    );
    async function follow(file, log) {
      const commands = text.replace(/file=.*/, `file=${file}`).replace(/sudo journalctl[^)]*/, `cat ${log}`);
      return (await run(...shellFor({ text: commands }), { cwd: bot.folder, env: bot.env })).status;
    }
    for (const [file, log] of [
      ["missing", "log"],
      ["cut", "log"],
      ["whole", "missing"],
      ["whole", "/dev/null"],
    ])
      expect([file, await follow(file, log), existsSync(bot.location)]).toEqual([
        file,
        expect.toBeOneOf([1, 2]),
        false,
      ]);
    const twice = await bot.command("database create --from -", { input: backup + backup });
    expect([twice.stderr, existsSync(bot.location)]).toEqual([expect.stringContaining("two exports"), false]);
    expect(await follow("whole", "log")).toBe(0);
    expect((await bot.command("database status --json")).json()).toMatchObject({
      exclusions: 2,
      requests: 1,
    });
  },
);
