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
