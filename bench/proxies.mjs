// Starts botseal proxy, with SQLite on, and mitmproxy with an add-on that signs, in front of one HTTPS site.
// It needs Linux, nginx and mitmdump.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createVerifier } from "botseal";
import { ProxyAgent, request } from "undici";
import { findProgram } from "../test/support/programs.mjs";
import { benchBot, COMMAND, scratchFolder, startServer } from "./support.mjs";

export const CONNECTIONS = 16;
export const PAGE_BYTES = 27_000;
export const DOWNLOAD_BYTES = 1e9;

const mitmdump = findProgram("mitmdump");
assert(mitmdump, "This benchmark needs mitmdump. On Debian: apt-get install mitmproxy");
const folder = scratchFolder();
const inFolder = (name) => join(folder, name);
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

const start = (commandFor, env) => startServer(commandFor, { cwd: folder, env });

function startSite() {
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout site.key -out site.pem";
  execFileSync(
    "openssl",
    [...certificate.split(" "), "-addext", "subjectAltName=DNS:localhost,DNS:*.bench.localhost"],
    {
      cwd: folder,
      stdio: "ignore",
    },
  );
  // nginx's workers are another user when it is started as root.
  chmodSync(folder, 0o755);
  writeFileSync(inFolder("page.html"), "x".repeat(PAGE_BYTES));
  writeFileSync(inFolder("download"), "");
  truncateSync(inFolder("download"), DOWNLOAD_BYTES);
  const echo = ["signature", "signature-input", "signature-agent"].map(
    (name) => `add_header ${name} $http_${name.replace("-", "_")};`,
  );
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path tmp;`,
  );
  return start((port) => {
    const server = `listen 127.0.0.1:${port} ssl; ssl_certificate site.pem; ssl_certificate_key site.key;
      root .; keepalive_requests 1000000; location = /echo { ${echo.join(" ")} return 204; }`;
    writeFileSync(
      inFolder("nginx.conf"),
      `daemon off; pid nginx.pid; events { worker_connections 8192; } http { access_log off; ${temporary.join(" ")} server { ${server} } }`,
    );
    return [findProgram("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"];
  });
}

export const origin = `https://localhost:${(await startSite()).port}`;
const { bot, pins, pair, keys } = await benchBot();
const { token, version, contact } = bot.identity;
const settings = { database: "botseal.db", requestsPerSecond: 100_000 };
writeFileSync(
  inFolder("bot.json"),
  JSON.stringify({ token, version, contact, origin: bot.identity.origin, ...settings }),
);
const env = { BOTSEAL_CONFIG: "bot.json", BOTSEAL_KEYS_FILE: keys, NODE_EXTRA_CA_CERTS: "site.pem" };
execFileSync(process.execPath, [COMMAND, "database", "create"], { cwd: folder, env, stdio: "ignore" });
export const ours = await start(
  (port) => [
    process.execPath,
    COMMAND,
    "proxy",
    "--port",
    port,
    "--allow-private",
    "--max-in-flight",
    CONNECTIONS,
  ],
  env,
);
export const theirs = await start(
  (port) => [
    ...[mitmdump, "--quiet", "--listen-host", "127.0.0.1", "--listen-port", port],
    ...["--scripts", beside("mitmproxy-signer.py"), "--set", "confdir=mitmproxy"],
    ...["--set", "ssl_verify_upstream_trusted_ca=site.pem"],
  ],
  { BENCH_KEY: JSON.stringify(pair), PYTHONDONTWRITEBYTECODE: "1" },
);

// A registered caller, since that is the costlier check.
const added = execFileSync(process.execPath, [COMMAND, "callers", "add", "bench", "--json"], {
  cwd: folder,
  env,
});
ours.token = `Basic ${btoa(`bench:${JSON.parse(added).password}`)}`;
ours.authority = readFileSync(inFolder(".botseal/proxy-ca.pem"));
theirs.authority = readFileSync(inFolder("mitmproxy/mitmproxy-ca-cert.pem"));

export function clientOf({ port, authority, token }) {
  const requestTls = { ca: authority };
  return new ProxyAgent({ uri: `http://127.0.0.1:${port}`, connections: CONNECTIONS, token, requestTls });
}

export async function download(dispatcher, url) {
  const { statusCode, body } = await request(url, { dispatcher });
  assert.equal(statusCode, 200);
  let bytes = 0;
  for await (const chunk of body) bytes += chunk.length;
  return bytes;
}

const verifier = createVerifier({ hosts: [new URL(origin).host], pins });
for (const proxy of [ours, theirs]) {
  const client = clientOf(proxy);
  const { headers } = await request(`${origin}/echo`, { dispatcher: client });
  assert.equal((await verifier.verify(new Request(`${origin}/echo`, { headers }))).outcome, "verified");
  await client.close();
}
