// The log of `botseal proxy`: one JSON object on each line.
import type { Writable } from "node:stream";
import { PRIVATE_ADDRESS, RefusalError, UnreachableRefusal } from "../bot/client/refusal.ts";
import { statusFor, toBotsealError } from "./error-responses.ts";
import type { CheckHealth, Health } from "./health.ts";
import type { ProxyOutcome } from "./server.ts";

const LINES_PER_CODE = 20;
const WINDOW_MS = 60_000;
const HEALTH_INTERVAL_MS = 1000;
const MAX_TEXT_LENGTH = 1000;
/** Lines are dropped while the reader is this far behind. */
const MAX_UNWRITTEN_BYTES = 1024 * 1024;

type Level = "info" | "warn" | "error";
type Fields = Record<string, string | number | boolean | null | undefined>;

export interface ProxyLog {
  write(level: Level, event: string, message: string, fields?: Fields): void;
  /** The same at a bounded rate for each code, so that a flood of one kind hides no other. */
  writeBounded(level: Level, event: string, message: string, fields: Fields & { code: string }): void;
  /** Logs a request that was refused or failed. */
  outcome(outcome: ProxyOutcome): void;
  /** Reports the lines that were left out since the last report. */
  flush(): void;
}

export function createProxyLog(output: Writable): ProxyLog {
  const countByCode = new Map<string, number>();
  let dropped = 0;
  // A closed pipe or a full disk must not end the proxy.
  output.on("error", () => {});
  setInterval(flush, WINDOW_MS).unref();

  function write(level: Level, event: string, message: string, fields?: Fields): void {
    const line = { time: new Date().toISOString(), level, event, message, ...fields };
    if (output.writableLength > MAX_UNWRITTEN_BYTES) dropped++;
    else output.write(`${JSON.stringify(line, scrub)}\n`);
  }

  const writeBounded: ProxyLog["writeBounded"] = (level, event, message, fields) => {
    const count = (countByCode.get(fields.code) ?? 0) + 1;
    countByCode.set(fields.code, count);
    if (count <= LINES_PER_CODE) write(level, event, message, fields);
  };

  function flush(): void {
    for (const [code, total] of countByCode) {
      const count = total - LINES_PER_CODE;
      if (count > 0) write("warn", "left-out", `Lines with the code ${code} were left out.`, { code, count });
    }
    countByCode.clear();
    if (dropped === 0 || output.writableLength > MAX_UNWRITTEN_BYTES) return;
    write("warn", "left-out", "Lines were left out, because nothing read the log.", { count: dropped });
    dropped = 0;
  }

  return {
    write,
    writeBounded,
    flush,
    outcome({ url, status, failure, callerId, client }) {
      if (!failure) return;
      const error = toBotsealError(failure);
      const ownStatus = statusFor(error);
      const isRefusal =
        error instanceof RefusalError ? !(error instanceof UnreachableRefusal) : ownStatus < 500;
      const fields = { code: error.code, status: status ?? ownStatus, url: url && url.origin + url.pathname };
      const [level, event] = isRefusal ? (["info", "refusal"] as const) : (["warn", "failure"] as const);
      const isPrivate = error instanceof RefusalError && error.message.includes(PRIVATE_ADDRESS);
      const hint = isPrivate ? " For a trial on your own machine, start the proxy with --allow-private." : "";
      writeBounded(level, event, error.message + hint, { ...fields, callerId, client });
    },
  };
}

/** Logs each change of key or health after `first`, whether or not anybody asks. Returns the function that stops it. */
export function logHealthChanges(log: ProxyLog, checkHealth: CheckHealth, first: Health): () => void {
  let keyId = first.key?.id ?? null;
  let code: string | undefined;

  async function logChanges(): Promise<void> {
    const { key, problem } = await checkHealth();
    if (key && key.id !== keyId) {
      log.write("info", "key", `The proxy signs with the key ${key.id}.`, {
        keyId: key.id,
        previousKeyId: keyId,
      });
      keyId = key.id;
    }
    if (problem?.code === code) return;
    code = problem?.code;
    if (problem) log.write("error", "health", problem.message, { healthy: false, code });
    else log.write("info", "health", "The proxy can crawl again.", { healthy: true });
  }

  const timer = setInterval(logChanges, HEALTH_INTERVAL_MS);
  return () => clearInterval(timer);
}

/** A message may quote a URL that a site, a client or a driver gave, with its query or its password. */
function scrub(_: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  return value
    .replace(/\?[^\s)]\S*/g, "?…")
    .replace(/(:\/\/)[^\s/]*@/g, "$1")
    .slice(0, MAX_TEXT_LENGTH);
}
