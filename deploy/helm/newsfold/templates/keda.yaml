{{- if .Values.keda.enabled }}
{{- $name := printf "%s-worker" (include "newsfold.name" .) -}}
# KEDA's own Kafka trigger counts a transaction's marker as lag, and would never rest. newsfold's metric does not.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- include "newsfold.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $name }}}
  minReplicaCount: {{ .Values.keda.minReplicas }}
  maxReplicaCount: {{ .Values.keda.maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "set keda.prometheus to Prometheus's URL" .Values.keda.prometheus | quote }}
        query: 'sum(max by (topic, partition) (newsfold_group_lag_messages{ {{- include "newsfold.series" . -}} }))'
        threshold: {{ int .Values.keda.lagPerWorker | quote }}
        # Lag that is unknown is not 0: the number of workers then stays.
        ignoreNullValues: "false"
      {{- with .Values.keda.authenticationRef }}
        authModes: {{ $.Values.keda.authModes | quote }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
{{- end }}
