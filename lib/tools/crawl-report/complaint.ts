// The answer to a complaint about one domain.
import { formatMinute, formatBytes, formatCount, pluralize } from "../drawing/format.ts";
import type { Card } from "../drawing/page.ts";
import { commandLine, FORMAT_1_NOTE, formatCodes, gapSentence, NO_CALLER, sameScope } from "./text.ts";
import type { CrawlReport } from "./types.ts";

const MAX_CALLERS = 5;
const NARROW = "Give the complaint's days with --from and --to, and speak to the caller that stands out.";
const LOOK_UP =
  "If the site's log has more under the bot's name, ask for some lines, and look them up in the record.";
const IN_GAP =
  "The site's log may well have more of our requests. The record cannot tell whether a line from the missing period is ours.";

/** None if nothing was sent. */
export function complaintCards(report: CrawlReport): Card[] {
  const { bot, domain, callerId, detail, totals, domains, callers, gaps, notes } = report;
  if (!domain || !detail?.busiestMinute) return [];
  const { firstRequest, lastRequest, busiestMinute, overrides, signedOnly, rules } = detail;
  const statuses = formatCodes(totals.statuses);
  const received = notes.includes(FORMAT_1_NOTE) ? "" : `, and received ${formatBytes(totals.bytes)}`;
  const facts = [
    `From ${formatMinute(firstRequest!)} to ${formatMinute(lastRequest!)} UTC, ${bot} sent ${gaps.length > 0 ? "at least " : ""}${pluralize(totals.requests, "request")} to ${domain} and its subdomains${received}.`,
    signedOnly > 0 &&
      `That includes ${formatCount(signedOnly)} that it only signed for another program, which may not have sent ${signedOnly === 1 ? "it" : "them"}.`,
    `Its busiest minute${gaps.length > 0 ? " on record" : ""} was ${formatMinute(busiestMinute.time)} UTC, with ${pluralize(domains[0]!.peakPerMinute, "request")}.`,
    statuses && `The site answered ${statuses}.`,
    overrides > 0 && `${formatCount(overrides)} of the requests overrode robots.txt.`,
    gaps.length > 0 && gapSentence({ from: gaps[0]!.from, to: gaps.at(-1)!.to }),
  ].filter(Boolean);
  const senders = callers.filter(({ requests }) => requests > 0);
  const [fastest] = senders.toSorted((one, other) => (other.peakPerMinute ?? 0) - (one.peakPerMinute ?? 0));
  const busiest = senders[0]!.callerId;
  const who =
    fastest!.callerId === busiest || !busiest
      ? ""
      : ` ${busiest} sent the most, and ${fastest!.callerId} was the fastest.`;
  const describe = ({ callerId: id, requests, peakPerMinute: peak }: (typeof callers)[number]): string =>
    `${id ?? NO_CALLER}: ${pluralize(requests, "request")}${peak === null ? "" : `, at most ${formatCount(peak)} a minute`}`;

  return [
    {
      headline: "What we sent, when and how fast",
      detail: facts.join(" "),
      advice: callerId
        ? "These figures are one caller's. For the owner, run the report without --caller."
        : `Send the owner the paragraph above. ${gaps.length > 0 ? IN_GAP : LOOK_UP}`,
      steps: [
        {
          caption: "List each request. The list names your callers:",
          lines: [commandLine("history", domain, "--subdomains", ...sameScope(report))],
        },
      ],
    },
    {
      headline: "For whom",
      detail: `These callers asked for the site${gaps.length > 0 ? ", as far as the record shows" : ""}.${who}`,
      items: senders.slice(0, MAX_CALLERS).map(describe),
      advice:
        rules.length > 0
          ? `${NARROW} These rules hold now: ${rules.join("; ")}.`
          : `${NARROW} The database has no exclusion or delay for this site.`,
      steps: [{ caption: "To stop all requests to it:", lines: [commandLine("exclude", "add", domain)] }],
    },
  ];
}
