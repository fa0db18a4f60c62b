// Times are in milliseconds since the epoch.
import { randomInt } from "node:crypto";
import type { Generated } from "kysely";
import type { HostScope } from "../exclusions/scope.ts";
import { registeredDomain } from "../protocol/http/registered-domain.ts";

export interface Tables {
  botseal_facts: {
    /**
     * `revision` gets a new random value at each change that crawlers must notice. `crawled` is when a crawler last
     * checked in, or 0.
     */
    name: "format" | "revision" | "crawled";
    value: number;
  };
  /** One row, with the database's id and the token of the bot that it belongs to. */
  botseal_identity: { id: string; token: string; created: number };
  botseal_exclusions: HostScope & {
    source: "operator" | "owner";
    path: string;
    note: string | null;
    time: number;
  };
  botseal_delays: HostScope & { seconds: number; time: number };
  /** The published text of each owner's proof that has been found, and when it was last found. Never a secret. */
  botseal_proofs: { proof: string; scope: HostScope["scope"]; time: number };
  botseal_callers: {
    /** The name in lower case. */
    key: string;
    name: string;
    /** SHA-256, in hex. Null for a removed caller, whose row stays so that an older export cannot bring it back. */
    password_hash: string | null;
    may_override: 0 | 1;
    /** When it was added or removed. */
    time: number;
  };
  /** `state` is a `Pace`, as JSON. */
  botseal_pace: { key: string; state: string; expires: number };
  botseal_robots: {
    origin: string;
    host_key: string;
    /**
     * The bot token that fetched it, since a site may respond to each bot differently. Null in a copy from format 1.
     */
    token: string | null;
    status: number;
    body: Uint8Array;
    time: number;
  };
  botseal_requests: {
    id: Generated<number>;
    time: number;
    host_key: string;
    kind: "sent" | "signed";
    method: string;
    url: string;
    status: number | null;
    /** Of the body as the site sent it. A record from format 1 may count it decompressed. */
    bytes: number | null;
    /** Null while the request is under way, if its crawler stopped first, and in a record from format 1. */
    ended: number | null;
    /** 1 if the whole body arrived, so that `bytes` is its exact size. */
    complete: Generated<0 | 1>;
    failure: string | null;
    caller: string | null;
    override: 0 | 1;
    /** How much of `host_key` is the registered domain's key. These four are null in a record from format 1. */
    domain_length: number | null;
    address: string | null;
    key_id: string | null;
    worker: string | null;
  };
  /** The sums of `botseal_requests`. Only its triggers write here. */
  botseal_totals: {
    host_key: string;
    /** Whole UTC days since the epoch. */
    day: number;
    /** Empty for none. */
    caller: string;
    kind: "sent" | "signed";
    /** 0 for none. */
    status: number;
    /** Empty for none. */
    failure: string;
    requests: number;
    bytes: number;
    /** None of these requests took more milliseconds. It tells a search by time how far to look back. */
    longest: number;
  };
  botseal_peaks: {
    /** Empty for all callers together. */
    caller: string;
    domain_key: string;
    day: number;
    /** The latest minute since the epoch that had requests, and how many. */
    minute: number;
    requests: number;
    /** The most requests in one minute, or null if that must be counted from the record. */
    peak: number | null;
  };
  /** The host and the caller are both empty in the counts that were beyond a day's limit. */
  botseal_refusals: { host_key: string; caller: string; code: string; day: number; refusals: number };
  /** The first of each day's refused URLs. `time` is that of the latest refusal. */
  botseal_refused_urls: Tables["botseal_refusals"] & { url: string; time: number };
  /** When an owner last lifted a rule, of which the other tables keep no trace. */
  botseal_lifts: HostScope & { rule: "exclusion" | "delay"; time: number };
  /** What a restore could not bring back. `began` is 0 for all of the past, and `ended` is when a database was made. */
  botseal_gaps: { began: number; ended: number };
}

/** PostgreSQL cannot index very long values. No real host name comes near this. */
export const MAX_KEY_LENGTH = 400;
const MAX_CALLER_LENGTH = 200;

/** `www.shop.example` becomes `example.shop.www.`, so that a domain and its subdomains are adjacent in an index. */
export function hostKey(host: string): string {
  return `${host.split(".").reverse().join(".")}.`.slice(0, MAX_KEY_LENGTH);
}

export function hostFromKey(key: string): string {
  return key.split(".").slice(0, -1).reverse().join(".");
}

/** The key of a host's registered domain, with which its own key begins. */
export function domainKeyOf(key: string): string {
  return hostKey(registeredDomain(hostFromKey(key)));
}

export function storedCaller(callerId: string | undefined): string | null {
  // PostgreSQL refuses a null character, which would fail every request in the batch.
  return callerId?.slice(0, MAX_CALLER_LENGTH).replace(/[\p{Cc}\p{Cs}]/gu, "\uFFFD") ?? null;
}

/** The keys of a domain and all its subdomains are at least `from` and below `to`. */
export function hostKeyRange(domain: string): { from: string; to: string } {
  const from = hostKey(domain);
  return { from, to: `${from.slice(0, -1)}/` };
}

/** Random, because after a dump is restored a counter could repeat a value that a crawler has already seen. */
export function newRevision(): number {
  return randomInt(1, 2 ** 48);
}
