// Turns a log's bytes into text: first its compression, then its encoding.
import { spawn } from "node:child_process";
import { pipeline } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { createGunzip } from "node:zlib";
import { BotsealError, hasCode } from "../../../base/errors.ts";
import { IncompleteLogError } from "../../../tools/audit/reading.ts";

type Bytes = AsyncGenerator<Buffer>;

/** How each kind of file starts, with its bytes read as Latin-1. */
/* eslint-disable no-control-regex */
const GZIP = /^\x1f\x8b/;
const COMPRESSIONS = [
  // pzstd writes a skippable frame first.
  { name: "Zstandard", program: "zstd", start: /^(\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/ },
  { name: "xz", program: "xz", start: /^\xfd7zXZ\0/ },
  { name: "bzip2", program: "bzip2", start: /^BZh[1-9](1AY&|\x17rE8)/ },
  { name: "LZ4", program: "lz4", start: /^(\x04\x22\x4d|\x02\x21\x4c)\x18/ },
];
const UNPACK = "Unpack it, and give the logs that it holds.";
const NOT_LOGS = [
  { start: /^PK\x03\x04/, is: "a zip archive or a workbook", hint: `${UNPACK} Save a workbook as CSV.` },
  { start: /^7z\xbc\xaf/, is: "a 7z archive", hint: UNPACK },
  { start: /^Rar!\x1a/, is: "a RAR archive", hint: UNPACK },
  { start: /^.{257}ustar(\0| {2}\0)/s, is: "a tar archive", hint: UNPACK },
  { start: /^PAR1\x15/, is: "a Parquet file", hint: "Export it as CSV or JSON." },
  { start: /^(\xff\xfe\0\0|\0\0\xfe\xff)/, is: "in UTF-32", hint: "Save it as UTF-8." },
];
// The byte order mark, or else three characters of ASCII.
const UTF_16 = [
  { encoding: "utf-16le", start: /^(\xff\xfe|([\t-~]\0){3})/ },
  { encoding: "utf-16be", start: /^(\xfe\xff|(\0[\t-~]){3})/ },
];
// A log that was truncated while open starts with zeros, and a coloured one has escapes.
const CONTROL_BYTES = /[\x01-\x08\x0e-\x1a\x1c-\x1f]/g;
/* eslint-enable no-control-regex */

const MIN_HEAD_BYTES = 8;
const MAX_HEAD_BYTES = 1024;
// Large strings are slow to allocate and collect.
const DECODE_CHUNK_BYTES = 100_000;

/** `subject` names the log in errors. */
export async function* decodeLog(source: Bytes, subject: string): AsyncGenerator<string> {
  let { head, bytes } = await peek(source);
  try {
    // A log that was rotated twice may be compressed twice.
    for (let layer = 0; layer < 2; layer++) {
      const compression = COMPRESSIONS.find(({ start }) => start.test(head));
      if (compression) ({ head, bytes } = await peek(decompressWith(compression, bytes, subject)));
      else if (GZIP.test(head)) ({ head, bytes } = await peek(gunzip(bytes)));
    }
    const decode = decoderFor(head, subject);
    for await (const chunk of bytes) {
      for (let start = 0; start < chunk.length; start += DECODE_CHUNK_BYTES)
        yield decode(chunk.subarray(start, start + DECODE_CHUNK_BYTES));
    }
  } finally {
    await bytes.return(undefined);
  }
}

function decoderFor(head: string, subject: string): (chunk: Buffer) => string {
  const other = NOT_LOGS.find(({ start }) => start.test(head));
  if (other) throw new BotsealError("file-unreadable", `${subject} is ${other.is}.`, { hint: other.hint });
  const utf16 = UTF_16.find(({ start }) => start.test(head));
  if (utf16) {
    const decoder = new TextDecoder(utf16.encoding);
    return (chunk) => decoder.decode(chunk, { stream: true });
  }
  // One byte in ten of compressed data is a control character.
  if ((head.match(CONTROL_BYTES)?.length ?? 0) > head.length / 20) {
    throw new BotsealError("file-unreadable", `${subject} is not text.`, {
      hint: "If it is compressed, as with Brotli, decompress it first. gzip, Zstandard, xz, bzip2 and LZ4 can be read.",
    });
  }
  const decoder = new StringDecoder();
  return (chunk) => decoder.write(chunk);
}

/** The first bytes as Latin-1, and all of the bytes again. */
async function peek(source: Bytes): Promise<{ head: string; bytes: Bytes }> {
  const first: Buffer[] = [];
  let head = "";
  while (head.length < MIN_HEAD_BYTES) {
    const { done, value } = await source.next();
    if (done) break;
    first.push(value);
    head += value.toString("latin1", 0, MAX_HEAD_BYTES);
  }
  const bytes = (async function* () {
    try {
      yield Buffer.alloc(0);
      yield* first.splice(0);
      yield* source;
    } finally {
      await source.return(undefined);
    }
  })();
  // Once it has started, closing it closes the source too.
  await bytes.next();
  return { head, bytes };
}

async function* gunzip(bytes: Bytes): Bytes {
  // Errors are thrown by the iteration below, so the callback ignores them.
  const decompressed = pipeline(bytes, createGunzip({ chunkSize: 65536 }), () => {});
  try {
    yield* decompressed;
  } catch (error) {
    // On an error, the stream's iterator drops data that was decompressed but not yet read.
    const rest: Buffer | null = decompressed.read();
    if (rest) yield rest;
    const isDamaged = hasCode(error, "Z_BUF_ERROR") || hasCode(error, "Z_DATA_ERROR");
    throw isDamaged ? new IncompleteLogError("damaged") : error;
  }
}

/** Node 20 has none of these formats, but a machine that rotates its logs with one has the program. */
async function* decompressWith(
  { name, program }: (typeof COMPRESSIONS)[number],
  bytes: Bytes,
  subject: string,
): Bytes {
  const child = spawn(program, ["-d", "-c"], { stdio: ["pipe", "pipe", "ignore"] });
  const exit = new Promise<number | null | Error>((resolve) =>
    child.on("close", resolve).on("error", resolve),
  );
  // If reading or writing fails, the program's input breaks off, and its status says so.
  pipeline(bytes, child.stdin, () => {});
  try {
    yield* child.stdout;
    const status = await exit;
    if (status instanceof Error) {
      throw new BotsealError(
        "file-unreadable",
        `${subject} is compressed with ${name}, and the program ${program} cannot be run.`,
        {
          hint: `Install ${program}, or decompress the log first.`,
        },
      );
    }
    if (status !== 0) throw new IncompleteLogError("damaged");
  } finally {
    child.kill();
  }
}
