// @module-tag site
// @module-tag chromium
// "To let it in", followed with the page's own text, in servers that refuse every "bot", "crawl" and "spider".
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { DIRECTORY_PATH, makeBot } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { eventually, launchServer, run } from "../support/processes.ts";
import { findPython } from "../support/programs.mjs";
import {
  BASELINE_BEHAVIOUR,
  probeBehaviour,
  startRealisticCaddy,
  startRealisticNginx,
  WITH_PASSWORD,
} from "../support/realistic-servers.ts";
import { freePort, rawRequest } from "../support/servers.ts";
import { openBrowser, snippetOn, startSite } from "../support/site.ts";

// It is too long for the name of an nginx variable, and has a character that none may have.
const TOKEN = "Acme-Research_And_Development_Web_Crawler";
const BROWSER = { "user-agent": "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0" };
const PUBLIC_PATHS = ["/", "/static/a.txt", "/v2/a", "/health"];

let site, bot, forger, page;
beforeAll(async () => {
  site = await startSite({ token: TOKEN });
  bot = await site.load({ allowPrivate: true });
  forger = await makeBot({ token: TOKEN, origin: site.origin });
  page = await (await openBrowser()).newPage();
  await page.goto(`${site.origin}/en/verify`);
});

const VERIFIERS = {
  node: { snippet: "node-verifier", file: "verify.mjs", program: () => process.execPath },
  python: { snippet: "python-verifier", file: "verify.py", program: findPython },
};

const nginx = async (printed, own = {}) => {
  const location = await printed("allow-nginx-location");
  return startRealisticNginx({
    http: `${await printed("allow-nginx-http")}\n${own.http ?? ""}`,
    server: `${own.server ?? (await printed("allow-nginx-block"))}\n${await printed("allow-nginx-server")}`,
    application: `location / { ${location} ${own.application ?? "proxy_pass http://127.0.0.1:8080;"} }`,
    location,
  });
};

const caddy = async (printed, own = {}) =>
  startRealisticCaddy({
    site: `${own.site ?? (await printed("allow-caddy-block"))}\n${await printed("allow-caddy-site")}`,
  });

/** Does what the page says. Only the verifier's port and the site's host name differ from what it prints. */
async function follow(startServer, verifierName, own) {
  const port = await freePort();
  const printed = async (name) => (await snippetOn(page, name)).replaceAll(/\b9421\b/g, port);
  const server = await startServer(printed, own);
  const { snippet, file, program } = VERIFIERS[verifierName];
  const cwd = scratchFolder();
  const command = (await printed("allow-serve")).replace("www.your-site.example", own?.host ?? server.host);
  const startVerifier = async (edit = (source) => source) => {
    writeFileSync(join(cwd, file), edit(await printed(snippet)));
    shop.verifier = await launchServer(port, program(), [file, ...command.split(" ").slice(2)], { cwd });
  };
  const send = async (sender, path, { headers, ...request } = {}) => {
    const url = server.origin + path;
    const own = sender.sign ? await sender.sign({ url, ...request }) : sender;
    return (await rawRequest(url, { ...request, headers: { ...own, ...headers } })).status;
  };
  const statuses = async (sender) => [
    ...new Set(await Promise.all(PUBLIC_PATHS.map((path) => send(sender, path)))),
  ];
  const shop = { ...server, printed, startVerifier, send, statuses };
  await startVerifier();
  return shop;
}

describe.each([
  ["nginx", "node", nginx],
  ["nginx", "python", nginx],
  ["caddy", "node", caddy],
  ["caddy", "python", caddy],
])("%s with the %s verifier", { tags: ["nginx", "caddy", "python", "curl"] }, (name, verifier, start) => {
  let shop;
  beforeAll(async () => {
    shop = await follow(start, verifier);
  });

  it("lets the signed bot in, and is otherwise as it was", async () => {
    expect(await (await bot.fetch(`${shop.origin}/page`)).text()).toBe("app");
    expect(await shop.statuses(bot)).toEqual([200]);
    expect(await shop.send(bot, "/", { form: "dictionary" })).toBe(200);
    expect(await shop.statuses(BROWSER)).toEqual([200]);
    expect(await probeBehaviour(shop)).toEqual(BASELINE_BEHAVIOUR);
    await eventually(() => expect(shop.verifier.stdout).toMatch(/^verified .*"\/page"/m));
    expect(shop.verifier.stdout).not.toContain("upload");
  });

  it("keeps out fakes and other bots", async () => {
    const name = { "user-agent": bot.userAgent };
    const signed = await bot.sign({ url: `${shop.origin}/other` });
    const strangers = [
      name,
      forger,
      { ...name, signature: "x" },
      { "user-agent": `GPTBot/1.0 ${TOKEN.toLowerCase()}/1`, signature: "x" },
      { ...signed, "x-forwarded-uri": "/other" },
      { "user-agent": "Other-Spider/1.0", signature: bot.userAgent },
      await makeBot({ token: "OtherBot" }),
    ];
    for (const stranger of strangers) expect(await shop.statuses(stranger)).toEqual([403]);
  });

  it("refuses a signature that was made for another site", async () => {
    const elsewhere = await bot.sign({ url: "https://other.test/" });
    expect(await shop.send(elsewhere, "/", { headers: { "x-forwarded-host": "other.test" } })).toBe(403);
    if (name === "nginx") expect(await shop.send({ ...elsewhere, host: "other.test" }, "/")).toBe(403);
  });

  it("opens nothing to the bot that is closed to a browser", async () => {
    expect(await shop.send(bot, "/admin/")).toBe(401);
    expect(await shop.send(bot, "/admin/", { headers: WITH_PASSWORD })).toBe(200);
    expect(await shop.send(bot, "/secret/a")).toBe(403);
    if (name === "nginx") expect(await shop.send(bot, "/errors/down.html")).toBe(404);
  });

  it("passes on the bot's method, target and body", async () => {
    const [path, body] = ["/what%3F%20100%25/%E4%B8%AD+x?q=a%26b&r", Buffer.alloc(2 << 20, "x")];
    expect(await shop.send(bot, path, { method: "POST", body })).toBe(200);
    const arrived = shop.app.requests.at(-1);
    expect([arrived.method, arrived.url, arrived.body.equals(body)]).toEqual(["POST", path, true]);
    expect(await shop.send(bot, "/", { method: "HEAD" })).toBe(200);
    expect(await shop.send(bot, "/a%2Fb")).toBe(200);
    expect(shop.app.requests.at(-1).url).toBe(name === "nginx" ? "/a/b" : "/a%2Fb");
  });

  it("answers the page's trial as the page says", async () => {
    const command = (await shop.printed("allow-check")).replace("https://your-site.example", shop.origin);
    shop.verifier.stdout = "";
    expect((await run("sh", ["-c", command])).stdout).toMatch(/^HTTP\/1.1 403/);
    await eventually(() => expect(shop.verifier.stdout).toContain("refused: not signed"));
  });

  it("turns away only the bot's name while the verifier or the directory is down", async () => {
    const everybody = () => Promise.all([bot, forger, BROWSER].map((each) => shop.send(each, "/")));
    await shop.verifier.stop();
    expect(await everybody()).toEqual([502, 502, 200]);
    await shop.startVerifier((source) =>
      source.replace(site.origin + DIRECTORY_PATH, `${shop.origin}/crash`),
    );
    expect(await everybody()).toEqual([503, 503, 200]);
    await shop.verifier.stop();
    await shop.startVerifier();
    expect(await everybody()).toEqual([200, 403, 200]);
  });
});

describe("other shapes of site", { tags: ["nginx", "caddy"] }, () => {
  const agent = () => page.locator("section:has(#allow) p code", { hasText: "$agent_" }).textContent();
  const rule = async () => `if (${await agent()} ~* "bot|crawl|spider|^$") { return 403; }`;

  it.each([
    [
      "an nginx map",
      nginx,
      async () => ({
        http: `map ${await agent()} $bad { ~*bot|crawl|spider 1; }`,
        server: "if ($bad) { return 403; }",
      }),
    ],
    [
      "a rule inside an nginx location",
      nginx,
      async () => ({ server: "", application: `${await rule()} proxy_pass http://127.0.0.1:8080;` }),
    ],
    [
      "an nginx that rewrites, and ends at a front controller",
      nginx,
      async () => ({
        server: `${await rule()} rewrite ^(/shop.*) /old$1;`,
        application: "try_files $uri /v2/index.php$is_args$args;",
      }),
    ],
    [
      "a Caddy that rewrites",
      caddy,
      async () => ({
        site: `${(await snippetOn(page, "allow-caddy-block")).replace(/^handle[^]*/m, "respond @bots 403")}\nrewrite /shop /index.php`,
      }),
    ],
  ])("the steps work with %s", async (_, start, own) => {
    const shop = await follow(start, "node", await own());
    const senders = [bot, BROWSER, forger, { "user-agent": "OtherBot/1" }];
    expect(await Promise.all(senders.map((each) => shop.send(each, "/shop")))).toEqual([200, 200, 403, 403]);
  });

  it.each([
    ["nginx", nginx],
    ["Caddy", caddy],
  ])("%s with no rule against bots stops only fakes", async (_, start) => {
    const shop = await follow(start, "node", { server: "", site: "" });
    expect(await shop.statuses({ "user-agent": bot.userAgent })).toEqual([403]);
    for (const sender of [bot, { "user-agent": "OtherBot/1" }])
      expect(await shop.statuses(sender)).toEqual([200]);
  });

  it("the steps work in nginx over https and HTTP/2", { tags: ["curl"] }, async () => {
    const port = await freePort();
    const { NODE_EXTRA_CA_CERTS: certificate, TEST_TLS_KEY: key } = process.env;
    const tls = `listen 127.0.0.1:${port} ssl http2; ssl_certificate ${certificate}; ssl_certificate_key ${key};`;
    const shop = await follow(nginx, "node", { host: `localhost:${port}`, server: `${tls} ${await rule()}` });
    const url = `https://localhost:${port}/form`;
    const post = async (sender) => {
      const signed = await sender.sign({ method: "POST", url, body: "a=1" });
      const headers = Object.entries(signed).flatMap((field) => ["-H", field.join(": ")]);
      return (await run("curl", ["-i", "--cacert", certificate, "-d", "a=1", ...headers, url])).stdout;
    };
    expect(await post(forger)).toMatch(/^HTTP\/2 403/);
    expect(await post(bot)).toMatch(/^HTTP\/2 200/);
    expect(shop.app.requests.map(({ body }) => String(body))).toEqual(["a=1"]);
  });

  it("a signature does not stand in for the password of a whole nginx server", async () => {
    const server = "satisfy any; deny all; auth_basic Staff; auth_basic_user_file htpasswd;";
    const shop = await follow(nginx, "node", { server });
    const withPassword = (sender) => shop.send(sender, "/", { headers: WITH_PASSWORD });
    expect([await shop.send(bot, "/"), await shop.send(BROWSER, "/")]).toEqual([401, 401]);
    expect([await withPassword(bot), await withPassword(forger)]).toEqual([200, 403]);
  });
});
