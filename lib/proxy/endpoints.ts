// Answers requests whose target is a path. A web page can send these to any port, so they are never forwarded.
import type { IncomingMessage, ServerResponse } from "node:http";
import { isLoopback } from "../protocol/http/host.ts";
import { type Access, parseCredentials } from "./access.ts";
import { badRequestError, parseAuthority, ProxyError } from "./request.ts";

export interface Endpoints {
  /** Returns the body of `/metrics`. */
  metrics?: () => Promise<string>;
  /** For `/healthz`: returns the code of what keeps the proxy from crawling, if anything does. */
  problemCode?: () => Promise<string | undefined>;
}

export async function answerDirectRequest(
  { metrics, problemCode }: Endpoints,
  access: Access,
  { url = "", headers }: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const [path] = url.split("?", 1);
  if (path === "/healthz" && problemCode) {
    const code = await problemCode();
    response
      .writeHead(code ? 503 : 200, { "content-type": "application/json", "cache-control": "no-store" })
      .end(`${JSON.stringify({ status: code ? "unavailable" : "ok", code })}\n`);
    return;
  }
  // With DNS rebinding, a page can also point its own host name at this port, and then read the response.
  const hostHeaderOrigin = parseAuthority("http:", headers.host ?? "");
  const isDnsRebinding = access.hasToken(undefined) && !(hostHeaderOrigin && isLoopback(hostHeaderOrigin));
  if (path !== "/metrics" || !metrics || isDnsRebinding) {
    throw badRequestError("This is a proxy. Set it as your client's proxy, and ask for a site's URL.");
  }
  // A caller may be a customer, and the figures are about all of them.
  if (!access.hasToken(parseCredentials(headers.authorization ?? headers["proxy-authorization"]))) {
    throw new ProxyError(
      401,
      "bad-argument",
      "Give the proxy's own password, as a Bearer token or a password.",
    );
  }
  const text = await metrics();
  response.writeHead(200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }).end(text);
}
