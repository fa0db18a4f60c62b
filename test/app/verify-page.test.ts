// @module-tag site
// @module-tag chromium
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import * as limits from "../../lib/bot/client/limits.ts";
import { makeBot } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { website } from "../support/crawl.ts";
import { ROOT, run } from "../support/processes.ts";
import { findPython } from "../support/programs.mjs";
import { filesUnder } from "../support/project.ts";
import { requestText, serve } from "../support/servers.ts";
import { FULL_BOT, LANGUAGES, openBrowser, snippetOn, startSite } from "../support/site.ts";

const sites = {};
let browser, shop;
beforeAll(async () => {
  [sites.plain, sites.full, browser, shop] = await Promise.all([
    startSite(),
    startSite(FULL_BOT),
    openBrowser(),
    serve(),
  ]);
});

async function open(site, language = "en", options = { javaScriptEnabled: false }) {
  const page = await browser.newPage(options);
  await page.goto(`${site.origin}/${language}/verify`);
  return page;
}

/** Sends a signed request, and gives it as the server received it. */
async function received(bot, form) {
  const url = `${shop.origin}/a+b/%2Fc?q=1`;
  await fetch(url, { headers: await bot.sign({ url, form }) });
  return shop.requests.at(-1);
}

const anchorsOn = (page) => page.locator("h2").evaluateAll((headings) => headings.map(({ id }) => id));

describe.each(["plain", "full"])("the page of the %s bot", (name) => {
  it.each(LANGUAGES)(
    "shows, in %s and without JavaScript, what a server really receives",
    async (language) => {
      const page = await open(sites[name], language);
      const { headers } = await received(await sites[name].load());
      expect(await snippetOn(page, "user-agent")).toBe(`User-Agent: ${headers["user-agent"]}`);
      expect(headers["user-agent"]).toMatch(new RegExp(await snippetOn(page, "regex")));

      const lines = (await snippetOn(page, "headers")).split("\n").map((line) => line.split(/: (.*)/));
      expect(lines.map(([field]) => field)).toEqual(["Signature-Agent", "Signature-Input", "Signature"]);
      for (const [field, shown] of lines) {
        const pattern = shown.replace(/[.()]/g, "\\$&").replace(/<\w+>/g, "[\\w+/=-]+");
        expect(headers[field.toLowerCase()]).toMatch(new RegExp(`^${pattern}$`));
      }
      expect(await page.locator("article").innerText()).not.toMatch(/undefined|\{\{/);
      expect((await page.locator("article p").allInnerTexts()).join()).not.toContain("**");
    },
  );

  it("has the same anchors and snippets in every language, and a contents list of them", async () => {
    const outlines = [];
    for (const language of LANGUAGES) {
      const page = await open(sites[name], language);
      const anchors = await anchorsOn(page);
      const hashes = (selector) =>
        page.locator(selector).evaluateAll((links) => links.map(({ hash }) => hash.slice(1)));
      expect(await hashes(".contents a")).toEqual(anchors);
      expect(anchors).toEqual(expect.arrayContaining(await hashes('article a[href^="#"]')));
      outlines.push([
        anchors,
        await page.locator("pre").allTextContents(),
        await page.locator("section p").count(),
      ]);
    }
    expect(outlines).toEqual(LANGUAGES.map(() => outlines[0]));
  });

  describe.each([
    ["node-verifier", "verify.mjs", () => process.execPath],
    ["python-verifier", "verify.py", findPython],
  ])("its %s, run as printed", { tags: ["python"] }, (snippet, file, interpreter) => {
    let judge, bot;
    beforeAll(async () => {
      const path = join(scratchFolder(), file);
      writeFileSync(path, await snippetOn(await open(sites[name]), snippet));
      const program = interpreter();
      bot = await sites[name].load();
      judge = async (request, host = shop.host) => {
        const { status, stdout } = await run(program, [path, host], { input: requestText(request) });
        return `${status} ${stdout.trim()}`;
      };
    });

    it.each(["string", "dictionary"])("passes a real request in the %s form", async (form) => {
      expect(await judge(await received(bot, form))).toBe("0 verified");
    });

    it.each([
      [-365 * 86400, "expired"],
      [3600, "not valid yet"],
    ])("refuses one signed %i seconds from now", async (offset, reason) => {
      const shifted = await sites[name].load({ clock: () => Date.now() + offset * 1000 });
      expect(await judge(await received(shifted))).toBe(`1 refused: ${reason}`);
    });

    it("refuses one that was altered", async () => {
      const request = await received(bot);
      const edited = (from, to) => {
        const input = request.headers["signature-input"].replace(from, to);
        return judge({ ...request, headers: { ...request.headers, "signature-input": input } });
      };
      expect(await edited('nonce="', 'nonce="A')).toBe("1 refused: signature does not match");
      expect(await edited("web-bot-auth", "other")).toBe("1 refused: wrong tag");
      expect(await edited('"@authority" ', "")).toBe("1 refused: covers too little");
      expect(await judge({ ...request, url: "/admin" })).toMatch(
        name === "plain" ? /does not match/ : /verified/,
      );
    });

    it("refuses one meant for another host, even with the Host header changed", async () => {
      const request = await received(bot);
      expect(await judge(request, "other.test")).toBe("1 refused: another host");
      const moved = { ...request, headers: { ...request.headers, host: "other.test" } };
      expect(await judge(moved, "other.test")).toBe("1 refused: signature does not match");
    });

    it("refuses another bot, and a stranger's key under this bot's name", async () => {
      const { signature, origin } = bot.identity;
      expect(await judge(await received(await makeBot({ signature })))).toBe("1 refused: another agent");
      expect(await judge(await received(await makeBot({ signature, origin })))).toBe(
        "1 refused: unknown key",
      );
    });
  });
});

it("has a Node verifier that takes an Express request, and notices a body that was removed", async () => {
  const path = join(scratchFolder(), "verify.mjs");
  writeFileSync(path, await snippetOn(await open(sites.plain), "node-verifier"));
  const { verify } = await import(path);
  const signed = await (
    await sites.plain.load()
  ).sign({ method: "POST", url: "https://shop.test/shop/a", body: "hello" });
  const request = {
    method: "POST",
    url: "/a",
    originalUrl: "/shop/a",
    headers: { host: "shop.test", ...signed },
  };
  await expect(verify(request, "shop.test", { body: "hello" })).resolves.toHaveLength(43);
  await expect(verify(request, "shop.test", { body: "" })).rejects.toThrow("does not match");
});

it("gives a snippet that stops training, and lets the bot's other uses go on", async () => {
  const site = await startSite({ uses: ["search", "ai-train"] });
  for (const language of LANGUAGES) {
    const page = await open(site, language);
    const text = await page.locator("article").innerText();
    for (const signal of ["Content-Signal", "Content-Usage"]) expect(text).toContain(signal);
    const robots = `${await snippetOn(page, "refuse-training")}\nUser-agent: *\nDisallow: /cart`;
    const { origin } = await website({ "/robots.txt": robots });
    const fetchFor = async (uses) => (await makeBot({ uses }, { allowPrivate: true })).fetch(origin);
    expect((await fetchFor(["search", "ai-train"])).contentSignal).toEqual({ "ai-train": false });
    await expect(fetchFor(["ai-train"])).rejects.toMatchObject({ code: "robots-disallowed" });
    if (language === "en") expect(text).toContain("still fetches your pages for search,");
    await page.close();
  }
});

it("shows what applies to a bot, and leaves out what does not", async () => {
  const [plain, full] = await Promise.all(
    [sites.plain, sites.full].map(async (site) => (await open(site)).locator("main").innerText()),
  );
  for (const text of [
    "OldFetcher",
    "Desktop kit",
    "fussy.test",
    "192.0.2.0/24",
    "crawl.other.test",
    "Before such a request leaves",
    "90 seconds",
    "0.5 requests a second",
    "Content-Signal: ai-input=no, search=no",
  ]) {
    expect(full).toContain(text);
    expect(plain).not.toContain(text);
  }
  expect(plain).toMatch(/10000 requests a second[^]*429\/503[^]*at least 2 seconds[^]*up to 1 hour/);
  expect(plain).toContain("do not keep it out");
  expect(plain + full).not.toContain("To refuse AI training");
  expect(plain).toContain("with that method and that path");
  expect(full).toContain("does not cover the method");
  expect(full).toContain(FULL_BOT.about.en);
  expect(full).toContain(FULL_BOT.operator);
  expect(plain + full).not.toContain("ExampleBot");
});

it.each(LANGUAGES)("says how to block the bot on a phone's first screen, in %s", async (language) => {
  const page = await open(sites.plain, language, { viewport: { width: 375, height: 667 } });
  const { y, height } = await page.locator('[data-snippet="block-all"]').boundingBox();
  expect(y + height).toBeLessThan(667);
});

it("copies a snippet, and offers no button without JavaScript", async () => {
  const page = await open(sites.plain, "en", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.locator('[data-snippet="block-all"] button').click();
  await page.getByText("Copied").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    "User-agent: TestBot\nDisallow: /\n",
  );
  expect(await (await open(sites.plain)).locator("button:visible").count()).toBe(0);
});

it("selects a snippet when the browser refuses the clipboard", async () => {
  const page = await open(sites.plain, "en", { permissions: [] });
  const session = await page.context().newCDPSession(page);
  const { targetInfo } = await session.send("Target.getTargetInfo");
  await session.send("Browser.setPermission", {
    permission: { name: "clipboard-write" },
    setting: "denied",
    browserContextId: targetInfo.browserContextId,
  });
  await page.locator('[data-snippet="block-all"] button').click();
  await page.getByText("Selected").waitFor();
  expect(await page.evaluate(() => String(getSelection()))).toBe("User-agent: TestBot\nDisallow: /");
});

it.each([390, 1280])("switches language at the section scrolled to, at %i px", async (width) => {
  const page = await open(sites.plain, "en", { viewport: { width, height: 700 } });
  await page.click('.contents a[href="#allow"]');
  for (const [language, section] of [
    ["zh-Hans", "robots"],
    ["en", "proof"],
  ]) {
    await page.locator(`#${section}`).evaluate((heading) => {
      heading.scrollIntoView();
      scrollBy(0, 120);
    });
    const { x, y } = await page.locator(`.languages a[lang=${language}]`).boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await page.waitForURL(`${sites.plain.origin}/${language}/verify#${section}`);
  }
});

it("shows its whole menu on a phone", async () => {
  const page = await open(sites.plain, "en", { viewport: { width: 390, height: 700 } });
  const ends = await page
    .locator(".menu a")
    .evaluateAll((all) => all.map((a) => a.getBoundingClientRect().right));
  expect(ends).toHaveLength(7);
  expect(Math.max(...ends)).toBeLessThan(390);
});

describe("a bot with a long name, a contact page, and a description in Simplified Chinese alone", () => {
  let site;
  beforeAll(async () => {
    site = await startSite({
      token: "Acme_Research_Web_Crawler",
      contact: "https://acme.test/contact",
      purpose: "search",
      about: { "zh-Hans": "它读取公开网页，让用户能够搜索到这些内容。" },
    });
  });

  it.each(LANGUAGES)("keeps the block rule on a phone's first screen, in %s", async (language) => {
    const page = await open(site, language, { viewport: { width: 375, height: 667 } });
    const { y, height } = await page.locator('[data-snippet="block-all"]').boundingBox();
    expect(y + height).toBeLessThan(667);
  });

  it("gives each reader the nearest text that they can read", async () => {
    const opening = async (language) =>
      (await (await open(site, language)).locator("article > p").allInnerTexts()).join();
    expect(await opening("en")).toMatch(/公开网页.*shown in Simplified Chinese.*used for: search/);
    expect(await opening("zh-Hant")).toMatch(/公开网页.*改以簡體中文顯示。$/);
    expect(await opening("zh-Hans")).toMatch(/这些内容。$/);
  });

  it("says when an exclusion starts and what a prefix covers, in words that fit a URL", async () => {
    const section = await (await open(site)).textContent("section:has(#exclusion)");
    expect(section).toMatch(/open https:\/\/acme.test\/contact[^]*starts as soon as[^]*An excluded prefix/);
  });
});

describe("a bot that renders and keeps a record, whose operator's texts end in a stop", () => {
  let site;
  beforeAll(async () => {
    site = await startSite({
      operator: "Acme Inc.",
      purpose: "search, etc.",
      surfaces: [{ name: "Kit by Acme Ltd.", selfHosted: true }],
      renders: true,
      database: "bot.db",
    });
  });

  it.each(LANGUAGES)("ends each sentence once, in %s", async (language) => {
    const text = (await (await open(site, language)).locator("article :is(p, li)").allTextContents()).join(
      "\n",
    );
    expect(text.match(/(Inc|etc|Ltd)\./g).length).toBeGreaterThan(3);
    expect(text).not.toMatch(/\.[.。]|\*\*/);
  });

  it.each(LANGUAGES)(
    "gives the limits on a page's parts, in %s, as no other bot's page does",
    async (language) => {
      const conduct = async (site) => (await open(site, language)).textContent("section:has(#conduct)");
      const text = await conduct(site);
      const { PARTS_AT_ONCE, PARTS_PER_PAGE, PAGE_PARTS_SECONDS, PARTS_PER_DOMAIN, DOMAIN_PARTS_SECONDS } =
        limits;
      expect(text.match(/\d+/g).map(Number)).toEqual(
        expect.arrayContaining([
          PARTS_AT_ONCE,
          PARTS_PER_PAGE,
          PAGE_PARTS_SECONDS,
          PARTS_PER_DOMAIN,
          DOMAIN_PARTS_SECONDS,
        ]),
      );
      expect(text).toMatch(/Sec-Fetch-Dest[^]*Referer/);
      expect(await conduct(sites.plain)).not.toContain("Sec-Fetch-Dest");
    },
  );

  it("says what each way to be excluded covers, and how long it lasts", async () => {
    expect(await (await open(site)).textContent("section:has(#exclusion)")).toMatch(
      /lasts until the site's owner lifts it[^]*A file covers only the host[^]*no end date[^]*When we exclude a domain, that covers its subdomains/,
    );
  });
});

it.each(["zh-Hans", "zh-Hant"])(
  "has one term for a proxy and one name for the inspector, in %s",
  (language) => {
    const folders = [`content/${language}`, `lib/locales/${language}`];
    const texts = folders
      .flatMap((folder) => filesUnder(ROOT + folder))
      .map((file) => readFileSync(file, "utf8"));
    expect(texts.join().match(/代理(程式| URL|信息)|(签名|簽章|AI )代理|验证工具|驗證工具/g)).toBe(null);
  },
);
