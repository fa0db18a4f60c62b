import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { nodeCryptography } from "../../../lib/adapters/node/cryptography.ts";
import { checkDirectory } from "../../../lib/index.ts";
import { reportLines } from "../../../lib/cli/output.ts";
import { WORDS } from "../../../lib/locales/words.ts";
import { toFields } from "../../../lib/protocol/http/message.ts";
import { diagnose } from "../../../lib/tools/doctor/doctor.ts";
import { doctorReport } from "../../../lib/tools/doctor/report.ts";
import { botFolder, DIRECTORY_PATH, makeBot, NOW, testClock } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { botseal, run } from "../../support/processes.ts";
import { publishedBot } from "../../support/published-bot.ts";
import { freePort, fromFetchHandler, serve } from "../../support/servers.ts";
import { peerKey, signedBy } from "../../support/signers.ts";
import { describeVectors } from "../../support/vectors.ts";

const PASS = { ietf: "pass", cloudflare: "pass", google: "pass" };
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const examine = ({ headers = {}, body, status = 200 }, { origin = "https://bot.test", now = NOW } = {}) =>
  diagnose(
    origin,
    { status, fields: toFields(headers), body: Buffer.from(body) },
    { now, cryptography: nodeCryptography },
  );

const good = await (await makeBot({}, { clock: testClock() })).directory();
const [jwk] = JSON.parse(good.body).keys;
const withHeaders = (headers) => ({ ...good, headers: { ...good.headers, ...headers } });
const withInput = (from, to) =>
  withHeaders({ "signature-input": good.headers["signature-input"].replace(from, to) });
const withKeys = (...keys) => ({ ...good, body: JSON.stringify({ keys }) });

it("passes our own directory, also from a cache 23 hours later", async () => {
  for (const now of [NOW, NOW + 23 * 3600]) {
    expect(await examine(good, { now })).toMatchObject({
      profiles: PASS,
      findings: [{ code: "signature-valid" }],
    });
  }
});

it.each([
  ["redirect", { status: 301, headers: { location: "https://www.bot.test/" }, body: "" }],
  ["status", { status: 403, body: "" }],
  ["html", { body: "\n<!DOCTYPE html><p>secret" }],
  ["not-json", { body: "secret" }],
  ["not-a-key-set", { body: "[]" }],
  ["bare-key", { body: JSON.stringify(jwk) }],
  ["no-keys", withKeys()],
  ["too-many-keys", withKeys(...Array(101).fill(jwk))],
  ["keys-unchecked", withKeys(...Array(1001).fill(0))],
  ["use-missing", withKeys({ ...jwk, use: undefined })],
  ["signature-alg", withInput(";tag", ';alg="rsa-pss-sha512";tag')],
  ["signature-malformed", withInput(/created=\d+/, "$&.0")],
  ["too-large", { ...good, body: good.body.padEnd(64_001) }],
  ["media-type", withHeaders({ "content-type": "application/json" })],
  ["media-type-parameter", withHeaders({ "content-type": `${good.headers["content-type"]}; charset=utf-8` })],
  ["no-cache-lifetime", withHeaders({ "cache-control": "no-store" })],
  ["long-cache-lifetime", withHeaders({ "cache-control": "max-age=90000" })],
  ["key-malformed", withKeys({ ...jwk, x: "secret" })],
  ["key-encoding", withKeys({ ...jwk, x: `${jwk.x}=` })],
  ["key-private-half", withKeys({ ...jwk, d: "secret" })],
  ["key-weak", withKeys({ ...jwk, x: "A".repeat(43) })],
  ["key-time-milliseconds", withKeys({ ...jwk, nbf: NOW * 1000 })],
  ["key-out-of-date", withKeys({ ...jwk, exp: NOW - 1 })],
  ["key-duplicate", withKeys(jwk, jwk)],
  ["kid-missing", withKeys({ ...jwk, kid: undefined })],
  ["kid-not-thumbprint", withKeys({ ...jwk, kid: "secret" })],
  ["alg-not-eddsa", withKeys({ ...jwk, alg: "ed25519" })],
  ["no-ed25519-key", withKeys((await peerKey("ecdsa-p256-sha256")).jwk)],
  ["key-without-signature", withKeys(jwk, (await peerKey()).jwk)],
  ["digest-missing", withHeaders({ "content-digest": undefined })],
  ["digest-mismatch", { ...good, body: `${good.body}\n` }],
  ["unsigned", withHeaders({ signature: undefined, "signature-input": undefined })],
  ["signature-malformed", withHeaders({ signature: undefined })],
  ["signature-missing-req", withInput(";req", "")],
  ["signature-omits-authority", withInput('"@authority";req ', "")],
  ["signature-omits-digest", withInput(' "content-digest"', "")],
  ["signature-tag", withInput("-directory", "")],
  ["signature-unknown-key", withInput('keyid="', 'keyid="x')],
  ["signature-mismatch", good, { origin: "https://other.test" }],
  ["signature-out-of-date", good, { now: NOW + 8 * 86400 }],
  ["signature-shorter-than-cache", good, { now: NOW + 6.5 * 86400 }],
  ["not-https", good, { origin: "http://bot.test" }],
  ["port-not-443", good, { origin: "https://bot.test:8443" }],
])("finds %s, and echoes nothing of the body", async (code, response, options) => {
  const diagnosis = await examine(response, options);
  expect(codesOf(diagnosis)).toContain(code);
  expect(JSON.stringify(diagnosis)).not.toContain("secret");
});

const peer = await peerKey();
const whole = { ...peer.jwk, kid: peer.id, use: "sig", alg: "EdDSA" };

function signedDirectory(
  entry,
  { digest = true, padding = 0, more = [], signer = peer, host = "bot.test", times } = {},
) {
  const body = JSON.stringify({ keys: [entry, ...more] }).padEnd(padding);
  const sum = digest ? `sha-256=:${createHash("sha256").update(body).digest("base64")}:` : undefined;
  const covers = { '"@authority";req': host, ...(digest && { '"content-digest"': sum }) };
  const { headers } = signedBy(signer, {
    covers,
    alg: "ed25519",
    tag: "http-message-signatures-directory",
    expires: NOW + 7 * 86400,
    ...times,
  });
  return { body, headers: { ...good.headers, ...headers, "content-digest": sum } };
}

it.each([
  ["nothing amiss", signedDirectory(whole), []],
  ["a signature that omits the digest", signedDirectory(whole, { digest: false }), ["ietf"]],
  ["a key without use", signedDirectory({ ...whole, use: undefined }), ["google"]],
  ["a kid that is a label", signedDirectory({ ...whole, kid: "one" }), ["ietf"]],
  ["the shape of Cloudflare's example", signedDirectory(peer.jwk, { digest: false }), ["ietf", "google"]],
  ["over 64,000 bytes", signedDirectory(whole, { padding: 64_001 }), []],
  ["over 100 keys", signedDirectory(whole, { more: Array(100).fill(whole) }), []],
  [
    "a CDN's signature too",
    withHeaders({
      "signature-input": [good.headers["signature-input"], 'cdn=("@status");keyid="edge"'],
      signature: [good.headers.signature, "cdn=:AAAA:"],
    }),
    [],
  ],
])("judges a directory with %s by each profile's documented rules", async (_, response, failing) => {
  const expected = { ...PASS, ...Object.fromEntries(failing.map((name) => [name, "fail"])) };
  expect((await examine(response)).profiles).toEqual(expected);
});

describe("a signature that fails", async () => {
  const other = await peerKey();
  const signer = { ...other, id: peer.id };
  const listed = { ...whole, ...other.jwk, kid: other.id };
  it.each([
    ["another listed key", { signer, more: [listed] }, "signature-wrong-key", /wrong key/],
    ["a key that is not listed", { signer }, "signature-mismatch", /private key that signs belongs/],
    ["the host behind a proxy", { host: "localhost:3000" }, "signature-wrong-host", /The key is right/],
    ["the host with www", { host: "www.bot.test" }, "signature-wrong-host", /another host/],
    [
      "both times in milliseconds",
      { times: { created: NOW * 1000, expires: NOW * 1000 + 6e8 } },
      "signature-time-milliseconds",
      /in milliseconds/,
    ],
    ["expires in milliseconds", { times: { expires: NOW * 1000 } }, "signature-time-milliseconds", /by 1000/],
  ])("is put down to %s", async (_, options, code, advice) => {
    const diagnosis = await examine(signedDirectory(whole, options));
    expect(codesOf(diagnosis).filter((each) => each.startsWith("signature-"))).toEqual([code]);
    const text = reportLines(doctorReport(diagnosis, WORDS.en)).join("\n");
    expect(text).toMatch(advice);
    expect(text).not.toMatch(code === "signature-wrong-host" ? /clock/ : /clock|proxy/);
  });
});

it("does not take the year 9999 for milliseconds", async () =>
  expect((await examine(signedDirectory({ ...whole, exp: 253402300799 }))).profiles).toEqual(PASS));

describe("the report", () => {
  const TRIAL = "http://localhost:3000";
  const summarize = (diagnosis) => {
    const { tone, headline, parts } = doctorReport(diagnosis, WORDS.en);
    return [tone, headline, parts.at(-1).rows.map(({ status, text }) => `${status.word}: ${text}`)];
  };
  const examineAt = (origin, key) =>
    examine(signedDirectory(key, { host: new URL(origin).host }), { origin });
  const ONCE_DEPLOYED = "Pass: This holds once it is at a public https origin.";
  const NO_USE = 'Fail: A key lacks "use": "sig".';

  it.each([TRIAL, "https://127.0.0.1:8443"])("fails nothing for a sound trial at %s", async (origin) => {
    const diagnosis = await examineAt(origin, whole);
    expect(diagnosis.profiles).toEqual(PASS);
    expect(summarize(diagnosis)).toEqual(["good", WORDS.en.doctor.soundTrial, Array(3).fill(ONCE_DEPLOYED)]);
  });

  it.each([
    ["https://bot.test", "It passes", "Pass: "],
    [TRIAL, "At a public https origin, it would pass", ONCE_DEPLOYED],
  ])("gives each vendor its own result at %s", async (origin, passes, row) =>
    expect(summarize(await examineAt(origin, { ...whole, use: undefined }))).toEqual([
      "bad",
      `This directory fails for: Google. ${passes} for: IETF draft, Cloudflare.`,
      [row, row, NO_USE],
    ]),
  );

  it.each([
    ["https://bot.test", "offline", "Not checked,Not checked,Not checked"],
    [TRIAL, "private-address", "Not checked,Not checked,Not checked"],
    ["https://bot.test:8443", "port-not-allowed", "Not checked,Not checked,Fail"],
    ["https://bot.test", "private-address", "Fail,Fail,Fail"],
  ])("does not blame %s for a limit of our own (%s)", async (origin, failure, results) => {
    const diagnosis = await diagnose(origin, { ok: false, failure }, { now: NOW });
    expect(summarize(diagnosis)[2].map((row) => row.split(":")[0])).toEqual(results.split(","));
  });
});

describeVectors("directories.json", ({ directories }) => {
  const ODDITIES = {
    "chatgpt-old-key": ["key-out-of-date", "alg-not-eddsa", "extra-members"],
    google: [
      "kid-not-thumbprint",
      "key-without-signature",
      "signature-omits-digest",
      "signature-shorter-than-cache",
    ],
    shopify: ["bare-key"],
    meta: ["kid-missing"],
    duckduckbot: ["alg-not-eddsa"],
    you: ["kid-missing"],
    substack: ["kid-missing"],
    indeed: ["key-test-key", "kid-missing"],
    "cloudflare-demo": ["key-time-milliseconds", "key-test-key", "extra-members", "signature-missing-req"],
    browserless: ["no-keys", "media-type"],
    "ant-design": ["key-malformed"],
    scalekit: ["kid-missing"],
    tempo: ["alg-not-eddsa"],
  };

  it.each(directories)("names the oddities of $id", async (vector) => {
    const diagnosis = await examine(vector, {
      origin: new URL(vector.url ?? "https://bot.test").origin,
      now: vector.responseSignature?.now,
    });
    expect(codesOf(diagnosis)).toEqual(expect.arrayContaining(ODDITIES[vector.id]));
    expect(codesOf(diagnosis)).not.toContain("signature-mismatch");
    if (vector.id === "google")
      expect(diagnosis.profiles).toEqual({ ietf: "fail", cloudflare: "fail", google: "pass" });
  });
});

describe("the command", () => {
  it(
    "passes what botseal directory printed, and gives the registration details",
    { tags: ["build"] },
    async () => {
      const { env } = await botFolder();
      const input = (await botseal("directory", { env })).stdout;
      const result = await botseal("doctor bot.test --response - --json", { env, input });
      expect(result.status).toBe(0);
      expect(result.json()).toMatchObject({
        profiles: PASS,
        registration: { directory: `https://bot.test${DIRECTORY_PATH}` },
      });
      const otherKeys = await botseal("doctor bot.test --response -", {
        env: (await botFolder()).env,
        input,
      });
      expect(otherKeys).toMatchObject({
        status: 1,
        stdout: expect.stringContaining("The key that signs here is not in the directory"),
      });
    },
  );

  it(
    "checks a live site and curl's copy of it, with no bot file, and notices compression",
    { tags: ["build", "curl"] },
    async () => {
      const port = await freePort();
      const bot = await makeBot({ origin: `https://127.0.0.1:${port}` });
      const server = await serve(fromFetchHandler(bot.directoryHandler), { tls: true, port });
      const doctor = async (words, input) =>
        codesOf(
          (
            await botseal(`doctor ${server.origin} --json ${words}`.trim(), { cwd: scratchFolder(), input })
          ).json(),
        );
      expect(await doctor("")).toContain("not-fetched");
      expect(server.connections).toBe(0);
      expect(await doctor("--allow-private")).toEqual(["port-not-443", "signature-valid"]);
      const saved = await run("curl", [
        "-si",
        "--cacert",
        process.env.NODE_EXTRA_CA_CERTS,
        server.origin + DIRECTORY_PATH,
      ]);
      expect(
        await doctor("--response -", `\uFEFFHTTP/1.1 200 Connection established\r\n\r\n${saved.stdout}\r\n`),
      ).toEqual(["port-not-443", "signature-valid"]);

      const { headers, body } = await bot.directory();
      server.handle = (_, response) =>
        response.writeHead(200, { ...headers, "content-encoding": "gzip" }).end(gzipSync(body));
      expect(await doctor("--allow-private")).toContain("digest-before-compression");
      await server.close();
      expect(await doctor("--allow-private")).toContain("unreachable");
    },
  );
});

describe("from code", () => {
  it("fetches a directory, and checks the signing key of the bot that owns it", async () => {
    const { bot } = await publishedBot();
    const { origin, token } = bot.identity;
    const own = await checkDirectory(origin, { allowPrivate: true, bot });
    expect(codesOf(own)).toEqual(["not-https", "signature-valid", "signing-key-published"]);
    expect(own.registration.name).toBe(token);
    expect(codesOf(await checkDirectory(origin))).toContain("not-fetched");
  });

  it("checks a saved response, and leaves out a bot of another origin", async () => {
    const head = Object.entries(good.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const response = `HTTP/1.1 200 OK\r\n${head.join("")}\r\n${good.body}`;
    const bot = await makeBot({ origin: "https://other.test" });
    const diagnosis = await checkDirectory("bot.test", { response, bot, clock: testClock() });
    expect([diagnosis.profiles, diagnosis.registration]).toEqual([PASS, undefined]);
  });

  it.each([
    'sig1="https://bot.test"',
    `Signature-Agent: sig1="https://bot.test${DIRECTORY_PATH}"`,
    'signature-agent: "https://bot.test"\r\n',
    'g="https://bot.test";type=directory, h="https://bot.test/"',
    "sig1=https://bot.test",
    String.raw`sig1=\x22https://bot.test\x22`,
    String.raw`"sig1=\"https://bot.test\""`,
    "sig1=“https://bot.test”",
    "bot.test/?a=1,b=2",
  ])("takes %s for the origin", async (text) =>
    expect((await checkDirectory(text, { offline: true })).url).toBe(`https://bot.test${DIRECTORY_PATH}`),
  );

  it.each([
    ['a="https://bot.test/a", b="https://other.test"', {}, "is not an origin"],
    [undefined, {}, "is not an origin"],
    ["bot.test", { allowPrivate: "no" }, "allowPrivate: Give true or false"],
    ["bot.test", { bot: "bot.json" }, "loadBot"],
    ["bot.test", { response: "{}" }, "The response does not begin with an HTTP status line"],
  ])("refuses %s with %o", async (origin, options, text) => {
    await expect(checkDirectory(origin, { offline: true, ...options })).rejects.toThrow(text);
  });
});
