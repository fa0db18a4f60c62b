// The owner's page of a host with two million requests, on SQLite. An argument gives another number of requests.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createDatabase, openDatabase } from "../dist/database/database.js";
import { hostKey } from "../dist/database/schema.js";
import { benchBot, COMMAND, freePort, median, scratchFolder, startServer } from "./support.mjs";

const REQUESTS = Number(process.argv[2] ?? 2_000_000);
const ROWS_AT_ONCE = 2000;
const SPAN_MS = 29.9 * 86_400_000;
const DIRECTORY = "/.well-known/http-message-signatures-directory";
const HOST = "shop.localhost";
const PASTED_LINES = 500;
const CALLS_AT_ONCE = 110;

const folder = scratchFolder();
const [config, file] = [join(folder, "bot.json"), join(folder, "bot.db")];
const bot = {
  token: "BenchBot",
  version: "1",
  origin: `http://127.0.0.1:${await freePort()}`,
  contact: "bot@bot.test",
};
writeFileSync(config, JSON.stringify({ ...bot, database: "bot.db" }));

const start = Date.now() - SPAN_MS;
const request = (index) => ({
  time: start + Math.floor((index * SPAN_MS) / REQUESTS),
  path: `/products/${index}`,
  status: [200, 200, 200, 200, 200, 301, 404][index % 7],
  caller: `customer-${index % 20}`,
});

const names = { ...bot, retiredTokens: [] };
await createDatabase(file, names);
const database = openDatabase(file, names, { lazySync: true });
for (let first = 0; first < REQUESTS; first += ROWS_AT_ONCE) {
  const rows = Array.from({ length: Math.min(ROWS_AT_ONCE, REQUESTS - first) }, (_, offset) =>
    request(first + offset),
  );
  await database.write(({ db, sql }) =>
    sql`
      insert into botseal_requests (time, ended, host_key, url, status, caller, kind, method, bytes, complete, override)
      select value ->> 'time', (value ->> 'time') + 200, ${hostKey(HOST)}, ${`https://${HOST}`} || (value ->> 'path'),
        value ->> 'status', value ->> 'caller', 'sent', 'GET', 27000, 1, 0
      from json_each(${JSON.stringify(rows)})`.execute(db),
  );
}
await database.close();

execFileSync(process.execPath, [COMMAND, "site", "build"], { stdio: "pipe" });
const env = {
  BOTSEAL_CONFIG: config,
  BOTSEAL_KEYS_FILE: (await benchBot()).keys,
  BOTSEAL_ALLOW_PRIVATE: "1",
};
const { port } = await startServer(
  (free) => ["env", `PORT=${free}`, process.execPath, COMMAND, "site", "start", "--hostname", "127.0.0.1"],
  { env },
);

async function call(path, init) {
  const began = performance.now();
  const response = await fetch(`http://127.0.0.1:${port}${path}`, init);
  const text = await response.text();
  assert.ok(response.status < 400, `${path} answered ${response.status}`);
  return { headers: response.headers, text, milliseconds: performance.now() - began };
}

let proof;
const shop = createServer((_, response) => response.end(proof)).unref();
await once(shop.listen(0, "127.0.0.1"), "listening");
const domain = `${HOST}:${shop.address().port}`;
const claim = JSON.parse(
  (await call("/api/my-site/claim", { method: "POST", body: JSON.stringify({ domain }) })).text,
);
proof = claim.file.text;
const asOwner = { headers: { authorization: `Bearer ${claim.secret}` } };
await call("/api/my-site", asOwner);

const body = new URLSearchParams({ do: "resume", secret: claim.secret });
const resumed = await call("/en/my-site", { method: "POST", body, redirect: "manual" });
const [page, headers] = [
  resumed.headers.get("location"),
  { cookie: resumed.headers.getSetCookie()[0].split(";")[0] },
];

const lines = Array.from({ length: PASTED_LINES }, (_, index) => {
  const { time, path, status } = request(Math.floor((index * REQUESTS) / PASTED_LINES));
  const [, day, month, year, clock] = new Date(time).toUTCString().split(" ");
  return `192.0.2.1 - - [${day}/${month}/${year}:${clock} +0000] "GET ${path} HTTP/1.1" ${status} 27000 "-" "BenchBot/1"`;
});
const paste = { method: "POST", headers, body: new URLSearchParams({ lines: lines.join("\n") }) };

const total = REQUESTS.toLocaleString("en");
const printTime = (name, milliseconds) =>
  console.log(`  ${name.padEnd(64)}${milliseconds.toFixed(0).padStart(6)} ms`);
console.log(`\nMy site, for a host with ${total} requests in SQLite`);
for (const [name, path, init, expected] of [
  ["the page", page, { headers }, `: ${total},`],
  ["GET /api/my-site", "/api/my-site", asOwner, '"statuses"'],
  [
    `the page, with ${PASTED_LINES} log lines from the whole month`,
    page,
    paste,
    `${PASTED_LINES} of ${PASTED_LINES}`,
  ],
]) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const { text, milliseconds } = await call(path, init);
    assert.ok(text.includes(expected), `${name} lacks ${expected}`);
    times.push(milliseconds);
  }
  printTime(name, median(times));
}

await Promise.all([call(DIRECTORY), call("/api/my-site/status")]);
// The status reads no record, so it shows how much of the wait is the web server's own.
for (const path of ["/api/my-site/status", "/api/my-site"]) {
  let isCalling = true;
  const calls = Promise.all(Array.from({ length: CALLS_AT_ONCE }, () => call(path, asOwner)));
  void calls.finally(() => (isCalling = false));
  const waits = [];
  while (isCalling) waits.push((await call(DIRECTORY)).milliseconds);
  printTime(`the directory at its slowest, beside ${CALLS_AT_ONCE} of ${path}`, Math.max(...waits));
}
