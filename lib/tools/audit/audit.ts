import { isoTime } from "../../base/time.ts";
import { Auditor, type AuditorOptions } from "./auditor.ts";
import { LineStats } from "./line-stats.ts";
import type { ReadChunk } from "./reading.ts";
import type { Audit, Totals } from "./types.ts";

export interface TallyOptions extends AuditorOptions {
  onProgress: ((lines: number) => void) | undefined;
}

const PROXY_CAUSES = ["private-address", "cdn-address", "forwarded", "no-address"] as const;

/** The second half of an audit: counts what `readLogs` gives, in bounded memory. */
export async function tallyChunks(chunks: AsyncIterable<ReadChunk>, options: TallyOptions): Promise<Audit> {
  const auditor = new Auditor(options, await options.identifier.botIndex());
  let stats: ReadChunk["stats"] = new LineStats();
  for await (const chunk of chunks) {
    await auditor.add(chunk.batch);
    stats = chunk.stats;
    options.onProgress?.(stats.lines);
  }
  await auditor.finish();

  const totals = auditor.tally.finish(options.isDisallowed !== undefined);
  const { lines, skipped, skippedSamples, first, last, hasBytes, leftOut, warnings } = stats;
  const notices = noticesOf(stats, totals, auditor.tally.anonymised);
  return {
    lines,
    skipped,
    skippedSamples,
    notices: stats.isInterrupted ? ["interrupted", ...notices] : notices,
    warnings,
    period: first <= last ? { from: isoTime(first), to: isoTime(last) } : null,
    leftOut,
    hasBytes,
    hasForwardedFor: stats.hasForwardedFor,
    ...totals,
  };
}

function noticesOf(
  { lines, skipped, counted, withUserAgent, gateRecords }: ReadChunk["stats"],
  { bots, others, unknownCauses, proxies }: Totals,
  anonymised: number,
): Audit["notices"] {
  const visits = bots.requests + others.requests;
  const proxied = proxies.reduce((sum, { requests }) => sum + requests, 0);
  const behindProxy = PROXY_CAUSES.reduce((sum, cause) => sum + (unknownCauses[cause] ?? 0), 0);
  const checkable = bots.requests - (unknownCauses["no-proof-offered"] ?? 0);
  const notices: Audit["notices"] = [];
  if (skipped > lines / 2) notices.push("mostly-unreadable");
  if (withUserAgent < counted / 2) notices.push("no-user-agent");
  if (behindProxy > checkable / 2 || proxied > visits / 2) notices.push("proxy-addresses");
  if (anonymised > visits / 2) notices.push("anonymised-addresses");
  if (gateRecords > 0) notices.push(gateRecords < counted ? "gate-and-server" : "gate-records");
  return notices;
}
