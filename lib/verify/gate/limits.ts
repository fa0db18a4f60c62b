import { createMemoryCounter, type MinuteCount } from "../../base/rate-limit.ts";
import type { Clock } from "../../base/time.ts";
import { parseAddress } from "../../protocol/http/address.ts";
import type { Cryptography } from "../../protocol/signature/cryptography.ts";
import type { Hosts } from "../verifier/hosts.ts";
import type { PolicyInput, PolicyLimit } from "./policy.ts";

/** Counts a request. Returns the seconds that its sender must wait, or undefined if it is within the limit. */
export type Limiter = (limit: PolicyLimit, facts: PolicyInput) => Promise<number | undefined>;

export interface LimiterDependencies {
  /** Separates the counts of sites that share a store. */
  hosts: Hosts;
  clock: Clock;
  cryptography: Cryptography;
  /** Counts across instances. Returns undefined while the shared store is unavailable. */
  countShared?: ((key: string) => Promise<MinuteCount | undefined>) | undefined;
}

export function createLimiter({ hosts, clock, cryptography, countShared }: LimiterDependencies): Limiter {
  const countLocally = createMemoryCounter(clock);
  const site = [hosts].flat().sort();
  return async (limit, facts) => {
    const key = await cryptography.sha256Base64(JSON.stringify([site, limit.id, bucketKey(limit, facts)]));
    // Always count locally too, so that an outage of the shared store does not reset the counts.
    const localCount = countLocally(key);
    const { uses, secondsLeft } = (await countShared?.(key)) ?? localCount;
    return uses > limit.perMinute ? secondsLeft : undefined;
  };
}

/** The bucket that a request is counted in. Only a request that passed a proof uses a genuine crawler's own bucket. */
function bucketKey({ shared, byName }: PolicyLimit, { identification, address = "" }: PolicyInput): string[] {
  if (shared) return [];
  const { claimed, conclusion, agent } = identification;
  if (conclusion === "genuine") return [conclusion, claimed];
  // Count by name, because a bot with no proof may crawl from thousands of addresses.
  if (byName && claimed) return [conclusion, claimed.toLowerCase()];
  return agent ? ["agent", agent] : ["network", networkOf(address)];
}

/** One IPv6 subscriber has a whole /64. */
function networkOf(text: string): string {
  const address = parseAddress(text);
  if (!address) return "";
  return "parts" in address ? address.parts.slice(0, 4).join(":") : address.toString();
}
