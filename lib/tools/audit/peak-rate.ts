import { HOUR, MINUTE } from "../../base/time.ts";

const MINUTES = HOUR / MINUTE;

/** The most requests in one minute. It keeps every minute's count, so that logs may come in any order. */
export class PeakRate {
  peak = 0;
  isExact = true;
  /** Most of a bot's minutes have no request, so only the others are kept, each as `count * MINUTES + minute`. */
  readonly #minutesByHour = new Map<number, number[]>();
  #hour = NaN;
  /** The counts of that hour. */
  readonly #minutes = new Array<number>(MINUTES).fill(0);
  #droppedRange = { from: Infinity, to: -Infinity };

  get hoursKept(): number {
    return this.#minutesByHour.size;
  }

  add(time: number): void {
    const hour = Math.floor(time / HOUR);
    if (hour !== this.#hour) this.#selectHour(hour);
    const minute = Math.floor((time - hour * HOUR) / MINUTE);
    const count = this.#minutes[minute]! + 1;
    this.#minutes[minute] = count;
    if (count > this.peak) this.peak = count;
  }

  #selectHour(hour: number): void {
    if (hour >= this.#droppedRange.from && hour <= this.#droppedRange.to) this.isExact = false;
    const minutes = this.#minutes;
    const used: number[] = [];
    for (let minute = 0; minute < MINUTES; minute++) {
      if (minutes[minute] === 0) continue;
      used.push(minutes[minute]! * MINUTES + minute);
      minutes[minute] = 0;
    }
    // A copy has no spare room.
    if (used.length > 0) this.#minutesByHour.set(this.#hour, used.slice());
    this.#hour = hour;
    for (const entry of this.#minutesByHour.get(hour) ?? [])
      minutes[entry % MINUTES] = Math.floor(entry / MINUTES);
  }

  /** Keeps only the current hour and its neighbours. This loses nothing if the log is in time order. */
  dropDistantHours(): void {
    for (const hour of this.#minutesByHour.keys()) {
      if (Math.abs(hour - this.#hour) <= 1) continue;
      this.#minutesByHour.delete(hour);
      this.#droppedRange = {
        from: Math.min(this.#droppedRange.from, hour),
        to: Math.max(this.#droppedRange.to, hour),
      };
    }
  }
}

/**
 * The most requests in one minute of one log. It keeps two minutes' counts, for a server that logs a slow request
 * late, so there is room for one in each group of requests.
 */
export class RunningPeak {
  peak = 0;
  #minute = 0;
  #count = 0;
  #previousCount = 0;

  add(time: number | undefined, requests = 1): void {
    if (time === undefined) return;
    const minute = Math.floor(time / MINUTE);
    if (minute === this.#minute - 1) this.#previousCount += requests;
    else if (minute === this.#minute) this.#count += requests;
    else {
      this.#previousCount = minute === this.#minute + 1 ? this.#count : 0;
      this.#minute = minute;
      this.#count = requests;
    }
    this.peak = Math.max(this.peak, this.#count, this.#previousCount);
  }
}
