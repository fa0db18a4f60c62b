// @module-tag build
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { requestTunnel } from "../../lib/adapters/node/sockets.ts";
import { addCaller, removeCaller } from "../../lib/database/callers.ts";
import { createDatabase, openDatabase } from "../../lib/database/database.ts";
import { botFolder, TEST_BOT } from "../support/bots.ts";
import { addCleanup } from "../support/cleanup.ts";
import { redirect, respondWith, website } from "../support/crawl.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { botseal, eventually, ROOT, run } from "../support/processes.ts";
import { launchProxy, launchService } from "../support/proxies.ts";
import { rawRequest } from "../support/servers.ts";

const TOKEN = "the-shared-password";
const ROBOTS = { "/robots.txt": "User-agent: *\nDisallow: /private" };
const as = (user, password) => ({ "proxy-authorization": `Basic ${btoa(`${user}:${password}`)}` });
const get = (proxy, url, headers) => rawRequest(proxy.url, { path: url, headers });
const tunnelTo = (proxy, { port }, headers) =>
  requestTunnel({ url: new URL(proxy.url), headers }, "127.0.0.1", port);

async function newFleet(fields, url) {
  const home = await botFolder({ database: url ? true : "botseal.db", ...fields });
  if (url) await createDatabase((home.env.BOTSEAL_DATABASE_URL = url), TEST_BOT);
  const database = openDatabase(url ?? join(home.folder, "botseal.db"), TEST_BOT);
  addCleanup(database.close);
  const command = (words, input) => botseal(words, { cwd: home.folder, env: home.env, input });
  return {
    ...home,
    database,
    command,
    add: async (name, mayOverride = false) => as(name, await addCaller(database, name, mayOverride)),
    start: (env) => launchService(home, ["--allow-private"], { BOTSEAL_PROXY_TOKEN: TOKEN, ...env }),
    async record() {
      const { requests } = (await command("history 127.0.0.1 --json")).json();
      return requests.filter(({ url, kind }) => kind === "sent" && !url.endsWith("/robots.txt"));
    },
  };
}

describeDatabases("callers on %s", (engine) => {
  let postgres;
  const newUrl = async () => engine === "PostgreSQL" && (await (postgres ??= startPostgres())).newDatabase();

  it("are added, listed, exported and removed, and an older export brings none back", async () => {
    const [{ command }, copy] = [await newFleet({}, (await newUrl()) || undefined), await newFleet()];
    const added = (await command("callers add Acme --allow-override --json")).json();
    expect(added).toEqual({ name: "Acme", password: expect.stringMatching(/^\w{48}$/) });
    const again = await command("callers add aCME --json");
    expect([again.status, again.json().error.code]).toEqual([1, "caller-exists"]);
    const older = (await command("database export")).stdout;
    expect(older).not.toContain(added.password);

    expect((await copy.command("database import - --json", older)).json().imported.callers).toBe(1);
    expect((await copy.command("callers list --json")).json()).toEqual([
      { name: "Acme", allowOverride: true, time: expect.any(String) },
    ]);
    const [proxy, site] = [await copy.start(), await website()];
    expect((await get(proxy, site.origin, as("Acme", added.password))).status).toBe(200);

    expect((await command("callers remove acme --json")).json()).toEqual({ name: "Acme", removed: true });
    expect((await command("database import - --json", older)).json().imported.callers).toBe(0);
    expect((await command("database status --json")).json().callers).toBe(0);
    expect((await command("callers remove acme")).status).toBe(1);
    await copy.command("database import -", (await command("database export")).stdout);
    await eventually(async () =>
      expect((await get(proxy, site.origin, as("Acme", added.password))).status).toBe(407),
    );
  });

  it("lose their tunnels, downloads and waiting requests in every proxy, even if added again", async () => {
    const fleet = await newFleet({}, (await newUrl()) || undefined);
    const slow = await website({ "/robots.txt": "User-agent: *\nCrawl-delay: 600" });
    const site = await website({ "/endless": (_, response) => response.write("start") });
    const [one, other] = await Promise.all([fleet.start(), fleet.start()]);
    const [acme, beta] = [await fleet.add("acme"), await fleet.add("beta")];
    expect((await get(one, slow.origin, acme)).status).toBe(200);
    const waiting = get(other, `${slow.origin}/waits`, acme);
    const [idle, busy, kept] = await Promise.all([
      tunnelTo(one, site, acme),
      tunnelTo(other, site, acme),
      tunnelTo(one, site, beta),
    ]);
    busy.socket.write(`GET /endless HTTP/1.1\r\nHost: ${site.host}\r\n\r\n`);
    await once(busy.socket, "data");
    await eventually(async () => {
      const { body } = await rawRequest(`${other.url}/metrics`, { headers: as("", TOKEN) });
      expect(String(body)).toContain("botseal_waiting_requests 1\n");
    });
    const closed = [idle, busy].map(({ socket }) => once(socket.resume(), "close"));

    await removeCaller(fleet.database, "acme");
    const renewed = await fleet.add("acme");
    await Promise.all(closed);
    expect((await waiting).status).toBe(407);
    for (const proxy of [one, other]) {
      expect((await get(proxy, site.origin, acme)).status).toBe(407);
      expect((await get(proxy, site.origin, renewed)).status).toBe(200);
    }
    kept.socket.write(`GET / HTTP/1.1\r\nHost: ${site.host}\r\n\r\n`);
    expect(String(await once(kept.socket, "data"))).toMatch(/^HTTP\/1.1 200/);
    kept.socket.destroy();
    expect(slow.paths()).toEqual(["/robots.txt", "/"]);
  });
});

it.each(["", "a b", "a:b", "-a", "团队", "Botseal", "a".repeat(65)])("refuses the name %j", async (name) => {
  await expect((await newFleet()).add(name)).rejects.toThrow("cannot be a caller's name");
});

it("lets only a caller's own password put its name in the record", async () => {
  const [fleet, site] = [await newFleet(), await website()];
  const [proxy, open] = await Promise.all([fleet.start(), launchProxy(fleet, ["--allow-private"])]);
  const password = await addCaller(fleet.database, "Acme", false);
  const named = (id) => ({ "botseal-caller-id": id });
  for (const [via, headers, status] of [
    [proxy, { ...as("acme", password), ...named("other") }, 200],
    [open, as("Acme", password), 200],
    [proxy, { ...as("worker", TOKEN), ...named("job-7") }, 200],
    [open, {}, 200],
    [proxy, as("ACME", TOKEN), 407],
    [proxy, as("worker", password), 407],
    [proxy, { "proxy-authorization": `Bearer ${password}` }, 407],
    [open, as("Acme", "guess"), 407],
    [open, named("Acme"), 403],
    ...["Acme", "ACME", "%41cme", "%20acme%20", encodeURI("Ａcme"), encodeURI("Ac\u200Bme")].map((id) => [
      proxy,
      { ...as("worker", TOKEN), ...named(id) },
      403,
    ]),
  ])
    expect((await get(via, site.origin, headers)).status, JSON.stringify(headers)).toBe(status);
  expect((await fleet.record()).map(({ callerId }) => callerId)).toEqual(["Acme", "Acme", "job-7", null]);
  expect((await rawRequest(`${proxy.url}/metrics`, { headers: as("Acme", password) })).status).toBe(401);
  expect(proxy.stderr).not.toMatch(new RegExp(`${password}|${TOKEN}`));
});

it("answers 503 while the database is away, and names it only to the proxy's own password", async () => {
  const [fleet, site] = [await newFleet(), await website()];
  const acme = await fleet.add("acme");
  const proxy = await fleet.start();
  const path = join(fleet.folder, "botseal.db");
  renameSync(path, `${path}.away`);
  await eventually(() => expect(proxy.log("health")).toHaveLength(1));
  for (const [headers, isTold] of [
    [acme, false],
    [as("new", "unknown"), false],
    [as("worker", TOKEN), true],
  ]) {
    const answer = await get(proxy, site.origin, headers);
    expect([answer.status, answer.headers["botseal-refused"]]).toEqual([503, "database-missing"]);
    expect((answer.body + atob(answer.headers["botseal-details"])).includes(path)).toBe(isTold);
  }
  expect(site.connections).toBe(0);
  renameSync(`${path}.away`, path);
  await eventually(async () => expect((await get(proxy, site.origin, acme)).status).toBe(200));
});

describe("Botseal-Override-Robots", () => {
  const allowing = { robots: { allowOverride: true } };
  const overriding = (url) => ({ "botseal-override-robots": url });
  const summary = ({ status, headers }) => [status, headers["botseal-refused"], headers["botseal-warning"]];

  it("counts for the URL that it names, and not after a redirect", { tags: ["curl"] }, async () => {
    const fleet = await newFleet(allowing);
    const site = await website(
      { ...ROBOTS, "/private/a?key=secret": redirect(302, "/private/b") },
      { tls: true },
    );
    const [proxy, password] = [await fleet.start(), await addCaller(fleet.database, "acme", true)];
    const url = `${site.origin}/private/a?key=secret`;
    const { stdout } = await run("curl", [
      ...["-sSLi", "--noproxy", "", "-x", proxy.url, "-U", `acme:${password}`, "--cacert", proxy.certificate],
      ...["--suppress-connect-headers", "-H", `Botseal-Override-Robots: ${url}`, url],
    ]);
    expect(stdout.match(/^(HTTP\S+ \d+|Botseal-(Warning|Refused).*\w)/gm)).toEqual([
      "HTTP/1.1 302",
      "Botseal-Warning: robots-overridden",
      "HTTP/1.1 403",
      "Botseal-Refused: robots-disallowed",
      "Botseal-Warning: override-other-url",
    ]);
    expect(stdout).toContain("did not count, because it does not name this very URL");
    expect(site.paths()).toEqual(["/robots.txt", "/private/a?key=secret"]);
    expect(JSON.stringify(site.requests.map(({ headers }) => headers))).not.toMatch(/botseal-/i);

    const facts = { url: `${site.origin}/private/a`, tool: "botseal proxy", callerId: "acme" };
    expect(JSON.parse(readFileSync(join(fleet.folder, ".botseal/overrides.jsonl")))).toMatchObject(facts);
    expect(proxy.log("override")).toMatchObject([facts]);
    expect(await fleet.record()).toMatchObject([{ callerId: "acme", override: true }]);
  });

  it("says when it does not count, and passes no exclusion and no failed record", async () => {
    const [fleet, strict] = [await newFleet(allowing), await newFleet()];
    const site = await website({
      ...ROBOTS,
      "/forged": respondWith(200, { "botseal-warning": "robots-overridden" }),
    });
    const [proxy, strictProxy] = await Promise.all([fleet.start(), strict.start()]);
    const [acme, plain] = [await fleet.add("acme", true), await fleet.add("plain")];
    const ask = async (via, path, headers, named = site.origin + path) =>
      summary(await get(via, site.origin + path, { ...headers, ...overriding(named) }));
    for (const [via, headers] of [
      [proxy, plain],
      [proxy, as("worker", TOKEN)],
      [strictProxy, await strict.add("acme", true)],
    ])
      expect(await ask(via, "/private", headers)).toEqual([403, "robots-disallowed", "override-not-allowed"]);
    expect(await ask(proxy, "/forged", plain)).toEqual([200, undefined, "override-not-allowed"]);
    for (const named of ["1", "/private", `${site.origin}/private?a`, `https://${site.host}/private`])
      expect(await ask(proxy, "/private", acme, named)).toEqual([
        403,
        "robots-disallowed",
        "override-other-url",
      ]);

    const file = join(fleet.folder, ".botseal/overrides.jsonl");
    mkdirSync(file);
    expect(await ask(proxy, "/private", acme)).toEqual([503, "override-not-recorded", undefined]);
    rmSync(file, { recursive: true });
    writeFileSync(join(fleet.folder, ".botseal/exclusions.txt"), "127.0.0.1\n");
    expect(await ask(proxy, "/private", acme)).toEqual([403, "excluded", undefined]);
    expect(site.paths()).not.toContain("/private");
  });

  it("is what bot.fetch sends for respectRobots: false", async () => {
    const [fleet, site] = [await newFleet(allowing), await website(ROBOTS)];
    const [proxy, password] = [await fleet.start(), await addCaller(fleet.database, "acme", true)];
    const script = `import { loadBot } from "${ROOT}dist/index.js";
      const bot = await loadBot({ keys: false, allowPrivate: true, proxy: "http://acme:${password}@${new URL(proxy.url).host}" });
      const response = await bot.fetch("${site.origin}/private#part", { respectRobots: false });
      console.log(await response.text(), ...response.warnings);`;
    const options = { cwd: fleet.folder, env: fleet.env };
    const { stdout, stderr } = await run(process.execPath, ["--input-type=module", "-e", script], options);
    expect(stdout, stderr).toBe("page robots-overridden\n");
    expect(await fleet.record()).toMatchObject([{ callerId: "acme", override: true }]);
  });
});
