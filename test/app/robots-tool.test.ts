// @module-tag site
// @module-tag chromium
import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { beforeAll, describe, expect, it } from "vitest";
import { WORDS } from "../../lib/locales/words.ts";
import { respondWith, website } from "../support/crawl.ts";
import {
  BASELINE_BEHAVIOUR,
  probeBehaviour,
  startRealisticApache,
  startRealisticCaddy,
  startRealisticNginx,
} from "../support/realistic-servers.ts";
import { botseal, eventually } from "../support/processes.ts";
import { rawRequest } from "../support/servers.ts";
import { copySnippet, LANGUAGES, openBrowser, snippetOn, startSite } from "../support/site.ts";

const FILE = "# Our shop\nUser-agent: *\nDisallow: /cart\nAllow: /drafts/open\n";

let site, browser;
beforeAll(async () => {
  [site, browser] = await Promise.all([
    startSite({}, { env: { BOTSEAL_ALLOW_PRIVATE: "1" } }),
    openBrowser(),
  ]);
});

async function open({ language = "en", on = site, ...options } = {}) {
  const context = await browser.newContext({
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const page = await context.newPage();
  await page.goto(`${on.origin}/${language}/robots`);
  return page;
}

async function submit(page, expected) {
  await page.click("#tester form button");
  await eventually(async () => expect(await page.textContent("#tester .report")).toMatch(expected));
}

async function chooseFoldersAndDelay(page) {
  await page.check('[value="block-paths"]');
  await page.fill('[name="blocked"]', "drafts/\n/会员/");
  await page.check('[value="slow-down"]');
  await page.fill('[name="seconds"]', "45");
}

describe.each([true, false])("with JavaScript %s", (javaScriptEnabled) => {
  it("marks the deciding line, and warns of mistakes", async () => {
    const page = await open({ javaScriptEnabled });
    await page.fill(
      '[name="robots"]',
      "User-agent: *\nDisallow: /mcp\n\nUser-agent: TestBot/2.1\nDisallow: /<b>admin",
    );
    await page.fill('[name="paths"]', "/mcp\n\nhttps://shop.test/<b>admin/users");
    await submit(page, /1 allowed, 1 blocked[^]*has a version[^]*no longer apply/);
    expect(await page.locator("mark").allTextContents()).toEqual(["   5  Disallow: /<b>admin\n"]);
  });

  it("gives the whole file with its change marked, and keeps what was typed", async () => {
    const page = await open({ javaScriptEnabled });
    await page.fill('[name="robots"]', FILE);
    await chooseFoldersAndDelay(page);
    await submit(page, "your new robots.txt");
    const marked = (await page.locator('[data-snippet="robots.txt"] mark').allTextContents()).join("");
    expect(marked).toContain(
      "\nUser-agent: TestBot\nDisallow: /drafts/\nDisallow: /会员/\nDisallow: /cart\nCrawl-delay: 45\n",
    );
    expect(await snippetOn(page, "robots.txt")).toBe(FILE + marked);
    expect(await page.inputValue('[name="blocked"]')).toBe("drafts/\n/会员/");

    await page.check('[value="block-all"]');
    await submit(page, /User-agent: TestBot\nDisallow: \/\n/);
  });

  it("refuses a kind of bot, and gives the owner's file back when the choice is given up", async () => {
    const page = await open({ javaScriptEnabled });
    const own = `${FILE}\nUser-agent: GPTBot\nAllow: /\n`;
    expect(await page.isVisible('[value="ai-training"]')).toBe(false);
    await page.fill('[name="robots"]', own);
    await page.check('[name="many"]');
    for (const hidden of ['[name="token"]', '[name="choice"]', '[name="also"]'])
      expect(await page.locator(hidden).first().isVisible(), hidden).toBe(false);
    await page.check('[value="ai-training"]');
    await page.fill('[name="names"]', "ahrefsbot");
    await page.fill('[name="except"]', "CCBot");
    await submit(page, "your new robots.txt");
    const file = await snippetOn(page, "robots.txt");
    const command = "rules --block ai-training,ahrefsbot --except CCBot --for";
    expect(file).toBe((await botseal(`${command} robots --robots -`, { input: own })).stdout);
    expect(await snippetOn(page, "nginx")).toBe((await botseal(`${command} nginx`)).stdout);

    await page.fill('[name="robots"]', file);
    await page.check('[value="take-back"]');
    await submit(page, "without the earlier choice");
    expect(await snippetOn(page, "robots.txt")).toBe(own);
  });

  it("goes on from the new file with one button, and tries another change with the other", async () => {
    const page = await open({ javaScriptEnabled });
    await page.fill('[name="site"]', (await website({ "/robots.txt": FILE })).origin);
    await page.check('[value="block-all"]');
    for (const [token, button, refused] of [
      ["GPTBot", "Show the result", "GPTBot"],
      ["ClaudeBot", "Add this change to the new file", "ClaudeBot, GPTBot"],
      ["CCBot", "Show the result", "CCBot, GPTBot"],
      ["AhrefsBot", "Add this change to the new file", "AhrefsBot, CCBot, GPTBot"],
    ]) {
      await page.fill('[name="token"]', token);
      await page.getByRole("button", { name: button }).click();
      await eventually(async () =>
        expect(await snippetOn(page, "robots.txt")).toContain(`rules: ${refused}\n`),
      );
    }
    expect(await page.inputValue('[name="robots"]')).toMatch(/^# Our shop\n[^]*rules: CCBot, GPTBot\n/);
  });

  it("shows only the fields that apply", async () => {
    const page = await open({ javaScriptEnabled });
    const shown = () =>
      Promise.all(["robots", "blocked", "seconds"].map((name) => page.isVisible(`[name="${name}"]`)));
    expect(await shown()).toEqual([true, false, false]);
    await chooseFoldersAndDelay(page);
    expect(await shown()).toEqual([true, true, true]);
    await page.check('[name="none"]');
    await page.check('[value="block-all"]');
    expect(await shown()).toEqual([false, false, false]);
    await page.check('[name="many"]');
    await page.check('[value="limit"]');
    expect(await shown()).toEqual([false, true, true]);
  });
});

it("fetches from no loopback site", async () => {
  const page = await open({ on: await startSite() });
  const shop = await website({}, { tls: true });
  await page.fill('[name="site"]', shop.origin);
  await submit(page, "We could not fetch");
  expect(shop.connections).toBe(0);
});

it("copies exactly a site's file, with its own line ends", async () => {
  const shop = await website({ "/robots.txt": "User-agent: *\r\nCrawl-delay: 10" });
  const page = await open();
  await page.fill('[name="site"]', shop.origin);
  await page.check('[value="block-all"]');
  await submit(page, "your new robots.txt");
  const { stdout } = await botseal("rules --block TestBot --for robots --robots -", {
    input: "User-agent: *\r\nCrawl-delay: 10",
  });
  expect([await copySnippet(page, "robots.txt"), /[^\r]\n/.test(stdout)]).toEqual([stdout, false]);
  await page.reload();
  expect(await copySnippet(page, "robots.txt")).toBe(stdout);
});

it("offers a file that is not UTF-8 as a download, with its bytes", async () => {
  const own = Buffer.from("# café\nUser-agent: *\nDisallow: /cart\n", "latin1");
  const page = await open();
  await page.fill('[name="site"]', (await website({ "/robots.txt": respondWith(200, {}, own) })).origin);
  await page.check('[value="block-all"]');
  await submit(page, "# café");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a[download]")]);
  const saved = readFileSync(await download.path());
  expect([download.suggestedFilename(), saved.subarray(0, own.length)]).toEqual(["robots.txt", own]);
});

it.each([true, false])(
  "shows a long file from its first line on a phone, with JavaScript %s",
  async (javaScriptEnabled) => {
    const page = await open({ javaScriptEnabled, viewport: { width: 390, height: 800 } });
    await page.fill(
      '[name="robots"]',
      FILE + Array.from({ length: 96 }, (_, at) => `Disallow: /${at}\n`).join(""),
    );
    await page.check('[value="block-all"]');
    await submit(page, /whole file, from line 1 to line 105[^]*from line 101/);
    expect(await page.locator('[data-snippet="robots.txt"] pre').evaluate((pre) => pre.scrollTop)).toBe(0);
  },
);

describe("the server rules, copied and put where the page says", { tags: ["nginx"] }, () => {
  const agent = "Mozilla/5.0 (compatible; Bytespider; spider-feedback@bytedance.com)";
  const statusOf = async ({ origin }, path) =>
    (await rawRequest(origin + path, { headers: { "user-agent": agent } })).status;
  let page;
  beforeAll(async () => {
    page = await open();
    await page.check('[name="none"]');
    await page.fill('[name="token"]', "Bytespider");
    await chooseFoldersAndDelay(page);
    await page.fill('[name="blocked"]', "drafts/\nstatic/");
    await submit(page, "your new robots.txt");
  });

  it.each([
    ["nginx", (server) => startRealisticNginx({ server })],
    ["Apache, with mod_rewrite", (virtualHost) => startRealisticApache({ virtualHost })],
    [
      "Caddy, in the site block",
      (rules) => startRealisticCaddy({ application: `${rules}reverse_proxy 127.0.0.1:8080` }),
    ],
  ])("block those paths in %s, and nothing else", { tags: ["apache", "caddy"] }, async (name, start) => {
    const server = await start(await copySnippet(page, name));
    const paths = ["/drafts/a", "/static/a.txt", "/a", "/robots.txt"];
    expect(await Promise.all(paths.map((path) => statusOf(server, path)))).toEqual([403, 403, 200, 200]);
    expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR);
  });

  it("slow the bot down in nginx, also where the owner has a limit", async () => {
    const server = await startRealisticNginx({
      http: await copySnippet(page, "nginx, to slow it down"),
      server: `${await copySnippet(page, "nginx")}
        limit_req zone=site burst=1000 nodelay;
        ${await copySnippet(page, "nginx, beside your own limit_req")}`,
    });
    expect([await statusOf(server, "/a"), await statusOf(server, "/a")]).toEqual([200, 503]);
    expect(await probeBehaviour(server)).toEqual(BASELINE_BEHAVIOUR);
  });
});

async function expectUsable(page) {
  await page.locator(".report details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
}

it.each(LANGUAGES)("in %s, a new file and its rules fit a phone and pass axe", async (language) => {
  const page = await open({ language, viewport: { width: 320, height: 700 } });
  await page.fill('[name="robots"]', `${FILE}User-agent: TestBot\nAllow: /drafts/a`);
  await chooseFoldersAndDelay(page);
  await submit(page, WORDS[language].builder.headline);
  await expectUsable(page);

  await page.check('[name="many"]');
  await page.check('[value="ai-training"]');
  await submit(page, "Bytespider");
  await expectUsable(page);
});
