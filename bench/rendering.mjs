// How long Chromium takes for a page with 60 parts on three hosts, under Crawl-delay: 2, plain and as a bot that renders.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newBotContext } from "botseal/playwright";
import { chromium } from "playwright-core";
import { findChromium } from "../test/support/programs.mjs";
import { benchBot, COMMAND, interleaved, printRatios, scratchFolder, startServer } from "./support.mjs";

const PARTS = 60;
const CRAWL_DELAY_SECONDS = 2;
/** How long the sites take over every answer, robots.txt included. */
const ANSWER_MS = Number(process.env.ANSWER_MS ?? 250);
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const HOSTS = ["www.shop.localhost", "img.shop.localhost", "cdn.localhost"];

// Node reads NODE_EXTRA_CA_CERTS only at its start, so this makes the sites' certificate and then runs again.
if (!process.env.BENCH_TLS_KEY) {
  const cwd = scratchFolder();
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench -keyout key.pem -out cert.pem";
  const names = `subjectAltName=${HOSTS.map((host) => `DNS:${host}`).join(",")}`;
  execFileSync("openssl", [...request.split(" "), "-addext", names], { cwd, stdio: "ignore" });
  const env = {
    ...process.env,
    BENCH_TLS_KEY: join(cwd, "key.pem"),
    NODE_EXTRA_CA_CERTS: join(cwd, "cert.pem"),
  };
  process.exit(spawnSync(process.execPath, process.argv.slice(1), { env, stdio: "inherit" }).status);
}
const { BENCH_TLS_KEY, NODE_EXTRA_CA_CERTS } = process.env;

/** A new port makes three new origins, whose robots.txt the bot has yet to fetch. */
async function startSites() {
  const tls = { key: readFileSync(BENCH_TLS_KEY), cert: readFileSync(NODE_EXTRA_CA_CERTS) };
  const server = createServer(tls, async ({ url }, response) => {
    await sleep(ANSWER_MS);
    const [type, body] = answerTo(url);
    response.writeHead(200, { "content-type": type, "cache-control": "no-store" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origins = HOSTS.map((host) => `https://${host}:${server.address().port}`);
  function answerTo(path) {
    if (path === "/robots.txt") return ["text/plain", `User-agent: *\nCrawl-delay: ${CRAWL_DELAY_SECONDS}`];
    if (path !== "/")
      return [
        "image/svg+xml",
        `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`.padEnd(20_000),
      ];
    const images = Array.from({ length: PARTS }, (_, n) => `<img src="${origins[n % 3]}/${n}.svg">`);
    return ["text/html", `<link rel="icon" href="data:,">${images.join("")}`];
  }
  return origins[0];
}

const browser = await chromium.launch({ executablePath: findChromium() });
const config = {
  token: "BenchBot",
  version: "1",
  origin: "https://bot.test",
  contact: "bot@bot.test",
  renders: true,
};
const { bot, keys } = await benchBot({ config, allowPrivate: true });

const cwd = scratchFolder();
writeFileSync(join(cwd, "bot.json"), JSON.stringify({ ...config, database: "bot.db" }));
const env = { BOTSEAL_CONFIG: "bot.json", BOTSEAL_KEYS_FILE: keys, NODE_EXTRA_CA_CERTS };
execFileSync(process.execPath, [COMMAND, "database", "create"], { cwd, env, stdio: "ignore" });
const { port } = await startServer(
  (port) => [process.execPath, COMMAND, "proxy", "--port", port, "--allow-private", "--no-password"],
  { cwd, env },
);
const proxy = { server: `http://127.0.0.1:${port}`, bypass: "<-loopback>" };

const contexts = {
  "Plain Chromium": () => browser.newContext({ ignoreHTTPSErrors: true }),
  newBotContext: () => newBotContext(browser, bot),
  "botseal proxy, on SQLite": () => browser.newContext({ ignoreHTTPSErrors: true, proxy }),
};

/** In a new context, so that the browser has no connection open. */
async function timeLoad(newContext, url) {
  const context = await newContext();
  const page = await context.newPage();
  const startedAt = performance.now();
  await page.goto(url);
  const milliseconds = performance.now() - startedAt;
  assert.equal(
    await page.$$eval("img", (images) => images.filter((image) => image.naturalWidth).length),
    PARTS,
  );
  await context.close();
  return milliseconds;
}

const knownSite = await startSites();
for (const [visit, site] of [
  ["a site that the bot has visited", () => knownSite],
  ["a first visit, with three robots.txt files to fetch", startSites],
]) {
  const contenders = Object.entries(contexts).map(([name, newContext]) => [
    name,
    // The pause keeps each bot's pages a Crawl-delay apart, and its parts within their bound.
    async () => (await sleep(1000), timeLoad(newContext, await site())),
  ]);
  const title = `${PARTS} parts on three hosts that answer in ${ANSWER_MS} ms: ${visit}`;
  printRatios(title, await interleaved(Object.fromEntries(contenders), ROUNDS), "ms");
}
await browser.close();
process.exit();
