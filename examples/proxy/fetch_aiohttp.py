# botseal run -- python3 fetch_aiohttp.py https://shop.example/
import asyncio
import sys

import aiohttp


async def main(url):
    # Without trust_env, aiohttp goes round the proxy.
    async with aiohttp.ClientSession(trust_env=True) as session:
        async with session.get(url) as response:
            return response.headers, await response.text()


headers, text = asyncio.run(main(sys.argv[1]))
if "Botseal-Refused" in headers:
    sys.exit(text)
print(text)
