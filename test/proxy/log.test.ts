import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { privateAddressRefusal } from "../../lib/bot/client/refusal.ts";
import { createProxyLog } from "../../lib/proxy/log.ts";
import { createOverrideRecorder } from "../../lib/proxy/override-recorder.ts";

function newLog() {
  const output = new PassThrough();
  const read = () =>
    String(output.read())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { output, read, log: createProxyLog(output) };
}

it("takes queries and passwords out of what an error quotes", () => {
  const { log, read } = newLog();
  log.outcome({ failure: new Error("x"), callerId: "a\nb" });
  log.write(
    "warn",
    "trouble",
    "No https://me:p@ss@a.test/b?key=1&c=(2) or postgres://db/x?password=3 here. Why?",
  );
  expect(read()).toMatchObject([
    { callerId: "a\nb" },
    { message: "No https://a.test/b?… or postgres://db/x?… here. Why?" },
  ]);
});

it("holds a bounded amount for a reader that has stalled, and then counts what it dropped", async () => {
  const { log, output } = newLog();
  for (let count = 0; count < 3000; count++) log.write("info", "override", "x".repeat(1000));
  expect(output.writableLength).toBeLessThan(1_100_000);
  let text = "";
  output.on("data", (bytes) => (text += bytes));
  while (output.writableLength > 0) await setImmediate();
  log.flush();
  await setImmediate();
  const lines = text.trim().split("\n");
  expect(JSON.parse(lines.at(-1))).toMatchObject({ event: "left-out", count: 3000 - (lines.length - 1) });
});

it("is enough, with the database, for an override on a read-only disk, unless the bot file names a file", async () => {
  const { log, read } = newLog();
  const overrideSink = () => Promise.reject(Object.assign(new Error("read-only"), { code: "EROFS" }));
  const record = (overrideLog) =>
    createOverrideRecorder(
      { bot: { identity: { robots: { allowOverride: true, overrideLog } } }, overrideSink },
      log,
    )(new URL("https://shop.test/a?b"), "acme");
  await record(undefined);
  await expect(record("overrides.jsonl")).rejects.toMatchObject({ code: "override-not-recorded" });
  expect(read()).toMatchObject([{ event: "override", url: "https://shop.test/a", callerId: "acme" }]);
});

it("tells the operator, and not the client, of --allow-private", () => {
  const { log, read } = newLog();
  const failure = privateAddressRefusal(new URL("http://shop.localhost/"));
  log.outcome({ failure });
  expect(read()[0].message).toContain("--allow-private");
  expect(failure.message).not.toContain("--allow-private");
});
