// @peculiar/x509 needs this polyfill to be loaded first.
import "reflect-metadata";
import {
  createPrivateKey,
  generateKeyPairSync,
  type KeyObject,
  createPublicKey,
  randomBytes,
  sign,
} from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";
import ipaddr from "ipaddr.js";
import { createCache } from "../base/cache.ts";
import { DAY } from "../base/time.ts";
import { systemClock } from "../adapters/web/clock.ts";
import { encode, sequence, TAG, time } from "./der.ts";

/** Both fields are in PEM format. */
export interface CertificateAuthority {
  certificate: string;
  key: string;
}

/** Returns the TLS context, with a certificate, for a host name or an IP address without brackets. */
export type CertificateIssuer = (host: string) => Promise<SecureContext>;

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const AUTHORITY_DAYS = 3650;
const FIXED_PERIOD = {
  notBefore: new Date("2020-01-01"),
  notAfter: new Date("2100-01-01"),
};
const LEAF_DAYS = 30;
const MAX_CACHED_LEAVES = 1000;

// From RFC 5280, section 4, and RFC 5758.
const FIELD_TAG = { version: 0xa0, extensions: 0xa3, dnsName: 0x82, ipAddress: 0x87 };
const VERSION_3 = encode(FIELD_TAG.version, encode(TAG.integer, Buffer.of(2)));
const ECDSA_WITH_SHA256 = sequence(encode(TAG.objectIdentifier, Buffer.from("2a8648ce3d040302", "hex")));
const SUBJECT_ALTERNATIVE_NAME = encode(TAG.objectIdentifier, Buffer.from("551d11", "hex"));

export function createAuthority(): Promise<CertificateAuthority> {
  return certify(newKey(), validityPeriod(AUTHORITY_DAYS));
}

/** For a key that came without a certificate. Its name and period depend on no clock, so a client may hold any copy. */
export function authorityFor(key: KeyObject): Promise<CertificateAuthority> {
  return certify(key, FIXED_PERIOD);
}

async function certify(
  key: KeyObject,
  period: { notBefore: Date; notAfter: Date },
): Promise<CertificateAuthority> {
  const publicKey = publicKeyOf(key);
  const identifier = await x509.SubjectKeyIdentifierExtension.create(publicKey);
  // The name must be unique, because clients look up an issuer by name and may trust several proxies.
  const name = `CN=Botseal proxy ${identifier.keyId.slice(0, 8)}`;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: name,
    issuer: name,
    ...period,
    publicKey,
    signingKey: await signingKeyOf(key),
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      identifier,
    ],
  });
  return { certificate: `${certificate.toString("pem")}\n`, key: pemOf(key) };
}

/** A broad crawl needs a leaf every few requests, so the library encodes only the parts that all leaves share. */
export async function createIssuer(authority: CertificateAuthority): Promise<CertificateIssuer> {
  const caCertificate = new x509.X509Certificate(authority.certificate);
  const signingKey = createPrivateKey(authority.key);
  const key = newKey();
  const [keyPem, publicKey] = [pemOf(key), publicKeyOf(key)];
  const issuer = Buffer.from(caCertificate.subjectName.toArrayBuffer());
  // There is no common name, because it is limited to 64 characters and a host name can be longer.
  const subject = Buffer.from(new x509.Name("O=Botseal proxy").toArrayBuffer());
  // Strict verifiers, such as Python's from 3.13, also require the key identifiers.
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
    await x509.AuthorityKeyIdentifierExtension.create(caCertificate.publicKey),
  ].map(({ rawData }) => Buffer.from(rawData));
  const leaves = createCache<SecureContext>({ clock: systemClock, capacity: MAX_CACHED_LEAVES });

  function issue(host: string): SecureContext {
    const { notBefore, notAfter } = validityPeriod(LEAF_DAYS);
    const toBeSigned = sequence(
      VERSION_3,
      // The first byte keeps the serial number positive, and free of leading zeros.
      encode(TAG.integer, Buffer.of(1), randomBytes(16)),
      ECDSA_WITH_SHA256,
      issuer,
      sequence(time(notBefore), time(notAfter)),
      subject,
      Buffer.from(publicKey.rawData),
      encode(FIELD_TAG.extensions, sequence(...extensions, alternativeNameExtension(host))),
    );
    const signature = encode(TAG.bitString, Buffer.of(0), sign("sha256", toBeSigned, signingKey));
    const leaf = x509.PemConverter.encode(sequence(toBeSigned, ECDSA_WITH_SHA256, signature), "CERTIFICATE");
    return createSecureContext({ key: keyPem, cert: `${leaf}\n${authority.certificate}` });
  }

  return (host) =>
    leaves.get(host, async () => ({ value: issue(host), freshUntil: systemClock() + DAY * 1000 }));
}

function alternativeNameExtension(host: string): Buffer {
  const name = isIP(host)
    ? encode(FIELD_TAG.ipAddress, Buffer.from(ipaddr.parse(host).toByteArray()))
    : encode(FIELD_TAG.dnsName, Buffer.from(host));
  return sequence(SUBJECT_ALTERNATIVE_NAME, encode(TAG.octetString, sequence(name)));
}

/** The period starts a day ago, in case a client's clock is behind. */
function validityPeriod(days: number): { notBefore: Date; notAfter: Date } {
  const now = systemClock();
  return { notBefore: new Date(now - DAY * 1000), notAfter: new Date(now + days * DAY * 1000) };
}

function newKey(): KeyObject {
  return generateKeyPairSync("ec", { namedCurve: ALGORITHM.namedCurve }).privateKey;
}

function pemOf(key: KeyObject): string {
  return key.export({ type: "pkcs8", format: "pem" }).toString();
}

function publicKeyOf(key: KeyObject): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: "spki", format: "pem" }).toString());
}

function signingKeyOf(key: KeyObject): Promise<CryptoKey> {
  return crypto.subtle.importKey("jwk", key.export({ format: "jwk" }), ALGORITHM, false, ["sign"]);
}
