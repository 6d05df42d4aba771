{{- /* It makes no object. It refuses values that would not start, or would keep a secret in the release. */}}
{{- $settings := .Values.settings }}
{{- $secrets := .Values.secrets }}
{{- range list "kafka" "redis" }}
{{- if not (or (get $settings .) (get $secrets .)) }}
{{- fail (printf "set settings.%s, or secrets.%s" . .) }}
{{- end }}
{{- end }}

{{- range $name, $value := $settings }}
{{- if and $value (get $secrets $name) }}
{{- fail (printf "%s is under both settings and secrets: keep one" $name) }}
{{- else if or (and $value (regexMatch "(token|password|secret)$" $name)) (regexMatch "://[^/]*:[^/]*@|password=" (toString $value)) }}
{{- fail (printf "settings.%s holds a secret: put it in a Secret, and name that under secrets.%s" $name $name) }}
{{- else if regexMatch "^(metrics|serve)_(host|port)$" $name }}
{{- fail (printf "the chart sets %s itself" $name) }}
{{- end }}
{{- end }}

{{- range $name, $_ := $settings.kafka_options }}
{{- if regexMatch "password|passphrase|secret|key\\.pem$" $name }}
{{- fail (printf "the Kafka option %s is a secret: put it in a Secret, and name that under kafkaSecrets" $name) }}
{{- end }}
{{- end }}
{{- if and $secrets.kafka_options .Values.kafkaSecrets }}
{{- fail "secrets.kafka_options holds all of Kafka's options, so leave kafkaSecrets empty" }}
{{- end }}

{{- if and .Values.page.enabled (not $secrets.serve_token) }}
{{- fail "the page needs secrets.serve_token. To run without it, set page.enabled=false" }}
{{- end }}
{{- range $name := list "keda" "alerts" }}
{{- if and (get $.Values $name).enabled (not (and $.Values.page.enabled $.Values.serviceMonitor.enabled)) }}
{{- fail (printf "%s needs the lag that the page reports: set page.enabled and serviceMonitor.enabled" $name) }}
{{- end }}
{{- end }}
{{- if gt (int .Values.keda.minReplicas) (int .Values.keda.maxReplicas) }}
{{- fail "keda.minReplicas is over keda.maxReplicas" }}
{{- end }}
