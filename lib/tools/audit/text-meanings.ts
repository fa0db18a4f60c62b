import type { GateResult } from "./gate-result.ts";
import { parseTarget, type Target } from "./targets.ts";
import { NO_TEXT } from "./text-table.ts";
import type { UserAgent, Visitors } from "./visitors.ts";

/** The counting side of a `TextTable`. What a text means is worked out when it is first asked for. */
export class TextMeanings {
  readonly texts: string[] = [];
  readonly #targets: (Target | undefined)[] = [];
  readonly #userAgents: (UserAgent | undefined)[] = [];
  readonly #gateResults: (GateResult | undefined)[] = [];
  readonly #visitors: Visitors;

  constructor(visitors: Visitors) {
    this.#visitors = visitors;
  }

  add(texts: readonly string[]): void {
    for (const text of texts) {
      this.texts.push(text);
      for (const meanings of [this.#targets, this.#userAgents, this.#gateResults]) meanings.push(undefined);
    }
  }

  target(id: number): Target | undefined {
    return id === NO_TEXT ? undefined : (this.#targets[id] ??= parseTarget(this.texts[id]!));
  }

  userAgent(id: number): UserAgent {
    const known = this.#userAgents[id];
    return known?.visitors ? known : (this.#userAgents[id] = this.#visitors.userAgent(this.texts[id]!));
  }

  gateResult(id: number): GateResult | undefined {
    return id === NO_TEXT ? undefined : (this.#gateResults[id] ??= JSON.parse(this.texts[id]!) as GateResult);
  }
}
