// @module-tag build
import { generateKeyPairSync, hash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { generateKeyPair } from "../../lib/adapters/node/bot/key-pairs.ts";
import { isPublishedTestKey } from "../../lib/protocol/keys/test-keys.ts";
import { botFolder } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { rotateAt } from "../support/key-history.ts";
import { botseal, CLI, launch, run } from "../support/processes.ts";
import { serve } from "../support/servers.ts";
import { describeVectors } from "../support/vectors.ts";

async function operator(fields, options) {
  const bot = await botFolder(fields, options);
  const keys = (words, more) => botseal(`keys ${words}`, { env: bot.env, ...more });
  const text = () => readFileSync(bot.keyFile, "utf8");
  const states = async (words = "") => (await keys(`list --json${words}`)).json().map((key) => key.state);
  return { ...bot, keys, text, states, stored: () => JSON.parse(text()).keys };
}

const asJwk = ({ x, d }) => JSON.stringify({ kty: "OKP", crv: "Ed25519", x, d });
const pemOf = (type, options) =>
  generateKeyPairSync(type, {
    ...options,
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  });

/** It takes thousands of tries, so none of them waits for the thread pool. */
function pairWhoseIdStartsWith(prefix) {
  for (;;) {
    const { publicKey, privateKey } = generateKeyPairSync("ed25519", {
      privateKeyEncoding: { type: "pkcs8", format: "der" },
      publicKeyEncoding: { type: "spki", format: "der" },
    });
    const [x, d] = [publicKey, privateKey].map((der) => der.subarray(-32).toString("base64url"));
    const id = hash("sha256", JSON.stringify({ crv: "Ed25519", kty: "OKP", x }), "base64url");
    if (id.startsWith(prefix)) return { id, x, d };
  }
}

describe("create", () => {
  it("makes a private, versioned file that git ignores, and never overwrites it", async () => {
    const cwd = scratchFolder();
    const path = join(cwd, ".botseal/keys.json");
    expect(await botseal("keys create", { cwd })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("Next"),
    });
    const text = readFileSync(path, "utf8");
    expect(JSON.parse(text).version).toBe(1);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    await run("git", ["init"], { cwd });
    expect((await run("git", ["status", "--porcelain"], { cwd })).stdout).toBe("");
    expect((await botseal("keys create", { cwd })).status).toBe(2);
    expect(readFileSync(path, "utf8")).toBe(text);
  });

  it.each([
    ["", /damaged/],
    ['{"version":2}', /Upgrade Botseal/],
    ['{"kty":"OKP"}', /keys import/],
  ])("leaves the unreadable file %j alone", async (content, message) => {
    const { keys, keyFile, text } = await operator();
    writeFileSync(keyFile, content);
    expect(await keys("create")).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(text()).toBe(content);
  });
});

describe("publish", () => {
  it("writes the file that later changes rewrite, and gives an automatic rotation its deadline", async () => {
    const { keys, folder } = await operator();
    const path = join(folder, "directory.json");
    for (const days of ["0", "1.5", "1e2", "3651"])
      expect((await keys(`publish --days ${days}`)).status).toBe(2);
    expect(existsSync(path)).toBe(false);
    const publication = await keys("publish --days 20 --json");
    expect(publication.json()).toMatchObject({
      path,
      origin: "https://bot.test",
      keys: [{ state: "active" }],
    });
    expect((await keys("list")).stderr).toContain(`end at ${publication.json().expiresAt}`);

    const rotation = await keys("rotate --auto --json");
    const deadline = new Date(Date.parse(rotation.json().activeFrom) - 86_400_000).toISOString();
    expect(rotation.stderr).toContain(`must have it by ${deadline.replace(".000", "")}`);
    expect(rotation.stderr).toContain("A site that reads this very file has the change.");
    expect(readFileSync(path, "utf8")).toContain(rotation.json().id);
  });

  it("does not let a failed write stop a revocation, or pass for success", async () => {
    const { keys, folder, stored, states } = await operator();
    await keys("publish");
    mkdirSync(join(folder, "directory.json.draft"));
    expect(await keys(`revoke ${stored()[0].id}`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/directory.json has NOT[^]*keys publish/),
    });
    expect(await states()).toEqual(["revoked", "active"]);
  });
});

describe("activate", () => {
  it("waits for the live directory to list the key, unless forced", async () => {
    const live = await serve((_, response) => response.end('{"keys":[]}'));
    const { keys, keyFile, states } = await operator({ origin: live.origin });
    const id = await rotateAt(keyFile, "2024-01-01");
    expect(await keys(`activate ${id}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("does not list"),
    });
    await live.close();
    expect((await keys(`activate ${id}`)).status).toBe(3);
    expect((await keys(`activate ${id} --force`)).status).toBe(0);
    expect(await states()).toEqual(["retiring", "active"]);
  });
});

describe("revoke", () => {
  it("puts a new key in the active one's place, and keeps only its public half", async () => {
    const { keys, states, stored, text } = await operator();
    const [old] = stored();
    expect((await keys(`revoke ${old.id}`)).stderr).toMatch(/72 hours[^]*purge[^]*vendor/);
    expect(await states()).toEqual(["revoked", "active"]);
    expect(text()).toContain(old.x);
    expect(text()).not.toContain(old.d);
    expect((await keys("import -", { input: asJwk(old) })).stderr).toContain("as revoked");
  });

  it("promotes the pending key", async () => {
    const { keys, states, stored } = await operator();
    await keys("rotate");
    expect((await keys(`revoke ${stored()[0].id}`)).stderr).toContain(`so did ${stored()[1].id}`);
    expect(await states()).toEqual(["revoked", "active"]);
  });

  it("cancels an automatic rotation", async () => {
    const { keys, states, stored } = await operator();
    await keys("rotate --auto");
    await keys(`revoke ${stored()[1].id}`);
    expect(await states(" --at 2100-01-01")).toEqual(["active", "revoked"]);
  });

  it.each(["-h", "-V", "--"])("takes an id that begins with %s", async (prefix) => {
    const pair = pairWhoseIdStartsWith(prefix);
    const { keys } = await operator();
    await keys("import -", { input: asJwk(pair) });
    expect((await keys(`revoke ${pair.id} --json`)).json()).toMatchObject({ id: pair.id, state: "revoked" });
  });
});

describe("import and export", () => {
  it("takes PEM as Windows saves it, then a JWK as pending", async () => {
    const { keys, states } = await operator({}, { keys: false });
    await keys("import -", {
      input: `\uFEFF\r\n${pemOf("ed25519").privateKey.replaceAll("\n", "\r\n\r\n")}`,
    });
    await keys("import -", { input: asJwk(await generateKeyPair()) });
    expect(await states()).toEqual(["active", "pending"]);
  });

  it("names what is wrong with a key", async () => {
    const { keys, keyFile } = await operator({}, { keys: false });
    const [one, other] = [await generateKeyPair(), await generateKeyPair()];
    for (const [input, message] of [
      [pemOf("ed25519").publicKey, "only a public key"],
      [pemOf("ec", { namedCurve: "P-256" }).privateKey, "type ec"],
      [asJwk({ x: one.x, d: other.d }), "does not belong"],
      [asJwk(one).slice(0, -1), "not a private key"],
    ]) {
      expect(await keys("import -", { input })).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(message),
      });
    }
    expect(existsSync(keyFile)).toBe(false);
  });

  it("exports what BOTSEAL_KEYS takes, under which nothing can be changed", async () => {
    const { keys, env, stored } = await operator();
    const other = { ...env, BOTSEAL_KEYS_FILE: "/nowhere", BOTSEAL_KEYS: (await keys("export")).stdout };
    expect((await keys("list --json", { env: other })).json()[0].id).toBe(stored()[0].id);
    expect(await keys("rotate", { env: other })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("would be lost"),
    });
  });

  it("sees BOTSEAL_KEYS in a .env file, as the site does", async () => {
    const { keys, folder } = await operator();
    writeFileSync(join(folder, ".env.local"), `BOTSEAL_KEYS=${(await keys("export")).stdout}`);
    expect((await keys("rotate", { cwd: folder })).stderr).toContain("would be lost");
    expect((await keys("list", { cwd: folder })).status).toBe(0);
  });

  it("never prints keys that were given in place of a path", async () => {
    const { keys, text, stored } = await operator();
    const { status, stderr } = await keys("list", { env: { BOTSEAL_KEYS_FILE: text() } });
    expect(status).toBe(2);
    expect(stderr).not.toContain(stored()[0].d);
  });
});

describeVectors("rfc9421.json", ({ keys: testKeys }) => {
  it("are refused as keys", async () => {
    for (const { thumbprint } of Object.values(testKeys)) expect(isPublishedTestKey(thumbprint)).toBe(true);
    const { jwk, thumbprint } = testKeys["test-key-ed25519"];
    const { keys, keyFile, text, stored } = await operator();
    expect((await keys("import -", { input: JSON.stringify(jwk) })).stderr).toContain("published test key");
    const [{ id, x, d }] = stored();
    writeFileSync(keyFile, text().replace(id, thumbprint).replace(x, jwk.x).replace(d, jwk.d));
    expect((await keys("list")).stderr).toContain("published test key");
  });
});

describe("the key file", () => {
  it("is not changed by a reading command, whatever the time", async () => {
    const { keys, env, text } = await operator();
    await keys("rotate --auto");
    const before = text();
    for (const words of ["keys list", "directory", "sign https://shop.test/"]) {
      expect((await botseal(`${words} --at 2100-01-01`, { env })).status).toBe(0);
    }
    expect(text()).toBe(before);
  });

  it("is refused when a key's halves do not match", async () => {
    const { keys, keyFile, text, stored } = await operator();
    writeFileSync(keyFile, text().replace(stored()[0].d, (await generateKeyPair()).d));
    expect((await keys("list")).stderr).toContain("do not belong together");
  });

  it("loses nothing to commands that run at once", async () => {
    const { keys, stored } = await operator({}, { keys: false });
    const created = await Promise.all([1, 2, 3].map(() => keys("create")));
    expect(created.map(({ status }) => status).sort()).toEqual([0, 2, 2]);
    await Promise.all(
      [1, 2, 3, 4, 5, 6].map(async () => keys("import -", { input: asJwk(await generateKeyPair()) })),
    );
    expect(stored()).toHaveLength(7);
  });

  it("stays whole when a command is killed at each step of its write", async () => {
    for (const step of [1, 2, 3, 4]) {
      const { env, folder, stored, load } = await operator();
      const [first] = stored();
      const command = launch(process.execPath, [CLI, "keys", "rotate"], { env });
      let events = 0;
      const watcher = watch(folder, () => ++events === step && command.child.kill("SIGKILL"));
      await command.closed;
      watcher.close();
      expect(stored()[0]).toEqual(first);
      expect((await (await load()).keys())[0].state).toBe("active");
    }
  });

  it("recovers from the lock and the draft that a killed command left", async () => {
    const { keys, keyFile, folder } = await operator();
    mkdirSync(`${keyFile}.lock`);
    utimesSync(`${keyFile}.lock`, 1, 1);
    writeFileSync(`${keyFile}.draft`, "half a file", { mode: 0o644 });
    expect((await keys("rotate")).status).toBe(0);
    expect(readdirSync(folder).sort()).toEqual(["bot.json", "keys.json"]);
    expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  });
});
