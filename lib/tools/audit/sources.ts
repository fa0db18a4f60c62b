import { type AddressKey, addressText, networkOf } from "./address-key.ts";
import { LabelledCount } from "./answers.ts";
import { largest, requestsOf, TopCounter, userAgentSample } from "./top-counter.ts";
import type { HeavyHitter } from "./types.ts";
import type { Visitor } from "./visitors.ts";

const MAX_ADDRESSES = 100_000;
const MAX_NETWORKS = 40_000;
const MAX_HEAVY_HITTERS = 20;

/** An address or a network. */
export class Source extends LabelledCount {
  readonly key: AddressKey;
  maxUncounted = 0;
  userAgent = "";
  addresses = 0;
  people = 0;
  assets = 0;
  repeats = 0;
  isProxy = false;
  isAnonymised = false;
  /** The same User-Agent loaded assets and was refused. A fleet may use a reader's address under another. */
  hasRefusedPerson = false;
  #userAgentRequests = 0;

  constructor(key: AddressKey) {
    super();
    this.key = key;
  }

  absorb(part: Visitor | Source): void {
    this.merge(part);
    this.assets += part.assets;
    this.repeats += part.repeats;
    if (part.requests <= this.#userAgentRequests) return;
    this.userAgent = part.userAgent;
    this.#userAgentRequests = part.requests;
  }
}

export interface People {
  all: ReadonlySet<AddressKey>;
  refused: ReadonlySet<AddressKey>;
}

/** The addresses that it would do harm to refuse. */
export interface SparedAddresses {
  own: Iterable<AddressKey>;
  searchEngines: Iterable<AddressKey>;
}

/**
 * Counts the requests that name no bot, by address and by network. An address is added to its network's totals when
 * it is dropped, or else at the end.
 */
export class Sources {
  readonly networks = new TopCounter<Source, AddressKey>(MAX_NETWORKS);
  readonly addresses = new TopCounter<Source, AddressKey>(MAX_ADDRESSES, (_, source) =>
    this.#addToNetwork(source),
  );

  /** Set by `finish`. It is a lower bound unless `networks` is exact. */
  networkCount = 0;

  absorb(visitor: Visitor): void {
    const { key, proxy, isAnonymised } = visitor;
    if (key === undefined) return;
    const source = this.addresses.get(key) ?? this.addresses.add(key, new Source(key));
    source.absorb(visitor);
    source.addresses = 1;
    source.people = Math.min(1, source.assets);
    source.hasRefusedPerson ||= visitor.assets > 0 && visitor.refused > 0;
    source.isProxy ||= proxy !== undefined;
    source.isAnonymised = isAnonymised;
  }

  /** The addresses that loaded assets, and those of them whose person was ever refused. */
  people(): People {
    const people = [...this.addresses.values()].filter(({ assets, isProxy }) => assets > 0 && !isProxy);
    const keysOf = (sources: Source[]): Set<AddressKey> => new Set(sources.map(({ key }) => key));
    return { all: keysOf(people), refused: keysOf(people.filter((source) => source.hasRefusedPerson)) };
  }

  #addToNetwork(source: Source): void {
    const key = networkOf(source.key)!;
    const network = this.networks.get(key) ?? this.networks.add(key, new Source(key));
    network.absorb(source);
    network.addresses++;
    network.people += source.people;
    network.isProxy ||= source.isProxy;
  }

  /** To be called once, after the last request. */
  finish({ own, searchEngines }: SparedAddresses): HeavyHitter[] {
    const addresses = [...this.addresses.values()];
    // Most addresses are alone in their networks, and such a network is never listed.
    const alone = new Map<AddressKey, Source>();
    for (const source of addresses) {
      const key = networkOf(source.key)!;
      const first = alone.get(key);
      if (first) {
        alone.delete(key);
        this.#addToNetwork(first);
      }
      if (first || this.networks.get(key)) this.#addToNetwork(source);
      else alone.set(key, source);
    }
    this.networkCount = this.networks.keyCount + (this.networks.isExact ? alone.size : 0);
    const networks = [...this.networks.values()].filter((source) => source.addresses > 1);

    function describe(kind: HeavyHitter["kind"], sources: Source[]): HeavyHitter[] {
      const keysOf = (keys: Iterable<AddressKey>): Set<AddressKey | undefined> =>
        new Set([...keys].map((key) => (kind === "network" ? networkOf(key) : key)));
      const [ownKeys, searchEngineKeys] = [keysOf(own), keysOf(searchEngines)];
      return heaviest(sources).map((source) => ({
        kind,
        address: addressText(source.key) + (kind === "network" ? prefixLengthOf(source.key) : ""),
        // An address that was dropped and came back is counted again.
        addresses: typeof source.key === "number" ? Math.min(256, source.addresses) : source.addresses,
        ...source.totals(),
        userAgent: userAgentSample(source.userAgent),
        proxy: source.isProxy,
        assets: source.assets,
        repeats: source.repeats,
        people: source.people,
        samplePath: source.commonest.text,
        own: ownKeys.has(source.key),
        searchEngine: searchEngineKeys.has(source.key),
        anonymised: source.isAnonymised,
      }));
    }
    return [...describe("address", addresses), ...describe("network", networks)];
  }
}

const bytesOf = ({ bytes }: Source): number => bytes;

function prefixLengthOf(network: AddressKey): string {
  return typeof network === "number" ? "/24" : "/48";
}

/**
 * Alternates between the ranking by requests and the ranking by bytes, so that neither many small requests
 * nor a few large ones are missed.
 */
function heaviest(sources: Source[]): Source[] {
  const byRequests = largest(sources, MAX_HEAVY_HITTERS, requestsOf);
  // The busiest come first, so that they win ties, as in a log without sizes.
  const candidates = new Set([...byRequests, ...largest(sources, MAX_HEAVY_HITTERS, bytesOf)]);
  const byBytes = largest(candidates, MAX_HEAVY_HITTERS, bytesOf);
  return [...new Set(byRequests.flatMap((source, index) => [source, byBytes[index]!]))].slice(
    0,
    MAX_HEAVY_HITTERS,
  );
}
