import { formatCount } from "./format.ts";
import { type Markup, markup } from "./markup.ts";

export interface Column<Row> {
  heading: string;
  /** A count is right-aligned. Counts and words do not wrap. */
  kind?: "count" | "word";
  cell(row: Row): string | Markup;
}

/** The first column names the row. On a phone, each other cell shows its own heading. */
export function table<Row>(columns: readonly (Column<Row> | false)[], rows: readonly Row[]): Markup {
  const [first, ...rest] = columns.filter((column) => column !== false);
  const cells = (row: Row): Markup[] =>
    rest.map(
      ({ heading, kind, cell }) => markup`<td class="${kind}" data-heading="${heading}">${cell(row)}</td>`,
    );
  return markup`<table>
<thead><tr>${[first!, ...rest].map(({ heading, kind }) => markup`<th class="${kind}">${heading}</th>`)}</tr></thead>
<tbody>${rows.map((row) => markup`<tr><th scope="row">${first!.cell(row)}</th>${cells(row)}</tr>\n`)}</tbody></table>`;
}

/** Shows the first rows, and puts the rest in a collapsed `<details>`. */
export function collapsibleTable<Row>(
  columns: readonly (Column<Row> | false)[],
  rows: readonly Row[],
  visibleRows: number,
): Markup {
  const collapsed = rows.slice(visibleRows);
  return markup`${table(columns, rows.slice(0, visibleRows))}${
    collapsed.length > 0 &&
    markup`<details><summary>Show ${formatCount(collapsed.length)} more</summary>${table(columns, collapsed)}</details>`
  }`;
}

export function countColumn<Row>(heading: string, count: (row: Row) => number): Column<Row> {
  return { heading, kind: "count", cell: (row) => formatCount(count(row)) };
}
