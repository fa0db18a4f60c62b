import assert from "node:assert";
import { AUDIT, MILLION, run } from "./log-runs.mjs";
import { logChunks } from "./log-traffic.mjs";
import { megabytes } from "./support.mjs";

// Sampled: the kernel's own figure for a child starts from its parent's.
const PEAK = `data:text/javascript,let peak = 0;
  const sample = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  setInterval(sample, 20).unref();
  process.on("exit", () => console.error(String(sample())))`;

/** Through a pipe, since ten million lines would take 2 GB of disk. */
async function peakMemory(lines, differing) {
  const args = ["--max-old-space-size=256", "--import", PEAK, ...AUDIT];
  const { result, stderr } = await run(process.execPath, args, logChunks(lines, { differing }));
  assert(result.lines === lines && !result.skipped);
  return megabytes(parseInt(stderr.trim().split("\n").at(-1)));
}

console.log("\nPeak memory within a 256 MB heap, at one and ten million lines");
for (const differing of [undefined, "path", "User-Agent", "address"]) {
  const peaks = [await peakMemory(MILLION, differing), await peakMemory(10 * MILLION, differing)];
  const title = differing ? `every ${differing} differs` : "the same mix";
  console.log(`  ${title.padEnd(28)}${peaks.map((peak) => peak.padStart(10)).join("")}`);
}
