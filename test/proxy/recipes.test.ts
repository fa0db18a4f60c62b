// @module-tag build
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it } from "vitest";
import { createGate } from "../../lib/index.ts";
import { botFolder, DIRECTORY_PATH, publicKeys } from "../support/bots.ts";
import { redirect, requestProblemsAt, website } from "../support/crawl.ts";
import { serveDns } from "../support/dns.ts";
import { CLI, ROOT, run } from "../support/processes.ts";
import { findChromium, findPython } from "../support/programs.mjs";
import { launchService } from "../support/proxies.ts";

const docs = readFileSync(`${ROOT}docs/proxy.md`, "utf8");
const recipe = (name) => new RegExp(`^### ${name}\n[^]*?^\`\`\`sh\n([^]*?)^\`\`\``, "m").exec(docs)[1];

// It knows no other name, so nothing that a client asks for on its own account leaves this machine.
const dns = await serveDns({ "A shop.test": ["127.0.0.1"] });
const trial = ["--allow-private", "--dns", dns.address];

const home = await botFolder({ exclusionsFile: "exclusions.txt" });
writeFileSync(join(home.folder, "exclusions.txt"), "localhost\n");
symlinkSync(`${ROOT}examples`, join(home.folder, "examples"));
const bot = await home.load();
const pins = { [bot.identity.origin + DIRECTORY_PATH]: { keys: await publicKeys(bot) } };

const bin = join(home.folder, "bin");
mkdirSync(bin);
const shims = {
  botseal: `shift; exec "${process.execPath}" "${CLI}" run ${trial.join(" ")} "$@"`,
  python3: `exec "$PYTHON" "$@"`,
  chromium: `exec "${findChromium()}" --no-sandbox "$@"`,
};
for (const [name, line] of Object.entries(shims)) {
  writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
}
const PYTHON_LIBRARIES = { "Python requests": "requests", aiohttp: "aiohttp", urllib3: "urllib3" };
const env = { ...home.env, PATH: bin + delimiter + process.env.PATH, CHROMIUM: findChromium() };

/** Two TLS sites behind one gate, with a redirect from one to the other, and an excluded third. */
async function shop() {
  const [front, back, excluded] = await Promise.all([1, 2, 3].map(() => website({}, { tls: true })));
  const forbidden = [`https://localhost:${excluded.port}/page`, `${back.origin}/private`];
  const links = forbidden.map((url) => `<a href="${url}">link</a><img src="${url}">`).join("");
  Object.assign(front.routes, {
    "/": redirect(302, "/moved?to=back"),
    "/moved?to=back": redirect(301, `${back.origin}/home`),
    "/to-excluded": redirect(302, forbidden[0]),
    "/to-private": redirect(302, forbidden[1]),
  });
  Object.assign(back.routes, {
    "/robots.txt": "User-agent: TestBot\nDisallow: /private",
    "/home": `<html><title>Welcome</title>${links}</html>`,
  });
  const hops = [];
  const hosts = [`shop.test:${front.port}`, back.host];
  const gate = createGate({ hosts, pins, offline: true, requireNonce: true, record: () => {} });
  for (const site of [front, back]) {
    const { handle } = site;
    site.handle = (request, response) =>
      gate.middleware(request, response, () => {
        hops.push([request.url, request.botseal.verdict.outcome, request.headers["user-agent"]]);
        handle(request, response);
      });
  }
  return { origin: `https://shop.test:${front.port}`, hops, excluded };
}

for (const [name, habit, options] of [
  ["curl", "follows no link", { tags: ["curl"] }],
  ["Python requests", "follows no link", { tags: ["python-requests"] }],
  ["aiohttp", "follows no link", { tags: ["aiohttp"] }],
  ["urllib3", "follows no link", { tags: ["urllib3"] }],
  ["Node's fetch", "follows no link", {}],
  ["Java", "follows no link", { tags: ["java"] }],
  ["Go", "follows no link", { tags: ["go"] }],
  ["PHP's curl", "follows no link", { tags: ["php"] }],
  ["PHP's streams", "follows no link", { tags: ["php"] }],
  ["wget", "follows links", { tags: ["wget"] }],
  ["Scrapy", "follows links", { tags: ["scrapy"] }],
  ["Crawlee", "follows links", {}],
  ["Playwright", "follows links", { tags: ["chromium"] }],
  ["Chromium", "follows links", { tags: ["chromium", "openssl"] }],
])
  it(`crawls with ${name}, which ${habit}, by the recipe in the docs`, options, () => crawlWith(name, habit));

async function crawlWith(name, habit) {
  const { origin, hops, excluded } = await shop();
  const flags = /`botseal proxy (.*?)`/.exec(docs.slice(docs.indexOf("### Chromium")))[1].split(" ");
  const proxy = name === "Chromium" ? await launchService(home, [...flags, ...trial]) : undefined;
  const library = PYTHON_LIBRARIES[name];
  const crawl = (path, site = origin) => {
    const script = recipe(name)
      .replace("https://shop.example/", site + path)
      .replace("http://127.0.0.1:8422", proxy?.url);
    return run("sh", ["-ec", script], {
      cwd: home.folder,
      env: { ...env, PYTHON: library && findPython(library) },
    });
  };

  const first = await crawl("/");
  expect(first.stdout + first.stderr).toContain(name === "wget" ? "saved" : "Welcome");
  if (habit === "follows no link") {
    const plain = await website({ "/": "Plain" });
    expect((await crawl("/", plain.origin)).stdout).toContain("Plain");
    expect(await requestProblemsAt([plain], bot)).toEqual([]);
  }
  const others = habit === "follows links" ? [] : [await crawl("/to-excluded"), await crawl("/to-private")];

  const refusals = proxy
    ? await (await fetch(`${proxy.url}/metrics`)).text()
    : [first, ...others].map(({ stderr }) => stderr).join("");
  expect(refusals).toMatch(/it is excluded|"excluded"} [1-9]/);
  expect(refusals).toMatch(/robots.txt disallows it|"robots-disallowed"} [1-9]/);
  const paths = hops.map(([path]) => path);
  expect(paths).toEqual(expect.arrayContaining(["/robots.txt", "/", "/moved?to=back", "/home"]));
  expect(paths).not.toContain("/private");
  expect(hops).toEqual(paths.map((path) => [path, "verified", bot.userAgent]));
  expect(excluded.connections).toBe(0);
}

const runBehindProxy = (words, more) =>
  run("sh", [join(bin, "botseal"), "run", "--", ...words], { cwd: home.folder, env: { ...env, ...more } });

it("leads Node's fetch to the proxy from a preload, a thread and a child, and keeps NODE_OPTIONS", async () => {
  const [plain, secure] = [await website(), await website({}, { tls: true })];
  const post = (url) => `fetch("${url}", { method: "POST", body: "x" }).then((answer) => answer.text())`;
  writeFileSync(
    join(home.folder, "own.cjs"),
    `if (process.argv[2] === "main") ${post(`${plain.origin}/preload`)}`,
  );
  writeFileSync(join(home.folder, "thread.cjs"), post(`${secure.origin}/thread`));
  writeFileSync(
    join(home.folder, "main.cjs"),
    `new (require("node:worker_threads").Worker)("./thread.cjs");
    require("node:child_process").spawnSync(process.execPath, ["-e", '${post(`${plain.origin}/child`)}']);`,
  );
  const result = await runBehindProxy([process.execPath, "main.cjs", "main"], {
    NODE_OPTIONS: "-r ./own.cjs",
  });
  expect([result.status, result.stderr]).toEqual([0, expect.stringMatching(/^botseal: 3 requests .*\n$/)]);
  expect(plain.paths().sort()).toEqual(["/child", "/preload", "/robots.txt"]);
  expect(secure.paths()).toEqual(["/robots.txt", "/thread"]);
  expect(await requestProblemsAt([plain, secure], bot)).toEqual([]);
});

it("lets no Java client go round the proxy, whatever its options were", { tags: ["java"] }, async () => {
  const sites = [await website(), await website({}, { tls: true })];
  const example = readFileSync(`${ROOT}examples/proxy/Fetch.java`, "utf8");
  const authenticator = /String\[\] user[^]*?\n {4}}\);/.exec(example)[0];
  writeFileSync(
    join(home.folder, "Both.java"),
    `import java.net.*; import java.net.http.*;
    public class Both {
      static void ask(String[] urls) {
        var builder = HttpClient.newBuilder();
        if (Authenticator.getDefault() != null) builder.authenticator(Authenticator.getDefault());
        for (String url : urls) {
          try { new URL(url + "/old").openStream().close(); } catch (Exception error) { System.out.println(error); }
          try {
            var request = HttpRequest.newBuilder(URI.create(url + "/new")).build();
            System.out.println(builder.build().send(request, HttpResponse.BodyHandlers.discarding()).statusCode());
          } catch (Exception error) { System.out.println(error); }
        }
      }
      public static void main(String[] urls) {
        System.out.println(System.getProperty("own"));
        ask(urls);
        ${authenticator}
        ask(urls);
      }
    }`,
  );
  const temporary = join(home.folder, "a folder");
  mkdirSync(temporary);
  const { stdout, stderr } = await runBehindProxy(
    ["java", "Both.java", ...sites.map(({ origin }) => origin)],
    {
      JAVA_TOOL_OPTIONS: "-Down=kept -Dhttp.nonProxyHosts=* -Djavax.net.ssl.trustStorePassword=changeit",
      TMPDIR: temporary,
    },
  );
  const refused = expect.stringMatching(/\b407\b/);
  expect(stdout.trim().split("\n"), stderr).toEqual(["kept", ...Array(4).fill(refused), "200", "200"]);
  for (const site of sites) expect(site.paths()).toEqual(["/robots.txt", "/old", "/new"]);
  expect(await requestProblemsAt(sites, bot)).toEqual([]);
});
