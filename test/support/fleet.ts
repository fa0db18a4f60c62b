import { execFileSync } from "node:child_process";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createDatabase, openDatabase } from "../../lib/database/database.ts";
import { readHistory } from "../../lib/database/history.ts";
import { loadCrawler } from "../../lib/adapters/node/bot/crawler.ts";
import { botFolder, TEST_BOT } from "./bots.ts";
import { scratchFolder } from "./cleanup.ts";
import { need } from "./needs.ts";
import { botseal, eventually, launch } from "./processes.ts";

// Fetches each URL from standard input without waiting for earlier ones, and prints the status or error code.
const WORKER = `
  import { createInterface } from "node:readline";
  import { loadBot } from "botseal";
  const bot = await loadBot({ allowPrivate: true });
  console.log("ready");
  for await (const url of createInterface({ input: process.stdin })) {
    bot.fetch(url).then(async (response) => (await response.text(), response.status))
      .catch((error) => error.code ?? error.name).then((outcome) => console.log(String(outcome)));
  }`;

/** A bot with a database of its own: in `postgres` if that is given, else in SQLite. */
export async function fleet(postgres, fields = {}, { withDatabase = true } = {}) {
  const settings = { database: postgres ? true : "bot.db", ...fields };
  const { folder, env, keyFile } = await botFolder(settings, { withDatabase });
  const names = { ...TEST_BOT, ...fields };
  if (postgres) env.BOTSEAL_DATABASE_URL = await postgres.newDatabase();
  if (postgres && withDatabase) await createDatabase(env.BOTSEAL_DATABASE_URL, names);
  const location = env.BOTSEAL_DATABASE_URL ?? join(folder, "bot.db");
  const command = (words, options) => botseal(words, { env, cwd: folder, ...options });

  function open() {
    const database = openDatabase(location, names);
    onTestFinished(database.close);
    return database;
  }

  /** A crawler in this process. */
  async function crawler(options) {
    vi.stubEnv("BOTSEAL_DATABASE_URL", location);
    const loading = loadCrawler({
      config: env.BOTSEAL_CONFIG,
      keys: keyFile,
      allowPrivate: true,
      ...options,
    });
    const loaded = await loading.finally(() => vi.unstubAllEnvs());
    onTestFinished(loaded.close);
    return loaded;
  }

  /** A crawler in a process of its own. */
  async function worker(variables) {
    const running = launch(process.execPath, ["--input-type=module", "-e", WORKER], {
      env: { ...env, ...variables },
    });
    const lines = () => running.stdout.split("\n").slice(0, -1);
    const until = (count) =>
      eventually(() => {
        if (lines().length < count) throw new Error(`It printed only: ${running.stdout}${running.stderr}`);
      });
    await until(1);
    const send = (...urls) => running.child.stdin.write(`${urls.join("\n")}\n`);
    async function fetch(...urls) {
      const before = lines().length;
      send(...urls);
      await until(before + urls.length);
      return lines().slice(before);
    }
    return { child: running.child, closed: running.closed, send, fetch };
  }

  /** Deletes the database. PostgreSQL is left with an empty database of the same name. */
  async function lose() {
    if (postgres) await postgres.recreate(location);
    else rmSync(location);
  }

  const history = async (host) => (await command(`history ${host} --json`)).json().requests;
  return { folder, env, location, command, open, crawler, worker, lose, history };
}

/** The intervals between consecutive times. */
export const intervalsBetween = (times) => times.slice(1).map((time, index) => time - times[index]);

export const doneOrErrorCode = (promise) =>
  promise.then(
    () => "done",
    (error) => error.code,
  );

export async function historyOf(database, host) {
  const requests = [];
  for await (const page of readHistory(database, host, { from: 0, to: 2 ** 50 })) requests.push(...page);
  return requests;
}

const inKeyOrder = (totals) =>
  [...totals].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, total]) => total);

export async function totalsOf(database) {
  const key = ["host_key", "day", "caller", "kind", "status", "failure"];
  const rows = await database.read(({ db }) =>
    db
      .selectFrom("botseal_totals")
      .select([...key, "requests", "bytes"])
      .execute(),
  );
  return inKeyOrder(rows.map((row) => [key.map((column) => row[column]).join(), { ...row }]));
}

/** What `totalsOf` must give, summed here from the record. */
export async function sumsOfRecord(database) {
  const sums = new Map();
  for (const row of await database.read(({ db }) =>
    db.selectFrom("botseal_requests").selectAll().execute(),
  )) {
    const day = Math.floor(row.time / 86_400_000);
    const key = {
      host_key: row.host_key,
      day,
      caller: row.caller ?? "",
      kind: row.kind,
      status: row.status ?? 0,
      failure: row.failure ?? "",
    };
    const name = Object.values(key).join();
    const { requests = 0, bytes = 0 } = sums.get(name) ?? {};
    sums.set(name, { ...key, requests: requests + 1, bytes: bytes + (row.bytes ?? 0) });
  }
  return inKeyOrder(sums);
}

/** A killed process leaves a semaphore that is named after its id, and faketime fails when it gets that id again. */
function faketimeLibrary(tries = 20) {
  need("faketime");
  const args = ["-m", "-f", "+0", "printenv", "LD_PRELOAD"];
  try {
    return execFileSync("faketime", args, { encoding: "utf8", stdio: "pipe" }).trim();
  } catch (error) {
    if (tries === 1 || !error.stderr?.includes("sem_open")) throw error;
    return faketimeLibrary(tries - 1);
  }
}

/** Variables for processes whose clocks and timers run `speed` times as fast. */
export const fastClock = (speed) => ({
  LD_PRELOAD: faketimeLibrary(),
  FAKETIME: `+0 x${speed}`,
  FAKETIME_DONT_FAKE_MONOTONIC: "0",
});

/** Variables for a process whose clock can be set, as with "+31d". Its monotonic clock is left alone. */
export function settableClock(offset = "+0") {
  const file = join(scratchFolder(), "offset");
  const set = (text) => {
    writeFileSync(`${file}.draft`, text);
    renameSync(`${file}.draft`, file);
  };
  set(offset);
  const variables = {
    LD_PRELOAD: faketimeLibrary(),
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  };
  return { set, variables };
}
