import type { Command } from "commander";
import type { ProxyOptions, RunningProxy } from "../proxy/start.ts";
import { command, type CommonOptions, type NetworkFlags, withAddressOptions } from "./command.ts";
import { EXIT, print, printMessage } from "./output.ts";
import { parseWholeNumber } from "./request-input.ts";

export interface ProxyFlags extends CommonOptions, NetworkFlags {
  port: number;
  listen: string;
  via?: string;
  maxInFlight?: number;
  maxWaitSeconds?: number;
  maxRequestSeconds?: number;
  maxIdleSeconds?: number;
}

// Docker kills a container ten seconds after SIGTERM, and the record must be written by then.
const SHUTDOWN_GRACE_MS = 8000;

export function proxyCommand(): Command {
  const proxy = command(
    "proxy",
    "run an HTTP proxy that crawls as the bot, for a client in any language",
    "botseal proxy\n  curl -L -x http://127.0.0.1:8422 --cacert .botseal/proxy-ca.pem https://shop.example/",
  );
  return withProxyOptions(proxy, 8422).action(serve);
}

export function withProxyOptions(target: Command, defaultPort: number): Command {
  return withAddressOptions(target)
    .option("--port <port>", "the port to listen on, or 0 for any free one", parseWholeNumber, defaultPort)
    .option("--listen <address>", "the address to listen on", "127.0.0.1")
    .option("--via <url>", "go out through this proxy (default: HTTPS_PROXY or HTTP_PROXY)")
    .option(
      "--max-in-flight <count>",
      "the most requests to one origin at once (default: 2)",
      parseWholeNumber,
    )
    .option(
      "--max-wait-seconds <seconds>",
      "the longest wait for a turn (default: as long as the client stays)",
      parseWholeNumber,
    )
    .option(
      "--max-request-seconds <seconds>",
      "the longest that a request takes (default: 300)",
      parseWholeNumber,
    )
    .option(
      "--max-idle-seconds <seconds>",
      "the longest that a site may stay silent (default: 30)",
      parseWholeNumber,
    );
}

export async function startProxyFromFlags(
  flags: ProxyFlags,
  settings: Pick<ProxyOptions, "token" | "onEnd" | "onGiveUp">,
): Promise<RunningProxy> {
  // Imported lazily, because no other command needs the X.509 library.
  const { startProxy } = await import("../proxy/start.ts");
  const {
    port,
    listen,
    via,
    allowPrivate,
    dns,
    maxInFlight,
    maxWaitSeconds = Infinity,
    maxRequestSeconds,
    maxIdleSeconds,
  } = flags;
  const bot = {
    proxy: via,
    allowPrivate,
    dns,
    maxInFlight,
    maxWaitSeconds,
    maxRequestSeconds,
    maxIdleSeconds,
  };
  return startProxy({ ...settings, port, address: listen, bot });
}

async function serve(flags: ProxyFlags): Promise<void> {
  const proxy = await startProxyFromFlags(flags, {
    token: process.env.BOTSEAL_PROXY_TOKEN?.trim() || undefined,
  });
  const { url, userAgent, certificate } = proxy;
  const stopSignal = new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));
  printMessage(
    `The proxy is listening on ${url.origin}, as ${userAgent}.`,
    `Its clients must trust ${certificate}.`,
  );
  if (flags.json) print(flags, { url: url.origin, userAgent, certificate }, []);
  await stopSignal;
  await proxy.stop(SHUTDOWN_GRACE_MS);
  process.exit(EXIT.yes);
}
