// The crawler's politeness limits. The verify page publishes these same values.
import { DAY, HOUR } from "../../base/time.ts";

export const DEFAULT_REQUESTS_PER_SECOND = 5;
export const DEFAULT_RECORD_DAYS = 30;

/** The statuses that pause the bot, whether or not they carry Retry-After. */
export const BACK_OFF_STATUSES: readonly number[] = [429, 503];
/** The shortest pause. It doubles with each such response in a row. */
export const INITIAL_BACK_OFF_SECONDS = 2;
/** Where the doubling stops. Retry-After can ask for more. */
export const MAX_BACK_OFF_SECONDS = HOUR;
/** The most that Retry-After or Crawl-delay can ask for. */
export const MAX_PAUSE_SECONDS = 365 * DAY;

/**
 * The most that an owner's delay holds back a request for robots.txt, or the request after one. With a longer gap, the
 * copy could expire before each page's lease, and no page would ever be fetched.
 */
export const MAX_ROBOTS_GAP_SECONDS = 30;

/** With `renders`, the most parts that one page allows, and how long after it was served they may be sent. */
export const PARTS_PER_PAGE = 200;
export const PAGE_PARTS_SECONDS = 30;
/** With `renders`, the most parts that one registered domain gets from the whole fleet in any such time. */
export const PARTS_PER_DOMAIN = 200;
export const DOMAIN_PARTS_SECONDS = 10;
/** With `renders`, the most requests in flight to one origin, parts and pages together. Browsers use the same number. */
export const PARTS_AT_ONCE = 6;

/** A request ends when no byte has been sent or read for this long. */
export const DEFAULT_MAX_IDLE_SECONDS = 30;
export const DEFAULT_MAX_REQUEST_SECONDS = 300;
export const DEFAULT_MAX_IN_FLIGHT = 2;
export const DEFAULT_MAX_WAIT_SECONDS = 60;
