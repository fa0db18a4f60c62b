import * as z from "zod";
import { flag, listOf, oneOf, strictObject, parsedString, nonEmptyText } from "../../base/fields.ts";
import { percentEscape } from "../../base/text.ts";
import { DEFAULT_LIFETIME_SECONDS, MAX_LIFETIME_SECONDS } from "../../protocol/constants.ts";
import { parseRange } from "../../protocol/http/address.ts";
import { canonicalHost, HOST_HINT, hostName, isLoopback, parseHttpUrl } from "../../protocol/http/host.ts";
import { isToken } from "../../protocol/http/message.ts";
import { CONTENT_USES } from "../../protocol/robots/content-signal.ts";
import { DEFAULT_RECORD_DAYS, DEFAULT_REQUESTS_PER_SECOND } from "../client/limits.ts";
import { multilingual, siteSchema } from "./site-schema.ts";
import type { BotFile } from "./types.ts";

export const SIGNATURE_FORMS = ["string", "dictionary"] as const;

export const PRODUCT_TOKEN = /^[A-Za-z_-]+$/;
const MIN_LIFETIME_SECONDS = 10;

function parseOrigin(text: string): string | undefined {
  const url = parseHttpUrl(text);
  if (!url || url.href !== `${url.origin}/` || !canonicalHost(url.hostname)) return undefined;
  return url.protocol === "https:" || isLoopback(url) ? url.origin : undefined;
}

function parseLink(text: string): string | undefined {
  const url = parseHttpUrl(text);
  if (!url || url.username || url.password) return undefined;
  // Parentheses and backslashes would end or escape the User-Agent's comment.
  const link = url.href === `${url.origin}/` && !text.endsWith("/") ? url.origin : url.href;
  return link.replace(/[()\\]/g, percentEscape);
}

function parseContact(text: string): string | undefined {
  const address = text.replace(/^mailto:/i, "");
  return z.regexes.html5Email.test(address) ? address : parseLink(text);
}

const TOKEN_HINT =
  'Use letters, "-" and "_" only, such as "ExampleBot": robots.txt parsers cut a name at a digit.';
const token = z.string(TOKEN_HINT).trim().regex(PRODUCT_TOKEN, TOKEN_HINT);
const LIFETIME_HINT = `Write a whole number of seconds from ${MIN_LIFETIME_SECONDS} to ${MAX_LIFETIME_SECONDS}, without quotes.`;
const RATE_HINT = "Write a number from 0.001, without quotes, such as 5 or 0.5.";
const DAYS_HINT = "Write a whole number of days from 1 to 3650, without quotes.";
const DATABASE_HINT =
  'Write the path of a SQLite file, such as "../.botseal/botseal.db". A PostgreSQL URL holds a password, so put it in BOTSEAL_DATABASE_URL, and write true here, without quotes.';

export const botFileSchema = strictObject({
  $schema: z.string().optional(),
  token: token.describe("The name in the User-Agent and in robots.txt. Keep it stable."),
  version: parsedString('Write a version in quotes, without spaces or slashes, such as "1.0.0".', (text) =>
    isToken(text) ? text : undefined,
  ).describe("Follows the token in the User-Agent."),
  origin: parsedString(
    'Write this site\'s address with no path, such as "https://bot.example". http: is for localhost only.',
    parseOrigin,
  ).describe("Where this site is served. It is the bot's identity to verifiers."),
  contact: parsedString(
    'Write an email address or a URL, such as "crawler@example.com".',
    parseContact,
  ).describe("Where site owners can reach you: an email address or a URL."),
  infoUrl: parsedString('Write a whole URL, such as "https://example.com/bot".', parseLink)
    .optional()
    .describe("The link in the User-Agent, if not this site."),
  operator: nonEmptyText.optional().describe("Who runs the bot."),
  retiredTokens: listOf(token).describe(
    "Earlier names. A robots.txt rule that blocks one still blocks the bot.",
  ),
  about: multilingual.default({}).describe("Why the bot visits and what happens to the data, by language."),
  trigger: oneOf(["crawler", "fetcher"])
    .default("crawler")
    .describe("crawler: it scans by itself. fetcher: it fetches when a user asks."),
  purpose: nonEmptyText.optional().describe('What the data is for, in a word or two, such as "search".'),
  uses: listOf(oneOf(CONTENT_USES)).describe(
    "What the data is for, in Content-Signal's words. The bot keeps out of a site that refuses all of them.",
  ),
  userAgentStyle: oneOf(["plain", "compatible"])
    .default("plain")
    .describe("plain: TOKEN/VERSION (+URL). compatible: Mozilla/5.0 (compatible; TOKEN/VERSION; +URL)."),
  requestsPerSecond: z
    .number(RATE_HINT)
    .min(0.001, RATE_HINT)
    .default(DEFAULT_REQUESTS_PER_SECOND)
    .describe("The most that one registered domain gets, over all its hosts."),
  renders: flag.describe(
    "Whether the bot opens pages in a browser. The rate and a Crawl-delay then count pages, and not their parts.",
  ),
  database: z
    .union(
      [z.literal(true), parsedString(DATABASE_HINT, (text) => !text.includes("://") && text)],
      DATABASE_HINT,
    )
    .optional()
    .describe(
      "The SQLite file that all crawlers share, relative to this file. Or true, for the one that BOTSEAL_DATABASE_URL must name.",
    ),
  recordDays: z
    .int(DAYS_HINT)
    .min(1, DAYS_HINT)
    .max(3650, DAYS_HINT)
    .default(DEFAULT_RECORD_DAYS)
    .describe("How long the record of requests is kept."),
  surfaces: listOf(
    strictObject({
      name: nonEmptyText,
      selfHosted: flag.describe("Customers run it themselves, so it has no key and does not sign."),
    }),
  ).describe("The programs that crawl under this token."),
  registeredWith: listOf(nonEmptyText.transform((name) => name.toLowerCase())).describe(
    'The vendors that have accepted the bot, such as "cloudflare".',
  ),
  signature: strictObject({
    form: oneOf(SIGNATURE_FORMS)
      .default("string")
      .describe("string is what deployed verifiers take; dictionary is the IETF draft's form."),
    covers: oneOf(["request", "authority"])
      .default("request")
      .describe("request: host, method and path. authority: the host alone."),
    lifetimeSeconds: z
      .int(LIFETIME_HINT)
      .min(MIN_LIFETIME_SECONDS, LIFETIME_HINT)
      .max(MAX_LIFETIME_SECONDS, LIFETIME_HINT)
      .default(DEFAULT_LIFETIME_SECONDS)
      .describe("Google refuses more than 300."),
    hosts: z
      .record(hostName, oneOf([...SIGNATURE_FORMS, "unsigned"]), HOST_HINT)
      .default({})
      .describe("Another form, or no signature, for single hosts. The page lists them."),
  }).prefault({}),
  robots: strictObject({
    allowOverride: flag.describe("Whether a caller may ignore robots.txt for one request."),
    overrideLog: nonEmptyText.optional().describe("Where overrides are recorded, relative to this file."),
  }).prefault({}),
  exclusionsFile: nonEmptyText
    .optional()
    .describe("Hosts and URL prefixes never to fetch, relative to this file."),
  network: strictObject({
    ipRanges: listOf(
      parsedString('Write an address or a CIDR range, such as "192.0.2.0/24".', (text) =>
        parseRange(text)?.join("/"),
      ),
    ).describe("Every address that the bot crawls from."),
    reverseDns: listOf(hostName).describe("The domains under which those addresses have their names."),
  }).prefault({}),
  site: siteSchema.prefault({}),
} satisfies Record<keyof BotFile, z.ZodType>);
