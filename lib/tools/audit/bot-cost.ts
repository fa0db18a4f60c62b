import { increment } from "../../base/maps.ts";
import type { Category } from "../../verify/crawlers/categories.ts";
import type { Cause, Conclusion } from "../../verify/crawlers/identification.ts";
import { AnswerCount, LatestAnswerList, timeText, TOP_PATHS } from "./answers.ts";
import type { Hit } from "./hit.ts";
import { PeakRate } from "./peak-rate.ts";
import { type CounterEntry, first, largestFirst, TopCounter, userAgentSample } from "./top-counter.ts";
import type { Counts, CrawlerAnswers, CrawlerTotals, PathCount } from "./types.ts";

interface PathEntry extends CounterEntry, Counts {
  path: string;
  requests: number;
}

const CONCLUSIONS = ["genuine", "impostor", "unknown"] as const;

export function zeroCounts(): Counts {
  return { genuine: 0, impostor: 0, unknown: 0 };
}

/** Increments a fixed property, which is much faster than `counts[conclusion]`. */
export function countConclusion(counts: Counts, conclusion: Conclusion): void {
  if (conclusion === "genuine") counts.genuine++;
  else if (conclusion === "impostor") counts.impostor++;
  else counts.unknown++;
}

function busiestFirst(one: PathCount, other: PathCount): number {
  return other.requests - one.requests || (one.path < other.path ? -1 : 1);
}

/** The requests that have one name and one conclusion. */
class ConclusionCost {
  readonly answers = new AnswerCount();
  readonly latest = new LatestAnswerList();
  readonly statuses = new Map<number, number>();
  /** The paths that `BotCost` has not counted yet. */
  newPaths: string[] = [];
  robotsRequests = 0;
  lastCrawled = 0;
  disallowed = 0;
  disallowedServed = 0;

  add(hit: Hit): void {
    this.answers.add(hit);
    this.latest.add(hit);
    if (hit.target) this.newPaths.push(hit.target.path);
    if (hit.status !== undefined) increment(this.statuses, hit.status);
    if (hit.isForRobotsTxt) this.robotsRequests++;
    else this.lastCrawled = Math.max(this.lastCrawled, hit.time ?? 0);
    if (hit.disallowed) this.disallowed++;
    if (hit.disallowed && hit.isServed) this.disallowedServed++;
  }

  totals(topPaths: PathCount[], withRobots: boolean): CrawlerAnswers {
    const { robotsRequests, disallowed, disallowedServed } = this;
    return {
      ...this.answers.totals(),
      latest: this.latest.totals(),
      statuses: Object.fromEntries(this.statuses),
      topPaths,
      robotsRequests,
      lastCrawled: timeText(this.lastCrawled),
      ...(withRobots && { disallowed, disallowedServed }),
    };
  }
}

/**
 * The cost of the requests that claim one bot name. `Tally` limits the memory of `paths` and `rate` across
 * all names.
 */
export class BotCost implements CounterEntry {
  requests = 0;
  maxUncounted = 0;
  fromOwnAddress = false;
  readonly paths = new TopCounter<PathEntry>();
  readonly rate = new PeakRate();
  readonly #category: Category;
  readonly #parts = new Map<Conclusion, ConclusionCost>();
  readonly #causes = new Map<Cause, number>();
  #userAgent = "";
  #signed = 0;

  constructor(category: Category) {
    this.#category = category;
  }

  /** Its path is counted only by `countPaths`. */
  add(conclusion: Conclusion, cause: Cause | null, hit: Hit): void {
    const part = this.#parts.get(conclusion) ?? this.#addPart(conclusion, hit);
    part.add(hit);
    this.requests++;
    if (cause) increment(this.#causes, cause);
    if (hit.signed) this.#signed++;
    if (hit.time !== undefined) this.rate.add(hit.time);
  }

  #addPart(conclusion: Conclusion, { visitor }: Hit): ConclusionCost {
    if (this.requests === 0 || conclusion === "impostor")
      this.#userAgent = userAgentSample(visitor.userAgent);
    const part = new ConclusionCost();
    this.#parts.set(conclusion, part);
    return part;
  }

  /** One bot's paths are counted many at a time, which is much faster than going from one bot's Map to another's. */
  countPaths(): void {
    for (const [conclusion, part] of this.#parts) {
      for (const path of part.newPaths) {
        const entry = this.paths.get(path) ?? this.#addPath(path);
        entry.requests++;
        countConclusion(entry, conclusion);
      }
      part.newPaths = [];
    }
  }

  #addPath(path: string): PathEntry {
    return this.paths.add(path, { path, requests: 0, maxUncounted: 0, genuine: 0, impostor: 0, unknown: 0 });
  }

  #topPathsOf(conclusion: Conclusion): PathCount[] {
    const counts = [...this.paths.values()].map((entry) => ({
      path: entry.path,
      requests: entry[conclusion],
    }));
    return first(counts, TOP_PATHS, busiestFirst).filter(({ requests }) => requests > 0);
  }

  totals(token: string, withRobots: boolean): CrawlerTotals {
    const all = new AnswerCount();
    const counts = zeroCounts();
    const statuses = new Map<number, number>();
    const answers: CrawlerTotals["answers"] = {};
    let disallowed = 0;
    for (const conclusion of CONCLUSIONS) {
      const part = this.#parts.get(conclusion);
      if (!part) continue;
      all.merge(part.answers);
      counts[conclusion] = part.answers.requests;
      for (const [status, requests] of part.statuses) increment(statuses, status, requests);
      answers[conclusion] = part.totals(this.#topPathsOf(conclusion), withRobots);
      disallowed += part.disallowed;
    }
    return {
      token,
      category: this.#category,
      ...all.totals(),
      ...counts,
      signed: this.#signed,
      fromOwnAddress: this.fromOwnAddress,
      userAgent: this.#userAgent,
      impostorBytes: answers.impostor?.bytes ?? 0,
      statuses: Object.fromEntries(statuses),
      topPaths: this.paths.ranked(TOP_PATHS).map(([path, { requests }]) => ({ path, requests })),
      pathCount: this.paths.keyCount,
      peakPerMinute: this.rate.peak,
      ...(withRobots && { disallowed, impostorDisallowed: answers.impostor?.disallowed ?? 0 }),
      unknownCauses: largestFirst(this.#causes),
      answers,
    };
  }
}
