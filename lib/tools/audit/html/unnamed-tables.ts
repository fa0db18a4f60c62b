// The tables of the requests that name no bot, in groups, and of the site's own.
import { formatCount } from "../../drawing/format.ts";
import { type Markup, markup } from "../../drawing/markup.ts";
import { collapsibleTable, type Column, countColumn, table } from "../../drawing/table.ts";
import { formatListSize } from "../text.ts";
import type { Audit, OwnSource, PathGroup, UnnamedGroup, UserAgentGroup } from "../types.ts";
import { answerColumns, USER_AGENT_COLUMN } from "./tables.ts";

const VISIBLE_GROUPS = 5;
const FLEET_WORDS = { high: "very likely", low: "perhaps" };
const OWN_SOURCE_NAMES: Record<OwnSource["kind"], string> = {
  wordpress: "WordPress's background jobs",
  apache: "Apache waking its processes",
  local: "A program on the server",
};

const ADDRESSES_COLUMN: Column<UnnamedGroup> = {
  heading: "Addresses",
  kind: "count",
  cell: ({ addresses, approximate }) => `${approximate ? "about " : ""}${formatCount(addresses)}`,
};

export function userAgentTable(audit: Audit): Markup | false {
  const { userAgents, hasAssets } = audit.unnamed;
  const columns: (Column<UserAgentGroup> | false)[] = [
    { heading: "User-Agent", cell: ({ value }) => USER_AGENT_COLUMN.cell({ userAgent: value }) },
    ...answerColumns(audit),
    ADDRESSES_COLUMN,
    hasAssets && countColumn("People", ({ people }) => people.addresses),
    { heading: "Fleet", kind: "word", cell: ({ fleet }) => (fleet ? FLEET_WORDS[fleet.confidence] : "no") },
  ];
  return groupTable(
    "User-Agents",
    formatListSize(audit, "userAgents", audit.listSizes.userAgents),
    columns,
    userAgents,
  );
}

export function pathTable(audit: Audit): Markup | false {
  const columns: (Column<PathGroup> | false)[] = [
    { heading: "Path", cell: ({ value }) => markup`<code>${value}</code>` },
    ...answerColumns(audit),
    countColumn("Not found", ({ notFound }) => notFound),
    countColumn("POSTs", ({ posts }) => posts),
    ADDRESSES_COLUMN,
    audit.unnamed.hasAssets && countColumn("People", ({ people }) => people),
  ];
  return groupTable(
    "paths",
    formatListSize(audit, "paths", audit.listSizes.paths),
    columns,
    audit.unnamed.paths,
  );
}

function groupTable<Row>(
  name: string,
  size: string,
  columns: (Column<Row> | false)[],
  rows: Row[],
): Markup | false {
  return (
    rows.length > 0 &&
    markup`<p class="quiet">The busiest ${name}, of ${size}:</p>${collapsibleTable(columns, rows, VISIBLE_GROUPS)}`
  );
}

export function ownTable(audit: Audit): Markup {
  return table<OwnSource>(
    [
      { heading: "Source", cell: ({ kind }) => OWN_SOURCE_NAMES[kind] },
      ...answerColumns(audit),
      USER_AGENT_COLUMN,
    ],
    audit.own.sources,
  );
}
