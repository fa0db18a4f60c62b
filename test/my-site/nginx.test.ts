// @module-tag nginx
// The real crawler and a fake with its name visit nginx, and the owner pastes parts of its log.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, it } from "vitest";
import { AGREEING_SECONDS, SIZE_ALLOWANCE } from "../../lib/my-site/log-evidence.ts";
import { fleet, historyOf } from "../support/fleet.ts";
import { ownedSite } from "../support/my-site.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { eventually } from "../support/processes.ts";
import { seededRandom } from "../support/random.ts";
import { serve } from "../support/servers.ts";
import { startNginx } from "../support/web-servers.ts";

const HOSTS = ["shop.localhost", "www.shop.localhost"];
const SLOW_SECONDS = AGREEING_SECONDS + 3;
const QUICK_KINDS = ["page", "page", "text", "moved", "missing", "head"];
const digest = (number) => createHash("sha256").update(String(number)).digest("hex");
const PAGE = Array.from(
  { length: 2000 },
  (_, line) => `<p>Line ${digest(line).slice(0, 8)} of a long page</p>`,
).join("\n");

/** truth.log has a line for each of access.log, which says whether the fake sent it, and how it differs. */
const serverBlock = ({ folder, port }, upstream) => `
  log_format vhost '$host:$server_port $remote_addr - - [$time_local] "$request" $status $body_bytes_sent "-" "$http_user_agent"';
  log_format truth '$http_x_fake $status $body_bytes_sent $uri';
  server {
    listen 127.0.0.1:${port}; root ${folder}; default_type text/html; gzip on;
    access_log pasted.log vhost; access_log truth.log truth;
    if ($http_x_fake = status) { return 203 "a short text"; }
    location ~ ^/(page|head)/ { try_files /page.html =404; }
    location /text/ { return 200 "a short text"; }
    location /moved/ { return 301 /page$uri; }
    location ~ ^/(slow|aborted)/ { gzip off; limit_rate 20000; try_files /download =404; }
    location /unanswered/ { proxy_pass ${upstream}; }
  }`;

describeDatabases("a real log against the record on %s", (engine) => {
  let postgres;
  beforeAll(async () => {
    if (engine === "PostgreSQL") postgres = await startPostgres();
  }, 120_000);

  it("disowns no real line, vouches for no fake, and has the log's counts and bytes", async () => {
    const random = seededRandom(engine);
    const giveUp = new AbortController();
    const upstream = await serve(() => giveUp.abort());
    const nginx = await startNginx((where) => serverBlock(where, upstream.origin));
    writeFileSync(join(nginx.folder, "page.html"), PAGE);
    writeFileSync(join(nginx.folder, "download"), Buffer.alloc(20_000 * SLOW_SECONDS));
    const operator = await fleet(postgres, { requestsPerSecond: 100 });
    const { bot, close } = await operator.crawler({ maxInFlight: 8 });

    let visits = 0;
    const newVisit = (kind) => ({
      ...{ kind, host: random.pick(HOSTS), path: `/${kind}/${visits++}` },
      method: kind === "head" ? "HEAD" : "GET",
    });
    const crawl = ({ host, path, method }, signal) =>
      bot.fetch(`http://${host}:${nginx.port}${path}?q=1`, { method, signal });
    async function fake(differsIn, { host, path, method }, encoding = "gzip") {
      const headers = { host, "user-agent": bot.userAgent, "x-fake": differsIn, "accept-encoding": encoding };
      const [response] = await once(
        request(nginx.origin + path, { method, headers, agent: false }).end(),
        "response",
      );
      if (path.startsWith("/slow/")) response.destroy();
      else await once(response.resume(), "end");
    }

    const slow = newVisit("slow");
    const download = (await crawl(slow)).arrayBuffer();
    await fake("size", slow);
    const quick = Array.from({ length: 48 }, (_, index) => newVisit(QUICK_KINDS[index % QUICK_KINDS.length]));
    for (const visit of quick) {
      await (await crawl(visit)).arrayBuffer();
      const fakes = {
        host: () => fake("host", { ...visit, host: HOSTS.find((host) => host !== visit.host) }),
        path: () => fake("path", { ...visit, path: `${visit.path}x` }),
        status: () => fake("status", visit),
        ...(visit.kind === "text" && { method: () => fake("method", { ...visit, method: "PUT" }) }),
        ...(visit.kind === "page" && { size: () => fake("size", visit, "identity") }),
      };
      for (const send of Object.values(fakes)) if (random.chance(0.5)) await send();
    }
    const timeIsOther = sleep((AGREEING_SECONDS + 2) * 1000);
    await (await crawl(newVisit("aborted"))).body.cancel();
    await expect(crawl(newVisit("unanswered"), giveUp.signal)).rejects.toThrow("abort");
    await Promise.all([download, timeIsOther]);
    for (const visit of quick) if (random.chance(0.3)) await fake("time", visit);
    await close();

    const read = (name) => readFileSync(join(nginx.folder, name), "utf8").trim().split("\n");
    await eventually(() => expect(read("pasted.log").join()).toMatch(/\/aborted\//));
    await nginx.stop();
    const texts = read("pasted.log");
    const log = read("truth.log").map((line, index) => {
      const [differsIn, status, bytes] = line.split(" ");
      return { text: texts[index], differsIn, status: Number(status), bytes: Number(bytes) };
    });
    const kindsOfLine = new Set(log.map(({ differsIn }) => differsIn));
    expect(kindsOfLine).toEqual(new Set(["-", "method", "host", "path", "status", "size", "time"]));

    const { record } = await ownedSite(operator, { host: "shop.localhost", scope: "domain" });
    const subsets = [1, 0.7, 0.5, 0.3, 0.1].flatMap((share) =>
      [0, 1, 2].map(() => log.filter(() => random.chance(share))),
    );
    for (const pasted of [...subsets, ...log.map((line) => [line])]) {
      const { lines } = await record.matchLog(pasted.map(({ text }) => text).join("\n"));
      const wrong = pasted.filter(
        ({ differsIn }, index) => (lines[index].answer === "agrees") !== (differsIn === "-"),
      );
      expect(wrong).toEqual([]);
    }

    const real = log.filter(({ differsIn }) => differsIn === "-");
    const { days, statuses } = await record.activity();
    const counts = {};
    for (const { status } of real) counts[status] = (counts[status] ?? 0) + 1;
    expect(Object.fromEntries(statuses.map(({ status, requests }) => [status ?? 499, requests]))).toEqual(
      counts,
    );
    const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);
    expect(sum(days, "requests")).toBe(real.length);

    // Of an aborted download, nginx counts what it sent, and the bot what it read.
    const history = (await Promise.all(HOSTS.map((host) => historyOf(operator.open(), host)))).flat();
    const recorded = sum(days, "bytes") - history.find(({ url }) => url.includes("/aborted/")).bytes;
    const logged = sum(
      real.filter(({ text }) => !text.includes("/aborted/")),
      "bytes",
    );
    expect(logged).toBeGreaterThanOrEqual(recorded);
    expect(logged).toBeLessThanOrEqual(recorded * (1 + SIZE_ALLOWANCE.share));
  });
});
