import { lookup } from "node:dns/promises";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import { lookupAddresses } from "../../../lib/adapters/node/resolve.ts";
import { makeBot } from "../../support/bots.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { website } from "../../support/crawl.ts";
import { serveDns } from "../../support/dns.ts";
import { eventually } from "../../support/processes.ts";

// The system's DNS server, hosts file and lookup are replaced by the test's own.
const system = vi.hoisted(() => ({}));
vi.mock("node:dns/promises", async (original) => {
  const dns = await original();
  class Resolver extends dns.Resolver {
    constructor(options) {
      super(options);
      this.setServers([system.server]);
    }
  }
  return { ...dns, Resolver, lookup: vi.fn() };
});
vi.mock("../../../lib/adapters/node/hosts-file.ts", async (original) => {
  const { watchHostsFile } = await original();
  return { watchHostsFile: () => (name) => (system.find ??= watchHostsFile(system.hostsFile))(name) };
});

const DEAD = ["a", "b", "c", "d"].map((label) => `${label}.dead.test`);
const dns = await serveDns({
  ...Object.fromEntries(DEAD.flatMap((name) => ["A", "AAAA"].map((type) => [`${type} ${name}`, "SILENT"]))),
  "A shop.test": ["127.0.0.1"],
  "AAAA shop.test": "SILENT",
  "A both.test": ["192.0.2.1"],
  "AAAA both.test": ["2001:db8::1"],
  "A six.test": [],
  "AAAA six.test": ["2001:db8::2"],
  "A broken.test": [],
  "AAAA broken.test": "SERVFAIL",
});
Object.assign(system, { server: dns.address, hostsFile: join(scratchFolder(), "hosts") });
const addressesOf = (name) => lookupAddresses(new URL(`http://${name}`));

beforeEach(() => {
  lookup.mockReset().mockRejectedValue(Object.assign(new Error("unknown"), { code: "ENOTFOUND" }));
});

it("fetches a healthy site while the DNS of four others hangs", async () => {
  const [site, bot] = [await website(), await makeBot({ requestsPerSecond: 1000 }, { allowPrivate: true })];
  const failures = [];
  const dead = DEAD.map((name) =>
    bot.fetch(`http://${name}/`).catch((error) => failures.push(error.message)),
  );
  await eventually(() =>
    expect(dns.queries).toEqual(expect.arrayContaining(DEAD.map((name) => `A ${name}`))),
  );
  expect(await (await bot.fetch(`http://shop.test:${site.port}/`)).text()).toBe("page");
  expect(failures).toEqual([]);
  await Promise.all(dead);
  expect(failures).toEqual(DEAD.map(() => expect.stringContaining("the DNS look-up failed")));
  expect(lookup).not.toHaveBeenCalled();
});

it("finds both families, or either", async () => {
  expect(await addressesOf("both.test")).toEqual(["192.0.2.1", "2001:db8::1"]);
  expect(await addressesOf("six.test")).toEqual(["2001:db8::2"]);
  await expect(addressesOf("broken.test")).rejects.toMatchObject({ code: "ESERVFAIL" });
});

it("prefers the hosts file, as it is now", async () => {
  const lines = [
    "\uFEFF192.0.2.7\tBoth.Test  alias # 192.0.2.8 six.test",
    "",
    "#192.0.2.9 alias",
    "::2 alias",
    "junk six.test",
  ];
  writeFileSync(system.hostsFile, lines.join("\r\n"));
  await eventually(async () => expect(await addressesOf("both.test.")).toEqual(["192.0.2.7"]));
  expect(await addressesOf("ALIAS")).toEqual(["192.0.2.7", "::2"]);
  expect(await addressesOf("six.test")).toEqual(["2001:db8::2"]);
  writeFileSync(system.hostsFile, "");
  await eventually(async () => expect(await addressesOf("both.test")).toContain("192.0.2.1"));
});

it("asks the system for a name that DNS denies, which a search domain may complete", async () => {
  await expect(addressesOf("intranet")).rejects.toMatchObject({ code: "ENOTFOUND" });
  lookup.mockResolvedValue([{ address: "10.0.0.5" }]);
  expect(await addressesOf("intranet")).toEqual(["10.0.0.5"]);
  await expect(lookupAddresses(new URL("http://intranet"), dns.address)).rejects.toThrow("ENOTFOUND");
});
