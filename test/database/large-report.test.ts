// @module-tag build
import { expect, it } from "vitest";
import { fleet } from "../support/fleet.ts";
import { insertRequests } from "../support/my-site.ts";

const [DOMAINS, DAYS, DAY_MS] = [301, 25, 86_400_000];
const HOSTS = ["", "a.", "www."];

it("sums a record that two threads read, with each domain whole", async () => {
  const [bot, now] = [await fleet(), Date.now()];
  const requests = [];
  for (let day = DAYS - 1; day >= 0; day--) {
    for (let site = 0; site < DOMAINS; site++) {
      const status = day === 0 ? 403 : 200;
      for (const host of HOSTS)
        requests.push({
          url: `https://${host}site${site}.test/`,
          time: now - day * DAY_MS,
          status,
          bytes: site,
        });
    }
  }
  await insertRequests(bot.open(), requests);

  const { domains, attention } = (await bot.command("report --json")).json();
  expect(domains).toHaveLength(DOMAINS);
  for (const { domain, ...sums } of domains)
    expect(sums).toMatchObject({
      requests: 75,
      bytes: 75 * /\d+/.exec(domain)[0],
      statuses: { 200: 72, 403: 3 },
    });
  expect(attention.sites.map(({ count }) => count)).toEqual(Array(DOMAINS).fill(3));
});
