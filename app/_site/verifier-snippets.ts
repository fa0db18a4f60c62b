// The verifiers that the verify page prints, and the server configurations that ask them.
import { directoryUrl, userAgentPattern } from "#lib/bot/file/names";
import { SIGNATURE_FORMS } from "#lib/bot/file/schema";
import type { BotIdentity } from "#lib/bot/file/types";
import { createSignatureTemplate } from "#lib/bot/signer/template";
import * as protocol from "#lib/protocol/constants";
import { snippet } from "./snippets.ts";

const VERIFIER_PORT = 9421;
/** By default, nginx refuses a variable whose whole name has more than 46 characters. */
const MAX_NAME_LENGTH = 30;
const EXAMPLE_HOST = "your-site.example";

export function verifierSnippets(identity: BotIdentity): Record<string, string> {
  const { token, signature } = identity;
  const covered = createSignatureTemplate(identity, signature.form).coverage.components;
  const values = {
    directory: directoryUrl(identity),
    // Each form as it appears in the signature base, where a dictionary member has no name.
    agents: SIGNATURE_FORMS.map((each) => createSignatureTemplate(identity, each).agent.replace(/^\w+=/, "")),
    required: covered.filter(({ name }) => name.startsWith("@")).map(({ identifier }) => identifier),
    label: protocol.SIGNATURE_LABEL,
    tag: protocol.REQUEST_TAG,
    lifetime: signature.lifetimeSeconds,
    skew: protocol.CLOCK_SKEW_SECONDS,
    port: VERIFIER_PORT,
    name: token.toLowerCase().replaceAll("-", "_").slice(0, MAX_NAME_LENGTH),
    pattern: userAgentPattern([token]),
  };
  return {
    nodeVerifier: snippet("verify.mjs", values),
    pythonVerifier: snippet("verify.py", values),
    serveCommand: `node verify.mjs --serve ${EXAMPLE_HOST} www.${EXAMPLE_HOST}`,
    nginxAllowHttp: snippet("nginx-allow-http.conf", values),
    nginxAllowServer: snippet("nginx-allow-server.conf", values),
    nginxAllowLocation: snippet("nginx-allow-location.conf", values),
    nginxAllowBlock: snippet("nginx-allow-block.conf", values),
    nginxAgentVariable: `$agent_unless_${values.name}`,
    caddyAllowSite: snippet("caddy-allow-site.conf", values),
    caddyAllowBlock: snippet("caddy-allow-block.conf", values),
    fakeCommand: `curl -i -A '${token}/1' -H 'Signature: fake' https://${EXAMPLE_HOST}/`,
  };
}
