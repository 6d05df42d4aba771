{{- $name := printf "%s-worker" (include "newsfold.name" .) }}
{{- $worker := list . "worker" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "newsfold.labels" . | nindent 4 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ .Values.worker.replicas }}
  {{- end }}
  {{- include "newsfold.pod" $worker | nindent 2 }}
---
# Only for finding the workers' metrics, which matter most when they are not ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "newsfold.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "newsfold.selector" $worker | nindent 4 }}
  ports:
    - {name: metrics, port: 8751, targetPort: http}
{{- if not (kindIs "invalid" .Values.worker.maxUnavailable) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "newsfold.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.worker.maxUnavailable }}
  # No worker is ready while Kafka or Redis is down, and that must not block a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "newsfold.selector" $worker | nindent 6 }}
{{- end }}
