import { errors } from "undici";
import { MALFORMED_RESPONSE, UNREADABLE_RESPONSE } from "../../protocol/http/network-failure.ts";
import { parseFailure, type RawResponseHandler } from "./raw-http.ts";
import { expectSocket } from "./site-address.ts";

const STATUSES_WITHOUT_BODY = [204, 304];

/** Wraps a handler for undici, whose parser is strict. It tells a response that was refused from other failures. */
export function strictHandler(handler: RawResponseHandler, onMalformed: () => void): RawResponseHandler {
  let stage: "head" | "body" | "done" = "head";
  return {
    onConnect(abort) {
      handler.onConnect(abort);
      expectSocket(handler);
    },
    onHeaders(status, ...rest) {
      const wantsMore = handler.onHeaders(status, ...rest);
      if (status >= 200) stage = "body";
      if (!STATUSES_WITHOUT_BODY.includes(status)) return wantsMore;
      // undici fails these if they give a Content-Length, although a 304 may.
      stage = "done";
      handler.onComplete([]);
      return true;
    },
    onData: (chunk) => stage === "done" || handler.onData(chunk),
    onComplete(trailers) {
      if (stage !== "done") handler.onComplete(trailers);
    },
    onError(error) {
      if (stage === "done") return;
      if (!isParseError(error, stage)) return handler.onError(error);
      onMalformed();
      // Once the caller has part of a response, it is too late to repeat the request.
      const code = stage === "head" ? MALFORMED_RESPONSE : UNREADABLE_RESPONSE;
      handler.onError(parseFailure(code, error, (error as { data?: string }).data));
    },
  };
}

function isParseError(error: Error, stage: "head" | "body"): boolean {
  if (error instanceof errors.HTTPParserError) return true;
  // These are how undici reports any fault that follows a Content-Length, an unasked 100 or 101, and a status below 100.
  return (
    stage === "head" &&
    (error instanceof errors.ResponseContentLengthMismatchError ||
      (error instanceof errors.SocketError && error.message.startsWith("bad ")) ||
      error.name === "AssertionError")
  );
}
