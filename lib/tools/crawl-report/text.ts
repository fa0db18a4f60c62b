// The sentences that the report's forms share.
import { formatMinute, formatBytes, formatCount, pluralize } from "../drawing/format.ts";
import { totalOf } from "./outcomes.ts";
import type { CountsByCode, CrawlReport, RecordGap } from "./types.ts";

export const NO_CALLER = "(no caller)";

export const FORMAT_1_NOTE =
  "Botseal 0.2 recorded part of this period. It counted no refusals, and often counted bytes after decompression, so the data may be far too high.";

/** Such as "403 (12), 429 (3)", the commonest first. */
export function formatCodes(counts: CountsByCode, isShown: (code: string) => boolean = () => true): string {
  return Object.entries(counts)
    .filter(([code]) => isShown(code))
    .sort((one, other) => other[1] - one[1])
    .map(([code, count]) => `${code} (${formatCount(count)})`)
    .join(", ");
}

export function formatDays(from: string, to: string): string {
  return from === to ? `on ${from}` : `from ${from} to ${to}`;
}

/** A sentence that a site's owner can be given too. */
export function gapSentence({ from, to }: RecordGap): string {
  const period = from ? `from ${formatMinute(from)} to` : "before";
  const nextMinute = new Date(Date.parse(to) + 59_999).toISOString();
  return `Our database was restored from a backup, so requests sent ${period} ${formatMinute(nextMinute)} UTC may be missing from our record.`;
}

export function reportTitle({ bot, domain, callerId }: CrawlReport): string {
  return `What ${bot} ${domain ? `sent to ${domain}` : "did"}${callerId ? ` for ${callerId}` : ""}`;
}

export function reportSummary({ totals, domains, domain, from, to, gaps }: CrawlReport): string {
  if (from > to) return "No day of that period is on record.";
  const reached = domains.filter(({ requests }) => requests > 0).length;
  const where = domain ? "" : ` to ${pluralize(reached, "domain")}`;
  const refused = totalOf(totals.refusals);
  return (
    `It sent ${gaps.length > 0 ? "at least " : ""}${pluralize(totals.requests, "request")}${where} ${formatDays(from, to)} (UTC), and received ${formatBytes(totals.bytes)}.` +
    (refused > 0 ? ` It refused to send ${formatCount(refused)} more.` : "")
  );
}

/** A command line, in which a name that a crawler chose stays one word. */
export function commandLine(...words: (string | false | null)[]): string {
  const quote = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return ["botseal", ...words.filter((word) => typeof word === "string").map(quote)].join(" ");
}

/** The options that give another command this report's days and caller. */
export function sameScope({ from, to, callerId }: CrawlReport): string[] {
  return ["--from", from, "--to", to, ...(callerId ? ["--caller", callerId] : [])];
}
