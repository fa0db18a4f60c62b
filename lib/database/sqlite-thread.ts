// Runs one query on a thread and a connection of its own, since SQLite keeps the thread that calls it busy.
import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { CompiledQuery } from "kysely";

// The rows cross as JSON, which is quicker than cloning each.
const PROGRAM = `
  const { parentPort, workerData: { driver, path, sql, parameters } } = require("node:worker_threads");
  const file = new (require(driver).DatabaseSync)(path, { readOnly: true, timeout: 10_000 });
  parentPort.postMessage(JSON.stringify(file.prepare(sql).all(...parameters)));
  file.close();`;

export async function queryOnThread<Row>(
  path: string,
  { sql, parameters }: CompiledQuery<Row>,
): Promise<Row[]> {
  const driver = createRequire(import.meta.url).resolve("@photostructure/sqlite");
  const worker = new Worker(PROGRAM, {
    eval: true,
    execArgv: [],
    workerData: { driver, path, sql, parameters },
  });
  const [rows] = await once(worker, "message");
  return JSON.parse(rows);
}
