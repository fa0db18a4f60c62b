// @module-tag site
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { botFolder, DIRECTORY_PATH } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { botseal } from "../../support/processes.ts";
import { filesUnder } from "../../support/project.ts";
import { freePort, rawRequest } from "../../support/servers.ts";
import { FULL_BOT, openBrowser, unlistedScripts } from "../../support/site.ts";
import { deadLinks, serveExport } from "../../support/static-hosts.ts";

async function newBot(fields = {}) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const { env, keyFile, folder } = await botFolder({ origin, ...fields });
  const out = join(scratchFolder(), "out");
  chmodSync(join(out, ".."), 0o755);
  const own = (words) => botseal(words, { env });
  const exportFor = (host, flags = "") => own(`site export ${out} --for ${host} ${flags}`.trim());
  const doctor = async () => (await own(`doctor ${origin} --allow-private --json`)).status;
  return { port, origin, out, keyFile, folder, own, exportFor, doctor };
}

describe.each([
  ["nginx", ["nginx"]],
  ["caddy", ["caddy"]],
  ["cloudflare", []],
])("an export for %s", (host, tags) => {
  it("passes the doctor, has no dead link, and says nothing of the tools", { tags }, async () => {
    const bot = await newBot({ ...FULL_BOT, infoUrl: undefined, database: "botseal.db" });
    const { status, stdout, stderr } = await bot.exportFor(host);
    expect(status, stderr).toBe(0);
    expect(stderr).not.toContain("listens on port");
    expect(stderr).toMatch(/export again by \d{4}-\d\d-\d\d/);
    await serveExport(host, { ...bot, configuration: stdout });
    expect(await bot.doctor()).toBe(0);
    const { dead, seen } = await deadLinks(bot.origin, bot.origin);
    expect(dead).toEqual([]);
    expect(seen).toEqual(
      expect.arrayContaining(["/zh-Hant/guide/crawlers", "/zh-Hans/verify.md", "/ips.json"]),
    );

    const page = await rawRequest(`${bot.origin}/en/verify`);
    expect(unlistedScripts(page.headers, page.body)).toEqual([]);
    expect(String(page.body)).toContain("We record when each request");
    expect(String(page.body)).not.toMatch(/inspector|robots\.txt tool|My site|site yourself/i);
    const compressed = await rawRequest(`${bot.origin}/en/verify`, {
      headers: { "accept-encoding": "gzip" },
    });
    expect(compressed.headers["content-encoding"]).toBe("gzip");
    for (const [path, type] of [
      ["/en/verify.md", "text/markdown; charset=utf-8"],
      ["/agent.json", "application/json"],
      ["/ips.json", "application/jafar+json"],
    ])
      expect((await rawRequest(bot.origin + path)).headers["content-type"]).toBe(type);
    expect((await rawRequest(`${bot.origin}/en/inspect`)).status).toBe(404);
  });

  it(
    "of the directory alone follows a rotation and a revocation, once it is repeated",
    { tags },
    async () => {
      const bot = await newBot();
      let server;
      async function deploy() {
        const { stdout, stderr } = await bot.exportFor(host, "--only-directory");
        await server?.stop();
        server = await serveExport(host, { ...bot, configuration: stdout });
        expect(await bot.doctor()).toBe(0);
        const { body, headers } = await rawRequest(bot.origin + DIRECTORY_PATH, {
          headers: { "accept-encoding": "gzip, br, zstd" },
        });
        expect(headers["cache-control"]).toBe("public, max-age=86400, no-transform");
        return { ids: JSON.parse(body).keys.map(({ kid }) => kid), stderr };
      }
      const [first] = (await deploy()).ids;
      expect(filesUnder(bot.out).filter((file) => /\.html$/.test(file))).toEqual([]);

      await bot.own("keys rotate --auto");
      expect(await bot.doctor()).toBe(1);
      expect(await deploy()).toEqual({
        ids: [first, expect.any(String)],
        stderr: expect.stringContaining("A key retires at"),
      });
      await bot.own(["keys", "revoke", "--", first]);
      expect((await deploy()).ids).not.toContain(first);
    },
  );
});

it("gives the link in the User-Agent the browser's language", { tags: ["chromium", "nginx"] }, async () => {
  const bot = await newBot();
  await serveExport("nginx", { ...bot, configuration: (await bot.exportFor("nginx")).stdout });
  const browser = await openBrowser();
  for (const [options, path, language] of [
    [{ locale: "zh-TW" }, "/zh-Hant/verify", "zh-Hant"],
    [{ locale: "de" }, "/", "en"],
    [{ locale: "zh-CN", javaScriptEnabled: false }, "/", "en"],
  ]) {
    const page = await browser.newPage(options);
    await page.goto(`${bot.origin}/#block`);
    await page.waitForURL(`${bot.origin}${path}#block`);
    expect(await page.getAttribute("html", "lang")).toBe(language);
    await page.click(".languages a[lang=zh-Hans]");
    await page.waitForURL(({ pathname }) => pathname === "/zh-Hans/verify");
  }
});

it("needs no private key, writes none, and on a second run replaces only its own files", async () => {
  const bot = await newBot({ network: { ipRanges: ["192.0.2.0/24"] } });
  const secret = JSON.parse(readFileSync(bot.keyFile, "utf8")).keys[0].d;
  await bot.exportFor("netlify");
  expect(filesUnder(bot.out).filter((file) => readFileSync(file).includes(secret))).toEqual([]);
  expect(readFileSync(join(bot.out, "_headers"), "utf8")).toContain(
    `${DIRECTORY_PATH}\n  Content-Type: application/http-message-signatures-directory+json\n`,
  );

  await bot.own("keys publish");
  rmSync(bot.keyFile);
  const botFile = JSON.parse(readFileSync(join(bot.folder, "bot.json"), "utf8"));
  writeFileSync(join(bot.folder, "bot.json"), JSON.stringify({ ...botFile, network: undefined }));
  writeFileSync(join(bot.out, "CNAME"), "mine");
  const { files } = (await bot.exportFor("vercel", "--json")).json();
  expect(files).toContain("en/verify.html");
  const exists = (name) => existsSync(join(bot.out, name));
  expect(["CNAME", "vercel.json", "_headers", "ips.json"].filter(exists)).toEqual(["CNAME", "vercel.json"]);
  expect(existsSync(bot.keyFile)).toBe(false);
  const { cleanUrls, headers } = JSON.parse(readFileSync(join(bot.out, "vercel.json"), "utf8"));
  expect([cleanUrls, headers[0].source]).toEqual([true, DIRECTORY_PATH]);
  expect(headers[0].headers).toContainEqual({ key: "Signature", value: expect.stringMatching(/^sig1=:/) });
});

it("overwrites neither a folder that it did not write, nor a file that was changed since", async () => {
  const bot = await newBot();
  const headers = join(bot.out, "_headers");
  const again = () => bot.exportFor("cloudflare", "--only-directory");
  mkdirSync(bot.out);
  writeFileSync(headers, "mine");
  for (const result of [await bot.exportFor("cloudflare"), await again()])
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("did not export") });

  rmSync(headers);
  expect((await again()).status).toBe(0);
  writeFileSync(headers, "mine");
  expect(await again()).toMatchObject({ status: 2, stderr: expect.stringContaining("_headers is not as") });
  expect(readFileSync(headers, "utf8")).toBe("mine");
});
