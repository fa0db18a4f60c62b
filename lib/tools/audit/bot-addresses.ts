import { type AddressKey, addressText } from "./address-key.ts";
import { AnswerCount } from "./answers.ts";
import type { Hit } from "./hit.ts";
import type { Sources } from "./sources.ts";
import type { VisitorResult } from "./tally.ts";
import { largest, requestsOf, TopCounter, userAgentSample } from "./top-counter.ts";
import type { DisguisedBot, Impostor, Totals } from "./types.ts";

const MAX_ENTRIES = 20_000;

/** The requests of one address under one name. */
class AddressEntry extends AnswerCount {
  maxUncounted = 0;
  readonly key: AddressKey;
  readonly result: VisitorResult;
  readonly #userAgent: string;

  constructor(key: AddressKey, result: VisitorResult, userAgent: string) {
    super();
    this.key = key;
    this.result = result;
    this.#userAgent = userAgent;
  }

  describe(sources: Sources): Impostor {
    return {
      address: addressText(this.key),
      token: this.result.token,
      ...this.totals(),
      userAgent: userAgentSample(this.#userAgent),
      unnamedRequests: sources.addresses.get(this.key)?.requests ?? 0,
    };
  }
}

/** Keeps the addresses of bots, where a report needs them. */
export class BotAddresses {
  readonly impostors = new TopCounter<AddressEntry>(MAX_ENTRIES);
  readonly notOnList = new TopCounter<AddressEntry>(MAX_ENTRIES);
  /** Only the requests that were refused. */
  readonly refused = new TopCounter<AddressEntry>(MAX_ENTRIES);
  readonly searchEngines = new Set<AddressKey>();

  add(result: VisitorResult, hit: Hit): void {
    const { key, proxy, isAnonymised } = hit.visitor;
    if (key === undefined) return;
    if (result.conclusion === "impostor") count(this.impostors, key, result, hit);
    else if (result.isNotOnList) count(this.notOnList, key, result, hit);
    else if (result.category === "search") hit.visitor.isSearchEngine = true;
    if (hit.isRefused && !proxy && !isAnonymised) count(this.refused, key, result, hit);
  }

  spare(key: AddressKey): void {
    if (this.searchEngines.size < MAX_ENTRIES) this.searchEngines.add(key);
  }

  totals(sources: Sources): Pick<Totals, "impostors" | "notOnList" | "disguised"> {
    return {
      impostors: this.impostors.ranked().map(([, entry]) => entry.describe(sources)),
      notOnList: this.notOnList
        .ranked()
        .map(([, entry]) => ({ ...entry.describe(sources), cause: entry.result.cause! })),
      disguised: this.#disguised(sources),
    };
  }

  /** An address that was refused under several names is listed under the busiest. */
  #disguised(sources: Sources): DisguisedBot[] {
    const found = new Map<AddressKey, DisguisedBot>();
    for (const [, entry] of this.refused.ranked()) {
      const { key, result, refused, firstRefused } = entry;
      const source = sources.addresses.get(key);
      if (!source || source.isProxy || found.has(key)) continue;
      if (!firstRefused || source.lastServed < firstRefused) continue;
      found.set(key, {
        address: addressText(key),
        token: result.token,
        conclusion: result.conclusion,
        refusedAsBot: refused,
        userAgent: userAgentSample(source.userAgent),
        ...source.totals(),
        assets: source.assets,
      });
    }
    return largest(found.values(), found.size, requestsOf);
  }
}

function count(entries: TopCounter<AddressEntry>, key: AddressKey, result: VisitorResult, hit: Hit): void {
  const name = `${addressText(key)} ${result.token}`;
  const entry = entries.get(name) ?? entries.add(name, new AddressEntry(key, result, hit.visitor.userAgent));
  entry.add(hit);
}
