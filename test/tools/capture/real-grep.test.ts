import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { headerLines } from "../../../lib/protocol/http/message.ts";
import { parsePastedRequests } from "../../../lib/tools/capture/paste.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { pasteJudge } from "../../support/pastes.ts";
import { run } from "../../support/processes.ts";

async function grep(options, pattern, names, text) {
  const cwd = scratchFolder();
  for (const name of names) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  return (await run("grep", [...options.split(" "), pattern, ...names], { cwd })).stdout;
}

const ADDRESSES = ["192.0.2.1", "2001:db8::1", "2a03:2880:f0::2", "::1", "::ffff:192.0.2.3", "fd00::4"];
const combined = (address, agent) =>
  `${address} - - [15/Jan/2027:08:00:00 +0000] "GET /a-1:b HTTP/1.1" 200 1 "-" "${agent}"`;
const LAYOUTS = {
  combined,
  "combined with a virtual host": (address, agent) => `my-shop.test:443 ${combined(address, agent)}`,
  JSON: (remote_addr, user_agent) => JSON.stringify({ remote_addr, target: "/a-1", status: 200, user_agent }),
  syslog: (address, agent) => `Jan 15 08:00:00 web nginx: ${combined(address, agent)}`,
  Kubernetes: (address, agent) => `2027-01-15T08:00:00.4Z stdout F ${combined(address, agent)}`,
};
const NAMES = [
  "access.log",
  "access.log.1",
  "access.log-20270115",
  "ssl-access_log",
  "nginx/my-shop.test-2027-01-15.log",
  "./my site/access.log",
];
const capturedIn = (text) => parsePastedRequests(text).requests.map(({ captured }) => captured);

describe.each(Object.entries(LAYOUTS))("a log in %s", (_, format) => {
  // Each address is in a match and around one, and the groups lie apart, so that grep prints its dividers.
  const groups = ADDRESSES.map((address) =>
    ["A/1", "Wanted/1", "B/1"].map((agent) => format(address, agent)),
  );
  const log = `${groups.map((lines) => lines.join("\n")).join(`\n${format("192.0.2.9", "Far/1")}\n`)}\n`;

  it.each(["-C1", "-nC1", "-nbC1", "-hC1", "-nC1 --color=always"])(
    "is read from grep %s",
    async (options) => {
      const text = await grep(options, "Wanted", NAMES, log);
      const expected = capturedIn(groups.flat().join("\n"));
      expect(expected.map(({ address }) => address)).not.toContain(undefined);
      expect(capturedIn(text)).toEqual(NAMES.flatMap(() => expected));
      expect(parsePastedRequests(text).skipped).toEqual([]);
    },
  );
});

it.each(["-C1", "-nC1"])("reads grep %s over files whose names have no dot", async (options) => {
  const log = ["A/1", "Wanted/1"].map((agent) => `${combined("192.0.2.1", agent)}\n`).join("");
  expect(capturedIn(await grep(options, "Wanted", ["web1", "web-2"], log))).toEqual(capturedIn(log + log));
});

it.each(["-HC9", "-nC9", "-HnC9"])("verifies a saved request from grep %s", async (options) => {
  const { bot, judge } = await pasteJudge();
  const url = "https://shop.test/a";
  const raw = ["GET /a HTTP/1.1", "Host: shop.test", ...headerLines(await bot.sign({ url })), "", ""];
  const text = await grep(options, "Signature-Input", ["saved-request.txt"], raw.join("\r\n"));
  expect((await judge(text)).requests).toMatchObject([{ url, reason: null }]);
});

it.each(["my-shop.test", "24-7.test", "www.log-cabin.test", "travel-log-book.test"])(
  "does not take the virtual host %s for a prefix",
  (host) =>
    expect(capturedIn(`${host}:443 ${combined("192.0.2.1", "A/1")}`)[0].headers).toContainEqual([
      "host",
      `${host}:443`,
    ]),
);
