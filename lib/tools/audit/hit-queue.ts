import type { LoggedRequest } from "../logs/request.ts";
import { blankHit, type Hit } from "./hit.ts";
import type { Target, TargetCache } from "./targets.ts";
import type { Visitor } from "./visitors.ts";

const METHODS = [
  undefined,
  "GET",
  "POST",
  "HEAD",
  "OPTIONS",
  "PUT",
  "PATCH",
  "DELETE",
  "PROPFIND",
  "CONNECT",
  "other",
];
const [FORWARDED, HAS_REFERRER, FOR_ROBOTS_TXT, DISALLOWED] = [1, 2, 4, 8];

/**
 * Turns logged requests into hits. It holds them in columns, so that they can be counted many at a time: reading a log
 * pushes the tallies out of the processor's cache, and counting each line as it is read is slower.
 */
export class HitQueue {
  readonly #targetCache: TargetCache;
  readonly #visitors: Visitor[] = [];
  readonly #targets: (Target | undefined)[] = [];
  readonly #times: Float64Array;
  readonly #bytes: Float64Array;
  readonly #statuses: Int32Array;
  readonly #methods: Uint8Array;
  readonly #flags: Uint8Array;
  #hit: Hit | undefined;
  #start = 0;
  #end = 0;

  constructor(capacity: number, targetCache: TargetCache) {
    this.#targetCache = targetCache;
    this.#times = new Float64Array(capacity);
    this.#bytes = new Float64Array(capacity);
    this.#statuses = new Int32Array(capacity);
    this.#methods = new Uint8Array(capacity);
    this.#flags = new Uint8Array(capacity);
  }

  /** A full queue must be emptied before the next `push`. */
  get isFull(): boolean {
    return this.#end === this.#flags.length;
  }

  get isEmpty(): boolean {
    return this.#end === 0;
  }

  push(logged: LoggedRequest, visitor: Visitor, forwarded: boolean, disallowed: boolean): void {
    const { target } = logged;
    const method = METHODS.indexOf(logged.method);
    const row = this.#end++;
    this.#visitors[row] = visitor;
    this.#targets[row] = target === undefined ? undefined : this.#targetCache.get(target);
    this.#times[row] = logged.time ?? NaN;
    this.#bytes[row] = logged.bytes ?? 0;
    this.#statuses[row] = logged.status ?? -1;
    this.#methods[row] = method < 0 ? METHODS.length - 1 : method;
    this.#flags[row] =
      (forwarded ? FORWARDED : 0) |
      (logged.referrer ? HAS_REFERRER : 0) |
      (target === "/robots.txt" ? FOR_ROBOTS_TXT : 0) |
      (disallowed ? DISALLOWED : 0);
  }

  /** Takes the oldest hit from a queue that is not empty. The next call fills the same object, so copy it to keep it. */
  shift(): Hit {
    const row = this.#start++;
    if (this.#start === this.#end) this.#start = this.#end = 0;
    const time = this.#times[row]!;
    const status = this.#statuses[row]!;
    const flags = this.#flags[row]!;
    const isForRobotsTxt = (flags & FOR_ROBOTS_TXT) !== 0;
    const visitor = this.#visitors[row]!;
    const hit = (this.#hit ??= blankHit(visitor));
    hit.visitor = visitor;
    hit.forwarded = (flags & FORWARDED) !== 0;
    hit.time = Number.isNaN(time) ? undefined : Math.floor(time);
    hit.method = METHODS[this.#methods[row]!];
    hit.target = this.#targets[row];
    hit.status = status < 0 ? undefined : status;
    hit.bytes = this.#bytes[row]!;
    hit.hasReferrer = (flags & HAS_REFERRER) !== 0;
    hit.isForRobotsTxt = isForRobotsTxt;
    hit.isServed = !isForRobotsTxt && ((status >= 200 && status < 300) || status === 304);
    hit.isRefused = status === 401 || status === 403 || status === 429;
    hit.disallowed = (flags & DISALLOWED) !== 0;
    return hit;
  }
}
