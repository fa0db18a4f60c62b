// @module-tag build
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:http2";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../support/cleanup.ts";
import {
  BCRYPT_OF_PASSWORD,
  BASELINE_BEHAVIOUR,
  probeBehaviour,
  startRealisticCaddy,
  startRealisticNginx,
  OFFICE_ADDRESS,
  WITH_PASSWORD,
} from "../support/realistic-servers.ts";
import { serveDns } from "../support/dns.ts";
import { CLI, eventually, launchServer, ROOT } from "../support/processes.ts";
import { publishedBot } from "../support/published-bot.ts";
import { freePort, rawRequest, serve } from "../support/servers.ts";

const RESULTS = ["crawler", "conclusion", "basis", "agent", "outcome", "reason"];
const gates = {};
let peer;

beforeAll(async () => {
  const port = await freePort();
  const words = `gate --host 127.0.0.1 --port ${port} --allow-private --dns ${(await serveDns()).address} --trusted-proxy 127.0.0.1 --policy examples/gate/policy.json`;
  await launchServer(port, process.execPath, [CLI, ...words.split(" ")]);
  gates.running = `127.0.0.1:${port}`;
  gates.hung = (await serve(() => {})).host;
  gates.down = `127.0.0.1:${await freePort()}`;
  peer = await publishedBot();
});

const example = (file, gate) =>
  readFileSync(join(ROOT, "examples/gate", file), "utf8").replace("127.0.0.1:8421", gate);
const HEADERS = `include ${join(ROOT, "examples/gate/nginx-headers.conf")};`;
const withoutLua = (gate, { http = "", ...more } = {}) =>
  startRealisticNginx({
    application: example("nginx-without-lua.conf", gate),
    http: HEADERS + http,
    ...more,
  });
const nginx = (gate, { server = "", ...more } = {}, edit = String) =>
  startRealisticNginx({ server: server + edit(example("nginx.conf", gate)), ...more });
async function caddy(gate, { site = "", ...more } = {}, edit = String) {
  const top = edit(example("Caddyfile", gate)).replaceAll("8422", await freePort());
  return startRealisticCaddy({ top, site: `${site}\nimport botseal`, ...more });
}
const status = async (url, options) => (await rawRequest(url, options)).status;
const SERVERS = { tags: ["nginx", "nginx-lua", "caddy"] };

describe.each([
  ["nginx", nginx, { http: "underscores_in_headers on;" }],
  ["nginx without Lua", withoutLua, { http: "underscores_in_headers on;" }],
  ["Caddy", caddy, {}],
])("the gate's example, in a realistic %s", SERVERS, (_, start, withUnderscores) => {
  describe.each(["running", "down"])("while the gate is %s", (state) => {
    let server;
    beforeAll(async () => {
      server = await start(gates[state], withUnderscores);
    });

    it("keeps the passwords, headers, uploads, routes, error pages and log", async () =>
      expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR));

    it("lets no result header of the client's reach either backend", async () => {
      for (const path of ["/page", "/v2/a"])
        for (const name of RESULTS.flatMap((result) => [`Botseal-${result}`, `botseal_${result}`]))
          expect([200, 400]).toContain(await status(server.origin + path, { headers: { [name]: "forged" } }));
      const hidden = { "botseal-agent": ["", "forged"], botseal_agent: "forged" };
      await rawRequest(`${server.origin}/page`, { headers: hidden });
      const received = [...server.app.requests, ...server.api.requests].map(({ headers }) => headers);
      expect(JSON.stringify(received)).not.toContain("forged");
    });

    it("passes on the raw target, and an identity only if the gate gave one", async () => {
      const target = "/a%2Fb/%7Bc%7D?d=e%26f&g={h}";
      await rawRequest(server.origin, { path: target });
      const { url, headers } = server.app.requests.at(-1);
      expect(url).toBe(target);
      expect(headers["botseal-outcome"]).toBe(state === "running" ? "unverified" : undefined);
    });
  });

  it("denies a category, and limits a bot with each request counted once", async () => {
    const [port, policy] = [await freePort(), join(scratchFolder(), "policy.json")];
    const rules = [
      { category: "ai-training", action: "deny" },
      { category: "seo", action: "limit", perMinute: 3 },
    ];
    writeFileSync(policy, JSON.stringify({ rules }));
    const words = `gate --host 127.0.0.1 --port ${port} --offline --trusted-proxy none --policy ${policy}`;
    const gate = await launchServer(port, process.execPath, [CLI, ...words.split(" ")]);
    const { origin, app } = await start(`127.0.0.1:${port}`);
    const answers = [];
    for (const name of ["Bytespider", ...Array(5).fill("MJ12bot"), "SemrushBot"])
      answers.push(await rawRequest(`${origin}/page`, { headers: { "user-agent": name } }));
    expect(answers.map((answer) => answer.status)).toEqual([403, 200, 200, 200, 429, 429, 200]);
    expect(answers[4].headers["retry-after"]).toMatch(/^[1-6]?\d$/);
    expect(app.requests).toHaveLength(4);
    await eventually(() => expect(gate.stdout).toContain("SemrushBot"));
    expect(gate.stdout.trim().split("\n")).toHaveLength(7);
  });

  it("is not blinded to the path by thousands of headers", async () => {
    const { origin, app } = await start(gates.running);
    const headers = Object.fromEntries(Array.from({ length: 2100 }, (_, index) => [`a${index}`, "1"]));
    expect([400, 431]).toContain(await status(`${origin}/api/a`, { headers }));
    expect(app.requests).toEqual([]);
  });

  it("lets a visitor pass a hung gate, long before the server's own minute is up", async () => {
    const server = await start(gates.hung);
    const options = { method: "POST", body: "order", signal: AbortSignal.timeout(20_000) };
    expect(await status(`${server.origin}/page`, options)).toBe(200);
    expect(server.app.requests.map(({ body }) => String(body))).toEqual(["order"]);
    expect(server.app.requests[0].headers).not.toHaveProperty("botseal-conclusion");
  });

  it.each([401, 403, 421, 429])(
    "delivers a refusal with status %i whole, with the site's headers",
    async (code) => {
      const gate = await serve((_, response) =>
        response.writeHead(code, { "retry-after": "7" }).end("Wait."),
      );
      const server = await start(gate.host);
      for (const options of [{}, { method: "POST", body: "order" }]) {
        const refusal = await rawRequest(`${server.origin}/page`, options);
        expect(refusal).toMatchObject({
          status: code,
          headers: { "retry-after": "7", "x-frame-options": "DENY" },
        });
        expect(String(refusal.body)).toBe("Wait.");
      }
      expect(server.app.requests).toEqual([]);
    },
  );
});

describe.each([
  ["with", nginx],
  ["without", withoutLua],
])("in nginx %s Lua, the gate works together with", { tags: ["nginx", "nginx-lua"] }, (_, start) => {
  it("a whole server that takes an address or a password", async () => {
    const { origin } = await start(gates.running, {
      server: `satisfy any; allow ${OFFICE_ADDRESS}; deny all; auth_basic Staff; auth_basic_user_file htpasswd;`,
    });
    expect(await status(`${origin}/page`)).toBe(401);
    for (const options of [{ headers: WITH_PASSWORD }, { localAddress: OFFICE_ADDRESS }]) {
      expect(await status(`${origin}/page`, options)).toBe(200);
      expect(await status(`${origin}/api/a`, options)).toBe(403);
    }
  });

  it.each(["http", "server"])("single sign-on in the %s block", async (level) => {
    const places = { http: "", server: "location = /sso { if ($cookie_user) { return 204; } return 401; }" };
    places[level] += "auth_request /sso;";
    const { origin } = await start(gates.running, places);
    const signedIn = { headers: { cookie: "user=1" } };
    expect([await status(`${origin}/page`), await status(`${origin}/v2/a`)]).toEqual([401, 401]);
    expect(await status(`${origin}/page`, signedIn)).toBe(200);
    expect(await status(`${origin}/api/a`, signedIn)).toBe(403);
  });

  it("the host that nginx has checked, where the Host header names another", async () => {
    const gate = await serve();
    const { origin, host, port } = await start(gate.host);
    await rawRequest(origin, { path: `${origin}/page`, headers: { host: `other.test:${port}` } });
    expect(gate.requests[0].headers["x-forwarded-host"]).toBe(host);
  });

  it("a cache, which never holds its answers", async () => {
    const { origin } = await start(gates.running, {
      http: "proxy_cache_path cache keys_zone=all:1m; proxy_cache all; proxy_cache_valid any 1h;",
    });
    expect((await peer.send(`${origin}/api/a`)).status).toBe(200);
    expect(await status(`${origin}/api/a`)).toBe(403);
  });

  it("a rate limit, which counts each request once", async () => {
    const { origin } = await start(gates.running, {
      http: "limit_req_zone $server_port zone=slow:1m rate=1r/m;",
      server: "limit_req zone=slow burst=1 nodelay; limit_req_status 429;",
    });
    expect([await status(origin), await status(origin), await status(origin)]).toEqual([200, 200, 429]);
  });
});

describe("in nginx without Lua, the gate works together with", { tags: ["nginx"] }, () => {
  it("a location nested in its own", async () => {
    const nested = `location /staff/ {
      satisfy any; deny all; auth_basic Staff; auth_basic_user_file htpasswd; proxy_pass http://127.0.0.1:8080;
    }`;
    const application = example("nginx-without-lua.conf", gates.running).replace(
      "location / {",
      `$& ${nested}`,
    );
    const { origin } = await startRealisticNginx({ application });
    expect(await status(`${origin}/staff/a`)).toBe(401);
    expect(await status(`${origin}/staff/a`, { headers: WITH_PASSWORD })).toBe(200);
  });

  it.each(["http", "server", "location"])("the owner's request headers in the %s block", async (level) => {
    const own = `proxy_set_header X-Team staff; proxy_set_header X-Admin "";`;
    const places = { http: "", server: "", location: "" };
    places[level] = level === "http" ? own : own + HEADERS;
    const { location, ...outer } = places;
    const application = example("nginx-without-lua.conf", gates.running).replace(
      "location @app {",
      `$& ${location}`,
    );
    const { origin, app } = await withoutLua(gates.running, { ...outer, application });
    await peer.send(`${origin}/page`, { "x-team": "mine", "x-admin": "yes" });
    expect(app.requests[0].headers).toMatchObject({ "x-team": "staff", "botseal-agent": peer.agent });
    expect(app.requests[0].headers).not.toHaveProperty("x-admin");
  });

  it("those headers and the policy, where the result headers are forgotten", async () => {
    const { origin, app } = await withoutLua(gates.running, { server: "proxy_set_header X-Team staff;" });
    expect([await status(`${origin}/page`), await status(`${origin}/api/a`)]).toEqual([200, 403]);
    expect(await status(origin, { headers: { "botseal-conclusion": "genuine" } })).toBe(400);
    expect(app.requests.map(({ headers }) => headers["x-team"])).toEqual(["staff"]);
  });

  it("a limit on bodies, for a refused request too", async () => {
    const { origin } = await withoutLua(gates.running);
    const tooLong = { method: "POST", headers: { "content-length": 60 * 1024 * 1024 } };
    const chunked = { method: "POST", headers: { "transfer-encoding": "chunked" }, body: "order" };
    expect([await status(origin, tooLong), await status(`${origin}/api/a`, tooLong)]).toEqual([413, 413]);
    expect([await status(origin, chunked), await status(`${origin}/api/a`, chunked)]).toEqual([200, 403]);
  });
});

describe.each([
  [
    "nginx",
    nginx,
    {
      server:
        "location ~ ^/later { return 200; } rewrite ^/old$ /page last; if ($uri = /routed) { return 200; }",
    },
  ],
  [
    "Caddy",
    caddy,
    { site: "handle /later* {\nrespond 200\n}\nroute /routed {\nrespond 200\n}\nrewrite /old /page" },
  ],
])("in %s", SERVERS, (_, start, laterRoutes) => {
  const PATHS = "/page /v2/a /static/a.txt /static/missing /health /admin/ /later /routed /old /crash".split(
    " ",
  );

  it("the gate is asked once about a request to any route, and can refuse it", async () => {
    const gate = await serve();
    const { origin } = await start(gate.host, laterRoutes);
    const statuses = async () => {
      const found = [];
      for (const path of PATHS) found.push(await status(origin + path, { headers: WITH_PASSWORD }));
      return found;
    };
    expect(await statuses()).toEqual([200, 200, 200, 404, 200, 200, 200, 200, 200, 502]);
    expect(gate.requests.map(({ headers }) => headers["x-forwarded-uri"])).toEqual(PATHS);
    gate.handle = (_, response) => response.writeHead(429).end();
    expect(await statuses()).toEqual(PATHS.map(() => 429));
  });
});

describe("in nginx, the gate covers", { tags: ["nginx", "nginx-lua"] }, () => {
  const refusing = () => serve((_, response) => response.writeHead(403).end("Forbidden."));

  it("the error page of a request that nginx could not read", async () => {
    const { origin, app } = await nginx((await refusing()).host, { server: "error_page 400 /page;" });
    expect(await status(origin, { headers: { "content-length": "many" } })).toBe(403);
    expect(app.requests).toEqual([]);
  });

  it("HTTP/2", async () => {
    const [gate, port] = [await serve(), await freePort()];
    const { app } = await nginx(gate.host, { server: `listen 127.0.0.1:${port} http2;` });
    const session = connect(`http://127.0.0.1:${port}`);
    onTestFinished(() => session.destroy());
    const post = async () =>
      (await once(session.request({ ":method": "POST" }).end("order"), "response"))[0][":status"];
    expect(await post()).toBe(200);
    gate.handle = (_, response) => response.writeHead(403).end();
    expect(await post()).toBe(403);
    expect(app.requests.map(({ body }) => String(body))).toEqual(["order"]);
  });

  it("a visitor who sends back the id of an earlier request", async () => {
    const { origin, app } = await nginx(gates.running);
    await rawRequest(`${origin}/page`);
    const { "botseal-request-id": id } = app.requests[0].headers;
    expect(await status(`${origin}/api/a`, { headers: { "botseal-request-id": id } })).toBe(403);
  });
});

describe("in Caddy, the gate works together with", { tags: ["caddy"] }, () => {
  it.each(["running", "down"])("a rewrite and a site-wide password, while it is %s", async (state) => {
    const { origin, app } = await caddy(gates[state], {
      site: `rewrite /shop/* /public{uri}\nbasicauth /public/* {\nowner ${BCRYPT_OF_PASSWORD}\n}`,
    });
    expect(await status(`${origin}/shop/a?b`)).toBe(401);
    expect((await peer.send(`${origin}/shop/a?b`, WITH_PASSWORD)).status).toBe(200);
    expect(app.requests.map(({ url }) => url)).toEqual(["/public/shop/a?b"]);
  });

  it("a handle block that has a backend of its own", async () => {
    const other = await serve();
    const { origin } = await caddy(gates.running, { site: `handle /v3/* {\nreverse_proxy ${other.host}\n}` });
    expect(await status(`${origin}/v3/a`, { headers: { "botseal-conclusion": "genuine" } })).toBe(200);
    expect(other.requests[0].headers["botseal-conclusion"]).toBe("unknown");
  });

  it("a file_server beside an application that has a matcher", async () => {
    const application = "reverse_proxy @dynamic 127.0.0.1:8080";
    const { origin } = await caddy(gates.running, { application, site: "@dynamic not file\nfile_server" });
    expect(String((await rawRequest(`${origin}/errors/down.html`)).body)).toBe("back soon");
    expect([await status(`${origin}/page`), await status(`${origin}/api/a`)]).toEqual([200, 403]);
  });

  it("the largest headers that Caddy accepts, which do not make it look down", async () => {
    const { origin, app } = await caddy(gates.running);
    const headers = { host: `127.0.0.1:${"1".repeat(1_040_000)}` };
    expect(await status(`${origin}/api/a`, { headers })).toBe(403);
    expect(app.requests).toEqual([]);
  });

  it("php_fastcgi", async () => {
    const application = `php_fastcgi ${gates.down}`;
    const { origin } = await caddy(gates.running, { application });
    // Nothing listens at PHP's address, so 502 shows that a request was let through to it.
    expect([await status(`${origin}/a.php`), await status(`${origin}/api/a.php`)]).toEqual([502, 403]);
  });

  it("single sign-on", async () => {
    const sso = await serve(({ headers }, response) => response.writeHead(headers.cookie ? 204 : 401).end());
    const { origin, app } = await caddy(gates.running, { site: `forward_auth ${sso.host} {\nuri /sso\n}` });
    expect(await status(`${origin}/page`)).toBe(401);
    expect((await peer.send(`${origin}/api/a`, { cookie: "user=1" })).status).toBe(200);
    expect(app.requests[0].headers["botseal-agent"]).toBe(peer.agent);
  });
});

it.each([
  [
    "nginx",
    (gate) => nginx(gate, {}, (text) => text.replace("PASS_WHILE_DOWN = true", "PASS_WHILE_DOWN = false")),
  ],
  [
    "nginx without Lua",
    (gate) =>
      withoutLua(gate, {
        application: example("nginx-without-lua.conf", gate).replace(/error_page 502.*/, ""),
      }),
  ],
  ["Caddy", (gate) => caddy(gate, {}, (text) => text.replace(" 127.0.0.1:8422", ""))],
])("%s keeps visitors out while the gate is down, once edited as it says", SERVERS, async (_, start) => {
  const { origin, app } = await start(gates.down);
  expect(await status(`${origin}/page`)).toBeGreaterThanOrEqual(500);
  expect(app.requests).toEqual([]);
});
