// Compares one log line with one recorded request.
import { MINUTE } from "../base/time.ts";
import { DEFAULT_MAX_REQUEST_SECONDS } from "../bot/client/limits.ts";
import { type AddressRange, inRanges, isPrivateAddress, parseAddress } from "../protocol/http/address.ts";
import type { LoggedRequest } from "../tools/logs/request.ts";
import type { Candidate } from "./activity.ts";

/** A line agrees if it is this near. A log drops the fraction of a second, and a request takes time to arrive. */
export const AGREEING_SECONDS = 5;
/** Up to here, a wrong clock could explain the difference. */
export const CLOCK_ERROR_SECONDS = MINUTE;
/** A log may add the headers to the body's size, and the framing of chunks and of TLS. */
export const SIZE_ALLOWANCE = { bytes: 1024, share: 0.01 };

/** What servers log when the client left, or when they closed the connection, before any response. */
const UNANSWERED_STATUSES = [0, 408, 444, 460, 499];
/** A cache may turn any of these into another. */
const CACHE_STATUSES = [200, 206, 304];

/** Why a line could be for a request, but does not plainly agree with it. */
export type Doubt = "signed" | "no-answer" | "status" | "size" | "time" | "no-end" | "address";

export interface Comparison {
  request: Candidate;
  /** Empty if the line agrees. */
  doubts: Doubt[];
  /** The status is one that nothing between the bot and the server would have produced. */
  isRuledOut: boolean;
  /** How many bytes the line has more than the record, if sizes can be compared. */
  extraBytes: number | undefined;
  /** How far the line's time is from the request's start or end, whichever is nearer. */
  secondsOff: number;
}

/** `unknown` means that the bot file lists no addresses, or that the line has none. */
export type AddressEvidence = "ours" | "other" | "unknown";

export function weighAddress(
  { address, headers }: LoggedRequest,
  ranges: readonly AddressRange[],
): AddressEvidence {
  const forwarded = headers.filter(([name]) => name.toLowerCase() === "x-forwarded-for");
  const hops = [...forwarded.flatMap(([, value]) => value.split(",")), address ?? ""];
  if (ranges.length === 0 || address === undefined) return "unknown";
  // Anybody can write X-Forwarded-For, so a hop is believed only if the site's own network reports it.
  for (const hop of hops.toReversed()) {
    const parsed = parseAddress(hop.trim());
    if (parsed && inRanges(parsed, ranges)) return "ours";
    if (!parsed || !isPrivateAddress(parsed)) break;
  }
  return "other";
}

/** The longest that a request can have lasted if its end is not on record, in seconds. */
export function longestWithoutEnd(signatureSeconds: number): number {
  return Math.max(DEFAULT_MAX_REQUEST_SECONDS, signatureSeconds);
}

/** The caller has compared the method, the host and the path. Returns undefined if the times are too far apart. */
export function compare(
  logged: LoggedRequest,
  address: AddressEvidence,
  request: Candidate,
  signatureSeconds: number,
): Comparison | undefined {
  const isSigned = request.kind === "signed";
  // Some servers log a request's start, and others its end. A signature can be used until it expires.
  const start = Math.floor(request.time / 1000);
  const end = isSigned ? start + signatureSeconds : Math.floor((request.ended ?? request.time) / 1000);
  const time = logged.time!;
  const secondsOutside = Math.max(start - time, time - end, 0);
  const mayHaveLasted =
    !isSigned && request.ended === null && time > start && time - start <= DEFAULT_MAX_REQUEST_SECONDS;
  if (secondsOutside > CLOCK_ERROR_SECONDS && !mayHaveLasted) return undefined;

  const extraBytes =
    request.complete && logged.bytes !== undefined ? logged.bytes - request.bytes! : undefined;
  const statusDiffers =
    logged.status !== undefined && request.status !== null && logged.status !== request.status;
  const doubts: Doubt[] = [];
  // With no answer to compare, only the address can show that the line is ours.
  if (request.status === null && address !== "ours") {
    if (isSigned) doubts.push("signed");
    else if (!UNANSWERED_STATUSES.includes(logged.status ?? 0)) doubts.push("no-answer");
  }
  if (statusDiffers) doubts.push("status");
  else if (extraBytes !== undefined && !isWithinAllowance(extraBytes, request.bytes!)) doubts.push("size");
  if (secondsOutside > AGREEING_SECONDS) doubts.push(mayHaveLasted ? "no-end" : "time");
  if (address === "other") doubts.push("address");
  return {
    request,
    doubts,
    isRuledOut: statusDiffers && !couldBecome(logged.status!, request.status!),
    extraBytes,
    secondsOff: Math.min(Math.abs(time - start), Math.abs(time - end)),
  };
}

function isWithinAllowance(extraBytes: number, recorded: number): boolean {
  return extraBytes >= 0 && extraBytes <= SIZE_ALLOWANCE.bytes + recorded * SIZE_ALLOWANCE.share;
}

/** A cache in front of the server may answer from its copy, and a gateway that gives up answers with a 5xx. */
function couldBecome(logged: number, recorded: number): boolean {
  if (recorded >= 502) return true;
  return CACHE_STATUSES.includes(recorded) && (CACHE_STATUSES.includes(logged) || logged >= 500);
}

/** Sorts the likelier of two comparisons first. */
export function byLikelihood(one: Comparison, other: Comparison): number {
  const sizeRank = ({ extraBytes }: Comparison): number => Math.abs(extraBytes ?? Number.MAX_SAFE_INTEGER);
  return (
    Number(one.isRuledOut) - Number(other.isRuledOut) ||
    one.doubts.length - other.doubts.length ||
    sizeRank(one) - sizeRank(other) ||
    one.secondsOff - other.secondsOff
  );
}
