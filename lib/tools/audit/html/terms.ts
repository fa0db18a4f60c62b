import type { Category } from "../../../verify/crawlers/categories.ts";
import type { Markup } from "../../drawing/markup.ts";
import { definitions } from "../../drawing/page.ts";
import type { Audit } from "../types.ts";

const TERMS = {
  "User-Agent": "The name that a browser or a bot gives with each request. Anybody can give any name.",
  Genuine: "Its address or its signature proves that it is the bot that it names.",
  Impostor: "It names a bot whose operator publishes a check, and its address fails that check.",
  Unknown:
    "The name could be neither proved nor disproved. Most bots offer no proof, so this is no accusation.",
  Data: "The size of the answers that your server sent. A bot's figures include its impostors'.",
  "Peak a minute": "The most requests that came under that name in one minute.",
  Disallowed:
    "Requests for pages that your robots.txt asks that bot to leave alone. They are counted when you give the file with --robots.",
  Status:
    "Your server's answer: 200 is a page, 301 a redirect, 304 unchanged, 403 refused, 404 not found, 429 too many requests, and 500 or more an error.",
  Refused: "Requests that your server answered with 401, 403 or 429.",
  People:
    "Addresses that loaded styles, scripts or images, as a person's browser does and most scrapers do not.",
  Fleet:
    "One program that sends a browser's User-Agent from many addresses, so that no single address stands out.",
  "The gate":
    "Botseal's small server, which your web server asks about each request. Its policy can refuse impostors and share out limits.",
  Network: "Neighbouring addresses, which usually have one owner: a /24 of IPv4, or a /48 of IPv6.",
};

const CATEGORY_MEANINGS: Record<Category, string> = {
  search: "Indexes pages for a search engine.",
  "ai-agent": "Fetches pages for an AI assistant's answers.",
  "ai-training": "Collects pages to train AI models.",
  seo: "Gathers links and rankings for marketing tools.",
  monitoring: "Checks that a site is up, or has changed.",
  preview: "Fetches a title and a picture when somebody shares a link.",
  feed: "Fetches news feeds for their subscribers.",
  archive: "Keeps copies of pages for the record.",
  advertising: "Checks pages that show ads, or that ads lead to.",
  scanner: "Probes sites for their software or its weaknesses.",
  library: "Somebody's script, under the name of the tool that it is built on.",
  other: "A bot whose purpose is none of these, or is not known.",
};

export function termList({ crawlers }: Audit): Markup {
  const categories = Object.entries(CATEGORY_MEANINGS).filter(([name]) =>
    crawlers.some(({ category }) => category === name),
  );
  return definitions([...Object.entries(TERMS), ...categories]);
}
