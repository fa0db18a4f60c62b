import { describe, expect, it, onTestFinished } from "vitest";
import { createGate, onTrouble } from "../../../lib/index.ts";
import { redisStore } from "../../../lib/redis.ts";
import { NOW } from "../../support/bots.ts";
import { BROWSER, GOOGLE_LIST, GOOGLEBOT, addressListJson, ptrQuery, serveDns } from "../../support/dns.ts";
import { startRedis } from "../../support/redis.ts";
import { AGENT, peerKey, signedBy } from "../../support/signers.ts";

const key = await peerKey();
const dns = await serveDns({ [ptrQuery("198.51.100.1")]: "SERVFAIL" });
const pins = { [AGENT]: { keys: [key.jwk] }, [GOOGLE_LIST]: addressListJson("66.249.66.0/27") };

const as =
  (userAgent, remoteAddress = "203.0.113.9") =>
  () => [{ "user-agent": userAgent }, remoteAddress];
const signing = (userAgent) => () => [{ ...signedBy(key).headers, "user-agent": userAgent }, "203.0.113.9"];
const google = as(GOOGLEBOT, "66.249.66.1");
const impostor = as(GOOGLEBOT);
const unproved = as(GOOGLEBOT, "198.51.100.1");

function gateWith(rules, options) {
  const records = [];
  const time = { seconds: NOW };
  const gate = createGate({
    hosts: ["shop.test"],
    trustedProxies: [],
    policy: { rules },
    pins,
    offline: true,
    dns: dns.address,
    clock: () => time.seconds * 1000,
    record: (record) => void records.push(record),
    ...options,
  });
  function screen(visitor, path = "/page") {
    const [headers, remoteAddress] = visitor();
    return gate.screen(new Request(`https://shop.test${path}`, { headers }), { remoteAddress });
  }
  async function statuses(...visitors) {
    const found = [];
    for (const visitor of visitors) found.push((await screen(visitor)).refusal?.status ?? 200);
    return found;
  }
  return { screen, statuses, records, time };
}

function heardTroubles() {
  const troubles = [];
  onTestFinished(onTrouble((trouble) => troubles.push(trouble)));
  return troubles;
}

describe("names and categories", () => {
  it.each([{ crawler: "bytespider" }, { category: "ai-training" }])(
    "%j is denied, signed or not",
    async (rule) => {
      const { statuses, records } = gateWith([{ ...rule, action: "deny" }]);
      const visitors = [
        as("Bytespider"),
        signing("Bytespider"),
        signing("LanternBot/1"),
        google,
        as(BROWSER),
      ];
      expect(await statuses(...visitors)).toEqual([403, 403, 200, 200, 200]);
      expect(records[0]).toMatchObject({ claimed: "Bytespider", category: "ai-training", action: "deny" });
      expect(records[1]).toMatchObject({ claimed: AGENT, category: null, conclusion: "genuine" });
    },
  );

  it("let in only a crawler that has proved its name", async () => {
    const { statuses } = gateWith([{ category: "search", action: "allow" }, { action: "deny" }]);
    const visitors = [
      google,
      impostor,
      unproved,
      as("YisouSpider"),
      signing("YisouSpider"),
      signing(GOOGLEBOT),
    ];
    expect(await statuses(...visitors)).toEqual([200, 403, 403, 403, 403, 403]);
  });
});

it("matches addresses and ranges, and lets an address vouch for a name", async () => {
  const { statuses } = gateWith([
    { crawler: "LanternBot", address: "203.0.113.9", action: "allow" },
    { address: ["203.0.113.0/24", "2001:db8::/32"], action: "deny" },
  ]);
  const browsers = ["203.0.113.9", "::ffff:203.0.113.7", "2001:db8::1", "203.0.114.1"].map((ip) =>
    as(BROWSER, ip),
  );
  expect(await statuses(as("LanternBot/1"), ...browsers)).toEqual([200, 403, 403, 403, 200]);
});

describe("a User-Agent", () => {
  it("matches whole, in its own letter case, signed or not", async () => {
    const { statuses } = gateWith([{ userAgent: ` ${BROWSER} `, action: "deny" }]);
    const others = [`${BROWSER} Edg/150`, BROWSER.slice(0, -1), BROWSER.toLowerCase()].map((each) =>
      as(each),
    );
    expect(await statuses(as(BROWSER), signing(BROWSER), ...others)).toEqual([403, 403, 200, 200, 200]);
  });

  it("can be missing, or hold more than ASCII", async () => {
    const { statuses } = gateWith([{ userAgent: ["", "Café/1"], action: "deny" }]);
    const missing = () => [{}, "203.0.113.9"];
    const inUtf8 = as(Buffer.from("Café/1").toString("latin1"));
    expect(await statuses(missing, as(""), inUtf8, as("Café/1"), as("Cafe/1"))).toEqual([
      403, 403, 403, 403, 200,
    ]);
  });

  it("narrows a rule that lets an address in", async () => {
    const { statuses } = gateWith([
      { userAgent: "Cron", address: "192.0.2.1", action: "allow" },
      { action: "deny" },
    ]);
    expect(await statuses(as("Cron", "192.0.2.1"), as("Cron"), as(BROWSER, "192.0.2.1"))).toEqual([
      200, 403, 403,
    ]);
  });
});

describe("a shared limit", () => {
  const SHARED = { userAgent: BROWSER, action: "limit", perMinute: 2, shared: true };
  const fleet = ["192.0.2.1", "198.51.100.7", "2001:db8::1"].map((ip) => as(BROWSER, ip));

  it("is one count for a fleet that names no bot, which signing does not escape", async () => {
    const { statuses, time } = gateWith([SHARED], { trustedProxies: undefined });
    expect(await statuses(...fleet, signing(BROWSER), google)).toEqual([200, 200, 429, 429, 200]);
    time.seconds += 60;
    expect(await statuses(...fleet)).toEqual([200, 200, 429]);
    expect(await gateWith([{ ...SHARED, shared: false }]).statuses(...fleet)).toEqual([200, 200, 200]);
  });

  it("counts every bot that its rule matches together, and each rule apart", async () => {
    const { statuses } = gateWith([SHARED, { category: "seo", action: "limit", perMinute: 2, shared: true }]);
    const bots = [as("MJ12bot"), as("SemrushBot"), as("DotBot")];
    expect(await statuses(...bots, ...fleet)).toEqual([200, 200, 429, 200, 200, 429]);
  });

  it("is one count across instances, through Redis", { tags: ["redis"] }, async () => {
    const redis = await startRedis();
    const found = [];
    for (const visitor of fleet) {
      const replay = redisStore(redis.url);
      onTestFinished(replay.close);
      found.push(...(await gateWith([SHARED], { replay }).statuses(visitor)));
    }
    expect(found).toEqual([200, 200, 429]);
  });
});

describe("the gate does not start with", () => {
  it.each([
    [{ crawler: "Google-Extended", action: "deny" }, "only in robots.txt"],
    [{ crawler: "Applebot-Extended", action: "deny" }, "only in robots.txt"],
    [{ crawler: "Googlebot-Image", action: "deny" }, 'identified as "Googlebot"'],
    [{ crawler: "GPTBot/1.2", action: "deny" }, 'identified as "GPTBot"'],
    [{ crawler: "Mozilla", action: "deny" }, "not a bot's name"],
    [{ crawler: "Bytespider", action: "allow" }, "Bytespider to be genuine"],
    [{ crawler: "Bytespider", conclusion: "impostor", action: "deny" }, "to be impostor"],
    [{ crawler: "GPTBot", category: "search", action: "deny" }, 'category "ai-training"'],
    [{ category: "library", action: "allow" }, "that category to be genuine"],
  ])("%j, which can never match", (rule, hint) =>
    expect(() => gateWith([rule])).toThrow(
      expect.objectContaining({
        message: expect.stringContaining("rule 1 can never match"),
        hint: expect.stringContaining(hint),
      }),
    ),
  );

  it.each([
    [{ action: "limit" }, "perMinute"],
    [{ action: "limit", perMinute: 0.5 }, "whole number"],
    [{ action: "deny", perMinute: 5 }, "perMinute"],
    [{ action: "deny", shared: true }, 'Only a "limit" rule takes "shared"'],
    [{ action: "limit", perMinute: 5, shared: "true" }, "true or false"],
    [{ action: "allow", userAgent: BROWSER }, "lets nobody in"],
    [{ action: "allow", userAgent: BROWSER, path: "/api/" }, "lets nobody in"],
    [{ action: "allow", userAgent: BROWSER, conclusion: "genuine" }, "lets nobody in"],
    [{ action: "deny", category: "ai" }, "ai-training"],
    [{ action: "deny", address: "203.0.113.0/33" }, "CIDR"],
  ])("%j", (rule, message) => expect(() => gateWith([rule])).toThrow(message));

  it.each([
    { address: "203.0.113.9", action: "deny" },
    { category: "search", action: "allow" },
    { crawler: "Googlebot", action: "limit", perMinute: 5 },
  ])("%j, until its proxies are stated", (rule) =>
    expect(() => gateWith([rule], { trustedProxies: undefined })).toThrow("proxies"),
  );
});

it("starts with a rule of which only part can never match, and reports that part", async () => {
  const troubles = heardTroubles();
  const { statuses } = gateWith([{ crawler: ["Google-Extended", "Bytespider", AGENT], action: "deny" }]);
  expect(await statuses(as("Bytespider"), signing(BROWSER))).toEqual([403, 403]);
  expect(troubles).toEqual([
    { code: "policy-name-unused", message: expect.stringContaining("google-extended") },
  ]);
});

it("starts with a rule that gives a listed name the category it had in 0.2.0, and reports it", async () => {
  const troubles = heardTroubles();
  const { statuses } = gateWith([
    { crawler: "Diffbot", category: "ai-training", action: "deny" },
    { crawler: ["Spider", "HubSpot", "TikTokSpider"], action: "deny" },
  ]);
  expect(await statuses(as("HubSpot Crawler 1.0"), as("TikTokSpider"), as(BROWSER))).toEqual([403, 403, 200]);
  expect(troubles).toEqual([
    { code: "policy-name-unused", message: expect.stringContaining('Diffbot is in the category "search"') },
  ]);
});

describe("a limit", () => {
  const LIMIT = { crawler: "Googlebot", action: "limit", perMinute: 2 };

  it("answers 429 with the time left, spares robots.txt, and starts again after a minute", async () => {
    const { screen, statuses, records, time } = gateWith([LIMIT]);
    expect(await statuses(google, as(GOOGLEBOT, "66.249.66.2"), as(BROWSER))).toEqual([200, 200, 200]);
    time.seconds += 45;
    const { refusal } = await screen(google);
    expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([429, "15"]);
    expect(records.map(({ action }) => action)).toEqual(["allow", "allow", "allow", "limit"]);
    expect((await screen(google, "/robots.txt")).refusal).toBeUndefined();
    time.seconds += 15;
    expect(await statuses(google)).toEqual([200]);
  });

  it.each([LIMIT, { category: "search", action: "limit", perMinute: 2 }, { action: "limit", perMinute: 2 }])(
    "%j keeps the genuine crawler's allowance from everybody else",
    async (rule) => {
      for (const other of [impostor, unproved, signing(GOOGLEBOT)]) {
        const { statuses } = gateWith([rule]);
        expect(await statuses(other, other, other, google, google, google)).toEqual([
          200, 200, 429, 200, 200, 429,
        ]);
      }
    },
  );

  it("counts each bot of a category apart, over all of its addresses", async () => {
    const { statuses } = gateWith([{ category: "seo", action: "limit", perMinute: 1 }]);
    expect(await statuses(as("MJ12bot"), as("SemrushBot"), as("mj12bot", "192.0.2.1"))).toEqual([
      200, 200, 429,
    ]);
  });

  it("that names no bot counts by network, whatever a visitor calls itself", async () => {
    const { statuses } = gateWith([{ path: "/", action: "limit", perMinute: 1 }]);
    const sixes = ["2001:db8::1", "2001:db8::2", "2001:db8:1::1"].map((ip) => as(BROWSER, ip));
    expect(await statuses(as("OneBot"), as("TwoBot"), ...sixes)).toEqual([200, 429, 200, 429, 200]);
  });

  it("is the first that matches, and lifts nobody over a later refusal", async () => {
    const { statuses } = gateWith([
      LIMIT,
      { action: "limit", perMinute: 1 },
      { conclusion: "impostor", action: "deny" },
    ]);
    expect(await statuses(impostor, google, google, google)).toEqual([403, 200, 200, 429]);
  });

  it(
    "is shared through Redis by one site's instances, and kept by each while Redis is down",
    { tags: ["redis"] },
    async () => {
      const troubles = heardTroubles();
      const redis = await startRedis();
      const instance = (hosts) => {
        const replay = redisStore(redis.url);
        onTestFinished(replay.close);
        return gateWith([LIMIT], { replay, hosts });
      };
      const [one, two, otherSite] = [["shop.test"], ["shop.test"], ["blog.test"]].map(instance);
      expect([await one.statuses(google), await two.statuses(google)]).toEqual([[200], [200]]);
      const { action, retryAfter } = await one.screen(google);
      expect(action).toBe("limit");
      expect(retryAfter).toBeGreaterThan(0);
      expect(retryAfter).toBeLessThanOrEqual(60);
      expect(await otherSite.statuses(google)).toEqual([200]);

      redis.child.kill();
      await redis.closed;
      expect(await two.statuses(as(BROWSER), google, google)).toEqual([200, 200, 429]);
      expect(troubles.map(({ code }) => code)).toEqual(["redis-unavailable"]);
    },
  );
});
