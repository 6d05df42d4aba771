image:
  # Build it from deploy/Dockerfile, and push it where your cluster can pull it.
  repository: newsfold
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any of docs/settings.md, by its name in newsfold.toml. `kafka` is required, and `redis` here or under `secrets`.
settings: {}
#   kafka: kafka-bootstrap:9092
#   raw_topic: [crawler.a, crawler.b]
#   kafka_options: {security.protocol: SASL_SSL, sasl.mechanism: SCRAM-SHA-512, sasl.username: newsfold}

# Settings that come from Secrets of yours. The page needs `serve_token`. Workers are given no `serve_*` secret.
secrets: {}
#   redis: {name: newsfold, key: redis-url}
#   schema_registry: {name: newsfold, key: registry-url}
#   serve_token: {name: newsfold, key: serve-token}
#   serve_write_token: {name: newsfold, key: serve-write-token}

# Kafka options that come from Secrets. A value is put into JSON as it is, so it must hold no ", \ or line break.
# If one does, leave this and `settings.kafka_options` empty, and give the whole JSON object as `secrets.kafka_options`.
kafkaSecrets: {}
#   sasl.password: {name: kafka-user, key: password}

worker:
  # Not used with KEDA.
  replicas: 2
  resources:
    requests: {cpu: "1", memory: 512Mi}
    limits: {memory: 2Gi}
  # How many workers a drain may stop at once. null makes no disruption budget.
  maxUnavailable: 1

page:
  enabled: true
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  serviceType: ClusterIP

# For the pods of both.
pod:
  labels: {}
  annotations: {}
  # An account of yours, such as one that is bound to a cloud role.
  serviceAccountName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # OpenShift chooses the user itself: set the two numbers to null there.
  securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
  env: []
  # For certificates or weights, which settings then name by path.
  volumes: []
  volumeMounts: []
  # /tmp, where a rebuild keeps the verdict topics' events, and the page its SQLite file.
  tmp:
    emptyDir: {}

# These two need the Prometheus Operator. Give them the labels by which your Prometheus selects.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
alerts:
  enabled: false
  labels: {}

# Scales the workers on the lag that the page reports. It needs KEDA, the page and the ServiceMonitor.
keda:
  enabled: false
  # Prometheus's URL, and the name of a TriggerAuthentication with its modes, if it needs a login.
  prometheus: ""
  authenticationRef: ""
  authModes: bearer
  minReplicas: 1
  # A worker beyond the number of input partitions is idle.
  maxReplicas: 4
  # One worker for each this many waiting messages.
  lagPerWorker: 10000
