import { BotsealError } from "../base/errors.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { isLoopback } from "../protocol/http/host.ts";
import { directoryFilePath, readDirectoryExpiry } from "../adapters/node/bot/directory-file.ts";
import { loadCrawler } from "../adapters/node/bot/crawler.ts";
import type { BotOptions } from "../adapters/node/bot/load-bot.ts";
import { portOf, createProxyChooser } from "../adapters/node/egress.ts";
import { getOutbound } from "../adapters/node/outbound.ts";
import { type LoadedAuthority, loadOrCreateAuthority } from "./authority-files.ts";
import { createCallerCache } from "./caller-cache.ts";
import { createIssuer } from "./certificates.ts";
import { type CheckHealth, createHealthCheck } from "./health.ts";
import type { ProxyLog } from "./log.ts";
import { createMetrics } from "./metrics.ts";
import { createOverrideRecorder } from "./override-recorder.ts";
import { type ProxyOutcome, serveProxy } from "./server.ts";
import { createWaitingRoom } from "./waiting-room.ts";

/** If `/healthz` was asked this recently, a load balancer may stand in front. */
const BALANCER_SILENCE_MS = 60_000;
/** During a stop the port then stays open for this long, or for half the grace, so that the balancer can notice. */
const BALANCER_NOTICE_MS = 4000;
/** The share of the grace for which requests may still get their turns. The rest is for their answers. */
const WAITING_SHARE = 0.75;

export interface ProxyOptions {
  port: number;
  address: string;
  token: string | undefined;
  bot: BotOptions;
  log?: ProxyLog;
  onEnd?: (outcome: ProxyOutcome) => void;
  /** Called for each request that leaves while the pace holds it back. */
  onGiveUp?: (url: URL) => void;
}

export interface RunningProxy extends Omit<LoadedAuthority, "key"> {
  /** Without the token. */
  url: URL;
  userAgent: string;
  requests(): number;
  checkHealth: CheckHealth;
  /** Serves what it can within `graceMs`, or until `hurry` aborts, and then completes the record. */
  stop(graceMs: number, hurry?: AbortSignal): Promise<void>;
}

/** Starts a proxy for the working folder's bot. */
export async function startProxy({
  port,
  address,
  token,
  log,
  onEnd,
  onGiveUp,
  ...options
}: ProxyOptions): Promise<RunningProxy> {
  const host = address.includes(":") ? `[${address}]` : address;
  if (token === undefined && address !== "localhost" && parseAddress(address)?.range() !== "loopback") {
    throw new BotsealError(
      "bad-argument",
      `On ${address}, the proxy would sign for anybody who reaches it.`,
      { hint: "--no-password is only for loopback. Leave it out, or leave out --listen." },
    );
  }
  refuseProxyLoop(options.bot.proxy, host, port);

  const crawler = await loadCrawler(options.bot);
  try {
    const { key, ...certificate } = await loadOrCreateAuthority();
    const callers = crawler.database && createCallerCache(crawler.database, crawler.exclusionSources.store);
    const checkHealth = createHealthCheck(crawler, callers);
    const metrics = createMetrics();
    const directoryExpiry = () => readDirectoryExpiry(directoryFilePath(options.bot.config));
    const outbound = getOutbound(crawler.bot);
    const waitingRoom = createWaitingRoom(
      metrics.measure(outbound.authorizeRequest),
      onGiveUp,
      outbound.countRefusal,
    );
    let healthAskedAt = -Infinity;
    let isStopping = false;
    const server = await serveProxy({
      outbound: { ...outbound, authorizeRequest: waitingRoom.authorizeRequest },
      issueCertificate: await createIssuer({ key, ...certificate }),
      port,
      address,
      token,
      callers,
      recordOverride: createOverrideRecorder(crawler, log),
      metrics: async () => metrics.text(await checkHealth(), isStopping, await directoryExpiry()),
      async problemCode() {
        healthAskedAt = performance.now();
        return isStopping ? "stopping" : (await checkHealth()).problem?.code;
      },
      onEnd(outcome) {
        metrics.count(outcome);
        log?.outcome(outcome);
        onEnd?.(outcome);
      },
      onTurnedAway: log?.outcome,
    });
    return {
      ...certificate,
      url: new URL(`http://${host}:${server.port}`),
      userAgent: crawler.bot.userAgent,
      requests: metrics.requests,
      checkHealth,
      async stop(graceMs, hurry) {
        isStopping = true;
        const hasBalancer = performance.now() - healthAskedAt < BALANCER_SILENCE_MS;
        if (graceMs === 0) waitingRoom.close();
        else setTimeout(waitingRoom.close, graceMs * WAITING_SHARE).unref();
        const listenMs = hasBalancer ? Math.min(BALANCER_NOTICE_MS, graceMs / 2) : 0;
        await server.close(graceMs, { listenMs, hurry });
        await crawler.close();
      },
    };
  } catch (error) {
    await crawler.close();
    throw error;
  }
}

/** The shell that starts the proxy often has HTTPS_PROXY or HTTP_PROXY set to it, for its clients. */
function refuseProxyLoop(proxySetting: BotOptions["proxy"], host: string, port: number): void {
  const chooseProxy = createProxyChooser(proxySetting);
  for (const site of ["https://site.invalid", "http://site.invalid"]) {
    const upstream = chooseProxy(new URL(site))?.url;
    if (!upstream || portOf(upstream) !== port) continue;
    if (!isLoopback(upstream) && upstream.hostname !== host) continue;
    throw new BotsealError(
      "bad-argument",
      `The proxy would send its requests to itself, at ${upstream.host}.`,
      {
        hint: "HTTPS_PROXY and HTTP_PROXY name the proxy that it sends through. Set them to its address only for its clients.",
      },
    );
  }
}
