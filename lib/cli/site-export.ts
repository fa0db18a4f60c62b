import { type Command, Option } from "commander";
import { readBotFile } from "../adapters/node/bot/bot-file.ts";
import { type DirectorySnapshot, directorySnapshot } from "../adapters/node/bot/site-bot.ts";
import { systemClock } from "../adapters/web/clock.ts";
import { isoTime, unixSeconds } from "../base/time.ts";
import { expiryWarning } from "../bot/directory/publish.ts";
import type { BotIdentity } from "../bot/file/types.ts";
import { SIGNATURE_WARNING_SECONDS } from "../protocol/constants.ts";
import { buildSite } from "../site/build/build.ts";
import { writeExport } from "../site/export/export.ts";
import { checkExportFolder } from "../site/export/folder.ts";
import { STATIC_HOSTS, type StaticHost } from "../site/export/hosts.ts";
import { type CollectedPages, collectPages } from "../site/export/pages.ts";
import { command, type CommonOptions } from "./command.ts";
import { print, printMessage } from "./output.ts";
import { checkSources } from "./site-sources.ts";

interface ExportOptions extends CommonOptions {
  for: StaticHost;
  onlyDirectory?: boolean;
}

export function siteExportCommand(): Command {
  return command(
    "export",
    "write the site as files, for a static host",
    "botseal site export out --for cloudflare",
  )
    .argument("<folder>", "a new or empty folder, or that of an earlier export")
    .addOption(new Option("--for <host>", "who will serve it").choices(STATIC_HOSTS).makeOptionMandatory())
    .option(
      "--only-directory",
      "write only the key directory and its headers, for a site that exists already",
    )
    .action(exportSite);
}

async function exportSite(folder: string, options: ExportOptions): Promise<void> {
  // Both can refuse, so they come before the slow build.
  await checkExportFolder(folder);
  await directorySnapshot();
  const identity = await readBotFile();
  const pages = options.onlyDirectory ? undefined : await buildPages(identity);
  // Again, since the keys may have changed during the build.
  const snapshot = await directorySnapshot();
  const { files, configuration } = await writeExport(folder, options.for, snapshot.document, pages);

  const exportAgainAt = Math.min(
    snapshot.changesAt ?? Infinity,
    snapshot.expiresAt - SIGNATURE_WARNING_SECONDS,
  );
  const result = { folder, host: options.for, files, configuration, exportAgainAt: isoTime(exportAgainAt) };
  if (options.json || configuration) print(options, result, configuration ?? []);
  printMessage(
    `The ${pages ? "site" : "key directory"} is in ${folder}.`,
    deploymentAdvice(folder, options),
    `Then check it with: npx botseal doctor ${identity.origin}`,
    "",
    `It holds one moment. Export and deploy again whenever the keys${pages ? " or the bot file" : ""} change.`,
    renewalAdvice(snapshot, exportAgainAt),
  );
}

async function buildPages(identity: BotIdentity): Promise<CollectedPages> {
  await checkSources(identity);
  await buildSite(identity);
  return collectPages(identity);
}

function deploymentAdvice(folder: string, { for: host, onlyDirectory }: ExportOptions): string {
  if (host === "nginx" || host === "caddy") {
    const files = onlyDirectory
      ? `Copy ${folder}/.well-known into your site's root`
      : `Serve ${folder} as the root`;
    return `${files}, include the printed configuration in that ${host === "nginx" ? "server" : "site"} block, and reload ${host}.\nThe configuration holds the directory's signatures, so replace it after every export.`;
  }
  if (!onlyDirectory)
    return "Deploy that folder as it is, with its hidden .well-known folder, and with no build step.";
  const file = host === "vercel" ? "vercel.json" : "_headers";
  return `Copy ${folder}/.well-known into your site, and put the rule from ${folder}/${file} in your own ${file}, in place of any earlier one.`;
}

function renewalAdvice({ changesAt, expiresAt }: DirectorySnapshot, exportAgainAt: number): string {
  const warning = expiryWarning(expiresAt, unixSeconds(systemClock));
  if (warning) return warning;
  return exportAgainAt === changesAt
    ? `A key retires at ${isoTime(changesAt)}, and stays published until you export again after that time.`
    : `Its signatures end at ${isoTime(expiresAt)}, so export again by ${isoTime(exportAgainAt).slice(0, 10)} in any case.`;
}
