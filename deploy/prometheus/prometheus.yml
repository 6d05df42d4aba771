global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Compose's DNS gives an address for each replica.
  - job_name: newsfold-worker
    dns_sd_configs:
      - {names: [worker], type: A, port: 8751}

  # It exports the group's lag, which outlives the workers.
  - job_name: newsfold-page
    authorization: {credentials_file: /run/secrets/serve_token}
    static_configs:
      - targets: ["page:8750"]
