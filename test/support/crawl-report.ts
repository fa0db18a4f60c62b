import { exportDatabase } from "../../lib/database/export.ts";
import { applyExport } from "../../lib/database/import.ts";
import { withParsedExport } from "../../lib/database/read-export.ts";
import { chooseDays } from "../../lib/database/report/days.ts";
import { readLostPages } from "../../lib/database/report/lost-pages.ts";
import { readReport } from "../../lib/database/report/read-report.ts";

export const DAY_MS = 86_400_000;
export const daysAgo = (days) => (Math.floor(Date.now() / DAY_MS) - days) * DAY_MS;
export const dateAgo = (days) => new Date(daysAgo(days)).toISOString().slice(0, 10);

export async function reportOf(database, { from, to, ...filter } = {}) {
  const { notes, ...days } = await chooseDays(database, 30, { from, to });
  return readReport(database, { ...days, ...filter }, { bot: "TestBot", notes, keys: [] });
}

export async function lostPagesOf(database, filter) {
  const pages = [];
  for await (const page of readLostPages(database, { ...(await chooseDays(database, 30, {})), ...filter }))
    pages.push(...page);
  return pages;
}

export async function exportLines(database) {
  const lines = [];
  for await (const page of exportDatabase(database, true)) lines.push(...page);
  return lines.slice(1, -1);
}

/** Imports the lines as a file that holds them. */
export function importLines(database, lines) {
  const text = [{ type: "start", format: 1 }, ...lines, { type: "end" }].map((line) => JSON.stringify(line));
  return withParsedExport([Buffer.from(text.join("\n"))], "The export", (content) =>
    applyExport(content, database.write),
  );
}

export const requestLine = (url, time, fields) => ({
  ...{ type: "request", time: new Date(time).toISOString(), host: new URL(url).hostname, url },
  ...{ kind: "sent", method: "GET", status: 200, bytes: 10, failure: null, callerId: null, override: false },
  ...fields,
});
