import type { PathEntry } from "./path-groups.ts";
import { copyString } from "./top-counter.ts";

/** What is kept of a request's target. It has none of the query's values, and its strings are safe to keep. */
export interface Target {
  /** The start of the path, as it was logged. */
  readonly path: string;
  /** The path as a server reads it, with the names of the query's parameters: `/shop?colour&size`. */
  readonly withNames: string;
  readonly isRobotsTxt: boolean;
  /** Where `OtherTraffic` last counted it. */
  entry: PathEntry | undefined;
}

const MAX_PATH_LENGTH = 200;
const MAX_NAMES = 50;
/** What has no value after it may be a token and not a name, also if it ends in base64's padding. */
const PARAMETER = /^([\w.:%[\]-]{1,64})=[^=]/;
const [QUESTION_MARK, EQUALS, AMPERSAND] = ["?", "=", "&"].map((mark) => mark.charCodeAt(0));
// Random in each run, so that a client cannot choose targets that collide.
const SEED = (Math.random() * 2 ** 32) | 0;

export function parseTarget(text: string): Target {
  const query = text.indexOf("?");
  const path = copyString(text.slice(0, query >= 0 && query < MAX_PATH_LENGTH ? query : MAX_PATH_LENGTH));
  // Servers take several slashes for one, and what follows a semicolon is often a session's id.
  const plainPath = path.replace(/[;#].*|(?<=\/)\/+/g, "");
  if (query < 0) return { path, withNames: plainPath, isRobotsTxt: path === "/robots.txt", entry: undefined };
  const parameters = text.slice(query + 1).split("&", MAX_NAMES);
  const names = new Set(parameters.flatMap((parameter) => PARAMETER.exec(parameter)?.[1] ?? []));
  const withNames = copyString(`${plainPath}?${[...names].sort().join("&").slice(0, MAX_PATH_LENGTH)}`);
  return { path, withNames, isRobotsTxt: false, entry: undefined };
}

/** A hash of 53 bits, which ignores what `parseTarget` ignores of a query. The chance of a collision in ten million targets is under one in ten thousand. */
export function hashWithoutValues(text: string): number {
  let low = SEED;
  let high = ~SEED;
  let isInQuery = false;
  for (let index = 0; index < text.length; index++) {
    let code = text.charCodeAt(index);
    if (code === QUESTION_MARK) isInQuery = true;
    else if (code === EQUALS && isInQuery) {
      const next = index + 1 < text.length ? text.charCodeAt(index + 1) : AMPERSAND;
      if (next !== EQUALS && next !== AMPERSAND) code = -1;
      while (index + 1 < text.length && text.charCodeAt(index + 1) !== AMPERSAND) index++;
    }
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
