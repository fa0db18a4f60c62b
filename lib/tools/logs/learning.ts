import { learnCombined, readCombined } from "./layouts/combined.ts";
import { FIXED_PARSERS } from "./layouts/fixed.ts";
import { readHaproxy } from "./layouts/haproxy.ts";
import { readJson } from "./layouts/json.ts";
import type { LineParser, LoggedRequest } from "./request.ts";

interface Layout {
  read: LineParser;
  /** Gives a parser for lines like this one. It must take no line that an earlier layout takes. */
  learn(sample: string): LineParser | undefined;
}

const LAYOUTS: Layout[] = [
  ...[...FIXED_PARSERS, readHaproxy].map((read) => ({ read, learn: () => read })),
  { read: readCombined, learn: learnCombined },
  // JSON behind a prefix of any kind, which may look like the start of another layout.
  { read: readJson, learn: () => undefined },
];

// Learning costs as much as reading dozens of lines, so a paste and a log of endless layouts do little of it.
const LINES_PER_LESSON = 100;
const MAX_LEARNED = 16;

/**
 * Reads the layouts that need no heading. It tries those that it has learned from this log, the last used first,
 * and then all. What it has learned changes only its speed.
 */
export function createLearningParser(): LineParser {
  const learned: LineParser[] = [];
  let unfamiliarLines = 0;

  function readUnfamiliar(line: string): LoggedRequest | undefined {
    for (const { read, learn } of LAYOUTS) {
      const logged = read(line);
      if (!logged) continue;
      const parser = ++unfamiliarLines % LINES_PER_LESSON === 0 ? learn(line) : undefined;
      if (parser?.(line) && learned.unshift(parser) > MAX_LEARNED) learned.pop();
      return logged;
    }
    return undefined;
  }

  return (line) => {
    if (line[0] === "{") return readJson(line);
    for (let index = 0; index < learned.length; index++) {
      const parser = learned[index]!;
      const logged = parser(line);
      if (!logged) continue;
      for (; index > 0; index--) learned[index] = learned[index - 1]!;
      learned[0] = parser;
      return logged;
    }
    return readUnfamiliar(line);
  };
}
