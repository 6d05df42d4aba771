# Values for the chart, with every part turned on. docs/deploy.md makes the two Secrets.
image:
  repository: registry.example/newsfold

settings:
  kafka: kafka-bootstrap.kafka:9093
  kafka_options:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: newsfold
  window: 48h

secrets:
  redis: {name: newsfold, key: redis-url}
  serve_token: {name: newsfold, key: serve-token}
kafkaSecrets:
  sasl.password: {name: kafka-user, key: password}

serviceMonitor:
  enabled: true
alerts:
  enabled: true
keda:
  enabled: true
  prometheus: http://prometheus-operated.monitoring:9090
