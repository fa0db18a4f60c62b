// @module-tag build
// @module-tag python
// The script looks for the files of these at fixed paths, where nothing can stand in for them.
// @module-tag nginx
// @module-tag nginx-lua
// @module-tag word-list
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/cleanup.ts";
import { eventually, launch } from "../support/processes.ts";
import { findProgram, findPython } from "../support/programs.mjs";

const PRESENT =
  "chromium python3 fc-list nginx apache2 caddy redis-server postgres pgbouncer haproxy promtool docker-compose faketime openssl wget scrapy tinyproxy java go php php-fpm logrotate systemd-analyze zstd xz bzip2 lz4";
const IN_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
const QUESTION = "[y/N]";
const LEFT_OUT = 'curl: tests tagged "curl"';

/** Runs the script on a path of stand-ins that lacks curl. With `answer`, it runs on a terminal. */
async function npmTest({ apt = "works", answer, CI = "", vitestStatus = 0 }) {
  const bin = scratchFolder();
  const standIn = (name, line) => writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  for (const name of PRESENT.split(" ")) standIn(name, "echo present");
  standIn("vitest", `echo "vitest $* without [$TEST_LEAVE_OUT]"; exit ${vitestStatus}`);
  standIn("sudo", 'exec "$@"');
  symlinkSync(findProgram("env"), join(bin, "env"));
  if (apt === "works") standIn("apt-get", `[ "$1" = install ] && echo "$*" > ${bin}/curl`);
  if (apt === "fails") standIn("apt-get", "exit 100");

  const command = ["env", `PATH=${bin}`, process.execPath, "scripts/run-tests.mjs", "keys"];
  if (answer !== undefined) command.unshift(findPython("pty"), "-c", IN_TERMINAL);
  const running = launch(command[0], command.slice(1), { env: { CI } });
  if (answer !== undefined && !CI) {
    await eventually(() => expect(running.stdout).toContain(QUESTION));
    running.child.stdin.write(answer);
  }
  const [status] = await running.closed;
  const installed = existsSync(join(bin, "curl")) && readFileSync(join(bin, "curl"), "utf8");
  return { status, installed, output: running.stdout + running.stderr };
}

it.each([
  ["on a terminal, after a yes", { answer: "Y\n" }, true],
  ["without a terminal", {}, false],
  ["in CI, even on a terminal", { CI: "true", answer: "" }, false],
])("installs what is missing %s, and leaves nothing out", async (_, setting, asks) => {
  const { status, installed, output } = await npmTest(setting);
  expect([status, output.includes(QUESTION)]).toEqual([0, asks]);
  expect(installed).toMatch(/ curl\n$/);
  expect(output).toContain("vitest run keys without []");
  expect(output).not.toContain(LEFT_OUT);
});

it.each([
  ["the answer is no", { answer: "n\n" }],
  ["the answer is empty", { answer: "\n" }],
  ["the input ends", { answer: "\x04" }],
  ["the system has no apt-get", { apt: "absent" }],
])("runs what it can, and names the rest, when %s", async (_, setting) => {
  const { status, installed, output } = await npmTest(setting);
  expect([status, installed]).toEqual([0, false]);
  expect(output).toContain("vitest run keys without [curl]");
  expect(output).toContain(LEFT_OUT);
});

it.each([
  ["in CI", { apt: "absent", CI: "true" }],
  ["on Debian", { apt: "fails" }],
])("fails %s when a program cannot be installed", async (_, setting) => {
  const { status, output } = await npmTest(setting);
  expect(status).toBe(1);
  expect(output).toContain("Install these, and run the tests again:\n  curl\n");
  expect(output).not.toContain("vitest run");
});

it("fails when a test does", async () => {
  expect((await npmTest({ apt: "absent", vitestStatus: 1 })).status).toBe(1);
});
