import fc from "fast-check";
import { expect, it } from "vitest";
import { createLogReader } from "../../../lib/tools/logs/reader.ts";
import { parseLoggedTime, TimeReader } from "../../../lib/tools/logs/time.ts";

function readColumn(name, values) {
  const read = createLogReader();
  read(`Client IP,${name}`);
  return values.map((value) => read(`192.0.2.1,"${value}"`));
}

const CHRISTMAS = Date.parse("2026-12-25T12:30:00Z") / 1000;

it.each([
  ["12/25/2026 12:30", true],
  ["12/25/26 12:30", true],
  ["12/25/2026, 12:30:00 PM", true],
  ["25/12/2026 12:30:00", true],
  ["25-12-2026 12:30", true],
  ["25.12.2026 12:30", true],
  ["25-Dec-26 12:30", true],
  ["25 December 2026 12:30", true],
  ["Dec 25, 2026 @ 12:30:00.204", true],
  ["2026/12/25 12:30", true],
  ["2026年12月25日 12:30:00", true],
  ["Fri, 25 Dec 2026 12:30:00 GMT", false],
  ["12/25/2026 7:30 AM -05:00", false],
  ["2026-12-25 13:30:00+01", false],
  ["2026-12-25 12:30:00,204 +0000 UTC", false],
  ["1798201800000", false],
])("reads the time %s", (text, timeLacksZone) => {
  expect(readColumn("Time", [text])).toMatchObject([{ time: CHRISTMAS, timeLacksZone, unread: undefined }]);
});

it.each([
  "01/02/2027 12:30",
  "25/12/26 12:30",
  "30.02.2027 12:30",
  "13/13/2027 12:30",
  "2026-12-25 25:00",
  "2026-12-25 12:30 CET",
  "2026-12-25",
  "46381.52",
  "1.7982E+12",
  "Foo 25, 2026 12:30",
])("counts the time %s as unread", (text) =>
  expect(readColumn("Time", [text])).toMatchObject([{ time: undefined, unread: [["time", text]] }]),
);

it.each([
  [
    ["01/02/2027", "13/01/2027", "01/02/2027"],
    [undefined, "2027-01-13", "2027-02-01"],
  ],
  [
    ["01/13/2027", "01/02/2027"],
    ["2027-01-13", "2027-01-02"],
  ],
  [
    ["01/13/2027", "13/01/2027", "01/02/2027"],
    ["2027-01-13", "2027-01-13", undefined],
  ],
  [
    ["02/02/2027", "01.02.2027", "01/02/2027"],
    ["2027-02-02", "2027-02-01", undefined],
  ],
])("takes the order of day and month from a file's earlier dates: %j", (dates, days) => {
  const times = readColumn(
    "Time",
    dates.map((date) => `${date} 00:00:00`),
  ).map(({ time }) => time);
  expect(times).toEqual(days.map((day) => day && Date.parse(day) / 1000));
});

it("reads a time the same after any other", () => {
  const time = fc
    .tuple(
      fc.constantFrom("15/Jan/2027:", "16/Jan/2027:", "2027-01-15T", "1/15/2027 "),
      fc.constantFrom(
        "00:00:00",
        "07:30:05",
        "12:00:59",
        "23:59:59",
        "24:00:00",
        "7:30:05",
        "07:30",
        "07:60:00",
      ),
      fc.constantFrom("", ".204", "."),
      fc.constantFrom("", "Z", " +0100", "-03:30", " AM", " PM"),
    )
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(time, { minLength: 100, maxLength: 100 }), (texts) => {
      const reader = new TimeReader();
      expect(texts.map((text) => reader.read(text))).toEqual(texts.map(parseLoggedTime));
    }),
    { seed: 1 },
  );
});

it.each([
  ["1.2MB", 1_200_000],
  ["1,5 kB", 1500],
  ["2 KiB", 2048],
  ["512 B", 512],
  ["1,234 bytes", 1234],
  ["1.234.567", 1_234_567],
  ["1 234", 1234],
  ["1,234.00", 1234],
  ["1234.0", 1234],
  ["1.23E+06", 1_230_000],
  ["1,23E+06", 1_230_000],
  ["1.234 MB", undefined],
  ["1.5", undefined],
  ["-7", undefined],
  ["9E+99", undefined],
  ["large", undefined],
])("reads the size %s as %s", (text, bytes) => {
  const unread = bytes === undefined ? [["size", text]] : undefined;
  expect(readColumn("Bytes", [text])).toMatchObject([{ bytes, unread }]);
});

it.each([
  ["2.00E+02", 200, false],
  ["200.0", 200, false],
  ["404 Not Found", 404, false],
  ["000", undefined, false],
  ["-1", undefined, false],
  ["OK", undefined, true],
  ["2000", undefined, true],
])("reads the status %s as %s", (text, status, isUnread) => {
  const unread = isUnread ? [["status", text]] : undefined;
  expect(readColumn("Status", [text])).toMatchObject([{ status, unread }]);
});
