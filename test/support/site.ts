import { createHash } from "node:crypto";
import { chromium } from "playwright-core";
import { botFolder } from "./bots.ts";
import { addCleanup } from "./cleanup.ts";
import { need } from "./needs.ts";
import { CLI, eventually, launchServer } from "./processes.ts";
import { findChromium } from "./programs.mjs";
import { freePort } from "./servers.ts";

export const LANGUAGES = ["en", "zh-Hans", "zh-Hant"];

/** A bot file with every optional field, and no default values. */
export const FULL_BOT = {
  token: "Other_Fetcher",
  version: "7.0.0-beta",
  infoUrl: "https://other.test/bot",
  operator: "<b>Other</b> & *Co*",
  retiredTokens: ["OldFetcher"],
  about: { en: "<script>alert(1)</script> It [reads](https://evil.test) pages." },
  trigger: "fetcher",
  purpose: "ai-input",
  uses: ["ai-input", "search"],
  requestsPerSecond: 0.5,
  surfaces: [{ name: "Hosted API" }, { name: "Desktop kit", selfHosted: true }],
  signature: {
    form: "dictionary",
    covers: "authority",
    lifetimeSeconds: 90,
    hosts: { "early.test": "string", "fussy.test": "unsigned" },
  },
  robots: { allowOverride: true },
  network: { ipRanges: ["192.0.2.0/24", "2001:db8::/32"], reverseDns: ["crawl.other.test"] },
};

export const START_SITE_ARGS = [CLI, "site", "start", "--hostname", "127.0.0.1"];

/** The production build, started as `npm start` starts it, for a bot of its own. */
export async function startSite(fields = {}, { env = {}, ...files } = {}) {
  need("site");
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const bot = await botFolder({ origin, ...fields }, files);
  const server = await launchServer(port, process.execPath, START_SITE_ARGS, {
    env: { ...bot.env, PORT: port, ...env },
  });
  await eventually(() => fetch(`${origin}/agent.json`));
  return { ...bot, origin, server };
}

export async function openBrowser(args = []) {
  need("chromium");
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  addCleanup(() => browser.close());
  return browser;
}

/** The page's scripts that its Content-Security-Policy does not list. */
export function unlistedScripts(headers, body) {
  const [, sources] = /script-src ([^;]+)/.exec(headers["content-security-policy"]);
  const isListed = ([, text]) =>
    sources.includes(`'sha256-${createHash("sha256").update(text).digest("base64")}'`);
  return [...String(body).matchAll(/<script[^>]*>([^]*?)<\/script>/g)].filter((script) => !isListed(script));
}

export const snippetOn = (page, name) => page.locator(`[data-snippet="${name}"] code`).textContent();

export const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

/** What a reader gets from a block's copy button, unfolding it first if need be. The page needs `CLIPBOARD`. */
export async function copySnippet(page, name) {
  const frame = page.locator(`[data-snippet="${name}"]`);
  if (!(await frame.isVisible())) await page.locator("details", { has: frame }).locator("summary").click();
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await frame.locator("button").click();
  return eventually(
    async () =>
      (await page.evaluate(() => navigator.clipboard.readText())) || Promise.reject(new Error("empty")),
  );
}
