// Layouts in which one line names the columns of those that follow.
import { createRequestBuilder } from "../fields.ts";
import { fieldRole } from "../field-names.ts";
import type { LineParser, LoggedRequest } from "../request.ts";
import { TimeReader } from "../time.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const MAX_HEADING_LENGTH = 8192;

/** Builds a parser from a W3C `#Fields:` line. CloudFront separates values with tabs, and IIS with spaces. */
export function w3cParser(heading: string): LineParser | undefined {
  if (!heading.startsWith("#Fields:") || heading.length > MAX_HEADING_LENGTH) return undefined;
  const names = heading.split(/\s+/).slice(1);
  const [withTabs, withSpaces] = ["\t", " "].map((separator) => rowParser(names, separator, bareCells));
  return (line) => {
    const logged = line.includes("\t") ? withTabs!(line) : withSpaces!(line);
    // This format's times are in UTC by definition.
    if (logged) logged.timeLacksZone = false;
    return logged;
  };
}

/**
 * Builds a parser from a CSV heading row, if it names an address or a User-Agent, and at least one other
 * known field.
 */
export function csvParser(heading: string): LineParser | undefined {
  if (heading.length > MAX_HEADING_LENGTH) return undefined;
  for (const separator of SEPARATORS.filter((each) => heading.includes(each))) {
    const names = splitCsv(heading, separator).map((name) => name.trim());
    const parts = new Set(names.flatMap((name) => fieldRole(name)?.part ?? []));
    if (parts.size >= 2 && (parts.has("address") || parts.has("userAgent")))
      return rowParser(names, separator, csvCells);
  }
  return undefined;
}

/** How a kind of file writes its cells. */
interface CellSyntax {
  split(line: string, separator: string): string[];
  /** Matches a cell that needs no unescaping. If `captures`, one of its groups has what `split` would give. */
  pattern(separator: string, captures: boolean): string;
}

const bareCells: CellSyntax = {
  split: (line, separator) => line.split(separator),
  pattern: (separator, captures) => (captures ? `([^${separator}]*)` : `[^${separator}]*`),
};

const csvCells: CellSyntax = {
  split: splitCsv,
  pattern: (separator, captures) =>
    captures ? `(?:"([^"]*)"|([^"${separator}]*))` : `(?:"[^"]*(?:""[^"]*)*"|[^"${separator}]*)`,
};

function rowParser(names: string[], separator: string, cells: CellSyntax): LineParser {
  const times = new TimeReader({ learnsDateOrder: true });
  const buildFromCells = createRequestBuilder(names, times);

  // A regular row is read with one pattern, which passes over the columns that are not used.
  const patterns = names.map((name) => cells.pattern(separator, fieldRole(name) !== null));
  const regularRow = new RegExp(`^${patterns.join(`[${separator}]`)}$`);
  const groupNames = names.flatMap((name, index) => Array<string>(countGroups(patterns[index]!)).fill(name));
  const buildFromGroups = createRequestBuilder(["", ...groupNames], times);

  function readIrregularRow(line: string): LoggedRequest | undefined {
    const values = cells.split(line, separator);
    // Trimming a tab-separated line removes its trailing empty values.
    const mayBeTrimmed = line.includes("\t") && values.length > 2;
    if (values.length < names.length && !mayBeTrimmed) return undefined;
    if (values.slice(names.length).some(Boolean)) return undefined;
    return buildFromCells(names.map((_, index) => values[index] ?? ""));
  }

  return (line) => {
    const groups = regularRow.exec(line);
    const logged = groups ? buildFromGroups(groups) : readIrregularRow(line);
    if (!logged) return undefined;
    const isRequest =
      logged.time !== undefined || /[.:]/.test(logged.address ?? "") || logged.userAgent?.includes("/");
    return isRequest ? logged : undefined;
  };
}

function countGroups(pattern: string): number {
  return pattern.match(/\((?!\?)/g)?.length ?? 0;
}

const CSV_CELLS = new Map(
  SEPARATORS.map((separator) => [
    separator,
    new RegExp(`[${separator}](?: *"([^"]*(?:""[^"]*)*)" *(?=[${separator}]|$)|([^${separator}]*))`, "g"),
  ]),
);

function splitCsv(line: string, separator: string): string[] {
  return Array.from(
    `${separator}${line}`.matchAll(CSV_CELLS.get(separator)!),
    ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare!,
  );
}
