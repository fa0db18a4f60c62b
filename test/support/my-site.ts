import { loadIdentity } from "../../lib/adapters/node/bot/bot-file.ts";
import { createDatabase, openDatabase } from "../../lib/database/database.ts";
import { hostKey } from "../../lib/database/schema.ts";
import { createOwnedSite } from "../../lib/my-site/server/owned-site.ts";
import { botFolder, TEST_BOT } from "./bots.ts";
import { addCleanup } from "./cleanup.ts";
import { serveDns } from "./dns.ts";
import { botseal, CLI, eventually, launchServer } from "./processes.ts";
import { freePort, rawRequest, serve } from "./servers.ts";
import { START_SITE_ARGS } from "./site.ts";

/** The line that a server would log for one of the fixture's pages. */
export function logLine(time, path, userAgent = "TestBot/2.1") {
  const [, day, month, year, clock] = new Date(time).toUTCString().split(" ");
  return `192.0.2.1 - - [${day}/${month}/${year}:${clock} +0000] "GET ${path} HTTP/1.1" 200 6 "-" "${userAgent}"`;
}

/** Inserts requests directly into the record. */
export async function insertRequests(database, requests) {
  const defaults = { kind: "sent", method: "GET", status: 200, bytes: 1000, complete: 0, override: 0 };
  const rows = requests.map((request) => ({
    ...{ time: Date.now(), ...defaults, ...request },
    host_key: hostKey(new URL(request.url).hostname),
  }));
  for (let start = 0; start < rows.length; start += 1000)
    await database.write(({ db }) =>
      db
        .insertInto("botseal_requests")
        .values(rows.slice(start, start + 1000))
        .execute(),
    );
}

/** What the site's service gives an owner whose proof it has found. `operator` comes from `fleet`. */
export async function ownedSite(operator, owned, { database = operator.open(), ...parts } = {}) {
  const [identity, metadata] = [await loadIdentity(operator.env.BOTSEAL_CONFIG), await database.metadata()];
  const loadFileExclusions = async () => () => undefined;
  return {
    identity,
    ...createOwnedSite({ identity, database, metadata, access: { owned }, loadFileExclusions, ...parts }),
  };
}

/** A bot's site and its proxy on one database, with a resolver, and one server that answers for every owner's host. */
export async function startMySiteFixture(postgres, fields = {}) {
  const zone = {};
  const files = {};
  const dns = await serveDns(zone);
  const web = await serve(({ url, headers }, response) => {
    const file = files[headers.host.split(":")[0] + url];
    if (typeof file === "function") return file(response);
    response.writeHead(file === undefined && url.includes(".txt") ? 404 : 200).end(file ?? "a page");
  });
  const [port, proxyPort] = [await freePort(), await freePort()];
  const origin = `http://127.0.0.1:${port}`;
  const base = origin + (fields.site?.basePath ?? "");
  const { folder, env } = await botFolder({ origin, database: "bot.db", ...fields });
  if (postgres) {
    env.BOTSEAL_DATABASE_URL = await postgres.newDatabase();
    await createDatabase(env.BOTSEAL_DATABASE_URL, TEST_BOT);
  }
  const location = env.BOTSEAL_DATABASE_URL ?? `${folder}/bot.db`;
  const database = openDatabase(location, TEST_BOT);
  addCleanup(database.close);

  async function call(method, path, secret, body) {
    const headers = secret ? { authorization: `Bearer ${secret}` } : {};
    const response = await fetch(`${base}/api/my-site${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { http: response.status, ...(await response.json()) };
  }

  const fixture = {
    ...{ origin, base, zone, files, web, database, location, folder, env, call },
    command: (words) => botseal(words, { env, cwd: folder }),
    async startSite() {
      const trial = { PORT: port, BOTSEAL_ALLOW_PRIVATE: "1", BOTSEAL_DNS: dns.address };
      fixture.site = await launchServer(port, process.execPath, START_SITE_ARGS, {
        env: { ...env, ...trial },
      });
      await eventually(() => fetch(`${base}/agent.json`));
    },
    async startProxy() {
      const args = [CLI, "proxy", "--port", proxyPort, "--allow-private", "--dns", dns.address];
      // A request that an owner's long delay holds back is then refused at once.
      args.push("--max-wait-seconds", "60", "--no-password");
      fixture.proxy = await launchServer(proxyPort, process.execPath, args, { env, cwd: folder });
    },
    /** Puts the host on the owners' server, and gives its origin. */
    host(name) {
      zone[`A ${name}`] = ["127.0.0.1"];
      return `http://${name}:${web.port}`;
    },
    crawl: (url, headers) => rawRequest(`http://127.0.0.1:${proxyPort}`, { path: url, headers }),

    /** Claims a host, and publishes its proof as "dns" or "file", or not at all. */
    async claim(name, how) {
      const { secret, dns, file } = await call("POST", "/claim", undefined, { domain: fixture.host(name) });
      const [record, path] = [`TXT ${dns.name}`, name + new URL(file.url).pathname];
      if (how === "dns") zone[record] = [...(zone[record] ?? []), dns.value];
      if (how === "file") files[path] = `${file.text}\n`;
      return {
        ...{ secret, record, path, proof: dns.value },
        get: () => call("GET", "", secret),
        put: (change) => call("PUT", "", secret, change),
        csv: () =>
          fetch(`${base}/api/my-site/requests.csv`, { headers: { authorization: `Bearer ${secret}` } }),
      };
    },

    record: (requests) => insertRequests(database, requests),
  };
  await fixture.startSite();
  return fixture;
}
