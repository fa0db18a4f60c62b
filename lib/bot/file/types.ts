import type { ContentUse } from "../../protocol/robots/content-signal.ts";

/** How Signature-Agent is written: `string` for deployed verifiers, `dictionary` for the IETF draft. */
export type SignatureForm = "string" | "dictionary";

/** A text in several languages, by language tag, such as `{ en: "Privacy" }`. */
export type Multilingual = Record<string, string>;

/** A program that crawls under the bot's token. */
export interface Surface {
  /** Its name on the verify page. */
  name: string;
  /** Customers run it themselves, so it has no key and does not sign. */
  selfHosted?: boolean | undefined;
}

/** How requests are signed. */
export interface SignatureSettings {
  /** `string` by default. */
  form: SignatureForm;
  /** `request`, the default, covers the host, the method and the path. `authority` covers the host alone. */
  covers: "request" | "authority";
  /** 300 by default, which is the most that Google accepts. */
  lifetimeSeconds: number;
  /** Another form, or no signature, for single hosts. */
  hosts: Record<string, SignatureForm | "unsigned">;
}

/** Whether robots.txt can be overridden. */
export interface RobotsSettings {
  /** Whether a caller may ignore robots.txt for one request. */
  allowOverride: boolean;
  /** Where overrides are recorded, relative to the bot file. */
  overrideLog?: string | undefined;
}

/** Where the bot crawls from, for site owners who check addresses. */
export interface PublishedNetwork {
  /** Every address that the bot crawls from, as addresses or CIDR ranges. */
  ipRanges: string[];
  /** The domains under which those addresses have their names. */
  reverseDns: string[];
}

/** A link in the footer of every page. */
export interface FooterLink {
  /** One text, or a text for each language. */
  text: string | Multilingual;
  /** A whole URL, or a path from the root of the domain. */
  url: string;
}

/** How the site looks, and where it is served. */
export interface SiteSettings {
  /** The languages served. The first is the default. */
  languages: string[];
  /** A picture in `public/`, of any shape. */
  logo?: string | undefined;
  /** The colour of links and buttons, such as `#0b6b5f`. */
  color?: string | undefined;
  /** Further links for the footer. */
  links: FooterLink[];
  /** A prefix such as `/bot` for everything but the key directory. Empty by default. */
  basePath: string;
}

/** The bot file as people write it. */
export interface BotFile {
  /** Where editors find the file's JSON Schema. */
  $schema?: string | undefined;
  /** The name in the User-Agent and in robots.txt. */
  token: string;
  /** Follows the token in the User-Agent. */
  version: string;
  /** Where the site is served. Verifiers know the bot by it. */
  origin: string;
  /** An email address or a URL at which site owners can reach the operator. */
  contact: string;
  /** The link in the User-Agent, if that is not the site. */
  infoUrl?: string | undefined;
  /** Who runs the bot. */
  operator?: string | undefined;
  /** Earlier names. A robots.txt rule that blocks one still blocks the bot. */
  retiredTokens?: string[] | undefined;
  /** Why the bot visits, and what happens to the data. */
  about?: Multilingual | undefined;
  /** A `crawler`, the default, visits by itself. A `fetcher` visits when a user asks. */
  trigger?: "crawler" | "fetcher" | undefined;
  /** What the data is for, in a word or two. */
  purpose?: string | undefined;
  /** What the data is for. The bot does not crawl a site whose signals refuse all of these. */
  uses?: ContentUse[] | undefined;
  /** `plain`, the default, or `compatible` for `Mozilla/5.0 (compatible; TOKEN/VERSION; +URL)`. */
  userAgentStyle?: "plain" | "compatible" | undefined;
  /** The maximum rate for one registered domain, across all its hosts. 5 by default. */
  requestsPerSecond?: number | undefined;
  /** The bot opens pages in a browser. The rate and a Crawl-delay then count pages, and not their parts. */
  renders?: boolean | undefined;
  /**
   * The SQLite file that all crawlers share, relative to the bot file. `BOTSEAL_DATABASE_URL` wins over it.
   * `true` says that the bot has a database, which that variable must name.
   */
  database?: string | true | undefined;
  /** How many days the record of requests is kept. 30 by default. */
  recordDays?: number | undefined;
  /** The programs that crawl under this token. */
  surfaces?: Surface[] | undefined;
  /** The vendors that have accepted the bot, such as `cloudflare`. */
  registeredWith?: string[] | undefined;
  /** How requests are signed. */
  signature?: Partial<SignatureSettings> | undefined;
  /** Whether robots.txt can be overridden. */
  robots?: Partial<RobotsSettings> | undefined;
  /** The file of hosts and URL prefixes never to fetch, relative to the bot file. */
  exclusionsFile?: string | undefined;
  /** Where the bot crawls from. */
  network?: Partial<PublishedNetwork> | undefined;
  /** How the site looks, and where it is served. */
  site?: Partial<SiteSettings> | undefined;
}

/** Who the bot is: its bot file, checked, and with the defaults filled in. */
export interface BotIdentity extends BotFile {
  /** Earlier names. Empty by default. */
  retiredTokens: string[];
  /** Why the bot visits. Empty by default. */
  about: Multilingual;
  /** `crawler` by default. */
  trigger: "crawler" | "fetcher";
  /** What the data is for, in Content-Signal's words. */
  uses: ContentUse[];
  /** The form of the User-Agent. */
  userAgentStyle: "plain" | "compatible";
  /** The maximum rate for one registered domain. */
  requestsPerSecond: number;
  /** Whether the bot loads a page's parts as a browser does. False by default. */
  renders: boolean;
  /** How many days the record of requests is kept. */
  recordDays: number;
  /** The programs that crawl under this token. Empty by default. */
  surfaces: Surface[];
  /** The vendors that have accepted the bot, in lower case. */
  registeredWith: string[];
  /** How requests are signed. */
  signature: SignatureSettings;
  /** Whether robots.txt can be overridden. */
  robots: RobotsSettings;
  /** Where the bot crawls from. */
  network: PublishedNetwork;
  /** How the site looks, and where it is served. */
  site: SiteSettings;
}
