import type { ErrorCode } from "../../base/errors.ts";
import type { ExclusionMatcher } from "../../exclusions/entries.ts";
import type { HostScope } from "../../exclusions/scope.ts";

/** The pacing state for one key, such as an origin. Times are in milliseconds, by the store's clock. */
export interface PaceState {
  /** When the gap before the next request began. */
  last?: number;
  pausedUntil?: number;
  /** How many pauses in a row the site has asked for. */
  pauses?: number;
  /** The requests in flight, each with the time at which its lease expires. */
  leases?: { id: string; until: number; answered?: boolean }[];
  /** The parts that a domain got lately, each with the time until which it counts. */
  recentParts?: { id: string; until: number }[];
  /** How many more parts each of a site's latest pages allows, newest first. */
  allowances?: { parts: number; until: number }[];
  /** The queue that has waited longest. */
  firstInLine?: { queue: string; since: number; until: number } | undefined;
  /** The store keeps this state for a day after its last change, and at least until this time. */
  keepUntil?: number;
}

export type PaceLookup = (key: string) => PaceState;

/** Changes the states in place. It may be retried, so it must have no other side effects. */
export type PaceChange<Result> = (paceOf: PaceLookup, now: number) => Result;

export interface OwnerDelay extends HostScope {
  seconds: number;
}

/** The exclusions and delays that the operator and site owners have set. */
export interface StoredRules {
  /** Changes whenever the rules change or a copy of robots.txt is deleted. */
  revision: number;
  exclusions: ExclusionMatcher;
  delaysFor(host: string): OwnerDelay[];
}

/** A site's response to a request for its robots.txt. */
export interface RobotsCopy {
  status: number;
  body: Uint8Array;
  /** The milliseconds since it was requested. It is not a timestamp, because a worker's clock may be wrong. */
  age: number;
}

/** The store adds the timestamp. */
export interface NewRecord {
  /** `signed` is a signature that `bot.sign` returned, for a request that the caller sends. */
  kind: "sent" | "signed";
  method: string;
  url: URL;
  callerId: string | undefined;
  override: boolean;
  /** Absent if the request goes unsigned. */
  keyId?: string | undefined;
}

/** A request that the bot refused, or whose client gave up before it was sent. */
export interface NewRefusal {
  url: URL;
  callerId: string | undefined;
  code: ErrorCode | "gave-up";
}

export interface RecordedResult {
  status: number | null;
  /** Of the body as the site sent it, so before it was decompressed. */
  bytes: number;
  /** The milliseconds from the start to the last byte, or to the failure. Null while the request is under way. */
  duration: number | null;
  /** Whether the whole body arrived. */
  complete: boolean;
  /** Why the request did not complete, as a short code. */
  failure: string | null;
  /** The site's IP address, if it is known. */
  address: string | null;
}

/** Updates the record of one request. The store writes these changes in the background. */
export interface RecordHandle {
  setStatus(status: number, address: string | null): void;
  update(outcome: RecordedResult): void;
  /** For a request that was never sent. */
  delete(): void;
}

/** The state that one bot's crawlers share. Methods that return a promise reject while the store is unreachable. */
export interface FleetStore {
  /** The result is at most a second old. */
  rules(): Promise<StoredRules>;
  /** Runs `change` while no other crawler can touch these keys. One process's changes run in the order of its calls. */
  changePace<Result>(keys: string[], change: PaceChange<Result>): Promise<Result>;
  /** Like `changePace`, but nothing waits for the change, and it survives a short outage. */
  changePaceInBackground(keys: string[], change: PaceChange<void>): void;
  getRobotsCopy(origin: string): Promise<RobotsCopy | undefined>;
  saveRobotsCopy(origin: string, copy: RobotsCopy): Promise<void>;
  /** Resolves once the record would survive a crash of this process. `rules` then reflects every earlier change. */
  record(request: NewRecord): Promise<RecordHandle>;
  /** Nothing waits for the count, and it survives an outage. */
  countRefusal(refusal: NewRefusal): void;
  /** Flushes pending writes and closes the store. */
  close(): Promise<void>;
}
