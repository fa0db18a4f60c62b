// Tells a fleet, which is one program on many addresses, from a popular browser. Sites differ too much for fixed
// norms, so a User-Agent is compared with the other visitors in the same log.
import { namesBrowser } from "../../verify/crawlers/declared-name.ts";
import type { Fleet, FleetSign } from "./types.ts";

/** What the visitors with one User-Agent did. */
export interface Behaviour {
  /** Their addresses, without those of proxies. */
  visitors: number;
  /** The visitors that loaded assets. */
  people: number;
  /** The other visitors that made a single request. */
  oneRequest: number;
  /** The requests that were not for assets. */
  pages: number;
  /** The pages that have a query, or that nobody had asked for before. */
  rarePages: number;
  referredPages: number;
  posts: number;
}

const MIN_FLEET_ADDRESSES = 50;
/** Fewer visitors than this do not show what is usual on a site. */
const MIN_SAMPLE = 20;

export function emptyBehaviour(): Behaviour {
  return { visitors: 0, people: 0, oneRequest: 0, pages: 0, rarePages: 0, referredPages: 0, posts: 0 };
}

export class FleetDetector {
  readonly #all = emptyBehaviour();
  /** The User-Agents that are many enough to judge by, and mostly load assets. */
  readonly #browsers = emptyBehaviour();

  constructor(behaviours: Iterable<Behaviour>) {
    for (const behaviour of behaviours) {
      addTo(this.#all, behaviour, 1);
      if (behaviour.visitors >= MIN_SAMPLE && loadsAssets(behaviour)) addTo(this.#browsers, behaviour, 1);
    }
  }

  /** Whether the log shows browsers loading assets, and not just a stray request that a CDN passed on. */
  get hasAssets(): boolean {
    return this.#browsers.visitors > 0 || this.#all.people > this.#all.visitors / 10;
  }

  judge(userAgent: string, addresses: number, own: Behaviour): Fleet | null {
    if (addresses - own.people < MIN_FLEET_ADDRESSES || loadsAssets(own)) return null;
    // Other fleets would hide what people do, so browsers are the better measure where there are any.
    const others = this.#browsers.visitors > 0 ? this.#browsers : addTo({ ...this.#all }, own, -1);
    const isBrowser = namesBrowser(userAgent);
    // Through a CDN, a single script comes from many addresses too.
    if (!isBrowser && own.visitors < MIN_FLEET_ADDRESSES) return null;
    const signs = signsOf(own, others, isBrowser);
    if (signs.length === 0) return null;
    const lacksAssets = signs.includes("no-assets");
    const isFarBelow = others.visitors >= MIN_SAMPLE && peopleShare(own) < peopleShare(others) / 5;
    if (own.visitors >= Math.max(MIN_FLEET_ADDRESSES, 0.8 * this.#all.visitors)) signs.push("dominant");
    const hasOtherSign = signs.some((sign) => sign !== "no-assets" && sign !== "dominant");
    const isSure = lacksAssets
      ? isFarBelow || hasOtherSign
      : signs.includes("one-request") && signs.length >= 3;
    // An app's users load no assets, and each may call once.
    return { confidence: isSure && isBrowser ? "high" : "low", signs };
  }
}

function signsOf(own: Behaviour, others: Behaviour, isBrowser: boolean): FleetSign[] {
  const hasVisitors = own.visitors - own.people >= MIN_FLEET_ADDRESSES;
  const standsOut = (shareOf: (behaviour: Behaviour) => number, least: number, sample: number): boolean =>
    shareOf(own) >= least && (sample < MIN_SAMPLE || shareOf(others) < shareOf(own) - 0.2);
  // Behind a proxy, only the pages can show what is usual.
  const pageSample = hasVisitors ? others.visitors : others.pages;
  const signs: Record<Exclude<FleetSign, "dominant">, boolean> = {
    "no-assets":
      isBrowser && hasVisitors && loadsAssets(others) && peopleShare(own) < peopleShare(others) / 2,
    "one-request": hasVisitors && standsOut(oneRequestShare, 0.9, others.visitors),
    "rare-pages": standsOut(({ rarePages, pages }) => rarePages / pages, 0.8, pageSample),
    "no-referrer":
      isBrowser && own.referredPages < 0.05 * own.pages && others.referredPages > 0.4 * others.pages,
    posts: standsOut(({ posts, pages }) => posts / pages, 0.8, pageSample),
  };
  return (Object.keys(signs) as (keyof typeof signs)[]).filter((sign) => signs[sign]);
}

function peopleShare({ people, visitors }: Behaviour): number {
  return people / visitors;
}

function loadsAssets(behaviour: Behaviour): boolean {
  return peopleShare(behaviour) >= 0.5;
}

function oneRequestShare({ oneRequest, visitors, people }: Behaviour): number {
  return oneRequest / Math.max(visitors - people, people);
}

function addTo(sum: Behaviour, part: Behaviour, factor: 1 | -1): Behaviour {
  for (const figure of Object.keys(sum) as (keyof Behaviour)[]) sum[figure] += factor * part[figure];
  return sum;
}
