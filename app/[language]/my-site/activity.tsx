import type { ReactNode } from "react";
import { DAY } from "#lib/base/time";
import type { SiteActivity, DailyTotals, SiteRequest } from "#lib/my-site/activity";
import { fill } from "#lib/locales/format";
import { outcomeText, formatUtcTime } from "#lib/my-site/report";
import { Section } from "../../_components/section.tsx";
import type { PageContext } from "../../_site/pages.ts";
import { Chart } from "./chart.tsx";

const VISIBLE_REQUESTS = 10;
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

interface ActivityProps {
  context: PageContext;
  site: string;
  activity: SiteActivity;
}

export function ActivitySection({ context, site, activity }: ActivityProps): ReactNode {
  const words = context.words.mySite.activity;
  return (
    <Section id="fetched" title={words.title}>
      {activity.gaps.length > 0 && <p>{words.gap}</p>}
      {activity.days.length > 0 ? (
        <ActivityDetails context={context} site={site} activity={activity} />
      ) : (
        <p>{fill(words.none, { days: context.identity.recordDays })}</p>
      )}
    </Section>
  );
}

function ActivityDetails({
  context,
  site,
  activity: { days, statuses, requests },
}: ActivityProps): ReactNode {
  const { identity, language } = context;
  const words = context.words.mySite.activity;
  const formatCount = new Intl.NumberFormat(language, { maximumFractionDigits: 1 }).format;
  function formatBytes(bytes: number): string {
    const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
    return `${formatCount(bytes / 1000 ** power)} ${BYTE_UNITS[power]}`;
  }
  const total = (field: "requests" | "bytes"): number => days.reduce((sum, day) => sum + day[field], 0);
  const charts = [
    [words.requestsChart, "requests", formatCount],
    [words.bytesChart, "bytes", formatBytes],
  ] as const;
  const allDays = fillMissingDays(days, identity.recordDays);
  return (
    <>
      <p>
        {fill(words.summary, {
          days: identity.recordDays,
          requests: formatCount(total("requests")),
          bytes: formatBytes(total("bytes")),
        })}
      </p>
      <p className="small">{words.bytesNote}</p>
      {charts.map(([title, field, format]) => (
        <Chart
          key={field}
          title={title}
          peak={fill(words.peak, { value: format(Math.max(...days.map((day) => day[field]))) })}
          bars={allDays.map((day) => ({ date: day.date, value: day[field], label: format(day[field]) }))}
        />
      ))}
      <details>
        <summary>{words.table}</summary>
        <Table
          headings={[words.date, words.requests, words.bytes]}
          rows={days.map((day) => [day.date, formatCount(day.requests), formatBytes(day.bytes)])}
        />
      </details>
      <h3>{words.statuses}</h3>
      <Table
        headings={[words.status, words.requests]}
        rows={statuses.map((each) => [outcomeText(each, context.words), formatCount(each.requests)])}
      />
      {statuses.some(({ kind }) => kind === "signed") && <p className="small">{words.signedNote}</p>}
      <h3>{words.latest}</h3>
      <RequestTable context={context} visits={requests.slice(0, VISIBLE_REQUESTS)} />
      {requests.length > VISIBLE_REQUESTS && (
        <details>
          <summary>{words.earlier}</summary>
          <RequestTable context={context} visits={requests.slice(VISIBLE_REQUESTS)} />
        </details>
      )}
      <p className="next">
        <a href={`${identity.site.basePath}/api/my-site/requests.csv?site=${site}`}>{words.download}</a>
      </p>
    </>
  );
}

/** The retention period starts partway through a day, so it spans one more date than `recordDays`. */
function fillMissingDays(days: DailyTotals[], recordDays: number): DailyTotals[] {
  const byDate = new Map(days.map((day) => [day.date, day]));
  const before = Math.ceil(recordDays);
  return Array.from({ length: before + 1 }, (_, index) => {
    const date = new Date(Date.now() - (before - index) * DAY * 1000).toISOString().slice(0, 10);
    return byDate.get(date) ?? { date, requests: 0, bytes: 0 };
  });
}

function RequestTable({
  context: { words },
  visits,
}: {
  context: PageContext;
  visits: SiteRequest[];
}): ReactNode {
  const { time, request, status } = words.mySite.activity;
  return (
    <Table
      className="visits"
      headings={[time, request, status]}
      rows={visits.map((visit) => [
        formatUtcTime(visit.time),
        `${visit.method} ${visit.url}`,
        outcomeText(visit, words),
      ])}
    />
  );
}

function Table({
  className,
  headings,
  rows,
}: {
  className?: string;
  headings: string[];
  rows: string[][];
}): ReactNode {
  return (
    <table className={className}>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
