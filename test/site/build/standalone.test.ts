// @module-tag build
// @module-tag nginx
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { beforeAll, describe, expect, it } from "vitest";
import { botFile, DIRECTORY_PATH, newKeyFile } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { botseal, eventually, launchServer, ROOT, run } from "../../support/processes.ts";
import { copyOfProject, filesUnder } from "../../support/project.ts";
import { freePort, rawRequest } from "../../support/servers.ts";
import { LANGUAGES } from "../../support/site.ts";
import { startNginx } from "../../support/web-servers.ts";

const [inFile, inVariable] = [await newKeyFile(), await newKeyFile()];
const excluded = `${crypto.randomUUID()}.test`;
const leaks = (content) =>
  [inFile.keys[0].d, inVariable.keys[0].d, excluded].some((secret) => content.includes(secret));
const example = (name) => readFileSync(join(ROOT, "examples/deploy", name), "utf8");

let cwd, shipped, build, origin, env, instances;

beforeAll(async () => {
  cwd = await copyOfProject();
  const port = await freePort();
  origin = `https://localhost:${port}`;
  env = { BOTSEAL_KEYS: JSON.stringify(inVariable), BOTSEAL_DATABASE_URL: join(cwd, "content/bot.db") };
  mkdirSync(join(cwd, ".botseal"));
  const planted = {
    ".botseal/keys.json": JSON.stringify(inFile),
    "content/keys.json": JSON.stringify(inFile),
    ".env": `BOTSEAL_KEYS='${JSON.stringify(inFile)}'`,
    "content/exclusions.txt": excluded,
    "content/bot.json": JSON.stringify(botFile({ origin, exclusionsFile: "exclusions.txt" })),
  };
  for (const [path, content] of Object.entries(planted)) writeFileSync(join(cwd, path), content);
  for (const words of ["database create", `exclude add ${excluded}`, "sign https://shop.test/"])
    await botseal(words, { cwd, env });
  build = await run("npm", ["run", "build", "--", "--standalone"], { cwd, env });
  expect(build.status, build.stdout + build.stderr).toBe(0);

  // Away from the project, as in a container.
  shipped = scratchFolder();
  cpSync(join(cwd, ".next/standalone"), shipped, { recursive: true, verbatimSymlinks: true });
  instances = [];
  for (const PORT of [await freePort(), await freePort()]) {
    const server = await launchServer(PORT, process.execPath, ["server.js"], {
      cwd: shipped,
      env: { ...env, PORT, HOSTNAME: "127.0.0.1" },
    });
    instances.push(Object.assign(server, { host: `127.0.0.1:${PORT}` }));
  }
  const configuration = example("own-host.conf")
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("127.0.0.1:3000;", `${instances[0].host};`)
    .replace("127.0.0.1:3001;", `${instances[1].host};`)
    .replace(/\S+fullchain.pem/, process.env.NODE_EXTRA_CA_CERTS)
    .replace(/\S+privkey.pem/, process.env.TEST_TLS_KEY);
  await startNginx((at) => `gzip on; gzip_types *; ${configuration} server { listen 127.0.0.1:${at.port}; }`);
});

describe("the standalone build, behind nginx with TLS", () => {
  it("passes the doctor, but for Google's wish for port 443", async () => {
    const result = await botseal(`doctor ${origin} --allow-private --json`, { cwd, env });
    expect(result.status).toBe(0);
    expect(result.json().findings.map(({ code }) => code)).toEqual([
      "port-not-443",
      "signature-valid",
      "signing-key-published",
    ]);
    expect(result.json().profiles).toMatchObject({ ietf: "pass", cloudflare: "pass" });
  });

  it("opens SQLite with the driver that was packed with it", async () => {
    const { body } = await rawRequest(`http://${instances[0].host}/api/my-site/status`);
    expect(JSON.parse(body), instances[0].stderr).toEqual({ status: "ready" });
  });

  it("has the command too", async () => {
    const listed = await run(process.execPath, ["botseal.js", "keys", "list"], {
      cwd: shipped,
      env,
    });
    expect(listed.stdout, listed.stderr).toContain(inVariable.keys[0].id);
  });

  it("answers a form on the tools' thread", async () => {
    const response = await fetch(`${origin}/en/inspect`, {
      method: "POST",
      body: new URLSearchParams("example=1"),
    });
    expect(await response.text(), instances[0].stderr).toContain("This is an example");
    // That thread opens the database for itself.
    expect(await (await fetch(`${origin}/en/my-site`)).text()).toContain('name="domain"');
  });

  it("serves the same directory from both instances, which are healthy", async () => {
    for (const { host } of instances)
      expect((await rawRequest(`http://${host}/api/health`)).status).toBe(200);
    await eventually(async () => {
      const answers = await Promise.all(
        instances.map(({ host }) => rawRequest(`http://${host}${DIRECTORY_PATH}`)),
      );
      const [one, other] = answers.map(({ headers, body }) => [
        String(body),
        headers.etag,
        headers.signature,
      ]);
      expect(one).toEqual(other);
      expect(one[0]).toContain(inVariable.keys[0].id);
    });
  });
});

describe("a planted private key, and a planted exclusion, are not in", () => {
  it("the build", () => {
    const built = filesUnder(join(cwd, ".next"));
    expect(built.length).toBeGreaterThan(100);
    expect(built.filter((file) => leaks(readFileSync(file)))).toEqual([]);
  });

  it("a page or a log", async () => {
    const get = async (url) => {
      const { headers, body } = await rawRequest(url);
      return JSON.stringify(headers) + body;
    };
    const pages = [...(await get(`${origin}/sitemap.xml`)).matchAll(/<loc>(.*?)</g)].map(([, url]) => url);
    const paths = [
      DIRECTORY_PATH,
      "/agent.json",
      "/.env",
      "/content/keys.json",
      ...LANGUAGES.map((language) => `/${language}/verify.md`),
    ];
    expect(pages.length).toBeGreaterThan(10);
    for (const url of [...pages, ...paths.map((path) => origin + path)])
      expect(leaks(await get(url)), url).toBe(false);
    expect(leaks([build, ...instances].map(({ stdout, stderr }) => stdout + stderr).join())).toBe(false);
  });

  it("what Docker is sent", async () => {
    const ignore = readFileSync(join(cwd, ".dockerignore"), "utf8").trim().split("\n");
    const sent = await glob("**", { cwd, dot: true, ignore: ignore.flatMap((line) => [line, `${line}/**`]) });
    expect(sent).toContain("content/bot.json");
    expect(sent.filter((file) => leaks(readFileSync(join(cwd, file))))).toEqual([]);
  });

  it("git or the package", async () => {
    await run("git", ["init"], { cwd });
    const addable = (await run("git", ["ls-files", "--others", "--exclude-standard"], { cwd })).stdout
      .trim()
      .split("\n");
    const [{ files }] = (
      await run("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], { cwd })
    ).json();
    const packed = files.map(({ path }) => path);
    expect([...addable, ...packed]).toEqual(expect.arrayContaining(["lib/index.ts", "dist/index.js"]));
    expect([...addable, ...packed].filter((file) => leaks(readFileSync(join(cwd, file))))).toEqual([]);
    expect(packed.filter((file) => /^(test|bench)\/|\.next|tsbuildinfo|\/bot\.json/.test(file))).toEqual([]);
  });
});
