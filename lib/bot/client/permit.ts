import type { ContentSignal } from "../../protocol/robots/content-signal.ts";

/** One request that needs a permit. Each redirect is a separate one. */
export interface OutboundRequest {
  url: URL;
  /** In upper case. */
  method: string;
  /** The exact bytes that will be sent, for their digest. */
  body?: ArrayBuffer | ArrayBufferView | undefined;
  /** In place of `body`, for bytes that need not be held before the request has its turn. It may be called again. */
  readBody?: ((waitSignal: AbortSignal | undefined) => Promise<Uint8Array | undefined>) | undefined;
  /** Stored in the request's record. */
  callerId?: string | undefined;
  /** Aborts the wait for a lease, and later the request itself. */
  signal?: AbortSignal | undefined;
  /** Aborts only the wait, for which it takes the place of `signal`. */
  waitSignal?: AbortSignal | undefined;
  /** Called if the wait is aborted while the pace holds the request back. */
  onGiveUp?: (() => void) | undefined;
  /** Looks up one of the client's headers, by its lower-case name. They tell a page from a part. */
  header?: ((name: string) => string | null | undefined) | undefined;
  /** Set only to ignore robots.txt. It runs just before the request is sent, and can reject to stop it. */
  override?: (() => Promise<void>) | undefined;
}

/** A response's header fields, by lower-case name. */
export type ResponseHeaders = Record<string, string | string[] | undefined>;

/** Permission to send one request now. The holder must call `finish`, or abort the request's signal. */
export interface RequestPermit {
  /** The User-Agent and the signature, by lower-case name. */
  headers: Record<string, string>;
  /** The site's content signals for this URL. Empty until `onResponse` has been called. */
  contentSignal: ContentSignal;
  /** Give it to the transport. It aborts with the caller's signal, or with a `TimeoutError` at a time limit. */
  signal: AbortSignal;
  /**
   * Reports the response's status and headers, so that the bot can back off. Throws a `RefusalError` if the response
   * refuses all the bot's uses. The caller must then discard the body.
   */
  onResponse(status: number, headers: ResponseHeaders): void;
  /** Reports the IP address that the request is sent to, for its record. */
  onAddress?: (address: string) => void;
  /** Resets the idle timeout. `bytesRead` is added to the record: give only bytes of the body as the site sent them. */
  progress(bytesRead?: number): void;
  /** Reports that the body's last byte has arrived. Without it, the record says that its size may be partial. */
  onComplete(): void;
  /** Releases the lease early, so that a slow reader does not block the next request to the origin. */
  releaseSlot(): void;
  /**
   * Releases the lease and completes the record. Pass the error if the request failed. `address-refused` means that it
   * was never sent, so its record is deleted. Only the first call has an effect, and an abort of `signal` counts as a
   * call.
   */
  finish(failure?: unknown): void;
}

/**
 * Every outbound request goes through this: it checks exclusions and robots.txt, waits for a lease, signs and records.
 * Rejects with a `RefusalError` if the request is not allowed, and with another `BotsealError` if a check cannot be
 * made.
 */
export type AuthorizeRequest = (outgoing: OutboundRequest) => Promise<RequestPermit>;
