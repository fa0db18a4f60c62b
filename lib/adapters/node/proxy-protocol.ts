// The headers between `botseal proxy` and a bot behind it. The proxy removes them from sites' responses.
import { randomUUID } from "node:crypto";
import { BotsealError, type ErrorCode, type RefusalCode } from "../../base/errors.ts";
import { RefusalError } from "../../bot/client/refusal.ts";

/** Set on every response to a CONNECT, with `PROXY_INSTANCE_ID` as its value. */
export const BOTSEAL_PROXY_HEADER = "botseal-proxy";
export const PROXY_INSTANCE_ID = randomUUID();
export const CALLER_HEADER = "botseal-caller-id";
/** Added to a site's response if the site has content signals, such as `search=yes, ai-train=no`. */
export const CONTENT_SIGNAL_HEADER = "Botseal-Content-Signal";
/** Its value is the URL of the one request that may ignore robots.txt. */
export const OVERRIDE_HEADER = "botseal-override-robots";
/** With this too, a client that may not override is refused, and nothing is sent. `bot.fetch` promises that. */
export const OVERRIDE_REQUIRED_HEADER = "botseal-override-required";
/** Added to the answer to a request that had `OVERRIDE_HEADER`, to say whether that counted. */
export const WARNING_HEADER = "Botseal-Warning";
export type OverrideWarning = "robots-overridden" | "override-not-allowed" | "override-other-url";
const REFUSED_HEADER = "Botseal-Refused";
const DETAILS_HEADER = "Botseal-Details";

// A rule can be as long as its file, and clients limit the size of a header.
const MAX_DETAIL_LENGTH = 400;

interface RefusalPayload {
  message: string;
  /** Only for a `RefusalError`. */
  refusal?: { rule: string | null; line: number | null; retryAt: string | null };
}

/** Encodes an error as headers of the proxy's own response. `parseRefusalHeaders` decodes it. */
export function refusalHeaders(error: BotsealError): Record<string, string> {
  const details: RefusalPayload = { message: error.message.slice(0, MAX_DETAIL_LENGTH) };
  if (error instanceof RefusalError) {
    const rule = error.rule?.slice(0, MAX_DETAIL_LENGTH) ?? null;
    details.refusal = { rule, line: error.line, retryAt: error.retryAt?.toISOString() ?? null };
  }
  return {
    [REFUSED_HEADER]: error.code,
    [DETAILS_HEADER]: Buffer.from(JSON.stringify(details)).toString("base64"),
  };
}

/** Undefined if the response came from the site. `fields` holds alternating names and values. */
export function parseRefusalHeaders(url: URL, fields: Buffer[]): Error | undefined {
  const headerValue = (name: string): string | undefined =>
    fields.find((_, index) => index % 2 === 1 && String(fields[index - 1]) === name)?.toString();
  const code = headerValue(REFUSED_HEADER);
  if (code === undefined) return undefined;
  const { message, refusal } = JSON.parse(
    Buffer.from(headerValue(DETAILS_HEADER) ?? "", "base64").toString(),
  ) as RefusalPayload;
  if (code === "fetch-failed") return new Error(message);
  if (!refusal) return new BotsealError(code as ErrorCode, message);
  const retryAt = refusal.retryAt === null ? undefined : new Date(refusal.retryAt);
  return Object.assign(new RefusalError(code as RefusalCode, url, "", { ...refusal, retryAt }), { message });
}
