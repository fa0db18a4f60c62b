import { AddressSet } from "./address-set.ts";
import { AnswerCount, AnswerEntry } from "./answers.ts";
import { emptyBehaviour } from "./fleet.ts";
import type { Hit } from "./hit.ts";
import type { PathEntry } from "./path-groups.ts";
import { RunningPeak } from "./peak-rate.ts";
import { MajorityVote } from "./top-counter.ts";
import type { Fleet, UserAgentGroup } from "./types.ts";
import type { Visitor } from "./visitors.ts";

/** What one visitor that names no bot did. */
export class Activity {
  readonly answers = new AnswerCount();
  readonly path = new MajorityVote();
  readonly group: UserAgentEntry;
  assets = 0;
  rarePages = 0;
  referredPages = 0;

  constructor(group: UserAgentEntry) {
    this.group = group;
  }

  /** `path` must not have counted the hit yet. */
  add(hit: Hit, path: PathEntry | undefined): void {
    this.answers.add(hit);
    this.group.rate.add(hit.time);
    if (path) this.path.add(path.value);
    // A scanner asks for scripts that are not there.
    const isAsset = path !== undefined && path.isAsset && (hit.isServed || hit.status === undefined);
    if (isAsset) this.assets++;
    else {
      if (path && (path.hasQuery || path.requests === 0)) this.rarePages++;
      if (hit.hasReferrer) this.referredPages++;
    }
    // The first asset shows that the page before it was a person's too.
    if (this.assets > 0 && !hit.visitor.proxy)
      this.group.peopleRate.add(hit.time, isAsset && this.assets === 1 && this.answers.requests > 1 ? 2 : 1);
  }
}

/** The requests with one User-Agent that names no bot. But for the rates, it has only those of absorbed visitors. */
export class UserAgentEntry extends AnswerEntry {
  readonly addresses = new AddressSet();
  readonly rate = new RunningPeak();
  readonly peopleRate = new RunningPeak();
  readonly behaviour = emptyBehaviour();
  readonly #path = new MajorityVote();
  #assets = 0;
  #proxied = 0;
  #peopleRequests = 0;

  absorb({ key, proxy }: Visitor, { answers, path, assets, rarePages, referredPages }: Activity): void {
    const { behaviour } = this;
    this.answers.merge(answers);
    this.#path.merge(path);
    this.#assets += assets;
    behaviour.pages += answers.requests - assets;
    behaviour.rarePages += rarePages;
    behaviour.referredPages += referredPages;
    behaviour.posts += answers.posts;
    if (key !== undefined) this.addresses.add(key);
    if (proxy) this.#proxied += answers.requests;
    // One of a proxy's addresses stands for many visitors, and one visitor has many of them.
    if (proxy || key === undefined) return;
    behaviour.visitors++;
    if (assets > 0) {
      behaviour.people++;
      this.#peopleRequests += answers.requests;
    } else if (answers.requests === 1) behaviour.oneRequest++;
  }

  /** `isSplit` says that a visitor may have been absorbed in several parts. */
  totals(value: string, fleet: Fleet | null, isSplit: boolean): UserAgentGroup {
    const addresses = Math.min(this.addresses.count(), this.requests);
    const { people } = this.behaviour;
    return {
      value,
      ...this.answers.totals(),
      addresses,
      peakPerMinute: this.rate.peak,
      approximate: this.maxUncounted > 0 || !this.addresses.isExact || (isSplit && people > 0),
      fleet,
      assets: this.#assets,
      proxied: this.#proxied,
      samplePath: this.#path.value,
      people: {
        addresses: Math.min(people, addresses),
        requests: this.#peopleRequests,
        peakPerMinute: this.peopleRate.peak,
      },
    };
  }
}
