{{- define "newsfold.name" -}}
{{ ternary .Release.Name (printf "%s-newsfold" .Release.Name) (contains "newsfold" .Release.Name) | trunc 56 | trimSuffix "-" }}
{{- end }}

{{- define "newsfold.release" -}}
app.kubernetes.io/name: newsfold
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "newsfold.labels" -}}
{{ include "newsfold.release" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root and "worker" or "page". */}}
{{- define "newsfold.selector" -}}
{{ include "newsfold.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Selects this release's series, by the labels that the Prometheus Operator gives them. */}}
{{- define "newsfold.series" -}}
namespace="{{ .Release.Namespace }}",service=~"{{ include "newsfold.name" . }}-(worker|page)"
{{- end }}
