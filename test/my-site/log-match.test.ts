import { beforeAll, expect, it } from "vitest";
import { WORDS } from "../../lib/locales/words.ts";
import { matchReport } from "../../lib/my-site/match-report.ts";
import { fleet } from "../support/fleet.ts";
import { insertRequests, ownedSite } from "../support/my-site.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";

const DAY = 86_400;
const NOON = Math.floor(Date.now() / 1000 / DAY - 2) * DAY + DAY / 2;
const SHOP = { host: "shop.test", scope: "domain" };

/** Its times are in seconds from NOON. */
function recorded(path, { at = 0, lasts = 0.1, ...fields } = {}) {
  const time = (NOON + at) * 1000 + 400;
  const ended = lasts === null ? null : time + lasts * 1000;
  return { url: `https://shop.test${path}`, time, ended, complete: 1, bytes: 7, ...fields };
}

function line(
  request,
  { at = 0, status = 200, bytes = 7, address = "192.0.2.1", agent = "TestBot/2.1", zone = 0 } = {},
) {
  const [, day, month, year, clock] = new Date((NOON + at + zone * 3600) * 1000).toUTCString().split(" ");
  return `${address} - - [${day}/${month}/${year}:${clock} +0${zone}00] "${request} HTTP/1.1" ${status} ${bytes} "-" "${agent}"`;
}

const RECORD = [
  recorded("/oldest", { at: -10 * DAY }),
  ...["/a", "/caf%C3%A9", "/deep/b"].map((path) => recorded(path)),
  recorded("/slow", { lasts: 73, bytes: 5_000_000 }),
  recorded("/hours", { at: -13 * 3600, lasts: 13 * 3600 }),
  recorded("/aborted", { complete: 0, bytes: 100 }),
  recorded("/unanswered", { complete: 0, status: null, bytes: 0, failure: "aborted" }),
  recorded("/format-1", { lasts: null, complete: 0, bytes: 544_000 }),
  recorded("/signed", { kind: "signed", lasts: null, complete: 0, status: null, bytes: null }),
  ...[0, 8].map((at) => recorded("/twice", { at })),
  ...Array.from({ length: 400 }, (_, index) => recorded("/index.php", { at: Math.floor(index / 5) })),
];

describeDatabases("matching log lines on %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  }, 120_000);

  async function setUp(fields, requests = RECORD) {
    const operator = await fleet(postgres, fields);
    await insertRequests(operator.open(), requests);
    const { record, identity } = await ownedSite(operator, SHOP);
    async function answers(...lines) {
      const match = await record.matchLog(lines.join("\n"));
      for (const words of Object.values(WORDS))
        expect(JSON.stringify(matchReport(match, { identity, words }))).not.toMatch(/\{\w+\}|undefined|。 /);
      return match.lines.map(({ answer, reason, comparison }) =>
        [answer, reason === "doubts" ? comparison.doubts.join() : reason].join(" ").trim(),
      );
    }
    return { answers, record, identity };
  }

  it("answers each line by all the evidence", async () => {
    const { answers } = await setUp();
    for (const [text, answer] of [
      [line("GET /a?page=2"), "agrees"],
      [line("GET /a", { zone: 8 }), "agrees"],
      [line("GET /a").replace(/ "-".*/, ""), "agrees"],
      [`\uFEFF  ${line("GET /caf%C3%A9")}\r\n\r\n`, "agrees"],
      [line("GET /a", { bytes: 400 }), "agrees"],
      [line("GET /slow", { at: 73, bytes: 5_000_000 }), "agrees"],
      [line("GET /slow", { bytes: 5_040_000 }), "agrees"],
      [line("GET /hours"), "agrees"],
      [line("GET /aborted", { bytes: 90_000 }), "agrees"],
      [line("GET /unanswered", { status: 499, bytes: 0 }), "agrees"],
      [line("GET /format-1", { bytes: 96_000 }), "agrees"],
      [line("GET /a", { status: 404, bytes: 153 }), "absent other-status"],
      [line("GET /a", { at: 240 }), "absent absent"],
      [line("GET /slow", { at: -70, bytes: 5_000_000 }), "absent absent"],
      [line("GET /b"), "absent absent"],
      [line("POST /a"), "absent absent"],
      [`blog.shop.test:443 ${line("GET /a")}`, "absent absent"],
      [line("GET /a", { agent: "Mozilla/5.0" }), "absent other-name"],
      [line("GET /a", { bytes: 6 }), "unsure size"],
      [line("GET /a", { bytes: 5000, at: -30 }), "unsure size,time"],
      [line("GET /a", { status: 304, bytes: 0 }), "unsure status"],
      [line("GET /unanswered"), "unsure no-answer"],
      [line("GET /format-1", { at: 73 }), "unsure no-end"],
      [line("GET /signed", { at: 240 }), "unsure signed"],
      [`other.test:443 ${line("GET /a")}`, "unsure other-host"],
      [line("GET /a", { at: -40 * DAY }), "unsure too-old"],
      [line("GET /a", { at: -20 * DAY }), "unsure before-record"],
      [
        JSON.stringify({
          time: new Date(NOON * 1000).toISOString().slice(0, 19),
          remote_addr: "192.0.2.1",
          request: "GET /b HTTP/1.1",
          status: 200,
        }),
        "unsure no-zone",
      ],
    ])
      expect(await answers(text), text).toEqual([answer]);
  });

  it("lets a request account for one line, and says so when it cannot choose", async () => {
    const { answers } = await setUp();
    const [real, fake] = [
      line("GET /slow", { at: 73, bytes: 5_000_000 }),
      line("GET /slow", { at: 1, bytes: 65_536 }),
    ];
    expect(await answers(fake, real)).toEqual(["absent matched-elsewhere", "agrees"]);
    expect(await answers(line("GET /a", { at: 30 }), line("GET /a"))).toEqual([
      "absent matched-elsewhere",
      "agrees",
    ]);
    expect(await answers(line("GET /a", { bytes: 153 }), line("GET /a", { at: 2 }))).toEqual([
      "unsure contested",
      "agrees",
    ]);
    expect(await answers(line("GET /a"), line("GET /a"))).toEqual(["agrees", "unsure contested"]);
    expect(await answers(line("GET /a", { address: "203.0.113.9" }), line("GET /a"))).toEqual(
      Array(2).fill("unsure contested"),
    );
    // The first line is nearer to the only request that the second can have.
    expect(await answers(line("GET /twice", { at: 3 }), line("GET /twice", { at: -4 }))).toEqual([
      "agrees",
      "agrees",
    ]);
    const crowd = Array.from({ length: 400 }, (_, index) =>
      line(`GET /index.php?id=${index}`, { at: Math.floor(index / 5) + 3 }),
    );
    expect(await answers(...crowd)).toEqual(Array(400).fill("agrees"));
  });

  it("compares the client's address if the bot file lists the bot's", async () => {
    const { answers } = await setUp({ network: { ipRanges: ["192.0.2.0/28"] } });
    const forwarded = (address, hops) => `${line("GET /a", { address })} "${hops}"`;
    for (const [text, answer] of [
      [line("GET /a"), "agrees"],
      [line("GET /signed", { at: 240 }), "agrees"],
      [forwarded("10.0.0.1", "192.0.2.1"), "agrees"],
      [line("GET /a", { address: "203.0.113.9" }), "unsure address"],
      [line("GET /a", { address: "10.0.0.1" }), "unsure address"],
      [forwarded("203.0.113.9", "192.0.2.1"), "unsure address"],
    ])
      expect(await answers(text), text).toEqual([answer]);
    const both = await answers(line("GET /a", { address: "203.0.113.9" }), line("GET /a", { at: 3 }));
    expect(both).toEqual(["absent matched-elsewhere", "agrees"]);
  });

  it("finds a line among very many hosts, and disowns none when it cannot read every request", async () => {
    const hosts = Array.from({ length: 600 }, (_, index) =>
      recorded("", { url: `https://h${index}.shop.test/${index}` }),
    );
    const { answers } = await setUp({}, [...hosts, ...Array(10_001).fill(recorded("/busy"))]);
    expect(await answers(line("GET /599"), line("GET /busy", { status: 404 }))).toEqual([
      "agrees",
      "unsure too-many",
    ]);
  });

  it("allows that a line which is only near a request may be an impostor's", async () => {
    const { record, identity } = await setUp();
    const report = matchReport(await record.matchLog(line("GET /a", { at: 13 })), {
      identity,
      words: WORDS.en,
    });
    expect(report.facts).toEqual([{ label: "We cannot tell", value: "1" }]);
    expect(report.parts[0].rows[0].text).toMatch(/13 seconds from ours.*impostor/);
  });

  it("says that queries are not compared, and refuses a paste with no request or too many", async () => {
    const { record, identity } = await setUp();
    const report = matchReport(await record.matchLog(line("GET /a?other")), { identity, words: WORDS.en });
    expect(report.notes).toEqual([expect.stringContaining("Queries are not compared")]);
    expect(await record.matchLog("hello")).toBe("unreadable");
    expect(await record.matchLog(`${line("GET /a")}\n`.repeat(501))).toBe("too-large");
  });
});
