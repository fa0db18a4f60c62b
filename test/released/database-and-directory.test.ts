// The folder 0.3.0 holds what that release wrote: a database, its export, and a directory.json with a rotation ahead.
// Users have such files, so these never change.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished, vi } from "vitest";
import { loadSiteBot } from "../../lib/adapters/node/bot/site-bot.ts";
import { botFile } from "../support/bots.ts";
import { scratchFolder } from "../support/cleanup.ts";
import { fleet } from "../support/fleet.ts";

const pathOf = (name) => fileURLToPath(new URL(`0.3.0/${name}`, import.meta.url));
const entriesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type !== "start" && type !== "gap");

it.each(["database", "export"])("0.3.0's %s opens whole", { tags: ["build"] }, async (kind) => {
  const bot = await fleet(undefined, { recordDays: 3650 }, { withDatabase: false });
  if (kind === "database") writeFileSync(bot.location, readFileSync(pathOf("sqlite-database")));
  else await bot.command(["database", "create", "--from", pathOf("export.jsonl")]);
  const stored = entriesOf(readFileSync(pathOf("export.jsonl"), "utf8"));
  expect(entriesOf((await bot.command("database export --record")).stdout)).toMatchObject(stored);
});

it("0.3.0's directory.json is served, before and after its rotation", async () => {
  vi.stubEnv("BOTSEAL_KEYS_FILE", `${scratchFolder()}/none.json`);
  onTestFinished(() => vi.unstubAllEnvs());
  const directoryFile = pathOf("directory.json");
  const { origin, responses } = JSON.parse(readFileSync(directoryFile, "utf8"));
  for (const [index, time] of ["2027-01-01", "2027-06-01"].entries()) {
    const bot = await loadSiteBot({
      config: botFile({ origin }),
      directoryFile,
      clock: () => Date.parse(time),
    });
    const response = await bot.directoryHandler(new Request(origin));
    expect(await response.text()).toBe(responses[index].body);
    expect(response.headers.get("signature")).toBe(responses[index].signature);
  }
});
