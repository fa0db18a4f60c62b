// @module-tag site
// @module-tag chromium
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { memoizeAsync } from "../../app/_site/memoize-async.ts";
import { routeRequest } from "../../app/_site/routing.ts";
import { DIRECTORY_PATH } from "../support/bots.ts";
import { ROOT } from "../support/processes.ts";
import { rawRequest, requestText, serve } from "../support/servers.ts";
import { openBrowser, startSite, unlistedScripts } from "../support/site.ts";
import { startNginx } from "../support/web-servers.ts";

const BEHIND_TLS = {
  host: "bot.test",
  "x-forwarded-host": "bot.test",
  "x-forwarded-proto": "https",
  "x-forwarded-port": "443",
};

let site, browser;
beforeAll(async () => {
  [site, browser] = await Promise.all([startSite(), openBrowser()]);
});

describe.each([
  ["directly", {}],
  ["behind a TLS proxy", BEHIND_TLS],
  ["behind two proxies", { ...BEHIND_TLS, "x-forwarded-proto": "https, http" }],
])("%s", (_, forwarded) => {
  const get = (path, accepted = "") =>
    rawRequest(site.origin + path, { headers: { ...forwarded, "accept-language": accepted } });

  it.each([
    ["/nope", "en"],
    ["/bot.html", "en"],
    ["/keys.json", "en"],
    ["/a/b/c.d", "en"],
    ["/not-found", "en"],
    ["/%ff.txt", "en"],
    ["/%", "en"],
    ["/%ff/verify", "en"],
    ["/zh-Hant/%E4%B8", "zh-Hant"],
    ["/faq", "en"],
    ["/faq/verify", "en"],
    ["/a/en/verify", "en"],
    ["/fr/%76erify", "en"],
    ["/en/nothing", "en"],
    ["/zh-CN/nothing.html", "zh-Hans"],
    ["/.well-known/inspect", "en"],
    ["/a/en/my-site", "en"],
    ["/a/b/api/my-site/status", "en"],
    ["/en/my-site/a/b", "en"],
    ["/.well-known/security.txt", "en"],
    ["/api/verify.md", "en"],
    ["/api/nothing", "en"],
    ["/api/my-site/nothing", "en"],
    ["/en/my-site/shop.example/more", "en"],
    ["/en/my-site/%3Cb%3E", "en"],
    ["/_next/verify", "en"],
  ])("%s gets the 404 page in %s, whole and under its policy", async (path, language) => {
    const { status, headers, body } = await get(path);
    expect(status).toBe(404);
    expect(String(body)).toMatch(new RegExp(`<html lang="${language}"[^]*<article><h1>`));
    expect(unlistedScripts(headers, body)).toEqual([]);
    expect(headers["cache-control"]).toContain("no-store");
  });

  it.each([
    ["/", "", "/en/verify"],
    ["/verify?from=a+log&x=%E4%B8%AD", "zh-CN,zh;q=0.9", "/zh-Hans/verify?from=a+log&x=%E4%B8%AD"],
    ["/", "zh-TW", "/zh-Hant/verify"],
    ["/", "zh-Hans-HK", "/zh-Hans/verify"],
    ["/", "fr, en;q=0.2, zh-hk;q=0.8", "/zh-Hant/verify"],
    ["/", "zh;q=0, de, *, ??", "/en/verify"],
    ["/my-site/Shop.Example", "zh", "/zh-Hans/my-site/shop.example"],
    ["/verify.md", "zh", "/zh-Hans/verify.md"],
    ["/inspect", "", "/en/inspect"],
    ["/guide/crawlers", "zh-MO", "/zh-Hant/guide/crawlers"],
    ["/zh-Hant?a=1", "en", "/zh-Hant/verify?a=1"],
    ["/zh", "en", "/zh-Hans/verify"],
    ["/zh/verify", "en", "/zh-Hans/verify"],
    ["/zh-CN/verify?a=1&a=2", "", "/zh-Hans/verify?a=1&a=2"],
    ["/zh-hans/verify", "", "/zh-Hans/verify"],
    ["/zh_TW/robots", "", "/zh-Hant/robots"],
    ["/zh-TW/verify.md", "", "/zh-Hant/verify.md"],
    ["/en-US/doctor", "zh", "/en/doctor"],
    ["/EN/Verify", "zh", "/en/verify"],
    ["/fr", "", "/en/verify"],
    ["/fr-CA/guide/crawlers", "zh", "/zh-Hans/guide/crawlers"],
    ["/fr/verify.md", "", "/en/verify.md"],
  ])("%s with Accept-Language %j goes to %s", async (path, accepted, location) => {
    const { status, headers } = await get(path, accepted);
    expect([status, headers.location]).toEqual([307, location]);
    expect(headers["cache-control"]).toContain("private");
  });

  it("serves public files, and drops a final slash", async () => {
    expect((await get("/icon.svg")).status).toBe(200);
    expect((await get("/en/verify/?a=1")).headers.location).toBe("/en/verify?a=1");
  });
});

it("shows the 404 page without JavaScript, with a link that leads on", async () => {
  const page = await browser.newPage({ javaScriptEnabled: false, locale: "zh-TW" });
  await page.goto(`${site.origin}/bot.html`);
  await page.click("article a");
  expect(page.url()).toBe(`${site.origin}/zh-Hant/verify`);
});

describe("forms, behind an nginx that replaces Host", { tags: ["nginx"] }, () => {
  let front;
  beforeAll(async () => {
    front = await startNginx(
      ({ port }) => `server { listen 127.0.0.1:${port}; location / { proxy_pass ${site.origin}; } }`,
    );
  });

  it.each([true, false])("work with JavaScript %s", async (javaScriptEnabled) => {
    const page = await browser.newPage({ javaScriptEnabled });
    await page.goto(`${front.origin}/inspect`);
    await page.click('button[name="example"]');
    expect(await page.textContent(".headline")).toContain("This is an example");
  });

  it("are refused from another site's page", async () => {
    const target = `${front.origin}/en/inspect`;
    const [form] = /<form[^]*<\/form>/.exec(await (await fetch(target)).text());
    const elsewhere = await serve((_, response) =>
      response
        .setHeader("content-type", "text/html")
        .end(form.replace(/action="[^"]*"/, `action="${target}"`)),
    );
    const page = await browser.newPage();
    await page.goto(elsewhere.origin);
    const [response] = await Promise.all([
      page.waitForResponse(target),
      page.click('button[name="example"]'),
    ]);
    expect(response.status()).toBe(403);
  });
});

function destination(path, languages) {
  const request = new Request(`https://bot.test${path}`, { headers: { "accept-language": "en" } });
  const routing = routeRequest(request, { languages, basePath: "" });
  return routing.location ?? `/${routing.language}/${routing.page}`;
}

it("redirects /zh on a site that has only English", () => {
  expect(destination("/zh", ["en"])).toBe("/en/verify");
});

it("knows every route that has a language", () => {
  const files = readdirSync(`${ROOT}app/[language]`, { recursive: true });
  const paths = files
    .filter((file) => file.endsWith("route.ts"))
    .map((file) => dirname(file).replace("/[[...site]]", ""));
  expect(paths).toContain("verify.md");
  for (const path of paths.map((each) => each.replace("[[...site]]", "shop.example")))
    expect(destination(`/${path}`, ["en"])).toBe(`/en/${path}`);
});

it.each([
  ["/pt", "/pt-BR/verify"],
  ["/PT-pt", "/pt-PT/verify"],
  ["/sr-RS", "/sr-Cyrl/verify"],
  ["/sr-ME", "/sr-Latn/verify"],
  ["/iw", "/he/verify"],
  ["/zh-TW", "/zh-Hans/verify"],
  ["/", "/de/verify"],
  ["/en/verify", "/de/verify"],
])("among other languages, sends %s to %s", (path, expected) => {
  const languages = ["de", "pt-PT", "pt-BR", "sr-Latn", "sr-Cyrl", "he", "zh-Hans"];
  expect(destination(path, languages)).toBe(expected);
});

it("serves all that needs no key while the key file is damaged, and recovers with it", async () => {
  const url = "https://shop.test/";
  const signed = await (await site.load()).sign({ url });
  const body = requestText({ method: "GET", url: "/", headers: { host: "shop.test", ...signed } });
  const inspect = async () => (await fetch(`${site.origin}/api/inspect`, { method: "POST", body })).json();
  const status = async (path) => (await fetch(site.origin + path)).status;
  const sound = readFileSync(site.keyFile);

  writeFileSync(site.keyFile, "{");
  expect([await status(DIRECTORY_PATH), await status("/api/health")]).toEqual([503, 503]);
  for (const path of ["guide/signatures", "guide/crawlers", "verify", "verify.md", "inspect", "robots"])
    expect(await status(`/en/${path}`), path).toBe(200);
  expect(await inspect()).toMatchObject({ answer: "cannot-tell", reason: "directory-unreachable" });
  const page = await browser.newPage();
  await page.goto(`${site.origin}/en/doctor`);
  await page.click("form button");
  expect(await page.textContent(".report")).toContain("503");

  writeFileSync(site.keyFile, sound);
  expect([await status(DIRECTORY_PATH), await status("/en/guide/signatures")]).toEqual([200, 200]);
  expect(await inspect()).toMatchObject({ answer: "ours" });
});

it("keeps a success, and never a failure", async () => {
  let calls = 0;
  const get = memoizeAsync(async () => {
    calls += 1;
    if (calls === 1) throw new Error("not yet");
    return calls;
  });
  await expect(get()).rejects.toThrow("not yet");
  expect(await Promise.all([get(), get()])).toEqual([2, 2]);
  expect(await get()).toBe(2);
});
