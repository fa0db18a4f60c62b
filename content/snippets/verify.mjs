// Node 20 or later, no packages. Import verify(), or judge a saved raw request:
//   node verify.mjs www.your-site.example [ARRIVAL_TIME] < request.txt
// For the header lines of a GET alone, give its whole URL in place of the host.
// To answer nginx or Caddy: node verify.mjs --serve www.your-site.example [MORE_HOSTS]
import * as crypto from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";

// Keys come from this address alone, never from one that the request names.
const DIRECTORY = "{{directory}}";
const AGENTS = "{{agents}}";
const REQUIRED = "{{required}}";
const LABEL = "{{label}}";
const TAG = "{{tag}}";
const LIFETIME = "{{lifetime}}";
const SKEW = "{{skew}}";
const PORT = "{{port}}";

/**
 * Resolves to the key id, or rejects with the reason. `host` is your site's own
 * name, `url` the raw request target, and header names are in lower case, so a
 * request from node:http or Express fits as it is. If the request has a body,
 * pass its bytes as `body`, or set `skipBody` to leave it unchecked.
 */
export async function verify(request, host, { body, skipBody, now = Date.now() / 1000 } = {}) {
  const { method, headers } = request;
  const url = request.originalUrl ?? request.url;
  const input = member(headers["signature-input"]);
  const [, list, rest] = /^\(([^)]*)\)(.*)$/.exec(input) ?? fail("not signed");
  const pairs = rest.matchAll(/;([a-z]+)=(?:"([^"]*)"|(\d+))/g);
  const params = new Map([...pairs].map((p) => [p[1], p[2] ?? Number(p[3])]));
  const [created, expires] = [params.get("created"), params.get("expires")];

  if (params.get("tag") !== TAG) fail("wrong tag");
  if (!(expires - created <= LIFETIME)) fail("wrong lifetime");
  if (!(created <= now + SKEW)) fail("not valid yet");
  if (!(now - SKEW <= expires)) fail("expired");
  if (authority(headers.host) !== authority(host)) fail("another host");

  const covered = list.split(" ");
  if (covered.includes('"content-digest"') && !skipBody) {
    if (body == null) fail("the body is signed, so pass it");
    const digest = crypto.createHash("sha256").update(body).digest("base64");
    if (headers["content-digest"] !== `sha-256=:${digest}:`) fail("digest does not match");
  }
  const values = {
    '"@authority"': authority(host),
    '"@method"': method,
    '"@path"': url.split("?")[0],
    '"signature-agent"': headers["signature-agent"],
    [`"signature-agent";key="${LABEL}"`]: member(headers["signature-agent"]),
    '"content-digest"': headers["content-digest"],
  };
  const agent = covered.find((name) => name.startsWith('"signature-agent"'));
  if (!REQUIRED.every((name) => covered.includes(name))) fail("covers too little");
  if (!AGENTS.includes(values[agent])) fail("another agent");

  const lines = covered.map((name) => `${name}: ${values[name] ?? fail("header missing")}`);
  const base = Buffer.from([...lines, `"@signature-params": ${input}`].join("\n"));
  const jwk = (await keys()).find((key) => key.kid === params.get("keyid"));
  const key = crypto.createPublicKey({ key: jwk ?? fail("unknown key"), format: "jwk" });
  const signature = Buffer.from(member(headers.signature).slice(1, -1), "base64");
  if (!crypto.verify(null, base, key, signature)) fail("signature does not match");
  return jwk.kid;
}

let cache;
function keys() {
  if (!cache || Date.now() > cache.until) {
    const keys = fetchKeys().catch(() => {
      cache = undefined;
      fail("directory unavailable");
    });
    cache = { keys, until: Date.now() + 60_000 };
  }
  return cache.keys;
}

async function fetchKeys() {
  const signal = AbortSignal.timeout(5000);
  const response = await fetch(DIRECTORY, { redirect: "error", signal });
  return response.ok ? [...(await response.json()).keys] : fail(response.status);
}

function authority(host = "") {
  return host.toLowerCase().replace(/:443$/, "");
}

function member(field = "") {
  const members = field.split(",").map((text) => text.trim());
  return members.find((text) => text.startsWith(`${LABEL}=`))?.slice(LABEL.length + 1) ?? "";
}

function fail(reason) {
  throw new Error(reason);
}

function readTime(text) {
  if (/^[\d.]+$/.test(text)) return Number(text);
  const time = Date.parse(/(Z|[+-]\d\d:?\d\d)$/i.test(text) ? text : `${text}Z`) / 1000;
  return /^\d{4}-/.test(text) && time ? time : fail("write the time like 2027-01-31T12:00:00Z");
}

function splitSite(site) {
  const [, scheme, host, path] = /^(https?:\/\/)?([^/?#]*)([^?#]*)/i.exec(site);
  return [host, path || (scheme && "/")];
}

async function verifySaved(bytes, site, time) {
  if (!site) fail("give your site's host name as the first argument");
  const text = bytes.toString("latin1").replace(/^(\xEF\xBB\xBF)?\s*/, "");
  const [head, rest = ""] = text.split(/\r?\n\r?\n([^]*)/);
  const fields = [...head.matchAll(/^([\w-]+):(.*)/gm)];
  const headers = Object.fromEntries(fields.map(([, n, v]) => [n.toLowerCase(), v.trim()]));
  const [host, path] = splitSite(site);
  const [, method = "GET", url = path] = /^([A-Z]+) (\S+) HTTP/.exec(head) ?? [];
  if (!url) fail("there is no request line, so give the whole URL as the first argument");
  const body = Buffer.from(rest.slice(0, headers["content-length"]), "latin1");
  const now = time ? readTime(time) : undefined;
  await verify({ method, url, headers: { host, ...headers } }, host, { body, now });
}

// The web server describes each request in headers, and sends no body.
function serve(sites) {
  const hosts = sites.map((site) => authority(splitSite(site)[0]));
  if (hosts.length === 0) fail("give your site's host names after --serve");
  createServer(async ({ headers }, response) => {
    const { "x-forwarded-method": method, "x-forwarded-uri": url = "" } = headers;
    const host = hosts.find((each) => each === authority(headers.host)) ?? hosts[0];
    let verdict = "verified";
    try {
      await verify({ method, url, headers }, host, { skipBody: true });
      response.writeHead(200, { "X-Accel-Redirect": "@{{name}}" }).end();
    } catch ({ message }) {
      verdict = `refused: ${message}`;
      response.writeHead(message === "directory unavailable" ? 503 : 403).end(`${verdict}\n`);
    }
    console.log(verdict, JSON.stringify([headers.host, method, url.split("?")[0]]));
  }).listen(PORT, "127.0.0.1", () => console.log(`listening on 127.0.0.1:${PORT}`));
}

const [, script = "", first, ...others] = process.argv;
if (existsSync(script) && realpathSync(script) === fileURLToPath(import.meta.url)) {
  try {
    if (first === "--serve") serve(others);
    else {
      await verifySaved(readFileSync(0), first, others[0]);
      console.log("verified");
    }
  } catch (error) {
    console.log(`refused: ${error.message}`);
    process.exitCode = 1;
  }
}
