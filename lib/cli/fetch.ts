import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { loadBot } from "../adapters/node/bot/load-bot.ts";
import { MEBIBYTE, readBytes } from "../adapters/node/files.ts";
import { BotsealError } from "../base/errors.ts";
import { RefusalError } from "../bot/client/refusal.ts";
import { explainCause, networkCause } from "../protocol/http/network-failure.ts";
import { command, type CommonOptions, type NetworkFlags, withAddressOptions } from "./command.ts";
import { exitOnOutputError, print, printMessage } from "./output.ts";
import { reportRefusal } from "./refusal.ts";
import { parseWholeNumber } from "./request-input.ts";

interface FetchFlags extends CommonOptions, NetworkFlags {
  ignoreRobots?: boolean;
  callerId?: string;
  via?: string;
  maxIdleSeconds?: number;
}

export function fetchCommand(): Command {
  const fetch = command(
    "fetch",
    "fetch a URL as the bot: signed, and obeying robots.txt",
    "botseal fetch https://shop.example/page > page.html",
  )
    .argument("<url>")
    .option("--ignore-robots", "override robots.txt, on the record, if the bot file allows it")
    .option("--via <url>", "go out through this proxy (default: HTTPS_PROXY or HTTP_PROXY)")
    .option(
      "--max-idle-seconds <seconds>",
      "the longest that the site may stay silent (default: 30)",
      parseWholeNumber,
    )
    .option("--caller-id <id>", "who asked, for the record");
  return withAddressOptions(fetch).action((url: string, options: FetchFlags) =>
    run(url, options).catch((error: unknown) => reportFetchError(error, options)),
  );
}

async function run(target: string, options: FetchFlags): Promise<void> {
  const { allowPrivate, dns, ignoreRobots, callerId, maxIdleSeconds } = options;
  const bot = await loadBot({ allowPrivate, dns, proxy: options.via, maxIdleSeconds });
  const { status, url, warnings, contentSignal, headers, body } = await bot.fetch(target, {
    respectRobots: !ignoreRobots,
    tool: "botseal fetch",
    callerId,
  });
  printMessage(
    `${status} ${url}`,
    ...warnings.map(() => "robots.txt was overridden, and that is on record."),
  );
  if (options.json) {
    const text = body ? new TextDecoder().decode(await readBytes(body, "The body", 64 * MEBIBYTE)) : "";
    print(
      options,
      { status, url, warnings, contentSignal, headers: Object.fromEntries(headers), body: text },
      [],
    );
  } else if (body) {
    await printBody(body);
  }
}

/** When the reader leaves early, as `head` does, the process ends only after the request's end is on record. */
async function printBody(body: ReadableStream<Uint8Array>): Promise<void> {
  let outputError: Error | undefined;
  process.stdout.off("error", exitOnOutputError).on("error", (error: Error) => {
    outputError = error;
    process.once("beforeExit", () => exitOnOutputError(error));
  });
  await pipeline(body, process.stdout, { end: false }).catch((error: unknown) => {
    if (!outputError) throw error;
  });
}

function reportFetchError(error: unknown, options: FetchFlags): void {
  if (error instanceof RefusalError) {
    reportRefusal(error, options);
    if (error.code === "address-refused" && !options.allowPrivate) {
      printMessage("For a site on this machine, add --allow-private.");
    }
  } else if (error instanceof TypeError && error.cause) {
    throw new BotsealError("fetch-failed", `The request failed: ${explainCause(networkCause(error))}.`);
  } else {
    throw error;
  }
}
