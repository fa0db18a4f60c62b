// @module-tag build
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { dateAgo, daysAgo, importLines, reportOf, requestLine } from "../support/crawl-report.ts";
import { respondWith, website } from "../support/crawl.ts";
import { fleet } from "../support/fleet.ts";
import { eventually } from "../support/processes.ts";
import { launchService } from "../support/proxies.ts";
import { rawRequest } from "../support/servers.ts";

const SLOW = { timeout: 90_000 };
const ROBOTS = "User-agent: *\nDisallow: /private";

it("counts once what the site saw and what bot.fetch and the proxy refused", SLOW, async () => {
  const operator = await fleet(undefined, { requestsPerSecond: 100, uses: ["ai-train"] });
  const { command, crawler, open } = operator;
  const site = await website({
    "/robots.txt": ROBOTS,
    "/no": respondWith(403),
    "/hang": () => {},
    "/unusable": respondWith(200, { "content-usage": "train-ai=n" }),
  });
  const at = (host, path) => `http://${host}.localhost:${site.port}${path}`;
  await command("exclude add angry.localhost");
  const proxy = await launchService(operator, ["--allow-private"], {
    BOTSEAL_PROXY_TOKEN: "the-shared-password",
  });
  const headers = {
    "proxy-authorization": `Basic ${btoa("x:the-shared-password")}`,
    "botseal-caller-id": "acme",
  };
  for (const url of [at("shop", "/"), at("www.shop", "/no"), at("shop", "/private"), at("angry", "/")])
    await rawRequest(proxy.url, { path: url, headers });
  const behindProxy = await crawler({ proxy: proxy.url.replace("//", "//x:the-shared-password@") });
  for (const url of [at("shop", "/private"), at("angry", "/")])
    await expect(behindProxy.bot.fetch(url, { callerId: "acme" })).rejects.toThrow("was not fetched");

  const { bot } = await crawler({ maxInFlight: 1 });
  await expect(bot.fetch(at("shop", "/unusable"), { callerId: "beta" })).rejects.toThrow("dropped unread");
  const leaving = new AbortController();
  const fetchUntilLeft = (path) =>
    bot.fetch(at("shop", path), { callerId: "beta", signal: leaving.signal }).catch(() => {});
  const hanging = fetchUntilLeft("/hang");
  await eventually(() => expect(site.paths()).toContain("/hang"));
  const waiting = fetchUntilLeft("/queued");
  leaving.abort();
  await Promise.all([hanging, waiting]);
  const guarded = await crawler({ allowPrivate: false });
  await expect(guarded.bot.fetch(at("shop", "/"), { callerId: "beta" })).rejects.toThrow("private");

  const database = open();
  await eventually(async () => {
    const { domains, callers } = await reportOf(database);
    expect(domains).toEqual([
      {
        ...{ domain: "shop.localhost", requests: site.requests.length, bytes: 2 * ROBOTS.length + 4 },
        statuses: { 200: 4, 403: 1 },
        failures: { aborted: 1 },
        refusals: { "robots-disallowed": 3, "gave-up": 1, "address-refused": 1 },
        peakPerMinute: expect.any(Number),
      },
      expect.objectContaining({ domain: "angry.localhost", requests: 0, refusals: { excluded: 2 } }),
    ]);
    expect(callers.find(({ callerId }) => callerId === "acme")).toMatchObject({
      requests: 2,
      refusals: { "robots-disallowed": 2, excluded: 2 },
    });
  });
  const { lostPages } = (await command("report shop.localhost --lost --caller beta --json")).json();
  expect(lostPages.map(({ url, reason }) => `${new URL(url).pathname} ${reason}`).sort()).toEqual([
    "/ address-refused",
    "/hang aborted",
    "/queued gave-up",
    "/unusable robots-disallowed",
  ]);

  const { requests } = (await command("history 127.0.0.1 --json")).json();
  const [{ id: keyId }] = await bot.keys();
  expect(requests).toMatchObject(site.requests.map(() => ({ address: "127.0.0.1", keyId })));
  expect(new Set(requests.map(({ worker }) => worker))).toEqual(
    new Set([proxy.child.pid, process.pid].map((pid) => `${hostname()}:${pid}`)),
  );
});

it("counts the refusal of a program that ends right after it", SLOW, async () => {
  const { command, open } = await fleet();
  await command("exclude add angry.test");
  for (const verb of ["fetch", "sign"]) expect((await command(`${verb} https://angry.test/`)).status).toBe(1);
  expect((await reportOf(open())).totals.refusals).toEqual({ excluded: 2 });
});

it("filters the history, and names the database when it finds nothing", SLOW, async () => {
  const { command, open, location } = await fleet();
  const lines = [
    ["https://shop.test/a", { callerId: "acme", address: "2001:db8::1" }],
    ["https://www.shop.test/b", { status: 503, address: "192.0.2.7" }],
    ["https://shop.test-two.test/c", { address: "192.0.2.7" }],
    ["https://shop.test/d", { status: 403, callerId: "acme" }],
    ["https://192.0.2.7/e", {}],
  ].map(([url, fields], index) => requestLine(url, daysAgo(20 - index * 3), fields));
  const many = Array.from({ length: 600 }, (_, index) =>
    requestLine(`https://h${index}.wide.test/w`, daysAgo(1)),
  );
  await importLines(open(), [...lines, ...many]);
  const paths = async (words) =>
    (await command(`history ${words} --json`))
      .json()
      .requests.map(({ url }) => url.at(-1))
      .join("");
  expect(await paths("shop.test --subdomains")).toBe("abd");
  expect(await paths("shop.test --subdomains --status 5XX")).toBe("b");
  expect(await paths("shop.test --caller acme --status 200")).toBe("a");
  expect(await paths("shop.test --caller ACME")).toBe("ad");
  expect((await command("report --caller ACME --json")).json().totals.requests).toBe(2);
  expect((await command("report --caller acne")).stderr).toContain("Callers on record: acme.");
  expect(await command("history [2001:db8::1]:8443")).toMatchObject({
    stdout: expect.stringMatching(/^shop.test +acme +1 /m),
    stderr: expect.stringContaining("The port is ignored"),
  });
  expect(await paths("192.0.2.7")).toBe("bce");
  expect(await paths("2001:DB8:0::1")).toBe("a");
  expect(await paths("wide.test --subdomains")).toBe("w".repeat(600));
  expect((await command("history shop.test --caller nobody")).stderr).toContain(
    `in the database ${location}.`,
  );
  expect((await command("history shop.test --status forbidden")).status).toBe(2);
});

it("prints each form with callers' names as text, and says which days it covers", SLOW, async () => {
  const { command, open, location } = await fleet();
  const callerId = "=1+1 <b>it's</b>";
  const day = (age, status) =>
    [1, 2, 3].map((second) =>
      requestLine("https://www.shop.test/", daysAgo(age) + second, { status, callerId }),
    );
  await importLines(open(), [...day(30, 200), ...day(3, 200), ...day(2, 403)]);

  const table = await command(`report --from ${dateAgo(40)} --to ${dateAgo(1)}T10:00Z`);
  expect(table.stdout).toContain(
    `- shop.test: 3 of 3 requests on ${dateAgo(2)} (403). Crawled for ${callerId}.`,
  );
  expect(table.stdout).toMatch(/^shop.test +6 +60 B +3 +3 +0 +0 +0$/m);
  expect(table.stderr).toContain(`runs to the end of ${dateAgo(1)}`);
  expect(table.stderr).toContain(`its first whole day is ${dateAgo(29)}`);
  expect((await command("report --format csv --by caller")).stdout.split("\n")[1]).toBe(
    `"'${callerId}",6,60,3,3,0,0,0,"200=3 403=3","",""`,
  );
  const html = (await command(["report", "shop.test", "--caller", callerId, "--format", "html"])).stdout;
  expect(html).toContain(`Its busiest minute was <span>${dateAgo(3)}</span> 00:00 UTC, with 3 requests.`);
  expect(html).toContain("&#39;=1+1 &#60;b&#62;it&#39;\\&#39;&#39;s&#60;/b&#62;&#39;");
  expect(html).not.toContain("<b>");
  for (const words of [
    `--to ${dateAgo(35)} --format html`,
    `--from ${dateAgo(-2)}`,
    "other.test --format html",
  ])
    expect(await command(`report ${words}`)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(location),
    });
});

it("says what is due of the keys, with no private key at hand", SLOW, async () => {
  const { command, env, folder } = await fleet();
  const keyTasks = async () => (await command("report --json")).json().attention.keys.map(({ kind }) => kind);
  expect(await keyTasks()).toEqual(["key-old"]);
  await command("keys publish --days 10");
  rmSync(env.BOTSEAL_KEYS_FILE);
  expect(await keyTasks()).toEqual(["directory-ending", "key-old"]);
  const path = join(folder, "directory.json");
  writeFileSync(path, readFileSync(path, "utf8").slice(0, 50));
  expect(await keyTasks()).toEqual(["keys-unreadable"]);
  rmSync(path);
  expect((await command("report")).stderr).toContain("no key was checked");
});
