// @module-tag build
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { restrictionsOf, withChange } from "../../lib/tools/blocking/choice.ts";
import { withServerChoice } from "../../lib/tools/blocking/earlier-rules.ts";
import { serverRules } from "../../lib/tools/blocking/servers.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { need } from "../support/needs.ts";
import { botseal } from "../support/processes.ts";

const rules = (args, input) => botseal(`rules --block ${args}`, { input });

it("merges a choice into a file with its own line ends, and takes it back", async () => {
  const own = "User-agent: *\r\nDisallow: /会员/\r\n";
  const first = await rules("AI-Training --for robots --robots -", own);
  expect(first.stdout).toMatch(/Content-Signal: ai-train=no\r\n[^]*User-agent: Google-Extended\r\n/);
  expect(first.stderr).toContain("Save it as /robots.txt");
  const undone = await rules("none --for robots --robots -", first.stdout);
  expect([undone.stdout, undone.stderr]).toEqual([own, expect.stringContaining("also refused ai-training")]);
});

it.each([
  ["nginx", "server block"],
  ["apache", "VirtualHost"],
  ["caddy", "site block"],
  ["cloudflare", "custom rule"],
  ["policy", "--policy"],
])("says where %s's rules go, and keeps a robots.txt name out of them", async (target, place) => {
  const { status, stdout, stderr } = await rules(`GPTBot,Google-Extended --for ${target}`);
  expect([status, /GPTBot/i.test(stdout), /Extended/i.test(stdout)]).toEqual([0, true, false]);
  expect(stderr).toContain(place);
  expect(stderr).toContain("Only robots.txt can refuse Google-Extended");
});

it("splits a large choice for Cloudflare, and says what that takes", async () => {
  const { expressions, notes } = (await rules("monitoring,other,search --for cloudflare --json")).json();
  expect(notes.join()).toMatch(new RegExp(`needs ${expressions.length}\\..*Free plan`));
});

it("names every bot in the choice, less the exceptions", async () => {
  const result = await rules("ai-training --except ccbot --except GPTBot --for nginx --json");
  const { names, text } = result.json();
  expect(result.stderr).toContain(names.join(", "));
  expect(["ClaudeBot", "CCBot", "GPTBot"].map((name) => [names.includes(name), text.includes(name)])).toEqual(
    [
      [true, true],
      [false, false],
      [false, false],
    ],
  );
  expect(result.stderr).toMatch(/second use.*Bytespider \(Search engines\)/);
});

it("takes addresses and networks, and leaves them out of robots.txt", async () => {
  const list = "192.0.2.77/24,2001:DB8::1";
  expect((await rules(`${list} --for policy`)).json().rules[0]).toEqual({
    address: ["192.0.2.0/24", "2001:db8::1"],
    action: "deny",
  });
  expect((await rules(`${list} --for cloudflare`)).stdout).toContain(
    "ip.src in {192.0.2.0/24 2001:db8::1} and",
  );
  const { stdout, stderr } = await rules(`GPTBot,${list} --for robots`);
  expect([/192|db8/.test(stdout), stderr]).toEqual([
    false,
    expect.stringContaining("cannot refuse an address"),
  ]);
});

it("keeps the bytes of a Latin-1 comment, below an HTML comment", () => {
  need("build");
  const input = Buffer.from("<!-- x -->\n# café\nUser-agent: *\nDisallow: /cart\n", "latin1");
  const args = ["dist/cli/main.js", ..."rules --block GPTBot --for robots --robots -".split(" ")];
  const output = execFileSync(process.execPath, args, { input, stdio: "pipe" });
  expect([output.subarray(0, input.length), output.includes("User-agent: GPTBot")]).toEqual([input, true]);
});

it("botseal robots says what the file allows each use", async () => {
  const input = "User-agent: *\nContent-Usage: train-ai=n\n";
  expect((await botseal("robots - --url /a --token GPTBot --json", { input })).json().contentSignal).toEqual({
    "ai-train": false,
  });
});

it("warns of a name that no list has", async () =>
  expect((await rules("GTPBot --for nginx")).stderr).toContain("do not have GTPBot"));

it.each([
  ["ai-train --for nginx", "neither a category"],
  ['a";} --for nginx', "neither a category"],
  [", --for robots", "--block none"],
  ["seo --for iis", "Allowed choices"],
  ["Chrome --for nginx", "neither a category"],
  ["192.0.2.0/24 --for robots", "cannot refuse an address"],
  ["192.0.2.300 --for nginx", "not an address"],
  ["0.0.0.0/0 --for nginx", "wider than"],
  ["seo --except 192.0.2.1 --for nginx", "An exception is a bot's name"],
  ["seo --for robots --robots -", "does not look like"],
])("refuses %s", async (args, reason) =>
  expect(await rules(args, "<html>")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(reason),
  }),
);

describe("--keep", () => {
  const inFolder = (files = {}) => {
    const cwd = scratchFolder();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    return async (args, saveAs) => {
      const result = await botseal(`rules ${args.startsWith("--") ? "" : "--block "}${args}`, { cwd });
      if (saveAs) writeFileSync(join(cwd, saveAs), result.stdout);
      return result;
    };
  };

  it("adds to what robots.txt remembers, with its exceptions", async () => {
    const run = inFolder({ "robots.txt": "User-agent: *\nDisallow: /cart\n" });
    await run("ai-training,MJ12bot --except CCBot --for robots --robots robots.txt", "robots.txt");
    const later = await run("AhrefsBot,ai-training --except GPTBot --for robots --robots robots.txt --keep");
    expect(later.stdout).toContain("# BEGIN botseal rules: ai-training, AhrefsBot, MJ12bot\n");
    expect(later.stdout.match(/^# botseal for.*/gm)).toEqual([
      "# botseal for CCBot: except",
      "# botseal for GPTBot: except",
    ]);
  });

  it.each(["nginx", "apache", "caddy"])("keeps %s's bots, addresses and own lines", async (target) => {
    const run = inFolder();
    const add = (list) => run(`${list} --for ${target} --keep a.conf`, "a.conf");
    expect((await add("ai-training,192.0.2.1 --except CCBot")).stderr).toContain("no a.conf yet");
    const { stdout: first } = await add("192.0.2.10");
    const saved = `\uFEFF${first}# mine\nown line;`.replaceAll("\n", "\r\n");
    const { stdout } = await inFolder({ "a.conf": saved })(`MJ12bot,192.0.2.1 --for ${target} --keep a.conf`);
    expect(stdout.split("\n\n")[0]).toBe(
      (await run(`ai-training,MJ12bot --except CCBot --for ${target} --keep b.conf`)).stdout.trim(),
    );
    expect(stdout.match(/BEGIN botseal \w+|192\.0\.2\.\d+|own line/g).join()).toBe(
      "BEGIN botseal rules,BEGIN botseal addresses,192.0.2.1,BEGIN botseal addresses,192.0.2.10,own line",
    );
  });

  it.each(["nginx", "apache", "caddy"])("takes no rule for a path in %s for a whole block", (target) => {
    const choice = withChange(withChange(new Map(), ["GPTBot"], { paths: ["/a"] }), ["seo"], {
      access: "block",
    });
    const kept = withServerChoice(new Map(), serverRules(target, restrictionsOf(choice)));
    expect([...kept.values()]).toMatchObject([{ name: "seo", access: "block" }]);
  });

  it("keeps every rule of a policy, and adds none twice", async () => {
    const limit = { path: "/search", action: "limit", perMinute: 5 };
    const own = { address: "192.0.2.10", action: "allow" };
    const run = inFolder({ "policy.json": JSON.stringify({ rules: [own, limit] }) });
    await run("seo --for policy --keep policy.json", "policy.json");
    expect((await run("seo,192.0.2.1 --for policy --keep policy.json")).json().rules).toEqual([
      own,
      { address: ["192.0.2.1"], action: "deny" },
      { category: ["seo"], action: "deny" },
      limit,
    ]);
  });

  it.each([
    ["robots", "--robots a --keep", "\uFEFFUser-agent: *\r\nDisallow: /own\r\n"],
    ["nginx", "--keep a", "location /own { return 403; }"],
    ["apache", "--keep a", "RewriteRule /own - [F]"],
    ["caddy", "--keep a", "respond /own 403"],
    ["policy", "--keep a", '{"rules": [{"path": "/own", "action": "deny"}]}'],
  ])("takes single blocks back for %s, keeps all else, and still does next week", async (target, keep, a) => {
    const run = inFolder({ a });
    const change = async (args) => {
      const { status, stdout, stderr } = await run(`${args} --for ${target} ${keep}`, "a");
      expect(status, stderr).toBe(0);
      return stdout;
    };
    const addresses = target === "robots" ? "" : ",192.0.2.1,192.0.2.2,2001:db8::/48";
    const weekly = `ai-training,seo,TeaPriceBot,LanternBot${addresses}`;
    await change(weekly);
    await change("--except GPTBot,TeaPriceBot,seo");
    const text = await change("--except 192.0.2.1,2001:db8::/48");
    const rules =
      target === "policy" ? JSON.stringify(JSON.parse(text).rules) : text.replace(/^\uFEFF?#.*/gm, "");
    const denials =
      target === "robots"
        ? rules
            .split(/\r\n\r\n/)
            .filter((group) => /Disallow: \/\r/.test(`${group}\r`))
            .join()
        : rules;
    const refused = [
      "ClaudeBot",
      "GPTBot",
      "TeaPriceBot",
      "LanternBot",
      "AhrefsBot",
      '"seo"',
      "192.0.2.1",
      "192.0.2.2",
      "2001:db8",
    ];
    expect(refused.filter((each) => denials.includes(each))).toEqual([
      "ClaudeBot",
      "LanternBot",
      ...(addresses ? ["192.0.2.2"] : []),
    ]);
    expect(text).toContain("/own");
    expect(text.includes("192.0.2.1")).toBe(target !== "robots");
    const later = await change(`${weekly},AhrefsBot`);
    if (target !== "policy") expect(later).toBe(text);
    else
      expect(JSON.stringify(JSON.parse(later).rules)).not.toMatch(/GPTBot|TeaPrice|Ahrefs|seo|192.0.2.1|db8/);
  });

  it("says when a take-back cannot work", async () => {
    const run = inFolder();
    await run("192.0.2.0/24 --for nginx --keep a", "a");
    expect(await run("--except 192.0.2.1 --for nginx --keep a")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--except 192.0.2.0/24"),
    });
    expect((await run("--except TeePriceBot --for nginx --keep a")).stderr).toContain("Check the spelling");
    expect((await run("seo --for nginx")).stderr).toContain("do not save this over it");
  });

  it.each([
    ["seo --for nginx --keep", "no earlier choice"],
    ["seo --for robots --keep site.conf", "takes no file"],
    ["none --for nginx --keep a.conf", "--except NAME"],
    ["seo --for nginx --keep site.conf", "more than rules for one site"],
    ["seo --for caddy --keep Caddyfile", "more than rules for one site"],
    ["seo --for policy --keep site.conf", "not valid JSON"],
  ])("refuses %s", async (args, reason) => {
    const run = inFolder({ "site.conf": "server {\n}\n", Caddyfile: "shop.example {\n}\n" });
    expect(await run(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
  });
});
