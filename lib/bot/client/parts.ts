// Tells a page's parts from pages, and keeps count of the parts that each page allows.
import { LRUCache } from "lru-cache";
import { reportTrouble } from "../../base/trouble.ts";
import { hostOf, parseHttpUrl } from "../../protocol/http/host.ts";
import { registeredDomain } from "../../protocol/http/registered-domain.ts";
import type { FleetStore, PaceState } from "../fleet/store.ts";
import { PAGE_PARTS_SECONDS, PARTS_PER_PAGE } from "./limits.ts";
import type { OutboundRequest } from "./permit.ts";

/** Keeps a busy site's row small. Its newest pages allow more parts than it may get. */
const MAX_ALLOWANCES_PER_SITE = 32;
const MAX_EMBEDDED_SITES = 10_000;
/** How many of the latest pages' sites can pay for a part that does not name its page. */
const MAX_RECENT_SITES = 8;

export function isPart({ url, header }: OutboundRequest): boolean {
  const destination = header?.("sec-fetch-dest");
  if (destination) return destination.toLowerCase() !== "document";
  // Browsers send no Sec-Fetch-Dest over plain http. A followed link has a Referer too, but only a navigation asks for
  // an upgrade.
  return url.protocol === "http:" && Boolean(header?.("referer")) && !header?.("upgrade-insecure-requests");
}

/** A browser also shows a page that it has revalidated. */
export function isServed(status: number): boolean {
  return (status >= 200 && status < 300) || status === 304;
}

export interface PartAllowances {
  /** Lets a page that was served have its parts. */
  grant(page: URL): void;
  /** Uses up one part. Returns until when it may be sent, by `performance.now()`, or undefined if no page allows it. */
  take(part: OutboundRequest): Promise<number | undefined>;
}

/** Allowances are kept by the page's site, since a Referer to another origin names no more than that. */
export function createPartAllowances(store: FleetStore): PartAllowances {
  /** For a site that served a part, the site of its page. A font's Referer is its style sheet, and not the page. */
  const embeddedIn = new LRUCache<string, string>({ max: MAX_EMBEDDED_SITES });
  const recentSites = new LRUCache<string, true>({ max: MAX_RECENT_SITES });
  const siteOf = (url: URL): string => registeredDomain(hostOf(url));
  const keyOf = (site: string): string => `pages ${site}`;

  function possiblePageSites({ url, header }: OutboundRequest): string[] {
    const referrer = parseHttpUrl(header?.("referer") ?? "");
    if (!referrer) return [siteOf(url), ...recentSites.keys()];
    const site = siteOf(referrer);
    return [site, embeddedIn.get(site) ?? site];
  }

  return {
    grant(page) {
      const site = siteOf(page);
      recentSites.set(site, true);
      store.changePaceInBackground([keyOf(site)], (paceOf, now) => {
        const pace = paceOf(keyOf(site));
        const allowance = { parts: PARTS_PER_PAGE, until: now + PAGE_PARTS_SECONDS * 1000 };
        pace.allowances = [allowance, ...usableAllowances(pace, now)].slice(0, MAX_ALLOWANCES_PER_SITE);
      });
    },
    async take(part) {
      const sites = possiblePageSites(part);
      const askedAt = performance.now();
      const taken = await store.changePace(sites.map(keyOf), (paceOf, now) => {
        for (const site of sites) {
          const [newest] = usableAllowances(paceOf(keyOf(site)), now);
          if (!newest) continue;
          newest.parts--;
          return { site, timeLeft: newest.until - now };
        }
        return undefined;
      });
      if (!taken) return undefined;
      if (taken.site !== siteOf(part.url)) embeddedIn.set(siteOf(part.url), taken.site);
      return askedAt + taken.timeLeft;
    },
  };
}

function usableAllowances({ allowances = [] }: PaceState, now: number): NonNullable<PaceState["allowances"]> {
  return allowances.filter(({ parts, until }) => parts > 0 && until > now);
}

/** For a bot without `renders`. The function that it returns reports the first part that a browser asks for. */
export function createBrowserNotice(): (request: OutboundRequest) => void {
  let isReported = false;
  return (request) => {
    if (isReported || !isPart(request)) return;
    // Crawlers that are no browsers send a Referer too.
    const { header } = request;
    if (!header?.("sec-fetch-dest") && !/^(image\/|text\/css)/.test(header?.("accept") ?? "")) return;
    isReported = true;
    reportTrouble({
      code: "renders-not-set",
      message:
        'A browser is crawling as this bot, and each image, style and script waits for its turn as a page does. To load them as a browser would, set "renders": true in the bot file. The bot\'s page will say so.',
    });
  };
}
