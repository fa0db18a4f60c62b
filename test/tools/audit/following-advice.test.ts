// @module-tag build
// The report's advice, followed word for word in real servers.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  crawl,
  fleet,
  GPTBOT,
  headlinesIn,
  logOf,
  OLD_CHROME,
  ownJobs,
  readers,
  stepsIn,
  times,
} from "../../support/audit-logs.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { GOOGLEBOT } from "../../support/dns.ts";
import { EDGE_ADDRESS, GOOGLE_ADDRESS, startPhpSite } from "../../support/php-site.ts";
import { botseal, eventually, run } from "../../support/processes.ts";
import {
  BASELINE_BEHAVIOUR,
  probeBehaviour,
  startRealisticApache,
  startRealisticCaddy,
  startRealisticNginx,
} from "../../support/realistic-servers.ts";
import { rawRequest } from "../../support/servers.ts";
import { shellFor } from "../../support/tutorial.ts";

const post = (count, ip, path, agent = "Mozilla/5.0 (Windows NT 10.0) Firefox/60.0") =>
  times(count, () => ({ ip, agent, method: "POST", path }));
const stepOf = (html, pattern) => {
  const steps = stepsIn(html).filter(({ caption, text }) => pattern.test(`${caption}\n${text}`));
  expect(steps, String(pattern)).toHaveLength(1);
  return steps[0].text;
};

const WANTED = {
  readers: readers(15),
  jobs: ownJobs(20),
  google: crawl(20, GOOGLEBOT, { ip: GOOGLE_ADDRESS }),
  payments: post(
    10,
    "54.187.174.169",
    "/?wc-api=wc_stripe",
    "Stripe/1.0 (+https://stripe.com/docs/webhooks)",
  ),
  jetpack: post(5, "192.0.99.1", "/xmlrpc.php?for=jetpack&token=a", "Jetpack by WordPress.com"),
  stockScript: crawl(25, "python-requests/2.32.3", { ip: "80.7.1.1" }),
  signIn: post(2, "70.1.1.9", "/wp-login.php"),
};
const UNWANTED = {
  xmlrpc: post(250, "80.5.1.1", "//xmlrpc.php"),
  training: crawl(40, GPTBOT),
  impostor: crawl(10, GOOGLEBOT, { ip: "80.4.1.1" }),
  scraper: crawl(110, OLD_CHROME.replace("114", "99"), { ip: "80.6.1.1" }),
};
const SLOWED = { fleet: fleet(200), guesses: post(110, "80.8.1.1", "/wp-login.php") };

it(
  "on a WordPress site, serves all who are wanted, and the next report says that the blocks work",
  { tags: ["curl", "nginx", "nginx-lua", "php-fpm"], timeout: 180_000 },
  async () => {
    const site = await startPhpSite({ recipe: false });
    await site.follow("Install");
    const LOG = "/var/log/nginx/access.log";
    const inFolder = async (script) => {
      const { status, stdout } = await site.shell(`cd /etc/botseal/\n${script.replace("npx ", "")}`);
      expect(status, stdout).toBe(0);
      return stdout;
    };
    /** Sends the traffic, and gives the statuses that each kind of visitor got, and the report on the new log. */
    async function replay(traffic, options = "") {
      site.write(LOG, "");
      const statuses = {};
      for (const [name, visits] of Object.entries(traffic)) {
        const seen = new Set();
        for (const { ip, agent, path, method } of visits)
          seen.add((await site.visit(path, { from: ip, userAgent: agent, method })).status);
        statuses[name] = [...seen];
      }
      await eventually(() =>
        expect(site.read(LOG).split("\n")).toHaveLength(Object.values(traffic).flat().length + 1),
      );
      await site.shell(`botseal logs ${LOG} --format html ${options} > /var/report.html`);
      return { statuses, html: site.read("/var/report.html") };
    }
    const all = (traffic, statuses) =>
      Object.fromEntries(Object.keys(traffic).map((name) => [name, statuses]));

    // The log has only the CDN's addresses. The stand-in's address is added to the ranges that the report gives.
    const throughCloudflare = logOf(readers(5, { ip: "162.158.88.115" }));
    const blind = await botseal("logs --offline --format html", { input: throughCloudflare });
    site.write(
      "/etc/nginx/conf.d/cloudflare-ranges.conf",
      `${stepOf(blind.stdout, /real_ip_header/)}\nset_real_ip_from ${EDGE_ADDRESS};`,
    );
    await site.reloadNginx();

    const traffic = { ...WANTED, ...UNWANTED, ...SLOWED };
    const first = await replay(traffic);
    expect(first.statuses).toEqual(all(traffic, [200]));
    expect(headlinesIn(first.html).slice(0, 2)).toEqual([
      expect.stringMatching(/^\/xmlrpc.php took/),
      expect.stringMatching(/^A fleet/),
    ]);

    // The cards are followed in their order, and the choice last.
    await site.follow("Start the gate", "Put it on every route");
    const rules = [/"shared"/, /"impostor"/].map((pattern) => JSON.parse(stepOf(first.html, pattern)));
    await site.setPolicy({ rules });
    site.write("/etc/botseal/robots.txt", "User-agent: *\nDisallow: /wp-admin/\n");
    site.write("/etc/botseal/botseal.conf", stepOf(first.html, /^For nginx[^]*xmlrpc/));
    site.write("/etc/nginx/conf.d/botseal-login.conf", stepOf(first.html, /limit_req_zone/));
    site.write("/etc/nginx/snippets/own-rules.conf", `include ${site.root}/etc/botseal/botseal.conf;`);
    async function followChoice(html) {
      for (const target of ["robots", "nginx", "policy"])
        await inFolder(stepOf(html, new RegExp(`--for ${target}`)));
      await site.setPolicy(site.read("/etc/botseal/policy.json"));
      await site.reloadNginx();
    }
    await followChoice(first.html);

    const second = await replay(traffic, "--robots /etc/botseal/robots.txt");
    expect(second.statuses).toEqual({
      ...all(WANTED, [200]),
      ...all(UNWANTED, [403]),
      ...all(SLOWED, [200, 429]),
    });
    expect(headlinesIn(second.html)).toEqual([
      expect.stringMatching(/^python-requests made 25 requests/),
      expect.stringMatching(/^The blocks are working/),
      expect.stringMatching(/^Real search engines made 20 requests/),
    ]);
    for (const held of ["GPTBot", "/xmlrpc.php", "/wp-login.php", "a fleet", "80.6.1.1", "false Googlebots"])
      expect(second.html).toContain(`<li>${held}: `);
    expect(stepsIn(second.html)).toEqual([]);

    // A week later they have all gone from the log, and a new bot has come. The audit is not told of the earlier choice.
    const newcomer = { seo: crawl(20, "AhrefsBot/7.0", { ip: "80.9.1.1" }) };
    await followChoice((await replay({ readers: readers(3), ...newcomer })).html);
    const once = Object.fromEntries(
      Object.entries({ ...UNWANTED, ...newcomer }).map(([name, [visit]]) => [name, [visit]]),
    );
    expect((await replay({ ...WANTED, ...once })).statuses).toEqual({
      ...all(WANTED, [200]),
      ...all(once, [403]),
    });
    expect(JSON.parse(site.read("/etc/botseal/policy.json")).rules).toEqual(expect.arrayContaining(rules));
    expect(site.read("/etc/botseal/robots.txt")).toContain("# BEGIN botseal rules: ai-training, seo\n");
  },
);

describe.each([
  ["nginx", "nginx", (text) => startRealisticNginx({ server: text })],
  ["Apache", "apache", (text) => startRealisticApache({ virtualHost: text })],
  ["Caddy", "caddy", (text) => startRealisticCaddy({ site: text })],
])("in %s", (name, tag, start) => {
  it(
    "closes xmlrpc.php to all but Jetpack, beside the choice, and breaks nothing else",
    { tags: [tag] },
    async () => {
      const cwd = scratchFolder();
      const input = logOf([...readers(15), ...UNWANTED.xmlrpc, ...UNWANTED.training, ...UNWANTED.scraper]);
      const { stdout: html } = await botseal("logs --offline --format html", { input });
      writeFileSync(join(cwd, "robots.txt"), "User-agent: *\nDisallow:\n");
      writeFileSync(join(cwd, "botseal.conf"), stepOf(html, new RegExp(`^For ${name}[^]*xmlrpc`)));
      const text = `${stepOf(html, new RegExp(`--for ${name}`, "i"))} && cat botseal.conf >&3`;
      const { stdout } = await run(...shellFor({ text: `exec 3>&1 2>/dev/null\n${text}` }), { cwd });
      const server = await start(stdout);
      const status = async (path, agent = "Firefox") =>
        (await rawRequest(server.origin, { path, method: "POST", headers: { "user-agent": agent } })).status;
      const closed = [
        "/xmlrpc.php",
        "//xmlrpc.php?rsd",
        "/blog/XMLRPC%2Ephp",
        "/xmlrpc.php/a",
        "/xmlrpc.php?for=me",
      ];
      for (const path of closed) expect(await status(path), path).toBe(403);
      for (const path of ["/xmlrpc.php?for=jetpack&token=a", "/about-xmlrpc/"])
        expect(await status(path), path).toBe(200);
      expect(await status("/", GPTBOT)).toBe(403);
      expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR);
    },
  );

  it("stops a flood that adds Jetpack's parameter, by a rule beside the first", { tags: [tag] }, async () => {
    const path = "/xmlrpc.php?for=jetpack";
    const ruleAgainst = async (visits) => {
      const { stdout } = await botseal("logs --offline --format html", { input: logOf(visits) });
      return stepOf(stdout, new RegExp(`^For ${name}[^]*xmlrpc`));
    };
    // A loopback address stands in for one of Jetpack's.
    const strict = (await ruleAgainst(post(250, "80.5.1.1", path)))
      .replace("54.232.116.4", "127.0.0.4")
      .replace("\\x36\\xe8\\x74", "\\x7f\\x00\\x00");
    const server = await start(`${await ruleAgainst(UNWANTED.xmlrpc)}\n${strict}`);
    const status = async (localAddress) =>
      (await rawRequest(server.origin, { path, method: "POST", localAddress })).status;
    expect([await status("127.0.0.1"), await status("127.0.0.4")]).toEqual([403, 200]);
    expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR);
  });
});

it("limits sign-ins in nginx, and breaks nothing else", { tags: ["nginx"] }, async () => {
  const { stdout } = await botseal("logs --offline --format html", { input: logOf(SLOWED.guesses) });
  const server = await startRealisticNginx({ http: stepOf(stdout, /limit_req_zone/) });
  const status = async (method) => (await rawRequest(`${server.origin}/wp-login.php`, { method })).status;
  const statuses = await Promise.all(times(40, () => status("POST")));
  expect([new Set(statuses), await status("GET")]).toEqual([new Set([200, 429]), 200]);
  expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR);
});

it("has Apache log the address that Cloudflare sends, and no other's", { tags: ["apache"] }, async () => {
  const { stdout } = await botseal("logs --offline --format html", {
    input: logOf(readers(5, { ip: "162.158.88.115" })),
  });
  const server = await startRealisticApache({
    main: "Include /etc/apache2/mods-available/remoteip.load",
    virtualHost: `${stepOf(stdout, /RemoteIPHeader/)}\nRemoteIPTrustedProxy ${EDGE_ADDRESS}`,
  });
  for (const localAddress of [EDGE_ADDRESS, "127.0.0.1"])
    await rawRequest(`${server.origin}/mine`, { localAddress, headers: { "cf-connecting-ip": "70.1.1.9" } });
  await eventually(() =>
    expect(
      readFileSync(join(server.folder, "access.log"), "utf8")
        .match(/^\S+(?=.*\/mine)/gm)
        .sort(),
    ).toEqual(["127.0.0.1", "70.1.1.9"]),
  );
});
