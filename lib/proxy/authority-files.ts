import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile, rename, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { BotsealError, hasCode, messageOf } from "../base/errors.ts";
import { withFileLock, makePrivateFolder, replacePrivateFile } from "../adapters/node/private-files.ts";
import { readText } from "../adapters/node/files.ts";
import { type CertificateAuthority, createAuthority, authorityFor } from "./certificates.ts";

const CERTIFICATE_FILE = ".botseal/proxy-ca.pem";
/** This file holds the certificate too, so that the key and the certificate are created in one write. */
const KEY_FILE = ".botseal/proxy-ca-key.pem";

export interface LoadedAuthority extends CertificateAuthority {
  /** Null if the authority came from the environment. */
  certificateFile: string | null;
}

/** Takes the authority from the environment, or from the working folder, where it creates one if there is none. */
export async function loadOrCreateAuthority(): Promise<LoadedAuthority> {
  const text = process.env.BOTSEAL_PROXY_CA_KEY?.trim();
  if (text) return { ...(await parseVariable(text)), certificateFile: null };
  const certificateFile = resolve(CERTIFICATE_FILE);
  return { ...(await loadOrCreateFiles(resolve(KEY_FILE), certificateFile)), certificateFile };
}

async function parseVariable(text: string): Promise<CertificateAuthority> {
  try {
    // Env files and secret stores turn a line break into `\n` or a space, or drop it.
    const blocks = [...text.replace(/\\[rn]/g, "").matchAll(/-----BEGIN ([A-Z ]+)-----([^-]+)-----END/g)];
    const pem = blocks
      .map(
        ([, label, body]) =>
          `-----BEGIN ${label}-----\n${body!.replace(/\s/g, "")}\n-----END ${label}-----\n`,
      )
      .join("");
    if (!/BEGIN (EC |RSA )?PRIVATE KEY/.test(pem))
      throw new Error("it holds no unencrypted private key in PEM");
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyDetails?.namedCurve !== "prime256v1") throw new Error("it is not a P-256 key");
    return pem.includes("BEGIN CERTIFICATE") ? parseAuthority(pem) : await authorityFor(key);
  } catch (error) {
    throw new BotsealError("bad-argument", `BOTSEAL_PROXY_CA_KEY cannot be used: ${messageOf(error)}.`, {
      hint: `Give the content of ${KEY_FILE}, or what this prints: openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256`,
    });
  }
}

/** If both files exist, the disk may be read-only. */
async function loadOrCreateFiles(keyPath: string, certificatePath: string): Promise<CertificateAuthority> {
  const existing = await readAuthority(keyPath);
  const publishedCertificate = await readFile(certificatePath, "utf8").catch(() => undefined);
  if (existing && existing.certificate === publishedCertificate) return existing;
  try {
    await makePrivateFolder(keyPath);
    return await withFileLock(keyPath, async () => {
      // Another proxy may have created it while this one waited for the lock.
      const authority = (await readAuthority(keyPath)) ?? (await storeNewAuthority(keyPath));
      await writeFile(`${certificatePath}.draft`, authority.certificate);
      await rename(`${certificatePath}.draft`, certificatePath);
      return authority;
    });
  } catch (error) {
    if (error instanceof BotsealError) throw error;
    throw new BotsealError(
      "file-unwritable",
      `The proxy's certificate cannot be saved: ${messageOf(error)}`,
      {
        hint: "On a read-only disk, give the authority's key in BOTSEAL_PROXY_CA_KEY.",
      },
    );
  }
}

async function storeNewAuthority(path: string): Promise<CertificateAuthority> {
  const authority = await createAuthority();
  await replacePrivateFile(path, authority.key + authority.certificate);
  return authority;
}

function parseAuthority(pem: string): CertificateAuthority {
  const [certificate, key] = [new X509Certificate(pem), createPrivateKey(pem)];
  if (!certificate.checkPrivateKey(key)) throw new Error("the key is not the certificate's");
  if (Date.parse(certificate.validTo) < Date.now()) throw new Error("it has expired");
  return { certificate: certificate.toString(), key: pem };
}

async function readAuthority(path: string): Promise<CertificateAuthority | undefined> {
  try {
    return parseAuthority(await readText(path, "The key of the proxy's certificate authority"));
  } catch (error) {
    if (hasCode(error, "file-missing")) return undefined;
    if (error instanceof BotsealError) throw error;
    throw new BotsealError(
      "file-unreadable",
      `The authority in ${path} cannot be used: ${messageOf(error)}.`,
      {
        hint: `Delete that file to get a new authority, and give clients the new ${CERTIFICATE_FILE}.`,
      },
    );
  }
}
