// @module-tag build
// @module-tag curl
// @module-tag nginx
// @module-tag nginx-lua
// @module-tag php-fpm
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { GOOGLEBOT } from "../support/dns.ts";
import { GOOGLE_ADDRESS, SERVER_ADDRESS, startPhpSite } from "../support/php-site.ts";
import { eventually } from "../support/processes.ts";
import { WITH_PASSWORD } from "../support/realistic-servers.ts";

const ROUTES = {
  "/": 200,
  "/index.php": 200,
  "/index.php/a/b": 200,
  "/wp-login.php": 200,
  "//xmlrpc.php": 200,
  "/2026/a-post/": 200,
  "/wp-admin/": 200,
  "/wp-admin": 301,
  "/sitemap.xml": 200,
  "/wp-content/style.css": 200,
  "/missing.png": 404,
  "/missing.php": 404,
  "/sale": 301,
  "/paid/book.txt": 404,
  "/staff/": 401,
  "/staff/index.php": 401,
};
const RANGES = "/etc/nginx/conf.d/cloudflare-ranges.conf";
const UPDATE = "/usr/local/sbin/botseal-cloudflare-ranges";
let site, routesBefore, recipePolicy;

const status = async (path, options) => (await site.visit(path, options)).status;
const seenByPhp = async (path, options) => JSON.parse((await site.visit(path, options)).body);
async function routes(options) {
  const found = {};
  for (const path in ROUTES) found[path] = await status(path, options);
  return found;
}

beforeAll(async () => {
  site = await startPhpSite({ recipe: false });
  routesBefore = await routes();
  await site.follow(
    "Install",
    "Real addresses",
    "Start the gate",
    "Put it on every route",
    "Change the policy",
  );
  recipePolicy = JSON.parse(site.read("/etc/botseal/policy.json"));
}, 120_000);

describe("every route", () => {
  it("answers a reader and the real Googlebot as before", async () => {
    const google = { userAgent: GOOGLEBOT, from: GOOGLE_ADDRESS };
    expect([routesBefore, await routes(), await routes(google)]).toEqual([ROUTES, ROUTES, ROUTES]);
    expect(await seenByPhp("/2026/a-post/", google)).toMatchObject({
      address: GOOGLE_ADDRESS,
      conclusion: "genuine",
    });
    expect(await seenByPhp("/wp-admin/", { method: "POST", body: "a".repeat(500_000) })).toMatchObject({
      bytes: 500_000,
    });
  });

  it("refuses a false Googlebot, except robots.txt, in an answer that no cache keeps", async () => {
    expect(new Set(Object.values(await routes({ userAgent: GOOGLEBOT })))).toEqual(new Set([403]));
    expect(await status("/robots.txt", { userAgent: GOOGLEBOT })).toBe(200);
    const { headers } = await site.visit("/wp-content/logo.png", { userAgent: GOOGLEBOT });
    expect(headers["cache-control"]).toBe("no-store");
  });

  it("still takes a password or an address where it did", async () => {
    expect(await status("/staff/", { headers: WITH_PASSWORD })).toBe(200);
    expect(await status("/staff/", { from: "198.51.100.20" })).toBe(200);
  });

  it("includes the locations that are added later, and opens none of them", async () => {
    site.write(
      "/etc/nginx/snippets/own-rules.conf",
      `location = /new { error_page 500 /index.php; auth_request off; return 200; }
       location ^~ /office/ { satisfy any; allow 198.51.100.20; deny all; }`,
    );
    await site.reloadNginx();
    expect([await status("/new"), await status("/new", { userAgent: GOOGLEBOT })]).toEqual([200, 403]);
    expect([await status("/office/a"), await status("/office/a", { from: "198.51.100.20" })]).toEqual([
      403, 404,
    ]);
  });

  it("does not slow Jetpack", async () => {
    const call = () => site.visit("/xmlrpc.php?for=jetpack", { from: "192.0.101.5", method: "POST" });
    const answers = await Promise.all(Array.from({ length: 30 }, call));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
  });

  it("counts a request once, however often nginx redirects it", async () => {
    const perMinute = Object.keys(ROUTES).length;
    await site.setPolicy({ rules: [{ userAgent: "Counted", action: "limit", perMinute, shared: true }] });
    expect(await routes({ userAgent: "Counted" })).toEqual(ROUTES);
    const refusal = await site.visit("/", { userAgent: "Counted", from: "2001:db8:7::1" });
    expect(refusal).toMatchObject({
      status: 429,
      headers: { "retry-after": expect.stringMatching(/^\d+$/) },
    });
    await site.setPolicy(recipePolicy);
  });
});

describe("a visitor's address", () => {
  it("cannot be forged by one who comes directly, nor its conclusion", async () => {
    // The gate believes X-Forwarded-For from this machine, which a real direct visitor is not on.
    const headers = { "botseal-conclusion": "genuine", "x-forwarded-for": "" };
    const direct = { localAddress: "127.0.0.7", from: GOOGLE_ADDRESS, userAgent: GOOGLEBOT, headers };
    expect(await seenByPhp("/", direct)).toMatchObject({
      address: "127.0.0.7",
      conclusion: "unknown",
    });
  });

  it("cannot be forged through Cloudflare with X-Forwarded-For", async () => {
    const headers = { "x-forwarded-for": [SERVER_ADDRESS, GOOGLE_ADDRESS] };
    expect(await status("/", { userAgent: GOOGLEBOT, headers })).toBe(403);
  });

  it("lets the site's own jobs past any later rule, and nobody who copies their User-Agent", async () => {
    await site.setPolicy({ rules: [...recipePolicy.rules, { action: "deny" }] });
    const job = { method: "POST", userAgent: "WordPress/6.8; https://shop.example" };
    expect(await status("/wp-cron.php?doing_wp_cron=1", { ...job, from: SERVER_ADDRESS })).toBe(200);
    expect(
      await status("/wp-cron.php", { ...job, localAddress: "127.0.0.1", headers: { "x-forwarded-for": "" } }),
    ).toBe(200);
    expect(await status("/wp-cron.php", job)).toBe(403);
    await site.setPolicy(recipePolicy);
  });
});

describe("an update of Cloudflare's ranges", () => {
  it.each([
    ["an error", (response) => response.writeHead(503).end("127.0.2.0/24")],
    ["an empty list", (response) => response.end("\n")],
    ["a web page", (response) => response.end("<html>Just a moment</html>")],
    [
      "a list that is cut short",
      (response) =>
        response.writeHead(200, { "content-length": 99, connection: "close" }).end("127.0.2.0/24"),
    ],
    ["a directive", (response) => response.end("127.0.2.0/24; deny all")],
    ["the whole Internet", (response) => response.end("127.0.2.0/24\n0.0.0.0/0")],
    ["a range that nginx refuses", (response) => response.end("127.0.2.0/24"), "2400:::::/32"],
  ])("changes nothing after %s", async (_, answer, ipv6 = "2400:cb00::/32") => {
    const [before, { handle }] = [site.read(RANGES), site.cloudflare];
    site.cloudflare.handle = ({ url }, response) =>
      url === "/ips-v4" ? answer(response) : response.end(ipv6);
    const result = await site.shell(UPDATE);
    site.cloudflare.handle = handle;
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining("were not changed") });
    expect(site.read(RANGES)).toBe(before);
    expect(readdirSync(`${site.root}/etc/nginx/conf.d`)).toEqual(["cloudflare-ranges.conf", "temp.conf"]);
  });

  it("trusts a new range, and drops an old one", async () => {
    const addressSeen = async () => (await seenByPhp("/", { localAddress: "127.0.2.1" })).address;
    const { "/ips-v4": original } = site.lists;
    expect((await site.shell(UPDATE)).stdout).toContain("up to date");
    site.lists["/ips-v4"] = "127.0.1.0/24\r\n127.0.2.0/24\r\n\r\n";
    await site.shell(UPDATE);
    expect(await addressSeen()).toBe("203.0.113.9");
    site.lists["/ips-v4"] = original;
    await site.shell(UPDATE);
    expect(await addressSeen()).toBe("127.0.2.1");
  });
});

describe("the units", () => {
  it("pass systemd's check", { tags: ["systemd"] }, async () => {
    expect(await site.shell("systemd-analyze verify /etc/systemd/system/botseal-*")).toMatchObject({
      status: 0,
      stdout: "",
    });
  });

  it("fail to reload a wrong policy, and the old one holds", async () => {
    await expect(site.setPolicy('{ "rules": [], }')).rejects.toThrow(
      "policy.json is not valid JSON, at line 1",
    );
    expect([await status("/", { userAgent: GOOGLEBOT }), await status("/")]).toEqual([403, 200]);
    await site.setPolicy(recipePolicy);
  });
});

it("can be followed again, which keeps the owner's policy", async () => {
  await site.setPolicy({ rules: [{ userAgent: "Mine", action: "deny" }] });
  const files = () => ["/etc/botseal/policy.json", "/etc/nginx/sites-available/shop"].map(site.read);
  const before = files();
  await site.follow("Start the gate");
  expect(files()).toEqual(before);
  await site.setPolicy(recipePolicy);
  await site.follow("Put it on every route");
  expect(files()[1]).toBe(before[1]);
});

it("rotates the records under load, and loses none", { tags: ["logrotate"] }, async () => {
  const folder = `${site.root}/var/log/botseal`;
  const sent = [];
  let isRotating = true;
  const visitors = Array.from({ length: 4 }, async () => {
    while (isRotating) {
      sent.push(`/rotated/${sent.length}`);
      await site.visit(sent.at(-1));
    }
  });
  for (let round = 0; round < 4; round++) {
    await eventually(() => expect(readFileSync(`${folder}/gate.jsonl`, "utf8")).toContain("/rotated/"));
    const rotation = await site.shell(
      "/usr/sbin/logrotate --force --state /run/state /etc/logrotate.d/botseal",
    );
    expect(rotation).toMatchObject({ status: 0, stdout: "" });
  }
  isRotating = false;
  await Promise.all(visitors);
  await site.services["botseal-gate"].stop();

  const names = readdirSync(folder);
  expect(names).toContain("gate.jsonl.4.gz");
  const text = names
    .map((name) => (name.endsWith(".gz") ? gunzipSync : String)(readFileSync(`${folder}/${name}`)))
    .join("");
  expect(text.match(/\/rotated\/\d+/g).sort()).toEqual(sent.sort());
  await site.follow("Read the records");
});
