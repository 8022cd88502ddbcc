{{- /* Mistakes that the schema could catch too, but not explain. */}}
{{- if eq .Values.mode "sidecar" }}
{{- range list "ingress" "autoscaling" "networkPolicy" }}
{{- if (get $.Values .).enabled }}
{{- fail (printf "%s.enabled needs mode: deployment; a sidecar's pods belong to your own chart" .) }}
{{- end }}
{{- end }}
{{- end }}

{{- if and .Values.prometheusRule.enabled (not .Values.serviceMonitor.enabled) }}
{{- fail "prometheusRule.enabled needs serviceMonitor.enabled, whose series the rules select" }}
{{- end }}

{{- if and .Values.serviceMonitor.enabled (include "forebay.adminTls" .) (not .Values.serviceMonitor.tlsConfig) }}
{{- fail "with config.admin.tls, set serviceMonitor.tlsConfig: Prometheus scrapes each pod by its address, so it needs a serverName" }}
{{- end }}

{{- range $path := list "server.host" "server.port" "server.shutdownDelay" "admin.host" "admin.port" }}
{{- $keys := splitList "." $path }}
{{- if hasKey (get $.Values.config (first $keys) | default dict) (last $keys) }}
{{- fail (printf "config.%s is set by the chart; see mode, service.port and shutdownDelaySeconds" $path) }}
{{- end }}
{{- end }}

{{- $volume := include "forebay.diskVolume" . }}
{{- if and (eq $volume "none") .Values.config.disk }}
{{- fail "config.disk needs a volume: set disk.volume to claim, or to emptyDir, which is lost with its pod" }}
{{- end }}

{{- range $key, $value := dict "path" "disk.volume" "maxSize" "disk.size" "drainTimeout" "disk.drainSeconds" }}
{{- if hasKey ($.Values.config.disk | default dict) $key }}
{{- fail (printf "config.disk.%s is set by the chart; see %s" $key $value) }}
{{- end }}
{{- end }}

{{- if not (include "forebay.hasPostgres" .) }}
{{- if eq $volume "none" }}
{{- fail "without Postgres there is no outbox: set disk.volume to claim" }}
{{- end }}
{{- if eq $volume "emptyDir" }}
{{- fail "disk.volume: emptyDir needs Postgres, or each rollout would delete the jobs that still wait; use claim" }}
{{- end }}
{{- if .Values.autoscaling.enabled }}
{{- fail "autoscaling.enabled needs Postgres, or scaling down would strand the jobs that still wait on a pod's claim" }}
{{- end }}
{{- range $name, $queue := .Values.config.queues }}
{{- range $key, $value := pick ($queue | default dict) "groups" "aging" }}
{{- if not (kindIs "invalid" $value) }}
{{- fail (printf "config.queues.%s.%s needs Postgres, through which the gateways share it" $name $key) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if and (eq $volume "claim") (eq .Values.mode "deployment") }}
{{- $name := include "forebay.fullname" . }}
{{- /* Kubernetes adds 11 characters to it for a label on each pod, which may have 63. */}}
{{- if gt (len $name) 52 }}
{{- fail (printf "a StatefulSet's name may have 52 characters, and %s has %d; set fullnameOverride" $name (len $name)) }}
{{- end }}
{{- $old := lookup "apps/v1" "Deployment" .Release.Namespace $name }}
{{- if and $old (ne (dig "metadata" "annotations" "helm.sh/resource-policy" "" $old) "keep") }}
{{- fail (printf "Helm would delete the Deployment before the StatefulSet is ready. Keep it until then: kubectl --namespace %s annotate deployment %s helm.sh/resource-policy=keep" .Release.Namespace $name) }}
{{- end }}
{{- end }}
