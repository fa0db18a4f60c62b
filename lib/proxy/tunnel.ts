import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { hostOf } from "../protocol/http/host.ts";
import { BOTSEAL_PROXY_HEADER, PROXY_INSTANCE_ID } from "../adapters/node/proxy-protocol.ts";
import type { CertificateIssuer } from "./certificates.ts";
import { BUFFER_BYTES } from "./relay.ts";
import { parseAuthority, badRequestError } from "./request.ts";

/** The proxy's end of a tunnel, from which HTTP is read, and the only origin that its requests may be for. */
export interface Tunnel {
  socket: Socket;
  origin: URL;
}

const TLS_HANDSHAKE = 0x16;
const FIRST_BYTE_TIMEOUT_MS = 60_000;

/**
 * Accepts a CONNECT and terminates the tunnel here, acting as the site. It opens no upstream connection, and forwards
 * no raw bytes. Returns undefined if the client disconnects or sends nothing.
 */
export async function acceptTunnel(
  target: string,
  socket: Socket,
  head: Buffer,
  issueCertificate: CertificateIssuer,
): Promise<Tunnel | undefined> {
  const origin = /:\d+$/.test(target) ? parseAuthority("https:", target) : undefined;
  if (!origin) throw badRequestError("CONNECT takes a host and a port, such as shop.example:443.");
  socket.write(
    `HTTP/1.1 200 Connection established\r\n${BOTSEAL_PROXY_HEADER}: ${PROXY_INSTANCE_ID}\r\n\r\n`,
  );

  const first = head.length > 0 ? head : await readFirstBytes(socket);
  if (!first) return undefined;
  socket.unshift(first);
  // Some clients tunnel plain http too.
  if (first[0] !== TLS_HANDSHAKE) return { socket, origin: parseAuthority("http:", target)! };

  // The certificate is for the tunnel's host, whatever name the handshake asks for.
  const secureContext = await issueCertificate(hostOf(origin).replace(/^\[|\]$/g, ""));
  if (socket.destroyed) return undefined;
  const options = { isServer: true, secureContext, highWaterMark: BUFFER_BYTES };
  return { socket: new TLSSocket(socket, options), origin };
}

function readFirstBytes(socket: Socket): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(done, FIRST_BYTE_TIMEOUT_MS);
    socket.once("readable", done).once("close", done);

    function done(): void {
      clearTimeout(timer);
      socket.off("readable", done).off("close", done);
      resolve(socket.read() ?? undefined);
    }
  });
}
