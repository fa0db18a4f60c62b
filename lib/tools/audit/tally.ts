import { getOrCreate, increment } from "../../base/maps.ts";
import { HOUR, isoTime } from "../../base/time.ts";
import type { Category } from "../../verify/crawlers/categories.ts";
import type { Cause, Conclusion } from "../../verify/crawlers/identification.ts";
import type { Reason } from "../../verify/verifier/verdict.ts";
import { BotAddresses } from "./bot-addresses.ts";
import { BotCost, countConclusion, zeroCounts } from "./bot-cost.ts";
import type { Hit } from "./hit.ts";
import { OtherTraffic } from "./other-traffic.ts";
import { OwnTrafficFilter } from "./own-traffic.ts";
import { largestFirst, TopCounter } from "./top-counter.ts";
import type { BoundedFigure, Counts, Totals, Traffic } from "./types.ts";
import type { Visitor } from "./visitors.ts";

/** The result of checking a visitor that claims to be a bot. */
export interface VisitorResult {
  token: string;
  category: Category;
  conclusion: Conclusion;
  cause: Cause | null;
  /** The operator's address list was read, and the visitor is not on it. */
  isNotOnList: boolean;
}

const MAX_NAMES = 4000;
// These two limits apply to all bot names together.
const MAX_PATHS = 100_000;
const MAX_HOURS = 50_000;
const HITS_BETWEEN_TRIMS = 25_000;
const MIN_PATHS_KEPT = 10;

/** With these, there was nothing to check: the operator offers no proof, or only a signature that was not sent. */
const NOTHING_TO_CHECK: readonly Cause[] = ["no-proof-offered", "unsigned"];

/** Accumulates an audit's totals. Its memory grows only with the number of hours that the logs span. */
export class Tally {
  readonly others = new OtherTraffic();
  readonly own = new OwnTrafficFilter();
  /** The requests from addresses that look anonymised. */
  anonymised = 0;
  readonly #bots: Traffic = { requests: 0, bytes: 0 };
  readonly #costs = new TopCounter<BotCost>(MAX_NAMES);
  readonly #addresses = new BotAddresses();
  readonly #hours = new Map<number, Counts>();
  readonly #causes = new Map<Cause, number>();
  readonly #failures = new Map<Reason, number>();
  readonly #proxies = new Map<string, number>();
  #currentHour = { hour: NaN, counts: zeroCounts() };
  #signed = 0;
  #verified = 0;

  add(result: VisitorResult, hit: Hit): void {
    const { token, conclusion, cause } = result;
    const cost = this.#costs.get(token) ?? this.#costs.add(token, new BotCost(result.category));
    cost.add(conclusion, cause, hit);
    this.#addresses.add(result, hit);
    hit.visitor.botRequests++;
    this.#bots.requests++;
    this.#bots.bytes += hit.bytes;
    if (cause) increment(this.#causes, cause);
    if (hit.time !== undefined) countConclusion(this.#countsAt(hit.time), conclusion);
    if (this.#bots.requests % HITS_BETWEEN_TRIMS === 0) this.#trimToLimits();
  }

  addSignature(reason: Reason | null): void {
    this.#signed++;
    if (reason) increment(this.#failures, reason);
    else this.#verified++;
  }

  /** Takes what was counted for each visitor. */
  absorb(visitors: readonly Visitor[]): void {
    this.others.absorb(visitors);
    const ownAddresses = new Set<unknown>(this.own.addresses);
    for (const visitor of visitors) {
      const { key, claim, proxy, isAnonymised, isSearchEngine } = visitor;
      const requests = visitor.requests + visitor.botRequests;
      const cost = claim && !proxy && requests > 0 && ownAddresses.has(key) && this.#costs.get(claim.name);
      if (cost) cost.fromOwnAddress = true;
      if (isSearchEngine && key !== undefined) this.#addresses.spare(key);
      if (proxy && requests > 0) increment(this.#proxies, proxy, requests);
      if (isAnonymised) this.anonymised += requests;
    }
  }

  #countsAt(time: number): Counts {
    const hour = Math.floor(time / HOUR);
    if (hour !== this.#currentHour.hour)
      this.#currentHour = { hour, counts: getOrCreate(this.#hours, hour, zeroCounts) };
    return this.#currentHour.counts;
  }

  #trimToLimits(): void {
    const costs = [...this.#costs.values()];
    for (const cost of costs) cost.countPaths();
    if (costs.reduce((sum, { paths }) => sum + paths.size, 0) > MAX_PATHS) {
      const pathsPerBot = Math.max(MIN_PATHS_KEPT, Math.floor(MAX_PATHS / 4 / costs.length));
      for (const { paths } of costs) paths.trimTo(pathsPerBot);
    }
    if (costs.reduce((sum, { rate }) => sum + rate.hoursKept, 0) > MAX_HOURS)
      for (const { rate } of costs) rate.dropDistantHours();
  }

  #identities(): Totals["identities"] {
    const count = (causes: Iterable<Cause>): number =>
      [...causes].reduce((sum, cause) => sum + (this.#causes.get(cause) ?? 0), 0);
    const { requests } = this.#bots;
    return { checkable: requests - count(NOTHING_TO_CHECK), checked: requests - count(this.#causes.keys()) };
  }

  /** To be called once, after the last visitors have been absorbed. */
  finish(withRobots: boolean): Totals {
    const { traffic, sources, userAgents, paths } = this.others;
    const { impostors, notOnList, refused, searchEngines } = this.#addresses;
    const heavyHitters = sources.finish({ own: this.own.addresses, searchEngines });
    const unnamed = this.others.groups();
    const costs = this.#costs.ranked();
    for (const [, cost] of costs) cost.countPaths();
    const isExact: Record<BoundedFigure, boolean> = {
      crawlers: this.#costs.isExact,
      topPaths: costs.every(([, cost]) => cost.paths.isExact),
      peakPerMinute: costs.every(([, cost]) => cost.rate.isExact),
      impostors: impostors.isExact,
      notOnList: notOnList.isExact,
      heavyHitters: sources.addresses.isExact && sources.networks.isExact,
      userAgents: userAgents.isExact && !unnamed.userAgents.some(({ approximate }) => approximate),
      paths: paths.isExact && !unnamed.paths.some(({ approximate }) => approximate),
      disguised: refused.isExact && (refused.size === 0 || sources.addresses.isExact),
    };
    return {
      crawlers: costs
        .map(([token, cost]) => cost.totals(token, withRobots))
        .sort((one, other) => other.requests - one.requests || one.token.localeCompare(other.token, "en")),
      bots: { ...this.#bots },
      others: { ...traffic },
      own: this.own.totals(),
      unnamed,
      heavyHitters,
      timeline: [...this.#hours]
        .sort(([one], [other]) => one - other)
        .map(([hour, counts]) => ({ hour: isoTime(hour * HOUR), ...counts })),
      signatures: {
        requests: this.#signed,
        verified: this.#verified,
        failures: largestFirst(this.#failures),
      },
      identities: this.#identities(),
      unknownCauses: largestFirst(this.#causes),
      proxies: Object.entries(largestFirst(this.#proxies)).map(([name, requests]) => ({ name, requests })),
      ...this.#addresses.totals(sources),
      listSizes: {
        crawlers: this.#costs.keyCount,
        impostors: impostors.keyCount,
        notOnList: notOnList.keyCount,
        addresses: sources.addresses.keyCount,
        networks: sources.networkCount,
        userAgents: userAgents.keyCount,
        paths: paths.keyCount,
      },
      approximate: (Object.keys(isExact) as BoundedFigure[]).filter((figure) => !isExact[figure]),
    };
  }
}
