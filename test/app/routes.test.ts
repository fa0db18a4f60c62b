// @module-tag site
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { gunzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { botFolder, DIRECTORY_PATH } from "../support/bots.ts";
import { rotateAt } from "../support/key-history.ts";
import { botseal, ROOT, run } from "../support/processes.ts";
import { rawRequest } from "../support/servers.ts";
import { FULL_BOT, START_SITE_ARGS, startSite, unlistedScripts } from "../support/site.ts";

let plain, full;
beforeAll(async () => {
  [plain, full] = await Promise.all([startSite({}, { keys: false }), startSite(FULL_BOT)]);
});

describe("starting", () => {
  it("makes a key for a loopback origin, and says where", () => {
    expect(plain.server.stderr).toContain(plain.keyFile);
  });

  it("refuses a public origin without a key, and says what to run", async () => {
    const { env, keyFile } = await botFolder({}, { keys: false });
    expect(await run(process.execPath, START_SITE_ARGS, { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("botseal keys create"),
    });
    expect(existsSync(keyFile)).toBe(false);
  });

  it("refuses a key file that would be served", async () => {
    const env = { ...plain.env, BOTSEAL_KEYS_FILE: `${ROOT}public/keys.json` };
    expect((await run(process.execPath, START_SITE_ARGS, { env })).stderr).toContain(
      "anybody could download it",
    );
  });

  it("leaves the key file alone, though its clock says that a key has retired", async () => {
    const { keyFile } = await botFolder();
    await rotateAt(keyFile, "2024-01-01", { auto: true });
    const before = readFileSync(keyFile, "utf8");
    await startSite({}, { env: { BOTSEAL_KEYS_FILE: keyFile } });
    expect(readFileSync(keyFile, "utf8")).toBe(before);
  });
});

describe("the directory on the wire", () => {
  it("is not compressed, so its digest is true, and follows the key file without a restart", async () => {
    const headers = { "accept-encoding": "gzip, br" };
    const before = await rawRequest(plain.origin + DIRECTORY_PATH, { headers });
    await botseal("keys rotate", plain);
    const after = await rawRequest(plain.origin + DIRECTORY_PATH, { headers });
    expect([before, after].map(({ body }) => JSON.parse(body).keys.length)).toEqual([1, 2]);
    expect(after.headers["content-type"]).toBe("application/http-message-signatures-directory+json");
    expect(after.headers["content-digest"]).toBe(
      `sha-256=:${createHash("sha256").update(after.body).digest("base64")}:`,
    );
  });

  it("answers HEAD and If-None-Match", async () => {
    const head = await rawRequest(full.origin + DIRECTORY_PATH, { method: "HEAD" });
    const again = await rawRequest(full.origin + DIRECTORY_PATH, {
      headers: { "if-none-match": head.headers.etag },
    });
    expect(again).toMatchObject({
      status: 304,
      headers: { signature: expect.any(String), "access-control-allow-origin": "*" },
    });
  });
});

it("serves the agent card, and the address list only when there is one", async () => {
  expect(await (await fetch(`${full.origin}/agent.json`)).json()).toEqual({
    client_id: `${full.origin}/agent.json`,
    client_name: "Other_Fetcher",
    client_uri: "https://other.test/bot",
    contacts: ["mailto:bot@bot.test"],
    jwks_uri: full.origin + DIRECTORY_PATH,
    web_bot_auth: {
      "expected-user-agent": "Other_Fetcher/* (+https://other.test/bot)",
      "rfc9309-product-token": "Other_Fetcher",
      "rfc9309-compliance": false,
      trigger: "fetcher",
      purpose: "ai-input",
      ips_uri: `${full.origin}/ips.json`,
    },
  });
  const list = await fetch(`${full.origin}/ips.json`);
  expect(list.headers.get("content-type")).toBe("application/jafar+json");
  expect(await list.json()).toEqual({
    creationTime: expect.stringMatching(/^\d{4}-.*Z$/),
    prefixes: [{ ipv4Prefix: "192.0.2.0/24" }, { ipv6Prefix: "2001:db8::/32" }],
  });
  expect((await fetch(`${plain.origin}/ips.json`)).status).toBe(404);
});

it("has a robots.txt that leads to a sitemap of pages that exist", async () => {
  const [, sitemap] = /Sitemap: (.*)/.exec(await (await fetch(`${plain.origin}/robots.txt`)).text());
  const pages = [...(await (await fetch(sitemap)).text()).matchAll(/<loc>(.*?)</g)].map(([, url]) => url);
  expect(pages).toContain(`${plain.origin}/zh-Hant/verify`);
  for (const page of pages) expect((await fetch(page)).status).toBe(200);
});

it.each(["verify", "guide/signatures", "guide/crawlers"])(
  "serves %s as one light file that may be cached briefly, with one script that its policy lists",
  async (page) => {
    const url = `${full.origin}/zh-Hans/${page}`;
    const { headers, body } = await rawRequest(url, { headers: { "accept-encoding": "gzip;q=0" } });
    expect(headers).toMatchObject({
      "x-content-type-options": "nosniff",
      "x-frame-options": "DENY",
      "cache-control": "public, max-age=300",
      vary: expect.stringContaining("Accept-Encoding"),
    });
    expect(headers["content-security-policy"]).toMatch(
      /script-src 'sha256-[^']+'; style-src 'sha256-[^']+';/,
    );
    expect(String(body).match(/<script[^>]*>|rel="stylesheet"/g)).toEqual(["<script>"]);
    expect(unlistedScripts(headers, body)).toEqual([]);

    const compressed = await rawRequest(url, { headers: { "accept-encoding": "gzip, br" } });
    expect(gunzipSync(compressed.body).equals(body)).toBe(true);
    expect(compressed.body.length).toBeLessThan(50_000);
    expect((await rawRequest(url, { method: "HEAD" })).status).toBe(200);
  },
);

it("serves the page as Markdown, in which the operator's text stays text", async () => {
  const markdown = await (await fetch(`${full.origin}/zh-Hans/verify.md`)).text();
  expect(markdown).toContain("```http\nUser-agent: Other_Fetcher\nDisallow: /\n```");
  expect(markdown).toContain(`](${full.origin}/zh-Hans/verify#exclusion)`);
  expect(markdown).toContain("## 曾用名");
  expect(markdown).toContain("\\<script>alert(1)\\</script> It \\[reads]");
});

it.each(["inspect", "robots", "doctor", "my-site"])(
  "lists every script of %s in its policy",
  async (tool) => {
    const { headers, body } = await rawRequest(`${plain.origin}/en/${tool}`);
    expect(String(body)).toContain("<script>");
    expect(unlistedScripts(headers, body)).toEqual([]);
    expect(headers["content-security-policy"]).not.toContain("unsafe");
  },
);

it("stops on SIGTERM although a browser holds a connection open", async () => {
  const { origin, server } = await startSite();
  const idle = connect(new URL(origin).port, "127.0.0.1").on("error", () => {});
  await once(idle, "connect");
  await fetch(`${origin}/agent.json`);
  await server.stop();
  await expect(fetch(origin)).rejects.toThrow();
});

it("shows a changed bot file from the first view after a restart", async () => {
  for (const operator of ["First Company", "Second Company"]) {
    const { origin, server } = await startSite({ operator });
    expect(await (await fetch(`${origin}/en/verify`)).text()).toContain(operator);
    await server.stop();
  }
});
