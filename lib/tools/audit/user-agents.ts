import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { MAX_USER_AGENT_LENGTH } from "../../verify/crawlers/declared-name.ts";
import { copyString } from "./top-counter.ts";

export interface UserAgent {
  /** A copy that is safe to keep. A long one is cut. */
  readonly text: string;
  readonly claim: ClaimedBot | undefined;
  /** The site that a User-Agent of WordPress names. */
  readonly wordPressSite: string | undefined;
}

/** It ends with the site's address. The User-Agent of a pingback goes on. */
const WORDPRESS = /^WordPress\/[\w.-]+; https?:\/\/(?:www\.)?([^\s/]+)(?:\/\S*)?$/;
const MAX_USER_AGENTS = 10_000;

/** Remembers which bot each User-Agent claims to be. */
export class UserAgentCache {
  readonly #botIndex: BotIndex;
  readonly #byText = new Map<string, UserAgent>();

  constructor(botIndex: BotIndex) {
    this.#botIndex = botIndex;
  }

  get(text: string): UserAgent {
    const short = text.length > MAX_USER_AGENT_LENGTH ? this.#shorten(text) : text;
    return this.#byText.get(short) ?? this.#add(copyString(short));
  }

  #add(text: string): UserAgent {
    if (this.#byText.size === MAX_USER_AGENTS) this.#byText.clear();
    const claim = text === "" ? undefined : this.#botIndex.findByUserAgent(text);
    const userAgent = { text, claim, wordPressSite: WORDPRESS.exec(text)?.[1] };
    this.#byText.set(text, userAgent);
    return userAgent;
  }

  /** A crawler's name may stand in the part that is cut off, and is then kept. */
  #shorten(whole: string): string {
    const start = `${whole.slice(0, MAX_USER_AGENT_LENGTH)}…`;
    const name = this.#botIndex.findByUserAgent(whole)?.name;
    return name === undefined || name === this.#botIndex.findByUserAgent(start)?.name
      ? start
      : `${start} ${name}`;
  }
}
