// Decides which recorded request each pasted line is for. A request accounts for one line, or a fake could repeat it.
import type { LoggedRequest } from "../tools/logs/request.ts";
import { byLikelihood, type Comparison } from "./log-evidence.ts";

/** `comparison` is with the request that decided the answer, or that came nearest. */
export type LineAnswer =
  | { answer: "agrees"; comparison: Comparison }
  | { answer: "absent"; reason: "other-name" | "absent" }
  | { answer: "absent"; reason: "matched-elsewhere" | "other-status"; comparison: Comparison }
  | {
      answer: "unsure";
      reason: "incomplete" | "other-host" | "too-old" | "before-record" | "in-gap" | "no-zone" | "too-many";
    }
  | { answer: "unsure"; reason: "doubts" | "contested"; comparison: Comparison };

export interface PastedLine {
  line: number;
  logged: LoggedRequest;
}

/** Each line's comparisons, the likeliest first. */
export type Comparisons = Map<PastedLine, Comparison[]>;

interface Pair {
  line: PastedLine;
  comparison: Comparison;
}

export function assignRequests(comparisons: Comparisons): Map<PastedLine, LineAnswer> {
  const agreeing: Comparisons = new Map(
    [...comparisons].map(([line, all]) => [line, all.filter(({ doubts }) => doubts.length === 0)]),
  );
  const pairs = pairUp(agreeing);
  const answers = new Map<PastedLine, LineAnswer>();
  for (const { line, comparison } of pairs.values()) answers.set(line, { answer: "agrees", comparison });

  for (const [line, all] of [...comparisons].filter(([line]) => !answers.has(line))) {
    const lost = agreeing.get(line)!;
    answers.set(line, lost[0] ? contested(lost[0]) : nearestAnswer(all, pairs));
    // A line that won a request by its place in the paste alone is no surer than the one that lost it.
    for (const comparison of lost) {
      const winner = pairs.get(comparison.request.id)!;
      if (byLikelihood(comparison, winner.comparison) <= 0 && !looksSame(line.logged, winner.line.logged))
        answers.set(winner.line, contested(winner.comparison));
    }
  }
  return answers;
}

/** Pairs as many lines as possible with requests, by augmenting paths. The likeliest lines choose first. */
function pairUp(agreeing: Comparisons): Map<number, Pair> {
  const pairs = new Map<number, Pair>();
  function place(line: PastedLine, visited: Set<number>): boolean {
    const options = agreeing.get(line)!;
    const comparison =
      options.find(({ request }) => !pairs.has(request.id)) ??
      options.find(({ request: { id } }) => !visited.has(id) && place(pairs.get(id)!.line, visited.add(id)));
    if (comparison) pairs.set(comparison.request.id, { line, comparison });
    return comparison !== undefined;
  }
  const lines = [...agreeing].filter(([, options]) => options.length > 0);
  for (const [line] of lines.sort(([, one], [, other]) => byLikelihood(one[0]!, other[0]!)))
    place(line, new Set());
  return pairs;
}

function contested(comparison: Comparison): LineAnswer {
  return { answer: "unsure", reason: "contested", comparison };
}

function looksSame(one: LoggedRequest, other: LoggedRequest): boolean {
  return one.address === other.address && one.bytes === other.bytes && one.target === other.target;
}

/** For a line that agrees with no request. */
function nearestAnswer(comparisons: Comparison[], pairs: Map<number, Pair>): LineAnswer {
  const possible = comparisons.filter(({ isRuledOut }) => !isRuledOut);
  const free = possible.find(({ request }) => !pairs.has(request.id));
  if (free) return { answer: "unsure", reason: "doubts", comparison: free };
  if (possible[0]) return { answer: "absent", reason: "matched-elsewhere", comparison: possible[0] };
  if (comparisons[0]) return { answer: "absent", reason: "other-status", comparison: comparisons[0] };
  return { answer: "absent", reason: "absent" };
}
