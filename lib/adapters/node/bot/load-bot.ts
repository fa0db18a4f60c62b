import type { BotFetchOptions, OverrideSink } from "../../../bot/client/override.ts";
import type { BotResponse } from "../../../bot/client/response.ts";
import type { SigningBot, SigningBotOptions } from "../../../bot/signing-bot.ts";
import { buildBot } from "./crawler.ts";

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
