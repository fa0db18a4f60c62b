// nginx's and Apache's common and combined formats, with fields added or left out.
import type { LineParser, LoggedRequest } from "../request.ts";
import { addFigures, addHeader, addRequestLine, emptyRequest, splitHops } from "../request-parts.ts";
import { findForwardedFor, findHost, QUOTED, unescapeField } from "../text.ts";
import { TimeReader } from "../time.ts";
import { type LeadingFields, learnLeadingFields, parseLeadingFields } from "./leading-fields.ts";
import { parseTrailingFields } from "./trailing-fields.ts";

// The client controls the user name, which may contain spaces and brackets, but never an unescaped quote. So the
// first time that a request follows is the server's. Its digits are spelled out, because counted repeats are slow.
const TIME = String.raw` \[(\d\d/\w\w\w/\d\d\d\d:\d\d:\d\d:\d\d(?:\.\d+)?(?: [+-]\d\d\d\d)?|\d{4}-[\dT:+.Z -]{15,30})\] `;
// HestiaCP and VestaCP put the quotes around the status, and not around the request.
const BARE_REQUEST = String.raw`([^ "]*(?: [^ "]*){0,2})(?= "\d{3}" \d)`;
const BEFORE_REQUEST = String.raw`((?:[^\s"[]{1,255} ){0,3}(?:"[\w.:-]{1,255}" )?)`;
// A well-formed request is split at once.
const QUOTED_REQUEST = String.raw`"(?:([A-Z]+) (/[^ "\\]*) HTTP/[\d.]+|(${QUOTED}))"`;
const ANSWER = String.raw` "?(\d{3}|-)"?(?: (\d+|-)| "(\d+)")?(?= |$)`;
const FROM_TIME = `${TIME}(?:${BARE_REQUEST}|${BEFORE_REQUEST}${QUOTED_REQUEST})${ANSWER}`;
const GROUP = {
  time: 1,
  bareRequest: 2,
  between: 3,
  method: 4,
  target: 5,
  request: 6,
  status: 7,
  bytes: 8,
  quotedBytes: 9,
};
const ANY_LINE = new RegExp(FROM_TIME);

const times = new TimeReader();

export const readCombined: LineParser = (line) => {
  const match = ANY_LINE.exec(line);
  const leading = match && parseLeadingFields(line.slice(0, match.index));
  return leading ? toRequest(leading, match, 0) : undefined;
};

/**
 * Builds a quicker parser for the lines whose leading fields are of the same kinds as this one's. For those it
 * gives what `readCombined` gives.
 */
export function learnCombined(sample: string): LineParser | undefined {
  const leading = learnLeadingFields(sample.slice(0, ANY_LINE.exec(sample)?.index ?? 0));
  if (!leading) return undefined;
  const pattern = new RegExp(`^${leading.source}${FROM_TIME}`);
  return (line) => {
    const match = pattern.exec(line);
    return match ? toRequest(leading.read(match), match, leading.groupCount) : undefined;
  };
}

/** The groups of `FROM_TIME` come after `offset` others. */
function toRequest(
  leading: LeadingFields,
  match: RegExpExecArray,
  offset: number,
): LoggedRequest | undefined {
  const between = match[offset + GROUP.between] ?? "";
  const status = match[offset + GROUP.status]!;
  // Kinsta's line for a malformed request has a method and a dash in these places.
  if (between !== "" && status === "-") return undefined;
  const trailing = parseTrailingFields(match.input, match.index + match[0].length);
  if (!trailing) return undefined;

  const logged = emptyRequest();
  logged.userAgent = trailing.userAgent;
  logged.referrer = trailing.referrer;
  logged.method = match[offset + GROUP.method];
  logged.target = match[offset + GROUP.target];
  const request = match[offset + GROUP.bareRequest] ?? match[offset + GROUP.request];
  if (request !== undefined) addRequestLine(logged, unescapeField(request));
  const bytes = match[offset + GROUP.bytes] ?? match[offset + GROUP.quotedBytes];
  addFigures(
    logged,
    times,
    match[offset + GROUP.time],
    status === "-" ? "" : status,
    bytes === "-" ? "" : bytes,
  );

  const others = between === "" ? trailing.others : between + trailing.others;
  logged.host = leading.host ?? findHost(others) ?? logged.host;
  addHeader(logged, "x-forwarded-for", findForwardedFor(others));
  const addresses = leading.addresses.length > 1 ? withoutRepeats(leading.addresses) : leading.addresses;
  logged.address = addresses.length === 1 ? addresses[0] : addresses.join(", ");
  logged.isAddressAmbiguous = addresses.length > 1;
  splitHops(logged, true);
  return logged;
}

function withoutRepeats(addresses: string[]): string[] {
  return addresses.filter((address, index) => addresses.indexOf(address) === index);
}
