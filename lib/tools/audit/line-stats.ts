import type { LoggedRequest, UnreadValue } from "../logs/request.ts";
import { copyString } from "./top-counter.ts";
import type { Audit } from "./types.ts";

const FORWARDED_FOR = /^x-forwarded-for$/i;
const MAX_SAMPLES = 5;
const SAMPLE_LENGTH = 120;

/** Statistics about the log lines themselves, regardless of who sent the requests. */
export class LineStats {
  lines = 0;
  skipped = 0;
  counted = 0;
  withUserAgent = 0;
  gateRecords = 0;
  hasBytes = false;
  hasForwardedFor = false;
  isInterrupted = false;
  first = Infinity;
  last = -Infinity;
  readonly leftOut: Audit["leftOut"] = { outside: 0, undated: 0 };
  readonly skippedSamples: Audit["skippedSamples"] = [];
  readonly warnings: Audit["warnings"] = [];

  count({ time, bytes, userAgent, headers, record }: LoggedRequest): void {
    this.lines++;
    this.counted++;
    if (userAgent !== undefined) this.withUserAgent++;
    if (bytes !== undefined) this.hasBytes = true;
    if (record?.event === "gate") this.gateRecords++;
    if (headers.length > 0) this.hasForwardedFor ||= headers.some(([name]) => FORWARDED_FOR.test(name));
    if (time === undefined) return;
    if (time < this.first) this.first = time;
    if (time > this.last) this.last = time;
  }

  leaveOut({ time }: LoggedRequest): void {
    this.lines++;
    this.leftOut[time === undefined ? "undated" : "outside"]++;
  }

  countUnread(file: string, line: number, values: readonly UnreadValue[]): void {
    for (const [part, text] of values) {
      const code = `unread-${part}` as const;
      const earlier = this.warnings.find((warning) => warning.code === code)?.unread;
      if (earlier) earlier.count++;
      else this.warnings.push({ code, subject: file, unread: { count: 1, line, text: sampleOf(text) } });
    }
  }

  skip(file: string, line: number, text: string): void {
    this.lines++;
    this.skipped++;
    if (this.skipped <= MAX_SAMPLES) this.skippedSamples.push({ file, line, text: sampleOf(text) });
  }
}

/** A query may hold a secret, and a report gets passed on. */
function sampleOf(line: string): string {
  return copyString(
    line
      .trim()
      .slice(0, SAMPLE_LENGTH)
      .replace(/\?[^\s"]+/g, "?…"),
  );
}
