// Advice for a page whose query draws the load, as a shop's filters do. A rule on the query leaves the plain page alone.
import { formatCount, joinWithAnd, pluralize } from "../../drawing/format.ts";
import type { Card } from "../../drawing/page.ts";
import { isTracking } from "../path-groups.ts";
import type { Audit, PathGroup } from "../types.ts";
import { policyStep } from "./finding.ts";

/** It is a log's text, and must stay text in a rule. */
const PLAIN_QUERY = /^\/[\w/.~%-]*\?[\w.:%[\]&-]+$/;
const CART = /cart|basket|checkout/i;
const MAX_NAMES = 10;
const PER_MINUTE = 5;

function splitQuery({ value }: PathGroup): { page: string; names: string[] } {
  const [page = "", query = ""] = value.split("?");
  return { page, names: query.split("&").filter((name) => name !== "" && !isTracking(name)) };
}

/** Undefined if the path has no such query, or is one that a challenge would break: a form's target or an API. */
export function queryAdvice(path: PathGroup, audit: Audit): Pick<Card, "advice" | "steps"> | undefined {
  const { page, names } = splitQuery(path);
  const isApi = /ajax|api|json|rest_route/i.test(path.value);
  if (!PLAIN_QUERY.test(path.value) || names.length === 0 || names.length > MAX_NAMES) return undefined;
  if (path.posts > path.requests / 10 || isApi) return undefined;
  // Both rules match a query that has all of these names, whatever else it has.
  const matched = audit.unnamed.paths.filter((each) => {
    const other = splitQuery(each);
    return other.page === page && names.every((name) => other.names.includes(name));
  });
  const tests = [
    'http.request.method eq "GET"',
    `http.request.uri.path eq "${page}"`,
    ...names.map((name) => `any(http.request.uri.args.names[*] == "${name}")`),
    "not cf.client.bot",
  ];
  const challenge = {
    caption:
      "For Cloudflare, open Security, make a custom rule with the action Managed Challenge, and paste this expression. It spares the bots that Cloudflare has verified:",
    lines: [tests.join(" and ")],
  };
  const limit = policyStep({
    path: `${page}?`,
    query: names.join("&"),
    conclusion: ["unknown", "impostor"],
    action: "limit",
    perMinute: PER_MINUTE,
    shared: true,
  });
  const obstacle = limitObstacle(path, matched, audit);
  const peak = audit.period ? ` The peak for ${path.value} was ${formatCount(path.peakPerMinute)}.` : "";
  const parameters =
    names.length === 1
      ? `the parameter “${names[0]}”`
      : `${names.length === 2 ? "both" : "all"} of the parameters ${joinWithAnd(names.map((name) => `“${name}”`))}`;
  const advice = [
    `Put a challenge on the requests for ${page} that have ${parameters}, in Cloudflare or with Anubis, so that a browser must first pass a short test.`,
    !obstacle &&
      `Or have the gate allow ${PER_MINUTE} such requests a minute from all visitors together.${peak}`,
    `Proved search engines are spared, and so is every other request for ${page}. Real visitors who make such a request would meet the test${obstacle ? "" : ", or get 429 from the gate while the load lasts"}.`,
    describePeople(matched, audit),
    obstacle &&
      `There is no rule for the gate on this query, because ${obstacle}. Only a challenge will help with it.`,
  ];
  return { advice: advice.filter(Boolean).join(" "), steps: obstacle ? [challenge] : [challenge, limit] };
}

function limitObstacle(path: PathGroup, matched: PathGroup[], { period }: Audit): string | undefined {
  if (CART.test(path.value)) return "a limit would keep your customers from buying";
  // A shared limit is used up by the flood, so it refuses nearly every one of them.
  if (matched.some(({ people }) => people > 0)) return "a limit would turn those visitors away too";
  if (matched.some(({ posts, requests }) => posts > requests / 10))
    return "a limit would also stop the POSTs that have it, which may be a form's or a webhook's";
  const peak = matched.reduce((sum, { peakPerMinute }) => sum + peakPerMinute, 0);
  return period && peak <= PER_MINUTE
    ? `${path.value} got at most ${formatCount(path.peakPerMinute)} a minute, which is too few to limit`
    : undefined;
}

function describePeople(matched: PathGroup[], { unnamed, listSizes }: Audit): string {
  if (unnamed.userAgents.every(({ people }) => people.addresses === 0)) return "This log cannot count them.";
  // One person may be in several groups, so a sum could be too high.
  const people = Math.max(...matched.map((path) => path.people));
  if (people > 0) return `At least ${pluralize(people, "real visitor")} made such a request in this log.`;
  return listSizes.paths > unnamed.paths.length
    ? `No real visitor made such a request, as far as this log's ${unnamed.paths.length} busiest paths show.`
    : "No real visitor made such a request in this log.";
}
