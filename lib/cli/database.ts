import { pipeline } from "node:stream/promises";
import { Command } from "commander";
import { countRows } from "../database/row-counts.ts";
import { belongsToBot, createDatabase } from "../database/database.ts";
import { exportDatabase } from "../database/export.ts";
import { databaseOfOtherBot } from "../database/errors.ts";
import { type ImportCounts, applyExport } from "../database/import.ts";
import { displayNameOf } from "../database/location.ts";
import { type ParsedExport, withParsedExport } from "../database/read-export.ts";
import { grantSiteRole } from "../database/site-role.ts";
import { requireDatabaseLocation, withBotDatabase } from "../adapters/node/bot/bot-database.ts";
import { readBotFile } from "../adapters/node/bot/bot-file.ts";
import { isoTime } from "../base/time.ts";
import { command, type CommonOptions, inputName, openInput } from "./command.ts";
import { EXIT, print, formatTable, printMessage } from "./output.ts";

const LABELS = {
  exclusions: "Exclusions",
  delays: "Owners' delays",
  proofs: "Owners' proofs",
  callers: "Callers",
  robotsCopies: "Copies of robots.txt",
  requests: "Requests on record",
  dailyTotals: "Daily totals of those",
};

export function databaseCommand(): Command {
  return new Command("database")
    .description("make, inspect, back up and restore the bot's database")
    .addHelpText("after", "\nExample:\n  botseal database status")
    .exitOverride()
    .addCommand(
      command(
        "create",
        "make the bot's database, once; it exits with 1 if there is one",
        "botseal database create --from botseal-export.jsonl",
      )
        .option(
          "--from <file>",
          "fill it from this export, before any crawler can see it; - is standard input",
        )
        .option("--move", "the crawlers were stopped before that export, so the record has no gap")
        .action(create),
    )
    .addCommand(
      command(
        "status",
        "say which database this is, whose, and what it holds",
        "botseal database status",
      ).action(status),
    )
    .addCommand(
      command(
        "export",
        "print the exclusions, owners' settings and callers, as JSON Lines",
        "botseal database export > botseal-export.jsonl",
      )
        .option("--record", "add the record of requests, and its daily totals")
        .action(printExport),
    )
    .addCommand(
      command("import", "add an export to the database", "botseal database import botseal-export.jsonl")
        .argument("<file>", "the export; - is standard input")
        .action(importFile),
    )
    .addCommand(
      command(
        "grant-site",
        "give a PostgreSQL role the rights that the site needs, and no others",
        "botseal database grant-site botseal_site",
      )
        .argument("<role>", "the role in the site's BOTSEAL_DATABASE_URL")
        .action(grantSite),
    );
}

function withExportFile<Result>(
  file: string,
  work: (content: ParsedExport) => Promise<Result>,
): Promise<Result> {
  return withParsedExport(openInput(file), inputName(file), work);
}

function countTableRows(counts: Partial<Record<keyof typeof LABELS, number>>): string[][] {
  return Object.entries(counts).map(([name, count]) => [LABELS[name as keyof typeof LABELS], String(count)]);
}

async function create(options: CommonOptions & { from?: string; move?: boolean }): Promise<void> {
  const identity = await readBotFile();
  const location = requireDatabaseLocation(identity);
  let imported: ImportCounts | undefined;
  const id = await (options.from === undefined
    ? createDatabase(location, identity)
    : withExportFile(options.from, (content) =>
        createDatabase(location, identity, async (session) => {
          imported = await applyExport(content, (work) => work(session), options.move ? "move" : "restore");
        }),
      ));
  const database = displayNameOf(location);
  print(options, { database, id, token: identity.token, imported: imported ?? null }, [
    `Made the database ${database} for ${identity.token}.`,
    ...(imported ? formatTable(countTableRows(imported)) : ["It is empty, so it excludes nothing."]),
  ]);
  if (imported)
    printMessage(
      "Make again what changed after that export: exclusions, owners' changes and removed callers (see docs/backups.md).",
      "Restart any crawler that used an earlier database.",
    );
  if (identity.database !== true && process.env.BOTSEAL_DATABASE_URL?.trim())
    printMessage(
      'Now write "database": true in the bot file, so that a program without BOTSEAL_DATABASE_URL stops.',
    );
}

function status(options: CommonOptions): Promise<void> {
  return withBotDatabase({ allowOtherBot: true }, async (database, identity) => {
    const { id, token, format, ...metadata } = await database.metadata();
    const formatMilliseconds = (time: number): string => isoTime(Math.floor(time / 1000));
    const [created, lastUsed] = [
      formatMilliseconds(metadata.created),
      metadata.crawled === 0 ? null : formatMilliseconds(metadata.crawled),
    ];
    const counts = await countRows(database);
    print(
      options,
      { database: database.name, id, token, format, created, lastUsed, ...counts },
      formatTable([
        ["Database", database.name],
        ["Id", id],
        ["Bot", token],
        ["Format", String(format)],
        ["Made or upgraded", created],
        ["A crawler last checked in", lastUsed ?? "never"],
        ...countTableRows(counts),
      ]),
    );
    if (belongsToBot(token, identity)) return;
    printMessage(databaseOfOtherBot(database.name, token, identity.token).message);
    process.exitCode = EXIT.no;
  });
}

function printExport({ json, record = false }: CommonOptions & { record?: boolean }): Promise<void> {
  return withBotDatabase({ allowOtherBot: true }, async (database) => {
    async function* text(): AsyncGenerator<string> {
      let isFirst = true;
      for await (const page of exportDatabase(database, record)) {
        const lines = page.map((line) => JSON.stringify(line));
        yield json ? `${isFirst ? "[" : ","}\n${lines.join(",\n")}` : `${lines.join("\n")}\n`;
        isFirst = false;
      }
      if (json) yield "\n]\n";
    }
    await pipeline(text, process.stdout, { end: false });
  });
}

function importFile(file: string, options: CommonOptions): Promise<void> {
  return withBotDatabase({}, async (database) => {
    const imported = await withExportFile(file, (content) => applyExport(content, database.write));
    print(options, { database: database.name, imported }, [
      `Added to the database ${database.name}:`,
      ...formatTable(countTableRows(imported)),
    ]);
  });
}

function grantSite(role: string, options: CommonOptions): Promise<void> {
  return withBotDatabase({}, async (database) => {
    await grantSiteRole(database, role);
    print(
      options,
      { database: database.name, role },
      `${role} has the site's rights on Botseal's tables in ${database.name}.`,
    );
  });
}
