import { type Dispatcher, fetch } from "undici";
import { BotsealError } from "../../base/errors.ts";
import type { BodyMeter } from "../../protocol/http/document.ts";
import type { Connections } from "./connections.ts";
import type { RawResponseHandler } from "./raw-http.ts";

// On a 421, `fetch` resends the request, without pacing and with a used nonce. It turns a 407 into an error.
const STATUSES_HIDDEN_FROM_FETCH = [407, 421];

/** `fetch` over our own connections. It decodes the body, and follows no redirect. */
export async function fetchWithConnections(
  connections: Connections,
  url: URL,
  init: RequestInit,
  meter: BodyMeter | undefined,
): Promise<Response> {
  let hiddenStatus: number | undefined;

  function dispatch(
    { method, headers, body }: Dispatcher.DispatchOptions,
    handler: RawResponseHandler,
  ): void {
    const request = { method, headers: Object.entries(headers as Record<string, string>).flat(), body };
    connections.dispatch(url, request, {
      ...handler,
      onAddress: meter?.onAddress,
      onHeaders(status, ...rest) {
        if (STATUSES_HIDDEN_FROM_FETCH.includes(status)) hiddenStatus = status;
        return handler.onHeaders.call(this, hiddenStatus ? 400 : status, ...rest);
      },
      onData(chunk) {
        meter?.progress(chunk.length);
        return handler.onData.call(this, chunk);
      },
      onComplete(trailers) {
        meter?.onComplete();
        handler.onComplete.call(this, trailers);
      },
    });
  }

  try {
    const options = { ...init, redirect: "manual", dispatcher: { dispatch } };
    const response = (await fetch(url, options as Parameters<typeof fetch>[1])) as unknown as Response;
    return hiddenStatus ? Object.defineProperty(response, "status", { value: hiddenStatus }) : response;
  } catch (error) {
    throw error instanceof Error && error.cause instanceof BotsealError ? error.cause : error;
  }
}
