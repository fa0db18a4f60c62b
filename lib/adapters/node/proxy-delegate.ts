// Lets a bot behind `botseal proxy` leave each request's authorization to that proxy.
import type { AuthorizerDependencies } from "../../bot/client/authorize.ts";
import type { RequestPermit, OutboundRequest } from "../../bot/client/permit.ts";
import { startTimeLimits, type Timeouts } from "../../bot/client/time-limits.ts";
import { parseContentSignal } from "../../protocol/robots/content-signal.ts";
import type { ChooseProxy } from "./egress.ts";
import {
  CALLER_HEADER,
  CONTENT_SIGNAL_HEADER,
  OVERRIDE_HEADER,
  OVERRIDE_REQUIRED_HEADER,
} from "./proxy-protocol.ts";
import { setBackgroundTimeout } from "./timers.ts";
import type { Network } from "./transport.ts";

/** `botseal proxy` paces and records each request itself. It would have to wait for any lease that was taken here. */
export function createProxyDelegate(
  chooseProxy: ChooseProxy,
  connections: Network["connections"],
  timeouts: Timeouts,
): AuthorizerDependencies["delegateToProxy"] {
  return async (outgoing, checkDestination) => {
    const proxy = chooseProxy(outgoing.url);
    if (!proxy) return undefined;
    // The child of `botseal run` is not told where the database is.
    if (!proxy.startedByRun) await checkDestination(outgoing.url);
    const isBotsealProxy = await (await connections()).usesBotsealProxy(outgoing.url);
    return isBotsealProxy ? permitForBotsealProxy(outgoing, timeouts) : undefined;
  };
}

function permitForBotsealProxy(
  { url, callerId, signal, override }: OutboundRequest,
  timeouts: Timeouts,
): RequestPermit {
  const headers: RequestPermit["headers"] = {};
  if (callerId !== undefined) headers[CALLER_HEADER] = encodeURIComponent(callerId);
  if (override) Object.assign(headers, { [OVERRIDE_HEADER]: url.href, [OVERRIDE_REQUIRED_HEADER]: "1" });
  const contentSignal = {};
  const limits = startTimeLimits(timeouts, signal, setBackgroundTimeout);
  // No bytes flow while the proxy waits for a lease, so hold off the idle timeout. The proxy has its own.
  const keepAliveTimer = setInterval(limits.progress, Math.min(timeouts.maxIdleSeconds * 500, 1000)).unref();
  limits.signal.addEventListener("abort", () => clearInterval(keepAliveTimer));
  return {
    headers,
    contentSignal,
    signal: limits.signal,
    onResponse(_, fields) {
      clearInterval(keepAliveTimer);
      const preferences = parseContentSignal(String(fields[CONTENT_SIGNAL_HEADER.toLowerCase()] ?? ""));
      Object.assign(contentSignal, Object.fromEntries(preferences));
    },
    progress: limits.progress,
    onComplete() {},
    releaseSlot() {},
    finish() {
      clearInterval(keepAliveTimer);
      limits.stop();
    },
  };
}
