import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { respondWith, website } from "../support/crawl.ts";
import { fleet, historyOf } from "../support/fleet.ts";
import { CLI, launchServer, run } from "../support/processes.ts";
import { freePort, rawRequest } from "../support/servers.ts";

const ROBOTS = gzipSync("# Welcome.\n".repeat(100));
const PAGE = gzipSync("<p>A paragraph.</p>".repeat(5000));
const GZIP = { "content-encoding": "gzip" };

const ROUTES = {
  "/robots.txt": respondWith(200, GZIP, ROBOTS),
  "/page": respondWith(200, GZIP, PAGE),
  "/moved": (_, response) => {
    response.writeHead(301, { location: "/page" }).flushHeaders();
    setTimeout(() => response.end("x".repeat(169)), 20);
  },
  "/slow": (_, response) => {
    response.write("12345");
    setTimeout(() => response.end("67"), 300);
  },
  "/endless": (_, response) => {
    const timer = setInterval(() => response.write("a line\n".repeat(1000)), 5);
    response.on("close", () => clearInterval(timer));
  },
  "/endless-redirect": (_, response) => response.writeHead(302, { location: "/page" }).write("x"),
};

const lasted = ({ time, ended }) => Date.parse(ended) - Date.parse(time);

it("records the bytes of bot.fetch as they were sent, and when each request ended", async () => {
  const [site, bot] = [await website(ROUTES), await fleet()];
  const crawler = await bot.crawler();
  for (const path of ["/moved", "/slow", "/endless-redirect"])
    await (await crawler.bot.fetch(site.origin + path)).text();
  await (await crawler.bot.fetch(`${site.origin}/endless`)).body.cancel();
  await crawler.bot.fetch(`${site.origin}/page`, { method: "HEAD" });
  await crawler.close();

  const history = await historyOf(bot.open(), "127.0.0.1");
  expect(history).toMatchObject([
    { status: 200, bytes: ROBOTS.length, complete: true },
    { status: 301, bytes: 169, complete: true },
    { status: 200, bytes: PAGE.length, complete: true },
    { status: 200, bytes: 7, complete: true },
    { status: 302, bytes: 1, complete: false },
    { status: 200, bytes: PAGE.length, complete: true },
    { status: 200, url: `${site.origin}/endless`, complete: false },
    { status: 200, method: "HEAD", bytes: 0, complete: true },
  ]);
  expect(Math.min(...history.map(lasted))).toBeGreaterThanOrEqual(0);
  expect(lasted(history[3])).toBeGreaterThanOrEqual(295);
});

it("records the same through the proxy", { tags: ["build"] }, async () => {
  const [site, bot, port] = [await website(ROUTES), await fleet(), await freePort()];
  const args = [CLI, "proxy", "--port", String(port), "--allow-private"];
  const env = { ...bot.env, BOTSEAL_PROXY_TOKEN: "a-password-for-this-test" };
  const proxy = await launchServer(port, process.execPath, args, { env, cwd: bot.folder });
  const headers = {
    host: site.host,
    "proxy-authorization": `Basic ${btoa(`me:${env.BOTSEAL_PROXY_TOKEN}`)}`,
  };
  for (const path of ["/moved", "/page", "/slow"])
    await rawRequest(`http://127.0.0.1:${port}`, { path: site.origin + path, headers });
  await proxy.stop();

  const history = await historyOf(bot.open(), "127.0.0.1");
  expect(history).toMatchObject(
    [ROBOTS.length, 169, PAGE.length, 7].map((bytes) => ({ bytes, complete: true })),
  );
  expect(lasted(history[3])).toBeGreaterThanOrEqual(295);
});

it("records the answer to `botseal fetch URL | head`", { tags: ["build"] }, async () => {
  const [site, bot] = [await website(ROUTES), await fleet()];
  const script = `"${process.execPath}" "${CLI}" fetch ${site.origin}/endless --allow-private | head -1`;
  expect(
    await run("bash", ["-o", "pipefail", "-c", script], { env: bot.env, cwd: bot.folder }),
  ).toMatchObject({
    status: 0,
    stdout: "a line\n",
    stderr: `200 ${site.origin}/endless\n`,
  });
  const [, request] = await historyOf(bot.open(), "127.0.0.1");
  expect(request).toMatchObject({ status: 200, complete: false, ended: expect.any(String) });
  expect(request.bytes).toBeGreaterThan(0);
});
