import { getOrCreate } from "../../base/maps.ts";
import { unixSeconds } from "../../base/time.ts";
import type { ClaimedBot } from "../../verify/crawlers/catalogue.ts";
import { CATEGORIES } from "../../verify/crawlers/categories.ts";
import type { Identification } from "../../verify/crawlers/identification.ts";
import { type InternalIdentifier, MAX_IMPOSTOR_AGE_SECONDS } from "../../verify/crawlers/identifier.ts";
import type { BotIndex } from "../../verify/crawlers/bot-index.ts";
import type { VerifierConfig } from "../../verify/verifier/context.ts";
import type { Reason } from "../../verify/verifier/verdict.ts";
import { verifyRequest } from "../../verify/verifier/verify-request.ts";
import { fromLoggedRequest } from "../capture/logged.ts";
import { toRequest } from "../capture/paste.ts";
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, addressText } from "./address-key.ts";
import { type Batch, BatchCursor } from "./batch.ts";
import type { GateResult } from "./gate-result.ts";
import type { Hit } from "./hit.ts";
import type { IsDisallowed } from "./robots.ts";
import { type VisitorResult, Tally } from "./tally.ts";
import { TextMeanings } from "./text-meanings.ts";
import { NO_TEXT } from "./text-table.ts";
import { type Visitor, Visitors } from "./visitors.ts";

export interface AuditorOptions {
  identifier: InternalIdentifier;
  verifierConfig: VerifierConfig;
  isDisallowed: IsDisallowed | undefined;
}

/** The result of a check, or the requests that wait for it. */
type CheckState = VisitorResult | Hit[];

const MAX_CHECKS_IN_FLIGHT = 64;
const MAX_PENDING_HITS = 20_000;
const MAX_RESULTS = 50_000;

/** Identifies the sender of each request, and counts the request. Checks run in the background. */
export class Auditor {
  readonly tally = new Tally();
  readonly #checks = new Set<Promise<void>>();
  readonly #options: AuditorOptions;
  readonly #botIndex: BotIndex;
  readonly #visitors: Visitors;
  #texts: TextMeanings;
  #visitorsById: (Visitor | undefined)[] = [];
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
    this.#visitors = new Visitors(botIndex);
    this.#texts = new TextMeanings(this.#visitors);
    this.#verifierConfig = options.identifier.withKeysFromAgentCards(options.verifierConfig);
    this.#oldLineCutoff = unixSeconds(options.verifierConfig.clock) - MAX_IMPOSTOR_AGE_SECONDS;
  }

  /** Rejects if a check has failed. */
  async add(batch: Batch): Promise<void> {
    if (batch.isNewTable) [this.#texts, this.#visitorsById] = [new TextMeanings(this.#visitors), []];
    this.#texts.add(batch.texts);
    if (this.#visitors.isFull) {
      this.#releaseHeld();
      this.tally.absorb(this.#visitors.drain());
      this.#visitorsById.fill(undefined);
    }

    for (const row = new BatchCursor(batch); !this.#addRows(row);) {
      if (this.#failure) throw this.#failure.error;
      await Promise.race(this.#checks);
    }
  }

  /** Completes the tally, after the last request. Rejects if a check has failed. */
  async finish(): Promise<void> {
    this.#releaseHeld();
    await Promise.all(this.#checks);
    if (this.#failure) throw this.#failure.error;
    this.tally.absorb(this.#visitors.drain());
  }

  /** Returns false if it had to stop, to wait for checks. */
  #addRows(row: BatchCursor): boolean {
    while (!this.#mustWait) {
      if (!row.next()) return true;
      this.#addRow(row);
    }
    return false;
  }

  get #mustWait(): boolean {
    if (this.#failure) return true;
    return this.#checks.size >= MAX_CHECKS_IN_FLIGHT || this.#pendingHits >= MAX_PENDING_HITS;
  }

  #addRow(row: BatchCursor): void {
    const { targetId, signed } = row;
    const visitor = this.#visitorOf(row);
    const hit = row.toHit(visitor, this.#texts.target(targetId));
    if (hit.forwarded) visitor.proxy ??= "forwarded";
    if (signed) return this.#trackCheck(this.#addSigned(signed, hit));

    const gate = this.#texts.gateResult(row.gateResultId);
    const name = gate ? gate.claimed : visitor.claim?.name;
    hit.disallowed =
      !!name && targetId !== NO_TEXT && this.#isDisallowed(name, visitor, this.#texts.texts[targetId]);
    if (gate) this.#addGateResult(gate, hit);
    else if (this.tally.own.mayBeOwn(hit)) this.#hold(hit);
    else this.#addUnsigned(hit);
  }

  #visitorOf(row: BatchCursor): Visitor {
    const id = row.visitorId;
    const known = id < this.#visitorsById.length ? this.#visitorsById[id] : undefined;
    if (known) return known;
    const userAgent = this.#texts.userAgent(row.userAgentId);
    return (this.#visitorsById[id] = this.#visitors.get(userAgent, row.address(this.#texts.texts)));
  }

  #hold(hit: Hit): void {
    this.tally.own.hold(hit);
    if (this.tally.own.isFull) this.#releaseHeld();
  }

  #releaseHeld(): void {
    for (const hit of this.tally.own.release()) this.#addUnsigned(hit);
  }

  #countSignature(hit: Hit, reason: Reason | null): void {
    hit.signed = reason !== "unsigned";
    if (hit.signed) this.tally.addSignature(reason);
  }

  #addUnsigned(hit: Hit): void {
    const { visitor } = hit;
    const { claim } = visitor;
    if (!claim) return this.tally.others.add(hit);
    const doubt = this.#doubtOf(hit);
    if (visitor.result && visitor.resultDoubt === doubt) return this.tally.add(visitor.result, hit);

    const key = checkKey(claim, visitor.key, doubt);
    const state = this.#results.get(claim.name)?.get(key) ?? this.#startCheck(claim, key, hit);
    if (Array.isArray(state)) {
      state.push(hit);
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

  async #addSigned(logged: LoggedRequest, hit: Hit): Promise<void> {
    const { time, userAgent = "" } = logged;
    const {
      forwarded,
      visitor: { key },
    } = hit;
    const verdict = await verifyRequest(this.#verifierConfig, toRequest(fromLoggedRequest(logged)), {
      at: time ?? "created",
    });
    const ip = key === undefined ? undefined : addressText(key);
    const visit = { ip, forwarded, userAgent, verdict, time: time ?? null, logged: true };
    const identification = await this.#options.identifier.identify(visit);
    const { claimed } = identification;
    // The visitors may have been drained meanwhile.
    hit.visitor = this.#visitors.get(this.#visitors.userAgent(hit.visitor.userAgent), key);
    if (forwarded) hit.visitor.proxy ??= "forwarded";
    hit.disallowed = this.#isDisallowed(claimed, hit.visitor, logged.target);
    this.#countSignature(hit, verdict.reason);
    if (claimed === null) this.tally.others.add(hit);
    else this.tally.add(toVisitorResult(identification, claimed, forwarded), hit);
  }

  #addGateResult({ claimed, conclusion, cause, reason, ...result }: GateResult, hit: Hit): void {
    this.#countSignature(hit, reason);
    if (this.tally.own.mayBeOwn(hit) && !hit.signed && conclusion === "unknown") return this.#hold(hit);
    if (claimed === null) return this.#addUnsigned(hit);
    const category =
      CATEGORIES.find((each) => each === result.category) ??
      this.#botIndex.findByUserAgent(claimed)?.category;
    this.tally.add(
      { token: claimed, category: category ?? "other", conclusion, cause, isNotOnList: false },
      hit,
    );
  }

  #isDisallowed(
    name: string | null | undefined,
    { userAgent }: Visitor,
    target: string | undefined,
  ): boolean {
    if (!name || target === undefined) return false;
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
