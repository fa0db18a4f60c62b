import { describe, expect, it } from "vitest";
import { identifierDependencies } from "../../../lib/adapters/node/verify/create-identifier.ts";
import { nodePlatform } from "../../../lib/adapters/node/verify/create-verifier.ts";
import { createSiteTools } from "../../../lib/site/services/tools.ts";
import { isoTime } from "../../../lib/base/time.ts";
import { WORDS } from "../../../lib/locales/words.ts";
import { headerLines } from "../../../lib/protocol/http/message.ts";
import { parsePastedRequests } from "../../../lib/tools/capture/paste.ts";
import { inspectPaste } from "../../../lib/tools/inspector/inspect-paste.ts";
import { pasteReport } from "../../../lib/tools/inspector/paste-report.ts";
import { buildIdentifier } from "../../../lib/verify/crawlers/identifier.ts";
import { BROWSER_USER_AGENTS } from "../../../lib/verify/crawlers/ordinary-words.ts";
import { createVerifierConfig } from "../../../lib/verify/verifier/verifier.ts";
import { makeBot, NOW, publicKeys } from "../../support/bots.ts";
import { requestText } from "../../support/servers.ts";
import { AGENT, peerKey, signedBy } from "../../support/signers.ts";

const [OURS, STRANGER] = ["192.0.2.7", "203.0.113.9"];
const LISTED = {
  origin: "https://bot.test",
  retiredTokens: ["OldBot"],
  network: { ipRanges: ["192.0.2.0/24"] },
};
const bot = await makeBot(LISTED);
const now = Math.floor(Date.now() / 1000) + 10;

async function signed(signer = bot) {
  const headers = await signer.sign({ url: "https://shop.test/page?q=1" });
  const bare = headerLines(headers).join("\n");
  const logged = (more = {}) =>
    JSON.stringify({
      time: isoTime(now),
      remote_addr: OURS,
      host: "shop.test",
      method: "GET",
      target: "/page?q=1",
      headers,
      ...more,
    });
  return { bare, raw: `GET /page?q=1 HTTP/1.1\nHost: shop.test\n${bare}`, logged };
}
const { bare, raw, logged } = await signed();
const line = (address, agent = "TestBot/2.1", status = 200) =>
  `${address} - - [${isoTime(now)}] "GET /a HTTP/1.1" ${status} 1 "-" "${agent}"`;

async function check(
  text,
  typed = {},
  { own = bot, words = WORDS.en, run = createSiteTools(own).inspectPaste } = {},
) {
  const paste = parsePastedRequests(text);
  const requests = paste.requests.map(({ captured }) => captured);
  const results = await run(requests, (name) => typed[name]);
  const report = pasteReport(paste, results, { identity: own.identity, words });
  return {
    ...report,
    results,
    answer: results[0].answer,
    said: [report.headline, ...report.notes].join(" "),
    judged: Object.fromEntries(report.facts.map(({ label, value }) => [label, value])),
    next: report.links?.map(({ href }) => href).join(),
    asks: report.questions?.map(({ name }) => name) ?? [],
  };
}

describe("fields beside the paste", () => {
  it("never overrule it, and the answer shows what it judged", async () => {
    const leftOver = { host: "old.test", path: "/old", method: "POST", ip: STRANGER, at: "2020-01-01" };
    expect(await check(logged(), leftOver)).toMatchObject({
      answer: "ours",
      judged: { Host: "shop.test", Path: "/page?q=1", "Client address": OURS, "Arrival time": isoTime(now) },
      said: expect.stringContaining("not used: Arrival time, Client address, Host, Method, Path."),
    });
    expect((await check(raw, { path: "https://old.test/old" })).answer).toBe("ours");
    expect((await check(line(STRANGER), { ip: OURS })).answer).toBe("mismatch");
  });

  it.each([line("10.0.0.1"), line("104.16.0.1"), `${line(STRANGER)} "${OURS}"`])(
    "give the client's address behind the proxy in %s",
    async (text) => {
      expect(await check(text)).toMatchObject({ answer: "cannot-tell", asks: ["ip"] });
      expect(await check(text, { ip: OURS })).toMatchObject({
        answer: "ours",
        judged: { "Client address": `${OURS} (as you typed it)` },
      });
    },
  );

  it("give one address to one request, and never to a later paste", async () => {
    const text = `${line("10.0.0.1")}\n${line("10.0.0.2")}`;
    const answers = async (...given) => (await check(...given)).results.map(({ answer }) => answer);
    expect(await answers(text, { ip: OURS })).toEqual(["cannot-tell", "cannot-tell"]);
    const typed = { [(await check(text)).items[1].questions[0].name]: OURS };
    expect(await answers(text, typed)).toEqual(["cannot-tell", "ours"]);
    expect(await answers(text.replaceAll("/a", "/b"), typed)).toEqual(["cannot-tell", "cannot-tell"]);
  });

  it.each([
    [{ path: "page" }, "ours", "“Path” as /page", []],
    [{ host: "shop.test/" }, "ours", "“Host” as shop.test", []],
    [{ host: "https://Shop.test/page" }, "ours", "“Host” as shop.test", []],
    [{ host: "my shop" }, "cannot-tell", "We cannot read that host", ["host"]],
    [{ host: "www.shop.test" }, "mismatch", "First check what you typed", ["host", "method", "path"]],
    [{ at: isoTime(now + 8 * 3600).replace("Z", "") }, "cannot-tell", "has no time zone", ["at"]],
    [{ at: isoTime(now + 8 * 3600).replace("Z", "+08:00") }, "ours", "It arrived while", []],
    [{ at: isoTime(now + 8 * 3600) }, "mismatch", "outside that window", ["at"]],
  ])("get a hint of their own (%#)", async (typed, answer, hint, asks) => {
    const result = await check(bare, { host: "shop.test", method: "get", path: "/page", ...typed });
    expect(result).toMatchObject({ answer, asks, said: expect.stringContaining(hint) });
    expect(result.said).not.toContain("forged");
  });
});

describe("a signature that fails, from the bot's own address", () => {
  const revoked = {
    ...bot,
    keys: async () => (await bot.keys()).map((key) => ({ ...key, state: "revoked", revokedAt: now + 60 })),
  };
  it.each([
    [logged({ target: "/other" }), bot, "One character"],
    [logged(), revoked, `We revoked this key at ${isoTime(now + 60)}`],
  ])("has one answer, with the true cause (%#)", async (text, own, cause) => {
    const { answer, said, results } = await check(text, {}, { own });
    expect([answer, results[0].identification.conclusion]).toEqual(["mismatch", "unknown"]);
    expect(said).toContain(cause);
    expect(said).not.toMatch(/genuine|forged/i);
  });
});

describe("headers alone, from the bot's own address", async () => {
  const withKey = (change) => ({
    ...bot,
    keys: async () => (await bot.keys()).map((key) => ({ ...key, ...change })),
  });
  const revoked = withKey({ state: "revoked", revokedAt: now + 60 });
  const retired = withKey({ state: "retired", activeFrom: now - 90 * 86400, activeUntil: now - 60 * 86400 });
  const REVOKED = /^Does not match.*has been revoked.*We revoked this key/;

  it.each([
    ["a revoked key", bare, {}, revoked, REVOKED],
    ["a revoked key with no Signature-Agent", bare.replace(/^Signature-Agent.*/m, ""), {}, revoked, REVOKED],
    [
      "a revoked key, and a time with no zone",
      raw,
      { at: isoTime(now + 3600).slice(0, -1) },
      revoked,
      REVOKED,
    ],
    ["a key that was retired by then", bare, {}, retired, /not in use at that time.*It was in use from/],
    ["a key that was never ours", bare, {}, await makeBot(LISTED), /never ours/],
  ])("are enough to name %s", async (_, text, typed, own, cause) => {
    const { answer, said, asks } = await check(text, { ip: OURS, ...typed }, { own });
    expect([answer, asks]).toEqual(["mismatch", []]);
    expect(said).toMatch(cause);
    expect(said).not.toMatch(/genuine/i);
  });

  it("are judged by the address if the key is sound", async () =>
    expect(await check(bare, { ip: OURS })).toMatchObject({
      answer: "ours",
      asks: ["host", "method", "path"],
    }));
});

describe("browsers", () => {
  const browsers = (count) => BROWSER_USER_AGENTS.slice(0, count).map((agent) => line(STRANGER, agent));
  const checkWithRecord = async (lines) => {
    const text = lines.join("\n");
    const context = { identity: bot.identity, words: WORDS.en, keepsRecord: true };
    return pasteReport(parsePastedRequests(text), (await check(text)).results, context);
  };

  it("are called browsers, and are not looked up in our record", async () => {
    const report = await checkWithRecord([...browsers(18), line(OURS), line(OURS)]);
    expect(report).toMatchObject({
      tone: "good",
      headline: "Of these 20 requests, 18 are from browsers, going by their User-Agents.",
      facts: [{ label: "Ours" }, { label: "Browsers" }],
    });
    expect(report.items[0]).toMatchObject({ tone: "plain", headline: expect.stringMatching(/^A browser/) });
    expect(JSON.stringify(report.items.slice(0, 18))).not.toMatch(/cannot tell|our record/i);
    expect((await checkWithRecord(browsers(3))).headline).toMatch(/^These 3 requests are all from browsers/);
  });

  it("do not hide an impostor among them", async () =>
    expect(await checkWithRecord([...browsers(2), line(STRANGER)])).toMatchObject({
      tone: "bad",
      headline: expect.stringMatching(/2 are from browsers.* Of the rest, 1 failed the check.$/),
    }));

  it.each([
    line(STRANGER, "-"),
    line(STRANGER, "Mozilla/5.0"),
    line(STRANGER, "curl/8.5.0"),
    line(STRANGER, BROWSER_USER_AGENTS[0].replace("Chrome", "HeadlessChrome")),
    line(STRANGER, `${BROWSER_USER_AGENTS[0]} TestBot/2.1`),
    bare.replace(/^User-Agent.*/m, `User-Agent: ${BROWSER_USER_AGENTS[0]}`),
  ])("are not seen in a bot, a signed request or an empty name (%#)", async (text) =>
    expect((await check(text)).results[0].isBrowser).toBe(false),
  );
});

it("calls nobody an impostor whose signature could not be checked", async () => {
  const { answer, results, asks } = await check(bare, { ip: STRANGER });
  expect([answer, results[0].identification.conclusion, asks]).toEqual([
    "cannot-tell",
    "unknown",
    ["host", "method", "path"],
  ]);
});

it("gives the window of a true signature, and says what it does not cover", async () => {
  const { said, results } = await check(raw);
  const { created, expires } = results[0].inspection.verdict;
  expect(said).toContain(`valid from ${isoTime(created)} until ${isoTime(expires)}`);
  expect(said).toContain("does not cover the query and the User-Agent");
});

describe("an ordinary log line", () => {
  it("shows no impostor if its address is anonymised", async () =>
    expect(await check(line("203.0.113.0"))).toMatchObject({
      answer: "cannot-tell",
      said: expect.stringMatching(/anonymised/),
    }));

  it("shows no impostor until it has a time", async () => {
    const undated = JSON.stringify({ remote_addr: STRANGER, status: 200, http_user_agent: "TestBot/2.1" });
    expect(await check(undated)).toMatchObject({ answer: "cannot-tell", asks: ["at"] });
    expect((await check(undated, { at: String(NOW) })).answer).toBe("mismatch");
  });

  it.each([
    [{}, line(OURS), "ours", /^Genuine.*address alone.*leaves signatures out/, "verify#block"],
    [{}, line(OURS, "TestBot/2.1", 403), "ours", /^Genuine/, "verify#allow"],
    [{}, line(OURS, "OldBot/1"), "ours", /^Genuine.*OldBot is an earlier name/, "verify#block"],
    [{}, line(STRANGER), "mismatch", /^An impostor.*firewall/, "verify#addresses"],
    [
      {},
      line(STRANGER, "Mozilla/5.0"),
      "cannot-tell",
      /names neither TestBot.*leaves signatures out/,
      "verify#logs",
    ],
    [
      { network: {} },
      line(STRANGER),
      "cannot-tell",
      /only a signature can.*leaves signatures out/,
      "verify#logs",
    ],
    [
      { surfaces: [{ name: "Kit", selfHosted: true }] },
      line(STRANGER),
      "cannot-tell",
      /customers run Kit/,
      "verify#block",
    ],
  ])("says what it can and cannot show, and what to do (%#)", async (fields, text, answer, said, next) => {
    const result = await check(text, {}, { own: await makeBot({ ...LISTED, ...fields }) });
    expect(result).toMatchObject({ answer, next, said: expect.stringMatching(said) });
    expect(JSON.stringify([result.said, result.parts])).not.toMatch(
      /has no (Web Bot Auth )?signature|options\.crawlers/,
    );
  });
});

it("sums up several requests before their answers", async () => {
  const { headline, tone, judged, notes, items } = await check(
    [line(OURS), "oops", line(STRANGER), logged()].join("\n"),
  );
  expect([tone, headline]).toEqual(["bad", "The paste holds 3 requests, and each has its own answer."]);
  expect(judged).toEqual({ "Failed the check": "1 (no. 2)", Ours: "2 (no. 1, 3)" });
  expect(notes).toEqual([expect.stringContaining("Line 2 holds no request")]);
  expect(items.map(({ title, tone }) => [title, tone])).toEqual([
    ["Request 1, at line 1", "good"],
    ["Request 2, at line 3", "bad"],
    ["Request 3, at line 4", "good"],
  ]);
});

it.each(["zh-Hans", "zh-Hant"])("answers in %s with no English and no codes", async (language) => {
  const broken = [
    raw.replace("/page", "/x"),
    raw.replace('"@path"', '"@nope"'),
    raw.replace("sig1=:", "other=:"),
    raw.replace(";created=", ";created=?"),
  ];
  const text = [
    line(OURS),
    line(STRANGER),
    line("10.0.0.1"),
    line(OURS, "-"),
    logged(),
    bare,
    ...broken,
  ].join("\n\n");
  const { items } = await check(text, {}, { words: WORDS[language] });
  const sentences = items.flatMap(({ headline, notes, parts }) => [
    headline,
    ...notes,
    ...parts.flatMap(({ title, rows = [] }) => [
      title,
      ...rows.flatMap(({ text, values = [] }) => [text, ...values]),
    ]),
  ]);
  expect(items).toHaveLength(10);
  expect(sentences.join("\n")).not.toMatch(/\b[a-z]+ [a-z]+\b|signature-mismatch|component-absent|options\./);
});

describe("other bots", () => {
  function inspector({ pins = {}, crawlers = [] }) {
    const asked = { directories: new Set(), addresses: new Set() };
    const verifierConfig = createVerifierConfig({ hosts: "any", pins }, nodePlatform({ offline: true }));
    const identifier = buildIdentifier(identifierDependencies({ offline: true, crawlers }));
    const parts = {
      identity: bot.identity,
      own: { agent: "https://bot.test/keys", keys: [] },
      verifierConfig: {
        ...verifierConfig,
        findKey: (agent, ...rest) =>
          asked.directories.add(agent.url) && verifierConfig.findKey(agent, ...rest),
      },
      identifier: {
        ...identifier,
        identify: (visit) => asked.addresses.add(visit.ip) && identifier.identify(visit),
      },
      allowAddressCheck: () => true,
    };
    return { asked, run: (...given) => inspectPaste(parts, ...given) };
  }

  it("are named by their signature, whatever their User-Agent says", async () => {
    const peer = await makeBot({ origin: "https://peer.test" });
    const { run } = inspector({
      pins: {
        "https://peer.test/.well-known/http-message-signatures-directory": { keys: await publicKeys(peer) },
      },
    });
    const text = (await signed(peer)).raw.replace(/^User-Agent: .*/m, "User-Agent: Googlebot/2.1");
    expect(await check(text, {}, { run })).toMatchObject({
      answer: "another-bot",
      said: expect.stringMatching(/^Signed by another bot, https:\/\/peer.test.*says Googlebot, but/),
    });
  });

  it.each([
    [{ nbf: (now - 60) * 1000 }, {}, "cannot-tell", "directory-malformed"],
    [{ exp: (now - 60) * 1000 }, {}, "cannot-tell", "directory-malformed"],
    [{}, { created: now * 1000, expires: now * 1000 + 60_000 }, "mismatch", "not-yet-valid"],
    [{}, { expires: now * 1000 }, "mismatch", "lifetime-too-long"],
  ])("are told of a time in milliseconds (%#)", async (dates, times, answer, reason) => {
    const key = await peerKey();
    const { run } = inspector({ pins: { [AGENT]: { keys: [{ ...key.jwk, ...dates }] } } });
    const request = signedBy(key, { created: now, expires: now + 60, ...times });
    const result = await check(requestText(request), {}, { run });
    expect([result.answer, result.results[0].inspection.verdict.reason]).toEqual([answer, reason]);
    expect(result.headline).toContain("is in milliseconds, and must be in seconds");
    expect(result.said).not.toContain("reused");
  });

  it("cause a bounded number of look-ups, and the rest are told so", async () => {
    const { asked, run } = inspector({
      crawlers: [{ token: "PeerBot", operator: "Peer", reverseDns: ["peer.test"] }],
    });
    const requests = Array.from({ length: 30 }, (_, n) => raw.replaceAll("//bot.test", `//bot${n}.test`));
    const lines = Array.from({ length: 80 }, (_, n) => line(`203.0.113.${n}`, "PeerBot/1"));
    const { items } = await check([...lines, ...requests].join("\n\n"), {}, { run });
    asked.addresses.delete(undefined);
    expect([asked.directories.size, asked.addresses.size]).toEqual([10, 50]);
    expect(items.filter(({ headline }) => headline.includes("too many look-ups"))).toHaveLength(20 + 30);
  });
});
