import { hashWithoutValues } from "./targets.ts";
import { copyString } from "./top-counter.ts";

export const NO_TEXT = -1;

const MAX_TEXTS = 100_000;
const MAX_CHARACTERS = 8_000_000;
const TARGET_SLOTS = 2 ** 16;

/** Numbers the texts of a log, so that each one that repeats is sent and examined only once. */
export class TextTable {
  readonly texts: string[] = [];
  readonly #ids = new Map<string, number>();
  /** Pairs of a target's hash and its id. Finding one takes a third of the time of a lookup in the Map. */
  readonly #targets = new Float64Array(2 * TARGET_SLOTS).fill(NaN);
  #characters = 0;

  get isFull(): boolean {
    return this.texts.length > MAX_TEXTS || this.#characters > MAX_CHARACTERS;
  }

  id(text: string | undefined): number {
    if (text === undefined) return NO_TEXT;
    return this.#ids.get(text) ?? this.#add(copyString(text));
  }

  /** The id of this target, or of one that differs only in the values of its query. */
  similarTargetId(target: string | undefined): number {
    if (target === undefined) return NO_TEXT;
    const hash = hashWithoutValues(target);
    const at = 2 * (hash & (TARGET_SLOTS - 1));
    if (this.#targets[at] !== hash) {
      this.#targets[at] = hash;
      this.#targets[at + 1] = this.id(target);
    }
    return this.#targets[at + 1]!;
  }

  #add(text: string): number {
    this.#characters += text.length;
    this.#ids.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }
}
