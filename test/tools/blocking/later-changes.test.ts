// What an owner is told, and what is kept, when a change meets their own lines or an earlier choice.
import { describe, expect, it, vi } from "vitest";
import { writeFileSync } from "node:fs";
import { checksum } from "../../../lib/tools/blocking/marks.ts";
import { allows, ask, codeIn, fileIn, rules } from "../../support/blocking.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { respondWith, website } from "../../support/crawl.ts";

const told = vi.hoisted(() => []);
vi.mock("../../../lib/cli/output.ts", async (original) => ({
  ...(await original()),
  printMessage: (...sentences) => told.push(...sentences),
}));

const OWN = `User-agent: *
Disallow: /cart/

User-agent: Googlebot
Disallow: /search

User-agent: CCBot
Disallow: /blog/
Disallow: /cart/
`;
const TRAINING = { many: "on", kinds: "ai-training" };
const notesOf = async (fields) => (await ask({ robots: OWN, ...fields })).notes.join("\n");
async function toldBy(args, file) {
  told.length = 0;
  await rules(args, file);
  return told.join("\n");
}

describe("a block from older lists", () => {
  const names = ["AhrefsBot", "Diffbot", "GPTBot", "HubSpot", "Spider"];
  const group = [...names.map((name) => `User-agent: ${name}`), "Disallow: /"];
  const end = `# END botseal rules (check ${checksum(group)})`;
  const robots = [OWN, "# BEGIN botseal rules: ai-training, seo", ...group, end, ""].join("\n");
  const dropped = ({ parts }) => parts.find(({ title }) => title.includes("no longer refused"))?.notes;

  it("has the names that it loses listed, once", async () => {
    const delay = { token: "YandexBot", also: "slow-down", seconds: "5" };
    const report = await ask({ robots, ...delay });
    expect(report.notes.join()).toMatch(/lists have changed.*no longer refuses Diffbot, HubSpot/);
    expect(dropped(report)).toEqual(["Diffbot, HubSpot, Spider"]);
    expect(dropped(await ask({ robots: fileIn(report), ...delay }))).toBeUndefined();
  });

  it.each(["robots", "nginx"])("has them listed by the command for %s", async (target) =>
    expect(await toldBy(`--for ${target}`, robots)).toContain("no longer refused: Diffbot, HubSpot, Spider."),
  );

  it("does not blame the lists for what the owner takes back", async () => {
    expect(await toldBy("--block seo --for robots", robots)).toContain("refused: Diffbot, HubSpot, Spider.");
    expect(await toldBy("--block none --for robots", robots)).not.toContain("lists have changed");
  });
});

describe("addresses", () => {
  it("are kept apart from the rules for bots", async () => {
    const { parts } = await ask({ robots: OWN, many: "on", names: "GPTBot, 192.0.2.1" });
    const holding = (text) => parts.filter(({ code }) => code?.toLowerCase().includes(text));
    expect([holding("192.0.2.1").length, holding("gptbot").length]).toEqual([5, 6]);
    expect(holding("gptbot").filter(({ code }) => code.includes("192.0.2.1"))).toEqual([]);
    for (const target of ["nginx", "apache", "caddy", "cloudflare"]) {
      const outputOf = (list) => rules(`--block ${list} --for ${target}`);
      const apart = [await outputOf("GPTBot"), await outputOf("192.0.2.1")];
      expect(await outputOf("GPTBot,192.0.2.1")).toBe(apart.join("\n"));
    }
    expect(JSON.parse(await rules("--block GPTBot,192.0.2.1 --for policy")).rules).toEqual([
      { crawler: ["GPTBot"], action: "deny" },
      { address: ["192.0.2.1"], action: "deny" },
    ]);
  });

  it("alone are the whole answer", async () => {
    const { headline, parts } = await ask({ robots: OWN, many: "on", names: "192.0.2.1" });
    expect([headline, parts[0].title]).toEqual([expect.stringContaining("addresses"), "Addresses: nginx"]);
  });

  it("alone do not replace the rules for the kinds that robots.txt refuses", async () => {
    const robots = await rules("--block ai-training --for robots", OWN);
    expect(await rules("--block 192.0.2.1 --for nginx", robots)).not.toContain("botseal rules");
    const sentences = await toldBy("--block 192.0.2.1 --for nginx", robots);
    expect(sentences).toContain("keep your rules for bots too");
    expect(sentences).not.toContain("taken back");
  });
});

it("the command prints the remembered choice without --block", async () => {
  const report = await ask({ robots: OWN, ...TRAINING, except: "GPTBot" });
  expect(await rules("--for nginx", fileIn(report))).toBe(codeIn(report, "nginx"));
  await expect(rules("--for nginx", OWN)).rejects.toThrow("no choice");
  await expect(rules("--except CCBot --for nginx", fileIn(report))).rejects.toThrow("--block");
});

it("says that some parsers will answer differently for a bot that falls back on the chosen one", async () => {
  const change = { token: "Googlebot", also: "block-paths", blocked: "/private/" };
  expect(await notesOf(change)).toMatch(/Applebot.*Protego/);
  expect(await notesOf({ ...change, robots: "User-agent: *\nDisallow: /cart/" })).not.toContain("Protego");
});

it("names the paths that letting a bot in opens", async () =>
  expect(await notesOf({ token: "CCBot", choice: "allow" })).toMatch(/For CCBot, this opens .*: \/blog\/$/m));

it("says when the owner's own lines still block an exception", async () =>
  expect(await notesOf({ ...TRAINING, except: "CCBot, GPTBot" })).toContain("still keep CCBot out"));

it("writes no group for a misspelt exception", async () =>
  expect(await rules("--block ai-training --except GPTbott --for robots", OWN)).toBe(
    await rules("--block ai-training --for robots", OWN),
  ));

it("does not offer to go on from a file that a form would damage", async () => {
  const own = Buffer.from(`# café\n${OWN}`, "latin1");
  const { origin } = await website({ "/robots.txt": respondWith(200, {}, own) });
  const { button, notes } = await ask({ site: origin, choice: "block-all" });
  expect([button, notes.at(-1)]).toEqual([undefined, expect.stringContaining("first put the new file")]);
});

it("rewrites no file with more lines than the limit", async () =>
  expect(await notesOf({ robots: OWN + "#\n".repeat(50_000), ...TRAINING })).toMatch(
    /more than 50,?000 lines/,
  ));

describe("after paths were blocked for a kind", () => {
  const PATHS = {
    many: "on",
    kinds: "ai-agent",
    forKinds: "limit",
    also: "block-paths",
    blocked: "/members/",
  };
  const answersIn = (file) => ["/", "/members/a"].map((path) => allows(file, "ChatGPT-User", path));

  it("an exception to a later block keeps them", async () => {
    const robots = fileIn(await ask({ robots: OWN, ...PATHS }));
    const fromPage = fileIn(await ask({ robots, many: "on", kinds: "ai-agent", except: "ChatGPT-User" }));
    expect(answersIn(fromPage)).toEqual([true, false]);
    expect(await rules("--block ai-agent --except ChatGPT-User --for robots", robots)).toBe(fromPage);
  });

  it("an exception to the same paths opens them, and stays open through a later block", async () => {
    const first = fileIn(await ask({ robots: OWN, ...PATHS }));
    const robots = fileIn(await ask({ robots: first, ...PATHS, except: "ChatGPT-User" }));
    expect(answersIn(robots)).toEqual([true, true]);
    expect(answersIn(await rules("--block ai-agent --except ChatGPT-User --for robots", robots))).toEqual([
      true,
      true,
    ]);
  });

  it.each(["seo", "none"])("their exception outlasts --block %s", async (list) => {
    const robots = fileIn(await ask({ robots: OWN, ...PATHS, except: "ChatGPT-User" }));
    expect(answersIn(await rules(`--block ${list} --for robots`, robots))).toEqual([true, true]);
  });

  it("the owner is told when a block overrules them, and when --block none leaves them", async () => {
    const robots = await rules("--block ai-agent --for robots", OWN);
    expect(await notesOf({ robots, ...PATHS })).toContain("no effect for AI assistants");
    expect(await notesOf(PATHS)).not.toContain("no effect for");
    expect(await toldBy("--block none --for robots", fileIn(await ask({ robots, ...PATHS })))).toContain(
      "for ai-agent stays",
    );
  });
});

it("a bot that is let in does not get the yes that a refusal has switched off", async () => {
  const own = "User-agent: *\nContent-Signal: search=yes, ai-train=yes\n\nUser-agent: GPTBot\nDisallow: /\n";
  const robots = fileIn(await ask({ robots: own, ...TRAINING }));
  expect(fileIn(await ask({ robots, token: "GPTBot", choice: "allow" }))).toContain(
    "\nUser-agent: GPTBot\nContent-Signal: search=yes, ai-train=no\n",
  );
});

it("a rule that was appended to Botseal's last group is not moved into the owner's", async () => {
  const robots = await rules("--block AhrefsBot --for robots", OWN);
  const line = robots.split("\n").length + 1;
  await expect(rules("--for robots", `${robots}Sitemap: /s.xml\nDisallow: /\n`)).rejects.toThrow(
    `Line ${line} has no User-agent line`,
  );
  const withGroup = await rules(
    "--for robots",
    `${robots}Sitemap: /s.xml\nUser-agent: bingbot\nDisallow: /\n`,
  );
  expect(["bingbot", "CCBot"].map((bot) => allows(withGroup, bot))).toEqual([false, true]);
});

it("the owner is told to remove nginx's rule for a delay that has gone, and only then", async () => {
  const slowed = { token: "bingbot", also: "slow-down", seconds: "10" };
  const robots = fileIn(await ask({ robots: await rules("--block seo --for robots", OWN), ...slowed }));
  expect(await notesOf({ robots, token: "bingbot", choice: "undo" })).toContain("botseal delays");
  expect(await notesOf({ robots, ...TRAINING })).not.toContain("botseal delays");
  expect(await notesOf(slowed)).not.toContain("botseal delays");
});

it.each([[{ token: "ClaudeBot", choice: "allow" }], [{ ...TRAINING, forKinds: "admit" }]])(
  "letting %j in with some paths, as the page advises, leaves only those refused",
  async (subject) => {
    const robots = await rules("--block ai-training --for robots", OWN);
    const report = await ask({ robots, ...subject, also: "block-paths", blocked: "/private/" });
    expect(["/", "/private/a"].map((path) => allows(fileIn(report), "ClaudeBot", path))).toEqual([
      true,
      false,
    ]);
    expect(report.notes.join()).not.toContain("no effect for");
  },
);

it("following the advice for an edited block gives the same file again, and loses none of the owner's lines", async () => {
  const own = `${OWN}\nUser-agent: GPTBot\nAllow: /\n`;
  const written = await rules("--block ai-training --for robots", own);
  const edited = written.replace("User-agent: Amazonbot\n", "");
  await expect(rules("--block seo --for robots", edited)).rejects.toThrow("make your whole choice again");
  const withoutBlock = edited.replace(/\n# BEGIN botseal[^]*# END botseal.*\n/, "");
  expect(await rules("--block ai-training --for robots", withoutBlock)).toBe(written);
  expect(await rules("--block none --for robots", withoutBlock)).toBe(own);
});

it("a bot that was let in stays let in as an exception", async () => {
  const robots = fileIn(await ask({ robots: OWN, token: "CCBot", choice: "allow" }));
  expect(
    allows(await rules("--block ai-training --except CCBot --for robots", robots), "CCBot", "/blog/a"),
  ).toBe(true);
});

it("names no bot twice in a policy after a take-back", async () => {
  const file = `${scratchFolder()}/policy.json`;
  writeFileSync(file, await rules("--block ai-training,seo,LanternCrawler --for policy"));
  const policy = await rules(
    `--block ai-training,seo,LanternCrawler --except AhrefsBot --for policy --keep ${file}`,
  );
  const names = JSON.parse(policy).rules.flatMap(({ crawler = [] }) => crawler);
  expect(names).toEqual([...new Set(names)]);
  expect(names).toEqual(expect.arrayContaining(["LanternCrawler", "SemrushBot"]));
  expect(names).not.toContain("AhrefsBot");
});
