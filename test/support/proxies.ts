import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { getOutbound } from "../../lib/adapters/node/outbound.ts";
import { serveProxy } from "../../lib/proxy/server.ts";
import { scratchFolder, addCleanup } from "./cleanup.ts";
import { CLI, eventually, launch, launchServer } from "./processes.ts";
import { findProgram } from "./programs.mjs";
import { freePort, rawRequest } from "./servers.ts";

/** `botseal proxy` with no password, on a free port, in the folder of a `botFolder`. */
export const launchProxy = (home, args = [], moreEnv) =>
  launchService(home, ["--no-password", ...args], moreEnv);

/** The same with its default, a password. `log` gives the lines of its log, or those of one event. */
export async function launchService({ folder, env }, args = [], moreEnv = {}) {
  const words = [CLI, "proxy", "--json", "--port", "0", ...args];
  const running = launch(process.execPath, words, { cwd: folder, env: { ...env, ...moreEnv } });
  const printed = await eventually(() => JSON.parse(running.stdout));
  if (printed.error) throw new Error(printed.error.message);
  const log = (event) =>
    running.stderr
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((line) => !event || line.event === event);
  return Object.assign(running, printed, { log });
}

/** A proxy for this bot in the test's own process. It issues no certificates, so give `get` an `https:` URL whole. */
export async function serveProxyFor(bot) {
  const server = await serveProxy({ outbound: getOutbound(bot), port: 0, address: "127.0.0.1" });
  addCleanup(() => server.close(0));
  const origin = `http://127.0.0.1:${server.port}`;
  return { ...server, origin, get: (url, options) => rawRequest(origin, { path: url, ...options }) };
}

/** Debian's tinyproxy, which wants the user `crawler` and the password `secret`. */
export async function launchTinyproxy() {
  const [port, settings] = [await freePort(), join(scratchFolder(), "tinyproxy.conf")];
  writeFileSync(settings, `Port ${port}\nListen 127.0.0.1\nBasicAuth crawler secret\n`);
  const running = await launchServer(port, findProgram("tinyproxy"), ["-d", "-c", settings]);
  return Object.assign(running, {
    host: `127.0.0.1:${port}`,
    url: `http://crawler:secret@127.0.0.1:${port}`,
  });
}

/** An egress proxy that records each request, and forwards every host to loopback. */
export async function serveEgress({ tls = false } = {}) {
  const asked = [];
  const note = ({ method, url, headers }) =>
    asked.push({ line: `${method} ${url}`, credentials: headers["proxy-authorization"] });
  const [key, cert] = [process.env.TEST_TLS_KEY, process.env.NODE_EXTRA_CA_CERTS].map((path) =>
    readFileSync(path),
  );
  const server = tls ? https.createServer({ key, cert }) : http.createServer();
  server.on("request", (request, response) => {
    note(request);
    const { port, pathname: path } = new URL(request.url);
    const onward = http.request({ host: "127.0.0.1", port, path, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward);
  });
  server.on("connect", (request, client) => {
    note(request);
    const site = connect(request.url.split(":").at(-1), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(site).pipe(client);
    });
    for (const socket of [client, site]) socket.on("error", () => [client, site].map((end) => end.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  addCleanup(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  return { asked, host, url: `${tls ? "https" : "http"}://${host}` };
}
