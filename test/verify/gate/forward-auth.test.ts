// @module-tag build
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { serveDns } from "../../support/dns.ts";
import { botseal, CLI, eventually, launchServer, ROOT, run } from "../../support/processes.ts";
import { publishedBot } from "../../support/published-bot.ts";
import { freePort, rawRequest, serve } from "../../support/servers.ts";
import { peerKey, signedBy } from "../../support/signers.ts";
import { startCaddy, startNginx } from "../../support/web-servers.ts";

const STRANGER = "meta-externalagent/1.1";

async function setUp(file, start) {
  const [port, app, peer] = [await freePort(), await serve(), await publishedBot()];
  const words = `gate --host 127.0.0.1 --port ${port} --allow-private --dns ${(await serveDns()).address} --trusted-proxy 127.0.0.1 --policy examples/gate/policy.json`;
  const gate = await launchServer(port, process.execPath, [CLI, ...words.split(" ")]);
  const documented = readFileSync(join(ROOT, "examples/gate", file), "utf8");
  const proxy = await start(documented.replace("127.0.0.1:8421", `127.0.0.1:${port}`), app);
  return { ...peer, gate, app, proxy };
}

function inNginx(documented, app) {
  const recommendedLog = readFileSync(join(ROOT, "content/snippets/nginx-log.conf"), "utf8");
  return startNginx(({ folder, port }) => {
    writeFileSync(join(folder, "page.html"), "static");
    return `${recommendedLog.replace("/var/log/nginx", folder)}
      server {
        listen 127.0.0.1:${port};
        ${documented}
        root ${folder};
        location / { proxy_pass ${app.origin}; }
        location /static/ { try_files $uri /page.html; }
        location = /page.html {}
      }`;
  });
}

const withoutLua = (documented, app) =>
  startNginx(
    ({ port }) => `include ${join(ROOT, "examples/gate/nginx-headers.conf")};
      server { listen 127.0.0.1:${port}; ${documented.replace("127.0.0.1:8080", app.host)} }`,
  );

const inCaddy = async (documented, app) =>
  startCaddy(
    () => `import botseal\nreverse_proxy ${app.host}`,
    documented.replaceAll("8422", await freePort()),
  );

describe.each([
  ["nginx", "nginx.conf", inNginx],
  ["nginx without Lua", "nginx-without-lua.conf", withoutLua],
  ["caddy", "Caddyfile", inCaddy],
])(
  "a real %s, with the documented configuration",
  { tags: ["nginx", "nginx-lua", "caddy"] },
  (_, file, start) => {
    it("lets a signed request through with its identity, and stops a forged or replayed one", async () => {
      const { proxy, app, bot, send, forge, agent } = await setUp(file, start);
      const url = `${proxy.origin}/api/a%2Fb?c=d`;
      const headers = {
        ...(await bot.sign({ url })),
        "botseal-request-id": "mine",
        "x-forwarded-uri": "/elsewhere",
      };
      expect((await rawRequest(url, { headers })).status).toBe(200);
      expect(app.requests[0].headers).toMatchObject({
        "botseal-agent": agent,
        "botseal-conclusion": "genuine",
      });
      expect((await rawRequest(url, { headers })).status).toBe(403);
      expect((await forge(`${proxy.origin}/page`)).status).toBe(403);
      expect(await rawRequest(url)).toMatchObject({
        status: 403,
        headers: { "accept-signature": expect.stringContaining("web-bot-auth") },
      });
      expect(app.requests).toHaveLength(1);
      expect(app.requests[0].url).toBe("/api/a%2Fb?c=d");
      expect((await send(`${proxy.origin}/page`)).status).toBe(200);
    });
  },
);

describe("nginx", { tags: ["nginx", "nginx-lua"] }, () => {
  it("takes an internal redirect for no replay, and its logs and the gate's records can be audited", async () => {
    const { proxy, gate, send, forge, agent } = await setUp("nginx.conf", inNginx);
    expect(String((await send(`${proxy.origin}/static/missing`)).body)).toBe("static");
    await forge(`${proxy.origin}/page`);
    await rawRequest(proxy.origin, { headers: { "user-agent": STRANGER } });
    await eventually(() => expect(gate.stdout.trim().split("\n")).toHaveLength(3));
    await proxy.stop();

    const audit = async (file, input) =>
      (await botseal(`logs ${file} --allow-private --json`, { cwd: proxy.folder, input })).json();
    const signatures = { requests: 2, verified: 1, failures: { "signature-mismatch": 1 } };
    const [signer, stranger] = [
      { token: agent, genuine: 1 },
      { token: "meta-externalagent", unknown: 1 },
    ];
    const forger = { token: "TestBot", unknown: 1 };
    const unproved = { token: "TestBot", unknown: 2 };
    expect(await audit("access.log")).toMatchObject({ lines: 3, skipped: 0, crawlers: [unproved, stranger] });
    expect(await audit("signed.log")).toMatchObject({ lines: 2, signatures, crawlers: [signer, forger] });
    expect(await audit("-", gate.stdout)).toMatchObject({
      lines: 3,
      signatures,
      crawlers: expect.arrayContaining(
        [signer, forger, stranger].map((each) => expect.objectContaining(each)),
      ),
    });
    expect(gate.stdout).not.toMatch(/nonce|sig1=/);
  });
});

describe("through nginx, the gate", { tags: ["nginx", "nginx-lua"] }, () => {
  it("is not made to look down by an overlong agent or a control character", { tags: ["curl"] }, async () => {
    const { proxy, directory } = await setUp("nginx.conf", inNginx);
    const key = await peerKey();
    directory.handle = (_, response) => response.end(JSON.stringify({ keys: [key.jwk] }));
    const created = Math.floor(Date.now() / 1000);
    const { headers } = signedBy(key, {
      url: proxy.origin,
      agent: `"${directory.origin}/${"a".repeat(2100)}"`,
      created,
      expires: created + 60,
    });
    expect((await rawRequest(`${proxy.origin}/api/a`, { headers })).status).toBe(403);
    const curl = (path) =>
      run("curl", [
        "-s",
        "-o",
        "/dev/null",
        "-w",
        "%{http_code}",
        "-H",
        "Cookie: a=\x01b",
        proxy.origin + path,
      ]);
    expect([(await curl("/page.html")).stdout, (await curl("/api/a")).stdout]).toEqual(["200", "403"]);
  });

  it("verifies a signature that covers Host and Content-Length", async () => {
    const { proxy, directory, app } = await setUp("nginx.conf", inNginx);
    const key = await peerKey();
    directory.handle = (_, response) => response.end(JSON.stringify({ keys: [key.jwk] }));
    const [agent, created] = [`"${directory.origin}"`, Math.floor(Date.now() / 1000)];
    const covers = {
      '"@authority"': proxy.host,
      '"host"': proxy.host,
      '"content-length"': "2",
      '"signature-agent"': agent,
    };
    const { headers } = signedBy(key, { agent, covers, created, expires: created + 60 });
    await rawRequest(proxy.origin, { method: "POST", headers, body: "hi" });
    expect(app.requests[0].headers["botseal-outcome"]).toBe("verified");
  });
});
