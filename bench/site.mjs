// The verify page against the key directory, and the directory beside busy tools, in one production server.
import assert from "node:assert";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { get, request } from "node:http";
import { setTimeout } from "node:timers/promises";
import autocannon from "autocannon";
import { MAX_PASTE_BYTES, MAX_PASTE_REQUESTS } from "../dist/tools/capture/paste.js";
import { benchBot, interleaved, median, printRatios } from "./support.mjs";

const DIRECTORY = "/.well-known/http-message-signatures-directory";
const CROWD = { connections: 64, duration: 6 };
const SITE = ["dist/cli/main.js", "site"];

execFileSync(process.execPath, [...SITE, "build"], { stdio: "pipe" });
const { bot, keys } = await benchBot();
const env = { ...process.env, BOTSEAL_KEYS: "", BOTSEAL_KEYS_FILE: keys, PORT: "0" };
const server = spawn(process.execPath, [...SITE, "start", "--hostname", "127.0.0.1"], {
  env,
  stdio: ["ignore", "pipe", "ignore"],
});
let output = "";
while (!output.includes("its keys at")) output += (await once(server.stdout, "data"))[0];
const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(output);

async function load(path, { connections = 16, duration = 2, headers } = {}) {
  const result = await autocannon({ url: origin + path, connections, duration, headers });
  assert(result.non2xx + result.errors === 0);
  return result.requests.total / result.duration;
}

/** On a new connection, as a verifier comes. */
async function directoryMilliseconds() {
  const started = performance.now();
  const [response] = await once(get(origin + DIRECTORY, { agent: false }), "response");
  await once(response.resume(), "end");
  assert(response.statusCode === 200);
  return performance.now() - started;
}

async function directoryBeside(name, crowd) {
  let loading = true;
  const outcome = crowd.finally(() => (loading = false));
  const times = [];
  while (loading) {
    await setTimeout(100);
    times.push(await directoryMilliseconds());
  }
  const summary = await outcome;
  console.log(
    `  ${name.padEnd(28)}median ${median(times).toFixed(0)} ms, slowest ${Math.max(...times).toFixed(0)} ms` +
      (typeof summary === "string" ? `; ${summary}` : ""),
  );
}

async function formPost(path, fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  const encoded = new Response(form);
  const headers = { "content-type": encoded.headers.get("content-type"), "accept-encoding": "gzip" };
  return { method: "POST", path, headers, body: Buffer.from(await encoded.arrayBuffer()) };
}

/** The most requests that a paste may hold, signed and padded to its size limit, and a robots.txt of 495 KiB. */
async function largestPosts() {
  const lines = [];
  for (let index = 0; index < MAX_PASTE_REQUESTS; index++) {
    const { signature, "signature-input": input } = Object.fromEntries(
      new Headers(await bot.sign({ url: `https://shop.test/${index}` })),
    );
    const line = JSON.stringify({
      host: "shop.test",
      method: "GET",
      target: `/${index}`,
      headers: { signature, "signature-input": input },
    });
    lines.push(line.padEnd(MAX_PASTE_BYTES / MAX_PASTE_REQUESTS - 1));
  }
  const paste = lines.join("\n");
  let robots = "User-agent: *\n";
  for (let index = 0; robots.length < 495 * 1024; index++) robots += `Disallow: /a*${index}\n`;
  const change = { token: "GPTBot", choice: "keep", also: "block-paths", blocked: "/drafts/" };
  return {
    "pastes, to the API": { method: "POST", path: "/api/inspect", body: paste },
    "pastes, to the inspector": await formPost("/en/inspect", { request: paste }),
    "robots.txt files, to test": await formPost("/en/robots", { robots }),
    "robots.txt files, to change": await formPost("/en/robots", { robots, ...change }),
  };
}

/** Each connection posts again as soon as it has an answer, whatever Retry-After says. */
async function postInCrowd(posts) {
  const end = performance.now() + CROWD.duration * 1000;
  const counts = { 200: 0, 503: 0 };
  async function keepPosting({ path, body, ...options }) {
    while (performance.now() < end) {
      const [response] = await once(request(origin + path, options).end(body), "response");
      await once(response.resume(), "end");
      assert(response.statusCode in counts, `${path} answered ${response.statusCode}`);
      counts[response.statusCode]++;
    }
  }
  await Promise.all(
    Array.from({ length: CROWD.connections }, (_, index) => keepPosting(posts[index % posts.length])),
  );
  assert(counts[200] > 0);
  return `${counts[200]} answered, ${counts[503]} asked to try again`;
}

try {
  const rates = await interleaved({
    "the directory": () => load(DIRECTORY),
    "the verify page": () => load("/en/verify"),
    "the verify page, compressed": () => load("/en/verify", { headers: { "accept-encoding": "gzip" } }),
  });
  printRatios("The site under load, 16 connections", rates, "a second");
  console.log("\nThe directory's answer, while 64 connections load a page");
  for (const path of ["/en/verify", "/en/inspect"]) await directoryBeside(path, load(path, CROWD));
  console.log(
    "\nThe directory's answer, while 64 connections post the largest inputs (the target is 250 ms)",
  );
  const posts = await largestPosts();
  for (const [name, post] of Object.entries(posts)) await directoryBeside(name, postInCrowd([post]));
  await directoryBeside("all of them", postInCrowd(Object.values(posts)));
} finally {
  server.kill();
  await once(server, "close");
}
