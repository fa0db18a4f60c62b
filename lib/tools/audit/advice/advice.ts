// What an audit means for the site's owner: the findings, the weightiest first, and the one choice that acts on them.
import { toByteString } from "../../../protocol/robots/path.ts";
import type { BlockingChoice } from "../../blocking/choice.ts";
import { BlockingError } from "../../blocking/error.ts";
import { readMarks } from "../../blocking/marks.ts";
import { takenBackIn } from "../../blocking/taken-back.ts";
import type { Card } from "../../drawing/page.ts";
import type { Audit } from "../types.ts";
import { addressFindings } from "./addresses.ts";
import { blockFindings } from "./blocks.ts";
import { botsOf } from "./bots.ts";
import { choiceCard } from "./choice.ts";
import { costFindings } from "./costs.ts";
import type { AuditFinding } from "./finding.ts";
import { fleetFindings } from "./fleets.ts";
import { pathFindings } from "./paths.ts";
import { proxyFinding } from "./proxies.ts";
import { refusedFindings } from "./refused.ts";

/** The audit's options that also matter to its advice. */
export interface SiteFacts {
  robots?: Uint8Array | undefined;
  trustedProxies?: readonly string[] | undefined;
}

export interface Advice {
  findings: AuditFinding[];
  /** Undefined when there is nobody new to refuse. */
  choice: Card | undefined;
}

export function auditAdvice(audit: Audit, { robots, trustedProxies = [] }: SiteFacts = {}): Advice {
  const remembered = rememberedChoice(robots);
  const bots = botsOf(audit, remembered, takenBackIn(toByteString(robots ?? "")));
  const findings = [
    ...refusedFindings(audit, bots),
    ...pathFindings(audit, !audit.notices.includes("proxy-addresses") && trustedProxies.length === 0),
    ...fleetFindings(audit),
    proxyFinding(audit),
    ...addressFindings(audit),
    ...blockFindings(audit, bots),
    ...costFindings(audit, bots),
  ]
    .filter((finding) => finding !== undefined)
    .sort((one, other) => other.weight - one.weight);
  return { findings, choice: choiceCard(findings, audit, remembered, trustedProxies.length > 0) };
}

function rememberedChoice(robots: Uint8Array = new Uint8Array()): BlockingChoice {
  try {
    return readMarks(toByteString(robots)).choice;
  } catch (error) {
    // `botseal rules` stops at such a file, and says what is wrong with it.
    if (error instanceof BlockingError) return new Map();
    throw error;
  }
}
