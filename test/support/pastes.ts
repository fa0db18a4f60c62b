import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { nodePlatform } from "../../lib/adapters/node/verify/create-verifier.ts";
import { parsePastedRequests } from "../../lib/tools/capture/paste.ts";
import { verifyPaste } from "../../lib/tools/inspector/verify-paste.ts";
import { createVerifierConfig } from "../../lib/verify/verifier/verifier.ts";
import { makeBot, publicKeys } from "./bots.ts";
import { addCleanup } from "./cleanup.ts";
import { AGENT } from "./signers.ts";

/** A bot, and a function that reads a paste and verifies each of its requests against that bot's keys. */
export async function pasteJudge() {
  const bot = await makeBot({ origin: "https://peer.test" });
  const pins = { [AGENT]: { keys: await publicKeys(bot) } };
  const config = createVerifierConfig({ hosts: "any", pins }, nodePlatform({ offline: true }));
  async function judge(text) {
    const { requests, skipped } = parsePastedRequests(text);
    const judged = requests.map(async ({ captured }) => {
      const { request, verdict } = await verifyPaste(config, captured, {}, { at: "created" });
      const { method, scheme, authority, target } = request;
      const url = `${scheme}://${authority}${target}`;
      return { method, url, status: captured.status, reason: verdict.reason, warnings: verdict.warnings };
    });
    return { requests: await Promise.all(judged), skipped };
  }
  return { bot, pins, judge };
}

/** Serves HTTP/2 and HTTP/1.1 over TLS on loopback, and returns its origin. */
export async function serveHttp2(handle) {
  const [key, cert] = [process.env.TEST_TLS_KEY, process.env.NODE_EXTRA_CA_CERTS].map((path) =>
    readFileSync(path),
  );
  const server = createSecureServer({ key, cert, allowHTTP1: true }, (request, response) =>
    request.resume().on("end", () => handle(request, response)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  addCleanup(() => void server.close());
  return `https://127.0.0.1:${server.address().port}`;
}
