import type { JsonObject } from "../../base/json.ts";

export type LoggedHeader = [name: string, value: string];

export type UnreadValue = [part: "time" | "status" | "size", text: string];

/** A request as one line of an access log records it. Any part may be missing. */
export interface LoggedRequest {
  /** The peer of the server that wrote the line. Earlier hops are in the X-Forwarded-For header. */
  address: string | undefined;
  /** The line has several addresses, and does not show which of them connected. `address` is the last. */
  isAddressAmbiguous?: boolean | undefined;
  /** In Unix seconds. */
  time: number | undefined;
  /** The time may be a local one, and was taken as UTC. */
  timeLacksZone?: boolean | undefined;
  method: string | undefined;
  scheme?: string | undefined;
  host?: string | undefined;
  /** The path and query. */
  target: string | undefined;
  status: number | undefined;
  /** The size of the response. */
  bytes: number | undefined;
  /** Empty when the request had none, and undefined when the log has no such field. */
  userAgent: string | undefined;
  /** The Referer header. Empty when the request had none, and undefined when the log has no such field. */
  referrer?: string | undefined;
  /** The other request headers that were logged. */
  headers: readonly LoggedHeader[];
  /** The log has a field for the signature, so a line without one was not signed. */
  logsSignature?: boolean | undefined;
  /** A CDN made this request itself, while it answered a visitor's that is logged too. */
  isSubrequest?: boolean | undefined;
  /** The values that the line has but that could not be understood. Their parts are undefined. */
  unread?: readonly UnreadValue[] | undefined;
  /** The whole line, if it is JSON. */
  record?: JsonObject | undefined;
}

/** Parses a line of one layout. Returns undefined for any other line, and never throws. */
export type LineParser = (line: string) => LoggedRequest | undefined;

export const MAX_LOG_LINE_LENGTH = 128 * 1024;
