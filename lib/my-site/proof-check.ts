// Looks for a claim's proof. Anybody can run this against any site, so a finding reports a code, never the content.
import type { FailedFetch } from "../locales/explain.ts";
import { parseAddress } from "../protocol/http/address.ts";
import type { FetchDocument, FetchedDocument, FetchFailure } from "../protocol/http/document.ts";
import { fieldValue } from "../protocol/http/message.ts";
import { followRedirects, createGetHop, redirectOf } from "../protocol/http/redirects.ts";
import { registeredDomain } from "../protocol/http/registered-domain.ts";
import { type SiteClaim, PROOF_PATTERN } from "./claim.ts";

const MAX_FILE_BYTES = 16 * 1024;
const FILE_TIMEOUT_MS = 5000;
const MAX_REDIRECTS = 2;
/** Enough of a proof's digest to know it again in a text that was cut short. */
const RECOGNISED_DIGITS = 8;

/** Returns a name's TXT records: an empty list if it has none, and undefined if the lookup failed. */
export type QueryTxt = (name: string) => Promise<string[] | undefined>;

export type ProofFindingCode =
  | "proved"
  | "no-record"
  | "dns-failure"
  | "at-domain"
  | "name-doubled"
  | "wrong-name"
  | "other-secret"
  | "other-bot"
  | "altered"
  | "other-text"
  | "empty"
  | "html"
  | "redirect"
  | "redirect-www"
  | "not-fetched";

export interface ProofFinding {
  code: ProofFindingCode;
  /** The name that has the right record by mistake. */
  foundAt?: string;
  /** Why the file was not fetched. */
  cause?: FailedFetch;
  /** A `transient` failure usually clears by itself. An `unreachable` site may never have existed. */
  uncertainty?: "transient" | "unreachable";
  /** All the proofs that are published in the right place, including those of other claims. */
  proofs?: string[];
}

export async function checkDnsProof(claim: SiteClaim, queryTxt: QueryTxt): Promise<ProofFinding> {
  // In a trial, the host may be an IP address, which has no DNS records.
  if (parseAddress(claim.host)) return { code: "no-record" };
  const records = await queryTxt(claim.recordName);
  if (!records) return { code: "dns-failure", uncertainty: "transient" };
  const finding = classifyTexts(records, claim, "no-record");
  if (finding.code === "proved") return finding;

  const mistakes = mistakenNames(claim);
  const texts = await Promise.all(mistakes.map(({ foundAt }) => queryTxt(foundAt)));
  const mistake = mistakes.find((_, index) => texts[index]?.some((text) => holdsProof(text, claim)));
  // A wildcard record answers at every name, so a copy elsewhere must not hide a fault in the right one.
  return mistake && !records.some((text) => holdsProof(text, claim)) ? { ...finding, ...mistake } : finding;
}

/** Where owners put the record by mistake. DNS control panels differ in whether they add the zone to a name. */
function mistakenNames({ domain, recordName }: SiteClaim): { code: ProofFindingCode; foundAt: string }[] {
  const label = recordName.slice(0, -domain.length - 1);
  const zone = registeredDomain(domain);
  const others = [
    `${label}.www.${domain}`,
    `${label.slice(1)}.${domain}`,
    `${label}.${recordName}`,
    `www.${domain}`,
    ...(zone === domain ? [] : [`${recordName}.${zone}`, `${label}.${zone}`]),
  ];
  return [
    { code: "name-doubled", foundAt: `${recordName}.${domain}` },
    { code: "at-domain", foundAt: domain },
    ...others.map((foundAt) => ({ code: "wrong-name" as const, foundAt })),
  ];
}

function holdsProof(text: string, { proof }: SiteClaim): boolean {
  return text.toLowerCase().includes(proof.slice(proof.lastIndexOf("/") + 1).slice(0, RECOGNISED_DIGITS));
}

export async function checkFileProof(claim: SiteClaim, fetchDocument: FetchDocument): Promise<ProofFinding> {
  const start = new URL(claim.fileUrl);
  const limits = {
    maxBytes: MAX_FILE_BYTES,
    timeoutMs: FILE_TIMEOUT_MS,
    truncate: true,
    allowHttp: start.protocol === "http:",
    headers: { "cache-control": "no-cache" },
  };
  return followRedirects<ProofFinding>(createGetHop(start), MAX_REDIRECTS, async ({ url }) => {
    const response = await fetchDocument(url, limits);
    const redirect = response.ok && redirectOf(response.status, fieldValue(response.fields, "location"));
    if (!redirect) return { result: classifyResponse(response, claim) };
    const host = URL.parse(redirect.location, url)?.host;
    if (host === start.host) return { redirect, result: notFetched({ failure: "bad-redirect" }) };
    return { result: { code: host === `www.${start.host}` ? "redirect-www" : "redirect" } };
  });
}

function notFetched(
  cause: NonNullable<ProofFinding["cause"]>,
  uncertainty?: ProofFinding["uncertainty"],
): ProofFinding {
  return { code: "not-fetched", cause, ...(uncertainty && { uncertainty }) };
}

function classifyResponse(response: FetchedDocument | FetchFailure, claim: SiteClaim): ProofFinding {
  if (!response.ok) {
    const { failure, detail } = response;
    if (failure === "timeout") return notFetched({ failure }, "transient");
    // Keep the detail only if it is a bare error code, since other text may quote the remote server.
    const cause = { failure, detail: /^[A-Z\d_]+$/.test(detail ?? "") ? detail : undefined };
    return notFetched(cause, failure === "network" ? "unreachable" : undefined);
  }
  const { status, body } = response;
  if (status !== 200) {
    const isTransient = status >= 500 || status === 429;
    return notFetched({ failure: { kind: "status", status } }, isTransient ? "transient" : undefined);
  }
  // Windows PowerShell writes UTF-16.
  const text = new TextDecoder(body[0] === 0xff && body[1] === 0xfe ? "utf-16le" : "utf-8").decode(body);
  // Reject HTML, because a page may include text that its visitors wrote.
  if (text.trimStart().startsWith("<")) return { code: "html" };
  return classifyTexts(text.split(/[\r\n]/), claim, "empty");
}

function classifyTexts(found: string[], claim: SiteClaim, codeIfEmpty: ProofFindingCode): ProofFinding {
  const { proof } = claim;
  const texts = found.map((text) => text.trim().replace(/^"(.*)"$/, "$1")).filter(Boolean);
  const proofs = texts.filter((text) => PROOF_PATTERN.test(text));
  const botHostOf = (text: string): string | undefined => PROOF_PATTERN.exec(text)?.[1];
  if (proofs.includes(proof)) return { code: "proved", proofs };
  if (texts.some((text) => holdsProof(text, claim))) return { code: "altered", proofs };
  if (proofs.some((other) => botHostOf(other) === botHostOf(proof))) return { code: "other-secret", proofs };
  if (texts.some((text) => !PROOF_PATTERN.test(text) && /botseal-owner/i.test(text)))
    return { code: "altered", proofs };
  if (proofs.length > 0) return { code: "other-bot", proofs };
  return { code: texts.length > 0 ? "other-text" : codeIfEmpty };
}
