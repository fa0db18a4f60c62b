// Finds out whether the proxy could crawl now.
import { BotsealError, type ErrorCode, messageOf } from "../base/errors.ts";
import type { Crawler } from "../adapters/node/bot/crawler.ts";
import type { KeyStatus } from "../bot/keys/state.ts";
import { checkIn } from "../database/store.ts";
import type { CallerCache } from "./caller-cache.ts";

/** However often it is asked, it checks no more often than this. */
const FRESH_MS = 250;
const TIME_LIMIT_MS = 1500;
/** A database that can be read may still be read-only, locked or full. */
const WRITE_INTERVAL_MS = 5000;

export interface Health {
  /** The key that signs, if one may. */
  key: KeyStatus | undefined;
  /** Undefined if the bot has no database. */
  isDatabaseUp: boolean | undefined;
  /** Why the proxy cannot crawl. */
  problem: BotsealError | undefined;
}

/** Never rejects, and answers within the time limit. */
export type CheckHealth = () => Promise<Health>;

export function createHealthCheck(
  { bot, database, exclusionSources }: Crawler,
  callers: CallerCache | undefined,
): CheckHealth {
  let nextWrite = 0;
  let latest: { health: Promise<Health>; freshUntil: number } | undefined;

  const probeKey = createProbe("key-file-invalid", "The key file", async () => {
    const key = (await bot.keys()).find(({ state }) => state === "active");
    if (key) return key;
    throw new BotsealError("key-not-usable", "None of the bot's keys may sign.");
  });
  const probeExclusions = createProbe(
    "exclusions-unreadable",
    "The exclusions file",
    exclusionSources.exclusions,
  );
  const probeDatabase = createProbe("database-unavailable", "The database", async () => {
    if (!database) return;
    // This reads the exclusions too.
    await callers?.current();
    if (performance.now() < nextWrite) return;
    await checkIn(database);
    nextWrite = performance.now() + WRITE_INTERVAL_MS;
  });

  async function check(): Promise<Health> {
    const [key, stored, excluded] = await Promise.all([probeKey(), probeDatabase(), probeExclusions()]);
    latest!.freshUntil = performance.now() + FRESH_MS;
    return {
      key: key.value,
      isDatabaseUp: database && !stored.problem,
      problem: key.problem ?? stored.problem ?? excluded.problem,
    };
  }

  return () => {
    if (!latest || performance.now() >= latest.freshUntil) latest = { health: check(), freshUntil: Infinity };
    return latest.health;
  };
}

interface ProbeResult<Value> {
  value?: Value;
  problem?: BotsealError;
}

/** While an attempt hangs, no other is begun, and once it is past the time limit the probe fails at once. */
function createProbe<Value>(
  code: ErrorCode,
  subject: string,
  attempt: () => Promise<Value>,
): () => Promise<ProbeResult<Value>> {
  let pending: Promise<ProbeResult<Value>> | undefined;

  async function run(settle: (result: ProbeResult<Value>) => void): Promise<void> {
    const giveUp = (): void => settle({ problem: new BotsealError(code, `${subject} does not answer.`) });
    const timer = setTimeout(giveUp, TIME_LIMIT_MS);
    try {
      settle({ value: await attempt() });
    } catch (error) {
      settle({ problem: error instanceof BotsealError ? error : new BotsealError(code, messageOf(error)) });
    }
    clearTimeout(timer);
  }

  return () => (pending ??= new Promise((resolve) => void run(resolve).then(() => (pending = undefined))));
}
