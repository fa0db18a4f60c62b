// Sites that are sloppy, broken or away, through bot.fetch and through the proxy.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http2 from "node:http2";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { describe, expect, it } from "vitest";
import { createGuardedFetch } from "../../lib/adapters/node/transport.ts";
import { fetchRobots } from "../../lib/protocol/robots/fetch.ts";
import { botFolder, makeBot } from "../support/bots.ts";
import { addCleanup } from "../support/cleanup.ts";
import { requestProblemsAt, respondWith, website } from "../support/crawl.ts";
import { serveDns } from "../support/dns.ts";
import { botseal, eventually } from "../support/processes.ts";
import { launchProxy, serveEgress, serveProxyFor } from "../support/proxies.ts";
import { freePort, rawRequest } from "../support/servers.ts";

const dns = await serveDns();
const newBot = (options) =>
  makeBot({ requestsPerSecond: 1000 }, { allowPrivate: true, dns: dns.address, ...options });
const bot = await newBot();
const proxy = await serveProxyFor(bot);

const OK = "HTTP/1.1 200 OK\r\n";
const BODY = "Content-Length: 2\r\n\r\nok";
const LF_ONLY = "HTTP/1.1 200 OK\nContent-Length: 2\n\nok";
/** It leaves the connection open, as if it could be used again. */
const raw = (bytes) => (request) => request.socket.write(bytes, "latin1");

// The proxy's client is Node's, with its strict parser.
const CLIENTS = {
  async "bot.fetch"(url, options) {
    const response = await bot.fetch(url, options);
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    };
  },
  async "the proxy"(url, options) {
    const response = await proxy.get(url, options);
    return { ...response, body: String(response.body) };
  },
};

describe.each(Object.entries(CLIENTS))("%s", (_, get) => {
  it.each([
    ["LF line ends", LF_ONLY, {}],
    ["an LF after the length", `${OK}Content-Length: 2\r\nX-A: 1\n\nok`, { "x-a": "1" }],
    ["an unasked 100", `HTTP/1.1 100 Continue\r\n\r\n${OK}${BODY}`, {}],
    ["a space before a colon", `${OK}X-A : 1\r\nContent-Length : 2\r\n\r\nok`, { "x-a": "1" }],
    ["a folded line", `${OK}X-A: 1\r\n 2\r\n${BODY}`, { "x-a": "1 2" }],
    ["control characters", `HTTP/1.1 200 O\x01K\r\nX-A: 1\x012\xE5\r\n${BODY}`, { "x-a": "1 2\xE5" }],
    ["a space in a name", `${OK}X A: 1\r\n${BODY}`, {}],
    [
      "a false length beside chunks",
      `${OK}Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n`,
      {},
    ],
    ["bytes after its end", `${LF_ONLY}junk`, {}],
  ])("reads an answer with %s, and repeats only the first request", async (_, answer, headers) => {
    const site = await website({ "/a": raw(answer), "/b": raw(answer) }, { tls: true });
    for (const path of ["/a", "/b"]) {
      const response = await get(site.origin + path);
      expect(response).toMatchObject({ status: 200, headers, body: "ok" });
      expect(response.headers["content-length"] ?? "2").toBe("2");
    }
    expect(site.paths()).toEqual(["/robots.txt", "/a", "/a", "/b"]);
    expect(await requestProblemsAt([site], bot)).toEqual([]);
  });

  it("obeys a sloppy robots.txt, and never reads a second answer from a connection", async () => {
    const robots = "User-agent: *\nDisallow: /private";
    const site = await website({
      "/robots.txt": raw(`HTTP/1.1 200 OK\nContent-Length: ${robots.length}\n\n${robots}`),
      "/a": raw(`${LF_ONLY}${OK}Content-Length: 5\r\n\r\nstray`),
    });
    expect([(await get(`${site.origin}/a`)).body, (await get(`${site.origin}/b`)).body]).toEqual([
      "ok",
      "page",
    ]);
    const refusal = await get(`${site.origin}/private`).catch((error) => ({ body: error.message }));
    expect(refusal.body).toContain("robots.txt disallows it");
    expect(site.paths()).toEqual(["/robots.txt", "/robots.txt", "/a", "/b"]);
    expect(site.connections).toBe(4);
  });

  it.each(["", "form"])("sends a POST of %j once, and reads its sloppy answer", async (body) => {
    const site = await website({ "/": raw(`HTTP/1.1 100 Continue\r\n\r\n${LF_ONLY}`) });
    expect(await get(site.origin, { method: "POST", body })).toMatchObject({ status: 200, body: "ok" });
    expect(site.paths()).toEqual(["/robots.txt", "/"]);
    expect([site.requests[1].headers["content-length"], String(site.requests[1].body)]).toEqual([
      String(body.length),
      body,
    ]);
    expect(await requestProblemsAt([site], bot)).toEqual([]);
  });

  it("streams a long answer to a POST, and fails one that is cut short", async () => {
    const site = await website({
      "/long": respondWith(200, {}, "x".repeat(2 ** 23)),
      "/cut": ({ socket }) => socket.end(`${OK}Content-Length: 5\r\n\r\nok`),
    });
    expect((await get(`${site.origin}/long`, { method: "POST" })).body).toHaveLength(2 ** 23);
    await expect(get(`${site.origin}/cut`, { method: "POST" })).rejects.toThrow();
  });

  it.each([
    [304, "20"],
    [204, undefined],
  ])("gives a %i that has a length", async (status, length) => {
    const site = await website({
      "/": raw(`HTTP/1.1 ${status} X\r\nContent-Length: 20\r\nETag: "a"\r\n\r\n`),
    });
    for (const path of ["/", "/"]) {
      const response = await get(site.origin + path);
      expect(response).toMatchObject({ status, headers: { etag: '"a"' }, body: "" });
      if (get === CLIENTS["the proxy"]) expect(response.headers["content-length"]).toBe(length);
    }
    expect(site.paths()).toEqual(["/robots.txt", "/", "/"]);
  });
});

it("passes on only well-formed HTTP, and none of our own headers in disguise", async () => {
  const answer = "HTTP/1.1 200 OK\nBotseal-Refused : excluded\nA : 1\n\t2\nB c: 3\nContent-Length: 2\n\nokay";
  const site = await website({ "/": raw(answer) });
  const socket = connect(proxy.port, "127.0.0.1");
  socket.write(`GET ${site.origin}/ HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n`);
  expect(await text(socket)).toBe(`${OK}A: 1\t2\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok`);
});

it("reads a sloppy answer through another proxy", async () => {
  const [egress, site] = [await serveEgress(), await website({ "/": raw(LF_ONLY) }, { tls: true })];
  const behind = await newBot({ proxy: egress.url });
  expect(await (await behind.fetch(site.origin)).text()).toBe("ok");
  const plain = await website();
  expect(await (await behind.fetch(plain.origin, { method: "POST", body: "x" })).text()).toBe("page");
  expect(egress.asked.at(-1).line).toBe(`POST ${plain.origin}/`);
});

it("lets the robots.txt tool read what the crawler reads, and forgives a key directory nothing", async () => {
  const site = await website({ "/robots.txt": raw(LF_ONLY) });
  const fetchDocument = createGuardedFetch({ allowPrivate: true });
  expect(await fetchRobots(site.origin, fetchDocument)).toMatchObject({ status: 200 });
  for (const url of Array(2).fill(new URL("/robots.txt", site.origin))) {
    const result = await fetchDocument(url, { maxBytes: 99, timeoutMs: 9000 });
    expect(result).toEqual({ ok: false, failure: "network", detail: "MALFORMED_RESPONSE" });
  }
});

it("gives a repeated request a turn and a record of its own", { tags: ["build"] }, async () => {
  const home = await botFolder({ database: "botseal.db" });
  const site = await website({
    "/robots.txt": "User-agent: *\nCrawl-delay: 1",
    "/a": raw(LF_ONLY),
    "/b": raw("HTTP/1.1 304 X\r\nContent-Length: 20\r\n\r\n"),
  });
  const running = await launchProxy(home, ["--allow-private"]);
  for (const path of ["/b", "/a"]) await rawRequest(running.url, { path: site.origin + path });
  await running.stop();
  expect(site.requests[3].time - site.requests[2].time).toBeGreaterThanOrEqual(990);
  const { requests } = (
    await botseal("history 127.0.0.1 --json", { cwd: home.folder, env: home.env })
  ).json();
  expect(requests.slice(1)).toMatchObject([
    { url: `${site.origin}/b`, status: 304, bytes: 0, failure: null },
    { url: `${site.origin}/a`, status: null, failure: "MALFORMED_RESPONSE" },
    { url: `${site.origin}/a`, status: 200, bytes: 2, failure: null },
  ]);
});

describe("what cannot be read", () => {
  it.each([
    ["no status line", "<html>"],
    ["two lengths", `${OK}Content-Length: 3\r\n${BODY}`],
    ["a status below 100", `HTTP/1.1 099 OK\r\n${BODY}`],
    ["an unasked upgrade", "HTTP/1.1 101 OK\r\nUpgrade: x\r\nConnection: upgrade\r\n\r\n"],
  ])("names the cause of an answer with %s", async (_, answer) => {
    const site = await website({ "/": raw(answer) });
    const { status, body } = await proxy.get(site.origin);
    const cause = "the server's answer is damaged, or is not HTTP";
    expect([status, String(body)]).toEqual([502, `The request failed: ${cause}: UNREADABLE_RESPONSE.\n`]);
    await expect(bot.fetch(site.origin)).rejects.toMatchObject({
      name: "TypeError",
      cause: { message: cause },
    });
    expect(site.paths()).toEqual(["/robots.txt", "/", "/", "/"]);
  });

  const credentials = {
    key: readFileSync(process.env.TEST_TLS_KEY),
    cert: readFileSync(process.env.NODE_EXTRA_CA_CERTS),
  };
  const speakHttp2 = (socket) => http2.createServer().emit("connection", socket);
  it.each([
    ["in the clear", "http", () => createServer(speakHttp2)],
    [
      "and says so in the handshake",
      "https",
      () => createTlsServer({ ...credentials, ALPNProtocols: ["h2"] }),
    ],
  ])("says that a site speaks only HTTP/2 %s", async (_, scheme, create) => {
    const server = create();
    await once(server.listen(0, "127.0.0.1"), "listening");
    addCleanup(() => void server.close());
    const { status, body } = await proxy.get(`${scheme}://127.0.0.1:${server.address().port}/`);
    expect([status, String(body)]).toEqual([502, expect.stringContaining("the server speaks only HTTP/2")]);
  });
});

describe("a site whose robots.txt cannot be had", () => {
  const robotsAt = async (route) => (await website({ "/robots.txt": route })).origin;
  it.each([
    ["no such host", () => "http://gone.test", 502, "DNS has no address for that host name"],
    [
      "a refused connection",
      async () => `http://127.0.0.1:${await freePort()}`,
      502,
      "refused the connection",
    ],
    ["a 503", () => robotsAt(respondWith(503)), 503, "HTTP 503"],
    ["a 429", () => robotsAt(respondWith(429)), 503, "HTTP 429"],
    [
      "a file in UTF-16",
      () => robotsAt(respondWith(200, {}, Buffer.from("\uFEFFa", "utf16le"))),
      403,
      "not UTF-8",
    ],
  ])("answers for %s, and again from the cache", async (_, start, expected, cause) => {
    const origin = await start();
    for (const path of ["/a", "/b"]) {
      const { status, headers, body } = await proxy.get(origin + path);
      expect([status, headers["botseal-refused"]]).toEqual([expected, "robots-unavailable"]);
      expect(String(body)).toContain(cause);
      if (expected === 503) expect(Number(headers["retry-after"])).toBeGreaterThan(30);
      else expect(headers).not.toHaveProperty("retry-after");
    }
    await expect(bot.fetch(origin)).rejects.toMatchObject({
      name: "RefusalError",
      code: "robots-unavailable",
    });
  });
});

describe("an answer that begins late", () => {
  it("gets the time that --max-idle-seconds gives it", { tags: ["build"] }, async () => {
    const site = await website({ "/": () => {} });
    const running = await launchProxy(await botFolder(), ["--allow-private", "--max-idle-seconds", "2"]);
    const { status, body } = await rawRequest(running.url, { path: site.origin });
    expect([status, String(body)]).toEqual([504, expect.stringContaining("for 2 seconds")]);
  });

  it.each(["GET", "POST"])(
    "is given up after maxIdleSeconds, with its connection, for %s",
    async (method) => {
      const site = await website({ "/": () => {} });
      const impatient = await newBot({ maxIdleSeconds: 1.5 });
      await expect(impatient.fetch(site.origin, { method })).rejects.toMatchObject({ name: "TimeoutError" });
      await eventually(() => expect(site.requests[1].message.socket.destroyed).toBe(true));
    },
  );
});
