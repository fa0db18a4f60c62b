import { hash, X509Certificate } from "node:crypto";

const MAGIC = 0xfeedfeed;
const VERSION = 2;
const TRUSTED_CERTIFICATE_ENTRY = 2;
/** The format's checksum covers the password, which is empty here, and then these words. */
const CHECKSUM_SALT = "Mighty Aphrodite";

/** A JKS key store with no password, that holds one certificate. Java cannot trust a PEM file. */
export function javaTrustStore(certificatePem: string): Buffer {
  const { raw } = new X509Certificate(certificatePem);
  const creationTime = Buffer.alloc(8);
  const store = Buffer.concat([
    ...[MAGIC, VERSION, 1, TRUSTED_CERTIFICATE_ENTRY].map((value) => integer(value, 4)),
    text("botseal"),
    creationTime,
    text("X.509"),
    integer(raw.length, 4),
    raw,
  ]);
  return Buffer.concat([store, hash("sha1", Buffer.concat([Buffer.from(CHECKSUM_SALT), store]), "buffer")]);
}

function integer(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntBE(value, 0, length);
  return bytes;
}

function text(ascii: string): Buffer {
  return Buffer.concat([integer(ascii.length, 2), Buffer.from(ascii)]);
}
