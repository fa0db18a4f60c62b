import type { Category } from "./categories.ts";

/** Whether a visitor is the crawler that it claims to be. `unknown` does not imply that the claim is false. */
export type Conclusion = "genuine" | "impostor" | "unknown";

/** Why a proof was inconclusive. docs/result-codes.md explains each code. */
export type Cause =
  | "no-claim"
  | "no-proof-offered"
  | "unsigned"
  | "signature-not-verified"
  | "signed-by-another"
  | "no-address"
  | "private-address"
  | "cdn-address"
  | "forwarded"
  | "anonymised-address"
  | "dns-failure"
  | "offline"
  | "list-unavailable"
  | "list-stale"
  | "check-incomplete"
  | "too-old"
  | "no-time"
  | "not-awaited"
  | "registry-pending";

/** The result of one proof. */
export interface Evidence {
  /** The kind of proof. */
  method: "signature" | "ip-range" | "reverse-dns";
  /** `unavailable` means that it could not be run, and `not-offered` that the operator publishes no such proof. */
  result: "pass" | "fail" | "unavailable" | "not-offered";
  /** The catalogue or registry that lists this proof. */
  source?: string | undefined;
  /** Why it was inconclusive. */
  cause?: Cause | undefined;
  /** The agent, list or host name that the result is based on. */
  detail?: string | undefined;
  /** A copy of the list that is over a day old was used. */
  stale?: boolean | undefined;
}

export type Proof = Omit<Evidence, "method" | "source">;

/** The fields that every identification has. */
export interface IdentificationFacts {
  /** The known crawler that the User-Agent names; else the signer's name or agent URL; else any other bot's name; else null. */
  claimed: string | null;
  /** Who runs the claimed crawler, if a catalogue or a registry says. */
  operator: string | null;
  /** What the claimed bot is for. It is null when none is named, and for a signer that no catalogue or registry knows. */
  category: Category | null;
  /** Who signed, if a signature verified. It need not be the claimed crawler's operator. */
  agent: string | null;
  /** The result of each proof. */
  evidence: Evidence[];
}

/** A visitor that proved its name. */
export interface GenuineIdentification extends IdentificationFacts {
  /** A proof passed. */
  conclusion: "genuine";
  /** The name that was proved: a crawler's, or the agent URL of a signer that no catalogue knows. */
  claimed: string;
  /** What proved it: a signature, or its address. */
  basis: "signature" | "network";
  /** Only an `unknown` has a cause. */
  cause: null;
}

/** A visitor that uses a crawler's name from an address that does not belong to that crawler. */
export interface ImpostorIdentification extends IdentificationFacts {
  /** Every network proof that the operator offers was run, and failed. */
  conclusion: "impostor";
  /** The crawler whose name it uses. */
  claimed: string;
  /** Who runs the real crawler. */
  operator: string;
  /** Only an address can disprove a name. */
  basis: "network";
  /** Only an `unknown` has a cause. */
  cause: null;
}

/** A visitor that names no crawler, or whose name could be neither proved nor disproved. */
export interface UnknownIdentification extends IdentificationFacts {
  /** No proof was conclusive. */
  conclusion: "unknown";
  /** `declared` when the name comes only from the visitor itself, and `none` when it names no bot. */
  basis: "declared" | "none";
  /** Why no proof was conclusive. */
  cause: Cause;
}

/** Who a visitor claims to be, and whether that is true. Test `conclusion` to narrow it. */
export type Identification = GenuineIdentification | ImpostorIdentification | UnknownIdentification;
