import { DAY } from "../../base/time.ts";
import { DIRECTORY_MEDIA_TYPE, DIRECTORY_PATH, DIRECTORY_TIMEOUT_MS } from "../../protocol/constants.ts";
import { type FetchDocument, type FetchFailure, isLocalRefusal } from "../../protocol/http/document.ts";
import { cacheLifetime, mediaTypeOf } from "../../protocol/http/freshness.ts";
import { isLoopback } from "../../protocol/http/host.ts";
import { type Fields, fieldValue } from "../../protocol/http/message.ts";
import type { Cryptography } from "../../protocol/signature/cryptography.ts";
import { digestMatches } from "../../protocol/signature/digest.ts";
import { checkKeys } from "./check-keys.ts";
import { checkSignatures } from "./check-signatures.ts";
import { type Finding, finding, type Profile, profileResults } from "./findings.ts";
import { compareWithOwnKeys, type OwnBot, type RegistrationField } from "./own-bot.ts";

const CLOUDFLARE_MAX_BYTES = 64_000;
const CLOUDFLARE_TIMEOUT_MS = 5000;
export const DOCTOR_MAX_BYTES = 256 * 1024;

export interface DirectoryResponse {
  status: number;
  fields: Fields;
  body: Uint8Array<ArrayBuffer>;
  /** Findings from fetching or reading the response. */
  findings?: Finding[];
}

/** The result of checking a key directory. It is what `botseal doctor --json` prints. */
export interface Diagnosis {
  /** The directory's URL. */
  url: string;
  /** What is wrong, doubtful or worth knowing. */
  findings: Finding[];
  /** Whether the directory meets the draft's rules, and each vendor's. On loopback, the scheme and port do not count. */
  profiles: Record<Profile, "pass" | "fail">;
  /** For your own bot's site: the values that vendors' registration forms ask for. */
  registration?: Record<RegistrationField, string>;
}

export async function fetchForDoctor(
  origin: string,
  fetchDocument: FetchDocument,
): Promise<DirectoryResponse | FetchFailure> {
  const started = performance.now();
  const response = await fetchDocument(new URL(DIRECTORY_PATH, origin), {
    maxBytes: DOCTOR_MAX_BYTES,
    timeoutMs: CLOUDFLARE_TIMEOUT_MS,
    // Verifiers accept compression, and a server that applies it after signing breaks its own digest.
    headers: { accept: DIRECTORY_MEDIA_TYPE, "accept-encoding": "gzip, br" },
  });
  const elapsed = Math.round(performance.now() - started);
  return response.ok && elapsed > DIRECTORY_TIMEOUT_MS
    ? { ...response, findings: [finding("slow", `${elapsed} ms`)] }
    : response;
}

export async function diagnose(
  origin: string,
  response: DirectoryResponse | FetchFailure,
  { now, cryptography, own }: { now: number; cryptography: Cryptography; own?: OwnBot | undefined },
): Promise<Diagnosis> {
  const url = new URL(DIRECTORY_PATH, origin);
  const findings = checkSchemeAndPort(url);

  if ("failure" in response) {
    findings.push(
      finding(
        isLocalRefusal(response.failure) ? "not-fetched" : "unreachable",
        response.detail ?? response.failure,
      ),
    );
  } else if (response.status !== 200) {
    const location =
      response.status >= 300 && response.status < 400 && fieldValue(response.fields, "location");
    findings.push(
      location
        ? finding("redirect", location)
        : finding("status", { kind: "status", status: response.status }),
    );
  } else {
    const { keys, findings: keyFindings } = await checkKeys(response.body, now);
    findings.push(...(response.findings ?? []), ...checkHeaders(response, now), ...keyFindings);
    if (keys.length > 0) {
      const request = {
        method: "GET",
        scheme: url.protocol.slice(0, -1),
        authority: url.host,
        target: url.pathname,
        fields: new Map(),
      };
      findings.push(
        ...(await checkDigest(response)),
        ...(await checkSignatures({ ...response, request }, keys, now, cryptography)),
      );
    }
    if (own) findings.push(...compareWithOwnKeys(keys, own));
  }
  return { url: url.href, findings, profiles: profileResults(findings), registration: own?.registration };
}

function checkSchemeAndPort(url: URL): Finding[] {
  const findings = [];
  if (url.protocol !== "https:") findings.push(finding("not-https"));
  else if (url.port !== "") findings.push(finding("port-not-443", url.port));
  // A trial on loopback is judged as it would be once deployed, so there these fail nothing.
  return isLoopback(url) ? findings.map((each) => ({ ...each, level: "warning", fails: [] })) : findings;
}

function* checkHeaders({ fields, body }: DirectoryResponse, now: number): Generator<Finding> {
  const type = fieldValue(fields, "content-type");
  if (mediaTypeOf(fields) !== DIRECTORY_MEDIA_TYPE) yield finding("media-type", type);
  else if (type !== DIRECTORY_MEDIA_TYPE) yield finding("media-type-parameter", type);
  const lifetime = cacheLifetime(fields, now);
  if (!lifetime) yield finding("no-cache-lifetime", fieldValue(fields, "cache-control"));
  else if (lifetime > DAY) yield finding("long-cache-lifetime", `${lifetime} s`);
  if (body.length > CLOUDFLARE_MAX_BYTES) yield finding("too-large", `${body.length} B`);
}

async function checkDigest({ fields, body }: DirectoryResponse): Promise<Finding[]> {
  const digest = fieldValue(fields, "content-digest");
  if (digest === undefined) return [finding("digest-missing")];
  const matches = await digestMatches(digest, body);
  const coding = fieldValue(fields, "content-encoding") ?? "identity";
  // The body here is decoded, but a correct digest covers the encoded bytes.
  if (coding !== "identity") return [finding(matches ? "digest-before-compression" : "compressed", coding)];
  return matches ? [] : [finding("digest-mismatch")];
}
