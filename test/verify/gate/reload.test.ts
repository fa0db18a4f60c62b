// @module-tag build
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../support/cleanup.ts";
import { serveDns } from "../../support/dns.ts";
import { botseal, CLI, eventually, launch } from "../../support/processes.ts";
import { publishedBot } from "../../support/published-bot.ts";
import { freePort, rawRequest } from "../../support/servers.ts";

const DENY_FLEET = { userAgent: "Fleet", action: "deny" };
const dns = await serveDns();

function policyFile(...rules) {
  const file = join(scratchFolder(), "policy.json");
  writeFileSync(file, JSON.stringify({ rules }));
  return file;
}

async function launchGate(options) {
  const port = await freePort();
  const words = `gate --host 127.0.0.1 --port ${port} --dns ${dns.address} ${options}`;
  const gate = launch(process.execPath, [CLI, ...words.split(" ")]);
  const origin = `http://127.0.0.1:${port}/`;
  const says = (text, from = 0) => eventually(() => expect(gate.stderr.slice(from)).toContain(text));
  async function hangUp(answer) {
    const from = gate.stderr.length;
    gate.child.kill("SIGHUP");
    await says(answer, from);
    return gate.stderr.slice(from);
  }
  const status = async (userAgent) =>
    (await rawRequest(origin, { headers: { "user-agent": userAgent } })).status;
  return Object.assign(gate, { origin, says, hangUp, status });
}

async function startGate(options) {
  const gate = await launchGate(options);
  await gate.says("is listening");
  return gate;
}

describe("on SIGHUP, the gate", () => {
  it("takes the new policy, and keeps its counts, nonces and keys", async () => {
    const limit = { userAgent: "Slowed", action: "limit", perMinute: 5, shared: true };
    const file = policyFile(limit);
    const gate = await startGate(`--allow-private --policy ${file}`);
    const { bot, directory, agent } = await publishedBot();
    const reason = async (headers) => (await rawRequest(gate.origin, { headers })).headers["botseal-reason"];
    const signed = await bot.sign({ url: gate.origin });
    expect([await reason(signed), await gate.status("Slowed"), await gate.status("Fleet")]).toEqual([
      "none",
      200,
      200,
    ]);

    writeFileSync(
      file,
      JSON.stringify({ rules: [{ agent, action: "allow" }, DENY_FLEET, { ...limit, perMinute: 2 }] }),
    );
    await gate.hangUp("enforces it");
    expect([await gate.status("Fleet"), await gate.status("Slowed"), await gate.status("Slowed")]).toEqual([
      403, 200, 429,
    ]);
    expect([await reason(signed), await reason(await bot.sign({ url: gate.origin }))]).toEqual([
      "replayed",
      "none",
    ]);
    expect(directory.requests).toHaveLength(1);
  });

  it("keeps the old policy in place of each kind of wrong one, and takes a mended one", async () => {
    const file = policyFile(DENY_FLEET);
    const options = `--offline --policy ${file}`;
    const gate = await startGate(options);
    for (const [text, cause] of [
      ["", "not valid JSON"],
      ['{ "rule": [] }', "unknown field"],
      ['{ "rules": [{ "crawler": "Google-Extended", "action": "deny" }] }', "can never match"],
      ['{ "rules": [{ "address": "192.0.2.1", "action": "deny" }] }', "--trusted-proxy"],
      [undefined, file],
    ]) {
      if (text === undefined) rmSync(file);
      else writeFileSync(file, text);
      expect(await gate.hangUp("keeps its previous policy")).toContain(cause);
      expect(await gate.status("Fleet")).toBe(403);
      expect(await botseal(`gate --host shop.test ${options} --check`)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(cause),
      });
    }
    writeFileSync(file, "{}");
    await gate.hangUp("enforces it");
    expect(await gate.status("Fleet")).toBe(200);
  });

  it("carries on without a policy, or with one from standard input", async () => {
    const [observer, piped] = [await startGate("--offline"), await launchGate("--offline --policy -")];
    piped.child.stdin.end(JSON.stringify({ rules: [DENY_FLEET] }));
    await piped.says("is listening");
    for (const gate of [observer, piped]) await gate.hangUp("no policy file");
    expect([await observer.status("Fleet"), await piped.status("Fleet")]).toEqual([200, 403]);
  });

  it("finishes starting, and then reads the policy again", async () => {
    const file = join(scratchFolder(), "policy.json");
    // A named pipe holds the start at the point where it reads the policy.
    execFileSync("mkfifo", [file]);
    const gate = await launchGate(`--offline --policy ${file}`);
    const pipe = await open(file, "w");
    rmSync(file);
    writeFileSync(file, JSON.stringify({ rules: [DENY_FLEET] }));
    gate.child.kill("SIGHUP");
    await pipe.writeFile("{}");
    await pipe.close();
    await gate.says("enforces it");
    expect(await gate.status("Fleet")).toBe(403);
  });
});

it("checks a policy while another gate has the port", async () => {
  const options = `--offline --policy ${policyFile(DENY_FLEET)}`;
  const { port } = new URL((await startGate(options)).origin);
  const result = await botseal(`gate --host shop.test --port ${port} ${options} --check --json`);
  expect([result.status, result.json()]).toEqual([0, { ok: true }]);
});

it.each([
  ["--listen 127.0.0.1:8421", "The port goes in --port"],
  ["--port 70000", "up to 65535"],
])("fails the check with %s", async (option, cause) =>
  expect(await botseal(`gate --host shop.test --offline --check ${option}`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  }),
);

describe("a file of records", () => {
  it("must be writable at the start", async () =>
    expect(
      await botseal(`gate --host shop.test --port 0 --offline --records ${scratchFolder()}/no/file`),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("cannot write its records"),
    }));

  it("can go and come back while the gate goes on, and is not for everybody to read", async () => {
    const folder = scratchFolder();
    const gate = await startGate(
      `--offline --policy ${policyFile(DENY_FLEET)} --records ${folder}/gate.jsonl`,
    );
    rmSync(folder, { recursive: true });
    expect(await gate.status("Fleet")).toBe(403);
    await gate.says("records are being lost");
    mkdirSync(folder);
    await gate.status("Later");
    await gate.stop();
    expect(JSON.parse(readFileSync(`${folder}/gate.jsonl`, "utf8")).userAgent).toBe("Later");
    expect([statSync(`${folder}/gate.jsonl`).mode & 0o7, gate.stdout]).toEqual([0, ""]);
  });
});
