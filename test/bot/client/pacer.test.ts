import { afterEach, describe, expect, it, vi } from "vitest";
import { createPacer } from "../../../lib/bot/client/pacer/pacer.ts";
import { startTimeLimits } from "../../../lib/bot/client/time-limits.ts";
import { trackRequest } from "../../../lib/bot/client/track-request.ts";
import { makeBot, NOW, testClock } from "../../support/bots.ts";
import { respondWith, website } from "../../support/crawl.ts";

describe("on a simulated clock", () => {
  afterEach(() => vi.useRealTimers());

  /** Each worker's `start` gives the second at which its request left, or its refusal. */
  function setUp({ requestsPerSecond = 10_000, workers = 1, delays = [], canRenew = true } = {}) {
    vi.useFakeTimers({ now: 0 });
    const clock = () => Date.now();
    const paces = new Map();
    const paceOf = (key) => paces.get(key) ?? paces.set(key, {}).get(key);
    const rules = { revision: 1, exclusions() {}, delaysFor: () => delays };
    const store = {
      rules: async () => ({ ...rules }),
      changePace: vi.fn(async (_, change) => change(paceOf, clock())),
      changePaceInBackground: (_, change) => change(paceOf, clock()),
    };
    const starts = Array.from({ length: workers }, () => {
      const pacer = createPacer({ requestsPerSecond }, store, clock, canRenew ? setTimeout : () => {});
      return (
        delay,
        { host = "shop.test", purpose, signal, hold, answerAfter, status = 200, headers = {} } = {},
      ) =>
        pacer(
          new URL(`https://${host}/`),
          purpose ?? { robots: { crawlDelay: delay && { seconds: delay, line: 2 } } },
          { since: performance.now(), signal },
        ).then(
          (lease) => {
            const request = trackRequest(
              lease,
              { setStatus() {}, update() {} },
              startTimeLimits({ maxRequestSeconds: 300, maxIdleSeconds: 30 }, undefined, setTimeout),
              clock,
            );
            if (answerAfter) setTimeout(() => request.onResponse(status, headers), answerAfter * 1000);
            else request.onResponse(status, headers);
            if (!hold) request.finish();
            if (hold === "streaming") setInterval(request.progress, 1000);
            return Date.now() / 1000;
          },
          (error) => `${error.code ?? error.name} ${error.retryAt / 1000}`,
        );
    });
    const settle = async (turns, seconds = 200) => (
      await vi.advanceTimersByTimeAsync(seconds * 1000),
      Promise.all(turns)
    );
    return { start: starts[0], starts, settle, store, rules };
  }

  it("gives one registered domain its rate over all its hosts, and each site under a private suffix its own", async () => {
    const { start, settle } = setUp({ requestsPerSecond: 5 });
    const shop = Array.from({ length: 100 }, (_, n) => start(undefined, { host: `h${n}.shop.co.uk` }));
    const others = ["a.github.io", "b.github.io", "news.co.uk"].map((host) => start(undefined, { host }));
    expect(await settle(shop)).toEqual(shop.map((_, n) => n / 5));
    expect(await Promise.all(others)).toEqual([0, 0, 0]);
  });

  it("does not let one host's Crawl-delay hold up its siblings, or speed anything up", async () => {
    const { start, settle } = setUp({ requestsPerSecond: 1 });
    const sibling = () => start(0.1, { host: "www.shop.test" });
    expect(await settle([start(30), start(30), sibling(), sibling()])).toEqual([0, 30, 1, 2]);
  });

  it("counts a Crawl-delay from the answer, so that a request that was slow to leave is not caught up with", async () => {
    const { start, settle } = setUp();
    const slow = start(1, { hold: "streaming", answerAfter: 3 });
    expect(await settle([slow, start(1)])).toEqual([0, 4]);
  });

  it("counts an owner's delay from the answer too, over all of their hosts", async () => {
    const { start, settle } = setUp({ delays: [{ host: "shop.test", scope: "domain", seconds: 1 }] });
    const slow = start(undefined, { hold: "streaming", answerAfter: 10 });
    expect(await settle([slow, start(undefined, { host: "www.shop.test" })])).toEqual([0, 11]);
  });

  it.each([
    [10, [0, 0, 10, 20]],
    [7200, [0, 0, 30, "come-back-later 7230"]],
  ])(
    "under an owner's delay of %i s, reaches a page after robots.txt and its redirect",
    async (seconds, times) => {
      const { start, settle } = setUp({ delays: [{ host: "shop.test", scope: "domain", seconds }] });
      async function inTurn() {
        const seen = [];
        const redirect = { redirectedFrom: [new URL("https://www.shop.test/robots.txt")] };
        for (const purpose of [{}, redirect, undefined, undefined])
          seen.push(await start(undefined, { purpose }));
        return seen;
      }
      expect(await settle([inTurn()])).toEqual([times]);
    },
  );

  it("keeps one Crawl-delay for a host with and without its final dot", async () => {
    const { start, settle } = setUp();
    expect(await settle([start(10), start(10, { host: "shop.test." })])).toEqual([0, 10]);
  });

  it("does not let a busy worker starve another", async () => {
    const { starts, settle } = setUp({ workers: 2 });
    const busy = Array.from({ length: 50 }, () => starts[0](1));
    const [late] = await settle([starts[1](1), ...busy]);
    expect(late).toBeLessThan(4);
  });

  it("doubles a pause while the site stays busy, and forgets it after a good answer", async () => {
    const { start, settle } = setUp();
    async function inTurn() {
      const times = [];
      for (const status of [429, 503, 429, 200, 429, 200]) times.push(await start(undefined, { status }));
      return times;
    }
    expect(await settle([inTurn()])).toEqual([[0, 2, 6, 14, 14, 16]]);
  });

  it.each([
    ["silent", true, 30],
    ["endless", "streaming", 300],
  ])("ends %s requests, which frees their turns", async (_, hold, limit) => {
    const { start, settle } = setUp();
    await settle([start(undefined, { hold }), start(undefined, { hold })], limit - 10);
    expect(await settle([start()])).toEqual([limit]);
  });

  it("spaces requests by Crawl-delay, and turns away at once those that would wait over a minute", async () => {
    const { start, settle } = setUp();
    expect(await settle([1, 2, 3, 4].map(() => start(25)))).toEqual([0, 25, 50, "come-back-later 75"]);
  });

  it.each([
    [429, { "retry-after": "30" }, 30],
    [503, { "retry-after": "Fri, 01 Jan 2027 00:00:20 GMT", date: "Fri, 01 Jan 2027 00:00:00 GMT" }, 20],
    [503, { "retry-after": "3600" }, "come-back-later 3600"],
    [429, { "retry-after": "soon" }, 2],
    [429, { "retry-after": "-5" }, 2],
    [503, {}, 2],
    [429, { "retry-after": ["10", "20"] }, 20],
    [429, { "retry-after": "20, 20" }, 20],
    [200, { "retry-after": "30" }, 0],
  ])("after %i with %j, the next request starts at %s", async (status, headers, expected) => {
    const { start, settle } = setUp();
    await start(undefined, { status, headers });
    expect(await settle([start()])).toEqual([expected]);
  });

  it("gives an aborted request's place to the next", async () => {
    const { start, settle } = setUp();
    const controller = new AbortController();
    const turns = [start(10), start(10, { signal: controller.signal }), start(10)];
    controller.abort();
    expect((await settle(turns))[2]).toBe(10);
  });

  it("asks the store nothing for a request that waits only on its own process", async () => {
    const { start, settle, store } = setUp({ requestsPerSecond: 0.1 });
    const turns = [start(20), start(20), start(undefined, { host: "www.shop.test" })];
    expect(await settle(turns)).toEqual([0, 20, 10]);
    expect(store.changePace).toHaveBeenCalledTimes(3);
  });

  it("asks less and less often while it waits for another worker, and then follows within two seconds", async () => {
    const { starts, settle, store } = setUp({ workers: 2 });
    await settle(
      [1, 2].map(() => starts[0](undefined, { hold: true })),
      0.1,
    );
    const [turn] = await settle([starts[1]()]);
    expect([turn > 30, turn < 32]).toEqual([true, true]);
    expect(store.changePace.mock.calls.length).toBeLessThan(150);
  });

  it("lets a waiting request notice within a second that a delay was lifted, or its site excluded", async () => {
    const { start, settle, rules } = setUp({ delays: [{ host: "shop.test", scope: "domain", seconds: 25 }] });
    const turns = [start(), start(), start(undefined, { host: "angry.shop.test" })];
    await vi.advanceTimersByTimeAsync(5500);
    const exclusions = ({ host }) => host.startsWith("angry") && { source: "operator", rule: host };
    Object.assign(rules, { revision: 2, delaysFor: () => [], exclusions });
    expect(await settle(turns, 1)).toEqual([0, 6, "excluded 0"]);
  });

  it("soon turns away a request that joins a queue which is asleep", async () => {
    const { start, settle } = setUp();
    const turns = [start(50), start(50)];
    await vi.advanceTimersByTimeAsync(5000);
    expect(await settle([start(50)], 1.1)).toEqual(["come-back-later 100"]);
    expect(await settle(turns)).toEqual([0, 50]);
  });

  it("keeps the full rate, evenly spaced, when the store takes 40 ms to answer", async () => {
    const { start, settle, store } = setUp({ requestsPerSecond: 5 });
    const change = store.changePace.getMockImplementation();
    const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
    store.changePace.mockImplementation(async (...args) => {
      await pause(10);
      return change(...args).finally(() => pause(30));
    });
    const times = await settle(Array.from({ length: 20 }, () => start()));
    expect(times.map((time) => Math.round(time * 1000))).toEqual(times.map((_, n) => 40 + n * 200));
    expect(store.changePace).toHaveBeenCalledTimes(20);
  });

  it("counts its own requests in flight, though it could not renew their leases", async () => {
    const { start, settle } = setUp({ canRenew: false });
    await settle(
      [1, 2].map(() => start(undefined, { hold: true })),
      10,
    );
    expect(await settle([start()])).toEqual([30]);
  });

  it("bounds the wait behind requests that never end", async () => {
    const { start, settle } = setUp();
    expect(await settle([1, 2, 3].map(() => start(undefined, { hold: "streaming" })))).toEqual([
      0,
      0,
      "come-back-later 120",
    ]);
  });
});

it("has at most two requests in flight, bodies included, and is not held up by bodies that nobody reads", async () => {
  let [open, most] = [0, 0];
  function slowBody(_, response) {
    most = Math.max(most, ++open);
    response.write("start");
    setTimeout(() => (open--, response.end()), 30);
  }
  const site = await website({ "/slow": slowBody, "/large": "x".repeat(2 ** 23) });
  const bot = await makeBot({}, { allowPrivate: true });
  await Promise.all(Array.from({ length: 8 }, async () => (await bot.fetch(`${site.origin}/slow`)).text()));
  expect(most).toBe(2);
  const unread = await Promise.all(Array.from({ length: 5 }, () => bot.fetch(`${site.origin}/large`)));
  expect(await unread[0].text()).toHaveLength(2 ** 23);
});

it("hands a 429 to the caller, and says when to come back", async () => {
  const site = await website({ "/a": respondWith(429, { "retry-after": "600" }) });
  const bot = await makeBot({}, { allowPrivate: true, clock: testClock() });
  expect((await bot.fetch(`${site.origin}/a`)).status).toBe(429);
  await expect(bot.fetch(`${site.origin}/b`)).rejects.toMatchObject({
    code: "come-back-later",
    retryAt: new Date((NOW + 600) * 1000),
  });
  expect(site.paths()).not.toContain("/b");
});

it("does not spend a Crawl-delay on the caller's own request for robots.txt", async () => {
  const site = await website({ "/robots.txt": "User-agent: *\nCrawl-delay: 600" });
  const bot = await makeBot({}, { allowPrivate: true });
  for (const path of ["/robots.txt", "/page"]) await (await bot.fetch(site.origin + path)).text();
  await expect(bot.fetch(`${site.origin}/robots.txt?a`)).rejects.toMatchObject({ code: "come-back-later" });
  expect(site.paths()).toEqual(["/robots.txt", "/robots.txt", "/page"]);
});

it("names the page to retry when it is robots.txt that must wait", async () => {
  const site = await website({ "/robots.txt": respondWith(429, { "retry-after": "600" }) });
  const other = await website({ "/robots.txt": respondWith(301, { location: `${site.origin}/robots.txt` }) });
  const bot = await makeBot({}, { allowPrivate: true, clock: testClock() });
  await expect(bot.fetch(`${site.origin}/a`)).rejects.toMatchObject({ code: "robots-unavailable" });
  await expect(bot.fetch(`${other.origin}/page`)).rejects.toMatchObject({
    code: "come-back-later",
    url: `${other.origin}/page`,
    retryAt: new Date((NOW + 600) * 1000),
  });
});

it("holds back a request that had its turn already when another was told to pause", async () => {
  let tellToPause;
  const site = await website({
    "/a": (...args) => (tellToPause = () => respondWith(429, { "retry-after": "600" })(...args)),
  });
  async function overrideSink() {
    tellToPause();
    await first;
  }
  const bot = await makeBot({ robots: { allowOverride: true } }, { allowPrivate: true, overrideSink });
  const first = bot.fetch(`${site.origin}/a`);
  await vi.waitFor(() => expect(site.paths()).toContain("/a"), 30_000);
  await expect(bot.fetch(`${site.origin}/b`, { respectRobots: false })).rejects.toMatchObject({
    code: "come-back-later",
  });
  expect(site.paths()).not.toContain("/b");
});

it("ends a silent server's request, and an endless body, at maxRequestSeconds", async () => {
  const site = await website({ "/silent": () => {}, "/endless": (_, response) => response.write("more") });
  const bot = await makeBot({}, { allowPrivate: true, maxRequestSeconds: 1.5 });
  const read = (path) =>
    bot
      .fetch(site.origin + path)
      .then((response) => response.text())
      .catch(({ name }) => name);
  expect(await Promise.all([read("/silent"), read("/endless")])).toEqual(["TimeoutError", "TimeoutError"]);
  expect(await read("/page")).toBe("page");
});
