// A request and its response as bytes, in the form that undici's dispatchers use.
import type { Dispatcher } from "undici";
import { HTTP2_ONLY, networkError } from "../../protocol/http/network-failure.ts";

export const MAX_HEADER_BYTES = 256 * 1024;

export interface RawRequest {
  method: string;
  /** Alternating names and values, without Host. They include Content-Length if there is a body. */
  headers: string[];
  body?: Dispatcher.DispatchOptions["body"];
}

/** The undici callbacks that receive header fields as raw bytes. */
export type RawResponseHandler = Required<
  Pick<Dispatcher.DispatchHandler, "onConnect" | "onHeaders" | "onData" | "onComplete" | "onError">
> & {
  /** Called as the request leaves, if the site's IP address is known. */
  onAddress?: ((address: string) => void) | undefined;
};

// An HTTP/2 server begins with a frame of a short length, of type SETTINGS or GOAWAY, with no flags, on stream 0.
const HTTP2_FRAME = /^0000..0[47]0000000000/;

/** Gives a parser's error this code, unless the bytes that it could not read are HTTP/2. */
export function parseFailure(code: string, error: Error, unread: Buffer | string | undefined): Error {
  const start = Buffer.from(unread ?? "").toString("hex", 0, 9);
  return networkError(HTTP2_FRAME.test(start) ? HTTP2_ONLY : code, error);
}
