import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadSiteBot, type SiteBot } from "#lib/adapters/node/bot/site-bot";
import { databaseLocation, isPostgres } from "#lib/database/location";
import { createMySite, type MySite } from "#lib/my-site/server/service";
import { createSiteTools, type SiteTools } from "#lib/site/services/tools";
import type { BotIdentity } from "#lib/index";
import { memoizeAsync } from "./memoize-async.ts";

export interface Services {
  bot: SiteBot;
  tools: SiteTools;
  mySite: MySite;
  /** False while `site export` runs the site. */
  hasTools: boolean;
  /** A site that is deployed apart from its crawlers may lack the database that the bot file names. */
  hasDatabase(): boolean;
  /** Unix seconds. */
  startedAt: number;
}

// Next.js gives routes, actions and instrumentation separate copies of a module; they share only globalThis.
const SERVICES = Symbol.for("botseal.services");
const globalStore = globalThis as { [SERVICES]?: () => Promise<Services> };

/** Whether the bot is configured to record its requests. It does not check the database. */
export function keepsRecord({ database }: BotIdentity): boolean {
  return Boolean(process.env.BOTSEAL_DATABASE_URL?.trim() || database);
}

export function services(): Promise<Services> {
  globalStore[SERVICES] ??= memoizeAsync(createServices);
  return globalStore[SERVICES]();
}

/** For the tools' thread, which uses the bot that the server's thread has loaded. */
export function startServicesWith(bot: SiteBot): void {
  globalStore[SERVICES] = memoizeAsync(() => createServices(bot));
}

async function createServices(given?: SiteBot): Promise<Services> {
  // The paths are written out, so that the bundler includes these two files in every function.
  const config = process.env.BOTSEAL_CONFIG || join(process.cwd(), "content", "bot.json");
  const directoryFile = process.env.BOTSEAL_CONFIG
    ? undefined
    : join(process.cwd(), "content", "directory.json");
  const bot = given ?? (await loadSiteBot({ config, directoryFile }));
  const mySite = createMySite(bot.identity, dirname(config));
  const location = databaseLocation(bot.identity, dirname(config));
  const hasDatabase = (): boolean =>
    location !== undefined && (isPostgres(location) || existsSync(/*turbopackIgnore: true*/ location));
  return {
    bot,
    tools: createSiteTools(bot),
    mySite,
    hasTools: !process.env.BOTSEAL_EXPORTING,
    hasDatabase,
    startedAt: Math.floor(Date.now() / 1000),
  };
}
