// @module-tag site
// @module-tag chromium
import { readFileSync } from "node:fs";
import { AxeBuilder } from "@axe-core/playwright";
import { beforeAll, describe, expect, it } from "vitest";
import { createVisitorFetchLimit } from "../../lib/site/services/tools.ts";
import { createMemoryRateLimit } from "../../lib/base/rate-limit.ts";
import { createIdentifier, createVerifier } from "../../lib/index.ts";
import { makeBot, testClock } from "../support/bots.ts";
import { rotateAt } from "../support/key-history.ts";
import { botseal, eventually, launchServer } from "../support/processes.ts";
import { freePort, requestText, serve } from "../support/servers.ts";
import { LANGUAGES, openBrowser, snippetOn, startSite } from "../support/site.ts";

let site, browser, shop, bot;
beforeAll(async () => {
  [site, browser, shop] = await Promise.all([startSite(), openBrowser(), serve()]);
  bot = await site.load();
});

async function received(signer = bot) {
  await fetch(`${shop.origin}/page`, { headers: await signer.sign({ url: `${shop.origin}/page` }) });
  return requestText(shop.requests.at(-1));
}

const api = async (body, query = "", { origin } = site) =>
  (await fetch(`${origin}/api/inspect${query}`, { method: "POST", body })).json();

describe.each([true, false])("with JavaScript %s", (javaScriptEnabled) => {
  async function open(path) {
    const page = await browser.newPage({ javaScriptEnabled });
    await page.goto(site.origin + path);
    const answer = async (fields, expected, button = "form button >> nth=0") => {
      for (const [name, value] of Object.entries(fields)) await page.fill(`[name="${name}"]`, value);
      await page.click(button);
      await eventually(async () => expect(await page.textContent(".headline")).toMatch(expected));
    };
    return { page, answer };
  }

  it("the inspector judges a real request, again and again, and shows a paste only as text", async () => {
    const { page, answer } = await open("/en/inspect");
    const request = await received();
    await answer({ request }, `Signed by us, TestBot, for ${shop.host} at 20`);
    expect(await page.textContent(".report")).toMatch(/The signature was valid from[^]*"@path": \/page/);
    await answer({ at: "2040-01-01 00:00" }, "Does not match. The signature had expired");
    await answer(
      { at: "", request: request.replace("/page", "/<img/src=x>") },
      "Does not match. The signature does not fit",
    );
    expect(await page.textContent(".report pre")).toContain("/<img/src=x>");
    expect(await page.locator("main img").count()).toBe(0);
    await answer(
      { request: request.replace(/^.*\r\n/, "") },
      "We cannot tell. The signature covers the method and the path",
    );
    expect(await page.locator('.answer [name="path"]').count()).toBe(1);
    await answer({ method: "GET", path: "/page" }, "Signed by us", ".answer button");
    expect(await page.inputValue('form [name="path"]')).toBe("/page");
    expect(site.server.stdout + site.server.stderr).not.toContain("nonce");
  });

  it("each of several requests has its own answer, and asks for what it lacks", async () => {
    const { page, answer } = await open("/en/inspect");
    const whole = await received();
    const request = [whole, whole.replace(/^.*\r\n/, ""), whole.replace("/page", "/other")].join("\n\n");
    await answer({ request }, "The paste holds 3 requests");
    const headlines = async () =>
      (await page.locator(".item .headline").allTextContents()).map((text) => text.slice(0, 9));
    expect(await headlines()).toEqual(["Signed by", "We cannot", "Does not "]);
    await page.locator(".item").getByLabel("Method").fill("GET");
    await page.locator(".item").getByLabel("Path").fill("/page");
    await page.keyboard.press("Enter");
    await eventually(async () => expect(await headlines()).toEqual(["Signed by", "Signed by", "Does not "]));
    expect(await page.locator(".item").getByLabel("Path").inputValue()).toBe("/page");
    expect(await page.locator(".item details[open]").count()).toBe(0);
    await page.locator(".next a").first().click();
    await page.waitForURL(`${site.origin}/en/verify#block`);
  });

  it("what was typed outlasts a mistake, the example, a language switch, and Back", async () => {
    const { page, answer } = await open("/en/inspect");
    const typed = { request: "一\nhello", host: "shop.test" };
    const expectKept = () =>
      eventually(async () => {
        for (const name in typed) expect(await page.inputValue(`[name="${name}"]`)).toBe(typed[name]);
      });
    await answer(typed, "We found no request");
    await expectKept();
    await answer({}, "This is an example", 'button[name="example"]');
    await expectKept();
    await page.click(".languages >> text=简体中文");
    await page.waitForURL(/zh-Hans\/inspect/);
    await expectKept();
    expect(await page.textContent(".headline")).toContain("没有");

    await page.goto(`${site.origin}/zh-Hant/inspect?again`);
    if (javaScriptEnabled) await expectKept();
    typed.request = "never sent";
    for (const name in typed) await page.fill(`[name="${name}"]`, typed[name]);
    await page.click(".menu a >> nth=0");
    await page.waitForURL(/verify/);
    await page.goBack();
    await expectKept();
  });

  it("on a phone, the answer is what the reader sees next", async () => {
    const { page, answer } = await open("/en/inspect");
    await page.setViewportSize({ width: 375, height: 667 });
    await answer({ request: await received() }, "Signed by us");
    // The browser may move the page again as it lays out the next frames.
    await page.screenshot();
    const { y } = await page.locator(".headline").boundingBox();
    expect(y).toBeGreaterThanOrEqual(0);
    expect(y).toBeLessThan(200);
  });

  it("the example is labelled, and is not signed with the real key", async () => {
    const { page, answer } = await open("/zh-Hant/inspect");
    await answer({}, "這是範例", 'button[name="example"]');
    const example = await page.inputValue('[name="request"]');
    expect(example).not.toContain((await bot.keys())[0].id);
    expect(await api(example)).toMatchObject({ answer: "example", outcome: "verified" });
  });

  it("the doctor checks our own directory, and no other loopback address", async () => {
    const { page, answer } = await open("/en/doctor");
    await answer({}, "sound for a trial");
    expect(await page.textContent(".report")).toMatch(
      /not https[^]*signature is valid[^]*is in the directory[^]*Key directory URL/,
    );
    const other = await serve(undefined, { tls: true });
    await answer({ origin: "not a host" }, "not a site's address");
    await answer({ origin: other.origin }, "was not checked");
    expect(await page.textContent(".report")).toContain("Only the default port is allowed.");
    expect(other.connections).toBe(0);
  });
});

describe("a form", () => {
  it("keeps its fields and its answer through a reload and a failed send, in that tab alone", async () => {
    const context = await browser.newContext();
    const page = await context.newPage();
    await page.goto(`${site.origin}/zh-Hans/inspect`);
    await page.fill('[name="request"]', "User-Agent: Unheard/1");
    await page.click("form button >> nth=0");
    await page.waitForSelector(".headline");
    await page.reload();
    expect(await page.textContent(".headline")).toContain("无法判断");

    for (const fail of [
      (route) => route.abort(),
      (route) => route.fulfill({ status: 502, body: "Bad Gateway" }),
    ]) {
      await page.route("**/inspect", fail);
      await page.click("form button >> nth=0");
      expect(await page.textContent(".tool [role=alert]")).toContain("提交没有成功");
      await page.unrouteAll();
      await page.click("form button >> nth=0");
      await page.waitForSelector(".report");
      expect(await page.inputValue('[name="request"]')).toBe("User-Agent: Unheard/1");
    }

    const other = await context.newPage();
    await other.goto(page.url());
    expect(await other.inputValue('[name="request"]')).toBe("");
    expect(await context.storageState()).toEqual({ cookies: [], origins: [] });
    expect(site.server.stdout + site.server.stderr).not.toContain("Unheard");
  });
});

describe("the language switch", () => {
  it("stays at its section", async () => {
    const page = await browser.newPage();
    await page.goto(`${site.origin}/en/verify#logs`);
    await page.click('.languages a[lang="zh-Hant"]');
    await page.waitForURL(`${site.origin}/zh-Hant/verify#logs`);
  });

  it("stays at its section without JavaScript, where it is made of links until there is one", async () => {
    const page = await browser.newPage({ javaScriptEnabled: false });
    await page.goto(`${site.origin}/en/verify`);
    expect(
      await page
        .locator(".languages :is(a, button):visible")
        .evaluateAll((all) => all.map(({ tagName }) => tagName)),
    ).toEqual(["A", "A", "A"]);
    await page.click('.contents a[href="#logs"]');
    for (const [name, language] of [
      ["繁體中文", "zh-Hant"],
      ["English", "en"],
    ]) {
      await page.getByRole("button", { name }).click();
      await page.waitForURL(({ pathname, hash }) => pathname + hash === `/${language}/verify#logs`);
      expect(await page.getAttribute("html", "lang")).toBe(language);
    }
  });
});

it.each(LANGUAGES)("shows every kind of answer in %s on a phone, and axe finds nothing", async (language) => {
  const whole = await received();
  const line = `192.0.2.1 - - [15/Jan/2027:08:00:00 +0000] "GET /${"a".repeat(200)} HTTP/1.1" 200 1 "-" "TestBot/2"`;
  const request = [line, "?", whole, whole.replace(/^.*\r\n/, ""), whole.replace("/page", "/other")].join(
    "\n\n",
  );
  const page = await (await browser.newContext({ viewport: { width: 320, height: 700 } })).newPage();
  await page.goto(`${site.origin}/${language}/inspect`);
  await page.fill('[name="request"]', request);
  await page.click("form button >> nth=0");
  await page.waitForSelector(".item");
  await page.$$eval(".report details", (folds) => folds.forEach((fold) => (fold.open = true)));
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
});

describe("the inspector's API", () => {
  it("spends no nonce", async () => {
    const request = await received();
    for (const verdict of [await api(request), await api(request)]) {
      expect(verdict).toMatchObject({ answer: "ours", outcome: "verified", replayChecked: false });
    }
  });

  it("adds results for several requests, and only then", async () => {
    const request = await received();
    const one = await api(request);
    expect(one).not.toHaveProperty("results");
    expect(await api(`${request}\n\n${request.replace("/page", "/other")}`)).toMatchObject({
      answer: "ours",
      results: [
        { answer: "ours", headline: one.headline, path: "/page" },
        { answer: "mismatch", path: "/other" },
      ],
    });
  });

  it("tells a stranger's key under our name from an agent that it cannot ask", async () => {
    expect((await api(await received(await makeBot({ origin: site.origin })))).headline).toContain(
      "never ours",
    );
    expect(await api(await received(await makeBot({ origin: shop.origin })))).toMatchObject({
      answer: "cannot-tell",
      reason: "directory-refused",
    });
  });

  it("knows when a retired key was in use, and never owns a revoked one", async () => {
    const own = await startSite();
    const [{ id }] = JSON.parse(readFileSync(own.keyFile, "utf8")).keys;
    const signedOn = async (date) => received(await own.load({ clock: () => Date.parse(date) }));
    const [early, inUse, late] = [
      await signedOn("2020-01-01"),
      await signedOn("2024-01-01"),
      await signedOn("2025-01-01"),
    ];
    await rotateAt(own.keyFile, "2024-06-01", { auto: true });
    expect(await api(inUse, "", own)).toMatchObject({
      answer: "ours",
      notes: expect.arrayContaining([expect.stringContaining("until 2024-06-03")]),
    });
    for (const request of [early, late])
      expect(await api(request, "", own)).toMatchObject({ answer: "mismatch", reason: "key-not-usable" });
    await botseal(["keys", "revoke", id], own);
    expect(await api(inUse, "", own)).toMatchObject({
      answer: "mismatch",
      agent: null,
      headline: expect.stringContaining("revoked"),
    });
  });

  it.each([
    ["hello", "", "unreadable"],
    ["a: b", "?at=soon", "bad-time"],
    ["a".repeat(300_000), "", "too-large"],
    ["{\n".repeat(10_001), "", "too-large"],
    ["User-Agent: a\n".repeat(501), "", "too-many-requests"],
  ])("refuses bad input (%#)", async (body, query, code) =>
    expect((await api(body, query)).error.code).toBe(code),
  );
});

it("limits visitors' fetches for each site and in all", async () => {
  const clock = testClock();
  const admit = createVisitorFetchLimit(createMemoryRateLimit(clock));
  const admitted = async (hostOf) =>
    (await Promise.all(Array.from({ length: 200 }, (_, n) => admit(new URL(`https://${hostOf(n)}`))))).filter(
      Boolean,
    ).length;
  expect(await admitted((n) => `${n}.victim.test`)).toBe(10);
  expect(await admitted((n) => `site${n}.test`)).toBe(110);
  clock.now += 60;
  expect(await admitted(() => "victim.test")).toBe(10);
});

it("has a guide whose example verifies, and whose server runs as printed", async () => {
  const page = await browser.newPage();
  await page.goto(`${site.origin}/en/guide/signatures`);
  expect((await api(await snippetOn(page, "request"))).trace.base).toBe(await snippetOn(page, "base"));
  const port = await freePort();
  const server = await launchServer(
    port,
    process.execPath,
    ["--input-type=module", "-e", await snippetOn(page, "observer")],
    { env: { PORT: port } },
  );
  await fetch(`http://127.0.0.1:${port}`);
  await eventually(() => expect(JSON.parse(server.stdout).reason).toBe("unsigned"));
});

describe("identification", () => {
  it("is part of the inspector when an address is given, or is in a pasted log line", async () => {
    const own = await startSite({ network: { ipRanges: ["192.0.2.0/24"] } });
    const line = (ip) => `${ip} - - [${new Date().toISOString()}] "GET / HTTP/1.1" 200 1 "-" "TestBot/2.1"`;
    expect((await api(line("192.0.2.7"), "", own)).headline).toBe(
      "Genuine: this is TestBot, as its address shows.",
    );
    expect((await api(line("203.0.113.9"), "", own)).headline).toContain("An impostor");
    const signed = await api(await received(await own.load()), "?ip=203.0.113.9", own);
    expect(signed).toMatchObject({
      answer: "ours",
      identification: { claimed: "TestBot", conclusion: "genuine", basis: "signature" },
    });
  });

  it("takes our own card as a registry's entry", async () => {
    const own = await startSite({ network: { ipRanges: ["192.0.2.0/24"] } });
    const identifier = createIdentifier({
      registries: [{ name: "mine", text: `${own.origin}/agent.json` }],
      allowPrivate: true,
    });
    const verdict = await createVerifier({ hosts: "any", allowPrivate: true }).verify({
      url: "https://a.test/",
      method: "GET",
      headers: await (await own.load()).sign({ url: "https://a.test/" }),
    });
    const visit = { ip: "192.0.2.7", userAgent: "TestBot/9" };
    expect(await identifier.identify(visit)).toMatchObject({ conclusion: "genuine", basis: "network" });
    expect(await identifier.identify({ ...visit, verdict })).toMatchObject({
      claimed: "TestBot",
      evidence: [{ result: "pass", source: "mine" }, { result: "pass" }, { result: "not-offered" }],
    });
  });
});
