# What to add to the configuration of a Prometheus that runs on the same machine as the proxies.
rule_files:
  - /etc/prometheus/botseal-alerts.yml

scrape_configs:
  - job_name: botseal
    authorization:
      # It holds the value of BOTSEAL_PROXY_TOKEN.
      credentials_file: /etc/prometheus/botseal-token
    static_configs:
      - targets: ["127.0.0.1:8423", "127.0.0.1:8424"]
