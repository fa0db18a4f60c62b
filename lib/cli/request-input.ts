import { type Command, InvalidArgumentError } from "commander";
import { MEBIBYTE } from "../adapters/node/files.ts";
import type { NetworkOptions } from "../adapters/node/transport.ts";
import { nodePlatform } from "../adapters/node/verify/create-verifier.ts";
import { BotsealError } from "../base/errors.ts";
import { WORDS } from "../locales/words.ts";
import { requireHttpUrl } from "../protocol/http/host.ts";
import { MAX_PASTE_BYTES, type RequestOverrides, requirePaste } from "../tools/capture/paste.ts";
import { type PasteVerification, verifyPaste } from "../tools/inspector/verify-paste.ts";
import { skippedNote } from "../tools/inspector/paste-report.ts";
import type { VerifierConfig } from "../verify/verifier/context.ts";
import { createVerifierConfig } from "../verify/verifier/verifier.ts";
import { inputName, readInput, readTextInput, parseTimeArgument } from "./command.ts";
import { printMessage } from "./output.ts";

export interface RequestFlags extends RequestOverrides {
  json?: boolean;
  at?: number | "created";
  body?: string;
  maxLifetime?: number;
  allowTestKeys?: boolean;
  agent?: string[];
  trace?: boolean;
}

/** Adds the options of a command that verifies saved requests. */
export function withRequestOptions(target: Command): Command {
  return target
    .option("--at <time>", 'judge as at this time: ISO 8601, Unix seconds, or "created"', (text) =>
      text === "created" ? text : parseTimeArgument(text),
    )
    .option(
      "--url <url>",
      "the URL that was asked for, if the input lacks it",
      (text) => requireHttpUrl(text) && text,
    )
    .option("--host <host>", "the host that was asked for, if the input lacks it")
    .option("--method <method>", "the method, if the input lacks it")
    .option("--path <target>", "the raw path and query, if the input lacks them")
    .option("--body <file>", "the request's body, byte for byte")
    .option(
      "--max-lifetime <seconds>",
      "the longest signature lifetime to accept (default: a day)",
      parseWholeNumber,
    )
    .option("--allow-test-keys", "accept the keys printed in RFCs, with which anybody can sign");
}

export function parseWholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

/** A saved request may be for any host, and verifying it does not consume its nonce. */
export function configForSavedRequests(flags: RequestFlags, network: NetworkOptions): VerifierConfig {
  const { agent: agents, allowTestKeys, maxLifetime: maxLifetimeSeconds } = flags;
  return createVerifierConfig(
    { hosts: "any", pins: network.pins, replay: false, agents, allowTestKeys, maxLifetimeSeconds },
    nodePlatform(network),
  );
}

export interface SavedRequestVerdict extends PasteVerification {
  line: number;
  arrivedAt: number | undefined;
  omitsSignature: boolean | undefined;
}

/** These options describe one request. With several, they would override each request's own values. */
const SINGLE_REQUEST_OPTIONS = {
  url: "--url",
  path: "--path",
  body: "--body",
  ip: "--ip",
  userAgent: "--user-agent",
};

/** Verifies every request in the file. The time is `--at` if given, otherwise that of the log line, otherwise now. */
export async function verifySavedRequests(
  file: string,
  flags: RequestFlags,
  verifierConfig: VerifierConfig,
): Promise<SavedRequestVerdict[]> {
  const name = inputName(file);
  const { requests, skipped } = requirePaste(await readTextInput(file, MAX_PASTE_BYTES), name);
  const [, option] = Object.entries(SINGLE_REQUEST_OPTIONS).find(([flag]) => flag in flags) ?? [];
  if (option && requests.length > 1) {
    throw new BotsealError(
      "bad-argument",
      `${name} holds ${requests.length} requests, and ${option} describes one.`,
      {
        hint: "Give one request, or leave the option out.",
      },
    );
  }
  if (skipped.length > 0) printMessage(skippedNote(skipped, WORDS.en));

  const body = flags.body === undefined ? undefined : await readInput(flags.body, 256 * MEBIBYTE);
  const results = [];
  for (const { line, captured } of requests) {
    const judged = await verifyPaste(verifierConfig, captured, flags, {
      at: flags.at ?? captured.time,
      body,
      trace: flags.trace,
    });
    if (judged.missing.length > 0)
      throw missingPartsError(
        judged.missing,
        requests.length > 1 ? `the request at line ${line}` : "the input",
      );
    const arrivedAt = captured.time ?? (flags.at === "created" ? undefined : flags.at);
    results.push({ ...judged, line, arrivedAt, omitsSignature: captured.omitsSignature });
  }
  return results;
}

function missingPartsError(missing: readonly string[], subject: string): BotsealError {
  return new BotsealError(
    "request-unreadable",
    `The signature covers the ${missing.join(" and the ")}, which ${subject} lacks.`,
    {
      hint: `Add ${missing.map((part) => `--${part}`).join(" and ")}.`,
    },
  );
}
