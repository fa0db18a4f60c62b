// A request's body is held in memory, because the signature covers its digest. Until then it stays with the client.
import type { IncomingMessage } from "node:http";
import { MEBIBYTE } from "../adapters/node/files.ts";
import { createMemoryBudget } from "./memory-budget.ts";
import { badRequestError, type ProxyError } from "./request.ts";

const MAX_BODY_BYTES = 64 * MEBIBYTE;
/** A body up to this size never waits for memory. */
const SMALL_BODY_BYTES = MEBIBYTE;
/** The client holds a turn while it sends, so it may not take for ever. */
const CLIENT_IDLE_SECONDS = 30;
const CLIENT_TOTAL_SECONDS = 300;
const MEMORY_WAIT_SECONDS = 60;

/** One for the process, however many proxies it runs. Taking a digest needs as much again, for a moment. */
const budget = createMemoryBudget(3 * MAX_BODY_BYTES, MEMORY_WAIT_SECONDS * 1000);

export interface Upload {
  /** Reads the whole body on the first call. Gives undefined if it is empty. */
  read(waitSignal?: AbortSignal): Promise<Uint8Array | undefined>;
  /** Frees the memory, or throws an unread body away: a client that is still sending would not read a refusal. */
  close(): Promise<void>;
}

/** Returns undefined if the request has no body, and throws if it declares one that is too large. */
export function openUpload(request: IncomingMessage): Upload | undefined {
  const declaredBytes = Number(request.headers["content-length"] ?? 0);
  if (declaredBytes === 0 && request.headers["transfer-encoding"] === undefined) return undefined;
  if (declaredBytes > MAX_BODY_BYTES) throw tooLargeError();
  let body: Promise<Uint8Array | undefined> | undefined;
  let release: (() => void) | undefined;

  async function readWhole(waitSignal: AbortSignal | undefined): Promise<Uint8Array | undefined> {
    const capacity = declaredBytes || MAX_BODY_BYTES;
    let bytes = Buffer.allocUnsafe(Math.min(capacity, SMALL_BODY_BYTES));
    let length = 0;
    for await (const chunk of chunksOf(request)) {
      if (length + chunk.length > bytes.length) {
        release = await budget.reserve(capacity, waitSignal);
        const start = bytes;
        bytes = Buffer.allocUnsafe(capacity);
        start.copy(bytes, 0, 0, length);
      }
      length += chunk.copy(bytes, length);
    }
    return length > 0 ? bytes.subarray(0, length) : undefined;
  }

  return {
    read: (waitSignal) => (body ??= readWhole(waitSignal)),
    async close() {
      body = undefined;
      release?.();
      if (request.readableEnded) return;
      try {
        for await (const chunk of chunksOf(request)) void chunk;
      } catch {
        request.resume();
      }
    },
  };
}

/** Leaves the connection open when it fails for size, so that the client can be told. */
async function* chunksOf(request: IncomingMessage): AsyncGenerator<Buffer> {
  const hangUp = (): void => void request.socket.destroy();
  const totalTimer = setTimeout(hangUp, CLIENT_TOTAL_SECONDS * 1000);
  let idleTimer = setTimeout(hangUp, CLIENT_IDLE_SECONDS * 1000);
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      clearTimeout(idleTimer);
      size += chunk.length;
      if (size > MAX_BODY_BYTES) throw tooLargeError();
      yield chunk;
      idleTimer = setTimeout(hangUp, CLIENT_IDLE_SECONDS * 1000);
    }
  } finally {
    clearTimeout(idleTimer);
    clearTimeout(totalTimer);
  }
}

function tooLargeError(): ProxyError {
  return badRequestError(`The request's body is over ${MAX_BODY_BYTES / MEBIBYTE} MiB.`, 413);
}
