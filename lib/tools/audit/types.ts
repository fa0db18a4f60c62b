// The types of an audit's result.
import type { Category } from "../../verify/crawlers/categories.ts";
import type { Cause, Conclusion } from "../../verify/crawlers/identification.ts";
import type { Reason } from "../../verify/verifier/verdict.ts";

/** Numbers of requests, by conclusion. */
export type Counts = Record<Conclusion, number>;

/** The number and size of a set of requests. */
export interface Traffic {
  /** The number of requests. */
  requests: number;
  /** The total size of the responses, where the logs record it. */
  bytes: number;
}

/** How the server answered a set of requests. A redirect or an error, such as 404, is neither served nor refused. */
export interface Answers extends Traffic {
  /** The requests that got a 2xx status or 304. Those for /robots.txt are left out, since a block leaves it open. */
  served: number;
  /** The requests that got 401, 403 or 429. */
  refused: number;
  /** The part of `refused` that got 429. */
  limited: number;
  /** The requests that got 404 or 410. */
  notFound: number;
  /** The requests whose method was POST. */
  posts: number;
  /** The time of the last request, in ISO 8601. Like the other times, it is null if there is none. */
  lastSeen: string | null;
  /** The time of the last request that was served. */
  lastServed: string | null;
  /** The time of the first request that was refused. */
  firstRefused: string | null;
  /** The time of the last request that was refused. */
  lastRefused: string | null;
}

/** The last 100 requests that were served or refused, by their times. They show whether a block holds now. */
export interface LatestAnswers {
  /** How many of them were served. */
  served: number;
  /** How many of them were refused. */
  refused: number;
  /** How many were refused after the last that was served. */
  refusedInARow: number;
  /** How many were served after the last that was refused. */
  servedInARow: number;
  /** How many were served after the first of them that was refused. */
  servedAfterRefusal: number;
  /** The ten commonest paths of those in `servedAfterRefusal`. */
  openPaths: PathCount[];
  /** The ten commonest paths of those that were refused. */
  refusedPaths: PathCount[];
}

/** How the server answered the requests that had one name and one conclusion. */
export interface CrawlerAnswers extends Answers {
  /** How it answers them now. */
  latest: LatestAnswers;
  /** How many requests got each status. */
  statuses: Record<string, number>;
  /** The ten paths that were asked for most, without their queries. */
  topPaths: PathCount[];
  /** The requests for /robots.txt. */
  robotsRequests: number;
  /** The time of the last request for anything else. */
  lastCrawled: string | null;
  /** With `robots`: the requests that the file disallows. */
  disallowed?: number;
  /** With `robots`: the part of `disallowed` that was served. */
  disallowedServed?: number;
}

/** The requests that claimed to be one crawler, including those from impostors. */
export interface CrawlerTotals extends Counts, Answers {
  /** The crawler's name. */
  token: string;
  /** The crawler's purpose. */
  category: Category;
  /** Requests that carried a signature, good or bad. */
  signed: number;
  /** A User-Agent that was seen: an impostor's, if there was any. */
  userAgent: string;
  /** How many requests got each status. */
  statuses: Record<string, number>;
  /** The answers to the genuine crawler, to impostors and to the rest. A conclusion with no requests is left out. */
  answers: Partial<Record<Conclusion, CrawlerAnswers>>;
  /** How many of its requests were `unknown`, by cause. */
  unknownCauses: Partial<Record<Cause, number>>;
  /** The ten paths that it asked for most, without their queries. */
  topPaths: PathCount[];
  /** How many different paths it asked for. */
  pathCount: number;
  /** The most requests in one calendar minute. */
  peakPerMinute: number;
  /** It also came from an address of the site's own server, so it may be one of the site's jobs. */
  fromOwnAddress: boolean;
  /** The part of `bytes` that was sent to impostors. */
  impostorBytes: number;
  /** With `robots`: the requests that the file disallows for this crawler. */
  disallowed?: number;
  /** With `robots`: the part of `disallowed` that impostors sent. */
  impostorDisallowed?: number;
}

/** A path, and how often it was asked for. */
export interface PathCount {
  /** Its first 200 characters. */
  path: string;
  /** How many requests asked for it. */
  requests: number;
}

/** An address that falsely claimed to be a crawler. */
export interface Impostor extends Answers {
  /** The client's address. */
  address: string;
  /** The crawler name that it claimed. */
  token: string;
  /** A User-Agent that it sent. */
  userAgent: string;
  /** How many requests that name no bot came from the same address, which may then be a person's or a proxy's. */
  unnamedRequests: number;
}

/** An address that claimed to be a crawler and is not on its operator's list. It may still be genuine. */
export interface Suspect extends Impostor {
  /** Why it is `unknown` rather than an impostor. */
  cause: Cause;
}

/** One of the heaviest sources of the requests that name no bot. */
export interface HeavyHitter extends Answers {
  /** One address, or a network: a /24 of IPv4, or a /48 of IPv6. */
  kind: "address" | "network";
  /** The address, or the network in CIDR notation. */
  address: string;
  /** How many of its addresses were seen. */
  addresses: number;
  /** A User-Agent that it sent. */
  userAgent: string;
  /** It appears to be a proxy or a CDN, so it may represent many visitors. */
  proxy: boolean;
  /** How many of its requests were for assets: styles, scripts, fonts and images. People's browsers load them. */
  assets: number;
  /** How many of its requests were for the same path as that address's last one, as a monitor's or a webhook's are. */
  repeats: number;
  /** How many of its addresses loaded assets. */
  people: number;
  /** A path that it asked for, written as in `unnamed.paths`: the one that took most of its requests, if any did. */
  samplePath: string;
  /** The site's own traffic came from it too. */
  own: boolean;
  /** A search engine that is not a known impostor came from it too. */
  searchEngine: boolean;
  /** Its address ends in zeros, as in an anonymised log, so it may stand for a whole network. */
  anonymised: boolean;
}

/** An address that was refused under a bot's name, and was then served under a User-Agent that names no bot. */
export interface DisguisedBot extends Answers {
  /** The client's address. It is never a proxy's. */
  address: string;
  /** The name under which it was refused. */
  token: string;
  /** How many of its requests under that name were refused. */
  refusedAsBot: number;
  /** Whether it was that bot. */
  conclusion: Conclusion;
  /** The User-Agent that it sent most without the name. The counts are of all its requests that name no bot. */
  userAgent: string;
  /** How many of those requests were for assets. */
  assets: number;
}

/** The last requests of a group that were served or refused: 100 to 200 of them, if it has that many. */
export type RecentAnswers = Pick<Answers, "served" | "refused" | "limited">;

/** The requests that name no bot and have one thing in common. */
export interface UnnamedGroup extends Answers {
  /** What they have in common. */
  value: string;
  /** How the server answers them now. */
  recent: RecentAnswers;
  /** How many addresses sent them. */
  addresses: number;
  /** The most requests in one calendar minute of one log. */
  peakPerMinute: number;
  /** Whether a memory limit was met, so that `addresses` is an estimate or the other counts may be too low. */
  approximate: boolean;
}

/**
 * What a fleet does and a popular browser does not.
 *
 * - `no-assets`: few of its addresses load assets, though the site's other visitors do.
 * - `one-request`: nine in ten of the addresses that load none make a single request.
 * - `rare-pages`: it asks for pages that nobody asked for before, or for queries, far more than other visitors do.
 * - `no-referrer`: its pages come without a Referer, though other visitors' have one.
 * - `posts`: four in five of its requests are POSTs.
 * - `dominant`: four in five of all the visitors that name no bot send this User-Agent.
 */
export type FleetSign = "no-assets" | "one-request" | "rare-pages" | "no-referrer" | "posts" | "dominant";

/** Why a User-Agent seems to be one program on many addresses. */
export interface Fleet {
  /** `low` means that a popular browser could look the same in this log. */
  confidence: "high" | "low";
  /** What it does. */
  signs: FleetSign[];
}

/** The requests with one User-Agent that names no bot. `value` is empty if none was sent. After 512 characters it is cut, and ends in `…`. */
export interface UserAgentGroup extends UnnamedGroup {
  /** Null if it does not behave like a fleet. */
  fleet: Fleet | null;
  /** How many of its requests were for assets: styles, scripts, fonts and images, but not icons. */
  assets: number;
  /** How many of its requests came from a proxy's or a CDN's address. */
  proxied: number;
  /** A path that it asked for, written as in `unnamed.paths`: the one that took most of its requests, if any did. */
  samplePath: string;
  /** The addresses that loaded assets, as people's browsers do. A limit on this User-Agent would slow them too. */
  people: { addresses: number; requests: number; bytes: number; refused: number; peakPerMinute: number };
}

/** The requests for one path that name no bot. `value` has the names of the query's parameters, sorted, as in `/shop?colour&size`. */
export interface PathGroup extends UnnamedGroup {
  /** How many requests had each method. */
  methods: Record<string, number>;
  /** Whether it is a style, a script, a font, an image or an icon. */
  asset: boolean;
  /** How many of its addresses loaded assets, as people's browsers do. */
  people: number;
  /** How many of those people had a request of their own browser refused, for this path or another. It is at most `refused`. */
  refusedPeople: number;
  /** A User-Agent that asked for it: the one that made most of the requests, if any did. */
  userAgent: string;
}

/** The requests that name no bot, in groups. */
export interface Unnamed {
  /** The 50 busiest User-Agents, the busiest first. */
  userAgents: UserAgentGroup[];
  /** The 50 busiest paths, the busiest first. */
  paths: PathGroup[];
  /** Whether the log shows browsers loading assets. If not, as behind a CDN, `people` cannot be counted. */
  hasAssets: boolean;
}

/** One of the programs with which a site calls itself. */
export interface OwnSource extends Answers {
  /** WordPress's calls to itself, Apache's dummy connections, or another program on the server. */
  kind: "wordpress" | "apache" | "local";
  /** The bot's name in its User-Agent, if there is one. A rule that refuses this name would refuse the site. */
  token: string | null;
  /** A User-Agent that it sent. */
  userAgent: string;
  /** Up to 20 of the addresses that it came from, without those of CDNs. */
  addresses: string[];
  /** One of the paths at which it was refused, written as in `unnamed.paths`. */
  refusedPath: string | null;
}

/** The site's requests to itself. They are in none of the other figures. */
export interface OwnTraffic extends Traffic {
  /** Who sent them, the busiest first. */
  sources: OwnSource[];
}

/** The requests whose logged address is a proxy's, and not the client's. */
export interface ProxyTotals {
  /** A CDN's name as `trustedProxies` takes it, `private` for a local address, or `forwarded` for any other proxy. */
  name: string;
  /** The number of requests. */
  requests: number;
}

/** The full size of each list, before it was truncated. */
export interface ListSizes {
  /** Distinct bot names. */
  crawlers: number;
  /** Distinct pairs of an impostor's address and the name that it claimed. */
  impostors: number;
  /** Distinct pairs of an address and a name in `notOnList`. */
  notOnList: number;
  /** Addresses that name no bot. */
  addresses: number;
  /** The networks of those addresses. */
  networks: number;
  /** User-Agents that name no bot. */
  userAgents: number;
  /** The paths that they asked for. */
  paths: number;
}

/** A figure that is counted within a memory limit, and so may be approximate. */
export type BoundedFigure =
  | "crawlers"
  | "topPaths"
  | "peakPerMinute"
  | "impostors"
  | "notOnList"
  | "heavyHitters"
  | "userAgents"
  | "paths"
  | "disguised";

/** The figures of an audit. */
export interface Totals {
  /** Each bot that was named, the busiest first. */
  crawlers: CrawlerTotals[];
  /** The requests of all bots, including bots that the memory limit dropped from `crawlers`. */
  bots: Traffic;
  /** The requests that name no bot. */
  others: Traffic;
  /** Those requests, by User-Agent and by path. */
  unnamed: Unnamed;
  /** The site's requests to itself. With `bots` and `others`, they add up to all the requests that were counted. */
  own: OwnTraffic;
  /** The addresses that came back without the name under which they were refused, the busiest first. */
  disguised: DisguisedBot[];
  /** The proxies whose addresses stand in place of clients', the busiest first. */
  proxies: ProxyTotals[];
  /** How many requests bore a name that can be proved or disproved, and for how many of them that was done. */
  identities: { checkable: number; checked: number };
  /** Among the requests that name no bot, the twenty heaviest addresses by requests or bytes, then the twenty heaviest networks of several addresses. */
  heavyHitters: HeavyHitter[];
  /** The counts for each hour that has at least one crawler request. */
  timeline: (Counts & { hour: string })[];
  /** How many requests were signed, how many of those verified, and why the others did not. */
  signatures: { requests: number; verified: number; failures: Partial<Record<Reason, number>> };
  /** How many requests were `unknown`, by cause. */
  unknownCauses: Partial<Record<Cause, number>>;
  /** The impostors, the busiest first. */
  impostors: Impostor[];
  /** The `unknown` addresses that are not on their operator's list, the busiest first. */
  notOnList: Suspect[];
  /** The full sizes of the lists that may be truncated. */
  listSizes: ListSizes;
  /** The figures that reached their memory limit. Their lists keep the busiest entries, whose counts may be too low. */
  approximate: BoundedFigure[];
}

/** A problem with a log or a pin that did not stop the audit. */
export interface AuditWarning {
  /**
   * A compressed log is truncated or corrupt; some requests were counted without a time, status or size that could
   * not be understood; a pin is unused; or a pin for an address list is not an address list.
   */
  code: "log-damaged" | "unread-time" | "unread-status" | "unread-size" | "pin-unused" | "pin-not-a-list";
  /** The log's name, or the pin's URL. */
  subject: string;
  /** How many values were unread in all logs, and the first of them, which is in the log `subject`. */
  unread?: { count: number; line: number; text: string };
}

/** Who crawled a site, according to its logs. It is what `botseal logs --json` prints. */
export interface Audit extends Totals {
  /** The lines that were read, not counting blank ones and headings, and including those skipped. */
  lines: number;
  /** The lines that are in no known format. */
  skipped: number;
  /** The first few skipped lines, truncated. */
  skippedSamples: { file: string; line: number; text: string }[];
  /** The requests that `from` and `to` left out: those at other times, and those whose line has no time. */
  leftOut: { outside: number; undated: number };
  /** The times of the first and the last request that was counted, in ISO 8601. Null when no line has a time that can be read. */
  period: { from: string; to: string } | null;
  /** Whether any line records the size of its response. */
  hasBytes: boolean;
  /** Whether any line records an X-Forwarded-For header. */
  hasForwardedFor: boolean;
  /**
   * Why the result may be incomplete: the audit was interrupted, or most lines cannot be read, have no
   * User-Agent, or have a proxy's address or an anonymised one. Or the lines are the gate's records, which lack the
   * server's answers, or are those and a server's log together, which may hold each request twice.
   */
  notices: (
    | "interrupted"
    | "mostly-unreadable"
    | "no-user-agent"
    | "proxy-addresses"
    | "anonymised-addresses"
    | "gate-records"
    | "gate-and-server"
  )[];
  /** What was wrong with the logs and the pins. */
  warnings: AuditWarning[];
}
