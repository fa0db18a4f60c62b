import { MINUTE } from "../../base/time.ts";
import { AddressSet } from "./address-set.ts";
import { type Label, LabelledCount } from "./answers.ts";
import type { Hit } from "./hit.ts";
import { RunningPeak } from "./peak-rate.ts";
import type { RecentAnswers, UnnamedGroup } from "./types.ts";

/** Answers that follow one another in one log, with the time of the last. */
interface Stretch extends RecentAnswers {
  end: number;
}

const STRETCH = 100;
const MAX_STRETCHES = 10;

/** What is counted both for a User-Agent that names no bot and for a path. */
export class UnnamedCount extends LabelledCount {
  maxUncounted = 0;
  readonly label: Label;
  addresses = new AddressSet();
  readonly #rate = new RunningPeak();
  /** The stretch that is being counted. Its fields are here to spare each request another object. */
  #served = 0;
  #refused = 0;
  #limited = 0;
  #end = 0;
  /** The latest of the stretches before it. Rotated logs are often given newest first. */
  #stretches: Stretch[] | undefined;

  constructor(value: string) {
    super();
    this.label = { text: value };
  }

  /** Must be given the hits in the order of their lines. */
  follow({ time, status, isServed, isRefused }: Hit): void {
    this.#rate.add(time);
    if (time === undefined || !(isServed || isRefused)) return;
    if (this.#served + this.#refused === STRETCH || time < this.#end - 10 * MINUTE) this.#endStretch();
    this.#end = time;
    if (isServed) this.#served++;
    else this.#refused++;
    if (status === 429) this.#limited++;
  }

  #endStretch(): Stretch[] {
    const stretch = { served: this.#served, refused: this.#refused, limited: this.#limited, end: this.#end };
    this.#served = this.#refused = this.#limited = 0;
    const newestFirst = [stretch, ...(this.#stretches ?? [])].sort((one, other) => other.end - one.end);
    let answers = 0;
    this.#stretches = newestFirst.slice(0, MAX_STRETCHES).filter(({ served, refused }) => {
      const isNeeded = answers < STRETCH;
      answers += served + refused;
      return isNeeded;
    });
    return this.#stretches;
  }

  groupTotals(): UnnamedGroup {
    const stretches = this.#endStretch();
    const sum = (part: keyof RecentAnswers): number =>
      stretches.reduce((total, each) => total + each[part], 0);
    return {
      value: this.label.text,
      ...this.totals(),
      recent: { served: sum("served"), refused: sum("refused"), limited: sum("limited") },
      addresses: Math.min(this.addresses.count(), this.requests),
      peakPerMinute: this.#rate.peak,
      approximate: this.maxUncounted > 0 || !this.addresses.isExact,
    };
  }
}
