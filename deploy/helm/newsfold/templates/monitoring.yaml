{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "newsfold.name" . }}
  labels: {{ merge (include "newsfold.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "newsfold.release" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
    {{- if .Values.page.enabled }}
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      authorization: {credentials: {{ toJson .Values.secrets.serve_token }}}
    {{- end }}
{{- end }}

{{- if .Values.alerts.enabled }}
{{- /* alerts.yml is a link to Prometheus's own file. Each rule is narrowed to this release. */}}
{{- $groups := (.Files.Get "alerts.yml" | fromYaml).groups | required "alerts.yml has no rules: check the project out with symbolic links" }}
{{- $narrowed := printf "${1}{%s}${2}" (include "newsfold.series" .) }}
{{- range $groups }}
{{- range .rules }}
{{- $_ := set . "expr" (regexReplaceAll "\\b(newsfold_\\w+)(\\{?)" .expr $narrowed | replace "}{" ",") }}
{{- $_ := set . "labels" (merge (dict "namespace" $.Release.Namespace "release" $.Release.Name) (.labels | default dict)) }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "newsfold.name" . }}
  labels: {{ merge (include "newsfold.labels" . | fromYaml) .Values.alerts.labels | toJson }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
