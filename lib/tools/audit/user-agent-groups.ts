import { AddressSet } from "./address-set.ts";
import { AnswerCount, AnswerEntry } from "./answers.ts";
import { emptyBehaviour } from "./fleet.ts";
import type { Hit } from "./hit.ts";
import type { PathEntry } from "./path-groups.ts";
import { RunningPeak } from "./peak-rate.ts";
import { type Label, MajorityVote } from "./top-counter.ts";
import type { Fleet, UserAgentGroup } from "./types.ts";
import type { Visitor } from "./visitors.ts";

/** What one visitor that names no bot did. */
export class Activity extends AnswerCount {
  readonly path = new MajorityVote();
  readonly group: UserAgentEntry;
  assets = 0;
  rarePages = 0;
  referredPages = 0;
  repeats = 0;
  #lastPath: Label | undefined;

  constructor(group: UserAgentEntry) {
    super();
    this.group = group;
  }

  /** `path` must not have counted the hit yet. */
  count(hit: Hit, path: PathEntry | undefined): void {
    this.add(hit);
    this.group.rate.add(hit.time);
    if (path) {
      this.path.add(path.label);
      if (path.label === this.#lastPath) this.repeats++;
      this.#lastPath = path.label;
    }
    // A scanner asks for scripts that are not there.
    const isAsset = path !== undefined && path.isAsset && (hit.isServed || hit.status === undefined);
    if (isAsset) this.assets++;
    else {
      if (path && (path.hasQuery || path.requests === 0)) this.rarePages++;
      if (hit.hasReferrer) this.referredPages++;
    }
    // The first asset shows that the page before it was a person's too.
    if (this.assets > 0 && !hit.visitor.proxy)
      this.group.peopleRate.add(hit.time, isAsset && this.assets === 1 && this.requests > 1 ? 2 : 1);
  }
}

/** The requests with one User-Agent that names no bot. But for the rates, it has only those of absorbed visitors. */
export class UserAgentEntry extends AnswerEntry {
  readonly label: Label;
  readonly addresses = new AddressSet();
  readonly rate = new RunningPeak();
  readonly peopleRate = new RunningPeak();
  readonly behaviour = emptyBehaviour();
  readonly #path = new MajorityVote();
  #assets = 0;
  #proxied = 0;
  readonly #people = { requests: 0, bytes: 0, refused: 0 };

  constructor(userAgent: string) {
    super();
    this.label = { text: userAgent };
  }

  absorb({ key, proxy }: Visitor, activity: Activity): void {
    const { requests, posts, path, assets, rarePages, referredPages } = activity;
    const { behaviour } = this;
    this.answers.merge(activity);
    this.#path.merge(path);
    this.#assets += assets;
    behaviour.pages += requests - assets;
    behaviour.rarePages += rarePages;
    behaviour.referredPages += referredPages;
    behaviour.posts += posts;
    if (key !== undefined) this.addresses.add(key);
    if (proxy) this.#proxied += requests;
    // One of a proxy's addresses stands for many visitors, and one visitor has many of them.
    if (proxy || key === undefined) return;
    behaviour.visitors++;
    if (assets > 0) {
      behaviour.people++;
      this.#people.requests += requests;
      this.#people.bytes += activity.bytes;
      this.#people.refused += activity.refused;
    } else if (requests === 1) behaviour.oneRequest++;
  }

  /** `isSplit` says that a visitor may have been absorbed in several parts. */
  totals(fleet: Fleet | null, isSplit: boolean): UserAgentGroup {
    const addresses = Math.min(this.addresses.count(), this.requests);
    const { people } = this.behaviour;
    return {
      value: this.label.text,
      ...this.answers.totals(),
      addresses,
      peakPerMinute: this.rate.peak,
      approximate: this.maxUncounted > 0 || !this.addresses.isExact || (isSplit && people > 0),
      fleet,
      assets: this.#assets,
      proxied: this.#proxied,
      samplePath: this.#path.text,
      people: {
        addresses: Math.min(people, addresses),
        ...this.#people,
        peakPerMinute: this.peopleRate.peak,
      },
    };
  }
}
