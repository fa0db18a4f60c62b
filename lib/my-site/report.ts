import type { SiteClaim } from "./claim.ts";
import type { ProofFinding } from "./proof-check.ts";
import type { SiteRequest } from "./activity.ts";
import { explainAsSentence } from "../locales/explain.ts";
import { fill } from "../locales/format.ts";
import type { Words } from "../locales/words.ts";

/** Describes what was found where the proof should be. */
export function findingText({ code, cause, foundAt }: ProofFinding, claim: SiteClaim, words: Words): string {
  if (code === "not-fetched") return explainAsSentence(cause!, words);
  return fill<string>(words.mySite.findings[code], {
    name: claim.recordName,
    domain: claim.domain,
    found: foundAt ?? "",
  });
}

export function outcomeText(
  { kind, status }: Pick<SiteRequest, "kind" | "status">,
  { mySite }: Words,
): string {
  if (kind === "signed") return mySite.activity.signed;
  return status === null ? mySite.activity.noAnswer : String(status);
}

/** Formats a time to the second. */
export function formatUtcTime(time: number | string): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}
