import { hasCode } from "../base/errors.ts";
import type { Crawler } from "../adapters/node/bot/crawler.ts";
import { systemClock } from "../adapters/web/clock.ts";
import { type OverrideSink, recordOverride } from "../bot/client/override.ts";
import type { ProxyLog } from "./log.ts";
import type { RecordOverride } from "./request-terms.ts";

/** Records an override where `bot.fetch` does, and in the log. Undefined if the bot file allows none. */
export function createOverrideRecorder(
  { bot, overrideSink }: Crawler,
  log: ProxyLog | undefined,
): RecordOverride | undefined {
  const { allowOverride, overrideLog } = bot.identity.robots;
  if (!allowOverride) return undefined;

  const sink: OverrideSink = async (record) => {
    try {
      await overrideSink(record);
    } catch (error) {
      // On a read-only disk the database is enough: only a caller can override, and its request is recorded there, as
      // an override, before it is sent. A file that the operator has named must be written.
      const isReadOnly = hasCode(error, "EROFS") || hasCode(error, "EACCES");
      if (overrideLog || !isReadOnly) throw error;
    }
    const { url, tool, callerId } = record;
    log?.write("info", "override", `${callerId} overrides robots.txt for ${url}`, { url, tool, callerId });
  };
  return (url, callerId) => recordOverride(sink, url, { tool: "botseal proxy", callerId }, systemClock);
}
