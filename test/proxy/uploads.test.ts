import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { expect, it } from "vitest";
import { createMemoryBudget } from "../../lib/proxy/memory-budget.ts";
import { botFolder, makeBot } from "../support/bots.ts";
import { addCleanup } from "../support/cleanup.ts";
import { requestProblemsAt, website } from "../support/crawl.ts";
import { eventually } from "../support/processes.ts";
import { launchProxy, serveProxyFor } from "../support/proxies.ts";
import { rawRequest } from "../support/servers.ts";

const MEBIBYTE = 2 ** 20;
const large = Buffer.alloc(64 * MEBIBYTE, "botseal");
const bot = await makeBot({ requestsPerSecond: 1000 }, { allowPrivate: true, maxInFlight: 1 });
const proxy = await serveProxyFor(bot);

it.skipIf(process.platform !== "linux")(
  "passes 16 uploads of 64 MiB in well under 1 GiB, and small requests beside them",
  { tags: ["build"] },
  async () => {
    const { promise: gate, resolve: open } = withResolvers();
    let held = 0;
    const site = http.createServer(async (request, response) => {
      let size = 0;
      for await (const chunk of request) size += chunk.length;
      if (size > MEBIBYTE) await (held++, gate);
      response.writeHead(request.url === "/robots.txt" ? 404 : 200).end(String(size));
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    addCleanup(() => site.close().closeAllConnections());
    const flags = ["--allow-private", "--max-in-flight", "20", "--max-idle-seconds", "120"];
    const running = await launchProxy(await botFolder({ requestsPerSecond: 1000 }), flags);
    const put = async (body, headers) => {
      const path = `http://127.0.0.1:${site.address().port}/`;
      return String((await rawRequest(running.url, { method: "PUT", path, body, headers })).body);
    };

    const uploads = Promise.all(Array.from({ length: 16 }, () => put(large)));
    await eventually(() => expect(held).toBe(3), 60_000);
    expect(await put("small", { "transfer-encoding": "chunked" })).toBe("5");
    expect(held).toBe(3);
    open();
    expect(await uploads).toEqual(Array(16).fill(String(large.length)));
    const peakKilobytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${running.child.pid}/status`, "utf8"))[1];
    expect(peakKilobytes / 1024).toBeLessThan(800);
  },
);

function withResolvers() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}

it("leaves a body with its client until the turn comes, and sends nothing of one whose client left", async () => {
  const { promise: gate, resolve: open } = withResolvers();
  const site = await website({ "/slow": (_, response) => gate.then(() => response.end()) });
  const slow = proxy.get(`${site.origin}/slow`);
  await eventually(() => expect(site.paths()).toContain("/slow"));
  const [leaves, stays] = ["/leaves", "/stays"].map((path) => {
    const headers = { "transfer-encoding": "chunked" };
    const request = http.request(proxy.origin, {
      method: "PUT",
      path: site.origin + path,
      headers,
      agent: false,
    });
    return request.on("error", () => {}).end(large);
  });
  await new Promise((resolve) => setTimeout(resolve, 1000));
  expect([leaves.writableFinished, stays.writableFinished]).toEqual([false, false]);
  leaves.destroy();
  open();
  const [[response]] = await Promise.all([once(stays, "response"), slow]);
  expect(await text(response)).toBe("page");
  expect(site.paths()).toEqual(["/robots.txt", "/slow", "/stays"]);
  expect(site.requests[2].body.equals(large)).toBe(true);
  expect(await requestProblemsAt([site], bot)).toEqual([]);
});

it("gets a refusal to a client that sends its whole body before it reads", async () => {
  const site = await website({ "/robots.txt": "User-agent: *\nDisallow: /" });
  const socket = connect(proxy.port, "127.0.0.1");
  const head = `PUT ${site.origin}/ HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: ${large.length}\r\n\r\n`;
  await pipeline([head, large], socket, { end: false });
  expect(await text(socket)).toMatch(/^HTTP\/1.1 403/);
});

it("gives out memory in order, and refuses what has waited too long", async () => {
  const budget = createMemoryBudget(10, 200);
  const release = await budget.reserve(8);
  const leaving = new AbortController();
  const events = [];
  const ask = (bytes, signal) =>
    budget.reserve(bytes, signal).then(
      () => events.push(bytes),
      (error) => events.push(error.status ?? error.name),
    );
  const waits = [ask(5, leaving.signal), ask(2), ask(9)];
  leaving.abort();
  await Promise.all(waits);
  release();
  await ask(8);
  expect(events).toEqual(["AbortError", 2, 503, 8]);
});
