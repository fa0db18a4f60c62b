// Whether an address is safe to refuse, and worth a rule.
import { DAY } from "../../../base/time.ts";
import { inRanges, isAnonymised, parseAddress, parseRange } from "../../../protocol/http/address.ts";
import { proxyKind } from "../../../verify/proxies/cdns.ts";
import type { Answers, Audit } from "../types.ts";
import { secondsBetween } from "./finding.ts";

/** Addresses change hands, so one that has been quiet for longer is not worth a rule. */
const MAX_QUIET_SECONDS = 7 * DAY;

/** robots.txt is public and lists no address, so the audit cannot know which were taken back. */
export const UNLESS_TAKEN_BACK = "unless you have taken that block back";

/** Whether a rule on this address or network can shut out only the one who sent the requests. */
export function isStrangers(source: string, { own, notices }: Audit): boolean {
  const [address] = (/^[\da-f.:/]+$/i.test(source) && parseRange(source)) || [];
  if (!address || proxyKind(address) || notices.includes("anonymised-addresses")) return false;
  if (!source.includes("/") && isAnonymised(address)) return false;
  return !own.sources.some(({ addresses }) => addresses.some((each) => contains(source, each)));
}

export function contains(source: string, address: string): boolean {
  const [range, parsed] = [parseRange(source), parseAddress(address)];
  return range !== undefined && parsed !== undefined && inRanges(parsed, [range]);
}

export function isRecent({ lastSeen }: Answers, { period }: Audit): boolean {
  return !(secondsBetween(lastSeen, period?.to) > MAX_QUIET_SECONDS);
}
