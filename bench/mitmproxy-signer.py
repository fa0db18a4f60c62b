# An add-on that makes mitmproxy sign as the benchmark's bot does. It checks and records nothing.
import base64
import json
import os
import time

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

PAIR = json.loads(os.environ["BENCH_KEY"])
KEY = Ed25519PrivateKey.from_private_bytes(base64.urlsafe_b64decode(PAIR["d"] + "="))
AGENT = '"https://bot.test"'


def request(flow):
    sent = flow.request
    now = int(time.time())
    nonce = base64.b64encode(os.urandom(64)).decode()
    covered = {
        "@authority": sent.host_header,
        "@method": sent.method,
        "@path": sent.path.split("?")[0],
        "signature-agent": AGENT,
    }
    names = " ".join(f'"{name}"' for name in covered)
    parameters = (
        f'({names});created={now};expires={now + 60};keyid="{PAIR["id"]}"'
        f';alg="ed25519";nonce="{nonce}";tag="web-bot-auth"'
    )
    lines = [f'"{name}": {value}' for name, value in covered.items()]
    base = "\n".join([*lines, f'"@signature-params": {parameters}'])
    sent.headers["user-agent"] = "BenchBot/1 (+https://bot.test)"
    sent.headers["signature-agent"] = AGENT
    sent.headers["signature-input"] = f"sig1={parameters}"
    sent.headers["signature"] = f"sig1=:{base64.b64encode(KEY.sign(base.encode())).decode()}:"


def server_connect(data):
    # Botseal takes every name under .localhost for loopback, and the system's resolver may not.
    host, port = data.server.address
    if host.endswith(".localhost"):
        data.server.address = ("127.0.0.1", port)
