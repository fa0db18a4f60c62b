// @module-tag build
import { renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, it } from "vitest";
import { respondWith, redirect, website } from "../support/crawl.ts";
import { fleet, intervalsBetween } from "../support/fleet.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { eventually, run } from "../support/processes.ts";

const seenBy = (site) =>
  site.requests.map(({ method, url }) => `${method} ${site.origin}${url.split("?")[0]}`).sort();
const recorded = (requests) => requests.map(({ method, url }) => `${method} ${url}`).sort();

describeDatabases("workers that share %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  }, 120_000);

  it("start at once, keep one Crawl-delay and one Retry-After, exit by themselves, and record what the site saw", async () => {
    const times = [];
    const site = await website({
      "/robots.txt": "User-agent: *\nCrawl-delay: 0.25\nDisallow: /private",
      "/page?secret=1": (_, response) => {
        times.push(performance.now());
        response.end("12345");
      },
      "/moved": redirect(302, "/busy"),
      "/busy": respondWith(429, { "retry-after": "120" }),
    });
    const bot = await fleet(postgres);
    const workers = await Promise.all([bot.worker(), bot.worker(), bot.worker()]);
    const page = `${site.origin}/page?secret=1`;
    const outcomes = await Promise.all(workers.map((worker) => worker.fetch(page, page, page)));
    expect(outcomes.flat()).toEqual(Array(9).fill("200"));
    expect(Math.min(...intervalsBetween(times))).toBeGreaterThanOrEqual(245);

    expect(await workers[0].fetch(`${site.origin}/private`)).toEqual(["robots-disallowed"]);
    expect(await workers[0].fetch(`${site.origin}/moved`)).toEqual(["429"]);
    workers[0].child.stdin.end();
    await workers[0].closed;
    for (const worker of workers.slice(1)) {
      expect(await worker.fetch(page)).toEqual(["come-back-later"]);
      worker.child.stdin.end();
      expect(await worker.closed).toEqual([0, null]);
    }

    const history = await bot.history("127.0.0.1");
    expect(recorded(history)).toEqual(seenBy(site));
    expect(history.map(({ status }) => status)).toEqual([...Array(10).fill(200), 302, 429]);
    expect(history[1]).toMatchObject({ url: `${site.origin}/page`, bytes: 5, kind: "sent", failure: null });
  });

  it("get a killed worker's turns back, with its requests on record, and keep an exclusion through an outage", async () => {
    const site = await website({ "/hang": () => {} });
    const angry = await website();
    const angryPage = `http://angry.localhost:${angry.port}/`;
    const bot = await fleet(postgres);
    const [doomed, survivor] = await Promise.all([bot.worker(), bot.worker()]);
    expect(await survivor.fetch(angryPage)).toEqual(["200"]);
    await bot.command("exclude add angry.localhost");

    doomed.send(`${site.origin}/hang`, `${site.origin}/hang`);
    await eventually(() => expect(site.paths()).toEqual(["/robots.txt", "/hang", "/hang"]));
    const waiting = survivor.fetch(`${site.origin}/after`);
    await sleep(500);
    expect(site.paths()).not.toContain("/after");
    doomed.child.kill("SIGKILL");
    expect(await waiting).toEqual(["200"]);
    expect(await survivor.fetch(angryPage)).toEqual(["excluded"]);

    if (postgres) await postgres.crash();
    else renameSync(bot.location, `${bot.location}.away`);
    await sleep(300);
    expect(await survivor.fetch(angryPage, `${site.origin}/during`)).toEqual(
      Array(2).fill(postgres ? "database-unavailable" : "database-missing"),
    );
    if (postgres) {
      const { status, stderr } = await bot.command(`sign ${site.origin}`);
      expect([status, stderr]).toEqual([
        3,
        expect.stringMatching(/postgres:\/\/127\S+ cannot be used: connect ECONNREFUSED/),
      ]);
      await postgres.start();
    } else renameSync(`${bot.location}.away`, bot.location);
    await sleep(300);
    expect(await survivor.fetch(angryPage)).toEqual(["excluded"]);
    expect(await survivor.fetch(`${site.origin}/again`)).toEqual(["200"]);

    expect(angry.paths()).toEqual(["/robots.txt", "/"]);
    const history = (await bot.history("127.0.0.1")).filter(({ url }) => url.startsWith(site.origin));
    expect(recorded(history)).toEqual(seenBy(site));
    expect(history.map(({ status }) => status)).toEqual([404, null, null, 200, 200]);
  });
});

it(
  "a program that reads only a status exits by itself, with that status on record",
  { timeout: 60_000 },
  async () => {
    const [site, bot] = [await website({ "/large": "x".repeat(2 ** 24) }), await fleet()];
    const program = `
    const bot = await (await import("botseal")).loadBot({ allowPrivate: true });
    await bot.fetch("${site.origin}/large");`;
    expect(
      await run(process.execPath, ["--input-type=module", "-e", program], { env: bot.env }),
    ).toMatchObject({ status: 0 });
    expect((await bot.history("127.0.0.1"))[1]).toMatchObject({ status: 200, failure: null });
  },
);
