import { DAY, HOUR, MINUTE } from "../base/time.ts";

export const REQUEST_TAG = "web-bot-auth";
export const SIGNATURE_LABEL = "sig1";
export const NONCE_BYTES = 64;
/** Some verifiers allow no clock skew, so `created` lies this far in the past. */
export const BACKDATE_SECONDS = 5;
export const CLOCK_SKEW_SECONDS = 30;
export const DEFAULT_LIFETIME_SECONDS = 5 * MINUTE;
export const MAX_LIFETIME_SECONDS = DAY;

export const DIRECTORY_PATH = "/.well-known/http-message-signatures-directory";
export const DIRECTORY_MEDIA_TYPE = "application/http-message-signatures-directory+json";
export const DIRECTORY_TAG = "http-message-signatures-directory";
export const DIRECTORY_CACHE_SECONDS = DAY;
export const DIRECTORY_SIGNATURE_SECONDS = 7 * DAY;
/** How long signatures that are made in advance last by default, and how long before their end the warnings begin. */
export const PUBLISHED_SIGNATURE_DAYS = 365;
export const SIGNATURE_WARNING_SECONDS = 30 * DAY;
export const DIRECTORY_MAX_BYTES = 64 * 1024;

/** A CDN and a verifier may each hold the directory for its whole cache lifetime. */
export const ROTATION_WAIT_SECONDS = 2 * DIRECTORY_CACHE_SECONDS;
export const RETIRING_SECONDS = DAY;
/** The CDN's and the verifier's cache lifetimes, plus the day for which a verifier keeps its copy during an outage. */
export const REVOCATION_LAG_SECONDS = ROTATION_WAIT_SECONDS + DAY;

export const CARD_PATH = "/agent.json";
export const ADDRESS_LIST_PATH = "/ips.json";
export const ADDRESS_LIST_MEDIA_TYPE = "application/jafar+json";

export const ROBOTS_PATH = "/robots.txt";
export const ROBOTS_CACHE_SECONDS = HOUR;

export const MAX_SIGNATURES = 8;
export const MAX_COMPONENTS = 64;
export const MAX_SIGNATURE_FIELD_BYTES = 16 * 1024;
export const DIRECTORY_MAX_KEYS = 100;
export const DIRECTORY_TIMEOUT_MS = 2000;

export const ROBOTS_MAX_BYTES = 500 * 1024;
export const ROBOTS_MAX_REDIRECTS = 5;
export const ROBOTS_TIMEOUT_MS = 15_000;
