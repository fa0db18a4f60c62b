// What a combined line has after its size: the referrer, the User-Agent, and whatever the owner has added.
import { looksLikeUserAgent, unescapeField } from "../text.ts";
import { cleanValue } from "../values.ts";

export interface TrailingFields {
  referrer: string | undefined;
  userAgent: string | undefined;
  /** The other fields. They are searched for an address, so they lack the referrer, which the client controls. */
  others: string;
}

const BACKSLASH = "\\".charCodeAt(0);

/** Returns undefined if a quote is not closed, as in a line that was cut short. */
export function parseTrailingFields(line: string, start: number): TrailingFields | undefined {
  const hasEscapes = line.includes("\\", start);
  const quotes = findQuotes(line, start, hasEscapes);
  if (quotes.length % 2 === 1) return undefined;
  if (quotes.length === 0) return { referrer: undefined, userAgent: undefined, others: line.slice(start) };

  // The User-Agent follows the referrer, unless the referrer is left out or the two are swapped.
  const first = quotedField(line, quotes, 0)!;
  const second = quotedField(line, quotes, 1);
  const fields: TrailingFields = { referrer: first, userAgent: second, others: "" };
  let used = second === undefined ? 1 : 2;
  if (second === undefined) {
    if (!first.startsWith("http:") && !first.startsWith("https:")) putUserAgentFirst(fields, undefined);
  } else if (isUserAgentFirst(first, second)) {
    used = looksLikeReferrer(second) ? 2 : 1;
    putUserAgentFirst(fields, used === 2 ? second : undefined);
  } else if (quotes.length > 4 && isUserAgentThird(first, second, quotedField(line, quotes, 2)!)) {
    fields.referrer = second;
    fields.userAgent = quotedField(line, quotes, 2);
    used = 3;
  }

  const before = quotes[0]! > start + 1 ? line.slice(start, quotes[0]) : "";
  fields.others = before + line.slice(quotes[2 * used - 1]! + 1);
  fields.referrer &&= cleanValue(hasEscapes ? unescapeField(fields.referrer) : fields.referrer);
  fields.userAgent &&= cleanValue(hasEscapes ? unescapeField(fields.userAgent) : fields.userAgent);
  return fields;
}

/** The places of the quotes that open and close fields. indexOf is several times faster than a pattern here. */
function findQuotes(line: string, start: number, hasEscapes: boolean): number[] {
  const quotes: number[] = [];
  for (let at = line.indexOf('"', start); at >= 0; at = line.indexOf('"', at + 1)) {
    if (!hasEscapes || !isEscaped(line, at)) quotes.push(at);
  }
  return quotes;
}

function isEscaped(line: string, at: number): boolean {
  let first = at;
  while (line.charCodeAt(first - 1) === BACKSLASH) first--;
  return (at - first) % 2 === 1;
}

function quotedField(line: string, quotes: number[], index: number): string | undefined {
  return 2 * index < quotes.length ? line.slice(quotes[2 * index]! + 1, quotes[2 * index + 1]) : undefined;
}

function looksLikeReferrer(text: string): boolean {
  return text.length <= 1 ? text === "" || text === "-" : /^https?:/.test(text);
}

function isUserAgentFirst(first: string, second: string): boolean {
  return (
    !looksLikeReferrer(first) &&
    looksLikeUserAgent(first) &&
    /[/ ]/.test(first) &&
    !looksLikeUserAgent(second)
  );
}

/** A host or a timing may come before the referrer. If that is blank, only a name with a version is enough. */
function isUserAgentThird(first: string, second: string, third: string): boolean {
  if (!looksLikeReferrer(second) || !looksLikeUserAgent(third)) return false;
  return !looksLikeReferrer(first) || (first.length <= 1 && /^[\w.-]+\/\d/.test(third));
}

function putUserAgentFirst(fields: TrailingFields, referrer: string | undefined): void {
  fields.userAgent = fields.referrer;
  fields.referrer = referrer;
}
