import { MAX_LOG_LINE_LENGTH } from "./request.ts";

// An array of objects, or an object that is spread over lines.
const JSON_EXPORT = /^\s*(\[\s*[{\]]|\{[ \t]*[\r\n])/;
const ENOUGH_TO_DETECT_FORMAT = /\S\s*\S/;

/**
 * Gives the whole lines that each chunk completes, and the last line when it is given null. Each item of a JSON array
 * counts as a line. An overlong line is truncated to one character over the limit.
 */
export function createLineSplitter(): (chunk: string | null) => string[] {
  let partial = "";
  let head: string | undefined = "";
  let toLines = (text: string): string => text;
  return (chunk) => {
    if (chunk === null) return [head ?? partial];
    if (head !== undefined) {
      head += chunk;
      if (!ENOUGH_TO_DETECT_FORMAT.test(head) && head.length < MAX_LOG_LINE_LENGTH) return [];
      if (JSON_EXPORT.test(head)) toLines = createJsonSplitter();
      chunk = head;
      head = undefined;
    }
    // A trailing CR may be the first half of a CRLF, so it is held until the next chunk.
    const text = partial.endsWith("\r") ? `\r${toLines(chunk)}` : toLines(chunk);
    const lines = splitLines(text);
    lines[0] = (partial.replace(/\r$/, "") + lines[0]).slice(0, MAX_LOG_LINE_LENGTH + 1);
    partial = lines.pop()!;
    return lines;
  };
}

export async function* lineBatches(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  const split = createLineSplitter();
  for await (const chunk of chunks) yield split(chunk);
  yield split(null);
}

/** A CR at the very end stays in the last line. */
function splitLines(text: string): string[] {
  if (!text.includes("\r")) return text.split("\n");
  // Splitting at a pattern is several times slower, so it is kept for mixed line ends.
  const lines = text.split("\r\n");
  return lines.some(hasLineEnd) ? text.split(/\r\n|\r(?!$)|\n/) : lines;
}

function hasLineEnd(line: string): boolean {
  return line.includes("\n") || line.includes("\r");
}

// What changes the splitter's state, outside a string and inside one. A whole string is passed over at once.
const UP_TO_MARK = /[^"{}]*(?:"[^"\\]*"[^"{}]*){0,100}/y;
const UP_TO_STRING_MARK = /[^"\\]*/y;

/** Rewrites JSON, chunk by chunk, so that each outermost object is one line. */
function createJsonSplitter(): (chunk: string) => string {
  let depth = 0;
  let inString = false;
  let isEscaped = false;

  function nextMark(chunk: string, from: number): number {
    if (isEscaped || depth === 0) return from;
    const pattern = inString ? UP_TO_STRING_MARK : UP_TO_MARK;
    pattern.lastIndex = from;
    return pattern.test(chunk) ? pattern.lastIndex : from;
  }

  return (chunk) => {
    const objects: string[] = [];
    let start = 0;
    for (let index = nextMark(chunk, 0); index < chunk.length; index = nextMark(chunk, index + 1)) {
      const character = chunk[index];
      if (isEscaped) isEscaped = false;
      else if (inString) {
        isEscaped = character === "\\";
        inString = character !== '"';
      } else if (character === '"') inString = depth > 0;
      else if (character === "{") {
        if (depth === 0) start = index;
        depth++;
      } else if (character === "}" && depth > 0) {
        depth--;
        if (depth === 0) objects.push(chunk.slice(start, index + 1));
      }
    }
    objects.push(depth > 0 ? chunk.slice(start) : "");
    return objects.map((object) => object.replace(/[\r\n]/g, "")).join("\n");
  };
}
