import { execFileSync } from "node:child_process";
import { Readable } from "node:stream";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { auditLogs } from "../../../lib/adapters/node/verify/audit-logs.ts";
import { auditCaveats } from "../../../lib/tools/audit/text.ts";
import { COMBINED, FILE_LAYOUTS } from "../../support/log-layouts.ts";

const LOG = Array.from(
  { length: 3000 },
  (_, number) => `${COMBINED.replace("=9", `=${number ** 3}`)}\n`,
).join("");

/** Audits a log that arrives in chunks of `size` bytes, beside a plain one. */
function audit(bytes, size = 65536) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
  return auditLogs([Readable.from([COMBINED]), { name: "old", stream: Readable.from(chunks) }], {
    offline: true,
  });
}

const WHOLE = { lines: 3001, skipped: 0, warnings: [] };

it("stops at a compressed log that cat has joined to a plain one", async () => {
  await expect(audit(Buffer.concat([Buffer.from(LOG), gzipSync(LOG)]))).rejects.toThrow(
    /old:3001[^]*zcat -f/,
  );
});

describe.each(["zstd", "xz", "bzip2", "lz4"])(
  "a log compressed with %s",
  { tags: ["compressors"] },
  (program) => {
    const compress = (input) => execFileSync(program, ["-c"], { input });

    it("is read, also when gzip has compressed it again", async () => {
      expect(await audit(compress(LOG), 7)).toMatchObject(WHOLE);
      expect(await audit(gzipSync(compress(LOG)))).toMatchObject(WHOLE);
    });

    it("is called damaged if it is cut short", async () => {
      expect((await audit(compress(LOG).subarray(0, -20))).warnings).toEqual([
        { code: "log-damaged", subject: "old" },
      ]);
    });

    it("stops the audit if the program is missing", async () => {
      const bytes = compress(LOG);
      vi.stubEnv("PATH", "/nowhere");
      onTestFinished(() => vi.unstubAllEnvs());
      await expect(audit(bytes)).rejects.toThrow(
        new RegExp(`old is compressed with .* the program ${program} cannot`),
      );
    });
  },
);

const utf16 = (text) => Buffer.from(text, "utf16le");

it.each([
  ["UTF-16", utf16(`\uFEFF${FILE_LAYOUTS.CSV}`)],
  ["big-endian UTF-16", utf16(`\uFEFF${FILE_LAYOUTS.CSV}`).swap16()],
  ["UTF-16 with no byte order mark", utf16(FILE_LAYOUTS.CSV)],
  ["gzipped UTF-16", gzipSync(utf16(`\uFEFF${COMBINED}\r\n`))],
])("reads %s", async (_, bytes) => {
  for (const size of [1, 1000])
    expect(await audit(bytes, size)).toMatchObject({
      lines: 2,
      skipped: 0,
      crawlers: [{ token: "PeerBot", requests: 2 }],
    });
});

it("reads a log that starts with the zeros of a truncation", async () => {
  expect(await audit(Buffer.concat([Buffer.alloc(200_000), Buffer.from(LOG)]))).toMatchObject({
    lines: 3001,
    skipped: 1,
  });
});

it.each([
  ["a zip archive", Buffer.from(`PK\x03\x04${LOG}`)],
  ["a tar archive", gzipSync(`${"access.log".padEnd(257, "\0")}${"ustar\0".padEnd(255, "\0")}${LOG}`)],
  ["in UTF-32", Buffer.from("\xff\xfe\0\0a\0\0\0", "latin1")],
  ["not text", brotliCompressSync(LOG)],
])("stops at a file that is %s", async (kind, bytes) => {
  await expect(audit(bytes)).rejects.toThrow(`The log old is ${kind}`);
});

it("counts the requests whose time, size or status it cannot read, and says so", async () => {
  const row = (time, status, size) => `${time},192.0.2.1,${status},${size},PeerBot/3.0`;
  const rows = [
    row("01/02/2027 12:30", 200, "1.2MB"),
    row("02/03/2027 12:30", "2.00E+02", "large"),
    row("25.12.2026 12:30", "OK", 5),
  ];
  const result = await audit(Buffer.from(["Time,Client IP,Status,Bytes,User Agent", ...rows].join("\n")));
  expect(result).toMatchObject({
    period: { from: "2026-12-25T12:30:00Z" },
    crawlers: [{ requests: 4, bytes: 1_201_239, statuses: { 200: 2, 404: 1 } }],
    warnings: [
      { code: "unread-time", subject: "old", unread: { count: 2, line: 2, text: "01/02/2027 12:30" } },
      { code: "unread-size", unread: { count: 1, line: 3 } },
      { code: "unread-status", unread: { count: 1, line: 4 } },
    ],
  });
  expect(auditCaveats(result).join()).toContain(
    'The time on 2 lines could not be read, such as "01/02/2027 12:30" at old:2.',
  );
});
