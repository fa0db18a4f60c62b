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
import type { Reason } from "../../verify/verifier/verdict.ts";
import { verifyRequest } from "../../verify/verifier/verify-request.ts";
import { fromLoggedRequest } from "../capture/logged.ts";
import { toRequest } from "../capture/paste.ts";
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, addressText } from "./address-key.ts";
import { createClientResolver, type LoggedClient } from "./client.ts";
import { copyHit, type Hit } from "./hit.ts";
import { HitQueue } from "./hit-queue.ts";
import type { IsDisallowed } from "./robots.ts";
import { type VisitorResult, Tally } from "./tally.ts";
import { TargetCache } from "./targets.ts";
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

const QUEUE_CAPACITY = 50_000;
const MAX_CHECKS_IN_FLIGHT = 64;
const MAX_PENDING_HITS = 20_000;
const MAX_RESULTS = 50_000;
const MAX_NAME_LENGTH = 300;
/** The gate never sees the server's answer, so a request that it let through counts as served. */
const GATE_STATUSES = new Map(Object.entries({ allow: 200, deny: 403, "ask-signature": 403, limit: 429 }));

const resolveDirectClient = createClientResolver([]);

/** Identifies the sender of each request, and counts the request. Checks run in the background. */
export class Auditor {
  readonly tally = new Tally();
  readonly #checks = new Set<Promise<void>>();
  readonly #options: AuditorOptions;
  readonly #botIndex: BotIndex;
  readonly #resolveClient: (logged: LoggedRequest) => LoggedClient;
  readonly #targets = new TargetCache();
  readonly #visitors: Visitors;
  readonly #queue = new HitQueue(QUEUE_CAPACITY, this.#targets);
  readonly #single = new HitQueue(1, this.#targets);
  readonly #verifierConfig: VerifierConfig;
  readonly #oldLineCutoff: number;
  /** Keyed by the claimed bot name, then by `checkKey`. */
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
    return this.#queue.isFull || this.#visitors.isFull || this.#mustWait;
  }

  get #mustWait(): boolean {
    if (this.#failure) return true;
    return this.#checks.size >= MAX_CHECKS_IN_FLIGHT || this.#pendingHits >= MAX_PENDING_HITS;
  }

  /** Counts the requests in the queue. Rejects if a check has failed. */
  async waitForCapacity(): Promise<void> {
    while (this.#mustWait || !this.#queue.isEmpty) {
      if (this.#failure) throw this.#failure.error;
      if (this.#mustWait) await Promise.race(this.#checks);
      this.#countQueue();
    }
    if (!this.#visitors.isFull) return;
    this.#releaseHeld();
    this.tally.absorb(this.#visitors.drain());
  }

  /** Completes the tally, after the last request. Rejects if a check has failed. */
  async finish(): Promise<void> {
    await this.waitForCapacity();
    this.#releaseHeld();
    await Promise.all(this.#checks);
    if (this.#failure) throw this.#failure.error;
    this.tally.absorb(this.#visitors.drain());
  }

  add(logged: LoggedRequest): void {
    const { record, headers } = logged;
    const isFromGate = record !== undefined && isGateRecord(record);
    // The address in a gate record is already the client's, not a proxy's.
    const client = isFromGate ? resolveDirectClient(logged) : this.#resolveClient(logged);
    if (isFromGate) return this.#addGateRecord(logged, client, record);
    if (headers.length > 0 && headers.some(isSignatureInput))
      return this.#trackCheck(this.#addSigned(logged, client));
    const visitor = this.#visitors.get(client, logged.userAgent ?? "");
    this.#queue.push(logged, visitor, client.forwarded, this.#isDisallowed(logged, visitor.claim?.name));
  }

  #countQueue(): void {
    while (!this.#queue.isEmpty && !this.#mustWait) {
      const hit = this.#queue.shift();
      if (this.tally.own.mayBeOwn(hit)) this.#hold(hit);
      else this.#addUnsigned(hit);
    }
  }

  #hold(hit: Hit): void {
    this.tally.own.hold(hit);
    if (this.tally.own.isFull) this.#releaseHeld();
  }

  #releaseHeld(): void {
    for (const hit of this.tally.own.release()) this.#addUnsigned(hit);
  }

  /** For a request whose sender is known, and which need not wait in the queue. */
  #hitNow(logged: LoggedRequest, client: LoggedClient, name: string | null, reason: Reason | null): Hit {
    const visitor = this.#visitors.get(client, logged.userAgent ?? "");
    this.#single.push(logged, visitor, client.forwarded, this.#isDisallowed(logged, name ?? undefined));
    const hit = this.#single.shift();
    hit.signed = reason !== "unsigned";
    if (hit.signed) this.tally.addSignature(reason);
    return hit;
  }

  #addUnsigned(hit: Hit): void {
    const { visitor } = hit;
    const { claim } = visitor;
    visitor.requests++;
    if (!claim) return this.tally.others.add(hit);
    const doubt = this.#doubtOf(hit);
    if (visitor.result && visitor.resultDoubt === doubt) return this.tally.add(visitor.result, hit);

    const key = checkKey(claim, visitor.key, doubt);
    const state = this.#results.get(claim.name)?.get(key) ?? this.#startCheck(claim, key, hit);
    if (Array.isArray(state)) {
      state.push(copyHit(hit));
      this.#pendingHits++;
    } else {
      visitor.result = state;
      visitor.resultDoubt = doubt;
      this.tally.add(state, hit);
    }
  }

  /** Why a failed check would prove little for this line. It is empty if there is no reason. */
  #doubtOf({ forwarded, time }: Hit): string {
    if (forwarded) return "forwarded";
    if (time === undefined) return "no-time";
    return time < this.#oldLineCutoff ? "too-old" : "";
  }

  /** Returns the list that buffers the visitor's requests until the result is known. */
  #startCheck(claim: ClaimedBot, key: AddressKey, { visitor, forwarded, time }: Hit): Hit[] {
    this.#checkCount++;
    if (this.#checkCount % MAX_RESULTS === 0) this.#results.clear();
    const results = getOrCreate(this.#results, claim.name, () => new Map<AddressKey, CheckState>());
    const pending: Hit[] = [];
    results.set(key, pending);

    const ip = visitor.key === undefined ? undefined : addressText(visitor.key);
    const visit = { ip, forwarded, userAgent: visitor.userAgent, time: time ?? null, logged: true };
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
    const visit = { ip, forwarded, userAgent, verdict, time: time ?? null, logged: true };
    const identification = await this.#options.identifier.identify(visit);
    const { claimed } = identification;
    const hit = this.#hitNow(logged, client, claimed, verdict.reason);
    hit.visitor.requests++;
    if (claimed === null) this.tally.others.add(hit);
    else this.tally.add(toVisitorResult(identification, claimed, forwarded), hit);
  }

  #addGateRecord(logged: LoggedRequest, client: LoggedClient, record: GateRecord): void {
    const { claimed, conclusion, verdict, action } = record;
    logged.status ??= GATE_STATUSES.get(action);
    const hit = this.#hitNow(logged, client, claimed, verdict.reason);
    if (this.tally.own.mayBeOwn(hit) && !hit.signed && conclusion === "unknown") return this.#hold(hit);
    if (claimed === null) return this.#addUnsigned(hit);
    const category =
      CATEGORIES.find((each) => each === record.category) ??
      this.#botIndex.findByUserAgent(claimed)?.category;
    const token = copyString(claimed.slice(0, MAX_NAME_LENGTH));
    const cause = typeof record.cause === "string" ? record.cause : null;
    hit.visitor.requests++;
    this.tally.add({ token, category: category ?? "other", conclusion, cause, isNotOnList: false }, hit);
  }

  #isDisallowed({ target, userAgent = "" }: LoggedRequest, name: string | undefined): boolean {
    if (name === undefined || target === undefined) return false;
    return this.#options.isDisallowed?.(name, userAgent, target) ?? false;
  }

  /** Nothing awaits a check while the log is being read, so its failure is kept for the next wait. */
  #trackCheck(work: Promise<void>): void {
    const check: Promise<void> = work
      .catch((error: unknown) => void (this.#failure ??= { error }))
      .finally(() => this.#checks.delete(check));
    this.#checks.add(check);
  }
}

/** Requests with the same key get the same result. A bot with no address list or reverse DNS has one key for all. */
function checkKey(
  { addressLists, reverseDns }: ClaimedBot,
  address: AddressKey | undefined,
  doubt: string,
): AddressKey {
  if (addressLists.length === 0 && reverseDns.length === 0) return 0;
  return doubt === "" ? (address ?? "") : `${address} ${doubt}`;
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
