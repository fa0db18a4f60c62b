import { HOUR } from "../../base/time.ts";
import {
  BACKDATE_SECONDS,
  DIRECTORY_CACHE_SECONDS,
  DIRECTORY_MEDIA_TYPE,
  DIRECTORY_PATH,
  DIRECTORY_SIGNATURE_SECONDS,
  DIRECTORY_TAG,
} from "../../protocol/constants.ts";
import type { ResponseMessage } from "../../protocol/http/message.ts";
import { signatureBase } from "../../protocol/signature/base.ts";
import { createCoverage, componentItem } from "../../protocol/signature/component.ts";
import { contentDigest } from "../../protocol/signature/digest.ts";
import {
  inputMember,
  serializeSignatureParameters,
  signatureMember,
} from "../../protocol/signature/serialize.ts";
import { ed25519Jwk, type Keyring } from "../keys/keyring.ts";

/** A signed key directory, to be served with status 200. Change none of it: the signatures cover the body's bytes. */
export interface DirectoryDocument {
  /** The response's headers, by lower-case name. */
  headers: Record<string, string>;
  /** The JSON key set. */
  body: string;
}

const COVERAGE = createCoverage([
  componentItem("@authority", { req: true }),
  componentItem("content-digest"),
]);

/**
 * Rounds down to the hour. Ed25519 is deterministic, so every instance serves the same bytes and signs once an hour.
 */
export function signingTime(now: number): number {
  return Math.floor((now - BACKDATE_SECONDS) / HOUR) * HOUR;
}

export async function signDirectory(
  origin: string,
  keys: Keyring,
  created: number,
  expires: number = created + DIRECTORY_SIGNATURE_SECONDS,
): Promise<DirectoryDocument> {
  const body = JSON.stringify({
    keys: keys.map((key) => ({ ...ed25519Jwk(key.x), kid: key.id, use: "sig", alg: "EdDSA" })),
  });
  const digest = await contentDigest(body);
  const response = signedResponse(origin, digest);

  const inputs: string[] = [];
  const signatures: string[] = [];
  for (const [index, key] of keys.entries()) {
    const label = `sig${index + 1}`;
    const parameters = serializeSignatureParameters({ created, expires, keyid: key.id, tag: DIRECTORY_TAG });
    inputs.push(inputMember(label, COVERAGE, parameters));
    signatures.push(signatureMember(label, await key.sign!(signatureBase(response, COVERAGE, parameters))));
  }
  return directoryDocument(body, digest, inputs.join(", "), signatures.join(", "));
}

/** As much of the response, and of its request, as the signatures cover. */
export function signedResponse(origin: string, digest: string): ResponseMessage {
  const { protocol, host } = new URL(origin);
  return {
    status: 200,
    fields: new Map([["content-digest", [digest]]]),
    request: {
      method: "GET",
      scheme: protocol.slice(0, -1),
      authority: host,
      target: DIRECTORY_PATH,
      fields: new Map(),
    },
  };
}

export function directoryDocument(
  body: string,
  digest: string,
  signatureInput: string,
  signature: string,
): DirectoryDocument {
  return {
    headers: {
      "content-type": DIRECTORY_MEDIA_TYPE,
      "content-length": String(body.length),
      // no-transform, because compression by a proxy would invalidate the digest.
      "cache-control": `public, max-age=${DIRECTORY_CACHE_SECONDS}, no-transform`,
      "access-control-allow-origin": "*",
      "access-control-expose-headers": "*",
      etag: `"${digest.split(":")[1]}"`,
      "content-digest": digest,
      "signature-input": signatureInput,
      signature,
    },
    body,
  };
}
