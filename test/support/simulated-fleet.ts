import { onTestFinished, vi } from "vitest";
import { createAuthorizeRequest } from "../../lib/bot/client/authorize.ts";
import { createPacer } from "../../lib/bot/client/pacer/pacer.ts";
import { parseBotFile } from "../../lib/bot/file/parse.ts";
import { createMemoryStore } from "../../lib/bot/fleet/memory-store.ts";
import { botFile } from "./bots.ts";

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/**
 * Workers that share one store, on a simulated clock, and sites that all serve `robots`. A worker is a function that
 * asks for a URL, and gives the second at which the request left, to a tenth, or its error's code.
 */
export function simulateFleet({
  fields,
  robots = "",
  workers: count = 1,
  maxWaitSeconds,
  wrap = (authorize) => authorize,
} = {}) {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const identity = parseBotFile(botFile(fields));
  const rules = { revision: 1, exclusions() {}, delaysFor: () => [] };
  const store = { ...createMemoryStore(Date.now), rules: async () => rules };
  const sent = [];
  function note(url) {
    sent.push({ url: String(url), time: Math.floor(Date.now() / 100) / 10 });
    return sent.at(-1).time;
  }

  const workers = times(count, () => {
    const authorize = wrap(
      createAuthorizeRequest({
        identity,
        store,
        exclusions: async () => () => undefined,
        sign: async () => ({}),
        transport: async (url) => (note(url), new Response(robots)),
        delegateToProxy: async () => undefined,
        pacer: createPacer({ ...identity, maxWaitSeconds }, store, Date.now, setTimeout),
        timeouts: { maxRequestSeconds: 300, maxIdleSeconds: 30 },
        clock: Date.now,
        setBackgroundTimeout: setTimeout,
      }),
    );
    return (url, { headers = {}, takes, status = 200, answer = {}, signal } = {}) =>
      authorize({ url: new URL(url), method: "GET", header: (name) => headers[name], signal }).then(
        (permit) => {
          const end = () => (permit.onResponse(status, answer), permit.finish());
          if (takes) setTimeout(end, takes * 1000);
          else end();
          return note(url);
        },
        (error) => (error instanceof DOMException ? error.name : (error.code ?? error)),
      );
  });

  /** Moves the clock on by that many seconds, and 10 ms for the gaps of the tests' high rate. */
  async function settle(requests, seconds = 200) {
    await vi.advanceTimersByTimeAsync(seconds * 1000 + 10);
    return Promise.all(requests);
  }
  return { send: workers[0], workers, settle, sent, rules, store };
}
