// The last lines of `botseal run`. Most crawlers exit with 0 however many pages they lost.
import { toBotsealError } from "../proxy/error-responses.ts";
import type { ProxyOutcome } from "../proxy/server.ts";

const MAX_NAMED_HOSTS = 5;
/** Beyond this many, lost URLs are counted but not remembered. */
const MAX_REMEMBERED_URLS = 100_000;

export interface RunSummary {
  count(outcome: ProxyOutcome): void;
  countGiveUp(url: URL): void;
  lines(): string[];
}

export function createRunSummary(maxWaitSeconds: number | undefined): RunSummary {
  const totals = { requests: 0, answered: 0, refused: 0, givenUp: 0 };
  const failuresByCode = new Map<string, number>();
  const heldBackByHost = new Map<string, number>();
  /** The URLs that the pace held back, and that no later request fetched. */
  const lostUrls = new Set<string>();
  let isLostIncomplete = false;

  function countHeldBack(url: URL, how: "refused" | "givenUp"): void {
    totals[how]++;
    heldBackByHost.set(url.host, (heldBackByHost.get(url.host) ?? 0) + 1);
    if (lostUrls.size < MAX_REMEMBERED_URLS) lostUrls.add(url.href);
    else isLostIncomplete = true;
  }

  function hostList(): string {
    const hosts = [...heldBackByHost].sort(([, one], [, other]) => other - one);
    const named = hosts.slice(0, MAX_NAMED_HOSTS).map(([host, count]) => `${host} (${count})`);
    const others = hosts.length - named.length;
    return named.join(", ") + (others > 0 ? ` and ${counted(others, "other host")}` : "");
  }

  function advice(): string[] {
    const fewer = "fewer requests at once (in Scrapy, CONCURRENT_REQUESTS_PER_DOMAIN)";
    const ifRefused =
      maxWaitSeconds === undefined
        ? `The proxy's queue was full. Have the crawler send ${fewer}.`
        : `To let requests wait longer than ${counted(maxWaitSeconds, "second")}, raise --max-wait-seconds or leave it out.`;
    const ifGivenUp = `The crawler left before its turn came. Give it a longer time limit (in Scrapy, DOWNLOAD_TIMEOUT), or have it send ${fewer}. A browser needs "renders" in the bot file.`;
    return [...(totals.refused > 0 ? [ifRefused] : []), ...(totals.givenUp > 0 ? [ifGivenUp] : [])];
  }

  function lossLine(): string {
    if (isLostIncomplete) return `At least ${counted(lostUrls.size, "URL")} may never have been fetched.`;
    if (lostUrls.size === 0) return "Each of those URLs was fetched at a later try.";
    const [first] = lostUrls;
    // A query can hold secrets.
    const example = first!.split("?", 1)[0];
    return lostUrls.size === 1
      ? `1 URL was never fetched: ${example}`
      : `${lostUrls.size} URLs were never fetched, such as ${example}`;
  }

  return {
    count({ url, status, failure }) {
      totals.requests++;
      if (!url) return;
      const code = failure === undefined ? undefined : toBotsealError(failure).code;
      if (code === "come-back-later") countHeldBack(url, "refused");
      else if (code) failuresByCode.set(code, (failuresByCode.get(code) ?? 0) + 1);
      else if (status !== undefined) {
        totals.answered++;
        lostUrls.delete(url.href);
      }
    },
    countGiveUp: (url) => countHeldBack(url, "givenUp"),
    lines() {
      const { requests, answered, refused, givenUp } = totals;
      const total = `${counted(requests, "request")} came through the proxy, and sites answered ${answered}.`;
      const failures = [...failuresByCode].map(([code, count]) => `${code} (${count})`).join(", ");
      const others = failures ? [`Refused or failed for other reasons: ${failures}.`] : [];
      if (refused + givenUp === 0)
        return [`${total} None was refused or given up because of the pace.`, ...others];
      return [
        total,
        ...others,
        `Because of the pace, the proxy refused ${refused} and the crawler gave up ${givenUp}, for ${hostList()}.`,
        lossLine(),
        ...advice(),
      ];
    },
  };
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
