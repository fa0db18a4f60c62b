// What the audit counts about blocks, fleets and the site's own traffic.
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { auditLogs, createIdentifier } from "../../../lib/index.ts";
import { AddressSet, limitAddresses } from "../../../lib/tools/audit/address-set.ts";
import { auditCsv } from "../../../lib/tools/audit/csv.ts";
import { NOW, testClock } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { GOOGLE_LIST, GOOGLEBOT } from "../../support/dns.ts";
import { AGENT } from "../../support/log-layouts.ts";

const LIST = "https://peer.test/list";
const IDENTIFIER = {
  offline: true,
  clock: testClock(),
  cacheFolder: scratchFolder(),
  crawlers: [{ token: "PeerBot", operator: "Peer", category: "ai-training", addressLists: [LIST] }],
  pins: { [LIST]: "198.51.100.0/24", [GOOGLE_LIST]: "66.249.66.0/27" },
};
const CHROME =
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";
const FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
const WORDPRESS = "WordPress/6.7.1; https://shop.test";
const START = NOW - 7 * 86_400;

const iso = (second) => new Date(1000 * (START + second)).toISOString().replace(".000", "");
function line({
  ip = "198.51.100.1",
  at = 0,
  method = "GET",
  path = "/",
  status = 200,
  from = "-",
  agent = AGENT,
}) {
  const [, day, month, year, time] = new Date(1000 * (START + at)).toUTCString().split(" ");
  return `${ip} - - [${day}/${month}/${year}:${time} +0000] "${method} ${path} HTTP/1.1" ${status} 100 "${from}" "${agent}"\n`;
}
const times = (count, visit) => Array.from({ length: count }, (_, index) => visit(index)).flat();
const logOf = (visits) => Readable.from([visits.map(line).join("")]);
const auditText = (text, options) => auditLogs(Readable.from([text]), { ...IDENTIFIER, ...options });
const audit = (visits, options) => auditLogs(logOf(visits), { ...IDENTIFIER, ...options });
const addressOf = (number) =>
  `60.${Math.floor(number / 62_500)}.${Math.floor(number / 250) % 250}.${1 + (number % 250)}`;

/** People who arrive from a search, and read one to three of a few popular pages. */
function readers(count, agent, { first = 0, assets = true } = {}) {
  return times(count, (index) => {
    const visit = { ip: addressOf(first + index), at: 60 * index, agent, from: "https://search.test/" };
    const pages = times(1 + (index % 3), (page) => ({ ...visit, path: `/post/${(index + page) % 7}` }));
    const parts = assets && index % 5 > 0 ? ["/site.css", "/logo.png"] : ["/favicon.ico"].slice(index % 2);
    return pages.toSpliced(1, 0, ...parts.map((path) => ({ ...visit, path })));
  });
}
const fleet = (count, visit = (index) => ({ path: `/shop?size=${index}&colour=red` })) =>
  times(count, (index) => ({ ip: addressOf(100_000 + index), at: index, agent: CHROME, ...visit(index) }));
const groupOf = (result, agent) => result.unnamed.userAgents.find(({ value }) => value === agent);

describe("a block", () => {
  const before = times(300, (index) => ({ at: index }));
  const after = times(300, (index) => [
    { at: 1000 + index, status: 403 },
    { at: 1000 + index, path: "/robots.txt" },
    { at: 1000 + index, status: 301 },
  ]);

  it.each([
    ["in order", [before, after]],
    ["newest first", [after, before]],
    ["backwards", [[...before, ...after].reverse()]],
  ])("that began in the middle of logs %s is seen to hold, though robots.txt is served", async (_, logs) => {
    const [bot] = (await auditLogs(logs.map(logOf), IDENTIFIER)).crawlers;
    expect(bot).toMatchObject({ requests: 1200, served: 300, refused: 300, lastSeen: iso(1299) });
    expect(bot.answers.genuine).toMatchObject({
      ...{ lastServed: iso(299), firstRefused: iso(1000), robotsRequests: 300 },
      latest: { refusedInARow: 100, served: 0, openPaths: [] },
    });
  });

  it("shows the paths that it leaves open, and that it was lifted", async () => {
    const leaky = times(50, (index) => ({
      at: 2000 + index,
      ...(index % 5 ? { status: 429 } : { path: "/a.php?x=1" }),
    }));
    const answersAfter = async (visits) =>
      (await audit([...before, ...after, ...visits])).crawlers[0].answers.genuine;
    expect(await answersAfter(leaky)).toMatchObject({
      limited: 40,
      latest: { refused: 90, refusedInARow: 4, openPaths: [{ path: "/a.php", requests: 10 }] },
    });
    expect((await answersAfter(times(30, (index) => ({ at: 3000 + index })))).latest.servedInARow).toBe(30);
  });

  it("is told apart for a real search engine and for those that only use its name", async () => {
    const result = await audit(
      [
        ...times(20, () => ({ ip: "66.249.66.1", agent: GOOGLEBOT, status: 403 })),
        ...times(90, (index) => ({ ip: addressOf(index), agent: GOOGLEBOT, path: "/private" })),
        { ip: "203.0.113.9", status: 401 },
        { agent: "curl/8.5.0" },
      ],
      { robots: "User-agent: *\nDisallow: /private" },
    );
    expect(result.crawlers[0]).toMatchObject({
      unknownCauses: { offline: 90 },
      answers: {
        genuine: { refused: 20, served: 0, disallowed: 0 },
        unknown: { served: 90, disallowedServed: 90 },
      },
    });
    expect(result.impostors).toMatchObject([{ address: "203.0.113.9", refused: 1 }]);
    expect(result.identities).toEqual({ checkable: 111, checked: 21 });
    expect((await audit([{ agent: GOOGLEBOT }], { pins: {} })).identities).toEqual({
      checkable: 1,
      checked: 0,
    });
  });

  it("is got round by an address that comes back as a browser, but not by one that left or by a CDN's", async () => {
    const { disguised } = await audit([
      { ip: "198.51.100.2", at: 1, agent: CHROME },
      ...["198.51.100.1", "198.51.100.2", "162.158.1.1"].map((ip) => ({ ip, at: 5, status: 403 })),
      ...times(3, () => ["198.51.100.1", "162.158.1.1"].map((ip) => ({ ip, at: 9, agent: CHROME }))),
    ]);
    expect(disguised).toMatchObject([
      { address: "198.51.100.1", token: "PeerBot", conclusion: "genuine", userAgent: CHROME, served: 3 },
    ]);
  });
});

describe("a fleet", () => {
  const onePerson = times(32, (index) => ({
    ip: "192.0.2.1",
    agent: FIREFOX,
    path: index ? `/${index}.css` : "/",
  }));

  it("is found beside the one person, who is the heaviest address", async () => {
    const result = await audit([...fleet(1391), ...onePerson]);
    expect(result.unnamed.userAgents).toMatchObject([
      {
        ...{
          value: CHROME,
          requests: 1391,
          bytes: 139_100,
          addresses: 1391,
          peakPerMinute: 60,
          approximate: false,
        },
        fleet: { confidence: "high", signs: ["no-assets", "one-request", "rare-pages", "dominant"] },
      },
      { value: FIREFOX, fleet: null },
    ]);
    expect(result.unnamed.paths[0]).toMatchObject({ value: "/shop?colour&size", addresses: 1391, people: 0 });
    expect(result.heavyHitters[0]).toMatchObject({ address: "192.0.2.1", assets: 31, people: 1 });
    expect(auditCsv(result)).toMatch(/"user-agent".*1391.*"high"/);
  });

  it("is told from the people who send the same User-Agent, with the rate that they need", async () => {
    const result = await audit([
      ...fleet(2000),
      ...readers(100, CHROME),
      ...readers(100, FIREFOX, { first: 500 }),
    ]);
    expect(groupOf(result, CHROME)).toMatchObject({
      addresses: 2100,
      fleet: { confidence: "high" },
      people: { addresses: 80, peakPerMinute: 5 },
    });
    expect(result.unnamed.hasAssets).toBe(true);
  });

  it("is found when it takes turns with several User-Agents", async () => {
    const rotating = fleet(1000, (index) => ({
      path: `/${index}`,
      agent: CHROME.replace("140", 130 + (index % 5)),
    }));
    const { userAgents } = (await audit([...rotating, ...readers(30, FIREFOX)])).unnamed;
    expect(userAgents.map(({ fleet }) => fleet?.confidence)).toEqual([...times(5, () => "high"), undefined]);
  });

  it("is found on a site whose assets are on a CDN, and the browser beside it is not", async () => {
    const result = await audit([...fleet(500), ...readers(300, FIREFOX, { assets: false })]);
    expect(result.unnamed.hasAssets).toBe(false);
    expect(groupOf(result, CHROME).fleet.confidence).toBe("high");
    expect(groupOf(result, FIREFOX).fleet).toBe(null);
  });

  const viral = fleet(900, (index) => ({ path: `/post/1?fbclid=${index}` }));
  it.each([
    ["loads assets", readers(900, CHROME), undefined],
    [
      "has its assets on a CDN",
      [...readers(900, CHROME, { assets: false }), ...readers(40, FIREFOX, { assets: false })],
      undefined,
    ],
    [
      "has them on a CDN, though the editor does not",
      [...readers(900, CHROME, { assets: false }), ...onePerson],
      "low",
    ],
    ["has them on a CDN, and comes for one popular page", viral, "low"],
    [
      "comes through Cloudflare",
      [...fleet(200, (index) => ({ ip: `162.158.1.${index + 1}`, path: `/${index}` })), ...onePerson],
      "low",
    ],
  ])("is not surely seen in a popular browser that %s", async (_, visits, confidence) => {
    expect(groupOf(await audit(visits), CHROME).fleet?.confidence).toBe(confidence);
  });
});

describe("the paths that name no bot", () => {
  it("show which one takes the load, and by which method, behind Cloudflare too", async () => {
    const posts = times(90, (index) => ({
      ip: `172.70.0.${1 + (index % 3)}`,
      method: index ? "POST" : "GET",
      path: index % 2 ? "//xmlrpc.php" : "/xmlrpc.php",
      agent: CHROME,
    }));
    const result = await audit([...posts, ...readers(10, FIREFOX)]);
    expect(result.unnamed.paths[0]).toMatchObject({
      ...{ value: "/xmlrpc.php", requests: 90, addresses: 3, userAgent: CHROME },
      methods: { POST: 89, GET: 1 },
    });
    expect(result).toMatchObject({
      proxies: [{ name: "cloudflare", requests: 90 }],
      notices: ["proxy-addresses"],
    });
  });

  it("keep no value of a query, wherever it stands", async () => {
    const queries = [
      "?b=SECRET&a=1&a=2",
      "?a=SECRET&b=x?SECRET=1",
      "?SECRET",
      "?SECRET==",
      "?SECRET=",
      ";jsessionid=SECRET",
      "?a b=?SECRET=1",
    ];
    const visits = queries.map((query) => ({ path: `/p${query.replace(" ", "+")}`, agent: CHROME }));
    const bots = visits
      .filter(({ path }) => path.includes("?"))
      .map((visit) => ({ ...visit, agent: AGENT, status: 403 }));
    const result = await auditText(`${[...visits, ...bots].map(line).join("")}torn /p?a=SECRET line\n`);
    expect(result.unnamed.paths.map(({ value, requests }) => [value, requests])).toEqual([
      ["/p?", 4],
      ["/p?a&b", 2],
      ["/p", 1],
    ]);
    expect(result.skipped).toBe(1);
    expect(JSON.stringify(result)).not.toContain("SECRET");
  });
});

it("lists three heavy sources, and marks those that the site or a search engine shares", async () => {
  const { heavyHitters } = await audit([
    ...times(900, (index) => ({ ip: `203.0.113.${1 + (index % 90)}`, path: `/${index}`, agent: CHROME })),
    ...times(500, () => ({ ip: "192.0.2.1", path: "/status", agent: CHROME })),
    ...times(400, (index) => ({ ip: "66.249.66.1", path: `/${index}`, agent: CHROME })),
    { ip: "66.249.66.1", agent: GOOGLEBOT },
    { ip: "192.0.2.1", method: "POST", path: "/wp-cron.php", agent: WORDPRESS },
  ]);
  expect(heavyHitters.filter(({ requests }) => requests > 100)).toMatchObject([
    { address: "192.0.2.1", own: true, searchEngine: false, repeats: 499, samplePath: "/status" },
    { address: "66.249.66.1", own: false, searchEngine: true, repeats: 0 },
    { address: "203.0.113.0/24", requests: 900, addresses: 90, own: false, searchEngine: false },
  ]);
});

describe("the site's own traffic", () => {
  const cron = (ip, count = 20, visit = {}) =>
    times(count, (index) => ({
      ...{ ip: ip(index), at: 300 * index, method: "POST", agent: WORDPRESS },
      ...{ path: `/wp-cron.php?doing_wp_cron=${START + 300 * index}.1`, ...visit },
    }));
  const server = () => "192.0.2.80";
  const split = async (visits) => {
    const { own, crawlers, bots, others } = await audit(visits);
    expect(own.requests + bots.requests + others.requests).toBe(visits.length);
    return [own.requests, crawlers.find(({ token }) => token === "WordPress")?.requests ?? 0];
  };

  it.each([
    ["its public address", server],
    ["the loopback address", () => "127.0.0.1"],
    ["a CDN", (index) => `162.158.127.${index + 1}`],
  ])("has WordPress's calls from %s, also those before the first to wp-cron.php", async (_, ip) => {
    const job = { ip: ip(40), method: "POST", path: "/wp-admin/admin-ajax.php?action=job", agent: WORDPRESS };
    expect(await split([job, ...cron(ip), ...readers(5, CHROME)])).toEqual([21, 0]);
  });

  it("has Apache's dummy connections and the server's scripts, and says when a job is refused", async () => {
    const agent = "Apache/2.4.62 (Debian) (internal dummy connection)";
    const result = await audit([
      ...times(5, () => ({ ip: "::1", method: "OPTIONS", path: "*", agent })),
      { ip: "203.0.113.9", agent },
      { ip: "127.0.0.1", path: "/server-status", agent: "curl/8.5.0" },
      ...cron(server, 3, { status: 403 }),
      ...readers(5, CHROME),
    ]);
    expect(result.own).toMatchObject({
      requests: 9,
      bytes: 900,
      sources: [
        { kind: "apache", requests: 5, addresses: ["::1"] },
        { kind: "wordpress", token: "WordPress", refused: 3, addresses: ["192.0.2.80"] },
        { kind: "local", token: "curl" },
      ],
    });
    expect(result.bots.requests).toBe(1);
  });

  const pages = (ip, agent = WORDPRESS) =>
    times(100, (index) => ({ ip: ip(index), path: `/${index}`, agent }));
  const stranger = () => "203.0.113.9";
  it.each([
    [
      "a flood of pingbacks",
      pages(addressOf, "WordPress/6.1; https://blog.test; verifying pingback from 192.0.2.9"),
      100,
    ],
    ["a flood that bears the site's name", pages(addressOf), 100],
    ["a flood of wp-cron.php", cron(addressOf, 100), 100],
    ["a stranger who calls wp-cron.php once", [...cron(stranger, 1), ...pages(stranger)], 101],
    ["a stranger behind a CDN", pages(() => "162.158.1.1"), 100],
  ])("has nothing of %s", async (_, visits, requests) => {
    expect(await split([...visits, ...cron(server)])).toEqual([20, requests]);
  });

  it("has no pages of a stranger who is the only one to call wp-cron.php", async () => {
    expect(await split([...cron(stranger, 1), ...pages(stranger)])).toEqual([1, 100]);
    expect(await split(cron(stranger, 5, { status: 404 }))).toEqual([0, 5]);
    expect(await split(cron(addressOf, 100))).toEqual([0, 100]);
  });

  it("is not all that a local proxy passes on", async () => {
    const local = () => "127.0.0.1";
    const scripts = pages(local, "curl/8.5.0");
    expect(await split([...scripts, ...pages(local), ...cron(local)])).toEqual([20, 100]);
    expect(await split([...scripts, { ip: local(), agent: CHROME }, ...readers(200, CHROME)])).toEqual([
      0, 0,
    ]);
  });
});

it("counts only the period that is asked for, with both ends, and says what it left out", async () => {
  const undated = JSON.stringify({ remote_addr: "198.51.100.1", status: 200, http_user_agent: AGENT });
  const text = `${times(10, (index) => line({ at: index })).join("")}${undated}\n`;
  expect(await auditText(text, { from: START + 2, to: START + 5 })).toMatchObject({
    ...{ lines: 11, bots: { requests: 4 }, period: { from: iso(2), to: iso(5) }, notices: [] },
    leftOut: { outside: 6, undated: 1 },
  });
  await expect(auditText(text, { from: 2, to: 1 })).rejects.toMatchObject({ code: "bad-argument" });
  await expect(auditText(text, { from: "2027-01-01" })).rejects.toMatchObject({ code: "bad-argument" });
});

describe("nobody is an impostor", () => {
  it("in an anonymised log", async () => {
    const visits = [{ ip: "66.249.0.0", agent: GOOGLEBOT }, { ip: "203.0.113.0" }, { ip: "2001:db8:7::" }];
    expect(await audit(visits)).toMatchObject({
      ...{ impostors: [], notOnList: [], notices: ["anonymised-addresses"] },
      unknownCauses: { "anonymised-address": 3 },
    });
  });

  it("on a line with no time, though the same address is one on a line that has a time", async () => {
    const undated = JSON.stringify({ remote_addr: "203.0.113.9", status: 200, http_user_agent: AGENT });
    const dated = line({ ip: "203.0.113.9" });
    expect((await auditText(`${dated}${undated}\n${dated}`)).crawlers).toMatchObject([
      { impostor: 2, unknownCauses: { "no-time": 1 } },
    ]);
  });

  it("for the identifier either, unless the address is a connection's", async () => {
    const identifier = createIdentifier(IDENTIFIER);
    const visits = [
      { ip: "203.0.113.0", logged: true },
      { ip: "203.0.113.0" },
      { ip: "203.0.113.9", time: null },
      { ip: "198.51.100.0", time: null },
    ];
    const results = await Promise.all(
      visits.map((visit) => identifier.identify({ ...visit, userAgent: AGENT })),
    );
    expect(results.map(({ conclusion, cause }) => cause ?? conclusion)).toEqual([
      "anonymised-address",
      "impostor",
      "no-time",
      "genuine",
    ]);
  });
});

it("rejects with the error of a check that fails while the log is still being read", async () => {
  let isBroken = false;
  const clock = () => {
    if (isBroken) throw new Error("The clock broke.");
    return NOW * 1000;
  };
  const signed = JSON.stringify({
    ts: NOW,
    request: { remote_ip: "203.0.113.9", headers: { "User-Agent": [AGENT], "Signature-Input": ["a=()"] } },
  });
  async function* slowLog() {
    isBroken = true;
    yield `${signed}\n`;
    await new Promise((resolve) => setTimeout(resolve, 50));
    yield line({});
  }
  await expect(auditLogs(slowLog(), { ...IDENTIFIER, clock })).rejects.toThrow("The clock broke.");
});

it(
  "counts a fleet exactly in a log too large to keep whole, and finds a path that begins late",
  { timeout: 120_000 },
  async () => {
    const visits = times(120_000, (index) => [
      { ip: addressOf(index % 40_000), path: "/shop?page=1", agent: CHROME },
      {
        ip: addressOf(50_000 + index),
        path: index > 110_000 && index % 10 === 0 ? "/late" : `/${index}`,
        agent: FIREFOX,
      },
    ]);
    const { unnamed, approximate } = await audit(visits);
    expect(unnamed.userAgents).toMatchObject([
      { value: CHROME, requests: 120_000, addresses: 40_000, approximate: false },
      { value: FIREFOX, addresses: 120_000 },
    ]);
    expect(unnamed.paths.slice(0, 2)).toMatchObject([
      { value: "/shop?page", requests: 120_000, addresses: 40_000, approximate: false },
      { value: "/late", requests: 999, approximate: true },
    ]);
    expect(approximate).toContain("paths");
  },
);

it("estimates the addresses of the least busy groups when there are too many to keep", () => {
  const groups = [1, 2].map((requests) => ({ requests, addresses: new AddressSet() }));
  for (let index = 0; index < 60_000; index++) {
    groups[0].addresses.add(index % 2 ? index : `2001:db8::${index.toString(16)}`);
    groups[1].addresses.add(index % 500);
    if (index % 1000 === 0) limitAddresses(groups, 5000);
  }
  expect(groups.map(({ addresses }) => addresses.isExact)).toEqual([false, true]);
  expect(groups[0].addresses.size).toBeLessThan(12_000);
  expect(groups[0].addresses.count() / 60_000).toBeCloseTo(1, 1);
  expect(groups[1].addresses.count()).toBe(500);
});
