import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { hasCode } from "../base/errors.ts";
import type { RequestPermit } from "../bot/client/permit.ts";
import { privateAddressRefusal, RefusalError } from "../bot/client/refusal.ts";
import { percentDecode } from "../protocol/http/message.ts";
import { CALLER_HEADER } from "../adapters/node/proxy-protocol.ts";
import type { Outbound } from "../adapters/node/outbound.ts";
import { headersForSite } from "./headers.ts";
import { relay } from "./relay.ts";
import { readBody, refuseOtherProtocols } from "./request.ts";

const CHUNK_BYTES = 64 * 1024;

/** Authorizes one request, sends it to the site and relays the response. Rejects if it is refused or fails. */
export async function forward(
  { authorizeRequest, connections }: Outbound,
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  refuseOtherProtocols(request);
  const signal = disconnectSignalOf(request.socket);
  const method = request.method!;
  const body = await readBody(request);
  const pools = await connections();
  const header = (name: string): string | undefined => request.headers[name]?.toString();
  const permit = await authorizeRequest({ url, method, header, body, callerId: callerIdOf(request), signal });
  const headers = headersForSite(request.rawHeaders).concat(...Object.entries(permit.headers));
  if (body) headers.push("content-length", String(body.length));
  const upload = body && Readable.from(chunksWithProgress(body, permit), { objectMode: false });
  try {
    await relay(pools, url, { method, headers, body: upload }, permit, response);
    permit.finish();
  } catch (error) {
    permit.finish(error);
    throw hasCode(error, "address-refused") && !(error instanceof RefusalError)
      ? privateAddressRefusal(url)
      : error;
  }
}

const disconnectSignals = new WeakMap<Socket, AbortSignal>();

/** Aborts when the client disconnects. A signal is costly to create, so a connection's requests share one. */
function disconnectSignalOf(socket: Socket): AbortSignal {
  const cached = disconnectSignals.get(socket);
  if (cached) return cached;
  const controller = new AbortController();
  // A client may pipeline any number of requests before it reads a response.
  setMaxListeners(Infinity, controller.signal);
  socket.once("close", () => controller.abort());
  disconnectSignals.set(socket, controller.signal);
  return controller.signal;
}

/** Reports progress for each chunk, so that a slow upload does not hit the idle timeout. */
function* chunksWithProgress(body: Uint8Array, permit: RequestPermit): Generator<Uint8Array> {
  for (let start = 0; start < body.length; start += CHUNK_BYTES) {
    permit.progress();
    yield body.subarray(start, start + CHUNK_BYTES);
  }
}

function callerIdOf({ headers }: IncomingMessage): string | undefined {
  const value = headers[CALLER_HEADER];
  if (typeof value !== "string") return undefined;
  return percentDecode(Buffer.from(value, "latin1").toString());
}
