// The operator's report, as `botseal report --json` prints it. Dates are UTC days, and times are in ISO 8601.
import type { HostScope } from "../../exclusions/scope.ts";

export type CountsByCode = Record<string, number>;

export interface Sums {
  /** Sent, or signed for a program to send. */
  requests: number;
  bytes: number;
  /** The sites' answers. */
  statuses: CountsByCode;
  /** The requests that did not finish, with or without a status. */
  failures: CountsByCode;
  /** Our own. */
  refusals: CountsByCode;
}

export interface DomainSums extends Sums {
  domain: string;
  peakPerMinute: number;
}

export interface CallerSums extends Sums {
  /** Null for the requests that name no caller, as those for robots.txt do. */
  callerId: string | null;
  /** To any one domain. It is not kept for the requests that name no caller. */
  peakPerMinute: number | null;
}

/** Each request has one of these outcomes. */
export const OUTCOMES = ["answered", "blocked", "failed", "unknown"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type DaySums = { date: string; refusals: number } & Record<Outcome, number>;

/** A domain whose latest days went badly. */
export interface SiteTrouble {
  kind: "blocks" | "fails" | "disallows";
  domain: string;
  since: string;
  until: string;
  /** The last day on which it served the bot before the trouble, if the report covers one. */
  lastServed: string | null;
  /** How many requests of those days went badly, of how many. */
  count: number;
  of: number;
  /** Those whose requests are in `count`. */
  callerIds: string[];
  /** Whether the site served the very last page that was asked of it. */
  servedLast: boolean;
}

/** A period whose requests may be missing, because the database was restored. */
export interface RecordGap {
  /** Null for all of the past. */
  from: string | null;
  to: string;
}

export interface OwnerChange extends HostScope {
  event: "excluded" | "exclusion-lifted" | "delay-set" | "delay-lifted";
  seconds?: number;
  time: string;
}

export type KeyTask =
  | { kind: "directory-ending"; time: string; hasEnded: boolean }
  | { kind: "key-old"; keyId: string; days: number }
  | { kind: "key-ready"; keyId: string }
  | { kind: "keys-unreadable"; message: string };

/** A page that a caller asked for and did not get. */
export interface LostPage {
  url: string;
  callerId: string | null;
  /** A status, a failure, or the code of our own refusal. */
  reason: string;
  count: number;
  /** The latest time at which it was lost. */
  time: string;
  /** When the same caller last got that URL, if it did so afterwards. Queries are not compared. */
  fetchedAt: string | null;
}

/** What the answer to a complaint needs, beyond the sums. */
export interface DomainDetail {
  firstRequest: string | null;
  lastRequest: string | null;
  /** The requests that ignored robots.txt. */
  overrides: number;
  /** The requests that were signed for a program to send, which it may not have done. */
  signedOnly: number;
  hosts: { host: string; requests: number; bytes: number }[];
  hours: { hour: string; requests: number; peakPerMinute: number }[];
  busiestMinute: {
    time: string;
    /** The first of them. */
    requests: { time: string; method: string; url: string; status: number | null; callerId: string | null }[];
  } | null;
  /** The latest of those that were not fetched afterwards, and how many there are. */
  lostPages: LostPage[];
  lostPageCount: number;
  /** The exclusions and delays in the database that touch the domain now. */
  rules: string[];
}

export interface CrawlReport {
  bot: string;
  domain: string | null;
  callerId: string | null;
  from: string;
  to: string;
  /** What the reader must know of the figures. */
  notes: string[];
  gaps: RecordGap[];
  attention: { sites: SiteTrouble[]; ownerChanges: OwnerChange[]; keys: KeyTask[] };
  totals: Sums;
  days: DaySums[];
  /** Busiest first, as are the callers. */
  domains: DomainSums[];
  callers: CallerSums[];
  /** Only in a report on one domain. */
  detail?: DomainDetail;
}
