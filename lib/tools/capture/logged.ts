import type { JsonObject } from "../../base/json.ts";
import { headerPairs, requestFromJson } from "../logs/layouts/json.ts";
import type { LoggedHeader, LoggedRequest } from "../logs/request.ts";
import type { CapturedRequest } from "./captured.ts";

export function fromLoggedRequest(logged: LoggedRequest): CapturedRequest {
  const { method, target, scheme, host, userAgent, time, timeLacksZone, status } = logged;
  const headers: LoggedHeader[] = [];
  if (userAgent) headers.push(["user-agent", userAgent]);
  if (host) headers.push(["host", host]);
  if (logged.referrer) headers.push(["referer", logged.referrer]);
  headers.push(...logged.headers);
  const address = logged.isAddressAmbiguous ? undefined : logged.address;
  const omitsSignature = !logged.logsSignature;
  const captured = {
    method,
    url: target,
    scheme,
    headers,
    time,
    timeLacksZone,
    address,
    status,
    isLogged: true,
    omitsSignature,
  };
  return logged.record ? withHandwrittenFields(captured, logged.record) : captured;
}

/** Returns undefined for a line that records neither a User-Agent nor a signature, since it cannot identify a bot. */
export function fromLogLine(logged: LoggedRequest | undefined): CapturedRequest | undefined {
  return logged && (logged.userAgent !== undefined || logged.logsSignature)
    ? fromLoggedRequest(logged)
    : undefined;
}

/** Reads an object of headers, a `{ method, url, headers }`, or one record of a JSON access log. */
export function readJsonRequest(record: JsonObject): CapturedRequest {
  return fromLoggedRequest(requestFromJson(record));
}

/** Adds what handwritten JSON may have and a log record does not: a body, or headers as top-level members. */
function withHandwrittenFields(captured: CapturedRequest, record: JsonObject): CapturedRequest {
  const isHeaderObject =
    captured.status === undefined &&
    Object.keys(record).some((name) => /^(user-agent|signature-input)$/i.test(name));
  const memberHeaders = isHeaderObject ? headerPairs(record) : [];
  const names = new Set(memberHeaders.map(([name]) => name.toLowerCase()));
  return {
    ...captured,
    headers: [...memberHeaders, ...captured.headers.filter(([name]) => !names.has(name.toLowerCase()))],
    body: typeof record.body === "string" ? record.body : undefined,
    isLogged: captured.status !== undefined,
    omitsSignature: captured.omitsSignature && captured.time !== undefined,
  };
}
