import { BotsealError, type RefusalCode } from "../../base/errors.ts";
import { isoTime } from "../../base/time.ts";
import type { RobotsDecision, RobotsProblem } from "../../protocol/robots/decide.ts";
import type { Exclusion } from "../../exclusions/entries.ts";
import type { WaitReason } from "./pacer/pace-rules.ts";
import type { Waiter } from "./pacer/queues.ts";

/** The details of a {@link RefusalError}, besides its code and URL. */
export interface RefusalDetails {
  /** The rule or the exclusion that decided. */
  rule?: string | null;
  /** Its line in its file, from 1. */
  line?: number | null;
  /** When to try again. */
  retryAt?: Date | undefined;
}

/**
 * A request that the crawler did not send, or whose response's Content-Usage header refused all the bot's uses.
 * A failure on the network is a `TypeError` instead, as with `fetch`.
 *
 * @example
 * ```ts
 * import { loadBot, RefusalError } from "botseal";
 *
 * const bot = await loadBot();
 * try {
 *   await bot.fetch("https://shop.example/page");
 * } catch (error) {
 *   if (!(error instanceof RefusalError)) throw error;
 *   if (error.code === "come-back-later") console.log(`Ask for ${error.url} again at ${error.retryAt}.`);
 * }
 * ```
 */
export class RefusalError extends BotsealError {
  /** The class's name. */
  override readonly name = "RefusalError";
  /** Why it was not sent. */
  declare readonly code: RefusalCode;
  /** The URL that was refused. After a redirect, it differs from the one that was requested. */
  readonly url: string;
  /** The robots.txt rule or the exclusion that decided, if one did. */
  readonly rule: string | null;
  /** That rule's line in its file, from 1. */
  readonly line: number | null;
  /** When to try again. Set for `come-back-later`, and for `robots-unavailable` after a 429 or a server error. */
  readonly retryAt: Date | null;

  /** `why` completes the sentence "URL was not fetched: …". */
  constructor(code: RefusalCode, url: URL, why: string, { rule, line, retryAt }: RefusalDetails = {}) {
    const place = line ? `line ${line}: ` : "";
    const source = rule ? ` (${place}${rule})` : "";
    const when = retryAt ? ` Come back at ${isoTime(Math.ceil(retryAt.getTime() / 1000))}.` : "";
    super(code, `${url.origin}${url.pathname} was not fetched: ${why}${source}.${when}`);
    this.url = url.href;
    this.rule = rule ?? null;
    this.line = line ?? null;
    this.retryAt = retryAt ?? null;
  }
}

const ROBOTS_PROBLEM_MESSAGES: Record<RobotsProblem, string> = {
  unavailable: "the site's robots.txt could not be fetched",
  "not-utf8": "the site's robots.txt is not UTF-8",
  "too-complex": "the site's robots.txt takes too much work to match",
};

/** `robots-unavailable`, because the site gave no answer that could be read. */
export class UnreachableRefusal extends RefusalError {}

/** Why robots.txt could not be fetched. */
export interface RobotsFailure {
  why: string;
  /** Set if the request failed on the network. */
  isUnreachable?: boolean;
  /** Set if the site answered with an error: when robots.txt will be asked for again. */
  retryAt?: Date;
}

export function robotsRefusal(url: URL, decision: RobotsDecision, failure?: RobotsFailure): RefusalError {
  if (!decision.doubt) return new RefusalError("robots-disallowed", url, "robots.txt disallows it", decision);
  const why = ROBOTS_PROBLEM_MESSAGES[decision.doubt] + (failure ? ` (${failure.why})` : "");
  const Refusal = failure?.isUnreachable ? UnreachableRefusal : RefusalError;
  return new Refusal("robots-unavailable", url, why, { retryAt: failure?.retryAt });
}

export const PRIVATE_ADDRESS = "its address is private, and private addresses are not allowed";

export function privateAddressRefusal(url: URL): RefusalError {
  return new RefusalError("address-refused", url, PRIVATE_ADDRESS);
}

export function exclusionRefusal(url: URL, exclusion: Exclusion): RefusalError {
  const why = exclusion.source === "owner" ? "its owner has excluded it" : "it is excluded";
  return new RefusalError("excluded", url, why, exclusion);
}

/** `retryTime` is in milliseconds. */
export function waitTooLongRefusal(
  { url, purpose }: Waiter,
  { cause, limit }: WaitReason,
  maxWaitSeconds: number,
  retryTime: number,
): RefusalError {
  const retryAt = new Date(Math.ceil(retryTime / 1000) * 1000);
  if (cause === "pause")
    return new RefusalError("come-back-later", url, "the site asked for a pause", { retryAt });
  const why = `its turn is over ${maxWaitSeconds} seconds away`;
  if (limit.kind === "owner")
    return new RefusalError("come-back-later", url, `${why}, since its owner asked for a delay`, { retryAt });
  const crawlDelay = purpose.robots?.crawlDelay;
  const rule = crawlDelay && { rule: `Crawl-delay: ${crawlDelay.seconds}`, line: crawlDelay.line };
  return new RefusalError("come-back-later", url, why, { ...rule, retryAt });
}
