import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { auditLogs } from "../../../lib/index.ts";
import { auditAdvice } from "../../../lib/tools/audit/advice/advice.ts";
import { adviceLines } from "../../../lib/tools/audit/advice/terminal.ts";
import { auditHtml } from "../../../lib/tools/audit/html/page.ts";
import { withBlockList } from "../../../lib/tools/blocking/choice.ts";
import { editRobots } from "../../../lib/tools/blocking/editor.ts";
import { parseBlockList } from "../../../lib/tools/blocking/input.ts";
import { compilePolicy } from "../../../lib/verify/gate/policy.ts";
import {
  addressOf,
  crawl,
  fleet,
  GPTBOT,
  logOf,
  OLD_CHROME,
  ownJobs,
  readers,
  times,
  WORDPRESS,
} from "../../support/audit-logs.ts";
import { testClock } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { BROWSER, GOOGLE_LIST, GOOGLEBOT, serveDns } from "../../support/dns.ts";

const dns = await serveDns();
const OPTIONS = {
  offline: true,
  dns: dns.address,
  clock: testClock(),
  cacheFolder: scratchFolder(),
  pins: { [GOOGLE_LIST]: "66.249.66.0/27" },
};
const REAL_GOOGLE = { ip: "66.249.66.1" };
const REFUSED = { status: 403 };
const AHREFS = "Mozilla/5.0 (compatible; AhrefsBot/7.0; +http://ahrefs.com/robot/)";

async function advise(visits, options = {}) {
  const audit = await auditLogs(Readable.from([typeof visits === "string" ? visits : logOf(visits.flat())]), {
    ...OPTIONS,
    ...options,
  });
  const advice = auditAdvice(audit, options);
  const { findings, choice } = advice;
  const commands = [...(choice?.steps ?? []), ...(choice?.otherSteps ?? [])].flatMap(({ lines }) => lines);
  const lists = Object.fromEntries(
    commands.map((line) => /--block "?(.*?)"? --for (\w+)/.exec(line).slice(1).reverse()),
  );
  const headlines = findings.map(({ headline }) => headline);
  const about = (pattern) => findings.find(({ headline }) => pattern.test(headline));
  return {
    ...advice,
    commands,
    lists,
    headlines,
    about,
    html: auditHtml(audit, advice),
    terminal: adviceLines(advice).join("\n"),
  };
}
const robotsRefusing = (names, except) =>
  editRobots(new Uint8Array(), (choice) => withBlockList(choice, names, except)).bytes;
const posts = (count, path, ip, more) =>
  times(count, (index) => ({ ip: ip(index), agent: OLD_CHROME, method: "POST", path, ...more }));
const scraper = (count, ip, more) => crawl(count, OLD_CHROME, { ip, ...more });

describe("the choice", () => {
  it("has one command for each target, with everything that the findings advise", async () => {
    const { commands, lists } = await advise([
      readers(20),
      crawl(50, GPTBOT),
      crawl(40, AHREFS, { ip: "80.2.1.1" }),
      crawl(30, "Acme Web Crawler", { ip: "80.3.1.1" }),
      crawl(5, GOOGLEBOT, { ip: "80.4.1.1" }),
    ]);
    const names = "ai-training,seo,Acme Web Crawler";
    const all = `${names},80.4.1.1`;
    expect(commands).toHaveLength(6);
    expect(lists).toEqual({
      robots: names,
      nginx: all,
      apache: all,
      caddy: all,
      cloudflare: all,
      policy: all,
    });
    expect(commands[1]).toBe(
      `npx botseal rules --block "${all}" --for nginx --robots robots.txt --keep botseal.conf > botseal.conf.new && mv botseal.conf.new botseal.conf`,
    );
  });

  it("keeps a block that works, and one that only robots.txt remembers", async () => {
    const { lists, choice } = await advise([crawl(50, GPTBOT, REFUSED), crawl(40, AHREFS)], {
      robots: robotsRefusing(["CCBot"]),
    });
    expect([choice.headline, lists.nginx]).toEqual(["Refuse seo", "seo,CCBot,GPTBot"]);
  });

  it("does not advise again what the owner made an exception", async () => {
    const robots = robotsRefusing(["ai-training"], ["GPTBot"]);
    expect((await advise([crawl(50, GPTBOT)], { robots })).commands).toEqual([]);
  });

  it("gives addresses only to those who can see them behind a proxy", async () => {
    const { lists } = await advise([crawl(9, GPTBOT), crawl(5, GOOGLEBOT, { ip: "80.4.1.1" })], {
      trustedProxies: ["10.0.0.1"],
    });
    expect(lists).toMatchObject({ nginx: "ai-training", cloudflare: "ai-training,80.4.1.1" });
  });

  it.each([
    [
      "the site's own jobs",
      [
        ownJobs(200),
        times(50, () => ({
          ip: "::1",
          method: "OPTIONS",
          path: "*",
          agent: "Apache/2.4.52 (Ubuntu) (internal dummy connection)",
        })),
      ],
    ],
    ["a stranger with the site's own name", [ownJobs(5), crawl(200, "WordPress/6.1; https://other.example")]],
    ["a library", crawl(200, "python-requests/2.32.3")],
    ["a library that was refused", crawl(200, "curl/8.5.0", REFUSED)],
    ["a payment service", crawl(200, "Stripe/1.0 (+https://stripe.com/docs/webhooks)", { method: "POST" })],
    ["a webhook that calls itself a bot", crawl(200, "ChargeBeeBot/1.0", { method: "POST" })],
    [
      "a listed monitor",
      crawl(200, "Mozilla/5.0+(compatible; UptimeRobot/2.0; http://www.uptimerobot.com/)"),
    ],
    ["an unlisted monitor", crawl(200, "LanternBot/1.0", { path: "/" })],
    ["a monitor that poses as a browser", scraper(200, "80.1.1.1", { path: "/" })],
    ["a webhook whose path is gone", crawl(200, "-", { path: "/hook", method: "POST", status: 404 })],
    ["an office", readers(70, { ip: "80.1.1.1" })],
    [
      "a network with one reader",
      [
        times(200, (index) => ({ ...scraper(200)[index], ip: `80.1.1.${1 + (index % 9)}` })),
        readers(1, { ip: "80.1.1.99" }),
      ],
    ],
    [
      "Google's network",
      [
        crawl(1, GOOGLEBOT, REAL_GOOGLE),
        times(200, (index) => ({ ...scraper(200)[index], ip: `66.249.66.${2 + (index % 9)}` })),
      ],
    ],
    [
      "the server's own address",
      [ownJobs(5), scraper(200, "192.0.2.10"), crawl(9, GOOGLEBOT, { ip: "192.0.2.10" })],
    ],
    ["a CDN's address", [scraper(200, "162.158.88.115"), crawl(9, GOOGLEBOT, { ip: "162.158.88.115" })]],
    ["a private address", scraper(200, "10.0.0.5")],
    ["an anonymised address", [scraper(200, "80.1.1.0"), crawl(9, GOOGLEBOT, { ip: "80.2.1.0" })]],
    ["a reader who once posed as Googlebot", crawl(9, GOOGLEBOT, { ip: "70.1.19.9" })],
    ["a scanner that left long ago", scraper(200, "80.1.1.1", { status: 404, day: 1 })],
  ])("never holds %s", async (_, visits) => {
    const { lists } = await advise([visits.flat(), readers(20), crawl(1, GPTBOT, { ip: "80.9.1.1" })]);
    expect(lists.nginx).toBe("ai-training");
  });

  it.each([
    ["Audisto Crawler", ["seo"]],
    ["LanternBot/1.0", ["LanternBot"]],
    ["$(reboot)Bot", []],
    ["GPTBot", ["ai-training"]],
    ["Win64", []],
    ["scanners", []],
  ])("takes the name %s only as far as it is safe", async (agent, names) => {
    const { lists } = await advise([readers(5), crawl(30, agent)]);
    expect(lists.nginx?.split(",") ?? []).toEqual(names);
  });

  it.each([
    ["Acme Web Crawler", "Acme Web Crawler"],
    ["GPTBot CCBot", undefined],
    ["a,Googlebot", undefined],
    ["Googlebot", undefined],
    ["--bot", undefined],
    ["$(date)bot", undefined],
  ])("takes %s from a gate's record only as one name", async (claimed, list) => {
    const record = {
      event: "gate",
      claimed,
      category: "other",
      conclusion: "unknown",
      verdict: { reason: "unsigned" },
      userAgent: "x",
    };
    const text = times(20, (index) => `${JSON.stringify({ ...record, path: `/${index}` })}\n`).join("");
    expect((await advise(text)).lists.nginx).toBe(list);
  });

  it("does not take one large download for a crawl", async () => {
    expect((await advise([readers(40), crawl(1, "curl/8.5.0", { bytes: 1e9 })])).findings).toEqual([]);
  });

  it("leaves a doubtful source to the owner, in commands that do nothing as they stand", async () => {
    const { lists, about } = await advise([scraper(200, "80.1.1.1")]);
    expect(about(/80\.1\.1\.1/).advice).toContain("whois");
    expect(lists).not.toHaveProperty("robots");
    expect(() => parseBlockList(lists.nginx)).toThrow();
  });
});

it("says so when a period has no requests", async () => {
  const { html, findings } = await advise([crawl(9, GPTBOT)], { from: Date.parse("2027-01-16") / 1000 });
  expect([findings, html]).toEqual([
    [],
    expect.stringContaining("No request lies in the period that you gave."),
  ]);
});

it("says that its table of bots is cut by cost", async () => {
  const { html } = await advise([times(501, (index) => ({ ip: "80.1.1.1", agent: `Lantern${index}Bot` }))]);
  expect(html).toContain("These are the 500 costliest of 501.");
});

describe("what already holds", () => {
  it.each([
    ["all along", crawl(300, GPTBOT, REFUSED)],
    ["by closing the connection", crawl(300, GPTBOT, { status: 444 })],
    ["since the middle of the log", [...crawl(300, GPTBOT), ...crawl(30, GPTBOT, REFUSED)]],
    [
      "with robots.txt left open",
      [...crawl(30, GPTBOT, REFUSED), ...crawl(9, GPTBOT, { path: "/robots.txt" })],
    ],
  ])("says that a block works %s, and gives no command", async (_, visits) => {
    const { headlines, commands } = await advise([readers(5), visits]);
    expect([headlines, commands]).toEqual([["The block is working for GPTBot"], []]);
  });

  it("lists a refused flood once, and dates a block from its first refusal", async () => {
    const flood = posts(300, "/xmlrpc.php", (index) => `80.5.1.${1 + (index % 2)}`, REFUSED);
    const { about } = await advise([
      crawl(9, GPTBOT, { day: 1 }),
      crawl(9, GPTBOT, { ...REFUSED, day: 3 }),
      flood,
    ]);
    expect(about(/working/).items).toEqual([
      expect.stringMatching(/^GPTBot: refused ever since \d+-\d+-03/),
      "/xmlrpc.php: 300 of 300 requests refused.",
    ]);
  });

  it("counts the gate's refusals in its records, and says what they cannot show", async () => {
    const records = (claimed, conclusion, action) =>
      `${JSON.stringify({ event: "gate", claimed, conclusion, action, path: "/", userAgent: claimed, verdict: { reason: "unsigned" } })}\n`.repeat(
        30,
      );
    const text =
      records("Googlebot", "genuine", "deny") +
      records("Googlebot", "impostor", "deny") +
      records("GPTBot", "genuine", "limit");
    const { headlines, html } = await advise(text);
    expect(headlines).toEqual([
      "The real Googlebot is being refused",
      "The blocks are working for GPTBot and false Googlebots",
    ]);
    expect(html).toContain("cannot show what your server itself refused");
    expect((await advise(text + logOf(readers(3)))).html).toContain("counted twice");
  });

  it("does not advise again what was taken back", async () => {
    const robots = new TextEncoder().encode("# Taken back: LanternBot, seo\n");
    expect((await advise([crawl(50, "LanternBot/1.0"), crawl(40, AHREFS)], { robots })).commands).toEqual([]);
  });

  it("advises a block again once it has been lifted", async () => {
    expect((await advise([crawl(300, GPTBOT, REFUSED), crawl(30, GPTBOT)])).lists.nginx).toBe("ai-training");
  });

  it("tells a bot that obeys robots.txt from one that does not", async () => {
    const { about, choice } = await advise(
      [crawl(3, GPTBOT, { path: "/robots.txt" }), crawl(30, "Bytespider")],
      {
        robots: robotsRefusing(["ai-training"]),
      },
    );
    expect(about(/working/).items).toEqual(["GPTBot: it read robots.txt, and asked for no page."]);
    expect(choice.headline).toBe("Refuse Bytespider");
  });

  it("does not blame a bot for what it did before robots.txt refused it", async () => {
    const visits = [crawl(30, GPTBOT, { day: 13 }), crawl(2, GPTBOT, { path: "/robots.txt" })];
    const { headlines, about } = await advise(visits, { robots: robotsRefusing(["ai-training"]) });
    expect(headlines).toEqual(["The block is working for GPTBot"]);
    expect(about(/working/).items[0]).toContain("asked for no page after 2027-01-13 07:00 UTC");
  });

  describe.each([
    ["a fleet", 429, (more) => fleet(400, more)],
    ["/xmlrpc.php", 403, (more) => posts(400, "/xmlrpc.php", (index) => `80.5.1.${1 + (index % 2)}`, more)],
    ["80.1.1.1", 403, (more) => scraper(400, "80.1.1.1", more)],
    ["false Googlebots", 403, (more) => crawl(400, GOOGLEBOT, more)],
  ])("the block on %s", (name, status, load) => {
    const week = (statuses) => statuses.map((each, index) => load({ day: 8 + index, status: each }));
    const inBothOrders = (days) =>
      Promise.all([days, days.toReversed()].map((each) => advise([...each, readers(30)])));

    it("is not called working once it has lapsed, in whichever order the logs come", async () => {
      for (const { headlines, about } of await inBothOrders(week([...Array(6).fill(status), 200]))) {
        // A block is offered again, in a second finding.
        expect([headlines[0], headlines.length]).toEqual([
          `The block may have stopped working for ${name}`,
          status === 429 ? 1 : 2,
        ]);
        expect(about(/stopped/).items[0]).toMatch(
          /2,400 requests refused(, but none of the latest| until 2027-01-13 .* as late as 2027-01-14)/,
        );
      }
    });

    it("is reported as lost after one day, though another rule still refuses some", async () => {
      const [held, lost] = week([status, 200]);
      const isGroup = !/^[\df]/.test(name);
      const rest = lost.map((visit, index) =>
        isGroup && index % 7 === 0 ? { ...visit, ...REFUSED } : visit,
      );
      for (const { headlines } of await inBothOrders([held, rest]))
        expect(headlines.filter((each) => /working/.test(each))).toEqual([
          `The block may have stopped working for ${name}`,
        ]);
    });

    it("is not advised again on its first day, or after it was put back", async () => {
      for (const statuses of [
        [...Array(6).fill(200), status],
        [200, status, 200, 200, 200, 200, status],
      ])
        for (const { headlines } of await inBothOrders(week(statuses)))
          expect(headlines).toEqual([`The block is working for ${name}`]);
    });
  });

  it("says that a bot's block, or a limit on signing in, was lost, and gives it again", async () => {
    const guesses = (more) => posts(300, "/wp-login.php", () => "80.5.1.1", more);
    const visits = [
      crawl(30, GPTBOT, { ...REFUSED, day: 14 }),
      guesses({ status: 429, day: 14 }),
      crawl(30, GPTBOT),
      guesses(),
    ];
    const { about, lists } = await advise(visits, { robots: robotsRefusing(["ai-training"]) });
    expect(about(/working/).headline).toBe(
      "The blocks may have stopped working for GPTBot and /wp-login.php",
    );
    expect(about(/^.wp-login/).steps[0].lines.join()).toContain("limit_req");
    expect(lists.nginx).toBe("ai-training");
  });

  it("notices a lost rule after a few requests", async () => {
    const load = (count, more) => [
      ...posts(count, "/xmlrpc.php", addressOf, more),
      ...crawl(count, GPTBOT, more),
    ];
    const { headlines } = await advise([load(300, { ...REFUSED, day: 14 }), load(6)]);
    expect(headlines[0]).toBe("The blocks may have stopped working for GPTBot and /xmlrpc.php");
    expect(headlines.join()).not.toMatch(/round|(is|are) working/);
  });

  it("judges guessers alike, however many of their tries a limit stops", async () => {
    const guesses = (ip, every) =>
      posts(300, "/wp-login.php", () => ip).map((visit, index) => ({
        ...visit,
        status: index % every ? 429 : 200,
      }));
    const { headlines, lists } = await advise([guesses("80.5.1.1", 2), guesses("80.6.1.1", 20)]);
    expect([headlines.length, lists.nginx]).toEqual([1, "80.5.1.1,80.6.1.1"]);
  });

  it("does not take a fleet's refusal for that of a reader at the same address", async () => {
    const limited = fleet(400, { path: "/shop/?colour=1", status: 429 });
    const { headlines } = await advise([limited, readers(30), readers(1, { ip: limited[0].ip })]);
    expect(headlines).toEqual(["The block is working for a fleet"]);
  });

  it("notices readers whose addresses are blocked altogether", async () => {
    const blocked = readers(9, REFUSED).map((visit) => ({ ...visit, ip: visit.ip.replace("70.", "73.") }));
    expect((await advise([readers(60), blocked])).about(/^Real visitors/).items).toEqual([
      "/wp-content/style.css, which only a browser needs, was refused 9 times, last at 2027-01-15 07:00 UTC.",
    ]);
  });

  it("does not call a rule on xmlrpc.php working while a flood gets round it", async () => {
    const flood = (path, more) => posts(300, path, () => "80.5.1.1", more);
    const { headlines } = await advise([flood("/xmlrpc.php", REFUSED), flood("/xmlrpc.php?for=jetpack")]);
    expect(headlines).toEqual(["/xmlrpc.php?for=… took 50% of all requests, mostly POSTs"]);
  });

  it("says where a bot gets round its block", async () => {
    const visits = times(40, (index) => ({
      ip: "80.1.1.1",
      agent: GPTBOT,
      ...(index % 2 ? { path: "/wp-login.php" } : REFUSED),
    }));
    expect((await advise([visits])).about(/^GPTBot gets round/).items[0]).toContain("served /wp-login.php");
  });

  it("says who comes back without its name", async () => {
    const { about } = await advise([readers(20), crawl(9, "Bytespider", REFUSED), scraper(20, "80.1.1.1")]);
    expect(about(/dropping the name/).items).toEqual([
      "80.1.1.1, refused as Bytespider, was served 20 times.",
    ]);
  });

  it("leads with a refused search engine, whatever the load", async () => {
    const { headlines, html, terminal } = await advise([
      readers(20),
      fleet(900),
      crawl(4, GOOGLEBOT, { ...REAL_GOOGLE, ...REFUSED }),
    ]);
    expect(headlines[0]).toBe("The real Googlebot is being refused");
    expect(terminal).toContain("1. The real Googlebot is being refused");
    expect(html).not.toContain("Leave them be");
  });

  it.each([
    ["its impostors are refused", crawl(300, GOOGLEBOT, REFUSED)],
    ["it meets a closed folder", crawl(2, GOOGLEBOT, { ...REAL_GOOGLE, ...REFUSED })],
  ])("raises no alarm for a search engine when %s", async (_, visits) => {
    const { about } = await advise([crawl(30, GOOGLEBOT, REAL_GOOGLE), visits]);
    expect([about(/refused/), about(/^Real search engines made 3\d requests/).advice]).toEqual([
      undefined,
      expect.stringContaining("Leave them be"),
    ]);
  });

  it("says that a search engine gets errors, as from nginx's rate limit", async () => {
    const { headlines } = await advise([
      crawl(30, GOOGLEBOT, REAL_GOOGLE),
      crawl(30, GOOGLEBOT, { ...REAL_GOOGLE, status: 503 }),
    ]);
    expect(headlines[0]).toBe("The real Googlebot often gets an error");
  });

  it("says that the site refuses its own jobs, or a payment service", async () => {
    const { headlines, about } = await advise([
      ownJobs(20, REFUSED),
      crawl(9, "Stripe/1.0", { method: "POST", ...REFUSED }),
    ]);
    expect(headlines).toEqual([
      "Stripe is refused, and you may want it",
      "Your site refused 20 of its own 20 requests",
    ]);
    expect(about(/its own/).advice).toContain("/wp-cron.php?doing_wp_cron");
  });
});

describe("a search engine is not blamed for its impostors", () => {
  const visits = [
    crawl(10, GOOGLEBOT, REAL_GOOGLE),
    times(900, (index) => ({ ip: addressOf(index), agent: GOOGLEBOT, path: "/cart" })),
  ];
  const robots = new TextEncoder().encode("User-agent: *\nDisallow: /cart\n");

  it("when they are known", async () => {
    const { headlines } = await advise(visits, { robots });
    expect(headlines).toEqual([
      expect.stringMatching(/^Impostors made 900/),
      expect.stringMatching(/^Real search engines made 10 /),
    ]);
  });

  it("when nobody was checked, which is said first", async () => {
    const { headlines, html } = await advise(visits, { robots, dns: undefined, pins: {} });
    expect(html).toMatch(/<\/h1>\s*<p class="caveat">Nobody&#39;s identity was checked/);
    expect(headlines).toEqual([expect.stringMatching(/^Visitors that call themselves search engines/)]);
    expect(html).not.toContain("Leave them be");
  });
});

describe("the load that has no name", () => {
  const ruleOf = ({ steps }) => JSON.parse(steps[0].lines.join("\n"));

  it("leads with a fleet, and offers a limit with those whom it would slow", async () => {
    const { findings } = await advise([
      fleet(1391),
      readers(10),
      readers(1, { agent: OLD_CHROME, ip: "70.2.1.1" }),
      crawl(30, GPTBOT),
    ]);
    expect(findings[0].headline).toMatch(/^A fleet on 1,391 addresses made 1,391 requests/);
    expect(findings[0].advice).toMatch(/slow at least 1 real visitor [^]*Anubis/);
    expect(ruleOf(findings[0])).toEqual({
      userAgent: OLD_CHROME,
      action: "limit",
      perMinute: 30,
      shared: true,
    });
  });

  it.each([
    [
      "many people share its User-Agent",
      [fleet(900, { agent: BROWSER }), readers(30), readers(9, { agent: OLD_CHROME })],
    ],
    [
      "it changes between real visitors' User-Agents",
      [
        fleet(1500).map((visit, index) => ({ ...visit, agent: `${OLD_CHROME} Edg/${index % 6}` })),
        times(6, (index) => readers(1, { agent: `${OLD_CHROME} Edg/${index}` })).flat(),
        readers(30),
      ],
    ],
  ])("says that only a challenge will help when %s", async (_, visits) => {
    const [{ advice, steps }] = (await advise(visits)).findings;
    expect([advice, steps]).toEqual([expect.stringMatching(/Only a challenge will help.*Anubis/), []]);
  });

  it("keeps a fleet's User-Agent text, in its rule, the page and the terminal", async () => {
    const agent = `${OLD_CHROME} \\"}]</pre><img src=x> \u202E\u009B`;
    const { findings, html, terminal } = await advise([fleet(500, { agent }), readers(10)]);
    const rule = ruleOf(findings[0]);
    expect(compilePolicy({ rules: [rule] }).rules).toHaveLength(1);
    expect(rule.userAgent).toBe(agent.replace("\\", ""));
    expect([html.includes("<img"), /[\u202E\u009B]/.test(terminal)]).toEqual([false, false]);
  });

  it("names a page that takes most of a log in which people cannot be told", async () => {
    const { headlines } = await advise([fleet(300, { path: "/" }), fleet(300, { path: "/" })]);
    expect(headlines).toHaveLength(1);
    expect(headlines[0]).toMatch(/100%/);
  });

  it("finds nothing in a popular browser or a popular page", async () => {
    expect(
      (await advise([readers(250).map((visit) => ({ ...visit, path: visit.path.replace(/^\/tea.*/, "/") }))]))
        .findings,
    ).toEqual([]);
  });

  it("leads with a flood of xmlrpc.php, and says what closing it stops", async () => {
    const { findings } = await advise([
      readers(100),
      ownJobs(200),
      crawl(100, GPTBOT),
      posts(300, "//xmlrpc.php", addressOf),
    ]);
    expect(findings[0]).toMatchObject({
      headline: "/xmlrpc.php took 33% of all requests, mostly POSTs",
      advice: expect.stringContaining("stops pingbacks"),
    });
    expect(findings).toHaveLength(2);
  });

  it("finds that flood under a library's name too, but not in Jetpack's", async () => {
    const under = (agent) => advise([readers(20), posts(300, "/xmlrpc.php", addressOf, { agent })]);
    expect((await under("python-requests/2.32.3")).findings[0].steps[0].lines.at(-1)).toContain("return 403");
    expect((await under("Jetpack by WordPress.com")).findings.flatMap(({ steps }) => steps)).toEqual([]);
  });

  it("finds a flood that adds Jetpack's parameter, and takes no attacker for a monitor", async () => {
    const path = "/xmlrpc.php?for=jetpack";
    const jetpack = posts(300, `${path}&token=a`, () => "192.0.101.5", { agent: "Jetpack by WordPress.com" });
    expect((await advise([readers(400), jetpack])).about(/xmlrpc/)).toBeUndefined();
    const visits = [readers(400), jetpack, posts(300, path, (index) => `80.5.${index % 2}.1`)];
    const { about, terminal } = await advise(visits);
    expect(about(/xmlrpc/).steps[0].lines.join()).toContain("192.0.64.0/18");
    expect(terminal).not.toContain("a monitor");
    const proxied = await advise(visits, { trustedProxies: ["10.0.0.1"] });
    expect(proxied.about(/xmlrpc/).steps[0].caption).toMatch(/^For Cloudflare/);
  });

  it("gives rules on the query that a fleet asks for, when readers share its User-Agent", async () => {
    const path = "/shop/?orderby=price&colour=1&utm_source=a";
    const { findings } = await advise([
      fleet(900, { agent: BROWSER, path }),
      readers(30),
      readers(9, { agent: OLD_CHROME }),
    ]);
    const [{ detail, advice, steps }] = findings;
    expect(detail).toContain("/shop/?colour&orderby");
    expect(advice).toMatch(/^At least \d+ real visitors[^]*both of the parameters “colour” and “orderby”/);
    expect(steps[0].lines[0]).toBe(
      'http.request.method eq "GET" and http.request.uri.path eq "/shop/" and any(http.request.uri.args.names[*] == "colour") and any(http.request.uri.args.names[*] == "orderby") and not cf.client.bot',
    );
    const policy = compilePolicy({ rules: [ruleOf({ steps: steps.slice(1) })] });
    const isLimited = (target, conclusion = "unknown") =>
      policy.evaluate({ target, identification: { conclusion, claimed: null }, verdict: {} }).limit?.shared ??
      false;
    expect([
      isLimited(path),
      isLimited(path, "genuine"),
      isLimited("/shop/"),
      isLimited("/shop/?page=2"),
      isLimited("/shop/?a=1&colour=1&orderby=price"),
      isLimited("/shop/?orderby=price&watercolour=1"),
      isLimited("/shop/?orderby=price&colour="),
      isLimited("/shop/tea?orderby=price&colour=1"),
    ]).toEqual([true, false, false, false, true, false, false, false]);
  });

  it.each([
    [{ query: "colour=1", action: "deny" }, "only the names"],
    [{ query: "colour", action: "allow" }, "Anybody can add a parameter"],
  ])("has the gate reject %j", (rule, cause) =>
    expect(() => compilePolicy({ rules: [rule] })).toThrow(cause),
  );

  const FILTER = "/shop/?size=1&orderby=price";
  const asking = (count, path, more) =>
    times(count, (index) => ({ ip: `70.1.${index}.9`, agent: BROWSER, path, ...more }));
  /** One visit in each minute. */
  const slowly = (visits) =>
    visits
      .map((visit, index) =>
        logOf([visit]).replace("07:00", new Date(index * 60_000).toISOString().slice(11, 16)),
      )
      .join("");

  it("counts only the visitors whom a rule on a query matches, and says why the gate gets none", async () => {
    const withReaders = async (...paths) =>
      (
        await advise([
          fleet(900, { agent: BROWSER, path: FILTER }),
          readers(30),
          readers(9, { agent: OLD_CHROME }),
          ...paths.map((path) => asking(20, path)),
        ])
      ).findings[0];
    const spared = await withReaders("/shop/?colour=1&orderby=price");
    expect([spared.advice, spared.steps.length]).toEqual([
      expect.stringContaining("No real visitor made such a request"),
      2,
    ]);
    const matched = await withReaders(FILTER, `${FILTER}&page=2`);
    expect([matched.advice, matched.steps.length]).toEqual([
      expect.stringMatching(/At least 20 real visitors made.*no rule for the gate.*Only a challenge/),
      1,
    ]);
  });

  it("offers a limit on User-Agents that no reader sends, however slow or changeable the fleet", async () => {
    const slow = await advise(
      slowly(fleet(900, { path: FILTER })) + logOf([...readers(30), ...asking(20, FILTER)]),
    );
    expect(ruleOf(slow.findings[0])).toMatchObject({ userAgent: OLD_CHROME, shared: true });
    expect(slow.findings[0].steps[1].caption).toMatch(/^For Cloudflare/);
    const changing = fleet(1500).map((visit, index) => ({
      ...visit,
      agent: `${OLD_CHROME} Edg/${index % 6}`,
    }));
    expect(ruleOf((await advise([changing, readers(30)])).findings[0]).userAgent).toHaveLength(6);
  });

  it.each([429, 403])("warns when a rule answers real visitors with %i", async (status) => {
    const held = [fleet(900, { path: FILTER, status }), readers(30)];
    expect((await advise(held)).headlines).toEqual([expect.stringMatching(/^The block is working/)]);
    const { findings, terminal } = await advise([...held, asking(20, "/shop/?size=2", { status })]);
    expect(findings[0]).toMatchObject({
      headline: "Real visitors are being refused",
      items: [expect.stringContaining("/shop/?size: 20 of 20 requests refused. 20 real visitors")],
    });
    expect(terminal).not.toContain("Keep the rules that you have");
  });

  it("refuses guessers that are too slow for a limit by their addresses", async () => {
    const guesses = posts(300, "/wp-login.php", (index) => `80.5.${index % 3}.1`);
    const owner = posts(60, "/wp-login.php", () => "70.1.1.9");
    const { about, lists } = await advise(slowly([...guesses, ...owner]) + logOf(readers(30)));
    expect(about(/wp-login/)).toMatchObject({
      advice: expect.stringMatching(/refused nothing.*taken that block back/),
      steps: [],
    });
    expect(lists.nginx).toBe("80.5.0.1,80.5.1.1,80.5.2.1");
  });

  it("casts no doubt on a shop's payment notices", async () => {
    const notices = [
      "Stripe/1.0 (+https://stripe.com/docs/webhooks)",
      "PayPal IPN ( https://www.paypal.com/ipn )",
    ];
    const visits = notices.map((agent) => crawl(30, agent, { method: "POST", path: "/?wc-api=a" }));
    expect((await advise([readers(100), ...visits])).findings).toEqual([]);
  });

  it("lists every block that works in the page, and the first in the terminal", async () => {
    const { html, terminal } = await advise(
      times(11, (index) => crawl(20, `Lantern${"abcdefghijk"[index]}Bot/1.0`, REFUSED)),
    );
    expect([html.match(/<li>Lantern/g).length, terminal]).toEqual([
      11,
      expect.stringContaining("lists 2 more"),
    ]);
  });

  it("does not say from the gate's records what the server refuses", async () => {
    const options = { ...OPTIONS, robots: robotsRefusing(["GPTBot"]) };
    const audit = await auditLogs(Readable.from([logOf(crawl(50, GPTBOT))]), options);
    const adviceWith = (notices) => auditAdvice({ ...audit, notices }, options).findings[0].advice;
    expect(adviceWith([])).toContain("did not refuse the latest requests");
    expect(adviceWith(["gate-records"])).toContain("cannot show whether your server refuses GPTBot");
  });

  it("behind Cloudflare, takes no script for a fleet, and first names the option that reads the log", async () => {
    const script = times(200, (index) => ({
      ip: `172.70.1.${index + 1}`,
      agent: "-",
      path: `/api/${index}`,
    }));
    const text = logOf([...readers(40, { ip: "172.70.2.1" }), ...script]);
    const { about, terminal } = await advise(text);
    expect([about(/fleet/), terminal.match(/The HTML report has/g).length]).toEqual([undefined, 1]);
    expect(about(/Cloudflare/).advice).not.toContain("--trusted-proxy");
    const forwarded = await advise(text.replaceAll("\n", ' "80.1.1.1"\n'));
    expect(forwarded.about(/Cloudflare/).advice).toMatch(/^First .* --trusted-proxy cloudflare/);
  });

  it("says so when most requests are scanners' guesses", async () => {
    const guesses = times(400, (index) => ({
      ip: addressOf(index % 40),
      agent: "-",
      path: `/${index}.php`,
      status: 404,
    }));
    expect((await advise([readers(20), guesses])).headlines).toEqual([
      "87% of all requests name no bot, and ask for files that do not exist",
    ]);
  });

  it.each([
    ["the site's own forms", posts(300, "/wp-admin/admin-ajax.php", () => "70.1.1.9")],
    ["guesses from too many addresses to limit", posts(300, "/wp-login.php", addressOf)],
    ["guesses through a CDN", posts(300, "/wp-login.php", () => "162.158.88.115")],
  ])("names a heavy path, but gives no rule against %s", async (_, visits) => {
    expect((await advise([readers(20), visits])).about(/\.php.* took/).steps).toEqual([]);
  });

  it("takes a scanner for no monitor, though it also asks for a popular page", async () => {
    const probes = times(120, (index) => ({
      ip: "80.1.1.1",
      agent: "-",
      status: 404,
      path: index % 2 ? "/" : "/.env",
    }));
    const { lists } = await advise([readers(20), readers(70, { path: "/" }), probes]);
    expect(lists.nginx).toBe("80.1.1.1");
  });

  it("names all three heavy sources, the largest first", async () => {
    const network = scraper(600).map((visit, index) => ({ ...visit, ip: `80.1.1.${1 + (index % 12)}` }));
    const { about, lists } = await advise([
      readers(20),
      network,
      scraper(400, "80.2.1.1"),
      scraper(200, "80.3.1.1", { status: 404 }),
    ]);
    expect(about(/no bot/).headline).toMatch(/^80.1.1.0\/24, 80.2.1.1 and 80.3.1.1 name no bot/);
    expect(lists).not.toHaveProperty("robots");
    expect(lists.nginx).toBe("80.1.1.0/24,80.2.1.1,80.3.1.1");
  });

  it("refuses a fleet in one network by that network, and slows no browser", async () => {
    const { headlines, lists } = await advise([
      readers(20),
      fleet(200).map((visit, index) => ({ ...visit, ip: `80.1.1.${index + 1}` })),
    ]);
    expect([headlines.length, lists.nginx]).toEqual([1, "80.1.1.0/24"]);
  });

  it("takes nobody for a scraper where a CDN serves most readers' assets", async () => {
    const cached = readers(100).filter(({ path }, index) => index < 60 || path.startsWith("/tea"));
    expect((await advise([cached, scraper(200, "80.1.1.1")])).lists.nginx).toBe("...");
  });

  it("behind Cloudflare, says how to log visitors' addresses, and refuses none", async () => {
    const edge = (visit) => ({ ...visit, ip: "162.158.88.115" });
    const { about, commands } = await advise([
      [...readers(20), ...scraper(300), ...crawl(9, GOOGLEBOT), ...ownJobs(9, { agent: WORDPRESS })].map(
        edge,
      ),
    ]);
    expect(about(/Cloudflare's address/).steps[0].lines.join("\n")).toMatch(
      /set_real_ip_from 162\.158\.0\.0\/15;[^]*CF-Connecting-IP;$/,
    );
    expect(commands).toEqual([]);
  });
});

describe("advice that could turn the site's own people away", () => {
  it("offers no shared limit on adding to a cart", async () => {
    const flood = times(900, (index) => ({
      ip: addressOf(5000 + index),
      agent: BROWSER,
      path: `/shop/?add-to-cart=${index}`,
    }));
    const { html } = await advise([readers(40), flood]);
    expect(html).toContain("a limit would keep your customers from buying");
    expect(html).not.toContain("add-to-cart&#34;,");
  });

  it("refuses no crawler that runs on the site's own server", async () => {
    const jobs = ownJobs(60);
    const warmer = (ip) => crawl(200, "CacheWarmerCrawler/1.0", { ip });
    const own = await advise([readers(20), jobs, warmer(jobs[0].ip)]);
    expect(own.commands.join()).not.toContain("CacheWarmer");
    expect(own.about(/CacheWarmer/).detail).toContain("your own server");
    expect((await advise([readers(20), jobs, warmer("80.5.1.1")])).lists.nginx).toContain("CacheWarmer");
  });

  it.each([6, 2])("refuses a guesser of whose tries a limit stops one in %i", async (every) => {
    const tries = posts(600, "/wp-login.php", () => "80.6.1.1").map((visit, index) => ({
      ...visit,
      status: index % every === 0 ? 429 : 200,
    }));
    const { about, lists, headlines } = await advise([readers(20), tries]);
    expect(about(/wp-login.* took/)).toMatchObject({
      advice: expect.stringContaining("only slows"),
      steps: [],
    });
    expect(lists.nginx).toBe("80.6.1.1");
    expect(headlines.join()).not.toContain("working");
  });
});
