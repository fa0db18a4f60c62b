// Collects an export's files from the site itself, so that they are what its one renderer makes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { BotsealError } from "../../base/errors.ts";
import { addressListUrl } from "../../bot/file/card.ts";
import { siteUrl } from "../../bot/file/names.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { ADDRESS_LIST_PATH, CARD_PATH } from "../../protocol/constants.ts";
import { nextCliPath } from "../build/build.ts";
import { projectFolder, publicFiles } from "../build/project.ts";
import { commonHeaders, DOCUMENT_HEADERS, PAGE_CACHE_CONTROL } from "../services/headers.ts";
import type { ExportFiles } from "./folder.ts";
import type { HeaderRules, HeaderSet } from "./hosts.ts";

export interface CollectedPages {
  files: ExportFiles;
  rules: NonNullable<HeaderRules["site"]>;
}

/** The site must be built. It runs on loopback meanwhile, with its tools left out. */
export async function collectPages(identity: BotIdentity): Promise<CollectedPages> {
  const args = [nextCliPath(), "start", projectFolder(), "--hostname", "127.0.0.1", "--port", "0"];
  const server = spawn(process.execPath, args, {
    env: { ...process.env, BOTSEAL_EXPORTING: "1" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(server, "close");
  try {
    for await (const line of createInterface(server.stdout)) {
      const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
      if (origin) return await fetchPages(identity, origin);
    }
    throw exportError("it did not start");
  } finally {
    server.stdout.resume();
    server.kill("SIGKILL");
    await closed;
  }
}

async function fetchPages(identity: BotIdentity, origin: string): Promise<CollectedPages> {
  const { basePath, languages } = identity.site;
  const files: ExportFiles = new Map();
  async function get(path: string, status = 200): Promise<Response> {
    const response = await fetch(origin + path, { redirect: "manual" }).catch(() => undefined);
    if (response?.status !== status) throw exportError(`it could not serve ${path}`);
    return response;
  }
  async function save(response: Response, ...paths: string[]): Promise<Headers> {
    const content = new Uint8Array(await response.arrayBuffer());
    for (const path of paths) files.set((basePath + path).slice(1), content);
    return response.headers;
  }
  const copy = async (path: string): Promise<Headers> =>
    save(await get(basePath + path.split("/").map(encodeURIComponent).join("/")), path);

  const sitemap = await (await get(`${basePath}/sitemap.xml`)).text();
  for (const [, url] of sitemap.matchAll(/<loc>(.*?)<\/loc>/g)) {
    const path = url!.slice(siteUrl(identity).length);
    await save(await get(basePath + path), `${path}.html`);
  }
  // A static host has no common way to redirect, so the paths that a server redirects get the page itself.
  for (const language of languages)
    await save(await get(`${basePath}/${language}/verify`), `/${language}/index.html`);
  const entry = await save(await get(`${basePath}/${languages[0]}/verify`), "/index.html", "/verify.html");
  await save(await get(`${basePath}/not-found`, 404), "/404.html");

  const typed: Record<string, HeaderSet> = {};
  const lists = addressListUrl(identity) ? [ADDRESS_LIST_PATH] : [];
  for (const path of [...languages.map((language) => `/${language}/verify.md`), CARD_PATH, ...lists]) {
    const headers = await copy(path);
    typed[basePath + path] = {
      "Content-Type": headers.get("content-type")!,
      "Access-Control-Allow-Origin": "*",
    };
  }
  const others = [
    "sitemap.xml",
    ...(basePath ? [] : ["robots.txt"]),
    ...(await publicFiles(projectFolder())),
  ];
  for (const name of others) await copy(`/${name}`);

  const policy = { "Content-Security-Policy": entry.get("content-security-policy")! };
  const headers = { ...commonHeaders(basePath), ...DOCUMENT_HEADERS, ...policy };
  return { files, rules: { basePath, headers, cacheControl: PAGE_CACHE_CONTROL, files: typed } };
}

function exportError(cause: string): BotsealError {
  return new BotsealError(
    "file-unreadable",
    `The site was not exported, because ${cause}. See above for why.`,
  );
}
