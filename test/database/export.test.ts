// @module-tag build
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { createProofStore } from "../../lib/my-site/server/queries.ts";
import { addExclusion, listDelays, setDelay } from "../../lib/exclusions/storage/database.ts";
import { parseExclusionEntry } from "../../lib/exclusions/entries.ts";
import { respondWith, website } from "../support/crawl.ts";
import { fleet, doneOrErrorCode } from "../support/fleet.ts";
import { startPostgres } from "../support/postgres.ts";

const SLOW = { host: "slow.test", scope: "domain" };
/** Without the export's own time, so that two can be compared. */
const exported = async (bot, options = "") =>
  (await bot.command(`database export ${options}`.trim())).stdout.replace(/,"time":"[^"]+","record":\w+/, "");
const imported = async (bot, input) =>
  (await bot.command("database import - --json", { input })).json().imported;

async function filled(postgres) {
  const bot = await fleet(postgres);
  const database = bot.open();
  await addExclusion(database, parseExclusionEntry("bücher.test"), "operator", 'said "no", twice \\ 两次');
  await addExclusion(database, parseExclusionEntry("https://[::1]/a%20b?c"), "operator");
  await addExclusion(database, parseExclusionEntry("bücher.test"), "owner");
  await setDelay(database, SLOW, 0.5);
  await createProofStore(database).set("a proof", { scope: "host", time: Date.now() });
  return bot;
}

describe.each([
  ["SQLite", "PostgreSQL"],
  ["PostgreSQL", "SQLite"],
])("from %s to %s", { tags: ["postgres"] }, (from) => {
  let source, target;
  beforeAll(async () => {
    const postgres = await startPostgres();
    [source, target] = from === "SQLite" ? [undefined, postgres] : [postgres, undefined];
  });

  it("an export loses nothing, not even requests that are alike or a site's pause, and is added only once", async () => {
    const [old, site] = [
      await filled(source),
      await website({ "/busy": respondWith(429, { "retry-after": "600" }) }),
    ];
    const crawler = await old.crawler();
    await crawler.bot.fetch(`${site.origin}/busy`, { callerId: "o'brien \\ $1" });
    await crawler.close();
    const alike = {
      time: Date.now(),
      host_key: "test.shop.",
      kind: "signed",
      method: "GET",
      url: "u",
      override: 0,
    };
    for (const step of [0, 0, 0, 1, 2, 3])
      await old.open().write(({ db }) =>
        db
          .insertInto("botseal_requests")
          .values(Array(1000).fill({ ...alike, time: alike.time + step }))
          .execute(),
      );
    const text = await exported(old, "--record");
    expect(await exported(old)).not.toContain('"request"');

    const moved = await fleet(target, {}, { withDatabase: false });
    const created = await moved.command("database create --from - --json", { input: text });
    expect(created.json().imported).toEqual({
      exclusions: 3,
      delays: 1,
      proofs: 1,
      callers: 0,
      requests: 6002,
    });
    expect(await imported(moved, text)).toEqual({
      exclusions: 0,
      delays: 0,
      proofs: 0,
      callers: 0,
      requests: 0,
    });
    expect((await exported(moved, "--record")).replace(/{"type":"gap".*\n/, "")).toBe(text);
    expect(await moved.history("127.0.0.1")).toMatchObject([{}, { status: 429, callerId: "o'brien \\ $1" }]);
    expect(await doneOrErrorCode((await moved.crawler()).bot.fetch(site.origin))).toBe("come-back-later");
  });

  it("an import reaches running crawlers, removes nothing, and keeps an owner's later choice", async () => {
    const text = await exported(await filled(source));
    const bot = await fleet(target);
    const { sign } = (await bot.crawler()).bot;
    await addExclusion(bot.open(), parseExclusionEntry("kept.test"), "owner");
    await setDelay(bot.open(), SLOW, 9);
    expect(await imported(bot, text)).toMatchObject({ exclusions: 3, delays: 0 });
    for (const url of ["https://bücher.test/", "https://kept.test/"])
      expect(await doneOrErrorCode(sign({ url }))).toBe("excluded");
    expect(await listDelays(bot.open())).toMatchObject([{ seconds: 9 }]);
  });
});

describe("a file", () => {
  it("gives the same result however it was saved", async () => {
    const old = await filled();
    const [text, json] = [await exported(old), await exported(old, "--json")];
    for (const input of [
      `\uFEFF\r\n${text.replaceAll("\n", "\r\n\r\n")}`,
      text.trimEnd().replace("slow.test", "Slow.Test"),
      json,
      JSON.stringify(JSON.parse(json), null, 2),
    ]) {
      const bot = await fleet();
      await imported(bot, input);
      expect(await exported(bot)).toBe(text);
    }
  });

  it("that is not a whole export changes nothing, and the cause is named", async () => {
    const [text, bot] = [await exported(await filled()), await fleet()];
    const lines = text.trimEnd().split("\n");
    const before = await exported(bot);
    for (const [input, cause] of [
      ["", "is empty"],
      [lines.slice(0, 3).join("\n"), "cut short"],
      [`${lines.slice(0, 3).join("\n")}\n${text}`, "cut short"],
      [text.slice(0, 60), "line 2, is not JSON"],
      [text.replace('"owner"', '"somebody"'), "line 4, cannot be read. source"],
      [text.replace(/"domain","path":"\/"/, '"domain","path":"/x/"'), 'needs the scope "host"'],
      [text.replace('"format":1', '"format":2'), "Upgrade Botseal"],
      [text + lines[1], "comes after the export's end"],
      ["angry.test\n", "does not begin as an export does"],
      [Buffer.from(`\uFEFF${text}`, "utf16le"), "not UTF-8"],
      [gzipSync(text), "Unpack it"],
    ]) {
      const { status, stderr } = await bot.command("database import -", { input });
      expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
    }
    expect(await exported(bot)).toBe(before);
  });
});
