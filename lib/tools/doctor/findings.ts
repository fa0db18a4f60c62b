import { type Detail, detailFields } from "../../base/detail.ts";

export const PROFILES = ["ietf", "cloudflare", "google"] as const;
/** The set of rules that a directory is checked against: the draft's, or a vendor's. */
export type Profile = (typeof PROFILES)[number];
/** How severe a finding is. */
export type Level = "error" | "warning" | "note";

/**
 * For each finding, the profiles that it fails, or its level if it fails none. A profile fails only for a documented
 * rule, or for a response with nothing to check. A vendor's undocumented requirement does not fail it.
 */
const SEVERITIES = {
  unreachable: PROFILES,
  "not-fetched": PROFILES,
  "not-https": PROFILES,
  "port-not-443": ["google"],
  redirect: PROFILES,
  status: PROFILES,
  slow: "warning",
  "too-large": "warning",
  "media-type": ["ietf", "cloudflare"],
  "media-type-parameter": ["cloudflare"],
  "no-cache-lifetime": "warning",
  "long-cache-lifetime": "warning",
  html: PROFILES,
  "not-json": PROFILES,
  "bare-key": PROFILES,
  "not-a-key-set": PROFILES,
  "no-keys": PROFILES,
  "too-many-keys": "warning",
  "keys-unchecked": PROFILES,
  "no-usable-key": PROFILES,
  "no-ed25519-key": ["cloudflare", "google"],
  "extra-members": "note",
  "key-malformed": PROFILES,
  "key-encoding": PROFILES,
  "key-unsupported": "warning",
  "key-private-half": PROFILES,
  "key-weak": PROFILES,
  "key-not-for-signing": "warning",
  "key-test-key": PROFILES,
  "key-time-milliseconds": PROFILES,
  "key-out-of-date": "warning",
  "key-duplicate": "warning",
  "kid-missing": ["google"],
  "kid-not-thumbprint": ["ietf"],
  "use-missing": ["google"],
  "alg-not-eddsa": ["google"],
  "digest-missing": "warning",
  "digest-mismatch": ["ietf", "cloudflare"],
  "digest-before-compression": ["ietf", "cloudflare"],
  compressed: "warning",
  "saved-copy-trimmed": "note",
  unsigned: ["cloudflare"],
  "key-without-signature": ["cloudflare"],
  "signature-malformed": ["ietf", "cloudflare"],
  "signature-tag": ["ietf", "cloudflare"],
  "signature-missing-req": ["ietf", "cloudflare"],
  "signature-omits-authority": ["ietf", "cloudflare"],
  "signature-omits-digest": ["ietf"],
  "signature-alg": ["ietf", "cloudflare"],
  "signature-unknown-key": ["ietf", "cloudflare"],
  "signature-mismatch": ["ietf", "cloudflare"],
  "signature-wrong-key": ["ietf", "cloudflare"],
  "signature-wrong-host": ["ietf", "cloudflare"],
  "signature-time-milliseconds": ["ietf", "cloudflare"],
  "signature-out-of-date": ["ietf", "cloudflare"],
  "signature-shorter-than-cache": "warning",
  "signature-ends-soon": "warning",
  "signature-valid": "note",
  "signing-key-unpublished": PROFILES,
  // Errors that only the operator can see. Verifiers still accept the bot.
  "own-key-unpublished": [],
  "other-key-published": [],
  "signing-key-published": "note",
} as const satisfies Record<string, readonly Profile[] | Level>;

/** What the doctor can find. docs/result-codes.md explains each code, with its fix. */
export type FindingCode = keyof typeof SEVERITIES;

/** One thing that the doctor found. */
export interface Finding {
  /** What was found. */
  code: FindingCode;
  /** How severe it is. */
  level: Level;
  /** The profiles that the directory fails because of it. */
  fails: readonly Profile[];
  /** Which key or signature, or the value that was found. Short, and never the body. */
  detail?: string | undefined;
}

export function finding(code: FindingCode, detail?: Detail): Finding {
  const severity = SEVERITIES[code];
  const rest = { code, ...(detail !== undefined && detailFields(detail, 120)) };
  return typeof severity === "string"
    ? { ...rest, level: severity, fails: [] }
    : { ...rest, level: "error", fails: severity };
}

export function profileResults(findings: readonly Finding[]): Record<Profile, "pass" | "fail"> {
  const result = (profile: Profile): "pass" | "fail" =>
    findings.some(({ fails }) => fails.includes(profile)) ? "fail" : "pass";
  return { ietf: result("ietf"), cloudflare: result("cloudflare"), google: result("google") };
}
