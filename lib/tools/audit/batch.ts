// The requests of one chunk of a log, as numbers, so that one thread can read a log while another counts it.
import type { LoggedRequest } from "../logs/request.ts";
import { type AddressKey, hashAddress } from "./address-key.ts";
import type { LoggedClient } from "./client.ts";
import type { Hit } from "./hit.ts";
import { NO_TEXT, TextTable } from "./text-table.ts";

export interface Batch {
  /** A row of `COLUMNS` numbers for each request. A text is given by its place in the table of texts. */
  rows: Float64Array<ArrayBuffer>;
  /** Whether the table starts afresh with this batch. */
  isNewTable: boolean;
  /** What this batch adds to the table. */
  texts: string[];
  /** By row, the requests whose signatures must be checked. */
  signed: Map<number, LoggedRequest>;
}

const [FLAGS, SLOT, ADDRESS, USER_AGENT, TARGET, METHOD, GATE_RESULT, TIME, STATUS, BYTES] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];
export const COLUMNS = 10;
const [IS_IPV4, FORWARDED, HAS_REFERRER, REPEATS_VISITOR] = [1, 2, 4, 8];
const NONE = -1;

/**
 * Each request is given a slot by a hash of its address. A slot nearly always repeats its last address and User-Agent,
 * and both threads then spare themselves the lookups of those.
 */
export const VISITOR_SLOTS = 2 ** 18;

const METHODS = ["GET", "POST", "HEAD", "OPTIONS", "PUT", "PATCH", "DELETE", "PROPFIND", "CONNECT"];
const MAX_ADDRESS_LENGTH = 47;

export class BatchWriter {
  readonly #keepsValues: boolean;
  #table = new TextTable();
  /** For each slot: its last address, and its last User-Agent's id, doubled and with `IS_IPV4` added. */
  readonly #slots = new Int32Array(2 * VISITOR_SLOTS).fill(NONE);
  #textsSent = 0;
  #rows = new Float64Array(0);
  #rowCount = 0;
  #signed: Batch["signed"] = new Map();

  /** Without `keepsValues`, targets that differ only in their queries' values may stand for one another. */
  constructor(keepsValues: boolean) {
    this.#keepsValues = keepsValues;
  }

  begin(maxRows: number): void {
    if (this.#table.isFull) {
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
    const slot = hashAddress(address + userAgent.length) & (VISITOR_SLOTS - 1);
    const last = slots[2 * slot + 1]!;
    const repeats =
      last !== NONE &&
      slots[2 * slot] === address &&
      (last & 1) === isIpv4 &&
      table.texts[last >> 1] === userAgent;
    const userAgentId = repeats ? last >> 1 : table.id(userAgent);
    slots[2 * slot] = address;
    slots[2 * slot + 1] = 2 * userAgentId + isIpv4;

    const at = this.#rowCount++ * COLUMNS;
    rows[at + FLAGS] =
      isIpv4 |
      (forwarded ? FORWARDED : 0) |
      (logged.referrer ? HAS_REFERRER : 0) |
      (repeats ? REPEATS_VISITOR : 0);
    rows[at + SLOT] = slot;
    rows[at + ADDRESS] = address;
    rows[at + USER_AGENT] = userAgentId;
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

  get slot(): number {
    return this.#rows[this.#at + SLOT]! | 0;
  }

  get repeatsVisitor(): boolean {
    return this.#has(REPEATS_VISITOR);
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
