import type { Target } from "./targets.ts";
import type { Visitor } from "./visitors.ts";

/** One request, as it is counted. It holds nothing of the log's text. */
export interface Hit {
  visitor: Visitor;
  /** The line shows a proxy that the owner has not named. */
  forwarded: boolean;
  time: number | undefined;
  method: string | undefined;
  target: Target | undefined;
  status: number | undefined;
  bytes: number;
  hasReferrer: boolean;
  isForRobotsTxt: boolean;
  isServed: boolean;
  isRefused: boolean;
  /** The site's robots.txt disallows it. */
  disallowed: boolean;
  signed: boolean;
}

export function blankHit(visitor: Visitor): Hit {
  return {
    visitor,
    forwarded: false,
    time: undefined,
    method: undefined,
    target: undefined,
    status: undefined,
    bytes: 0,
    hasReferrer: false,
    isForRobotsTxt: false,
    isServed: false,
    isRefused: false,
    disallowed: false,
    signed: false,
  };
}

/** A spread would give the copy another hidden class, which slows all the code that reads hits. */
export function copyHit(hit: Hit): Hit {
  return Object.assign(blankHit(hit.visitor), hit);
}
