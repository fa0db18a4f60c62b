import { Readable } from "node:stream";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { auditLogs } from "../../../lib/index.ts";
import { auditCsv } from "../../../lib/tools/audit/csv.ts";
import { auditAdvice } from "../../../lib/tools/audit/advice/advice.ts";
import { auditHtml } from "../../../lib/tools/audit/html/page.ts";
import { PeakRate } from "../../../lib/tools/audit/peak-rate.ts";
import { auditSections } from "../../../lib/tools/audit/table.ts";
import { auditCaveats, auditFootnotes } from "../../../lib/tools/audit/text.ts";
import { testClock } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { BROWSER, GOOGLE_LIST, GOOGLEBOT, serveDns } from "../../support/dns.ts";
import { AGENT, FILE_LAYOUTS, LINE_LAYOUTS } from "../../support/log-layouts.ts";

const LIST = "https://peer.test/list";
const OPTIONS = {
  offline: true,
  clock: testClock(),
  cacheFolder: scratchFolder(),
  crawlers: [{ token: "PeerBot", operator: "Peer", category: "ai-training", addressLists: [LIST] }],
  pins: { [LIST]: "198.51.100.0/24", [GOOGLE_LIST]: "66.249.66.0/27" },
};

function line({
  ip = "198.51.100.1",
  time = "07:00:00 +0000",
  path = "/",
  status = 200,
  bytes = 100,
  agent = AGENT,
}) {
  return `${ip} - - [15/Jan/2027:${time}] "GET ${path} HTTP/1.1" ${status} ${bytes} "-" "${agent}"\n`;
}
const times = (count, visit) => Array.from({ length: count }, (_, index) => visit(index));
const textOf = (visits) => visits.map(line).join("");
const auditText = (text, options) => auditLogs(Readable.from([text]), { ...OPTIONS, ...options });
const audit = (visits, options) => auditText(textOf(visits), options);
const addressOf = (number) => `60.${number >> 16}.${(number >> 8) & 255}.${number & 255}`;

it.each(Object.entries({ ...LINE_LAYOUTS, ...FILE_LAYOUTS }))(
  "proves a crawler in the layout %s",
  async (_, text) => {
    expect(await auditText(text)).toMatchObject({
      lines: 1,
      crawlers: [
        { token: "PeerBot", genuine: 1, bytes: 1234, statuses: { 404: 1 }, topPaths: [{ path: "/shoes" }] },
      ],
    });
  },
);

it("says what each bot cost, and what is left", async () => {
  const result = await audit([
    { path: "/a?x=1", time: "07:00:59 +0000" },
    { path: "/b", time: "07:01:00 +0000", status: 404, bytes: "-" },
    { path: "/a?x=2", time: "08:00:01 +0100" },
    { path: "/a", time: "07:00:30 +0000", ip: "203.0.113.9", bytes: 7 },
    { agent: BROWSER, ip: "192.0.2.1", bytes: 50 },
    { agent: "-", ip: "192.0.2.2", bytes: 5 },
  ]);
  expect(result).toMatchObject({
    bots: { requests: 4, bytes: 207 },
    others: { requests: 2, bytes: 55 },
    period: { from: "2027-01-15T07:00:00Z", to: "2027-01-15T07:01:00Z" },
    approximate: [],
  });
  expect(result.crawlers).toMatchObject([
    {
      token: "PeerBot",
      category: "ai-training",
      userAgent: AGENT,
      ...{ requests: 4, genuine: 3, impostor: 1, unknown: 0, signed: 0, bytes: 207, impostorBytes: 7 },
      statuses: { 200: 3, 404: 1 },
      topPaths: [
        { path: "/a", requests: 3 },
        { path: "/b", requests: 1 },
      ],
      pathCount: 2,
      peakPerMinute: 3,
    },
  ]);
});

it("names bots that no catalogue proves, and none that a bot only compares itself to", async () => {
  const agents = {
    Bytespider:
      "Mozilla/5.0 (Linux; Android 5.0) Mobile Safari/537.36 (compatible; Bytespider; spider@peer.test)",
    MJ12bot: "Mozilla/5.0 (compatible; MJ12bot/v1.4.8; http://mj12bot.com/)",
    PetalBot: "Mozilla/5.0 (compatible;PetalBot;+https://webmaster.petalsearch.com/site/petalbot)",
    SemrushBot: "Mozilla/5.0 (compatible; SemrushBot/7~bl; +http://www.semrush.com/bot.html)",
    SentiBot: "SentiBot www.sentibot.eu (compatible with Googlebot)",
  };
  const { crawlers, impostors } = await audit(Object.values(agents).map((agent) => ({ agent })));
  expect([crawlers.map(({ token }) => token), impostors]).toEqual([Object.keys(agents), []]);
});

it("proves Google's other crawlers and PetalBot from their own networks", async () => {
  const dns = await serveDns({
    "PTR 1.90.249.66.in-addr.arpa": ["rate-limited-proxy-66-249-90-1.google.com"],
    "A rate-limited-proxy-66-249-90-1.google.com": ["66.249.90.1"],
    "PTR 1.130.119.114.in-addr.arpa": ["petalbot-114-119-130-1.petalsearch.com"],
    "A petalbot-114-119-130-1.petalsearch.com": ["114.119.130.1"],
  });
  const special = GOOGLE_LIST.replace("common", "special");
  const visits = [
    { ip: "66.249.66.1", agent: "Mozilla/5.0 (compatible; GoogleOther)" },
    { ip: "66.249.90.1", agent: "Mediapartners-Google" },
    {
      ip: "114.119.130.1",
      agent: "Mozilla/5.0 (compatible;PetalBot;+https://webmaster.petalsearch.com/site/petalbot)",
    },
  ];
  const { crawlers } = await audit(visits, {
    dns: dns.address,
    pins: { ...OPTIONS.pins, [special]: "66.249.90.0/27" },
  });
  expect(crawlers).toMatchObject(
    ["GoogleOther", "Mediapartners-Google", "PetalBot"].map((token) => ({ token, genuine: 1 })),
  );
});

describe.each(["198.51.100.1 192.0.2.7", "198.51.100.1, 192.0.2.7"])("a line that begins %s", (ip) => {
  it("is genuine behind a named proxy, and otherwise unknown, with that advice", async () => {
    expect((await audit([{ ip }], { trustedProxies: ["192.0.2.7"] })).crawlers).toMatchObject([
      { genuine: 1 },
    ]);
    const result = await audit([{ ip }]);
    expect(result).toMatchObject({ unknownCauses: { forwarded: 1 }, impostors: [], notOnList: [] });
    expect(auditCaveats(result).join()).toContain("--trusted-proxy");
  });
});

it("proves nobody by one of two addresses, unless it is told of the proxies", async () => {
  const visits = [{ ip: "203.0.113.9 198.51.100.1" }];
  expect((await audit(visits)).unknownCauses).toEqual({ forwarded: 1 });
  expect((await audit(visits, { trustedProxies: ["10.0.0.1"] })).unknownCauses).toEqual({ forwarded: 1 });
  expect((await audit(visits, { trustedProxies: ["203.0.113.9"] })).crawlers).toMatchObject([{ genuine: 1 }]);
});

it("lets no impostor hide behind X-Forwarded-For where there is no proxy", async () => {
  const text = line({ ip: "203.0.113.9" }).replace("\n", ' "198.51.100.1"');
  expect((await auditText(text, { trustedProxies: [] })).impostors).toMatchObject([
    { address: "203.0.113.9" },
  ]);
});

it("lists, offline, an address that is not on a pinned list, with the true cause", async () => {
  const result = await audit(["203.0.113.9", "66.249.66.1"].map((ip) => ({ ip, agent: GOOGLEBOT })));
  expect(result).toMatchObject({
    unknownCauses: { offline: 1 },
    notOnList: [{ address: "203.0.113.9", token: "Googlebot", cause: "offline" }],
  });
  for (const report of [
    auditHtml(result, auditAdvice(result)),
    auditCsv(result),
    JSON.stringify(auditSections(result)),
  ])
    expect(report).toContain("203.0.113.9");
});

it("gives all of 43 impostors, or says that it has cut the list", async () => {
  const result = await audit(times(43, (index) => ({ ip: `203.0.113.${index + 1}` })));
  expect(result.impostors).toHaveLength(43);
  expect(auditCsv(result).match(/,"impostor",.*"203/g)).toHaveLength(43);
  expect(auditHtml(result, auditAdvice(result)).match(/"row">203\.0\.113/g)).toHaveLength(43);
  expect(auditSections(result).map(({ note }) => note)).toContainEqual(
    expect.stringMatching(/20 busiest of 43.*json/),
  );
});

it("counts all that a truncated gzip holds, and the logs after it", async () => {
  const cut = gzipSync(textOf(times(20_000, (index) => ({ path: `/${index}` })))).subarray(0, 30_000);
  const wholeLines = String(gunzipSync(cut, { finishFlush: constants.Z_SYNC_FLUSH })).split("\n").length - 1;
  const result = await auditLogs(
    [{ name: "cut.gz", stream: Readable.from([cut]) }, Readable.from([line({})])],
    OPTIONS,
  );
  expect(result).toMatchObject({
    lines: wholeLines + 1,
    skipped: 0,
    warnings: [{ code: "log-damaged", subject: "cut.gz" }],
  });
});

it("keeps apart the same minute in two zones", async () => {
  const text = ["08:00:00Z", "08:00:30+09:00"].map((time) =>
    line({}).replace(/\[.*\]/, `[2027-01-15T${time}]`),
  );
  const stock = textOf([{ time: "08:00:00 +0000" }, { time: "08:00:30 +0900" }]);
  for (const log of [text.join(""), stock]) {
    const { timeline } = await auditText(log);
    expect(timeline.map(({ hour }) => hour)).toEqual(["2027-01-14T23:00:00Z", "2027-01-15T08:00:00Z"]);
  }
});

it("warns of a pin that nothing uses, and of one that is no list", async () => {
  const pins = {
    "https://peer.test/lsit": "198.51.100.0/24",
    [LIST]: "Not found",
    [GOOGLE_LIST]: "66.249.66.0/27",
  };
  expect((await audit([{}], { pins })).warnings).toEqual([
    { code: "pin-unused", subject: "https://peer.test/lsit" },
    { code: "pin-not-a-list", subject: LIST },
  ]);
});

describe("with robots.txt", () => {
  const robots = `User-agent: *\nDisallow: /\nUser-agent: PeerBot\nDisallow: /*?sort\nUser-agent: PeerBot-Image\nDisallow: /photos`;

  it("counts by each bot's own group, and keeps impostors apart", async () => {
    const visits = [
      { path: "/photos" },
      { path: "/list?sort=up" },
      { path: "/list?sort=up", ip: "203.0.113.9" },
      { path: "/photos", agent: "PeerBot-Image/1.0" },
      { path: "/", agent: "OtherBot/1.0" },
      { path: "/robots.txt", agent: "OtherBot/1.0" },
    ];
    expect((await audit(visits, { robots })).crawlers).toMatchObject([
      { token: "PeerBot", disallowed: 3, impostorDisallowed: 1 },
      { token: "OtherBot", disallowed: 1 },
    ]);
  });

  it("refuses a page that was saved in its place", async () => {
    await expect(audit([{}], { robots: "<!doctype html><html>" })).rejects.toThrow("an HTML page");
  });
});

it("finds the heaviest addresses and networks among those that name no bot", async () => {
  const result = await audit(
    [
      ...times(200, (index) => ({ ip: `203.0.113.${index}` })),
      ...times(3, (index) => ({ ip: `2001:db8:7:${index}::1` })),
      ...times(150, () => ({ ip: "10.0.0.1" })),
      ...times(5, () => ({ ip: "192.0.2.1" })),
      { ip: "198.18.0.1", bytes: 90_000 },
    ].map((visit) => ({ ...visit, agent: BROWSER })),
  );
  expect(result.heavyHitters.slice(0, 3)).toMatchObject([
    { address: "10.0.0.1", requests: 150, proxy: true },
    { address: "198.18.0.1", bytes: 90_000 },
    { address: "192.0.2.1", requests: 5, proxy: false, userAgent: BROWSER },
  ]);
  expect(result.heavyHitters.slice(20)).toMatchObject([
    { kind: "network", address: "203.0.113.0/24", addresses: 200, requests: 200 },
    { kind: "network", address: "2001:db8:7::/48", addresses: 3 },
  ]);
  expect(result.listSizes).toMatchObject({ addresses: 206, networks: 5 });
  expect(auditAdvice(result).findings).toContainEqual(
    expect.objectContaining({ headline: expect.stringMatching(/^203.0.113.0\/24 names no bot/) }),
  );
});

it("keeps the busiest and says so when there is too much to keep, even one that comes late", async () => {
  const visits = times(130_000, (index) => {
    const isBusy = index > 110_000 && index % 100 === 0;
    return [
      { agent: BROWSER, ip: isBusy ? "192.0.2.1" : addressOf(index) },
      { path: isBusy ? "/busy" : `/${index}` },
    ];
  });
  const result = await audit(visits.flat());
  expect(result).toMatchObject({
    approximate: ["topPaths", "heavyHitters"],
    bots: { requests: 130_000 },
    others: { requests: 130_000 },
  });
  expect([result.heavyHitters[0], result.crawlers[0].topPaths[0]]).toMatchObject([
    { address: "192.0.2.1", requests: 199 },
    { path: "/busy", requests: 199 },
  ]);
  expect(auditFootnotes(result).join()).toContain("approximate");
  expect(auditHtml(result, auditAdvice(result))).toContain("of at least");
});

it("counts as plain tallies do, when addresses change their User-Agents and come through proxies", async () => {
  const visits = times(6000, (index) => ({
    ip: addressOf(index % 50),
    agent: [BROWSER, "curl/8.5.0", BROWSER, "Wget/1.21", `${BROWSER} b/${index}`][(index % 7) % 5],
    path: `/${(index * index) % 601}${index % 2 ? "?a" : ""}`,
    status: 200 + (index % 23),
    bytes: 2 ** 31 + (index % 50),
  }));
  const lines = visits.map((visit, index) => line(visit).replace("\n", index % 3 ? "\n" : ' "192.0.2.9"\n'));
  const result = await auditText(lines.join(""));
  const tally = (keys) => keys.reduce((counts, key) => ({ ...counts, [key]: (counts[key] ?? 0) + 1 }), {});

  expect(result.crawlers.map(({ token }) => token)).toEqual(["curl", "Wget"]);
  for (const { token, statuses, topPaths, pathCount } of result.crawlers) {
    const own = visits.filter(({ agent }) => agent.startsWith(token));
    const paths = tally(own.map(({ path }) => path.split("?")[0]));
    expect(statuses).toEqual(tally(own.map(({ status }) => status)));
    expect(pathCount).toBe(Object.keys(paths).length);
    expect(topPaths[0].requests).toBe(Math.max(...Object.values(paths)));
    expect(topPaths).toEqual(topPaths.map(({ path }) => ({ path, requests: paths[path] })));
  }
  const byAddress = tally(visits.filter(({ agent }) => agent.startsWith(BROWSER)).map(({ ip }) => ip));
  expect(result.heavyHitters).toHaveLength(21);
  for (const { address, requests, bytes } of result.heavyHitters.slice(0, 20)) {
    expect(requests).toBe(byAddress[address]);
    expect(bytes).toBe(requests * (2 ** 31 + Number(address.split(".")[3])));
  }
});

it("reports a plain zero where there were no requests", async () =>
  expect(await auditText("")).toMatchObject({ bots: { bytes: 0 }, others: { bytes: 0 } }));

it("knows the peak across logs that overlap, and says when it may have lost it", () => {
  const rate = new PeakRate();
  for (const time of [60, 7200, 119, 36_000, 61]) rate.add(time);
  rate.add(36_001);
  rate.dropDistantHours();
  rate.add(36_002);
  rate.add(36_003);
  expect(rate).toMatchObject({ peak: 4, isExact: true, hoursKept: 1 });
  rate.add(62);
  expect(rate.isExact).toBe(false);
});
