import { describe, expect, it } from "vitest";
import { createGuardedFetch } from "../../lib/adapters/node/transport.ts";
import { createMemoryRateLimit } from "../../lib/base/rate-limit.ts";
import { WORDS } from "../../lib/locales/words.ts";
import { createAccessCheck } from "../../lib/my-site/access.ts";
import { claimFromSecret, newClaim } from "../../lib/my-site/claim.ts";
import { checkFileProof, checkDnsProof } from "../../lib/my-site/proof-check.ts";
import { findingText } from "../../lib/my-site/report.ts";
import { testClock } from "../support/bots.ts";
import { serve } from "../support/servers.ts";

const LIVE = { origin: "https://bot.test", isTrial: false };
const TRIAL = { ...LIVE, isTrial: true };

describe("a claim", () => {
  it.each([
    [" SHOP.Example. ", "shop.example"],
    ["http://shop.example:8080/a b?c=me@other.example#d", "shop.example"],
    ["<me@shop.example>", "shop.example"],
    ["mailto:me@shop.example", "shop.example"],
    ["*.shop.example", "shop.example"],
    ["ｓｈｏｐ。example", "shop.example"],
    ["Bücher.example", "xn--bcher-kva.example"],
    ["me.github.io", "me.github.io"],
    ["www.shop.example", "www.shop.example", "shop.example"],
    ["www.gov.uk", "www.gov.uk"],
  ])("reads %j", async (typed, host, domain = host) =>
    expect(await newClaim(typed, LIVE)).toMatchObject({
      recordName: `_botseal.${domain}`,
      fileUrl: `https://${host}/.well-known/botseal.txt`,
    }),
  );

  it.each([
    ["public-suffix", ["co.uk", "github.io", "com", "s3.amazonaws.com"]],
    [
      "bad-domain",
      ["", "a.example b.example", "192.0.2.1", "[::1]", "localhost", "ftp://a.example", "a..example"],
    ],
  ])("is refused as %s", async (problem, texts) => {
    for (const typed of texts) expect(await newClaim(typed, LIVE), typed).toBe(problem);
  });

  it("has a proof that names the bot, and holds for no other bot or host", async () => {
    const { secret, proof } = await newClaim("shop.example", LIVE);
    expect(proof).toMatch(/^botseal-owner=bot.test\/[\da-f]{40}$/);
    const others = [
      await claimFromSecret(secret, { ...LIVE, origin: "https://other.test" }),
      await claimFromSecret(secret.replace("shop", "shoe"), LIVE),
    ];
    for (const other of others) expect(other.proof.slice(-40)).not.toBe(proof.slice(-40));
  });

  it("cannot be had for a public suffix or a port by editing the secret", async () => {
    const { secret } = await newClaim("shop.example", LIVE);
    expect(await claimFromSecret(secret.replace("shop.example", "co.uk"), LIVE)).toBeUndefined();
    expect(await claimFromSecret(`${secret}~http~8080`, LIVE)).toBeUndefined();
    expect((await claimFromSecret(`${secret}~http~8080`, TRIAL)).fileUrl).toContain(
      "http://shop.example:8080/",
    );
  });
});

describe("looking for a proof", async () => {
  const [server, elsewhere] = [await serve(), await serve()];
  const claim = await newClaim(server.origin, TRIAL);
  const fetchDocument = createGuardedFetch({ allowLoopback: true });
  const other = (bot) => `botseal-owner=${bot}/${"0".repeat(40)}`;

  it.each([
    ["proved", `\uFEFF${other("a.test")}\r\n\r\n "${claim.proof}" \r\n`],
    ["proved", Buffer.from(`\uFEFF${claim.proof}\r\n`, "utf16le")],
    ["other-secret", other("bot.test")],
    ["other-bot", other("a.test")],
    ["altered", claim.proof.slice(0, -1)],
    ["html", `<p>\n${claim.proof}\n`],
    ["other-text", "private words"],
    ["empty", "\n"],
  ])("calls a file %s", async (code, body) => {
    server.handle = (_, response) => response.end(body);
    const finding = await checkFileProof(claim, fetchDocument);
    expect(finding.code).toBe(code);
    expect(JSON.stringify(finding)).not.toContain("private words");
  });

  it("follows a redirect on the same host, and none to another", async () => {
    const redirectTo = (location) => (request, response) =>
      request.url === "/moved" ? response.end(claim.proof) : response.writeHead(302, { location }).end();
    server.handle = redirectTo("/moved");
    expect((await checkFileProof(claim, fetchDocument)).code).toBe("proved");
    server.handle = redirectTo(`http://localhost:${elsewhere.port}/moved`);
    expect((await checkFileProof(claim, fetchDocument)).code).toBe("redirect");
    expect(elsewhere.requests).toEqual([]);
  });

  it.each([
    ["shop.example", "shop.example", "at-domain"],
    ["shop.example", "_botseal.shop.example.shop.example", "name-doubled"],
    ["blog.shop.example", "_botseal.blog.shop.example.shop.example", "wrong-name"],
    ["blog.shop.example", "_botseal.shop.example", "wrong-name"],
    ["shop.example", "_botseal._botseal.shop.example", "wrong-name"],
    ["www.shop.example", "_botseal.www.shop.example", "wrong-name"],
    ["shop.example", "botseal.shop.example", "wrong-name"],
  ])("for %s, points out a record at %s, also beside an old one", async (host, place, code) => {
    const named = await newClaim(host, LIVE);
    for (const old of [[], [other("bot.test")]]) {
      const zone = { [named.recordName]: old, [place]: [named.proof] };
      const finding = await checkDnsProof(named, async (name) => zone[name] ?? []);
      expect(finding.code).toBe(code);
      expect(findingText(finding, named, WORDS.en)).toContain(`the record is at ${place}.`);
    }
  });

  it.each(["“PROOF”", "'PROOF'", '\\"PROOF\\"', 'OLD "PROOF"'])(
    "names the quotes in %s beside an old value",
    async (value) => {
      const named = await newClaim("shop.example", LIVE);
      const records = [
        other("bot.test"),
        value.replace("PROOF", named.proof).replace("OLD", other("bot.test")),
      ];
      expect(findingText(await checkDnsProof(named, async () => records), named, WORDS.en)).toContain(
        "quotation marks",
      );
    },
  );
});

describe("access", () => {
  const DOMAIN = { owned: { host: "shop.example", scope: "domain" } };

  async function setUp() {
    const [clock, owner] = [testClock(), await newClaim("shop.example", LIVE)];
    const site = { records: [owner.proof], file: "", proofStore: new Map() };
    const start = () =>
      createAccessCheck({
        proofStore: site.proofStore,
        queryTxt: async () => site.records,
        fetchDocument: async () => ({
          ok: true,
          status: 200,
          fields: new Map(),
          body: Buffer.from(site.file),
        }),
        unprovedRateLimit: createMemoryRateLimit(clock),
        clock,
      });
    return { clock, owner, site, start, access: start() };
  }

  it("ends for a reader within minutes of the proof's removal", async () => {
    const { clock, owner, site, access } = await setUp();
    expect(await access(owner, "read")).toEqual(DOMAIN);
    site.records = [];
    clock.now += 300;
    expect((await access(owner, "read")).code).toBe("not-proved");
    expect(site.proofStore.size).toBe(0);
  });

  it("lets an owner read for an hour, and stay unconfirmed for a day, while the proof cannot be checked", async () => {
    const { clock, owner, site, access } = await setUp();
    await access(owner, "read");
    Object.assign(site, { records: undefined, file: owner.proof });
    clock.now += 3599;
    for (const purpose of ["read", "change"])
      expect(await access(owner, purpose)).toMatchObject({ ...DOMAIN, unconfirmed: { mayRead: true } });
    clock.now += 1;
    expect(await access(owner, "read")).toMatchObject({ ...DOMAIN, unconfirmed: { mayRead: false } });
    clock.now += 23 * 3600;
    expect((await access(owner, "change")).code).toBe("not-checked");
  });

  async function flood(access, hostOf, count) {
    const codes = [];
    for (let index = 0; index < count; index++)
      codes.push((await access(await newClaim(hostOf(index), LIVE), "read")).code);
    return codes;
  }

  it("limits strangers, and still lets the owner in for the first time", async () => {
    const { owner, access } = await setUp();
    expect((await flood(access, () => "shop.example", 31)).slice(29)).toEqual(["not-proved", "busy"]);
    expect(await access(owner, "change")).toEqual(DOMAIN);
  });

  it("lets a proved owner in after a restart, when strangers have used up every limit", async () => {
    const { owner, start, access } = await setUp();
    await access(owner, "read");
    const restarted = start();
    await flood(restarted, (index) => `${index}.shop.example`, 31);
    expect((await flood(restarted, (index) => `site${index}.example`, 600)).at(-1)).toBe("busy");
    expect(await restarted(owner, "change")).toEqual(DOMAIN);
  });
});
