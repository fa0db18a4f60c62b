// @module-tag build
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { createKeyManager } from "../../../lib/index.ts";
import { botFile, DIRECTORY_PATH, newKeyFile } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { launchServer, ROOT, run } from "../../support/processes.ts";
import { copyOfProject, filesUnder } from "../../support/project.ts";
import { freePort, rawRequest } from "../../support/servers.ts";
import { unlistedScripts } from "../../support/site.ts";

const [inFile, inVariable] = [await newKeyFile(), await newKeyFile()];
const excluded = `${crypto.randomUUID()}.test`;
const env = { BOTSEAL_KEYS: JSON.stringify(inVariable) };

let output, functions, routing;

beforeAll(async () => {
  const cwd = await copyOfProject();
  output = scratchFolder();
  mkdirSync(join(cwd, ".botseal"));
  const planted = {
    ".botseal/keys.json": JSON.stringify(inFile),
    ".botseal/exclusions.txt": excluded,
    "content/keys.json": JSON.stringify(inFile),
    ".env": `BOTSEAL_KEYS='${JSON.stringify(inFile)}'`,
    "content/exclusions.txt": excluded,
    "content/bot.json": JSON.stringify(botFile({ exclusionsFile: "exclusions.txt" })),
  };
  for (const [path, content] of Object.entries(planted)) writeFileSync(join(cwd, path), content);
  await createKeyManager({
    keys: join(cwd, ".botseal/keys.json"),
    config: join(cwd, "content/bot.json"),
  }).publish();
  const adapter = { NEXT_ADAPTER_PATH: `${ROOT}test/support/adapter/pack.mjs`, TEST_ADAPTER_OUTPUT: output };
  const build = await run("npm", ["run", "build"], { cwd, env: { ...env, ...adapter } });
  expect(build.status, build.stdout + build.stderr).toBe(0);
  ({ functions, routing } = JSON.parse(readFileSync(join(output, "deployment.json"), "utf8")));
  // So that no path kept from the build can lead to a file that was not traced.
  rmSync(cwd, { recursive: true });
}, 600_000);

const ports = new Map();

async function invoke(packed, path, headers, post) {
  if (!ports.has(packed)) {
    const PORT = await freePort();
    const args = [`${ROOT}test/support/adapter/invoke.mjs`, packed.entry];
    await launchServer(PORT, process.execPath, args, {
      cwd: packed.folder,
      env: { ...packed.env, PORT, NODE_ENV: "production" },
    });
    ports.set(packed, PORT);
  }
  return rawRequest(`http://127.0.0.1:${ports.get(packed)}${path}`, { headers, ...post });
}

const matches = (path) => (route) => new RegExp(route.sourceRegex).test(path);

function functionFor(path) {
  const named = (name) => functions.find(({ pathname }) => pathname === name);
  return named(path) ?? named(routing.dynamicRoutes.find(matches(path))?.source);
}

function get(path, post) {
  const headers = { host: "bot.test", ...(post && { "content-type": "application/x-www-form-urlencoded" }) };
  return invoke(functionFor(path), path, headers, post);
}

it("serves a page from the traced files alone, with scripts that its policy allows", async () => {
  const { status, headers, body } = await get("/zh-Hans/verify");
  expect(status).toBe(200);
  expect(String(body)).toMatch(/<html lang="zh-Hans"[^]*<h1.*TestBot.*<\/h1>/);
  expect(unlistedScripts(headers, body)).toEqual([]);
});

it.each([
  ["directory.json", {}, inFile],
  ["BOTSEAL_KEYS", env, inVariable],
])("serves the signed directory from %s", async (_, env, { keys }) => {
  const { status, headers, body } = await invoke({ ...functionFor(DIRECTORY_PATH), env }, DIRECTORY_PATH);
  expect([status, headers.signature]).toEqual([200, expect.any(String)]);
  expect(JSON.parse(body).keys.map(({ x }) => x)).toEqual([keys[0].x]);
});

it("answers a form and the API on the tools' thread, from the traced files alone", async () => {
  const { status, headers, body } = await get("/en/inspect", { method: "POST", body: "example=example" });
  expect([status, unlistedScripts(headers, body)]).toEqual([200, []]);
  expect(String(body)).toContain("This is an example");
  const api = await get("/api/inspect", { method: "POST", body: "User-Agent: TestBot/2.1" });
  expect(JSON.parse(api.body).answer).toBe("cannot-tell");
});

it("redirects, and has the 404 page", async () => {
  expect((await get("/zh-TW/inspect")).headers.location).toBe("/zh-Hant/inspect");
  expect(String((await get("/nothing")).body)).toContain("<h1>There is no such page</h1>");
});

it("traces the bot file into every function, and no key or exclusion into any", () => {
  const secrets = [inFile.keys[0].d, inVariable.keys[0].d, excluded];
  const files = filesUnder(output);
  for (const { folder } of functions) expect(files).toContain(join(folder, "content/bot.json"));
  const leaking = files.filter((file) => {
    const content = readFileSync(file);
    return secrets.some((secret) => content.includes(secret));
  });
  expect(leaking).toEqual([]);
});
