import { isAnonymised } from "../../protocol/http/address.ts";
import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { MAX_USER_AGENT_LENGTH } from "../../verify/crawlers/declared-name.ts";
import { proxyName } from "../../verify/proxies/cdns.ts";
import { type AddressKey, addressOf } from "./address-key.ts";
import type { LoggedClient } from "./client.ts";
import { copyString } from "./top-counter.ts";
import type { Activity } from "./user-agent-groups.ts";

/** One address with one User-Agent. Its strings are copies, and are safe to keep. */
export interface Visitor {
  /** Undefined if the log gives no valid address. */
  readonly key: AddressKey | undefined;
  readonly userAgent: string;
  readonly claim: ClaimedBot | undefined;
  readonly isLoopback: boolean;
  readonly isAnonymised: boolean;
  /** Whose address it is, if it seems not to be the client's: a CDN's name, `private` or `forwarded`. */
  proxy: string | undefined;
  /** Its requests, without the site's own. */
  requests: number;
  /** What it did, if it names no bot. */
  activity: Activity | undefined;
}

interface UserAgent {
  text: string;
  claim: ClaimedBot | undefined;
  visitors: Map<AddressKey | undefined, Visitor>;
}

const MAX_VISITORS = 100_000;
const MAX_USER_AGENTS = 20_000;
const MAX_ADDRESS_LENGTH = 47;

/**
 * The visitors that were seen since the last `drain`. Whatever depends only on the address and the User-Agent is
 * worked out once for each, and a request updates only its visitor.
 */
export class Visitors {
  readonly #botIndex: BotIndex;
  readonly #userAgents = new Map<string, UserAgent>();
  /** An address usually repeats its last User-Agent, and comparing with that is much faster than hashing it. */
  readonly #lastByAddress = new Map<AddressKey | undefined, Visitor>();
  #all: Visitor[] = [];

  constructor(botIndex: BotIndex) {
    this.#botIndex = botIndex;
  }

  get isFull(): boolean {
    return this.#all.length >= MAX_VISITORS || this.#userAgents.size >= MAX_USER_AGENTS;
  }

  get({ key, forwarded }: LoggedClient, userAgent: string): Visitor {
    const last = this.#lastByAddress.get(key);
    const visitor = last?.userAgent === userAgent ? last : this.#find(key, userAgent);
    if (forwarded) visitor.proxy ??= "forwarded";
    return visitor;
  }

  /** Returns the visitors, and forgets them. */
  drain(): Visitor[] {
    const all = this.#all;
    this.#all = [];
    this.#userAgents.clear();
    this.#lastByAddress.clear();
    return all;
  }

  #find(loggedKey: AddressKey | undefined, text: string): Visitor {
    const key = typeof loggedKey === "string" ? copyAddress(loggedKey) : loggedKey;
    const userAgent = this.#findUserAgent(text);
    const visitor = userAgent.visitors.get(key) ?? this.#add(key, userAgent);
    this.#lastByAddress.set(key, visitor);
    return visitor;
  }

  #findUserAgent(whole: string): UserAgent {
    const short = whole.length > MAX_USER_AGENT_LENGTH ? this.#shorten(whole) : whole;
    const known = this.#userAgents.get(short);
    if (known) return known;
    const text = copyString(short);
    const claim = text === "" ? undefined : this.#botIndex.findByUserAgent(text);
    const userAgent = { text, claim, visitors: new Map<AddressKey | undefined, Visitor>() };
    this.#userAgents.set(text, userAgent);
    return userAgent;
  }

  /** A crawler's name may stand in the part that is cut off, and is then kept. */
  #shorten(whole: string): string {
    const start = `${whole.slice(0, MAX_USER_AGENT_LENGTH)}…`;
    const name = this.#botIndex.findByUserAgent(whole)?.name;
    return name === this.#botIndex.findByUserAgent(start)?.name ? start : `${start} ${name}`;
  }

  #add(key: AddressKey | undefined, { text, claim, visitors }: UserAgent): Visitor {
    const address = key === undefined ? undefined : addressOf(key);
    const proxy = address && proxyName(address);
    const visitor: Visitor = {
      key: address && key,
      userAgent: text,
      claim,
      isLoopback: proxy === "private" && address?.range() === "loopback",
      isAnonymised: address !== undefined && !proxy && isAnonymised(address),
      proxy,
      requests: 0,
      activity: undefined,
    };
    visitors.set(key, visitor);
    this.#all.push(visitor);
    return visitor;
  }
}

function copyAddress(text: string): string | undefined {
  return text.length > MAX_ADDRESS_LENGTH ? undefined : copyString(text);
}
