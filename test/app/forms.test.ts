// @module-tag site
// @module-tag chromium
// What the tools keep from one step to the next, and what they do when too much is asked of them.
import { beforeAll, describe, expect, it } from "vitest";
import { DIRECTORY_PATH, makeBot } from "../support/bots.ts";
import { eventually } from "../support/processes.ts";
import { requestText, serve } from "../support/servers.ts";
import { openBrowser, snippetOn, startSite } from "../support/site.ts";

const FILE = "\n# Our shop\nUser-agent: *\nDisallow: /cart\n";
const logLine = (agent, path = "/") =>
  `10.0.0.1 - - [${new Date().toISOString()}] "GET ${path} HTTP/1.1" 200 1 "-" "${agent}"`;

let site, browser;
beforeAll(async () => {
  [site, browser] = await Promise.all([
    startSite({ network: { ipRanges: ["192.0.2.0/24"] } }, { env: { BOTSEAL_ALLOW_PRIVATE: "1" } }),
    openBrowser(),
  ]);
});

async function signedBy(bot, userAgent) {
  const signed = Object.fromEntries(new Headers(await bot.sign({ url: "https://shop.test/page" })));
  const headers = { host: "shop.test", ...signed, ...(userAgent && { "user-agent": userAgent }) };
  return requestText({ method: "GET", url: "/page", headers }).replaceAll("\r", "");
}

/** All that the reader sees of the tool: its fields, and its answer. */
const shownOn = (page) =>
  page.locator(".tool").evaluate((tool) => ({
    answer: tool.querySelector(".report")?.textContent,
    fields: Object.fromEntries(
      [...tool.querySelectorAll("textarea, input:not([type=hidden])")].map((field) => [
        field.id,
        /checkbox|radio/.test(field.type) ? field.checked : field.value,
      ]),
    ),
  }));

const expectShown = (page, shown) => eventually(async () => expect(await shownOn(page)).toEqual(shown));

async function open(path, javaScriptEnabled, on = site) {
  const page = await browser.newPage({ javaScriptEnabled });
  await page.goto(on.origin + path);
  return page;
}

async function fill(page, fields) {
  for (const [name, value] of Object.entries(fields))
    await page.fill(`.tool [name="${name}"]:visible`, value);
}

async function press(page, button, expected) {
  await page.getByRole("button", { name: button }).first().click();
  await eventually(async () => expect(await page.innerText(".tool")).toMatch(expected));
}

async function switchTo(page, name, language) {
  await page.getByRole("button", { name }).click();
  await page.waitForURL(new RegExp(`/${language}/`));
}

async function leaveAndComeBack(page) {
  await page.click(".brand");
  await page.waitForURL(/verify/);
  await page.goBack();
}

/** Neither Back nor a reload changes what the reader sees. */
async function expectLasting(page) {
  const shown = await shownOn(page);
  for (const step of [leaveAndComeBack, () => page.reload(), leaveAndComeBack]) {
    await step(page);
    await expectShown(page, shown);
  }
}

describe.each([true, false])("with JavaScript %s", (javaScriptEnabled) => {
  async function act(page, ...action) {
    await press(page, ...action);
    await expectLasting(page);
  }

  it("the inspector keeps each answer, and the fields beside each request in another language", async () => {
    const page = await open("/en/inspect", javaScriptEnabled);
    await fill(page, { request: "\n一\nhello", host: "shop.test" });
    await act(page, "Check", "We found no request");
    const request = [logLine("TestBot/2.1", "/a"), logLine("TestBot/2.1", "/b")].join("\n");
    await fill(page, { request });
    await act(page, "Check", "The paste holds 2 requests");
    const addresses = page.locator(".item").getByLabel("Client address");
    await addresses.first().fill("192.0.2.7");
    await act(page, "Check again", /Genuine[^]*cannot tell/);

    await fill(page, { at: "soon" });
    await act(page, "Check again", "cannot read that arrival time");
    await fill(page, { at: "" });
    await act(page, "Check", /Genuine[^]*cannot tell/);

    await addresses.last().fill("203.0.113.9");
    const { fields } = await shownOn(page);
    await switchTo(page, "简体中文", "zh-Hans");
    expect((await shownOn(page)).fields).toEqual(fields);
    expect(
      await page.locator(".item .answer").evaluateAll((all) => all.map((each) => each.className)),
    ).toEqual(["answer good", "answer bad"]);
    await expectLasting(page);
  });

  it("the doctor keeps each answer", async () => {
    const page = await open("/en/doctor", javaScriptEnabled);
    await act(page, "Check", "sound for a trial");
    await fill(page, { origin: "not a host" });
    await act(page, "Check", "not a site's address");
    await switchTo(page, "繁體中文", "zh-Hant");
    expect(await page.inputValue('[name="origin"]')).toBe("not a host");
    await expectLasting(page);
  });

  it("the robots.txt tool keeps each answer and each choice", async () => {
    const page = await open("/en/robots", javaScriptEnabled);
    await fill(page, { robots: FILE, token: "GPTBot" });
    await act(page, "Show the result", "   4  Disallow: /cart");
    await page.check('[value="block-paths"]');
    await page.check('[value="slow-down"]');
    await fill(page, { blocked: "/drafts/", seconds: "soon" });
    await act(page, "Show the result", /whole number|seconds/);
    await page.uncheck('[value="slow-down"]');
    await act(page, "Show the result", "your new robots.txt");
    await fill(page, { token: "CCBot" });
    await act(page, "Add this change to the new file", "User-agent: CCBot");
    const [{ fields }, file] = [await shownOn(page), await snippetOn(page, "robots.txt")];
    expect(file).toMatch(/^\n# Our shop[^]*User-agent: GPTBot/);
    await switchTo(page, "简体中文", "zh-Hans");
    expect([(await shownOn(page)).fields, await snippetOn(page, "robots.txt")]).toEqual([fields, file]);
    await expectLasting(page);
  });

  it("text that was never sent outlasts Back and a language switch, which does not send it", async () => {
    const page = await open("/en/robots", javaScriptEnabled);
    await fill(page, { robots: FILE, token: "" });
    await page.check('[value="block-all"]');
    const shown = await shownOn(page);
    await leaveAndComeBack(page);
    await expectShown(page, shown);
    // Without a script, only the browser could keep unsent text through a reload.
    if (javaScriptEnabled) await expectLasting(page);
    await switchTo(page, "繁體中文", "zh-Hant");
    await expectShown(page, shown);
    await expectLasting(page);
  });

  it("a summary links to each of its answers, and Back keeps the place", async () => {
    const page = await open("/en/inspect", javaScriptEnabled);
    const lines = Array.from({ length: 25 }, (_, index) => logLine("TestBot/2.1", `/${index + 1}`));
    await fill(page, { request: lines.join("\n") });
    await press(page, "Check", "The paste holds 25 requests");
    expect(await page.locator(".report > [role=status] a").count()).toBe(25);
    const top = async (selector) => Math.round((await page.locator(selector).boundingBox()).y);
    const summaryTop = await top(".report");
    await page.getByRole("link", { name: "22", exact: true }).click();
    expect(await page.textContent(".item:target")).toContain("/22");
    const itemTop = await top("#answer-22");
    expect(itemTop).toBeLessThan(200);

    await page.click("#answer-22 .next a");
    await page.waitForURL(/verify|guide/);
    await page.goBack();
    await eventually(async () => expect(await top("#answer-22")).toBe(itemTop));
    await page.goBack();
    await eventually(async () => expect(await top(".report")).toBe(summaryTop));
  });

  it("a next step opens the robots.txt tool on the bot that was inspected", async () => {
    const other = await startSite({ token: "OtherBot" });
    const page = await open("/en/robots", javaScriptEnabled);
    await fill(page, { robots: FILE });
    await page.check('[name="many"]');
    await page.goto(`${site.origin}/en/inspect`);
    await fill(page, { request: await signedBy(await other.load(), "Googlebot/2.1") });
    await press(page, "Check", "Write a robots.txt rule");
    const inspected = await shownOn(page);
    await press(page, "Write a robots.txt rule", "Show the result");
    expect(page.url()).toBe(`${site.origin}/en/robots`);
    expect(await page.inputValue('[name="token"]')).toBe("Googlebot");
    // The file that this tab held is still there.
    expect(await page.inputValue('[name="robots"]')).toBe(javaScriptEnabled ? FILE : "");
    expect(await page.locator(".report").count()).toBe(0);
    await expectLasting(page);
    await page.goBack();
    await expectShown(page, inspected);

    await press(page, "Write a robots.txt rule", "Show the result");
    await page.check('[name="none"]');
    await page.check('[value="block-all"]');
    await press(page, "Show the result", "rules: Googlebot\n");
    expect(await snippetOn(page, "robots.txt")).not.toContain("TestBot");
  });

  it("a next step opens the doctor on the directory that could not be read", async () => {
    const { origin } = await serve((_, response) => response.writeHead(500).end(), { tls: true });
    const page = await open("/en/inspect", javaScriptEnabled);
    await fill(page, { request: await signedBy(await makeBot({ origin, token: "OtherBot" })) });
    await press(page, "Check", "that bot's key directory");
    await page.getByRole("button", { name: "that bot's key directory" }).click();
    await page.waitForURL(`${site.origin}/en/doctor`);
    expect(await page.inputValue('[name="origin"]')).toBe(origin);
    await expectLasting(page);
    await press(page, "Check", "500");
  });

  it("a paste is measured in bytes, and comes back when it is too large", async () => {
    const page = await open("/en/inspect", javaScriptEnabled);
    const paste = async (request) => {
      // Laying out this much text would take a browser long.
      const hide = (field, value) => Object.assign(field, { value }).style.setProperty("display", "none");
      await page.locator('[name="request"]').evaluate(hide, request);
      await page.getByRole("button", { name: "Check" }).click();
    };
    const request = `User-Agent: a\n${"一一一一一一一一一一一一一一一一一一一一\n".repeat(4400)}`;
    await paste(request);
    expect(await page.textContent(".report .headline")).toContain("256 KiB");
    expect((await page.inputValue('[name="request"]')) === request).toBe(true);

    await paste("a".repeat(3_200_000));
    expect(await page.textContent("[role=alert]")).toContain("too much to send");
  });
});

it("keeps what is typed while an answer is on its way", async () => {
  const page = await open("/en/inspect", true);
  await page.route("**/inspect", async (route) => {
    await fill(page, { host: "later.test" });
    await route.continue();
  });
  await press(page, "example", "This is an example");
  expect(await page.inputValue('[name="host"]')).toBe("later.test");
  expect(await page.inputValue('[name="request"]')).toContain("Signature-Input");
});

it("shows no older answer in another language, and gives up answers before typed text", async () => {
  const page = await open("/en/doctor", true);
  await press(page, "Check", "sound for a trial");
  await switchTo(page, "简体中文", "zh-Hans");
  await fill(page, { origin: "not a host" });
  await page.keyboard.press("Enter");
  await page.waitForSelector(".answer.unsure");
  await page.goto(`${site.origin}/en/doctor`);
  await expectShown(page, { fields: { "doctor-origin": "not a host" } });

  await page.evaluate(() => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try {
        sessionStorage.setItem(`filler ${size}`, "a".repeat(size));
      } catch {
        // The next is smaller.
      }
    }
  });
  await fill(page, { origin: "a".repeat(200) });
  await expectLasting(page);
});

it("answers in a browser that refuses storage", async () => {
  const page = await browser.newPage();
  await page.addInitScript(() =>
    Object.defineProperty(window, "sessionStorage", {
      get() {
        throw new DOMException("Refused", "SecurityError");
      },
    }),
  );
  await page.goto(`${site.origin}/en/doctor`);
  await press(page, "Check", "sound for a trial");
});

const post = (path, fields, on = site) =>
  fetch(on.origin + path, { method: "POST", body: new URLSearchParams(fields) });

it("answers 12 of the largest robots.txt files at once, and the directory before them", async () => {
  let robots = "User-agent: *\n";
  for (let index = 0; robots.length < 495 * 1024; index++) robots += `Disallow: /a*${index}\n`;
  let answered = 0;
  const posts = Array.from({ length: 12 }, async () => {
    const response = await post("/en/robots", { robots, token: "GPTBot", choice: "block-all" });
    answered++;
    return [response.status, (await response.text()).includes("your new robots.txt")];
  });
  // By the first answer the others are at work, and the directory does not wait for them.
  await Promise.race(posts);
  for (let turn = 0; turn < 3; turn++) expect((await fetch(site.origin + DIRECTORY_PATH)).status).toBe(200);
  expect(answered).toBeLessThan(12);
  expect(await Promise.all(posts)).toEqual(Array(12).fill([200, true]));
});

it("asks a visitor to try again while 16 posts are at work, and loses nothing", async () => {
  const busy = await startSite({}, { env: { BOTSEAL_ALLOW_PRIVATE: "1" } });
  const pages = await Promise.all([true, false].map((enabled) => open("/en/robots", enabled, busy)));
  for (const page of pages) {
    await fill(page, { robots: FILE, token: "GPTBot" });
    await page.check('[value="block-all"]');
    await press(page, "Show the result", "your new robots.txt");
    await fill(page, { token: "CCBot" });
  }
  const inspect = () => fetch(`${busy.origin}/api/inspect`, { method: "POST", body: "User-Agent: a" });

  const waiting = [];
  const slow = await serve((_, response) => waiting.push(response));
  // The site fetches from one name only ten times a minute.
  const held = Array.from({ length: 16 }, (_, index) =>
    post("/en/robots", { site: `http://${index % 2 ? "localhost" : "127.0.0.1"}:${slow.port}` }, busy),
  );
  await eventually(() => expect(waiting).toHaveLength(16));
  const [refused, directory] = await Promise.all([
    inspect(),
    fetch(busy.origin + DIRECTORY_PATH),
    ...pages.map((page) => press(page, "Add this change to the new file", "Try again in a few seconds")),
  ]);
  expect([refused.status, refused.headers.get("retry-after"), directory.status]).toEqual([503, "5", 200]);
  expect((await refused.json()).error.code).toBe("busy");
  for (const page of pages) {
    const shown = await shownOn(page);
    expect(shown.fields["tester-robots"]).toContain("rules: GPTBot");
    await leaveAndComeBack(page);
    await expectShown(page, shown);
  }

  for (const response of waiting) response.end(FILE);
  await Promise.all(held);
  expect((await inspect()).status).toBe(200);
  for (const page of pages) await press(page, "Show the result", "rules: CCBot, GPTBot");
});

it.each([
  [{ "content-type": "multipart/form-data; boundary=a" }, 400],
  [{ "content-type": "text/plain" }, 400],
  [{ "sec-fetch-site": "same-site" }, 403],
  [{ origin: "https://elsewhere.test" }, 403],
])("refuses a post with %j, and repeats none of it", async (headers, status) => {
  const body = new URLSearchParams({ request: "Unheard" });
  const response = await fetch(`${site.origin}/en/inspect`, { method: "POST", headers, body });
  expect([response.status, (await response.text()).includes("Unheard")]).toEqual([status, false]);
});
