#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { manifest } from "../site/build/own-package.ts";
import { BotsealError, type ErrorCode, messageOf } from "../base/errors.ts";
import { loadBotsealVariables, loadEnvFiles } from "./environment.ts";
import { EXIT, exitOnOutputError, printMessage } from "./output.ts";

// The gate takes SIGHUP as an order to reload. One that comes while its code is still loading must not end it.
if (process.argv[2] === "gate") process.on("SIGHUP", () => {});

const COMMANDS: Record<string, () => Promise<Command>> = {
  init: async () => (await import("./init.ts")).initCommand(),
  site: async () => (await import("./site.ts")).siteCommand(),
  keys: async () => (await import("./keys.ts")).keysCommand(),
  directory: async () => (await import("./directory.ts")).directoryCommand(),
  sign: async () => (await import("./sign.ts")).signCommand(),
  verify: async () => (await import("./verify.ts")).verifyCommand(),
  doctor: async () => (await import("./doctor.ts")).doctorCommand(),
  fetch: async () => (await import("./fetch.ts")).fetchCommand(),
  proxy: async () => (await import("./proxy.ts")).proxyCommand(),
  run: async () => (await import("./run.ts")).runCommand(),
  callers: async () => (await import("./callers.ts")).callersCommand(),
  exclude: async () => (await import("./exclude.ts")).excludeCommand(),
  database: async () => (await import("./database.ts")).databaseCommand(),
  history: async () => (await import("./history.ts")).historyCommand(),
  report: async () => (await import("./report.ts")).reportCommand(),
  robots: async () => (await import("./robots.ts")).robotsCommand(),
  identify: async () => (await import("./identify.ts")).identifyCommand(),
  logs: async () => (await import("./logs.ts")).logsCommand(),
  rules: async () => (await import("./rules.ts")).rulesCommand(),
  gate: async () => (await import("./gate.ts")).gateCommand(),
};

const EXIT_BY_CODE: Partial<Record<ErrorCode, number>> = {
  "key-not-ready": EXIT.no,
  "database-exists": EXIT.no,
  "caller-exists": EXIT.no,
  "directory-unreachable": EXIT.inconclusive,
  "database-unavailable": EXIT.inconclusive,
  "fetch-failed": EXIT.inconclusive,
};

const program = new Command("botseal")
  .description("Web Bot Auth: sign a crawler's requests, publish its keys, and verify anybody's bot.")
  .version(manifest.version)
  .enablePositionalOptions()
  .addHelpText("after", "\nExample:\n  botseal sign https://shop.example/page")
  .addHelpText("after", "\nExit status: 0 yes, 1 no, 2 a wrong call or unreadable input, 3 could not tell.")
  .hook("preSubcommand", (_, chosen) => (chosen.name() === "site" ? loadEnvFiles() : loadBotsealVariables()))
  .exitOverride();

// Load only the requested command, since loading all takes longer than most take to run. The help needs them all.
const requested = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of requested.length > 0 ? requested : Object.entries(COMMANDS))
  program.addCommand(await load());

process.stdout.on("error", exitOnOutputError);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFatalError(error);
}

function reportFatalError(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.yes;
  const isBotsealError = error instanceof BotsealError;
  if (isBotsealError) printMessage(error.message);
  else if (!(error instanceof CommanderError)) console.error(error);
  if (process.argv.includes("--json")) {
    const code = isBotsealError ? error.code : error instanceof CommanderError ? "bad-argument" : "internal";
    console.log(JSON.stringify({ error: { code, message: messageOf(error) } }, null, 2));
  }
  return (isBotsealError && EXIT_BY_CODE[error.code]) || EXIT.usageError;
}
