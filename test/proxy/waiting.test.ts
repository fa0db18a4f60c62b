import { describe, expect, it, vi } from "vitest";
import { createRunSummary } from "../../lib/cli/run-summary.ts";
import { createWaitingRoom } from "../../lib/proxy/waiting-room.ts";
import { botFolder } from "../support/bots.ts";
import { website } from "../support/crawl.ts";
import { botseal, eventually, ROOT } from "../support/processes.ts";
import { launchProxy } from "../support/proxies.ts";
import { rawRequest } from "../support/servers.ts";
import { fastClock } from "../support/fleet.ts";
import { simulateFleet, times } from "../support/simulated-fleet.ts";

const delay = (seconds) => `User-agent: *\nCrawl-delay: ${seconds}`;

describe("on a simulated clock", () => {
  /** The proxy's waiting room, with no limit on the wait. */
  function setUp(settings) {
    const givenUp = [];
    let room;
    function wrap(authorize) {
      room = createWaitingRoom(authorize, ({ href }) => givenUp.push(href));
      return room.authorizeRequest;
    }
    return { ...simulateFleet({ maxWaitSeconds: Infinity, wrap, ...settings }), room, givenUp };
  }

  it("gives robots.txt and the page one deadline, and spends the time on whole pages", async () => {
    const { send, settle, sent } = setUp({ maxWaitSeconds: 60, fields: { requestsPerSecond: 5 } });
    const ask = (n) =>
      new Promise((resolve) => setTimeout(resolve, n)).then(() => send(`https://h${n}.shop.test/`));
    const outcomes = await settle(times(300, ask), 60.3);
    expect(new Set(outcomes.filter((outcome) => typeof outcome !== "number"))).toEqual(
      new Set(["come-back-later"]),
    );
    expect(sent.filter(({ url }) => !url.endsWith("/robots.txt"))).toHaveLength(151);
  });

  it("lets 1,000 requests wait for one site for hours, and refuses only that site's next", async () => {
    const { send, settle } = setUp({ robots: delay(10) });
    const queued = times(1001, () => send("https://shop.test/"));
    const outcomes = await settle([...queued, send("https://news.test/")], 10_000);
    expect(outcomes.slice(-3)).toEqual([expect.closeTo(9990, -1), "come-back-later", 0]);
    expect(await settle([send("https://shop.test/")])).toEqual([expect.any(Number)]);
  });

  it("lets 10,000 requests wait in all, and sends them away when it closes", async () => {
    const { send, settle, room } = setUp({ fields: { requestsPerSecond: 0.001 } });
    const queued = times(10_000, (n) => send(`https://site${n % 20}.test/`));
    expect(await settle([send("https://news.test/")], 1)).toEqual(["come-back-later"]);
    room.close();
    expect(new Set(await settle([...queued, send("https://news.test/")], 0))).toEqual(
      new Set(["fetch-failed"]),
    );
  });

  it("fetches robots.txt while any request needs it, and not after all have left", async () => {
    const { send, settle, sent, givenUp } = setUp({ fields: { requestsPerSecond: 0.1 } });
    const client = new AbortController();
    const first = send("https://a.shop.test/");
    const leaving = ["b", "c", "d"].map((host) =>
      send(`https://${host}.shop.test/`, { signal: client.signal }),
    );
    const staying = send("https://c.shop.test/stays");
    await settle([], 1);
    client.abort();
    const returning = send("https://d.shop.test/again");
    await settle([first, ...leaving, staying, returning]);
    expect(sent.map(({ url }) => url.replace(/https:\/\/|\.shop\.test/g, "")).sort()).toEqual([
      "a/",
      "a/robots.txt",
      "c/robots.txt",
      "c/stays",
      "d/again",
      "d/robots.txt",
    ]);
    expect(givenUp).toEqual(["b", "c", "d"].map((host) => `https://${host}.shop.test/`));
  });

  it("only renews leases while 1,000 hosts hang and a request waits for each", async () => {
    const { send, settle, store } = setUp();
    times(3000, (n) => send(`https://site${n % 1000}.test/`, { takes: 100 }));
    await settle([], 3);
    const [changes, polls] = [vi.spyOn(store, "changePace"), vi.spyOn(store, "rules")];
    await settle([], 10);
    expect([changes.mock.calls.length, polls.mock.calls.length]).toEqual([2000 * 5, 10]);
  });
});

it("sums up a run whose retries fetched every page, and names only the hosts that lost most", () => {
  const summary = createRunSummary(undefined);
  const urls = times(7, (n) => new URL(`https://h${n}.test/?key=secret`));
  for (const url of [...urls, urls[6]]) {
    summary.countGiveUp(url);
    summary.count({ url });
  }
  expect(summary.lines().slice(1, 3)).toEqual([
    "Because of the pace, the proxy refused 0 and the crawler gave up 8, for h6.test (2), h0.test (1), h1.test (1), h2.test (1), h3.test (1) and 2 other hosts.",
    "7 URLs were never fetched, such as https://h0.test/",
  ]);
  for (const url of urls) summary.count({ url, status: 200 });
  expect(summary.lines()).toContain("Each of those URLs was fetched at a later try.");
});

describe("the commands", { tags: ["build"] }, async () => {
  const home = await botFolder();
  const runBehindProxy = (words, env) =>
    botseal(["run", "--allow-private", ...words], { cwd: home.folder, env: { ...home.env, ...env } });

  it("answers requests that get no turn during a stop with 503 and Retry-After", async () => {
    const [site, silent] = [
      await website({ "/robots.txt": delay(600) }),
      await website({ "/robots.txt": () => {} }),
    ];
    const proxy = await launchProxy(home, ["--allow-private", "--grace-seconds", "2"]);
    const get = (url) => rawRequest(proxy.url, { path: url });
    await get(`${site.origin}/`);
    const waiting = [site, site, silent].map(({ origin }) => get(`${origin}/waits`));
    await eventually(() => expect(silent.paths()).toEqual(["/robots.txt"]));
    proxy.child.kill("SIGTERM");
    for (const { status, headers } of await Promise.all(waiting))
      expect([status, headers["retry-after"], headers["botseal-refused"]]).toEqual([
        503,
        "10",
        "fetch-failed",
      ]);
    expect(await proxy.closed).toEqual([0, null]);
    expect(site.paths()).toEqual(["/robots.txt", "/"]);
  });

  it.each([
    ["gave up", [], "refused 0 and the crawler gave up 1", "longer time limit"],
    [
      "was refused",
      ["--max-wait-seconds", "5"],
      "refused 1 and the crawler gave up 0",
      "raise --max-wait-seconds",
    ],
  ])("ends a run by saying that a request %s", { tags: ["curl"] }, async (_, flags, counts, advice) => {
    const site = await website({ "/robots.txt": delay(600) });
    const script = `curl -s ${site.origin}/a; curl -s --max-time 3 ${site.origin}/b; true`;
    const { status, stderr } = await runBehindProxy([...flags, "--", "sh", "-c", script]);
    expect(status).toBe(0);
    expect(stderr.trim().split("\n").slice(-4)).toEqual([
      "botseal: 2 requests came through the proxy, and sites answered 1.",
      `botseal: Because of the pace, the proxy ${counts}, for ${site.host} (1).`,
      `botseal: 1 URL was never fetched: ${site.origin}/b`,
      expect.stringContaining(advice),
    ]);
  });

  it("ends a run by counting what was lost for other reasons", { tags: ["curl"] }, async () => {
    const site = await website({ "/robots.txt": "User-agent: *\nDisallow: /b" });
    const { stderr } = await runBehindProxy(["--", "curl", "-s", `${site.origin}/{a,b1,b2}`]);
    expect(stderr).toMatch(/3 requests.*answered 1\..*\n.*other reasons: robots-disallowed \(2\)\.\n$/);
  });

  it(
    "gets Scrapy's defaults every page under Crawl-delay: 10",
    { tags: ["scrapy", "faketime"] },
    async () => {
      const speed = 6;
      // Scrapy sends eight at once, so the last of them waits 80 seconds.
      const paths = times(9, (n) => `/${n}`);
      const links = paths.map((path) => `<a href="${path}">link</a>`).join("");
      const site = await website({
        "/robots.txt": delay(10),
        "/": `<html>${links}`,
        ...Object.fromEntries(paths.map((path) => [path, "<title>Page</title>"])),
      });
      const spider = ["runspider", `${ROOT}examples/proxy/spider.py`, "-a", `start=${site.origin}/`];
      // Both the proxy's clock and Scrapy's run fast, so each meets its own time limits.
      const { stdout, stderr } = await runBehindProxy(["--", "scrapy", ...spider], fastClock(speed));
      expect(stdout.match(/^http/gm)).toHaveLength(10);
      expect(stderr).toMatch(/10 requests came through the proxy, and sites answered 10\. None was .*\n$/);
      expect(site.requests.at(-1).time - site.requests[1].time).toBeGreaterThan(90_000 / speed);
    },
  );
});
