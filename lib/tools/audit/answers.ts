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
  requests = 0;
  bytes = 0;
  served = 0;
  refused = 0;
  limited = 0;
  notFound = 0;
  posts = 0;
  lastSeen = NEVER;
  lastServed = NEVER;
  firstRefused = NEVER;
  lastRefused = NEVER;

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

/** An entry of a `TopCounter` that counts answers. */
export class AnswerEntry {
  readonly answers = new AnswerCount();
  maxUncounted = 0;

  get requests(): number {
    return this.answers.requests;
  }
}

function earlier(one: number, other: number): number {
  return one === NEVER || other === NEVER ? one || other : Math.min(one, other);
}

function timeText(time: number): string | null {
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
  return largest([...counts], TOP_PATHS, ([, requests]) => requests).map(([path, requests]) => ({
    path,
    requests,
  }));
}
