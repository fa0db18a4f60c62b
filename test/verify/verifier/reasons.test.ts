import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { createVerifier, verdictRecord } from "../../../lib/index.ts";
import { REASONS } from "../../../lib/verify/verifier/verdict.ts";
import { NOW, testClock } from "../../support/bots.ts";
import { serve } from "../../support/servers.ts";
import { AGENT, peerKey, pinnedVerifier, signedBy } from "../../support/signers.ts";

const key = await peerKey();
const usual = { '"@authority"': "shop.test", '"signature-agent"': '"https://peer.test"' };
const judge = (signing, options, extra) =>
  pinnedVerifier([key.jwk], options).verify(signedBy(key, signing), extra);
const judgeWith = (keys, signing, signer = key) => pinnedVerifier(keys).verify(signedBy(signer, signing));
const digest = `sha-256=:${createHash("sha256").update("body").digest("base64")}:`;
const withDigest = {
  covers: { ...usual, '"content-digest"': digest },
  headers: { "content-digest": digest },
};
const manyFields = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`"x-field-${n}"`, ""]));

// For the neutral point, R = that point and S = 0 is a signature of every message.
const neutralPoint = Buffer.from([1, ...Array(31).fill(0)]);
const forger = { id: "k", sign: () => Buffer.concat([neutralPoint, Buffer.alloc(32)]) };
const okp = (hex) => ({
  kty: "OKP",
  crv: "Ed25519",
  kid: "k",
  x: Buffer.from(hex, "hex").toString("base64url"),
});

const INVALID = {
  malformed: [
    () => judge({ headers: { "signature-input": "sig1=(" } }),
    () => judge({ headers: { signature: "other=:AAAA:" } }),
    () => judge({ created: "now" }),
    () => judge({ expires: NOW - 1 }),
    () => judge({ covers: { ...usual, '"@nonsense"': "" } }),
  ],
  "too-large": [
    () => judge({ covers: manyFields(500) }),
    () => judge({ covers: { ...usual, ...manyFields(63) } }),
    () => judge({ nonce: "n".repeat(16 * 1024) }),
    () =>
      judge({ headers: { "signature-input": [..."abcdefghi"].map((label) => `${label}=()`).join(", ") } }),
  ],
  "missing-parameter": [
    () => judge({ created: undefined }),
    () => judge({ keyid: undefined }),
    () => judge({ nonce: undefined }, { requireNonce: true }),
  ],
  "insufficient-coverage": [
    () => judge({ covers: {} }),
    () => judge({ covers: { '"@authority"': "shop.test" } }),
    () => judge({}, { requireComponents: ["@path"] }),
  ],
  "component-absent": [() => judge({ covers: { ...usual, ...manyFields(62) } })],
  "algorithm-not-allowed": [
    () => judge({ alg: "hmac-sha256" }),
    () => judge({ alg: "rsa-pss-sha512" }),
    () => judgeWith([{ kty: "oct", k: "c2VjcmV0", kid: key.id }]),
  ],
  "wrong-authority": [
    () => judge({ url: "https://other.test/" }),
    () => judge({ url: "https://evilshop.test/" }, { hosts: ["*.shop.test"] }),
    () => judge({}, { hosts: ["shop.test:8443"] }),
  ],
  "not-yet-valid": [() => judge({ created: NOW + 31 }), () => judge({ created: 1e14, expires: undefined })],
  expired: [
    () => judge({ created: NOW - 90, expires: NOW - 31 }),
    () => judge({ created: NOW - 331, expires: undefined }),
  ],
  "lifetime-too-long": [() => judge({ expires: NOW + 86401 })],
  "key-not-usable": [
    () => judgeWith([{ ...key.jwk, exp: NOW - 1 }]),
    () => judgeWith([{ ...key.jwk, nbf: NOW + 3600 }]),
    () => judgeWith([{ ...key.jwk, use: "enc" }]),
    () => judgeWith([key.jwk, key.privateJwk]),
    () => judgeWith([okp(neutralPoint.toString("hex"))], {}, forger),
    () => judgeWith([okp(`ee${"ff".repeat(31)}`)], {}, forger),
    () => judgeWith([okp("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc85")], {}, forger),
    async () => {
      const small = await peerKey("rsa-pss-sha512", { modulusLength: 1536 });
      return judgeWith([small.jwk], {}, small);
    },
  ],
  "signature-mismatch": [
    () => judge({ covers: { ...usual, '"@path"': "/b" } }),
    () => judge({ headers: { signature: "sig1=::" } }),
    async () =>
      judgeWith(
        [{ ...(await peerKey("ecdsa-p256-sha256")).jwk, kid: "k" }],
        {},
        { id: "k", sign: () => Buffer.alloc(3) },
      ),
    () => fetchRequest("https://shop.test/a?q=2", "?q=1"),
  ],
  "digest-mismatch": [() => judge(withDigest, {}, { body: "other" })],
  replayed: [
    async () => {
      const [verifier, request] = [pinnedVerifier([key.jwk]), signedBy(key)];
      await verifier.verify(request);
      return verifier.verify(request);
    },
  ],
};

const UNVERIFIED = {
  unsigned: [
    () => judge({ headers: { signature: undefined } }),
    () => judge({ tag: "other" }),
    () => judge({ tag: undefined }),
  ],
  "no-agent": [
    () => judge({ headers: { "signature-agent": undefined } }),
    () => judge({ agent: 'sig1="https://peer.test";type=cimd' }),
    () => judge({ agent: 'a="https://peer.test", b="https://other.test"' }),
    () => judge({ agent: '"peer.test"' }),
    () => judge({ agent: '"https://bank.test@peer.test"' }),
  ],
  "directory-refused": [
    () => judge({ agent: '"https://other.test"' }),
    () => judge({}, { agents: ["https://other.test"] }),
    () => judgeWith(Array(101).fill(key.jwk)),
  ],
  "directory-unreachable": [
    async () => {
      const { origin } = await serve((_, response) => response.writeHead(404).end(), { tls: true });
      return judge({ agent: `"${origin}"` }, { offline: false, allowPrivate: true });
    },
  ],
  "directory-malformed": [
    () => judge({}, { pins: { [AGENT]: "<html>" } }),
    () => judge({}, { pins: { [AGENT]: key.jwk } }),
    () => judgeWith([{ ...key.jwk, nbf: NOW * 1000 }]),
    () => judgeWith([{ ...key.jwk, exp: (NOW - 1) * 1000 }]),
  ],
  "key-not-found": [
    () => judgeWith([]),
    () =>
      judge(
        { agent: '"https://other.test/keys"' },
        { pins: { [AGENT]: { keys: [key.jwk] }, "https://other.test/keys": { keys: [] } } },
      ),
  ],
  "target-unavailable": [
    () => fetchRequest("https://shop.test/a?q=it's", "?q=it's"),
    () =>
      pinnedVerifier([key.jwk]).verify(
        new Request("https://shop.test/{a}", signedBy(key, { covers: { ...usual, '"@path"': "/{a}" } })),
      ),
    () => judge({ covers: { ...usual, '"x-sum";tr': "1" } }),
  ],
  "digest-unsupported": [
    () =>
      judge(
        {
          covers: { ...usual, '"content-digest";key="md5"': ":AAAA:" },
          headers: { "content-digest": `md5=:AAAA:, ${digest}` },
        },
        {},
        { body: "body" },
      ),
  ],
  "replay-store-unavailable": [
    () => judge({}, { replay: { record: () => "unavailable" } }),
    () => judge({}, { replay: { record: () => Promise.reject(new Error("down")) } }),
    () => {
      // The signature expires while its key is being found.
      const clock = testClock();
      const verdict = judge({}, { clock });
      clock.now += 91;
      return verdict;
    },
  ],
};

function fetchRequest(url, signedQuery) {
  return pinnedVerifier([key.jwk]).verify(
    new Request(url, signedBy(key, { covers: { ...usual, '"@query"': signedQuery } })),
  );
}

describe.each([
  ["invalid", INVALID],
  ["unverified", UNVERIFIED],
])("%s", (outcome, table) => {
  const cases = Object.entries(table).flatMap(([reason, list]) =>
    list.map((produce, index) => [reason, index + 1, produce]),
  );
  it.each(cases)("%s, case %i", async (reason, _, produce) => {
    expect(await produce()).toMatchObject({ outcome, reason, agent: null });
  });
});

it("has a case for every reason", () =>
  expect(Object.keys({ ...INVALID, ...UNVERIFIED })).toEqual([...REASONS]));

describe("verified", () => {
  it("gives the documented verdict, and a record with nothing to replay", async () => {
    const verdict = await judge();
    const record = {
      outcome: "verified",
      reason: null,
      agent: AGENT,
      claimedAgent: AGENT,
      keyId: key.id,
      covered: ["@authority", "signature-agent"],
      created: NOW,
      expires: NOW + 60,
    };
    expect(verdict).toMatchObject({ ...record, replayChecked: true, signatures: [record] });
    expect(verdictRecord(verdict)).toEqual(record);
  });

  it.each([
    [{ created: NOW + 30 }],
    [{ created: NOW - 90, expires: NOW - 30 }],
    [{ created: NOW - 330, expires: undefined }],
    [{ expires: NOW + 86400 }],
    [{ nonce: "ab+c/w==", label: "my-label_2", alg: "ed25519" }],
    [{ url: "https://www.shop.test:8443/" }, { hosts: ["*.SHOP.test"] }],
    [{}, { agents: ["https://PEER.test:443/"] }],
    [{}, { pins: { "https://peer.test": { keys: [key.jwk] } } }],
  ])("at the edge: %j", async (signing, options) =>
    expect((await judge(signing, options)).reason).toBe(null),
  );

  it("when the directory dates the key by a clock that is a little ahead", async () => {
    expect((await judgeWith([{ ...key.jwk, nbf: NOW + 30 }])).reason).toBe(null);
    expect((await judgeWith([{ ...key.jwk, nbf: NOW + 31 }])).reason).toBe("key-not-usable");
  });

  it("when the key comes after entries that are bad", async () => {
    expect(
      (await judgeWith([null, { kty: "OKP", crv: "Ed25519", x: "placeholder", kid: key.id }, key.jwk]))
        .reason,
    ).toBe(null);
  });

  it("with a warning when a covered body is not given", async () => {
    expect((await judge(withDigest)).warnings).toContain("digest-unchecked");
    expect(await judge(withDigest, {}, { body: "body" })).toMatchObject({
      reason: null,
      warnings: ["agent-string-form"],
    });
  });

  it("with a trace of each step, on request", async () => {
    const { trace } = await judge({}, {}, { trace: true });
    expect(trace.steps.map(({ step }) => step).join(" ")).toBe(
      "parse parameters coverage agent base host time key signature replay",
    );
    expect(trace.base).toMatch(/^"@authority": shop.test\n/);
    const stopped = (await judge({ url: "https://other.test/" }, {}, { trace: true })).trace.steps.at(-1);
    expect(stopped).toEqual({ step: "host", passed: false, found: "other.test", wanted: "shop.test" });
  });
});

it.each([
  undefined,
  {},
  { hosts: [] },
  { hosts: "shop.test" },
  { hosts: ["https://shop.test"] },
  { hosts: "any", clockSkewSeconds: NaN },
  { hosts: "any", trustedProxies: ["proxy"] },
])("refuses the settings %j", (options) =>
  expect(() => createVerifier(options && { clock: testClock(), ...options })).toThrow(
    expect.objectContaining({ code: "bad-argument" }),
  ),
);
