// @module-tag build
// @module-tag curl
// @module-tag nginx
import { chmodSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { addCleanup, scratchFolder } from "../support/cleanup.ts";
import { eventually, launch, ROOT, run } from "../support/processes.ts";
import { findProgram } from "../support/programs.mjs";
import { freePort } from "../support/servers.ts";
import { expectOutput, readTutorial, shellFor } from "../support/tutorial.ts";

const CONFIGURATIONS = [
  "site-owner/nginx.conf",
  "site-owner/application.conf",
  "gate/nginx-without-lua.conf",
];

/** The part of a clone that the tutorial uses, with other addresses in place of the printed ones. */
function cloneWith(addresses) {
  const clone = scratchFolder();
  chmodSync(clone, 0o755);
  for (const name of ["site-owner", "gate"])
    cpSync(join(ROOT, "examples", name), join(clone, "examples", name), { recursive: true });
  for (const name of CONFIGURATIONS) {
    const file = join(clone, "examples", name);
    const text = readFileSync(file, "utf8").replace(/127\.0\.0\.1:\d+/g, (printed) => addresses[printed]);
    writeFileSync(file, text);
  }
  return clone;
}

it("takes a site owner from a log file to rules that hold, with the output that it prints", async () => {
  const gatePort = await freePort();
  const addresses = {
    "127.0.0.1:8000": `127.0.0.1:${await freePort()}`,
    "127.0.0.1:8080": `127.0.0.1:${await freePort()}`,
    "127.0.0.1:8421": `127.0.0.1:${gatePort}`,
  };
  const [setUp, ...steps] = readTutorial("docs/tutorial-site-owner.md", {
    ...addresses,
    "npx botseal gate": `exec npx botseal gate --port ${gatePort}`,
  });
  const clone = cloneWith(addresses);
  const entered = await run(...shellFor({ text: `${setUp.text}pwd` }), { cwd: clone });
  const shop = entered.stdout.trim();
  const terminal = { cwd: shop, env: { PATH: `${dirname(findProgram("nginx"))}:${process.env.PATH}` } };

  const pidFile = join(shop, "nginx.pid");
  addCleanup(() => existsSync(pidFile) && process.kill(Number(readFileSync(pidFile, "utf8"))));
  const retiredWorkers = () => readFileSync(join(shop, "error.log"), "utf8").split("exited with code").length;
  // Each block gets a shell of its own, which must know the functions that the reader's would.
  const functions = steps.flatMap(({ text }) => text.match(/^\w+\(\) \{.*\n/gm) ?? []).join("");

  let gate;
  for (const step of steps) {
    if (step.tags.includes("second-terminal")) {
      gate = launch(...shellFor(step), terminal);
      await eventually(() => expectOutput(gate.stdout, step.output));
      continue;
    }
    if (step.text.includes("-s quit")) await gate.stop();
    const reloads = step.text.includes("-s reload");
    const before = reloads && retiredWorkers();
    const { stdout } = await run(...shellFor({ text: functions + step.text }), terminal);
    expectOutput(stdout, step.output ?? "");
    // Until the old worker has gone, it may answer by the old rules.
    if (reloads) await eventually(() => expect(retiredWorkers()).toBeGreaterThan(before));
  }
  await eventually(() => expect(existsSync(pidFile)).toBe(false));
}, 120_000);
