{{/* The parts of a pod. Another chart includes them with .Subcharts.forebay; see examples/sidecar. */}}

{{- define "forebay.config" -}}
{{- $server := dict "host" "0.0.0.0" "port" 8470 "shutdownDelay" (printf "%ds" (int .Values.shutdownDelaySeconds)) -}}
{{- if eq .Values.mode "sidecar" -}}
{{- $server = dict "host" "127.0.0.1" "port" 8470 "shutdownDelay" "0s" -}}
{{- end -}}
{{- $fixed := dict "server" $server "admin" (dict "host" "0.0.0.0" "port" 8471) -}}
{{- $config := deepCopy .Values.config -}}
{{- if ne (include "forebay.diskVolume" .) "none" -}}
{{- $_ := set $fixed "disk" (include "forebay.diskConfig" . | fromYaml) -}}
{{- if not (include "forebay.hasPostgres" .) -}}
{{- $config = omit $config "postgres" -}}
{{- end -}}
{{- end -}}
{{- mergeOverwrite $config $fixed | toYaml -}}
{{- end }}

{{/* Empty unless the admin port speaks TLS. */}}
{{- define "forebay.adminTls" -}}
{{- with (.Values.config.admin | default dict).tls }}{{ toYaml . }}{{ end -}}
{{- end }}

{{/* A stopping gateway serves on, finishes its requests, and then drains its disk. */}}
{{- define "forebay.gracePeriodSeconds" -}}
{{- $seconds := eq .Values.mode "sidecar" | ternary 0 .Values.shutdownDelaySeconds | add 30 -}}
{{- if ne (include "forebay.diskVolume" .) "none" -}}
{{- $seconds = add $seconds .Values.disk.drainSeconds -}}
{{- end -}}
{{- $seconds -}}
{{- end }}

{{/*
Replaces the pods when a setting changes that a running gateway does not reload.
Of admin only tls counts, since its tokens reload and the chart fixes its host and port.
*/}}
{{- define "forebay.podAnnotations" -}}
{{- $config := include "forebay.config" . | fromYaml -}}
forebay/restart-checksum: {{ omit $config "queues" "sources" "topics" "clients" "admin" | toYaml | print (include "forebay.adminTls" .) | sha256sum | quote }}
{{- end }}

{{- define "forebay.container" -}}
{{- $sidecar := eq .Values.mode "sidecar" -}}
{{- $scheme := empty (include "forebay.adminTls" .) | ternary "" ", scheme: HTTPS" -}}
- name: forebay
  image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  {{- if $sidecar }}
  restartPolicy: Always
  {{- end }}
  ports:
    {{- if not $sidecar }}
    - { name: forebay-public, containerPort: 8470 }
    {{- end }}
    - { name: forebay-admin, containerPort: 8471 }
  env:
    - { name: FOREBAY_LOG_FORMAT, value: {{ .Values.logFormat }} }
    {{- with .Values.env }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with .Values.envFrom }}
  envFrom:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  startupProbe:
    {{- if $sidecar }}
    {{- /* The application starts next and needs the public port, which opens last and only on loopback. */}}
    exec:
      command: [bash, -c, ": </dev/tcp/127.0.0.1/8470"]
    timeoutSeconds: 3
    {{- else }}
    httpGet: { path: /livez, port: 8471{{ $scheme }} }
    {{- end }}
    periodSeconds: 1
    failureThreshold: 120
  livenessProbe:
    httpGet: { path: /livez, port: 8471{{ $scheme }} }
    timeoutSeconds: 3
  {{- /* An unready sidecar would take its whole application out of service. */}}
  {{- if not $sidecar }}
  readinessProbe:
    httpGet: { path: /readyz, port: 8471{{ $scheme }} }
    periodSeconds: 2
    timeoutSeconds: 2
  {{- end }}
  resources:
    {{- toYaml .Values.resources | nindent 4 }}
  securityContext:
    {{- toYaml .Values.securityContext | nindent 4 }}
  volumeMounts:
    {{- /* The whole folder: a subPath mount never sees an update. */}}
    - { name: forebay-config, mountPath: /etc/forebay, readOnly: true }
    - { name: forebay-tmp, mountPath: /tmp }
    {{- if ne (include "forebay.diskVolume" .) "none" }}
    - { name: forebay-disk, mountPath: /var/lib/forebay }
    {{- end }}
{{- end }}

{{- define "forebay.volumes" -}}
- name: forebay-config
  projected:
    sources:
      - configMap: { name: {{ include "forebay.fullname" . }} }
      {{- range .Values.secrets }}
      - secret: { name: {{ quote . }} }
      {{- end }}
- name: forebay-tmp
  emptyDir: { sizeLimit: 64Mi }
{{- if eq (include "forebay.diskVolume" .) "emptyDir" }}
- name: forebay-disk
  emptyDir: { sizeLimit: {{ .Values.disk.size }} }
{{- end }}
{{- end }}
