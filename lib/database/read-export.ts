// Reads and validates a whole export before it is imported, so that a bad file changes nothing.
import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { BotsealError, hasCode } from "../base/errors.ts";
import { lineBatches } from "../tools/logs/lines.ts";
import { fileError } from "../adapters/node/files.ts";
import { EXPORT_FORMAT, exportLineSchema, type ExportLine, type ExportLineOf } from "./export-format.ts";

export interface ParsedExport {
  /** Every line but the record's and the totals. The database sums the requests that it is given. */
  settings: ExportLine[];
  /** Yields the record a page at a time from a temporary file, since it may not fit in memory. */
  requests(): AsyncGenerator<RecordLine[]>;
}

export type RecordLine = ExportLineOf<"request" | "refusals" | "refused-url">;

const isRecordLine = ({ type }: ExportLine): boolean => ["request", "refusals", "refused-url"].includes(type);

/** `name` is the input's name, with which each error message begins. */
export async function withParsedExport<Result>(
  input: AsyncIterable<Uint8Array>,
  name: string,
  work: (content: ParsedExport) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "botseal-import-"));
  const spoolFile = join(folder, "requests.jsonl");
  const settings: ExportLine[] = [];

  async function* requestTexts(): AsyncGenerator<string> {
    for await (const lines of parseLines(decodeUtf8(input, name), name)) {
      settings.push(...lines.filter((line) => !isRecordLine(line) && line.type !== "total"));
      yield lines.map((line) => (isRecordLine(line) ? `${JSON.stringify(line)}\n` : "")).join("");
    }
  }

  async function* requests(): AsyncGenerator<RecordLine[]> {
    for await (const lines of lineBatches(createReadStream(/*turbopackIgnore: true*/ spoolFile, "utf8")))
      yield lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  try {
    await pipeline(requestTexts, createWriteStream(/*turbopackIgnore: true*/ spoolFile)).catch(
      (error: unknown) => {
        throw error instanceof BotsealError ? error : fileError(error, `The temporary file ${spoolFile}`);
      },
    );
    return await work({ settings, requests });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function* decodeUtf8(input: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const chunk of input) yield decoder.decode(chunk, { stream: true });
  } catch (error) {
    if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw fileError(error, name);
    throw unreadableExport(
      `${name} is not UTF-8 text.`,
      'Give what "botseal database export" printed. Unpack it if it is compressed, or save it as UTF-8.',
    );
  }
}

async function* parseLines(chunks: AsyncIterable<string>, name: string): AsyncGenerator<ExportLine[]> {
  let lineNumber = 0;
  let previous: ExportLine | undefined;
  let exportNumber = 0;
  let exportWithRecord: number | undefined;

  function parseAndCheck(text: string): ExportLine {
    const line = parseLine(text, previous && `${name}, line ${lineNumber},`) ?? throwNotAnExport(name);
    const expectsStart = previous === undefined || previous.type === "end";
    if (previous === undefined && line.type !== "start") throwNotAnExport(name);
    if (line.type === "start" && !expectsStart) throwTruncated(name);
    if (line.type !== "start" && expectsStart)
      throw unreadableExport(`${name}, line ${lineNumber}, comes after the export's end.`);
    if (line.type === "start" && line.format > EXPORT_FORMAT)
      throw unreadableExport(`${name} is an export of format ${line.format}.`, "Upgrade Botseal to read it.");
    if (line.type === "start") exportNumber++;
    // Two requests can be identical, so those that both records hold could not be told from new ones.
    if (line.type === "request" && (exportWithRecord ??= exportNumber) !== exportNumber)
      throw unreadableExport(
        `${name} holds two exports with a record.`,
        "Give one export at a time, the newest first.",
      );
    return (previous = line);
  }

  for await (const texts of lineBatches(chunks))
    yield texts.flatMap((text) => (lineNumber++, text.trim() ? [parseAndCheck(text)] : []));
  if (previous === undefined) throw unreadableExport(`${name} is empty.`, "Use an earlier export.");
  if (previous.type !== "end") throwTruncated(name);
}

/** Throws for an invalid line, except the first: that has no `position`, and the result is undefined. */
function parseLine(text: string, position: string | undefined): ExportLine | undefined {
  let problem = "is not JSON. The file may have been cut short there.";
  try {
    const { data, error } = exportLineSchema.safeParse(JSON.parse(text));
    if (data) return data;
    const { path, message } = error.issues[0]!;
    problem = `cannot be read. ${path.length > 0 ? `${path.join(".")}: ` : ""}${message.replace(/\.$/, "")}.`;
  } catch {
    // The parser's own message would quote the line.
  }
  if (position) throw unreadableExport(`${position} ${problem}`);
  return undefined;
}

function throwNotAnExport(name: string): never {
  throw unreadableExport(
    `${name} does not begin as an export does.`,
    'Give what "botseal database export" printed.',
  );
}

function throwTruncated(name: string): never {
  throw unreadableExport(
    `${name} was cut short, so exclusions may be missing from it.`,
    'Use a whole export. To take what this one holds, add the line {"type":"end"} where it stops.',
  );
}

function unreadableExport(message: string, hint?: string): BotsealError {
  return new BotsealError("file-unreadable", `${message} Nothing was changed.`, { hint });
}
