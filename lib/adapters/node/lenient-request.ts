// Reads the sloppy responses that browsers read, with Node's lenient parser. That parser gives no sign of what it
// forgave, so it could take the rest of one response for the next. Each request therefore has a connection of its own.
import { type ClientRequest, type IncomingMessage, request as httpRequest } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { isRepeatable, networkError, UNREADABLE_RESPONSE } from "../../protocol/http/network-failure.ts";
import { MAX_HEADER_BYTES, parseFailure, type RawRequest, type RawResponseHandler } from "./raw-http.ts";
import { reportSiteAddress } from "./site-address.ts";

const CONNECTION_FIELD = /^(connection|expect|keep-alive|transfer-encoding|upgrade)$/i;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROL_CHARACTERS = /[^\t\x20-\x7E\x80-\xFF]/g;

/** `request.headers` must include Host. The handler gets only well-formed fields. */
export function sendLeniently(
  connect: () => Promise<Socket>,
  request: RawRequest & { path: string },
  handler: RawResponseHandler,
): void {
  let outgoing: ClientRequest | undefined;
  let incoming: IncomingMessage | undefined;
  let ended = false;

  function end(error?: Error): void {
    if (ended) return;
    ended = true;
    outgoing?.destroy();
    if (error) handler.onError(error);
    else handler.onComplete([]);
  }

  function onResponse(response: IncomingMessage): void {
    incoming = response.on("error", end);
    const { statusCode = 0, statusMessage = "", rawHeaders } = response;
    try {
      if (statusCode < 200)
        throw networkError(UNREADABLE_RESPONSE, new Error(`The status is ${statusCode}.`));
      const reason = statusMessage.replace(CONTROL_CHARACTERS, " ");
      handler.onHeaders(statusCode, repairFields(rawHeaders), () => response.resume(), reason);
    } catch (error) {
      return end(error as Error);
    }
    response.on("data", (chunk: Buffer) => ended || handler.onData(chunk) || response.pause()).on("end", end);
  }

  function onError(error: Error & { code?: string; rawPacket?: Buffer }): void {
    // What follows a whole response does not matter.
    if (incoming?.complete) return;
    const isParseError = error.code?.startsWith("HPE_") && error.code !== "HPE_HEADER_OVERFLOW";
    end(isParseError ? parseFailure(UNREADABLE_RESPONSE, error, error.rawPacket) : error);
  }

  function send(socket: Socket): void {
    if (ended) return void socket.destroy();
    reportSiteAddress(handler, socket);
    try {
      outgoing = httpRequest({
        method: request.method,
        path: request.path,
        headers: headersToSend(request),
        createConnection: () => socket,
        insecureHTTPParser: true,
        maxHeaderSize: MAX_HEADER_BYTES,
      });
    } catch (error) {
      socket.destroy();
      throw error;
    }
    outgoing.maxHeadersCount = 0;
    outgoing.on("response", onResponse).on("error", onError);
    outgoing.on(
      "close",
      () => incoming ?? end(networkError(UNREADABLE_RESPONSE, new Error("It switched protocols."))),
    );
    Readable.from((request.body ?? []) as AsyncIterable<Uint8Array>)
      .on("error", end)
      .pipe(outgoing);
  }

  handler.onConnect((reason) => end(reason ?? new Error("The request was aborted.")));
  connect().then(send).catch(end);
}

function headersToSend({ method, headers }: RawRequest): string[] {
  const fields = pairsOf(headers).filter(([name]) => !CONNECTION_FIELD.test(name));
  // Node would otherwise send an empty body in chunks.
  const hasLength = fields.some(([name]) => /^content-length$/i.test(name));
  if (!hasLength && !isRepeatable(method)) fields.push(["content-length", "0"]);
  return [...fields.flat(), "connection", "close"];
}

function repairFields(rawHeaders: string[]): Buffer[] {
  const fields = pairsOf(rawHeaders)
    .map(([name, value]) => [name.trim(), value.replace(CONTROL_CHARACTERS, " ").trim()] as const)
    .filter(([name]) => TOKEN.test(name));
  // The parser has gone by the transfer coding, so the length is false.
  const hasCoding = fields.some(([name]) => /^transfer-encoding$/i.test(name));
  return fields
    .filter(([name]) => !(hasCoding && /^content-length$/i.test(name)))
    .flatMap((field) => field.map((text) => Buffer.from(text, "latin1")));
}

function pairsOf(fields: string[]): [name: string, value: string][] {
  return fields.flatMap((name, index) => (index % 2 === 0 ? [[name, fields[index + 1]!]] : []));
}
