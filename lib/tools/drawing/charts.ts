import { DAY, HOUR, isoTime } from "../../base/time.ts";
import { formatCount } from "./format.ts";
import { type Markup, markup } from "./markup.ts";

const MAX_COLUMNS = 96;

/** `kind` is a class that the page gives a colour. */
export interface Series {
  kind: string;
  label: string;
}

export interface TimeChart {
  /** What is counted, such as "Requests". */
  subject: string;
  /** Stacked from the bottom up. */
  series: readonly Series[];
  /** At least one, oldest first. `time` is in Unix seconds, and `counts` is in the order of `series`. */
  points: readonly { time: number; counts: readonly number[] }[];
  /** The seconds that each point covers: an hour or a day. A long chart joins several in a column. */
  resolution: number;
}

/** Draws the parts side by side, scaled so that `whole` fills the width. */
export function stackedBar(
  parts: readonly (readonly [kind: string, count: number])[],
  whole: number,
): Markup {
  let x = 0;
  const boxes = parts.map(([kind, count]) => {
    const width = (100 * count) / Math.max(1, whole);
    const left = x;
    x += width;
    return markup`<rect class="${kind}" x="${left.toFixed(2)}" width="${width.toFixed(2)}" height="1"/>`;
  });
  return markup`<svg class="bar" viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">${boxes}</svg>`;
}

export function timeChart({ subject, series, points, resolution }: TimeChart): Markup {
  const span = points.at(-1)!.time - points[0]!.time;
  const step = span < MAX_COLUMNS * resolution ? resolution : Math.ceil(span / DAY / MAX_COLUMNS) * DAY;
  const start = points[0]!.time - (points[0]!.time % Math.min(step, DAY));
  const columns = new Map<number, number[]>();
  for (const { time, counts } of points) {
    const index = Math.floor((time - start) / step);
    columns.set(
      index,
      counts.map((count, place) => count + (columns.get(index)?.[place] ?? 0)),
    );
  }

  const last = Math.max(...columns.keys());
  const peak = Math.max(...[...columns.values()].map((counts) => counts.reduce((sum, count) => sum + count)));
  const label = (index: number): string =>
    isoTime(start + index * step)
      .slice(0, step === HOUR ? 16 : 10)
      .replace("T", " ");
  const stacks = [...columns].map(([index, counts]) => {
    let y = peak;
    const boxes = series.map(({ kind }, place) => {
      y -= counts[place]!;
      return markup`<rect class="${kind}" x="${index + 0.1}" width="0.8" y="${y}" height="${counts[place]}"/>`;
    });
    const figures = series.map((each, place) => `${formatCount(counts[place]!)} ${each.label}`);
    return markup`<g><title>${label(index)}: ${figures.join(", ")}</title>${boxes}</g>`;
  });
  const unit = { [HOUR]: "hour", [DAY]: "day" }[step] ?? `${step / DAY} days`;
  const legend = series.map((each) => markup`<span class="key ${each.kind}">${each.label}</span>`);
  return markup`<p class="quiet">${subject} for each ${unit}, in UTC. The tallest column is ${formatCount(peak)}. ${legend}</p>
<svg class="columns" viewBox="0 0 ${last + 1} ${peak}" preserveAspectRatio="none" role="img" aria-label="${subject} over time">${stacks}</svg>
<p class="axis quiet"><span>${label(0)}</span><span>${last > 0 && label(last)}</span></p>`;
}
