// The requests of one chunk of a log, as numbers, so that one thread can read a log while another counts it.
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, hashAddress } from "./address-key.ts";
import type { LoggedClient } from "./client.ts";
import type { Hit } from "./hit.ts";
import type { Target } from "./targets.ts";
import { TextTable } from "./text-table.ts";
import type { Visitor } from "./visitors.ts";

export interface Batch {
  /** A row of `COLUMNS` numbers for each request. A text is given by its place in the table of texts. */
  rows: Float64Array<ArrayBuffer>;
  /** Whether the table, and the numbering of visitors, start afresh with this batch. */
  isNewTable: boolean;
  /** What this batch adds to the table. */
  texts: string[];
  /** By row, the requests whose signatures must be checked. */
  signed: Map<number, LoggedRequest>;
}

const [FLAGS, VISITOR, ADDRESS, USER_AGENT, TARGET, METHOD, GATE_RESULT, TIME, STATUS, BYTES] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];
const COLUMNS = 10;
const [IS_IPV4, FORWARDED, HAS_REFERRER] = [1, 2, 4];
const NONE = -1;

/**
 * A hash of a request's address gives it a slot, which nearly always holds the same visitor as last time. Both threads
 * then spare themselves the lookups of its address and its User-Agent.
 */
const VISITOR_SLOTS = 2 ** 18;
const MAX_VISITOR_IDS = 500_000;

const METHODS = ["GET", "POST", "HEAD", "OPTIONS", "PUT", "PATCH", "DELETE", "PROPFIND", "CONNECT"];

export class BatchWriter {
  readonly #keepsValues: boolean;
  #table = new TextTable();
  /** For each slot: a visitor's address, whether that is IPv4, its User-Agent's id, and its own id. */
  readonly #slots = new Int32Array(4 * VISITOR_SLOTS).fill(NONE);
  #visitorCount = 0;
  #textsSent = 0;
  #rows = new Float64Array(COLUMNS);
  #rowCount = 0;
  #signed: Batch["signed"] = new Map();

  /** Without `keepsValues`, targets that differ only in their queries' values may stand for one another. */
  constructor(keepsValues: boolean) {
    this.#keepsValues = keepsValues;
  }

  add(logged: LoggedRequest, { key, forwarded }: LoggedClient, gateResult: string | undefined): void {
    const { target, method, userAgent = "" } = logged;
    const table = this.#table;
    const slots = this.#slots;
    const isIpv4 = typeof key === "number" ? IS_IPV4 : 0;
    const slot = 4 * ((hashAddress(key) + userAgent.length) & (VISITOR_SLOTS - 1));
    // The slot is on its way from memory while the target is hashed.
    const wasIpv4 = slots[slot + 1];
    const targetId = this.#keepsValues ? table.id(target) : table.similarTargetId(target);
    if (
      wasIpv4 !== isIpv4 ||
      (typeof key === "number" ? slots[slot] !== key : table.texts[slots[slot]!] !== key) ||
      table.texts[slots[slot + 2]!] !== userAgent
    ) {
      slots[slot] = typeof key === "number" ? key : table.id(key);
      slots[slot + 1] = isIpv4;
      slots[slot + 2] = table.id(userAgent);
      slots[slot + 3] = this.#visitorCount++;
    }

    const at = this.#rowCount++ * COLUMNS;
    if (at === this.#rows.length) this.#grow();
    const rows = this.#rows;
    rows[at + FLAGS] = isIpv4 | (forwarded ? FORWARDED : 0) | (logged.referrer ? HAS_REFERRER : 0);
    rows[at + VISITOR] = slots[slot + 3]!;
    rows[at + ADDRESS] = slots[slot]!;
    rows[at + USER_AGENT] = slots[slot + 2]!;
    rows[at + TARGET] = targetId;
    rows[at + METHOD] = method === undefined ? NaN : METHODS.indexOf(method);
    rows[at + GATE_RESULT] = table.id(gateResult);
    rows[at + TIME] = logged.time ?? NaN;
    rows[at + STATUS] = logged.status ?? NONE;
    rows[at + BYTES] = logged.bytes ?? 0;
  }

  #grow(): void {
    const rows = new Float64Array(2 * this.#rows.length);
    rows.set(this.#rows);
    this.#rows = rows;
  }

  /** Marks the request that was added last. */
  markSigned(logged: LoggedRequest): void {
    this.#signed.set(this.#rowCount - 1, logged);
  }

  /** The requests that were added since the last call. */
  take(): Batch {
    const batch = {
      rows: this.#rows.slice(0, this.#rowCount * COLUMNS),
      isNewTable: this.#textsSent === 0,
      texts: this.#table.texts.slice(this.#textsSent),
      signed: this.#signed,
    };
    if (this.#table.isFull || this.#visitorCount > MAX_VISITOR_IDS) {
      this.#visitorCount = 0;
      this.#table = new TextTable();
      this.#slots.fill(NONE);
    }
    this.#textsSent = this.#table.texts.length;
    this.#rowCount = 0;
    this.#signed = new Map();
    return batch;
  }
}

/** Goes through the rows of a batch. It gives each text as its id in the table, or as `NO_TEXT`. */
export class BatchCursor {
  readonly #batch: Batch;
  readonly #rows: Float64Array;
  #at = -COLUMNS;

  constructor(batch: Batch) {
    this.#batch = batch;
    this.#rows = batch.rows;
  }

  /** Moves to the next row, if there is one. */
  next(): boolean {
    return (this.#at += COLUMNS) < this.#rows.length;
  }

  /** Rows with the same id have the same address and User-Agent. A new id is the next number. */
  get visitorId(): number {
    return this.#integer(VISITOR);
  }

  get userAgentId(): number {
    return this.#integer(USER_AGENT);
  }

  get targetId(): number {
    return this.#integer(TARGET);
  }

  get gateResultId(): number {
    return this.#integer(GATE_RESULT);
  }

  get signed(): LoggedRequest | undefined {
    const { signed } = this.#batch;
    return signed.size > 0 ? signed.get(this.#at / COLUMNS) : undefined;
  }

  address(texts: readonly string[]): AddressKey {
    const address = this.#integer(ADDRESS);
    return this.#has(IS_IPV4) ? address : texts[address]!;
  }

  toHit(visitor: Visitor, target: Target | undefined): Hit {
    const time = this.#rows[this.#at + TIME]!;
    const method = this.#rows[this.#at + METHOD]!;
    const status = this.#integer(STATUS);
    const isForRobotsTxt = target?.isRobotsTxt ?? false;
    return {
      visitor,
      forwarded: this.#has(FORWARDED),
      time: Number.isNaN(time) ? undefined : Math.floor(time),
      method: Number.isNaN(method) ? undefined : method === NONE ? "other" : METHODS[method | 0],
      target,
      status: status === NONE ? undefined : status,
      bytes: this.#rows[this.#at + BYTES]!,
      hasReferrer: this.#has(HAS_REFERRER),
      isForRobotsTxt,
      isServed: !isForRobotsTxt && ((status >= 200 && status < 300) || status === 304),
      isRefused: status === 401 || status === 403 || status === 429,
      disallowed: false,
      signed: false,
    };
  }

  #has(flag: number): boolean {
    return (this.#integer(FLAGS) & flag) !== 0;
  }

  #integer(column: number): number {
    return this.#rows[this.#at + column]! | 0;
  }
}
