// @module-tag site
// @module-tag chromium
// Each block of the verify page, taken with its button, and used as the page says beside rules that were there before.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { decideRobots, parseRobots } from "../../lib/protocol/robots/decide.ts";
import { DIRECTORY_PATH } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import {
  BASELINE_BEHAVIOUR,
  probeBehaviour,
  startRealisticApache,
  startRealisticCaddy,
  startRealisticNginx,
} from "../support/realistic-servers.ts";
import { botseal, eventually, run } from "../support/processes.ts";
import { findPython } from "../support/programs.mjs";
import { fromFetchHandler, rawRequest, requestText, serve } from "../support/servers.ts";
import { CLIPBOARD, copySnippet, LANGUAGES, openBrowser, startSite } from "../support/site.ts";

let site, bot, browser, page;
beforeAll(async () => {
  [site, browser] = await Promise.all([
    startSite({ registeredWith: ["Cloudflare", "akamai"] }),
    openBrowser(),
  ]);
  bot = await site.load();
  page = await browser.newPage(CLIPBOARD);
  await page.goto(`${site.origin}/en/verify`);
});

describe("robots.txt", () => {
  const STAR_RULES = "Disallow: /cart/\n";
  const OWN_FILE = `User-agent: *\n${STAR_RULES}\nUser-agent: Googlebot\nDisallow: /private/\n`;

  function answers(file, token) {
    const robots = parseRobots(new TextEncoder().encode(file), { token });
    const blocked = ["/", "/cart/", "/private/"].filter(
      (path) => !decideRobots(robots, new URL(path, "https://shop.test")).allowed,
    );
    return [...blocked, robots.crawlDelay?.seconds].join(" ").trim();
  }

  it.each([
    ["block-all", "", "/ /cart/ /private/"],
    ["robots-block-all", "", "/ /cart/ /private/"],
    ["block-folder", STAR_RULES, "/cart/ /private/"],
    ["slow-down", STAR_RULES, "/cart/ 10"],
  ])(
    "%s, at the top of a file, changes this bot's answers and no other's",
    async (name, repeated, expected) => {
      const file = (await copySnippet(page, name)) + repeated + OWN_FILE;
      expect(answers(file, "TestBot")).toBe(expected);
      for (const other of ["Googlebot", "Another"])
        expect(answers(file, other)).toBe(answers(OWN_FILE, other));
    },
  );

  it("allow-only is a whole file", async () => {
    const file = await copySnippet(page, "allow-only");
    expect([answers(file, "TestBot"), answers(file, "Googlebot")]).toEqual(["", "/ /cart/ /private/"]);
  });

  it.each([
    ["a group shared with a welcome bot", "User-agent: Googlebot\n", "Allow: /\n"],
    ["a group shared with a refused bot", "User-agent: GPTBot\n", "Disallow: /\n"],
    ["a group of its own", "", "Allow: /\n"],
  ])("the advice on an older line blocks only this bot, from %s", async (_, others, rules) => {
    const advice = await page.textContent("section:has(#block)");
    const [, line] =
      /has a (.+) line, delete that old line\. Delete the rest of its group too, unless that group names other bots/.exec(
        advice,
      );
    const above = "User-agent: *\nDisallow: /\n\n";
    const before = `${above}${line}\n${others}${rules}`;
    const after = (await copySnippet(page, "block-all")) + above + (others && others + rules);
    expect(answers(after, "TestBot")).toBe("/ /cart/ /private/");
    for (const other of ["Googlebot", "GPTBot", "Another"])
      expect(answers(after, other)).toBe(answers(before, other));
  });
});

it.each([
  ["nginx-log", (http) => startRealisticNginx({ http })],
  ["apache-log", (main) => startRealisticApache({ main })],
  ["caddy-log", (log) => startRealisticCaddy({ log })],
])(
  "%s gives a line that the inspector verifies, and leaves the server as it was",
  { tags: ["nginx", "apache", "caddy"] },
  async (name, start) => {
    const server = await start(await copySnippet(page, name));
    const url = `${server.origin}/wanted`;
    await rawRequest(url, { headers: await bot.sign({ url }) });
    const body = await eventually(
      () => /.*wanted.*/.exec(readFileSync(join(server.folder, "signed.log"), "utf8"))[0],
    );
    expect((await (await fetch(`${site.origin}/api/inspect`, { method: "POST", body })).json()).answer).toBe(
      "ours",
    );
    // Caddy's lines are for a site that had no log.
    const logged = name !== "caddy-log";
    expect(await probeBehaviour(server, logged ? {} : { log: false })).toEqual({
      ...BASELINE_BEHAVIOUR,
      logged,
    });
  },
);

it(
  "has a regular expression that grep takes, and a command that fetches the keys",
  { tags: ["curl"] },
  async () => {
    const input = `"${bot.userAgent}"\n"NotTestBot/2.1"\n`;
    expect((await run("grep", ["-cE", await copySnippet(page, "regex")], { input })).stdout).toBe("1\n");
    expect((await run("sh", ["-c", await copySnippet(page, "directory")])).json().keys).toHaveLength(1);
  },
);

describe("letting it in", () => {
  it("names only the vendors that the bot is registered with", async () => {
    expect(await copySnippet(page, "allow-cloudflare")).toBe(
      '(cf.client.bot and http.user_agent contains "TestBot/")',
    );
    const advice = await page.textContent("section:has(#allow)");
    expect(advice).toContain("Akamai");
    expect(advice).not.toMatch(/AWS|ranges that we publish/);
  });
});

describe.each([
  ["node-verifier", "verify.mjs", () => process.execPath],
  ["python-verifier", "verify.py", findPython],
])("%s", { tags: ["python"] }, (name, file, interpreter) => {
  const cwd = scratchFolder();
  const url = "https://shop.test/a";
  const judge = async (input, ...args) =>
    (await run(interpreter(), [file, ...args], { cwd, input })).stdout.trim();
  beforeAll(async () => writeFileSync(join(cwd, file), await copySnippet(page, name)));

  it("refuses a body that was changed or left out", async () => {
    const signed = await bot.sign({ method: "POST", url, body: "héllo\n\n" });
    const head = requestText({
      method: "POST",
      url: "/a",
      headers: { host: "shop.test", "content-length": 8, ...signed },
    });
    expect(await judge(`${head}héllo\n\n\n`, "shop.test")).toBe("verified");
    for (const body of ["hállo\n\n", ""])
      expect(await judge(head + body, "shop.test")).toBe("refused: digest does not match");
    for (const line of ["content-digest: sha-256=:AAAA:\r\n", ""]) {
      const altered = head.replace(/^content-digest:.*\r\n/m, line);
      expect(await judge(`${altered}héllo\n\n`, "shop.test")).toBe("refused: digest does not match");
    }

    const headers = JSON.stringify({ host: "shop.test", ...signed });
    const call = file.endsWith(".py")
      ? ["-c", `import verify; verify.verify("POST", "/a", ${headers}, "shop.test")`]
      : [
          "-e",
          `import("./verify.mjs").then((m) => m.verify({ method: "POST", url: "/a", headers: ${headers} }, "shop.test"))`,
        ];
    expect(await run(interpreter(), call, { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("the body is signed"),
    });
  });

  it("takes the output of botseal sign with its URL, and says so without", async () => {
    const { stdout } = await botseal(["sign", url], site);
    expect(await judge(stdout, url)).toBe("verified");
    expect(await judge(stdout, "shop.test")).toContain("give the whole URL");
  });

  it("takes a home page's URL however it is written", async () => {
    const { stdout } = await botseal(["sign", "https://shop.test"], site);
    for (const home of ["https://shop.test", "https://shop.test?a=/b", "HTTPS://Shop.test:443/#top"])
      expect(await judge(stdout, home), home).toBe("verified");
  });

  it.each([
    [
      "cut short",
      (response) => response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy()),
    ],
    ["not a key set", (response) => response.end("[]")],
    ["not text", (response) => response.end(Buffer.from([0x7b, 0x80, 0x81]))],
  ])("says that a directory which is %s is unavailable", async (_, answer) => {
    const directory = await serve((_, response) => answer(response));
    const source = readFileSync(join(cwd, file), "utf8");
    writeFileSync(
      join(cwd, `broken_${file}`),
      source.replace(site.origin + DIRECTORY_PATH, directory.origin + DIRECTORY_PATH),
    );
    const input = requestText({ method: "GET", url: "/a", headers: await bot.sign({ url }) });
    expect(await run(interpreter(), [`broken_${file}`, url], { cwd, input })).toMatchObject({
      stdout: "refused: directory unavailable\n",
      stderr: "",
    });
  });

  it("takes a time in ISO 8601 or Unix seconds, and names one that it cannot read", async () => {
    const { stdout } = await botseal(["sign", url, "--at", "2025-03-01T12:00:00Z"], site);
    for (const time of [
      "2025-03-01T12:00:10Z",
      "2025-03-01T20:00:10+08:00",
      "2025-03-01 12:00:10",
      "1740830410",
    ])
      expect(await judge(stdout, url, time), time).toBe("verified");
    expect(await judge(stdout, url, "yesterday")).toContain("write the time like");
  });

  it("asks the directory again after one failed fetch", async () => {
    const directory = await serve((_, response) => {
      directory.handle = fromFetchHandler(bot.directoryHandler);
      response.writeHead(503).end();
    });
    const source = readFileSync(join(cwd, file), "utf8");
    writeFileSync(
      join(cwd, `flaky_${file}`),
      source.replace(site.origin + DIRECTORY_PATH, directory.origin + DIRECTORY_PATH),
    );
    const headers = JSON.stringify({ host: "shop.test", ...(await bot.sign({ url })) });
    const twice = file.endsWith(".py")
      ? [
          "-c",
          `import flaky_verify as v\nfor _ in 1, 2:\n try: print(len(v.verify("GET", "/a", ${headers}, "shop.test")))\n except ValueError as e: print(e)`,
        ]
      : [
          "--input-type=module",
          "-e",
          `import { verify } from "./flaky_verify.mjs"; for (const _ of [1, 2])
          console.log(await verify({ method: "GET", url: "/a", headers: ${headers} }, "shop.test").then((id) => String(id.length), (e) => e.message));`,
        ];
    expect((await run(interpreter(), twice, { cwd })).stdout).toBe("directory unavailable\n43\n");
  });
});

it.each(LANGUAGES)("has folds that open without JavaScript, in %s", async (language) => {
  const plain = await browser.newPage({ javaScriptEnabled: false });
  await plain.goto(`${site.origin}/${language}/verify`);
  const block = plain.locator('[data-snippet="python-verifier"]');
  expect(await block.isVisible()).toBe(false);
  await plain.locator("summary", { hasText: "Python" }).click();
  expect(await block.isVisible()).toBe(true);
});
