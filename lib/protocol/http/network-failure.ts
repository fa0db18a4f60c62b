// Names and explains the ways in which a request can fail on the network.
import { messageOf } from "../../base/errors.ts";
import { details } from "../../locales/en/verdict.ts";
import { explainCode } from "../../locales/explain.ts";

/** The strict parser refused the response. The lenient one will read the origin's next. */
export const MALFORMED_RESPONSE = "MALFORMED_RESPONSE";
export const UNREADABLE_RESPONSE = "UNREADABLE_RESPONSE";
export const HTTP2_ONLY = "HTTP2_ONLY";

/** The error's code if it has one, and otherwise its message. `fetch` keeps the real error as its cause. */
export function networkCause(error: unknown): string {
  const isWrapped = error instanceof Error && error.cause !== undefined && !("code" in error);
  const cause = isWrapped ? error.cause : error;
  const code = cause instanceof Error && "code" in cause ? cause.code : undefined;
  return typeof code === "string" ? code : messageOf(cause);
}

/** Says in English what a `networkCause` means, and keeps the code for those who search for it. */
export function explainCause(cause: string): string {
  const clause = explainCode(cause, details);
  if (!clause) return cause;
  return /^[A-Z]/.test(cause) ? `${clause}: ${cause}` : clause;
}

export function networkError(code: string, cause: unknown): Error {
  return Object.assign(new Error(explainCode(code, details), { cause }), { code });
}

/** Whether to send a failed request once more. That needs a new turn, a new signature and a new record. */
export function mayRepeat(method: string, error: unknown): boolean {
  return isRepeatable(method) && networkCause(error) === MALFORMED_RESPONSE;
}

export function isRepeatable(method: string): boolean {
  return method === "GET" || method === "HEAD";
}
