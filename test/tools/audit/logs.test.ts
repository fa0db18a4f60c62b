// @module-tag build
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import { describe, expect, it } from "vitest";
import { NOW } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { BROWSER, GOOGLE_LIST, GOOGLEBOT, addressListJson, ptrQuery, serveDns } from "../../support/dns.ts";
import { botseal, CLI, launch } from "../../support/processes.ts";
import { AGENT, peerKey, signedBy } from "../../support/signers.ts";
import { openBrowser } from "../../support/site.ts";

const [dns, key, cwd] = [await serveDns(), await peerKey(), scratchFolder()];
writeFileSync(
  join(cwd, "list.json"),
  JSON.stringify(addressListJson("66.249.66.0/27", "2001:4860:4801:10::/64")),
);
writeFileSync(join(cwd, "keys.json"), JSON.stringify({ keys: [key.jwk] }));
const logs = (input, words = "--json") =>
  botseal(
    `logs --offline --dns ${dns.address} --at ${NOW + 86400} --pin ${GOOGLE_LIST}=list.json --pin ${AGENT}=keys.json ${words}`,
    { cwd, input },
  );

const VISITS = [
  ["66.249.66.1", GOOGLEBOT],
  ["2001:4860:4801:10::1", GOOGLEBOT],
  ["203.0.113.9", GOOGLEBOT],
  ["203.0.113.9", GOOGLEBOT],
  ["198.51.100.1", BROWSER],
];
const combined = (ip, agent, date = "15/Jan/2027") =>
  `${ip} - - [${date}:09:00:00 +0100] "GET /a?b=\\"c\\" HTTP/1.1" 200 512 "-" "${agent}"`;
const logOf = (format) => VISITS.map(([ip, agent]) => format(ip, agent)).join("\n");
const json = (shape) => logOf((ip, agent) => JSON.stringify(shape(ip, agent)));
const PLAIN = logOf(combined);

it.each([
  ["combined", PLAIN],
  ["with a virtual host", PLAIN.replace(/^/gm, "shop.test:443 ")],
  ["with trailing fields", PLAIN.replace(/$/gm, ' "-" rt=0.004')],
  ["with a user name that poses as an address", PLAIN.replaceAll("- - [", "- 66.249.66.2 - [x] [")],
  ["with a byte-order mark, CRLF and blank lines", `\uFEFF${PLAIN.replaceAll("\n", "\r\n\r\n")}\r\n`],
  ["with quoted timings and upstreams", PLAIN.replace(/$/gm, ' "0.005" "127.0.0.1:8080"')],
  ["with CR alone", PLAIN.replaceAll("\n", "\r")],
  [
    "Caddy's other times",
    json((ip, agent) => ({
      ts: ip.length % 2 ? NOW * 1000 + 0.5 : "2027/01/15 08:00:00",
      request: { remote_ip: ip, headers: { "User-Agent": [agent] } },
    })),
  ],
  ["gzipped", gzipSync(PLAIN)],
  [
    "nginx JSON",
    json((ip, agent) => ({
      time_local: "15/Jan/2027:08:00:00 +0000",
      remote_addr: ip,
      http_user_agent: agent,
      request: "GET / HTTP/1.1",
    })),
  ],
  [
    "Caddy",
    json((ip, agent) => ({
      ts: NOW + 0.5,
      request: { remote_ip: "10.0.0.1", client_ip: ip, uri: "/", headers: { "User-Agent": [agent] } },
    })),
  ],
  [
    "Cloudflare",
    json((ip, agent) => ({ EdgeStartTimestamp: NOW * 1e9, ClientIP: ip, ClientRequestUserAgent: agent })),
  ],
])("reads a log: %s", async (_, input) => {
  const result = await logs(input);
  expect(result).toMatchObject({ status: 0, stderr: "" });
  expect(result.json()).toMatchObject({
    lines: 5,
    skipped: 0,
    crawlers: [{ token: "Googlebot", requests: 4, genuine: 2, impostor: 2, unknown: 0 }],
    timeline: [{ hour: "2027-01-15T08:00:00Z", genuine: 2, impostor: 2 }],
    impostors: [{ address: "203.0.113.9", requests: 2 }],
  });
});

it("adds up several files, and checks each address once", async () => {
  writeFileSync(join(cwd, "a.log"), `${PLAIN}\n`.repeat(2000));
  writeFileSync(join(cwd, "b.log.gz"), gzipSync(combined("203.0.113.9", GOOGLEBOT, "01/Nov/2026")));
  dns.queries.length = 0;
  const { stdout } = await logs("", "a.log b.log.gz");
  expect(stdout).toMatch(
    /Googlebot +8001 +4000 +4000 +1 +0 +search +4.1 MB +8000\n[^]*over 30 days old[^]*10,001 lines read/,
  );
  expect(dns.queries).toEqual([ptrQuery("203.0.113.9")]);
});

it("counts and samples the lines that it cannot read", async () => {
  const result = await logs(`${PLAIN}\n\nnonsense\n${"x".repeat(1_000_000)}\n${PLAIN.slice(0, 130)}`);
  expect(result.json()).toMatchObject({
    lines: 8,
    skipped: 3,
    skippedSamples: [{ line: 7, text: "nonsense" }, { line: 8 }, { line: 9 }],
  });
  expect(result.stderr).toContain("3 of 8 lines could not be read");
});

it.each([
  [PLAIN.replace(/ "-" ".*"/g, ""), 3, "no User-Agent"],
  [PLAIN.replace(/^\S+/gm, "10.0.0.1"), 0, "a proxy's"],
  [PLAIN.replace(/^\S+/gm, "172.64.0.1"), 0, "a proxy's"],
  [PLAIN.replace(/^(\S+)(.*)/gm, '192.0.2.1$2 "$1"'), 0, "a proxy's"],
  ["not a log", 2, "No line is in a format"],
  [gzipSync(PLAIN).subarray(0, 60), 2, "unexpected end of file"],
])("says what is wrong with a log (%#)", async (input, status, message) => {
  expect(await logs(input)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});

it("takes the client from X-Forwarded-For behind a trusted proxy", async () => {
  const input = PLAIN.replace(/^(\S+)(.*)/gm, '10.0.0.1$2 "66.249.66.3, $1"');
  expect((await logs(input, "--json --trusted-proxy 10.0.0.0/8")).json().crawlers).toMatchObject([
    { genuine: 2, impostor: 2 },
  ]);
});

it("audits from one time to the end of a day, and refuses a period that ends before it begins", async () => {
  const input = [
    "13/Jan/2027:23:59:59",
    "14/Jan/2027:00:00:00",
    "14/Jan/2027:23:59:59",
    "15/Jan/2027:00:00:00",
  ]
    .map((time) => combined("66.249.66.1", GOOGLEBOT).replace(/\[.*?\]/, `[${time} +0000]`))
    .join("\n");
  expect((await logs(input, "--json --from 2027-01-14 --to 2027-01-14")).json()).toMatchObject({
    crawlers: [{ requests: 2, lastSeen: "2027-01-14T23:59:59Z" }],
    leftOut: { outside: 2 },
  });
  for (const from of ["2027-01-14 23:59 UTC", "1799971140"])
    expect(
      (await botseal(["logs", "--offline", "--json", "--from", from], { input })).json().leftOut.outside,
    ).toBe(2);
  for (const period of ["--from 20270114", "--to 2027"])
    expect(await logs(input, period)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("with hyphens"),
    });
  expect(await logs(input, "--from 2027-01-15 --to 2027-01-13")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--to is before --from"),
  });
});

it("takes neither a trusted proxy nor the client's own first header line for the client", async () => {
  const caddy = (hops) =>
    JSON.stringify({
      ts: NOW,
      request: { remote_ip: "192.0.2.1", headers: { "User-Agent": [GOOGLEBOT], "X-Forwarded-For": hops } },
    });
  const input = [
    caddy(["66.249.66.1", "203.0.113.9"]),
    combined("192.0.2.1", GOOGLEBOT),
    `${combined("192.0.2.1", GOOGLEBOT)} 0.005 "unknown, 66.249.66.1"`,
  ];
  const { crawlers, impostors } = (
    await logs(input.join("\n"), "--json --trusted-proxy 192.0.2.0/24")
  ).json();
  expect([crawlers, impostors]).toMatchObject([
    [{ genuine: 1, impostor: 1, unknown: 1 }],
    [{ address: "203.0.113.9" }],
  ]);
});

it("checks a logged signature as of the logged time", async () => {
  const { headers } = signedBy(key);
  const line = (time) =>
    JSON.stringify({
      time,
      remote_addr: "192.0.2.1",
      host: "shop.test",
      user_agent: BROWSER,
      signature_agent: headers["signature-agent"],
      signature_input: headers["signature-input"],
      signature: headers.signature,
    });
  expect((await logs(`${line(NOW + 1)}\n${line(NOW + 1000)}`)).json()).toMatchObject({
    crawlers: [{ token: AGENT, genuine: 1, signed: 1 }],
    signatures: { requests: 2, verified: 1, failures: { expired: 1 } },
  });
});

it("leads with it when most lines cannot be read, and reads them with --log-format", async () => {
  const input = `${combined("198.51.100.1", BROWSER)}\n${`66.249.66.1|200|${GOOGLEBOT}\n`.repeat(13)}`;
  const { status, stdout } = await logs(input, "--format table");
  expect(status).toBe(3);
  expect(stdout.split("\n")[0]).toMatch(/^13 of 14 lines could not be read.*--log-format/);
  const own = await logs(input, "--json --log-format $remote_addr|$status|$http_user_agent");
  expect(own.json()).toMatchObject({
    skipped: 1,
    period: null,
    hasBytes: false,
    crawlers: [{ genuine: 13 }],
  });
});

it("shows the same costs and the remainder in the table and the CSV", async () => {
  writeFileSync(join(cwd, "robots.txt"), "User-agent: *\nDisallow: /a\n");
  const { stdout: table } = await logs(PLAIN, "--robots robots.txt");
  expect(table).toMatch(/Googlebot +4 +2 +2 +0 +0 +search +2.0 kB +4 +4\n\(others\) +1 +512 B\n/);
  expect(table).toMatch(/Googlebot +200 \(4\) +\/a \(4\)\n[^]*198.51.100.1 +1 +512 B/);
  expect((await logs(PLAIN, "--robots robots.txt --format csv")).stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/^"?token.*kind.*category.*bytes.*peakPerMinute.*disallowed.*statuses.*topPaths/),
    `"Googlebot",4,2,2,0,0,"${GOOGLEBOT}","crawler","search",2048,4,4,"200 (4)","/a (4)",1,,4,0,"2027-01-15T08:00:00Z",,,`,
    '"(others)",1,,,,,,"others",,512,,,,,,,,,,,,',
    `"(others)",1,,,,,"${BROWSER}","user-agent",,512,1,,,,,,1,0,"2027-01-15T08:00:00Z",1,,`,
    `"(others)",1,,,,,"${BROWSER}","path",,512,1,,,,,,1,0,"2027-01-15T08:00:00Z",1,"/a?b",`,
    `"(others)",1,,,,,"${BROWSER}","heavy-address",,512,,,,,,"198.51.100.1",1,0,"2027-01-15T08:00:00Z",1,,`,
    `"Googlebot",2,,,,,"${GOOGLEBOT}","impostor",,1024,,,,,,"203.0.113.9",2,0,"2027-01-15T08:00:00Z",,,`,
  ]);
});

it("prints the report so far at an interrupt, while its input is still open", async () => {
  const running = launch(process.execPath, [CLI, "logs", "--json", "--offline"], { cwd });
  // More than a pipe holds, so the command has begun to read once this is written.
  running.child.stdin.write(`${PLAIN}\n`.repeat(5000));
  await once(running.child.stdin, "drain");
  running.child.kill("SIGINT");
  expect((await running.closed)[0]).toBe(3);
  const { notices, lines, skipped, bots, others } = JSON.parse(running.stdout);
  expect([notices, skipped, bots.requests + others.requests]).toEqual([["interrupted"], 0, lines]);
  expect(lines).toBeGreaterThan(1000);
  expect(running.stderr).toContain("was interrupted");
});

it("says that it was interrupted when Ctrl+C ends its input too", async () => {
  const running = launch(process.execPath, [CLI, "logs", "--json", "--offline"], { cwd });
  running.child.stdin.write(`${PLAIN}\n`.repeat(5000));
  await once(running.child.stdin, "drain");
  // While it is stopped, the signal and the end of the input both arrive.
  for (const signal of ["SIGSTOP", "SIGINT"]) running.child.kill(signal);
  await once(running.child.stdin.end(), "finish");
  running.child.kill("SIGCONT");
  expect([(await running.closed)[0], JSON.parse(running.stdout).notices]).toEqual([3, ["interrupted"]]);
});

it("says so when its standard input cannot be read, as under nohup", async () => {
  const running = launch("sh", ["-c", 'exec "$0" "$1" logs --offline 0>/dev/null', process.execPath, CLI], {
    cwd,
  });
  expect([(await running.closed)[0], running.stderr]).toEqual([
    2,
    expect.stringMatching(/^Standard input cannot be read/),
  ]);
});

it("reads a file once, however often it is named", async () => {
  writeFileSync(join(cwd, "twice.log"), PLAIN);
  const running = launch(process.execPath, [CLI, "logs", "--json", "--offline", "twice.log", "./twice.log"], {
    cwd,
  });
  await running.closed;
  expect(JSON.parse(running.stdout).lines).toBe(PLAIN.split("\n").length);
});

describe("a hostile User-Agent stays text", () => {
  it("in the CSV", async () => {
    const { stdout } = await logs(
      combined("203.0.113.9", "=cmd|' /C calc'!A0;@SUM(1), Googlebot"),
      "--format csv",
    );
    expect(stdout.split("\n")[1]).toContain(
      `"Googlebot",1,0,1,0,0,"'=cmd|' /C calc'!A0; @SUM(1), Googlebot",`,
    );
  });

  it(
    "in the HTML report, which loads nothing, fits a phone and passes axe",
    { tags: ["chromium"] },
    async () => {
      const agent = "</code><img src=x onerror=alert(1)> Googlebot";
      writeFileSync(
        join(cwd, "report.html"),
        (await logs(`${PLAIN}\n${combined("203.0.113.10", agent)}\n<script>`, "--format html")).stdout,
      );
      const page = await (await (await openBrowser()).newContext()).newPage();
      const requests = [];
      page.on("request", (request) => requests.push(request.url()));
      await page.goto(`file://${cwd}/report.html`);
      expect(await page.locator("code").allTextContents()).toEqual(
        expect.arrayContaining([GOOGLEBOT, agent, "<script>"]),
      );
      expect([await page.locator("img, script").count(), requests.length]).toEqual([0, 1]);
      expect(await page.locator("svg.columns").count()).toBe(1);
      await page.setViewportSize({ width: 360, height: 700 });
      await page.locator("summary").first().click();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
      expect((await new AxeBuilder({ page }).analyze()).violations.map(({ id }) => id)).toEqual([]);
    },
  );
});
