import { describe, expect, it } from "vitest";
import { nodePlatform } from "../../../lib/adapters/node/verify/create-verifier.ts";
import { headerLines } from "../../../lib/protocol/http/message.ts";
import {
  MAX_PASTE_REQUESTS,
  readFirstRequest,
  parsePastedRequests,
} from "../../../lib/tools/capture/paste.ts";
import { verifyPaste } from "../../../lib/tools/inspector/verify-paste.ts";
import { createVerifierConfig } from "../../../lib/verify/verifier/verifier.ts";
import { makeBot, NOW, publicKeys, testClock } from "../../support/bots.ts";
import { AGENT } from "../../support/signers.ts";

const bot = await makeBot({ origin: "https://peer.test" }, { clock: testClock() });
const rules = createVerifierConfig(
  { hosts: "any", pins: { [AGENT]: { keys: await publicKeys(bot) } } },
  nodePlatform({ offline: true }),
);
const judge = (text, parts = {}) => verifyPaste(rules, readFirstRequest(text), parts, { at: "created" });
const reasonFor = async (text, parts) => (await judge(text, parts)).verdict.reason;

const url = "https://shop.test/a%2Fb?q=1";
const headers = await bot.sign({ url });
const lines = headerLines(headers);
const raw = ["GET /a%2Fb?q=1 HTTP/1.1", "Host: shop.test", ...lines].join("\n");
const pseudo = { ":method": "GET", ":authority": "shop.test", ":scheme": "https", ":path": "/a%2Fb?q=1" };
const http2 = Object.entries({ ...pseudo, ...headers });

const FORMS = {
  "a raw request": raw,
  "curl -v": `* Connected to shop.test (192.0.2.1) port 443\n  0  0 --:--:--  0${raw.replace(/^/gm, "> ")}\n>\n< HTTP/2 200\n< signature: x\n`,
  "Copy as cURL for a POSIX shell": [
    `curl '${url}'`,
    ...lines.map((line) => `-H '${line}'`),
    "-b $'a=\\'b'",
    "--compressed",
  ].join(" \\\n  "),
  "Copy as cURL for cmd.exe": [
    `curl ^"${url}^"`,
    ...lines.map((line) => `-H ^"${line.replaceAll('"', '^\\^"')}^"`),
  ].join(" ^\n  "),
  "an HTTP/2 header list": http2.map((pair) => pair.join(": ")).join("\n"),
  "a browser's list, a name and a value on lines of their own": http2.flat().join("\n"),
  "the same with colons": http2.map((pair) => pair.join(":\n")).join("\n"),
  "a JSON object of headers": JSON.stringify({ ...pseudo, ...headers }, null, 2),
  "a JSON request": JSON.stringify({
    method: "GET",
    url,
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
  }),
};

describe.each(Object.entries(FORMS))("%s", (_, text) => {
  it.each([
    ["as it is", text],
    ["with CRLF and a byte-order mark", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["with blank lines", `\n\n${text.replaceAll("\n", "\n\n")}\n\n`],
    ["indented", text.replace(/^/gm, "    ")],
    [
      "with names in capitals",
      text.replace(/\b(signature(-input)?|host)(?="?(:|\n))/gi, (name) => name.toUpperCase()),
    ],
  ])("verifies %s", async (_name, variant) => {
    expect(await reasonFor(variant)).toBe(null);
    expect(parsePastedRequests(variant).requests).toHaveLength(1);
  });

  it.each(["\n", "\n\n"])("is read three times when pasted three times, with %j between", (between) => {
    const { requests, skipped } = parsePastedRequests([text, text, text].join(between));
    expect(requests.map(({ captured }) => captured)).toEqual(Array(3).fill(readFirstRequest(text)));
    expect(skipped).toEqual([]);
  });
});

it.each([
  ["folded", raw.replace('" "@path', '"\r\n\t"@path').replace(";keyid", ";\n  keyid")],
  ["wrapped without an indent", raw.replace('" "@path', '"\n"@path')],
  ["in a Markdown fence", `\`\`\`http\n${raw}\n\`\`\`\n`],
  ["with the mail going on after it", `${raw}\nThanks,\nthe web team`],
  ["with all but its first line indented", raw.replaceAll("\n", "\n    ")],
  ["with a lower-case request line", raw.replace("GET", "get").replace("HTTP", "http")],
])("verifies a request %s", async (_, text) => expect(await reasonFor(text)).toBe(null));

it("says what bare header lines lack, and takes it from the options", async () => {
  expect((await judge(lines.join("\n"))).missing).toEqual(["host", "method", "path"]);
  expect((await judge(lines.join("\n"), { host: "shop.test" })).missing).toEqual(["method", "path"]);
  expect(await reasonFor(lines.join("\n"), { method: "get", url })).toBe(null);
});

it.each(['{"a":\n1}', "looks: like a header"])("checks the pasted body %j", async (body) => {
  const signed = headerLines(await bot.sign({ method: "POST", url, body }));
  const text = [
    "POST /a%2Fb HTTP/1.1",
    "Host: shop.test",
    `Content-Length: ${body.length}`,
    ...signed,
    "",
    body,
    "",
  ].join("\n");
  expect((await judge(text)).verdict).toMatchObject({ reason: null, warnings: ["agent-string-form"] });
  expect(await reasonFor(text.replaceAll("\n", "\r\n"))).toBe(null);
  expect(await reasonFor(`${text.slice(0, -2)}!`)).toBe("digest-mismatch");
});

it.each([
  ["curl -sX POST 'https://a.test/?f\\[0\\]=1' -H a:b", "POST", "https://a.test/?f[0]=1"],
  ["curl -sI -x http://proxy.test https://a.test/ -H a:b", "HEAD", "https://a.test/"],
  ["curl -F a=b https://a.test/ -Ha:b", "POST", "https://a.test/"],
])("reads %s", (command, method, target) =>
  expect(readFirstRequest(command)).toMatchObject({ method, url: target }),
);

it("keeps a log line's X-Forwarded-For", () => {
  const line = '192.0.2.1 - - [15/Jan/2027:08:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "A/1" "66.249.66.1"';
  expect(readFirstRequest(line).headers).toContainEqual(["x-forwarded-for", "66.249.66.1"]);
});

it("takes the arrival time from a log line", () => {
  const combined = '2001:db8::1 - - [15/Jan/2027:03:00:00 -0500] "GET / HTTP/1.1" 200 1 "-" "A/1"';
  expect(readFirstRequest(combined)).toEqual({
    headers: [["user-agent", "A/1"]],
    address: "2001:db8::1",
    isLogged: true,
    timeLacksZone: false,
    time: NOW,
    method: "GET",
    url: "/",
    status: 200,
    omitsSignature: true,
  });
  expect(readFirstRequest(JSON.stringify({ time: "2027-01-15T09:00:00+01:00", user_agent: "x" })).time).toBe(
    NOW,
  );
});

it.each(["", "hello", "{broken", '192.0.2.1 - - [15/Jan/2027:08:00:00 +0000] "GET / HTTP/1.1" 200 1'])(
  "finds no request in %j",
  (text) => {
    expect(readFirstRequest(text)).toBeUndefined();
  },
);

describe("several requests", () => {
  const line = (path) => `192.0.2.1 - - [15/Jan/2027:08:00:00 +0000] "GET ${path} HTTP/1.1" 200 1 "-" "A/1"`;
  const record = (target) => JSON.stringify({ remote_addr: "192.0.2.1", target, user_agent: "A/1" });
  const targetsIn = (text) =>
    parsePastedRequests(text).requests.map(({ line, captured }) => [line, captured.url]);

  it("may be of different forms, and the lines that hold none are counted", () => {
    const text = [
      "$ grep A access.log",
      line("/1"),
      "--",
      record("/2"),
      '{"cut',
      "",
      raw,
      "",
      line("/4"),
    ].join("\n");
    expect(targetsIn(text)).toEqual([
      [2, "/1"],
      [4, "/2"],
      [7, "/a%2Fb?q=1"],
      [10 + lines.length, "/4"],
    ]);
    expect(parsePastedRequests(text).skipped).toEqual([1, 5]);
  });

  it("may follow a request with no blank line, or end in a comma", () => {
    const text = [raw, "Content-Type: a/b", line("/1"), `${record("/2")},`].join("\n");
    expect(targetsIn(text).map(([, target]) => target)).toEqual(["/a%2Fb?q=1", "/1", "/2"]);
  });

  it("are not found in the answer that curl printed", () =>
    expect(targetsIn(`> GET /1 HTTP/2\n> Host: a\n>\n< HTTP/2 200\n<\n${record("/x")}`)).toEqual([
      [1, "/1"],
    ]));

  it("may be a JSON list", () =>
    expect(targetsIn(`[${record("/1")},\n${record("/2")}]`).map(([, target]) => target)).toEqual([
      "/1",
      "/2",
    ]));

  it("are not found in a request's own headers or body, or in its second signature", () => {
    const second = ['Signature-Input: proxy=("@authority")', "Signature: proxy=:AA==:"];
    const text = [
      raw,
      ...second,
      `X-A: ${line("/x")}`,
      `X-B: ${record("/x")}`,
      "Content-Type: a/b",
      "",
      record("/x"),
    ];
    expect(targetsIn(text.join("\n"))).toEqual([[1, "/a%2Fb?q=1"]]);
    expect(parsePastedRequests([...lines, ...second].join("\n")).requests).toHaveLength(1);
  });

  it("are each hop of a redirect that curl followed, and not its CONNECT", () => {
    const hop = (start) => `> ${start} HTTP/1.1\n> Host: shop.test\n>\n< HTTP/1.1 301\n`;
    const text = `$ curl -vL -H a:b https://shop.test/1\n${["CONNECT shop.test:443", "GET /1", "GET /2"].map(hop).join("")}`;
    expect(targetsIn(text)).toEqual([
      [6, "/1"],
      [10, "/2"],
    ]);
  });

  it("are read no further than the limit", () =>
    expect(targetsIn(`${line("/")}\n`.repeat(2000))).toHaveLength(MAX_PASTE_REQUESTS + 1));
});

it.each(["12:", "request.txt:", "web-1  | "])("verifies a request with %j before each line", async (prefix) =>
  expect(await reasonFor(raw.replace(/^/gm, prefix))).toBe(null),
);

it.each([
  ["shop.test:443", ["host", "shop.test:443"]],
  ["66.249.66.1,", ["x-forwarded-for", "66.249.66.1"]],
])("reads %s before a log line's address", (lead, header) => {
  const line = `${lead} 192.0.2.1 - - [15/Jan/2027:08:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "A/1"`;
  expect(readFirstRequest(line).headers).toContainEqual(header);
});
