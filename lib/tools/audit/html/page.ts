import { type Markup, markup } from "../../drawing/markup.ts";
import { cards, htmlPage } from "../../drawing/page.ts";
import type { Audit } from "../types.ts";
import type { Advice } from "../advice/advice.ts";
import { formatBytes, formatCount, pluralize } from "../../drawing/format.ts";
import {
  auditCaveats,
  describeCode,
  auditFootnotes,
  auditSummary,
  describePeriod,
  identityCaveat,
} from "../text.ts";
import { COLOURS, timelineChart } from "./charts.ts";
import {
  botTable,
  categoryTable,
  heavyHitterTable,
  impostorTable,
  reasonTable,
  skippedTable,
} from "./tables.ts";
import { ownTable, pathTable, userAgentTable } from "./unnamed-tables.ts";
import { termList } from "./terms.ts";

/** Renders the report as a single HTML file, with no scripts or external resources. */
export function auditHtml(audit: Audit, { findings, choice }: Advice): string {
  const { crawlers, timeline, signatures, unknownCauses, impostors, skipped } = audit;
  const body = markup`${[...identityCaveat(audit), ...auditCaveats(audit)].map((caveat) => markup`<p class="caveat">${caveat}</p>`)}
<p class="lead">${auditSummary(audit)}</p>
<p class="quiet">${describePeriod(audit).map((sentence) => `${sentence} `)}The words that this report uses are <a href="#terms">explained at its end</a>.</p>
${auditFootnotes(audit).map((note) => markup`<p class="quiet">${note}</p>`)}
${findings.length > 0 && markup`<h2>Findings, and what to do</h2>${cards(findings)}`}
${choice && markup`<h2>Your choice</h2>${cards([choice])}`}
<h2>Where the traffic came from</h2>${categoryTable(audit)}
${crawlers.length > 0 && markup`<h2>What each bot cost</h2>${botTable(audit)}`}
${timeline.length > 0 && markup`<h2>Bots over time</h2>${timelineChart(timeline)}`}
${impostors.length > 0 && markup`<h2>Impostors</h2>${impostorTable(audit, "impostors")}`}
${notOnListSection(audit)}
${otherVisitorsSection(audit)}
${audit.own.requests > 0 && markup`<h2>Your site's own requests</h2><p>No command in this report refuses these.</p>${ownTable(audit)}`}
${
  signatures.requests > 0 &&
  markup`<h2>Signatures</h2><p>${formatCount(signatures.verified)} of ${pluralize(signatures.requests, "signed request")} verified.</p>
${signatures.verified < signatures.requests && reasonTable(signatures.failures)}`
}
${Object.keys(unknownCauses).length > 0 && markup`<h2>Why some are unknown</h2>${reasonTable(unknownCauses)}`}
${skipped > 0 && markup`<h2>Lines that could not be read</h2><p class="quiet">The first ${audit.skippedSamples.length} of ${formatCount(skipped)}:</p>${skippedTable(audit)}`}
<h2 id="terms">What the words mean</h2>${termList(audit)}`;
  return htmlPage("Who really crawled this site", COLOURS, body);
}

function notOnListSection(audit: Audit): Markup | false {
  const causes = [...new Set(audit.notOnList.map(({ cause }) => cause))];
  return (
    causes.length > 0 &&
    markup`<h2>Not on the operator's list</h2>
<p>These addresses took a crawler's name, and its operator does not list them. They are unknown, and not proved to be impostors: ${causes.map((cause) => `${describeCode(cause)}. `)}</p>
${impostorTable(audit, "notOnList")}`
  );
}

function otherVisitorsSection(audit: Audit): Markup {
  const { requests, bytes } = audit.others;
  return markup`<h2>Visitors that name no bot</h2>
<p>They made ${pluralize(requests, "request")}${audit.hasBytes && ` and took ${formatBytes(bytes)}`}. People are counted here, and so are scrapers and scanners that pose as browsers.</p>
${userAgentTable(audit)}${pathTable(audit)}${heavyHitterTable(audit, "address")}${heavyHitterTable(audit, "network")}`;
}
