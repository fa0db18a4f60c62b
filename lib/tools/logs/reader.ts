import { createDuplicateDetector } from "./duplicates.ts";
import { csvParser, w3cParser } from "./layouts/columns.ts";
import { createLearningParser } from "./learning.ts";
import { type LineParser, type LoggedRequest, MAX_LOG_LINE_LENGTH } from "./request.ts";
import { unwrapLayers } from "./unwrap.ts";

const BLANK = /^(?:[\s,;"]*|--|sep=.)$/;

/** Marks a valid line that is not a new request: a blank line, a comment, a heading, or a duplicate. */
export const NOT_A_REQUEST = "no-request";

/** Must be given the lines of one log in order. Returns undefined for a line that it cannot parse, and never throws. */
export type LogReader = (line: string) => LoggedRequest | typeof NOT_A_REQUEST | undefined;

/** Reads every known layout, or only that of `customParser`. Lines may be wrapped by grep, a container or syslog. */
export function createLogReader(customParser?: LineParser): LogReader {
  const isDuplicate = createDuplicateDetector();
  const readAnyLayout = createLearningParser();
  let readRow: ((layers: string[]) => LoggedRequest | undefined) | undefined;

  function detectColumns(layers: string[]): boolean {
    const parser = w3cParser(layers[0]!) ?? csvParser(layers[0]!);
    const depth = layers.length;
    // A row has the same number of wrappers as its heading.
    if (parser) readRow = (row) => parser(row[row.length - depth] ?? "");
    return parser !== undefined;
  }

  function readLine(line: string): ReturnType<LogReader> {
    if (line.length > MAX_LOG_LINE_LENGTH) return undefined;
    const layers = unwrapLayers(line);
    const text = layers[0]!;
    if (customParser) return BLANK.test(text) ? NOT_A_REQUEST : readAnyLayer(customParser, layers);
    if (text[0] === "#") {
      detectColumns(layers);
      return NOT_A_REQUEST;
    }
    const logged = readRow?.(layers) ?? readAnyLayout(text);
    if (logged?.isSubrequest || (logged?.record && isDuplicate(logged.record))) return NOT_A_REQUEST;
    return logged ?? (BLANK.test(text) || detectColumns(layers) ? NOT_A_REQUEST : undefined);
  }

  // A line that was copied from a mail or a web page may have no-break spaces.
  return (line) =>
    readLine(line) ?? (line.includes("\xa0") ? readLine(line.replaceAll("\xa0", " ")) : undefined);
}

/** Tries every layer, because a line that begins with a time can be mistaken for a wrapped one. */
function readAnyLayer(parser: LineParser, layers: string[]): LoggedRequest | undefined {
  for (const layer of layers) {
    const logged = parser(layer);
    if (logged) return logged;
  }
  return undefined;
}

/** Parses a single line, in any layout that needs no heading. */
export function readLogLine(line: string): LoggedRequest | undefined {
  const logged = createLogReader()(line);
  return logged === NOT_A_REQUEST ? undefined : logged;
}
