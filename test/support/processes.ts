import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { addCleanup } from "./cleanup.ts";
import { need } from "./needs.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = `${ROOT}dist/cli/main.js`;

const TAG_OF_PROGRAM = {
  apache2: "apache",
  caddy: "caddy",
  curl: "curl",
  "docker-compose": "compose",
  haproxy: "haproxy",
  nginx: "nginx",
  openssl: "openssl",
  pgbouncer: "pgbouncer",
  promtool: "promtool",
  python3: "python",
  "redis-cli": "redis",
  "redis-server": "redis",
  tinyproxy: "tinyproxy",
};
const ON_EVERY_SYSTEM = ["cp", "diff", "git", "grep", "tar"];
const CLIENT_IN_SCRIPT = /(?<=^|[\s'(])(?:curl|openssl|scrapy|wget)(?=\s)/g;

function checkNeeds(program, args, cwd) {
  if (!program) throw new Error('A program that this test starts is not installed. "npm test" names it.');
  const [name, line] = [basename(program), args.join(" ")];
  if (ON_EVERY_SYSTEM.includes(name)) return;
  // Node, npm or a shell can load dist/ without naming it.
  need(TAG_OF_PROGRAM[name] ?? "build");
  if (line.includes(CLI)) need("build");
  const startsSite = line.includes(`${CLI} site start`) && !args.includes("--help");
  if (startsSite && resolve(cwd) === resolve(ROOT)) need("site");
  for (const client of line.match(CLIENT_IN_SCRIPT) ?? []) need(client);
}

export function launch(program, args, { env, cwd = ROOT } = {}) {
  checkNeeds(program, args, cwd);
  const child = spawn(program, args, { cwd, env: { ...process.env, NODE_ENV: undefined, ...env } });
  const running = { child, stdout: "", stderr: "", closed: once(child, "close") };
  child.stdout.setEncoding("utf8").on("data", (text) => (running.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (running.stderr += text));
  child.stdin.on("error", () => {});
  running.stop = async () => {
    child.kill();
    await running.closed;
  };
  addCleanup(running.stop);
  return running;
}

export async function run(program, args, { input, ...options } = {}) {
  const running = launch(program, args, options);
  running.child.stdin.end(input);
  const [status] = await running.closed;
  const { stdout, stderr } = running;
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** Runs the built command. `args` is an array, or words with spaces between them. */
export const botseal = (args, options) =>
  run(process.execPath, [CLI, ...(Array.isArray(args) ? args : args.split(" "))], options);

export const eventually = (check, timeout = 30_000) => vi.waitFor(check, { timeout, interval: 25 });

/** Starts a program, and waits until it accepts connections on `port`. */
export async function launchServer(port, program, args, options, timeout) {
  const running = launch(program, args, options);
  await eventually(async () => {
    if (running.child.exitCode !== null) return;
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect").finally(() => socket.destroy());
  }, timeout);
  if (running.child.exitCode !== null)
    throw new Error(`${program} stopped:\n${running.stdout}${running.stderr}`);
  return running;
}
