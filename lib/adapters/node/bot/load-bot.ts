import { resolve } from "node:path";
import * as z from "zod";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import { createAuthorizeRequest } from "../../../bot/client/authorize.ts";
import { createRefusalCounter } from "../../../bot/client/count-refusals.ts";
import { createFetch } from "../../../bot/client/fetch.ts";
import { createSignHook, type ExclusionSources } from "../../../bot/client/exclusion-check.ts";
import { DEFAULT_MAX_IDLE_SECONDS, DEFAULT_MAX_REQUEST_SECONDS } from "../../../bot/client/limits.ts";
import type { BotFetchOptions, OverrideSink } from "../../../bot/client/override.ts";
import { createPacer } from "../../../bot/client/pacer/pacer.ts";
import type { BotResponse } from "../../../bot/client/response.ts";
import { createMemoryStore } from "../../../bot/fleet/memory-store.ts";
import {
  createSigningBot,
  SIGNING_BOT_CHECKS,
  type SigningBot,
  type SigningBotOptions,
} from "../../../bot/signing-bot.ts";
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
import { createOverrideLog } from "./override-log.ts";

/** A bot on Node, which also crawls. Load it once: without a database, each object has its own rate limits. */
export interface Bot extends SigningBot {
  /**
   * `fetch`, as the bot. For every hop it checks the exclusions and robots.txt, waits for the rate limits, and signs.
   * Rejects with a `RefusalError` when the request may not be sent.
   *
   * @example
   * ```ts
   * import { loadBot } from "botseal";
   *
   * const bot = await loadBot({ maxWaitSeconds: 30 });
   * const response = await bot.fetch("https://shop.example/page", { headers: { accept: "text/html" } });
   * console.log(response.status, await response.text());
   * ```
   */
  readonly fetch: (input: string | URL | Request, init?: BotFetchOptions) => Promise<BotResponse>;
}

/** Options of {@link loadBot}. */
export interface BotOptions extends SigningBotOptions {
  /** The bot file's path or parsed content. By default `BOTSEAL_CONFIG`, else content/bot.json. */
  config?: string | object;
  /** The key file's path or parsed content, or false to send no signature. By default from the environment. */
  keys?: string | object | false;
  /** Let `fetch` reach private and loopback addresses. */
  allowPrivate?: boolean | undefined;
  /** The resolver for `fetch` to ask, as `HOST:PORT`. */
  dns?: string | undefined;
  /** The URL of a proxy for `fetch`, or false for none. By default from `HTTPS_PROXY` and related variables. */
  proxy?: string | false | undefined;
  /** Where overrides are recorded, in place of the file. */
  overrideSink?: OverrideSink;
  /** The most requests in flight to one origin. 2 by default. */
  maxInFlight?: number | undefined;
  /** The longest that a request waits for the rate limits before it is refused. 60 by default. */
  maxWaitSeconds?: number | undefined;
  /** The longest that one request may take, from being sent to its last byte. 300 by default. */
  maxRequestSeconds?: number | undefined;
  /** The longest silence in a request, such as the wait for an answer to begin. 30 by default. */
  maxIdleSeconds?: number | undefined;
}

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

/**
 * Loads a bot from its bot file and its keys. Keys and exclusions are read again when their files change.
 *
 * @throws A `BotsealError` if an option, the bot file, the keys or a line of the exclusions is wrong.
 *
 * @example
 * ```ts
 * import { loadBot } from "botseal";
 *
 * const bot = await loadBot({ config: "content/bot.json", keys: ".botseal/keys.json" });
 * const response = await bot.fetch("https://shop.example/page");
 * console.log(await response.text());
 * ```
 */
export async function loadBot(options: BotOptions = {}): Promise<Bot> {
  const { bot } = await buildBot(options);
  return bot;
}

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

async function buildBot(options: BotOptions): Promise<Crawler> {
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
