// BENCH_REQUESTS sets another size. Filling the record takes some minutes, and 3 GB of disk.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createDatabase, openDatabase } from "../dist/database/database.js";
import { COMMAND, median, megabytes, scratchFolder } from "./support.mjs";

const REQUESTS = Number(process.env.BENCH_REQUESTS ?? 10_000_000);
const DOMAINS = 10_000;
const DAYS = 30;
const DAY_MS = 86_400_000;
const KEY_ID = "k".repeat(43);

const folder = scratchFolder();
const [config, file] = [join(folder, "bot.json"), join(folder, "bot.db")];
const env = { BOTSEAL_CONFIG: config, BOTSEAL_DATABASE_URL: file };
const bot = { token: "BenchBot", version: "1", origin: "https://bot.test", contact: "bot@bot.test" };
writeFileSync(config, JSON.stringify(bot));
const botseal = (...words) =>
  execFileSync(process.execPath, [COMMAND, ...words], {
    env,
    cwd: folder,
    stdio: "pipe",
    maxBuffer: Infinity,
  });

const names = { ...bot, retiredTokens: [] };
await createDatabase(file, names);
botseal("keys", "create");
botseal("keys", "publish");
const database = openDatabase(file, names, { lazySync: true });
const run = (text) => database.write(({ db, sql }) => sql.raw(text).execute(db));
await database.read(({ db, sql }) => sql`pragma cache_size = -500000`.execute(db));
const numbers = (from, to) =>
  `with recursive list (n) as (select ${from} union all select n + 1 from list where n < ${to - 1})`;

// An even spread makes the most daily totals. Every day, each domain gets a request for robots.txt, pages for one of 50
// callers with a mix of statuses and failures, and some refusals.
const firstDay = Math.floor(Date.now() / DAY_MS) - DAYS + 1;
for (let day = 0; day < DAYS; day++) {
  const [from, to] = [day, day + 1].map((part) => Math.round((REQUESTS * part) / DAYS));
  const start = (firstDay + day) * DAY_MS;
  const length = Math.min(DAY_MS, Date.now() - start);
  await run(`${numbers(from, to)},
    request as (
      select n, (n - ${from}) * ${DOMAINS} / ${to - from} as site, n * 2654435761 % 1009 as luck from list
    ),
    marked as (select *, n = ${from} or site <> (n - ${from} - 1) * ${DOMAINS} / ${to - from} as robots from request)
    insert into botseal_requests
      (time, host_key, domain_length, kind, method, url, status, bytes, failure, caller, override, address, key_id, worker)
    select ${start} + (n - ${from}) * ${length} / ${to - from}, 'test.site' || site || '.www.', length('test.site' || site || '.'),
      'sent', 'GET', 'https://www.site' || site || '.test/' || iif(robots, 'robots.txt', 'products/' || n),
      case when robots or luck >= 70 then 200 when luck >= 40 then 301 when luck >= 15 then 404
        when luck >= 10 then 403 when luck >= 5 then 503 end,
      27000, iif(not robots and luck < 5, 'timeout', null), iif(robots, null, 'caller' || (site % 50)), 0,
      '192.0.2.' || (site % 256), '${KEY_ID}', 'worker1:1234'
    from marked`);
  await run(`${numbers(0, DOMAINS)} insert into botseal_refusals
    select 'test.site' || n || '.www.', 'caller' || (n % 50), 'robots-disallowed', ${firstDay + day}, 2 from list`);
}
const { dailyTotals } = JSON.parse(botseal("database", "status", "--json"));
await database.close();

const { domains, totals } = JSON.parse(botseal("report", "--json"));
assert.deepEqual([domains.length, totals.requests], [DOMAINS, REQUESTS]);
const count = (number) => number.toLocaleString("en");
console.log(
  `\nbotseal report, the whole command, from ${count(REQUESTS)} requests to ${count(DOMAINS)} domains in SQLite (${count(dailyTotals)} daily totals, ${megabytes(statSync(file).size)})`,
);
for (const words of [
  "--format table",
  "--format json",
  "--format csv",
  "--format html",
  "--caller caller7",
  "site7.test",
]) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const began = performance.now();
    botseal("report", ...words.split(" "));
    times.push(performance.now() - began);
  }
  console.log(`  ${words.padEnd(20)}${median(times).toFixed(0).padStart(8)} ms`);
}
