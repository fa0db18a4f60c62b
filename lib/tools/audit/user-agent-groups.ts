import { emptyBehaviour } from "./fleet.ts";
import { RunningPeak } from "./peak-rate.ts";
import type { Fleet, UserAgentGroup } from "./types.ts";
import { UnnamedCount } from "./unnamed-count.ts";
import type { Visitor } from "./visitors.ts";

/** The requests with one User-Agent that names no bot. But for the rates and the recent answers, it has only those of absorbed visitors. */
export class UserAgentEntry extends UnnamedCount {
  readonly peopleRate = new RunningPeak();
  readonly behaviour = emptyBehaviour();
  #assets = 0;
  #proxied = 0;
  readonly #people = { requests: 0, bytes: 0, refused: 0 };

  absorb(visitor: Visitor): void {
    const { key, proxy, requests, posts, assets, rarePages, referredPages } = visitor;
    const { behaviour } = this;
    this.merge(visitor);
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
      this.#people.bytes += visitor.bytes;
      this.#people.refused += visitor.refused;
    } else if (requests === 1) behaviour.oneRequest++;
  }

  /** `isSplit` says that a visitor may have been absorbed in several parts. */
  describe(fleet: Fleet | null, isSplit: boolean): UserAgentGroup {
    const totals = this.groupTotals();
    const { people } = this.behaviour;
    return {
      ...totals,
      approximate: totals.approximate || (isSplit && people > 0),
      fleet,
      assets: this.#assets,
      proxied: this.#proxied,
      samplePath: this.commonest.text,
      people: {
        addresses: Math.min(people, totals.addresses),
        ...this.#people,
        peakPerMinute: this.peopleRate.peak,
      },
    };
  }
}
