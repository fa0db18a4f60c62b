import { once } from "node:events";
import http2 from "node:http2";
import { text } from "node:stream/consumers";
import { parseDictionary, serializeItem } from "structured-headers";
import { describe, expect, it, vi } from "vitest";
import { createGate, memoryReplayStore } from "../../../lib/index.ts";
import { NOW, testClock } from "../../support/bots.ts";
import { BROWSER, GOOGLE_LIST, GOOGLEBOT, addressListJson, ptrQuery, serveDns } from "../../support/dns.ts";
import { eventually, launchServer, run } from "../../support/processes.ts";
import { publishedBot } from "../../support/published-bot.ts";
import { freePort, rawRequest, serve } from "../../support/servers.ts";
import { AGENT, peerKey, signedBy } from "../../support/signers.ts";

const key = await peerKey();
const dns = await serveDns({ [ptrQuery("198.51.100.1")]: "SERVFAIL" });
const pins = { [AGENT]: { keys: [key.jwk] }, [GOOGLE_LIST]: addressListJson("66.249.66.0/27") };
const gateWith = (options) =>
  createGate({
    hosts: ["shop.test"],
    pins,
    offline: true,
    dns: dns.address,
    clock: testClock(),
    record: () => {},
    ...options,
  });

const VISITORS = {
  browser: () => [{ "user-agent": BROWSER }, "203.0.113.9"],
  google: () => [{ "user-agent": GOOGLEBOT }, "66.249.66.1"],
  // In a log, this address would look anonymised.
  impostor: () => [{ "user-agent": GOOGLEBOT }, "203.0.113.0"],
  unchecked: () => [{ "user-agent": GOOGLEBOT }, "198.51.100.1"],
  signer: () => [signedBy(key).headers, "203.0.113.9"],
  late: () => [signedBy(key, { created: 1, expires: 2 }).headers, "203.0.113.9"],
};

async function stopped(rules, url = "/api/a") {
  const gate = gateWith({ trustedProxies: [], policy: rules && { rules } });
  const names = [];
  for (const [name, visitor] of Object.entries(VISITORS)) {
    const [headers, remoteAddress] = visitor();
    if (
      (
        await gate.decide(
          { method: "GET", url, headers: { host: "shop.test", ...headers } },
          { remoteAddress },
        )
      ).action !== "allow"
    )
      names.push(name);
  }
  return names.join(" ");
}

describe("a policy", () => {
  const EVERYBODY = Object.keys(VISITORS).join(" ");

  it.each([
    [undefined, ""],
    [[{ conclusion: "impostor", action: "deny" }], "impostor"],
    [[{ crawler: "GOOGLEBOT", action: "deny" }], "google impostor unchecked"],
    [
      [{ crawler: "Googlebot", action: "allow" }, { action: "deny" }],
      "browser impostor unchecked signer late",
    ],
    [
      [{ agent: "https://peer.test", action: "allow" }, { action: "deny" }],
      "browser google impostor unchecked late",
    ],
    [[{ reason: ["expired", "replayed"], action: "deny" }], "late"],
    [[{ path: "/api/", action: "ask-signature" }], "browser google impostor unchecked late"],
    [[{ path: "/other/", action: "deny" }], ""],
  ])("%j stops: %s", async (rules, expected) => expect(await stopped(rules)).toBe(expected));

  it.each([
    "/API/a",
    "/a\\b/../api/a",
    "/a/../api/a#/../../b",
    "/public/..;/api/a",
    "/./api/a",
    "/%61pi/a",
    "//api/a",
    "/public/../api/a",
    "/api/../public/a",
    "/public/..%2Fapi/a",
    "https://shop.test/api/a",
  ])("is not slipped by %s", async (url) => {
    expect(await stopped([{ path: "/api/", action: "deny" }], url)).toBe(EVERYBODY);
    expect(await stopped([{ path: "/public/", action: "allow" }, { action: "deny" }], url)).toBe(EVERYBODY);
  });

  it("leaves robots.txt readable", async () =>
    expect(await stopped([{ action: "deny" }], "/robots.txt")).toBe(""));

  it.each([
    { conclusion: "impostor", action: "deny" },
    { conclusion: "genuine", action: "allow" },
    { crawler: "Googlebot", action: "allow" },
  ])("with %j does not start until the proxies are stated", async (rule) => {
    expect(() => gateWith({ policy: { rules: [rule] } })).toThrow("trustedProxies");
    const gate = gateWith({ policy: { rules: [rule] }, trustedProxies: [] });
    const request = { url: "/", headers: { "user-agent": GOOGLEBOT, "x-real-ip": "x" } };
    const { identification } = await gate.decide(request, { remoteAddress: "203.0.113.9" });
    expect(identification.conclusion).toBe("impostor");
  });

  it.each([{}, { requireComponents: ["@method", "@path"], requireNonce: true }])(
    "asks for a signature that follows the draft, and that it then accepts with %j",
    async (settings) => {
      const gate = gateWith({ ...settings, policy: { rules: [{ action: "ask-signature" }] } });
      const { refusal } = await gate.screen(new Request("https://shop.test/a"));
      const [[label, [items, asked]], ...others] = parseDictionary(refusal.headers.get("accept-signature"));
      const values = {
        "@authority": "shop.test",
        "@method": "GET",
        "@path": "/a",
        "signature-agent": `"${AGENT}"`,
      };
      const covers = Object.fromEntries(items.map((item) => [serializeItem(item), values[item[0]]]));
      const agent = `${label}="${AGENT}"`;
      const signed = signedBy(key, {
        label,
        agent,
        covers,
        nonce: asked.get("nonce"),
        tag: asked.get("tag"),
      });
      expect(others).toEqual([]);
      expect(await gate.decide(signed)).toMatchObject({
        action: "allow",
        verdict: { outcome: "verified", warnings: [] },
      });
    },
  );

  it("names a wrong field", () => {
    expect(() =>
      gateWith({ policy: { rules: [{ action: "deny", bot: "x" }, { action: "block" }] } }),
    ).toThrow(/rules\[0\]\.bot: unknown field[^]*rules\[1\]\.action/);
  });
});

it("only observes by default, even when DNS, Redis, the directory and the record sink are all down", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  vi.stubEnv("BOTSEAL_REDIS_URL", `redis://127.0.0.1:${await freePort()}`);
  const gate = gateWith({
    offline: false,
    allowPrivate: true,
    record: () => Promise.reject(new Error("full")),
  });
  const decide = (signing) =>
    gate.decide(signedBy(key, { ...signing, headers: { "user-agent": GOOGLEBOT } }), {
      remoteAddress: "198.51.100.1",
    });
  expect(await decide()).toMatchObject({
    action: "allow",
    verdict: { reason: "replay-store-unavailable" },
    identification: { cause: "dns-failure" },
  });
  expect(await decide({ agent: `"https://127.0.0.1:${await freePort()}"` })).toMatchObject({
    action: "allow",
    verdict: { reason: "directory-unreachable" },
  });
});

it.each([
  ["nobody", {}, "replay-store-unavailable"],
  ["the site's catalogue", { crawlers: [{ name: "Peer", operator: "Peer", agents: [AGENT] }] }, null],
  ["the policy", { policy: { rules: [{ agent: AGENT, action: "allow" }] } }, null],
])(
  "after a flood of strangers, only a named agent keeps its share of nonces: named by %s",
  async (_, options, reason) => {
    const replay = memoryReplayStore(20);
    for (let n = 0; n < 20; n++) replay.record({ id: `${n}`, until: NOW + 60, now: NOW, site: `${n}.test` });
    const directory = await serve((_, response) => response.end(JSON.stringify({ keys: [key.jwk] })));
    const agent = `${directory.origin}/keys`;
    const named = JSON.parse(JSON.stringify(options).replace(AGENT, agent));
    const gate = gateWith({ ...named, replay, offline: false, allowPrivate: true });
    expect((await gate.decide(signedBy(key, { agent: `"${agent}"` }))).verdict.reason).toBe(reason);
  },
);

it("believes X-Forwarded-For only from a trusted proxy", async () => {
  const request = {
    url: "/",
    headers: { "user-agent": GOOGLEBOT, "x-forwarded-for": "1.1.1.1, 66.249.66.1" },
  };
  const conclude = async (trustedProxies) =>
    (await gateWith({ trustedProxies }).decide(request, { remoteAddress: "203.0.113.9" })).identification;
  expect((await conclude(["203.0.113.9"])).conclusion).toBe("genuine");
  expect((await conclude(["192.0.2.1"])).conclusion).toBe("impostor");
  expect((await conclude([])).conclusion).toBe("impostor");
  expect((await conclude(undefined)).cause).toBe("forwarded");
  expect((await conclude(["0.0.0.0/0"])).cause).toBe("no-address");
});

it("overwrites a client's result headers, looks nothing up for a browser, and records no query", async () => {
  const records = [];
  const gate = gateWith({ record: (record) => void records.push(record) });
  const server = await serve((request, response) =>
    gate.middleware(request, response, () =>
      response.end(
        JSON.stringify([
          request.headers,
          request.rawHeaders,
          request.headersDistinct,
          request.botseal.action,
        ]),
      ),
    ),
  );
  dns.queries.length = 0;
  for (const forged of [{ "Botseal-Conclusion": "forged", Botseal_Agent: "forged" }, {}]) {
    const { body } = await rawRequest(`${server.origin}/a?secret`, {
      headers: { "user-agent": BROWSER, ...forged },
    });
    expect(String(body)).not.toContain("forged");
    expect(JSON.parse(body)).toMatchObject([
      { "botseal-conclusion": "unknown", "botseal-agent": "none" },
      expect.anything(),
      {},
      "allow",
    ]);
  }
  expect(dns.queries).toEqual([]);
  expect(records[0]).toMatchObject({
    event: "gate",
    path: "/a",
    claimed: null,
    verdict: { reason: "unsigned" },
  });
});

describe("the examples", { tags: ["build"] }, () => {
  async function start(args, env) {
    const [port, peer] = [await freePort(), await publishedBot()];
    await launchServer(port, process.execPath, args, {
      env: { PORT: port, SITE_HOST: "127.0.0.1", PARTNERS: peer.agent, ...env },
    });
    return { ...peer, origin: `http://127.0.0.1:${port}` };
  }

  it("Express gives a verified agent JSON and a higher rate limit", async () => {
    const { origin, send, agent } = await start(["examples/express.mjs", "--allow-private"]);
    const url = `${origin}/products`;
    const statuses = { anybody: [], agent: [] };
    for (let round = 0; round < 12; round++) {
      statuses.anybody.push((await rawRequest(url)).status);
      statuses.agent.push((await send(url)).status);
    }
    expect(statuses).toEqual({ anybody: [...Array(10).fill(200), 429, 429], agent: Array(12).fill(200) });
    expect(JSON.parse((await send(url)).body).agent).toBe(agent);
  });

  it("Hono asks for a signature", async () => {
    const { origin, send, agent } = await start(["examples/hono.mjs", "--allow-private"]);
    expect((await rawRequest(origin)).status).toBe(200);
    expect(await rawRequest(`${origin}/api/whoami`)).toMatchObject({
      status: 403,
      headers: { "accept-signature": expect.stringContaining('tag="web-bot-auth"') },
    });
    expect(JSON.parse((await send(`${origin}/api/whoami`)).body)).toMatchObject({
      agent,
      conclusion: "genuine",
    });
  });

  it("Next.js passes the identity to its routes", async () => {
    const next = "node_modules/next/dist/bin/next";
    const build = await run(process.execPath, [next, "build", "examples/next"], {
      env: { NEXT_TELEMETRY_DISABLED: "1" },
    });
    expect(build.status, build.stdout + build.stderr).toBe(0);
    const { origin, send, forge, agent } = await start(
      [next, "start", "examples/next", "--hostname", "127.0.0.1"],
      { ALLOW_PRIVATE: "1" },
    );
    expect(JSON.parse((await send(`${origin}/?a=1`)).body)).toEqual({ agent, conclusion: "genuine" });
    expect(
      JSON.parse((await rawRequest(origin, { headers: { "botseal-agent": "forged" } })).body).agent,
    ).toBe("none");
    expect((await forge(`${origin}/`)).status).toBe(403);
  });
});

it("keeps its application alive when nobody reads the records any more", { tags: ["build"] }, async () => {
  const port = await freePort();
  const app = await launchServer(port, process.execPath, ["examples/hono.mjs"], { env: { PORT: port } });
  app.child.stdout.destroy();
  await eventually(async () => {
    await rawRequest(`http://127.0.0.1:${port}`);
    expect(app.stderr).toContain("records are being lost");
  });
  expect((await rawRequest(`http://127.0.0.1:${port}`)).status).toBe(200);
});

it("overwrites a client's result headers under HTTP/2", async () => {
  const gate = gateWith();
  const server = http2.createServer((request, response) =>
    gate.middleware(request, response, () =>
      response.end(JSON.stringify([request.headers, request.rawHeaders])),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = http2.connect(`http://127.0.0.1:${server.address().port}`);
  const seen = await text(client.request({ "botseal-agent": "forged", botseal_agent: "forged" }));
  client.close();
  server.close();
  expect(seen).toContain("botseal-agent");
  expect(seen).not.toContain("forged");
});
