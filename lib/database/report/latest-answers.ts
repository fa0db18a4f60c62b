// The daily totals have no order, so the record itself says how a site's last day ended.
import { outcomeOf } from "../../tools/crawl-report/outcomes.ts";
import type { Outcome } from "../../tools/crawl-report/types.ts";
import type { Database } from "../database.ts";
import { inPages } from "../pages.ts";
import { DAY_MS } from "../totals.ts";
import type { ReportScope } from "./scope.ts";

const HOSTS_PER_QUERY = 500;
const ROWS = 30;

/** The hosts' latest outcomes, newest first. A robots.txt that was served is left out, since blocking sites serve it too. */
export async function readLatestOutcomes(
  database: Database,
  { first, last, caller }: ReportScope,
  hostKeys: string[],
): Promise<Outcome[]> {
  const rows = [];
  for (const keys of inPages(hostKeys, HOSTS_PER_QUERY)) {
    const page = await database.read(({ db, sql }) =>
      db
        .selectFrom("botseal_requests")
        .select(["time", "url", "status", "failure"])
        .where("host_key", "in", keys)
        .where("time", ">=", first * DAY_MS)
        .where("time", "<", (last + 1) * DAY_MS)
        .$if(caller !== undefined, (query) =>
          query.where(sql<boolean>`(caller = ${caller} or url like '%/robots.txt')`),
        )
        .orderBy("time", "desc")
        .orderBy("id", "desc")
        .limit(ROWS)
        .execute(),
    );
    rows.push(...page);
  }
  return rows
    .sort((one, other) => other.time - one.time)
    .slice(0, ROWS)
    .flatMap(({ url, status, failure }) => {
      const outcome = outcomeOf(status ?? 0, failure ?? "");
      return outcome === "unknown" || (outcome === "answered" && url.endsWith("/robots.txt")) ? [] : outcome;
    });
}
