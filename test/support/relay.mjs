import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A TCP relay on loopback. New connections go to the port `relay.target`, with a delay of `delayMs` in each
 * direction. `roundTrips` counts a client's first write and each write that follows data from the server.
 * While `relay.isFrozen` is set, data is lost and the connections stay open.
 */
export async function startRelay(target, delayMs = 0) {
  const sockets = new Set();
  const relay = { target, roundTrips: 0 };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: relay.target, host: "127.0.0.1", noDelay: true });
    let isClientsTurn = true;
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on("data", (bytes) => {
        if (relay.isFrozen) return;
        if (from === client && isClientsTurn) relay.roundTrips++;
        isClientsTurn = from !== client;
        setTimeout(() => to.write(bytes), delayMs);
      });
      from.on("error", () => {});
      from.on("close", () => (sockets.delete(from), setTimeout(() => to.end(), delayMs)));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function close() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  return Object.assign(relay, { port: server.address().port, close });
}
