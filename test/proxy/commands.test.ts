// @module-tag build
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { botFolder } from "../support/bots.ts";
import { respondWith, requestProblemsAt, redirect, website } from "../support/crawl.ts";
import { botseal, CLI, eventually, launch, ROOT, run } from "../support/processes.ts";
import { findPython } from "../support/programs.mjs";
import { launchProxy, launchService, serveEgress } from "../support/proxies.ts";
import { freePort, rawRequest } from "../support/servers.ts";

const home = await botFolder();
const inHome = (env) => ({ cwd: home.folder, env: { ...home.env, ...env } });
const ROBOTS = { "/robots.txt": "User-agent: *\nDisallow: /private" };

describe("botseal proxy", () => {
  it(
    "makes one authority for proxies that start at once, and keeps its key private",
    { tags: ["curl"] },
    async () => {
      const [fresh, site] = [await botFolder(), await website({}, { tls: true })];
      const proxies = await Promise.all([1, 2, 3].map(() => launchProxy(fresh, ["--allow-private"])));
      for (const { url, certificate } of proxies) {
        expect(certificate).toBe(join(fresh.folder, ".botseal/proxy-ca.pem"));
        const args = ["-sS", "--noproxy", "", "-x", url, "--cacert", certificate, site.origin];
        expect(await run("curl", args)).toMatchObject({ stdout: "page", stderr: "" });
      }
      expect(readFileSync(proxies[0].certificate, "utf8")).not.toContain("PRIVATE");
      expect(statSync(join(fresh.folder, ".botseal/proxy-ca-key.pem")).mode & 0o777).toBe(0o600);
      await Promise.all(proxies.map(({ stop }) => stop()));

      writeFileSync(join(fresh.folder, ".botseal/proxy-ca-key.pem"), "damaged");
      await expect(launchProxy(fresh)).rejects.toThrow("Delete that file");
    },
  );

  it("listens beyond loopback only with a token, which it never prints", async () => {
    const args = ["--listen", "0.0.0.0"];
    await expect(launchProxy(home, args)).rejects.toThrow("--no-password is only for loopback");
    const proxy = await launchService(home, args, { BOTSEAL_PROXY_TOKEN: "hunter2" });
    expect((await rawRequest(`http://127.0.0.1:${new URL(proxy.url).port}/metrics`)).status).toBe(401);
    await proxy.stop();
    expect(proxy.stdout + proxy.stderr).not.toContain("hunter2");
  });

  it("does not start as its own upstream proxy", async () => {
    const port = String(await freePort());
    const starting = launchProxy(home, ["--port", port], { https_proxy: `localhost:${port}` });
    await expect(starting).rejects.toThrow("to itself");
  });

  it("counts requests, and on SIGTERM finishes the one under way", async () => {
    let finish;
    const slow = (_, response) => (finish = () => response.end("whole"));
    const site = await website({ ...ROBOTS, "/no": respondWith(403), "/slow": slow });
    const proxy = await launchProxy(home, ["--allow-private"]);
    const get = (path) => rawRequest(proxy.url, { path: site.origin + path });
    for (const path of ["/", "/no", "/private"]) await get(path);
    const lines = String((await rawRequest(`${proxy.url}/metrics`)).body).split("\n");
    expect(lines).toEqual(
      expect.arrayContaining([
        "botseal_requests_total 3",
        'botseal_refusals_total{code="robots-disallowed"} 1',
        'botseal_site_answers_total{status="403"} 1',
        'botseal_site_answers_total{status="429"} 0',
      ]),
    );
    const age = lines.find((line) => line.startsWith("botseal_signing_key_age_seconds ")).split(" ")[1];
    expect(Number(age)).toBeCloseTo(Date.now() / 1000 - 1_700_000_000, -3);

    const underWay = get("/slow");
    await eventually(() => expect(finish).toBeDefined());
    proxy.child.kill("SIGTERM");
    await eventually(() => expect(rawRequest(`${proxy.url}/metrics`)).rejects.toThrow("ECONNREFUSED"));
    finish();
    expect(String((await underWay).body)).toBe("whole");
    expect(await proxy.closed).toEqual([0, null]);
  });
});

describe("botseal run", () => {
  it("gives the child a proxy with a password, and no secret", async () => {
    const secrets = {
      BOTSEAL_KEYS: readFileSync(home.keyFile, "utf8"),
      BOTSEAL_DATABASE_URL: join(home.folder, "hunter2.db"),
      BOTSEAL_PROXY_TOKEN: "hunter2",
      BOTSEAL_WEBHOOK_URL: "https://chat.test/hunter2",
      ALL_PROXY: `http://me:hunter2@${(await serveEgress()).host}`,
      NO_PROXY: "*",
      no_proxy: "*",
    };
    await botseal("database create", inHome(secrets));
    const words = ["run", "node", "-p", "JSON.stringify(process.env)"];
    const { json, stdout, stderr } = await botseal(words, inHome(secrets));
    const env = json();
    expect(stdout).not.toContain("hunter2");
    expect(Object.keys(env).filter((name) => /^(no_proxy|BOTSEAL_KEYS)/i.test(name))).toEqual([]);
    expect(env.HTTPS_PROXY).toMatch(/^http:\/\/botseal:\w{48}@127.0.0.1:\d+$/);
    expect([env.https_proxy, env.HTTP_PROXY, env.http_proxy]).toEqual(Array(3).fill(env.HTTPS_PROXY));
    expect(env.SSL_CERT_FILE).toBe(join(home.folder, ".botseal/proxy-ca.pem"));
    expect(existsSync(env.SYSTEM_WGETRC)).toBe(false);
    expect(stderr).toContain("No request came through the proxy");
  });

  it("does not let a child that has a key take another database for the one it is not told of", async () => {
    const [bot, site] = [
      await botFolder({ database: "unused.db" }, { withDatabase: false }),
      await website(),
    ];
    const options = { cwd: bot.folder, env: { ...bot.env, BOTSEAL_DATABASE_URL: "fleet.db" } };
    await botseal("database create", options);
    await botseal("exclude add 127.0.0.1", options);
    const script = `import { loadBot } from "${ROOT}dist/index.js";
      const bot = await loadBot({ keys: "keys.json", proxy: false, allowPrivate: true });
      for (const attempt of [() => bot.sign({ url: "${site.origin}" }), () => bot.fetch("${site.origin}")])
        console.log(await attempt().then(() => "passed", (error) => error.code));`;
    const { stdout } = await botseal(["run", "node", "--input-type=module", "-e", script], options);
    expect(stdout).toBe("database-unavailable\n".repeat(2));
    expect([site.connections, existsSync(join(bot.folder, "unused.db"))]).toEqual([0, false]);
  });

  it("serves only its child, through its own egress proxy", { tags: ["curl"] }, async () => {
    const [egress, site] = [await serveEgress(), await website({}, { tls: true })];
    const script = `curl -s ${site.origin}/a; curl -sw ' %{http_connect}' -x "\${https_proxy#*@}" ${site.origin}/b`;
    const env = { HTTPS_PROXY: `http://me:pass@${egress.host}`, NO_PROXY: "", no_proxy: "" };
    const { stdout, stderr } = await botseal(
      ["run", "--allow-private", "--", "sh", "-c", script],
      inHome(env),
    );
    expect([stdout, stderr]).toEqual([
      "page 407",
      "botseal: 1 request came through the proxy, and sites answered 1. None was refused or given up because of the pace.\n",
    ]);
    expect(site.paths()).toEqual(["/robots.txt", "/a"]);
    expect(egress.asked.at(-1)).toEqual({
      line: `CONNECT ${site.host}`,
      credentials: `Basic ${btoa("me:pass")}`,
    });
  });

  it.each([
    [["sh", "-c", "exit 7"], 7],
    [["sh", "-c", "kill -KILL $$"], 137],
    [["./no-such-crawler"], 127],
  ])("exits as %j does, with %i", async (words, status) => {
    expect((await botseal(["run", "--", ...words], inHome())).status).toBe(status);
  });

  it.each(["SIGTERM", "SIGINT"])(
    "passes %s on, and serves the child until it has ended",
    { tags: ["curl"] },
    async (signal) => {
      const site = await website();
      const script = `trap 'curl -s ${site.origin}; exit 5' TERM INT; echo ready; while :; do sleep 0.1; done`;
      const running = launch(process.execPath, [CLI, "run", "--allow-private", "sh", "-c", script], inHome());
      await eventually(() => expect(running.stdout).toBe("ready\n"));
      running.child.kill(signal);
      expect(await running.closed).toEqual([5, null]);
      expect(running.stdout).toBe("ready\npage");
    },
  );

  it("lets Ctrl-C in a terminal reach the child once", { tags: ["python"] }, async () => {
    const child = `let count = 0; setInterval(() => {}, 1000);
      process.on("SIGINT", () => { count++; setTimeout(() => process.exit(40 + count), 1000); });
      console.log("ready");`;
    const inTerminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    const words = ["-c", inTerminal, process.execPath, CLI, "run", process.execPath, "-e", child];
    const running = launch(findPython(), words, inHome());
    await eventually(() => expect(running.stdout).toContain("ready"));
    running.child.stdin.write("\x03");
    expect(await running.closed).toEqual([41, null]);
  });
});

describe("bot.fetch behind our own proxy", () => {
  const worker = (origin) => [
    "--input-type=module",
    "-e",
    `import { loadBot } from "${ROOT}dist/index.js";
    const bot = await loadBot({ allowPrivate: true, maxInFlight: 1, maxWaitSeconds: 5 });
    const response = await bot.fetch("${origin}/start", { callerId: "团队 7" });
    const page = await response.text();
    const { name, code, rule, line, url } = await bot.fetch("${origin}/private").catch((error) => error);
    const override = await bot.fetch("${origin}/allowed", { respectRobots: false }).catch((error) => error.code);
    console.log(JSON.stringify({ page, signal: response.contentSignal, refusal: { name, code, rule, line, url }, override }));`,
  ];

  it.each([
    ["run", true],
    ["proxy", true],
    ["proxy", false],
  ])("takes one turn, and is recorded once, under botseal %s (TLS: %s)", async (command, tls) => {
    const fleet = await botFolder({ database: "botseal.db", robots: { allowOverride: true } });
    const robots = "User-agent: *\nDisallow: /private\nContent-Signal: ai-train=no";
    const site = await website({ "/robots.txt": robots, "/start": redirect(302, "/end") }, { tls });
    const flags = ["--allow-private", "--max-in-flight", "1", "--max-wait-seconds", "5"];
    const options = { cwd: fleet.folder, env: fleet.env };
    let result;
    if (command === "run") {
      result = await botseal(["run", ...flags, "--", process.execPath, ...worker(site.origin)], options);
    } else {
      const proxy = await launchProxy(fleet, flags);
      const env = {
        ...fleet.env,
        ALL_PROXY: proxy.url,
        NO_PROXY: "",
        no_proxy: "",
        NODE_EXTRA_CA_CERTS: proxy.certificate,
      };
      result = await run(process.execPath, worker(site.origin), { ...options, env });
      await proxy.stop();
    }
    expect(result.status, result.stderr).toBe(0);
    expect(result.json()).toEqual({
      page: "page",
      signal: { "ai-train": false },
      refusal: {
        name: "RefusalError",
        code: "robots-disallowed",
        rule: "Disallow: /private",
        line: 2,
        url: `${site.origin}/private`,
      },
      override: "override-not-allowed",
    });
    expect(site.paths()).toEqual(["/robots.txt", "/start", "/end"]);
    expect(await requestProblemsAt([site], await fleet.load())).toEqual([]);
    const { requests } = (await botseal("history 127.0.0.1 --json", options)).json();
    expect(requests.map(({ url }) => url)).toEqual(site.paths().map((path) => site.origin + path));
    expect(requests[1].callerId).toBe("团队 7");
  });
});
