// Checks whether unsigned log lines came from the bot, by matching them against its request record.
import type { BotIdentity } from "../bot/file/types.ts";
import { ownerScopeCovers, type HostScope } from "../exclusions/scope.ts";
import { parseRange } from "../protocol/http/address.ts";
import { hostOf, parseHttpUrl } from "../protocol/http/host.ts";
import { MAX_PASTE_BYTES, MAX_PASTE_REQUESTS } from "../tools/capture/paste.ts";
import type { RecordGap } from "../tools/crawl-report/types.ts";
import { lineBatches } from "../tools/logs/lines.ts";
import { createLogReader, NOT_A_REQUEST } from "../tools/logs/reader.ts";
import type { LoggedRequest } from "../tools/logs/request.ts";
import type { Candidate, RequestLookup } from "./activity.ts";
import {
  byLikelihood,
  CLOCK_ERROR_SECONDS,
  compare,
  longestWithoutEnd,
  weighAddress,
} from "./log-evidence.ts";
import { assignRequests, type Comparisons, type LineAnswer, type PastedLine } from "./log-assignment.ts";

export type MatchedLine = PastedLine & LineAnswer;

export interface LogMatch {
  lines: MatchedLine[];
  /** The numbers of the lines that hold no request. */
  skipped: number[];
}

export interface LogMatchContext {
  identity: BotIdentity;
  owned: HostScope;
  /** Older requests have been deleted. In milliseconds. */
  since: number;
  /** The database holds nothing from before this time, as after a restore without the record. */
  began: number;
  gaps: RecordGap[];
  /** Gives undefined for a lookup with too many requests to read. It may give some for a longer path. */
  find(lookups: RequestLookup[]): Promise<(Candidate[] | undefined)[]>;
}

export async function matchLog(
  text: string,
  context: LogMatchContext,
): Promise<LogMatch | "too-large" | "unreadable"> {
  if (new TextEncoder().encode(text).length > MAX_PASTE_BYTES) return "too-large";
  const { lines, skipped } = await readLines(text);
  if (lines.length === 0) return "unreadable";
  if (lines.length > MAX_PASTE_REQUESTS) return "too-large";

  const searchable = lines.filter(({ logged }) => !answerWithoutRecord(logged, context));
  const comparisons = await compareWithRecord(searchable, context);
  const fromRecord = assignRequests(comparisons);
  function answerOf(line: PastedLine): LineAnswer {
    const answer = answerWithoutRecord(line.logged, context) ?? fromRecord.get(line);
    if (!answer) return { answer: "unsure", reason: "too-many" };
    if (answer.answer !== "absent" || answer.reason === "other-name") return answer;
    const reason = whyAbsenceProvesNothing(line.logged, context);
    return reason ? { answer: "unsure", reason } : answer;
  }
  return { lines: lines.map((line) => ({ ...line, ...answerOf(line) })), skipped };
}

async function readLines(text: string): Promise<{ lines: PastedLine[]; skipped: number[] }> {
  async function* singleChunk(): AsyncGenerator<string> {
    yield text.replace(/^\uFEFF/, "");
  }
  const read = createLogReader();
  const lines: PastedLine[] = [];
  const skipped: number[] = [];
  let line = 0;
  for await (const batch of lineBatches(singleChunk())) {
    for (const each of batch) {
      line++;
      const logged = read(each.trim());
      if (!logged) skipped.push(line);
      else if (logged !== NOT_A_REQUEST) lines.push({ line, logged });
    }
  }
  return { lines, skipped };
}

function loggedPath({ target = "" }: LoggedRequest): string | undefined {
  return parseHttpUrl(target.startsWith("/") ? `https://host.invalid${target}` : target)?.pathname;
}

function loggedHost({ host }: LoggedRequest): string | undefined {
  const url = host ? parseHttpUrl(`https://${host}`) : undefined;
  return url && hostOf(url);
}

function answerWithoutRecord(
  logged: LoggedRequest,
  { identity, owned }: LogMatchContext,
): LineAnswer | undefined {
  // Check the User-Agent, because another visitor may request the same page in the same second as the bot.
  const userAgent = logged.userAgent?.toLowerCase();
  const names = [identity.token, ...identity.retiredTokens];
  if (userAgent !== undefined && !names.some((name) => userAgent.includes(name.toLowerCase())))
    return { answer: "absent", reason: "other-name" };
  if (logged.time === undefined || !loggedPath(logged)) return { answer: "unsure", reason: "incomplete" };
  const host = loggedHost(logged);
  return host && !ownerScopeCovers(owned, host) ? { answer: "unsure", reason: "other-host" } : undefined;
}

function whyAbsenceProvesNothing(
  { time, timeLacksZone }: LoggedRequest,
  { identity, since, began, gaps }: LogMatchContext,
): "too-old" | "before-record" | "in-gap" | "no-zone" | undefined {
  // The line's request may have begun some minutes earlier.
  if ((time! - longestWithoutEnd(identity.signature.lifetimeSeconds)) * 1000 < since) return "too-old";
  if (time! < Math.floor(began / 1000)) return "before-record";
  const isNear = ({ from, to }: RecordGap): boolean =>
    (from === null || (time! + CLOCK_ERROR_SECONDS) * 1000 >= Date.parse(from)) &&
    (time! - CLOCK_ERROR_SECONDS) * 1000 <= Date.parse(to);
  if (gaps.some(isNear)) return "in-gap";
  return timeLacksZone ? "no-zone" : undefined;
}

async function compareWithRecord(
  lines: PastedLine[],
  { identity, find }: LogMatchContext,
): Promise<Comparisons> {
  const ranges = identity.network.ipRanges.map((text) => parseRange(text)!);
  const { lifetimeSeconds } = identity.signature;
  const comparisons: Comparisons = new Map();
  const groups = groupIntoLookups(lines);
  const found = await find(groups.map(({ lookup }) => lookup));
  for (const [index, { lookup, members }] of groups.entries()) {
    const candidates = found[index]
      ?.map((request) => ({ request, url: new URL(request.url) }))
      .filter(({ url }) => url.pathname === lookup.path)
      .map(({ request, url }) => ({ request, host: hostOf(url) }));
    if (!candidates) continue;
    for (const line of members) {
      const { logged } = line;
      const [address, lineHost] = [weighAddress(logged, ranges), loggedHost(logged)];
      const near = candidates
        .filter(
          ({ request, host }) =>
            (logged.method ?? request.method) === request.method && (lineHost ?? host) === host,
        )
        .flatMap(({ request }) => compare(logged, address, request, lifetimeSeconds) ?? []);
      // The other lines cannot take more requests than there are lines.
      comparisons.set(line, near.sort(byLikelihood).slice(0, lines.length));
    }
  }
  return comparisons;
}

/** Lines for one path share a lookup where their periods overlap. */
function groupIntoLookups(lines: PastedLine[]): { lookup: RequestLookup; members: PastedLine[] }[] {
  const groups = new Map<string, { lookup: RequestLookup; members: PastedLine[] }[]>();
  for (const line of lines.toSorted((one, other) => one.logged.time! - other.logged.time!)) {
    const path = loggedPath(line.logged)!;
    const from = Math.floor(line.logged.time! - CLOCK_ERROR_SECONDS) * 1000;
    const to = Math.floor(line.logged.time! + CLOCK_ERROR_SECONDS + 1) * 1000;
    const ofPath = groups.get(path) ?? [];
    groups.set(path, ofPath);
    const last = ofPath.at(-1);
    if (last && from <= last.lookup.to) {
      last.lookup.to = to;
      last.members.push(line);
    } else {
      ofPath.push({ lookup: { path, from, to }, members: [line] });
    }
  }
  return [...groups.values()].flat();
}
