// @module-tag build
// A site from "botseal init", deployed from its git repository alone. Each test goes on from the one before.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, it } from "vitest";
import { HOUR, sleep } from "../../../lib/base/time.ts";
import { createVerifier, loadBot } from "../../../lib/index.ts";
import { botFolder, DIRECTORY_PATH } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { botseal, eventually, launchServer, ROOT, run } from "../../support/processes.ts";
import { installSite } from "../../support/project.ts";
import { freePort } from "../../support/servers.ts";

const BUILD_MS = 600_000;
const PAGE = "https://shop.test/page";
const port = await freePort();
const origin = `http://127.0.0.1:${port}`;
const folder = scratchFolder();
const [laptop, host, offsetFile, clockModule] = ["laptop", "host", "offset", "clock.mjs"].map((name) =>
  join(folder, name),
);

// Every process, and the crawler and verifiers here, share one clock that the test moves forward.
let offset = 0;
const clock = () => Date.now() + offset;
const env = { NODE_OPTIONS: `--import=${pathToFileURL(clockModule)}` };
writeFileSync(offsetFile, "0");
writeFileSync(
  clockModule,
  `import { statSync } from "node:fs";
   const now = Date.now;
   Date.now = () => now() + (statSync(${JSON.stringify(offsetFile)}).size - 1) * ${HOUR * 1000};`,
);

const git = async (words, cwd = laptop) => {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@bot.test"];
  expect(await run("git", [...identity, ...words.split(" ")], { cwd })).toMatchObject({ status: 0 });
};
const keys = (words, cwd = laptop) => botseal(`keys ${words}`, { cwd, env });
const newVerifier = () => createVerifier({ hosts: ["shop.test"], allowPrivate: true, clock });
const npmStart = (at, options) =>
  launchServer(
    at,
    "npm",
    ["start", "--", "--hostname", "127.0.0.1", "--port", String(at)],
    options,
    BUILD_MS,
  );

async function deploy() {
  await git("commit --all --message keys");
  await git("pull", host);
}

async function doctor(cwd = laptop) {
  const result = await botseal(`doctor ${origin} --allow-private --json`, { cwd, env });
  return [
    result.status,
    ...result.json().findings.flatMap(({ level, code }) => (level === "error" ? code : [])),
  ];
}

let server, crawler, cachingVerifier;

/** Checks a request at a verifier that has had the directory all along, and at a new one. Returns the key's id. */
async function crawl() {
  const request = new Request(PAGE, { headers: await crawler.sign({ url: PAGE }) });
  const verdicts = [await cachingVerifier.verify(request), await newVerifier().verify(request)];
  expect(verdicts).toMatchObject([{ outcome: "verified" }, { outcome: "verified" }]);
  return verdicts[0].keyId;
}

async function crawlFor(hours) {
  for (let passed = 0; passed < hours; passed += 4) {
    offset += 4 * HOUR * 1000;
    // The offset is the file's length, which a reader can get without opening it.
    writeFileSync(offsetFile, "0000", { flag: "a" });
    await crawl();
  }
}

async function inspect(headers) {
  const lines = Object.entries({ host: "shop.test", ...headers }).map(([name, value]) => `${name}: ${value}`);
  const body = ["GET /page HTTP/1.1", ...lines].join("\n");
  return (await fetch(`${origin}/api/inspect`, { method: "POST", body })).json();
}

const liveKeys = async () => (await (await fetch(origin + DIRECTORY_PATH)).json()).keys.map(({ kid }) => kid);

beforeAll(async () => {
  await botseal(["init", laptop, "--token", "GitBot", "--origin", origin, "--contact", "me@bot.test"]);
  for (const words of ["init", "add .", "commit --message site", `clone . ${host}`]) await git(words);
  await installSite(host);
  server = await npmStart(port, { cwd: host, env });
  await eventually(liveKeys);
  const config = JSON.parse(readFileSync(join(laptop, "content/bot.json"), "utf8"));
  crawler = await loadBot({
    config: { ...config, database: undefined },
    keys: join(laptop, ".botseal/keys.json"),
    clock,
  });
  cachingVerifier = newVerifier();
}, BUILD_MS);

it("passes the doctor, and has and makes no key", async () => {
  expect([await doctor(), await doctor(host)]).toEqual([[0], [0]]);
  expect(await liveKeys()).toEqual([await crawl()]);
  expect((await keys("list --json", host)).json()).toEqual((await keys("list --json")).json());
  expect(await keys("create", host)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has a key already"),
  });
  expect(existsSync(join(host, ".botseal/keys.json"))).toBe(false);
  for (const path of ["/api/health", "/en/verify", "/agent.json"])
    expect((await fetch(origin + path)).status).toBe(200);
});

it("goes through a rotation", async () => {
  const old = await crawl();
  const { id } = (await keys("rotate --json")).json();
  expect(await doctor()).toEqual([1, "own-key-unpublished"]);
  await crawlFor(48);
  expect(await keys(`activate ${id}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("does not list"),
  });
  await deploy();
  expect(await doctor()).toEqual([0]);
  await crawlFor(48);
  expect((await keys(`activate ${id}`)).status).toBe(0);
  expect(await crawl()).toBe(id);
  await crawlFor(24);
  expect([await liveKeys(), await doctor()]).toEqual([
    [old, id],
    [1, "other-key-published"],
  ]);
  await deploy();
  expect([await liveKeys(), await doctor()]).toEqual([[id], [0]]);
});

it("goes through an automatic rotation with one deployment, made shortly before its deadline", async () => {
  const rotation = await keys("rotate --auto --json");
  await crawlFor(20);
  expect(Date.parse(/must have it by (\S+Z)/.exec(rotation.stderr)[1])).toBeGreaterThan(clock());
  await deploy();
  await crawlFor(56);
  expect(await crawl()).toBe(rotation.json().id);
  expect([await liveKeys(), await doctor()]).toEqual([[rotation.json().id], [0]]);
});

it("goes through a revocation, which its inspector knows of", async () => {
  const leaked = await crawler.sign({ url: PAGE });
  expect(JSON.stringify(await inspect(leaked))).toContain('"outcome":"verified"');
  expect((await keys(`revoke ${await crawl()}`)).status).toBe(0);
  expect(await doctor()).toEqual([1, "signing-key-unpublished", "other-key-published"]);
  await deploy();
  expect(await doctor()).toEqual([0]);
  expect(await newVerifier().verify(new Request(PAGE, { headers: leaked }))).toMatchObject({
    reason: "key-not-found",
  });
  expect(JSON.stringify(await inspect(leaked))).toContain("revoked");
  await crawlFor(4);
});

async function expectStopsOnSigterm(running, at) {
  await sleep(300);
  expect((await fetch(`http://127.0.0.1:${at}/api/health`)).status).toBe(200);
  running.child.kill("SIGTERM");
  // The pipes close only when the server, which inherited them, has ended too.
  await once(running.child, "close");
  await expect(fetch(`http://127.0.0.1:${at}/api/health`)).rejects.toThrow();
}

it("stops when npm start gets SIGTERM", () => expectStopsOnSigterm(server, port));

it("stops in the same way in Botseal's own repository", { tags: ["site"] }, async () => {
  const at = await freePort();
  await expectStopsOnSigterm(await npmStart(at, { cwd: ROOT, env: (await botFolder()).env }), at);
});

it("warns at its start that the signatures end soon", async () => {
  await keys("publish --days 20");
  await deploy();
  server = await npmStart(port, { cwd: host, env });
  await eventually(() => expect(server.stderr).toMatch(/signatures in directory.json end at .*keys publish/));
  await server.stop();
});

it("neither starts nor builds with a file for another origin, and still makes no key", async () => {
  const path = join(host, "content/bot.json");
  writeFileSync(path, readFileSync(path, "utf8").replace("127.0.0.1", "localhost"));
  for (const script of ["start", "build"]) {
    expect(await run("npm", ["run", script], { cwd: host })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/directory.json is for http:\/\/127[^]*keys publish/),
    });
  }
  expect(existsSync(join(host, ".botseal/keys.json"))).toBe(false);
});
