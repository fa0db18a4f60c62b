// Puts a bot together. It is apart from load-bot.ts, whose public types must not need the database's packages.
import { resolve } from "node:path";
import * as z from "zod";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import { createAuthorizeRequest } from "../../../bot/client/authorize.ts";
import { createRefusalCounter } from "../../../bot/client/count-refusals.ts";
import { createFetch } from "../../../bot/client/fetch.ts";
import { createSignHook, type ExclusionSources } from "../../../bot/client/exclusion-check.ts";
import { DEFAULT_MAX_IDLE_SECONDS, DEFAULT_MAX_REQUEST_SECONDS } from "../../../bot/client/limits.ts";
import type { OverrideSink } from "../../../bot/client/override.ts";
import { createPacer } from "../../../bot/client/pacer/pacer.ts";
import { createMemoryStore } from "../../../bot/fleet/memory-store.ts";
import { createSigningBot, SIGNING_BOT_CHECKS } from "../../../bot/signing-bot.ts";
import { type Database, openDatabase } from "../../../database/database.ts";
import { databaseLocation } from "../../../database/location.ts";
import { createDatabaseStore } from "../../../database/store.ts";
import { systemClock } from "../../web/clock.ts";
import { nodeCryptography } from "../cryptography.ts";
import { isChildOfRun, createProxyChooser } from "../egress.ts";
import { setBackgroundTimeout } from "../timers.ts";
import { createGuardedNetwork } from "../transport.ts";
import { registerOutbound } from "../outbound.ts";
import { createProxyDelegate } from "../proxy-delegate.ts";
import { botFolder, CONFIG_CHECK, loadIdentity } from "./bot-file.ts";
import { checkExclusionLines, exclusionFiles, watchExclusions } from "../../../exclusions/storage/files.ts";
import { createSigningKeySource, directoryFilePath } from "./directory-file.ts";
import type { Bot, BotOptions } from "./load-bot.ts";
import { createOverrideLog } from "./override-log.ts";

const checkBotOptions = createOptionsCheck("loadBot", {
  ...SIGNING_BOT_CHECKS,
  config: CONFIG_CHECK,
  allowPrivate: option.flag,
  dns: option.text,
  proxy: z.union([option.text, z.literal(false)], "Give a URL as a string, or false."),
  overrideSink: option.callback,
  maxInFlight: option.count,
  maxWaitSeconds: option.seconds,
  maxRequestSeconds: option.seconds,
  maxIdleSeconds: option.seconds,
} satisfies OptionChecks<BotOptions>);

/** A bot for a long-running program, with what it depends on and a way to shut it down. */
export interface Crawler {
  bot: Bot;
  database: Database | undefined;
  exclusionSources: ExclusionSources;
  overrideSink: OverrideSink;
  /** Flushes pending records and closes the database. Call it before `process.exit`. */
  close(): Promise<void>;
}

/** Like `loadBot`, but also reads the exclusions and the database, so a server that cannot crawl fails at startup. */
export async function loadCrawler(options: BotOptions = {}): Promise<Crawler> {
  const crawler = await buildBot(options);
  await crawler.exclusionSources.exclusions();
  await crawler.exclusionSources.store.rules();
  return crawler;
}

export async function buildBot(options: BotOptions): Promise<Crawler> {
  checkBotOptions(options);
  const { config, clock = systemClock } = options;
  const { maxRequestSeconds = DEFAULT_MAX_REQUEST_SECONDS, maxIdleSeconds = DEFAULT_MAX_IDLE_SECONDS } =
    options;
  const timeouts = { maxRequestSeconds, maxIdleSeconds };
  const identity = await loadIdentity(config);
  const keys =
    options.keys === false ? false : createSigningKeySource(directoryFilePath(config), options.keys);
  if (keys && !isChildOfRun()) await keys();

  const folder = botFolder(config);
  const files = exclusionFiles(identity, folder);
  await checkExclusionLines(files);
  const location = databaseLocation(identity, folder);
  const database = location ? openDatabase(location, identity, { lazySync: true }) : undefined;
  const store = database ? createDatabaseStore(database, identity) : createMemoryStore(clock);
  const exclusionSources = { exclusions: watchExclusions(files), store };
  const { bot, sign } = createSigningBot(
    identity,
    keys,
    nodeCryptography,
    { ...options, clock },
    createSignHook(exclusionSources),
  );

  const overrideLog = identity.robots.overrideLog
    ? resolve(/*turbopackIgnore: true*/ folder, identity.robots.overrideLog)
    : resolve(/*turbopackIgnore: true*/ ".botseal/overrides.jsonl");
  const chooseProxy = createProxyChooser(options.proxy);
  const { transport, connections } = createGuardedNetwork(options, chooseProxy, "adaptive");
  const authorizeRequest = createAuthorizeRequest({
    identity,
    sign,
    transport,
    delegateToProxy: createProxyDelegate(chooseProxy, connections, timeouts),
    pacer: createPacer(
      { ...options, requestsPerSecond: identity.requestsPerSecond, renders: identity.renders },
      store,
      clock,
      setBackgroundTimeout,
    ),
    timeouts,
    setBackgroundTimeout,
    clock,
    ...exclusionSources,
  });
  const overrideSink = options.overrideSink ?? createOverrideLog(overrideLog);
  const fetch = createFetch({ identity, authorizeRequest, transport, overrideSink, clock });
  registerOutbound(fetch, { authorizeRequest, countRefusal: createRefusalCounter(store), connections });
  return { bot: { ...bot, fetch }, database, exclusionSources, overrideSink, close: store.close };
}
