# Python 3.9 or later, with "cryptography". Import verify(), or judge a saved raw request:
#   python3 verify.py www.your-site.example [ARRIVAL_TIME] < request.txt
# For the header lines of a GET alone, give its whole URL in place of the host.
# To answer nginx or Caddy: python3 verify.py --serve www.your-site.example [MORE_HOSTS]
import base64
import functools
import hashlib
import json
import re
import sys
import time
import urllib.request
from datetime import datetime, timezone
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

# Keys come from this address alone, never from one that the request names.
DIRECTORY = "{{directory}}"
AGENTS = "{{agents}}"
REQUIRED = "{{required}}"
LABEL = "{{label}}"
TAG = "{{tag}}"
LIFETIME = "{{lifetime}}"
SKEW = "{{skew}}"
PORT = "{{port}}"


def verify(method, target, headers, host, body=None, now=None, skip_body=False):
    """Return the key id, or raise ValueError with the reason.

    `host` is your site's own name, and `target` the raw request target, not decoded.
    If the request has a body, pass its bytes as `body`, or set `skip_body` to leave it unchecked.
    """
    now = time.time() if now is None else now
    headers = {name.lower(): value.strip() for name, value in headers.items()}
    signature_input = member(headers.get("signature-input"))
    parts = re.fullmatch(r"\(([^)]*)\)(.*)", signature_input)
    require(parts, "not signed")
    params = dict(re.findall(r';([a-z]+)="([^"]*)"', parts[2]))
    times = dict(re.findall(r";(created|expires)=([0-9]{1,15})", parts[2]))
    created, expires = int(times.get("created", 0)), int(times.get("expires", 0))

    require(params.get("tag") == TAG, "wrong tag")
    require(expires - created <= LIFETIME, "wrong lifetime")
    require(created <= now + SKEW, "not valid yet")
    require(now - SKEW <= expires, "expired")
    require(authority(headers.get("host", "")) == authority(host), "another host")

    covered = parts[1].split(" ")
    if '"content-digest"' in covered and not skip_body:
        require(body is not None, "the body is signed, so pass it")
        digest = base64.b64encode(hashlib.sha256(body).digest()).decode()
        require(headers.get("content-digest") == f"sha-256=:{digest}:", "digest does not match")
    values = {
        '"@authority"': authority(host),
        '"@method"': method,
        '"@path"': target.split("?")[0],
        '"signature-agent"': headers.get("signature-agent"),
        f'"signature-agent";key="{LABEL}"': member(headers.get("signature-agent")),
        '"content-digest"': headers.get("content-digest"),
    }
    agents = [values.get(name) for name in covered if name.startswith('"signature-agent"')]
    require(all(name in covered for name in REQUIRED), "covers too little")
    require(agents and agents[0] in AGENTS, "another agent")
    require(all(values.get(name) for name in covered), "header missing")

    lines = [f"{name}: {values[name]}" for name in covered]
    base = "\n".join([*lines, f'"@signature-params": {signature_input}'])
    key = keys(minute=time.time() // 60).get(params.get("keyid"))
    require(key, "unknown key")
    try:
        key.verify(base64.b64decode(member(headers.get("signature"))[1:-1]), base.encode())
    except (InvalidSignature, ValueError):
        raise ValueError("signature does not match") from None
    return params["keyid"]


@functools.lru_cache(maxsize=1)
def keys(minute):
    request = urllib.request.Request(DIRECTORY, headers={"User-Agent": "verify.py"})
    try:
        with urllib.request.urlopen(request, timeout=5) as response:
            require(response.url == DIRECTORY, "directory redirected")
            return {jwk["kid"]: public_key(jwk) for jwk in json.load(response)["keys"]}
    except (OSError, HTTPException, KeyError, TypeError, ValueError) as error:
        raise ValueError("directory unavailable") from error


def public_key(jwk):
    return Ed25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(jwk["x"] + "="))


def authority(host):
    return host.lower().removesuffix(":443")


def member(field):
    members = (text.strip().partition("=") for text in (field or "").split(","))
    return next((value for label, _, value in members if label == LABEL), "")


def require(condition, reason):
    if not condition:
        raise ValueError(reason)


def read_time(text):
    if re.fullmatch(r"[0-9.]+", text):
        return float(text)
    try:
        moment = datetime.fromisoformat(re.sub(r"[Zz]$", "+00:00", text))
    except ValueError:
        raise ValueError("write the time like 2027-01-31T12:00:00Z") from None
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()


def split_site(site):
    scheme, host, path = re.match(r"(?i)(https?://)?([^/?#]*)([^?#]*)", site).groups()
    return host, path or (scheme and "/")


def verify_saved(raw, site=None, arrival=None):
    require(site, "give your site's host name as the first argument")
    head, *rest = re.split(rb"\r?\n\r?\n", raw.removeprefix(b"\xef\xbb\xbf").lstrip(), maxsplit=1)
    head, body = head.decode("latin-1"), b"".join(rest)
    headers = {name.lower(): value for name, value in re.findall(r"(?m)^([\w-]+):(.*)", head)}
    host, path = split_site(site)
    line = re.match(r"([A-Z]+) (\S+) HTTP", head)
    method, target = line.groups() if line else ("GET", path)
    require(target, "there is no request line, so give the whole URL as the first argument")
    body = body[: int(headers.get("content-length", len(body)))]
    now = read_time(arrival) if arrival else None
    verify(method, target, {"host": host, **headers}, host, body, now)


# The web server describes each request in headers, and sends no body.
def serve(sites):
    hosts = [authority(split_site(site)[0]) for site in sites]
    require(hosts, "give your site's host names after --serve")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            names = "Host", "X-Forwarded-Method", "X-Forwarded-Uri"
            asked, method, target = (self.headers.get(name, "") for name in names)
            host = asked if authority(asked) in hosts else hosts[0]
            verdict = "verified"
            try:
                verify(method, target, self.headers, host, skip_body=True)
                self.send_response_only(200)
                self.send_header("X-Accel-Redirect", "@{{name}}")
            except ValueError as error:
                verdict = f"refused: {error}"
                self.send_response_only(503 if str(error) == "directory unavailable" else 403)
            self.end_headers()
            self.wfile.write(f"{verdict}\n".encode())
            print(verdict, json.dumps([asked, method, target.split("?")[0]]), flush=True)

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.socket.listen(128)  # The default of 5 is less than a browser sends at once.
    print(f"listening on 127.0.0.1:{PORT}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    try:
        if sys.argv[1:2] == ["--serve"]:
            serve(sys.argv[2:])
        else:
            verify_saved(sys.stdin.buffer.read(), *sys.argv[1:3])
            print("verified")
    except ValueError as error:
        print(f"refused: {error}")
        sys.exit(1)
