// A week of a shop's access log. Two lines in five name a bot, and one in seven is from scrapers that pose as a browser.
// A few visitors and pages get most of the rest.
import packaged from "crawler-user-agents";
import { LAYOUTS } from "./log-layouts.mjs";

export const LISTS = {
  "https://openai.com/gptbot.json": "20.171.0.0/22",
  "https://developers.google.com/static/crawling/ipranges/common-crawlers.json": "66.249.64.0/22",
};

const GPTBOT =
  "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)";
const GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";
const OTHER_BOTS = packaged
  .flatMap(({ instances }) => instances.slice(0, 1))
  .filter((agent, index) => index % 4 === 0 && /^[ !#-[\]-~]+$/.test(agent))
  .slice(0, 200);
const BROWSERS = [
  "Windows NT 10.0; Win64; x64",
  "Macintosh; Intel Mac OS X 10_15_7",
  "Linux; Android 10; K",
  "X11; Linux x86_64",
].flatMap((system) =>
  Array.from(
    { length: 100 },
    (_, age) =>
      `Mozilla/5.0 (${system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${150 - age}.0.0.0 Safari/537.36`,
  ),
);
const STATUSES = [200, 200, 200, 200, 200, 200, 304, 301, 404, 500];
const [PATHS, VISITORS, FLEET] = [5000, 20_000, 30_000];
const WEEK = { start: Date.parse("2027-01-08"), length: 7 * 86_400_000 };
// On average. A page comes with its assets, and a crawler in bursts. docs/performance.md compares this with real logs.
const REQUESTS_IN_VISIT = 4;
const LINES_IN_CHUNK = 1000;

function seededRandom() {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

const addressOf = (number) =>
  `${60 + (number % 40)}.${(number >> 16) & 255}.${(number >> 8) & 255}.${number & 255}`;

const ASSETS = ["css", "js", "webp", "webp", "woff2"];
const FILTERS = ["colour", "size", "brand", "sort", "page"];

/**
 * `differing` is "path", "User-Agent" or "address", for a log in which no two lines share that part. In a `scattered`
 * log, each line is a visit of its own.
 */
export function* logChunks(lines, { layout = LAYOUTS.stock, differing, scattered } = {}) {
  const random = seededRandom();
  const popular = (count) => Math.floor(count * random() ** 3);

  const filters = () => FILTERS.filter(() => random() < 0.4).map((name) => `${name}=${popular(40)}`);
  const search = () => `/shop?${["q=boots", ...filters()].join("&")}`;
  const product = (page = popular(PATHS)) =>
    `/products/${page}/details${page % 5 === 0 ? "?colour=blue" : ""}`;
  const crawl = () => (random() < 0.2 ? search() : product());

  function browse() {
    const [kind, file] = [random(), popular(PATHS)];
    if (kind < 0.6)
      return `/assets/${file}.${ASSETS[file % ASSETS.length]}${file % 3 === 0 ? "?ver=6.8" : ""}`;
    return kind < 0.65 ? `/?utm_source=mail&click=${popular(1e9)}` : crawl();
  }

  const from = (address, agent, target, referrer) => () => [address, agent, target(), referrer];

  /** Gives a function that makes the visit's next request. */
  function visit() {
    const kind = random();
    if (kind < 0.1) return from(`20.171.${popular(4)}.${popular(250)}`, GPTBOT, crawl);
    if (kind < 0.2) return from(`66.249.${64 + popular(4)}.${popular(250)}`, GOOGLEBOT, crawl);
    if (kind < 0.21) return from(addressOf(popular(300)), GPTBOT, crawl);
    const bot = popular(OTHER_BOTS.length);
    if (kind < 0.4) return from(addressOf(1000 * bot + popular(10)), OTHER_BOTS[bot], crawl);
    if (kind < 0.52) return () => [addressOf(Math.floor(random() * FLEET) * 53), BROWSERS[30], search()];
    if (kind < 0.54) return from(addressOf(popular(50)), BROWSERS[70], () => "/xmlrpc.php");
    const person = popular(VISITORS);
    const address = person % 5 === 4 ? `2a02:8070:${person.toString(16)}:4a0::9c1e` : addressOf(97 * person);
    return from(address, BROWSERS[person % BROWSERS.length], browse, "https://shop.test/");
  }

  let request;
  function line(number, time) {
    if (!request || scattered || random() < 1 / REQUESTS_IN_VISIT) request = visit();
    let [address, agent, target, referrer] = request();
    if (differing === "address") address = addressOf(number);
    if (differing === "User-Agent")
      agent = number % 50 === 0 ? `Shop${number}Bot/1.0` : `${agent} b/${number}`;
    if (differing === "path") target = product(number);
    const method = target === "/xmlrpc.php" ? "POST" : "GET";
    const [status, bytes] = [STATUSES[Math.floor(random() * STATUSES.length)], 500 + popular(90_000)];
    return `${layout.line({ address, time, method, target, status, bytes, referrer, agent })}\n`;
  }

  if (layout.heading) yield `${layout.heading}\n`;
  let time = {};
  for (let start = 0; start < lines; start += LINES_IN_CHUNK) {
    let chunk = "";
    for (let number = start; number < start + LINES_IN_CHUNK; number++) {
      const unix = Math.floor((WEEK.start + (WEEK.length * number) / lines) / 1000);
      if (unix !== time.unix) {
        const iso = new Date(1000 * unix).toISOString();
        const [date, clock] = [iso.slice(0, 10), iso.slice(11, 19)];
        time = { unix, date, clock, local: `${iso.slice(8, 10)}/Jan/2027:${clock} +0000` };
      }
      chunk += line(number, time);
    }
    yield chunk;
  }
}
