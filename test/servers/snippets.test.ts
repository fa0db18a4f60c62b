// @module-tag nginx
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readJson } from "../../lib/tools/logs/layouts/json.ts";
import { DIRECTORY_PATH, makeBot } from "../support/bots.ts";
import {
  BASELINE_BEHAVIOUR,
  probeBehaviour,
  startRealisticApache,
  startRealisticCaddy,
  startRealisticNginx,
} from "../support/realistic-servers.ts";
import { eventually, ROOT, run } from "../support/processes.ts";
import { freePort, rawRequest, serve } from "../support/servers.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const [nginxLog, apacheLog, caddyLog] = ["nginx", "apache", "caddy"].map((name) =>
  read(`content/snippets/${name}-log.conf`),
);

it.each([
  ["nginx", startRealisticNginx],
  ["Apache", startRealisticApache],
  ["Caddy", startRealisticCaddy],
])(
  "a realistic %s has its baseline behaviour before anything is added",
  { tags: ["apache", "caddy"] },
  async (_, start) => expect(await probeBehaviour(await start())).toEqual(BASELINE_BEHAVIOUR),
);

describe("the log snippet", () => {
  it.each([
    ["nginx", () => startRealisticNginx({ http: nginxLog }), "access.log"],
    [
      "an nginx server with a log of its own",
      () =>
        startRealisticNginx({
          http: nginxLog,
          server: `access_log own.log; ${nginxLog.trim().split("\n").at(-1)}`,
        }),
      "own.log",
    ],
    ["Apache", () => startRealisticApache({ main: apacheLog }), "access.log"],
    [
      "a VirtualHost with no log of its own",
      () => startRealisticApache({ main: apacheLog, ownLog: false }),
      "other_vhosts_access.log",
    ],
    ["a Caddy site with no log", () => startRealisticCaddy({ log: caddyLog }), false],
  ])(
    "captures a signed request, and takes nothing away from %s",
    { tags: ["apache", "caddy"] },
    async (_, start, log) => {
      const server = await start();
      const url = `${server.origin}/a%2Fb?q=1`;
      const headers = await (await makeBot()).sign({ url });
      await rawRequest(url, { headers });
      const line = await eventually(() => {
        const lines = readFileSync(join(server.folder, "signed.log"), "utf8").split("\n");
        return JSON.stringify(JSON.parse(lines.find((text) => text.includes("q=1"))));
      });
      for (const value of [...Object.values(headers), server.host, "GET", "/a%2Fb?q=1"])
        expect(line).toContain(JSON.stringify(value).slice(1, -1));
      expect(readJson(line)).toMatchObject({ status: 200, bytes: expect.any(Number) });
      expect(await probeBehaviour(server, { log })).toEqual({ ...BASELINE_BEHAVIOUR, logged: Boolean(log) });
      expect(readFileSync(join(server.folder, "signed.log"), "utf8").trim().split("\n")).toHaveLength(1);
    },
  );

  it("finds only the signed requests in a Caddy site's own log", { tags: ["caddy"] }, async () => {
    const server = await startRealisticCaddy();
    const url = `${server.origin}/signed`;
    await rawRequest(`${server.origin}/unsigned`);
    await rawRequest(url, { headers: await (await makeBot()).sign({ url }) });
    const [, pattern] = /grep '(.*)'/.exec(caddyLog);
    await eventually(async () => {
      const { stdout } = await run("grep", [pattern, join(server.folder, "access.log")]);
      expect(stdout.trim().split("\n").map(readJson)).toMatchObject([{ target: "/signed", status: 200 }]);
    });
  });

  it.each([
    ["nginx", { method: "GET", target: "/a" }],
    ["Apache", { request: "GET /a HTTP/1.1" }],
  ])("of an earlier release, with no status, is still read for %s", (_, request) => {
    const signature = {
      signature_agent: '"https://bot.test"',
      signature_input: "sig1=()",
      signature: "sig1=::",
    };
    const line = {
      time: "2027-01-31T12:00:00+0000",
      remote_addr: "192.0.2.1",
      host: "shop.test",
      ...request,
      user_agent: "TestBot/1",
      ...signature,
      content_digest: "",
    };
    expect(readJson(JSON.stringify(line))).toMatchObject({
      method: "GET",
      target: "/a",
      status: undefined,
      logsSignature: true,
    });
  });

  it.each([
    [
      "an nginx server",
      () => startRealisticNginx({ server: nginxLog }),
      /"log_format" directive is not allowed/,
    ],
    [
      "a VirtualHost",
      () => startRealisticApache({ virtualHost: apacheLog }),
      /GlobalLog cannot occur within/,
    ],
  ])("is refused inside %s, where it would stop the usual log", { tags: ["apache"] }, (_, start, message) =>
    expect(start()).rejects.toThrow(message),
  );
});

describe("in a realistic nginx", () => {
  it("the site under an existing domain takes only its own paths", async () => {
    const site = await serve((_, response) => response.end("bot"));
    const location = read("examples/deploy/existing-domain.conf").replaceAll("127.0.0.1:3000", site.host);
    const server = await startRealisticNginx({ server: `${location} location ~ /\\. { deny all; }` });
    expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR);
    const directory = await rawRequest(server.origin + DIRECTORY_PATH);
    expect(String(directory.body)).toBe("bot");
    expect(directory.headers["strict-transport-security"]).toBe("max-age=31536000");
    for (const path of ["/icon.svg", "/verify", "/en/verify", "/_next/static/a.js", "/bottles"])
      expect(String((await rawRequest(server.origin + path)).body), path).toBe("app");
  });

  it("the site at a host of its own leaves the other server alone, and keeps the common headers", async () => {
    const [site, port] = [await serve(), await freePort()];
    const http = read("examples/deploy/own-host.conf")
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replaceAll(/127\.0\.0\.1:300[01];/g, `${site.host};`)
      .replace(/\S+fullchain.pem/, process.env.NODE_EXTRA_CA_CERTS)
      .replace(/\S+privkey.pem/, process.env.TEST_TLS_KEY);
    expect(await probeBehaviour(await startRealisticNginx({ http }))).toEqual(BASELINE_BEHAVIOUR);
    expect(await rawRequest(`https://localhost:${port}/verify`)).toMatchObject({
      status: 200,
      headers: { "x-frame-options": "DENY" },
    });
  });
});
