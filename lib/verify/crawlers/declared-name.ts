import { isbot } from "isbot";
import type { Category } from "./categories.ts";
import { type ListedName, OWN_NAMES, packagedNames, ROBOTS_ONLY_NAMES } from "./listed-names.ts";
import { followsComparison, createTokenFinder } from "./token-finder.ts";

export interface DeclaredName {
  name: string;
  category: Category;
}

/** Longer User-Agents are truncated, to bound the time that isbot's patterns can take. */
export const MAX_USER_AGENT_LENGTH = 512;
const MAX_NAME_LENGTH = 64;

const CONTACT = /\+?(?:https?:\/\/|www\.)[^\s;)]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+/gi;
// The lookbehind excludes words such as Cubot, which is a phone brand.
const BOT_WORD = /(?<!cu|ab|tal)bots?(?![a-z])|crawl|spider|scraper|fetcher/i;
const VERSION_IN_NAME = /[-_]v?\d+\.[\d.]+$/;
const BARE_BOT_WORD = /^(?:web-?)?(?:(?:ro)?bots?|crawl(?:er|ing)?|spider|scraper|fetcher)$/i;
const BROWSER_PRODUCT =
  /^(?:mozilla|opera|msie|applewebkit|khtml|gecko|chrome|safari|firefox|edge?|version|mobile|compatible|windows|linux|android|macintosh|iphone|x11|konqueror|dalvik|lynx|e?links|w3m|dillo|netsurf|ucweb|user-agent)$/i;
/** Platform names that phone and desktop apps send. */
const APP_PLATFORM = /CFNetwork\/|Darwin\/|Android|iPhone|iPad|\biOS\b|Windows|Mac ?OS|Browser/i;
/** Feature phones and televisions, which isbot takes for bots. */
const NON_BOT_DEVICE = /MIDP|MAUI|CE-HTML/;
/** Some phones are called "M Bot". */
const PHONE_MODEL = /Android [\d.]+; (?!compatible)[^;)]+/;

type NameFinder = (userAgent: string) => ListedName | undefined;

const ALL_OWN_NAMES = [...OWN_NAMES, ...ROBOTS_ONLY_NAMES];
const findAiBot = createTokenFinder(ALL_OWN_NAMES.filter(({ category }) => category.startsWith("ai-")));
let finders: { name: NameFinder; hint: NameFinder } | undefined;

/** Builds the finders on first use, so that a command that sees no bot starts faster. */
function getFinders(): { name: NameFinder; hint: NameFinder } {
  finders ??= {
    name: createTokenFinder([...ALL_OWN_NAMES, ...packagedNames().names]),
    hint: createTokenFinder(packagedNames().hints, "anywhere"),
  };
  return finders;
}

/** The name that a bot gives itself. Undefined for a browser, and for an app's built-in browser. */
export function declaredNameOf(wholeUserAgent: string): DeclaredName | undefined {
  const userAgent = wholeUserAgent.slice(0, MAX_USER_AGENT_LENGTH);
  // The lists contain words that are also phone and app names, so for a browser only AI names are checked. An AI agent
  // may append its name to a browser's User-Agent.
  if (!isbot(userAgent)) return findAiBot(userAgent);
  const listed = getFinders().name(userAgent);
  if (listed && listed.category !== "library") return listed;
  if (NON_BOT_DEVICE.test(userAgent) && !BOT_WORD.test(userAgent)) return undefined;

  const products = userAgent.replace(CONTACT, ";").replace(PHONE_MODEL, "Android");
  const botName = nameWithBotWord(products);
  // "FooBot/1.0 python-requests/2.32" is FooBot.
  if (listed && (!botName || getFinders().name(botName))) return listed;
  const hint = getFinders().hint(userAgent);
  const name =
    botName ?? productName(products, userAgent.search(CONTACT) >= 0) ?? hint?.name ?? contactHost(userAgent);
  if (!name) return undefined;
  return {
    name: name.slice(0, MAX_NAME_LENGTH).replace(VERSION_IN_NAME, ""),
    category: hint?.category ?? "other",
  };
}

/** Whether a User-Agent is a browser's. One that names no bot may also be an app's, or mean nothing. */
export function namesBrowser(userAgent: string): boolean {
  return /^(?:Mozilla|Opera)\/[\d.]+ \(/.test(userAgent) && !isbot(userAgent.slice(0, MAX_USER_AGENT_LENGTH));
}

/** The category that the lists give this name, for an entry or a card that states none. */
export function categoryOfName(name: string): Category {
  return getFinders().name(`${name}/1.0`)?.category ?? "other";
}

function nameWithBotWord(products: string): string | undefined {
  for (const { 0: word, index } of products.matchAll(/[a-z\d][\w.-]*\w/gi)) {
    if (!BOT_WORD.test(word) || followsComparison(products, index)) continue;
    if (!BARE_BOT_WORD.test(word)) return word;
    // "Acme Web Crawler" is one name.
    const before = /(?<![\w./-])(?:[a-z][\w.-]* ){1,3}$/i.exec(products.slice(0, index))?.[0];
    if (before) return before + word;
  }
  return undefined;
}

/** Returns the product name of a User-Agent with no word such as "bot", if it is clearly not a browser or an app. */
function productName(products: string, hasContact: boolean): string | undefined {
  const first = /^\W*([a-z][\w.-]*\w(?: [a-z][a-z.-]*(?!\w)){0,3})/i.exec(products)?.[1];
  const isNotBrowser = (name: string | undefined): boolean =>
    !!name && !BROWSER_PRODUCT.test(name.split(" ")[0]!);
  if (isNotBrowser(first)) return hasContact || !APP_PLATFORM.test(products) ? first : undefined;
  const compatible = /compatible; ?([a-z][\w.-]*\w(?: [a-z][a-z.-]*(?!\w)){0,3})/i.exec(products)?.[1];
  if (isNotBrowser(compatible) && (hasContact || !APP_PLATFORM.test(products))) return compatible;
  if (!hasContact) return undefined;
  const versioned = [...products.matchAll(/(?<![\w.-])([a-z][\w.-]*)\/v?\d/gi)].map(([, name]) => name);
  return versioned.findLast(isNotBrowser);
}

/** Returns the host of a "+https://" contact URL, which only bots send. */
function contactHost(userAgent: string): string | undefined {
  return /\+https?:\/\/(?:www\.)?([\w.-]+)/i.exec(userAgent)?.[1];
}
