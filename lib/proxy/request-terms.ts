// What a client's `Botseal-*` headers may say of a request: whom it is for, and that it overrides robots.txt.
import type { IncomingMessage } from "node:http";
import type { OutboundRequest } from "../bot/client/permit.ts";
import { parseHttpUrl } from "../protocol/http/host.ts";
import { percentDecode } from "../protocol/http/message.ts";
import {
  CALLER_HEADER,
  OVERRIDE_HEADER,
  OVERRIDE_REQUIRED_HEADER,
  type OverrideWarning,
} from "../adapters/node/proxy-protocol.ts";
import type { Client } from "./access.ts";
import { ProxyError } from "./request.ts";

/** Stores the record of an override, or rejects. */
export type RecordOverride = (url: URL, callerId: string) => Promise<void>;

export interface RequestTerms extends Pick<OutboundRequest, "callerId" | "override"> {
  /** Set whenever the client asked for an override. */
  warning?: OverrideWarning;
}

/** `recordOverride` is undefined if the bot file allows no overrides. */
export function termsOf(
  request: IncomingMessage,
  url: URL,
  client: Client,
  recordOverride: RecordOverride | undefined,
): RequestTerms {
  const callerId = callerIdOf(request, client);
  const named = textOf(request, OVERRIDE_HEADER);
  if (named === undefined) return { callerId };
  const { caller } = client;
  if (!caller?.mayOverride || !recordOverride) {
    if (!(OVERRIDE_REQUIRED_HEADER in request.headers)) return { callerId, warning: "override-not-allowed" };
    const message =
      "An override needs a caller who may override, and robots.allowOverride in the proxy's bot file.";
    throw new ProxyError(403, "override-not-allowed", message);
  }
  // Clients repeat their headers when they follow a redirect.
  if (withoutFragment(parseHttpUrl(named)) !== withoutFragment(url))
    return { callerId, warning: "override-other-url" };
  return { callerId, warning: "robots-overridden", override: () => recordOverride(url, caller.name) };
}

function callerIdOf(request: IncomingMessage, { caller, findCaller }: Client): string | undefined {
  if (caller) return caller.name;
  const text = textOf(request, CALLER_HEADER);
  if (text === undefined) return undefined;
  const callerId = percentDecode(text);
  if (!findCaller(callerId)) return callerId;
  const message = "Botseal-Caller-Id names a registered caller. Give that caller's own password instead.";
  throw new ProxyError(403, "bad-argument", message);
}

/** Node reads a header as Latin-1, and clients send UTF-8. */
function textOf({ headers }: IncomingMessage, name: string): string | undefined {
  const value = headers[name];
  return typeof value === "string" ? Buffer.from(value, "latin1").toString() : undefined;
}

function withoutFragment(url: URL | undefined): string | undefined {
  return url?.href.split("#", 1)[0];
}
