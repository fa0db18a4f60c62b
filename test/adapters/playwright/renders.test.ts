// @module-tag chromium
import { beforeAll, expect, it } from "vitest";
import { newBotContext } from "../../../lib/playwright.ts";
import { botFolder, makeBot } from "../../support/bots.ts";
import { requestProblemsAt, website } from "../../support/crawl.ts";
import { serveDns } from "../../support/dns.ts";
import { intervalsBetween } from "../../support/fleet.ts";
import { launchProxy } from "../../support/proxies.ts";
import { times } from "../../support/simulated-fleet.ts";
import { openBrowser } from "../../support/site.ts";
import { troubleCodes } from "../../support/trouble-codes.ts";

const dns = await serveDns({ "A shop.test": ["127.0.0.1"] });
const network = { allowPrivate: true, dns: dns.address };
const DEFAULT_RATE = { requestsPerSecond: 5 };
let browser;
beforeAll(async () => (browser = await openBrowser()));

/** Three pages under a Crawl-delay of 2, each with 60 images of its own on three hosts. */
async function gallery(tls) {
  const sites = await Promise.all(
    times(3, () => website({ "/robots.txt": "User-agent: *\nCrawl-delay: 2" }, { tls })),
  );
  // Chromium sends Sec-Fetch-Dest to loopback names even over plain http, but not to shop.test.
  const names = tls ? ["shop.test", "localhost", "127.0.0.1"] : Array(3).fill("shop.test");
  for (const [n, site] of sites.entries()) {
    site.host = `${names[n]}:${site.port}`;
    site.origin = `${tls ? "https" : "http"}://${site.host}`;
  }
  const picture = (_, response) =>
    response
      .writeHead(200, { "content-type": "image/svg+xml" })
      .end('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>');
  for (const page of [0, 1, 2]) {
    const images = times(60, (n) => {
      sites[n % 3].routes[`/${page}-${n}.svg`] = picture;
      return `<img src="${sites[n % 3].origin}/${page}-${n}.svg">`;
    });
    sites[0].routes[`/page${page}`] =
      `<link rel="icon" href="data:,"><a href="/next">next</a>${images.join("")}`;
  }
  return sites;
}

async function throughContext() {
  const bot = await makeBot({ renders: true, ...DEFAULT_RATE }, network);
  return { bot, context: await newBotContext(browser, bot) };
}

async function throughProxy() {
  const home = await botFolder({ renders: true, database: "bot.db", ...DEFAULT_RATE });
  const { url } = await launchProxy(home, ["--allow-private", "--dns", dns.address]);
  const proxy = { server: url, bypass: "<-loopback>" };
  return { bot: await home.load(), context: await browser.newContext({ proxy, ignoreHTTPSErrors: true }) };
}

it.each([
  ["newBotContext", "https", throughContext],
  ["newBotContext", "http", throughContext],
  ["the proxy", "https", throughProxy],
])(
  "loads three pages at once through %s over %s, and still delays pages",
  { tags: ["build"] },
  async (_, scheme, open) => {
    const [sites, { bot, context }] = [await gallery(scheme === "https"), await open()];
    const pages = await Promise.all(times(3, () => context.newPage()));
    // Paced as pages, the 60 parts on each host would take two minutes.
    await Promise.all(pages.map((page, n) => page.goto(`${sites[0].origin}/page${n}`, { timeout: 60_000 })));
    for (const page of pages)
      expect(
        await page.evaluate(() => [...document.images].filter((image) => image.naturalWidth).length),
      ).toBe(60);
    await Promise.all([pages[0].waitForURL("**/next"), pages[0].click("a")]);
    await context.close();

    const arrivals = sites[0].requests
      .filter(({ url }) => /^\/(page|next)/.test(url))
      .map(({ time }) => time);
    expect(intervalsBetween(arrivals).map((gap) => gap > 1990)).toEqual([true, true, true]);
    // Plain http is signed only on loopback.
    if (scheme === "https") expect(await requestProblemsAt(sites, bot)).toEqual([]);
  },
);

it.each(["https", "http"])("tells a browser once that renders is not set, over %s", async (scheme) => {
  const codes = troubleCodes();
  const site = await website({ "/": '<img src="/a"><img src="/b">' }, { tls: scheme === "https" });
  const context = await newBotContext(browser, await makeBot({}, network));
  await (await context.newPage()).goto(`${scheme}://shop.test:${site.port}/`);
  await context.close();
  expect(codes).toEqual(["renders-not-set"]);
});
