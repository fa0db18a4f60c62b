export const doctor = {
  findings: {
    unreachable: [
      "The directory cannot be reached",
      "Check the DNS record, the certificate and the firewall.",
    ],
    "not-fetched": [
      "The directory was not fetched in full",
      "Verifiers need a small file at a public https address.",
    ],
    "not-https": ["The origin is not https", "That does for a trial on localhost. Deploy it under https."],
    "port-not-443": ["The origin is not on port 443", "Google fetches from port 443 only."],
    redirect: [
      "The directory redirects",
      "Verifiers follow no redirect. Serve it at this host, or name the final host in Signature-Agent.",
    ],
    status: [
      "The answer is not 200",
      "Serve the directory at this path, with no login and no bot challenge.",
    ],
    slow: ["The answer is slow", "Some verifiers give up after 2 seconds. Cache it closer to them."],
    "too-large": [
      "The directory is over 64,000 bytes",
      "Some verifiers refuse that, and Cloudflare is reported to. Remove keys that are no longer in use.",
    ],
    "media-type": [
      "The media type is wrong",
      "Send Content-Type: application/http-message-signatures-directory+json.",
    ],
    "media-type-parameter": [
      "The media type is not exact",
      "Send it in lower case, with no charset or other parameter.",
    ],
    "no-cache-lifetime": [
      "The directory may not be cached",
      "Send Cache-Control: public, max-age=86400, no-transform.",
    ],
    "long-cache-lifetime": [
      "The directory may be cached for over a day",
      "A revoked key works for that long. Lower max-age to 86400.",
    ],
    html: [
      "The answer is an HTML page",
      "A catch-all route or a challenge page answers here. Exempt /.well-known/ from it.",
    ],
    "not-json": ["The answer is not JSON", 'Serve {"keys": [...]} in UTF-8.'],
    "bare-key": ["The answer is a single key, not a key set", 'Wrap it: {"keys": [ ... ]}.'],
    "not-a-key-set": ["The answer has no list of keys", 'Serve {"keys": [...]}.'],
    "no-keys": [
      "The list of keys is empty",
      "Publish the key that signs. If it cannot be loaded, answer 503.",
    ],
    "too-many-keys": [
      "There are over 100 keys",
      "Botseal's verifier refuses that, and Cloudflare is reported to. Remove keys that are no longer in use.",
    ],
    "keys-unchecked": [
      "There are over 1,000 keys, so none was checked",
      "Remove keys that are no longer in use.",
    ],
    "no-usable-key": ["No key can be used now", "Publish a sound key that is in date."],
    "no-ed25519-key": ["There is no Ed25519 key", "Add one, and sign with it."],
    "extra-members": ['There are members beside "keys"', "Verifiers ignore them."],
    "key-malformed": [
      "An entry is not a key",
      "Give kty, crv and x, where x is the 32-byte public key in base64url, and any times as numbers.",
    ],
    "key-encoding": [
      "A key is not in canonical base64url",
      'Use "-" and "_", with no padding and no leading zeros.',
    ],
    "key-unsupported": [
      "A key's type or alg is not one that verifiers take",
      'Use an Ed25519 key, with "alg": "EdDSA".',
    ],
    "key-private-half": [
      "A private key is published",
      "Anybody can sign with it. Revoke it now, and publish only the public half of a new one.",
    ],
    "key-weak": [
      "A key is weak",
      "Signatures for it can be forged, or its size is refused. Make a new Ed25519 key.",
    ],
    "key-not-for-signing": [
      "A key is marked for another use",
      'Set "use" to "sig", and include "verify" in any key_ops.',
    ],
    "key-test-key": [
      "A key is a published test key",
      "Its private half is printed in an RFC. Make a key of your own.",
    ],
    "key-time-milliseconds": ["A key's nbf or exp is in milliseconds", "Divide it by 1000."],
    "key-out-of-date": [
      "A key is outside its nbf and exp",
      "Do not sign with it now. Remove it if it has expired.",
    ],
    "key-duplicate": ["A key is listed twice", "List it once."],
    "kid-missing": [
      "A key has no kid",
      "Set kid to the key's thumbprint, shown here. Google requires it, and Cloudflare is reported to.",
    ],
    "kid-not-thumbprint": [
      "A key's kid is not its thumbprint",
      "Set kid, and the keyid in signatures, to the thumbprint shown here.",
    ],
    "use-missing": ['A key lacks "use": "sig"', "Add it: Google requires it."],
    "alg-not-eddsa": ['A key lacks "alg": "EdDSA"', "Add it: Google requires it."],
    "digest-missing": [
      "There is no Content-Digest",
      "Send the body's sha-256 digest, and cover it in each signature. Cloudflare is reported to need it.",
    ],
    "digest-mismatch": [
      "Content-Digest is not the body's",
      "Compute it over the exact bytes sent. In a saved copy, check that no editor changed them.",
    ],
    "digest-before-compression": [
      "The body was compressed after its digest was made",
      "Add no-transform to Cache-Control, and turn compression off for this path.",
    ],
    compressed: [
      "The body is compressed, so its digest was not checked",
      "Add no-transform to Cache-Control, and turn compression off for this path.",
    ],
    "saved-copy-trimmed": [
      "White space around the saved body was ignored",
      "An editor probably added it. Check the live directory to be sure.",
    ],
    unsigned: [
      "The response is not signed",
      'Sign it with each key, over ("@authority";req "content-digest").',
    ],
    "key-without-signature": ["A key has not signed the response", "Add one signature for each key."],
    "signature-malformed": [
      "A signature cannot be read",
      "Send Signature and Signature-Input with the same labels, and with created and expires.",
    ],
    "signature-tag": ["A signature has the wrong tag", 'Use tag="http-message-signatures-directory".'],
    "signature-missing-req": [
      'A signature covers "@authority" without ;req',
      'A response has no authority of its own. Cover "@authority";req.',
    ],
    "signature-omits-authority": ["A signature does not cover the host", 'Cover "@authority";req.'],
    "signature-omits-digest": ["A signature does not cover the body", 'Cover "content-digest".'],
    "signature-alg": [
      "A signature's alg is not its key's",
      'For an Ed25519 key, write alg="ed25519" or leave it out.',
    ],
    "signature-unknown-key": [
      "A signature names a key that is not listed",
      "Set its keyid to a listed key's thumbprint.",
    ],
    "signature-mismatch": [
      "A signature does not verify",
      "Check that the private key that signs belongs to the public key that keyid names. If it does, the signed text differs: it must have the public host name, and the headers as they are sent.",
    ],
    "signature-wrong-key": [
      "A signature was made with the wrong key",
      "It fits another key in the directory, and not the one that its keyid names. Sign with each key under its own keyid.",
    ],
    "signature-wrong-host": [
      "A signature was made for another host",
      "The key is right. Sign for this origin's host and port, not for another name or the one that a proxy passes on.",
    ],
    "signature-time-milliseconds": [
      "A signature's created or expires is in milliseconds",
      "Divide it by 1000, and round down to whole seconds.",
    ],
    "signature-out-of-date": [
      "A signature has expired, or is dated in the future",
      "Sign again, and check the server's clock.",
    ],
    "signature-shorter-than-cache": [
      "A signature expires before cached copies do",
      "Make it outlast every cache. A week serves.",
    ],
    "signature-ends-soon": [
      "A signature ends within 30 days",
      "Unless the server renews it by itself, sign the directory again and deploy it before then. With Botseal, run “botseal keys publish”.",
    ],
    "signature-valid": ["A signature is valid"],
    "signing-key-unpublished": [
      "The key that signs here is not in the directory",
      "Deploy the newest directory.json or keys, and purge any CDN.",
    ],
    "own-key-unpublished": [
      "A key that should be published is not in the directory",
      "Deploy the newest directory.json or keys, and purge any CDN.",
    ],
    "other-key-published": [
      "The directory lists a key that is revoked, retired or unknown here",
      "Deploy the newest directory.json or keys, and purge any CDN. If the site is right, the keys here are an old copy.",
    ],
    "signing-key-published": ["The key that signs here is in the directory"],
  },
  registration: {
    name: "Bot name",
    operator: "Operator",
    contact: "Contact",
    documentation: "Documentation URL",
    userAgent: "User-Agent",
    userAgentPattern: "User-Agent pattern",
    signatureAgent: "Signature-Agent",
    directory: "Key directory URL",
    keyIds: "Key ids",
  },
  profiles: {
    ietf: "IETF draft",
    cloudflare: "Cloudflare",
    google: "Google",
  },
  levels: {
    error: "Error",
    warning: "Warning",
    note: "Note",
  },
  pass: "Pass",
  fail: "Fail",
  passes: "This directory passes for the IETF draft, Cloudflare and Google.",
  soundTrial:
    "This directory is sound for a trial. Real verifiers need it at a public https origin, on port 443.",
  failsFor: "This directory fails for: {profiles}.",
  passesFor: "It passes for: {profiles}.",
  wouldPassFor: "At a public https origin, it would pass for: {profiles}.",
  onceDeployed: "This holds once it is at a public https origin.",
  notChecked: "Not checked",
  nothingChecked: "This directory was not fetched, so it was not checked.",
  caveat:
    "The vendors' rules come from their documentation and from others' reports. The vendors' own checks have the last word.",
  findingsTitle: "Findings",
  registrationTitle: "For vendors' registration forms",
  profilesTitle: "Result",
} as const;

export const doctorForm = {
  origin: {
    label: "Origin",
    hint: "As in the bot's Signature-Agent header. We fetch from public https addresses on port 443 only.",
  },
  submit: "Check the directory",
} as const;
