import { getOrCreate } from "../../base/maps.ts";
import { isAnonymised } from "../../protocol/http/address.ts";
import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { MAX_USER_AGENT_LENGTH } from "../../verify/crawlers/declared-name.ts";
import { proxyName } from "../../verify/proxies/cdns.ts";
import { type AddressKey, addressOf } from "./address-key.ts";
import type { VisitorResult } from "./tally.ts";
import { copyString } from "./top-counter.ts";
import type { Activity } from "./user-agent-groups.ts";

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

  #add(key: AddressKey | undefined, { text, claim, wordPressSite, visitors }: UserAgent): Visitor {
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
    visitors!.set(key, visitor);
    this.#all.push(visitor);
    return visitor;
  }
}
