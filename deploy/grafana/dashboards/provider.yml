apiVersion: 1
providers:
  - name: newsfold
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
