import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { hasCode } from "../base/errors.ts";
import type { OutboundRequest, RequestPermit } from "../bot/client/permit.ts";
import { privateAddressRefusal, RefusalError } from "../bot/client/refusal.ts";
import { mayRepeat } from "../protocol/http/network-failure.ts";
import type { Outbound } from "../adapters/node/outbound.ts";
import { headersForSite } from "./headers.ts";
import { relay } from "./relay.ts";
import type { RequestTerms } from "./request-terms.ts";
import { refuseOtherProtocols } from "./request.ts";
import { openUpload } from "./upload.ts";

const CHUNK_BYTES = 64 * 1024;

/** Authorizes one request, sends it to the site and relays the response. Rejects if it is refused or fails. */
export async function forward(
  outbound: Outbound,
  url: URL,
  { callerId, override, warning }: RequestTerms,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  refuseOtherProtocols(request);
  const upload = openUpload(request);
  const outgoing: OutboundRequest = {
    url,
    method: request.method!,
    header: (name) => request.headers[name]?.toString(),
    readBody: upload?.read,
    callerId,
    override,
    signal: disconnectSignalOf(request.socket),
  };
  try {
    await sendOnce(outbound, outgoing, warning, request, response);
  } catch (error) {
    if (!mayRepeat(outgoing.method, error)) throw error;
    await sendOnce(outbound, outgoing, warning, request, response);
  } finally {
    if (upload) await upload.close();
  }
}

async function sendOnce(
  { authorizeRequest, connections }: Outbound,
  outgoing: OutboundRequest,
  warning: RequestTerms["warning"],
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { url, method, readBody, signal } = outgoing;
  const pools = await connections();
  const permit = await authorizeRequest(outgoing);
  try {
    const bytes = readBody && (await readBody(signal));
    const headers = headersForSite(request.rawHeaders).concat(...Object.entries(permit.headers));
    if (bytes) headers.push("content-length", String(bytes.length));
    const body = bytes && Readable.from(chunksWithProgress(bytes, permit), { objectMode: false });
    await relay(pools, url, { method, headers, body }, permit, response, warning);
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
  if (socket.destroyed) controller.abort();
  else socket.once("close", () => controller.abort());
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
