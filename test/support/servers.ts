import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import { addCleanup } from "./cleanup.ts";

/** A loopback server that records what it receives. `server.handle` can be replaced while it runs. */
export async function serve(handle = (_, response) => response.end("ok"), { tls = false, port = 0 } = {}) {
  const state = { handle, requests: [], connections: 0 };
  const listener = async (request, response) => {
    const { method, url, headers } = request;
    const arrival = { address: request.socket.remoteAddress, time: Date.now() };
    const body = await buffer(request).catch(() => undefined);
    state.requests.push({ method, url, headers, body, message: request, ...arrival });
    state.handle(request, response);
  };
  const credentials = () => ({
    key: readFileSync(process.env.TEST_TLS_KEY),
    cert: readFileSync(process.env.NODE_EXTRA_CA_CERTS),
  });
  const server = tls ? https.createServer(credentials(), listener) : http.createServer(listener);
  server.on("connection", () => state.connections++);
  await once(server.listen(port, "127.0.0.1"), "listening");
  state.close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  addCleanup(state.close);
  const host = `127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    server,
    port: server.address().port,
    host,
    origin: `${tls ? "https" : "http"}://${host}`,
  });
}

/** A Node listener that answers from a Fetch handler. */
export const fromFetchHandler = (handler) => async (request, response) => {
  const { method, headers } = request;
  const answer = await handler(new Request(`http://${headers.host}${request.url}`, { method, headers }));
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
};

/**
 * A port that stays free until this test file uses it, so it can also stand for a server that is down. It is below
 * those that the system hands out, and holding the next port keeps other test files from choosing it too.
 */
export async function freePort() {
  while (true) {
    const port = 2 * randomInt(10_000, 16_000);
    const claim = await listenOn(port + 1);
    const probe = claim && (await listenOn(port));
    if (probe) return new Promise((resolve) => probe.close(() => resolve(port)));
  }
}

function listenOn(port) {
  const server = net.createServer().listen(port, "127.0.0.1").unref();
  return once(server, "listening").then(
    () => server,
    () => undefined,
  );
}

/** One request with nothing added, followed or decoded. */
export async function rawRequest(url, { body, ...options } = {}) {
  const client = String(url).startsWith("https") ? https : http;
  const [response] = await once(client.request(url, { agent: false, ...options }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

export const requestText = ({ method, url, headers }) =>
  [`${method} ${url} HTTP/1.1`, ...Object.entries(headers).map((field) => field.join(": ")), "", ""].join(
    "\r\n",
  );
