import { setImmediate as nextTurn } from "node:timers/promises";
import { indexByHost, type HostScope } from "../../exclusions/scope.ts";
import { listDelays, listExclusions, type StoredExclusion } from "../../exclusions/storage/database.ts";
import { isWithinDomain } from "../../protocol/http/host.ts";
import { registeredDomain } from "../../protocol/http/registered-domain.ts";
import { FORMAT_1_NOTE, gapSentence } from "../../tools/crawl-report/text.ts";
import type { CrawlReport, DomainDetail, KeyTask, Sums } from "../../tools/crawl-report/types.ts";
import { pluralize } from "../../tools/drawing/format.ts";
import type { Database } from "../database.ts";
import { readGaps } from "../gaps.ts";
import { hasFormat1Requests } from "../history.ts";
import { readOwnerChanges } from "../owner-changes.ts";
import { readPeaks } from "../peaks.ts";
import { hostFromKey } from "../schema.ts";
import { dateOf } from "../totals.ts";
import { readLostPages } from "./lost-pages.ts";
import { readMinutes } from "./read-minutes.ts";
import { readSums, type ReportSums } from "./read-sums.ts";
import { periodOf, type ReportScope } from "./scope.ts";

const MAX_LOST_PAGES = 50;

/** By the domain's name, and by caller. */
interface Rates {
  domains: Map<string, number>;
  callers: Map<string, number>;
  detail?: DomainDetail;
}

export async function readReport(
  database: Database,
  scope: ReportScope,
  { bot, notes, keys }: { bot: string; notes: string[]; keys: KeyTask[] },
): Promise<CrawlReport> {
  const [from, to] = [dateOf(scope.first), dateOf(scope.last)];
  // The peaks wait a turn, so that they are read while a second thread is busy with the totals.
  const [sums, peaks] = await Promise.all([
    readSums(database, scope),
    scope.domain ? undefined : nextTurn().then(() => readRates(database, scope)),
  ]);
  const gaps = await readGaps(database, periodOf(scope));
  const exclusions = await listExclusions(database);
  const rates = peaks ?? (await readDetail(database, scope, sums, exclusions));

  const excluded = indexByHost(exclusions.filter((exclusion) => exclusion.scope === "domain"));
  const sites = sums.troubles.filter(({ domain }) => excluded(domain).length === 0);
  const ownerChanges = (await readOwnerChanges(database)).filter(
    (change) =>
      change.time >= from &&
      change.time.slice(0, 10) <= to &&
      (scope.domain
        ? touches(change, scope.domain)
        : !scope.caller || sums.domains.has(registeredDomain(change.host))),
  );
  if (await hasFormat1Requests(database, periodOf(scope))) notes = [...notes, FORMAT_1_NOTE];
  if (sums.unattributed > 0) {
    const beyond = pluralize(sums.unattributed, "refusal");
    notes = [
      ...notes,
      `Beyond the daily limit, ${beyond} went into the totals without a domain or a caller.`,
    ];
  }
  return {
    bot,
    domain: scope.domain ?? null,
    callerId: scope.caller ?? null,
    from,
    to,
    notes: [...notes, ...gaps.map(gapSentence)],
    gaps,
    attention: {
      sites: sites.sort((one, other) => other.count - one.count || (one.domain < other.domain ? -1 : 1)),
      ownerChanges,
      keys,
    },
    totals: sums.totals,
    days: sums.days,
    domains: busiestFirst(sums.domains).map(([domain, { requests, bytes, statuses, failures, refusals }]) => {
      const peakPerMinute = rates.domains.get(domain) ?? 0;
      return { domain, requests, bytes, statuses, failures, refusals, peakPerMinute };
    }),
    callers: busiestFirst(sums.callers).map(([caller, figures]) => ({
      callerId: caller || null,
      ...figures,
      peakPerMinute: caller ? (rates.callers.get(caller) ?? 0) : null,
    })),
    ...(rates.detail && { detail: rates.detail }),
  };
}

function busiestFirst(entries: Map<string, Sums>): [string, Sums][] {
  return [...entries].sort(
    (one, other) => other[1].requests - one[1].requests || (one[0] < other[0] ? -1 : 1),
  );
}

function touches({ host, scope }: HostScope, domain: string): boolean {
  return isWithinDomain(host, domain) || (scope === "domain" && isWithinDomain(domain, host));
}

async function readRates(database: Database, scope: ReportScope): Promise<Rates> {
  const { domains, callers } = await readPeaks(database, scope, scope.caller);
  const byName = new Map<string, number>();
  for (const [key, peak] of domains) {
    // A row that was added with SQL names no domain, and has its peak under its host.
    const domain = registeredDomain(hostFromKey(key));
    byName.set(domain, Math.max(byName.get(domain) ?? 0, peak));
  }
  return { domains: byName, callers };
}

async function readDetail(
  database: Database,
  scope: ReportScope,
  { hosts }: ReportSums,
  exclusions: StoredExclusion[],
): Promise<Rates> {
  const domain = scope.domain!;
  const { peak, peakByCaller, ...minutes } = await readMinutes(database, scope, [...hosts.keys()]);
  const latest = new Map<string, DomainDetail["lostPages"][number]>();
  for await (const pages of readLostPages(database, scope)) {
    for (const page of pages) {
      const key = `${page.url} ${page.callerId}`;
      if (page.fetchedAt === null) latest.set(key, page);
    }
  }
  const rules = [
    ...exclusions
      .filter((exclusion) => touches(exclusion, domain))
      .map(({ rule, source }) => `${rule} is excluded by ${source === "owner" ? "its owner" : "you"}`),
    ...(await listDelays(database))
      .filter((delay) => touches(delay, domain))
      .map(({ host, seconds }) => `${host} gets ${seconds} s between requests`),
  ];
  const detail = {
    ...minutes,
    hosts: busiestFirst(hosts).map(([key, { requests, bytes }]) => ({
      host: hostFromKey(key),
      requests,
      bytes,
    })),
    lostPages: [...latest.values()]
      .sort((one, other) => (one.time < other.time ? 1 : -1))
      .slice(0, MAX_LOST_PAGES),
    lostPageCount: latest.size,
    rules,
  };
  return { domains: new Map([[domain, peak]]), callers: peakByCaller, detail };
}
