import { isJsonObject, type JsonObject } from "../../base/json.ts";
import { unixSeconds } from "../../base/time.ts";
import type { AddressRange } from "../../protocol/http/address.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { CATEGORIES } from "../../verify/crawlers/categories.ts";
import type { Identification } from "../../verify/crawlers/identification.ts";
import { type InternalIdentifier, MAX_IMPOSTOR_AGE_SECONDS } from "../../verify/crawlers/identifier.ts";
import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { GateRecord } from "../../verify/gate/decide.ts";
import type { VerifierConfig } from "../../verify/verifier/context.ts";
import { verifyRequest } from "../../verify/verifier/verify-request.ts";
import { fromLoggedRequest } from "../capture/logged.ts";
import { toRequest } from "../capture/paste.ts";
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, addressText } from "./address-key.ts";
import { createClientResolver, type LoggedClient } from "./client.ts";
import { type Hit, MAX_PATH_LENGTH, toHit } from "./hit.ts";
import type { IsDisallowed } from "./robots.ts";
import { type VisitorResult, Tally } from "./tally.ts";
import { copyString, getOrCreate } from "./top-counter.ts";
import { Visitors } from "./visitors.ts";

export interface AuditorOptions {
  identifier: InternalIdentifier;
  verifierConfig: VerifierConfig;
  /** The trusted proxies. Undefined when the owner has not said whether there are any. */
  proxies: readonly AddressRange[] | undefined;
  isDisallowed: IsDisallowed | undefined;
}

/** The result of a check, or the requests that wait for it. */
type CheckState = VisitorResult | Hit[];

const MAX_CHECKS_IN_FLIGHT = 64;
const MAX_PENDING_HITS = 20_000;
const MAX_RESULTS = 50_000;
const MAX_NAME_LENGTH = 300;

const resolveDirectClient = createClientResolver([]);

/** Identifies the sender of each request, and counts the request. Checks run in the background. */
export class Auditor {
  readonly tally = new Tally();
  readonly #checks = new Set<Promise<void>>();
  readonly #options: AuditorOptions;
  readonly #botIndex: BotIndex;
  readonly #resolveClient: (logged: LoggedRequest) => LoggedClient;
  readonly #visitors: Visitors;
  readonly #verifierConfig: VerifierConfig;
  readonly #oldLineCutoff: number;
  /** Keyed by the claimed bot name, then by `#checkKey`. */
  readonly #results = new Map<string, Map<AddressKey, CheckState>>();
  #checkCount = 0;
  #pendingHits = 0;
  #failure: { error: unknown } | undefined;

  constructor(options: AuditorOptions, botIndex: BotIndex) {
    this.#options = options;
    this.#botIndex = botIndex;
    this.#resolveClient = createClientResolver(options.proxies);
    this.#visitors = new Visitors(botIndex);
    this.#verifierConfig = options.identifier.withKeysFromAgentCards(options.verifierConfig);
    this.#oldLineCutoff = unixSeconds(options.verifierConfig.clock) - MAX_IMPOSTOR_AGE_SECONDS;
  }

  /** Whether `waitForCapacity` must be awaited before more requests are added. */
  get isAtCapacity(): boolean {
    if (this.#failure) return true;
    return this.#checks.size >= MAX_CHECKS_IN_FLIGHT || this.#pendingHits >= MAX_PENDING_HITS;
  }

  /** Rejects if a check has failed. */
  async waitForCapacity(): Promise<void> {
    while (this.isAtCapacity && !this.#failure) await Promise.race(this.#checks);
    if (this.#failure) throw this.#failure.error;
  }

  /** Completes the tally, after the last request. Rejects if a check has failed. */
  async finish(): Promise<void> {
    this.#releaseHeld();
    await Promise.all(this.#checks);
    if (this.#failure) throw this.#failure.error;
    this.tally.absorb(this.#visitors.drain());
  }

  add(logged: LoggedRequest): void {
    const { tally } = this;
    const visitors = this.#visitors;
    if (visitors.isFull || tally.own.isFull) this.#releaseHeld();
    if (visitors.isFull) tally.absorb(visitors.drain());

    const record = logged.record !== undefined && isGateRecord(logged.record) ? logged.record : undefined;
    // The address in a gate record is already the client's, not a proxy's.
    const client = record ? resolveDirectClient(logged) : this.#resolveClient(logged);
    const hit = this.#toHit(logged, client);
    if (record && record.verdict.reason !== "unsigned") {
      tally.addSignature(record.verdict.reason);
      hit.signed = true;
    }
    const hasSignature = logged.headers.length > 0 && logged.headers.some(isSignatureInput);
    const isUnproved = !hit.signed && !hasSignature && (!record || record.conclusion === "unknown");
    if (tally.own.mayBeOwn(hit) && isUnproved) return tally.own.hold(hit);

    hit.visitor.requests++;
    if (record && record.claimed !== null) this.#addGateRecord(hit, record, record.claimed);
    else if (hasSignature) this.#trackCheck(this.#addSigned(logged, client));
    else this.#addUnsigned(hit);
  }

  #toHit(logged: LoggedRequest, client: LoggedClient): Hit {
    return toHit(logged, this.#visitors.get(client, logged.userAgent ?? ""), client.forwarded);
  }

  #releaseHeld(): void {
    for (const hit of this.tally.own.release()) {
      hit.visitor.requests++;
      this.#addUnsigned(hit);
    }
  }

  #addUnsigned(hit: Hit): void {
    const { claim } = hit.visitor;
    if (!claim) return this.tally.others.add(hit);
    this.#applyRobots(hit, claim.name);
    const key = this.#checkKey(claim, hit);
    const state = this.#results.get(claim.name)?.get(key) ?? this.#startCheck(claim, key, hit);
    if (!Array.isArray(state)) return this.tally.add(state, hit);
    hit.target &&= copyString(hit.target.slice(0, MAX_PATH_LENGTH));
    state.push(hit);
    this.#pendingHits++;
  }

  /**
   * Requests with the same key get the same result. A bot with no address list or reverse DNS has one key for
   * all addresses. Lines that are old or have no time have other keys, because a failed check proves less for them.
   */
  #checkKey(
    { addressLists, reverseDns }: ClaimedBot,
    { visitor: { key = "" }, forwarded, time }: Hit,
  ): AddressKey {
    if (addressLists.length === 0 && reverseDns.length === 0) return 0;
    const age = time === undefined ? "undated" : time < this.#oldLineCutoff ? "old" : "recent";
    return forwarded || age !== "recent" ? `${key} ${forwarded} ${age}` : key;
  }

  /** Returns the list that buffers the visitor's requests until the result is known. */
  #startCheck(claim: ClaimedBot, key: AddressKey, { visitor, forwarded, time }: Hit): Hit[] {
    this.#checkCount++;
    if (this.#checkCount % MAX_RESULTS === 0) this.#results.clear();
    const results = getOrCreate(this.#results, claim.name, () => new Map<AddressKey, CheckState>());
    const pending: Hit[] = [];
    results.set(key, pending);

    const ip = visitor.key === undefined ? undefined : addressText(visitor.key);
    const visit = { ip, forwarded, userAgent: visitor.userAgent, time: time ?? null };
    const check = this.#options.identifier.identify(visit).then((identification) => {
      const result = toVisitorResult(identification, claim.name, forwarded);
      results.set(key, result);
      for (const hit of pending) this.tally.add(result, hit);
      this.#pendingHits -= pending.length;
    });
    this.#trackCheck(check);
    return pending;
  }

  async #addSigned(logged: LoggedRequest, client: LoggedClient): Promise<void> {
    const { time, userAgent } = logged;
    const { ip, forwarded } = client;
    const verdict = await verifyRequest(this.#verifierConfig, toRequest(fromLoggedRequest(logged)), {
      at: time ?? "created",
    });
    const visit = { ip, forwarded, userAgent, verdict, time: time ?? null };
    const identification = await this.#options.identifier.identify(visit);
    const { claimed } = identification;
    // The visitor is looked up anew, since it may have been drained during the wait.
    const hit = this.#toHit(logged, client);
    hit.signed = verdict.reason !== "unsigned";
    if (verdict.reason !== "unsigned") this.tally.addSignature(verdict.reason);
    if (claimed === null) return this.tally.others.add(hit);
    this.#applyRobots(hit, claimed);
    this.tally.add(toVisitorResult(identification, claimed, forwarded), hit);
  }

  #addGateRecord(hit: Hit, record: GateRecord, claimed: string): void {
    const category =
      CATEGORIES.find((each) => each === record.category) ??
      this.#botIndex.findByUserAgent(claimed)?.category;
    const result = {
      token: copyString(claimed.slice(0, MAX_NAME_LENGTH)),
      category: category ?? "other",
      conclusion: record.conclusion,
      cause: typeof record.cause === "string" ? record.cause : null,
      isNotOnList: false,
    };
    this.#applyRobots(hit, claimed);
    this.tally.add(result, hit);
  }

  #applyRobots(hit: Hit, name: string): void {
    const { isDisallowed } = this.#options;
    if (isDisallowed && hit.target !== undefined)
      hit.disallowed = isDisallowed(name, hit.visitor.userAgent, hit.target);
  }

  /** Nothing awaits a check while the log is being read, so its failure is kept for the next wait. */
  #trackCheck(work: Promise<void>): void {
    const check: Promise<void> = work
      .catch((error: unknown) => void (this.#failure ??= { error }))
      .finally(() => this.#checks.delete(check));
    this.#checks.add(check);
  }
}

function isSignatureInput([name]: readonly [string, string]): boolean {
  return name.length === "signature-input".length && name.toLowerCase() === "signature-input";
}

function toVisitorResult(
  { category, conclusion, cause, evidence }: Identification,
  token: string,
  forwarded: boolean,
): VisitorResult {
  const failedListCheck = evidence.some(({ method, result }) => method === "ip-range" && result === "fail");
  return {
    token,
    category: category ?? "other",
    conclusion,
    cause: cause === "no-address" && forwarded ? "forwarded" : cause,
    isNotOnList: conclusion === "unknown" && failedListCheck && !forwarded && cause !== "anonymised-address",
  };
}

function isGateRecord(record: JsonObject): record is JsonObject & GateRecord {
  const { event, claimed, conclusion, verdict } = record;
  const hasConclusion = conclusion === "genuine" || conclusion === "impostor" || conclusion === "unknown";
  return (
    event === "gate" &&
    hasConclusion &&
    isJsonObject(verdict) &&
    (claimed === null || typeof claimed === "string")
  );
}
