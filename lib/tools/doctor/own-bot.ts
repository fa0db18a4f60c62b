import { directoryUrl, siteUrl, userAgent, userAgentPattern } from "../../bot/file/names.ts";
import type { BotIdentity } from "../../bot/file/types.ts";
import { isPublished, type KeyStatus } from "../../bot/keys/state.ts";
import { createSignatureTemplate } from "../../bot/signer/template.ts";
import type { KeySet } from "../../protocol/keys/key-set.ts";
import { type Finding, finding } from "./findings.ts";

/** The things that vendors' registration forms ask for. */
export type RegistrationField =
  | "name"
  | "operator"
  | "contact"
  | "documentation"
  | "userAgent"
  | "userAgentPattern"
  | "signatureAgent"
  | "directory"
  | "keyIds";

export interface OwnBot {
  signingKeyId: string;
  /** The keys that its directory should list now. */
  publishedKeyIds: string[];
  registration: Record<RegistrationField, string>;
}

export function ownBot(identity: BotIdentity, keys: readonly KeyStatus[]): OwnBot {
  const publishedKeyIds = keys.filter(({ state }) => isPublished(state)).map(({ id }) => id);
  return {
    signingKeyId: keys.find(({ state }) => state === "active")!.id,
    publishedKeyIds,
    registration: {
      name: identity.token,
      operator: identity.operator ?? new URL(identity.origin).host,
      contact: identity.contact,
      documentation: identity.infoUrl ?? `${siteUrl(identity)}/verify`,
      userAgent: userAgent(identity),
      userAgentPattern: userAgentPattern([identity.token]),
      signatureAgent: createSignatureTemplate(identity, identity.signature.form).agent,
      directory: directoryUrl(identity),
      keyIds: publishedKeyIds.join(", "),
    },
  };
}

/** Compares the live directory's keys with those that the bot's own keys would publish. */
export function compareWithOwnKeys(live: KeySet, { signingKeyId, publishedKeyIds }: OwnBot): Finding[] {
  const liveIds = new Set(live.flatMap(({ thumbprint }) => thumbprint ?? []));
  const missing = publishedKeyIds.filter((id) => id !== signingKeyId && !liveIds.has(id));
  const extra = [...liveIds].filter((id) => !publishedKeyIds.includes(id));
  return [
    finding(liveIds.has(signingKeyId) ? "signing-key-published" : "signing-key-unpublished", signingKeyId),
    ...missing.map((id) => finding("own-key-unpublished", id)),
    ...extra.map((id) => finding("other-key-published", id)),
  ];
}
