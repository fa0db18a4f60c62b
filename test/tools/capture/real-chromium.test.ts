// @module-tag chromium
import { beforeAll, describe, expect, it } from "vitest";
import { pasteJudge, serveHttp2 } from "../../support/pastes.ts";
import { freePort, serve } from "../../support/servers.ts";
import { CLIPBOARD, openBrowser } from "../../support/site.ts";

const { bot, judge } = await pasteJudge();
const BODY = '{"a": "it\'s 100% \\"so\\" & $1^!",\n"b": 2}';
const origins = {};
let page, devtools;

// Opens Chromium's own developer tools on a page.
beforeAll(async () => {
  origins["HTTP/2"] = await serveHttp2((_, response) => response.end("ok"));
  origins["HTTP/1.1"] = (await serve()).origin;
  const port = await freePort();
  const host = `127.0.0.1:${port}`;
  const browser = await openBrowser([
    `--remote-debugging-port=${port}`,
    `--remote-allow-origins=http://${host}`,
  ]);
  const viewport = { width: 1800, height: 2000 };
  const context = await browser.newContext({ ...CLIPBOARD, ignoreHTTPSErrors: true, viewport });
  page = await context.newPage();
  const { targetInfo } = await (await context.newCDPSession(page)).send("Target.getTargetInfo");
  devtools = await context.newPage();
  await devtools.goto(
    `http://${host}/devtools/devtools_app.html?panel=network&ws=${host}/devtools/page/${targetInfo.targetId}`,
  );
  await devtools.getByText(/recording network activity/i).waitFor();
}, 120_000);

/** Sends a signed request from the page, and opens it in the Network panel. */
async function send(origin, body) {
  const name = crypto.randomUUID();
  const url = `${origin}/a[0]%20b/${name}?f[0]=1&c=!`;
  const init = { method: "POST", body, headers: await bot.sign({ method: "POST", url, body }) };
  await page.goto(origin);
  await page.evaluate((request) => fetch(...request).then((answer) => answer.text()), [url, init]);
  await devtools.locator(".name-column", { hasText: name }).click();
  await devtools.getByText(/^sec-fetch-mode:?$/i).waitFor();
  return url;
}

// The menu offers only this platform's commands, so this calls the function behind it.
const copyAsCurl = (url, platform) =>
  devtools.evaluate(`(async () => {
    const { NetworkLogView } = await import("./panels/network/network.js");
    const { NetworkLog } = await import("./models/logs/logs.js");
    const request = NetworkLog.NetworkLog.instance().requests().find((each) => each.url() === "${url}");
    return NetworkLogView.NetworkLogView.generateCurlCommand(request, "${platform}");
  })()`);

/** Drags the mouse from this label to the end of the last header, and copies. */
async function copyFrom(label) {
  const start = await devtools.getByText(label).first().boundingBox();
  const end = await devtools.locator(".header-value").last().boundingBox();
  await devtools.evaluate(() => getSelection().removeAllRanges());
  await devtools.mouse.move(start.x + 1, start.y + 5);
  await devtools.mouse.down();
  await devtools.mouse.move(end.x + end.width - 1, end.y + end.height - 3, { steps: 3 });
  await devtools.mouse.up();
  await devtools.keyboard.press("ControlOrMeta+c");
  return devtools.evaluate(() => navigator.clipboard.readText());
}

describe.each(["HTTP/2", "HTTP/1.1"])("a request over %s", (version) => {
  let url;
  beforeAll(async () => void (url = await send(origins[version], BODY)), 60_000);

  it.each(["unix", "win"])("verifies from Copy as cURL for %s, with its body", async (platform) => {
    const text = await copyAsCurl(url, platform);
    const { requests, skipped } = await judge(text);
    expect([requests, skipped], text).toMatchObject([[{ method: "POST", url, reason: null }], []]);
    expect(requests[0].warnings).not.toContain("digest-unchecked");
  });

  it("verifies from the panel of headers, selected and copied", async () => {
    for (const label of [/^Request URL/, ...(version === "HTTP/2" ? [/^:authority/] : [])]) {
      const text = await copyFrom(label);
      expect(text).toMatch(label);
      expect((await judge(text)).requests, text).toMatchObject([{ method: "POST", url, reason: null }]);
    }
  });
});

it.each(["unix", "win"])(
  "does not blame a body for the letters that a copy for %s loses",
  async (platform) => {
    const text = await copyAsCurl(await send(origins["HTTP/2"], "café 茶"), platform);
    expect((await judge(text)).requests, text).toMatchObject([{ reason: null }]);
  },
);
