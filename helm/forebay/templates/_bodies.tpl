{{/* A size of the configuration in whole megabytes. One that only the gateway can read counts as the most it allows. */}}
{{- define "forebay.megabytes" -}}
{{- $text := kindIs "string" . | ternary (toString .) (toString (int64 .)) | lower | nospace -}}
{{- if regexMatch "^[0-9]+(\\.[0-9]+)?(b|[kmg]i?b)?$" $text -}}
{{- $bytes := get (dict "k" 1024 "m" 1048576 "g" 1073741824) (regexFind "[kmg]" $text) | default 1 -}}
{{- divf (mulf (regexFind "^[0-9.]+" $text) $bytes) 1048576 | ceil | int -}}
{{- else -}}
256
{{- end -}}
{{- end }}

{{/* The largest body that any route takes, as NGINX writes a size. */}}
{{- define "forebay.maxBodySize" -}}
{{- $presets := dict "github" "25MB" "gitlab" "25MB" "google-pubsub" "14MB" "jira" "25MB" "mailgun" "32MB" "postmark" "50MB" -}}
{{- $ofServer := get (.Values.config.server | default dict) "maxBodySize" -}}
{{- $most := include "forebay.megabytes" ($ofServer | default "5MB") -}}
{{- range $source := .Values.config.sources -}}
{{- $name := get ($source | default dict) "provider" | toString -}}
{{- $own := get ($.Values.config.providers | default dict) $name | default (dict "extends" $name) -}}
{{- $ofSender := get $own "maxBodySize" | default (get $presets (get $own "extends" | toString | lower)) -}}
{{- with get ($source | default dict) "maxBodySize" | default $ofServer | default $ofSender -}}
{{- $most = max $most (include "forebay.megabytes" .) -}}
{{- end -}}
{{- end -}}
{{- $most }}m
{{- end }}
