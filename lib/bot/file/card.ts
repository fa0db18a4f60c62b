import { isoTime } from "../../base/time.ts";
import { ADDRESS_LIST_PATH, CARD_PATH } from "../../protocol/constants.ts";
import {
  DOMAIN_PARTS_SECONDS,
  PAGE_PARTS_SECONDS,
  PARTS_AT_ONCE,
  PARTS_PER_DOMAIN,
  PARTS_PER_PAGE,
} from "../client/limits.ts";
import { contactUrl, directoryUrl, siteUrl, userAgent } from "./names.ts";
import type { BotIdentity } from "./types.ts";

export function addressListUrl(identity: BotIdentity): string | undefined {
  return identity.network.ipRanges.length > 0 ? siteUrl(identity) + ADDRESS_LIST_PATH : undefined;
}

/** The Signature Agent Card. */
export function agentCard(identity: BotIdentity): object {
  return {
    client_id: siteUrl(identity) + CARD_PATH,
    client_name: identity.token,
    client_uri: identity.infoUrl ?? siteUrl(identity),
    contacts: [contactUrl(identity)],
    jwks_uri: directoryUrl(identity),
    web_bot_auth: {
      "expected-user-agent": userAgent(identity, "*"),
      "rfc9309-product-token": identity.token,
      // False means that sites cannot assume robots.txt is followed, which is the case if a caller can override it.
      "rfc9309-compliance": !identity.robots.allowOverride,
      trigger: identity.trigger,
      purpose: identity.purpose,
      ips_uri: addressListUrl(identity),
      ...(identity.renders && renderingLimits(identity)),
    },
  };
}

/** The registry draft gives both members as free text. */
function renderingLimits({ requestsPerSecond }: BotIdentity): object {
  return {
    "rate-expectation": [
      `It renders pages in a browser. A registered domain gets at most ${requestsPerSecond} pages a second.`,
      `A page that was served allows ${PARTS_PER_PAGE} parts (images, styles, scripts and the like) in the next ${PAGE_PARTS_SECONDS} seconds, on other hosts too.`,
      `An origin gets at most ${PARTS_AT_ONCE} requests at once, and a registered domain at most ${PARTS_PER_DOMAIN} parts in ${DOMAIN_PARTS_SECONDS} seconds.`,
      "Anything beyond counts as a page.",
    ].join(" "),
    "rate-control":
      "Crawl-delay counts pages. Exclusions, robots.txt rules, the pause after a 429 or 503, and a delay that the site's owner has set hold for every request.",
  };
}

export function addressList(identity: BotIdentity, createdAt: number): object {
  return {
    creationTime: isoTime(createdAt),
    prefixes: identity.network.ipRanges.map((range) =>
      range.includes(":") ? { ipv6Prefix: range } : { ipv4Prefix: range },
    ),
  };
}
