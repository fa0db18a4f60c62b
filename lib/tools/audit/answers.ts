import { increment } from "../../base/maps.ts";
import { isoTime } from "../../base/time.ts";
import type { Hit } from "./hit.ts";
import { largest } from "./top-counter.ts";
import type { Answers, LatestAnswers, PathCount } from "./types.ts";

const NEVER = 0;
const LATEST_ANSWERS = 100;
export const TOP_PATHS = 10;

/** Counts how requests were answered. The order in which they are added does not matter. */
export class AnswerCount {
  declare requests: number;
  declare bytes: number;
  declare served: number;
  declare refused: number;
  declare limited: number;
  declare notFound: number;
  declare posts: number;
  declare lastSeen: number;
  declare lastServed: number;
  declare firstRefused: number;
  declare lastRefused: number;

  // V8 defines fields far more slowly than it assigns them, in a class with this many subclasses.
  constructor() {
    this.requests = 0;
    this.bytes = 0;
    this.served = 0;
    this.refused = 0;
    this.limited = 0;
    this.notFound = 0;
    this.posts = 0;
    this.lastSeen = NEVER;
    this.lastServed = NEVER;
    this.firstRefused = NEVER;
    this.lastRefused = NEVER;
  }

  add({ time = NEVER, method, status, bytes, isServed, isRefused }: Hit): void {
    this.requests++;
    this.bytes += bytes;
    if (method === "POST") this.posts++;
    if (time > this.lastSeen) this.lastSeen = time;
    if (isServed) {
      this.served++;
      if (time > this.lastServed) this.lastServed = time;
    } else if (isRefused) {
      this.refused++;
      if (status === 429) this.limited++;
      this.firstRefused = earlier(this.firstRefused, time);
      if (time > this.lastRefused) this.lastRefused = time;
    } else if (status === 404 || status === 410) this.notFound++;
  }

  merge(other: AnswerCount): void {
    this.requests += other.requests;
    this.bytes += other.bytes;
    this.served += other.served;
    this.refused += other.refused;
    this.limited += other.limited;
    this.notFound += other.notFound;
    this.posts += other.posts;
    this.lastSeen = Math.max(this.lastSeen, other.lastSeen);
    this.lastServed = Math.max(this.lastServed, other.lastServed);
    this.firstRefused = earlier(this.firstRefused, other.firstRefused);
    this.lastRefused = Math.max(this.lastRefused, other.lastRefused);
  }

  totals(): Answers {
    const { requests, bytes, served, refused, limited, notFound, posts } = this;
    return {
      ...{ requests, bytes, served, refused, limited, notFound, posts },
      lastSeen: timeText(this.lastSeen),
      lastServed: timeText(this.lastServed),
      firstRefused: timeText(this.firstRefused),
      lastRefused: timeText(this.lastRefused),
    };
  }
}

/** Text in an object of its own, since objects are compared without being read. */
export interface Label {
  readonly text: string;
}

const NO_LABEL: Label = { text: "" };

/** Also finds the label that more than half of the requests had, if one did, without keeping the others (Boyer–Moore). */
export class LabelledCount extends AnswerCount {
  commonest = NO_LABEL;
  #lead = 0;

  vote(label: Label, votes = 1): void {
    this.#lead += label === this.commonest ? votes : -votes;
    if (this.#lead >= 0 && this.commonest !== NO_LABEL) return;
    this.commonest = label;
    this.#lead = Math.abs(this.#lead);
  }

  override merge(other: LabelledCount): void {
    super.merge(other);
    this.vote(other.commonest, other.#lead);
  }
}

function earlier(one: number, other: number): number {
  return one === NEVER || other === NEVER ? one || other : Math.min(one, other);
}

export function timeText(time: number): string | null {
  return time === NEVER ? null : isoTime(time);
}

interface Answer {
  time: number;
  isRefused: boolean;
  path: string | undefined;
}

/** Keeps the last answers by their times, since rotated logs are often given newest first. */
export class LatestAnswerList {
  #answers: Answer[] = [];
  #tooEarly = -Infinity;

  add({ time = NEVER, isServed, isRefused, target }: Hit): void {
    if (!(isServed || isRefused) || time < this.#tooEarly) return;
    if (this.#answers.push({ time, isRefused, path: target?.path }) === 3 * LATEST_ANSWERS)
      this.#tooEarly = this.#trim()[0]!.time;
  }

  #trim(): Answer[] {
    this.#answers = this.#answers.sort((one, other) => one.time - other.time).slice(-LATEST_ANSWERS);
    return this.#answers;
  }

  totals(): LatestAnswers {
    const answers = this.#trim();
    const refused = answers.filter(({ isRefused }) => isRefused);
    const sinceRefusal = refused[0] ? answers.slice(answers.indexOf(refused[0])) : [];
    const servedAfterRefusal = sinceRefusal.filter(({ isRefused }) => !isRefused);
    return {
      served: answers.length - refused.length,
      refused: refused.length,
      refusedInARow: answers.length - 1 - answers.findLastIndex(({ isRefused }) => !isRefused),
      servedInARow: answers.length - 1 - answers.findLastIndex(({ isRefused }) => isRefused),
      servedAfterRefusal: servedAfterRefusal.length,
      openPaths: commonestPaths(servedAfterRefusal),
      refusedPaths: commonestPaths(refused),
    };
  }
}

function commonestPaths(answers: Answer[]): PathCount[] {
  const counts = new Map<string, number>();
  for (const { path } of answers) if (path !== undefined) increment(counts, path);
  return largest(counts, TOP_PATHS, ([, requests]) => requests).map(([path, requests]) => ({
    path,
    requests,
  }));
}
