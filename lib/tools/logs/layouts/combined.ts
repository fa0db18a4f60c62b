import { parseAddress } from "../../../protocol/http/address.ts";
import { withoutPort } from "../../../protocol/http/received.ts";
import { requestFromFields } from "../fields.ts";
import type { LineParser } from "../request.ts";
import { findForwardedFor, HOST_NAME, looksLikeUserAgent, QUOTED, unescapeField } from "../text.ts";

// The client controls the user name, which may contain spaces and brackets, but never an unescaped quote.
const TIME_AND_REQUEST = new RegExp(
  String.raw` \[(\d\d/\w{3}/\d{4}:[\d:.]{8,15}(?: [+-]\d{4})?|\d{4}-[\dT:+.Z -]{15,30})\] ((?:[^\s"[]{1,255} ){0,3}(?:"[\w.:-]{1,255}" )?)"(${QUOTED})" (\d{3}|-)(?: (\d+|-))?(?= |$)`,
);
const QUOTED_FIELD = new RegExp(`"(${QUOTED})"`, "g");
const BALANCED_QUOTES = new RegExp(`^[^"]*(?:"${QUOTED}"[^"]*)*$`);
const MAX_LEADING_FIELDS = 10;

/** nginx's and Apache's common and combined formats, with fields added or left out. */
export const readCombined: LineParser = (line) => {
  const match = TIME_AND_REQUEST.exec(line);
  if (!match) return undefined;
  const [all, time = "", between = "", request = "", status = "", bytes] = match;
  const leading = parseLeadingFields(line.slice(0, match.index));
  const trailing = line.slice(match.index + all.length);
  if (!leading || !BALANCED_QUOTES.test(trailing)) return undefined;

  const { userAgent, referrer, rest } = parseTrailingFields(trailing);
  const extras = `${between} ${rest}`;
  const host = leading.host ?? extras.split(/[\s"]+/).find((word) => HOST_NAME.test(word));
  const fields = Object.entries({
    address: leading.hops.join(", "),
    time,
    request: unescapeField(request),
    status,
    bytes,
    host,
    userAgent,
    referrer,
    xff: findForwardedFor(extras),
  });
  const logged = requestFromFields(
    fields.filter((field): field is [string, string] => field[1] !== undefined),
  );
  logged.isAddressAmbiguous = leading.isAmbiguous;
  return logged;
};

interface LeadingFields {
  hops: string[];
  host: string | undefined;
  isAmbiguous: boolean;
}

/**
 * Parses the virtual host, the hops and the address. It stops at the identity and user fields, because a user
 * name can look like an address.
 */
function parseLeadingFields(text: string): LeadingFields | undefined {
  const fields = text.replaceAll('"', "").replaceAll(", ", ",").split(" ", MAX_LEADING_FIELDS);
  const identity = fields.indexOf("-", 1);
  const leading = identity < 0 ? fields : fields.slice(0, identity);
  // If the first of several fields has a port, it is the server's own name or address.
  const hasVirtualHost =
    leading.length > 1 && (HOST_NAME.test(leading[0]!) || withoutPort(leading[0]!) !== leading[0]);
  const host = hasVirtualHost ? leading.shift() : undefined;
  const lists = [...new Set(leading)].filter((field) => parseAddress(withoutPort(field.split(",").at(-1)!)));
  if (lists.length > 0) {
    const hops = lists.flatMap((list) => list.split(",")).map(withoutPort);
    return {
      hops,
      host: host ?? leading.find((field) => HOST_NAME.test(field)),
      isAmbiguous: lists.length > 1,
    };
  }
  const isNameOrDash = /^(-|localhost|unix:|[\w-]+\.\S+)$/.test(leading.at(-1)!) && leading.length === 1;
  return isNameOrDash ? { hops: [], host, isAmbiguous: false } : undefined;
}

/** The User-Agent follows the referrer, unless the referrer is left out or the two are swapped. */
function parseTrailingFields(trailing: string): {
  userAgent: string | undefined;
  referrer?: string | undefined;
  rest: string;
} {
  const quoted = [...trailing.matchAll(QUOTED_FIELD)];
  const [first, second] = quoted.map((field) => field[1]!);
  if (first === undefined) return { userAgent: undefined, rest: trailing };
  const comesFirst = second === undefined ? !/^https?:/.test(first) : isUserAgentFirst(first, second);
  const found = comesFirst ? quoted[0] : userAgentAfterReferrer(quoted);
  if (!found) return { userAgent: undefined, rest: "" };
  // The client controls the referrer, so it is never searched for an address.
  const rest = trailing.slice(0, quoted[0]!.index) + trailing.slice(found.index + found[0].length);
  const referrer = quoted[quoted.indexOf(found) - 1]?.[1];
  return { userAgent: unescapeField(found[1]!), referrer: referrer && unescapeField(referrer), rest };
}

function isUserAgentFirst(first: string, second: string): boolean {
  return looksLikeUserAgent(first) && /[/ ]/.test(first) && !looksLikeUserAgent(second);
}

/** A host or a timing may come before the referrer, which is then the second quoted field. */
function userAgentAfterReferrer([first, second, third]: RegExpExecArray[]): RegExpExecArray | undefined {
  const isShifted = third && !/^(-?$|https?:)/.test(first![1]!) && /^(-?$|https?:)/.test(second![1]!);
  return isShifted && looksLikeUserAgent(third[1]!) ? third : second;
}
