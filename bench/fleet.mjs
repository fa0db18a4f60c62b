// What pacing costs: with PostgreSQL some way off, and while many hosts hang. It needs Linux and PostgreSQL.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findPostgres } from "../test/support/programs.mjs";
import { startRelay } from "../test/support/relay.mjs";
import { benchBot, COMMAND, freePort, processorMs, scratchFolder, startServer } from "./support.mjs";

const ROUND_TRIP_MS = 20;
const REQUESTS = 100;
const HANGING_HOSTS = 1000;
const WATCH_MS = 10_000;

const arrivals = [];
let hanging = 0;
const site = createServer(({ url }, response) => {
  if (url === "/robots.txt") return response.writeHead(404).end();
  if (url === "/hang") return hanging++;
  arrivals.push(performance.now());
  response.end("x".repeat(27_000));
});
await once(site.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");

async function startProxy(database) {
  const [cwd, { bot, keys }] = [scratchFolder(), await benchBot()];
  const { token, version, contact, origin } = bot.identity;
  writeFileSync(join(cwd, "bot.json"), JSON.stringify({ token, version, contact, origin }));
  const env = { BOTSEAL_CONFIG: "bot.json", BOTSEAL_KEYS_FILE: keys, BOTSEAL_DATABASE_URL: database };
  // Not execFileSync, which would stop the relay in this process.
  const [status] = await once(spawn(process.execPath, [COMMAND, "database", "create"], { cwd, env }), "exit");
  assert.equal(status, 0);
  const proxy = await startServer(
    (port) => [process.execPath, COMMAND, "proxy", "--port", port, "--allow-private", "--no-password"],
    { cwd, env },
  );
  async function get(host, path) {
    const url = `http://${host}:${site.address().port}${path}`;
    const [response] = await once(
      request({ host: "127.0.0.1", port: proxy.port, path: url, headers: { host: new URL(url).host } }).end(),
      "response",
    );
    await once(response.resume(), "end");
    assert.equal(response.statusCode, 200);
  }
  return { ...proxy, get };
}

async function startPostgres() {
  const [cwd, port] = [scratchFolder(), await freePort()];
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  const run = (name, ...args) =>
    execFileSync(join(dirname(findPostgres()), name), ["-D", "data", ...args], {
      ...user,
      cwd,
      stdio: "ignore",
    });
  run("initdb", "-U", "bot", "-A", "trust");
  run("pg_ctl", "-o", `-p ${port} -h 127.0.0.1 -k ''`, "start");
  process.prependListener("exit", () => run("pg_ctl", "-m", "immediate", "stop"));
  return port;
}

const relay = await startRelay(await startPostgres(), ROUND_TRIP_MS / 2);
const distant = await startProxy(`postgres://bot@127.0.0.1:${relay.port}/postgres`);
console.log(`\nOne host at the default five requests a second, with PostgreSQL ${ROUND_TRIP_MS} ms away`);
for (const clients of [1, 8]) {
  await distant.get("shop.localhost", "/");
  const before = relay.roundTrips;
  arrivals.length = 0;
  let left = REQUESTS;
  await Promise.all(
    Array.from({ length: clients }, async () => {
      while (left-- > 0) await distant.get("shop.localhost", "/");
    }),
  );
  const rate = ((REQUESTS - 1) * 1000) / (arrivals.at(-1) - arrivals[0]);
  const each = (relay.roundTrips - before) / REQUESTS;
  console.log(
    `  ${clients} at a time: ${rate.toFixed(2)} requests a second, and ${each.toFixed(1)} round trips for each`,
  );
}

const local = await startProxy("bot.db");
const written = () => Number(/^wchar: (\d+)/m.exec(readFileSync(`/proc/${local.pid}/io`, "utf8"))[1]);
for (let host = 0; host < HANGING_HOSTS; host++) {
  // Two are sent, and the third waits for them.
  for (let count = 0; count < 3; count++) local.get(`host${host}.localhost`, "/hang").catch(() => {});
  if (host % 50 === 0) await sleep(100);
}
while (hanging < 2 * HANGING_HOSTS) await sleep(100);
await sleep(2000);
const [used, bytes] = [processorMs(local), written()];
await sleep(WATCH_MS);
assert.equal(hanging, 2 * HANGING_HOSTS);
console.log(`\nThe proxy on SQLite, while ${HANGING_HOSTS} hosts hang and a request waits for each`);
console.log(
  `  ${((processorMs(local) - used) / WATCH_MS).toFixed(2)} of a core, and ${((written() - bytes) / WATCH_MS / 1000).toFixed(2)} MB written a second`,
);
process.exit();
