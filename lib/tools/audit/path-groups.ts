import { increment } from "../../base/maps.ts";
import { AddressSet } from "./address-set.ts";
import type { Label } from "./answers.ts";
import type { Hit } from "./hit.ts";
import type { People } from "./sources.ts";
import { largestFirst } from "./top-counter.ts";
import type { PathGroup } from "./types.ts";
import { UnnamedCount } from "./unnamed-count.ts";

const ASSET = /\.(?:css|m?js|woff2?|ttf|otf|png|jpe?g|gif|webp|avif|svg)$|^\/_next\/image$/i;
/** Browsers ask the site itself for icons even when its assets are on a CDN, and some far more often than others. */
const ICON = /favicon|apple-touch-icon/i;
/** Links from advertisements and social networks add these to an ordinary page. */
const TRACKING_PARAMETER = /^(?:utm_\w+|\w*clid|[gw]braid|gad_\w+|mc_[ce]id|srsltid|ref)$/;

export const isTracking = (name: string): boolean => TRACKING_PARAMETER.test(name);

/** The requests for one path that name no bot. They are labelled with their User-Agents. */
export class PathEntry extends UnnamedCount {
  readonly isAsset: boolean;
  /** Its query chooses what is shown, as a search or a filter does. */
  readonly hasQuery: boolean;
  isDropped = false;
  #gets = 0;
  #otherMethods: Map<string, number> | undefined;

  constructor(value: string) {
    super(value);
    const [path = "", names] = value.split("?");
    this.isAsset = ASSET.test(path) && !ICON.test(path);
    this.hasQuery = !!names && !names.split("&").every(isTracking);
  }

  count(hit: Hit, userAgent: Label): void {
    const { visitor, method } = hit;
    this.add(hit);
    this.follow(hit);
    this.vote(userAgent);
    if (visitor.key !== undefined) this.addresses.add(visitor.key);
    if (method === "GET") this.#gets++;
    else if (method !== undefined) increment((this.#otherMethods ??= new Map<string, number>()), method);
  }

  /** A cached target may still point here, and must not keep the addresses in memory. */
  drop(): void {
    this.isDropped = true;
    this.addresses = new AddressSet();
  }

  describe(people: People): PathGroup {
    const methods = new Map(this.#otherMethods);
    if (this.#gets > 0) methods.set("GET", this.#gets);
    return {
      ...this.groupTotals(),
      methods: largestFirst(methods),
      asset: this.isAsset || ICON.test(this.label.text),
      people: this.addresses.countAmong(people.all),
      refusedPeople: Math.min(this.refused, this.addresses.countAmong(people.refused)),
      userAgent: this.commonest.text,
    };
  }
}
