// @module-tag build
// @module-tag postgres
// @module-tag haproxy
// @module-tag curl
// @module-tag openssl
// @module-tag faketime
// Follows docs/production.md, with the files in examples/production. Each test goes on from the one before.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEnv } from "node:util";
import { ProxyAgent, request } from "undici";
import { beforeAll, describe, expect, it } from "vitest";
import { createVerifier } from "../../lib/index.ts";
import { addCleanup, scratchFolder } from "../support/cleanup.ts";
import { serveDns } from "../support/dns.ts";
import { settableClock } from "../support/fleet.ts";
import { startPostgres } from "../support/postgres.ts";
import { botseal, eventually, ROOT } from "../support/processes.ts";
import { installSite } from "../support/project.ts";
import { freePort, serve } from "../support/servers.ts";
import { standInForCompose, standInForSystemd, succeeds } from "../support/service-managers.ts";
import { readTutorial } from "../support/tutorial.ts";

const BUILD_MS = 900_000;
const PORTS = [3000, 5432, 8422, 8423, 8424];
const PAGE = "a page";

function followsThePage(way) {
  const folder = join(scratchFolder(), "bot");
  const [port, zone, passwords, failures, signedWith] = [{}, {}, {}, [], []];
  const stops = [];
  let manager, origin, dns, shop, inn, chat, blocks;

  const withPorts = (text) => text.replace(new RegExp(`\\b(${PORTS.join("|")})\\b`, "g"), (it) => port[it]);
  const command = async (words) => (await botseal(`${words} --json`, { cwd: folder })).json();
  const edit = (file, change) =>
    writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  const secrets = () => parseEnv(readFileSync(join(folder, ".env"), "utf8"));

  /** What differs from a real server: the sites are on loopback, and have a resolver of their own. */
  function adapt(words, env) {
    if (words.includes("proxy")) return [...words, "--allow-private", "--dns", dns.address];
    if (words.at(-1).endsWith("server.js"))
      Object.assign(env, { BOTSEAL_ALLOW_PRIVATE: "1", BOTSEAL_DNS: dns.address });
    return words;
  }

  async function runLine(line, env) {
    if (/^npm install/.test(line)) return installSite(folder);
    const [, before, last] = /^(?:(.*) \| )?(.*)$/.exec(line);
    const shell = (text) => succeeds("bash", ["-o", "pipefail", "-c", text], { cwd: folder, env });
    for (const [pattern, act] of manager.commands) {
      const match = pattern.exec(last);
      if (match) return act(match.slice(1), before && (await shell(before)).stdout);
    }
    expect(line).not.toMatch(/docker|sudo/);
    const result = await shell(line.replace(/botseal doctor .*/, "$& --allow-private"));
    if (line.startsWith("cp -r")) {
      const files = readdirSync(join(folder, "production")).map((name) => `production/${name}`);
      for (const file of [...files, "Dockerfile"])
        edit(file, (text) => withPorts(text).replaceAll("/srv/bot", folder));
    }
    return result;
  }

  /** Runs the commands under a heading that `only` matches, and returns what they print. */
  async function follow(heading, { only = /./, swaps = {}, env } = {}) {
    const lines = blocks
      .filter((block) => block.heading.endsWith(heading) && block.tags.every((tag) => tag === way))
      .flatMap(({ text }) => text.trim().split(/(?: &&)?\n */))
      .filter((line) => only.test(line))
      .map((line) => Object.entries(swaps).reduce((text, [from, to]) => text.replace(from, () => to), line));
    expect(lines).not.toEqual([]);
    let output = "";
    for (const line of lines) output += (await runLine(line, env))?.stdout ?? "";
    return output;
  }

  function agentOf(caller) {
    const agent = new ProxyAgent({
      uri: `http://${caller}:${passwords[caller]}@127.0.0.1:${port[8422]}`,
      requestTls: { ca: readFileSync(join(folder, "proxy-ca.pem")) },
    });
    addCleanup(() => agent.destroy());
    return agent;
  }

  async function fetchAs(dispatcher, url) {
    const { statusCode, headers, body } = await request(url, { dispatcher });
    await body.text();
    return headers["botseal-refused"] ?? statusCode;
  }

  /** Two callers that keep their connections open, and never retry. */
  function startCrawling() {
    for (const [caller, site] of Object.entries({ acme: shop, globex: inn })) {
      const agent = agentOf(caller);
      let isStopped = false;
      const workers = [1, 2, 3].map(async () => {
        while (!isStopped && failures.length === 0) {
          const outcome = await fetchAs(agent, `${site.url}/${caller}?secret=hunter2`).catch(String);
          if (outcome !== 200) failures.push(outcome);
        }
      });
      stops.push(() => ((isStopped = true), Promise.all(workers)));
    }
  }
  const stopCrawling = () => Promise.all(stops.splice(0).map((stop) => stop()));

  async function crawlsOn() {
    const counts = [shop, inn].map(({ requests }) => requests.length);
    await eventually(() =>
      [shop, inn].forEach(({ requests }, at) => expect(requests.length).toBeGreaterThan(counts[at] + 8)),
    );
    expect(failures, manager.services.log()).toEqual([]);
  }

  async function serveSite(host, options) {
    zone[`A ${host}`] = ["127.0.0.1"];
    const site = await serve(({ url }, response) => response.end(url === "/robots.txt" ? "" : PAGE), options);
    // On a busy machine, an idle connection could otherwise close just as a request is sent on it.
    site.server.keepAliveTimeout = 0;
    return Object.assign(site, { url: site.origin.replace("127.0.0.1", host) });
  }

  /** As a verifier that has only now fetched the directory judges a request that the shop saw. */
  function verdictOn({ url, headers }) {
    const verifier = createVerifier({ hosts: [headers.host], allowPrivate: true });
    return verifier.verify(new Request(shop.url + url, { headers }));
  }

  async function expectReportEqualsSites() {
    const seen = (requests) => ({
      requests: requests.length,
      bytes: requests.filter(({ url }) => url !== "/robots.txt").length * PAGE.length,
    });
    await eventually(async () => {
      const { domains, callers } = await command("report");
      for (const [domain, { requests }] of Object.entries({ "shop.localhost": shop, "inn.localhost": inn }))
        expect(domains.find((each) => each.domain === domain)).toMatchObject({
          ...seen(requests),
          statuses: { 200: requests.length },
        });
      for (const [callerId, { requests }] of Object.entries({ acme: shop, globex: inn }))
        expect(callers.find((each) => each.callerId === callerId).bytes).toBe(seen(requests).bytes);
    });
  }

  beforeAll(async () => {
    for (const number of PORTS) port[number] = await freePort();
    origin = `http://127.0.0.1:${port[3000]}`;
    dns = await serveDns(zone);
    [shop, inn, chat] = [
      await serveSite("shop.localhost", { tls: true }),
      await serveSite("inn.localhost"),
      await serve(),
    ];
    blocks = readTutorial("docs/production.md", {
      ...port,
      "https://bot.example": origin,
      "https://shop.example": shop.url,
      "shop.example": "shop.localhost",
    }).filter(({ language }) => language === "sh");
    manager =
      way === "compose"
        ? standInForCompose(folder, adapt)
        : standInForSystemd(folder, adapt, await startPostgres({ port: port[5432], checksPasswords: true }));
    const init = ["init", folder, "--token", "ProdBot", "--origin", origin, "--contact", "me@bot.test"];
    await botseal(init, { env: settableClock("-10d").variables });
    await botseal("exclude add earlier.test", { cwd: folder });
    addCleanup(stopCrawling);
  }, BUILD_MS);

  it("sets up a site with no key, and keeps what the bot had stored", { timeout: BUILD_MS }, async () => {
    await follow("Prepare the server");
    edit("content/bot.json", (text) => JSON.stringify({ ...JSON.parse(text), database: true }));
    for (const step of ["Start PostgreSQL", "Fill the database"]) await follow(step);
    await follow("Start the site and the proxies", { only: /^(?!.*doctor)/ });
    await eventually(() => follow("Start the site and the proxies", { only: /doctor/ }));
    expect(JSON.stringify(await command("exclude list"))).toContain("earlier.test");

    const site = manager.services.running.get(way === "compose" ? "site" : "botseal-site");
    expect(site.stdout).toContain("The site has no private key");
    const { SITE_DATABASE_PASSWORD, BOT_USER, ...others } = secrets();
    expect(site.env.BOTSEAL_DATABASE_URL).toContain(SITE_DATABASE_PASSWORD);
    for (const secret of Object.values(others))
      expect(JSON.stringify(site.env), BOT_USER).not.toContain(secret);
  });

  it("crawls for two callers", async () => {
    for (const caller of ["acme", "globex"])
      [, passwords[caller]] = /^ +(\S+)$/m.exec(
        await follow("and crawl", { only: /callers add/, swaps: { acme: caller } }),
      );
    const output = await follow("and crawl", { only: /PASSWORD/, swaps: { PASSWORD: passwords.acme } });
    expect(output).toBe(PAGE.repeat(way === "compose" ? 2 : 1));
    startCrawling();
    await crawlsOn();
    signedWith.push((await verdictOn(shop.requests.at(-1))).keyId);
  });

  it("rotates the key, and no request fails", async () => {
    const env = settableClock("-49h").variables;
    const id = (await follow("Rotate the key", { only: /rotate/, env })).trim();
    await crawlsOn();
    await follow("Rotate the key", { only: /activate/, swaps: { ID: id } });
    const from = shop.requests.length - 8;
    await eventually(() => expect(shop.requests.at(-1).headers["signature-input"]).toContain(id));
    await crawlsOn();
    const verdicts = await Promise.all(shop.requests.slice(from).map(verdictOn));
    expect(new Set(verdicts.map(({ outcome }) => outcome))).toEqual(new Set(["verified"]));
    expect(signedWith).not.toContain(id);
    signedWith.push(id);
  });

  it("revokes it", async () => {
    const leaked = shop.requests.at(-1);
    await follow("Revoke a leaked key", { swaps: { ID: signedWith[1] } });
    await crawlsOn();
    expect((await verdictOn(leaked)).outcome).not.toBe("verified");
    const { outcome, keyId } = await verdictOn(shop.requests.at(-1));
    expect([outcome, signedWith.includes(keyId)]).toEqual(["verified", false]);
  });

  it("upgrades and restarts everything, and no request fails", { timeout: BUILD_MS }, async () => {
    appendFileSync(
      join(folder, way === "compose" ? ".env" : ".env.site"),
      `BOTSEAL_WEBHOOK_URL=${chat.origin}\n`,
    );
    const before = new Map(manager.services.running);
    for (const step of ["Upgrade", "Restart"]) await follow(step);
    expect([...before].filter(([name, old]) => manager.services.running.get(name) !== old)).toHaveLength(3);
    await crawlsOn();
    await stopCrawling();
    await expectReportEqualsSites();
  });

  it("has the metrics that the alert rules read, and logs no secret", async () => {
    const headers = { authorization: `Bearer ${secrets().BOTSEAL_PROXY_TOKEN}` };
    const metrics = await (await fetch(`http://127.0.0.1:${port[8423]}/metrics`, { headers })).text();
    const rules = readFileSync(`${ROOT}examples/production/alerts.yml`, "utf8");
    for (const name of rules.match(/botseal_\w+/g)) expect(metrics).toMatch(new RegExp(`^${name}[ {]`, "m"));
    const { BOT_USER, ...others } = secrets();
    for (const secret of ["hunter2", ...Object.values(passwords), ...Object.values(others)])
      expect(manager.services.log(), BOT_USER).not.toContain(secret);
    expect(readdirSync(join(folder, ".botseal")).filter((name) => name.startsWith("proxy"))).toEqual([]);
  });

  it("lets an owner exclude a site, and tells the webhook", async () => {
    const call = (path, options) => fetch(`${origin}/api/my-site${path}`, options);
    const claim = await eventually(() =>
      call("/claim", { method: "POST", body: '{"domain":"inn.localhost"}' }),
    );
    const { secret, dns: record } = await claim.json();
    zone[`TXT ${record.name}`] = [record.value];
    const headers = { authorization: `Bearer ${secret}` };
    const answer = await call("", { method: "PUT", headers, body: '{"excluded":true}' });
    expect(await answer.json()).toMatchObject({
      excluded: true,
      statuses: [{ requests: inn.requests.length }],
    });
    await eventually(() => expect(JSON.parse(chat.requests[0].body).event).toBe("excluded"));
  });

  it("loses its database, crawls nothing, and is restored", { timeout: BUILD_MS }, async () => {
    const { gaps } = await command("report");
    await follow("Back up");
    await manager.postgres.query("drop database botseal with (force)");
    await sleep(3000);
    const crawl = (caller, { url }) => fetchAs(agentOf(caller), `${url}/`).catch(String);
    const seen = shop.requests.length;
    expect(await crawl("acme", shop)).toMatch(/^database-|503/);
    expect(shop.requests).toHaveLength(seen);

    expect(gaps).toEqual([]);
    await follow("Restore", { only: /stop/ });
    await follow("Start PostgreSQL", { only: /roles\.sh/ });
    await follow("Restore", { only: /database/ });
    await follow("Restart");
    expect((await command("report")).gaps).toHaveLength(1);
    expect([await crawl("acme", shop), await crawl("globex", inn)]).toEqual([200, "excluded"]);
    await expectReportEqualsSites();
  });

  it("answers a complaint", async () => {
    const output = await follow("Answer a complaint", { only: /^(?!.*callers)/ });
    expect(output).toContain(`${shop.url}/acme`);
    expect(output).not.toMatch(/globex|hunter2/);
    const agent = agentOf("acme");
    await eventually(async () => expect(await fetchAs(agent, shop.url)).toBe("excluded"));
    await follow("Answer a complaint", { only: /callers/ });
    await eventually(async () =>
      expect(String(await fetchAs(agent, shop.url).catch(String))).toContain("407"),
    );
  });

  if (way !== "compose") return;
  it("gives the example crawler a network with only the proxy on it, and opens no port to the world", async () => {
    const { services, networks } = await manager.readConfig();
    expect(services.crawler.networks).toEqual(["crawlers"]);
    expect(networks.crawlers.internal).toBe(true);
    expect(Object.keys(services).filter((name) => services[name].networks.includes("crawlers"))).toEqual([
      "proxy",
      "crawler",
    ]);
    for (const { ports = [] } of Object.values(services))
      for (const published of ports) expect(published).toMatch(/^127\.0\.0\.1:/);
  });
}

describe("with Compose", { tags: ["compose", "python"] }, () => followsThePage("compose"));
describe("with systemd", () => followsThePage("systemd"));
