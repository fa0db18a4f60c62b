import type { Command } from "commander";
import pLimit from "p-limit";
import { identifierDependencies } from "../adapters/node/verify/create-identifier.ts";
import { BotsealError } from "../base/errors.ts";
import { WORDS } from "../locales/words.ts";
import { parseAddress } from "../protocol/http/address.ts";
import { identificationReport } from "../tools/inspector/identification-report.ts";
import { toVisit } from "../tools/inspector/verify-paste.ts";
import { buildIdentifier, type Visit } from "../verify/crawlers/identifier.ts";
import { clockOf, command } from "./command.ts";
import { type CrawlerFlags, withCrawlerOptions } from "./crawler-options.ts";
import { loadCrawlerSettings } from "./crawler-settings.ts";
import { EXIT } from "./output.ts";
import {
  verifySavedRequests,
  type RequestFlags,
  configForSavedRequests,
  withRequestOptions,
} from "./request-input.ts";
import { printResults, type SavedResult } from "./saved-results.ts";

interface IdentifyFlags extends RequestFlags, CrawlerFlags {
  ip?: string;
  userAgent?: string;
  request?: string;
}

const MAX_CONCURRENT_LOOKUPS = 16;
const EXIT_BY_CONCLUSION = { genuine: EXIT.yes, impostor: EXIT.no, unknown: EXIT.inconclusive };

export function identifyCommand(): Command {
  const identify = command(
    "identify",
    "say whether a crawler is who it claims to be",
    "botseal identify --ip 66.249.68.32 --user-agent Googlebot/2.1",
  )
    .option("--ip <address>", "the client's address")
    .option("--user-agent <text>", "its User-Agent")
    .option("--request <file>", "requests or their log lines, in any form that verify takes");
  return withCrawlerOptions(withRequestOptions(identify)).action(run);
}

async function run(options: IdentifyFlags): Promise<void> {
  if (options.request === undefined && (options.ip === undefined || options.userAgent === undefined)) {
    throw new BotsealError("bad-argument", "Give --ip and --user-agent, or --request.");
  }
  if (options.ip !== undefined && !parseAddress(options.ip.trim())) {
    throw new BotsealError("bad-argument", `${JSON.stringify(options.ip)} is not an IPv4 or IPv6 address.`);
  }
  const { options: settings, crawlers } = await loadCrawlerSettings(options);
  const clock = clockOf({ at: options.at === "created" ? undefined : options.at });
  const identifier = buildIdentifier(identifierDependencies({ ...settings, clock }, crawlers));
  await identifier.botIndex();
  const rules = identifier.withKeysFromAgentCards(configForSavedRequests(options, settings));
  const visits =
    options.request === undefined
      ? [{ line: 1, visit: { ip: options.ip, logged: true } }]
      : (await verifySavedRequests(options.request, options, rules)).map((saved) => ({
          line: saved.line,
          visit: toVisit(saved, options.ip),
        }));

  async function resultFor({ line, visit }: { line: number; visit: Visit }): Promise<SavedResult> {
    const value = await identifier.identify({ ...visit, userAgent: options.userAgent ?? visit.userAgent });
    const report = identificationReport(value, WORDS.en);
    const category = value.category ? [`Category: ${value.category}`] : [];
    return {
      line,
      value,
      report: { ...report, notes: [...report.notes, ...category] },
      status: EXIT_BY_CONCLUSION[value.conclusion],
    };
  }
  const results = await pLimit(MAX_CONCURRENT_LOOKUPS).map(visits, resultFor);
  identifier.close();
  printResults(options, results);
}
