import type { ContentSignal } from "../../protocol/robots/content-signal.ts";
import type { RequestPermit } from "./permit.ts";

/** The `Response` that `bot.fetch` gives. */
export interface BotResponse extends Response {
  /** Holds `robots-overridden` if the request was made with `respectRobots: false`. */
  readonly warnings: "robots-overridden"[];
  /** What the site's robots.txt and Content-Usage header say of this page's uses, such as `{ search: true, "ai-train": false }`. */
  readonly contentSignal: ContentSignal;
}

const READ_AHEAD_BYTES = 1024 * 1024;
/** Each unread body keeps a socket open, and a process may be limited to 256 file descriptors. */
const MAX_UNREAD_BODIES = 64;
/** Beyond `MAX_UNREAD_BODIES`, each further body is buffered in memory, up to this size. */
const MAX_BUFFERED_MEBIBYTES = 16;
const DISCARD_LIMITS = { bytes: 64 * 1024, milliseconds: 1000 };

/** The bodies in this process that nobody has begun to read, and whose transfer has paused. */
const unreadBodies = new Set<ReadableStream>();

/**
 * Wraps the response for the caller. The lease is released when the body has arrived, or when the transfer pauses
 * because the caller is not reading. An unread body must not block the origin's queue.
 */
export function toBotResponse(
  response: Response,
  permit: RequestPermit,
  overrides: Pick<BotResponse, "url" | "redirected" | "warnings">,
): BotResponse {
  const { status, statusText, body } = response;
  if (!body) permit.finish();
  // Some sites send status 999, which fetch accepts but the Response constructor rejects.
  const wrapped = new Response(body && readAhead(body, permit), {
    status: Math.min(status, 599),
    headers: [...response.headers],
  });
  return withOverrides(wrapped, { ...overrides, status, statusText, contentSignal: permit.contentSignal });
}

/** Reads a short body to its end, so that the record has its size and the connection can be used again. */
export async function discardBody({ body }: Response): Promise<void> {
  let size = 0;
  const sink = new WritableStream<Uint8Array>({
    write(chunk, controller) {
      size += chunk.length;
      if (size > DISCARD_LIMITS.bytes) controller.error();
    },
  });
  await body?.pipeTo(sink, { signal: AbortSignal.timeout(DISCARD_LIMITS.milliseconds) }).catch(() => {});
}

function withOverrides(response: Response, overrides: object): BotResponse {
  const clone = (): BotResponse => withOverrides(Response.prototype.clone.call(response), overrides);
  return Object.defineProperties(
    response,
    Object.getOwnPropertyDescriptors({ ...overrides, clone }),
  ) as BotResponse;
}

function readAhead(body: ReadableStream<Uint8Array>, permit: RequestPermit): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const stream = new ReadableStream<Uint8Array>(
    { pull, cancel: (reason) => reader.cancel(reason) },
    new ByteLengthQueuingStrategy({ highWaterMark: READ_AHEAD_BYTES }),
  );
  const ended = reader.closed.then(() => permit.finish(), permit.finish);

  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    unreadBodies.delete(stream);
    for (;;) {
      const { done, value } = await reader.read();
      if (done) return controller.close();
      permit.progress();
      controller.enqueue(value);
      const queued = READ_AHEAD_BYTES - controller.desiredSize!;
      if (queued < READ_AHEAD_BYTES) return;
      if (stream.locked || unreadBodies.size < MAX_UNREAD_BODIES) break;
      if (queued > MAX_BUFFERED_MEBIBYTES * 1024 * 1024) return abortOversizedBody();
    }
    permit.releaseSlot();
    if (stream.locked) return;
    unreadBodies.add(stream);
    void ended.then(() => unreadBodies.delete(stream));
  }

  async function abortOversizedBody(): Promise<never> {
    const message = `This body is over ${MAX_BUFFERED_MEBIBYTES} MiB, and ${MAX_UNREAD_BODIES} others wait unread. Read or cancel each body as it comes.`;
    const error = new DOMException(message, "AbortError");
    permit.finish(error);
    await reader.cancel(error);
    throw error;
  }

  return stream;
}
