# botseal run -- python3 fetch_urllib3.py https://shop.example/
import os
import sys

import urllib3

# A PoolManager goes round the proxy, and a ProxyManager does not take the password from the URL.
proxy = urllib3.util.parse_url(os.environ["HTTPS_PROXY"])
http = urllib3.ProxyManager(
    proxy.url,
    proxy_headers=urllib3.make_headers(proxy_basic_auth=proxy.auth),
    ca_certs=os.environ["SSL_CERT_FILE"],  # Debian's build does not read this variable by itself.
)

response = http.request("GET", sys.argv[1])
if "Botseal-Refused" in response.headers:
    sys.exit(response.data.decode())
print(response.data.decode())
