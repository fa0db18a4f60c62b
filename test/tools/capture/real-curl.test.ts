// @module-tag curl
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { headerLines } from "../../../lib/protocol/http/message.ts";
import { parsePastedRequests, toRequest } from "../../../lib/tools/capture/paste.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { pasteJudge, serveHttp2 } from "../../support/pastes.ts";
import { botseal, run } from "../../support/processes.ts";
import { serveEgress } from "../../support/proxies.ts";
import { serve } from "../../support/servers.ts";
import { AGENT } from "../../support/signers.ts";

const { bot, pins, judge } = await pasteJudge();
const PAGE = 'Host: other.test\n> a quotation\n* an item\n{"user_agent":"A/1"}\nno final newline';
const env = { no_proxy: "", NO_PROXY: "", http_proxy: "", https_proxy: "", HTTPS_PROXY: "", ALL_PROXY: "" };

function handle(request, response) {
  const location = new URL(request.url, "http://a").searchParams.get("to");
  response.writeHead(location ? 302 : 200, location ? { location } : {}).end(PAGE);
}

const origins = {};
let plain;
beforeAll(async () => {
  plain = await serve(handle);
  origins.http = plain.origin;
  origins.https = await serveHttp2(handle);
});

/** What a terminal shows: both of curl's streams, in the order written. */
async function curl(options, url) {
  const input = headerLines(await bot.sign({ url })).join("\n");
  const fixed = ["-q", "--stderr", "-", "--cacert", process.env.NODE_EXTRA_CA_CERTS, "-H", "@-"];
  const { status, stdout } = await run("curl", [...fixed, ...options.split(" "), url], { input, env });
  expect(status, stdout).toBe(0);
  return stdout;
}

const SAVED_AS = {
  printed: (text) => text,
  "with LF alone": (text) => text.replace(/\r\n?/g, "\n"),
  "with a byte-order mark and CRLF": (text) => `\uFEFF${text.replace(/\r?\n/g, "\r\n")}`,
  "indented and trimmed": (text) => text.replace(/[ \r]+$/gm, "").replace(/^/gm, "    "),
  "with blank lines": (text) => text.replaceAll("\n", "\n\n"),
};

describe.each([
  ["http", "--http1.1"],
  ["https", "--http1.1"],
  ["https", "--http2"],
])("over %s with %s", (scheme, version) => {
  it.each([
    "-sv -o /dev/null",
    "-v",
    "-v -o /dev/null",
    "-v -# -o /dev/null",
    "-svi",
    "-svvv",
    "-v --trace-time -o /dev/null",
    "-s --trace-ascii -",
    "-s --trace - --trace-time",
  ])("verifies the output of curl %s", async (options) => {
    const url = `${origins[scheme]}/a%2Fb?q=1`;
    const text = await curl(`${version} ${options}`, url);
    expect(text.includes("HTTP/2")).toBe(version === "--http2");
    for (const [name, save] of Object.entries(SAVED_AS)) {
      expect(await judge(save(text)), `${name}:\n${text}`).toMatchObject({
        requests: [{ method: "GET", url, reason: null }],
        skipped: [],
      });
    }
  });
});

it.each([
  ["http", false],
  ["http", true],
  ["https", false],
  ["https", true],
])("verifies a request for an %s site through a proxy (with TLS: %s)", async (scheme, tls) => {
  const proxy = await serveEgress({ tls });
  const url = `${origins[scheme]}/a`;
  const text = await curl(`-sv -x ${proxy.url} --proxy-cacert ${process.env.NODE_EXTRA_CA_CERTS}`, url);
  expect(proxy.asked).toHaveLength(1);
  expect(await judge(text)).toMatchObject({ requests: [{ url, status: 200, reason: null }], skipped: [] });
});

it.each(["-vL", "-sL --trace-ascii -"])("reads each hop of the redirects under %s", async (options) => {
  const last = `${origins.http}/c`;
  const second = `${origins.https}/b?to=${last}`;
  const first = `${origins.http}/a?to=${encodeURIComponent(second)}`;
  expect((await judge(await curl(options, first))).requests).toMatchObject([
    { url: first, status: 302, reason: null },
    { url: second, status: 302, reason: "signature-mismatch" },
    { url: last, status: 200, reason: "signature-mismatch" },
  ]);
});

it("reads a terminal's runs one by one, and what follows them", async () => {
  const url = `${origins.https}/a`;
  const session = `me@web:~$ curl -v -H 'Accept: a/b' ${url}\n${await curl("-v", url)}\n`;
  const logged = '192.0.2.1 - - [15/Jan/2027:08:00:00 +0000] "GET /b HTTP/1.1" 404 1 "-" "A/1"';
  expect((await judge(session + session + logged)).requests).toMatchObject([
    { url, reason: null },
    { url, reason: null },
    { status: 404 },
  ]);
});

it("finds no second request in the answer that curl -i printed", async () => {
  const url = `${origins.https}/a`;
  expect(await judge(`$ curl -si -A A/1 ${url}\n${await curl("-si", url)}`)).toMatchObject({
    requests: [{ url }],
    skipped: [],
  });
});

it.each(["web-1  | ", "2027-01-15T08:00:00.1234567Z "])("reads a trace behind %j", async (prefix) => {
  const text = await curl("-sv -o /dev/null", `${origins.https}/a`);
  expect((await judge(text.replace(/.*\r?\n/g, `${prefix}$&`))).requests).toMatchObject([{ reason: null }]);
});

it("is read by botseal verify", { tags: ["build"] }, async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "keys.json"), JSON.stringify(pins[AGENT]));
  const input = await curl("-sv -o /dev/null", `${origins.https}/a`);
  const result = await botseal(`verify --offline --pin ${AGENT}=keys.json --at created`, { cwd, input });
  expect(result).toMatchObject({ status: 0, stderr: "", stdout: expect.stringMatching(/^verified/) });
});

describe("a command", { tags: ["build"] }, () => {
  const PROMPTS = [
    ...["", "$ ", "# ", "% ", "> ", "❯ ", "me@web:~/my site$ ", "(venv) [root@web tmp]# ", "bash-5.2$ "],
    ...["Mac:site me$ ", "➜  site git:(main) ✗ ", "PS C:\\Users\\me> ", "C:\\Users\\me>"],
    ...["$ sudo ", "$ /usr/bin/", "$ LC_ALL=C time ", "$ docker exec web "],
  ];

  it.each([
    "curl -H 'X-A: 1' HOST",
    "curl -so out.html -A 'A B' --max-time 9.5 --compressed HOST/a?b=1#c -H 'X-A: $1'",
    'curl --output out.html --silent HOST/a -H "X-A: \\"1\\"" -sXDELETE',
    "curl -s \\\n  -H 'X-A: 1' \\\n  --url HOST/a",
    "curl -sI -e http://other.test/ -u me.too:a.b HOST/a -HX-A:1",
    "curl -s -A a -H 'User-Agent: b' -H 'X-A: 1' -d a=1 --data b=2 HOST/a > out.html",
    "curl -sG -d a=1 -d b=2 -H 'X-A: 1' HOST/a?c=3 | grep -F -e a.b -d skip",
    "curl -s -H 'X-A: 1' -H '' --json '{\"a\":\n1}' http://HOST/a 2>&1; echo -I",
  ])("is read as what curl sends for %j, behind any prompt", async (template) => {
    const command = template.replace("HOST", plain.host);
    const count = plain.requests.length;
    await run("sh", ["-c", command], { cwd: scratchFolder(), env });
    const { method, url, headers, body } = plain.requests[count];
    const onTerminal = command.replaceAll("\\\n", "\\\n> ");
    for (const prompt of PROMPTS) {
      const { requests } = parsePastedRequests(`${prompt}${onTerminal}\nits output -d x`);
      expect(requests, prompt).toHaveLength(1);
      const { captured } = requests[0];
      expect(toRequest(captured), prompt).toMatchObject({
        method,
        scheme: "http",
        authority: headers.host,
        target: url,
      });
      expect(captured.body ?? "").toBe(String(body));
      expect(captured.headers).toContainEqual(["X-A", headers["x-a"]]);
      for (const [name, value] of captured.headers) expect(value).toBe(headers[name.toLowerCase()]);
    }
  });
});
