// Advice for a page whose query draws the load, as a shop's filters do. A rule on the query leaves the plain page alone.
import { formatCount, joinWithAnd, pluralize } from "../../drawing/format.ts";
import type { Card } from "../../drawing/page.ts";
import { isTracking } from "../path-groups.ts";
import type { Audit, PathGroup } from "../types.ts";
import { FEW_PEOPLE, policyStep } from "./finding.ts";

/** It is a log's text, and must stay text in a rule. */
const PLAIN_QUERY = /^(\/[\w/.~%-]*)\?([\w.:%[\]&-]+)$/;
const MAX_NAMES = 10;
const PER_MINUTE = 5;

function splitQuery({ value }: PathGroup): { page: string; names: string[] } {
  const [, page = "", query = ""] = PLAIN_QUERY.exec(value) ?? [];
  return { page, names: query.split("&").filter((name) => name !== "" && !isTracking(name)) };
}

/** Undefined if the path has no such query, or is one that a challenge would break: a form's target or an API. */
export function queryAdvice(
  path: PathGroup,
  { unnamed, period }: Audit,
): Pick<Card, "advice" | "steps"> | undefined {
  const { page, names } = splitQuery(path);
  const isApi = /ajax|api|json|rest_route/i.test(path.value);
  if (names.length === 0 || names.length > MAX_NAMES || path.posts > path.requests / 10 || isApi)
    return undefined;
  const people = unnamed.paths.reduce((sum, each) => {
    const other = splitQuery(each);
    return other.page === page && other.names.some((name) => names.includes(name)) ? sum + each.people : sum;
  }, 0);
  const tests = names.map((name) => `http.request.uri.query contains "${name}="`);
  const challenge = {
    caption:
      "For Cloudflare, open Security, make a custom rule with the action Managed Challenge, and paste this expression. It spares the bots that Cloudflare has verified:",
    lines: [[`http.request.uri.path eq "${page}"`, ...tests, "not cf.client.bot"].join(" and ")],
  };
  const limit = policyStep({
    path: names.map((name) => `${page}?${name}=`),
    conclusion: ["unknown", "impostor"],
    action: "limit",
    perMinute: PER_MINUTE,
    shared: true,
  });
  let seen =
    people > 0
      ? `At least ${pluralize(people, "real visitor")} did in this log.`
      : "This log shows none who did.";
  if (unnamed.userAgents.every((group) => group.people.addresses === 0)) seen = "This log cannot count them.";
  const mayLimit = people <= FEW_PEOPLE;
  const advice = [
    `Put a challenge on ${page} with that query, in Cloudflare or with Anubis, so that a browser must first pass a short test.`,
    mayLimit &&
      `Or have the gate allow ${PER_MINUTE} such requests a minute from all visitors together.${period ? ` The peak in this log was ${formatCount(path.peakPerMinute)}.` : ""}`,
    `Proved search engines are spared, and so is ${page} without a query. Real visitors who use ${joinWithAnd(names)} there would meet the test${mayLimit ? ", or get 429 from the gate while the load lasts" : ""}.`,
    seen,
  ];
  return { advice: advice.filter(Boolean).join(" "), steps: mayLimit ? [challenge, limit] : [challenge] };
}
