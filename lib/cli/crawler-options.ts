import type { Command } from "commander";
import { collect, type NetworkFlags, withNetworkOptions } from "./command.ts";

export interface CrawlerFlags extends NetworkFlags {
  crawlers?: string[];
  registry?: string[];
}

export function withCrawlerOptions(target: Command): Command {
  return withNetworkOptions(target)
    .option("--crawlers <file>", "add these entries to the catalogue (repeatable)", collect)
    .option("--registry <file-or-url>", "trust this list of Signature Agent Cards (repeatable)", collect);
}
