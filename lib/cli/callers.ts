import { Command } from "commander";
import { withBotDatabase } from "../adapters/node/bot/bot-database.ts";
import { BotsealError } from "../base/errors.ts";
import { isoTime } from "../base/time.ts";
import { addCaller, listCallers, removeCaller } from "../database/callers.ts";
import { command, type CommonOptions } from "./command.ts";
import { EXIT, formatTable, print, printMessage } from "./output.ts";

export function callersCommand(): Command {
  return new Command("callers")
    .description("give each customer or program a password of its own for the proxy")
    .addHelpText("after", "\nExample:\n  botseal callers add acme")
    .exitOverride()
    .addCommand(
      command("add", "register a caller, and show its password once", "botseal callers add acme")
        .argument("<name>", "its user name at the proxy, and its caller id in the record")
        .option("--allow-override", "let it override robots.txt, one request at a time")
        .action(add),
    )
    .addCommand(command("list", "list the callers", "botseal callers list").action(list))
    .addCommand(
      command("remove", "end a caller's password and its connections", "botseal callers remove acme")
        .argument("<name>")
        .action(remove),
    );
}

function add(name: string, options: CommonOptions & { allowOverride?: boolean }): Promise<void> {
  return withBotDatabase({}, async (database, { robots }) => {
    const password = await addCaller(database, name, options.allowOverride === true);
    if (!password) {
      throw new BotsealError(
        "caller-exists",
        `There is a caller named ${name} already. Nothing was changed.`,
        {
          hint: `For a new password or another right, first run: botseal callers remove ${name}`,
        },
      );
    }
    print(options, { name, password }, [
      `Added ${name} to the database ${database.name}. Its password is shown only now:`,
      `  ${password}`,
      `It gives both in the proxy's URL, as in http://${name}:PASSWORD@127.0.0.1:8422`,
    ]);
    if (options.allowOverride && !robots.allowOverride)
      printMessage("Its overrides count only once the bot file sets robots.allowOverride.");
  });
}

async function list(options: CommonOptions): Promise<void> {
  const callers = (await withBotDatabase({}, listCallers)).map(({ name, mayOverride, time }) => ({
    name,
    allowOverride: mayOverride,
    time: isoTime(Math.floor(time / 1000)),
  }));
  const rows = callers.map(({ name, allowOverride, time }) => [name, allowOverride ? "yes" : "no", time]);
  print(
    options,
    callers,
    rows.length > 0
      ? formatTable([["Name", "May override robots.txt", "Since"], ...rows])
      : "There are no callers.",
  );
}

function remove(text: string, options: CommonOptions): Promise<void> {
  return withBotDatabase({}, async (database) => {
    const name = await removeCaller(database, text);
    print(
      options,
      { name: name ?? text, removed: name !== undefined },
      name
        ? `Removed ${name}. Every proxy on the database ${database.name} shuts it out within two seconds.`
        : `The database ${database.name} has no caller named ${text}.`,
    );
    process.exitCode = name ? EXIT.yes : EXIT.no;
  });
}
