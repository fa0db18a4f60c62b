import { type Detail, formatDetail } from "../base/detail.ts";
import { fill } from "./format.ts";
import type { Words } from "./words.ts";

type DetailKey = keyof Words["details"];

/** The error codes of Node, undici and OpenSSL. The first match wins. */
const NETWORK_CODES: [RegExp, DetailKey][] = [
  [/^ECONNREFUSED$/, "connection-refused"],
  [/^(ENOTFOUND|ENODATA|EAI_NODATA|EAI_NONAME)$/, "no-such-host"],
  [/^(EAI_\w+|ESERVFAIL|EREFUSED|ETIMEOUT)$/, "dns-failure"],
  [/^(EHOSTUNREACH|ENETUNREACH|EHOSTDOWN|ENETDOWN)$/, "no-route"],
  // 23 and 20 are the DOMException codes for a timeout and an abort.
  [/^(ETIMEDOUT|UND_ERR_\w+_TIMEOUT|UND_ERR_ABORTED|ABORT_ERR|23|20)$/, "timeout"],
  [/^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_(SOCKET|CLOSED|RES_CONTENT_LENGTH_MISMATCH))$/, "cut-off"],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "certificate-dates"],
  [/^(ERR_TLS_CERT_ALTNAME_INVALID|HOSTNAME_MISMATCH)$/, "certificate-name"],
  [/^(?=[A-Z_]+$).*(CERT|UNABLE_TO_|INVALID_CA|INVALID_PURPOSE)/, "certificate-untrusted"],
  [/^HTTP2_ONLY$|_NO_APPLICATION_PROTOCOL$/, "http2-only"],
  [/^(ERR_(SSL|TLS)_\w+|EPROTO)$/, "tls"],
  [/^(UND_ERR_HEADERS|HPE_HEADER)_OVERFLOW$/, "too-large"],
  [/^(MALFORMED_RESPONSE|UNREADABLE_RESPONSE|HPE_\w+|Z_\w+|ERR__ERROR_\w+)$/, "garbled"],
  [/^(E[A-Z]{3,}|(UND_)?ERR_\w+)$/, "network"],
];

/** A fetch that failed. `detail` says more, such as the system's code for the failure. */
export interface FailedFetch {
  failure: Detail;
  detail?: string | null | undefined;
}

/**
 * Describes a failed fetch, or the detail of a result, in the reader's language, as a clause for use in a
 * sentence. A detail that is a value, such as a header's name, is left as it is. A failed fetch never shows
 * an error code.
 */
export function explain(cause: Detail | FailedFetch, words: Words): string {
  if (typeof cause === "string" || "kind" in cause) return clauseFor(cause, words) ?? formatDetail(cause);
  return clauseFor(cause.detail ?? "", words) ?? clauseFor(cause.failure, words) ?? words.details.network;
}

/** Like `explain`, but returns a whole sentence. */
export function explainAsSentence(cause: Detail | FailedFetch, words: Words): string {
  const text = explain(cause, words).replace(/^./u, (first) => first.toLocaleUpperCase(words.language));
  return fill(words.verdict.sentence, { text });
}

/** The clause for a system's error code or for one of our details, if there is one. */
export function explainCode(code: string, details: Words["details"]): string | undefined {
  const key = NETWORK_CODES.find(([pattern]) => pattern.test(code))?.[1] ?? code;
  return Object.hasOwn(details, key) ? details[key as DetailKey] : undefined;
}

function clauseFor(detail: Detail, words: Words): string | undefined {
  if (typeof detail === "string") return explainCode(detail, words.details);
  switch (detail.kind) {
    case "status":
      return fill(words.statuses[classifyStatus(detail.status)], { status: String(detail.status) });
    case "amount":
      return fill(words.measures[detail.unit], { count: String(detail.count) });
    case "component": {
      const text: string | undefined = words.componentFaults[detail.fault as keyof Words["componentFaults"]];
      return text && fill(text, { component: detail.component });
    }
    case "list":
      return clauseFor(detail.failure, words);
  }
}

function classifyStatus(status: number): keyof Words["statuses"] {
  if (status === 401 || status === 403) return "denied";
  if (status === 404 || status === 410) return "absent";
  if (status === 429) return "limited";
  if (status >= 500) return "broken";
  return status >= 300 && status < 400 ? "redirect" : "other";
}
