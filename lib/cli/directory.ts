import type { Command } from "commander";
import { loadSiteBot } from "../adapters/node/bot/site-bot.ts";
import { headerLines } from "../protocol/http/message.ts";
import { atOption, clockOf, command, type CommonOptions } from "./command.ts";
import { print } from "./output.ts";

export function directoryCommand(): Command {
  return command(
    "directory",
    "print the signed key directory, as the site serves it",
    "botseal directory --json",
  )
    .addOption(atOption())
    .action(async (options: CommonOptions) => {
      const bot = await loadSiteBot({ clock: clockOf(options) });
      const { headers, body } = await bot.directory();
      print(options, { headers, body }, ["HTTP/1.1 200 OK", ...headerLines(headers), "", body]);
    });
}
