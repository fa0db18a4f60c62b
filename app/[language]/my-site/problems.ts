import { fill } from "#lib/locales/format";
import type { Words } from "#lib/locales/words";
import { MAX_DELAY_SECONDS, MIN_DELAY_SECONDS } from "#lib/my-site/effective-rules";
import { MAX_SITES } from "./cookie.ts";

export type OwnerProblem = keyof Words["mySite"]["problems"] | "no-database";

export function ownerProblemText(problem: OwnerProblem, { mySite }: Words): string {
  if (problem === "no-database") return mySite.closed.headline;
  const limits = { least: MIN_DELAY_SECONDS, most: MAX_DELAY_SECONDS, sites: MAX_SITES };
  return fill<string>(mySite.problems[problem], limits);
}
