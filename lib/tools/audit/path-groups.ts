import type { AddressKey } from "./address-key.ts";
import { AddressSet } from "./address-set.ts";
import { AnswerEntry } from "./answers.ts";
import { type Hit, MAX_PATH_LENGTH, pathOf } from "./hit.ts";
import { RunningPeak } from "./peak-rate.ts";
import { copyString, increment, largestFirst, MajorityVote } from "./top-counter.ts";
import type { PathGroup } from "./types.ts";

const ASSET = /\.(?:css|m?js|woff2?|ttf|otf|png|jpe?g|gif|webp|avif|svg)$|^\/_next\/image$/i;
/** Browsers ask the site itself for icons even when its assets are on a CDN, and some far more often than others. */
const ICON = /favicon|apple-touch-icon/i;
/** Links from advertisements and social networks add these to an ordinary page. */
const TRACKING_PARAMETER = /^(?:utm_\w+|\w*clid|[gw]braid|gad_\w+|mc_[ce]id|srsltid|ref)$/;
const PARAMETER_NAME = /^[\w.:%[\]-]{1,64}$/;
const MAX_METHODS = 10;

/**
 * A target without the values in it: `/shop?size=9&colour=red` gives `/shop?colour&size`. As servers do, it takes
 * several slashes for one.
 */
export function pathWithNames(target: string): string {
  const path = pathOf(target).replace(/[;#].*|(?<=\/)\/+/g, "");
  const query = target.indexOf("?");
  if (query < 0) return path;
  const names: string[] = [];
  for (const parameter of target.slice(query + 1).split("&")) {
    // A parameter with nothing after its name may be a token, or one in base64 that ends in padding.
    const name = /^([^=]*)=[^=]/.exec(parameter)?.[1];
    if (name && PARAMETER_NAME.test(name) && !names.includes(name)) names.push(name);
    if (names.length === MAX_PATH_LENGTH) break;
  }
  return `${path}?${names.sort().join("&")}`.slice(0, 2 * MAX_PATH_LENGTH);
}

/** The requests for one path that name no bot. */
export class PathEntry extends AnswerEntry {
  readonly value: string;
  readonly isAsset: boolean;
  /** Its query chooses what is shown, as a search or a filter does. */
  readonly hasQuery: boolean;
  readonly addresses = new AddressSet();
  readonly #rate = new RunningPeak();
  readonly #userAgent = new MajorityVote();
  #gets = 0;
  #otherMethods: Map<string, number> | undefined;

  constructor(value: string) {
    super();
    this.value = copyString(value);
    const [path = "", names] = this.value.split("?");
    this.isAsset = ASSET.test(path) && !ICON.test(path);
    this.hasQuery = !!names && !names.split("&").every((name) => TRACKING_PARAMETER.test(name));
  }

  add(hit: Hit): void {
    const { visitor, method } = hit;
    this.answers.add(hit);
    this.#rate.add(hit.time);
    this.#userAgent.add(visitor.userAgent);
    if (visitor.key !== undefined) this.addresses.add(visitor.key);
    if (method === "GET") this.#gets++;
    else if (method !== undefined) this.#countMethod(method);
  }

  #countMethod(method: string): void {
    const methods = (this.#otherMethods ??= new Map<string, number>());
    const hasRoom = methods.has(method) || methods.size < MAX_METHODS || method === "POST";
    increment(methods, hasRoom && /^[A-Z]{1,12}$/.test(method) ? method : "other");
  }

  totals(loadsAssets: (key: AddressKey) => boolean): PathGroup {
    const methods = new Map(this.#otherMethods);
    if (this.#gets > 0) methods.set("GET", this.#gets);
    return {
      value: this.value,
      ...this.answers.totals(),
      addresses: Math.min(this.addresses.count(), this.requests),
      peakPerMinute: this.#rate.peak,
      approximate: this.maxUncounted > 0 || !this.addresses.isExact,
      methods: largestFirst(methods),
      asset: this.isAsset,
      people: this.addresses.count(loadsAssets),
      userAgent: this.#userAgent.value,
    };
  }
}
