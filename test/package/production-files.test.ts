// @module-tag build
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/cleanup.ts";
import { ROOT, run } from "../support/processes.ts";

const FILES = `${ROOT}examples/production`;

it("has units that systemd accepts", { tags: ["systemd"] }, async () => {
  const units = readdirSync(FILES).filter((name) => name.endsWith(".service"));
  expect(units).toHaveLength(3);
  const args = ["verify", "--recursive-errors=no", ...units.map((name) => join(FILES, name))];
  expect(await run("systemd-analyze", args)).toMatchObject({ status: 0, stderr: "" });
});

it("has a configuration that Prometheus accepts", { tags: ["promtool"] }, async () => {
  const cwd = scratchFolder();
  const text = readFileSync(join(FILES, "prometheus.yml"), "utf8");
  cpSync(join(FILES, "alerts.yml"), join(cwd, "botseal-alerts.yml"));
  writeFileSync(join(cwd, "botseal-token"), "secret");
  writeFileSync(join(cwd, "prometheus.yml"), text.replaceAll("/etc/prometheus", cwd));
  const result = await run("promtool", ["check", "config", "prometheus.yml"], { cwd });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("9 rules found") });
});

it("has alerts that each fire for their own fault alone", { tags: ["promtool"] }, async () => {
  const sound = {
    'up{job="botseal",instance="1"}': "1x90",
    'botseal_healthy{instance="1"}': "1x90",
    'botseal_healthy{instance="2"}': "1x90",
    botseal_database_up: "1x90",
    'botseal_signing_key_info{key_id="old"}': "1x90",
    botseal_directory_expiry_timestamp_seconds: `${31 * 86400}x90`,
    botseal_requests_total: "0+100x90",
    'botseal_site_answers_total{status="200"}': "0+80x90",
    'botseal_site_answers_total{status="403"}': "0+10x90",
    'botseal_refusals_total{code="fetch-failed"}': "0+10x90",
    'botseal_wait_seconds_bucket{le="60"}': "0+95x90",
    'botseal_wait_seconds_bucket{le="180"}': "0+100x90",
    'botseal_wait_seconds_bucket{le="+Inf"}': "0+100x90",
  };
  const faults = [
    [{}],
    [{ 'up{job="botseal",instance="1"}': "0x90" }, "ProxyDown"],
    [{ 'botseal_healthy{instance="1"}': "0x90" }, "ProxyUnhealthy"],
    [{ 'botseal_healthy{instance="1"}': "1x9", 'botseal_healthy{instance="2"}': "1x9" }, "CannotCrawl"],
    [{ botseal_database_up: "0x90" }, "DatabaseDown"],
    [{ 'botseal_signing_key_info{key_id="new"}': "1x90" }, "KeysDiffer"],
    [{ botseal_directory_expiry_timestamp_seconds: `${29 * 86400}x90` }, "DirectoryDue"],
    [{ 'botseal_site_answers_total{status="403"}': "0+40x90" }, "SitesRefuse"],
    [{ 'botseal_refusals_total{code="fetch-failed"}': "0+40x90" }, "RequestsFail"],
    [{ 'botseal_wait_seconds_bucket{le="60"}': "0+50x90" }, "LongWaits"],
  ];
  const tests = faults.map(([changes, alert]) => ({
    interval: "1m",
    input_series: Object.entries({ ...sound, ...changes }).map(([series, values]) => ({ series, values })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: "80m",
        exp_samples: alert ? [{ labels: `{alertname="Botseal${alert}"}`, value: 1 }] : [],
      },
    ],
  }));
  const cwd = scratchFolder();
  cpSync(join(FILES, "alerts.yml"), join(cwd, "alerts.yml"));
  writeFileSync(join(cwd, "tests.yml"), JSON.stringify({ rule_files: ["alerts.yml"], tests }));
  const result = await run("promtool", ["test", "rules", "tests.yml"], { cwd });
  expect(result.status, result.stdout + result.stderr).toBe(0);
});
