import type { IncomingMessage, ServerResponse } from "node:http";
import { isTrustedProxy, toReceivedRequest } from "../../../protocol/http/received.ts";
import {
  createDecider,
  type GateDependencies,
  refusalResponse,
  resultHeaders,
} from "../../../verify/gate/decide.ts";
import { forwardAuth } from "../../../verify/gate/forward-auth.ts";

// Node drops any headers beyond this count, which could include the proxy's X-Forwarded headers.
const MAX_HEADERS = 1000;

/** Returns a handler for a web server's forward-auth requests. */
export function createGateHandler(
  parts: GateDependencies,
): (authRequest: IncomingMessage, response: ServerResponse) => Promise<unknown> {
  const { proxies, verifierConfig } = parts;
  const decide = forwardAuth(createDecider(parts), verifierConfig);

  return async (authRequest, response) => {
    const peer = authRequest.socket.remoteAddress;
    if (!isTrustedProxy(peer, proxies))
      return response.writeHead(421).end(`Start the gate with --trusted-proxy ${peer}\n`);
    if (authRequest.rawHeaders.length / 2 >= MAX_HEADERS)
      return response.writeHead(431).end("Too many headers.\n");
    const decision = await decide(toReceivedRequest(authRequest, {}, proxies));
    const { status = 200, headers, body } = refusalResponse(decision, verifierConfig) ?? {};
    return response.writeHead(status, { ...resultHeaders(decision), ...headers }).end(body);
  };
}
