import { isIP } from "node:net";
import { type Command, InvalidArgumentError } from "commander";
import { gateDependencies, type GateParts } from "../adapters/node/verify/create-gate.ts";
import { type GateServer, serveGate } from "../adapters/node/verify/gate-server.ts";
import { openRecordFile } from "../adapters/node/verify/record-file.ts";
import { flushRecords } from "../adapters/node/verify/record-output.ts";
import { messageOf } from "../base/errors.ts";
import { type CompiledPolicy, compilePolicy, rejectIfProxiesNeeded } from "../verify/gate/policy.ts";
import { atOption, clockOf, collect, command, type CommonOptions, inputName } from "./command.ts";
import { type CrawlerFlags, withCrawlerOptions } from "./crawler-options.ts";
import { loadCrawlerSettings, readSettingsFile } from "./crawler-settings.ts";
import { EXIT, exitOnOutputError, print, printMessage } from "./output.ts";
import { trustedProxyOption } from "./trusted-proxy-option.ts";
import { parseWholeNumber } from "./request-input.ts";

interface GateFlags extends CommonOptions, CrawlerFlags {
  host: string[];
  port: number;
  listen: string;
  policy?: string;
  records?: string;
  check?: boolean;
  agent?: string[];
  trustedProxy?: string[];
}

const LOOPBACK = ["127.0.0.0/8", "::1"];
const SHUTDOWN_TIMEOUT_MS = 15_000;

export function gateCommand(): Command {
  const gate = command(
    "gate",
    "answer nginx's auth_request or Caddy's forward_auth, and print one record a line",
    "botseal gate --host shop.example >> gate.jsonl",
  )
    .requiredOption("--host <name>", "your site's name (repeatable)", collect)
    .option("--port <port>", "the port to listen on", parsePort, 8421)
    .option("--listen <address>", "the address to listen on", parseListenAddress, "127.0.0.1")
    .option("--policy <file>", "rules that allow, deny, limit or ask for a signature (default: only observe)")
    .option(
      "--records <file>",
      "append the records to this file, which may be rotated (default: standard output)",
    )
    .option("--check", "check the options and the policy, and exit without listening")
    .option("--agent <url>", "verify this agent only (repeatable)", collect)
    .addOption(trustedProxyOption("a proxy or CDN in front of your web server"))
    .addOption(atOption());
  return withCrawlerOptions(gate).action(run);
}

function parsePort(text: string): number {
  const port = parseWholeNumber(text);
  if (port <= 65_535) return port;
  throw new InvalidArgumentError("Give a port up to 65535.");
}

function parseListenAddress(text: string): string {
  if (isIP(text) || /^[\w.-]+$/.test(text)) return text;
  throw new InvalidArgumentError("Give an address alone, such as 127.0.0.1 or ::1. The port goes in --port.");
}

async function run(flags: GateFlags): Promise<void> {
  if (flags.check) return check(flags);
  // Reloads wait for the start and for each other, so the last one to read the file is the one that stays.
  let ready = start(flags);
  process.on("SIGHUP", () => {
    ready = ready.then((parts) => reload(parts, flags));
    // A start that fails is reported once, by the caller.
    ready.catch(() => {});
  });
  await ready;
}

async function check(flags: GateFlags): Promise<void> {
  await loadGate(flags);
  const result = flags.policy === undefined ? "only observes" : "accepts the policy";
  print(flags, { ok: true }, `With these options, the gate ${result}.`);
  // A registry's fetch or a connection to Redis would keep the process running.
  process.stdout.write("", () => process.exit(EXIT.yes));
}

async function loadPolicy({ policy: file, trustedProxy }: GateFlags): Promise<CompiledPolicy> {
  const policy =
    file === undefined ? compilePolicy({}) : compilePolicy(await readSettingsFile(file), inputName(file));
  if (trustedProxy === undefined) {
    rejectIfProxiesNeeded(
      policy,
      "Add --trusted-proxy with their addresses or a CDN's name, or --trusted-proxy none if clients reach your web server directly.",
    );
  }
  return policy;
}

async function loadGate(flags: GateFlags): Promise<GateParts> {
  const { options, crawlers } = await loadCrawlerSettings(flags);
  const settings = {
    ...options,
    hosts: flags.host,
    agents: flags.agent,
    trustedProxies: [...LOOPBACK, ...(flags.trustedProxy ?? [])],
    clock: clockOf(flags),
  };
  const parts = gateDependencies(settings, await loadPolicy(flags), crawlers);
  return { ...parts, proxiesConfigured: flags.trustedProxy !== undefined };
}

async function start(flags: GateFlags): Promise<GateParts> {
  const file = flags.records === undefined ? undefined : await openRecordFile(flags.records);
  const parts = await loadGate(flags);
  // A web server lets every request in while the gate is down, so a failure to write must not stop the gate.
  process.stdout.off("error", exitOnOutputError);
  const server = await serveGate(
    { ...parts, record: file?.record ?? parts.record },
    flags.port,
    flags.listen,
  );
  for (const signal of ["SIGTERM", "SIGINT"])
    process.once(signal, () => void stop(server, file?.flush ?? flushRecords));
  printMessage(
    `The gate is listening on ${flags.listen}:${server.port}, and ${flags.policy ? "enforces the policy" : "only observes"}.`,
  );
  return parts;
}

async function reload(parts: GateParts, flags: GateFlags): Promise<GateParts> {
  if (flags.policy === undefined || flags.policy === "-") {
    printMessage("The gate has no policy file to read again, and carries on as before.");
    return parts;
  }
  try {
    parts.setPolicy(await loadPolicy(flags));
    printMessage(`The gate has read ${flags.policy} again, and enforces it.`);
  } catch (error) {
    printMessage(
      messageOf(error),
      "The gate keeps its previous policy. Mend the file now: with this one, the gate cannot start again.",
    );
  }
  return parts;
}

async function stop(server: GateServer, flush: () => Promise<void>): Promise<void> {
  // If nothing reads standard output, waiting for the records would never end.
  setTimeout(() => {
    printMessage("The gate stopped before all of its records were written.");
    process.exit(EXIT.inconclusive);
  }, SHUTDOWN_TIMEOUT_MS);
  await server.close();
  await flush();
  process.exit(EXIT.yes);
}
