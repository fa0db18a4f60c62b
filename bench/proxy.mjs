// botseal proxy against mitmproxy, on one host.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  clientOf,
  CONNECTIONS,
  download,
  DOWNLOAD_BYTES,
  origin,
  ours,
  PAGE_BYTES,
  theirs,
} from "./proxies.mjs";
import { interleaved, median, megabytes, printRatios, processorMs } from "./support.mjs";

const ROUND_MS = 3000;
const WARM_UP_REQUESTS = 15_000;

for (const proxy of [ours, theirs]) proxy.client = clientOf(proxy);

async function round(proxy) {
  const [started, used] = [performance.now(), processorMs(proxy)];
  let count = 0;
  async function connection() {
    while (performance.now() - started < ROUND_MS) {
      assert.equal(await download(proxy.client, `${origin}/page.html`), PAGE_BYTES);
      count++;
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return {
    rate: (count * 1000) / (performance.now() - started),
    perProcessorSecond: (count * 1000) / (processorMs(proxy) - used),
  };
}

// V8 goes on compiling for thousands of requests, which one round to warm up would not cover.
await Promise.all(
  Array.from({ length: CONNECTIONS }, async () => {
    for (let count = 0; count < WARM_UP_REQUESTS; count += CONNECTIONS)
      await download(ours.client, `${origin}/page.html`);
  }),
);

const rounds = await interleaved({
  "mitmproxy, signing": () => round(theirs),
  "botseal proxy, with SQLite": () => round(ours),
});
const figuresOf = (field) =>
  Object.fromEntries(Object.entries(rounds).map(([name, all]) => [name, all.map((one) => one[field])]));
printRatios(`A 27 KB page over HTTPS, on ${CONNECTIONS} connections`, figuresOf("rate"), "requests a second");
printRatios(
  "The same, by the proxy's own processor time",
  figuresOf("perProcessorSecond"),
  "requests a second",
);

const memory = () => 1024 * /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${ours.pid}/status`, "utf8"))[1];
const samples = [memory()];
const sampling = setInterval(() => samples.push(memory()), 50);
assert.equal(await download(ours.client, `${origin}/download`), DOWNLOAD_BYTES);
clearInterval(sampling);
console.log("\nThe proxy's memory in a 1 GB download");
console.log(
  `  ${megabytes(samples[0])} before, ${megabytes(median(samples))} at the median, ${megabytes(Math.max(...samples))} at most`,
);
await Promise.all([ours.client.close(), theirs.client.close()]);
