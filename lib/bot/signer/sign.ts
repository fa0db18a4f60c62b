import { BotsealError } from "../../base/errors.ts";
import { oneOf } from "../../base/fields.ts";
import { createOptionsCheck, option, type OptionChecks } from "../../base/options.ts";
import { type Clock, unixSeconds } from "../../base/time.ts";
import { BACKDATE_SECONDS, NONCE_BYTES } from "../../protocol/constants.ts";
import { hostOf, isPrivateWithoutDns, requireHttpUrl } from "../../protocol/http/host.ts";
import { isToken } from "../../protocol/http/message.ts";
import { signatureBase } from "../../protocol/signature/base.ts";
import type { Cryptography } from "../../protocol/signature/cryptography.ts";
import { contentDigest } from "../../protocol/signature/digest.ts";
import { SIGNATURE_FORMS } from "../file/schema.ts";
import type { BotIdentity, SignatureForm } from "../file/types.ts";
import type { KeySource } from "../keys/keyring.ts";
import { activeKey } from "../keys/state.ts";
import { createSignatureTemplate, createParameterFormatter, signatureHeaders } from "./template.ts";

/** The argument of `bot.sign`. */
export interface RequestToSign {
  /** GET by default. */
  method?: string;
  /** The whole http or https URL. */
  url: string | URL;
  /** The exact bytes that will be sent. They get a Content-Digest, which the signature covers. */
  body?: string | ArrayBuffer | ArrayBufferView | null;
  /** Overrides the form that the bot file sets. */
  form?: SignatureForm;
}

/** Returns the headers to send, by lower-case name. An unsigned request gets the User-Agent alone. */
export type SignRequest = (request: RequestToSign, signHook?: SignHook) => Promise<Record<string, string>>;

/** Runs just before the headers are returned, and can reject to withhold them. */
export type SignHook = (method: string, url: URL, keyId?: string) => Promise<void>;

export interface SignerDependencies {
  identity: BotIdentity;
  userAgent: string;
  /** False for a program that customers run themselves. */
  keys: KeySource | false;
  cryptography: Cryptography;
  clock: Clock;
}

const checkRequest = createOptionsCheck("sign", {
  method: option.text,
  url: option.unchecked,
  body: option.bytes.nullable(),
  form: oneOf(SIGNATURE_FORMS),
} satisfies OptionChecks<RequestToSign>);

export function createSigner(dependencies: SignerDependencies): SignRequest {
  const { identity, userAgent, keys, cryptography, clock } = dependencies;
  const formByHost = new Map(Object.entries(identity.signature.hosts));
  const templates = new Map(
    SIGNATURE_FORMS.map((form) => [
      form,
      {
        plain: createSignatureTemplate(identity, form),
        digest: createSignatureTemplate(identity, form, { digest: true }),
      },
    ]),
  );

  let cached: { now: number; keyId: string; withNonce: (nonce: string) => string } | undefined;

  function parametersAt(now: number, keyId: string): string {
    if (cached?.now !== now || cached.keyId !== keyId) {
      const created = now - BACKDATE_SECONDS;
      const withNonce = createParameterFormatter(
        created,
        created + identity.signature.lifetimeSeconds,
        keyId,
      );
      cached = { now, keyId, withNonce };
    }
    return cached.withNonce(cryptography.randomBase64(NONCE_BYTES));
  }

  return async (request, signHook) => {
    checkRequest(request);
    const url = requireHttpUrl(request?.url);
    const method = normalizeMethod(request.method ?? "GET");
    const hostForm = formByHost.size > 0 ? formByHost.get(hostOf(url)) : undefined;
    // Anybody on the path of a plain http request could reuse its signature.
    const isPublicHttp = url.protocol === "http:" && !isPrivateWithoutDns(url);
    if (!keys || isPublicHttp || hostForm === "unsigned") {
      await signHook?.(method, url);
      return { "user-agent": userAgent };
    }

    const variants = templates.get(request.form ?? hostForm ?? identity.signature.form)!;
    const body = request.body ?? undefined;
    const digest = body === undefined ? undefined : await contentDigest(body);
    const template = digest ? variants.digest : variants.plain;
    const fields = digest ? new Map(template.fields).set("content-digest", [digest]) : template.fields;

    const now = unixSeconds(clock);
    const key = activeKey(await keys(), now)!;
    const parameters = parametersAt(now, key.id);
    const scheme = url.protocol.slice(0, -1);
    const message = { method, scheme, authority: url.host, target: url.pathname, fields };
    const signature = await key.sign!(signatureBase(message, template.coverage, parameters));

    const headers = signatureHeaders(template, parameters, signature, { "user-agent": userAgent });
    if (digest) headers["content-digest"] = digest;
    await signHook?.(method, url, key.id);
    return headers;
  };
}

function normalizeMethod(method: string): string {
  if (isToken(method)) return method.toUpperCase();
  throw new BotsealError("bad-argument", `${JSON.stringify(method)} is not an HTTP method.`);
}
