import { limitAddresses } from "./address-set.ts";
import { FleetDetector } from "./fleet.ts";
import type { Hit } from "./hit.ts";
import { PathEntry } from "./path-groups.ts";
import { Sources } from "./sources.ts";
import type { Target } from "./targets.ts";
import { TopCounter } from "./top-counter.ts";
import type { Traffic, Unnamed } from "./types.ts";
import { UserAgentEntry } from "./user-agent-groups.ts";
import type { Visitor } from "./visitors.ts";

const MAX_USER_AGENTS = 20_000;
const MAX_PATHS = 50_000;
/** Summed over all User-Agents, and again over all paths. */
const MAX_GROUP_ADDRESSES = 500_000;
const HITS_BETWEEN_TRIMS = 100_000;
const GROUPS_LISTED = 50;

/** Counts the requests that name no bot: by path at once, and by User-Agent and address when their visitors are absorbed. */
export class OtherTraffic {
  readonly traffic: Traffic = { requests: 0, bytes: 0 };
  readonly sources = new Sources();
  readonly userAgents = new TopCounter<UserAgentEntry>();
  readonly paths = new TopCounter<PathEntry>(MAX_PATHS, (_, entry) => entry.drop());
  #batches = 0;

  add(hit: Hit): void {
    const { visitor, target } = hit;
    const path = target && this.#pathEntry(target);
    const group = (visitor.group ??= this.#userAgentEntry(visitor.userAgent));
    visitor.count(hit, group, path);
    path?.count(hit, group.label);
    this.traffic.requests++;
    this.traffic.bytes += hit.bytes;
    if (this.traffic.requests % HITS_BETWEEN_TRIMS === 0)
      limitAddresses(this.paths.values(), MAX_GROUP_ADDRESSES);
  }

  #pathEntry(target: Target): PathEntry {
    if (target.entry && !target.entry.isDropped) return target.entry;
    const { withNames } = target;
    return (target.entry = this.paths.get(withNames) ?? this.paths.add(withNames, new PathEntry(withNames)));
  }

  #userAgentEntry(userAgent: string): UserAgentEntry {
    return this.userAgents.get(userAgent) ?? this.userAgents.add(userAgent, new UserAgentEntry(userAgent));
  }

  /** Takes all the visitors that have had hits since the last call. */
  absorb(visitors: readonly Visitor[]): void {
    this.#batches++;
    for (const visitor of visitors) {
      if (!visitor.group) continue;
      visitor.group.absorb(visitor);
      this.sources.absorb(visitor);
    }
    // Only now does no visitor point to a group.
    if (this.userAgents.size > MAX_USER_AGENTS) this.userAgents.trimTo(MAX_USER_AGENTS / 4);
    limitAddresses(this.userAgents.values(), MAX_GROUP_ADDRESSES);
  }

  groups(): Unnamed {
    const detector = new FleetDetector([...this.userAgents.values()].map(({ behaviour }) => behaviour));
    const userAgents = this.userAgents.ranked(GROUPS_LISTED).map(([value, entry]) => {
      const fleet = detector.judge(value, entry.addresses.count(), entry.behaviour);
      return entry.describe(fleet, this.#batches > 1);
    });
    const people = this.sources.people();
    const paths = this.paths.ranked(GROUPS_LISTED).map(([, entry]) => entry.describe(people));
    const hasAssets =
      detector.hasAssets || userAgents.some(({ fleet }) => fleet?.signs.includes("no-assets"));
    return { userAgents, paths, hasAssets };
  }
}
