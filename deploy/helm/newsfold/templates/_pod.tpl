{{/* A value as newsfold reads it from a variable. Kubernetes turns $$ back into $. */}}
{{- define "newsfold.text" -}}
{{ ternary . (toJson .) (kindIs "string" .) | replace "$" "$$" }}
{{- end }}

{{/* Takes the root and "worker" or "page". */}}
{{- define "newsfold.env" -}}
{{- $values := (first .).Values }}
{{- $isPage := eq (last .) "page" }}
{{- $own := dict "metrics_host" "::" "metrics_port" 8751 }}
{{- if $isPage }}{{ $own = dict "serve_host" "::" "serve_port" 8750 }}{{ end }}
{{- $options := dict }}
{{- range $name, $value := $values.settings.kafka_options }}
{{- if not (kindIs "invalid" $value) }}{{ $_ := set $options $name (include "newsfold.text" $value) }}{{ end }}
{{- end }}
{{- range $number, $name := keys $values.kafkaSecrets | sortAlpha }}
{{- with get $values.kafkaSecrets $name }}
{{- $_ := set $options $name (printf "$(KAFKA_SECRET_%d)" $number) }}
- name: KAFKA_SECRET_{{ $number }}
  valueFrom: {secretKeyRef: {{ toJson . }}}
{{- end }}
{{- end }}
{{- with $options }}
- name: NEWSFOLD_KAFKA_OPTIONS
  value: {{ toJson . | quote }}
{{- end }}
{{- range $name, $value := mergeOverwrite (dict "log_format" "json") (omit $values.settings "kafka_options") $own }}
{{- if not (kindIs "invalid" $value) }}
- name: NEWSFOLD_{{ upper $name }}
  value: {{ include "newsfold.text" $value | quote }}
{{- end }}
{{- end }}
{{- range $name, $reference := $values.secrets }}
{{- if and $reference (or $isPage (not (hasPrefix "serve_" $name))) }}
- name: NEWSFOLD_{{ upper $name }}
  valueFrom: {secretKeyRef: {{ toJson $reference }}}
{{- end }}
{{- end }}
- {name: HOME, value: /tmp}
{{- with $values.pod.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* A Deployment's selector and pod. Takes the root and "worker" or "page". */}}
{{- define "newsfold.pod" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $isPage := eq (last .) "page" -}}
selector:
  matchLabels: {{- include "newsfold.selector" . | nindent 4 }}
template:
  metadata:
    labels: {{ merge (include "newsfold.selector" . | fromYaml) $values.pod.labels | toJson }}
    annotations: {{ toJson $values.pod.annotations }}
  spec:
    # A Service called newsfold would add NEWSFOLD_* variables, which are refused as unknown settings.
    enableServiceLinks: false
    automountServiceAccountToken: false
    # A worker first commits the batch in hand.
    terminationGracePeriodSeconds: 60
    imagePullSecrets: {{ toJson $values.image.pullSecrets }}
    {{- range $name, $value := pick $values.pod "serviceAccountName" "nodeSelector" "tolerations" "affinity" "securityContext" }}
    {{- if $value }}
    {{ $name }}: {{ toJson $value }}
    {{- end }}
    {{- end }}
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- include "newsfold.selector" . | nindent 12 }}
    volumes: {{ prepend $values.pod.volumes (include "newsfold.tmp" $values.pod.tmp | fromJson) | toJson }}
    containers:
      - name: {{ last . }}
        image: "{{ $values.image.repository }}:{{ $values.image.tag | default $root.Chart.AppVersion }}"
        imagePullPolicy: {{ $values.image.pullPolicy }}
        command: [newsfold, {{ ternary "serve" "worker" $isPage }}]
        env: {{- include "newsfold.env" . | trim | nindent 10 }}
        ports:
          - {name: http, containerPort: {{ ternary 8750 8751 $isPage }}}
        startupProbe:
          httpGet: {path: /healthz, port: http}
          periodSeconds: 2
          timeoutSeconds: 5
          failureThreshold: 150
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
        readinessProbe:
          # The page stays ready while Kafka or Redis is down, so that it can say so.
          httpGet: {path: {{ ternary "/healthz" "/readyz" $isPage }}, port: http}
          timeoutSeconds: 5
        resources: {{ (get $values (last .)).resources | toJson }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts: {{ prepend $values.pod.volumeMounts (dict "name" "tmp" "mountPath" "/tmp") | toJson }}
{{- end }}

{{/* Helm merges another kind of volume with the default one, and a volume has only one kind. */}}
{{- define "newsfold.tmp" -}}
{{ merge (dict "name" "tmp") (omit . "emptyDir" | default .) | toJson }}
{{- end }}
