// Sizes, statuses and User-Agents, as servers and spreadsheets spell them.

const GROUPED_DIGITS = /^[1-9]\d{0,2}(?:([,.'\s])\d{3})(?:\1\d{3}){0,3}(?=$|(?!\1)[.,]\d+$)/;
const DECIMAL = /^\d{1,15}(?:[.,]\d+)?(?:e[+-]?\d\d?)?$/i;
const WITH_UNIT = /^(.*\d)\s?(?:([kmgt])(i?)b?|b|bytes?)$/i;
const MAX_NUMBER_LENGTH = 32;
const ZERO = "0".charCodeAt(0);

/** A dash stands for an empty value. */
export function cleanValue(value: string): string {
  return value.length === 1 && value === "-" ? "" : value.trim();
}

/** The usual case, which runs for every line. */
function parseDigits(text: string): number | undefined {
  if (text.length > 15) return undefined;
  let number = 0;
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    number = 10 * number + digit;
  }
  return number;
}

function parseDecimal(text: string): number | undefined {
  const number = DECIMAL.test(text) ? Number(text.replace(",", ".")) : NaN;
  return number <= Number.MAX_SAFE_INTEGER ? number : undefined;
}

/** Returns 0 where a server says that it gave no answer, and undefined for a text that is not a status. */
export function parseStatus(text: string): number | undefined {
  // It may be followed by its reason phrase, or by IIS's substatus.
  const status = parseDigits(text) ?? (text === "-1" ? 0 : parseDecimal(/^\d{3}\b/.exec(text)?.[0] ?? text));
  return status === 0 || (Number.isInteger(status) && status! >= 100 && status! <= 999) ? status : undefined;
}

/** A spreadsheet or a dashboard may have grouped the digits, or used an exponent or a unit. */
export function parseSize(text: string): number | undefined {
  const plain = parseDigits(text);
  if (plain !== undefined || text.length > MAX_NUMBER_LENGTH) return plain;
  const [, digits = text, multiple, binary] = WITH_UNIT.exec(text) ?? [];
  const [grouped] = GROUPED_DIGITS.exec(digits) ?? [];
  // Bytes are whole, so 1.234 has grouped digits. But 1.234 MB may be either of two sizes.
  if (multiple && /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) return undefined;
  const number = parseDecimal(grouped ? grouped.replace(/\D/g, "") + digits.slice(grouped.length) : digits);
  if (number === undefined) return undefined;
  if (!multiple) return Number.isInteger(number) || /e/i.test(digits) ? Math.round(number) : undefined;
  return Math.round(number * (binary ? 1024 : 1000) ** ("kmgt".indexOf(multiple.toLowerCase()) + 1));
}

// A log repeats its User-Agents.
const decodedUserAgents = new Map<string, string>();
const MAX_CACHED_USER_AGENTS = 4000;
const MAX_CACHED_LENGTH = 512;

/** CloudFront percent-encodes a space, twice in older logs. IIS writes a plus sign. */
export function decodeUserAgent(text: string): string {
  let decoded = decodedUserAgents.get(text);
  if (decoded !== undefined) return decoded;
  if (text.includes(" ")) return text;
  // A copy, since a slice would keep the whole chunk of the log in the cache.
  const encoded = [text.slice(0, 1), text.slice(1)].join("");
  decoded = /%(25)?20/.test(encoded)
    ? encoded.replace(/%(?:25)?([2-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    : encoded.replace(/(?<!\()\+(\+?)/g, " $1");
  if (decodedUserAgents.size >= MAX_CACHED_USER_AGENTS) decodedUserAgents.clear();
  if (encoded.length <= MAX_CACHED_LENGTH) decodedUserAgents.set(encoded, decoded);
  return decoded;
}
