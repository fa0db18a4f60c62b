import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parsePastedRequests } from "../../../lib/tools/capture/paste.ts";
import { customFormatParser } from "../../../lib/tools/logs/layouts/custom-format.ts";
import { lineBatches } from "../../../lib/tools/logs/lines.ts";
import { createLogReader, NOT_A_REQUEST, readLogLine } from "../../../lib/tools/logs/reader.ts";
import { AGENT, COMBINED, FILE_LAYOUTS, LINE_LAYOUTS, REQUEST, WRAPPERS } from "../../support/log-layouts.ts";
import { describeVectors } from "../../support/vectors.ts";

async function requestsIn(chunks) {
  const [read, requests] = [createLogReader(), []];
  for await (const batch of lineBatches(chunks)) requests.push(...batch.map(read));
  return requests.filter((request) => request !== NOT_A_REQUEST);
}

const requestIn = (layout) => (/Bunny|Analytics/.test(layout) ? { ...REQUEST, method: undefined } : REQUEST);

describe.each(Object.entries(LINE_LAYOUTS))("%s", (layout, line) => {
  it("is read, bare and in each wrapping", () => {
    expect(readLogLine(line)).toMatchObject({ ...requestIn(layout), headers: [] });
    for (const [name, wrap] of Object.entries(WRAPPERS))
      expect(readLogLine(wrap(line)), name).toMatchObject({ ...requestIn(layout), headers: [] });
  });
});

it.each(Object.entries(FILE_LAYOUTS))("reads %s, however it is cut into chunks", async (_, text) => {
  expect(await requestsIn([text])).toMatchObject([REQUEST]);
  expect(await requestsIn([...text])).toMatchObject([REQUEST]);
});

it.each(Object.entries({ ...LINE_LAYOUTS, ...FILE_LAYOUTS }))("takes %s in a paste too", (layout, text) => {
  const { address, time, method, status } = requestIn(layout);
  const { requests, skipped } = parsePastedRequests(text);
  expect([requests, skipped]).toMatchObject([
    [{ captured: { address, time, method, status, url: REQUEST.target } }],
    [],
  ]);
  expect(requests[0].captured.headers).toContainEqual(["user-agent", AGENT]);
});

it("reads a JSON array far longer than a line may be, with braces and quotes in its texts", async () => {
  const record = { ...JSON.parse(LINE_LAYOUTS["nginx JSON"]), http_referer: '"}]\\' };
  const requests = await requestsIn(JSON.stringify(Array(2000).fill(record)).match(/.{1,5000}/g));
  expect(requests).toMatchObject(Array(2000).fill(REQUEST));
});

it("reads a heading and its rows inside a wrapping", async () => {
  const text = FILE_LAYOUTS.CloudFront.split("\n").map(WRAPPERS.grep).join("\n");
  expect(await requestsIn([text])).toMatchObject([REQUEST]);
});

it("counts once a request that Vercel, Fastly or Caddy logs twice", async () => {
  const adding = (name, members) => JSON.stringify({ ...JSON.parse(LINE_LAYOUTS[name]), ...members });
  const lines = [
    ...["a", "b", "a"].map((requestId) => adding("Vercel", { requestId })),
    ...[true, false].map((isEdge) => adding("Fastly", { fastly_is_edge: isEdge })),
    ...["access", "error"].map((kind) => adding("Caddy", { logger: `http.log.${kind}.log0` })),
  ];
  expect(await requestsIn([lines.join("\n")])).toMatchObject(Array(4).fill(REQUEST));
});

it("counts only visitors' requests in Cloudflare's and Azure's logs", async () => {
  const [logpush, azure] = ["Cloudflare", "Azure Front Door"].map((name) => JSON.parse(LINE_LAYOUTS[name]));
  const sources = ["eyeball", "edgeWorkerFetch", "purge", "earlyHintsCache"];
  const records = [
    ...sources.map((ClientRequestSource) => ({ ...logpush, ClientRequestSource })),
    ...[true, false].map((WorkerSubrequest) => ({ ...logpush, WorkerSubrequest })),
    ...[true, false].map((isReceivedFromClient) => ({
      ...azure,
      properties: { ...azure.properties, isReceivedFromClient },
    })),
    { ...azure, category: "FrontDoorWebApplicationFirewallLog" },
  ];
  expect(await requestsIn([records.map((record) => JSON.stringify(record)).join("\n")])).toMatchObject(
    Array(3).fill(REQUEST),
  );

  const rows = sources.map((source) => `192.0.2.1,A/1,${source}`);
  expect(
    await requestsIn([["ClientIP,ClientRequestUserAgent,ClientRequestSource", ...rows].join("\n")]),
  ).toHaveLength(1);
});

it.each([
  ["c-ip,cs-user-agent,cs-uri-stem", "192.0.2.1,A/1%20(b;%20GPTBot/1.2),/a%20b"],
  ["request_ip,user_agent,uri", "192.0.2.1,A/1%2520(b;%2520GPTBot/1.2),/a%2520b"],
  [
    "#Fields: x-edge-location c-ip cs(User-Agent) cs-uri-stem",
    "CDG50\t192.0.2.1\tA/1%20(b;%20GPTBot/1.2)\t/a%2520b",
  ],
  ["c_ip,cs_user_agent,cs_uri", "192.0.2.1,A/1 (b; GPTBot/1.2),/a%20b"],
])("undoes CloudFront's encoding under %s", async (heading, row) => {
  expect(await requestsIn([`${heading}\n${row}`])).toMatchObject([
    { userAgent: "A/1 (b; GPTBot/1.2)", target: "/a%20b" },
  ]);
});

const forwardedFor = (hops) => [["x-forwarded-for", hops]];
const withLead = (lead) => COMBINED.replace(`${REQUEST.address} - -`, lead);

it.each([
  [
    withLead("192.0.2.1, 192.0.2.2 - -"),
    { address: "192.0.2.2", isAddressAmbiguous: false, headers: forwardedFor("192.0.2.1") },
  ],
  [withLead("192.0.2.1 192.0.2.2 - -"), { address: "192.0.2.2", isAddressAmbiguous: true }],
  [withLead("192.0.2.1, 192.0.2.2 192.0.2.3 - -"), { address: "192.0.2.3", isAddressAmbiguous: true }],
  [withLead("192.0.2.1 192.0.2.2,192.0.2.3 - -"), { address: "192.0.2.3", isAddressAmbiguous: true }],
  [withLead("192.0.2.1 192.0.2.1 - -"), { address: "192.0.2.1", isAddressAmbiguous: false }],
  [withLead("192.0.2.1 - 192.0.2.2"), { address: "192.0.2.1", headers: [] }],
  [withLead("- - 192.0.2.2"), { address: undefined }],
  [withLead("client.example - 192.0.2.2"), { address: undefined, host: undefined }],
  [COMBINED.replaceAll(" ", "\xa0"), REQUEST],
  [withLead("2001:db8::7 - -"), { address: "2001:db8::7" }],
  [withLead("::ffff:192.0.2.1 - -"), { address: "::ffff:192.0.2.1" }],
  [`2345:${withLead("2001:db8::7 - -")}`, { address: "2001:db8::7" }],
  [`${COMBINED} "192.0.2.1, 192.0.2.2"`, { headers: forwardedFor("192.0.2.1, 192.0.2.2") }],
  [`${COMBINED} "192.0.2.1"`, { ...REQUEST, headers: forwardedFor("192.0.2.1") }],
  [`${COMBINED} xff=192.0.2.1 up=10.0.0.1:80`, { headers: forwardedFor("192.0.2.1") }],
  [`${COMBINED} "192.0.2.1" "192.0.2.2"`, { headers: forwardedFor("unknown") }],
  [COMBINED.replace('"-"', '"192.0.2.1"'), { ...REQUEST, headers: [] }],
  [COMBINED.replace(/ "-".*/, ""), { bytes: 1234, userAgent: undefined }],
  [COMBINED.replace(AGENT, "-").replace("1234", "-"), { bytes: 0, userAgent: "" }],
  [`${COMBINED.replace(AGENT, "-")} "MISS"`, { userAgent: "" }],
  [COMBINED.replace(" 1234", ""), { status: 404, bytes: undefined, userAgent: AGENT }],
  [COMBINED.replace(AGENT, String.raw`a \x22b\x22 \"c\"`), { userAgent: 'a "b" "c"' }],
  [
    COMBINED.replace(/GET.*1\.1/, String.raw`\x16\x03`),
    { method: undefined, target: undefined, status: 404 },
  ],
  [
    LINE_LAYOUTS["AWS Application Load Balancer"].replace(REQUEST.address, "2001:db8::7"),
    { address: "2001:db8::7", host: "shop.test:443" },
  ],
  [COMBINED.replace('"-"', '"https://a.test/"'), { referrer: "https://a.test/", host: undefined }],
  [LINE_LAYOUTS["combined, with the referrer last"], { referrer: "https://a.test/" }],
  [`${COMBINED} "-" 340 0.125 "shop.test"`, { referrer: "", host: "shop.test" }],
  [COMBINED.replace(/GET.*1\.1/, "OPTIONS * HTTP/1.0"), { method: "OPTIONS", target: "*" }],
  [
    LINE_LAYOUTS.HestiaCP.replace(/GET.*1\.1/, String.raw`\x16\x03`),
    { target: undefined, status: 404, bytes: 1234 },
  ],
  [LINE_LAYOUTS.HestiaCP.replace(/GET.*1\.1/, ""), { target: undefined, status: 404, bytes: 1234 }],
  [LINE_LAYOUTS.Kinsta.replace(/GET.*2\.0/, '- "-" -'), { method: undefined, status: 404, bytes: 1234 }],
  [LINE_LAYOUTS.Bunny.replace(AGENT, "a|b"), { userAgent: "a|b", host: "shop.test" }],
  [LINE_LAYOUTS["Amazon S3"].replace(AGENT, '"a b"'), { userAgent: '"a b"', host: "shop.test" }],
  [
    `15/Jan/2027:07:30:05 +0000|v1|${REQUEST.address}|shop.test|404|1234|127.0.0.1:6789|0.1|0.1|GET ${REQUEST.target} HTTP/1.0|0|0|6f1c`,
    { ...REQUEST, userAgent: undefined, host: "shop.test" },
  ],
  ...["KeyCDN", "Bunny", "Kinsta", "Amazon S3"].map((name) => [
    LINE_LAYOUTS[name].replace(REQUEST.address, "2001:db8::7"),
    { address: "2001:db8::7", userAgent: AGENT },
  ]),
  [LINE_LAYOUTS.HAProxy, { host: "shop.test", timeLacksZone: true }],
  [LINE_LAYOUTS.HAProxy.replace(/\{.*\} /, ""), { address: REQUEST.address, userAgent: undefined }],
  [
    LINE_LAYOUTS.Envoy.replace(REQUEST.address, "192.0.2.1,192.0.2.2"),
    { address: "192.0.2.2", headers: forwardedFor("192.0.2.1") },
  ],
  [LINE_LAYOUTS.Envoy.replace(REQUEST.address, "-"), { address: undefined }],
])("tells addresses and fields apart: %s", (line, parts) => {
  expect(readLogLine(line)).toMatchObject(parts);
});

it.each([
  COMBINED.slice(0, -10),
  `2027/01/15 07:30:05 [error] 7#7: *1 open() failed, client: 192.0.2.1, request: "GET / HTTP/1.1"`,
  '{"level":"info","msg":"started","address":"0.0.0.0:80"}',
  `odd "${LINE_LAYOUTS["nginx JSON"]}`,
])("does not read %s", (line) => {
  expect(readLogLine(line)).toBeUndefined();
});

it("never throws on a damaged line", () => {
  const lines = fc.constantFrom(...Object.values(LINE_LAYOUTS));
  fc.assert(
    fc.property(lines, fc.nat(300), fc.nat(9), fc.string(), (line, at, length, text) => {
      expect(() => readLogLine(line.slice(0, at) + text + line.slice(at + length))).not.toThrow();
    }),
    { seed: 1, numRuns: 2000 },
  );
});

describe("an owner's own format", () => {
  const { address: IP, target: PATH } = REQUEST;
  const PIPED = `2027-01-15T08:30:05+01:00|${AGENT}|${IP}|GET|${PATH}|404|1234`;
  it.each([
    [
      "$time_iso8601|$http_user_agent|$remote_addr|$request_method|$request_uri|$status|$body_bytes_sent",
      PIPED,
    ],
    ["%{%Y-%m-%dT%H:%M:%S%z}t|%{User-agent}i|%a|%m|%U%q|%>s|%B", PIPED],
    [
      `log_format main '$remote_addr - $remote_user [$time_local] "$request" '\n  '$status $body_bytes_sent "$http_referer" "$http_user_agent"';`,
      COMBINED,
    ],
    [String.raw`LogFormat "%h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\"" combined`, COMBINED],
    [String.raw`%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"`, COMBINED],
    [String.raw`"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""`, COMBINED],
    [
      "$msec $upstream_addr ${status} $request_method $scheme://$host$uri$is_args$args $bytes_sent $http_user_agent $remote_addr",
      `${REQUEST.time}.204 10.0.0.1:80, 10.0.0.2:80 404 GET https://shop.test${PATH} 1234 ${AGENT} ${IP}`,
    ],
    [
      String.raw`$time_local\t$remote_addr\t$request\t$status\t$bytes_sent\t$http_user_agent`,
      `15/Jan/2027:07:30:05 +0000\t${IP}\tGET ${PATH} HTTP/2.0\t404\t1234\t${AGENT}`,
    ],
    [
      '[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %{c}a %a 100%% "%r" %s %b %{User-Agent}i',
      `[15/Jan/2027 08:30:05.204 +0100] 10.0.0.1 ${IP} 100% "GET ${PATH} HTTP/1.1" 404 1234 ${AGENT}`,
    ],
  ])("is read: %s", (format, line) => {
    const read = createLogReader(customFormatParser(format));
    expect([read(line), read(WRAPPERS.syslog(line)), read("other text")]).toMatchObject([
      REQUEST,
      REQUEST,
      undefined,
    ]);
  });

  it.each(["combined", ' -  [] ""', "$status $request"])(
    "is refused if it cannot name anybody: %s",
    (format) => {
      expect(() => customFormatParser(format)).toThrow(/neither the client's address[^]*single quotes/);
    },
  );
});

describeVectors("logs.json", ({ request, layouts }) => {
  it.each(layouts)("$name", async ({ text, trustedProxy }) => {
    const { address, time, path, ...same } = request;
    expect(await requestsIn([text])).toMatchObject([
      {
        ...same,
        time: Date.parse(time) / 1000,
        target: path,
        address: trustedProxy ?? address,
        headers: trustedProxy ? forwardedFor(address) : [],
      },
    ]);
  });
});
