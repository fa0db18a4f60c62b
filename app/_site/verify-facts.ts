import * as limits from "#lib/bot/client/limits";
import { addressListUrl } from "#lib/bot/file/card";
import { contactUrl, directoryUrl, userAgent, userAgentPattern } from "#lib/bot/file/names";
import type { SignatureForm } from "#lib/bot/file/types";
import { exampleHeaders } from "#lib/bot/signer/template";
import type { BotIdentity } from "#lib/index";
import { formatDuration, formatList } from "#lib/locales/format";
import { nearestLanguage, bestAvailableLanguage } from "#lib/locales/language";
import * as protocol from "#lib/protocol/constants";
import { headerLines } from "#lib/protocol/http/message";
import { AI_TRAINING_TOKEN, formatContentSignal } from "#lib/protocol/robots/content-signal";
import { otherLanguageNotice } from "./compose.tsx";
import type { PageContext } from "./pages.ts";
import { keepsRecord } from "./services.ts";
import { snippet } from "./snippets.ts";
import { verifierSnippets } from "./verifier-snippets.ts";

const EXAMPLE_FOLDER = "/private/";
const EXAMPLE_DELAY_SECONDS = 10;

/** Every value that the verify page shows. Its MDX files, one for each language, contain only prose. */
export function verifyFacts(context: PageContext): Record<string, unknown> {
  const { identity, language } = context;
  const namesOf = (surfaces: BotIdentity["surfaces"]): string =>
    formatList(
      surfaces.map(({ name }) => name),
      language,
    );
  return {
    token: identity.token,
    operator: identity.operator ?? new URL(identity.origin).host,
    isFetcher: identity.trigger === "fetcher",
    ...aboutFacts(context),
    offersMySite: context.offersMySite,
    contact: identity.contact,
    contactUrl: contactUrl(identity),
    contactIsPage: !contactUrl(identity).startsWith("mailto:"),
    infoUrl: identity.infoUrl,
    userAgent: `User-Agent: ${userAgent(identity)}`,
    userAgentShape: userAgent(identity, "<version>"),
    userAgentRegex: userAgentPattern([identity.token]),
    surfaces: namesOf(identity.surfaces),
    selfHosted: namesOf(identity.surfaces.filter((surface) => surface.selfHosted)),
    retiredTokens: formatList(identity.retiredTokens, language),
    everyTokenRegex: userAgentPattern([identity.token, ...identity.retiredTokens]),
    ...signatureFacts(identity, language),
    ...verifierSnippets(identity),
    ...robotsFacts(identity, language),
    ...contentSignalFacts(identity, language),
    ...allowListFacts(identity),
    ...crawlBehaviourFacts(identity, language),
    ...renderingFacts(identity, language),
    ipRanges: identity.network.ipRanges.join("\n"),
    addressListUrl: addressListUrl(identity),
    reverseDns: formatList(identity.network.reverseDns, language),
  };
}

function aboutFacts(context: PageContext): Record<string, unknown> {
  const { about, purpose, site } = context.identity;
  const shown = bestAvailableLanguage(context.language, Object.keys(about), site.languages);
  if (!shown) return { purpose };
  const isReadable = nearestLanguage(context.language, [shown]) !== undefined;
  return {
    about: about[shown],
    aboutLanguage: shown,
    aboutNotice: otherLanguageNotice(shown, context),
    // Show the short purpose too when the about text is in a language that the reader may not know.
    purpose: isReadable ? undefined : purpose,
  };
}

function allowListFacts({ token, registeredWith }: BotIdentity): Record<string, unknown> {
  const isRegisteredWith = (vendor: RegExp): boolean => registeredWith.some((name) => vendor.test(name));
  return {
    // Cloudflare confirms that it is a verified bot, and the User-Agent says which one.
    cloudflareRule:
      isRegisteredWith(/cloudflare/) && `(cf.client.bot and http.user_agent contains "${token}/")`,
    awsLabel: isRegisteredWith(/aws|amazon/) && "awswaf:managed:aws:bot-control:bot:web_bot_auth:verified",
    otherVendors: registeredWith
      .filter((name) => !/cloudflare|aws|amazon/.test(name))
      .map((name) => name.replace(/^./, (letter) => letter.toUpperCase()))
      .join(", "),
  };
}

function contentSignalFacts({ uses }: BotIdentity, language: string): Record<string, unknown> {
  const besidesTraining = uses.filter((use) => use !== "ai-train");
  return {
    uses: formatList(uses, language),
    usesRefused: `Content-Signal: ${formatContentSignal(Object.fromEntries(uses.map((use) => [use, false])))}`,
    trains: uses.includes("ai-train"),
    usesBesidesTraining: formatList(besidesTraining, language),
    trainingToken: AI_TRAINING_TOKEN,
    refuseTraining: `User-agent: ${AI_TRAINING_TOKEN}\nDisallow: /`,
  };
}

function crawlBehaviourFacts(identity: BotIdentity, language: string): Record<string, unknown> {
  const { requestsPerSecond, recordDays } = identity;
  return {
    requestsPerSecond,
    backOffStatuses: limits.BACK_OFF_STATUSES.join("/"),
    firstBackOff: formatDuration(limits.INITIAL_BACK_OFF_SECONDS, language),
    longestBackOff: formatDuration(limits.MAX_BACK_OFF_SECONDS, language),
    keepsRecord: keepsRecord(identity),
    recordDays,
  };
}

function renderingFacts({ renders }: BotIdentity, language: string): Record<string, unknown> {
  return {
    renders,
    partsAtOnce: limits.PARTS_AT_ONCE,
    partsPerPage: limits.PARTS_PER_PAGE,
    pagePartsTime: formatDuration(limits.PAGE_PARTS_SECONDS, language),
    partsPerDomain: limits.PARTS_PER_DOMAIN,
    domainPartsTime: formatDuration(limits.DOMAIN_PARTS_SECONDS, language),
  };
}

function signatureFacts(identity: BotIdentity, language: string): Record<string, unknown> {
  const { form, covers, lifetimeSeconds, hosts } = identity.signature;
  const otherForm = form === "string" ? "dictionary" : "string";
  const hostsWith = (choice: string): string =>
    formatList(
      Object.keys(hosts).filter((host) => hosts[host] === choice),
      language,
    );
  const headers = (shown: SignatureForm): string => headerLines(exampleHeaders(identity, shown)).join("\n");
  const directory = directoryUrl(identity);
  return {
    headers: headers(form),
    otherFormHosts: hostsWith(otherForm),
    otherFormHeaders: headers(otherForm),
    unsignedHosts: hostsWith("unsigned"),
    directoryUrl: directory,
    directoryCommand: `curl ${directory.includes("[") ? `-g '${directory}'` : directory}`,
    directoryCache: formatDuration(protocol.DIRECTORY_CACHE_SECONDS, language),
    lifetime: formatDuration(lifetimeSeconds, language),
    coversRequest: covers === "request",
    nginxLog: snippet("nginx-log.conf"),
    apacheLog: snippet("apache-log.conf"),
    caddyLog: snippet("caddy-log.conf"),
  };
}

function robotsFacts({ token, robots }: BotIdentity, language: string): Record<string, unknown> {
  return {
    agentLine: `User-agent: ${token}`,
    blockAll: `User-agent: ${token}\nDisallow: /`,
    blockFolder: `User-agent: ${token}\nDisallow: ${EXAMPLE_FOLDER}`,
    // Without a rule of its own, the group would merge with the next one in the file.
    slowDown: `User-agent: ${token}\nCrawl-delay: ${EXAMPLE_DELAY_SECONDS}\nDisallow:`,
    allowOnly: `User-agent: ${token}\nAllow: /\n\nUser-agent: *\nDisallow: /`,
    delay: formatDuration(EXAMPLE_DELAY_SECONDS, language),
    robotsCache: formatDuration(protocol.ROBOTS_CACHE_SECONDS, language),
    allowOverride: robots.allowOverride,
  };
}
