import { type Markup, markup } from "./markup.ts";
import { pageStyle } from "./style.ts";

const MAX_OPEN_LINES = 12;

/** Something that the reader should know, and what to do about it. */
export interface Card {
  headline: string;
  detail: string;
  /** A list that follows the detail. */
  items?: readonly string[];
  advice: string;
  /** Commands or lines to copy. */
  steps: readonly { caption: string; lines: readonly string[] }[];
  /** The same for other servers, which are folded away. */
  otherSteps?: Card["steps"];
}

/** A whole report as one HTML file, with no scripts or external resources. */
export function htmlPage(title: string, colours: Readonly<Record<string, string>>, body: Markup): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${pageStyle(colours)}</style>
<main>
<h1>${title}</h1>
${body}
</main>
</html>
`.text;
}

export function cards(list: readonly Card[]): Markup {
  return markup`<div class="findings">${list.map(card)}</div>`;
}

export function definitions(entries: readonly (readonly [term: string, meaning: string])[]): Markup {
  return markup`<dl>${entries.map(([term, meaning]) => markup`<dt>${term}</dt><dd>${meaning}</dd>\n`)}</dl>`;
}

function card({ headline, detail, items, advice, steps, otherSteps = [] }: Card): Markup {
  return markup`<section><h3>${unbroken(headline)}</h3><p>${unbroken(detail)}</p>${items && markup`<ul>${items.map((item) => markup`<li>${unbroken(item)}</li>`)}</ul>`}
<p><strong>What to do:</strong> ${advice}</p>
${steps.map(step)}${otherSteps.length > 0 && markup`<details><summary>For other servers</summary>${otherSteps.map(step)}</details>`}</section>\n`;
}

export function step({ caption, lines }: Card["steps"][number]): Markup {
  const code = markup`<pre>${unbroken(lines.join("\n"))}</pre>`;
  return markup`<p class="quiet">${caption}</p>${
    lines.length > MAX_OPEN_LINES
      ? markup`<details><summary>Show the ${lines.length} lines</summary>${code}</details>`
      : code
  }`;
}

/** A browser would otherwise break a line between an option's dashes and its name, or inside a date. */
export function unbroken(text: string): (string | Markup)[] {
  return text
    .split(/(--\w+|\d{4}-\d\d-\d\d)/)
    .map((part, index) => (index % 2 === 1 ? markup`<span>${part}</span>` : part));
}
