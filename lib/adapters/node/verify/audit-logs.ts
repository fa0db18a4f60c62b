import * as z from "zod";
import { BotsealError } from "../../../base/errors.ts";
import { parseFields } from "../../../base/fields.ts";
import { createOptionsCheck, option, type OptionChecks } from "../../../base/options.ts";
import { tallyChunks } from "../../../tools/audit/audit.ts";
import { type ReadChunk, readLogs } from "../../../tools/audit/reading.ts";
import type { Audit } from "../../../tools/audit/types.ts";
import { TrackedPins } from "../../../tools/audit/pins.ts";
import { createRobotsCheck } from "../../../tools/audit/robots.ts";
import { formatSkippedLines } from "../../../tools/audit/text.ts";
import { extendCatalogue } from "../../../verify/crawlers/catalogue.ts";
import { buildIdentifier } from "../../../verify/crawlers/identifier.ts";
import type { Hosts } from "../../../verify/verifier/hosts.ts";
import { VERIFIER_SETTING_CHECKS, createVerifierConfig } from "../../../verify/verifier/verifier.ts";
import { IDENTIFIER_CHECKS, type IdentifierOptions, identifierDependencies } from "./create-identifier.ts";
import { nodePlatform } from "./create-verifier.ts";
import { type LogSource, logText, unlessAborted } from "./log-source.ts";

/** The options of {@link auditLogs}. */
export interface AuditOptions extends IdentifierOptions {
  /** Accept logged signatures for these hosts only. By default any host will do. */
  hosts?: Hosts | undefined;
  /** Addresses, CIDR ranges or names of CDNs, behind which the client is taken from a logged X-Forwarded-For. An empty list says that there are none. */
  trustedProxies?: readonly string[] | undefined;
  /** The nginx `log_format` or Apache `LogFormat` that wrote the logs. By default, each line's layout is recognised. */
  logFormat?: string | undefined;
  /** The content of the site's robots.txt. Each crawler then has `disallowed`. */
  robots?: string | Uint8Array | undefined;
  /** Count only the requests from this time on, in Unix seconds. A line with no time is then left out. */
  from?: number | undefined;
  /** Count only the requests up to and including this second, in Unix seconds. A line with no time is then left out. */
  to?: number | undefined;
  /** Called periodically with the number of lines read. */
  onProgress?: ((lines: number) => void) | undefined;
  /** Ends the audit, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Ends the reading. The audit then resolves to the report so far, with the notice `interrupted`. */
  stop?: AbortSignal | undefined;
}

const abortSignal = z.instanceof(AbortSignal, { error: "Give an AbortSignal." });

const checkAuditOptions = createOptionsCheck("auditLogs", {
  ...IDENTIFIER_CHECKS,
  hosts: VERIFIER_SETTING_CHECKS.hosts,
  trustedProxies: VERIFIER_SETTING_CHECKS.trustedProxies,
  onProgress: option.callback,
  logFormat: option.text,
  robots: option.bytes,
  from: option.seconds,
  to: option.seconds,
  signal: abortSignal,
  stop: abortSignal,
} satisfies OptionChecks<AuditOptions>);

const stream = z.custom((value) => Symbol.asyncIterator in Object(value));
const sourceList = z.array(
  z.union(
    [option.text, stream, z.strictObject({ name: option.text, stream })],
    "Give a path, a stream, or { name, stream }.",
  ),
);

/**
 * Finds out from access logs which bots crawled a site and what each cost, as `botseal logs` does. The logs are
 * streamed in order, plain or compressed, and may be in any layout that docs/log-formats.md lists.
 *
 * @throws {@link BotsealError} `file-missing` or `file-unreadable` when a log cannot be read, or no line is in a known format.
 * @example
 * ```ts
 * import { auditLogs } from "botseal";
 *
 * const audit = await auditLogs(["access.log", "access.log.1.gz"], { signal: AbortSignal.timeout(60_000) });
 * for (const { token, genuine, impostor } of audit.crawlers) console.log(token, genuine, impostor);
 * ```
 */
export async function auditLogs(
  sources: LogSource | readonly LogSource[],
  options: AuditOptions = {},
): Promise<Audit> {
  const logs = [sources].flat();
  parseFields(sourceList, logs, "The list of logs");
  checkAuditOptions(options);
  const { trustedProxies, logFormat, robots, from, to, signal } = options;
  if ((to ?? Infinity) < (from ?? 0)) throw new BotsealError("bad-argument", "The option to is before from.");
  signal?.throwIfAborted();

  const stop = AbortSignal.any([signal, options.stop].filter((each) => each !== undefined));
  const texts = logs.map((source, index) => logText(source, index + 1, stop));
  const settings = { logFormat, trustedProxies, from, to, keepsValues: robots !== undefined };
  return auditChunks(readLogs(texts, settings), options);
}

/** The command reads on a second thread. A library cannot, because a bundler would leave that thread's file behind. */
export async function auditChunks(chunks: AsyncIterable<ReadChunk>, options: AuditOptions): Promise<Audit> {
  const { hosts = "any", pins, clock, logFormat, robots, onProgress, signal } = options;
  const isDisallowed = robots === undefined ? undefined : createRobotsCheck(robots);
  const verifierConfig = createVerifierConfig({ hosts, pins, replay: false, clock }, nodePlatform(options));
  const parts = identifierDependencies(options);
  const pinned = new TrackedPins(parts.pinned);
  const identifier = buildIdentifier({ ...parts, pinned });

  const tallying = tallyChunks(chunks, { identifier, verifierConfig, isDisallowed, onProgress });
  const audit = await unlessAborted(tallying, signal).finally(identifier.close);
  if (audit.skipped === audit.lines) throwIfUnreadable(audit, logFormat !== undefined);
  audit.warnings.push(...pinned.warnings(extendCatalogue(parts.crawlers)));
  return audit;
}

/** Called when an audit found no requests. Empty logs are not an error. */
function throwIfUnreadable(audit: Audit, hasOwnFormat: boolean): void {
  const damaged = audit.warnings.find(({ code }) => code === "log-damaged");
  if (damaged) {
    const message = `The log ${damaged.subject} is damaged: its compressed data has an unexpected end of file, or an error, before the first request.`;
    throw new BotsealError("file-unreadable", message);
  }
  if (audit.lines === 0) return;
  const problem = hasOwnFormat
    ? "No line is in the format that was given:"
    : "No line is in a format that can be read:";
  throw new BotsealError("file-unreadable", [problem, ...formatSkippedLines(audit)].join("\n"), {
    hint: "For a layout of your own, give the log_format or LogFormat that wrote them with --log-format.",
  });
}
