// The requests of one chunk of a log, as numbers, so that one thread can read a log while another counts it.
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, hashAddress } from "./address-key.ts";
import type { LoggedClient } from "./client.ts";
import type { Hit } from "./hit.ts";
import { NO_TEXT, TextTable } from "./text-table.ts";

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
export const COLUMNS = 10;
const [IS_IPV4, FORWARDED, HAS_REFERRER] = [1, 2, 4];
const NONE = -1;

/**
 * A hash of a request's address gives it a slot, which nearly always holds the same visitor as last time. Both threads
 * then spare themselves the lookups of its address and its User-Agent.
 */
const VISITOR_SLOTS = 2 ** 17;
const MAX_VISITOR_IDS = 500_000;

const METHODS = ["GET", "POST", "HEAD", "OPTIONS", "PUT", "PATCH", "DELETE", "PROPFIND", "CONNECT"];
const MAX_ADDRESS_LENGTH = 47;

export class BatchWriter {
  readonly #keepsValues: boolean;
  #table = new TextTable();
  /** For each slot: a visitor's address, whether that is IPv4, its User-Agent's id, and its own id. */
  readonly #slots = new Int32Array(4 * VISITOR_SLOTS).fill(NONE);
  #visitorCount = 0;
  #textsSent = 0;
  #rows = new Float64Array(0);
  #rowCount = 0;
  #signed: Batch["signed"] = new Map();

  /** Without `keepsValues`, targets that differ only in their queries' values may stand for one another. */
  constructor(keepsValues: boolean) {
    this.#keepsValues = keepsValues;
  }

  begin(maxRows: number): void {
    if (this.#table.isFull || this.#visitorCount > MAX_VISITOR_IDS) {
      this.#visitorCount = 0;
      this.#table = new TextTable();
      this.#slots.fill(NONE);
    }
    this.#textsSent = this.#table.texts.length;
    this.#rows = new Float64Array(maxRows * COLUMNS);
    this.#rowCount = 0;
    this.#signed = new Map();
  }

  add(logged: LoggedRequest, { key, forwarded }: LoggedClient, gateResult: string | undefined): void {
    const { target, method, userAgent = "" } = logged;
    const table = this.#table;
    const slots = this.#slots;
    const rows = this.#rows;
    const isIpv4 = typeof key === "number" ? IS_IPV4 : 0;
    const address =
      typeof key === "number" ? key : table.id(key && key.length <= MAX_ADDRESS_LENGTH ? key : undefined);
    const slot = 4 * (hashAddress(address + userAgent.length) & (VISITOR_SLOTS - 1));
    if (
      slots[slot] !== address ||
      slots[slot + 1] !== isIpv4 ||
      table.texts[slots[slot + 2]!] !== userAgent
    ) {
      slots[slot] = address;
      slots[slot + 1] = isIpv4;
      slots[slot + 2] = table.id(userAgent);
      slots[slot + 3] = this.#visitorCount++;
    }

    const at = this.#rowCount++ * COLUMNS;
    rows[at + FLAGS] = isIpv4 | (forwarded ? FORWARDED : 0) | (logged.referrer ? HAS_REFERRER : 0);
    rows[at + VISITOR] = slots[slot + 3]!;
    rows[at + ADDRESS] = address;
    rows[at + USER_AGENT] = slots[slot + 2]!;
    rows[at + TARGET] = this.#keepsValues ? table.id(target) : table.similarTargetId(target);
    rows[at + METHOD] = method === undefined ? NaN : METHODS.indexOf(method);
    rows[at + GATE_RESULT] = table.id(gateResult);
    rows[at + TIME] = logged.time ?? NaN;
    rows[at + STATUS] = logged.status ?? NONE;
    rows[at + BYTES] = logged.bytes ?? 0;
  }

  /** Marks the request that was added last. */
  markSigned(logged: LoggedRequest): void {
    this.#signed.set(this.#rowCount - 1, logged);
  }

  end(): Batch {
    return {
      rows: this.#rows.subarray(0, this.#rowCount * COLUMNS),
      isNewTable: this.#textsSent === 0,
      texts: this.#table.texts.slice(this.#textsSent),
      signed: this.#signed,
    };
  }
}

/** One row of a batch. `Text` is whatever the reader keeps for each entry of the table. */
export class BatchRow<Text extends { text: string }> {
  readonly #table: Text[];
  readonly #rows: Float64Array;
  readonly #at: number;

  constructor(table: Text[], { rows }: Batch, row: number) {
    this.#table = table;
    this.#rows = rows;
    this.#at = row * COLUMNS;
  }

  /** Rows with the same id have the same address and User-Agent. A new id is the next number. */
  get visitorId(): number {
    return this.#rows[this.#at + VISITOR]! | 0;
  }

  get address(): AddressKey | undefined {
    return this.#has(IS_IPV4) ? this.#rows[this.#at + ADDRESS]! | 0 : this.#text(ADDRESS)?.text;
  }

  get userAgent(): Text {
    return this.#text(USER_AGENT)!;
  }

  get target(): Text | undefined {
    return this.#text(TARGET);
  }

  get gateResult(): Text | undefined {
    return this.#text(GATE_RESULT);
  }

  /** Fills in the rest of a hit that has its visitor and its target. */
  copyTo(hit: Hit): void {
    const time = this.#rows[this.#at + TIME]!;
    const method = this.#rows[this.#at + METHOD]!;
    const status = this.#rows[this.#at + STATUS]! | 0;
    hit.forwarded = this.#has(FORWARDED);
    hit.hasReferrer = this.#has(HAS_REFERRER);
    hit.time = Number.isNaN(time) ? undefined : Math.floor(time);
    hit.method = Number.isNaN(method) ? undefined : method === NONE ? "other" : METHODS[method | 0];
    hit.status = status === NONE ? undefined : status;
    hit.bytes = this.#rows[this.#at + BYTES]!;
    hit.isForRobotsTxt = hit.target?.isRobotsTxt ?? false;
    hit.isServed = !hit.isForRobotsTxt && ((status >= 200 && status < 300) || status === 304);
    hit.isRefused = status === 401 || status === 403 || status === 429;
  }

  #has(flag: number): boolean {
    return (this.#rows[this.#at + FLAGS]! & flag) !== 0;
  }

  #text(column: number): Text | undefined {
    const id = this.#rows[this.#at + column]! | 0;
    return id === NO_TEXT ? undefined : this.#table[id];
  }
}
