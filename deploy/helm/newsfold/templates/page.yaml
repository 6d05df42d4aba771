{{- if .Values.page.enabled }}
{{- $name := printf "%s-page" (include "newsfold.name" .) }}
{{- $page := list . "page" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "newsfold.labels" . | nindent 4 }}
spec:
  replicas: 1
  {{- include "newsfold.pod" $page | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "newsfold.labels" . | nindent 4 }}
spec:
  type: {{ .Values.page.serviceType }}
  selector: {{- include "newsfold.selector" $page | nindent 4 }}
  ports:
    - {name: http, port: 8750, targetPort: http}
{{- end }}
