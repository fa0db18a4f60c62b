import fc from "fast-check";
import { expect, it, vi } from "vitest";
import * as combined from "../../../lib/tools/logs/layouts/combined.ts";
import { createLogReader, NOT_A_REQUEST } from "../../../lib/tools/logs/reader.ts";
import { AGENT, COMBINED, LINE_LAYOUTS, REQUEST, WRAPPERS } from "../../support/log-layouts.ts";

vi.mock("../../../lib/tools/logs/layouts/combined.ts", { spy: true });

const ENOUGH_TO_LEARN = 100;
const FROM_TIME = COMBINED.slice(COMBINED.indexOf(" ["));

const WORDS = [
  "-",
  "192.0.2.1",
  "192.0.2.2",
  "192.0.2.1:80",
  "2001:db8::7",
  "[2001:db8::7]:80",
  "::1",
  "shop.test",
];
const ODD_WORDS = [
  "shop.test:443",
  "localhost",
  "localhost:80",
  "unix:",
  "_",
  "ann",
  "a.1",
  "192.0.2.1,",
  "x,192.0.2.2",
  "",
];
const word = fc
  .tuple(fc.constantFrom(...WORDS, ...WORDS, ...ODD_WORDS), fc.nat(7))
  .map(([text, quoting]) => (quoting === 0 ? `"${text}"` : text));
const combinedLine = fc
  .array(word, { minLength: 1, maxLength: 4 })
  .map((words) => words.join(" ") + FROM_TIME);
const textLine = fc.constantFrom(...Object.values(LINE_LAYOUTS).filter((line) => !line.startsWith("{")));
const wrap = fc.constantFrom((line) => line, ...Object.values(WRAPPERS));
const sample = fc.tuple(fc.oneof(combinedLine, textLine), wrap).map(([line, wrapper]) => wrapper(line));

const PIECES = [
  ...WORDS,
  ...ODD_WORDS,
  " ",
  " - ",
  '"',
  '\\"',
  "\\",
  "[",
  "]",
  "|",
  ", ",
  '"200" 1',
  FROM_TIME,
];
const edit = fc.tuple(fc.oneof(fc.nat(40), fc.nat(200)), fc.nat(14), fc.constantFrom(...PIECES));

it("reads each line as a reader that has learned nothing does, whatever layouts came before", () => {
  fc.assert(
    fc.property(
      fc.array(sample, { minLength: 1, maxLength: 5 }),
      fc.array(sample, { minLength: 30, maxLength: 30 }),
      fc.array(edit, { minLength: 40, maxLength: 40 }),
      (lessons, others, edits) => {
        const read = createLogReader();
        for (const line of lessons) for (let count = 0; count < ENOUGH_TO_LEARN; count++) read(line);
        const damaged = edits.flatMap(([at, length, text]) =>
          lessons.map((line) => line.slice(0, at) + text + line.slice(at + length)),
        );
        const lines = [...lessons, ...others, ...damaged];
        expect(lines.map(read)).toEqual(lines.map((line) => createLogReader()(line)));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

function generalReadsOf(read, lines) {
  vi.mocked(combined.readCombined).mockClear();
  expect(lines.map(read)).not.toContain(undefined);
  return vi.mocked(combined.readCombined).mock.calls.length;
}

const repeated = (lines, times) => Array(times).fill(lines).flat();

it("stops using the general reader, in a log that mixes layouts and then changes them", () => {
  const read = createLogReader();
  const before = [COMBINED, `shop.test:443 ${COMBINED} 0.004`, LINE_LAYOUTS.Kinsta];
  const after = [`192.0.2.1 ${COMBINED}`, WRAPPERS.syslog(`"192.0.2.1"${FROM_TIME}`)];
  for (const lines of [before, after]) {
    expect(generalReadsOf(read, repeated(lines, 300))).toBeGreaterThan(0);
    expect(generalReadsOf(read, repeated(lines, 10))).toBe(0);
  }
  expect(generalReadsOf(read, before)).toBe(0);
});

it("learns seldom from a log with more layouts than it keeps", () => {
  const leads = Array.from({ length: 128 }, (_, number) =>
    number.toString(2).replace(/./g, (bit) => (bit === "1" ? "a " : "b.test ")),
  );
  vi.mocked(combined.learnCombined).mockClear();
  generalReadsOf(
    createLogReader(),
    repeated(
      leads.map((lead) => lead + COMBINED),
      20,
    ),
  );
  expect(vi.mocked(combined.learnCombined).mock.calls.length).toBeLessThan(26);
});

it("reads a row of columns the same with one pattern as cell by cell", () => {
  const cell = fc.constantFrom(
    "",
    "-",
    " 7 ",
    "404",
    "/a",
    '"a,b"',
    '"a ""b"""',
    'a"b',
    ' "c" ',
    AGENT,
    REQUEST.address,
  );
  fc.assert(
    fc.property(fc.array(cell, { minLength: 4, maxLength: 4 }), (cells) => {
      const read = createLogReader();
      expect(read("Client IP,Path,Note,Status,User Agent")).toBe(NOT_A_REQUEST);
      const row = [REQUEST.address, ...cells].join(",");
      // An empty cell past the last column makes the row irregular.
      expect(read(row)).toEqual(read(`${row},`));
    }),
    { seed: 1, numRuns: 500 },
  );
});
