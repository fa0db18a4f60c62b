// @peculiar/x509 needs this polyfill to be loaded first.
import "reflect-metadata";
import { KeyObject } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY = 86_400_000;

/** Makes a certificate for loopback, which the test processes and their children trust. */
export default async function setup() {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const selfSigned = await x509.X509CertificateGenerator.createSelfSigned({
    name: "CN=localhost",
    notBefore: new Date(),
    notAfter: new Date(Date.now() + 30 * DAY),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      new x509.SubjectAlternativeNameExtension([
        ...["localhost", "bot.test", "shop.test", "shop.localhost"].map((value) => ({ type: "dns", value })),
        ...["127.0.0.1", "::1"].map((value) => ({ type: "ip", value })),
      ]),
    ],
  });

  const folder = mkdtempSync(join(tmpdir(), "botseal-tls-"));
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  writeFileSync(key, KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }), {
    mode: 0o600,
  });
  writeFileSync(certificate, `${selfSigned.toString("pem")}\n`);
  Object.assign(process.env, { NODE_EXTRA_CA_CERTS: certificate, TEST_TLS_KEY: key });
  return () => rmSync(folder, { recursive: true });
}
