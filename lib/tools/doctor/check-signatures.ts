import { isMilliseconds, isoTime } from "../../base/time.ts";
import {
  CLOCK_SKEW_SECONDS,
  DIRECTORY_SIGNATURE_SECONDS,
  DIRECTORY_TAG,
  SIGNATURE_WARNING_SECONDS,
} from "../../protocol/constants.ts";
import { cacheLifetime } from "../../protocol/http/freshness.ts";
import { fieldValue, type ResponseMessage } from "../../protocol/http/message.ts";
import { type KeySet, selectKey } from "../../protocol/keys/key-set.ts";
import type { PublishedKey } from "../../protocol/keys/public-key.ts";
import { signatureBase } from "../../protocol/signature/base.ts";
import { algorithmOf, type Cryptography } from "../../protocol/signature/cryptography.ts";
import { parseSignaturesGeneral, type WellFormedSignature } from "../../protocol/signature/parse.ts";
import { verifierFor } from "../../protocol/signature/verify.ts";
import { keyName, MAX_CHECKED_KEYS } from "./check-keys.ts";
import { type Finding, finding, type FindingCode } from "./findings.ts";

/** The cause of a mismatch is sought only among so many keys and signatures, since each is tried with each. */
const MAX_KEYS_TO_CROSS_CHECK = 10;
/** What an application commonly takes for its own host when a proxy passes a request on. */
const INNER_HOSTS = ["localhost", "127.0.0.1", "0.0.0.0"].flatMap((host) =>
  ["", ":3000", ":8000", ":8080"].map((port) => host + port),
);

export async function checkSignatures(
  response: ResponseMessage,
  keys: KeySet,
  now: number,
  cryptography: Cryptography,
): Promise<Finding[]> {
  const [input, signature] = ["signature-input", "signature"].map((name) =>
    fieldValue(response.fields, name),
  );
  if (input === undefined && signature === undefined) return [finding("unsigned")];
  if (input === undefined) return [finding("signature-malformed", "Signature-Input")];
  const parsed = parseSignaturesGeneral(input, signature ?? "", MAX_CHECKED_KEYS);
  if (!Array.isArray(parsed)) return [finding("signature-malformed", parsed.detail)];

  const findings: Finding[] = [];
  const signingThumbprints = new Set<string | undefined>();
  const hasDirectoryTag = parsed.some(({ parameters }) => parameters.get("tag") === DIRECTORY_TAG);
  const seeksCause = Math.max(keys.length, parsed.length) <= MAX_KEYS_TO_CROSS_CHECK;
  for (const each of parsed) {
    const key = selectKey(keys, String(each.parameters.get("keyid")), now);
    // A CDN may sign the response too, with a key and for a purpose of its own.
    if (hasDirectoryTag && !key && each.parameters.get("tag") !== DIRECTORY_TAG) continue;
    if ("problem" in each) {
      findings.push(finding("signature-malformed", each.label));
      continue;
    }
    signingThumbprints.add(key?.thumbprint);
    const codes = [...formProblems(each), ...timeProblems(each, response, now)];
    if (!key?.jwk) codes.push("signature-unknown-key");
    else if ((each.parameters.get("alg") ?? algorithmOf(key.jwk)) !== algorithmOf(key.jwk))
      codes.push("signature-alg");
    else if (!codes.includes("signature-missing-req")) {
      const matches: Matcher = (message, signer) => signatureMatches(message, each, signer, cryptography);
      if (!(await matches(response, key)))
        codes.push(seeksCause ? await causeOfMismatch(matches, response, key, keys) : "signature-mismatch");
    }
    if (codes.length === 0) codes.push("signature-valid");
    findings.push(...codes.map((code) => finding(code, each.label)), ...checkEnd(each, now));
  }
  const keysWithoutSignature = keys.filter(
    ({ thumbprint }) => thumbprint && !signingThumbprints.has(thumbprint),
  );
  return [
    ...findings,
    ...keysWithoutSignature.map((key) => finding("key-without-signature", keyName(keys, key))),
  ];
}

/** A signature of a week or less is taken to be renewed by its server. A longer one may need a person. */
function checkEnd({ label, parameters }: WellFormedSignature, now: number): Finding[] {
  const [created, expires] = [Number(parameters.get("created")), Number(parameters.get("expires"))];
  const endsSoon = expires >= now && expires - now <= SIGNATURE_WARNING_SECONDS;
  if (!endsSoon || !(expires - created > DIRECTORY_SIGNATURE_SECONDS)) return [];
  return [finding("signature-ends-soon", `${label} ${isoTime(expires)}`)];
}

function* formProblems({ coverage, parameters }: WellFormedSignature): Generator<FindingCode> {
  const covers = (identifier: string): boolean =>
    coverage.components.some((component) => component.identifier === identifier);
  if (parameters.get("tag") !== DIRECTORY_TAG) yield "signature-tag";
  if (covers('"@authority"')) yield "signature-missing-req";
  else if (!covers('"@authority";req')) yield "signature-omits-authority";
  if (!covers('"content-digest"')) yield "signature-omits-digest";
}

function* timeProblems(
  { parameters }: WellFormedSignature,
  { fields }: ResponseMessage,
  now: number,
): Generator<FindingCode> {
  const [created, expires] = [parameters.get("created"), parameters.get("expires")];
  const cachedFor = Math.max(
    cacheLifetime(fields, now) ?? 0,
    cacheLifetime(fields, now, { shared: true }) ?? 0,
  );
  const hasKeyId = typeof parameters.get("keyid") === "string";
  if (typeof created !== "number" || typeof expires !== "number" || !hasKeyId) yield "signature-malformed";
  else if (isMilliseconds(created) || isMilliseconds(expires)) yield "signature-time-milliseconds";
  else {
    if (created > now + CLOCK_SKEW_SECONDS || expires < now) yield "signature-out-of-date";
    if (expires - (expires < now ? created : now) < cachedFor) yield "signature-shorter-than-cache";
  }
}

type Matcher = (response: ResponseMessage, key: PublishedKey) => Promise<boolean>;

/** A signature does not show why it fails, so a cause is named only if the signature verifies once that is undone. */
async function causeOfMismatch(
  matches: Matcher,
  response: ResponseMessage,
  key: PublishedKey,
  keys: KeySet,
): Promise<FindingCode> {
  for (const other of keys) {
    if (other.jwk && (await matches(response, other))) return "signature-wrong-key";
  }
  const request = response.request!;
  const name = request.authority!.replace(/:\d+$/, "");
  const twin = name.startsWith("www.") ? name.slice("www.".length) : `www.${name}`;
  for (const authority of [name, twin, ...INNER_HOSTS]) {
    if (await matches({ ...response, request: { ...request, authority } }, key))
      return "signature-wrong-host";
  }
  return "signature-mismatch";
}

async function signatureMatches(
  response: ResponseMessage,
  signature: WellFormedSignature,
  key: PublishedKey,
  cryptography: Cryptography,
): Promise<boolean> {
  try {
    const base = signatureBase(response, signature.coverage, signature.parametersText);
    const verify = await verifierFor(key.jwk!, cryptography);
    return (await verify?.(base, cryptography.decodeBase64(signature.base64))) ?? false;
  } catch {
    return false;
  }
}
