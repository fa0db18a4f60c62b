import type { LoggedRequest } from "../logs/request.ts";
import type { Visitor } from "./visitors.ts";

/** One request, as it is counted. `target` is a slice of the log, so copy it to keep it. */
export interface Hit {
  visitor: Visitor;
  /** The line shows a proxy that the owner has not named. */
  forwarded: boolean;
  time: number | undefined;
  method: string | undefined;
  target: string | undefined;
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

export const MAX_PATH_LENGTH = 200;

export function toHit(
  { time, method, target, status, bytes = 0, referrer }: LoggedRequest,
  visitor: Visitor,
  forwarded: boolean,
): Hit {
  const isForRobotsTxt = target === "/robots.txt";
  const isSuccess = status !== undefined && ((status >= 200 && status < 300) || status === 304);
  return {
    visitor,
    forwarded,
    time,
    method,
    target,
    status,
    bytes,
    hasReferrer: !!referrer,
    isForRobotsTxt,
    isServed: isSuccess && !isForRobotsTxt,
    isRefused: status === 401 || status === 403 || status === 429,
    disallowed: false,
    signed: false,
  };
}

/** Without the query. */
export function pathOf(target: string): string {
  const query = target.indexOf("?");
  return target.slice(0, query >= 0 && query < MAX_PATH_LENGTH ? query : MAX_PATH_LENGTH);
}
