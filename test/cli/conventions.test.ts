// @module-tag build
import { expect, it } from "vitest";
import { botFolder, NOW, publicKeys, testClock } from "../support/bots.ts";
import { verifiedByHttpMessageSignatures } from "../support/peers.ts";
import { botseal, run } from "../support/processes.ts";
import { serve } from "../support/servers.ts";

async function commandsUnder(words) {
  const { stdout } = await botseal([...words, "--help"]);
  const names = [
    ...(stdout.split("Commands:")[1] ?? "").split("Example:")[0].matchAll(/^ {2}(?!help)([a-z-]+)/gm),
  ];
  if (names.length === 0) return [{ words, help: stdout }];
  return (await Promise.all(names.map(([, name]) => commandsUnder([...words, name])))).flat();
}

it("gives every command an example and --json", async () => {
  const commands = await commandsUnder([]);
  expect(commands.length).toBeGreaterThan(8);
  for (const { words, help } of commands) {
    expect(help).toMatch(new RegExp(`--json[^]*Example:\n.*botseal ${words.join(" ")}`));
  }
});

it.each([
  "nonsense",
  "sign",
  "sign https://a.test --at soon",
  "sign https://a.test --at 2027-02-30",
  "keys revoke --nope",
])("exits with 2, and one JSON value, for: %s", async (words) => {
  const result = await botseal(`${words} --json`, await botFolder());
  expect(result.status).toBe(2);
  expect(result.json().error.code).toBe("bad-argument");
});

it("signs in lines that curl takes, with nothing on standard error", { tags: ["curl"] }, async () => {
  const { env, load } = await botFolder();
  const server = await serve();
  const url = `${server.origin}/page?q=1`;
  const signed = await botseal(`sign ${url} --form dictionary`, { env });
  expect(signed.stderr).toBe("");
  await run("curl", ["-H", "@-", url], { input: signed.stdout });
  const [{ headers }] = server.requests;
  expect(headers["user-agent"]).toBe("TestBot/2.1 (+https://bot.test)");
  expect(
    await verifiedByHttpMessageSignatures({ method: "GET", url, headers }, await publicKeys(await load())),
  ).toBe(true);
});

it("prints the directory that the library serves", async () => {
  const { env, load } = await botFolder();
  const bot = await load({ clock: testClock() });
  expect((await botseal(`directory --json --at ${NOW}`, { env })).json()).toEqual(await bot.directory());
});
