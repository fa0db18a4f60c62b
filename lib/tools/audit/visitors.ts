import { getOrCreate } from "../../base/maps.ts";
import { isAnonymised } from "../../protocol/http/address.ts";
import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { MAX_USER_AGENT_LENGTH } from "../../verify/crawlers/declared-name.ts";
import { proxyName } from "../../verify/proxies/cdns.ts";
import { type AddressKey, addressOf } from "./address-key.ts";
import { type Label, LabelledCount } from "./answers.ts";
import type { Hit } from "./hit.ts";
import type { PathEntry } from "./path-groups.ts";
import type { VisitorResult } from "./tally.ts";
import { copyString } from "./top-counter.ts";
import type { UserAgentEntry } from "./user-agent-groups.ts";

/**
 * One address with one User-Agent. Its strings are safe to keep. Its counts are of the requests that name no bot, and
 * its label is a path. All is in one object, because fetching another from memory costs more than reading a line.
 */
export class Visitor extends LabelledCount {
  assets = 0;
  rarePages = 0;
  referredPages = 0;
  repeats = 0;
  #lastPath: Label | undefined;
  /** Set by its first request that names no bot. */
  group: UserAgentEntry | undefined;
  /** Its requests that name a bot. */
  botRequests = 0;
  /** Undefined if the log gives no valid address. */
  readonly key: AddressKey | undefined;
  readonly claim: ClaimedBot | undefined;
  readonly wordPressSite: string | undefined;
  readonly isLoopback: boolean;
  /** Whose address it is, if it seems not to be the client's: a CDN's name, `private` or `forwarded`. */
  proxy: string | undefined;
  readonly userAgent: string;
  readonly isAnonymised: boolean;
  /** Who it is, if it names a bot. The result holds for every line with the same doubt. */
  result: VisitorResult | undefined;
  resultDoubt = "";
  /** It bears a search engine's name, and nothing speaks against that. */
  isSearchEngine = false;

  constructor(key: AddressKey | undefined, { text, claim, wordPressSite }: UserAgent) {
    super();
    const address = key === undefined ? undefined : addressOf(key);
    this.key = address && key;
    this.userAgent = text;
    this.claim = claim;
    this.wordPressSite = wordPressSite;
    this.proxy = address && proxyName(address);
    this.isLoopback = this.proxy === "private" && address?.range() === "loopback";
    this.isAnonymised = address !== undefined && !this.proxy && isAnonymised(address);
  }

  /** `path` must not have counted the hit yet. */
  count(hit: Hit, group: UserAgentEntry, path: PathEntry | undefined): void {
    this.add(hit);
    group.follow(hit);
    if (path) {
      this.vote(path.label);
      if (path.label === this.#lastPath) this.repeats++;
      this.#lastPath = path.label;
    }
    // A scanner asks for scripts that are not there.
    const isAsset = path !== undefined && path.isAsset && (hit.isServed || hit.status === undefined);
    if (isAsset) this.assets++;
    else {
      if (path && (path.hasQuery || path.requests === 0)) this.rarePages++;
      if (hit.hasReferrer) this.referredPages++;
    }
    // The first asset shows that the page before it was a person's too.
    if (this.assets > 0 && !this.proxy)
      group.peopleRate.add(hit.time, isAsset && this.assets === 1 && this.requests > 1 ? 2 : 1);
  }
}

const MAX_VISITORS = 100_000;
const MAX_USER_AGENTS = 20_000;
/** It ends with the site's address. The User-Agent of a pingback goes on. */
const WORDPRESS = /^WordPress\/[\w.-]+; https?:\/\/(?:www\.)?([^\s/]+)(?:\/\S*)?$/;

export interface UserAgent extends Pick<Visitor, "claim" | "wordPressSite"> {
  /** A long one is cut. */
  readonly text: string;
  /** By address. Undefined after a `drain`, when the User-Agent must be looked up again. */
  visitors: Map<AddressKey | undefined, Visitor> | undefined;
}

/**
 * The visitors that were seen since the last `drain`. Whatever depends only on the address and the User-Agent is
 * worked out once for each, and a request updates only its visitor.
 */
export class Visitors {
  readonly #botIndex: BotIndex;
  readonly #userAgents = new Map<string, UserAgent>();
  readonly #all: Visitor[] = [];

  constructor(botIndex: BotIndex) {
    this.#botIndex = botIndex;
  }

  get isFull(): boolean {
    return this.#all.length >= MAX_VISITORS || this.#userAgents.size >= MAX_USER_AGENTS;
  }

  userAgent(whole: string): UserAgent {
    const text = whole.length > MAX_USER_AGENT_LENGTH ? this.#shorten(whole) : whole;
    return getOrCreate(this.#userAgents, text, () => ({
      text,
      claim: text === "" ? undefined : this.#botIndex.findByUserAgent(text),
      wordPressSite: WORDPRESS.exec(text)?.[1],
      visitors: new Map(),
    }));
  }

  get(userAgent: UserAgent, key: AddressKey | undefined): Visitor {
    return userAgent.visitors!.get(key) ?? this.#add(key, userAgent);
  }

  /** Returns the visitors, and forgets them. */
  drain(): Visitor[] {
    for (const userAgent of this.#userAgents.values()) userAgent.visitors = undefined;
    this.#userAgents.clear();
    return this.#all.splice(0);
  }

  /** A crawler's name may stand in the part that is cut off, and is then kept. */
  #shorten(whole: string): string {
    const start = `${whole.slice(0, MAX_USER_AGENT_LENGTH)}…`;
    const name = this.#botIndex.findByUserAgent(whole)?.name;
    const isKept = name === undefined || name === this.#botIndex.findByUserAgent(start)?.name;
    return copyString(isKept ? start : `${start} ${name}`);
  }

  #add(key: AddressKey | undefined, userAgent: UserAgent): Visitor {
    const visitor = new Visitor(key, userAgent);
    userAgent.visitors!.set(key, visitor);
    this.#all.push(visitor);
    return visitor;
  }
}
