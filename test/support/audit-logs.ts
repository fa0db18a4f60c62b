// Made-up access logs, and ways to read the advice on them.
import { BROWSER } from "./dns.ts";

export const GPTBOT =
  "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)";
export const OLD_CHROME = BROWSER.replace("150", "114");
export const WORDPRESS = "WordPress/6.7.1; https://shop.example";

export const times = (count, visit) => Array.from({ length: count }, (_, index) => visit(index));
export const addressOf = (number) => `60.${1 + (number >> 8)}.${number & 255}.7`;

/** Each of these people opens a page, with its style and its logo. */
export const readers = (count, more = {}) =>
  times(count, (index) =>
    [`/tea/${index % 3}/`, "/wp-content/style.css", "/wp-content/logo.png"].map((path) => ({
      ip: `70.1.${index}.9`,
      agent: BROWSER,
      path,
      ...more,
    })),
  ).flat();

/** One request from each of many addresses. */
export const fleet = (count, more = {}) =>
  times(count, (index) => ({
    ip: addressOf(index),
    agent: OLD_CHROME,
    path: `/tea/${index}/?colour=${index}`,
    ...more,
  }));

export const crawl = (count, agent, more = {}) =>
  times(count, (index) => ({ ip: "80.1.1.1", agent, path: `/tea/${index}/`, ...more }));

export const ownJobs = (count, more = {}) =>
  times(count, (index) => ({
    ip: "192.0.2.10",
    agent: WORDPRESS,
    method: "POST",
    path: `/wp-cron.php?doing_wp_cron=${index}`,
    ...more,
  }));

/** The visits in the combined format, ten in a second, from 07:00 on the given day of January 2027. */
export function logOf(visits) {
  const lines = visits.map(
    ({ ip, agent, method = "GET", path = "/", status = 200, bytes = 1000, day = 15 }, index) => {
      const time = new Date(7 * 3_600_000 + index * 100).toISOString().slice(11, 19);
      return `${ip} - - [${String(day).padStart(2, "0")}/Jan/2027:${time} +0000] "${method} ${path} HTTP/1.1" ${status} ${bytes} "-" "${agent}"\n`;
    },
  );
  return lines.join("");
}

/** The blocks of commands and configuration in an HTML report, by their captions. */
export function stepsIn(html) {
  const textOf = (part) =>
    part.replace(/<\/?span>/g, "").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  return [
    ...html.matchAll(
      /<p class="quiet">([^<]*)<\/p>(?:<details><summary>Show.*?<\/summary>)?<pre>([^]*?)<\/pre>/g,
    ),
  ].map(([, caption, text]) => ({
    caption: textOf(caption),
    text: textOf(text),
  }));
}

export const headlinesIn = (html) =>
  [...html.matchAll(/<h3>(.*?)<\/h3>/g)].map(([, text]) => text.replaceAll("&#39;", "'"));
