import { resolve } from "node:path";
import { BotsealError } from "../base/errors.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { isLoopback } from "../protocol/http/host.ts";
import { type BotOptions, loadCrawler } from "../adapters/node/bot/load-bot.ts";
import { portOf, createProxyChooser } from "../adapters/node/egress.ts";
import { getOutbound } from "../adapters/node/outbound.ts";
import { CERTIFICATE_FILE, loadOrCreateAuthority } from "./authority-files.ts";
import { createIssuer } from "./certificates.ts";
import { createMetrics } from "./metrics.ts";
import { type ProxyOutcome, serveProxy } from "./server.ts";
import { createWaitingRoom } from "./waiting-room.ts";

export interface ProxyOptions {
  port: number;
  address: string;
  token: string | undefined;
  bot: BotOptions;
  onEnd?: (outcome: ProxyOutcome) => void;
  /** Called for each request that leaves while the pace holds it back. */
  onGiveUp?: (url: URL) => void;
}

export interface RunningProxy {
  /** Without the token. */
  url: URL;
  userAgent: string;
  /** The path of the certificate that clients must trust. */
  certificate: string;
  requests(): number;
  /** Gives the requests in flight `graceMs` to finish, and then writes their records. */
  stop(graceMs: number): Promise<void>;
}

/** Starts a proxy for the working folder's bot, with that folder's certificate authority. */
export async function startProxy({
  port,
  address,
  token,
  onEnd,
  onGiveUp,
  ...options
}: ProxyOptions): Promise<RunningProxy> {
  const host = address.includes(":") ? `[${address}]` : address;
  if (token === undefined && address !== "localhost" && parseAddress(address)?.range() !== "loopback") {
    throw new BotsealError(
      "bad-argument",
      `On ${address}, the proxy would sign for anybody who reaches it.`,
      {
        hint: "Set BOTSEAL_PROXY_TOKEN to a long random password, or leave out --listen.",
      },
    );
  }
  refuseProxyLoop(options.bot.proxy, host, port);

  const crawler = await loadCrawler(options.bot);
  try {
    const metrics = createMetrics(crawler.bot);
    const outbound = getOutbound(crawler.bot);
    const waitingRoom = createWaitingRoom(outbound.authorizeRequest, onGiveUp);
    const server = await serveProxy({
      outbound: { ...outbound, authorizeRequest: waitingRoom.authorizeRequest },
      issueCertificate: await createIssuer(await loadOrCreateAuthority()),
      port,
      address,
      token,
      metrics: metrics.text,
      onEnd(outcome) {
        metrics.count(outcome);
        onEnd?.(outcome);
      },
    });
    return {
      url: new URL(`http://${host}:${server.port}`),
      userAgent: crawler.bot.userAgent,
      certificate: resolve(CERTIFICATE_FILE),
      requests: metrics.requests,
      async stop(graceMs) {
        waitingRoom.close();
        await server.close(graceMs);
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
