import type { Command } from "commander";
import { readBotFile } from "../adapters/node/bot/bot-file.ts";
import { onTrouble } from "../base/trouble.ts";
import { logHealthChanges, createProxyLog } from "../proxy/log.ts";
import { loadOrCreateToken } from "../proxy/token-file.ts";
import type { ProxyOptions, RunningProxy } from "../proxy/start.ts";
import { command, type CommonOptions, type NetworkFlags, withAddressOptions } from "./command.ts";
import { EXIT, exitOnOutputError, print, printMessage } from "./output.ts";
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

interface ServiceFlags extends ProxyFlags {
  password: boolean;
  graceSeconds: number;
  printCertificate?: boolean;
}

// Docker kills a container ten seconds after SIGTERM, and the record must be written by then.
const DEFAULT_GRACE_SECONDS = 8;
/** npm passes on a signal that the whole process group got too, so one that soon is no second request to stop. */
const REPEATED_SIGNAL_MS = 1000;

export function proxyCommand(): Command {
  const proxy = command(
    "proxy",
    "run an HTTP proxy that crawls as the bot, for a client in any language",
    'botseal proxy\n  curl -L -x "http://worker:$(cat .botseal/proxy-token)@127.0.0.1:8422" --cacert .botseal/proxy-ca.pem https://shop.example/',
  );
  return withProxyOptions(proxy, 8422)
    .option("--no-password", "serve every user of this machine; only on loopback")
    .option(
      "--grace-seconds <seconds>",
      "the longest that a stop takes",
      parseWholeNumber,
      DEFAULT_GRACE_SECONDS,
    )
    .option("--print-certificate", "print the certificate that clients must trust, and start nothing")
    .action((flags: ServiceFlags) => (flags.printCertificate ? printCertificate(flags) : serve(flags)));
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
  settings: Pick<ProxyOptions, "token" | "log" | "onEnd" | "onGiveUp">,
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

async function printCertificate(flags: ServiceFlags): Promise<void> {
  const { loadOrCreateAuthority } = await import("../proxy/authority-files.ts");
  const { certificate } = await loadOrCreateAuthority();
  print(flags, { certificate }, certificate.trim());
}

async function serve(flags: ServiceFlags): Promise<void> {
  const log = createProxyLog(process.stderr);
  onTrouble(({ code, message }) => log.writeBounded("warn", "trouble", message, { code }));
  // Unlike other commands, this one goes on when nobody reads its output.
  process.stdout.off("error", exitOnOutputError).on("error", () => {});
  // In a wrong folder, say so before a password is left there.
  await readBotFile();
  const { token, tokenFile } = flags.password
    ? await loadOrCreateToken()
    : { token: undefined, tokenFile: null };
  const proxy = await startProxyFromFlags(flags, { token, log });
  const stopSignal = nextStopSignal();

  const health = await proxy.checkHealth();
  const { url, userAgent, certificateFile } = proxy;
  const facts = {
    url: url.origin,
    userAgent,
    keyId: health.key?.id ?? null,
    certificate: certificateFile,
    tokenFile,
  };
  const lines = [
    `The proxy is listening on ${url.origin}, as ${userAgent}.`,
    token
      ? `Its password is in ${tokenFile ?? "BOTSEAL_PROXY_TOKEN"}.`
      : "It serves every user of this machine.",
    `Its clients must trust ${certificateFile ?? "the certificate that --print-certificate prints"}.`,
  ];
  log.write("info", "start", lines.join(" "), facts);
  if (flags.json) print(flags, facts, []);
  else if (process.stderr.isTTY) printMessage(...lines);
  const stopLoggingHealth = logHealthChanges(log, proxy.checkHealth, health);

  await stopSignal;
  stopLoggingHealth();
  log.write("info", "stopping", `The proxy stops within ${flags.graceSeconds} seconds.`);
  const hurry = new AbortController();
  setTimeout(() => void nextStopSignal().then(() => hurry.abort()), REPEATED_SIGNAL_MS);
  await proxy.stop(flags.graceSeconds * 1000, hurry.signal);
  log.flush();
  log.write("info", "stop", "The proxy has stopped.", { requests: proxy.requests() });
  process.exit(EXIT.yes);
}

/** The listeners stay, so that a further signal cannot end the process before the record is complete. */
function nextStopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
}
