import type { Command } from "commander";
import { runBehindProxy } from "../proxy/child.ts";
import { toBotsealError } from "../proxy/error-responses.ts";
import type { ProxyOutcome } from "../proxy/server.ts";
import { hasCode, messageOf } from "../base/errors.ts";
import { newPassword, RESERVED_NAME } from "../database/callers.ts";
import { command } from "./command.ts";
import { printMessage } from "./output.ts";
import { type ProxyFlags, startProxyFromFlags, withProxyOptions } from "./proxy.ts";
import { createRunSummary } from "./run-summary.ts";

// The exit statuses that a shell uses.
const EXIT_CANNOT_RUN = 126;
const EXIT_NOT_FOUND = 127;

export function runCommand(): Command {
  const run = command(
    "run",
    "run a crawler behind a proxy of its own, so that it crawls as the bot",
    "botseal run -- scrapy crawl shop",
  )
    .argument("<command...>", "the program and its arguments")
    .passThroughOptions();
  return withProxyOptions(run, 0).action(runCrawler);
}

async function runCrawler(commandLine: string[], flags: ProxyFlags): Promise<void> {
  const token = newPassword();
  const summary = createRunSummary(flags.maxWaitSeconds);
  const logError = logEachErrorCodeOnce(flags);
  let hasCrawlerEnded = false;
  const proxy = await startProxyFromFlags(flags, {
    token,
    onEnd({ failure, ...rest }) {
      // What the crawler left waiting fails only because the proxy stops, and is counted as given up.
      const outcome = hasCrawlerEnded ? rest : { ...rest, failure };
      summary.count(outcome);
      logError(outcome);
    },
    onGiveUp: summary.countGiveUp,
  });
  const proxyUrl = `http://${RESERVED_NAME}:${token}@${proxy.url.host}`;
  const status = await runBehindProxy(commandLine, proxyUrl, proxy).catch(async (error: unknown) => {
    const isMissing = hasCode(error, "ENOENT");
    printMessage(
      `${commandLine[0]} cannot be run: ${isMissing ? "there is no such program" : messageOf(error)}.`,
    );
    await proxy.stop(0);
    process.exit(isMissing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
  });
  hasCrawlerEnded = true;
  await proxy.stop(0);
  if (proxy.requests() === 0) {
    printMessage(
      `No request came through the proxy. If ${commandLine[0]} fetched anything, that was not signed or checked.`,
      "It must use the proxy in HTTPS_PROXY, with its password, and trust the certificate in SSL_CERT_FILE.",
    );
  } else printMessage(...summary.lines().map((line) => `botseal: ${line}`));
  process.exit(status);
}

/** Most crawlers log only the 403, which looks as if it came from the site. */
function logEachErrorCodeOnce({ allowPrivate }: ProxyFlags): (outcome: ProxyOutcome) => void {
  const loggedCodes = new Set<string>();
  return ({ failure: cause }) => {
    if (!cause) return;
    const failure = toBotsealError(cause);
    if (loggedCodes.has(failure.code)) return;
    loggedCodes.add(failure.code);
    printMessage(`botseal: ${failure.message}`);
    if (failure.code === "address-refused" && !allowPrivate) {
      printMessage("For a site on this machine, add --allow-private before the command.");
    }
  };
}
