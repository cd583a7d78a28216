{{/* A CronJob's name has at most 52 characters, of which "-merge" takes six. */}}
{{- define "driftscan.name" -}}
{{- $name := ternary .Release.Name (printf "%s-driftscan" .Release.Name) (contains "driftscan" .Release.Name) -}}
{{- if gt (len $name) 46 -}}
{{- $name = printf "%s-%s" (trunc 37 $name | trimSuffix ".") (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{/* The name of an Indexed Job is a DNS label, and so has no dot. The volume keeps the name that it has. */}}
{{- define "driftscan.scanName" -}}
{{- $name := include "driftscan.name" . -}}
{{- ternary $name (replace "." "-" $name) (empty .Values.fleet.kubeconfigSecret) -}}
{{- end }}

{{/* For objects outside the release's namespace, where a release of the same name may have its own. */}}
{{- define "driftscan.globalName" -}}
{{ include "driftscan.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "driftscan.labels" -}}
app.kubernetes.io/name: driftscan
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "driftscan.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{- define "driftscan.serviceAccount" -}}
{{ .Values.serviceAccount.existingName | default (include "driftscan.name" .) }}
{{- end }}

{{/* The arguments that say what becomes of a whole report. */}}
{{- define "driftscan.deliveryArgs" -}}
- --fail-on={{ .Values.failOn }}
- --output={{ .Values.logFormat }}
{{- if eq (toString .Values.failOnEmpty) "false" }}
- --fail-on-empty=false
{{- end }}
{{- with .Values.reportURL }}
- {{ printf "--report-url=%s" . | quote }}
{{- end }}
{{- range .Values.metricLabels }}
- {{ printf "--metric-label=%s" . | quote }}
{{- end }}
{{- /* Without a merge, each shard pushes to a group of its own, or it would replace the others' metrics. */}}
{{- $isShard := and .Values.fleet.kubeconfigSecret (not .Values.persistence.enabled) }}
{{- range $i, $to := .Values.send }}
- --send={{ $to.format }}=$(SEND_URL_{{ $i }}){{ if and $isShard (eq $to.format "prometheus") }}/shard/$(JOB_COMPLETION_INDEX){{ end }}
{{- end }}
{{- if .Values.persistence.enabled }}
{{- with .Values.failAfter }}
- --fail-after={{ . }}
{{- end }}
{{- with .Values.persistence.keepHistory }}
- --keep-history={{ . }}
{{- end }}
{{- if .Values.persistence.maskHistory }}
- --mask-history
{{- end }}
{{- range .Values.persistence.rebuilt }}
- {{ printf "--rebuilt=%s" . | quote }}
{{- end }}
- --baseline=/reports/drift.json
- --output=json=/reports/drift.json
{{- $files := dict "text" "drift.txt" "sarif" "drift.sarif" "html" "drift.html" "markdown" "drift.md" "prometheus" "drift.prom" "openreports" "openreports.yaml" }}
{{- if .Values.fleet.kubeconfigSecret }}
{{- $_ := set $files "sarif" "sarif/" }}
{{- end }}
{{- range .Values.persistence.formats }}
- --output={{ . }}=/reports/{{ get $files . }}
{{- end }}
{{- end }}
{{- end }}

{{/* The variables that those arguments refer to. No URL stands in the pod's spec. */}}
{{- define "driftscan.deliveryEnv" -}}
{{- range $i, $to := .Values.send }}
- name: SEND_URL_{{ $i }}
  valueFrom:
    secretKeyRef: {name: {{ quote $to.secretName }}, key: {{ quote $to.key }}}
{{- end }}
{{- end }}

{{- define "driftscan.reportsVolume" -}}
- name: reports
  persistentVolumeClaim:
    claimName: {{ .Values.persistence.existingClaim | default (include "driftscan.name" .) | quote }}
{{- end }}
