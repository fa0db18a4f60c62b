// Gives the proxy and the browser context the parts of `bot.fetch`, so that they send requests as it does.
import { BotsealError } from "../../base/errors.ts";
import type { CountRefusal } from "../../bot/client/count-refusals.ts";
import type { BotFetch } from "../../bot/client/fetch.ts";
import type { AuthorizeRequest } from "../../bot/client/permit.ts";
import type { Network } from "./transport.ts";

/** The parts that `bot.fetch` is made of. */
export interface Outbound {
  authorizeRequest: AuthorizeRequest;
  /** For a request that is refused before `authorizeRequest`, which counts its own refusals. */
  countRefusal: CountRefusal;
  connections: Network["connections"];
}

// Kept outside the bot object, so that they stay out of its public type.
const outboundByFetch = new WeakMap<BotFetch, Outbound>();

export function registerOutbound(fetch: BotFetch, outbound: Outbound): void {
  outboundByFetch.set(fetch, outbound);
}

export function getOutbound(bot: { fetch: BotFetch }): Outbound {
  const outbound = outboundByFetch.get(bot?.fetch);
  if (outbound) return outbound;
  throw new BotsealError("bad-argument", "The bot is not one that loadBot gave.");
}
