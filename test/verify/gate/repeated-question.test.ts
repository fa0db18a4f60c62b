import { expect, it } from "vitest";
import { nodeCryptography } from "../../../lib/adapters/node/cryptography.ts";
import { toReceivedRequest } from "../../../lib/protocol/http/received.ts";
import { forwardAuth } from "../../../lib/verify/gate/forward-auth.ts";
import { NOW } from "../../support/bots.ts";

it("answers a second question about one request from memory, for five minutes of the gate's clock", async () => {
  let [seconds, decisions] = [NOW, 0];
  const ask = forwardAuth(async () => ++decisions, {
    cryptography: nodeCryptography,
    clock: () => seconds * 1000,
  });
  const about = (id) => ask(toReceivedRequest({ url: "/", headers: { "botseal-request-id": id } }, {}, []));
  expect([await about("a"), await about("a"), await about("b")]).toEqual([1, 1, 2]);
  seconds += 299;
  expect(await about("a")).toBe(1);
  seconds += 2;
  expect(await about("a")).toBe(3);
});
