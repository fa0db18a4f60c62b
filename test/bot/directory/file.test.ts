import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { directoryFileWarnings } from "../../../lib/adapters/node/bot/publish-directory.ts";
import { directorySnapshot, loadSiteBot } from "../../../lib/adapters/node/bot/site-bot.ts";
import { readKeyFile } from "../../../lib/adapters/node/bot/key-file.ts";
import { DAY, HOUR, sleep } from "../../../lib/base/time.ts";
import { checkDirectory, createKeyManager, onTrouble } from "../../../lib/index.ts";
import { WORDS } from "../../../lib/locales/words.ts";
import { doctorReport } from "../../../lib/tools/doctor/report.ts";
import { watchSignatures } from "../../../lib/site/services/prepare.ts";
import { botFile, botFolder, DIRECTORY_PATH, newKeyFile, testClock } from "../../support/bots.ts";

const now = () => Math.floor(Date.now() / 1000);
const kids = ({ body }) => JSON.parse(body).keys.map(({ kid }) => kid);
const signerOf = async (bot) =>
  /keyid="(.+?)"/.exec((await bot.sign({ url: "https://shop.test/" }))["signature-input"])[1];
// A change to a file is noticed within a millisecond.
const noticed = () => sleep(5);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

async function published(options) {
  const bot = await botFolder();
  const config = bot.env.BOTSEAL_CONFIG;
  const path = join(bot.folder, "directory.json");
  const keys = createKeyManager({ config, keys: bot.keyFile });
  const [{ id: first }] = (await keys.publish(options)).keys;
  const clock = testClock(now());
  const site = (keyFile = join(bot.folder, "none.json")) => {
    vi.stubEnv("BOTSEAL_KEYS_FILE", keyFile);
    return loadSiteBot({ config, clock });
  };
  const backup = (file = bot.keyFile) => {
    const content = readFileSync(file);
    return () => writeFileSync(file, content);
  };
  const text = () => readFileSync(path, "utf8");
  const states = async () => (await (await site()).keys()).map(({ id, state }) => [id, state]);
  const warnings = async (at = now()) => directoryFileWarnings(config, await readKeyFile(bot.keyFile), at);
  return { ...bot, config, path, keys, first, clock, site, backup, text, states, warnings };
}

async function diagnosisOf(site, { load, clock }) {
  const { headers, body } = await site.directory();
  const head = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  const response = `HTTP/1.1 200 OK\r\n${head.join("")}\r\n${body}`;
  return checkDirectory("https://bot.test", { response, clock, bot: await load({ clock }) });
}

async function problemsOf(site, bot) {
  const { findings } = await diagnosisOf(site, bot);
  return findings.filter(({ level }) => level !== "note").map(({ code }) => code);
}

describe("a site with no private key", () => {
  it("serves from a file that anybody may read, and that holds no secret", async () => {
    const bot = await published();
    expect(JSON.parse(bot.text()).version).toBe(1);
    expect(bot.text()).not.toContain(JSON.parse(readFileSync(bot.keyFile, "utf8")).keys[0].d);
    expect(statSync(bot.path).mode & 0o777).toBe(0o644);
    const site = await bot.site();
    expect([site.source, await problemsOf(site, bot)]).toEqual(["file", []]);
  });

  it("has the same keys as the key file at every later time, after any changes", async () => {
    const steps = fc.tuple(
      fc.constantFrom("rotate", "auto", "activate", "revoke"),
      fc.nat(3),
      fc.constantFrom(0, HOUR, DAY, 2 * DAY, 5 * DAY),
    );
    const property = fc.asyncProperty(fc.array(steps, { minLength: 3, maxLength: 7 }), async (changes) => {
      vi.useFakeTimers({ toFake: ["Date"] });
      const bot = await published();
      for (const [change, index, wait] of changes) {
        vi.setSystemTime(Date.now() + wait * 1000);
        const { id } = (await bot.keys.list()).at(-1 - index) ?? { id: bot.first };
        const done =
          change === "revoke" || change === "activate"
            ? bot.keys[change](id, { force: true })
            : bot.keys.rotate({ auto: change === "auto" });
        const result = await done.catch((error) => void expect(error.code).toBe("key-change-refused"));
        if (result) expect(result.directoryFile).toEqual({ path: bot.path });
      }
      const [keyless, keyed] = [await bot.site(), await bot.site(bot.keyFile)];
      for (const later of [0, DAY - 1, DAY, 2 * DAY, 3 * DAY - 1, 3 * DAY, 90 * DAY]) {
        bot.clock.now = now() + later;
        expect(await keyless.keys()).toEqual(expect.arrayContaining(await keyed.keys()));
        expect(await problemsOf(keyless, bot)).toEqual([]);
      }
      expect(await bot.warnings()).toEqual([]);
    });
    await fc.assert(property, { seed: 21, numRuns: 12 });
  });

  it("notices a new file, and never turns to a key that appears", async () => {
    const bot = await published();
    const site = await bot.site(join(bot.folder, "later.json"));
    writeFileSync(join(bot.folder, "later.json"), JSON.stringify(await newKeyFile()));
    const { key } = await bot.keys.rotate();
    expect(kids(await site.directory())).toEqual([bot.first, key.id]);

    const restore = bot.backup(bot.path);
    const status = async () => {
      await noticed();
      return (await site.directoryHandler(new Request(`https://bot.test${DIRECTORY_PATH}`))).status;
    };
    const stopListening = onTrouble(() => {});
    rmSync(bot.path);
    expect(await status()).toBe(503);
    restore();
    expect(await status()).toBe(200);
    stopListening();
  });

  it("is not what a site with a key falls back to", async () => {
    const bot = await published();
    const site = await bot.site(bot.keyFile);
    expect(site.source).toBe("keys");
    writeFileSync(bot.keyFile, "{");
    await expect(bot.site(bot.keyFile)).rejects.toMatchObject({ code: "key-file-invalid" });
    rmSync(bot.keyFile);
    await noticed();
    await expect(site.directory()).rejects.toMatchObject({ code: "key-file-missing" });
  });

  // Operators have committed such files, so this one never changes.
  it("serves a file of format 1, before and after its rotation", async () => {
    const bot = await published();
    copyFileSync(new URL("version-1.json", import.meta.url), bot.path);
    const [, old, next] = JSON.parse(bot.text()).keys;
    const site = await bot.site();
    bot.clock.now = Date.parse(next.createdAt) / 1000;
    expect((await site.keys()).map(({ state }) => state)).toEqual(["revoked", "active", "pending"]);
    expect(kids(await site.directory())).toEqual([old.id, next.id]);
    bot.clock.now += 3 * DAY;
    expect(kids(await site.directory())).toEqual([next.id]);
  });

  it("takes the file as Windows saves it", async () => {
    const bot = await published();
    writeFileSync(bot.path, `\uFEFF\r\n${bot.text().replaceAll("\n", "\r\n")}`);
    expect(await problemsOf(await bot.site(), bot)).toEqual([]);
  });

  it.each([
    ["is empty", () => "", "not a JSON object"],
    ["is cut short", (text) => text.slice(0, -40), "not a JSON object"],
    ["has an altered body", (text) => text.replace("EdDSA", "ES256"), "responses.0 does not match"],
    ["has a later end", (text) => text.replace(/("expiresAt": ")2/, "$13"), "responses.0 does not match"],
    ["has a key's time changed", (text) => text.replace(/("activeUntil": ")2/, "$13"), "does not match"],
    ["was edited to hold a private key", (text) => text.replace('"x":', '"d": "secret", "x":'), "keys.0"],
    ["is for another origin", (text) => text.replace("bot.test", "b.test"), "is for https://b.test"],
  ])("stops with the fix if the file %s, and the fix works", async (_, damage, cause) => {
    const bot = await published();
    await bot.keys.rotate({ auto: true });
    writeFileSync(bot.path, damage(bot.text()));
    const error = await bot.site().catch((caught) => caught);
    expect([error.code, error.hint]).toEqual([
      "directory-file-invalid",
      expect.stringContaining("keys publish"),
    ]);
    expect(error.message).toContain(cause);
    expect((await bot.site(bot.keyFile)).source).toBe("keys");
    await bot.keys.publish();
    expect(await problemsOf(await bot.site(), bot)).toEqual([]);
  });

  it("refuses signatures that were made for another origin, whatever the file says", async () => {
    const bot = await published();
    writeFileSync(bot.config, JSON.stringify(botFile({ origin: "https://new.test" })));
    writeFileSync(bot.path, bot.text().replace("bot.test", "new.test"));
    await expect(bot.site()).rejects.toThrow("does not match");
  });

  it("neither serves nor overwrites a later format", async () => {
    const bot = await published();
    writeFileSync(bot.path, bot.text().replace('"version": 1', '"version": 2'));
    await expect(bot.site()).rejects.toThrow("Upgrade Botseal");
    await expect(bot.keys.publish()).rejects.toThrow("Upgrade Botseal");
  });
});

describe("the end of the signatures", () => {
  it("is warned of from 30 days before, and the keys are served after it", async () => {
    const bot = await published();
    const site = await bot.site();
    const end = await site.expiresAt();
    expect(end - now()).toBeGreaterThan(365 * DAY - 2 * HOUR);
    const at = async (time) => {
      bot.clock.now = time;
      return [...(await problemsOf(site, bot)), ...(await bot.warnings(time))];
    };
    expect(await at(end - 30 * DAY - 1)).toEqual([]);
    expect(await at(end - 30 * DAY)).toEqual([
      "signature-ends-soon",
      expect.stringMatching(/ end at .*keys publish/),
    ]);
    expect(await at(end + 1)).toEqual(["signature-out-of-date", expect.stringContaining("ended at")]);
    expect(kids(await site.directory())).toEqual([bot.first]);
  });

  it("is logged daily by a site that started long before, until the file is renewed", async () => {
    const bot = await published({ days: 32 });
    vi.useFakeTimers({ toFake: ["Date", "setInterval"] });
    const logged = [];
    const stopListening = onTrouble(({ code }) => logged.push(code));
    const site = await bot.site();
    await watchSignatures(site);
    const countAfterDay = async () => {
      await noticed();
      await site.directory();
      vi.advanceTimersByTime(DAY * 1000);
      await noticed();
      return logged.length;
    };
    expect([await countAfterDay(), await countAfterDay(), await countAfterDay()]).toEqual([0, 1, 2]);
    await bot.keys.publish();
    expect(await countAfterDay()).toBe(2);
    expect(logged[0]).toBe("directory-signatures-ending");
    stopListening();
  });

  it("stays as far off as was asked when a change rewrites the file", async () => {
    const bot = await published({ days: 90 });
    await bot.keys.rotate();
    expect(Math.round(((await (await bot.site()).expiresAt()) - now()) / DAY)).toBe(90);
  });
});

describe("an old backup of the key file", () => {
  const outdated = { code: "key-file-outdated" };

  it("is neither published, exported nor built on while it lacks a live key", async () => {
    const bot = await published();
    const restore = bot.backup();
    const { key } = await bot.keys.rotate();
    restore();
    const [text, stored] = [bot.text(), await bot.keys.export()];
    await expect(bot.keys.publish()).rejects.toThrow(`lacks key ${key.id}`);
    await expect(bot.keys.rotate()).rejects.toMatchObject(outdated);
    vi.stubEnv("BOTSEAL_KEYS_FILE", bot.keyFile);
    await expect(directorySnapshot({ config: bot.config })).rejects.toMatchObject(outdated);
    expect([bot.text(), await bot.keys.export()]).toEqual([text, stored]);
  });

  it("does not undo an activation", async () => {
    const bot = await published();
    const { key } = await bot.keys.rotate();
    const restore = bot.backup();
    await bot.keys.activate(key.id, { force: true });
    restore();
    await expect(bot.keys.publish()).rejects.toThrow(`activate --force ${key.id}`);
    expect((await bot.keys.activate(key.id, { force: true })).directoryFile.problem).toBeUndefined();
  });

  it.each([
    ["whole", (text) => text],
    ["cut short", (text) => text.slice(0, text.indexOf('"responses"'))],
    ["in a merge conflict", (text, old) => `<<<<<<< HEAD\n${text}=======\n${old}>>>>>>> other\n`],
    ["saved as UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ])("neither signs with nor publishes a key that is revoked in a file that is %s", async (_, damage) => {
    const bot = await published();
    const { key } = await bot.keys.rotate();
    const [restore, old] = [bot.backup(), bot.text()];
    await bot.keys.revoke(bot.first);
    restore();
    writeFileSync(bot.path, damage(bot.text(), old));
    expect(await signerOf(await bot.load())).toBe(key.id);
    expect(kids(await (await bot.site(bot.keyFile)).directory())).toEqual([key.id]);
    await bot.keys.publish();
    expect(await bot.states()).toEqual([
      [bot.first, "revoked"],
      [key.id, "active"],
    ]);
    expect(await bot.warnings()).toEqual([expect.stringContaining(`keys revoke ${bot.first}`)]);
  });

  it("keeps the revocation of a key that it never held, which cannot come back by an import", async () => {
    const bot = await published();
    const restore = bot.backup();
    const { key } = await bot.keys.rotate();
    const { x, d } = JSON.parse(await bot.keys.export()).keys[1];
    await bot.keys.revoke(key.id);
    restore();
    await bot.keys.publish();
    expect(await bot.states()).toContainEqual([key.id, "revoked"]);
    await expect(bot.keys.import({ kty: "OKP", crv: "Ed25519", x, d })).rejects.toThrow("as revoked");
  });

  it("does not let a cancelled rotation take over by the clock", async () => {
    const bot = await published();
    const { key } = await bot.keys.rotate({ auto: true });
    const restore = bot.backup();
    await bot.keys.revoke(key.id);
    restore();
    expect(await signerOf(await bot.load({ clock: testClock(now() + 5 * DAY) }))).toBe(bot.first);
  });

  it("stops a running crawler whose only key is revoked, even if the file is rolled back", async () => {
    const bot = await published();
    const keys = JSON.parse(await bot.keys.export());
    const [crawler, rollBack] = [await bot.load({ keys }), bot.backup(bot.path)];
    expect(await signerOf(crawler)).toBe(bot.first);
    await bot.keys.revoke(bot.first);
    await noticed();
    await expect(signerOf(crawler)).rejects.toMatchObject(outdated);
    await expect(bot.load({ keys })).rejects.toMatchObject(outdated);
    rollBack();
    await noticed();
    await expect(signerOf(crawler)).rejects.toMatchObject(outdated);
  });
});

describe("a change to the keys", () => {
  it("makes no file where there is none, and leaves another bot's alone", async () => {
    const bot = await published();
    const text = bot.text();
    const config = join(bot.folder, "other.json");
    writeFileSync(config, JSON.stringify(botFile({ origin: "https://other.test" })));
    const other = createKeyManager({ config, keys: join(bot.folder, "other-keys.json") });
    await other.create();
    expect((await other.rotate()).directoryFile).toBeUndefined();
    await expect(other.publish()).rejects.toThrow("a folder of its own");
    expect(bot.text()).toBe(text);
    rmSync(bot.path);
    expect((await bot.keys.rotate()).directoryFile).toBeUndefined();
    expect(existsSync(bot.path)).toBe(false);
  });

  it("revokes although the file cannot be written, and the doctor fails until it is deployed", async () => {
    const bot = await published();
    const site = await bot.site();
    const { key } = await bot.keys.rotate();
    mkdirSync(`${bot.path}.draft`);
    const change = await bot.keys.revoke(key.id);
    expect(change.key.state).toBe("revoked");
    expect(change.directoryFile.problem).toContain("cannot be written");
    expect(await problemsOf(site, bot)).toEqual(["other-key-published"]);
    const report = doctorReport(await diagnosisOf(site, bot), WORDS.en);
    expect([report.tone, report.headline]).toEqual([
      "bad",
      expect.stringContaining("lists a key that is revoked"),
    ]);
    expect(JSON.stringify(report)).not.toContain('"Fail"');
    expect(await bot.warnings()).toEqual([expect.stringContaining("older than the keys")]);
    rmSync(`${bot.path}.draft`, { recursive: true });
    await bot.keys.publish();
    await noticed();
    expect(await problemsOf(site, bot)).toEqual([]);
  });

  it("replaces keys that are lost, one revocation at a time", async () => {
    const bot = await published();
    const { key } = await bot.keys.rotate();
    rmSync(bot.keyFile);
    await expect(bot.keys.revoke(key.id)).rejects.toMatchObject({ code: "key-file-missing" });
    expect((await bot.keys.revoke(bot.first)).directoryFile.problem).toContain(`keys revoke ${key.id}`);
    expect((await bot.keys.revoke(key.id)).directoryFile).toEqual({ path: bot.path });
    expect(Object.fromEntries(await bot.states())).toEqual({
      [bot.first]: "revoked",
      [key.id]: "revoked",
      [await signerOf(await bot.load())]: "active",
    });
  });

  it("never brings back the retired key of an old backup", async () => {
    const bot = await published();
    const restore = bot.backup();
    const { key } = await bot.keys.rotate();
    await bot.keys.activate(key.id, { force: true });
    restore();
    expect(await signerOf(await bot.load())).toBe(bot.first);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3 * DAY * 1000 });
    await expect(bot.load()).rejects.toThrow(`lists as retired`);
    await bot.keys.revoke(key.id);
    const signer = await signerOf(await bot.load());
    expect([bot.first, key.id]).not.toContain(signer);
    bot.clock.now = now();
    expect(kids(await (await bot.site()).directory())).toEqual([signer]);
  });

  it.each([
    ["activates", async (keys, id) => keys.activate(id, { force: true })],
    ["revokes", async (keys, id) => keys.revoke(id)],
  ])(
    "%s the live key that a backup holds as pending, and leaves the retired one out",
    async (verb, change) => {
      const bot = await published();
      const { key } = await bot.keys.rotate();
      const restore = bot.backup();
      await bot.keys.activate(key.id, { force: true });
      restore();
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3 * DAY * 1000 });
      await expect(bot.load()).rejects.toThrow(`keys activate --force ${key.id}`);
      await change(bot.keys, key.id);
      const signer = await signerOf(await bot.load());
      expect([signer === bot.first, signer === key.id]).toEqual([false, verb === "activates"]);
    },
  );

  it.each([
    ["two rotations", async (keys) => keys.activate((await keys.rotate()).key.id, { force: true })],
    [
      "a revocation",
      async (keys) => keys.revoke((await keys.list()).find(({ state }) => state === "active").id),
    ],
  ])("publishes no key of a backup from before %s, when the advice is followed", async (_, replaceKey) => {
    const bot = await published();
    const restore = bot.backup();
    vi.useFakeTimers({ toFake: ["Date"] });
    await replaceKey(bot.keys);
    vi.setSystemTime(Date.now() + 90 * DAY * 1000);
    await replaceKey(bot.keys);
    restore();
    let advice = await bot.load().catch((error) => error.message);
    while (advice)
      advice = (await bot.keys.revoke(/keys revoke (\S+)/.exec(advice)[1])).directoryFile.problem;
    bot.clock.now = now();
    expect(kids(await (await bot.site()).directory())).toEqual([await signerOf(await bot.load())]);
  });

  it("keeps the working key when a backup still holds a rotation that was cancelled", async () => {
    const bot = await published();
    const { key } = await bot.keys.rotate({ auto: true });
    const restore = bot.backup();
    await bot.keys.revoke(key.id);
    restore();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 4 * DAY * 1000 });
    const states = async () => (await bot.keys.list()).map(({ state }) => state);
    expect(await states()).toEqual(["active", "revoked"]);
    await bot.keys.revoke(key.id);
    expect([await states(), await signerOf(await bot.load())]).toEqual([["active", "revoked"], bot.first]);
  });

  it("leaves every key in the file when several run at once", async () => {
    const bot = await published();
    const pairs = await Promise.all([1, 2, 3, 4].map(async () => (await newKeyFile()).keys[0]));
    await Promise.all(pairs.map(({ x, d }) => bot.keys.import({ kty: "OKP", crv: "Ed25519", x, d })));
    expect(kids(await (await bot.site()).directory())).toHaveLength(5);
  });
});

it("gives a static host the same response from the key and from the file, and says when it changes", async () => {
  const bot = await published();
  const { key, time } = await bot.keys.rotate({ auto: true });
  const snapshot = (keyFile, at) => {
    vi.stubEnv("BOTSEAL_KEYS_FILE", keyFile);
    return directorySnapshot({ config: bot.config, clock: testClock(at) });
  };
  for (const [keyFile, source] of [
    [bot.keyFile, "keys"],
    [join(bot.folder, "none.json"), "file"],
  ]) {
    const [first, later] = [await snapshot(keyFile, time), await snapshot(keyFile, time + 3 * DAY)];
    expect([first.source, kids(first.document), first.changesAt]).toEqual([
      source,
      [bot.first, key.id],
      time + 3 * DAY,
    ]);
    expect([kids(later.document), later.changesAt]).toEqual([[key.id], undefined]);
    expect(Math.round((first.expiresAt - time) / DAY)).toBe(365);
  }
});
