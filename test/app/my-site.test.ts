// @module-tag site
// @module-tag chromium
import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { AxeBuilder } from "@axe-core/playwright";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { WORDS } from "../../lib/locales/words.ts";
import { botFolder } from "../support/bots.ts";
import { logLine, startMySiteFixture } from "../support/my-site.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { botseal, eventually } from "../support/processes.ts";
import { rawRequest, serve } from "../support/servers.ts";
import { CLIPBOARD, copySnippet, LANGUAGES, openBrowser, snippetOn, startSite } from "../support/site.ts";

const DAY = 86_400_000;
const NOT_PROVED = { http: 403, error: { code: "not-proved" } };
const SURFACES = [{ name: "Hosted API" }, { name: "Desktop kit", selfHosted: true }];

let browser;
beforeAll(async () => {
  browser = await openBrowser();
});

async function open(url, options) {
  const context = await browser.newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const sees = (page, words) => page.locator("main").getByText(words).first().waitFor();

describeDatabases("on %s", (engine) => {
  const isSqlite = engine === "SQLite";
  let world, postgres, unused;

  beforeAll(async () => {
    postgres = isSqlite ? undefined : await startPostgres();
    world = await startMySiteFixture(postgres, { surfaces: SURFACES });
    unused = {
      page: await (await fetch(`${world.base}/en/my-site`)).text(),
      excluded: await (await world.claim("early.localhost", "file")).put({ excluded: true }),
      verify: await (await fetch(`${world.base}/en/verify`)).text(),
      doctor: await world.command(`doctor ${world.origin} --allow-private`),
    };
    await world.startProxy();
  });

  /** In a browser that has never seen the claim. */
  async function resume({ secret }, options, language = "en") {
    const page = await open(`${world.base}/${language}/my-site`, options);
    await page.click("details.secret summary");
    await page.fill("#secret", ` ${secret} `);
    await page.click('[value="resume"]');
    await page.waitForURL(/my-site\/./);
    return page;
  }

  const isCrawled = async (url) => (await world.crawl(url)).status === 200;
  const obeys = (url, crawled) => eventually(async () => expect(await isCrawled(url)).toBe(crawled));

  it("serves owners before any crawler has used the database, as the verify page promises, and the doctor warns", async () => {
    expect(unused.verify).toContain("exclude your site yourself");
    expect(unused.page).toContain('name="domain"');
    expect(unused.excluded).toMatchObject({ http: 200, excluded: true });
    expect(await isCrawled(`${world.host("early.localhost")}/`)).toBe(false);
    expect(unused.doctor.stdout).toContain("No crawler has used");
  });

  it.each([
    ["dns", isSqlite],
    ["file", !isSqlite],
  ])(
    "goes from a crawl to an exclusion with a %s proof, JavaScript being %s",
    async (kind, javaScriptEnabled) => {
      const host = `by-${kind}.localhost`;
      const shop = world.host(host);
      world.files[`${host}/robots.txt`] = "User-agent: *\nDisallow: /old";
      await world.crawl(`${shop}/shoes?token=hush`, { "botseal-caller-id": "customer-7" });
      const crawledAt = world.web.requests.at(-1).time;

      const page = await open(`${world.base}/en/verify`, { javaScriptEnabled, ...CLIPBOARD });
      const urls = [];
      page.on("request", (request) => urls.push(request.url()));
      await page.click('section:has(#block) a[href$="my-site"]');
      await page.fill('[name="domain"]', "co.uk");
      await press(page, "Continue");
      await sees(page, "many owners share");
      await page.fill('[name="domain"]', `${shop.toUpperCase()}/page`);
      await press(page, "Continue");
      await press(page, "Check now");
      await sees(page, `There is no TXT record at _botseal.${host}`);
      await sees(page, "status 404");

      const take = (name) => (javaScriptEnabled ? copySnippet(page, name) : snippetOn(page, name));
      if (kind === "dns") world.zone[`TXT ${await take("dns-name")}`] = [await take("dns-value")];
      else world.files[host + new URL(await take("file-url")).pathname] = await take("file-text");
      await press(page, "Check now");
      await sees(page, `GET ${shop}/shoes`);
      await sees(page, "Disallow: /old");
      await sees(page, "Desktop kit");
      expect(await page.content()).not.toMatch(/hush|customer-7/);

      const lines = [logLine(crawledAt, "/shoes?token=1"), logLine(crawledAt, "/hats"), "not a line"];
      await page.fill('[name="lines"]', lines.join("\n"));
      await press(page, "Look them up");
      await sees(page, "In our record: 1 of 2.");
      await sees(page, "Customers run Desktop kit themselves");

      const [download] = await Promise.all([page.waitForEvent("download"), page.click("text=as CSV")]);
      expect(await text(await download.createReadStream())).toMatch(
        /^"time",.*\n.*robots.txt",200.*\n.*\/shoes",200,6\n$/,
      );

      world.files[`${host}/robots.txt`] = "User-agent: *\nDisallow: /new";
      await press(page, "Drop the copy");
      await sees(page, "holds no copy");
      await obeys(`${shop}/new`, false);

      await page.fill('[name="seconds"]', "90");
      await press(page, "Set the delay");
      await sees(page, "at least 90 seconds between");
      await eventually(async () => expect((await world.crawl(`${shop}/a`)).status).toBe(429));
      await press(page, "Lift this delay");
      await sees(page, "may crawl your site");
      await obeys(`${shop}/a`, true);

      await press(page, "Exclude my site");
      await sees(page, /Since \d{4}-.* UTC/);
      await new Promise((resolve) => setTimeout(resolve, 2000));
      const before = world.web.requests.length;
      expect((await world.crawl(`${shop}/shoes`)).headers["botseal-refused"]).toBe("excluded");
      expect(world.web.requests.length).toBe(before);
      expect(await isCrawled(`${world.host(`sub.${host}`)}/`)).toBe(kind === "file");
      expect(world.site.stdout).toMatch(new RegExp(`The owner of ${host}, .* excluded`));

      const secret = await snippetOn(page, "secret");
      expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Lax", path: "/" }]);
      const stored = await world.database.read(({ db }) =>
        db.selectFrom("botseal_proofs").selectAll().execute(),
      );
      const storage = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));
      expect(JSON.stringify([urls, stored, storage, world.site.stdout, world.site.stderr])).not.toContain(
        secret.slice(7, 55),
      );
      expect(
        world.web.requests.filter(({ url, headers }) => url.includes("well-known") && headers.signature),
      ).toEqual([]);
    },
  );

  it("shows the operator each choice, keeps it through a restart, and lets its owner undo it elsewhere", async () => {
    const owner = await world.claim("lasting.localhost", "dns");
    await owner.put({ excluded: true, secondsBetweenRequests: 0.01 });
    await Promise.all([world.site.stop(), world.proxy.stop()]);
    await world.startSite();
    await world.startProxy();
    expect((await world.command("exclude list")).stdout).toMatch(
      /lasting.localhost +owner[^]*lasting.localhost +0.01/,
    );
    expect(await isCrawled(`${world.host("lasting.localhost")}/`)).toBe(false);
    await press(await resume(owner), "Lift this exclusion");
    await obeys(`${world.host("lasting.localhost")}/`, true);
  });

  it("gives nothing to a second claimant, a sibling or a lookalike, and stores no unproved claim", async () => {
    const urls = [
      "a.mall.localhost",
      "b.mall.localhost",
      "mall.localhost",
      "a.mall.localhost.evil.localhost",
      "small.localhost",
      "mall-x.localhost",
    ];
    await world.record(urls.map((host) => ({ url: `https://${host}/` })));
    const hostsOf = async (owner) => (await owner.get()).requests.map(({ url }) => new URL(url).host).sort();
    const owner = await world.claim("mall.localhost", "dns");
    const sibling = await world.claim("b.mall.localhost", "dns");
    const lookalike = await world.claim("all.localhost", "dns");
    expect(await hostsOf(owner)).toEqual(["a.mall.localhost", "b.mall.localhost", "mall.localhost"]);
    expect(await hostsOf(sibling)).toEqual(["b.mall.localhost"]);
    expect(await hostsOf(lookalike)).toEqual([]);

    const proofs = () =>
      world.database.read(({ db }) => db.selectFrom("botseal_proofs").selectAll().execute());
    const before = await proofs();
    const second = await world.claim("mall.localhost");
    expect(await second.get()).toMatchObject({ error: { found: { dns: { code: "other-secret" } } } });
    for (const secret of [
      second.secret,
      owner.proof,
      sibling.secret.replace("b.mall", "a.mall"),
      undefined,
    ]) {
      expect(await world.call("GET", "", secret)).toMatchObject(NOT_PROVED);
      expect(await world.call("PUT", "", secret, { excluded: true })).toMatchObject(NOT_PROVED);
    }
    expect((await second.csv()).status).toBe(403);
    expect(await proofs()).toEqual(before);

    await sibling.put({ excluded: true });
    await obeys(`${world.host("b.mall.localhost")}/`, false);
    expect(await isCrawled(`${world.host("a.mall.localhost")}/`)).toBe(true);
  });

  it("stops at a public suffix below the domain", async () => {
    await world.record([{ url: "https://www.amazonaws.com/" }, { url: "https://bucket.s3.amazonaws.com/" }]);
    const owner = await world.claim("amazonaws.com", "dns");
    expect(await owner.get()).toMatchObject({
      requests: [{ url: "https://www.amazonaws.com/" }],
      days: [{ requests: 1 }],
    });
    expect(await (await owner.csv()).text()).not.toContain("bucket");
    await owner.put({ excluded: true });
    expect(await (await world.claim("bucket.s3.amazonaws.com", "file")).get()).toMatchObject({
      excluded: false,
      rules: [],
    });
  });

  it("shuts a former owner out, and lets the next undo what they set", async () => {
    const former = await world.claim("sold.localhost", "file");
    await former.put({ excluded: true, secondsBetweenRequests: 5 });
    delete world.files[former.path];
    expect(await former.put({ excluded: false })).toMatchObject(NOT_PROVED);
    expect(await former.get()).toMatchObject(NOT_PROVED);
    const next = await world.claim("sold.localhost", "dns");
    expect((await next.get()).rules).toHaveLength(2);
    expect(await next.put({ excluded: false, secondsBetweenRequests: null })).toMatchObject({ rules: [] });
  });

  it("lets nobody lift the operator's or a wider claim's rule, or ask for nonsense", async () => {
    const wide = await world.claim("wide.localhost", "dns");
    await wide.put({ excluded: true, secondsBetweenRequests: 9 });
    for (const narrow of [
      await world.claim("wide.localhost", "file"),
      await world.claim("in.wide.localhost", "dns"),
    ]) {
      // The file's claim has a secret of its own, which the DNS record does not prove.
      expect(await narrow.put({ excluded: false, secondsBetweenRequests: 0 })).toMatchObject({
        excluded: true,
        secondsBetweenRequests: 9,
      });
    }
    await world.command("exclude add wide.localhost --note lawyers");
    const answer = await wide.put({ excluded: false });
    expect(answer).toMatchObject({ excluded: true, rules: [{ by: "operator" }, { by: "own" }] });
    expect(JSON.stringify(answer)).not.toContain("lawyers");
    for (const change of [
      {},
      { excluded: "no" },
      { secondsBetweenRequests: -1 },
      { at: { host: "a.localhost" } },
    ])
      expect((await wide.put(change)).http).toBe(400);
  });

  it("takes no change from another site's form, nor one aimed at another's rule", async () => {
    const owner = await world.claim("forms.localhost", "dns");
    const other = await world.claim("neighbour.localhost", "dns");
    await other.put({ excluded: true });
    const page = await resume(owner);
    const token = await page.locator('[name="token"]').first().inputValue();
    const action = page.url();
    // Another port is the same site to a cookie, so the browser sends it.
    const elsewhere = await serve((_, response) =>
      response
        .setHeader("content-type", "text/html")
        .end(
          `<form method=post action=${action}><input name=token value=${token}><button name=do value=exclude>Go`,
        ),
    );
    await page.goto(elsewhere.origin);
    await press(page, "Go");
    await sees(page, WORDS.en.forms.crossSite);

    const post = (origin, body) =>
      rawRequest(action, {
        method: "POST",
        body,
        headers: {
          cookie: `botseal-owner=${owner.secret}`,
          origin,
          "content-type": "application/x-www-form-urlencoded",
        },
      });
    expect((await post(elsewhere.origin, `do=exclude&token=${token}`)).status).toBe(403);
    expect((await post(world.origin, "do=exclude&token=guess")).headers["set-cookie"][0]).toContain(
      "stale-form",
    );
    const aimed = await post(
      world.origin,
      `do=lift-exclusion&token=${token}&host=neighbour.localhost&scope=domain`,
    );
    expect(aimed.status).toBe(303);
    expect([(await owner.get()).excluded, (await other.get()).excluded]).toEqual([false, true]);
  });

  it("sums and exports a month, in which markup and formulas stay text", async () => {
    const month = Array.from({ length: 21_000 }, (_, index) => ({
      url: `https://${index % 3 ? "www." : ""}month.localhost/products/${index}`,
      time: Date.now() - 60_000 - Math.floor(Math.sqrt(index / 21_000) * 29 * DAY),
      status: index % 10 ? 200 : 404,
    }));
    await world.record([
      ...month,
      { url: "https://month.localhost/expired", time: Date.now() - 31 * DAY },
      { url: 'https://month.localhost/<img src=x onerror="alert(1)">;=1+1', method: "=CMD" },
      { url: "https://month.localhost/signed", kind: "signed", status: null, bytes: null },
    ]);
    const owner = await world.claim("month.localhost", "dns");
    const { days, statuses, requests } = await owner.get();
    expect(days.reduce((sum, day) => sum + day.requests, 0)).toBe(21_002);
    expect(days.reduce((sum, day) => sum + day.bytes, 0)).toBe(21_001_000);
    expect(statuses.map((each) => each.requests)).toEqual([18_901, 2100, 1]);
    expect(requests.slice(2, 4).map(({ url }) => url)).toEqual([month[0].url, month[1].url]);
    const csv = await (await owner.csv()).text();
    expect(csv.split("\n")).toHaveLength(21_004);
    expect(csv).toContain(`"'=CMD","https://month.localhost/<img src=x onerror=""alert(1)"">; =1+1"`);

    for (const language of isSqlite ? LANGUAGES : ["en"]) {
      const page = await resume(owner, { viewport: { width: 320, height: 700 } }, language);
      await sees(page, '<img src=x onerror="alert(1)">');
      await sees(page, WORDS[language].mySite.activity.signedNote);
      expect(await page.locator("main img, main [style]").count()).toBe(0);
      expect(await page.locator(".chart rect").count()).toBe(2 * days.length);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    }
  });

  it.runIf(!isSqlite)(
    "says that nothing was changed while the database is down, and serves the rest",
    async () => {
      const owner = await world.claim("outage.localhost", "dns");
      const page = await resume(owner);
      await postgres.crash();
      await press(page, "Exclude my site");
      await sees(page, "Nothing was changed.");
      await sees(page, "bot@bot.test");
      expect(await owner.put({ excluded: true })).toMatchObject({
        http: 503,
        error: { code: "database-unavailable" },
      });
      for (const url of [`${world.base}/en/verify`, `${world.base}/api/health`])
        expect((await fetch(url)).status).toBe(200);
      await postgres.start();
      await eventually(async () => expect(await owner.get()).toMatchObject({ excluded: false }));
      expect(world.site.stderr).not.toContain("hunter2");
    },
  );

  it("the doctor fails in a shell that has another database than the site, or none", async () => {
    const doctor = async (env) => {
      const result = await botseal(`doctor ${world.origin} --allow-private --json`, {
        env,
        cwd: world.folder,
      });
      return [result.status, result.json().database.status];
    };
    expect(await doctor(world.env)).toEqual([0, "same"]);
    const stray = { ...world.env, BOTSEAL_DATABASE_URL: "stray.db" };
    expect(await doctor(stray)).toEqual([1, "unusable"]);
    await botseal("database create", { env: stray, cwd: world.folder });
    expect(await doctor(stray)).toEqual([1, "differs"]);
    expect(await doctor((await botFolder({ origin: world.origin })).env)).toEqual([1, "differs"]);
  });

  it("follows a restored database, in which an owner can still lift their own exclusion", async () => {
    const owner = await world.claim("restored.localhost", "dns");
    await owner.put({ excluded: true, secondsBetweenRequests: 0.01 });
    const input = (await world.command("database export")).stdout;
    if (isSqlite) rmSync(world.location);
    else await postgres.recreate(world.location);
    expect(await owner.put({ excluded: false })).toMatchObject({ http: 503 });

    await botseal("database create --from -", { env: world.env, input });
    await world.proxy.stop();
    await world.startProxy();
    const url = `${world.host("restored.localhost")}/`;
    expect(await isCrawled(url)).toBe(false);
    expect(await owner.put({ excluded: false })).toMatchObject({
      excluded: false,
      secondsBetweenRequests: 0.01,
    });
    await obeys(url, true);
  });
});

it("offers the contact address on a site with no database", async () => {
  const { origin } = await startSite();
  const page = await open(`${origin}/en/verify`);
  expect(await page.locator('main a[href$="my-site"]').count()).toBe(0);
  await page.goto(`${origin}/en/my-site`);
  await sees(page, "bot@bot.test");
  expect(await page.locator("main form").count()).toBe(0);
  expect(await (await fetch(`${origin}/api/my-site/status`)).json()).toEqual({ status: "no-database" });
});
