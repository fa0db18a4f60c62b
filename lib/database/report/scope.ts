import type { RawBuilder } from "kysely";
import { ownerScopeCovers } from "../../exclusions/scope.ts";
import type { Session } from "../connection.ts";
import type { Period } from "../history.ts";
import { hostFromKey, hostKeyRange } from "../schema.ts";
import { DAY_MS, type Days } from "../totals.ts";

/** What a report covers. */
export interface ReportScope extends Days {
  /** With its subdomains, as far as they have the same owner. */
  domain?: string | undefined;
  caller?: string | undefined;
}

/** For a table of days. It also lets in other owners' hosts under the domain, which `covers` tells apart. */
export function inScope({ sql }: Session, { first, last, domain, caller }: ReportScope): RawBuilder<boolean> {
  const hosts = domain === undefined ? undefined : hostKeyRange(domain);
  // With `+ 0` a table is read in the order of its key, which is quicker than by an index of days.
  return sql`day + 0 between ${sql.lit(first)} and ${sql.lit(last)}
    ${hosts ? sql`and host_key >= ${hosts.from} and host_key < ${hosts.to}` : sql``}
    ${caller === undefined ? sql`` : sql`and caller = ${caller}`}`;
}

export function covers({ domain }: ReportScope, key: string): boolean {
  return domain === undefined || ownerScopeCovers({ host: domain, scope: "domain" }, hostFromKey(key));
}

export function periodOf({ first, last }: Days): Period {
  return { from: first * DAY_MS, to: (last + 1) * DAY_MS - 1 };
}
