import { expect, it, onTestFinished, vi } from "vitest";
import { webhookFromEnvironment } from "../../lib/my-site/server/webhook.ts";
import { fleet } from "../support/fleet.ts";
import { ownedSite } from "../support/my-site.ts";
import { eventually } from "../support/processes.ts";
import { serve } from "../support/servers.ts";

const SHOP = { host: "shop.test", scope: "domain" };

function webhookAt(url) {
  vi.stubEnv("BOTSEAL_WEBHOOK_URL", url);
  onTestFinished(() => vi.unstubAllEnvs());
  return webhookFromEnvironment();
}

/** An owner's site whose webhook meets each of `failures` once, and then succeeds. */
async function start(...failures) {
  const delivered = [];
  const chat = await serve((request, response) => {
    if (failures.length > 0) return failures.shift()(response);
    delivered.push({ type: request.headers["content-type"], ...JSON.parse(chat.requests.at(-1).body) });
    response.end();
  });
  const errors = vi.spyOn(console, "error").mockImplementation(() => {});
  vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => vi.restoreAllMocks());
  const webhook = webhookAt(`http://127.0.0.1:${chat.port}/hooks/hunter2`);
  return { delivered, errors, site: await ownedSite(await fleet(), SHOP, { webhook }) };
}

it("posts each change once, and nothing for a setting that held already", async () => {
  const { site, delivered } = await start();
  for (let times = 0; times < 2; times++) await site.change({ excluded: true, secondsBetweenRequests: 5 });
  for (let times = 0; times < 2; times++) await site.change({ excluded: false, secondsBetweenRequests: 0 });
  await site.dropRobotsCopies();
  await eventually(() => expect(delivered.at(-1).event).toBe("robots-dropped"));
  expect(delivered.map(({ event }) => event)).toEqual([
    "excluded",
    "delay-set",
    "exclusion-lifted",
    "delay-lifted",
    "robots-dropped",
  ]);
  expect(delivered[0]).toEqual({
    type: "application/json",
    event: "excluded",
    domain: "shop.test",
    text: "TestBot: The owner of shop.test, proved by a DNS record, excluded shop.test",
  });
});

it("keeps the change while the webhook fails, tries again in order, and logs no URL", async () => {
  const { site, delivered, errors } = await start(
    (response) => response.writeHead(302, { location: "/login" }).end(),
    (response) => response.destroy(),
  );
  expect(await site.change({ excluded: true })).toBe(true);
  expect(await site.effectiveRules()).toMatchObject({ excluded: true });
  await site.change({ excluded: false });
  await eventually(() =>
    expect(delivered.map(({ event }) => event)).toEqual(["excluded", "exclusion-lifted"]),
  );
  const log = errors.mock.calls.flat();
  expect(log).toEqual([expect.stringContaining("it answered 302"), expect.stringContaining("again in 2 s")]);
  expect(log.join()).not.toContain("hunter2");
});

it("answers the owner while the webhook hangs", async () => {
  let hanging;
  const { site, delivered } = await start((response) => (hanging = response));
  await site.change({ excluded: true });
  await eventually(() => expect(hanging.destroyed).toBe(false));
  hanging.writeHead(500).end();
  await eventually(() => expect(delivered).toHaveLength(1));
});

it.each(["chat.test/hunter2", "ftp://chat.test/hunter2", "https://me:hunter2@chat.test/"])(
  "refuses the URL %s without repeating it",
  (url) => expect(() => webhookAt(url)).toThrow(/^BOTSEAL_WEBHOOK_URL(?![^]*hunter2)/),
);
