import { MEBIBYTE } from "../adapters/node/files.ts";
import { parseSettings } from "../adapters/node/settings.ts";
import type { IdentifierOptions } from "../adapters/node/verify/create-identifier.ts";
import { parseHttpUrl } from "../protocol/http/host.ts";
import { type Crawler, parseCatalogue } from "../verify/crawlers/catalogue.ts";
import type { Registry } from "../verify/crawlers/registry.ts";
import { inputName, loadNetworkOptions, readTextInput } from "./command.ts";
import type { CrawlerFlags } from "./crawler-options.ts";

export async function readSettingsFile(file: string): Promise<unknown> {
  return parseSettings(await readTextInput(file, MEBIBYTE), inputName(file));
}

export async function loadCrawlerSettings(
  flags: CrawlerFlags,
): Promise<{ options: IdentifierOptions; crawlers: Crawler[] }> {
  const loadRegistry = async (name: string): Promise<Registry> =>
    parseHttpUrl(name) ? name : { name, text: await readTextInput(name, MEBIBYTE) };
  const registries = await Promise.all((flags.registry ?? []).map(loadRegistry));
  const catalogues = await Promise.all(
    (flags.crawlers ?? []).map(async (file) => parseCatalogue(await readSettingsFile(file), file)),
  );
  return { options: { ...(await loadNetworkOptions(flags)), registries }, crawlers: catalogues.flat() };
}
