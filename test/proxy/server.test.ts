import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { requestTunnel } from "../../lib/adapters/node/sockets.ts";
import { getOutbound } from "../../lib/adapters/node/outbound.ts";
import { createAuthority, createIssuer } from "../../lib/proxy/certificates.ts";
import { serveProxy } from "../../lib/proxy/server.ts";
import { makeBot } from "../support/bots.ts";
import { addCleanup, scratchFolder } from "../support/cleanup.ts";
import { respondWith, requestProblemsAt, redirect, website } from "../support/crawl.ts";
import { eventually, run } from "../support/processes.ts";
import { freePort, rawRequest } from "../support/servers.ts";

const authority = await createAuthority();
const issueCertificate = await createIssuer(authority);
const bot = await makeBot({ requestsPerSecond: 1000 }, { allowPrivate: true, maxWaitSeconds: 20 });
const ROBOTS = { "/robots.txt": "User-agent: *\nDisallow: /private" };

async function proxyFor(crawler, settings) {
  const metrics = async () => "figures";
  const outbound = getOutbound(crawler);
  const server = await serveProxy({
    outbound,
    issueCertificate,
    port: 0,
    address: "127.0.0.1",
    metrics,
    ...settings,
  });
  addCleanup(() => server.close(0));
  const origin = `http://127.0.0.1:${server.port}`;
  return {
    ...server,
    origin,
    get: (url, options) => rawRequest(origin, { path: url, ...options }),
    tunnel: (host, port, headers = {}) => requestTunnel({ url: new URL(origin), headers }, host, port),
  };
}
const proxy = await proxyFor(bot);

async function secureTunnel(host, port, options) {
  const { socket } = await proxy.tunnel(host, port);
  const secure = connectTls({ socket, host, ca: authority.certificate, ...options });
  await once(secure, "secureConnect");
  return secure;
}

/** Writes these lines, and gives all that comes back. */
function exchange(socket, ...lines) {
  socket.write(`${[...lines, "Connection: close"].join("\r\n")}\r\n\r\n`);
  return text(socket);
}

describe("requests", () => {
  it("replaces the client's identity, signs a body, and drops what belongs to one hop", async () => {
    const site = await website();
    const headers = {
      "user-agent": "Googlebot",
      signature: "sig1=:AAAA:",
      "content-digest": "sha-256=:AAAA:",
      host: "other.test",
      connection: "x-hop, signature, content-length",
      "x-hop": "1",
      "x-kept": "1",
      "proxy-authorization": "Basic eDp5",
      "botseal-caller-id": "team-7",
      "transfer-encoding": "chunked",
    };
    const body = "GET /private HTTP/1.1\r\nHost: x\r\n\r\n";
    expect((await proxy.get(`${site.origin}/post`, { method: "DELETE", headers, body })).status).toBe(200);
    const { headers: received, body: bytes } = site.requests[1];
    expect(Object.keys(received).filter((name) => /^(x-|proxy|botseal|transfer)/.test(name))).toEqual([
      "x-kept",
    ]);
    expect([received.host, String(bytes)]).toEqual([site.host, body]);
    expect(received["signature-input"]).toContain("content-digest");
    expect(site.paths()).toEqual(["/robots.txt", "/post"]);
    expect(await requestProblemsAt([site], bot)).toEqual([]);
  });

  it("judges the path that it sends", async () => {
    const site = await website(ROBOTS);
    for (const path of ["/private", "/a/../private", "/a/%2e%2E/private", "/a\\..\\private", "/%70rivate"]) {
      const { status, headers } = await proxy.get(site.origin + path);
      expect([path, status, headers["botseal-refused"]]).toEqual([path, 403, "robots-disallowed"]);
    }
    await proxy.get(`${site.origin}/private/../open?a=1#/../private`);
    expect(site.paths()).toEqual(["/robots.txt", "/open?a=1"]);
    expect(await requestProblemsAt([site], bot)).toEqual([]);
  });

  it("does not go round in a circle when its upstream proxy is itself", async () => {
    const [site, port] = [await website({}, { tls: true }), await freePort()];
    const own = await proxyFor(await makeBot({}, { allowPrivate: true, proxy: `localhost:${port}` }), {
      port,
    });
    expect(String((await own.get(site.origin)).body)).toContain("is this proxy itself");
  });

  it("refuses a private address", async () => {
    const site = await website();
    const { status, headers } = await (await proxyFor(await makeBot())).get(site.origin);
    expect([status, headers["botseal-refused"], site.connections]).toEqual([403, "address-refused", 0]);
  });

  it("passes a site's 429 on, and then answers 429 itself", async () => {
    const site = await website({ "/busy": respondWith(429, { "retry-after": "120" }) });
    const own = await proxyFor(await makeBot({}, { allowPrivate: true }));
    expect((await own.get(`${site.origin}/busy`)).headers).not.toHaveProperty("botseal-refused");
    const { status, headers } = await own.get(`${site.origin}/next`);
    expect([status, headers["botseal-refused"]]).toEqual([429, "come-back-later"]);
    expect(Number(headers["retry-after"])).toBeGreaterThan(60);
    expect(site.paths()).not.toContain("/next");
  });

  it.each([
    [413, { "content-length": String(65 * 2 ** 20) }],
    [501, { connection: "upgrade", upgrade: "websocket" }],
    [501, { "transfer-encoding": "gzip, chunked" }],
    [400, { "transfer-encoding": "chunked", "content-length": "3" }],
  ])("answers %i to %j", async (expected, headers) => {
    const site = await website();
    const { status, headers: fields } = await proxy.get(site.origin, { method: "POST", headers });
    expect([status, fields["botseal-refused"], site.connections]).toEqual([
      expected,
      "request-unreadable",
      0,
    ]);
  });

  it("refuses a chunked body past the limit", async () => {
    const site = await website();
    const headers = { "transfer-encoding": "chunked", connection: "keep-alive" };
    const { status } = await proxy.get(site.origin, {
      method: "PUT",
      headers,
      body: Buffer.alloc(65 * 2 ** 20),
    });
    expect([status, site.paths()]).toEqual([413, ["/robots.txt"]]);
  });

  it("sends nothing for a client that gave up while it waited", async () => {
    const site = await website({ "/slow": () => {} });
    const ended = [];
    const crawler = await makeBot({}, { allowPrivate: true, maxInFlight: 1 });
    const own = await proxyFor(crawler, { onEnd: (outcome) => ended.push(outcome) });
    const socket = connect(own.port, "127.0.0.1");
    socket.write(
      ["/slow", "/queued"].map((path) => `GET ${site.origin}${path} HTTP/1.1\r\nHost: x\r\n\r\n`).join(""),
    );
    await eventually(() => expect(site.paths()).toContain("/slow"));
    socket.destroy();
    await eventually(() => expect(ended).toHaveLength(2));
    expect((await own.get(`${site.origin}/next`)).status).toBe(200);
    expect(site.paths()).toEqual(["/robots.txt", "/slow", "/next"]);
  });
});

describe("responses", () => {
  it("passes bytes and headers as they came, but for ours and Alt-Svc", async () => {
    const body = gzipSync("hello");
    const kept = [
      ["Content-Encoding", "gzip"],
      ["Set-Cookie", "a=\xE5\x8C\x97"],
      ["X-Big", "x".repeat(34_000)],
      ["Set-Cookie", "b=\xFF"],
      ["Content-Disposition", 'attachment; filename="\xE5\x8C\x97"'],
    ].map((field) => `${field.join(": ")}\r\n`);
    const dropped = 'Botseal-Refused: excluded\r\nAlt-Svc: h3=":443"\r\nConnection: close\r\n';
    const length = `Content-Length: ${body.length}\r\n`;
    const message = (...fields) =>
      Buffer.concat([Buffer.from(`HTTP/1.1 999 Go away\r\n${fields.flat().join("")}\r\n`, "latin1"), body]);
    const site = await website({ "/": ({ socket }) => socket.end(message(length, kept, dropped)) });
    const socket = connect(proxy.port, "127.0.0.1");
    socket.write(`GET ${site.origin}/ HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n`);
    const received = (await buffer(socket)).toString("latin1");
    expect(received).toBe(message(kept, length, "Connection: close\r\n").toString("latin1"));
  });

  it("gives a redirect, and the answer to HEAD, back to the client", async () => {
    const site = await website({
      "/": redirect(302, "/next"),
      "/file": respondWith(200, { "content-length": 9 }),
    });
    expect((await proxy.get(site.origin)).headers.location).toBe("/next");
    expect((await proxy.get(`${site.origin}/file`, { method: "HEAD" })).headers["content-length"]).toBe("9");
    expect(site.paths()).not.toContain("/next");
  });

  it("reads the site no faster than the client reads, and hangs up on it when the client does", async () => {
    const chunk = Buffer.alloc(2 ** 20);
    const flow = { sent: 0, closed: false };
    const endless = (_, response) => {
      const send = () => response.write(chunk, (error) => error || (flow.sent++, send()));
      response.on("close", () => (flow.closed = true));
      send();
    };
    const site = await website({ "/": endless });
    const [response] = await once(http.get(proxy.origin, { path: site.origin, agent: false }), "response");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    expect(flow.sent).toBeLessThan(64);
    response.on("error", () => {}).resume();
    await eventually(() => expect(flow.sent).toBeGreaterThan(64));
    response.destroy();
    await eventually(() => expect(flow.closed).toBe(true));
  });

  it("lets other requests pass a client that has stopped reading", async () => {
    const site = await website({ "/video": respondWith(200, {}, Buffer.alloc(2 ** 26)) });
    const own = await proxyFor(await makeBot({}, { allowPrivate: true, maxInFlight: 1, maxWaitSeconds: 20 }));
    const [unread] = await once(
      http.get(own.origin, { path: `${site.origin}/video`, agent: false }),
      "response",
    );
    expect((await own.get(`${site.origin}/next`)).status).toBe(200);
    expect((await buffer(unread)).length).toBe(2 ** 26);
  });

  it("breaks the connection when the site does, and answers 502 when the site says nothing", async () => {
    const site = await website({
      "/half": (_, response) => response.write("half", () => response.destroy()),
      "/none": (_, response) => response.destroy(),
    });
    await expect(proxy.get(`${site.origin}/half`)).rejects.toThrow();
    const { status, headers } = await proxy.get(`${site.origin}/none`);
    expect([status, headers["botseal-refused"]]).toEqual([502, "fetch-failed"]);
  });
});

describe("tunnels", () => {
  it("signs for the tunnel's host and no other", async () => {
    const [site, other] = [await website({}, { tls: true }), await website({}, { tls: true })];
    const ask = async (...lines) => exchange(await secureTunnel("127.0.0.1", site.port), ...lines);
    const refused = /^HTTP\/1.1 403[^]*Botseal-Refused: address-refused/;
    expect(await ask("GET /a HTTP/1.1", `Host: ${other.host}`)).toMatch(refused);
    expect(await ask("GET /a HTTP/1.1", `Host: ${other.host}@${site.host}`)).toMatch(refused);
    expect(await ask(`GET ${other.origin}/a HTTP/1.1`, `Host: ${site.host}`)).toMatch(refused);
    expect(await ask(`CONNECT ${other.host} HTTP/1.1`, `Host: ${other.host}`)).toMatch(/^HTTP\/1.1 400/);
    for (const target of [`${site.origin}/whole`, `//${other.host}/path`, "/metrics"]) {
      expect(await ask(`GET ${target} HTTP/1.1`, `Host: ${site.host}`)).toMatch(/^HTTP\/1.1 200[^]*page/);
    }
    expect(site.paths()).toEqual(["/robots.txt", "/whole", `//${other.host}/path`, "/metrics"]);
    expect(other.connections).toBe(0);
    expect(await requestProblemsAt([site], bot)).toEqual([]);
  });

  it("shows a certificate for the tunnel's host, whatever name the handshake asks for", async () => {
    const handshake = secureTunnel("localhost", await freePort(), { servername: "shop.test" });
    await expect(handshake).rejects.toMatchObject({ code: "ERR_TLS_CERT_ALTNAME_INVALID" });
  });

  it("checks the site's certificate", async () => {
    const site = await website({}, { tls: true });
    const { status, body } = await proxy.get(`https://unlisted.localhost:${site.port}/`);
    expect([status, site.requests]).toEqual([502, []]);
    expect(String(body)).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  });

  it("reads plain HTTP in a tunnel, and lets no other protocol pass", async () => {
    const site = await website();
    const ask = async (...lines) => exchange((await proxy.tunnel("127.0.0.1", site.port)).socket, ...lines);
    expect(await ask("SSH-2.0-OpenSSH_9.2")).toMatch(/^HTTP\/1.1 400/);
    expect(await exchange(await secureTunnel("127.0.0.1", site.port), "EHLO bot.test")).toMatch(
      /^HTTP\/1.1 400/,
    );
    expect(site.connections).toBe(0);
    expect(await ask("GET /a HTTP/1.1", `Host: ${site.host}`)).toMatch(/^HTTP\/1.1 200/);
    expect(await requestProblemsAt([site], bot)).toEqual([]);
  });

  it.each([
    ["localhost", "-verify_hostname"],
    [`${"a".repeat(60)}.${"b".repeat(60)}.localhost`, "-verify_hostname"],
    ["127.0.0.1", "-verify_ip"],
    ["::1", "-verify_ip"],
  ])(
    "issues a certificate for %s that passes OpenSSL's strict check",
    { tags: ["openssl"] },
    async (host, flag) => {
      const socket = await secureTunnel(host, await freePort());
      const path = join(scratchFolder(), "ca.pem");
      writeFileSync(path, authority.certificate);
      const input = new X509Certificate(socket.getPeerCertificate().raw).toString();
      const args = ["verify", "-x509_strict", "-purpose", "sslserver", flag, host, "-CAfile", path];
      expect(await run("openssl", args, { input })).toMatchObject({ status: 0, stdout: "stdin: OK\n" });
    },
  );
});

describe("who may use it", () => {
  it("does nothing for the requests that a web page can send to its port", async () => {
    const site = await website();
    const headers = { host: site.host };
    for (const path of ["/", `//${site.host}/`, `/${site.origin}/`, "/metrics"]) {
      const named = path === "/metrics" ? { host: "rebound.test" } : headers;
      expect((await proxy.get(path, { headers: named })).status).toBe(400);
    }
    expect(site.connections).toBe(0);
    expect(String((await proxy.get("/metrics")).body)).toBe("figures");
  });

  it("asks for its token for requests, tunnels and metrics", async () => {
    const [site, locked] = [await website(), await proxyFor(bot, { token: "s3:cret" })];
    const statuses = async (credentials) => {
      const headers = credentials ? { "proxy-authorization": credentials } : {};
      return [
        (await locked.get(site.origin, { headers })).status,
        (await locked.tunnel("127.0.0.1", site.port, headers)).response.statusCode,
        (await locked.get("/metrics", { headers: credentials ? { authorization: credentials } : {} })).status,
      ];
    };
    for (const wrong of [undefined, "Basic ", `Basic ${btoa("me:s3:cre")}`, "s3:cret"]) {
      expect(await statuses(wrong)).toEqual([407, 407, 401]);
    }
    expect(site.connections).toBe(0);
    expect(await statuses(`Basic ${btoa("me:s3:cret")}`)).toEqual([200, 200, 200]);
    expect(await statuses("Bearer s3:cret")).toEqual([200, 200, 200]);
  });
});

describe("Botseal-Content-Signal", () => {
  const forged = { "Botseal-Content-Signal": "ai-train=yes" };
  const botFor = (uses) => makeBot({ uses, requestsPerSecond: 1000 }, { allowPrivate: true });

  it("says of each answer what robots.txt and its own header say, and never what the site put there", async () => {
    const site = await website({
      "/robots.txt": "Content-Signal: /shop search=yes\nUser-agent: __usage_ai-training\nDisallow: /shop",
      "/shop": respondWith(200, forged, "page"),
      "/press": respondWith(200, { "Content-Usage": ["search=y", "train-ai=n"] }, "page"),
      "/moved": respondWith(301, { "Content-Usage": "ai-use=n", location: "/" }),
      "/silent": respondWith(200, forged, "page"),
    });
    const own = await proxyFor(await botFor(["search", "ai-train"]));
    const seen = [];
    for (const path of ["/shop", "/press", "/moved", "/silent"]) {
      const { status, headers } = await own.get(site.origin + path, { headers: forged });
      seen.push([status, headers["botseal-content-signal"]]);
    }
    expect(seen).toEqual([
      [200, "search=yes, ai-train=no"],
      [200, "search=yes, ai-train=no"],
      [301, "ai-input=no"],
      [200, undefined],
    ]);
  });

  it("gives way to a refusal when the answer refuses all the bot's uses", async () => {
    const site = await website({ "/a": respondWith(200, { "Content-Usage": "train-ai=n" }, "the words") });
    const own = await proxyFor(await botFor(["ai-train"]));
    for (let round = 0; round < 5; round++) {
      const { status, headers, body } = await own.get(`${site.origin}/a`);
      expect([status, headers["botseal-refused"]]).toEqual([403, "robots-disallowed"]);
      expect(String(body)).toMatch(/^\S+ was not fetched: .*\(Content-Usage: train-ai=n\)\.\n$/);
    }
    expect((await own.get(`${site.origin}/b`)).status).toBe(200);
  });
});
