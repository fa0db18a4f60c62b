// What needs the operator's attention, as cards, the most pressing first.
import { formatMinute, formatCount, joinWithAnd, pluralize } from "../drawing/format.ts";
import type { Card } from "../drawing/page.ts";
import { isBlocking, isServerError, totalOf } from "./outcomes.ts";
import { commandLine, formatCodes, formatDays, sameScope } from "./text.ts";
import type { CountsByCode, CrawlReport, DomainSums, KeyTask, OwnerChange, SiteTrouble } from "./types.ts";

const MAX_ITEMS = 6;
const MANY_SITES = 3;
const MAX_NAMED_CALLERS = 3;
const MAIN_CODE_SHARE = 0.2;
const WAITING_CODES = ["come-back-later", "gave-up"];
/** The refusals that are a site's wish or the pace. Any other is a fault on our side. */
const RULE_CODES = [
  ...WAITING_CODES,
  "excluded",
  "robots-disallowed",
  "robots-unavailable",
  "address-refused",
];

export function attentionCards(report: CrawlReport): Card[] {
  const { sites, keys } = report.attention;
  const ofKind = (kind: SiteTrouble["kind"]): SiteTrouble[] => sites.filter((site) => site.kind === kind);
  const isNew = ({ lastServed }: SiteTrouble): boolean => lastServed !== null;
  const isOld = (site: SiteTrouble): boolean => !isNew(site);
  const isUrgent = (task: KeyTask): boolean => task.kind === "directory-ending";
  return [
    ...keys.filter(isUrgent).map(keyCard),
    blockingCard(report, ofKind("blocks").filter(isNew), "began to refuse the bot"),
    disallowingCard(report, ofKind("disallows").filter(isNew)),
    failingCard(report, ofKind("fails")),
    ownersCard(report),
    ...keys.filter((task) => !isUrgent(task)).map(keyCard),
    blockingCard(report, ofKind("blocks").filter(isOld), "refused the bot from its first day in this report"),
    waitingCard(report),
    faultCard(report),
  ].filter((card) => card !== undefined);
}

function firstItems<Item>(items: Item[], describe: (item: Item) => string): string[] {
  const rest = items.length - MAX_ITEMS;
  const more = rest > 0 ? [`And ${formatCount(rest)} more, which --json lists.`] : [];
  return [...items.slice(0, MAX_ITEMS).map(describe), ...more];
}

function siteItems(
  report: CrawlReport,
  sites: SiteTrouble[],
  codesOf?: (sums: DomainSums) => CountsByCode,
): string[] {
  return firstItems(sites, ({ domain, since, until, count, of, callerIds }) => {
    const codes = mainCodes(codesOf?.(report.domains.find((sums) => sums.domain === domain)!) ?? {});
    const days = until === report.to ? `since ${since}` : formatDays(since, until);
    const callers =
      callerIds.length > MAX_NAMED_CALLERS ? `${callerIds.length} callers` : joinWithAnd(callerIds);
    return `${domain}: ${formatCount(count)} of ${pluralize(of, "request")} ${days}${codes && ` (${codes})`}${callers && `. Crawled for ${callers}.`}`;
  });
}

/** Leaves out the odd error that any site has. */
function mainCodes(counts: CountsByCode): string {
  const least = totalOf(counts) * MAIN_CODE_SHARE;
  return Object.keys(counts)
    .filter((code) => counts[code]! >= least)
    .join(", ");
}

function only(counts: CountsByCode, isKept: (code: string) => boolean): CountsByCode {
  return Object.fromEntries(Object.entries(counts).filter(([code]) => isKept(code)));
}

function lookStep(report: CrawlReport, { domain, since }: SiteTrouble): Card["steps"][number] {
  return report.domain
    ? {
        caption: "See each request:",
        lines: [commandLine("history", domain, "--subdomains", "--from", since)],
      }
    : { caption: "See what we sent, how fast and for whom:", lines: [commandLine("report", domain)] };
}

function blockingCard(report: CrawlReport, sites: SiteTrouble[], what: string): Card | undefined {
  if (!sites[0]) return undefined;
  const stillRefusing = sites.find(({ servedLast }) => !servedLast);
  const names = new Set(sites.map(({ domain }) => domain));
  const mentions = (status: string): boolean =>
    report.domains.some(({ domain, statuses }) => names.has(domain) && status in statuses);
  return {
    headline: `${pluralize(sites.length, "site")} ${what}`,
    detail: "These requests were turned away:",
    items: siteItems(report, sites, ({ statuses }) => only(statuses, isBlocking)),
    advice: [
      mentions("429") && "After a 429, have the caller ask for less, or lower requestsPerSecond.",
      !stillRefusing && "The latest page was served, so look again later.",
      stillRefusing &&
        (mentions("401") || mentions("403")) &&
        "A 401 or 403 means keep out: ask the owner to let the bot in, or stop crawling the site.",
      sites.length >= MANY_SITES &&
        "If many began on one day, our signatures may be failing: run botseal doctor.",
    ]
      .filter(Boolean)
      .join(" "),
    steps: [
      lookStep(report, stillRefusing ?? sites[0]),
      ...(stillRefusing
        ? [{ caption: "Stop crawling it:", lines: [commandLine("exclude", "add", stillRefusing.domain)] }]
        : []),
    ],
  };
}

function disallowingCard(report: CrawlReport, sites: SiteTrouble[]): Card | undefined {
  if (!sites[0]) return undefined;
  return {
    headline: `${pluralize(sites.length, "site")} began to disallow the bot in robots.txt`,
    detail: "The bot obeyed, and refused these requests:",
    items: siteItems(report, sites),
    advice: "Tell the callers that depend on these sites. Only an owner can let the bot back in.",
    steps: [{ caption: "See which pages:", lines: [commandLine("report", sites[0].domain, "--lost")] }],
  };
}

function failingCard(report: CrawlReport, sites: SiteTrouble[]): Card | undefined {
  if (!sites[0]) return undefined;
  return {
    headline: `${pluralize(sites.length, "site")} ${sites.length === 1 ? "fails" : "fail"}`,
    detail: "These requests got a server error or no answer, or were refused because robots.txt got none:",
    items: siteItems(report, sites, ({ statuses, failures }) => ({
      ...only(statuses, isServerError),
      ...failures,
    })),
    advice:
      "Open the site in a browser. If it is gone, take it off your callers' lists. If it works, it may be shutting the bot out, or the crawl may be too much for it.",
    steps: [lookStep(report, sites[0])],
  };
}

function describeChange({ event, host, scope, seconds, time }: OwnerChange): string {
  const did = {
    excluded: "excluded",
    "exclusion-lifted": "exclusion lifted",
    "delay-set": `${seconds} s between requests`,
    "delay-lifted": "delay lifted",
  }[event];
  return `${host}${scope === "host" ? " (that host alone)" : ""}: ${did}, ${formatMinute(time)}`;
}

function ownersCard({ attention: { ownerChanges } }: CrawlReport): Card | undefined {
  if (ownerChanges.length === 0) return undefined;
  return {
    headline: `Owners made ${pluralize(ownerChanges.length, "change")}`,
    detail: "The bot already obeys what was set on My site:",
    items: firstItems(ownerChanges, describeChange),
    advice: "Tell the callers that depend on these sites. You cannot undo an owner's choice.",
    steps: [{ caption: "See all that stand:", lines: [commandLine("exclude", "list")] }],
  };
}

function waitingCard(report: CrawlReport): Card | undefined {
  const waited = ({ refusals }: Pick<DomainSums, "refusals">): number =>
    totalOf(refusals, (code) => WAITING_CODES.includes(code));
  if (waited(report.totals) === 0) return undefined;
  const domains = report.domains.filter(waited).sort((one, other) => waited(other) - waited(one));
  return {
    headline: `${pluralize(waited(report.totals), "request")} did not get a turn`,
    detail: "The wait was too long (come-back-later), or the client left first (gave-up):",
    items: firstItems(
      domains,
      ({ domain, refusals }) => `${domain}: ${formatCodes(refusals, (code) => WAITING_CODES.includes(code))}`,
    ),
    advice:
      "Have the callers send fewer requests to one site at once, wait longer, and try again after Retry-After.",
    steps: [lostStep(report)],
  };
}

function faultCard(report: CrawlReport): Card | undefined {
  const isFault = (code: string): boolean => !RULE_CODES.includes(code);
  const count = totalOf(report.totals.refusals, isFault);
  if (count === 0) return undefined;
  return {
    headline: `${pluralize(count, "request")} could not be sent`,
    detail: `The cause was on our side: ${formatCodes(report.totals.refusals, isFault)}.`,
    advice: "Look for these codes in the proxy's log or the crawler's, and fetch the pages again.",
    steps: [lostStep(report)],
  };
}

export function lostStep(report: CrawlReport): Card["steps"][number] {
  return {
    caption: "List the pages that were lost:",
    lines: [commandLine("report", report.domain, "--lost", ...sameScope(report))],
  };
}

function keyCard(task: KeyTask): Card {
  const where = (...words: string[]): Card["steps"] => [
    { caption: "Where the key file is:", lines: [commandLine("keys", ...words)] },
  ];
  switch (task.kind) {
    case "directory-ending":
      return {
        headline: `The key directory's signatures ${task.hasEnded ? "ended" : "end"} on ${task.time.slice(0, 10)}`,
        detail: "After their end, verifiers that check them refuse the bot's keys.",
        advice: "Sign directory.json again. Deploy the site, unless it reads that very file.",
        steps: where("publish"),
      };
    case "key-old":
      return {
        headline: `The signing key is ${task.days} days old`,
        detail: `Key ${task.keyId} still works, and is due to be replaced.`,
        advice: "Start a rotation. The command says what comes next.",
        steps: where("rotate"),
      };
    case "key-ready":
      return {
        headline: "A new key is waiting",
        detail: `Key ${task.keyId} was made long enough ago to take over.`,
        advice: "Activate it, once the site publishes it and your vendors have registered it.",
        steps: where("activate", task.keyId),
      };
    case "keys-unreadable":
      return {
        headline: "The keys could not be checked",
        detail: task.message,
        advice: "Mend that file. Until then, this report cannot say whether a key is due.",
        steps: [],
      };
  }
}
