// @module-tag chromium
import { beforeAll, expect, it } from "vitest";
import { newBotContext } from "../../../lib/playwright.ts";
import { makeBot } from "../../support/bots.ts";
import { respondWith, requestProblemsAt, redirect, website } from "../../support/crawl.ts";
import { eventually } from "../../support/processes.ts";
import { openBrowser } from "../../support/site.ts";

const bot = await makeBot({}, { allowPrivate: true });
let browser;
beforeAll(async () => (browser = await openBrowser(["--site-per-process"])));

const script = (text) => respondWith(200, { "content-type": "text/javascript" }, text);

it("signs every request of a crawl: redirects, subresources, frames, workers and popups", async () => {
  const other = await website({ "/frame": '<img src="/in-frame">' });
  other.host = `localhost:${other.port}`;
  const elsewhere = `http://${other.host}`;
  const site = await website({
    "/start": respondWith(302, { location: "/page", "set-cookie": ["a=1", "b=2"] }),
    "/image": redirect(307, `${elsewhere}/moved-image`),
    "/worker.js": script('fetch("/from-worker")'),
    "/page": `<meta charset="utf-8"><img src="/image"><iframe src="${elsewhere}/frame"></iframe><a href="/popup-link" target="_blank">go</a>
      <script>fetch("/post", { method: "POST", body: "héllo" }); new Worker("/worker.js"); open("${elsewhere}/popup")</script>`,
  });
  const context = await newBotContext(browser, bot);
  const page = await context.newPage();
  await page.goto(`${site.origin}/start`);
  await page.click("a");

  await eventually(() => {
    expect(site.paths()).toEqual(
      expect.arrayContaining([
        "/robots.txt",
        "/start",
        "/page",
        "/image",
        "/post",
        "/from-worker",
        "/popup-link",
      ]),
    );
    expect(other.paths()).toEqual(
      expect.arrayContaining(["/robots.txt", "/moved-image", "/frame", "/in-frame", "/popup"]),
    );
  });
  expect(page.url()).toBe(`${site.origin}/page`);
  const post = site.requests.find(({ url }) => url === "/post");
  expect([String(post.body), post.headers.cookie]).toEqual(["héllo", "a=1; b=2"]);
  expect(await page.evaluate(() => navigator.userAgent)).toBe(bot.userAgent);
  await context.close();
  expect(await requestProblemsAt([site, other], bot)).toEqual([]);
});

it("blocks what robots.txt disallows and what it cannot sign, and leaves other contexts alone", async () => {
  const sockets = await website();
  const site = await website({
    "/robots.txt": "User-agent: *\nDisallow: /private",
    "/": '<img src="/private.png">',
    "/hop": redirect(302, "/private"),
  });
  const blocked = [];
  const context = await newBotContext(browser, bot, {
    onBlocked: (url, { code }) => blocked.push([url, code]),
  });
  const page = await context.newPage();
  await page.goto(site.origin);
  await page.evaluate(
    (url) => new Promise((resolve) => (new WebSocket(url).onerror = resolve)),
    `ws://${sockets.host}`,
  );
  await expect(context.request.get(`${site.origin}/private/api`)).rejects.toThrow();
  expect(await page.evaluate(() => typeof RTCPeerConnection)).toBe("undefined");
  await expect(page.goto(`${site.origin}/hop`)).rejects.toThrow("net::ERR_");
  expect(sockets.connections).toBe(0);
  expect(site.paths().filter((path) => path.startsWith("/private"))).toEqual([]);
  expect(blocked).toEqual([
    [`${site.origin}/private.png`, "robots-disallowed"],
    [`${sockets.origin}/`, "request-unreadable"],
    [`${site.origin}/private/api`, "robots-disallowed"],
    [`${site.origin}/private`, "robots-disallowed"],
  ]);

  await (await browser.newPage()).goto(`${site.origin}/private`);
  expect(site.requests.find(({ url }) => url === "/private").headers).not.toHaveProperty("signature");
});

it("serves several contexts of one bot, each for as long as it is open", async () => {
  const site = await website();
  const [first, second] = await Promise.all([newBotContext(browser, bot), newBotContext(browser, bot)]);
  await first.close();
  await (await second.newPage()).goto(`${site.origin}/a`);
  expect(site.paths()).toContain("/a");
  expect(await requestProblemsAt([site], bot)).toEqual([]);
});

it("keeps apart two bots with one User-Agent", async () => {
  const other = await makeBot({}, { allowPrivate: true });
  const contexts = await Promise.all([newBotContext(browser, bot), newBotContext(browser, other)]);
  for (const [index, owner] of [bot, other].entries()) {
    const site = await website();
    await (await contexts[index].newPage()).goto(`${site.origin}/a`);
    expect(site.paths()).toContain("/a");
    expect(await requestProblemsAt([site], owner)).toEqual([]);
  }
});

it("crawls over TLS, uploads files, and signs context.request", async () => {
  const site = await website({ "/": "<p>home" }, { tls: true });
  const context = await newBotContext(browser, bot);
  const page = await context.newPage();
  await page.goto(site.origin);
  await page.evaluate(async () => {
    await fetch("/upload", { method: "PUT", body: new File(["content"], "a.txt") });
  });
  await context.request.get(`${site.origin}/api`);
  expect(site.paths()).toContain("/api");
  expect(String(site.requests.find(({ url }) => url === "/upload").body)).toBe("content");
  await context.close();
  expect(await requestProblemsAt([site], bot)).toEqual([]);
});

it("signs a shared worker's https requests, in a browser with the flag that the docs name", async () => {
  const other = await website({}, { tls: true });
  const worker = script(`fetch("${other.origin}/from-shared")`);
  const site = await website({ "/": "<p>home", "/shared.js": worker }, { tls: true });
  const context = await newBotContext(await openBrowser(["--ignore-certificate-errors"]), bot);
  const page = await context.newPage();
  await page.goto(site.origin);
  await page.evaluate(() => void (globalThis.worker = new SharedWorker("/shared.js")));
  await eventually(() => expect(other.paths()).toContain("/from-shared"));
  await context.close();
  expect(await requestProblemsAt([site, other], bot)).toEqual([]);
});

it("checks the site's certificate, though the browser checks none", async () => {
  const site = await website({}, { tls: true });
  const blocked = [];
  const context = await newBotContext(browser, bot, { onBlocked: (_, { message }) => blocked.push(message) });
  const page = await context.newPage();
  await expect(page.goto(`https://unlisted.localhost:${site.port}/`)).rejects.toThrow("net::ERR_");
  expect(blocked).toEqual([expect.stringContaining("ERR_TLS_CERT_ALTNAME_INVALID")]);
  expect(site.requests).toEqual([]);
});

it("gives a site that asks for a password the context's own, and never the proxy's", async () => {
  const site = await website({
    "/": (request, response) =>
      response.writeHead(request.headers.authorization ? 200 : 401, { "www-authenticate": "Basic" }).end("x"),
  });
  const context = await newBotContext(browser, bot, { httpCredentials: { username: "u", password: "p" } });
  expect((await (await context.newPage()).goto(site.origin)).status()).toBe(200);
  const given = site.requests.flatMap(({ headers }) => [
    headers.authorization,
    headers["proxy-authorization"],
  ]);
  expect(new Set(given)).toEqual(new Set([undefined, `Basic ${btoa("u:p")}`]));
});

it("refuses client certificates, which would not reach the site", async () => {
  await expect(newBotContext(browser, bot, { clientCertificates: [] })).rejects.toThrow("clientCertificates");
});

it("passes non-ASCII cookies and locations through unchanged", async () => {
  const bytes = (text) => Buffer.from(text).toString("latin1");
  const site = await website({
    "/": respondWith(302, { location: bytes("/中文"), "set-cookie": bytes("a=北") }),
  });
  const page = await (await newBotContext(browser, bot)).newPage();
  await page.goto(site.origin);
  expect(await page.evaluate(() => ((document.cookie = "b=京"), document.cookie))).toBe("a=北; b=京");
  await page.goto(`${site.origin}/next`);
  expect(site.paths()).toContain(encodeURI("/中文"));
  expect(site.requests.find(({ url }) => url === "/next").headers.cookie).toBe(bytes("a=北; b=京"));
});

it("does not let event streams use up an origin's turns", async () => {
  const site = await website({
    "/events": (_, response) => response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n"),
  });
  const page = await (await newBotContext(browser, bot)).newPage();
  await page.goto(site.origin);
  await page.evaluate(async () => {
    globalThis.streams = await Promise.all([1, 2, 3].map(() => fetch("/events", { cache: "no-store" })));
  });
  expect((await page.goto(`${site.origin}/next`)).status()).toBe(200);
});
