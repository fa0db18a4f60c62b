import { beforeAll, describe, expect, it } from "vitest";
import { agentCard } from "../../../lib/bot/file/card.ts";
import { parseBotFile } from "../../../lib/bot/file/parse.ts";
import { botFile } from "../../support/bots.ts";
import { requestProblemsAt, website } from "../../support/crawl.ts";
import { fleet, historyOf } from "../../support/fleet.ts";
import { describeDatabases, startPostgres } from "../../support/postgres.ts";
import { simulateFleet, times } from "../../support/simulated-fleet.ts";
import { troubleCodes } from "../../support/trouble-codes.ts";

const PAGE = "https://shop.test/";
const image = (referer = PAGE) => ({ "sec-fetch-dest": "image", ...(referer && { referer }) });
const delay = (seconds) => `User-agent: *\nCrawl-delay: ${seconds}\nDisallow: /private`;
const countBefore = (seconds, starts) => starts.filter((start) => start < seconds).length;

describe("a bot that renders, on a simulated clock", () => {
  const setUp = (settings) =>
    simulateFleet({ robots: delay(10), ...settings, fields: { renders: true, ...settings?.fields } });

  it("spaces pages by Crawl-delay, and loads their parts six at once from each origin", async () => {
    const { send, settle } = setUp();
    await settle([send(PAGE)], 0);
    const parts = (host) => times(13, () => send(`https://${host}/a.png`, { headers: image(), takes: 1 }));
    const [own, other] = [parts("shop.test"), parts("cdn.test")];
    const next = send(PAGE, { headers: { "sec-fetch-dest": "document", referer: PAGE } });
    expect(await settle(own)).toEqual([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2]);
    expect(await Promise.all(other)).toEqual(await Promise.all(own));
    expect(await next).toBe(10);
  });

  it("counts pages among the six, and does not let a stream of parts starve them", async () => {
    const { send, settle, sent } = setUp({ robots: delay(2) });
    await settle([send(PAGE)], 0);
    const parts = times(60, () => send(PAGE, { headers: image(), takes: 1.5 }));
    const [next] = await settle([send(PAGE, { takes: 1.5 }), ...parts]);
    expect(next).toBe(3);
    expect(sent.filter(({ time }) => time === 3)).toHaveLength(6);
  });

  it("does not spend the rate on parts, or on the robots.txt of their hosts", async () => {
    const { send, settle } = setUp({ robots: "", fields: { requestsPerSecond: 0.1 } });
    expect(await settle([send(PAGE)], 10)).toEqual([10]);
    const next = send(PAGE);
    const parts = times(3, (n) => send(`https://img${n}.shop.test/`, { headers: image() }));
    expect(await settle([...parts, next])).toEqual([10, 10, 10, 20]);
  });

  it.each([
    ["https:", { "sec-fetch-dest": "iframe" }, 0],
    ["https:", { "sec-fetch-dest": "empty" }, 0],
    ["https:", { "sec-fetch-dest": "Document" }, 10],
    ["https:", { referer: PAGE }, 10],
    ["http:", { referer: "http://shop.test/" }, 0],
    ["http:", { referer: "http://shop.test/", "upgrade-insecure-requests": "1" }, 10],
    ["http:", { referer: "http://shop.test/", "sec-fetch-dest": "document" }, 10],
    ["http:", {}, 10],
  ])("over %s, a request with %j leaves after %i s", async (protocol, headers, expected) => {
    const { send, settle } = setUp();
    await settle([send(`${protocol}//shop.test/`)], 0);
    expect(await settle([send(`${protocol}//shop.test/a`, { headers })])).toEqual([expected]);
  });

  it("gives a client that marks everything as a part only the pace of pages", async () => {
    const { send, settle } = setUp();
    await settle([send("https://news.test/"), send(`${PAGE}robots.txt`)], 1);
    expect(await settle(times(4, () => send(PAGE, { headers: image() })))).toEqual([1, 11, 21, 31]);
  });

  it.each([
    [200, 0],
    [304, 0],
    [302, 10],
    [403, 10],
  ])("after a page that answered %i, a part leaves after %i s", async (status, expected) => {
    const { send, settle } = setUp();
    await settle([send(PAGE, { status })], 0);
    expect(await settle([send(PAGE, { headers: image() })])).toEqual([expected]);
  });

  it("allows one page 200 parts over all hosts and workers, and paces the rest as pages", async () => {
    const { workers, settle } = setUp({ workers: 2 });
    await settle([workers[0](PAGE)], 0);
    const parts = times(204, (n) => workers[n % 2](`https://cdn${n % 2}.test/`, { headers: image() }));
    const starts = await settle(parts);
    // Each host's first page needs no delay.
    expect([countBefore(10, starts), countBefore(12, starts)]).toEqual([202, 204]);
  });

  it("allows parts for 30 seconds, also if they were waiting by then", async () => {
    const { send, settle } = setUp();
    await settle([send(PAGE)], 29);
    const parts = times(8, () => send(PAGE, { headers: image(), takes: 2 }));
    expect(await settle(parts)).toEqual([29, 29, 29, 29, 29, 29, 31, 43]);
    expect(await settle(times(2, () => send(PAGE, { headers: image() })))).toEqual([229, 239]);
  });

  it("finds the page of a style sheet's font, and of a part without a Referer", async () => {
    const { send, settle } = setUp();
    await settle([send(PAGE)], 0);
    await settle([send("https://styles.test/", { headers: image() })], 0);
    const fonts = times(2, () => send("https://fonts.test/", { headers: image("https://styles.test/") }));
    const unnamed = times(2, () => send("https://cdn.test/", { headers: image(null) }));
    expect(await settle([...fonts, ...unnamed])).toEqual([0, 0, 0, 0]);
  });

  it.each([1, 3])("gives a domain 200 parts in any 10 seconds from %i workers", async (count) => {
    const { workers, settle } = setUp({ workers: count, robots: delay(1000) });
    const hosts = times(3, (n) => `https://h${n}.shop.test/`);
    await settle(
      hosts.map((host) => workers[0](host)),
      1,
    );
    const starts = await settle(times(500, (n) => workers[n % count](hosts[n % 3], { headers: image() })));
    expect([11, 21, 31].map((seconds) => countBefore(seconds, starts))).toEqual([200, 400, 500]);
  });

  it("lets parts beyond a domain's bound take the turns of pages meanwhile", async () => {
    const { send, settle } = setUp({ robots: delay(4) });
    await settle([send(PAGE), send(PAGE)], 4);
    const starts = await settle(times(205, () => send(PAGE, { headers: image() })));
    expect(starts.slice(199)).toEqual([4, 8, 12, 14, 14, 14]);
  });

  it("holds parts to robots.txt, exclusions and a pause, which a part can begin", async () => {
    const { send, settle, rules } = setUp();
    rules.exclusions = ({ host }) => host === "angry.test" && { source: "operator", rule: host };
    await settle([send(PAGE)], 0);
    await settle([send(PAGE, { headers: image(), status: 429, answer: { "retry-after": "15" } })], 0);
    const parts = [PAGE, `${PAGE}private`, "https://angry.test/"].map((url) =>
      send(url, { headers: image() }),
    );
    expect(await settle([...parts, send(PAGE)])).toEqual([15, "robots-disallowed", "excluded", 15]);
  });

  it("holds parts to an owner's delay", async () => {
    const { send, settle, rules } = setUp({ robots: "" });
    rules.delaysFor = () => [{ host: "shop.test", scope: "domain", seconds: 3 }];
    await settle([send(PAGE)], 3);
    expect(await settle(times(3, () => send(PAGE, { headers: image() })))).toEqual([6, 9, 12]);
  });

  it("paces parts as pages without renders, and tells a browser so once", async () => {
    const codes = troubleCodes();
    const { send, settle } = setUp({ fields: { renders: false } });
    await settle([send(PAGE), send("http://news.test/", { headers: { referer: PAGE } })], 1);
    expect(codes).toEqual([]);
    expect(await settle(times(2, () => send(PAGE, { headers: image() })))).toEqual([10, 20]);
    expect(codes).toEqual(["renders-not-set"]);
  });
});

describeDatabases("crawlers that render, and share %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  });

  it("share a page's parts, the six slots and the domain's bound, and sign and record each part", async () => {
    let [open, most] = [0, 0];
    const held = [];
    // The first six are answered only once all are there, and a seventh has had time to come.
    function part(_, response) {
      most = Math.max(most, ++open);
      const answer = () => (open--, response.end());
      if (held.length === 6) return setTimeout(answer, 5);
      if (held.push(answer) === 6) setTimeout(() => held.forEach((each) => each()), 200);
    }
    const routes = { "/robots.txt": delay(600), "/part": part };
    const [site, sibling] = [await website(routes), await website(routes)];
    const shared = await fleet(postgres, { renders: true });
    const crawlers = [await shared.crawler(), await shared.crawler()];
    const get = async (n, url, headers) => (await crawlers[n % 2].bot.fetch(url, { headers })).text();
    await get(0, site.origin);
    await get(0, sibling.origin);

    await Promise.all(times(220, (n) => get(n, `${site.origin}/part`, image(site.origin))));
    const arrivals = site.requests.filter(({ url }) => url === "/part").map(({ time }) => time);
    expect(most).toBe(6);
    expect(Math.min(...arrivals.slice(200).map((time, n) => time - arrivals[n]))).toBeGreaterThan(9990);
    expect(await requestProblemsAt([site], crawlers[0].bot)).toEqual([]);
    expect(await historyOf(shared.open(), "127.0.0.1")).toHaveLength(224);
  });
});

it("states the limits on parts in the card, only for a bot that renders", () => {
  const members = (fields) => agentCard(parseBotFile(botFile(fields))).web_bot_auth;
  const rendering = members({ renders: true, requestsPerSecond: 2 });
  expect(rendering["rate-expectation"]).toMatch(
    /2 pages a second.* 200 parts .* 30 seconds.* 6 requests at once.* 200 parts in 10 seconds/,
  );
  expect(rendering["rate-control"]).toContain("Crawl-delay counts pages");
  expect(members({})).not.toHaveProperty("rate-expectation");
});
