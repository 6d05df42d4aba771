# newsfold and all that it needs, on one machine. The three secrets come from deploy/.env: see docs/deploy.md.
name: newsfold

x-newsfold: &newsfold
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  cap_drop: [ALL]
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}

x-settings: &settings
  NEWSFOLD_KAFKA: kafka:9092
  NEWSFOLD_REDIS: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:19092:19092"]
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,HOST://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 15s
      timeout: 15s
      start_period: 90s

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in deploy/.env}
      - --appendonly
      - "yes"
      - --maxmemory
      - ${REDIS_MAXMEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
    volumes: [redis:/data]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s
      start_period: 60s

  worker:
    <<: *newsfold
    command: [worker]
    deploy: {replicas: 2}
    stop_grace_period: 30s
    environment:
      <<: *settings
      NEWSFOLD_METRICS_HOST: 0.0.0.0
      NEWSFOLD_METRICS_PORT: 8751
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8751/healthz')"]

  page:
    <<: *newsfold
    command: [serve]
    ports: ["127.0.0.1:8750:8750"]
    environment:
      <<: *settings
      NEWSFOLD_SERVE_HOST: 0.0.0.0
      NEWSFOLD_SERVE_TOKEN: ${SERVE_TOKEN:?set it in deploy/.env}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8750/healthz')"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    secrets: [serve_token]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes: [./grafana:/etc/grafana/provisioning:ro, grafana:/var/lib/grafana]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/newsfold.json

secrets:
  serve_token: {environment: SERVE_TOKEN}

volumes:
  kafka:
  redis:
  prometheus:
  grafana:
