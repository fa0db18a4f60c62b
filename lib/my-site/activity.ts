// The parts of the request record that an owner may see. They exclude query strings and caller ids.
import type { RecordGap } from "../tools/crawl-report/types.ts";

export interface SiteRequest {
  /** ISO 8601, to the millisecond. */
  time: string;
  /** `signed` is a signature that `bot.sign` issued. Whether its request was sent is not known. */
  kind: "sent" | "signed";
  method: string;
  url: string;
  status: number | null;
  bytes: number | null;
}

export interface DailyTotals {
  /** In UTC. */
  date: string;
  /** Includes the signatures that `bot.sign` issued. */
  requests: number;
  bytes: number;
}

export interface SiteActivity {
  /** The days with at least one request, oldest first. */
  days: DailyTotals[];
  /** The most frequent first. */
  statuses: { kind: SiteRequest["kind"]; status: number | null; requests: number }[];
  /** The latest requests, newest first. */
  requests: SiteRequest[];
  /** The periods whose requests may have been lost with an earlier database. */
  gaps: RecordGap[];
}

/** A recorded request, with all that a log line can be compared with. Times are in milliseconds. */
export interface Candidate extends Omit<SiteRequest, "time"> {
  id: number;
  time: number;
  /** Null if the record does not say. */
  ended: number | null;
  /** Whether `bytes` is the size of the whole body, as it was sent. */
  complete: boolean;
}

/** Asks for the requests for a path that may have been under way in a period. Times are in milliseconds. */
export interface RequestLookup {
  path: string;
  from: number;
  to: number;
}
