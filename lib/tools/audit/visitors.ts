import { isAnonymised } from "../../protocol/http/address.ts";
import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { proxyName } from "../../verify/proxies/cdns.ts";
import { type AddressKey, addressOf, hashAddress } from "./address-key.ts";
import type { LoggedClient } from "./client.ts";
import type { VisitorResult } from "./tally.ts";
import { copyString, getOrCreate } from "./top-counter.ts";
import type { Activity } from "./user-agent-groups.ts";
import { type UserAgent, UserAgentCache } from "./user-agents.ts";

/** One address with one User-Agent. Its strings are safe to keep. */
export interface Visitor {
  /** Undefined if the log gives no valid address. */
  readonly key: AddressKey | undefined;
  readonly userAgent: string;
  readonly claim: ClaimedBot | undefined;
  readonly wordPressSite: string | undefined;
  readonly isLoopback: boolean;
  readonly isAnonymised: boolean;
  /** Whose address it is, if it seems not to be the client's: a CDN's name, `private` or `forwarded`. */
  proxy: string | undefined;
  /** Its requests, without the site's own. */
  requests: number;
  /** What it did, if it names no bot. */
  activity: Activity | undefined;
  /** Who it is, if it names a bot. The result holds for every line with the same doubt. */
  result: VisitorResult | undefined;
  resultDoubt: string;
  /** It bears a search engine's name, and nothing speaks against that. */
  isSearchEngine: boolean;
}

const MAX_VISITORS = 100_000;
const MAX_USER_AGENTS = 20_000;
const MAX_ADDRESS_LENGTH = 47;
const SLOTS = 2 ** 17;

/**
 * The visitors that were seen since the last `drain`. Whatever depends only on the address and the User-Agent is
 * worked out once for each, and a request updates only its visitor.
 */
export class Visitors {
  readonly #byUserAgent = new Map<string, Map<AddressKey | undefined, Visitor>>();
  /**
   * The last visitor for each hash of an address. An address usually repeats its last User-Agent, and comparing with
   * that is much faster than looking up a long string in a Map.
   */
  readonly #last = new Array<Visitor | undefined>(SLOTS).fill(undefined);
  readonly #userAgents: UserAgentCache;
  #all: Visitor[] = [];

  constructor(botIndex: BotIndex) {
    this.#userAgents = new UserAgentCache(botIndex);
  }

  get isFull(): boolean {
    return this.#all.length >= MAX_VISITORS || this.#byUserAgent.size >= MAX_USER_AGENTS;
  }

  get({ key, forwarded }: LoggedClient, text: string): Visitor {
    const slot = hashAddress(key ?? 0) & (SLOTS - 1);
    let visitor = this.#last[slot];
    if (!visitor || visitor.key !== key || visitor.userAgent !== text) {
      const userAgent = this.#userAgents.get(text);
      const safeKey = typeof key === "string" ? copyAddress(key) : key;
      visitor = this.#byUserAgent.get(userAgent.text)?.get(safeKey) ?? this.#add(safeKey, userAgent);
      this.#last[slot] = visitor;
    }
    if (forwarded) visitor.proxy ??= "forwarded";
    return visitor;
  }

  /** Returns the visitors, and forgets them. */
  drain(): Visitor[] {
    const all = this.#all;
    this.#all = [];
    this.#byUserAgent.clear();
    this.#last.fill(undefined);
    return all;
  }

  #add(key: AddressKey | undefined, { text, claim, wordPressSite }: UserAgent): Visitor {
    const address = key === undefined ? undefined : addressOf(key);
    const proxy = address && proxyName(address);
    const visitor: Visitor = {
      key: address && key,
      userAgent: text,
      claim,
      wordPressSite,
      isLoopback: proxy === "private" && address?.range() === "loopback",
      isAnonymised: address !== undefined && !proxy && isAnonymised(address),
      proxy,
      requests: 0,
      activity: undefined,
      result: undefined,
      resultDoubt: "",
      isSearchEngine: false,
    };
    getOrCreate(this.#byUserAgent, text, () => new Map<AddressKey | undefined, Visitor>()).set(key, visitor);
    this.#all.push(visitor);
    return visitor;
  }
}

function copyAddress(text: string): string | undefined {
  return text.length > MAX_ADDRESS_LENGTH ? undefined : copyString(text);
}
