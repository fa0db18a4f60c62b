import { increment } from "../base/maps.ts";
import { unixSeconds } from "../base/time.ts";
import type { AuthorizeRequest } from "../bot/client/permit.ts";
import { systemClock } from "../adapters/web/clock.ts";
import { toBotsealError } from "./error-responses.ts";
import type { Health } from "./health.ts";
import type { ProxyOutcome } from "./server.ts";

export interface ProxyMetrics {
  count(outcome: ProxyOutcome): void;
  /** The number of proxied requests that have ended, with any outcome. */
  requests(): number;
  /** Wraps `authorize`, to count the requests that wait in it and to time their waits. */
  measure(authorize: AuthorizeRequest): AuthorizeRequest;
  /** In Prometheus's text format. */
  text(health: Health, isStopping: boolean, directoryExpiry: number | undefined): string;
}

/** `series` is what follows the metric's name: labels, and in a histogram a suffix. */
type Sample = [series: string, value: number];

const WAIT_BUCKET_SECONDS = [0.01, 0.1, 0.5, 1, 5, 15, 60, 180, 600, Infinity];

// These counters start at zero, because Prometheus sees no increase in a series that first appears with the value 1.
const INITIAL_STATUSES = ["401", "403", "429"];
const INITIAL_CODES = [
  "excluded",
  "robots-disallowed",
  "robots-unavailable",
  "address-refused",
  "come-back-later",
  "fetch-failed",
];

/** No label holds a host or other text from a client or a site, so there are few series and nothing needs escaping. */
export function createMetrics(): ProxyMetrics {
  let requests = 0;
  const responses = new Map(INITIAL_STATUSES.map((status) => [status, 0]));
  const refusals = new Map(INITIAL_CODES.map((code) => [code, 0]));
  let waiting = 0;
  let waitedSeconds = 0;
  const buckets = WAIT_BUCKET_SECONDS.map((limit) => ({ limit, count: 0 }));

  function waitSamples(): Sample[] {
    return [
      ...buckets.map(({ limit, count }): Sample => [
        `_bucket{le="${limit === Infinity ? "+Inf" : limit}"}`,
        count,
      ]),
      ["_sum", waitedSeconds],
      ["_count", buckets.at(-1)!.count],
    ];
  }

  return {
    count({ status, failure }) {
      requests++;
      if (status !== undefined) increment(responses, String(status));
      else if (failure) increment(refusals, toBotsealError(failure).code);
    },
    requests: () => requests,
    measure: (authorize) => async (outgoing) => {
      const began = performance.now();
      waiting++;
      try {
        const permit = await authorize(outgoing);
        const seconds = (performance.now() - began) / 1000;
        waitedSeconds += seconds;
        for (const bucket of buckets) if (seconds <= bucket.limit) bucket.count++;
        return permit;
      } finally {
        waiting--;
      }
    },
    text({ key, isDatabaseUp, problem }, isStopping, directoryExpiry) {
      const plain = (value: number | boolean | undefined): Sample[] =>
        value === undefined ? [] : [["", Number(value)]];
      const keyAge = key && unixSeconds(systemClock) - key.createdAt;
      const keyInfo: Sample[] = key ? [[`{key_id="${key.id}"}`, 1]] : [];
      const [byCode, byStatus] = [labelledSamples("code", refusals), labelledSamples("status", responses)];
      return [
        formatMetric("requests_total", "counter", "Requests that clients made for sites.", plain(requests)),
        formatMetric("refusals_total", "counter", "Requests that the proxy answered itself.", byCode),
        formatMetric("site_answers_total", "counter", "Answers from sites.", byStatus),
        formatMetric("waiting_requests", "gauge", "Requests that wait for a turn.", plain(waiting)),
        formatMetric("wait_seconds", "histogram", "How long requests waited for a turn.", waitSamples()),
        formatMetric(
          "healthy",
          "gauge",
          "Whether the proxy could crawl now.",
          plain(!problem && !isStopping),
        ),
        formatMetric("database_up", "gauge", "Whether the database can be used.", plain(isDatabaseUp)),
        formatMetric("signing_key_info", "gauge", "The key that signs.", keyInfo),
        formatMetric("signing_key_age_seconds", "gauge", "Time since that key was made.", plain(keyAge)),
        formatMetric(
          "directory_expiry_timestamp_seconds",
          "gauge",
          "When the signatures in directory.json end.",
          plain(directoryExpiry),
        ),
      ].join("");
    },
  };
}

function labelledSamples(label: string, counts: Map<string, number>): Sample[] {
  return [...counts].map(([value, count]) => [`{${label}="${value}"}`, count]);
}

function formatMetric(suffix: string, type: string, help: string, samples: Sample[]): string {
  const name = `botseal_${suffix}`;
  const lines = samples.map(([series, value]) => `${name}${series} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}
