# The site, two proxies behind a balancer, and PostgreSQL. Put this file in the site's folder, beside the .env that
# production/make-secrets.sh writes. Botseal's docs/production.md has the steps.

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  # Unlike the default driver, this one rotates its files.
  logging: { driver: local }

x-proxy: &proxy
  <<: *service
  build: .
  # Only its owner can read the key file.
  user: "${BOT_USER}"
  read_only: true
  cap_drop: [ALL]
  working_dir: /bot
  # Whole folders, because a key change replaces a file, and a mounted file would stay the old one.
  volumes: ["./content:/bot/content:ro", "./.botseal:/bot/.botseal:ro"]
  environment:
    BOTSEAL_DATABASE_URL: postgres://botseal:${BOT_DATABASE_PASSWORD}@postgres:5432/botseal
    BOTSEAL_PROXY_TOKEN: ${BOTSEAL_PROXY_TOKEN}
    BOTSEAL_PROXY_CA_KEY: ${BOTSEAL_PROXY_CA_KEY}
  networks: [proxies]
  stop_grace_period: 65s

x-healthcheck: &healthcheck
  interval: 5s
  timeout: 4s
  start_period: 60s

services:
  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [site, proxies]
    # For the botseal command on this machine.
    ports: ["127.0.0.1:5432:5432"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432"]

  site:
    <<: *service
    build: .
    read_only: true
    cap_drop: [ALL]
    # It follows each key change in directory.json by itself, and an older image cannot bring a revoked key back.
    volumes: ["./content:/bot/content:ro"]
    environment:
      BOTSEAL_CONFIG: /bot/content/bot.json
      BOTSEAL_DATABASE_URL: postgres://botseal_site:${SITE_DATABASE_PASSWORD}@postgres:5432/botseal
      BOTSEAL_WEBHOOK_URL: ${BOTSEAL_WEBHOOK_URL:-}
    networks: [site]
    ports: ["127.0.0.1:3000:3000"]

  proxy-1:
    <<: *proxy
    command: node /site/botseal.js proxy --listen 0.0.0.0 --port 8423 --grace-seconds 60
    # For Prometheus.
    ports: ["127.0.0.1:8423:8423"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8423/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]

  proxy-2:
    <<: *proxy
    command: node /site/botseal.js proxy --listen 0.0.0.0 --port 8424 --grace-seconds 60
    ports: ["127.0.0.1:8424:8424"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8424/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]

  # The one address that crawlers use.
  proxy:
    <<: *service
    image: haproxy:3.2
    command: haproxy -f /production/haproxy.cfg
    read_only: true
    cap_drop: [ALL]
    volumes: ["./production/haproxy.cfg:/production/haproxy.cfg:ro"]
    environment:
      LISTEN: 0.0.0.0:8422
      PROXY_1: proxy-1:8423
      PROXY_2: proxy-2:8424
    networks: [proxies, crawlers]
    ports: ["127.0.0.1:8422:8422"]

  # An example: put your own crawler here.
  crawler:
    profiles: [example]
    image: curlimages/curl:8.14.1
    entrypoint: curl --fail-with-body --silent --show-error --location
    volumes: ["./proxy-ca.pem:/proxy-ca.pem:ro"]
    environment:
      http_proxy: http://${CALLER:-}@proxy:8422
      https_proxy: http://${CALLER:-}@proxy:8422
      CURL_CA_BUNDLE: /proxy-ca.pem
    networks: [crawlers]

networks:
  site: {}
  proxies: {}
  # It has no way out, so a client that ignores its proxy settings fails, and cannot crawl unsigned.
  crawlers:
    internal: true
    # Without this, the host's own services would be in reach at the gateway's address.
    driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" }

volumes:
  database: {}
