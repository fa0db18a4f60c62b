// Findings about single addresses and networks: impostors, and heavy sources that name no bot.
import { namesBrowser } from "../../../verify/crawlers/declared-name.ts";
import { pluralize } from "../../drawing/format.ts";
import { formatListSize, shorten, sumTraffic } from "../text.ts";
import type { Audit, HeavyHitter } from "../types.ts";
import { type AuditFinding, describeCost, isNotable, listSome, loadOf, policyStep } from "./finding.ts";
import { isHeld } from "./refusals.ts";
import { isGuessing } from "./paths.ts";
import { contains, isRecent, isStrangers, UNLESS_TAKEN_BACK } from "./strangers.ts";

const MAX_IMPOSTORS = 10;
const MAX_SOURCES = 8;
const MIN_IMPOSTOR_REQUESTS = 3;

/** What a heavy source seems to be. Only the first two are refused unasked. */
const SOURCE_KINDS = {
  scanner: "It asks for many things that do not exist, as a scanner does.",
  scraper: "It poses as a browser and goes from page to page, but loads no styles or images.",
  gone: "It looks like a scanner or a scraper, but has not come for over a week.",
  people: "It loads styles and images, so people are probably behind it.",
  service: "It asks for the same thing again and again, as a monitor, an app or a webhook does.",
  own: "Your own site calls itself from there too.",
  search: "Requests in a search engine's name come from there too.",
  unclear: "The log does not show whether it is a scraper, an office or an app.",
};
type SourceKind = keyof typeof SOURCE_KINDS;

export function addressFindings(audit: Audit): (AuditFinding | undefined)[] {
  return [impostorsFinding(audit), heavySourcesFinding(audit)];
}

function impostorsFinding(audit: Audit): AuditFinding | undefined {
  const posed = audit.crawlers
    .flatMap(({ token, answers: { impostor } }) =>
      impostor && !isHeld(impostor) ? { token, ...impostor } : [],
    )
    .sort((one, other) => other.requests - one.requests);
  if (posed.length === 0) return undefined;
  // An address that also browses may be a reader's, the owner's, or an unknown proxy's that everybody comes through.
  const refusable = audit.impostors
    .filter((each) => each.requests >= MIN_IMPOSTOR_REQUESTS && each.unnamedRequests === 0 && !isHeld(each))
    .filter((each) => isRecent(each, audit) && isStrangers(each.address, audit));
  const toRefuse = [...new Set(refusable.map(({ address }) => address))].slice(0, MAX_IMPOSTORS);
  const count = new Set(audit.impostors.map(({ address }) => address)).size;
  const chosen =
    toRefuse.length > 0
      ? `Your choice below refuses ${pluralize(toRefuse.length, "address")} of theirs, ${UNLESS_TAKEN_BACK}. `
      : "";
  return {
    weight: loadOf(posed, audit),
    headline: `Impostors made ${describeCost(sumTraffic(posed), audit)}`,
    detail: `They posed as ${listSome(posed.map(({ token }) => token))}, from ${formatListSize(audit, "impostors", count)} ${count === 1 ? "address" : "addresses"}.`,
    advice: `Do not refuse the name to stop them, which would shut out the real crawler too. ${chosen}The gate can refuse every impostor as it arrives.`,
    steps: [policyStep({ conclusion: "impostor", action: "deny" })],
    toRefuse,
  };
}

function heavySourcesFinding(audit: Audit): AuditFinding | undefined {
  const sources = heavySources(audit).map((hitter) => ({ ...hitter, seems: kindOf(hitter, audit) }));
  if (sources.length === 0) return undefined;
  const having = (...kinds: SourceKind[]): typeof sources =>
    sources.filter(({ seems }) => kinds.includes(seems));
  const toRefuse = having("scanner", "scraper").map(({ address }) => address);
  const doubtful = having("service", "unclear");
  const advice = [
    toRefuse.length > 0 &&
      `Your choice below refuses ${listSome(toRefuse, MAX_SOURCES)}, ${UNLESS_TAKEN_BACK}. Remove any address of your own from the commands.`,
    doubtful.length > 0 &&
      `See with whois who holds ${listSome(
        doubtful.map(({ address }) => address),
        MAX_SOURCES,
      )}. Add an address to your choice only if it belongs neither to you nor to a service that you use.`,
  ].filter(Boolean);
  return {
    weight: loadOf(having("scanner", "scraper", "service", "unclear"), audit),
    headline: `${listSome(sources.map(({ address }) => address))} ${sources.length === 1 ? "names" : "name"} no bot, yet made ${describeCost(sumTraffic(sources), audit)}`,
    detail: "A heavy source may be a scraper. It may also be an office, a keen reader, or you.",
    items: sources.map((source) => {
      const name =
        source.kind === "network"
          ? `The network ${source.address}, with ${pluralize(source.addresses, "address")},`
          : source.address;
      const path = source.seems === "service" ? `, such as for ${shorten(source.samplePath)}` : "";
      return `${name} made ${pluralize(source.requests, "request")}${path}. ${SOURCE_KINDS[source.seems]}`;
    }),
    advice:
      advice.join(" ") ||
      (having("gone").length === sources.length
        ? "Nothing. Addresses change hands, so one that has stopped coming is not worth a rule."
        : "Nothing. A rule could shut out somebody that you want."),
    steps: [],
    toRefuse,
    leavesChoice: doubtful.length > 0 && "address",
  };
}

/** A network stands for its addresses, unless one of them makes most of its requests, or people are in it too. */
function heavySources(audit: Audit): HeavyHitter[] {
  const notable = audit.heavyHitters.filter(
    (hitter) => !hitter.proxy && isNotable(hitter, audit) && !isHeld(hitter) && !isGuessing(hitter, audit),
  );
  const addresses = notable.filter(({ kind }) => kind === "address");
  const networks = notable.filter((network) => {
    const members = addresses.filter(({ address }) => contains(network.address, address));
    const isSpread = members.every(({ requests }) => network.requests > 2 * requests);
    return network.kind === "network" && isSpread && (members.length === 0 || network.assets === 0);
  });
  const outside = addresses.filter(
    ({ address }) => !networks.some((network) => contains(network.address, address)),
  );
  return [...networks, ...outside].sort((one, other) => other.requests - one.requests).slice(0, MAX_SOURCES);
}

function kindOf(hitter: HeavyHitter, audit: Audit): SourceKind {
  const { requests, notFound, posts, people, samplePath, userAgent, kind } = hitter;
  const { hasAssets, paths } = audit.unnamed;
  if (people > 0) return "people";
  if (hitter.own) return "own";
  if (hitter.searchEngine) return "search";
  if (hitter.repeats > requests / 2) return "service";
  const scans = notFound >= requests * 0.4 && hitter.served < requests / 5;
  // A monitor may take a few pages in turn.
  const mayRepeat = paths.some((path) => path.value === samplePath && path.requests > requests / 2);
  const scrapes =
    !mayRepeat && namesBrowser(userAgent) && posts === 0 && doOthersLoadAssets(userAgent, audit);
  if (!(scans || scrapes) || !isStrangers(hitter.address, audit)) return "unclear";
  if (!isRecent(hitter, audit)) return "gone";
  // Without assets in the log, nothing shows that a network has no readers.
  if (kind === "network" && !hasAssets) return "unclear";
  return scans ? "scanner" : "scraper";
}

/** If a CDN serves most of them, a reader too may load none from the server. */
function doOthersLoadAssets(userAgent: string, { unnamed }: Audit): boolean {
  const browsers = unnamed.userAgents.filter(
    ({ value, fleet, people }) =>
      namesBrowser(value) && !fleet && (value !== userAgent || people.addresses > 0),
  );
  const people = browsers.reduce((sum, group) => sum + group.people.addresses, 0);
  return people > browsers.reduce((sum, { addresses }) => sum + addresses, 0) / 3;
}
