import { MINUTE } from "../../base/time.ts";
import { AddressSet } from "./address-set.ts";
import { type Label, LabelledCount } from "./answers.ts";
import type { Hit } from "./hit.ts";
import { RunningPeak } from "./peak-rate.ts";
import type { UnnamedGroup } from "./types.ts";

const MAX_RUNS = 10;

/** What is counted both for a User-Agent that names no bot and for a path. */
export class UnnamedCount extends LabelledCount {
  maxUncounted = 0;
  readonly label: Label;
  addresses = new AddressSet();
  readonly #rate = new RunningPeak();
  /** The requests that were served since the last refusal in the log that is being read, and their times. */
  #run = 0;
  #runStart = 0;
  #runEnd = 0;
  /** Those of the logs that were read before it and are newer. Rotated logs are often given newest first. */
  #newerRuns: { start: number; served: number }[] | undefined;

  constructor(value: string) {
    super();
    this.label = { text: value };
  }

  /** Must be given the hits in the order of their lines. */
  follow({ time, isServed, isRefused }: Hit): void {
    this.#rate.add(time);
    if (time === undefined || !(isServed || isRefused)) return;
    if (this.#run > 0 && time < this.#runEnd - 10 * MINUTE) {
      this.#newerRuns ??= [];
      if (this.#newerRuns.length < MAX_RUNS)
        this.#newerRuns.push({ start: this.#runStart, served: this.#run });
      this.#run = 0;
    }
    if (this.#run === 0) this.#runStart = time;
    this.#runEnd = time;
    this.#run = isServed ? this.#run + 1 : 0;
  }

  groupTotals(): UnnamedGroup {
    const runs = [{ start: this.#runStart, served: this.#run }, ...(this.#newerRuns ?? [])];
    const since = this.refused > 0 ? runs.filter(({ start }) => start >= this.lastRefused - MINUTE) : [];
    return {
      value: this.label.text,
      ...this.totals(),
      servedSinceRefusal: since.reduce((sum, { served }) => sum + served, 0),
      addresses: Math.min(this.addresses.count(), this.requests),
      peakPerMinute: this.#rate.peak,
      approximate: this.maxUncounted > 0 || !this.addresses.isExact,
    };
  }
}
