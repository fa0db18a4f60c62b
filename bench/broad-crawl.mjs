// botseal proxy against mitmproxy, when every request is for a new HTTPS host. That costs each a certificate and two
// handshakes. Ours also fetches, stores and records the host's robots.txt.
import assert from "node:assert/strict";
import { clientOf, download, origin, ours, PAGE_BYTES, theirs } from "./proxies.mjs";
import { interleaved, printRatios, processorMs } from "./support.mjs";

const HOSTS_IN_ROUND = 200;
const HOSTS_AT_ONCE = 4;

const { port } = new URL(origin);
let hosts = 0;

async function round(proxy) {
  const last = hosts + HOSTS_IN_ROUND;
  async function crawl() {
    while (hosts < last) {
      const client = clientOf(proxy);
      assert.equal(
        await download(client, `https://site${hosts++}.bench.localhost:${port}/page.html`),
        PAGE_BYTES,
      );
      await client.close();
    }
  }
  await Promise.all(Array.from({ length: HOSTS_AT_ONCE }, crawl));
  // Counted from the end of its last round, so that work put off until later counts too, such as closing connections.
  const before = proxy.used;
  proxy.used = processorMs(proxy);
  return (1000 * (proxy.used - before)) / HOSTS_IN_ROUND;
}

async function compare(title) {
  const rounds = await interleaved({
    "mitmproxy, signing": () => round(theirs),
    "botseal proxy, with SQLite": () => round(ours),
  });
  printRatios(title, rounds, "microseconds");
}

// V8 is still compiling during the first comparison, and that time counts.
await compare("The proxy's processor time for a new HTTPS host, in its first 1,200");
await compare("The same, in its next 1,200");
