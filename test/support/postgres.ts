import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import pg from "pg";
import { describe } from "vitest";
import { addCleanup, scratchFolder } from "./cleanup.ts";
import { need } from "./needs.ts";
import { eventually, launchServer } from "./processes.ts";
import { findPostgres, findProgram } from "./programs.mjs";
import { freePort } from "./servers.ts";

/** Like `describe.each(["SQLite", "PostgreSQL"])`, with the "postgres" tag on the second suite alone. */
export function describeDatabases(title, suite) {
  describe.each(["SQLite"])(title, suite);
  describe.each(["PostgreSQL"])(title, { tags: ["postgres"] }, suite);
}

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A server of the test's own, whose `newDatabase` gives the URL of an empty database. `tls` is a key's and a certificate's paths. */
export async function startPostgres({ tls, standbyOf, port, checksPasswords } = {}) {
  need("postgres");
  const [folder, user] = [scratchFolder(), account()];
  port ??= await freePort();
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const program = (name) => join(dirname(findPostgres()), name);
  const options = { ...user, cwd: folder, stdio: "ignore" };
  const setUp = ["-D", "data", "-U", "bot", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
  const [name, args] = standbyOf
    ? ["pg_basebackup", ["-D", "data", "-R", "-N", "-c", "fast", "-d", standbyOf.urlOf("postgres")]]
    : ["initdb", setUp];
  const [status] = await once(spawn(program(name), args, options), "exit");
  if (status !== 0) throw new Error(`${name} exited with ${status}`);
  for (const [source, target] of tls
    ? [
        [tls.key, "server.key"],
        [tls.certificate, "server.crt"],
      ]
    : []) {
    copyFileSync(source, join(folder, "data", target));
    if (user.uid) chownSync(join(folder, "data", target), user.uid, user.gid);
  }

  if (checksPasswords)
    writeFileSync(
      join(folder, "data/pg_hba.conf"),
      "host all bot all trust\nhost all all all scram-sha-256\n",
    );

  const urlOf = (name) => `postgres://bot:hunter2@127.0.0.1:${port}/${name}`;
  let server;
  let databases = 0;

  async function query(text, url = urlOf("postgres")) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  async function start() {
    const settings = ["-D", "data", "-p", String(port), "-h", "127.0.0.1", "-k", "", "-c", "fsync=off"];
    server = spawn(program("postgres"), [...settings, "-c", `ssl=${tls ? "on" : "off"}`], options);
    await eventually(() => query("select 1"));
  }

  /** Stops the server without a clean shutdown: every connection breaks, and the next start recovers from the log. */
  async function crash() {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill("SIGQUIT");
    await once(server, "exit");
  }

  async function newDatabase() {
    databases++;
    const name = `bot${databases}`;
    await query(`create database ${name}`);
    return urlOf(name);
  }

  async function recreate(url) {
    const name = new URL(url).pathname.slice(1);
    await query(`drop database ${name} with (force)`);
    await query(`create database ${name}`);
  }

  addCleanup(crash);
  await start();
  return { port, program, urlOf, query, start, crash, newDatabase, recreate };
}

/** In transaction mode, with few connections to the server, so that clients share them. Gives its port. */
export async function startPgBouncer(postgres, poolSize) {
  const [folder, port, user] = [scratchFolder(), await freePort(), account()];
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const settings = `[databases]
    * = host=127.0.0.1 port=${postgres.port} user=bot
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = ${port}
    unix_socket_dir =
    auth_type = any
    pool_mode = transaction
    default_pool_size = ${poolSize}`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings.replace(/^ +/gm, ""));
  const args = [...(user.uid ? ["--user", "nobody"] : []), "pgbouncer.ini"];
  await launchServer(port, findProgram("pgbouncer"), args, { cwd: folder });
  return port;
}
