groups:
  - name: botseal
    rules:
      - alert: BotsealProxyDown
        expr: up{job="botseal"} == 0 or absent(up{job="botseal"})
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: Prometheus cannot read the proxy {{ $labels.instance }}.
          description: Read that proxy's log. If it is running, check the token that Prometheus sends.

      - alert: BotsealCannotCrawl
        expr: absent(botseal_healthy == 1)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No proxy can crawl.
          description: The last "health" line in a proxy's log has the cause.

      - alert: BotsealProxyUnhealthy
        expr: botseal_healthy == 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: The proxy {{ $labels.instance }} cannot crawl.
          description: The last "health" line in its log has the cause.

      - alert: BotsealDatabaseDown
        expr: max(botseal_database_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The proxies cannot use the database, so nothing is fetched.
          description: Run "botseal database status".

      - alert: BotsealKeysDiffer
        expr: count(count by (key_id) (botseal_signing_key_info)) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The proxies sign with different keys.
          description: Give every proxy the newest key file.

      - alert: BotsealDirectoryDue
        expr: min(botseal_directory_expiry_timestamp_seconds) - time() < 30 * 86400
        labels: { severity: warning }
        annotations:
          summary: The key directory's signatures end within 30 days.
          description: Run "botseal keys publish".

      - alert: BotsealSitesRefuse
        expr: |
          sum(increase(botseal_site_answers_total{status=~"401|403|429"}[30m]))
            > 20 + 0.2 * sum(increase(botseal_site_answers_total[30m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Sites refuse more than a fifth of the bot's requests.
          description: Run "botseal doctor" on the bot's origin, and "botseal report" to see which sites.

      - alert: BotsealRequestsFail
        expr: |
          sum(increase(botseal_refusals_total{code=~"fetch-failed|robots-unavailable"}[30m]))
            > 20 + 0.2 * sum(increase(botseal_requests_total[30m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than a fifth of the requests get no answer from their site.
          description: Run "botseal report". If every site fails, check this machine's network and DNS.

      - alert: BotsealLongWaits
        expr: histogram_quantile(0.9, sum by (le) (rate(botseal_wait_seconds_bucket[30m]))) > 60
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: One request in ten waits over a minute for its turn, so crawlers may give up pages.
          description: Have the crawlers send fewer requests to one site at once.
