// What `botseal rules --keep --except` has taken back. Each file lists it, so that no later --keep refuses it again.
import { inRanges, parseRange } from "../../protocol/http/address.ts";
import { lower } from "./choice.ts";
import { isAddress, isCategory, isName } from "./input.ts";
import { joinWithinLength } from "./servers.ts";

export const TAKEN_BACK_COMMENT = "# Taken back:";
const TAKEN_BACK_LINE = new RegExp(`(?<=^|\xEF\xBB\xBF)${TAKEN_BACK_COMMENT}(.*)(?:\r\n?|\n)?`, "gim");

/** Leaves out repeats, and whatever an edit by hand has spoilt. */
export function takenBackList(entries: readonly string[]): string[] {
  const unique = new Map(entries.map((entry) => [lower(entry.trim()), entry.trim()]));
  return [...unique.values()].filter((entry) =>
    isAddress(entry) ? parseRange(entry) : isCategory(entry) || (entry !== "" && isName(entry)),
  );
}

/** `file` is a robots.txt as a byte string, or a server's rules. */
export function takenBackIn(file: string): string[] {
  return takenBackList([...file.matchAll(TAKEN_BACK_LINE)].flatMap(([, list]) => list!.split(",")));
}

/** The file with this list at its top, in place of the earlier one. */
export function withTakenBack(file: string, entries: readonly string[]): string {
  const end = /\r\n?|\n/.exec(file)?.[0] ?? "\n";
  // nginx refuses a long comment.
  const lines = joinWithinLength(entries, ", ", 100).map((some) => `${TAKEN_BACK_COMMENT} ${some}${end}`);
  return file.replace(TAKEN_BACK_LINE, "").replace(/^(\xEF\xBB\xBF)?/, (mark) => mark + lines.join(""));
}

/** Whether an address or a network lies wholly within another. */
export function isWithin(inner: string, outer: string): boolean {
  const [one, other] = [parseRange(inner), parseRange(outer)];
  return one !== undefined && other !== undefined && one[1] >= other[1] && inRanges(one[0], [other]);
}
