// The main findings and the choice, as lines for the terminal.
import { joinWithinLength } from "../../blocking/servers.ts";
import { pluralize } from "../../drawing/format.ts";
import type { Card } from "../../drawing/page.ts";
import type { Advice } from "./advice.ts";

const MAX_FINDINGS = 6;
const MAX_ITEMS = 9;
const MAX_STEP_LINES = 10;
const WIDTH = 96;
const INDENT = "   ";

export function adviceLines({ findings, choice }: Advice): string[] {
  // The reason for each entry in the choice is shown, however little it weighs.
  const main = findings.filter(({ toRefuse = [] }, index) => index < MAX_FINDINGS || toRefuse.length > 0);
  const rest = findings.length - main.length;
  return [
    ...(main.length > 0 ? ["", "FINDINGS"] : []),
    ...main.flatMap((finding, index) => ["", ...cardLines(`${index + 1}.`.padEnd(INDENT.length), finding)]),
    ...(choice ? ["", "YOUR CHOICE", "", ...cardLines(INDENT, choice)] : []),
    ...(main.length > 0
      ? [
          "",
          `For the whole report${rest > 0 ? `, with ${pluralize(rest, "more finding")}` : ""}, add --format html > report.html`,
        ]
      : []),
  ];
}

function cardLines(
  mark: string,
  { headline, detail, items = [], advice, steps, otherSteps = [] }: Card,
): string[] {
  const shown = steps.filter(({ lines }) => lines.length <= MAX_STEP_LINES);
  const more = shown.length < steps.length ? "the lines to copy" : "this for other servers too";
  return [
    ...wrap(headline, mark),
    ...wrap(detail, INDENT),
    ...items.slice(0, MAX_ITEMS).flatMap((item) => wrap(item, `${INDENT}- `)),
    ...(items.length > MAX_ITEMS ? [`${INDENT}The HTML report lists ${items.length - MAX_ITEMS} more.`] : []),
    ...wrap(`What to do: ${advice}`, INDENT),
    ...shown.flatMap(({ caption, lines }) => [
      ...wrap(caption, INDENT),
      ...lines.map((line) => `${INDENT}  ${line}`),
    ]),
    ...(shown.length < steps.length + otherSteps.length ? [`${INDENT}The HTML report has ${more}.`] : []),
  ];
}

/** The later lines are indented as far as the first. */
function wrap(text: string, start: string): string[] {
  return joinWithinLength(text.split(" "), " ", WIDTH - start.length).map(
    (line, index) => (index === 0 ? start : " ".repeat(start.length)) + line,
  );
}
