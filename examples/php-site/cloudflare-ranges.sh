#!/bin/sh
# Has nginx take each visitor's address from Cloudflare's header, but only on connections from Cloudflare.
# If anything goes wrong, nginx keeps the ranges that it has.
set -eu

file=/etc/nginx/conf.d/cloudflare-ranges.conf

fail() {
  echo "$1 Cloudflare's ranges were not changed." >&2
  exit 1
}

# Takes a list's name, and the pattern that each of its lines must match.
lines_for() {
  url="https://www.cloudflare.com/$1"
  list=$(curl --fail --silent --show-error --max-time 60 "$url") || fail "$url could not be fetched."
  list=$(printf '%s' "$list" | tr -d '\r' | sed '/^$/d')
  # This also catches an empty list, and an error page.
  if printf '%s\n' "$list" | grep -Evqx "$2"; then fail "$url is not a list of ranges."; fi
  printf '%s\n' "$list" | sed 's/.*/set_real_ip_from &;/'
}

# A range wider than /8, or /16 in IPv6, would let strangers choose their own address.
ipv4=$(lines_for ips-v4 '([0-9]{1,3}\.){3}[0-9]{1,3}/([89]|[12][0-9]|3[0-2])')
ipv6=$(lines_for ips-v6 '[0-9a-f]+:[0-9a-f:]+/(1[6-9]|[2-9][0-9]|1[0-2][0-9])')

# nginx reads only the names that end in .conf.
trap 'rm -f "$file.new" "$file.old"' EXIT
printf '%s\n' "# Written by botseal-cloudflare-ranges." "$ipv4" "$ipv6" "real_ip_header CF-Connecting-IP;" > "$file.new"
if cmp -s "$file.new" "$file"; then
  echo "Cloudflare's ranges are up to date."
  exit
fi

if [ -e "$file" ]; then cp -p "$file" "$file.old"; fi
mv "$file.new" "$file"
if ! { nginx -t -q && systemctl try-reload-or-restart nginx; }; then
  if [ -e "$file.old" ]; then mv "$file.old" "$file"; else rm "$file"; fi
  fail "nginx did not accept its configuration."
fi
echo "nginx has Cloudflare's current ranges."
