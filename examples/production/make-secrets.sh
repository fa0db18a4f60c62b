#!/bin/sh
# Run once, in the site's folder. It makes the passwords, and the key of the proxies' certificate authority,
# and has the proxies run as this account.
set -eu
if [ -e .env ] || [ -e .env.site ]; then
  echo "Nothing was changed, because .env or .env.site exists. If it is from before this set-up, move it aside, run this again, and copy back what you still need." >&2
  exit 1
fi
postgres=$(openssl rand -hex 24)
bot=$(openssl rand -hex 24)
site=$(openssl rand -hex 24)
token=$(openssl rand -hex 24)
authority=$(openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256)

umask 077
cat > .env <<END
# The botseal command, Compose and the proxies' systemd unit read this file.
BOTSEAL_DATABASE_URL=postgres://botseal:$bot@127.0.0.1:5432/botseal
BOTSEAL_PROXY_TOKEN=$token
BOTSEAL_PROXY_CA_KEY="$(echo "$authority" | tr -d '\n')"
BOT_DATABASE_PASSWORD=$bot
SITE_DATABASE_PASSWORD=$site
POSTGRES_PASSWORD=$postgres
BOT_USER=$(id -u):$(id -g)
END
cat > .env.site <<END
# The site's systemd unit reads this file.
BOTSEAL_DATABASE_URL=postgres://botseal_site:$site@127.0.0.1:5432/botseal
END

sed -i "s/^User=.*/User=$(id -un)/" production/botseal-proxy@.service

# The certificate is no secret, and a crawler's container reads it as another user.
umask 022
npx botseal proxy --print-certificate > proxy-ca.pem
echo "Wrote .env and .env.site, which are secret, and proxy-ca.pem, which crawlers must trust."
