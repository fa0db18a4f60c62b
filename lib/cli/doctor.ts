import type { Command } from "commander";
import { checkBotDatabase } from "../adapters/node/bot/bot-database.ts";
import { botFolder, readBotFile } from "../adapters/node/bot/bot-file.ts";
import { exclusionFiles, readExclusions } from "../exclusions/storage/files.ts";
import { readOwnKeys } from "../adapters/node/bot/key-file.ts";
import { directoryFileWarnings } from "../adapters/node/bot/publish-directory.ts";
import { loadSiteBot } from "../adapters/node/bot/site-bot.ts";
import { createGuardedFetch } from "../adapters/node/transport.ts";
import { checkDirectory, type DoctorOptions } from "../adapters/node/verify/check-directory.ts";
import { hasCode, messageOf } from "../base/errors.ts";
import { type Clock, unixSeconds } from "../base/time.ts";
import type { BotIdentity } from "../bot/file/types.ts";
import { WORDS } from "../locales/words.ts";
import { parseOriginInput } from "../protocol/http/host.ts";
import { DOCTOR_MAX_BYTES } from "../tools/doctor/doctor.ts";
import { fetchMySiteStatus } from "../my-site/status.ts";
import { doctorReport } from "../tools/doctor/report.ts";
import {
  atOption,
  clockOf,
  command,
  type CommonOptions,
  inputName,
  type NetworkFlags,
  loadNetworkOptions,
  readTextInput,
  withNetworkOptions,
} from "./command.ts";
import { EXIT, print, reportLines, printMessage } from "./output.ts";

interface DoctorFlags extends CommonOptions, NetworkFlags {
  response?: string;
}

export function doctorCommand(): Command {
  const doctor = command(
    "doctor",
    "check a key directory as verifiers would",
    "botseal doctor https://bot.example",
  )
    .argument("<origin>")
    .option("--response <file>", "check what curl -i saved, in place of fetching; - is standard input")
    .addOption(atOption());
  return withNetworkOptions(doctor).action(run);
}

async function run(origin: string, options: DoctorFlags): Promise<void> {
  const file = options.response;
  const clock = clockOf(options);
  const identity = await localIdentityFor(parseOriginInput(origin));
  const own = identity && (await loadOwnKeys(identity, clock));
  const exclusionsProblem = identity && (await checkExclusionFiles(identity));
  const network = await loadNetworkOptions(options);
  const diagnosis = await checkDirectory(origin, {
    ...network,
    response:
      file === undefined
        ? undefined
        : { name: inputName(file), text: await readTextInput(file, DOCTOR_MAX_BYTES) },
    bot: own?.bot,
    clock,
  });

  const isLive = file === undefined && !diagnosis.findings.some(({ code }) => code === "unreachable");
  // Only the running site knows which database it has.
  const mySite =
    identity && isLive ? await fetchMySiteStatus(identity, createGuardedFetch(network)) : undefined;
  const database = identity && !options.offline ? await checkBotDatabase(identity, mySite) : undefined;

  // A folder with no key does not crawl. It may be a checkout that only monitors the site, and so needs no database.
  const hasDatabaseError = database?.status === "differs" || (database?.status === "unusable" && own?.signs);

  const problemLines = [
    own?.problem,
    ...(own?.warnings ?? []),
    mySite?.problem,
    hasDatabaseError && database?.problem,
    exclusionsProblem,
  ].flatMap((text) => (text ? ["", text] : []));
  print(
    options,
    {
      ...diagnosis,
      keysProblem: own?.problem,
      directoryFileWarnings: own?.warnings,
      exclusionsProblem,
      mySite,
      database,
    },
    [...reportLines(doctorReport(diagnosis, WORDS.en)), ...problemLines],
  );
  if (diagnosis.findings.some(({ code, detail }) => code === "not-fetched" && detail === "private-address"))
    printMessage("For a site on this machine, add --allow-private.");
  const hasErrors = diagnosis.findings.some(({ level }) => level === "error");
  process.exitCode = hasErrors || own?.problem || exclusionsProblem || hasDatabaseError ? EXIT.no : EXIT.yes;
}

/** Returns this folder's bot, if it is the one being checked. Site owners have no bot file, and need none. */
async function localIdentityFor(origin: string | undefined): Promise<BotIdentity | undefined> {
  const identity = await readBotFile().catch(warnKeyNotChecked);
  return identity?.origin === origin ? identity : undefined;
}

/** Returns the error in the exclusions files that stops the bot from crawling, if there is one. */
function checkExclusionFiles(identity: BotIdentity): Promise<string | undefined> {
  return Promise.all(exclusionFiles(identity, botFolder()).map(readExclusions)).then(
    () => undefined,
    messageOf,
  );
}

interface OwnKeys {
  /** Whether this folder has the private keys. */
  signs?: boolean;
  /** What the live directory is compared with: the private keys, or else directory.json. */
  bot?: DoctorOptions["bot"];
  /** Why the keys here cannot be right. */
  problem?: string;
  warnings: string[];
}

async function loadOwnKeys(identity: BotIdentity, clock: Clock): Promise<OwnKeys> {
  try {
    const stored = await readOwnKeys();
    const keys = await (await loadSiteBot({ clock })).keys();
    const warnings = await directoryFileWarnings(undefined, stored, unixSeconds(clock));
    return { signs: stored.length > 0, bot: { identity, keys: async () => keys }, warnings };
  } catch (error) {
    if (hasCode(error, "key-file-outdated")) return { problem: messageOf(error), warnings: [] };
    warnKeyNotChecked(error);
    return { warnings: [] };
  }
}

function warnKeyNotChecked(error: unknown): undefined {
  if (!hasCode(error, "file-missing"))
    printMessage(`Your own signing key was not checked. ${messageOf(error)}`);
  return undefined;
}
