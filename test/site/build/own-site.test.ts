// @module-tag build
// @module-tag nginx
// One site from "botseal init", through its life: each test goes on from the one before.
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { beforeAll, describe, expect, it } from "vitest";
import { packInto } from "../../../lib/site/build/own-package.ts";
import { botFile, DIRECTORY_PATH, newKeyFile } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { botseal, eventually, launchServer, ROOT, run } from "../../support/processes.ts";
import { install, installSite, manifestIn } from "../../support/project.ts";
import { freePort, rawRequest } from "../../support/servers.ts";
import { openBrowser, snippetOn } from "../../support/site.ts";
import { deadLinks, serveExport } from "../../support/static-hosts.ts";
import { startNginx } from "../../support/web-servers.ts";

const BUILD_MS = 600_000;
const [port, publicPort] = [await freePort(), await freePort()];
const origin = `https://localhost:${publicPort}`;
const site = join(scratchFolder(), "site");
const WORDMARK =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 60"><rect width="900" height="60"/></svg>';

function write(path, content, folder = site) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
}
const read = (path, folder = site) => readFileSync(join(folder, path), "utf8");
const edit = (path, change, folder = site) => write(path, change(read(path, folder)), folder);
const text = async (path) => String((await rawRequest(origin + path)).body);
const own = (words) => run("node_modules/.bin/botseal", words.split(" "), { cwd: site });

/** Runs the site's own start script, without npm in between, so that it can be stopped. */
async function start(cwd, PORT) {
  const script = `exec node_modules/.bin/${manifestIn(cwd).scripts.start} --hostname 127.0.0.1`;
  const server = await launchServer(PORT, "sh", ["-c", script], { cwd, env: { PORT } }, BUILD_MS);
  await eventually(() => rawRequest(`http://127.0.0.1:${PORT}${DIRECTORY_PATH}`));
  return server;
}

let server;

beforeAll(async () => {
  await botseal([
    "init",
    site,
    "--token",
    "Acme_Research_Web_Crawler",
    "--origin",
    origin,
    "--contact",
    "me@bot.test",
  ]);
  await installSite(site);
  edit("content/bot.json", (file) => ({
    ...JSON.parse(file),
    network: { ipRanges: ["192.0.2.0/24"] },
    site: {
      languages: ["fr", "en", "zh-Hant"],
      logo: "word mark.svg",
      color: "#ffdd00",
      links: [{ text: { en: "Privacy <b>", fr: "Vie privée" }, url: "https://acme.test/privacy" }],
      basePath: "/bot/",
    },
  }));
  write("public/word mark.svg", WORDMARK);
  write(
    "content/own/en/2-selling.mdx",
    "\uFEFF## Do you sell the data?\r\n\r\nNo, {props.token} does not.\r\n",
  );
  write("content/own/fr/2-selling.mdx", "# Vendez-vous les données ?\n\nNon.");
  write("content/own/zh-TW/2-selling.mdx", "## 你們會出售資料嗎？\n\n不會。");
  write("content/own/he/3-hello.mdx", "## שלום\n\nשלום.");
  write("public/policy.txt", "Our policy");
  write("public/.well-known/security.txt", "Contact: me@bot.test");
  write("public/.DS_Store", "");
  write(
    "content/own/en/10-logs.mdx",
    `## Our own logs\n\n![A chart](/icon.svg)\n\n[Policy](/policy.txt), [write]({props.contactUrl}), [inspect](inspect).\n\n\`\`\`ruby\nputs "{props.nothing}"\n\`\`\`\n`,
  );
  // The key file is elsewhere, and only .env says where.
  cpSync(join(site, ".botseal"), join(site, "secrets"), { recursive: true });
  rmSync(join(site, ".botseal/keys.json"));
  write(".env", "FOLDER=secrets\nBOTSEAL_KEYS_FILE=$FOLDER/keys.json");

  expect((await own("site translate fr")).status).toBe(0);
  edit("content/translations/fr/verify.mdx", (mdx) =>
    mdx
      .replace(/^# .*/, "# {props.token} dans vos journaux ?")
      .replace("Match the token", "Cherchez le jeton"),
  );
  edit(
    "content/translations/fr/messages.json",
    (json) =>
      `\uFEFF${json.replace("On this page", "Sur cette page").replace('"directory": "Key directory"', '"directory": "Annuaire"')}`,
  );

  server = await start(site, port);
  const ours = read("examples/deploy/existing-domain.conf", ROOT).replaceAll(
    "127.0.0.1:3000",
    `127.0.0.1:${port}`,
  );
  const tls = `ssl_certificate ${process.env.NODE_EXTRA_CA_CERTS}; ssl_certificate_key ${process.env.TEST_TLS_KEY};`;
  await startNginx(
    (at) => `gzip on; gzip_types *; server {
      listen 127.0.0.1:${at.port}; listen 127.0.0.1:${publicPort} ssl; ${tls}
      location ~ \\.(js|css|svg)$ { return 200 main; }
      ${ours}
      location / { return 200 main; }
    }`,
  );
}, BUILD_MS);

describe("a branded site under a base path, behind nginx", () => {
  it("passes the doctor, and links to itself in its User-Agent and its card", async () => {
    const result = await own(`doctor ${origin} --allow-private --json`);
    expect([result.status, result.json().profiles]).toMatchObject([0, { ietf: "pass", cloudflare: "pass" }]);
    expect(result.json().registration).toMatchObject({
      userAgent: `Acme_Research_Web_Crawler/1.0.0 (+${origin}/bot)`,
      documentation: `${origin}/bot/verify`,
    });
    expect((await rawRequest(origin + DIRECTORY_PATH)).headers["strict-transport-security"]).toBeUndefined();
    const card = JSON.parse(await text("/bot/agent.json"));
    expect(card).toMatchObject({ client_id: `${origin}/bot/agent.json`, jwks_uri: origin + DIRECTORY_PATH });
    expect(await (await fetch(card.web_bot_auth.ips_uri)).text()).toContain("192.0.2.0/24");
    expect((await fetch(`${origin}/bot`, { headers: { "accept-language": "de" } })).url).toBe(
      `${origin}/bot/fr/verify`,
    );
  });

  it("serves the owners' API and form, with a cookie for its own paths alone", async () => {
    expect((await fetch(`${origin}/bot/api/my-site`)).status).toBe(403);
    const response = await fetch(`${origin}/bot/fr/my-site`, {
      method: "POST",
      headers: { origin },
      body: new URLSearchParams({ do: "resume", secret: `secret-${"0".repeat(48)}.shop.example` }),
      redirect: "manual",
    });
    expect(response.headers.get("location")).toBe("/bot/fr/my-site/shop.example");
    expect(response.headers.getSetCookie()[0]).toMatch(
      /^__Secure-botseal-owner.shop.example=.*Path=\/bot;.*HttpOnly;.*Secure$/,
    );
  });

  it("serves the inspector's API under the base path alone, and refuses too much before it has all arrived", async () => {
    const post = (path) =>
      rawRequest(`http://127.0.0.1:${port}${path}`, { method: "POST", body: "User-Agent: a" });
    expect([(await post("/bot/api/inspect")).status, (await post("/api/inspect")).status]).toEqual([
      200, 404,
    ]);
    const unfinished = request(`http://127.0.0.1:${port}/bot/api/inspect`, { method: "POST" });
    unfinished.on("error", () => {}).write("a".repeat(300_000));
    expect((await once(unfinished, "response"))[0].statusCode).toBe(413);
    unfinished.destroy();
  });

  it.each(["/", "/verify", "/icon.svg", "/agent.json", "/en/verify", "/bottles", "/bot/zh-Hans/nothing"])(
    "does not itself serve %s",
    async (path) => expect((await rawRequest(`http://127.0.0.1:${port}${path}`)).status).toBe(404),
  );

  it.each([true, false])(
    "keeps to its own paths, and has forms that work, with JavaScript %s",
    { tags: ["chromium"] },
    async (javaScriptEnabled) => {
      const page = await (await openBrowser()).newPage({ javaScriptEnabled, ignoreHTTPSErrors: true });
      const strays = [];
      page.on("response", (response) => {
        if (!response.url().startsWith(`${origin}/bot/`) || response.status() >= 400)
          strays.push(response.url());
      });
      for (const [, url] of (await text("/bot/sitemap.xml")).matchAll(/<loc>(.*?\/fr\/.*?)</g)) {
        await page.goto(url);
        const links = await page.locator("a").evaluateAll((all) => all.map(({ href }) => href));
        strays.push(...links.filter((href) => href.startsWith(origin) && !/\/bot\/|\.well-known/.test(href)));
      }
      await page.goto(`${origin}/bot/en/inspect`);
      await page.click('button[name="example"]');
      expect(await page.locator(".headline").first().textContent()).toContain("This is an example");
      expect(page.url()).toContain("/bot/en/inspect");
      expect(strays).toEqual([]);
    },
  );

  it(
    "shows its logo, links and languages, and stays readable in yellow on a phone",
    { tags: ["chromium"] },
    async () => {
      const context = await (
        await openBrowser()
      ).newContext({ ignoreHTTPSErrors: true, viewport: { width: 375, height: 667 } });
      const page = await context.newPage();
      await page.goto(`${origin}/bot/zh-Hant/verify`);
      expect(await page.locator(".logo").evaluate((logo) => logo.naturalWidth)).toBeGreaterThan(0);
      expect(await page.locator(".languages").innerText()).toMatch(/français\s*English\s*繁體中文/);
      expect(await page.textContent('footer a[href="https://acme.test/privacy"]')).toBe("Vie privée");
      const colours = [];
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        expect((await new AxeBuilder({ page }).analyze()).violations.map(({ id }) => id)).toEqual([]);
        colours.push(
          await page
            .locator("footer a")
            .first()
            .evaluate((link) => getComputedStyle(link).color),
        );
      }
      expect(colours).toEqual([expect.stringMatching(/^rgb\(1\d\d, 1\d\d, 0\)$/), "rgb(255, 221, 0)"]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
      expect((await page.locator(".brand span").boundingBox()).width).toBeGreaterThan(150);
    },
  );

  it(
    "has the operator's sections in the contents and in Markdown, in the nearest language",
    { tags: ["chromium"] },
    async () => {
      const page = await (await openBrowser()).newPage({ ignoreHTTPSErrors: true });
      await page.goto(`${origin}/bot/fr/verify`);
      const contents = await page
        .locator(".contents a")
        .evaluateAll((all) => all.map((link) => `${link.hash} ${link.text}`));
      expect(contents.slice(-3)).toEqual([
        "#selling Vendez-vous les données ?",
        "#hello שלום",
        "#own-logs Our own logs",
      ]);
      expect(await page.textContent("section:has(#selling)")).not.toContain("is shown in");
      expect(await page.textContent("section:has(#own-logs)")).toContain("is shown in anglais");
      expect(await page.textContent("footer")).not.toContain("model-made");
      expect(await page.getAttribute("section:has(#hello) > div", "dir")).toBe("rtl");
      const links = page.locator("section:has(#own-logs) p a");
      expect(await links.evaluateAll((all) => all.map((link) => link.getAttribute("href")))).toEqual([
        "/bot/policy.txt",
        "mailto:me@bot.test",
        "/bot/fr/inspect",
      ]);
      expect(await snippetOn(page, "own-logs")).toBe('puts "{props.nothing}"');
      const markdown = await text("/bot/en/verify.md");
      expect(markdown).toContain("## Do you sell the data?\n\nNo, Acme_Research_Web_Crawler does not.\n");
      expect(markdown).toContain(`## Our own logs\n\n![A chart](${origin}/bot/icon.svg)`);
      expect(await text("/bot/zh-Hant/verify.md")).toContain("## 你們會出售資料嗎？\n\n不會。");
    },
  );
});

it.each(["nginx", "caddy", "cloudflare"])(
  "exports it for %s under its base path, with its brand and no dead link",
  { tags: ["caddy"] },
  async (host) => {
    const [out, port] = [scratchFolder(), await freePort()];
    chmodSync(out, 0o755);
    const { stdout: configuration } = await own(`site export ${out} --for ${host}`);
    await serveExport(host, { out, port, configuration });
    // The export is for the site's origin, where the server is still running.
    const local = `http://127.0.0.1:${port}`;
    async function fetchExported(url) {
      const response = await fetch(url.replace(origin, local));
      return { ok: response.ok, url: response.url.replace(local, origin), text: () => response.text() };
    }
    const { dead, seen } = await deadLinks(`${origin}/bot`, origin, fetchExported);
    expect(dead).toEqual([]);
    expect(seen).toEqual(expect.arrayContaining(["/bot/policy.txt", "/bot/word%20mark.svg", DIRECTORY_PATH]));
    const statusOf = async (path) => (await fetch(local + path)).status;
    expect([await statusOf("/bot/.well-known/security.txt"), await statusOf("/bot/.DS_Store")]).toEqual([
      200, 404,
    ]);
    const page = await fetch(`${local}/bot/verify`);
    expect(page.headers.get("strict-transport-security")).toBe(null);
    expect(page.headers.get("content-security-policy")).toContain("script-src 'sha256-");
    expect(await page.text()).toMatch(/--accent: #ffdd00[^]*dans vos journaux[^]*Vendez-vous/);
  },
);

describe("a newer package", () => {
  async function installNewer(change) {
    const folder = scratchFolder();
    await run("tar", ["-xzf", join(folder, await packInto(folder))], { cwd: folder });
    change(join(folder, "package"));
    await run("tar", ["-czf", "newer.tgz", "package"], { cwd: folder });
    await server.stop();
    await install(site, join(folder, "newer.tgz"));
  }

  it("names the dependencies that must move with it, and the command", async () => {
    await installNewer((copy) =>
      edit("package.json", (json) => json.replace(/"next": "[^"]+"/, '"next": "^99.0.0"'), copy),
    );
    expect(await run("npm", ["start"], { cwd: site })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Run: npm install "next@^99.0.0"\n'),
    });
  });

  it(
    "brings its texts and routes at a restart, beside the operator's own, and names what is left to translate",
    async () => {
      await installNewer((copy) => {
        const section = '\n<Section id="fresh" title="A fresh section">\n\nFresh words.\n\n</Section>\n';
        edit(
          "content/en/verify.mdx",
          (mdx) => mdx.replace("Match the token", "Go by the token") + section,
          copy,
        );
        edit(
          "dist/locales/en/site.js",
          (js) => js.replace("Skip to the content", "Jump to the {thing}").replace("Key directory", "Keys"),
          copy,
        );
        write("app/fresh.txt/route.ts", 'export const GET = () => new Response("a fresh route");', copy);
      });
      server = await start(site, port);
      expect(server.stderr).toMatch(
        /translations\/fr lacks.*\n {2}messages.json: site.skip\n {2}verify.mdx: the section "fresh"\n/,
      );
      expect(server.stderr).toMatch(
        /English has changed.*\n(.*\n)* {2}messages.json: site.footer.directory\n {2}verify.mdx: the section "user-agent"\n/,
      );
      expect(await text("/bot/fresh.txt")).toBe("a fresh route");
      const page = await text("/bot/fr/verify");
      for (const shown of [
        "dans vos journaux",
        "Sur cette page",
        "Vendez-vous",
        "word%20mark.svg",
        "Jump to the",
      ])
        expect(page).toContain(shown);
      expect(page).toContain("Go by the token");
      expect(page).not.toMatch(/Cherchez le jeton|Annuaire/);
      expect(page).toMatch(/id="fresh" lang="en".*?is shown in anglais.*?Fresh words/);

      await own("site translate fr");
      expect(read("content/translations/fr/verify.mdx")).toMatch(/dans vos journaux[^]*Fresh words/);
      expect(read("content/translations/fr/messages.json")).toContain("Sur cette page");
    },
    BUILD_MS,
  );
});

it(
  "makes a standalone build that runs away from the site's folder, with no key",
  async () => {
    await server.stop();
    expect((await run("npm", ["run", "build", "--", "--standalone"], { cwd: site })).status).toBe(0);
    const shipped = scratchFolder();
    cpSync(join(site, ".next/standalone"), shipped, { recursive: true, verbatimSymlinks: true });
    const keys = read("secrets/keys.json");
    expect((await run("grep", ["-rlF", JSON.parse(keys).keys[0].d, shipped])).stdout).toBe("");
    rmSync(join(site, ".site"), { recursive: true });
    await launchServer(port, process.execPath, ["server.js"], {
      cwd: shipped,
      env: { PORT: port, HOSTNAME: "127.0.0.1" },
    });
    expect(await text(DIRECTORY_PATH)).toContain(JSON.parse(keys).keys[0].x);
    const page = await text("/bot/fr/verify");
    expect(page).toContain("Vendez-vous");
    expect(await text("/bot/word%20mark.svg")).toBe(WORDMARK);
    expect(await text("/bot/fr/inspect")).toContain("<textarea");
  },
  BUILD_MS,
);

it(
  "builds no site whose page would fail on a section",
  async () => {
    write("content/own/en/faq.mdx", "## A question\n\n{token} has an answer.");
    expect(await own("site build")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("content/own/en/faq.mdx cannot be shown: token is not defined"),
    });
    rmSync(join(site, "content/own/en/faq.mdx"));
  },
  BUILD_MS,
);

it.each([
  ["content/own/faq.mdx", "## A question", "would not be shown"],
  ["content/own/en/faq.md", "## A question", "would not be shown"],
  ["content/own/en/faq.mdx.txt", "## A question", "would not be shown"],
  ["content/own/en/faq.mdx", "A question", "does not begin with its title"],
  ["content/own/en/faq.mdx", "---\ntitle: A question\n---", "begins with front matter"],
  [
    "content/own/en/faq.mdx",
    "## Who?\n\n{props.operater} does.",
    "props.operater, and there is no such value",
  ],
  ["content/translations/fr/messages.json", "{\n,", "not valid JSON, at line 2"],
  ["content/bot.json", botFile({ site: { logo: "nope.png" } }), "public/nope.png does not exist"],
  ["content/bot.json", botFile({ site: { languages: ["zh-CN"] } }), 'Write "zh-Hans"'],
])("names what is wrong with %s", async (path, content, message) => {
  write(path, content);
  expect(await own("site build")).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  if (path !== "content/bot.json") rmSync(join(site, path));
});

it(
  "moves a site of release 0.1.0 over by the changelog's steps, with its keys",
  async () => {
    const [old, PORT, keys] = [scratchFolder(), await freePort(), await newKeyFile()];
    const released = (name) => read(`test/released/0.1.0/${name}`, ROOT);
    for (const path of released("site-files.txt").trim().split("\n")) write(path, "from 0.1.0", old);
    write("package.json", released("site-package.json"), old);
    write("content/bot.json", botFile({ $schema: "./bot.schema.json" }), old);
    write(".botseal/keys.json", keys, old);
    await packInto(join(old, "vendor"));

    const [, steps] = /### Upgrading a site made by[^]*?```sh\n([^]*?)```/.exec(read("CHANGELOG.md", ROOT));
    const offline = steps
      .replace(/npm install \.\/(\S+)/, "npm pkg set dependencies.botseal=file:$1")
      .replaceAll("npm install", "npm pkg set")
      .replace(/([@\w/]+)@(\d)/g, "dependencies.$1=$2");
    expect(await run("sh", ["-ec", offline], { cwd: old })).toMatchObject({ status: 0 });
    await installSite(old);
    await start(old, PORT);
    const directory = await (await fetch(`http://127.0.0.1:${PORT}${DIRECTORY_PATH}`)).json();
    expect(directory.keys.map(({ kid }) => kid)).toEqual([keys.keys[0].id]);
    expect(await (await fetch(`http://127.0.0.1:${PORT}`)).text()).toContain("TestBot/2.1");
  },
  BUILD_MS,
);
