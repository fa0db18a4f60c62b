// Tells which address a request went to. A host may have several, and undici's pool does not say which socket it chose.
import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { parseAddress } from "../../protocol/http/address.ts";
import type { RawResponseHandler } from "./raw-http.ts";

const addresses = new WeakMap<Socket, string>();
let sending: RawResponseHandler | undefined;

/** `address` may also be a name that a proxy resolves, and is then not kept. */
export function withSiteAddress(socket: Socket, address: string | undefined): Socket {
  const parsed = parseAddress(address ?? "");
  if (parsed) addresses.set(socket, parsed.toString());
  return socket;
}

export function siteAddressOf(socket: Socket): string | undefined {
  return addresses.get(socket);
}

export function reportSiteAddress(handler: RawResponseHandler | undefined, socket: Socket): void {
  const address = addresses.get(socket);
  if (address) handler?.onAddress?.(address);
}

/** Call it from undici's `onConnect`, which is followed in the same tick by the message that names the socket. */
export function expectSocket(handler: RawResponseHandler): void {
  sending = handler;
}

subscribe("undici:client:sendHeaders", (message) => {
  reportSiteAddress(sending, (message as { socket: Socket }).socket);
  sending = undefined;
});
