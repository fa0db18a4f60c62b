import fc from "fast-check";
import { expect, it } from "vitest";
import { parseRange } from "../../../lib/protocol/http/address.ts";
import { isTrustedProxy } from "../../../lib/protocol/http/received.ts";
import { addressKey } from "../../../lib/tools/audit/address-key.ts";
import { createClientResolver } from "../../../lib/tools/audit/client.ts";

const octet = fc.constantFrom(0, 1, 127, 128, 255);
const address = fc.tuple(octet, octet, octet, octet).map((octets) => octets.join("."));
const range = fc.tuple(address, fc.nat(32)).map((parts) => parseRange(parts.join("/")));

it("trusts the same proxies as the gate does", () =>
  fc.assert(
    fc.property(address, range, (peer, proxy) => {
      const line = { address: peer, headers: [["x-forwarded-for", "2a02::1"]] };
      const client = isTrustedProxy(peer, [proxy]) ? "2a02::1" : peer;
      expect(createClientResolver([proxy])(line).key).toBe(addressKey(client));
    }),
    { seed: 1, numRuns: 1000 },
  ));
