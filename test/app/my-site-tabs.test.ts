// @module-tag site
// @module-tag chromium
// An owner's second step: in another tab, after Back, after a reload, or when the proof has changed.
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { WORDS } from "../../lib/locales/words.ts";
import { logLine, startMySiteFixture } from "../support/my-site.ts";
import { describeDatabases, startPostgres } from "../support/postgres.ts";
import { openBrowser, snippetOn } from "../support/site.ts";

const HOUR = 3_600_000;

let browser;
beforeAll(async () => {
  browser = await openBrowser();
});

const sees = (page, words) => page.locator("main").getByText(words).first().waitFor();
const notices = async (page) => (await page.locator(".my-site > [role=status]").allTextContents()).join("\n");
const field = (page, name) => page.locator(`[name="${name}"]`);
const unfold = (page, name) => page.locator("summary", { hasText: name }).click();

/** Presses a button that leads to a new page, and waits for that page. */
async function press(page, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name, exact: true }).click()]);
}

describeDatabases("on %s", (engine) => {
  let world;
  beforeAll(async () => {
    world = await startMySiteFixture(engine === "SQLite" ? undefined : await startPostgres());
    await world.startProxy();
  });

  async function newTabs(options, count = 1) {
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    const tabs = await Promise.all(Array.from({ length: count }, () => context.newPage()));
    for (const tab of tabs) await tab.goto(`${world.base}/en/my-site`);
    return tabs;
  }

  async function enterSecret(page, secret, { replace } = {}) {
    if (!(await field(page, "secret").isVisible())) await unfold(page, "I have a secret");
    await field(page, "secret").fill(secret);
    if (replace) await field(page, "replace").check();
    await press(page, "Open my site");
  }

  async function openSite(owner, options) {
    const [page] = await newTabs(options);
    await enterSecret(page, owner.secret);
    return page;
  }

  it.each([true, false])(
    "keeps two sites in two tabs apart, through Back and reload after every action, JavaScript being %s",
    async (javaScriptEnabled) => {
      const pages = await newTabs({ javaScriptEnabled }, 2);
      const tabs = pages.map((page, index) => ({
        page,
        host: `tab${index}-${javaScriptEnabled}.localhost`,
        index,
      }));

      /** Each tab acts in turn, so that the other's action is always the latest when a tab goes on. */
      async function inBoth(act, notice, holds) {
        for (const tab of tabs) {
          await act(tab);
          if (notice) expect(await notices(tab.page)).toMatch(notice);
        }
        for (const tab of tabs) {
          const { page, host, index } = tab;
          for (const move of ["reload", "goBack", "goForward"]) {
            await page[move]();
            expect(await notices(page), move).toBe("");
            expect(await page.locator("h1").count(), move).toBe(1);
            if (page.url().endsWith("/my-site")) continue;
            expect(page.url(), move).toContain(`/my-site/${host}`);
            expect(await page.locator("main").textContent(), move).not.toContain(tabs[1 - index].host);
            if (move !== "goBack") await holds(tab);
          }
        }
      }
      const setDelay = async (page, seconds) => {
        await field(page, "seconds").fill(seconds);
        await press(page, "Set the delay");
      };

      for (const tab of tabs) {
        world.files[`${tab.host}/robots.txt`] = `User-agent: *\nDisallow: /${tab.index}`;
        await world.crawl(`${world.host(tab.host)}/page${tab.index}`);
        tab.line = logLine(world.web.requests.at(-1).time, `/page${tab.index}`);
      }
      const toProve = ({ page, host }) => sees(page, `Prove that ${host} is yours`);
      await inBoth(
        async ({ page, host }) => {
          await field(page, "domain").fill(world.host(host));
          await press(page, "Continue");
        },
        undefined,
        toProve,
      );
      await inBoth(({ page }) => press(page, "Check now"), "did not find your proof", toProve);
      await inBoth(
        async ({ page, host }) => {
          world.files[`${host}/.well-known/botseal.txt`] = await snippetOn(page, "file-text");
          await press(page, "Check now");
        },
        undefined,
        ({ page, index }) => sees(page, `/page${index}`),
      );

      for (const { page, host, index } of tabs) {
        const [download] = await Promise.all([page.waitForEvent("download"), page.click("text=as CSV")]);
        expect(download.suggestedFilename()).toBe(`${host}-requests.csv`);
        expect((await text(await download.createReadStream())).match(/page\d/g)).toEqual([`page${index}`]);
      }

      const isSlowed = ({ page, index }) => sees(page, `at least ${7 + index} seconds`);
      await inBoth(
        ({ page, index }) => setDelay(page, `${7 + index}`),
        /^Saved.*at least [78] seconds/,
        isSlowed,
      );
      await inBoth(
        async ({ page }) => {
          await setDelay(page, "0.0001");
          expect(await field(page, "seconds").inputValue()).toBe("0.0001");
        },
        "Nothing was changed. Give a number",
        async (tab) => {
          await isSlowed(tab);
          if (javaScriptEnabled) expect(await field(tab.page, "seconds").inputValue()).toBe("0.0001");
        },
      );
      const isExcluded = ({ page, host }) => sees(page, `${host} is excluded`);
      await inBoth(({ page }) => press(page, "Exclude my site"), /^Saved.*is excluded/, isExcluded);
      await inBoth(({ page }) => press(page, "Lift this delay"), /^Saved.*is excluded/, isExcluded);
      await inBoth(
        ({ page }) => press(page, "Drop the copy"),
        "is dropped",
        ({ page }) => sees(page, "holds no copy"),
      );

      await press(tabs[0].page, "Lift this exclusion");
      const status = async ({ host }) => (await world.command(`exclude check ${world.host(host)}/`)).stdout;
      expect(await Promise.all(tabs.map(status))).toEqual([
        expect.stringMatching(/^Not excl/),
        expect.stringMatching(/^Excl/),
      ]);

      const pasted = `${tabs[0].line}\n${tabs[1].line}`;
      await inBoth(
        async ({ page }) => {
          await field(page, "lines").fill(pasted);
          await page.getByRole("button", { name: "Look them up" }).click();
          await sees(page, "In our record: 1 of 2.");
        },
        undefined,
        async ({ page, index }) => {
          expect(await page.locator(".report .status.good").allTextContents()).toEqual([`Line ${index + 1}`]);
          expect(await field(page, "lines").inputValue()).toBe(pasted);
        },
      );

      const [{ page, host }, other] = tabs;
      await unfold(page, "Forget this one");
      await press(page, `Yes, forget ${host}`);
      expect(await page.locator(".remembered a").allTextContents()).toEqual([world.host(other.host)]);
      expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("page0");
      await other.page.reload();
      await isExcluded(other);
    },
    240_000,
  );

  it("does not call a domain open while one of its names is excluded", async () => {
    const owner = await world.claim("widened.localhost", "file");
    const page = await openSite(owner);
    await press(page, "Exclude my site");
    world.zone[owner.record] = [owner.proof];
    await page.getByText("Show the TXT record").click();
    await press(page, "Check now");
    expect(await page.textContent(".standing")).toMatch(/may crawl.*apart from the names that are excluded/);
  });

  it("says why an exclusion by DNS is not lifted under a file, and names the site's other name", async () => {
    const owner = await world.claim("inn.localhost", "dns");
    world.files[owner.path] = owner.proof;
    const page = await openSite(owner);
    await press(page, "Exclude my site");
    expect(await notices(page)).toMatch(/sends it nothing.*inn.localhost and its subdomains/);
    delete world.zone[owner.record];
    await press(page, "Lift this exclusion");
    expect(await notices(page)).toMatch(
      /^Nothing was changed.*covers inn.localhost alone.*_botseal.inn.localhost/,
    );
    expect(await owner.get()).toMatchObject({ excluded: true, scope: "host" });
    await sees(page, "Excluded: inn.localhost and its subdomains.");

    await press(page, "Exclude my site");
    expect(await notices(page)).toMatch(/^Saved.*does not cover www.inn.localhost/);
    world.zone["TXT botseal.inn.localhost"] = [owner.proof];
    await unfold(page, "Show the TXT record");
    await press(page, "Check now");
    expect(await notices(page)).toContain("the record is at botseal.inn.localhost.");

    await page.getByRole("link", { name: "Go to www.inn.localhost" }).first().click();
    await press(page, "Continue");
    await sees(page, "Prove that www.inn.localhost is yours");
  });

  it("lets the owner of a site that does not answer shut the bot out, and no more", async () => {
    const owner = await world.claim("down.localhost", "file");
    await world.record([{ url: "https://down.localhost/seen" }]);
    await owner.put({ secondsBetweenRequests: 5 });
    const page = await openSite(owner);
    const lastFound = (hours) =>
      world.database.write(({ db }) =>
        db
          .updateTable("botseal_proofs")
          .set({ time: Date.now() - hours * HOUR })
          .where("proof", "=", owner.proof)
          .execute(),
      );
    world.files[owner.path] = () => {};
    await press(page, "Exclude my site");
    expect(await notices(page)).toMatch(/^Saved.*is excluded/);

    world.files[owner.path] = (response) => response.destroy();
    await press(page, "Lift this exclusion");
    expect(await notices(page)).toMatch(/^Nothing was changed[^]*The file.*you can still exclude/);
    await sees(page, "/seen");

    await lastFound(2);
    await page.reload();
    await sees(page, "Your record is hidden");
    expect(await page.content()).not.toContain("/seen");
    const NOT_CHECKED = { http: 503, error: { code: "not-checked" } };
    expect(await owner.get()).toMatchObject(NOT_CHECKED);
    expect((await owner.csv()).status).toBe(503);
    expect(await owner.put({ secondsBetweenRequests: 4 })).toMatchObject(NOT_CHECKED);
    const lengthened = await owner.put({ secondsBetweenRequests: 6 });
    expect(lengthened).toMatchObject({ http: 200, excluded: true, secondsBetweenRequests: 6 });
    expect(lengthened).not.toHaveProperty("requests");

    await lastFound(25);
    expect(await owner.put({ secondsBetweenRequests: 7 })).toMatchObject(NOT_CHECKED);
    await lastFound(0);
    delete world.files[owner.path];
    expect(await owner.put({ secondsBetweenRequests: 7 })).toMatchObject({ http: 403 });
  });

  describe.runIf(engine === "SQLite")("a browser", () => {
    const heldSites = async (page) => {
      await page.goto(`${world.base}/en/my-site`);
      return page.locator(".remembered a").allTextContents();
    };

    it("keeps a working secret when another is entered, until the owner says to replace it", async () => {
      const owner = await world.claim("typo.localhost", "dns");
      const page = await openSite(owner);
      const [url, typo] = [page.url(), owner.secret.replace(/-./, (start) => (start === "-0" ? "-1" : "-0"))];
      await heldSites(page);
      await enterSecret(page, typo);
      expect(await notices(page)).toContain("holds a different secret");
      const other = await page.context().newPage();
      await other.goto(url);
      expect(await snippetOn(other, "secret")).toBe(owner.secret);

      await enterSecret(page, typo, { replace: true });
      expect(await snippetOn(page, "secret")).toBe(typo);
      await press(other, "Exclude my site");
      expect(await notices(other)).toContain("Nothing was changed");
      await heldSites(page);
      await enterSecret(page, owner.secret);
      await sees(page, "may crawl your site");
    });

    it("opens the cookie of 0.2.0, and loses none of its ten secrets to an eleventh", async () => {
      const owners = [];
      for (let index = 0; index < 10; index++)
        owners.push(await world.claim(`held${index}.localhost`, "dns"));
      const [page] = await newTabs();
      const value = ["", ...owners.map(({ secret }) => secret)].join("!");
      await page.context().addCookies([{ name: "botseal-owner", value, url: world.origin }]);
      async function add(host) {
        await field(page, "domain").fill(world.host(host));
        await press(page, "Continue");
      }
      await add("eleventh.localhost");
      expect(await notices(page)).toContain("holds 10 sites");
      expect(await field(page, "domain").inputValue()).toContain("eleventh");
      expect(await heldSites(page)).toHaveLength(10);

      await add("HELD3.localhost");
      expect(await snippetOn(page, "dns-value")).toBe(owners[3].proof);
      await unfold(page, "Forget this one");
      await press(page, "Yes, forget held3.localhost");
      await add("eleventh.localhost");
      const held = await heldSites(page);
      expect(held).toHaveLength(10);
      expect(held.join()).not.toContain("held3");
    });

    it.each([true, false])(
      "takes a log line from the inspector through a first proof, JavaScript being %s",
      async (javaScriptEnabled) => {
        const host = `handed-${javaScriptEnabled}.localhost`;
        await world.crawl(`${world.host(host)}/page`);
        const line = logLine(world.web.requests.at(-1).time, "/page");
        const [page] = await newTabs({ javaScriptEnabled });
        await page.goto(`${world.base}/en/inspect`);
        await field(page, "request").fill(line);
        await page.getByRole("button", { name: "Check it" }).click();
        await page.locator(".answer .next", { hasText: "record" }).locator("button").click();
        await field(page, "domain").fill(world.host(`mistyped-${host}`));
        await press(page, "Continue");
        await press(page, "Another domain");
        await field(page, "domain").fill(world.host(host));
        await press(page, "Continue");
        await press(page, "Check now");
        world.files[`${host}/.well-known/botseal.txt`] = await snippetOn(page, "file-text");
        await press(page, "Check now");
        await sees(page, "In our record: 1 of 1.");
      },
    );

    it("stays on its site in another language, with what was typed", async () => {
      const owner = await world.claim("words.localhost", "dns");
      await owner.put({ secondsBetweenRequests: 90 });
      const page = await openSite(owner);
      await field(page, "seconds").fill("12");
      await page.locator('.languages [lang="zh-Hans"]:visible').click();
      await sees(page, WORDS["zh-Hans"].mySite.rules.title);
      expect(page.url()).toContain("/zh-Hans/my-site/words.localhost");
      expect(await field(page, "seconds").inputValue()).toBe("12");
      expect(await page.locator("main").textContent()).not.toMatch(/秒钟|[。：] /);
    });
  });
});
