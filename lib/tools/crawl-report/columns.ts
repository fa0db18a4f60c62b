// The figures of a domain or a caller, as the table, the CSV and the page show them.
import { isBlocking, isServerError, totalOf } from "./outcomes.ts";
import type { Sums } from "./types.ts";

export const FIGURES = [
  { name: "blocked", heading: "Blocked", of: ({ statuses }: Sums): number => totalOf(statuses, isBlocking) },
  {
    name: "serverErrors",
    heading: "5xx",
    of: ({ statuses }: Sums): number => totalOf(statuses, isServerError),
  },
  { name: "unfinished", heading: "Unfinished", of: ({ failures }: Sums): number => totalOf(failures) },
  { name: "refused", heading: "We refused", of: ({ refusals }: Sums): number => totalOf(refusals) },
];
