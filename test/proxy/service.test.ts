// @module-tag build
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { requestTunnel } from "../../lib/adapters/node/sockets.ts";
import { createDatabase } from "../../lib/database/database.ts";
import { botFolder, newKeyFile, TEST_BOT } from "../support/bots.ts";
import { addCleanup } from "../support/cleanup.ts";
import { website } from "../support/crawl.ts";
import { settableClock } from "../support/fleet.ts";
import { startPostgres } from "../support/postgres.ts";
import { botseal, eventually, ROOT, run } from "../support/processes.ts";
import { launchProxy, launchService } from "../support/proxies.ts";
import { startRelay } from "../support/relay.mjs";
import { rawRequest } from "../support/servers.ts";

const newPem = (type = "ec", options = { namedCurve: "P-256" }) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
const metricsOf = async (proxy) => String((await rawRequest(`${proxy.url}/metrics`)).body).split("\n");
async function healthOf(proxy) {
  const { status, body } = await rawRequest(`${proxy.url}/healthz`);
  return { ...JSON.parse(body), http: status };
}
const unavailable = (code) => ({ http: 503, status: "unavailable", code });
const OK = { http: 200, status: "ok" };

describe("the default password", () => {
  it(
    "is made once for proxies that start together, kept private and never printed",
    { tags: ["curl"] },
    async () => {
      const [home, site] = [await botFolder(), await website({}, { tls: true })];
      const proxies = await Promise.all([1, 2].map(() => launchService(home, ["--allow-private"])));
      const file = join(home.folder, ".botseal/proxy-token");
      const token = readFileSync(file, "utf8");
      expect(statSync(file).mode & 0o777).toBe(0o600);
      await run("git", ["init", "-q"], { cwd: home.folder });
      expect((await run("git", ["check-ignore", file], { cwd: home.folder })).status).toBe(0);

      writeFileSync(file, `\uFEFF${token}\r\n`);
      const later = await launchService(home, ["--allow-private"]);
      writeFileSync(file, token);
      const [documented] = /^curl .*/m.exec(readFileSync(`${ROOT}docs/proxy-service.md`, "utf8"));
      for (const proxy of [...proxies, later]) {
        const line = documented
          .replace("127.0.0.1:8422", new URL(proxy.url).host)
          .replace("https://shop.example", site.origin);
        const options = { cwd: home.folder, env: { no_proxy: "", NO_PROXY: "" } };
        expect((await run("sh", ["-c", line], options)).stdout).toBe("page");
        expect((await rawRequest(proxy.url, { path: site.origin })).status).toBe(407);
        expect((await rawRequest(`${proxy.url}/metrics`)).status).toBe(401);
        expect(await healthOf(proxy)).toEqual(OK);
        expect([proxy.tokenFile, proxy.log("start")[0].tokenFile]).toEqual([file, file]);
        expect(proxy.stdout + proxy.stderr).not.toContain(token);
      }
      writeFileSync(file, "\n");
      await expect(launchService(home)).rejects.toThrow("must hold the proxy's password");
    },
  );

  it("names the variable if it cannot be saved", async () => {
    const home = await botFolder();
    // Root can write anywhere, but not over a folder.
    mkdirSync(join(home.folder, ".botseal/proxy-token.draft/in-the-way"), { recursive: true });
    await expect(launchService(home)).rejects.toThrow(/cannot be saved.*\n.*BOTSEAL_PROXY_TOKEN/);
  });
});

describe("BOTSEAL_PROXY_CA_KEY", () => {
  it(
    "makes one certificate good for proxies that write nothing, years apart",
    { tags: ["curl", "faketime"] },
    async () => {
      const [home, key] = [await botFolder(), newPem()];
      const printed = await botseal("proxy --print-certificate", {
        cwd: home.folder,
        env: { BOTSEAL_PROXY_CA_KEY: key },
      });
      writeFileSync(join(home.folder, "ca.pem"), printed.stdout);
      for (const [offset, value] of [
        ["+0", key.replaceAll("\n", "")],
        ["+1d", key.replaceAll("\n", "\\n")],
        ["+5000d", key.replaceAll("\n", "\r\n")],
      ]) {
        const clock = settableClock(offset).variables;
        const proxy = await launchService(home, [], {
          ...clock,
          BOTSEAL_PROXY_CA_KEY: value,
          BOTSEAL_PROXY_TOKEN: "t",
        });
        const args = [
          "-sS",
          "--noproxy",
          "",
          "-x",
          proxy.url,
          "-U",
          "me:t",
          "--cacert",
          "ca.pem",
          proxy.url.replace("http", "https"),
        ];
        const { stdout, stderr } = await run("curl", args, { cwd: home.folder, env: clock });
        expect(stdout, stderr).toContain("its address is private");
        expect([proxy.certificate, proxy.tokenFile]).toEqual([null, null]);
      }
      expect(existsSync(join(home.folder, ".botseal"))).toBe(false);
    },
  );

  it(
    "takes the key file's content, wins over the file, and is kept from a crawler",
    { tags: ["curl"] },
    async () => {
      const [first, second, site] = [await botFolder(), await botFolder(), await website({}, { tls: true })];
      const [{ stdout: certificate }] = await Promise.all(
        [first, second].map(({ folder }) => botseal("proxy --print-certificate", { cwd: folder })),
      );
      const env = {
        ...second.env,
        BOTSEAL_PROXY_CA_KEY: readFileSync(join(first.folder, ".botseal/proxy-ca-key.pem"), "utf8"),
      };
      const script = `curl -sS ${site.origin}; cat "$SSL_CERT_FILE"; printf %s "$BOTSEAL_PROXY_CA_KEY"`;
      const { stdout } = await botseal(["run", "--allow-private", "sh", "-c", script], {
        cwd: second.folder,
        env,
      });
      expect(stdout).toBe(`page${certificate}`);
    },
  );

  it.each([
    ["a path", ".botseal/proxy-ca-key.pem", "no unencrypted private key"],
    ["the signing key's type", newPem("ed25519", {}), "not a P-256 key"],
  ])("refuses %s, and does not repeat it", async (_, value, why) => {
    const env = { BOTSEAL_PROXY_CA_KEY: value };
    const { status, stderr } = await botseal("proxy --print-certificate", {
      cwd: (await botFolder()).folder,
      env,
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining(why)]);
    expect(stderr).not.toContain("BEGIN");
  });
});

describe("health", () => {
  it("logs each change of key or health while idle, and gives it at /healthz and /metrics", async () => {
    const home = await botFolder({ database: "botseal.db", exclusionsFile: "exclusions.txt" });
    const [database, exclusions] = ["botseal.db", "exclusions.txt"].map((name) => join(home.folder, name));
    writeFileSync(exclusions, "");
    const proxy = await launchProxy(home);
    const [{ id: firstId }] = await (await home.load()).keys();
    expect(proxy.log()).toMatchObject([{ event: "start", level: "info", keyId: firstId, url: proxy.url }]);

    for (const [path, code] of [
      [home.keyFile, "key-file-missing"],
      [exclusions, "exclusions-unreadable"],
      [database, "database-missing"],
    ]) {
      renameSync(path, `${path}.away`);
      await eventually(() =>
        expect(proxy.log().at(-1)).toMatchObject({ event: "health", level: "error", code }),
      );
      expect(await healthOf(proxy)).toEqual(unavailable(code));
      const isUp = Number(path !== database);
      expect(await metricsOf(proxy)).toEqual(
        expect.arrayContaining(["botseal_healthy 0", `botseal_database_up ${isUp}`]),
      );
      renameSync(`${path}.away`, path);
      await eventually(() => expect(proxy.log().at(-1)).toMatchObject({ event: "health", healthy: true }));
      expect(await healthOf(proxy)).toEqual(OK);
    }
    expect(proxy.log()).toHaveLength(7);

    writeFileSync(`${home.keyFile}.new`, JSON.stringify(await newKeyFile()));
    renameSync(`${home.keyFile}.new`, home.keyFile);
    const [{ id }] = await (await home.load()).keys();
    await eventually(() => expect(proxy.log("key")).toMatchObject([{ keyId: id, previousKeyId: firstId }]));
    const { expiresAt } = (await botseal("keys publish --json", { cwd: home.folder, env: home.env })).json();
    expect(await metricsOf(proxy)).toEqual(
      expect.arrayContaining([
        "botseal_healthy 1",
        `botseal_signing_key_info{key_id="${id}"} 1`,
        `botseal_directory_expiry_timestamp_seconds ${Date.parse(expiresAt) / 1000}`,
      ]),
    );

    rmSync(database);
    await createDatabase(database, TEST_BOT);
    await eventually(() => expect(proxy.log().at(-1)).toMatchObject({ code: "database-replaced" }));
  });

  it(
    "notices a PostgreSQL that hangs or is read-only, and costs few queries",
    { tags: ["postgres"] },
    async () => {
      const [home, postgres] = [await botFolder({ database: true }), await startPostgres()];
      const url = await postgres.newDatabase();
      await createDatabase(url, TEST_BOT);
      const relay = await startRelay(postgres.port);
      addCleanup(relay.close);
      const proxy = await launchProxy(home, [], {
        BOTSEAL_DATABASE_URL: url.replace(`:${postgres.port}`, `:${relay.port}`),
      });
      const before = relay.roundTrips;
      await Promise.all(Array.from({ length: 200 }, () => healthOf(proxy)));
      expect(relay.roundTrips - before).toBeLessThan(50);

      relay.isFrozen = true;
      // The driver's own error comes ten seconds later, in other words.
      await eventually(() => expect(proxy.log().at(-1).message).toBe("The database does not answer."));
      expect(await healthOf(proxy)).toEqual(unavailable("database-unavailable"));
      relay.isFrozen = false;
      await eventually(async () => expect(await healthOf(proxy)).toEqual(OK));

      await postgres.query("alter system set default_transaction_read_only = on");
      await postgres.query("select pg_reload_conf()");
      await eventually(async () =>
        expect(await healthOf(proxy)).toEqual(unavailable("database-unavailable")),
      );
      expect(proxy.stderr).not.toContain("hunter2");
    },
  );
});

describe("the log", () => {
  it("has refusals and failures without their queries, and counts those that it leaves out", async () => {
    const site = await website({
      "/robots.txt": "User-agent: *\nDisallow: /private",
      "/broken?key=secret": (request) => request.socket.destroy(),
    });
    const proxy = await launchProxy(await botFolder(), ["--allow-private"]);
    const get = (path) =>
      rawRequest(proxy.url, { path: site.origin + path, headers: { "botseal-caller-id": "job" } });
    await Promise.all(Array.from({ length: 25 }, () => get("/private?key=secret")));
    await get("/broken?key=secret");
    await get("/");
    expect(await metricsOf(proxy)).toEqual(
      expect.arrayContaining([
        "botseal_waiting_requests 0",
        expect.stringMatching(/^botseal_wait_seconds_count [23]$/),
      ]),
    );
    await proxy.stop();
    const refusal = {
      code: "robots-disallowed",
      status: 403,
      url: `${site.origin}/private`,
      callerId: "job",
    };
    expect(proxy.log("refusal")).toMatchObject(Array(20).fill({ ...refusal, client: "127.0.0.1" }));
    expect(proxy.log("failure")).toMatchObject([{ code: "fetch-failed", status: 502 }]);
    expect(proxy.log().slice(-3)).toMatchObject([
      { event: "stopping" },
      { event: "left-out", code: "robots-disallowed", count: 5 },
      { event: "stop", requests: 27 },
    ]);
    expect(proxy.stderr).not.toContain("secret");
  });

  it("does not end the proxy when it is closed", async () => {
    const proxy = await launchProxy(await botFolder());
    for (const output of [proxy.child.stdout, proxy.child.stderr]) await once(output.destroy(), "close");
    for (const path of ["/a", "/b", "/c"])
      expect((await rawRequest(proxy.url, { path: proxy.url + path })).status).toBe(403);
    proxy.child.kill();
    expect(await proxy.closed).toEqual([0, null]);
  });
});

describe("a stop", () => {
  async function signal(proxy) {
    proxy.child.kill();
    await eventually(() => expect(proxy.log("stopping")).toHaveLength(1));
  }

  it("serves new connections, open tunnels and waiting requests, and tells each to close", async () => {
    const [paced, site] = [
      await website({ "/robots.txt": "User-agent: *\nCrawl-delay: 3" }),
      await website(),
    ];
    const proxy = await launchProxy(await botFolder(), ["--allow-private", "--grace-seconds", "600"]);
    const get = (path) => rawRequest(proxy.url, { path, headers: { connection: "keep-alive" } });
    const tunnel = () => requestTunnel({ url: new URL(proxy.url), headers: {} }, "127.0.0.1", site.port);
    const [used, idle] = await Promise.all([tunnel(), tunnel()]);
    expect(await healthOf(proxy)).toEqual(OK);
    expect((await get(paced.origin)).headers.connection).toBe("keep-alive");
    const idleClosed = once(idle.socket.resume(), "close");
    const waiting = [1, 2].map(() => get(paced.origin));

    await signal(proxy);
    // As npm does, when the whole process group gets the signal.
    proxy.child.kill();
    const [health, fresh] = await Promise.all([healthOf(proxy), get(site.origin)]);
    expect(health).toEqual(unavailable("stopping"));
    used.socket.write(`GET / HTTP/1.1\r\nHost: ${site.host}\r\n\r\n`);
    expect(String(await once(used.socket.resume(), "data"))).toMatch(/^HTTP\/1.1 200 [^]*Connection: close/);
    for (const { status, headers } of [fresh, ...(await Promise.all(waiting))])
      expect([status, headers.connection]).toEqual([200, "close"]);
    await idleClosed;
    expect(await proxy.closed).toEqual([0, null]);
  });

  it("ends at a later signal, with a 503 for what is under way, and a whole record", async () => {
    const [home, site] = [
      await botFolder({ database: "botseal.db" }),
      await website({ "/silent": () => {} }),
    ];
    const proxy = await launchProxy(home, [
      "--allow-private",
      "--grace-seconds",
      "600",
      "--max-idle-seconds",
      "600",
    ]);
    const underWay = rawRequest(proxy.url, { path: `${site.origin}/silent` });
    await eventually(() => expect(site.paths()).toContain("/silent"));
    await signal(proxy);
    await eventually(() => expect(proxy.log("stop").length > 0 || !proxy.child.kill("SIGINT")).toBe(true));
    const { status, headers } = await underWay;
    expect([status, headers["retry-after"]]).toEqual([503, "10"]);
    const { requests } = (
      await botseal("history 127.0.0.1 --json", { cwd: home.folder, env: home.env })
    ).json();
    expect(requests.at(-1)).toMatchObject({ url: `${site.origin}/silent`, failure: "aborted" });
  });
});
